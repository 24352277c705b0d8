//! The user's input as a shader sees it, and whether a change in it calls for a frame.

use std::time::Instant;

use super::fly_camera::FlyCamera;
use super::mouse::Mouse;
use crate::plan::Resource;
use crate::viewer::command::Input;
use crate::{Frame, Keyboard, Scene, Viewpoint};

/// The codes of Shift, Ctrl and Alt. These start the viewer's own shortcuts, so they alone redraw no paused shader.
const MODIFIER_KEYS: [u8; 3] = [16, 17, 18];

pub struct InputState {
    pub mouse: Mouse,
    pub camera: FlyCamera,
    keyboard: Keyboard,
    /// A frame with the input as it was when it was last sampled.
    last_sample: Option<Frame>,
}

pub fn reads_keyboard(scene: &Scene) -> bool {
    let is_keyboard = |resource| matches!(resource, Resource::Keyboard { .. });
    scene.plan().reads_resource(is_keyboard)
}

pub fn reads_camera(scene: &Scene) -> bool {
    scene.plan().any_step_has(|traits| traits.reads_viewpoint)
}

impl InputState {
    pub fn new(mouse_held_at: Option<[f32; 2]>) -> Self {
        Self {
            mouse: Mouse::new(mouse_held_at),
            camera: FlyCamera::default(),
            keyboard: Keyboard::default(),
            last_sample: None,
        }
    }

    /// Applies one input. The camera moves only with `has_camera`.
    pub fn apply(&mut self, input: Input, has_camera: bool, now: Instant) {
        if has_camera {
            self.camera.fly(&self.keyboard, now);
        }
        match input {
            Input::Key { code, is_down } => self.keyboard.set(code, is_down),
            Input::ReleaseAllKeys => {
                for code in 0..=u8::MAX {
                    self.keyboard.set(code, false);
                }
            }
            Input::PointerMoved {
                pixel,
                is_over_picture,
                movement,
            } => {
                if has_camera && self.mouse.is_dragging() {
                    self.camera.turn(movement);
                }
                if is_over_picture || self.mouse.is_dragging() {
                    self.mouse.move_to(pixel);
                }
            }
            Input::ButtonPressed { pixel } => self.mouse.press(pixel),
            Input::ButtonReleased => self.mouse.release(),
            Input::Scrolled { notches } if has_camera => self.camera.change_speed(notches),
            Input::Scrolled { .. } => {}
        }
    }

    /// Returns a frame with the current input and nothing else. A press is new in one such frame only.
    pub fn sample(&mut self, scene: &Scene, now: Instant) -> Frame {
        if reads_camera(scene) {
            self.camera.fly(&self.keyboard, now);
        }
        let mut frame = Frame {
            mouse: self.mouse.uniform(),
            pointer: self.mouse.pointer,
            keyboard: self.keyboard.clone(),
            viewpoint: self.camera.viewpoint,
            ..Frame::default()
        };
        let last_sample = self.last_sample.replace(frame.clone());
        frame.viewpoint.has_moved = last_sample.is_some_and(|last| last.viewpoint != frame.viewpoint);
        self.mouse.end_frame();
        self.keyboard.end_frame();
        frame
    }

    /// Returns whether the input has changed since the last sample in a way that `scene` would show. While paused, only
    /// what the user does counts, and not that a press has stopped being new.
    pub fn calls_for_frame(&self, scene: &Scene, is_playing: bool) -> bool {
        let Some(last) = &self.last_sample else { return true };
        let plan = scene.plan();

        let camera_moves = FlyCamera::is_flying(&self.keyboard) || last.viewpoint != self.camera.viewpoint;
        if camera_moves && reads_camera(scene) {
            return true;
        }
        let mut last_mouse = last.mouse;
        if !is_playing {
            last_mouse[3] = -last_mouse[3].abs();
        }
        if last_mouse != self.mouse.uniform() && plan.any_step_has(|traits| traits.reads_mouse) {
            return true;
        }
        if is_playing && last.pointer != self.mouse.pointer && plan.any_step_has(|traits| traits.reads_pointer) {
            return true;
        }
        if !reads_keyboard(scene) {
            return false;
        }
        if is_playing {
            return last.keyboard != self.keyboard;
        }
        // No key steps a paused simulation: see `presses_since`.
        let mut last_keyboard = last.keyboard.clone();
        last_keyboard.end_frame();
        let has_changed = |code| last_keyboard.state_of(code) != self.keyboard.state_of(code);
        !scene.keeps_state() && plain_keys().any(has_changed)
    }

    /// Lists the keys that have gone down since `last`. A paused simulation draws its last frame again with them.
    pub fn presses_since(&self, last: &Frame) -> Vec<u8> {
        let is_new = |code: &u8| last.keyboard.is_toggled(*code) != self.keyboard.is_toggled(*code);
        plain_keys().filter(is_new).collect()
    }

    /// Presses the keys of [`Self::presses_since`] in `last`.
    pub fn add_presses(&mut self, last: &mut Frame) {
        for code in self.presses_since(last) {
            last.keyboard.set(code, false);
            last.keyboard.set(code, true);
            self.keyboard.end_frame();
        }
    }

    /// Continues from where a replayed frame left the mouse, the toggled keys and the camera.
    pub fn restore(&mut self, frame: &Frame) {
        self.mouse.restore(frame);
        self.camera.viewpoint = Viewpoint {
            has_moved: false,
            ..frame.viewpoint
        };
        self.keyboard.copy_toggles_from(&frame.keyboard);
    }
}

fn plain_keys() -> impl Iterator<Item = u8> {
    (0..=u8::MAX).filter(|code| !MODIFIER_KEYS.contains(code))
}
