//! The frame scheduler. It decides whether a frame is needed and when it starts, and keeps the only list of the frames
//! that are in flight. A picture that cannot change is drawn once.
//!
//! `state` has its records, `jobs` makes the job for a frame, `quality` decides how exact that is, and `seeking` makes
//! the frames on the way to another time. `lockstep` lets one shader draw the frames of another, for a comparison.

mod jobs;
mod lockstep;
mod quality;
mod seeking;
mod state;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use self::lockstep::Lockstep;
use self::quality::AdaptiveScene;
pub use self::state::{FrameConditions, FrameOutcome};
use self::state::{FrameReason, Health, InFlight, LastFrame, PendingWork, clears_state};
use super::input::reads_keyboard;
use super::input_log::InputRecorder;
use super::ladder::Ladder;
use super::pacing::{FrameRates, Pacer};
use super::transport::RateMeter;
use super::{OpenShader, Stage};
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::{FrameJob, FrameStats};
use crate::viewer::timers::{Timer, Timers};
use crate::{Frame, Scene};

/// How long before a frame's expected end the next one starts. That keeps the GPU busy, and starting any earlier would
/// only make the input older.
const OVERLAP: Duration = Duration::from_micros(500);
/// How long a picture has to stand still before it is refined. The steps of a drag come faster than this, so the
/// picture does not flicker between previews and exact frames.
const REFINE_DELAY: Duration = Duration::from_millis(120);

/// The scheduling state of one shader. The frames that are stored here list every parameter that is not at its default.
/// Those that are sent to the render thread leave out the values that are compiled in.
#[derive(Default)]
pub(super) struct FrameScheduler {
    pending: PendingWork,
    /// At most two jobs, the older first.
    in_flight: VecDeque<InFlight>,
    last: Option<LastFrame>,
    /// The canvas that the buffers were last drawn on.
    last_canvas: Option<[u32; 2]>,
    health: Health,
    pacer: Pacer,
    meter: RateMeter,
    ladder: Ladder,
    adaptive: AdaptiveScene,
    /// The frame rate that the newest job was meant to hold.
    frame_rate: Option<f64>,
    /// Whether the render thread has yet to be given the scene.
    has_new_scene: bool,
    /// Whether the last frame was replayed with the values that it had at its time, which a redo of it keeps.
    shows_past_values: bool,
    /// The frame of a screenshot of a shader without state, which the next seek draws as it is.
    snapshot_frame: Option<Frame>,
    lockstep: Lockstep,
}

impl FrameScheduler {
    /// Asks for the last frame to be drawn again.
    pub fn request_redo(&mut self) {
        self.pending.redo = true;
        self.health = Health::Working;
    }

    /// Notes that a build has ended. Its scene `looks_the_same` if, for example, it only has values compiled in that
    /// the last frame already showed.
    pub fn on_scene_changed(&mut self, looks_the_same: bool) {
        self.cancel_newest_job();
        self.has_new_scene = true;
        self.adaptive = AdaptiveScene::NotRequested;
        self.ladder.on_scene_changed();
        if looks_the_same && self.health == Health::Working {
            self.pending.refine = true;
        } else {
            self.request_redo();
        }
    }

    /// Notes that the shader's text has changed, so that its state can no longer be reproduced by a replay.
    pub fn on_code_changed(&mut self) {
        self.pending.has_new_code = true;
    }

    /// `has_event` says that an event parameter was triggered, which needs a new frame to see it.
    pub fn on_values_changed(&mut self, has_event: bool) {
        self.shows_past_values = false;
        self.pending.advance |= has_event;
        self.request_redo();
    }

    /// Forgets all that was drawn or is being drawn, because its render thread is gone.
    pub fn forget_frames(&mut self) {
        self.in_flight.clear();
        self.adaptive = AdaptiveScene::NotRequested;
        self.last = None;
    }

    /// Returns the time that a seek is going to.
    pub fn seek_time(&self) -> Option<f64> {
        self.pending.seek.map(|target| target.time)
    }

    /// Cancels the newest job, if it has a cancel token.
    fn cancel_newest_job(&self) {
        if let Some(cancel) = self.in_flight.back().and_then(|job| job.cancel.as_ref()) {
            cancel.cancel();
        }
    }

    /// Returns the frame that the next one follows, which may still be in flight.
    fn newest_frame(&self) -> Option<&Frame> {
        match self.in_flight.back() {
            Some(job) => job.frames.last(),
            None => self.last.as_ref().map(|last| &last.frame),
        }
    }

    fn newest_canvas(&self) -> Option<[u32; 2]> {
        self.in_flight.back().map(|job| job.canvas).or(self.last_canvas)
    }
}

