//! Tileable materials in place of the site's photographs.

use super::field::{Cells, Field, random};
use super::paint::{Rgb, gray_picture, length, picture, ramp, rgb, smooth, split};
use crate::media::Texture;

/// Two smooth fields that push a position about, to bend the straight edges of a pattern.
struct Warp([Field; 2], f32);

impl Warp {
    fn new(cells: usize, reach: f32, seed: u32) -> Self {
        Self([seed, !seed].map(|seed| Field::new(256, [cells; 2], 0.5, seed)), reach)
    }

    #[inline]
    fn apply(&self, u: f32, v: f32) -> (f32, f32) {
        (u + self.1 * self.0[0].at(u, v), v + self.1 * self.0[1].at(u, v))
    }
}

/// Worn, creased hide in grey and brown.
pub fn abstract_1() -> Texture {
    let (warp, creases) = (Warp::new(8, 0.006, 100), Cells::new(26, 101));
    let (stain, grain) = (
        Field::new(512, [4, 4], 0.68, 102),
        Field::new(1024, [32, 32], 0.75, 103),
    );
    picture(1024, |u, v| {
        let (x, y) = warp.apply(u, v);
        let (cell, stain) = (creases.at(x, y), stain.at(u, v));
        let tone = 0.5 + 0.13 * stain + 0.07 * grain.texel(u, v) + 0.08 * (cell.tone - 0.5);
        let crease = smooth(0.18, 0.0, cell.margin) * smooth(2.0, -1.5, stain);
        let light = 1.0 - 0.5 * crease - 0.1 * (cell.offset[0] + cell.offset[1]) + 0.09 * grain.relief(u, v);
        ramp(&[rgb(48, 38, 32), rgb(122, 106, 90), rgb(196, 186, 168)], tone) * light
    })
}

/// Pale marble with dark veins.
pub fn abstract_2() -> Texture {
    let warp = Warp::new(3, 0.03, 110);
    let (veins, cloud) = (Field::new(512, [3, 5], 0.52, 111), Field::new(512, [6, 6], 0.75, 112));
    picture(512, |u, v| {
        let (x, y) = warp.apply(u, v);
        let (vein, cloud) = (veins.at(x, y), cloud.at(x, y));
        ramp(
            &[rgb(96, 92, 90), rgb(168, 162, 154), rgb(222, 218, 208)],
            0.4 + 0.22 * vein.abs() + 0.13 * cloud,
        )
        .mix(rgb(46, 42, 44), smooth(0.2, 0.0, vein.abs()) * (0.6 - 0.2 * cloud))
        .mix(rgb(132, 104, 76), 0.45 * smooth(0.1, 0.0, (vein.abs() - 1.1).abs()))
    })
}

/// Folded mineral bands.
pub fn abstract_3() -> Texture {
    let (folds, bands) = (Field::new(512, [3, 3], 0.4, 120), Field::new(256, [8, 8], 0.8, 121));
    let grain = Field::new(1024, [64, 64], 0.9, 122);
    picture(1024, |u, v| {
        let (fold, grain) = (folds.at(u, v), grain.texel(u, v));
        let tone = 0.5 + 0.2 * bands.at(0.1 * fold, 0.3) + 0.05 * fold + 0.04 * grain;
        ramp(
            &[
                rgb(34, 36, 40),
                rgb(84, 90, 92),
                rgb(128, 120, 104),
                rgb(176, 164, 140),
                rgb(216, 212, 198),
            ],
            tone,
        )
    })
}

/// Furrowed bark.
pub fn organic_1() -> Texture {
    let (warp, furrows) = (Warp::new(6, 0.005, 130), Field::new(512, [14, 3], 0.5, 131));
    let (grain, moss) = (Field::new(1024, [48, 16], 0.8, 132), Field::new(256, [4, 4], 0.7, 133));
    picture(1024, |u, v| {
        let (x, y) = warp.apply(u, v);
        let height = |x| furrows.at(x, y).abs().sqrt();
        let ridge = height(x);
        let light = 1.0 + 0.6 * (height(x + 0.002) - ridge) + 0.13 * grain.relief(u, v);
        ramp(
            &[rgb(28, 18, 12), rgb(112, 80, 52), rgb(182, 156, 120)],
            0.08 + 0.55 * ridge + 0.09 * grain.texel(u, v),
        )
        .mix(rgb(104, 110, 66), 0.5 * ridge * smooth(0.4, 2.0, moss.at(u, v)))
            * light
    })
}

/// Warm, mottled sandstone.
pub fn organic_2() -> Texture {
    let warp = Warp::new(5, 0.016, 140);
    let (mottle, grain) = (
        Field::new(1024, [6, 6], 0.75, 141),
        Field::new(1024, [64, 64], 0.8, 142),
    );
    let colours = [
        rgb(58, 32, 20),
        rgb(134, 84, 46),
        rgb(182, 134, 84),
        rgb(212, 178, 128),
        rgb(236, 220, 188),
    ];
    picture(1024, |u, v| {
        let (x, y) = warp.apply(u, v);
        let pit = smooth(1.5, 2.6, grain.texel(u, v));
        ramp(&colours, 0.5 + 0.17 * mottle.at(x, y) - 0.3 * pit) * (1.0 - 0.07 * grain.relief(u, v))
    })
}

