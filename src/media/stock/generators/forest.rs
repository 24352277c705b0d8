//! A sunlit clearing: leaf litter, trunks and a canopy that opens to the sky.

use std::f32::consts::TAU;

use super::field::{Field, random};
use super::paint::{Rgb, length, ramp, rgb, smooth, stripe};
use super::ray::{Vector, dot, normalise};

const EYE: f32 = 1.7;
const TREES: i32 = 70;
/// Radians across a texel.
const PIXEL: f32 = 0.007;
const HAZE: Rgb = rgb(112, 128, 88);

struct Tree {
    /// The horizontal unit vector towards it.
    bearing: [f32; 2],
    distance: f32,
    radius: f32,
    lean: f32,
}

pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let (masses, leaves) = (Field::new(256, [4, 4], 0.6, 320), Field::new(256, [24, 24], 0.85, 321));
    // Farthest first, so that nearer trunks paint over them.
    let trees: Vec<_> = (0..TREES)
        .map(|index| Tree {
            bearing: (TAU * (index as f32 * 0.382 + 0.06 * random(index, 0, 322)))
                .sin_cos()
                .into(),
            distance: 4.0 + 26.0 * (1.0 - index as f32 / TREES as f32),
            radius: 0.14 + 0.24 * random(index, 1, 322),
            lean: 0.12 * (random(index, 2, 322) - 0.5),
        })
        .collect();
    let sun = normalise([0.45, 0.8, 0.4]);
    move |ray| {
        let (mass, leaf) = (around(&masses, ray), around(&leaves, ray));
        let glare = dot(ray, sun).max(0.0).powi(12);
        let sky = rgb(226, 236, 244).mix(rgb(150, 188, 238), ray[1]) + rgb(140, 110, 60) * glare;
        let greens = [rgb(16, 26, 12), rgb(56, 80, 30), rgb(112, 138, 52), rgb(188, 200, 104)];
        let foliage = ramp(&greens, 0.4 + 0.12 * mass + 0.15 * leaf + 0.3 * glare);
        let gap = smooth(0.0, 0.45, 0.6 * mass - 0.55 * leaf + 2.7 * ray[1] - 1.9);
        let mut colour = foliage.mix(HAZE, 0.45 * smooth(0.3, 0.0, ray[1])).mix(sky, gap);
        if ray[1] < 0.0 {
            let distance = EYE / (0.01 - ray[1]);
            let floor = ground(&masses, &leaves, ray[0] * distance, ray[2] * distance).mix(HAZE * 0.7, distance / 45.0);
            colour = colour.mix(floor, smooth(-0.02, -0.06, ray[1] + 0.01 * leaf));
        }
        // Trunks vanish into the leaves as they rise.
        let visible = smooth(0.85, 0.6, ray[1] + 0.09 * leaf + 0.06 * mass);
        let flat = length(ray[0], ray[2]).max(1e-3);
        let level = [ray[0] / flat, ray[1] / flat, ray[2] / flat];
        for tree in trees
            .iter()
            .filter(|tree| level[0] * tree.bearing[0] + level[2] * tree.bearing[1] > 0.97)
        {
            if let Some((bark, cover)) = tree.trunk(level, leaf, &leaves) {
                colour = colour.mix(bark, cover * visible);
            }
        }
        colour
    }
}

/// A flat field wrapped onto the sphere by blending its projections along the three axes.
fn around(field: &Field, [x, y, z]: Vector) -> f32 {
    let weights = normalise([x.powi(4), y.powi(4), z.powi(4)]);
    dot(
        weights,
        [
            field.at(y * 0.5, z * 0.5),
            field.at(z * 0.5 + 0.3, x * 0.5),
            field.at(x * 0.5, y * 0.5 + 0.6),
        ],
    )
}

fn ground(masses: &Field, leaves: &Field, x: f32, z: f32) -> Rgb {
    let (litter, patch) = (leaves.at(x * 0.2, z * 0.2), masses.at(x * 0.06, z * 0.06));
    let soil = ramp(
        &[rgb(42, 32, 22), rgb(102, 82, 54), rgb(160, 132, 84)],
        0.5 + 0.18 * litter,
    );
    let sunlight = smooth(0.1, 1.1, masses.at(z * 0.12 + 0.4, x * 0.12));
    soil.mix(
        rgb(74, 98, 38) * (1.0 + 0.22 * litter),
        smooth(-0.3, 0.7, patch + 0.4 * litter),
    ) * (0.8 + 0.65 * sunlight)
}

impl Tree {
    /// The bark's colour and coverage, for a ray scaled to unit horizontal length.
    fn trunk(&self, ray: Vector, leaf: f32, grain: &Field) -> Option<(Rgb, f32)> {
        let height = EYE + ray[1] * self.distance;
        let offset = (ray[0] * self.bearing[1] - ray[2] * self.bearing[0]) * self.distance - self.lean * height;
        let radius = self.radius * (1.0 - 0.025 * height + 0.4 * smooth(0.9, -0.3, height));
        let cover = stripe(offset, radius.max(0.0), self.distance * PIXEL);
        (cover > 0.0).then(|| {
            let light =
                0.95 + 0.4 * (offset / radius.max(0.05)) + 0.16 * grain.at(offset * 0.4 + self.distance, height * 0.04);
            let bark = (rgb(72, 58, 44) * light).mix(HAZE, self.distance / 55.0);
            (
                bark,
                cover * smooth(-0.1, 0.15, height + 0.06 * leaf) * smooth(14.0, 9.0, height + 2.0 * leaf),
            )
        })
    }
}
