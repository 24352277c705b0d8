//! Decides when a frame is needed and what it sees. A picture that cannot change is drawn once.

mod history;
mod pilot;
mod seeking;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::history::{History, reads_keyboard, without_unread_keys};
use self::pilot::Pilot;
use self::seeking::{Goal, REPLAY_SLICE};
use super::Options;
use super::clock::{Clock, RateMeter};
use super::keys::MODIFIERS;
use super::mouse::Mouse;
use super::painter::{Kind, Painted, Request, Shown};
use super::tempo::Tempo;
use super::tuning::Tuning;
use crate::export::Moment;
use crate::export::past::Past;
use crate::plan::StepKind;
use crate::project::parameters::Value;
use crate::render::{Viewing, date_uniform};
use crate::{Frame, Keyboard, ParameterValues, Scene, Viewpoint};

/// The frames that it keeps have the values of all parameters that are off their defaults. Those that it hands out have
/// only the values that their scene was not built with.
pub struct Player {
    pub scene: Option<Scene>,
    pub clock: Clock,
    pub meter: RateMeter,
    pub mouse: Mouse,
    pub pilot: Pilot,
    /// With none, the beat follows the clock.
    pub tempo: Option<Tempo>,
    keyboard: Keyboard,
    /// The times that playing goes round between.
    pub loop_range: Option<[f64; 2]>,
    /// The shown picture's share of the canvas's width.
    pub scale: f64,
    /// The one owner of the parameters' values.
    pub tuning: Tuning,
    /// What follows from it for the frames of `scene`.
    pub parameters: ParameterValues,
    /// Those and the scene's own, where they are off their defaults.
    values: ParameterValues,
    /// The last frame was played again with the values that it once had.
    shows_past_values: bool,
    history: History,
    /// A screenshot's frame, which is to be drawn as it is.
    summoned: Option<Frame>,
    /// The user's input as it was when the last frame was made.
    input: Option<Frame>,
    viewing: Viewing,
    /// Whether to play once there is a scene. The clock does not run during the first build.
    plays_at_start: bool,
    date: Option<jiff::civil::DateTime>,
    always_sharp: bool,
    next_due: Instant,
    /// The last frame that ended well, which the buffers lead up to.
    drawn: Option<Frame>,
    drawn_size: Option<[u32; 2]>,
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
    /// The last is the one that is shown.
    frames: Vec<Frame>,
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
    goal: Option<Goal>,
    /// The code is no longer that of the last frame.
    new_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    NewFrame,
    /// The last frame again: sharp, at another size, or with other code or values. Nothing advances.
    SameFrame,
    /// The frames on the way to another time.
    Replay,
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
            tuning: Tuning::new(
                options.like.iter().flat_map(Moment::settings).chain(options.load.settings.clone()).collect(),
            ),
            pilot: Pilot::default(),
            tempo: None,
            values: ParameterValues::default(),
            shows_past_values: false,
            history: History::default(),
            summoned: None,
            input: None,
            drawn_size: None,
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
        if let Some(old) = self.scene.as_ref().map(Scene::project) {
            let edits = old.edited_numbers(scene.project());
            self.wishes.new_code |=
                edits.is_none_or(|edits| edits.iter().any(|(old, _)| !self.tuning.shows_edit(&old.parameter)));
            let is_other =
                |name: &String, value| old.parameters.iter().any(|old| old.name == *name && old.value != value);
            if scene.project.parameters.iter().enumerate().any(|(index, one)| {
                !scene.is_live(index)
                    && is_other(&one.name, one.value.clone())
                    && self.parameters.0.get(&one.name).is_none()
            }) {
                self.history.spoil("a parameter that has to be constant changed on the way");
            }
            self.tuning.follow(old, scene.project());
        }
        self.tuning.adopt(scene.project());
        self.scene = Some(scene);
        self.scene_is_new = true;
        self.follow_tuning();
        self.draw_again();
    }

    /// Shows numbers that were edited in the text, until the scene of that text is built.
    pub fn show_edits(&mut self, edits: Vec<(String, Value)>) {
        self.wishes.new_code |= self.tuning.set_edits(edits);
    }

    pub fn flies(&self) -> bool {
        self.scene.as_ref().is_some_and(|scene| scene.plan().any(|traits| traits.follows_viewpoint))
    }

    pub fn set_key(&mut self, key: u8, is_down: bool) {
        self.fly();
        self.keyboard.set(key, is_down);
    }

    fn fly(&mut self) {
        if self.flies() {
            self.pilot.fly(&self.keyboard, Instant::now());
        }
    }

    /// What a screenshot of `shown` carries.
    pub fn moment_of(&self, Shown { scene, frame, picture, .. }: &Shown) -> Moment {
        let past = self.history.past(scene, frame);
        let changed_on_the_way =
            |name: &String| matches!(&past, Past::Frames(frames) if frames[0].parameters.0.contains_key(name));
        let parameters = scene.project.parameters.iter().filter_map(|one| {
            let value = frame
                .parameters
                .0
                .get(&one.name)
                .and_then(|floats| one.value.with_floats(*floats))
                .unwrap_or(scene.project.value_at(one, frame.time));
            (one.is_declared() || value != one.default || changed_on_the_way(&one.name))
                .then(|| (one.name.clone(), value.to_string()))
        });
        Moment {
            shader: scene.project().name().to_owned(),
            frame: without_unread_keys(frame.clone(), scene),
            size: [picture.width(), picture.height()],
            parameters: parameters.collect(),
            past,
        }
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
        let Some(scene) = &self.scene else { return false };
        let (live, values) = (self.tuning.live_values(scene), self.tuning.shown_values(scene));
        let has_changed = live != self.parameters;
        if has_changed || values != self.values {
            self.shows_past_values &= values == self.values;
            self.wishes.next_frame |= !self.tuning.events(scene.project()).is_empty();
            (self.parameters, self.values) = (live, values);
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
        self.history = History::default();
        (self.wishes, self.is_halted) = (Wishes { empty_buffers: true, ..Wishes::default() }, false);
    }

    /// Where the clock is, or where a replay is going.
    pub fn time(&self) -> f64 {
        self.wishes.goal.map_or_else(|| self.clock.time(Instant::now()), |goal| goal.time)
    }

    pub fn beat(&self, now: Instant) -> f64 {
        self.tempo.map_or(Frame::BEATS_A_SECOND * self.time(), |tempo| tempo.beat_at(now))
    }

    /// The music goes on during a pause, and the picture does not.
    fn beat_lead(&self, time: f64) -> f32 {
        match self.tempo {
            Some(tempo) if !self.clock.is_paused() => {
                (tempo.beat_at(Instant::now()) - Frame::BEATS_A_SECOND * time) as f32
            }
            Some(_) => self.drawn.as_ref().map_or(0.0, |last| last.beat_lead),
            None => 0.0,
        }
    }

    pub fn frame_number(&self) -> u32 {
        self.drawn.as_ref().map_or(0, |frame| frame.number)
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
        let Wishes { next_frame, same_frame, empty_buffers, goal, .. } = self.wishes;
        let last = self.in_flight.as_ref().and_then(|flight| flight.frames.last()).or(self.drawn.as_ref());
        if goal.is_some() {
            Some(Need::Replay)
        } else if next_frame
            || empty_buffers
            || self.is_running()
            || last.and(self.input.as_ref()).is_none_or(|input| self.input_differs(scene, input))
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
            for (old, new) in Arc::make_mut(&mut keyboard.0).iter_mut().zip(&*self.keyboard.0) {
                MODIFIERS.map(usize::from).into_iter().for_each(|key| old[key] = new[key]);
            }
        }
        let follows_pointer = !self.clock.is_paused() && scene.plan().any(|traits| traits.follows_pointer);
        (self.flies() && (Pilot::is_flying(&self.keyboard) || last.viewpoint != self.pilot.viewpoint))
            || (mouse != self.mouse.uniform() && scene.plan().any(|traits| traits.follows_mouse))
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
        let (mut frames, kind) = match (wishes.goal, last.clone()) {
            (Some(goal), _) => self.towards(goal, last.as_ref()),
            (None, Some(last)) if need == Need::SameFrame => (vec![self.with_presses(last)], Kind::Again),
            (None, last) => (vec![self.next_frame(last.as_ref(), for_capture)], Kind::Next),
        };
        if let (Kind::Next | Kind::Again, [frame]) = (kind, &mut frames[..]) {
            self.shows_past_values &= kind == Kind::Again;
            frame.parameters = if self.shows_past_values { frame.parameters.clone() } else { self.values.clone() };
            let has_changed = wishes.new_code || self.drawn_size != Some(size);
            last.into_iter().for_each(|last| self.restart_if_outdated(frame, &last, has_changed));
        }
        if kind == Kind::Next {
            self.end_events();
        } else if matches!(kind, Kind::Replay { is_last: false }) {
            self.wishes.goal = wishes.goal;
        }
        let is_played = self.is_running() && matches!(kind, Kind::Next | Kind::Replay { is_last: true });
        let scene = self.scene.as_ref()?;
        let mut lead_up: Vec<_> = frames
            .iter()
            .map(|frame| Frame { parameters: Tuning::to_live(&frame.parameters, scene), ..frame.clone() })
            .collect();
        let frame = lead_up.pop()?;
        (self.size, self.in_flight) = (size, Some(Flight { frames, kind, is_played, wishes }));
        let is_at_rest = !self.is_running() && self.scale == 1.0 && !self.mouse.is_dragging();
        let is_sharpening = kind == Kind::Again && !wishes.same_frame;
        let sharp = self.always_sharp || for_capture || self.clock.is_stepping() || is_sharpening || is_at_rest;

        let scene = if self.scene_is_new { self.scene.clone() } else { None };
        self.scene_is_new = false;
        Some(Request { scene, lead_up, frame, viewing: self.viewing, size, sharp, kind, is_played })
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

    /// The canvas's size in the last frame.
    pub fn canvas(&self) -> [u32; 2] {
        self.size
    }

    /// Lets the passes with `#iRestart` start again in `frame`, if what they have gathered up to `last` no longer holds.
    fn restart_if_outdated(&self, frame: &mut Frame, last: &Frame, has_changed: bool) {
        let steps = self.scene.iter().flat_map(|scene| scene.plan().picture_steps()).map(|(_, step)| step);
        let mut restarting = steps.clone().filter(|step| step.restarts);
        let has_moved = frame.number != last.number && frame.viewpoint.has_moved;
        let is_outdated = has_changed || has_moved || frame.parameters != last.parameters;
        if restarting.any(|step| is_outdated || step.traits.follows_mouse && frame.mouse[..2] != last.mouse[..2]) {
            // With no other buffer to keep, there is no past to remember either.
            let are_all = steps.filter(|step| step.kind == StepKind::Buffer).all(|step| step.restarts);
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
        let has_moved = self.input.as_ref().is_some_and(|input| input.viewpoint != self.pilot.viewpoint);
        let frame = self.frame(last.map_or(0, |last| last.number.wrapping_add(1)), time, delta);
        Frame {
            restarted: last.map_or(0, |last| last.restarted),
            viewpoint: Viewpoint { has_moved, ..frame.viewpoint },
            ..frame
        }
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

    /// Takes note of how the request ended: drawn, abandoned, or failed.
    pub fn finish(&mut self, outcome: Result<Option<&Painted>, ()>) {
        let Some(Flight { frames, kind, is_played, wishes: owed }) = self.in_flight.take() else { return };
        if let (Ok(Some(painted)), Some(frame)) = (outcome, frames.last().cloned()) {
            if is_played {
                self.clock.count(frame.time);
            }
            self.remember(&frames, owed.new_code);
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
                goal: self.wishes.goal.or(owed.goal),
                new_code: self.wishes.new_code || owed.new_code,
            };
        }
        self.is_halted = outcome.is_err() && !self.scene_is_new;
    }
}
