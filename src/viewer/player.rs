//! Decides when a frame is needed and what it sees. A picture that cannot change is drawn once.

use std::time::{Duration, Instant};

use super::Options;
use super::clock::{Clock, RateMeter};
use super::keys::CONTROL;
use super::mouse::Mouse;
use super::painter::{Painted, Request};
use crate::compile::interface::Change;
use crate::project::Input;
use crate::render::date_uniform;
use crate::{Frame, Keyboard, Scene};

pub struct Player {
    pub scene: Option<Scene>,
    pub clock: Clock,
    pub meter: RateMeter,
    pub mouse: Mouse,
    pub keyboard: Keyboard,
    /// The shown picture's share of the canvas's width.
    pub scale: f64,
    /// The painter has not been given `scene` yet.
    scene_is_new: bool,
    /// Whether to play once there is a scene. The clock does not run during the first build.
    plays_at_start: bool,
    date: Option<jiff::civil::DateTime>,
    always_sharp: bool,
    period: Duration,
    next_due: Instant,
    next_number: u32,
    /// The last frame that was asked for, and the canvas's size then.
    last: Option<(Frame, [u32; 2])>,
    in_flight: Option<Need>,
    /// Something other than time and input calls for a frame.
    is_stale: bool,
    /// A frame failed, and the same would fail again.
    is_halted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    NewFrame,
    /// The last frame again, at full size.
    Sharpening,
}

impl Player {
    pub fn new(options: &Options) -> Self {
        let mut mouse = Mouse::default();
        options.mouse.into_iter().for_each(|at| mouse.press(at));
        Self {
            scene: None,
            clock: Clock::new(options.time, options.fps),
            meter: RateMeter::default(),
            mouse,
            keyboard: Keyboard::default(),
            scale: 1.0,
            scene_is_new: false,
            plays_at_start: !options.paused,
            date: options.date,
            always_sharp: options.sharp,
            period: Duration::from_secs_f64(options.fps.recip()),
            next_due: Instant::now(),
            next_number: 0,
            last: None,
            in_flight: None,
            is_stale: true,
            is_halted: false,
        }
    }

    pub fn set_scene(&mut self, scene: Scene) {
        if std::mem::take(&mut self.plays_at_start) {
            self.clock.set_paused(false, Instant::now());
        }
        (self.scene, self.scene_is_new, self.is_stale, self.is_halted) = (Some(scene), true, true, false);
    }

    /// For when the GPU is gone. The clock goes on; frames count from 0 again, so that a simulation sets itself up.
    pub fn drop_scene(&mut self) {
        (self.scene, self.last, self.next_number, self.scale) = (None, None, 0, 1.0);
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
            self.is_stale |= self.scene.as_ref().is_some_and(Scene::is_animated);
        }
    }

    pub fn restart(&mut self) {
        self.clock.jump_to(0.0, Instant::now());
        (self.next_number, self.is_stale, self.is_halted) = (0, true, false);
    }

    /// Whether frames follow one another by themselves.
    pub fn is_running(&self) -> bool {
        !self.clock.is_paused() && !self.is_halted && self.scene.as_ref().is_some_and(Scene::is_animated)
    }

    pub fn in_flight(&self) -> Option<Need> {
        self.in_flight
    }

    pub fn need(&self, size: [u32; 2]) -> Option<Need> {
        let scene = self.scene.as_ref()?;
        let Some((last, _)) = self.last.as_ref().filter(|(_, last_size)| *last_size == size) else {
            return Some(Need::NewFrame);
        };
        if self.is_halted {
            None
        } else if self.is_stale || self.is_running() || self.input_differs(scene, last) {
            Some(Need::NewFrame)
        } else {
            (self.scale < 1.0).then_some(Need::Sharpening)
        }
    }

    /// While paused, only what the user does counts, and not that a press has stopped being new.
    fn input_differs(&self, scene: &Scene, last: &Frame) -> bool {
        let (mut mouse, mut keyboard) = (last.mouse, last.keyboard.clone());
        if self.clock.is_paused() {
            mouse[3] = -mouse[3].abs();
            keyboard.end_frame();
            // Ctrl starts the viewer's own chords, and taking a screenshot must not step a simulation.
            keyboard
                .0
                .iter_mut()
                .zip(&*self.keyboard.0)
                .for_each(|(old, new)| old[usize::from(CONTROL)] = new[usize::from(CONTROL)]);
        }
        (mouse != self.mouse.uniform() && scene.changes_with(Change::Mouse))
            || (keyboard != self.keyboard && scene.reads(|input| *input == Input::Keyboard))
    }

    /// When the cap on the rate allows the next frame.
    pub fn due(&self) -> Instant {
        self.next_due
    }

    /// With `for_capture`, the frame is sharp and at a time that `render` can draw too.
    pub fn request(&mut self, need: Need, size: [u32; 2], for_capture: bool) -> Request {
        let frame = match &self.last {
            Some((last, _)) if need == Need::Sharpening => last.clone(),
            _ => self.new_frame(for_capture),
        };
        (self.last, self.in_flight, self.is_stale) = (Some((frame.clone(), size)), Some(need), false);
        let is_at_rest = !self.is_running() && self.scale == 1.0 && self.mouse.uniform()[2] <= 0.0;
        let sharp = self.always_sharp || for_capture || need == Need::Sharpening || is_at_rest;
        Request { scene: self.scene.clone().filter(|_| std::mem::take(&mut self.scene_is_new)), frame, size, sharp }
    }

    fn new_frame(&mut self, on_grid: bool) -> Frame {
        let now = Instant::now();
        // A late frame may be made up for, but only one, so that vsync and the cap do not fight.
        self.next_due = (self.next_due + self.period).max(now);
        let (time, delta) = self.clock.tick(now, on_grid);
        let frame = Frame {
            number: self.next_number,
            time,
            delta: delta as f32,
            rate: self.meter.rate.unwrap_or(60.0) as f32,
            date: self
                .date
                .map_or_else(|| date_uniform(jiff::Zoned::now().datetime(), 0.0), |date| date_uniform(date, time)),
            mouse: self.mouse.uniform(),
            keyboard: self.keyboard.clone(),
        };
        self.next_number = self.next_number.wrapping_add(1);
        self.mouse.end_frame();
        self.keyboard.end_frame();
        frame
    }

    /// Takes note of how the request ended: with a picture, abandoned, or failed.
    pub fn finish(&mut self, outcome: Result<Option<&Painted>, ()>) {
        let was_new = self.in_flight.take() == Some(Need::NewFrame);
        if let Ok(Some(painted)) = outcome {
            (self.scale, self.is_halted) = (painted.scale, false);
            if self.is_running() {
                self.meter.count(Instant::now())
            } else {
                self.meter.rest()
            }
            return;
        }
        // The frame did not happen, so its number comes again; a simulation sets itself up in frame 0.
        if was_new && self.last.as_ref().is_some_and(|(last, _)| last.number.wrapping_add(1) == self.next_number) {
            self.next_number = self.next_number.wrapping_sub(1);
        }
        self.is_halted = outcome.is_err() && !self.scene_is_new;
        self.is_stale |= was_new;
    }
}
