//! Goes to another time or to a screenshot's moment, by way of the frames before it if the scene keeps state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Player;
use super::history::History;
use crate::export::FrameSnapshot;
use crate::viewer::painter::Kind;
use crate::{Frame, ParameterValues, Scene};

/// How long one part of a replay should take. Input and reloads get their turn between parts.
pub const REPLAY_SLICE: Duration = Duration::from_millis(60);
const MOST_LEAD_UP: u32 = 500;

#[derive(Clone, Copy, Debug)]
pub struct SeekTarget {
    pub time: f64,
    /// Several remembered frames may have one time.
    number: Option<u32>,
}

impl Player {
    pub(super) fn keeps_state(&self) -> bool {
        self.scene.as_ref().is_some_and(Scene::keeps_state)
    }

    fn head_for(&mut self, time: f64, number: Option<u32>) {
        self.clock.jump_to(time, Instant::now());
        (self.wishes.goal, self.is_halted) = (Some(SeekTarget { time, number }), false);
    }

    /// Goes to the frame nearest to `time`. A scene that keeps state is played there: on from where it is, or from 0.
    pub fn seek(&mut self, time: f64) {
        self.head_for((time.max(0.0) * self.clock.fps).round() / self.clock.fps, None);
    }

    fn pause(&mut self) {
        if !self.is_paused() {
            self.toggle_pause();
        }
    }

    /// Pauses at the time of a frame that has just been shown. A scene with state stops where it is, since it would
    /// have to play from the start.
    pub fn return_to(&mut self, time: f64) {
        if !self.is_paused() {
            self.pause();
            self.wishes.next_frame = false;
            if !self.keeps_state() {
                self.head_for(time, None);
            }
        }
    }

    /// Pauses, and goes this many frames on or back.
    pub fn step(&mut self, frames: i32) {
        self.pause();
        let number = self
            .wishes
            .goal
            .and_then(|goal| goal.number)
            .unwrap_or(self.frame_number())
            .saturating_add_signed(frames);
        match self
            .history
            .get(number)
            .filter(|_| self.keeps_state() && self.wishes.goal.is_none_or(|goal| goal.number.is_some()))
        {
            Some(frame) => self.head_for(frame.time, Some(number)),
            None => self.seek(self.time() + f64::from(frames) / self.clock.fps),
        }
    }

    /// Pauses at a screenshot's moment. The scene has its values already.
    pub fn go_to(&mut self, moment: &FrameSnapshot) {
        self.pause();
        let with_values = |frame: Frame| {
            let values = self
                .values
                .0
                .iter()
                .chain(frame.parameters.0.iter())
                .map(|(name, value)| (name.clone(), *value));
            let parameters = if frame.parameters.0.is_empty() {
                self.values.clone()
            } else {
                ParameterValues(Arc::new(values.collect()))
            };
            Frame { parameters, ..frame }
        };
        if self.keeps_state() {
            let numbers = 0..=moment.frame.number.min(crate::limits::REMEMBERED_FRAMES - 1);
            self.history = History::of(numbers.map(|number| with_values(moment.preroll(number))).collect());
        } else {
            self.summoned = Some(with_values(moment.frame.clone()));
        }
        (self.drawn_size, self.wishes) = (
            None,
            super::PendingWork {
                empty_buffers: true,
                ..Default::default()
            },
        );
        self.head_for(moment.frame.time, Some(moment.frame.number));
    }

    /// How far a replay has come, from 0 to 1.
    pub fn replay_progress(&self) -> Option<f64> {
        let is_replaying = matches!(self.in_flight(), Some(Kind::Replay { is_last: false }));
        let (reached, goal) = (self.drawn.as_ref()?.time, self.wishes.goal?.time);
        (is_replaying || reached < goal && self.keeps_state())
            .then(|| if reached < goal { reached / goal } else { 0.0 })
    }

    /// The next part of the way to `goal` from `last`: one frame or more.
    pub(super) fn towards(&mut self, goal: SeekTarget, last: Option<&Frame>) -> (Vec<Frame>, Kind) {
        let fps = self.clock.fps;
        let end = match goal.number {
            Some(number) => number,
            None if self.keeps_state() => self.history.number_at(goal.time, fps),
            None => (goal.time * fps).round() as u32,
        };
        let first = match last {
            _ if !self.keeps_state() => end,
            Some(last) if last.number == end => return (vec![last.clone()], Kind::Again),
            Some(last) if last.number < end => last.number + 1,
            _ => 0,
        };
        let preroll = (end - first)
            .min(REPLAY_SLICE.div_duration_f64(self.frame_cost) as u32)
            .min(MOST_LEAD_UP);
        let mut restarted = last.filter(|_| first > 0).map_or(0, |last| last.restarted);
        let frames: Vec<_> = (first..=first + preroll)
            .map(|number| {
                let remembered = self
                    .summoned
                    .take()
                    .or_else(|| self.history.get(number).filter(|_| self.keeps_state()).cloned());
                remembered.iter().for_each(|frame| self.take_input_of(frame));
                let time = (goal.time - f64::from(end - number) / fps).max(0.0);
                let even = Frame {
                    rate: fps as f32,
                    restarted,
                    ..self.frame(number, time, fps.recip())
                };
                self.shows_past_values = remembered.is_some();
                restarted = remembered.as_ref().map_or(restarted, |frame| frame.restarted);
                remembered.unwrap_or(even)
            })
            .collect();
        let is_last = first + preroll == end;
        self.clock.jump_to(
            if is_last {
                goal.time.max(frames[preroll as usize].time)
            } else {
                goal.time
            },
            Instant::now(),
        );
        (frames, Kind::Replay { is_last })
    }

    /// Playing goes on from where a remembered frame left the mouse, the keys that toggle and the camera.
    fn take_input_of(&mut self, frame: &Frame) {
        self.mouse.rest_at(frame);
        self.pilot.viewpoint = crate::Viewpoint {
            has_moved: false,
            ..frame.viewpoint
        };
        if self.keyboard.0[2] != frame.keyboard.0[2] {
            Arc::make_mut(&mut self.keyboard.0)[2] = frame.keyboard.0[2];
        }
    }
}
