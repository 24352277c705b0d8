//! Undoes a frame that has failed, was cancelled or is to be drawn again.

use std::sync::Arc;
use std::time::Duration;

use super::commands::RenderCommand;
use super::sequencer::{Rollback, Undo};
use super::uniforms::FrameInputs;
use super::{DrawOptions, Executor};
use crate::diagnostic::Result;

impl Executor {
    /// Passes `result` on, after undoing the frame that caused it if it is an error. `frames_in_progress` is 1 while a
    /// frame is being recorded. An error in a batch of several frames cannot be traced to one, so their state is lost.
    pub(super) fn abort_on_error<T>(&mut self, result: Result<T>, frames_in_progress: u32) -> Result<T> {
        if result.is_ok() {
            return result;
        }
        let suspects = frames_in_progress + self.recorded_frames + self.frames_in_flight;
        self.recorded_frames = 0;
        self.frames_in_flight = 0;
        self.time_spent = Duration::ZERO;
        self.skipper.forget_all(&self.runner.loaded.plan);
        if suspects > 1 || (suspects == 1 && self.abort_last_frame().is_err()) {
            self.sequencer.forget_state();
        }
        result
    }

    /// Undoes the last frame, of which only some commands may have run.
    pub(super) fn abort_last_frame(&mut self) -> Result<()> {
        self.skipper.forget_last_frame();
        match self.sequencer.abort() {
            Some((undo, owed_frame)) => self.run_undo(undo, owed_frame),
            None => {
                self.sequencer.forget_state();
                self.record_transfers(vec![RenderCommand::RewindTargets])
            }
        }
    }

    /// Runs the commands of `undo` and replays its frames.
    pub(super) fn run_undo(&mut self, undo: Undo, owed_frame: Option<Arc<FrameInputs>>) -> Result<()> {
        self.record_transfers(undo.commands)?;
        if !undo.replay.is_empty() {
            log::debug!("replaying {} frames to roll one back", undo.replay.len());
            for inputs in &undo.replay {
                self.run_frame(inputs, DrawOptions::uncancellable(Rollback::Possible))?;
            }
            self.finish()?;
        }
        self.sequencer.finish_undo(owed_frame);
        Ok(())
    }

    /// Records commands that include no draw, and lets the skipper track their effects.
    fn record_transfers(&mut self, commands: Vec<RenderCommand>) -> Result<()> {
        for command in self.skipper.filter(&self.runner.loaded.plan, commands, |_| None) {
            self.runner.record_transfer(command)?;
        }
        Ok(())
    }
}
