//! A sunlit clearing for the "Forest" cubemap: fallen leaves, tree trunks, and a canopy that opens to the sky.

use std::f32::consts::TAU;

use super::fractal_noise::FractalNoise;
use super::hash::random;
use super::paint::{Rgb, gradient, length, rgb, smoothstep, stripe};
use super::ray::{Vector, dot, normalize};

const EYE_HEIGHT: f32 = 1.7;
const TREE_COUNT: i32 = 70;
const RADIANS_PER_TEXEL: f32 = 0.007;
const HAZE: Rgb = rgb(112, 128, 88);
const FOLIAGE_COLORS: [Rgb; 4] = [rgb(16, 26, 12), rgb(56, 80, 30), rgb(112, 138, 52), rgb(188, 200, 104)];
const SOIL_COLORS: [Rgb; 3] = [rgb(42, 32, 22), rgb(102, 82, 54), rgb(160, 132, 84)];

struct Forest {
    /// Low-frequency noise, for clumps of foliage and patches of ground.
    coarse_noise: FractalNoise,
    /// High-frequency noise, for single leaves and for bark.
    fine_noise: FractalNoise,
    /// The trees, with the farthest first, so that nearer trunks are painted over them.
    trees: Vec<Tree>,
    sun_direction: Vector,
}

struct Tree {
    /// The x and z of the horizontal unit vector from the eye to the tree.
    direction: [f32; 2],
    distance: f32,
    radius: f32,
    /// The sideways shift of the trunk for each unit of height.
    lean: f32,
}

/// Returns a function that gives the colour seen in any direction from inside a forest clearing.
pub fn scene() -> impl Fn(Vector) -> Rgb + Sync {
    let forest = Forest {
        coarse_noise: FractalNoise::new(256, [4, 4], 0.6, 320),
        fine_noise: FractalNoise::new(256, [24, 24], 0.85, 321),
        trees: (0..TREE_COUNT).map(Tree::new).collect(),
        sun_direction: normalize([0.45, 0.8, 0.4]),
    };
    move |ray| forest.trace(ray)
}

impl Forest {
    /// Returns the colour that `ray` sees in the forest. It paints the canopy and the sky, then the ground, and then
    /// the tree trunks from far to near.
    fn trace(&self, ray: Vector) -> Rgb {
        let clump = sample_triplanar(&self.coarse_noise, ray);
        let leaf = sample_triplanar(&self.fine_noise, ray);
        let glare = dot(ray, self.sun_direction).max(0.0).powi(12);
        let sky = rgb(226, 236, 244).mix(rgb(150, 188, 238), ray[1]) + rgb(140, 110, 60) * glare;
        let foliage = gradient(&FOLIAGE_COLORS, 0.4 + 0.12 * clump + 0.15 * leaf + 0.3 * glare);
        let canopy_gap = smoothstep(0.0, 0.45, 0.6 * clump - 0.55 * leaf + 2.7 * ray[1] - 1.9);
        let horizon_haze = 0.45 * smoothstep(0.3, 0.0, ray[1]);
        let mut color = foliage.mix(HAZE, horizon_haze).mix(sky, canopy_gap);

        if ray[1] < 0.0 {
            let distance = EYE_HEIGHT / (0.01 - ray[1]);
            let ground = self.ground_color(ray[0] * distance, ray[2] * distance);
            let hazy_ground = ground.mix(HAZE * 0.7, distance / 45.0);
            color = color.mix(hazy_ground, smoothstep(-0.02, -0.06, ray[1] + 0.01 * leaf));
        }

        // Trunks disappear into the leaves as they rise.
        let trunk_visibility = smoothstep(0.85, 0.6, ray[1] + 0.09 * leaf + 0.06 * clump);
        let horizontal_length = length(ray[0], ray[2]).max(1e-3);
        let scaled_ray = ray.map(|component| component / horizontal_length);
        for tree in &self.trees {
            let is_near_ray = scaled_ray[0] * tree.direction[0] + scaled_ray[2] * tree.direction[1] > 0.97;
            if is_near_ray && let Some((bark, coverage)) = tree.trace_trunk(scaled_ray, leaf, &self.fine_noise) {
                color = color.mix(bark, coverage * trunk_visibility);
            }
        }
        color
    }

