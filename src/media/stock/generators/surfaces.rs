//! Tileable procedural materials, as placeholders for Shadertoy's photographic textures.

use super::fractal_noise::FractalNoise;
use super::hash::random;
use super::paint::{Rgb, floor_and_fract, fract, gradient, length, paint_gray, paint_rgba, rgb, smoothstep};
use super::voronoi::Voronoi;
use crate::media::Texture;

/// A domain warp: it displaces texture coordinates by smooth noise, to bend the straight edges of a pattern.
struct Warp {
    u_noise: FractalNoise,
    v_noise: FractalNoise,
    strength: f32,
}

impl Warp {
    /// Creates a domain warp whose noise has `base_cells` cells along each side. `strength` is the typical
    /// displacement.
    fn new(base_cells: usize, strength: f32, seed: u32) -> Self {
        Self {
            u_noise: FractalNoise::new(256, [base_cells; 2], 0.5, seed),
            v_noise: FractalNoise::new(256, [base_cells; 2], 0.5, !seed),
            strength,
        }
    }

    /// Returns the texture coordinates (`u`, `v`) displaced by the noise.
    #[inline]
    fn apply(&self, u: f32, v: f32) -> [f32; 2] {
        [
            u + self.strength * self.u_noise.sample(u, v),
            v + self.strength * self.v_noise.sample(u, v),
        ]
    }
}

/// Generates the placeholder for the stock texture "abstract-1": worn, creased leather in gray and brown.
pub fn abstract_1() -> Texture {
    let warp = Warp::new(8, 0.006, 100);
    let creases = Voronoi::new(26, 101);
    let stains = FractalNoise::new(512, [4, 4], 0.68, 102);
    let grain = FractalNoise::new(1024, [32, 32], 0.75, 103);
    let colors = [rgb(48, 38, 32), rgb(122, 106, 90), rgb(196, 186, 168)];
    paint_rgba(1024, |u, v| {
        let [x, y] = warp.apply(u, v);
        let cell = creases.sample(x, y);
        let stain = stains.sample(u, v);
        let tone = 0.5 + 0.13 * stain + 0.07 * grain.sample_nearest(u, v) + 0.08 * (cell.random - 0.5);
        let crease = smoothstep(0.18, 0.0, cell.border_distance) * smoothstep(2.0, -1.5, stain);
        let light = 1.0 - 0.5 * crease - 0.1 * (cell.offset[0] + cell.offset[1]) + 0.09 * grain.bump_light(u, v);
        gradient(&colors, tone) * light
    })
}

/// Generates the placeholder for the stock texture "abstract-2": pale marble with dark veins and thinner brown ones.
pub fn abstract_2() -> Texture {
    let warp = Warp::new(3, 0.03, 110);
    let veins = FractalNoise::new(512, [3, 5], 0.52, 111);
    let clouds = FractalNoise::new(512, [6, 6], 0.75, 112);
    let colors = [rgb(96, 92, 90), rgb(168, 162, 154), rgb(222, 218, 208)];
    paint_rgba(512, |u, v| {
        let [x, y] = warp.apply(u, v);
        let from_vein = veins.sample(x, y).abs();
        let cloud = clouds.sample(x, y);
        let dark_vein = smoothstep(0.2, 0.0, from_vein) * (0.6 - 0.2 * cloud);
        let brown_vein = 0.45 * smoothstep(0.1, 0.0, (from_vein - 1.1).abs());
        gradient(&colors, 0.4 + 0.22 * from_vein + 0.13 * cloud)
            .mix(rgb(46, 42, 44), dark_vein)
            .mix(rgb(132, 104, 76), brown_vein)
    })
}

/// Generates the placeholder for the stock texture "abstract-3": folded bands of mineral, which follow the contour
/// lines of smooth noise.
pub fn abstract_3() -> Texture {
    let folds = FractalNoise::new(512, [3, 3], 0.4, 120);
    let bands = FractalNoise::new(256, [8, 8], 0.8, 121);
    let grain = FractalNoise::new(1024, [64, 64], 0.9, 122);
    let colors = [
        rgb(34, 36, 40),
        rgb(84, 90, 92),
        rgb(128, 120, 104),
        rgb(176, 164, 140),
        rgb(216, 212, 198),
    ];
    paint_rgba(1024, |u, v| {
        let fold = folds.sample(u, v);
        let tone = 0.5 + 0.2 * bands.sample(0.1 * fold, 0.3) + 0.05 * fold + 0.04 * grain.sample_nearest(u, v);
        gradient(&colors, tone)
    })
}

