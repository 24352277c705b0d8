//! Lets one shader, the follower, draw exactly the frames of another, the leader. A comparison thus has one clock.
//!
//! The follower has no time and no input of its own. Each of its frames is a copy of a frame that the leader has drawn,
//! with the same number, so a pause, a seek, a loop and all input reach it without any command. A follower with state
//! replays the frames that it has missed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::jobs::{JobFrames, restarts_passes};
use super::state::{FrameConditions, FrameReason, Health};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::{DrawnFrame, FrameJob, Image, ImageId};
use crate::{Frame, ParameterValues, Scene, Setting};

/// A shader's part in a comparison.
#[derive(Default)]
pub(super) struct Lockstep {
    is_leader: bool,
    /// Whether this shader's follower changes with time.
    has_animated_follower: bool,
    /// The leader's image whose frame this follower has last started to draw.
    followed_image: Option<ImageId>,
    /// The leader's values when this follower last copied them.
    followed_values: Vec<Setting>,
}

impl OpenShader {
    /// Makes this shader the leader of the scene `follower`. A leader's frames are exact, and include those that only
    /// its follower needs. With None, the other shader does not work at present, and this one draws as usual.
    pub fn lead(&mut self, follower: Option<&Scene>) {
        let lockstep = &mut self.scheduler.lockstep;
        lockstep.is_leader = follower.is_some();
        // A comparison has a wipe of its own.
        self.wipe = None;
        let was_animated = lockstep.has_animated_follower;
        lockstep.has_animated_follower = follower.is_some_and(|scene| scene.plan().is_animated());
        let (Some(scene), Some(follower)) = (&self.scene, follower) else {
            return;
        };
        // A static shader's last frame may be from any earlier time.
        let has_stale_time = lockstep.has_animated_follower && !was_animated && !scene.plan().is_animated();
        let has_new_input = self.input.calls_for_frame(follower, self.transport.is_playing());
        self.scheduler.pending.advance |= has_stale_time || has_new_input;
    }

    pub fn stop_leading(&mut self) {
        self.scheduler.lockstep = Lockstep::default();
    }

    pub fn is_leader(&self) -> bool {
        self.scheduler.lockstep.is_leader
    }

    /// Returns whether this shader's `scene`, or its follower, changes with time.
    pub(super) fn needs_frames_over_time(&self, scene: &Scene) -> bool {
        scene.plan().is_animated() || self.scheduler.lockstep.has_animated_follower
    }

    /// Returns whether the user has asked for a seek or a restart that has not been drawn yet.
    pub fn has_pending_jump(&self) -> bool {
        self.is_seeking() || self.scheduler.pending.restart
    }

    /// Takes over the values that the user has given to the parameters of `leader`.
    pub fn copy_values_from(&mut self, leader: &Self, now: Instant) {
        let values = leader.parameters.settings();
        let known = &self.scheduler.lockstep.followed_values;
        if values == *known {
            return;
        }
        // Only a build can turn a number in the code into a parameter.
        let is_new = |value: &Setting| known.iter().all(|known| known.name != value.name);
        let is_declared = |value: &Setting| {
            let mut parameters = self.scene.iter().flat_map(|scene| &scene.project.parameters);
            parameters.any(|parameter| parameter.name == value.name)
        };
        if self.scene.is_none() || values.iter().any(|value| is_new(value) && !is_declared(value)) {
            self.reload();
        }
        self.scheduler.lockstep.followed_values = values;
        self.parameters = leader.parameters.reopened();
        self.update_shown_values(now);
    }

    /// Returns whether this follower's newest picture shows the leader's frame `target`.
    pub fn has_followed(&self, target: &DrawnFrame) -> bool {
        let scheduler = &self.scheduler;
        let is_idle = scheduler.in_flight.is_empty() && !scheduler.has_new_scene;
        is_idle && scheduler.lockstep.followed_image == target.image.as_ref().map(Image::id)
    }

    /// Returns how far this follower has come on its way to `target`, from 0 to 1, or None unless it is replaying.
    pub fn following_progress(&self, target: &DrawnFrame) -> Option<f64> {
        let is_replaying = self.keeps_state() && self.scheduler.lockstep.followed_image.is_none();
        is_replaying.then(|| (f64::from(self.frame_number()) / f64::from(target.frame.number.max(1))).min(1.0))
    }

