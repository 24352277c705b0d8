//! A long stone courtyard under a strip of overcast sky, for the "Uffizi Gallery" cubemap.
//!
//! Lengths are in metres. Each `pixel` argument is the size of a pixel on the surface, for antialiasing.

use super::fractal_noise::FractalNoise;
use super::hash::random;
use super::paint::{Rgb, length, repeat_index, repeat_offset, rgb, smoothstep, stripe};
use super::ray::{Vector, X_AXIS, Y_AXIS, exit_box};

const EYE_HEIGHT: f32 = 1.7;
const HALF_WIDTH: f32 = 9.0;
const ROOF_HEIGHT: f32 = 19.0;
/// The distance from one pillar to the next.
const BAY_WIDTH: f32 = 3.6;
const RADIANS_PER_TEXEL: f32 = 0.004;

const STONE: Rgb = rgb(122, 116, 106);
const PLASTER: Rgb = rgb(186, 170, 142);
const SHADOW: Rgb = rgb(26, 23, 22);

/// Returns a function that gives the colour seen in any direction from inside a courtyard: paving, facades or sky.
pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let noise = FractalNoise::new(256, [4, 4], 0.62, 300);
    move |ray| {
        let hit = exit_box(ray, [-HALF_WIDTH, -EYE_HEIGHT, -45.0], [HALF_WIDTH, 1000.0, 60.0]);
        let [x, y, z] = hit.point;
        let pixel = hit.length_per_radian * RADIANS_PER_TEXEL;
        if y < 0.0 && hit.axis == Y_AXIS {
            return paving_color(x, z, pixel) * (1.0 + 0.05 * noise.sample(x * 0.08, z * 0.08));
        }
        let height = y + EYE_HEIGHT;
        if height > ROOF_HEIGHT + pixel || hit.axis == Y_AXIS {
            return sky_color(ray, &noise);
        }

        let along = if hit.axis == X_AXIS { z } else { x };
        let shade = if x < 0.0 && hit.axis == X_AXIS { 0.85 } else { 1.0 };
        let daylight = (0.5 + 0.5 * height / ROOF_HEIGHT) * shade;
        let wall = facade_color(along, height, pixel) * (daylight + 0.03 * noise.sample(along * 0.1, height * 0.04));
        let sky_coverage = smoothstep(ROOF_HEIGHT - pixel, ROOF_HEIGHT + pixel, height);
        if sky_coverage > 0.0 {
            wall.mix(sky_color(ray, &noise), sky_coverage)
        } else {
            wall
        }
    }
}

/// Returns the colour of a bright, overcast sky in the direction of `ray`.
fn sky_color(ray: Vector, noise: &FractalNoise) -> Rgb {
    let cloud_distance = 0.25 / (ray[1] + 0.3);
    let cloud = noise.sample(ray[0] * cloud_distance, ray[2] * cloud_distance);
    rgb(222, 232, 248).mix(rgb(255, 255, 255), 0.65 + 0.25 * cloud)
}

/// Returns the colour of the courtyard's ground at (`x`, `z`): staggered gray slabs with dark joints, which get darker
/// towards the walls.
fn paving_color(x: f32, z: f32, pixel: f32) -> Rgb {
    let row = repeat_index(z, 0.7);
    let slab_z = repeat_offset(z, 0.7);
    let staggered_x = x + row as f32 * 0.53;
    let slab = repeat_index(staggered_x, 1.3);
    let slab_x = repeat_offset(staggered_x, 1.3);
    let joint = stripe(0.35 - slab_z.abs(), 0.012, pixel).max(stripe(0.65 - slab_x.abs(), 0.012, pixel));
    // The variation between slabs fades out where they are smaller than a pixel.
    let brightness = 1.0 + 0.2 * (random(slab, row, 301) - 0.5) * smoothstep(0.7, 0.0, pixel);
    let wall_shadow = smoothstep(2.0, HALF_WIDTH, x.abs());
    rgb(96, 94, 94) * (brightness * (1.0 - 0.5 * joint) * (1.0 - 0.4 * wall_shadow))
}

/// Returns the colour of the courtyard's facade at a distance `along` it and a `height` above the ground. The ground
/// floor is an arcade, and the storeys above are plaster with rows of windows.
fn facade_color(along: f32, height: f32, pixel: f32) -> Rgb {
    let x = repeat_offset(along, BAY_WIDTH);
    let from_pillar = BAY_WIDTH / 2.0 - x.abs();
    if height < 6.5 {
        let arch = stripe(length(x, (height - 4.2).max(0.0)), 1.4, pixel);
        let pillar = STONE * (1.45 - 0.6 * smoothstep(0.0, 0.45, from_pillar));
        let door = stripe(x, 0.6, pixel) * stripe(height, 2.6, pixel);
        let interior = rgb(70, 60, 50).mix(SHADOW, height / 4.0).mix(SHADOW, door);
        return pillar.mix(interior, arch);
    }

    // `x` and `y` are relative to the centre of the nearest window.
    let bay = repeat_index(along, BAY_WIDTH);
    let storey = repeat_index(height - 8.6, 4.0);
    let y = repeat_offset(height - 8.6, 4.0);
    let rectangle = |y: f32, half_width, half_height| stripe(x, half_width, pixel) * stripe(y, half_height, pixel);
    let stonework = stripe(from_pillar, 0.28, pixel).max(rectangle(y, 0.85, 1.25));
    let glass = SHADOW.mix(rgb(104, 118, 134), random(bay, storey, 302) * (0.5 + 0.3 * y));
    let panes = rectangle(y, 0.62, 1.05) * (1.0 - stripe(x, 0.04, pixel)) * (1.0 - stripe(y - 0.3, 0.04, pixel));
    let shadows = rectangle(y - 1.3, 1.0, 0.07).max(smoothstep(1.4, 2.0, y));
    let ledge = stripe(y + 1.8, 0.2, pixel);
    let eaves = smoothstep(ROOF_HEIGHT - 1.2, ROOF_HEIGHT - 0.8, height);
    PLASTER
        .mix(STONE, stonework)
        .mix(glass, panes)
        .mix(SHADOW, 0.6 * shadows)
        .mix(STONE * 1.3, ledge)
        .mix(rgb(52, 40, 32), eaves)
}