/// Generates the placeholder for the stock texture "organic-1": furrowed tree bark, with moss on its ridges.
pub fn organic_1() -> Texture {
    let warp = Warp::new(6, 0.005, 130);
    let furrows = FractalNoise::new(512, [14, 3], 0.5, 131);
    let grain = FractalNoise::new(1024, [48, 16], 0.8, 132);
    let moss = FractalNoise::new(256, [4, 4], 0.7, 133);
    let colors = [rgb(28, 18, 12), rgb(112, 80, 52), rgb(182, 156, 120)];
    paint_rgba(1024, |u, v| {
        let [x, y] = warp.apply(u, v);
        let height_at = |x| furrows.sample(x, y).abs().sqrt();
        let height = height_at(x);
        let light = 1.0 + 0.6 * (height_at(x + 0.002) - height) + 0.13 * grain.bump_light(u, v);
        let bark = gradient(&colors, 0.08 + 0.55 * height + 0.09 * grain.sample_nearest(u, v));
        let moss_coverage = 0.5 * height * smoothstep(0.4, 2.0, moss.sample(u, v));
        bark.mix(rgb(104, 110, 66), moss_coverage) * light
    })
}

/// Generates the placeholder for the stock texture "organic-2": warm, mottled sandstone with small dark pits.
pub fn organic_2() -> Texture {
    let warp = Warp::new(5, 0.016, 140);
    let mottle = FractalNoise::new(1024, [6, 6], 0.75, 141);
    let grain = FractalNoise::new(1024, [64, 64], 0.8, 142);
    let colors = [
        rgb(58, 32, 20),
        rgb(134, 84, 46),
        rgb(182, 134, 84),
        rgb(212, 178, 128),
        rgb(236, 220, 188),
    ];
    paint_rgba(1024, |u, v| {
        let [x, y] = warp.apply(u, v);
        let pit = smoothstep(1.5, 2.6, grain.sample_nearest(u, v));
        let tone = 0.5 + 0.17 * mottle.sample(x, y) - 0.3 * pit;
        gradient(&colors, tone) * (1.0 - 0.07 * grain.bump_light(u, v))
    })
}

/// Generates the placeholder for the stock texture "organic-3": dried red clay, cracked into plates.
pub fn organic_3() -> Texture {
    let warp = Warp::new(6, 0.009, 150);
    let plates = Voronoi::new(11, 151);
    let grain = FractalNoise::new(1024, [8, 8], 0.78, 152);
    let colors = [rgb(62, 32, 22), rgb(140, 88, 58), rgb(206, 168, 126)];
    paint_rgba(1024, |u, v| {
        let [x, y] = warp.apply(u, v);
        let plate = plates.sample(x, y);
        let roughness = grain.sample_nearest(u, v);
        let rim_shadow = smoothstep(0.22, 0.0, plate.border_distance) * (plate.offset[0] + plate.offset[1]);
        let light = 1.0 - 0.5 * rim_shadow + 0.2 * grain.bump_light(u, v);
        let clay = gradient(&colors, 0.38 + 0.24 * plate.random + 0.13 * roughness);
        let crack = smoothstep(0.06, 0.01, plate.border_distance + 0.012 * roughness);
        (clay * light).mix(rgb(30, 18, 14), crack)
    })
}

/// Generates the placeholder for the stock texture "organic-4": coarse granite, whose crystals are Voronoi cells.
pub fn organic_4() -> Texture {
    let warp = Warp::new(24, 0.004, 160);
    let crystals = Voronoi::new(56, 161);
    let grain = FractalNoise::new(1024, [6, 6], 0.9, 162);
    let colors = [
        rgb(36, 34, 32),
        rgb(96, 90, 78),
        rgb(150, 112, 88),
        rgb(142, 136, 116),
        rgb(208, 196, 174),
    ];
    paint_rgba(1024, |u, v| {
        let [x, y] = warp.apply(u, v);
        let crystal = crystals.sample(x, y);
        let light = 0.75 + 0.27 * smoothstep(0.0, 0.2, crystal.border_distance) + 0.1 * grain.bump_light(u, v);
        gradient(&colors, 0.12 + 0.8 * crystal.random + 0.12 * grain.sample_nearest(u, v)) * light
    })
}

/// Generates the placeholder for the stock texture "lichen": dark rock with patches of green and of pale gray lichen.
pub fn lichen() -> Texture {
    let rock = FractalNoise::new(1024, [5, 5], 0.72, 170);
    let patches = FractalNoise::new(512, [7, 7], 0.68, 171);
    let lobes = Voronoi::new(90, 172);
    let rock_colors = [rgb(34, 32, 28), rgb(86, 80, 68), rgb(140, 132, 116)];
    let lichen_colors = [rgb(88, 98, 52), rgb(148, 148, 72), rgb(200, 180, 84)];
    paint_rgba(1024, |u, v| {
        let lobe = lobes.sample(u, v);
        let patch = patches.sample(u, v);
        // The lobes give the patches scalloped edges, and dark lines between them.
        let fringe = 0.5 * (0.4 - lobe.distance);
        let lobe_light = 0.72 + 0.36 * smoothstep(0.0, 0.3, lobe.border_distance);
        let green = gradient(&lichen_colors, 0.35 * patch + 0.3 * lobe.random - 0.1);
        let color = gradient(&rock_colors, 0.5 + 0.15 * rock.sample_nearest(u, v))
            .mix(green * lobe_light, smoothstep(0.25, 0.5, patch + fringe))
            .mix(rgb(184, 190, 170) * lobe_light, smoothstep(1.05, 1.3, fringe - patch));
        color * (1.0 + 0.35 * rock.bump_light(u, v))
    })
}

