//! Makes the job for a frame, out of the time, the input and the parameters.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::state::{FrameConditions, FrameReason, InFlight, PendingWork, clears_state};
use crate::project::parameters::{Parameter, Widget};
use crate::render::{DisplaySettings, Rollback, date_uniform};
use crate::viewer::jobs::JobId;
use crate::viewer::open_shader::parameters::live_values;
use crate::viewer::open_shader::transport::FrameTime;
use crate::viewer::open_shader::{DEFAULT_FPS, OpenShader};
use crate::viewer::render_thread::{CancelToken, FrameJob, Start};
use crate::viewer::tempo::Tempo;
use crate::{Frame, Scene};

/// The frames that one job draws.
pub(super) struct JobFrames {
    /// Frames that only advance the state.
    pub preroll: Vec<Frame>,
    pub frame: Frame,
    /// Why they are drawn. A seek to the frame that is already shown is a redo.
    pub reason: FrameReason,
    /// This is false for the parts of a seek before its last.
    pub is_shown: bool,
}

impl JobFrames {
    pub fn single(frame: Frame, reason: FrameReason) -> Self {
        Self {
            preroll: Vec::new(),
            frame,
            reason,
            is_shown: true,
        }
    }
}

impl OpenShader {
    /// Makes the job that does the pending work, and notes that it is in flight.
    pub(super) fn make_job(
        &mut self,
        scene: &Scene,
        reason: FrameReason,
        conditions: FrameConditions,
        now: Instant,
    ) -> FrameJob {
        self.wrap_around_loop(now);
        let work = std::mem::take(&mut self.scheduler.pending);
        let frames = self.frames_for(scene, reason, &work, conditions, now);
        if !frames.is_shown {
            self.scheduler.pending.seek = work.seek;
        }
        self.make_job_of(scene, frames, work, conditions)
    }

    /// Makes the job that draws `frames` and thereby does `work`, and notes that it is in flight.
    pub(super) fn make_job_of(
        &mut self,
        scene: &Scene,
        frames: JobFrames,
        work: PendingWork,
        conditions: FrameConditions,
    ) -> FrameJob {
        let start = match frames.reason {
            FrameReason::Redo | FrameReason::Refine => Start::Redo,
            _ if !self.scheduler.in_flight.is_empty() => Start::Overlap,
            _ if clears_state(scene, frames.preroll.first().unwrap_or(&frames.frame)) => Start::Restart,
            _ => Start::Continue,
        };
        // While the shader plays, a change shows in the next frame. While it stands still, this one is drawn again.
        let rollback = if self.is_animating() || !frames.is_shown {
            Rollback::Possible
        } else {
            Rollback::Expected
        };
        let choice = self.choose_quality(frames.reason, conditions);
        // Only a frame that another will soon replace may show an older frame of a video.
        let may_skip_video = choice.is_from_ladder && !scene.keeps_state() && rollback != Rollback::Expected;
        let video_wait = may_skip_video.then(|| Duration::from_secs_f64(0.5 / self.frame_rate(conditions)));
        let with_live_values = |frame: &Frame| Frame {
            parameters: live_values(&frame.parameters, scene),
            ..frame.clone()
        };
        let is_first_of_scene = std::mem::take(&mut self.scheduler.has_new_scene);
        let job = FrameJob {
            id: JobId::unique(),
            scene: is_first_of_scene.then(|| scene.clone()),
            adaptive_scene: choice.adaptive_scene,
            start,
            preroll: frames.preroll.iter().map(with_live_values).collect(),
            frame: with_live_values(&frames.frame),
            display: DisplaySettings {
                wipe: self.wipe.unwrap_or(0.0),
                ..self.display
            },
            canvas: conditions.canvas,
            quality: choice.quality,
            time_limit: choice.time_limit,
            video_wait,
            rollback,
            wants_image: frames.is_shown,
            transition_inputs: None,
            cancel: CancelToken::default(),
        };

        let is_played = self.is_animating() && frames.is_shown && !frames.reason.repeats_frame();
        let mut all_frames = frames.preroll;
        all_frames.push(frames.frame);
        self.scheduler.in_flight.push_back(InFlight {
            job: job.id,
            frames: all_frames,
            canvas: conditions.canvas,
            reason: frames.reason,
            work,
            is_recorded: is_played && self.transport.is_recording(),
            is_first_of_scene,
            is_adaptive: choice.quality.is_adaptive(),
            is_from_ladder: choice.is_from_ladder,
            is_superseded: false,
            overlap_at: None,
            cancel: (!conditions.wants_screenshot).then(|| job.cancel.clone()),
        });
        job
    }

