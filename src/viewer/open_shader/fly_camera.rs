//! The free camera, which the user flies with the keyboard and turns with the mouse.

use std::f32::consts::FRAC_PI_2;
use std::time::Instant;

use crate::formats::parameters::camera::{self, CameraPose};
use crate::{Keyboard, Project, Viewpoint};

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
    /// The pose that frames get. It is the default until the user flies, and the shader then shows `start`.
    pub viewpoint: Viewpoint,
    /// The pose that the shader's source gives, from which a flight sets out.
    start: Viewpoint,
    /// The speed, in the scene's units a second.
    pub speed: f32,
    /// When [`Self::fly`] was last called.
    last_step: Option<Instant>,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self {
            viewpoint: Viewpoint::default(),
            start: Viewpoint::default(),
            speed: 2.0,
            last_step: None,
        }
    }
}

impl FlyCamera {
    /// Takes the start pose of a project that has just been built. Like a parameter's value, a flight lasts until an
    /// edit changes that pose.
    pub fn adopt(&mut self, project: &Project) {
        let CameraPose {
            position,
            angles: [yaw, pitch],
        } = camera::start_pose(project);
        let start = Viewpoint {
            position,
            yaw,
            pitch,
            has_moved: false,
        };
        // A pose that has just been written stays, since any change of the viewpoint counts as a move.
        if start != self.start && start != self.viewpoint {
            self.go_home();
        }
        self.start = start;
    }

    /// Returns the camera's pose, unless it is the one in the source.
    pub fn flown_pose(&self) -> Option<CameraPose> {
        let is_flown = self.viewpoint != Viewpoint::default() && self.viewpoint != self.start;
        is_flown.then_some(CameraPose {
            position: self.viewpoint.position,
            angles: [self.viewpoint.yaw, self.viewpoint.pitch],
        })
    }

    /// Goes back to the pose in the source.
    pub fn go_home(&mut self) {
        self.viewpoint = Viewpoint::default();
    }

    /// Puts a camera that has not been flown yet at the start pose, so that its first move continues from there.
    fn begin_flight(&mut self) {
        if self.viewpoint == Viewpoint::default() {
            self.viewpoint = self.start;
        }
    }

    /// Turns the camera for a drag to the right and upwards, in heights of the picture.
    pub fn turn(&mut self, [right, up]: [f32; 2]) {
        self.begin_flight();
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
        if Self::is_flying(keyboard) {
            self.begin_flight();
        }
        let boost = if keyboard.is_held(SHIFT) { 4.0 } else { 1.0 };
        let distance = elapsed.min(MAX_STEP_SECONDS) * self.speed * boost;
        for (keys, axis) in AXES.iter().zip(self.viewpoint.matrix()) {
            let direction = f32::from(keyboard.is_held(keys.positive)) - f32::from(keyboard.is_held(keys.negative));
            for (coordinate, component) in self.viewpoint.position.iter_mut().zip(axis) {
                *coordinate += direction * distance * component;
            }
        }
        if keyboard.is_held(HOME) {
            self.go_home();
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

    fn starting_at_height(height: f32) -> Project {
        let camera = format!("hsFlyFrom(hsOrbit(vec3(0), 1., vec2(0)), vec3(0, {height}, 0), vec2(0))");
        let text = format!("#include <halfshade/fly>\nvoid mainImage(out vec4 O, vec2 P) {{ O.xyz = {camera}.eye; }}");
        Project::from_source("a.glsl", &text).unwrap()
    }

    #[test]
    fn a_flight_sets_out_from_the_pose_in_the_source_and_lasts_until_that_changes() {
        let mut camera = FlyCamera::default();
        camera.adopt(&starting_at_height(3.0));
        assert_eq!(camera.flown_pose(), None);
        camera.turn([0.0, 0.25]);
        let flown = CameraPose {
            position: [0.0, 3.0, 0.0],
            angles: [0.0, 0.5],
        };
        camera.adopt(&starting_at_height(3.0));
        assert_eq!(camera.flown_pose(), Some(flown));
        camera.adopt(&starting_at_height(4.0));
        assert_eq!(camera.viewpoint, Viewpoint::default());
    }
}