    /// Returns the next job on the way to the frame `target` of `leader`, unless a job is in flight or none is needed.
    pub fn next_following_job(
        &mut self,
        leader: &Self,
        target: &DrawnFrame,
        conditions: FrameConditions,
    ) -> Option<FrameJob> {
        let scene = self.scene.clone()?;
        let image = target.image.as_ref()?;
        let canvas = image.size();
        let is_blocked = !self.scheduler.in_flight.is_empty() || self.scheduler.health == (Health::Failed { canvas });
        let needs_retry = self.has_failed() || self.scheduler.pending.redo;
        if is_blocked || !conditions.is_visible || (self.has_followed(target) && !needs_retry) {
            return None;
        }
        let work = std::mem::take(&mut self.scheduler.pending);
        let has_changed = work.has_new_code || self.scheduler.newest_canvas() != Some(canvas);
        let frames = self.frames_following(&scene, leader, target, has_changed);
        self.scheduler.lockstep.followed_image = frames.is_shown.then(|| image.id());
        Some(self.make_job_of(&scene, frames, work, FrameConditions { canvas, ..conditions }))
    }

    /// Returns the next frames on the way to `target`. `has_changed` says that the code or the canvas has changed since
    /// the last frame.
    fn frames_following(&self, scene: &Scene, leader: &Self, target: &DrawnFrame, has_changed: bool) -> JobFrames {
        let goal = &target.frame;
        let is_on_the_way = |last: &&Frame| {
            let is_same_frame = last.number == goal.number && last.time == goal.time;
            is_same_frame || (last.number < goal.number && last.time <= goal.time)
        };
        let mut previous = self.scheduler.newest_frame().filter(is_on_the_way).cloned();
        let is_redo = previous.as_ref().is_some_and(|last| last.number == goal.number);
        let first_number = match &previous {
            _ if is_redo || !scene.keeps_state() => goal.number,
            Some(last) => last.number + 1,
            None if scene.plan().restart_clears_all_state() => goal.restarted.min(goal.number),
            None => 0,
        };
        let last_number = goal.number.min(first_number.saturating_add(self.affordable_preroll()));

        let mut frame_at = |number: u32| {
            let mut frame = leader.frame_on_the_way_to(target, number);
            frame.parameters = leader.values_for_follower(&frame.parameters, scene);
            if let Some(previous) = &previous {
                frame.restarted = frame.restarted.max(previous.restarted);
                if restarts_passes(scene, &frame, previous, has_changed && number == first_number) {
                    frame.restarted = number;
                }
            }
            previous = Some(frame.clone());
            frame
        };
        JobFrames {
            preroll: (first_number..last_number).map(&mut frame_at).collect(),
            frame: frame_at(last_number),
            reason: if is_redo {
                FrameReason::Redo
            } else {
                FrameReason::Advance
            },
            is_shown: last_number == goal.number,
        }
    }

    /// Returns this leader's frame of a number up to that of `target`, with all values that are not at their defaults.
    /// Frames that are not remembered are evenly spaced in time, and have the input of `target`.
    fn frame_on_the_way_to(&self, target: &DrawnFrame, number: u32) -> Frame {
        let goal = &target.frame;
        if number < goal.number
            && let Some(remembered) = self.input_recorder.get(number)
        {
            return remembered.clone();
        }
        let mut frame = goal.clone();
        frame.parameters = non_default_values(target);
        if number < goal.number {
            let period = (goal.time / f64::from(goal.number)).clamp(0.0, self.transport.fps.recip());
            frame.time -= period * f64::from(goal.number - number);
            frame.delta = period as f32;
            frame.number = number;
            frame.viewpoint.has_moved = false;
            if number < goal.restarted {
                frame.restarted = 0;
            }
        }
        frame
    }

    /// Returns those of this leader's `values` that apply to `follower`: the user's own, for parameters that have the
    /// same name and the same default on both sides.
    fn values_for_follower(&self, values: &ParameterValues, follower: &Scene) -> ParameterValues {
        let mut shared = BTreeMap::new();
        for parameter in self.scene.iter().flat_map(|scene| &scene.project.parameters) {
            let mut others = follower.project.parameters.iter();
            if let Some(value) = values.0.get(&parameter.name)
                && !self.parameters.shows_edit_of(parameter)
                && others.any(|other| other.name == parameter.name && other.default == parameter.default)
            {
                shared.insert(parameter.name.clone(), *value);
            }
        }
        ParameterValues(Arc::new(shared))
    }
}

/// Returns the values that a frame was drawn with, whether live or compiled in, except for defaults.
fn non_default_values(drawn: &DrawnFrame) -> ParameterValues {
    let mut values = BTreeMap::new();
    for parameter in &drawn.scene.project.parameters {
        let live_value = drawn.frame.parameters.0.get(&parameter.name).copied();
        let value = live_value.unwrap_or(parameter.value.to_floats());
        if value != parameter.default.to_floats() {
            values.insert(parameter.name.clone(), value);
        }
    }
    ParameterValues(Arc::new(values))
}