    fn frames_for(
        &mut self,
        scene: &Scene,
        reason: FrameReason,
        work: &PendingWork,
        conditions: FrameConditions,
        now: Instant,
    ) -> JobFrames {
        let mut previous = self.scheduler.newest_frame().cloned();
        if work.restart {
            previous = None;
        }
        let mut frames = match (work.seek, previous.clone()) {
            (Some(target), _) => self.frames_towards(scene, target, previous.as_ref(), conditions.tempo, now),
            (None, Some(mut frame)) if reason.repeats_frame() => {
                if self.redraws_for_keys(scene) {
                    self.input.add_presses(&mut frame);
                }
                JobFrames::single(frame, reason)
            }
            (None, _) => {
                let frame = self.next_frame(scene, previous.as_ref(), conditions, now);
                JobFrames::single(frame, FrameReason::Advance)
            }
        };
        if frames.reason == FrameReason::Seek {
            return frames;
        }

        if !self.scheduler.shows_past_values {
            let mut values = self.shown_values.clone();
            // A frame that is drawn again must see the same events, or the state would lose their effect.
            if frames.reason.repeats_frame() {
                for event in events_seen_by(&frames.frame, scene) {
                    Arc::make_mut(&mut values.0).insert(event.name.clone(), frames.frame.parameters.0[&event.name]);
                }
            }
            frames.frame.parameters = values;
        }
        if let Some(previous) = &previous {
            let has_changed = work.has_new_code || self.scheduler.newest_canvas() != Some(conditions.canvas);
            if restarts_passes(scene, &frames.frame, previous, has_changed) {
                frames.frame.restarted = frames.frame.number;
            }
        }
        if frames.reason == FrameReason::Advance {
            self.reset_events(scene);
        }
        frames
    }

    /// Returns the frame after `previous`, at the current time.
    fn next_frame(
        &mut self,
        scene: &Scene,
        previous: Option<&Frame>,
        conditions: FrameConditions,
        now: Instant,
    ) -> Frame {
        let frame_rate = self.frame_rate(conditions);
        self.scheduler.pacer.start_frame(frame_rate, now);
        self.scheduler.shows_past_values = false;
        let time = self.transport.next_frame_time(now, conditions.wants_screenshot);
        Frame {
            number: previous.map_or(0, |previous| previous.number.wrapping_add(1)),
            restarted: previous.map_or(0, |previous| previous.restarted),
            ..self.sample_frame(scene, time, conditions.tempo, now)
        }
    }

    /// Returns a frame at `time` with the current input and values. Its number is left at 0.
    pub(super) fn sample_frame(&mut self, scene: &Scene, time: FrameTime, tempo: Option<Tempo>, now: Instant) -> Frame {
        let rate = if self.transport.is_recording() {
            self.transport.fps
        } else {
            self.scheduler.meter.rate.unwrap_or(DEFAULT_FPS)
        };
        let date = match self.options.date {
            Some(start) => date_uniform(start, time.time),
            None => date_uniform(jiff::Zoned::now().datetime(), 0.0),
        };
        let beat_lead = match tempo {
            Some(tempo) if self.transport.is_playing() => {
                (tempo.beat_at(now) - Frame::BEATS_PER_SECOND * time.time) as f32
            }
            // The music goes on during a pause, but the picture does not.
            Some(_) => self.scheduler.newest_frame().map_or(0.0, |frame| frame.beat_lead),
            None => 0.0,
        };
        Frame {
            time: time.time,
            delta: time.delta as f32,
            rate: rate as f32,
            date,
            beat_lead,
            parameters: self.shown_values.clone(),
            ..self.input.sample(scene, now)
        }
    }

    /// Resets the event parameters that the new frame has seen. An event lasts one frame, and its end needs no other.
    fn reset_events(&mut self, scene: &Scene) {
        for event in self.parameters.triggered_events(scene.project()) {
            if self.shown_values.0.contains_key(&event.name) {
                self.parameters.set(event, event.default.clone());
                self.shown_values = self.parameters.shown_values(scene);
            }
        }
    }

    /// Triggers the events of a cancelled job again, so that the next frame sees them.
    pub(super) fn trigger_events_again(&mut self, job: &InFlight, now: Instant) {
        if job.reason != FrameReason::Advance || job.is_superseded {
            return;
        }
        let Some(scene) = &self.scene else { return };
        let Some(frame) = job.frames.last() else { return };
        for event in events_seen_by(frame, scene) {
            if let Some(triggered) = event.default.with_numbers(&[1.0]) {
                self.parameters.set(event, triggered);
            }
        }
        self.update_shown_values(now);
    }
}

/// Lists the event parameters that are triggered in `frame`.
fn events_seen_by<'a>(frame: &Frame, scene: &'a Scene) -> Vec<&'a Parameter> {
    let parameters = scene.project().parameters.iter();
    let events = parameters.filter(|parameter| parameter.control.widget == Some(Widget::Event));
    events
        .filter(|event| frame.parameters.0.contains_key(&event.name))
        .collect()
}

/// Returns whether the passes with `#iRestart` start again in `frame`, because what they have accumulated up to
/// `previous` no longer holds. `has_changed` says that the code or the canvas's size has changed.
pub(super) fn restarts_passes(scene: &Scene, frame: &Frame, previous: &Frame, has_changed: bool) -> bool {
    let has_camera_moved = frame.number != previous.number && frame.viewpoint.has_moved;
    let has_mouse_moved = frame.mouse[..2] != previous.mouse[..2];
    let is_outdated = has_changed || has_camera_moved || frame.parameters != previous.parameters;
    let mut steps = scene.plan().frame_steps();
    steps.any(|(_, step)| step.restarts && (is_outdated || (has_mouse_moved && step.traits.reads_mouse)))
}
