//! The free camera, which the user flies with the keyboard and turns with the mouse.

use std::f32::consts::FRAC_PI_2;
use std::time::Instant;

use crate::{Keyboard, Viewpoint};

/// A pair of keys that move the camera along one of its axes.
struct AxisKeys {
    positive: u8,
    negative: u8,
}

/// The keys for the camera's axes in the order of its matrix's columns: right, up and back.
const AXES: [AxisKeys; 3] = [
    AxisKeys {
        positive: b'D',
        negative: b'A',
    },
    AxisKeys {
        positive: b'R',
        negative: b'F',
    },
    AxisKeys {
        positive: b'S',
        negative: b'W',
    },
];
const SHIFT: u8 = 16;
const HOME: u8 = 36;
/// How far a drag across the picture's height turns the camera, in radians.
const TURN_ANGLE: f32 = 2.0;
/// The most seconds that one step moves for, so that a slow frame does not throw the camera far.
const MAX_STEP_SECONDS: f32 = 0.25;

pub struct FlyCamera {
    pub viewpoint: Viewpoint,
    /// The speed, in the scene's units a second.
    pub speed: f32,
    /// When [`Self::fly`] was last called.
    last_step: Option<Instant>,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self {
            viewpoint: Viewpoint::default(),
            speed: 2.0,
            last_step: None,
        }
    }
}

impl FlyCamera {
    /// Turns the camera for a drag to the right and upwards, in heights of the picture.
    pub fn turn(&mut self, [right, up]: [f32; 2]) {
        self.viewpoint.yaw -= TURN_ANGLE * right;
        self.viewpoint.pitch = (self.viewpoint.pitch + TURN_ANGLE * up).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Doubles the speed for every two notches of the mouse wheel.
    pub fn change_speed(&mut self, notches: f32) {
        self.speed = (self.speed * (notches / 2.0).exp2()).clamp(1e-4, 1e6);
    }

    /// Moves the camera by the keys that were held since the last call. Call it for each frame, and before a key goes
    /// down or up.
    pub fn fly(&mut self, keyboard: &Keyboard, now: Instant) {
        let elapsed = self.last_step.map_or(0.0, |last| (now - last).as_secs_f32());
        self.last_step = Some(now);
        let boost = if keyboard.is_held(SHIFT) { 4.0 } else { 1.0 };
        let distance = elapsed.min(MAX_STEP_SECONDS) * self.speed * boost;
        for (keys, axis) in AXES.iter().zip(self.viewpoint.matrix()) {
            let direction = f32::from(keyboard.is_held(keys.positive)) - f32::from(keyboard.is_held(keys.negative));
            for (coordinate, component) in self.viewpoint.position.iter_mut().zip(axis) {
                *coordinate += direction * distance * component;
            }
        }
        if keyboard.is_held(HOME) {
            self.viewpoint = Viewpoint::default();
        }
    }

    /// Returns whether a key that moves the camera is held.
    pub fn is_flying(keyboard: &Keyboard) -> bool {
        let is_held = |keys: &AxisKeys| keyboard.is_held(keys.positive) || keyboard.is_held(keys.negative);
        AXES.iter().any(is_held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_flies_where_it_looks() {
        let mut camera = FlyCamera::default();
        let mut keyboard = Keyboard::default();
        let start = Instant::now();
        camera.turn([FRAC_PI_2 / TURN_ANGLE, 0.0]);
        camera.fly(&keyboard, start);
        keyboard.set(b'W', true);
        camera.fly(&keyboard, start + std::time::Duration::from_millis(250));
        assert_eq!(camera.viewpoint.position.map(|x| (x * 100.0).round()), [50.0, 0.0, 0.0]);
    }
}
