//! Decides when a frame is needed and what it sees. A picture that cannot change is drawn once.

use std::time::{Duration, Instant};

use super::Options;
use super::clock::{Clock, RateMeter};
use super::keys::MODIFIERS;
use super::mouse::Mouse;
use super::painter::{Kind, Painted, Request};
use super::tuning::Tuning;
use crate::plan::Resource;
use crate::render::{Viewing, date_uniform};
use crate::{Frame, Keyboard, ParameterValues, Scene};

/// How long one part of a replay should take. Input and reloads get their turn between parts.
const REPLAY_SLICE: Duration = Duration::from_millis(60);
const MOST_LEAD_UP: u32 = 500;

pub struct Player {
    pub scene: Option<Scene>,
    pub clock: Clock,
    pub meter: RateMeter,
    pub mouse: Mouse,
    pub keyboard: Keyboard,
    /// The times that playing goes round between.
    pub loop_range: Option<[f64; 2]>,
    /// The shown picture's share of the canvas's width.
    pub scale: f64,
    /// The one owner of the parameters' values.
    pub tuning: Tuning,
    /// What follows from it for the frames of `scene`.
    pub parameters: ParameterValues,
    viewing: Viewing,
    /// Whether to play once there is a scene. The clock does not run during the first build.
    plays_at_start: bool,
    date: Option<jiff::civil::DateTime>,
    always_sharp: bool,
    next_due: Instant,
    /// The last frame that ended well, which the buffers lead up to.
    drawn: Option<Frame>,
    /// The canvas's size in the last request.
    size: [u32; 2],
    frame_cost: Duration,
    wishes: Wishes,

    in_flight: Option<Flight>,
    /// The painter has not been given `scene` yet.
    scene_is_new: bool,
    /// A frame failed, and the same would fail again.
    is_halted: bool,
}

/// A request that has not ended.
struct Flight {
    frame: Frame,
    kind: Kind,
    is_played: bool,
    /// What it grants if it ends well.
    wishes: Wishes,
}

/// What calls for a frame, other than time and input.
#[derive(Clone, Copy, Default)]
struct Wishes {
    next_frame: bool,
    same_frame: bool,
    empty_buffers: bool,
    time: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    NewFrame,
    /// The last frame again: sharp, at another size, or with other code or values. Nothing advances.
    SameFrame,
    /// The frames on the way to another time.
    Replay,
}

fn reads_keyboard(scene: &Scene) -> bool {
    scene.plan().reads(|resource| matches!(resource, Resource::Keyboard { .. }))
}

impl Player {
    pub fn new(options: &Options) -> Self {
        Self {
            scene: None,
            clock: Clock::new(options.time, options.fps),
            meter: RateMeter::default(),
            mouse: options.mouse.map(Mouse::held_at).unwrap_or_default(),
            keyboard: Keyboard::default(),
            loop_range: None,
            scale: 1.0,
            tuning: Tuning::new(options.load.settings.clone()),
            parameters: ParameterValues::default(),
            viewing: options.viewing,
            plays_at_start: !options.paused,
            date: options.date,
            always_sharp: options.sharp,
            next_due: Instant::now(),
            drawn: None,
            size: [0; 2],
            frame_cost: REPLAY_SLICE,
            wishes: Wishes::default(),
            in_flight: None,
            scene_is_new: false,
            is_halted: false,
        }
    }

    pub fn set_scene(&mut self, scene: Scene) {
        if std::mem::take(&mut self.plays_at_start) {
            self.clock.set_paused(false, Instant::now());
        }
        self.tuning.adopt(scene.project());
        self.parameters = self.tuning.live_values(&scene);
        self.scene = Some(scene);
        self.scene_is_new = true;
        self.draw_again();
    }

    fn draw_again(&mut self) {
        self.wishes.same_frame = true;
        self.is_halted = false;
    }

