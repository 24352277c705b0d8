//! Makes the frames that the painter is asked for, and takes note of how they end.

use std::time::{Duration, Instant};

use super::history::History;
use super::seeking::REPLAY_SLICE;
use super::{Flight, FrameReason, PendingWork, Player};
use crate::plan::StepKind;
use crate::render::date_uniform;
use crate::viewer::painter::{Kind, Painted, Request};
use crate::viewer::tuning::ParameterOverrides;
use crate::{Frame, Viewpoint};

impl Player {
    /// With `for_capture`, the frame is sharp and at a time that `render` can draw too.
    pub fn request(&mut self, size: [u32; 2], for_capture: bool) -> Option<Request> {
        if let Some([start, _]) = self
            .loop_range
            .filter(|[_, end]| self.is_running() && self.time() + 0.5 / self.clock.fps >= *end)
        {
            self.seek(start);
        }
        let need = self.need(size)?;
        let wishes = std::mem::take(&mut self.wishes);
        let last = self.last_frame().cloned().filter(|_| !wishes.empty_buffers);
        let (mut frames, kind) = match (wishes.goal, last.clone()) {
            (Some(goal), _) => self.towards(goal, last.as_ref()),
            (None, Some(last)) if need == FrameReason::SameFrame => (vec![self.with_presses(last)], Kind::Again),
            (None, last) => (vec![self.next_frame(last.as_ref(), for_capture)], Kind::Next),
        };
        if let (Kind::Next | Kind::Again, [frame]) = (kind, &mut frames[..]) {
            self.shows_past_values &= kind == Kind::Again;
            frame.parameters = if self.shows_past_values {
                frame.parameters.clone()
            } else {
                self.values.clone()
            };
            let has_changed = wishes.new_code || self.drawn_size != Some(size);
            last.into_iter()
                .for_each(|last| self.restart_if_outdated(frame, &last, has_changed));
        }
        if kind == Kind::Next {
            self.end_events();
        } else if matches!(kind, Kind::Replay { is_last: false }) {
            self.wishes.goal = wishes.goal;
        }
        let is_played = self.is_running() && matches!(kind, Kind::Next | Kind::Replay { is_last: true });
        let scene = self.scene.as_ref()?;
        let mut preroll: Vec<_> = frames
            .iter()
            .map(|frame| Frame {
                parameters: ParameterOverrides::to_live(&frame.parameters, scene),
                ..frame.clone()
            })
            .collect();
        let frame = preroll.pop()?;
        let follows = !self.in_flight.is_empty();
        self.size = size;
        self.in_flight.push_back(Flight {
            frames,
            kind,
            is_played,
            follows,
            follow_at: None,
            wishes,
        });
        let is_at_rest = !self.is_running() && self.scale == 1.0 && !self.mouse.is_dragging();
        let is_sharpening = kind == Kind::Again && !wishes.same_frame;
        let sharp = self.always_sharp || for_capture || self.clock.is_stepping() || is_sharpening || is_at_rest;

        let scene = if self.scene_is_new { self.scene.clone() } else { None };
        self.scene_is_new = false;
        Some(Request {
            scene,
            preroll,
            frame,
            viewing: self.viewing,
            size,
            sharp,
            kind,
            is_played,
            follows,
        })
    }

    /// An event is true for one frame. That it has ended calls for no other.
    fn end_events(&mut self) {
        let Some(scene) = &self.scene else { return };
        for event in self.tuning.events(scene.project()) {
            if self.values.0.contains_key(&event.name) {
                self.tuning.set(event, event.default.clone());
                (self.parameters, self.values) = (self.tuning.live_values(scene), self.tuning.shown_values(scene));
            }
        }
    }

    /// Lets the passes with `#iRestart` start again in `frame`, if what they have gathered up to `last` no longer holds.
    fn restart_if_outdated(&self, frame: &mut Frame, last: &Frame, has_changed: bool) {
        let steps = self
            .scene
            .iter()
            .flat_map(|scene| scene.plan().picture_steps())
            .map(|(_, step)| step);
        let mut restarting = steps.clone().filter(|step| step.restarts);
        let has_moved = frame.number != last.number && frame.viewpoint.has_moved;
        let is_outdated = has_changed || has_moved || frame.parameters != last.parameters;
        if restarting.any(|step| is_outdated || step.traits.follows_mouse && frame.mouse[..2] != last.mouse[..2]) {
            // With no other buffer to keep, there is no past to remember either.
            let are_all = steps
                .filter(|step| step.kind == StepKind::Buffer)
                .all(|step| step.restarts);
            frame.number = if are_all { 0 } else { frame.number };
            frame.restarted = frame.number;
        }
    }

