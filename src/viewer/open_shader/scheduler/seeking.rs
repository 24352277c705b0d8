//! Pauses, restarts and seeks. A shader with state gets to another time by replaying the frames before it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::jobs::JobFrames;
use super::state::{FrameReason, Health, PendingWork, SeekTarget};
use crate::export::FrameSnapshot;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::open_shader::input_log::InputRecorder;
use crate::viewer::open_shader::transport::FrameTime;
use crate::viewer::tempo::Tempo;
use crate::{Frame, Scene, limits};

/// How long one job of a replay should take. Input and reloads get their turn between jobs.
const REPLAY_JOB_TIME: Duration = Duration::from_millis(60);
const MAX_PREROLL_FRAMES: u32 = 500;

impl OpenShader {
    pub(in crate::viewer::open_shader) fn set_paused(&mut self, is_paused: bool, now: Instant) {
        if is_paused == self.transport.is_paused() {
            return;
        }
        if is_paused {
            self.transport.pause(now);
        } else {
            self.transport.play(self.scene.is_some(), now);
        }
        // A pause stops at a time on the grid, which needs its frame. A recording is on the grid already.
        let is_animated = self
            .scene
            .as_ref()
            .is_some_and(|scene| self.needs_frames_over_time(scene));
        self.scheduler.pending.advance |= is_animated && !self.transport.is_recording();
    }

    /// Pauses at the time of a frame that has just been shown. A shader with state stops where it is instead, since it
    /// would have to be replayed from the start.
    pub(in crate::viewer::open_shader) fn pause_at(&mut self, time: f64, now: Instant) {
        if self.transport.is_paused() {
            return;
        }
        self.transport.pause(now);
        if !self.keeps_state() {
            self.start_seek(SeekTarget { time, number: None }, now);
        }
    }

    /// Goes to time 0 with empty buffers.
    pub(in crate::viewer::open_shader) fn restart(&mut self, now: Instant) {
        self.transport.jump_to(0.0, now);
        self.input_recorder = InputRecorder::default();
        self.discard_state();
    }

    /// Goes to the frame nearest to `time`.
    pub(in crate::viewer::open_shader) fn seek(&mut self, time: f64, now: Instant) {
        let fps = self.transport.fps;
        let time = (time.max(0.0) * fps).round() / fps;
        self.start_seek(SeekTarget { time, number: None }, now);
    }

    /// Pauses, and goes this many frames forwards or backwards.
    pub(in crate::viewer::open_shader) fn step_frames(&mut self, frames: i32, now: Instant) {
        self.set_paused(true, now);
        let current = match self.scheduler.pending.seek {
            Some(target) => target.number,
            None => Some(self.scheduler.newest_frame().map_or(0, |frame| frame.number)),
        };
        let remembered = current.and_then(|number| self.input_recorder.get(number.saturating_add_signed(frames)));
        match remembered {
            Some(frame) => {
                let target = SeekTarget {
                    time: frame.time,
                    number: Some(frame.number),
                };
                self.start_seek(target, now);
            }
            None => self.seek(self.time(now) + f64::from(frames) / self.transport.fps, now),
        }
    }

    /// Pauses at a screenshot's frame. The scene must have the screenshot's values already.
    pub(in crate::viewer::open_shader) fn seek_to_snapshot(&mut self, snapshot: &FrameSnapshot, now: Instant) {
        self.set_paused(true, now);
        // A stored frame has only the values that changed on the way.
        let with_all_values = |mut frame: Frame| {
            let changed = std::mem::replace(&mut frame.parameters, self.shown_values.clone());
            for (name, value) in changed.0.iter() {
                Arc::make_mut(&mut frame.parameters.0).insert(name.clone(), *value);
            }
            frame
        };
        if self.keeps_state() {
            let numbers =
                (snapshot.first_frame_number()..=snapshot.frame.number).take(limits::INPUT_LOG_FRAMES as usize);
            let frames = numbers.map(|number| with_all_values(snapshot.preroll(number)));
            self.input_recorder = InputRecorder::with_frames(frames.collect());
        } else {
            self.scheduler.snapshot_frame = Some(with_all_values(snapshot.frame.clone()));
        }
        self.discard_state();
        self.scheduler.last_canvas = None;
        let target = SeekTarget {
            time: snapshot.frame.time,
            number: Some(snapshot.frame.number),
        };
        self.start_seek(target, now);
    }

    /// Returns whether a seek has frames left that no job has been made for.
    pub fn is_seeking(&self) -> bool {
        self.scheduler.pending.seek.is_some()
    }