    pub fn set_viewing(&mut self, viewing: Viewing) {
        if self.viewing != viewing {
            self.viewing = viewing;
            self.draw_again();
        }
    }

    /// Takes note of what has been done to `tuning`. Returns whether the frames' parameters have changed.
    pub fn follow_tuning(&mut self) -> bool {
        let values = self.scene.as_ref().map(|scene| self.tuning.live_values(scene)).unwrap_or_default();
        let has_changed = values != self.parameters;
        if has_changed {
            self.parameters = values;
            self.draw_again();
        }
        has_changed
    }

    /// For when the device is gone. The clock goes on; frames count from 0 again, so that a simulation sets itself up.
    pub fn drop_scene(&mut self) {
        (self.scene, self.drawn, self.in_flight, self.scale) = (None, None, None, 1.0);
    }

    /// Whether the frame in flight is of an older scene.
    pub fn has_new_scene(&self) -> bool {
        self.scene_is_new
    }

    pub fn is_paused(&self) -> bool {
        self.clock.is_paused() && !self.plays_at_start
    }

    pub fn toggle_pause(&mut self) {
        if self.scene.is_none() && self.clock.is_paused() {
            self.plays_at_start ^= true;
        } else {
            self.clock.set_paused(!self.clock.is_paused(), Instant::now());
            self.wishes.next_frame |=
                !self.clock.is_stepping() && self.scene.as_ref().is_some_and(|scene| scene.plan().is_animated());
        }
    }

    pub fn restart(&mut self) {
        self.clock.jump_to(0.0, Instant::now());
        (self.wishes, self.is_halted) = (Wishes { empty_buffers: true, ..Wishes::default() }, false);
    }

    /// Goes to the frame nearest to `time`. A scene that keeps state is played there: on from where it is, or from 0.
    pub fn seek(&mut self, time: f64) {
        let time = (time.max(0.0) * self.clock.fps).round() / self.clock.fps;
        self.clock.jump_to(time, Instant::now());
        (self.wishes.time, self.is_halted) = (Some(time), false);
    }

    /// Pauses, and goes this many frames on or back.
    pub fn step(&mut self, frames: i32) {
        if !self.is_paused() {
            self.toggle_pause();
        }
        self.seek(self.time() + f64::from(frames) / self.clock.fps);
    }

    /// Where the clock is, or where a replay is going.
    pub fn time(&self) -> f64 {
        self.wishes.time.unwrap_or_else(|| self.clock.time(Instant::now()))
    }

    pub fn frame_number(&self) -> u32 {
        self.drawn.as_ref().map_or(0, |frame| frame.number)
    }

    /// How far a replay has come, from 0 to 1.
    pub fn replay_progress(&self) -> Option<f64> {
        let is_replaying = matches!(self.in_flight(), Some(Kind::Replay { is_last: false, .. }));
        let (reached, goal) = self.drawn.as_ref().map(|frame| frame.time).zip(self.wishes.time)?;
        (is_replaying || reached < goal && self.scene.as_ref()?.keeps_state())
            .then(|| if reached < goal { reached / goal } else { 0.0 })
    }

    /// Whether frames follow one another by themselves.
    pub fn is_running(&self) -> bool {
        let moves = |scene: &Scene| scene.plan().is_animated() || self.clock.is_stepping();
        !self.clock.is_paused() && !self.is_halted && self.scene.as_ref().is_some_and(moves)
    }

    pub fn in_flight(&self) -> Option<Kind> {
        self.in_flight.as_ref().map(|flight| flight.kind)
    }

    pub fn need(&self, size: [u32; 2]) -> Option<Need> {
        let scene = self.scene.as_ref().filter(|_| !self.is_halted || size != self.size)?;
        let Wishes { next_frame, same_frame, empty_buffers, time } = self.wishes;
        let last = self.in_flight.as_ref().map(|flight| &flight.frame).or(self.drawn.as_ref());
        if time.is_some() {
            Some(Need::Replay)
        } else if next_frame
            || empty_buffers
            || self.is_running()
            || last.is_none_or(|last| self.input_differs(scene, last))
        {
            Some(Need::NewFrame)
        } else {
            let has_presses = last.is_some_and(|last| !self.presses_while_paused(last).is_empty());
            (same_frame || has_presses || size != self.size || self.scale < 1.0).then_some(Need::SameFrame)
        }
    }

