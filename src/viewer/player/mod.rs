//! The state of what the window plays: its scene, clock, input and values.

mod history;
mod need;
mod pilot;
mod requests;
mod seeking;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use self::history::{History, without_unread_keys};
pub use self::need::FrameReason;
use self::pilot::FlyCamera;
use self::seeking::{REPLAY_SLICE, SeekTarget};
use super::Options;
use super::clock::{Clock, RateMeter};
use super::mouse::Mouse;
use super::painter::{Kind, Shown};
use super::tempo::Tempo;
use super::tuning::ParameterOverrides;
use crate::export::FrameSnapshot;
use crate::export::input_log::InputLog;
use crate::project::parameters::Value;
use crate::render::DisplaySettings;
use crate::{Frame, Keyboard, ParameterValues, Scene};

/// The frames that it keeps have the values of all parameters that are off their defaults. Those that it hands out have
/// only the values that their scene was not built with.
pub struct Player {
    pub scene: Option<Scene>,
    pub clock: Clock,
    pub meter: RateMeter,
    pub mouse: Mouse,
    pub pilot: FlyCamera,
    /// With none, the beat follows the clock.
    pub tempo: Option<Tempo>,
    keyboard: Keyboard,
    /// The times that playing goes round between.
    pub loop_range: Option<[f64; 2]>,
    /// The shown picture's share of the canvas's width.
    pub scale: f64,
    /// The one owner of the parameters' values.
    pub tuning: ParameterOverrides,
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
    viewing: DisplaySettings,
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
    wishes: PendingWork,

    /// At most two, the older first.
    in_flight: VecDeque<Flight>,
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
    /// It was made before the last one ended.
    follows: bool,
    /// When another may follow it in turn.
    follow_at: Option<Instant>,
    /// What it grants if it ends well.
    wishes: PendingWork,
}

/// What calls for a frame, other than time and input.
#[derive(Clone, Copy, Default)]
struct PendingWork {
    next_frame: bool,
    same_frame: bool,
    empty_buffers: bool,
    goal: Option<SeekTarget>,
    /// The code is no longer that of the last frame.
    new_code: bool,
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
            tuning: ParameterOverrides::new(
                options
                    .like
                    .iter()
                    .flat_map(FrameSnapshot::settings)
                    .chain(options.load.settings.clone())
                    .collect(),
            ),
            pilot: FlyCamera::default(),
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
            wishes: PendingWork::default(),
            in_flight: VecDeque::new(),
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
                self.history
                    .spoil("a parameter that has to be constant changed on the way");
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
        self.scene
            .as_ref()
            .is_some_and(|scene| scene.plan().any(|traits| traits.follows_viewpoint))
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
    pub fn moment_of(
        &self,
        Shown {
            scene, frame, picture, ..
        }: &Shown,
    ) -> FrameSnapshot {
        let past = self.history.past(scene, frame);
        let changed_on_the_way =
            |name: &String| matches!(&past, InputLog::Frames(frames) if frames[0].parameters.0.contains_key(name));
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
        FrameSnapshot {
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

    pub fn set_viewing(&mut self, viewing: DisplaySettings) {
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
        (self.scene, self.drawn, self.in_flight, self.scale) = (None, None, VecDeque::new(), 1.0);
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
        (self.wishes, self.is_halted) = (
            PendingWork {
                empty_buffers: true,
                ..PendingWork::default()
            },
            false,
        );
    }

    /// Where the clock is, or where a replay is going.
    pub fn time(&self) -> f64 {
        self.wishes
            .goal
            .map_or_else(|| self.clock.time(Instant::now()), |goal| goal.time)
    }

    pub fn beat(&self, now: Instant) -> f64 {
        self.tempo
            .map_or(Frame::BEATS_A_SECOND * self.time(), |tempo| tempo.beat_at(now))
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
        self.in_flight.back().map(|flight| flight.kind)
    }

    /// When the cap on the rate allows the next frame.
    pub fn due(&self) -> Instant {
        self.next_due
    }

    /// The canvas's size in the last frame.
    pub fn canvas(&self) -> [u32; 2] {
        self.size
    }
}