    /// Returns how far a replay has come, from 0 to 1, or None if there is none.
    pub fn replay_progress(&self) -> Option<f64> {
        let target = self.scheduler.seek_time()?;
        let reached = self.scheduler.last.as_ref()?.frame.time;
        let progress = if reached < target { reached / target } else { 0.0 };
        self.keeps_state().then_some(progress)
    }

    /// Makes the next frame start with empty buffers, and gives up the frames in flight.
    fn discard_state(&mut self) {
        self.scheduler.cancel_newest_job();
        // Those frames belong to the old play, so they must not enter the new input log.
        for job in &mut self.scheduler.in_flight {
            job.is_superseded = true;
        }
        self.scheduler.health = Health::Working;
        self.scheduler.pending = PendingWork {
            restart: true,
            ..PendingWork::default()
        };
    }

    fn start_seek(&mut self, target: SeekTarget, now: Instant) {
        self.transport.jump_to(target.time, now);
        self.scheduler.pending.seek = Some(target);
        self.scheduler.health = Health::Working;
    }

    /// Seeks to the start of the loop range if playing has reached its end.
    pub(super) fn wrap_around_loop(&mut self, now: Instant) {
        if let Some(range) = self.transport.loop_range
            && self.is_animating()
            && self.time(now) + 0.5 / self.transport.fps >= range.end
        {
            self.seek(range.start, now);
        }
    }

    /// Returns the next frames on the way from `previous` to `target`.
    pub(super) fn frames_towards(
        &mut self,
        scene: &Scene,
        target: SeekTarget,
        previous: Option<&Frame>,
        tempo: Option<Tempo>,
        now: Instant,
    ) -> JobFrames {
        let fps = self.transport.fps;
        let target_number = match target.number {
            Some(number) => number,
            None if scene.keeps_state() => self.input_recorder.number_at(target.time, fps),
            None => (target.time * fps).round() as u32,
        };
        let is_on_the_way = |frame: &&Frame| frame.number <= target_number && frame.time <= target.time + 1.0 / fps;
        let resume_after = previous.filter(is_on_the_way);
        let first_number = match resume_after {
            _ if !scene.keeps_state() => target_number,
            Some(frame) if frame.number == target_number => return JobFrames::single(frame.clone(), FrameReason::Redo),
            Some(frame) => frame.number + 1,
            None => self.input_recorder.first_number().min(target_number),
        };

        let last_number = target_number.min(first_number.saturating_add(self.affordable_preroll()));

        let mut restarted = match resume_after {
            Some(frame) if scene.keeps_state() => frame.restarted,
            _ => 0,
        };
        let mut frame_at = |number: u32| {
            let time = FrameTime {
                time: (target.time - f64::from(target_number - number) / fps).max(0.0),
                delta: fps.recip(),
            };
            let frame = self.replayed_frame(scene, number, time, restarted, tempo, now);
            restarted = frame.restarted;
            frame
        };
        let preroll = (first_number..last_number).map(&mut frame_at).collect();
        let frame = frame_at(last_number);

        // The time waits at the target until the replay arrives.
        self.transport.jump_to(target.time.max(frame.time), now);
        JobFrames {
            preroll,
            frame,
            reason: FrameReason::Seek,
            is_shown: last_number == target_number,
        }
    }

    /// Returns how many frames one job of a replay may draw before its last.
    pub(super) fn affordable_preroll(&self) -> u32 {
        let last_cost = self.scheduler.last.as_ref().and_then(|last| last.stats.cost);
        let affordable = REPLAY_JOB_TIME.div_duration_f64(last_cost.unwrap_or(REPLAY_JOB_TIME)) as u32;
        affordable.min(MAX_PREROLL_FRAMES)
    }

    /// Returns the remembered frame of this number or, if there is none, a new one at `time` with the current input.
    fn replayed_frame(
        &mut self,
        scene: &Scene,
        number: u32,
        time: FrameTime,
        restarted: u32,
        tempo: Option<Tempo>,
        now: Instant,
    ) -> Frame {
        let mut remembered = self.scheduler.snapshot_frame.take();
        if remembered.is_none() && scene.keeps_state() {
            remembered = self.input_recorder.get(number).cloned();
        }
        if let Some(frame) = &remembered {
            self.input.restore(frame);
        }
        // The input is sampled in any case, so that it does not count as changed afterwards.
        let mut sampled = self.sample_frame(scene, time, tempo, now);
        sampled.number = number;
        sampled.restarted = restarted;
        sampled.rate = self.transport.fps as f32;
        sampled.viewpoint.has_moved = false;
        self.scheduler.shows_past_values = remembered.is_some();
        remembered.unwrap_or(sampled)
    }
}