/// Cracked red clay.
pub fn organic_3() -> Texture {
    let (warp, plates) = (Warp::new(6, 0.009, 150), Cells::new(11, 151));
    let grain = Field::new(1024, [8, 8], 0.78, 152);
    picture(1024, |u, v| {
        let (x, y) = warp.apply(u, v);
        let (plate, rough) = (plates.at(x, y), grain.texel(u, v));
        let rim = smooth(0.22, 0.0, plate.margin) * (plate.offset[0] + plate.offset[1]);
        let tone = 0.38 + 0.24 * plate.tone + 0.13 * rough;
        let clay = ramp(&[rgb(62, 32, 22), rgb(140, 88, 58), rgb(206, 168, 126)], tone);
        (clay * (1.0 - 0.5 * rim + 0.2 * grain.relief(u, v)))
            .mix(rgb(30, 18, 14), smooth(0.06, 0.01, plate.margin + 0.012 * rough))
    })
}

/// Coarse granite.
pub fn organic_4() -> Texture {
    let (warp, crystals) = (Warp::new(24, 0.004, 160), Cells::new(56, 161));
    let grain = Field::new(1024, [6, 6], 0.9, 162);
    let minerals = [
        rgb(36, 34, 32),
        rgb(96, 90, 78),
        rgb(150, 112, 88),
        rgb(142, 136, 116),
        rgb(208, 196, 174),
    ];
    picture(1024, |u, v| {
        let (x, y) = warp.apply(u, v);
        let crystal = crystals.at(x, y);
        let light = 0.75 + 0.27 * smooth(0.0, 0.2, crystal.margin) + 0.1 * grain.relief(u, v);
        ramp(&minerals, 0.12 + 0.8 * crystal.tone + 0.12 * grain.texel(u, v)) * light
    })
}

pub fn lichen() -> Texture {
    let (rock, growth) = (Field::new(1024, [5, 5], 0.72, 170), Field::new(512, [7, 7], 0.68, 171));
    let lobes = Cells::new(90, 172);
    picture(1024, |u, v| {
        let (lobe, growth, height) = (lobes.at(u, v), growth.at(u, v), rock.texel(u, v));
        let (fringe, crust) = (0.5 * (0.4 - lobe.distance), 0.72 + 0.36 * smooth(0.0, 0.3, lobe.margin));
        let green = ramp(
            &[rgb(88, 98, 52), rgb(148, 148, 72), rgb(200, 180, 84)],
            0.35 * growth + 0.3 * lobe.tone - 0.1,
        );
        ramp(
            &[rgb(34, 32, 28), rgb(86, 80, 68), rgb(140, 132, 116)],
            0.5 + 0.15 * height,
        )
        .mix(green * crust, smooth(0.25, 0.5, growth + fringe))
        .mix(rgb(184, 190, 170) * crust, smooth(1.05, 1.3, fringe - growth))
            * (1.0 + 0.35 * rock.relief(u, v))
    })
}

/// Shaders mostly read this as a height, so the stones are domes with no lighting.
pub fn pebbles() -> Texture {
    let (warp, grain) = (Warp::new(8, 0.004, 180), Field::new(512, [32, 32], 0.8, 181));
    let beds = [(Cells::new(15, 182), 1.0), (Cells::new(31, 183), 0.5)];
    gray_picture(512, |u, v| {
        let (x, y) = warp.apply(u, v);
        let stone = |(cells, size): &(Cells, f32)| {
            let cell = cells.at(x, y);
            let dome = (1.0 - (cell.distance / 0.62).powi(2)).max(0.0) * smooth(0.02, 0.4, cell.margin);
            dome.sqrt() * size * (135.0 + 95.0 * cell.tone)
        };
        (16.0 + stone(&beds[0]).max(stone(&beds[1]))) * (1.0 + 0.04 * grain.texel(u, v))
    })
}

