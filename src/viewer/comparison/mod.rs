//! Compares the current shader with another, which is the shader of `--compare` or a version from the history.
//!
//! Start at [`Comparison::update_frames`]. The two shaders draw in lockstep: first the current one, then the other with
//! a copy of that frame, and then the `mixer`, which makes a wipe or a difference of the two images. Only then does the
//! current shader go on, so neither frame time includes the other shader's work. `mode` has the user's choices, and
//! `labels` the text that names the sides.

mod labels;
mod mixer;
mod mode;

use std::time::Instant;

pub use self::labels::SideLabel;
use self::mixer::{Mix, Mixer};
pub use self::mode::{ComparisonCommand, Mode};
use super::active_shader::{ActiveShader, open_shader_gpu};
use super::command::{Input, ShaderCommand};
use super::event_sender::EventSender;
use super::open_shader::{BuildConditions, FrameConditions};
use super::playlist::BlenderEvent;
use super::render_thread::Image;
use super::timers::Timers;
use crate::Gpu;
use crate::diagnostic::{Error, Result};

/// The gain that a difference starts with. It makes one step of an 8-bit colour just visible.
const DEFAULT_GAIN: u8 = 16;

pub struct Comparison {
    pub other: ActiveShader,
    /// What the labels call the other shader.
    name: String,
    mode: Mode,
    /// The position of the wipe, as a fraction of the width.
    wipe: f32,
    gain: u8,
    /// This is None while there is no GPU.
    mixer: Option<Result<Mixer>>,
    state: State,
}

/// Which of the two shaders have a picture to show.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The other shader is being compiled or has failed, so the current shader plays as if it were alone.
    OnlyCurrent,
    /// The current shader has never worked, so the other shader plays by its own clock.
    OnlyOther,
    Both,
}

impl Comparison {
    pub fn new(other: ActiveShader, name: String, mode: Mode) -> Self {
        Self {
            other,
            name,
            mode,
            wipe: 0.5,
            gain: DEFAULT_GAIN,
            mixer: None,
            state: State::OnlyCurrent,
        }
    }

    /// Compares with another shader from now on, in the same mode.
    pub fn replace_other(&mut self, other: ActiveShader, name: String) {
        self.other = other;
        self.name = name;
        self.state = State::OnlyCurrent;
    }

    /// Gives a GPU to an other shader that has none, and starts the mixer if there is none.
    pub fn attach_gpu(&mut self, window_gpu: &Gpu, events: &EventSender<BlenderEvent>) {
        self.other.attach_gpu(window_gpu, open_shader_gpu(window_gpu));
        if self.mixer.is_none() {
            self.mixer = Some(Mixer::start(window_gpu, &self.other.shader.options().scene, events));
        }
    }

