//! A long stone courtyard under a strip of overcast sky.

use super::field::{Field, random};
use super::paint::{Rgb, length, repeat, rgb, smooth, stripe};
use super::ray::{Vector, leave};

const EYE: f32 = 1.7;
const HALF_WIDTH: f32 = 9.0;
const EAVES: f32 = 19.0;
const BAY: f32 = 3.6;
/// Radians across a texel.
const PIXEL: f32 = 0.004;

const STONE: Rgb = rgb(122, 116, 106);
const PLASTER: Rgb = rgb(186, 170, 142);
const SHADOW: Rgb = rgb(26, 23, 22);

pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let noise = Field::new(256, [4, 4], 0.62, 300);
    move |ray| {
        let hit = leave(ray, [-HALF_WIDTH, -EYE, -45.0], [HALF_WIDTH, 1000.0, 60.0]);
        let ([x, y, z], blur) = (hit.point, hit.spread * PIXEL);
        if y < 0.0 && hit.axis == 1 {
            return paving(x, z, blur) * (1.0 + 0.05 * noise.at(x * 0.08, z * 0.08));
        }
        let sky = || {
            let reach = 0.25 / (ray[1] + 0.3);
            rgb(222, 232, 248).mix(
                rgb(255, 255, 255),
                0.65 + 0.25 * noise.at(ray[0] * reach, ray[2] * reach),
            )
        };
        let (along, height) = (if hit.axis == 0 { z } else { x }, y + EYE);
        if height > EAVES + blur || hit.axis == 1 {
            return sky();
        }
        let daylight = (0.5 + 0.5 * height / EAVES) * if x < 0.0 && hit.axis == 0 { 0.85 } else { 1.0 };
        let wall = facade(along, height, blur) * (daylight + 0.03 * noise.at(along * 0.1, height * 0.04));
        let open = smooth(EAVES - blur, EAVES + blur, height);
        if open > 0.0 { wall.mix(sky(), open) } else { wall }
    }
}

fn paving(x: f32, z: f32, blur: f32) -> Rgb {
    let (row, down) = repeat(z, 0.7);
    let (slab, across) = repeat(x + row as f32 * 0.53, 1.3);
    let joint = stripe(0.35 - down.abs(), 0.012, blur).max(stripe(0.65 - across.abs(), 0.012, blur));
    let tone = 1.0 + 0.2 * (random(slab, row, 301) - 0.5) * smooth(0.7, 0.0, blur);
    rgb(96, 94, 94) * (tone * (1.0 - 0.5 * joint) * (1.0 - 0.4 * smooth(2.0, HALF_WIDTH, x.abs())))
}

fn facade(along: f32, height: f32, blur: f32) -> Rgb {
    let (bay, x) = repeat(along, BAY);
    let from_pier = BAY / 2.0 - x.abs();
    if height < 6.5 {
        let opening = stripe(length(x, (height - 4.2).max(0.0)), 1.4, blur);
        let pier = STONE * (1.45 - 0.6 * smooth(0.0, 0.45, from_pier));
        let inside = rgb(70, 60, 50)
            .mix(SHADOW, height / 4.0)
            .mix(SHADOW, stripe(x, 0.6, blur) * stripe(height, 2.6, blur));
        return pier.mix(inside, opening);
    }
    let (storey, y) = repeat(height - 8.6, 4.0);
    let rectangle = |y: f32, width, tall| stripe(x, width, blur) * stripe(y, tall, blur);
    let glass = SHADOW.mix(rgb(104, 118, 134), random(bay, storey, 302) * (0.5 + 0.3 * y));
    PLASTER
        .mix(STONE, stripe(from_pier, 0.28, blur).max(rectangle(y, 0.85, 1.25)))
        .mix(
            glass,
            rectangle(y, 0.62, 1.05) * (1.0 - stripe(x, 0.04, blur)) * (1.0 - stripe(y - 0.3, 0.04, blur)),
        )
        .mix(SHADOW, 0.6 * rectangle(y - 1.3, 1.0, 0.07).max(smooth(1.4, 2.0, y)))
        .mix(STONE * 1.3, stripe(y + 1.8, 0.2, blur))
        .mix(rgb(52, 40, 32), smooth(EAVES - 1.2, EAVES - 0.8, height))
}