    /// Returns the colour of the forest floor at (`x`, `z`): fallen leaves with patches of moss, in dappled sunlight.
    fn ground_color(&self, x: f32, z: f32) -> Rgb {
        let litter = self.fine_noise.sample(x * 0.2, z * 0.2);
        let patch = self.coarse_noise.sample(x * 0.06, z * 0.06);
        let soil = gradient(&SOIL_COLORS, 0.5 + 0.18 * litter);
        let moss = rgb(74, 98, 38) * (1.0 + 0.22 * litter);
        let moss_coverage = smoothstep(-0.3, 0.7, patch + 0.4 * litter);
        let sunlight = smoothstep(0.1, 1.1, self.coarse_noise.sample(z * 0.12 + 0.4, x * 0.12));
        soil.mix(moss, moss_coverage) * (0.8 + 0.65 * sunlight)
    }
}

/// Samples 2D `noise` for a direction on the sphere without seams, by blending its projections along the three axes.
fn sample_triplanar(noise: &FractalNoise, [x, y, z]: Vector) -> f32 {
    let weights = normalize([x.powi(4), y.powi(4), z.powi(4)]);
    let projections = [
        noise.sample(y * 0.5, z * 0.5),
        noise.sample(z * 0.5 + 0.3, x * 0.5),
        noise.sample(x * 0.5, y * 0.5 + 0.6),
    ];
    dot(weights, projections)
}

impl Tree {
    /// Places tree number `index`, with a random radius and lean. The trees spiral inwards by about the golden angle,
    /// which spreads them evenly around the eye.
    fn new(index: i32) -> Self {
        let angle = TAU * (index as f32 * 0.382 + 0.06 * random(index, 0, 322));
        Self {
            direction: angle.sin_cos().into(),
            distance: 4.0 + 26.0 * (1.0 - index as f32 / TREE_COUNT as f32),
            radius: 0.14 + 0.24 * random(index, 1, 322),
            lean: 0.12 * (random(index, 2, 322) - 0.5),
        }
    }

    /// Returns the bark colour of this tree's trunk and its coverage of the pixel, or `None` if `ray` misses the trunk.
    ///
    /// `ray` must be scaled to a horizontal length of 1. `leaf` is a noise value that makes the trunk's ends ragged.
    fn trace_trunk(&self, ray: Vector, leaf: f32, bark_noise: &FractalNoise) -> Option<(Rgb, f32)> {
        let height = EYE_HEIGHT + ray[1] * self.distance;
        let from_axis = (ray[0] * self.direction[1] - ray[2] * self.direction[0]) * self.distance - self.lean * height;
        // The trunk tapers upwards, and flares out at its roots.
        let radius = self.radius * (1.0 - 0.025 * height + 0.4 * smoothstep(0.9, -0.3, height));
        let coverage = stripe(from_axis, radius.max(0.0), self.distance * RADIANS_PER_TEXEL);
        if coverage <= 0.0 {
            return None;
        }

        let grain = bark_noise.sample(from_axis * 0.4 + self.distance, height * 0.04);
        let light = 0.95 + 0.4 * (from_axis / radius.max(0.05)) + 0.16 * grain;
        let bark = (rgb(72, 58, 44) * light).mix(HAZE, self.distance / 55.0);
        let bottom_fade = smoothstep(-0.1, 0.15, height + 0.06 * leaf);
        let top_fade = smoothstep(14.0, 9.0, height + 2.0 * leaf);
        Some((bark, coverage * bottom_fade * top_fade))
    }
}
