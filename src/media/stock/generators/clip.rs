//! Stand-ins for the site's videos. A frame is painted when it is needed, and ffmpeg plays no part.

use std::f32::consts::TAU;

use rayon::prelude::*;

use super::paint::{Rgb, length, ramp, repeat, rgb, smooth};
use crate::media::video::Timing;
use crate::media::{Shape, Texels, Texture};

/// Shaders key the green out by how far it stands above red and blue.
const SCREEN: Rgb = rgb(13, 163, 37);
const SKIN: Rgb = rgb(224, 172, 140);

#[derive(Clone, Copy, Debug)]
pub struct GeneratedVideo {
    pub size: [u32; 2],
    /// Takes the size, and an angle that goes once round in a loop.
    paint: fn([u32; 2], f32) -> Texture,
}

impl GeneratedVideo {
    pub const TIMING: Timing = Timing {
        rate: 30.0,
        frames: 360,
    };
    pub const DANCER: Self = Self {
        size: [640, 360],
        paint: dancer,
    };
    pub const FIGHTER: Self = Self {
        size: [640, 360],
        paint: fighter,
    };
    pub const BALLS: Self = Self {
        size: [640, 360],
        paint: balls,
    };
    pub const DRIVE: Self = Self {
        size: [400, 300],
        paint: drive,
    };
    pub const SITTER: Self = Self {
        size: [640, 360],
        paint: sitter,
    };

    pub fn frame(&self, number: u64) -> Texture {
        let frames = Self::TIMING.frames;
        (self.paint)(self.size, TAU * (number % frames) as f32 / frames as f32)
    }
}

/// In picture heights from the centre, with y up.
type Point = [f32; 2];

/// A line with round ends, shaded as a tube.
struct Stroke {
    from: Point,
    to: Point,
    radius: f32,
    colour: Rgb,
}

impl Stroke {
    fn disc(centre: Point, radius: f32, colour: Rgb) -> Self {
        Self {
            from: centre,
            to: centre,
            radius,
            colour,
        }
    }

    fn reaches(&self, axis: usize, at: f32) -> bool {
        let (from, to) = (self.from[axis], self.to[axis]);
        (from.min(to) - self.radius..=from.max(to) + self.radius).contains(&at)
    }

    fn over(&self, behind: Rgb, [x, y]: Point, pixel: f32) -> Rgb {
        let (x, y, along_x, along_y) = (
            x - self.from[0],
            y - self.from[1],
            self.to[0] - self.from[0],
            self.to[1] - self.from[1],
        );
        let share = ((x * along_x + y * along_y) / (along_x * along_x + along_y * along_y).max(1e-9)).clamp(0.0, 1.0);
        let (x, y) = (x - share * along_x, y - share * along_y);
        let light = 0.85 + 0.18 * (y - x) / self.radius;
        behind.mix(self.colour * light, (self.radius - length(x, y)) / pixel)
    }
}

fn paint([width, height]: [u32; 2], strokes: &[Stroke], background: impl Fn(Point) -> Rgb + Sync) -> Texture {
    let pixel = 1.0 / height as f32;
    let mut bytes = vec![0; (width * height * 4) as usize];
    bytes
        .par_chunks_mut(width as usize * 4)
        .enumerate()
        .for_each(|(row, bytes)| {
            let y = 0.5 - (row as f32 + 0.5) * pixel;
            let in_row: Vec<_> = strokes.iter().filter(|stroke| stroke.reaches(1, y)).collect();
            for (column, texel) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                let at = [(column as f32 + 0.5 - width as f32 / 2.0) * pixel, y];
                let near = in_row.iter().filter(|stroke| stroke.reaches(0, at[0]));
                *texel = near
                    .fold(background(at), |behind, stroke| stroke.over(behind, at, pixel))
                    .opaque();
            }
        });
    Texture {
        shape: Shape::Flat,
        size: [width, height, 1],
        texels: Texels::Rgba8(bytes),
    }
}

/// Each limb has the angles of its two parts from straight down. The left one comes first.
struct Pose {
    hips: Point,
    lean: f32,
    arms: [[f32; 2]; 2],
    legs: [[f32; 2]; 2],
}

fn figure(pose: &Pose, [hair, shirt, trousers]: [Rgb; 3]) -> Vec<Stroke> {
    let reach = |from: Point, angle: f32, far: f32| [from[0] + far * angle.sin(), from[1] - far * angle.cos()];
    let up = |far: f32| reach(pose.hips, pose.lean, -far);
    let limb = |from: Point, [upper, lower]: [f32; 2], part: f32, radius: f32, colours: [Rgb; 2]| {
        let joint = reach(from, upper, part);
        [
            Stroke {
                from: joint,
                to: reach(joint, lower, part),
                radius: radius * 0.8,
                colour: colours[1],
            },
            Stroke {
                from,
                to: joint,
                radius,
                colour: colours[0],
            },
        ]
    };
    let beside = |at: Point, side: usize, far: f32| [at[0] + [-far, far][side], at[1]];
    let mut strokes = Vec::new();
    strokes.extend((0..2).flat_map(|side| {
        limb(
            beside(pose.hips, side, 0.03),
            pose.legs[side],
            0.19,
            0.04,
            [trousers; 2],
        )
    }));
    strokes.push(Stroke {
        from: up(0.04),
        to: up(0.21),
        radius: 0.07,
        colour: shirt,
    });
    strokes.extend([
        Stroke::disc(up(0.345), 0.062, hair),
        Stroke::disc(up(0.325), 0.05, SKIN),
    ]);
    strokes.extend((0..2).flat_map(|side| {
        limb(
            beside(up(0.23), side, 0.07),
            pose.arms[side],
            0.13,
            0.027,
            [shirt, SKIN],
        )
    }));
    strokes
}

