//! A ray-cast city street with a red bus, as the placeholder for Shadertoy's "London" photograph.
//!
//! Shaders use it as their test image, so it has sharp edges, sky and strong colours. Lengths are in metres, and each
//! `pixel` argument is the size of a pixel on the surface, for antialiasing.

use super::fractal_noise::FractalNoise;
use super::hash::{hash, random};
use super::paint::{Rgb, length, paint_rgba, repeat_index, repeat_offset, rgb, smoothstep, stripe};
use super::ray::{Hit, Vector, X_AXIS, Y_AXIS, enter_box, exit_box, normalize};
use crate::media::Texture;

const SIDE: usize = 512;
const EYE_HEIGHT: f32 = 1.8;
const ROAD_CENTER_X: f32 = -1.0;
const HOUSE_WIDTH: f32 = 7.5;
const RADIANS_PER_TEXEL: f32 = 0.0014;
/// The corners of the box that contains the bus.
const BUS_MIN: Vector = [-4.6, -EYE_HEIGHT, 11.0];
const BUS_MAX: Vector = [-2.1, 4.4 - EYE_HEIGHT, 21.0];

const HAZE: Rgb = rgb(196, 202, 210);
const WHITE: Rgb = rgb(226, 222, 210);
const BLACK: Rgb = rgb(22, 22, 26);
const GLASS: Rgb = rgb(38, 48, 60);
const RED: Rgb = rgb(200, 30, 28);

/// Renders the street scene to a texture, with two rays for each texel to antialias it.
pub fn render() -> Texture {
    let noise = FractalNoise::new(256, [4, 4], 0.6, 330);
    paint_rgba(SIDE, |u, v| {
        let subsample = |texel_offset: f32| {
            let offset = texel_offset / SIDE as f32;
            let ray = normalize([u + offset - 0.56, 0.68 - v - offset, 0.95]);
            trace(ray, &noise)
        };
        (subsample(-0.25) + subsample(0.25)) * 0.5
    })
}

/// Returns the colour that `ray` sees in the street scene: a lamp post, the bus, a building, the road or the sky.
fn trace(ray: Vector, noise: &FractalNoise) -> Rgb {
    let street_min = [ROAD_CENTER_X - 8.0, -EYE_HEIGHT, -1.0];
    let street_max = [ROAD_CENTER_X + 8.0, 1000.0, 90.0];
    let hit = exit_box(ray, street_min, street_max);
    let [x, y, z] = hit.point;
    if let Some(color) = lamp_post_color(ray, z) {
        return color;
    }
    if let Some(bus_hit) = enter_box(ray, BUS_MIN, BUS_MAX)
        && let Some(color) = bus_color(&bus_hit)
    {
        return color;
    }

    let height = y + EYE_HEIGHT;
    let pixel = hit.length_per_radian * RADIANS_PER_TEXEL;
    let surface = match hit.axis {
        X_AXIS => {
            house_color(z, height, x > 0.0, pixel).map(|wall| wall * (1.0 + 0.05 * noise.sample(z * 0.2, y * 0.2)))
        }
        Y_AXIS => Some(road_color(x, z, pixel) * (1.0 + 0.05 * noise.sample(x * 0.4, z * 0.15))),
        _ => clock_tower_color(x, height, pixel).or_else(|| house_color(x, height, false, pixel)),
    };
    match surface {
        Some(color) => color.mix(HAZE, hit.distance / 260.0),
        None => sky_color(ray, noise),
    }
}

/// Returns the colour of a partly cloudy sky in the direction of a ray. It is hazy at the horizon and blue above.
fn sky_color([x, y, z]: Vector, noise: &FractalNoise) -> Rgb {
    let cloud = noise.sample(0.3 * x / (y + 0.2), 0.2 * z / (y + 0.2));
    let clear_sky = HAZE.mix(rgb(118, 160, 216), y * 2.0);
    let cloud_color = rgb(250, 248, 246) * (1.0 - 0.05 * cloud);
    clear_sky.mix(cloud_color, smoothstep(-0.7, 0.9, cloud))
}

