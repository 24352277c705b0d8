//! A city street with a red bus. Shaders use it as their test photograph, so it has edges, sky and strong colours.

use super::field::{Field, hash, random};
use super::paint::{Rgb, length, picture, repeat, rgb, smooth, stripe};
use super::ray::{Hit, Vector, enter, leave, normalise};
use crate::media::Texture;

const SIDE: usize = 512;
const EYE: f32 = 1.8;
const ROAD_CENTRE: f32 = -1.0;
const HOUSE: f32 = 7.5;
/// Radians across a texel.
const PIXEL: f32 = 0.0014;
/// The low and high corners of the bus.
const BUS: [Vector; 2] = [[-4.6, -EYE, 11.0], [-2.1, 4.4 - EYE, 21.0]];

const HAZE: Rgb = rgb(196, 202, 210);
const WHITE: Rgb = rgb(226, 222, 210);
const BLACK: Rgb = rgb(22, 22, 26);
const GLASS: Rgb = rgb(38, 48, 60);
const RED: Rgb = rgb(200, 30, 28);

pub fn scene() -> Texture {
    let noise = Field::new(256, [4, 4], 0.6, 330);
    picture(SIDE, |u, v| {
        let sample = |dx: f32, dy: f32| {
            look(
                normalise([u + dx / SIDE as f32 - 0.56, 0.68 - v - dy / SIDE as f32, 0.95]),
                &noise,
            )
        };
        (sample(-0.25, -0.25) + sample(0.25, 0.25)) * 0.5
    })
}

fn look(ray: Vector, noise: &Field) -> Rgb {
    let hit = leave(ray, [ROAD_CENTRE - 8.0, -EYE, -1.0], [ROAD_CENTRE + 8.0, 1000.0, 90.0]);
    let ([x, y, z], blur) = (hit.point, hit.spread * PIXEL);
    if let Some(lamp) = lamps(ray, hit.point[2]) {
        return lamp;
    }
    if let Some(bus) = enter(ray, BUS[0], BUS[1]).and_then(|hit| bus(&hit)) {
        return bus;
    }
    let surface = match hit.axis {
        0 => house(z, y + EYE, x > 0.0, blur).map(|wall| wall * (1.0 + 0.05 * noise.at(z * 0.2, y * 0.2))),
        1 => Some(road(x, z, blur) * (1.0 + 0.05 * noise.at(x * 0.4, z * 0.15))),
        _ => clock_tower(x, y + EYE, blur).or_else(|| house(x, y + EYE, false, blur)),
    };
    surface.map_or_else(|| sky(ray, noise), |colour| colour.mix(HAZE, hit.distance / 260.0))
}

fn sky([x, y, z]: Vector, noise: &Field) -> Rgb {
    let cloud = noise.at(0.3 * x / (y + 0.2), 0.2 * z / (y + 0.2));
    HAZE.mix(rgb(118, 160, 216), y * 2.0)
        .mix(rgb(250, 248, 246) * (1.0 - 0.05 * cloud), smooth(-0.7, 0.9, cloud))
}

fn road(x: f32, z: f32, blur: f32) -> Rgb {
    let from_centre = (x - ROAD_CENTRE).abs();
    let joints = stripe(repeat(z, 0.9).1, 0.02, blur).max(stripe(repeat(x, 0.9).1, 0.015, blur));
    let dashes = stripe(from_centre, 0.07, blur) * stripe(repeat(z, 4.0).1, 1.0, blur);
    let crossing = stripe(z - 7.2, 0.9, blur) * stripe(repeat(x, 1.0).1, 0.25, blur) * stripe(from_centre, 3.8, blur);
    let shadow = smooth(1.9, 1.1, (x + 3.35).abs()) * smooth(6.2, 4.8, (z - 16.0).abs());
    rgb(150, 144, 136)
        .mix(BLACK, 0.4 * joints)
        .mix(rgb(84, 84, 90), stripe(from_centre, 4.6, blur))
        .mix(BLACK, 0.6 * stripe(from_centre - 4.6, 0.06, blur))
        .mix(rgb(214, 180, 60), stripe((from_centre - 4.2).abs() - 0.1, 0.04, blur))
        .mix(WHITE, 0.85 * dashes.max(crossing))
        .mix(BLACK, 0.85 * shadow)
}

/// A terrace of shops with flats above, or nothing over the roofs.
fn house(along: f32, height: f32, shaded: bool, blur: f32) -> Option<Rgb> {
    const WALLS: [Rgb; 4] = [
        rgb(158, 92, 68),
        rgb(214, 200, 172),
        rgb(172, 144, 104),
        rgb(128, 78, 62),
    ];
    const SHOPS: [Rgb; 4] = [rgb(28, 84, 62), rgb(36, 58, 116), rgb(122, 32, 38), rgb(206, 164, 60)];
    let (number, across) = repeat(along, HOUSE);
    let choice = hash(number, shaded.into(), 331) as usize;
    let roof = 10.4 + 3.0 * (choice / 16 % 2) as f32;
    if height > roof + if across.abs() > 3.2 { 1.4 } else { 0.0 } {
        return None;
    }
    let ((bay, x), (storey, y)) = (repeat(along, HOUSE / 3.0), repeat(height - 5.4, 3.0));
    let wall = WALLS[number.rem_euclid(4) as usize];
    let colour = if height < 3.8 {
        let display = GLASS.mix(rgb(208, 170, 112), random(bay, 0, 332) * smooth(0.0, 3.5, height));
        let lettering =
            stripe(height - 3.25, 0.16, blur) * stripe(across, 2.2, blur) * stripe(repeat(along, 0.45).1, 0.14, blur);
        SHOPS[choice % 4]
            .mix(display, stripe(x, 1.05, blur) * stripe(height - 1.65, 1.05, blur))
            .mix(WHITE, lettering.max(stripe(across.abs() - HOUSE / 2.0, 0.25, blur)))
    } else if height < roof - 0.5 {
        let panes = stripe(x.abs() - 0.27, 0.24, blur) * stripe(y.abs() - 0.43, 0.4, blur);
        wall.mix(
            WHITE,
            (stripe(x, 0.64, blur) * stripe(y, 0.96, blur)).max(stripe(y + 1.45, 0.1, blur)),
        )
        .mix(GLASS.mix(HAZE, 0.4 * random(bay, storey, 333)), panes)
        .mix(BLACK, 0.5 * smooth(roof - 1.0, roof - 0.5, height))
    } else if height < roof {
        WHITE
    } else {
        wall * 0.8
    };
    Some(colour * if shaded { 0.72 } else { 1.0 })
}