/// Generates the placeholder for the gray stock texture "pebbles", with a layer of large and a layer of small stones.
/// Shaders mostly read it as a height map, so the stones are domes with no lighting.
pub fn pebbles() -> Texture {
    let warp = Warp::new(8, 0.004, 180);
    let grain = FractalNoise::new(512, [32, 32], 0.8, 181);
    let large_stones = Voronoi::new(15, 182);
    let small_stones = Voronoi::new(31, 183);
    paint_gray(512, |u, v| {
        let [x, y] = warp.apply(u, v);
        let stone_height = |stones: &Voronoi, scale: f32| {
            let cell = stones.sample(x, y);
            let dome = (1.0 - (cell.distance / 0.62).powi(2)).max(0.0) * smoothstep(0.02, 0.4, cell.border_distance);
            dome.sqrt() * scale * (135.0 + 95.0 * cell.random)
        };
        let height = stone_height(&large_stones, 1.0).max(stone_height(&small_stones, 0.5));
        (16.0 + height) * (1.0 + 0.04 * grain.sample_nearest(u, v))
    })
}

/// Generates the placeholder for the stock texture "rock-tiles": rows of bevelled stone blocks with dark mortar.
pub fn rock_tiles() -> Texture {
    const ROW_COUNT: f32 = 7.0;
    const BEVEL_WIDTH: f32 = 0.022;
    let warp = Warp::new(8, 0.003, 190);
    let rock = FractalNoise::new(512, [8, 8], 0.72, 191);
    paint_rgba(512, |u, v| {
        // Each row has its own number of blocks and its own horizontal shift.
        let [x, y] = warp.apply(u, v);
        let (row, block_y) = floor_and_fract(fract(y + 0.07) * ROW_COUNT);
        let blocks_in_row = (4.0 + 3.0 * random(row, 0, 192)).floor();
        let (block, block_x) = floor_and_fract(fract(x + random(row, 1, 192)) * blocks_in_row);
        let tone = random(block, row, 193);
        let warmth = random(block, row, 194);

        // The depth into the bevel is 0 on the block's face, and 1 at its edge.
        let bevel_depth = |t: f32, count: f32| (1.0 - t.min(1.0 - t) / count / BEVEL_WIDTH).max(0.0);
        let bevel_x = bevel_depth(block_x, blocks_in_row);
        let bevel_y = bevel_depth(block_y, ROW_COUNT);
        let bevel_light = bevel_x * (0.5 - block_x).signum() + bevel_y * (0.5 - block_y).signum();

        // Each block takes its grain from a different part of the noise.
        let height = rock.sample_nearest(u + tone, v + warmth);
        let bump_light = rock.bump_light(u + tone, v + warmth);
        let light = 0.78 + 0.4 * tone + 0.1 * height + 0.25 * bump_light + 0.25 * bevel_light;
        let stone = rgb(132, 126, 116).mix(rgb(156, 128, 94), warmth) * light;
        let mortar = rgb(46, 40, 34) * (1.0 + 0.2 * height);
        stone.mix(mortar, smoothstep(0.6, 0.9, length(bevel_x, bevel_y) - 0.05 * height))
    })
}

/// Generates the placeholder for the stock texture "rusty-metal": streaked sheet metal with patches of flaking rust.
pub fn rusty_metal() -> Texture {
    let patches = FractalNoise::new(512, [4, 4], 0.72, 200);
    let flakes = FractalNoise::new(512, [16, 16], 0.85, 201);
    let streaks = FractalNoise::new(512, [24, 2], 0.75, 202);
    let rust_colors = [rgb(48, 28, 22), rgb(108, 60, 34), rgb(166, 98, 46)];
    paint_rgba(512, |u, v| {
        let patch = patches.sample_nearest(u, v);
        let streak = streaks.sample_nearest(u, v);
        let flake = flakes.sample_nearest(u, v);
        let bare_metal = rgb(128, 122, 108) * (1.0 + 0.06 * streak);
        let stained_metal = bare_metal.mix(rgb(150, 104, 60), 0.75 + 0.35 * patch + 0.15 * streak);
        let rust = gradient(&rust_colors, 0.68 - 0.17 * patch + 0.14 * flake) * (1.0 + 0.1 * flakes.bump_light(u, v));
        stained_metal.mix(rust, smoothstep(-0.4, 0.1, patch + 0.2 * flake))
    })
}