/// Returns the colour of the ground at (`x`, `z`): paved footways, asphalt with road markings, and the bus's shadow.
fn road_color(x: f32, z: f32, pixel: f32) -> Rgb {
    let from_center = (x - ROAD_CENTER_X).abs();
    let paving_joints = stripe(repeat_offset(z, 0.9), 0.02, pixel).max(stripe(repeat_offset(x, 0.9), 0.015, pixel));
    let asphalt = stripe(from_center, 4.6, pixel);
    let kerb = stripe(from_center - 4.6, 0.06, pixel);
    let yellow_lines = stripe((from_center - 4.2).abs() - 0.1, 0.04, pixel);
    let center_dashes = stripe(from_center, 0.07, pixel) * stripe(repeat_offset(z, 4.0), 1.0, pixel);
    let zebra_crossing =
        stripe(z - 7.2, 0.9, pixel) * stripe(repeat_offset(x, 1.0), 0.25, pixel) * stripe(from_center, 3.8, pixel);
    let bus_shadow = smoothstep(1.9, 1.1, (x + 3.35).abs()) * smoothstep(6.2, 4.8, (z - 16.0).abs());
    rgb(150, 144, 136)
        .mix(BLACK, 0.4 * paving_joints)
        .mix(rgb(84, 84, 90), asphalt)
        .mix(BLACK, 0.6 * kerb)
        .mix(rgb(214, 180, 60), yellow_lines)
        .mix(WHITE, 0.85 * center_dashes.max(zebra_crossing))
        .mix(BLACK, 0.85 * bus_shadow)
}

/// Returns the colour of a terrace of houses, with shops below and flats above, at a distance `along` the street and a
/// `height` above it. Returns `None` above the roofs.
fn house_color(along: f32, height: f32, is_in_shade: bool, pixel: f32) -> Option<Rgb> {
    const WALL_COLORS: [Rgb; 4] = [
        rgb(158, 92, 68),
        rgb(214, 200, 172),
        rgb(172, 144, 104),
        rgb(128, 78, 62),
    ];
    const SHOP_COLORS: [Rgb; 4] = [rgb(28, 84, 62), rgb(36, 58, 116), rgb(122, 32, 38), rgb(206, 164, 60)];
    let house = repeat_index(along, HOUSE_WIDTH);
    let house_x = repeat_offset(along, HOUSE_WIDTH);
    let house_hash = hash(house, is_in_shade.into(), 331) as usize;
    let roof_height = 10.4 + 3.0 * (house_hash / 16 % 2) as f32;
    let chimney_height = if house_x.abs() > 3.2 { 1.4 } else { 0.0 };
    if height > roof_height + chimney_height {
        return None;
    }

    // Each house has three columns of windows. `x` and `y` are relative to the centre of the nearest window.
    let column = repeat_index(along, HOUSE_WIDTH / 3.0);
    let x = repeat_offset(along, HOUSE_WIDTH / 3.0);
    let storey = repeat_index(height - 5.4, 3.0);
    let y = repeat_offset(height - 5.4, 3.0);
    let wall = WALL_COLORS[house.rem_euclid(4) as usize];
    let color = if height < 3.8 {
        let shop_light = random(column, 0, 332) * smoothstep(0.0, 3.5, height);
        let shop_window = stripe(x, 1.05, pixel) * stripe(height - 1.65, 1.05, pixel);
        let lettering = stripe(height - 3.25, 0.16, pixel)
            * stripe(house_x, 2.2, pixel)
            * stripe(repeat_offset(along, 0.45), 0.14, pixel);
        let pillar = stripe(house_x.abs() - HOUSE_WIDTH / 2.0, 0.25, pixel);
        SHOP_COLORS[house_hash % 4]
            .mix(GLASS.mix(rgb(208, 170, 112), shop_light), shop_window)
            .mix(WHITE, lettering.max(pillar))
    } else if height < roof_height - 0.5 {
        let window_frame = stripe(x, 0.64, pixel) * stripe(y, 0.96, pixel);
        let ledge = stripe(y + 1.45, 0.1, pixel);
        let panes = stripe(x.abs() - 0.27, 0.24, pixel) * stripe(y.abs() - 0.43, 0.4, pixel);
        let cornice_shadow = smoothstep(roof_height - 1.0, roof_height - 0.5, height);
        wall.mix(WHITE, window_frame.max(ledge))
            .mix(GLASS.mix(HAZE, 0.4 * random(column, storey, 333)), panes)
            .mix(BLACK, 0.5 * cornice_shadow)
    } else if height < roof_height {
        // The cornice.
        WHITE
    } else {
        // The chimney.
        wall * 0.8
    };
    let brightness = if is_in_shade { 0.72 } else { 1.0 };
    Some(color * brightness)
}

/// Returns the colour of the clock tower at the far end of the street, or `None` if the point is outside its outline.
fn clock_tower_color(x: f32, height: f32, pixel: f32) -> Option<Rgb> {
    let x = x - 0.5;
    if height > 33.0 {
        let spire_half_width = 3.2 * smoothstep(52.0, 22.0, height + 4.0) * 1.6;
        return (x.abs() < spire_half_width).then_some(rgb(66, 74, 86));
    }

    // `x` and `y` are relative to the centre of the clock face.
    let y = height - 29.0;
    let radius = length(x, y);
    let minute_hand = stripe(x, 0.14, pixel) * stripe(y - 0.8, 0.9, pixel);
    let hour_hand = stripe(y, 0.14, pixel) * stripe(x - 0.5, 0.6, pixel);
    let slit_windows = stripe(repeat_offset(x, 1.4), 0.25, pixel)
        * stripe(repeat_offset(height, 5.0), 1.9, pixel)
        * stripe(height, 24.5, pixel);
    let ledges = stripe(y.abs() - 3.2, 0.25, pixel);
    let clock_rim = stripe(radius, 2.4, pixel);
    let color = rgb(176, 146, 96)
        .mix(BLACK, 0.55 * slit_windows.max(ledges).max(clock_rim))
        .mix(WHITE, stripe(radius, 2.1, pixel))
        .mix(BLACK, minute_hand.max(hour_hand));
    let half_width = if y > -3.5 { 3.3 } else { 2.8 };
    (x.abs() < half_width).then_some(color)
}