fn clock_tower(x: f32, height: f32, blur: f32) -> Option<Rgb> {
    let x = x - 0.5;
    if height > 33.0 {
        return (x.abs() < 3.2 * smooth(52.0, 22.0, height + 4.0) * 1.6).then_some(rgb(66, 74, 86));
    }
    let (y, dial) = (height - 29.0, length(x, height - 29.0));
    let hands =
        (stripe(x, 0.14, blur) * stripe(y - 0.8, 0.9, blur)).max(stripe(y, 0.14, blur) * stripe(x - 0.5, 0.6, blur));
    let slits =
        stripe(repeat(x, 1.4).1, 0.25, blur) * stripe(repeat(height, 5.0).1, 1.9, blur) * stripe(height, 24.5, blur);
    let stone = rgb(176, 146, 96).mix(
        BLACK,
        0.55 * slits
            .max(stripe(y.abs() - 3.2, 0.25, blur))
            .max(stripe(dial, 2.4, blur)),
    );
    (x.abs() < if y > -3.5 { 3.3 } else { 2.8 }).then(|| stone.mix(WHITE, stripe(dial, 2.1, blur)).mix(BLACK, hands))
}

/// The paint on the bus's box, or nothing where its outline is cut away.
fn bus(hit: &Hit) -> Option<Rgb> {
    let (height, blur) = (hit.point[1] + EYE, hit.spread * PIXEL);
    let decks = stripe(height - 1.85, 0.48, blur).max(stripe(height - 3.6, 0.36, blur));
    let glass = GLASS.mix(HAZE, 0.3 * smooth(-0.6, 0.9, repeat(height - 1.85, 1.75).1));
    if hit.axis == 0 {
        let along = hit.point[2] - 16.0;
        let wheel = length(along.abs() - 3.0, height - 0.5);
        let side = (RED * 0.85)
            .mix(
                glass,
                decks * stripe(repeat(along, 1.35).1, 0.58, blur) * stripe(along, 4.7, blur),
            )
            .mix(WHITE, stripe(height - 2.8, 0.24, blur) * stripe(along, 3.2, blur))
            .mix(BLACK, stripe(wheel, 0.56, blur))
            .mix(HAZE * 0.7, stripe(wheel, 0.24, blur));
        return (height > 0.3 || wheel < 0.5).then_some(side);
    }
    let x = (hit.point[0] - (BUS[0][0] + BUS[1][0]) / 2.0).abs();
    let sign = stripe(height - 2.78, 0.1, blur) * stripe(repeat(x, 0.17).1, 0.055, blur) * stripe(x, 0.7, blur);
    let front = (RED * (1.05 - 0.2 * smooth(0.9, 1.25, x)))
        .mix(glass, decks * stripe(x - 0.56, 0.53, blur))
        .mix(BLACK, stripe(height - 2.78, 0.22, blur) * stripe(x, 0.85, blur))
        .mix(rgb(250, 208, 70), sign)
        .mix(
            BLACK,
            stripe(x, 0.5, blur) * stripe(height - 0.9, 0.2, blur) * stripe(repeat(height, 0.1).1, 0.03, blur),
        )
        .mix(rgb(255, 250, 226), stripe(length(x - 0.88, height - 0.85), 0.13, blur))
        .mix(BLACK, stripe(height, 0.45, blur));
    let rounded_off = length((x - 1.0).max(0.0), (height - 4.15).max(0.0)) > 0.25 && hit.point[0] < BUS[0][0] + 1.0;
    (!rounded_off && (height > 0.3 || (x - 0.95).abs() < 0.18)).then_some(front)
}

/// The row of lamp posts along the right kerb.
fn lamps(ray: Vector, depth: f32) -> Option<Rgb> {
    [11.0, 21.0, 31.0, 41.0]
        .into_iter()
        .take_while(|&z| z < depth)
        .find_map(|z| {
            let (x, height) = ((ray[0] / ray[2] * z - 4.0).abs(), ray[1] / ray[2] * z + EYE);
            let (half_width, colour) = match height {
                ..1.1 => (0.11, BLACK),
                ..4.6 => (0.055, BLACK),
                ..5.15 => (0.12 + 0.2 * (height - 4.6), rgb(250, 236, 190)),
                _ => (0.3 - (height - 5.15), BLACK),
            };
            (x < half_width).then_some(colour)
        })
}