pub fn rock_tiles() -> Texture {
    const COURSES: f32 = 7.0;
    let (warp, rock) = (Warp::new(8, 0.003, 190), Field::new(512, [8, 8], 0.72, 191));
    picture(512, |u, v| {
        let (x, y) = warp.apply(u, v);
        let (course, down) = split(split(y + 0.07).1 * COURSES);
        let blocks = (4.0 + 3.0 * random(course, 0, 192)).floor();
        let (block, across) = split(split(x + random(course, 1, 192)).1 * blocks);
        let (tone, warmth) = (random(block, course, 193), random(block, course, 194));
        // How far the point is into the block's rounded border, on each axis.
        let border = |t: f32, count: f32| (1.0 - t.min(1.0 - t) / count / 0.022).max(0.0);
        let (side, end) = (border(across, blocks), border(down, COURSES));
        let bevel = side * (0.5 - across).signum() + end * (0.5 - down).signum();
        let height = rock.texel(u + tone, v + warmth);
        let light = 0.78 + 0.4 * tone + 0.1 * height + 0.25 * rock.relief(u + tone, v + warmth) + 0.25 * bevel;
        (rgb(132, 126, 116).mix(rgb(156, 128, 94), warmth) * light).mix(
            rgb(46, 40, 34) * (1.0 + 0.2 * height),
            smooth(0.6, 0.9, length(side, end) - 0.05 * height),
        )
    })
}

pub fn rusty_metal() -> Texture {
    let (patches, scale) = (Field::new(512, [4, 4], 0.72, 200), Field::new(512, [16, 16], 0.85, 201));
    let streaks = Field::new(512, [24, 2], 0.75, 202);
    picture(512, |u, v| {
        let (patch, streak) = (patches.texel(u, v), streaks.texel(u, v));
        let metal =
            (rgb(128, 122, 108) * (1.0 + 0.06 * streak)).mix(rgb(150, 104, 60), 0.75 + 0.35 * patch + 0.15 * streak);
        let tone = 0.68 - 0.17 * patch + 0.14 * scale.texel(u, v);
        let rust = ramp(&[rgb(48, 28, 22), rgb(108, 60, 34), rgb(166, 98, 46)], tone);
        metal.mix(
            rust * (1.0 + 0.1 * scale.relief(u, v)),
            smooth(-0.4, 0.1, patch + 0.2 * scale.texel(u, v)),
        )
    })
}

pub fn stars() -> Texture {
    let (nebula, dust) = (Field::new(512, [3, 3], 0.65, 210), Field::new(512, [5, 5], 0.6, 211));
    let populations = [(110, 0.55, 130.0), (40, 0.8, 300.0), (9, 1.5, 420.0)].map(|(count, radius, peak)| {
        (
            Cells::new(count, 212 + count as u32),
            512.0 / count as f32 / radius,
            peak,
        )
    });
    picture(512, |u, v| {
        let glow = smooth(-1.5, 3.0, nebula.texel(u, v));
        let sky = rgb(6, 7, 12) + rgb(30, 42, 70).mix(rgb(62, 42, 52), 0.4 + 0.3 * dust.texel(u, v)) * glow;
        populations.iter().fold(sky, |sky, (cells, sharpness, peak)| {
            let star = cells.at(u, v);
            let tint = Rgb([0.72, 0.84, 1.0]).mix(Rgb([1.0, 0.86, 0.68]), split(star.tone * 37.0).1);
            sky + tint * (peak * star.tone.powi(3) / (1.0 + 0.5 * (star.distance * sharpness).powi(2)).powi(3))
        })
    })
}

pub fn wood() -> Texture {
    const RINGS: f32 = 22.0;
    let (figure, fibres) = (Field::new(512, [1, 4], 0.35, 220), Field::new(1024, [2, 16], 0.9, 221));
    let pores = Field::new(1024, [32, 256], 0.8, 222);
    picture(1024, |u, v| {
        let figure = figure.at(u, v);
        let fibre = fibres.at(u, v + 0.012 * figure);
        let ring = split(v * RINGS + 1.1 * figure + 0.06 * fibre).1;
        let late_wood = smooth(0.25, 0.88, ring) * smooth(1.0, 0.88, ring);
        let tone = 0.6 - 0.22 * late_wood + 0.09 * fibre + 0.04 * figure - 0.16 * smooth(0.8, 2.4, pores.texel(u, v));
        ramp(&[rgb(64, 32, 16), rgb(138, 84, 42), rgb(196, 142, 86)], tone)
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel;
    use super::*;

    #[test]
    fn surfaces_tile_and_have_contrast() {
        let abstracts = [
            abstract_1, abstract_2, abstract_3, organic_1, organic_2, organic_3, organic_4,
        ];
        let materials = [lichen, pebbles, rock_tiles, rusty_metal, stars, wood];
        for (index, generate) in abstracts.into_iter().chain(materials).enumerate() {
            let texture = generate();
            let (red, side) = (channel(&texture, 0), texture.size[0] as usize);
            for (along, across) in [(1, side), (side, 1)] {
                let jump = |a: usize, b: usize| -> f32 {
                    (0..side)
                        .map(|t| (red[t * along + a * across] - red[t * along + b * across]).abs())
                        .sum()
                };
                let roughest = (1..side).map(|line| jump(line - 1, line)).fold(0.0, f32::max);
                assert!(jump(side - 1, 0) < 1.1 * roughest, "surface {index} has a seam");
                assert!(jump(0, side / 2) > 4.0 * side as f32, "surface {index} is flat");
            }
        }
    }
}