    /// While paused, only what the user does counts, and not that a press has stopped being new.
    fn input_differs(&self, scene: &Scene, last: &Frame) -> bool {
        let (mut mouse, mut keyboard) = (last.mouse, last.keyboard.clone());
        if self.clock.is_paused() {
            mouse[3] = -mouse[3].abs();
            keyboard.end_frame();
            // These start the viewer's own chords, which are none of the shader's business.
            for (old, new) in keyboard.0.iter_mut().zip(&*self.keyboard.0) {
                MODIFIERS.map(usize::from).into_iter().for_each(|key| old[key] = new[key]);
            }
        }
        let follows_pointer = !self.clock.is_paused() && scene.plan().any(|traits| traits.follows_pointer);
        (mouse != self.mouse.uniform() && scene.plan().any(|traits| traits.follows_mouse))
            || (last.pointer != self.mouse.pointer && follows_pointer)
            || (keyboard != self.keyboard && reads_keyboard(scene) && !(self.clock.is_paused() && scene.keeps_state()))
    }

    /// No key steps a paused simulation. These have gone down since its last frame, which is drawn again with them.
    fn presses_while_paused(&self, last: &Frame) -> Vec<u8> {
        let applies = |scene: &Scene| self.clock.is_paused() && scene.keeps_state() && reads_keyboard(scene);
        if !self.scene.as_ref().is_some_and(applies) {
            return Vec::new();
        }
        let is_new = |key: &u8| last.keyboard.is_toggled(*key) != self.keyboard.is_toggled(*key);
        (0..=u8::MAX).filter(|key| !MODIFIERS.contains(key)).filter(is_new).collect()
    }

    fn with_presses(&mut self, mut last: Frame) -> Frame {
        let presses = self.presses_while_paused(&last);
        for &key in &presses {
            last.keyboard.set(key, false);
            last.keyboard.set(key, true);
        }
        if !presses.is_empty() {
            self.keyboard.end_frame();
        }
        last
    }

    /// When the cap on the rate allows the next frame.
    pub fn due(&self) -> Instant {
        self.next_due
    }

    /// With `for_capture`, the frame is sharp and at a time that `render` can draw too.
    pub fn request(&mut self, size: [u32; 2], for_capture: bool) -> Option<Request> {
        if let Some([start, _]) =
            self.loop_range.filter(|[_, end]| self.is_running() && self.time() + 0.5 / self.clock.fps >= *end)
        {
            self.seek(start);
        }
        let need = self.need(size)?;
        let wishes = std::mem::take(&mut self.wishes);
        let last = self.drawn.clone().filter(|_| !wishes.empty_buffers);
        let (frame, kind) = match (wishes.time, last) {
            (Some(time), last) => self.towards(time, last),
            (None, Some(last)) if need == Need::SameFrame => (self.with_presses(last), Kind::Again),
            (None, last) => {
                (self.next_frame(last.map_or(0, |last| last.number.wrapping_add(1)), for_capture), Kind::Next)
            }
        };
        let frame = Frame { parameters: self.parameters.clone(), ..frame };
        if matches!(kind, Kind::Replay { is_last: false, .. }) {
            self.wishes.time = wishes.time;
        }
        let is_played = self.is_running() && matches!(kind, Kind::Next | Kind::Replay { is_last: true, .. });
        (self.size, self.in_flight) = (size, Some(Flight { frame: frame.clone(), kind, is_played, wishes }));
        let is_at_rest = !self.is_running() && self.scale == 1.0 && !self.mouse.is_dragging();
        let is_sharpening = kind == Kind::Again && !wishes.same_frame;
        let sharp = self.always_sharp || for_capture || self.clock.is_stepping() || is_sharpening || is_at_rest;

        let scene = if self.scene_is_new { self.scene.clone() } else { None };
        self.scene_is_new = false;
        Some(Request { scene, frame, viewing: self.viewing, size, sharp, kind, is_played })
    }

