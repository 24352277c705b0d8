//! A dim, gilded church nave with a coffered vault and a few bright windows, for the "St Peter's" cubemap.
//!
//! Lengths are in metres from the eye. Each `pixel` argument is the size of a pixel on the surface, for antialiasing.

use super::fractal_noise::FractalNoise;
use super::paint::{Rgb, length, repeat_offset, rgb, smoothstep, stripe};
use super::ray::{Vector, X_AXIS, Z_AXIS, exit_box, scale};

const EYE_HEIGHT: f32 = 2.5;
/// Half the width of the nave, which is also the radius of its barrel vault.
const HALF_WIDTH: f32 = 11.0;
/// The height above the eye at which the walls curve into the vault.
const VAULT_BASE: f32 = 14.0;
/// The distance from one pillar to the next.
const BAY_WIDTH: f32 = 13.0;
const RADIANS_PER_TEXEL: f32 = 0.008;

const GOLD: Rgb = rgb(188, 138, 66);
const MARBLE: Rgb = rgb(146, 120, 96);
const RED_STONE: Rgb = rgb(96, 52, 42);
const SHADOW: Rgb = rgb(30, 20, 16);
const DAYLIGHT: Rgb = Rgb([290.0, 290.0, 300.0]);

/// Returns a function that gives the colour seen in any direction from inside a church nave.
pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let veins = FractalNoise::new(256, [6, 6], 0.7, 310);
    move |ray| {
        let hit = exit_box(ray, [-HALF_WIDTH, -EYE_HEIGHT, -36.0], [HALF_WIDTH, 1000.0, 36.0]);
        let [x, y, z] = hit.point;
        if y > VAULT_BASE && length(x, y - VAULT_BASE) > HALF_WIDTH {
            return vault_color(ray);
        }
        let pixel = hit.length_per_radian * RADIANS_PER_TEXEL;
        match hit.axis {
            X_AXIS => wall_color(z, y, pixel) * (1.0 + 0.07 * veins.sample(z * 0.04, y * 0.04)),
            Z_AXIS => end_wall_color(x, y, pixel) * (1.0 + 0.07 * veins.sample(x * 0.04, y * 0.04)),
            _ => floor_color(x, z, pixel) * (1.0 + 0.07 * veins.sample(x * 0.1, z * 0.1)),
        }
    }
}

/// Returns the colour where `ray` hits the church's barrel vault, which has gilded square panels, stone ribs, a row of
/// windows on each side, and a round skylight.
fn vault_color(ray: Vector) -> Rgb {
    // Solve for the far intersection of the ray with the vault's cylinder.
    let a = ray[0] * ray[0] + ray[1] * ray[1];
    let b = ray[1] * VAULT_BASE;
    let discriminant = b * b - a * (VAULT_BASE * VAULT_BASE - HALF_WIDTH * HALF_WIDTH);
    let distance = (b + discriminant.max(0.0).sqrt()) / a;
    let [x, y, z] = scale(ray, distance);
    let pixel = distance * RADIANS_PER_TEXEL * 1.5;

    // `arc` is the distance along the vault's curve from its top.
    let arc = x.atan2(y - VAULT_BASE) * HALF_WIDTH;
    let bay_z = repeat_offset(z, BAY_WIDTH);
    let from_panel_center = repeat_offset(arc, 2.2)
        .abs()
        .max(repeat_offset(z, BAY_WIDTH / 6.0).abs());
    let from_window = length(bay_z, (13.5 - arc.abs()).max(0.0)).max(arc.abs() - 14.8);
    let from_skylight = length(arc, z);
    let rib = stripe(BAY_WIDTH / 2.0 - bay_z.abs(), 0.9, pixel);
    let ceiling = GOLD
        .mix(rgb(78, 54, 34), stripe(from_panel_center, 0.8, pixel))
        .mix(GOLD, stripe(from_panel_center, 0.25, pixel))
        .mix(MARBLE, rib)
        .mix(GOLD, stripe(from_skylight, 3.4, pixel));

    let light = 0.62 + 0.5 * smoothstep(6.0, 0.0, from_window) + 0.6 * smoothstep(9.0, 0.0, from_skylight);
    let openings = stripe(from_window, 1.4, pixel).max(stripe(from_skylight, 2.4, pixel));
    (ceiling * light).mix(DAYLIGHT, openings)
}

/// Returns the colour of the church's wall at a distance `along` it and at height `y`. Marble pillars alternate with
/// arches, through which dark, lamp-lit chapels are seen.
fn wall_color(along: f32, y: f32, pixel: f32) -> Rgb {
    let x = repeat_offset(along, BAY_WIDTH);
    let from_arch_axis = length(x, (y - 5.5).max(0.0));
    let from_pillar = BAY_WIDTH / 2.0 - x.abs();
    let from_lamp = length(x.abs() - 1.6, y - 1.5);

    let chapel_window = stripe(x, 0.7, pixel) * stripe(y - 6.0, 1.0, pixel);
    let chapel = SHADOW
        .mix(rgb(150, 92, 40), 0.7 * smoothstep(3.2, 0.0, from_lamp))
        .mix(rgb(255, 224, 160), stripe(from_lamp, 0.2, pixel))
        .mix(rgb(150, 164, 190), chapel_window);

    let pillar_panels = stripe(from_pillar, 0.6, pixel) * stripe(repeat_offset(y - 1.0, 5.5), 2.2, pixel);
    let pilasters = stripe(from_pillar - 1.35, 0.45, pixel);
    let arch_trim = stripe(from_arch_axis, 4.3, pixel);
    let frieze = stripe(y - 12.2, 0.8, pixel);
    let frieze_shadows = stripe(y - 13.4, 0.3, pixel).max(stripe(y - 11.1, 0.15, pixel));
    let stone = MARBLE
        .mix(RED_STONE, pillar_panels)
        .mix(MARBLE * 1.3, pilasters)
        .mix(GOLD * 0.8, arch_trim)
        .mix(GOLD, frieze)
        .mix(SHADOW, 0.7 * frieze_shadows);
    (stone * (0.62 + 0.02 * y)).mix(chapel, stripe(from_arch_axis, 3.8, pixel))
}

/// Returns the colour of the wall at either end of the church: an ordinary wall with a glowing round window high up.
fn end_wall_color(x: f32, y: f32, pixel: f32) -> Rgb {
    let from_window = length(x, y - 17.5);
    wall_color(x, y, pixel)
        .mix(GOLD * 1.2, smoothstep(7.0, 1.0, from_window))
        .mix(rgb(255, 238, 190), stripe(from_window, 2.4, pixel))
}

/// Returns the colour of the church's floor at (`x`, `z`). Each marble tile has an inlaid diamond and circle, and the
/// floor darkens towards the walls.
fn floor_color(x: f32, z: f32, pixel: f32) -> Rgb {
    let tile_x = repeat_offset(x, 4.4);
    let tile_z = repeat_offset(z, 4.4);
    let diamond = stripe(tile_x.abs() + tile_z.abs(), 1.8, pixel);
    let radius = length(tile_x, tile_z);
    let border = stripe(2.2 - tile_x.abs().max(tile_z.abs()), 0.15, pixel);
    let tile = MARBLE
        .mix(rgb(84, 82, 80), diamond)
        .mix(GOLD, stripe(radius, 0.95, pixel))
        .mix(RED_STONE, stripe(radius, 0.8, pixel))
        .mix(RED_STONE, border);
    tile * (0.8 - 0.35 * smoothstep(2.0, HALF_WIDTH, x.abs()))
}