impl OpenShader {
    /// Returns the job to start now, if any. Otherwise it sets a timer if a frame will be due without another event.
    pub fn next_frame_job(
        &mut self,
        conditions: FrameConditions,
        timers: &mut Timers,
        now: Instant,
    ) -> Option<FrameJob> {
        let scene = self.scene.clone()?;
        if !conditions.is_visible {
            self.scheduler.meter.suspend();
        }
        let reason = self.frame_reason(&scene, conditions.canvas)?;
        let may_start = conditions.is_visible && !conditions.is_output_busy;

        let mut overlap_at = None;
        if let Some(newest) = self.scheduler.in_flight.back() {
            let is_obsolete = match newest.reason {
                FrameReason::Redo => !reason.repeats_frame(),
                FrameReason::Refine => reason != FrameReason::Refine,
                FrameReason::Advance | FrameReason::Seek => false,
            };
            if is_obsolete {
                self.scheduler.cancel_newest_job();
            }
            // A second frame may join the first only during normal playback, with nothing else changed.
            let is_steady_playback = reason == FrameReason::Advance
                && self.is_animating()
                && !self.transport.is_recording()
                && !self.scheduler.has_new_scene
                && !self.scheduler.pending.restart
                && !conditions.wants_screenshot
                && conditions.canvas == newest.canvas;
            if !is_steady_playback || !may_start || self.scheduler.in_flight.len() > 1 {
                return None;
            }
            overlap_at = Some(newest.overlap_at?);
        } else if conditions.wants_screenshot {
            return Some(self.make_job(&scene, reason, conditions, now));
        } else if !may_start {
            return None;
        }
        if reason == FrameReason::Refine && !self.quality().is_exact() && !self.has_rested(timers, now) {
            return None;
        }

        let mut start_at = overlap_at;
        // The user is waiting to see a new scene, so its first frame does not wait for its turn.
        if !self.scheduler.has_new_scene {
            start_at = start_at.max(self.scheduler.pacer.wait_until(now));
        }
        if let Some(start_at) = start_at.filter(|&at| at > now) {
            timers.set(Timer::Frame, start_at);
            return None;
        }
        Some(self.make_job(&scene, reason, conditions, now))
    }

    /// Returns why a frame is needed, or None if the picture is up to date.
    fn frame_reason(&self, scene: &Scene, canvas: [u32; 2]) -> Option<FrameReason> {
        let scheduler = &self.scheduler;
        if scheduler.health == (Health::Failed { canvas }) {
            return None;
        }
        if scheduler.pending.seek.is_some() {
            return Some(FrameReason::Seek);
        }
        let Some(newest_frame) = scheduler.newest_frame() else {
            return Some(FrameReason::Advance);
        };
        let is_playing = self.transport.is_playing();
        if scheduler.pending.advance
            || scheduler.pending.restart
            || self.is_animating()
            || self.input.calls_for_frame(scene, is_playing)
        {
            return Some(FrameReason::Advance);
        }
        let has_presses = self.redraws_for_keys(scene) && !self.input.presses_since(newest_frame).is_empty();
        let is_outdated = scheduler.pending.redo || has_presses || scheduler.newest_canvas() != Some(canvas);
        if is_outdated {
            return Some(FrameReason::Redo);
        }
        (scheduler.pending.refine || !self.quality().is_exact()).then_some(FrameReason::Refine)
    }

    /// Returns whether the last frame is old enough to be refined, and otherwise sets a timer for when it will be.
    fn has_rested(&self, timers: &mut Timers, now: Instant) -> bool {
        let Some(last) = &self.scheduler.last else { return true };
        let rested_at = last.finished_at + REFINE_DELAY;
        if rested_at > now {
            timers.set(Timer::Refine, rested_at);
        }
        rested_at <= now
    }

    /// Returns whether the last frame is exact, has rested, and is not about to be replaced.
    pub fn is_at_rest(&self, canvas: [u32; 2], timers: &mut Timers, now: Instant) -> bool {
        let Some(scene) = &self.scene else { return false };
        let is_up_to_date = self.scheduler.in_flight.is_empty() && self.frame_reason(scene, canvas).is_none();
        is_up_to_date && !self.has_failed() && !self.expects_build() && self.has_rested(timers, now)
    }

    /// Returns whether a key draws the last frame again instead of a new one. Keys never advance a paused simulation.
    fn redraws_for_keys(&self, scene: &Scene) -> bool {
        !self.transport.is_playing() && scene.keeps_state() && reads_keyboard(scene)
    }

    fn frame_rate(&self, conditions: FrameConditions) -> f64 {
        let rates = FrameRates {
            requested: self.options.fps,
            screen: conditions.screen_rate,
        };
        rates.frame_rate(self.keeps_state() || self.transport.is_recording())
    }

    /// Notes that a job is in the GPU's queue. `overlap_after` is its expected cost, if the next job may overlap it.
    /// Returns false for a job that has been forgotten.
    pub fn frame_was_submitted(&mut self, job: JobId, overlap_after: Option<Duration>, now: Instant) -> bool {
        let Some(in_flight) = self.scheduler.in_flight.iter_mut().find(|known| known.job == job) else {
            return false;
        };
        // Only a frame of plain playing is overlapped, since any other may still have to be followed by a redo.
        if in_flight.reason == FrameReason::Advance {
            in_flight.overlap_at = overlap_after.map(|cost| now + cost.saturating_sub(OVERLAP));
        }
        true
    }