    /// The next part of the way to `goal`, from `last`.
    fn towards(&mut self, goal: f64, last: Option<Frame>) -> (Frame, Kind) {
        let fps = self.clock.fps;
        let frames_since = |time: f64| ((goal - time) * fps).round();
        // The first frame to draw, and how many follow it.
        let (first, rest) = match last {
            _ if !self.scene.as_ref().is_some_and(Scene::keeps_state) => (frames_since(0.0) as u32, 0),
            Some(last) if frames_since(last.time) == 0.0 => return (Frame { time: goal, ..last }, Kind::Again),
            Some(last) if last.time < goal => (last.number.wrapping_add(1), frames_since(last.time) as u32 - 1),
            _ => (0, frames_since(0.0) as u32),
        };
        let lead_up = rest.min(REPLAY_SLICE.div_duration_f64(self.frame_cost) as u32).min(MOST_LEAD_UP);
        let time = (goal - f64::from(rest - lead_up) / fps).max(0.0);
        self.clock.jump_to(goal, Instant::now());
        let frame = Frame { rate: fps as f32, ..self.frame(first.saturating_add(lead_up), time, fps.recip()) };
        (frame, Kind::Replay { lead_up, is_last: lead_up == rest })
    }

    fn next_frame(&mut self, number: u32, on_grid: bool) -> Frame {
        let now = Instant::now();
        // A late frame may be made up for, but only one, so that vsync and the cap do not fight.
        self.next_due = (self.next_due + Duration::from_secs_f64(self.clock.fps.recip())).max(now);
        let (time, delta) = self.clock.tick(now, on_grid);
        self.frame(number, time, delta)
    }

    fn frame(&mut self, number: u32, time: f64, delta: f64) -> Frame {
        let frame = Frame {
            number,
            time,
            delta: delta as f32,
            rate: if self.clock.is_stepping() { self.clock.fps } else { self.meter.rate.unwrap_or(60.0) } as f32,
            date: self
                .date
                .map_or_else(|| date_uniform(jiff::Zoned::now().datetime(), 0.0), |date| date_uniform(date, time)),
            mouse: self.mouse.uniform(),
            pointer: self.mouse.pointer,
            keyboard: self.keyboard.clone(),
            parameters: self.parameters.clone(),
        };
        self.mouse.end_frame();
        self.keyboard.end_frame();
        frame
    }

    /// Takes note of how the request ended: drawn, abandoned, or failed.
    pub fn finish(&mut self, outcome: Result<Option<&Painted>, ()>) {
        let Some(Flight { frame, kind, is_played, wishes: owed }) = self.in_flight.take() else { return };
        if let Ok(Some(painted)) = outcome {
            if is_played {
                self.clock.count(frame.time);
            }
            (self.drawn, self.scale, self.is_halted) = (Some(frame), painted.scale, false);
            self.frame_cost = painted.cost.unwrap_or(REPLAY_SLICE);
            return if self.is_running() { self.meter.count(Instant::now()) } else { self.meter.rest() };
        }
        // The frame did not happen, so what called for it still does, unless a restart has come since.
        if !self.wishes.empty_buffers {
            self.wishes = Wishes {
                next_frame: self.wishes.next_frame || kind == Kind::Next,
                same_frame: self.wishes.same_frame || kind == Kind::Again,
                empty_buffers: owed.empty_buffers,
                time: self.wishes.time.or(owed.time),
            };
        }
        self.is_halted = outcome.is_err() && !self.scene_is_new;
    }
}