    fn next_frame(&mut self, last: Option<&Frame>, on_grid: bool) -> Frame {
        self.fly();
        let now = Instant::now();
        // A late frame may be made up for, but only one, so that vsync and the cap do not fight.
        self.next_due = (self.next_due + Duration::from_secs_f64(self.clock.fps.recip())).max(now);
        let (time, delta) = self.clock.tick(now, on_grid);
        let has_moved = self
            .input
            .as_ref()
            .is_some_and(|input| input.viewpoint != self.pilot.viewpoint);
        let frame = self.frame(last.map_or(0, |last| last.number.wrapping_add(1)), time, delta);
        Frame {
            restarted: last.map_or(0, |last| last.restarted),
            viewpoint: Viewpoint {
                has_moved,
                ..frame.viewpoint
            },
            ..frame
        }
    }

    pub(super) fn frame(&mut self, number: u32, time: f64, delta: f64) -> Frame {
        let frame = Frame {
            number,
            time,
            delta: delta as f32,
            rate: if self.clock.is_stepping() {
                self.clock.fps
            } else {
                self.meter.rate.unwrap_or(60.0)
            } as f32,
            date: self.date.map_or_else(
                || date_uniform(jiff::Zoned::now().datetime(), 0.0),
                |date| date_uniform(date, time),
            ),
            mouse: self.mouse.uniform(),
            pointer: self.mouse.pointer,
            keyboard: self.keyboard.clone(),
            parameters: self.values.clone(),
            viewpoint: self.pilot.viewpoint,
            restarted: 0,
            beat_lead: self.beat_lead(time),
        };
        self.input = Some(frame.clone());
        self.mouse.end_frame();
        self.keyboard.end_frame();
        frame
    }

    fn remember(&mut self, frames: &[Frame], has_new_code: bool) {
        if let Some(old) = self.drawn_size.replace(self.size).filter(|old| *old != self.size) {
            self.history.resize(old, self.size);
        }
        if has_new_code {
            self.history.spoil("its code changed on the way");
        }
        if self.keeps_state() {
            frames.iter().for_each(|frame| self.history.record(frame));
        } else {
            self.history = History::default();
        }
    }

    /// Takes note of when the request that has been sent off may be followed.
    pub fn let_follow(&mut self, at: Option<Instant>) {
        if let Some(flight) = self.in_flight.front_mut() {
            flight.follow_at = at;
        }
    }

    /// Takes note of how the oldest request ended: drawn, abandoned, or failed.
    pub fn finish(&mut self, outcome: Result<Option<&Painted>, ()>) {
        let Some(Flight {
            frames,
            kind,
            is_played,
            follows,
            wishes: owed,
            ..
        }) = self.in_flight.pop_front()
        else {
            return;
        };
        if let (Ok(Some(painted)), Some(frame)) = (outcome, frames.last().cloned()) {
            if is_played {
                self.clock.count(frame.time);
            }
            self.remember(&frames, owed.new_code);
            (self.drawn, self.scale, self.is_halted) = (Some(frame), painted.scale, false);
            self.frame_cost = painted.cost.unwrap_or(REPLAY_SLICE);
            return if self.is_running() {
                self.meter.count(Instant::now())
            } else {
                self.meter.rest()
            };
        }
        // The frame did not happen, so what called for it still does, unless a restart has come since.
        if !self.wishes.empty_buffers {
            self.wishes = PendingWork {
                next_frame: self.wishes.next_frame || kind == Kind::Next,
                same_frame: self.wishes.same_frame || kind == Kind::Again,
                empty_buffers: owed.empty_buffers,
                goal: self.wishes.goal.or(owed.goal),
                new_code: self.wishes.new_code || owed.new_code,
            };
        }
        self.is_halted = (outcome.is_err() || follows && self.is_halted) && !self.scene_is_new;
    }
}