/// Returns the colour of the double-decker bus at a `hit` on its bounding box, or `None` where the box is cut away to
/// form the bus's outline.
fn bus_color(hit: &Hit) -> Option<Rgb> {
    let height = hit.point[1] + EYE_HEIGHT;
    let pixel = hit.length_per_radian * RADIANS_PER_TEXEL;
    let window_rows = stripe(height - 1.85, 0.48, pixel).max(stripe(height - 3.6, 0.36, pixel));
    let glass = GLASS.mix(HAZE, 0.3 * smoothstep(-0.6, 0.9, repeat_offset(height - 1.85, 1.75)));

    let is_side = hit.axis == X_AXIS;
    if is_side {
        let along = hit.point[2] - 16.0;
        let from_axle = length(along.abs() - 3.0, height - 0.5);
        let windows = window_rows * stripe(repeat_offset(along, 1.35), 0.58, pixel) * stripe(along, 4.7, pixel);
        let advert = stripe(height - 2.8, 0.24, pixel) * stripe(along, 3.2, pixel);
        let tyre = stripe(from_axle, 0.56, pixel);
        let hubcap = stripe(from_axle, 0.24, pixel);
        let color = (RED * 0.85)
            .mix(glass, windows)
            .mix(WHITE, advert)
            .mix(BLACK, tyre)
            .mix(HAZE * 0.7, hubcap);
        return (height > 0.3 || from_axle < 0.5).then_some(color);
    }

    // The front is symmetrical, so `x` is the distance from its centre line.
    let x = (hit.point[0] - (BUS_MIN[0] + BUS_MAX[0]) / 2.0).abs();
    let windscreens = window_rows * stripe(x - 0.56, 0.53, pixel);
    let destination_sign = stripe(height - 2.78, 0.22, pixel) * stripe(x, 0.85, pixel);
    let lettering =
        stripe(height - 2.78, 0.1, pixel) * stripe(repeat_offset(x, 0.17), 0.055, pixel) * stripe(x, 0.7, pixel);
    let grille =
        stripe(x, 0.5, pixel) * stripe(height - 0.9, 0.2, pixel) * stripe(repeat_offset(height, 0.1), 0.03, pixel);
    let headlights = stripe(length(x - 0.88, height - 0.85), 0.13, pixel);
    let bumper = stripe(height, 0.45, pixel);
    let color = (RED * (1.05 - 0.2 * smoothstep(0.9, 1.25, x)))
        .mix(glass, windscreens)
        .mix(BLACK, destination_sign)
        .mix(rgb(250, 208, 70), lettering)
        .mix(BLACK, grille)
        .mix(rgb(255, 250, 226), headlights)
        .mix(BLACK, bumper);
    let is_outside_roof_corner =
        length((x - 1.0).max(0.0), (height - 4.15).max(0.0)) > 0.25 && hit.point[0] < BUS_MIN[0] + 1.0;
    let is_body_or_wheel = height > 0.3 || (x - 0.95).abs() < 0.18;
    (!is_outside_roof_corner && is_body_or_wheel).then_some(color)
}

/// Returns the colour of the nearest lamp post on the right kerb that `ray` hits before `max_z`, if it hits one. The
/// posts are flat cut-outs that face the viewer.
fn lamp_post_color(ray: Vector, max_z: f32) -> Option<Rgb> {
    const POST_DEPTHS: [f32; 4] = [11.0, 21.0, 31.0, 41.0];
    for z in POST_DEPTHS.into_iter().take_while(|&z| z < max_z) {
        let from_post = (ray[0] / ray[2] * z - 4.0).abs();
        let height = ray[1] / ray[2] * z + EYE_HEIGHT;
        // From the bottom up, these are the base, the pole, the lantern and its cap.
        let (half_width, color) = match height {
            ..1.1 => (0.11, BLACK),
            ..4.6 => (0.055, BLACK),
            ..5.15 => (0.12 + 0.2 * (height - 4.6), rgb(250, 236, 190)),
            _ => (0.3 - (height - 5.15), BLACK),
        };
        if from_post < half_width {
            return Some(color);
        }
    }
    None
}
