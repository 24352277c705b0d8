//! Placeholders for Shadertoy's stock videos and for the camera. Each frame is painted on demand, without ffmpeg.
//!
//! Each `paint_` function takes the frame's size and a `phase` that goes from 0 to 2π during one loop.

use std::f32::consts::TAU;

use super::paint::{Rgb, gradient, repeat_index, repeat_offset, rgb, smoothstep};
use super::stroke::{Point, Stroke, paint_frame};
use crate::media::Texture;
use crate::media::video::GeneratedVideo;

/// The background of the green-screen videos. Shaders key it out by how far green exceeds red and blue.
const GREEN_SCREEN: Rgb = rgb(13, 163, 37);
const SKIN: Rgb = rgb(224, 172, 140);

pub const DANCER: GeneratedVideo = GeneratedVideo {
    size: [640, 360],
    paint: paint_dancer,
};
pub const FIGHTER: GeneratedVideo = GeneratedVideo {
    size: [640, 360],
    paint: paint_fighter,
};
pub const BOUNCING_BALLS: GeneratedVideo = GeneratedVideo {
    size: [640, 360],
    paint: paint_bouncing_balls,
};
pub const DRIVING_CAR: GeneratedVideo = GeneratedVideo {
    size: [400, 300],
    paint: paint_driving_car,
};
pub const WEBCAM_PORTRAIT: GeneratedVideo = GeneratedVideo {
    size: [640, 360],
    paint: paint_webcam_portrait,
};

/// A stick figure in one pose. Angles are in radians, and each pair of limbs has the left one first.
struct Figure {
    hips: Point,
    /// The angle by which the torso leans to the left.
    lean: f32,
    arms: [Limb; 2],
    legs: [Limb; 2],
    hair: Rgb,
    shirt: Rgb,
    trousers: Rgb,
}

/// The angles of the upper and the lower half of an arm or a leg, measured from straight down.
#[derive(Clone, Copy)]
struct Limb {
    upper: f32,
    lower: f32,
}

impl Limb {
    fn new(upper: f32, lower: f32) -> Self {
        Self { upper, lower }
    }

    /// Returns the strokes for the lower and the upper half of a limb that is attached at `root`, in painting order.
    /// Each half is `half_length` long, and the lower one is a little thinner than `radius`.
    fn strokes(self, root: Point, half_length: f32, radius: f32, upper_color: Rgb, lower_color: Rgb) -> [Stroke; 2] {
        let joint = step_at_angle(root, self.upper, half_length);
        let tip = step_at_angle(joint, self.lower, half_length);
        [
            Stroke::line(joint, tip, radius * 0.8, lower_color),
            Stroke::line(root, joint, radius, upper_color),
        ]
    }
}

/// Returns the point that is `distance` away from `origin`, in the direction `angle` radians anticlockwise from
/// straight down.
fn step_at_angle(origin: Point, angle: f32, distance: f32) -> Point {
    [origin[0] + distance * angle.sin(), origin[1] - distance * angle.cos()]
}

impl Figure {
    /// Returns the strokes that paint this stick figure, from back to front: the legs, torso, head and arms.
    fn strokes(&self) -> Vec<Stroke> {
        let spine_at = |height: f32| step_at_angle(self.hips, self.lean, -height);
        let mut strokes = Vec::new();
        for (leg, x_offset) in self.legs.into_iter().zip([-0.03, 0.03]) {
            let hip = [self.hips[0] + x_offset, self.hips[1]];
            strokes.extend(leg.strokes(hip, 0.19, 0.04, self.trousers, self.trousers));
        }
        strokes.push(Stroke::line(spine_at(0.04), spine_at(0.21), 0.07, self.shirt));
        strokes.push(Stroke::disc(spine_at(0.345), 0.062, self.hair));
        strokes.push(Stroke::disc(spine_at(0.325), 0.05, SKIN));
        let neck = spine_at(0.23);
        for (arm, x_offset) in self.arms.into_iter().zip([-0.07, 0.07]) {
            let shoulder = [neck[0] + x_offset, neck[1]];
            strokes.extend(arm.strokes(shoulder, 0.13, 0.027, self.shirt, SKIN));
        }
        strokes
    }
}

/// Paints a video frame of a figure that sways and waves its arms in front of a green screen. `phase` goes from 0 to 2π
/// during one loop.
fn paint_dancer(size: [u32; 2], phase: f32) -> Texture {
    let sway = (phase * 12.0).sin();
    let wave = (phase * 6.0).cos();
    let figure = Figure {
        hips: [0.25 * phase.sin() + 0.04 * sway, -0.07 - 0.02 * sway * sway],
        lean: 0.15 * sway,
        arms: [
            Limb::new(-1.3 - 0.8 * wave, -2.2 - sway),
            Limb::new(1.3 - 0.8 * wave, 2.2 - sway),
        ],
        legs: [Limb::new(-0.25 - 0.2 * sway, -0.05), Limb::new(0.25 - 0.2 * sway, 0.05)],
        hair: rgb(235, 195, 110),
        shirt: rgb(220, 50, 110),
        trousers: rgb(45, 45, 90),
    };
    paint_frame(size, &figure.strokes(), |_| GREEN_SCREEN)
}

