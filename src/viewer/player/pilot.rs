//! Flies the free camera.

use std::f32::consts::FRAC_PI_2;
use std::time::Instant;

use crate::{Keyboard, Viewpoint};

/// Each key with the column of the camera's matrix that it moves along, and the direction.
const MOVES: [(u8, usize, f32); 6] = [
    (b'D', 0, 1.0),
    (b'A', 0, -1.0),
    (b'R', 1, 1.0),
    (b'F', 1, -1.0),
    (b'S', 2, 1.0),
    (b'W', 2, -1.0),
];
const SHIFT: usize = 16;
const HOME: usize = 36;
/// Radians for a drag across the picture's height.
const TURN: f32 = 2.0;
/// Seconds. A slow frame does not throw the camera far.
const LONGEST_STEP: f32 = 0.25;

pub struct FlyCamera {
    pub viewpoint: Viewpoint,
    /// In the scene's units a second.
    pub speed: f32,
    /// When it last moved, if a key has been down since.
    moved_at: Option<Instant>,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self {
            viewpoint: Viewpoint::default(),
            speed: 2.0,
            moved_at: None,
        }
    }
}

impl FlyCamera {
    /// `drag` is to the right and upwards, in heights of the picture.
    pub fn turn(&mut self, [right, up]: [f32; 2]) {
        self.viewpoint.yaw -= TURN * right;
        self.viewpoint.pitch = (self.viewpoint.pitch + TURN * up).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Call it when a key goes down or up, and for each frame, with the keys that were held until now.
    pub fn fly(&mut self, keyboard: &Keyboard, now: Instant) {
        let (held, axes) = (&keyboard.0[0], self.viewpoint.matrix());
        let seconds = self
            .moved_at
            .replace(now)
            .map_or(0.0, |then| (now - then).as_secs_f32().min(LONGEST_STEP));
        let distance = seconds * self.speed * if held[SHIFT] == 0 { 1.0 } else { 4.0 };
        for (_, axis, direction) in MOVES.into_iter().filter(|(key, ..)| held[usize::from(*key)] != 0) {
            (0..3).for_each(|part| self.viewpoint.position[part] += direction * distance * axes[axis][part]);
        }
        if held[HOME] != 0 {
            self.viewpoint = Viewpoint::default();
        }
    }

    pub fn is_flying(keyboard: &Keyboard) -> bool {
        MOVES.iter().any(|(key, ..)| keyboard.0[0][usize::from(*key)] != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_flies_where_it_looks() {
        let (mut pilot, mut keyboard, start) = (FlyCamera::default(), Keyboard::default(), Instant::now());
        pilot.turn([FRAC_PI_2 / TURN, 0.0]);
        pilot.fly(&keyboard, start);
        keyboard.set(b'W', true);
        pilot.fly(&keyboard, start + std::time::Duration::from_millis(250));
        assert_eq!(
            pilot.viewpoint.position.map(|at| (at * 100.0).round()),
            [50.0, 0.0, 0.0]
        );
    }
}