    pub fn release_gpu(&mut self) {
        self.other.release_gpu();
        self.mixer = None;
        self.state = State::OnlyCurrent;
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn gain(&self) -> u8 {
        self.gain
    }

    /// Returns the error of the other shader, or else that of the mixer.
    pub fn error(&self) -> Option<&Error> {
        let mixer_error = match &self.mixer {
            Some(Ok(mixer)) => mixer.error(),
            Some(Err(error)) => Some(error),
            None => None,
        };
        self.other.shader.error().or(mixer_error)
    }

    /// Returns the image to show instead of the current shader's, if there is one.
    pub fn image(&self) -> Option<&Image> {
        match (self.state, self.mode) {
            (State::OnlyCurrent, _) | (State::Both, Mode::CurrentAlone) => None,
            (State::OnlyOther, _) | (State::Both, Mode::OtherAlone) => self.other.image(),
            (State::Both, Mode::Wipe | Mode::Difference) => self.ready_mixer()?.image(),
        }
    }

    fn ready_mixer(&self) -> Option<&Mixer> {
        let mixer = self.mixer.as_ref()?.as_ref().ok()?;
        mixer.is_ready().then_some(mixer)
    }

    pub fn execute(&mut self, command: ComparisonCommand) {
        match command {
            ComparisonCommand::SetMode(mode) => self.mode = mode,
            ComparisonCommand::NextMode => self.mode = self.mode.next(),
            ComparisonCommand::SetGain(gain) => self.gain = gain.max(1),
        }
    }

    /// Moves the wipe to the pointer, if `input` says that the pointer has moved over the picture.
    pub fn follow_pointer(&mut self, input: Input, canvas: [u32; 2]) {
        if let Some(position) = input.wipe_position(canvas) {
            self.wipe = position;
        }
    }

    pub fn on_blender_event(&mut self, event: BlenderEvent) {
        if let Some(Ok(mixer)) = &mut self.mixer {
            mixer.on_event(event);
        }
    }

    /// Builds the other shader if it needs that, with the current shader's values. Its first build waits for the
    /// current shader's, which it would only delay.
    pub fn update_build(
        &mut self,
        current: &ActiveShader,
        conditions: BuildConditions,
        timers: &mut Timers,
        now: Instant,
    ) {
        let leader = &current.shader;
        if leader.scene().is_some() {
            self.other.shader.copy_values_from(leader, now);
        } else if leader.error().is_none() {
            return;
        }
        self.other.update_build(conditions, Some(leader), timers, now);
    }

    /// Starts the other shader's frame or the mix, whichever is due. Returns the conditions under which the current
    /// shader may start its next frame.
    pub fn update_frames(
        &mut self,
        current: &mut ActiveShader,
        mut conditions: FrameConditions,
        timers: &mut Timers,
        now: Instant,
    ) -> FrameConditions {
        let pause = ShaderCommand::SetPaused(current.shader.transport().is_paused());
        self.other.shader.execute(pause, conditions.canvas, now);
        let other = &self.other.shader;
        let scene = if other.has_failed() { None } else { other.scene() };
        current.shader.lead(scene);
        // A simulation advances once in each frame, so it needs its fixed rate on either side.
        if scene.is_some_and(|scene| scene.keeps_state()) {
            conditions.screen_rate = None;
        }

        if current.drawn().is_none() && current.shader.error().is_some() {
            self.state = State::OnlyOther;
            self.other.update_frames(conditions, timers, now);
            return conditions;
        }
        self.other.follow(current, conditions, timers, now);
        self.state = if self.is_other_following(current, now) {
            State::Both
        } else {
            State::OnlyCurrent
        };
        self.update_mix(current, conditions);
        conditions.is_output_busy |= self.holds_back(current);
        conditions
    }

    /// Returns whether the other shader can be expected to draw the current shader's frames without a long wait for
    /// the driver's compile.
    fn is_other_following(&self, current: &ActiveShader, now: Instant) -> bool {
        let other = &self.other;
        let has_picture_or_replays = other.drawn().is_some() || other.shader.frame_number() > 0;
        let is_compiling = other.shader.is_drawing_first_frame() && other.is_stalled(now);
        let works = other.shader.scene().is_some() && !other.shader.has_failed();
        current.exact_frame().is_some() && has_picture_or_replays && works && !is_compiling
    }

    /// Returns the other shader's image and the current shader's, if they show the same frame.
    fn matching_images<'a>(other: &'a ActiveShader, current: &'a ActiveShader) -> Option<[&'a Image; 2]> {
        let target = current.exact_frame()?;
        let images = [other.drawn()?.image.as_ref()?, target.image.as_ref()?];
        other.shader.has_followed(target).then_some(images)
    }

    fn update_mix(&mut self, current: &ActiveShader, conditions: FrameConditions) {
        let Some(Ok(mixer)) = &mut self.mixer else { return };
        let mix = match (self.state, self.mode) {
            (State::Both, Mode::Wipe) => Mix::Wipe(self.wipe),
            (State::Both, Mode::Difference) => Mix::Difference(self.gain),
            _ => return mixer.forget_image(),
        };
        if let Some(images) = Self::matching_images(&self.other, current)
            && conditions.is_visible
            && !conditions.is_output_busy
        {
            mixer.mix(images, mix);
        }
    }

    /// Returns whether the current shader's next frame has to wait, because its last one is not in the picture yet.
    fn holds_back(&self, current: &ActiveShader) -> bool {
        if self.state != State::Both {
            return false;
        }
        if current.shader.frames_in_flight() > 0 {
            return true;
        }
        let Some(images) = Self::matching_images(&self.other, current) else {
            // A long replay must not keep the user from going to another time.
            return !(self.replay_progress(current).is_some() && current.shader.has_pending_jump());
        };
        self.mode.mixes_images() && self.ready_mixer().is_some_and(|mixer| !mixer.has_mixed(images))
    }

    /// Returns how far the other shader has come in replaying the frames that it has missed, if it is doing that.
    fn replay_progress(&self, current: &ActiveShader) -> Option<f64> {
        if self.state != State::Both {
            return None;
        }
        self.other.shader.following_progress(current.exact_frame()?)
    }

    /// Returns whether a build, a frame or a mix is running.
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        let shader = &self.other.shader;
        let is_mixing = matches!(&self.mixer, Some(Ok(mixer)) if mixer.is_busy());
        shader.building_since().is_some() || shader.frames_in_flight() > 0 || is_mixing
    }
}