/// Paints a video frame of a figure that kicks and punches in front of a green screen. `phase` goes from 0 to 2π during
/// one loop.
fn paint_fighter(size: [u32; 2], phase: f32) -> Texture {
    let kick = smoothstep(0.5, 1.0, (phase * 4.0).sin());
    let punch = smoothstep(0.0, 1.0, (phase * 16.0).sin());
    let figure = Figure {
        hips: [-0.2 * (phase * 2.0).cos(), -0.08 + 0.012 * (phase * 24.0).sin()],
        lean: 0.5 * kick - 0.08,
        arms: [Limb::new(-0.4, 2.3), Limb::new(0.6 + punch, 2.6 - punch)],
        legs: [Limb::new(-0.3, -0.2), Limb::new(0.4 + 1.5 * kick, 1.9 * kick * kick)],
        hair: rgb(70, 45, 30),
        shirt: rgb(50, 50, 60),
        trousers: rgb(70, 85, 140),
    };
    paint_frame(size, &figure.strokes(), |_| GREEN_SCREEN)
}

/// Paints a video frame of five coloured balls that bounce in a row on a white background. `phase` goes from 0 to 2π
/// during one loop.
fn paint_bouncing_balls(size: [u32; 2], phase: f32) -> Texture {
    let colors = [
        rgb(240, 130, 30),
        rgb(150, 70, 210),
        rgb(20, 180, 190),
        rgb(230, 50, 90),
        rgb(120, 200, 60),
    ];
    let mut balls = Vec::new();
    for (index, color) in colors.into_iter().enumerate() {
        let bounce = (phase * 5.0 + index as f32 * 0.5).sin().abs();
        let center = [(index as f32 - 2.0) * 0.3, 0.5 * bounce - 0.25];
        balls.push(Stroke::disc(center, 0.12, color));
    }
    paint_frame(size, &balls, |[_, y]| {
        rgb(250, 250, 250).mix(rgb(205, 205, 215), smoothstep(-0.3, -0.45, y))
    })
}

/// Paints a black-and-white video frame of a car that drives past houses. `phase` goes from 0 to 2π during one loop.
fn paint_driving_car(size: [u32; 2], phase: f32) -> Texture {
    let x = 0.2 * (phase * 2.0).sin();
    let y = -0.27 + 0.004 * (phase * 40.0).sin();
    let cabin = Stroke::line([x - 0.09, y + 0.07], [x + 0.04, y + 0.07], 0.06, gray(150));
    let body = Stroke::line([x - 0.19, y], [x + 0.19, y], 0.06, gray(240));
    let rear_wheel = Stroke::disc([x - 0.13, -0.33], 0.048, gray(20));
    let front_wheel = Stroke::disc([x + 0.13, -0.33], 0.048, gray(20));
    let scroll = 6.0 * phase / TAU;
    paint_frame(size, &[cabin, body, rear_wheel, front_wheel], |[x, y]| {
        roadside_color(x + scroll, y)
    })
}

/// Returns the gray of the scenery behind the car at (`x`, `y`): a road with a dashed line, a row of houses, or the
/// sky.
fn roadside_color(x: f32, y: f32) -> Rgb {
    let house = repeat_index(x, 0.4);
    let house_x = repeat_offset(x, 0.4);
    let roof_y = 0.1 + 0.06 * (house * 2).rem_euclid(5) as f32 - 0.5 * house_x.abs();
    if y < -0.2 {
        let is_road_marking = (y + 0.43).abs() < 0.008 && house_x > 0.0;
        gray(if is_road_marking { 220 } else { 70 })
    } else if y < roof_y && house_x.abs() < 0.17 {
        let is_window =
            repeat_offset(house_x, 0.11).abs() < 0.025 && repeat_offset(y, 0.12).abs() < 0.03 && y < roof_y - 0.05;
        let wall_level = 100 + 30 * house.rem_euclid(3) as u8;
        gray(if is_window { 40 } else { wall_level })
    } else {
        gray(235).mix(gray(160), y + 0.3)
    }
}

fn gray(level: u8) -> Rgb {
    rgb(level, level, level)
}

/// Paints a video frame of a person's head and shoulders, as a webcam would see them. The head sways gently as `phase`
/// goes from 0 to 2π during one loop.
fn paint_webcam_portrait(size: [u32; 2], phase: f32) -> Texture {
    const DARK_BROWN: Rgb = rgb(60, 42, 35);
    const WALL_COLORS: [Rgb; 3] = [rgb(120, 110, 105), rgb(190, 180, 165), rgb(235, 230, 220)];
    let x = 0.04 * (phase * 2.0).sin();
    let y = 0.08 + 0.01 * (phase * 3.0).cos();
    // The eyes and the mouth move farther than the head, so that it seems to turn.
    let face_x = 1.3 * x;

    let shoulders = Stroke::line([-0.2, -0.45], [0.2, -0.45], 0.24, rgb(60, 100, 170));
    let neck = Stroke::line([0.0, -0.2], [x, y], 0.07, SKIN * 0.85);
    let hair = Stroke::disc([x, y + 0.08], 0.185, DARK_BROWN);
    let head = Stroke::line([x, y - 0.04], [x, y + 0.03], 0.16, SKIN);
    let left_eye = Stroke::disc([face_x - 0.06, y + 0.03], 0.018, DARK_BROWN);
    let right_eye = Stroke::disc([face_x + 0.06, y + 0.03], 0.018, DARK_BROWN);
    let mouth = Stroke::line(
        [face_x - 0.04, y - 0.1],
        [face_x + 0.04, y - 0.1],
        0.012,
        rgb(170, 80, 80),
    );
    let strokes = [shoulders, neck, hair, head, left_eye, right_eye, mouth];
    paint_frame(size, &strokes, |[x, y]| gradient(&WALL_COLORS, 0.5 + 0.4 * (y - x)))
}