fn dancer(size: [u32; 2], turn: f32) -> Texture {
    let (sway, wave) = ((turn * 12.0).sin(), (turn * 6.0).cos());
    let pose = Pose {
        hips: [0.25 * turn.sin() + 0.04 * sway, -0.07 - 0.02 * sway * sway],
        lean: 0.15 * sway,
        arms: [[-1.3 - 0.8 * wave, -2.2 - sway], [1.3 - 0.8 * wave, 2.2 - sway]],
        legs: [[-0.25 - 0.2 * sway, -0.05], [0.25 - 0.2 * sway, 0.05]],
    };
    paint(
        size,
        &figure(&pose, [rgb(235, 195, 110), rgb(220, 50, 110), rgb(45, 45, 90)]),
        |_| SCREEN,
    )
}

fn fighter(size: [u32; 2], turn: f32) -> Texture {
    let (kick, punch) = (
        smooth(0.5, 1.0, (turn * 4.0).sin()),
        smooth(0.0, 1.0, (turn * 16.0).sin()),
    );
    let pose = Pose {
        hips: [-0.2 * (turn * 2.0).cos(), -0.08 + 0.012 * (turn * 24.0).sin()],
        lean: 0.5 * kick - 0.08,
        arms: [[-0.4, 2.3], [0.6 + punch, 2.6 - punch]],
        legs: [[-0.3, -0.2], [0.4 + 1.5 * kick, 1.9 * kick * kick]],
    };
    paint(
        size,
        &figure(&pose, [rgb(70, 45, 30), rgb(50, 50, 60), rgb(70, 85, 140)]),
        |_| SCREEN,
    )
}

fn balls(size: [u32; 2], turn: f32) -> Texture {
    let colours = [
        rgb(240, 130, 30),
        rgb(150, 70, 210),
        rgb(20, 180, 190),
        rgb(230, 50, 90),
        rgb(120, 200, 60),
    ];
    let ball = |(index, colour): (usize, Rgb)| {
        let bounce = (turn * 5.0 + index as f32 * 0.5).sin().abs();
        Stroke::disc([(index as f32 - 2.0) * 0.3, 0.5 * bounce - 0.25], 0.12, colour)
    };
    let strokes: Vec<_> = colours.into_iter().enumerate().map(ball).collect();
    paint(size, &strokes, |[_, y]| {
        rgb(250, 250, 250).mix(rgb(205, 205, 215), smooth(-0.3, -0.45, y))
    })
}

/// A car that passes houses, in black and white.
fn drive(size: [u32; 2], turn: f32) -> Texture {
    let (x, y, gray) = (0.2 * (turn * 2.0).sin(), -0.27 + 0.004 * (turn * 40.0).sin(), |level| {
        rgb(level, level, level)
    });
    let car = [
        Stroke {
            from: [x - 0.09, y + 0.07],
            to: [x + 0.04, y + 0.07],
            radius: 0.06,
            colour: gray(150),
        },
        Stroke {
            from: [x - 0.19, y],
            to: [x + 0.19, y],
            radius: 0.06,
            colour: gray(240),
        },
        Stroke::disc([x - 0.13, -0.33], 0.048, gray(20)),
        Stroke::disc([x + 0.13, -0.33], 0.048, gray(20)),
    ];
    paint(size, &car, |[x, y]| {
        let along = x + 6.0 * turn / TAU;
        let (house, across) = repeat(along, 0.4);
        let roof = 0.1 + 0.06 * (house * 2).rem_euclid(5) as f32 - 0.5 * across.abs();
        if y < -0.2 {
            gray(if (y + 0.43).abs() < 0.008 && across > 0.0 {
                220
            } else {
                70
            })
        } else if y < roof && across.abs() < 0.17 {
            let is_window = repeat(across, 0.11).1.abs() < 0.025 && repeat(y, 0.12).1.abs() < 0.03 && y < roof - 0.05;
            gray(if is_window {
                40
            } else {
                100 + 30 * house.rem_euclid(3) as u8
            })
        } else {
            gray(235).mix(gray(160), y + 0.3)
        }
    })
}

/// Someone in front of a webcam.
fn sitter(size: [u32; 2], turn: f32) -> Texture {
    let (x, y, dark) = (
        0.04 * (turn * 2.0).sin(),
        0.08 + 0.01 * (turn * 3.0).cos(),
        rgb(60, 42, 35),
    );
    let person = [
        Stroke {
            from: [-0.2, -0.45],
            to: [0.2, -0.45],
            radius: 0.24,
            colour: rgb(60, 100, 170),
        },
        Stroke {
            from: [0.0, -0.2],
            to: [x, y],
            radius: 0.07,
            colour: SKIN * 0.85,
        },
        Stroke::disc([x, y + 0.08], 0.185, dark),
        Stroke {
            from: [x, y - 0.04],
            to: [x, y + 0.03],
            radius: 0.16,
            colour: SKIN,
        },
        Stroke::disc([1.3 * x - 0.06, y + 0.03], 0.018, dark),
        Stroke::disc([1.3 * x + 0.06, y + 0.03], 0.018, dark),
        Stroke {
            from: [1.3 * x - 0.04, y - 0.1],
            to: [1.3 * x + 0.04, y - 0.1],
            radius: 0.012,
            colour: rgb(170, 80, 80),
        },
    ];
    paint(size, &person, |[x, y]| {
        ramp(
            &[rgb(120, 110, 105), rgb(190, 180, 165), rgb(235, 230, 220)],
            0.5 + 0.4 * (y - x),
        )
    })
}