    /// Notes how the oldest job has ended. Returns whether its frame belongs in the recording, or None for a job that
    /// has been forgotten.
    pub fn finish_frame(&mut self, job: JobId, outcome: FrameOutcome, now: Instant) -> Option<bool> {
        let job = self.scheduler.in_flight.pop_front_if(|oldest| oldest.job == job)?;
        let is_recorded = job.is_recorded && matches!(outcome, FrameOutcome::Done(_));
        match outcome {
            FrameOutcome::Done(stats) => self.accept_frames(job, stats, now),
            FrameOutcome::Cancelled => {
                self.scheduler.requeue(&job);
                self.trigger_events_again(&job, now);
            }
            FrameOutcome::TimedOut => {
                self.scheduler.requeue(&job);
                self.trigger_events_again(&job, now);
                self.record_timeout(now);
            }
            FrameOutcome::Failed(error) => {
                self.scheduler.requeue(&job);
                // Only a job's last frame can be rolled back, so a replay has to start again from empty buffers.
                if job.frames.len() > 1 {
                    self.scheduler.last = None;
                }
                // The error of a scene that has been replaced is of no interest.
                if self.scheduler.has_new_scene {
                    return Some(false);
                }
                if job.is_adaptive {
                    // If the error is the shader's own, it comes again with every pixel shaded.
                    self.scheduler.adaptive = AdaptiveScene::Unavailable;
                    self.trigger_events_again(&job, now);
                } else {
                    self.scheduler.health = Health::Failed { canvas: job.canvas };
                    self.errors.raise(Stage::Draw, error);
                }
            }
        }
        Some(is_recorded)
    }

    fn accept_frames(&mut self, mut job: InFlight, stats: FrameStats, now: Instant) {
        if !job.is_superseded {
            self.remember_frames(&job);
        }
        let Some(frame) = job.frames.pop() else { return };
        if job.is_recorded {
            self.transport.frame_was_recorded(frame.time);
        }
        self.scheduler.health = Health::Working;
        self.record_cost(&job, &stats, now);
        self.scheduler.last = Some(LastFrame {
            frame,
            stats,
            finished_at: now,
        });
        self.errors.clear(Stage::Draw, &self.source.path);
        if self.is_animating() {
            self.scheduler.meter.count_frame(now);
        } else {
            self.scheduler.meter.suspend();
        }
    }

    /// Adds the frames of a job that has ended well to the input log.
    fn remember_frames(&mut self, job: &InFlight) {
        if let Some(old_canvas) = self.scheduler.last_canvas.replace(job.canvas)
            && old_canvas != job.canvas
        {
            self.input_recorder.resize(old_canvas, job.canvas);
        }
        if job.work.has_new_code {
            self.input_recorder.invalidate("its code changed on the way");
        }
        match &self.scene {
            Some(scene) if scene.keeps_state() => {
                for frame in &job.frames {
                    self.input_recorder.record(frame, clears_state(scene, frame));
                }
            }
            _ => self.input_recorder = InputRecorder::default(),
        }
    }

    /// Cancels the newest job, if it has a cancel token.
    pub fn cancel_frame(&self) {
        self.scheduler.cancel_newest_job();
    }

    /// Returns whether frames follow one another by themselves.
    pub fn is_animating(&self) -> bool {
        let changes = |scene: &Scene| self.needs_frames_over_time(scene) || self.transport.is_recording();
        self.transport.is_playing() && !self.has_failed() && self.scene.as_ref().is_some_and(changes)
    }

    /// Returns whether the last frame failed, so that the picture stands still.
    pub fn has_failed(&self) -> bool {
        self.scheduler.health != Health::Working
    }

    pub fn frames_in_flight(&self) -> usize {
        self.scheduler.in_flight.len()
    }

    /// Returns whether a job in flight is the first of its scene, in which the software driver compiles it.
    pub fn is_drawing_first_frame(&self) -> bool {
        self.scheduler.in_flight.iter().any(|job| job.is_first_of_scene)
    }

    /// Returns whether the render thread has yet to be given the newest scene.
    pub fn has_undrawn_scene(&self) -> bool {
        self.scheduler.has_new_scene
    }

    /// Returns the number of the last frame that was drawn.
    pub fn frame_number(&self) -> u32 {
        self.scheduler.last.as_ref().map_or(0, |last| last.frame.number)
    }

    /// Returns the measured frames a second, once there is a measurement.
    pub fn measured_rate(&self) -> Option<f64> {
        self.scheduler.meter.rate
    }
}

impl FrameScheduler {
    /// Makes the work of a job that did not happen pending again, unless a restart has replaced it.
    fn requeue(&mut self, job: &InFlight) {
        if job.is_superseded {
            return;
        }
        let pending = &mut self.pending;
        pending.advance |= job.reason == FrameReason::Advance;
        pending.redo |= job.reason == FrameReason::Redo;
        pending.refine |= job.work.refine;
        pending.restart |= job.work.restart;
        pending.seek = pending.seek.or(job.work.seek);
        pending.has_new_code |= job.work.has_new_code;
    }
}
