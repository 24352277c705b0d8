//! A dim, gilded nave with a coffered vault and a few bright windows.

use super::field::Field;
use super::paint::{Rgb, length, repeat, rgb, smooth, stripe};
use super::ray::{Vector, leave, scale};

const EYE: f32 = 2.5;
const HALF_WIDTH: f32 = 11.0;
/// How far above the eye the walls turn into the vault.
const SPRING: f32 = 14.0;
const BAY: f32 = 13.0;
/// Radians across a texel.
const PIXEL: f32 = 0.008;

const GOLD: Rgb = rgb(188, 138, 66);
const MARBLE: Rgb = rgb(146, 120, 96);
const PORPHYRY: Rgb = rgb(96, 52, 42);
const GLOOM: Rgb = rgb(30, 20, 16);
const DAYLIGHT: Rgb = Rgb([290.0, 290.0, 300.0]);

pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let veins = Field::new(256, [6, 6], 0.7, 310);
    move |ray| {
        let hit = leave(ray, [-HALF_WIDTH, -EYE, -36.0], [HALF_WIDTH, 1000.0, 36.0]);
        let ([x, y, z], blur) = (hit.point, hit.spread * PIXEL);
        if y > SPRING && length(x, y - SPRING) > HALF_WIDTH {
            return vault(ray);
        }
        match hit.axis {
            0 => wall(z, y, blur) * (1.0 + 0.07 * veins.at(z * 0.04, y * 0.04)),
            2 => end_wall(x, y, blur) * (1.0 + 0.07 * veins.at(x * 0.04, y * 0.04)),
            _ => floor(x, z, blur) * (1.0 + 0.07 * veins.at(x * 0.1, z * 0.1)),
        }
    }
}

fn vault(ray: Vector) -> Rgb {
    // The far crossing of the ray with the barrel's cylinder.
    let (a, b) = (ray[0] * ray[0] + ray[1] * ray[1], ray[1] * SPRING);
    let distance = (b
        + (b * b - a * (SPRING * SPRING - HALF_WIDTH * HALF_WIDTH))
            .max(0.0)
            .sqrt())
        / a;
    let ([x, y, z], blur) = (scale(ray, distance), distance * PIXEL * 1.5);
    let (arc, bay) = (x.atan2(y - SPRING) * HALF_WIDTH, repeat(z, BAY).1);
    let coffer = repeat(arc, 2.2).1.abs().max(repeat(z, BAY / 6.0).1.abs());
    let window = length(bay, (13.5 - arc.abs()).max(0.0)).max(arc.abs() - 14.8);
    let oculus = length(arc, z);
    let ceiling = GOLD
        .mix(rgb(78, 54, 34), stripe(coffer, 0.8, blur))
        .mix(GOLD, stripe(coffer, 0.25, blur))
        .mix(MARBLE, stripe(BAY / 2.0 - bay.abs(), 0.9, blur))
        .mix(GOLD, stripe(oculus, 3.4, blur));
    let light = 0.62 + 0.5 * smooth(6.0, 0.0, window) + 0.6 * smooth(9.0, 0.0, oculus);
    (ceiling * light).mix(DAYLIGHT, stripe(window, 1.4, blur).max(stripe(oculus, 2.4, blur)))
}

fn wall(z: f32, y: f32, blur: f32) -> Rgb {
    let x = repeat(z, BAY).1;
    let (arch, from_pier) = (length(x, (y - 5.5).max(0.0)), BAY / 2.0 - x.abs());
    let lamp = length(x.abs() - 1.6, y - 1.5);
    let chapel = GLOOM
        .mix(rgb(150, 92, 40), 0.7 * smooth(3.2, 0.0, lamp))
        .mix(rgb(255, 224, 160), stripe(lamp, 0.2, blur))
        .mix(rgb(150, 164, 190), stripe(x, 0.7, blur) * stripe(y - 6.0, 1.0, blur));
    let stone = MARBLE
        .mix(
            PORPHYRY,
            stripe(from_pier, 0.6, blur) * stripe(repeat(y - 1.0, 5.5).1, 2.2, blur),
        )
        .mix(MARBLE * 1.3, stripe(from_pier - 1.35, 0.45, blur))
        .mix(GOLD * 0.8, stripe(arch, 4.3, blur))
        .mix(GOLD, stripe(y - 12.2, 0.8, blur))
        .mix(
            GLOOM,
            0.7 * stripe(y - 13.4, 0.3, blur).max(stripe(y - 11.1, 0.15, blur)),
        );
    (stone * (0.62 + 0.02 * y)).mix(chapel, stripe(arch, 3.8, blur))
}

fn end_wall(x: f32, y: f32, blur: f32) -> Rgb {
    let rose = length(x, y - 17.5);
    wall(x, y, blur)
        .mix(GOLD * 1.2, smooth(7.0, 1.0, rose))
        .mix(rgb(255, 238, 190), stripe(rose, 2.4, blur))
}

fn floor(x: f32, z: f32, blur: f32) -> Rgb {
    let (across, along) = (repeat(x, 4.4).1, repeat(z, 4.4).1);
    let inlay = MARBLE
        .mix(rgb(84, 82, 80), stripe(across.abs() + along.abs(), 1.8, blur))
        .mix(GOLD, stripe(length(across, along), 0.95, blur))
        .mix(PORPHYRY, stripe(length(across, along), 0.8, blur))
        .mix(PORPHYRY, stripe(2.2 - across.abs().max(along.abs()), 0.15, blur));
    inlay * (0.8 - 0.35 * smooth(2.0, HALF_WIDTH, x.abs()))
}