/// Stars of one size, with one star at each site of a Voronoi pattern.
struct StarLayer {
    positions: Voronoi,
    /// The number of star radii in one grid square of the pattern.
    radii_per_square: f32,
    peak_brightness: f32,
}

impl StarLayer {
    /// Creates `grid_size` by `grid_size` stars for a texture of 512 texels a side. `radius` is in texels.
    fn new(grid_size: usize, radius: f32, peak_brightness: f32) -> Self {
        Self {
            positions: Voronoi::new(grid_size, 212 + grid_size as u32),
            radii_per_square: 512.0 / grid_size as f32 / radius,
            peak_brightness,
        }
    }

    /// Returns the light that the nearest star adds at (`u`, `v`). Each star has a random brightness, and a random tint
    /// from blue to orange.
    #[inline]
    fn light(&self, u: f32, v: f32) -> Rgb {
        let star = self.positions.sample(u, v);
        let tint = Rgb([0.72, 0.84, 1.0]).mix(Rgb([1.0, 0.86, 0.68]), fract(star.random * 37.0));
        let falloff = (1.0 + 0.5 * (star.distance * self.radii_per_square).powi(2)).powi(3);
        tint * (self.peak_brightness * star.random.powi(3) / falloff)
    }
}

/// Generates the placeholder for the stock texture "stars": a night sky with a faint nebula and three sizes of stars.
pub fn stars() -> Texture {
    let nebula = FractalNoise::new(512, [3, 3], 0.65, 210);
    let dust = FractalNoise::new(512, [5, 5], 0.6, 211);
    let layers = [
        StarLayer::new(110, 0.55, 130.0),
        StarLayer::new(40, 0.8, 300.0),
        StarLayer::new(9, 1.5, 420.0),
    ];
    paint_rgba(512, |u, v| {
        let glow = smoothstep(-1.5, 3.0, nebula.sample_nearest(u, v));
        let nebula_color = rgb(30, 42, 70).mix(rgb(62, 42, 52), 0.4 + 0.3 * dust.sample_nearest(u, v));
        let mut color = rgb(6, 7, 12) + nebula_color * glow;
        for layer in &layers {
            color = color + layer.light(u, v);
        }
        color
    })
}

/// Generates the placeholder for the stock texture "wood": a plank with wavy horizontal growth rings, fibres and pores.
pub fn wood() -> Texture {
    const RING_COUNT: f32 = 22.0;
    let waves = FractalNoise::new(512, [1, 4], 0.35, 220);
    let fibers = FractalNoise::new(1024, [2, 16], 0.9, 221);
    let pores = FractalNoise::new(1024, [32, 256], 0.8, 222);
    let colors = [rgb(64, 32, 16), rgb(138, 84, 42), rgb(196, 142, 86)];
    paint_rgba(1024, |u, v| {
        let wave = waves.sample(u, v);
        let fiber = fibers.sample(u, v + 0.012 * wave);
        let ring_phase = fract(v * RING_COUNT + 1.1 * wave + 0.06 * fiber);
        let dark_band = smoothstep(0.25, 0.88, ring_phase) * smoothstep(1.0, 0.88, ring_phase);
        let pore = smoothstep(0.8, 2.4, pores.sample_nearest(u, v));
        gradient(
            &colors,
            0.6 - 0.22 * dark_band + 0.09 * fiber + 0.04 * wave - 0.16 * pore,
        )
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel_values;
    use super::*;

    #[test]
    fn surfaces_tile_and_have_contrast() {
        let abstracts = [
            abstract_1, abstract_2, abstract_3, organic_1, organic_2, organic_3, organic_4,
        ];
        let materials = [lichen, pebbles, rock_tiles, rusty_metal, stars, wood];
        for (index, generate) in abstracts.into_iter().chain(materials).enumerate() {
            let texture = generate();
            let red = channel_values(&texture, 0);
            let side = texture.size[0] as usize;
            // The first pair of strides compares rows, and the second compares columns.
            for (along, across) in [(1, side), (side, 1)] {
                let line_difference = |a: usize, b: usize| -> f32 {
                    (0..side)
                        .map(|t| (red[t * along + a * across] - red[t * along + b * across]).abs())
                        .sum()
                };
                let roughest = (1..side)
                    .map(|line| line_difference(line - 1, line))
                    .fold(0.0, f32::max);
                assert!(
                    line_difference(side - 1, 0) < 1.1 * roughest,
                    "surface {index} has a seam"
                );
                assert!(
                    line_difference(0, side / 2) > 4.0 * side as f32,
                    "surface {index} is flat"
                );
            }
        }
    }
}
