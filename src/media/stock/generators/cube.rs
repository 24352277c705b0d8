//! Cubemaps painted from a function of direction, which makes them seamless.

use super::paint::{Rgb, layers};
use super::ray::{Vector, dot, normalise};
use super::{basilica, forest, gallery};
use crate::media::{Shape, Texels, Texture};

const BLURRED_SIDE: usize = 64;
/// A blur gathers from this many patches along a face's side, each the mean of `PATCH` by `PATCH` rays.
const PATCHES: usize = 12;
const PATCH: usize = 8;
/// The cosine of the angle at which the blur's weight reaches zero.
const BLUR_REACH: f32 = 0.9;

pub fn forest() -> Texture {
    cube(256, forest::scene())
}

pub fn forest_blurred() -> Texture {
    blurred(forest::scene())
}

pub fn gallery() -> Texture {
    cube(512, gallery::scene())
}

pub fn gallery_blurred() -> Texture {
    blurred(gallery::scene())
}

pub fn basilica() -> Texture {
    cube(256, basilica::scene())
}

pub fn basilica_blurred() -> Texture {
    blurred(basilica::scene())
}

/// The direction through a point of a face, in OpenGL's layout.
fn direction(face: usize, u: f32, v: f32) -> Vector {
    let (s, t) = (2.0 * u - 1.0, 2.0 * v - 1.0);
    normalise(match face {
        0 => [1.0, -t, -s],
        1 => [-1.0, -t, s],
        2 => [s, 1.0, t],
        3 => [s, -1.0, -t],
        4 => [s, -t, 1.0],
        _ => [-s, -t, -1.0],
    })
}

fn cube(side: usize, scene: impl Fn(Vector) -> Rgb + Sync) -> Texture {
    let texels = Texels::Rgba8(layers(side, 6, |face, u, v| scene(direction(face, u, v))));
    Texture {
        shape: Shape::Cube,
        size: [side as u32, side as u32, 6],
        texels,
    }
}

fn blurred(scene: impl Fn(Vector) -> Rgb + Sync) -> Texture {
    let side = PATCHES * PATCH;
    let sharp = layers(side, 6, |face, u, v| scene(direction(face, u, v)));
    let mut colours = vec![Rgb::default(); 6 * PATCHES * PATCHES];
    for (index, texel) in sharp.chunks(4).enumerate() {
        let sum = &mut colours[index / side / PATCH * PATCHES + index % side / PATCH];
        *sum = *sum + Rgb([0, 1, 2].map(|channel| f32::from(texel[channel]) / (PATCH * PATCH) as f32));
    }
    let centre = |index: usize| ((index % PATCHES) as f32 + 0.5) / PATCHES as f32;
    let directions: Vec<_> = (0..colours.len())
        .map(|index| direction(index / (PATCHES * PATCHES), centre(index), centre(index / PATCHES)))
        .collect();
    cube(BLURRED_SIDE, |ray| {
        let (mut sum, mut total) = (Rgb::default(), 0.0);
        for (&towards, &colour) in directions.iter().zip(&colours) {
            let closeness = dot(ray, towards) - BLUR_REACH;
            if closeness > 0.0 {
                // Patches near a corner of the cube cover less of the sphere.
                let solid_angle = towards.into_iter().map(f32::abs).fold(0.0, f32::max).powi(3);
                let weight = closeness * closeness * solid_angle;
                (sum, total) = (sum + colour * weight, total + weight);
            }
        }
        sum * total.recip()
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel;
    use super::*;

    /// The texel that a GPU picks for a direction, by the OpenGL specification's table.
    fn lookup([x, y, z]: Vector, side: usize) -> usize {
        let faces = [
            (x, -z, -y),
            (-x, z, -y),
            (y, x, z),
            (-y, x, -z),
            (z, x, -y),
            (-z, -x, -y),
        ];
        let (face, (major, s, t)) = faces
            .into_iter()
            .enumerate()
            .max_by(|a, b| a.1.0.total_cmp(&b.1.0))
            .unwrap();
        let texel = |t: f32| (((t / major + 1.0) / 2.0 * side as f32) as usize).min(side - 1);
        (face * side + texel(t)) * side + texel(s)
    }

    #[test]
    fn faces_are_oriented_as_in_opengl() {
        for index in 0..6 * 16 {
            let centre = |texel: usize| ((texel % 4) as f32 + 0.5) / 4.0;
            assert_eq!(
                lookup(direction(index / 16, centre(index), centre(index / 4)), 4),
                index
            );
        }
    }

    #[test]
    fn faces_meet_without_seams() {
        for generate in [
            forest,
            forest_blurred,
            gallery,
            gallery_blurred,
            basilica,
            basilica_blurred,
        ] {
            let texture = generate();
            let (green, side) = (channel(&texture, 1), texture.size[0] as usize);
            let half = 0.5 / side as f32;
            for (face, edge) in (0..24).map(|index| (index / 4, index % 4)) {
                let at = |along: usize, depth: f32| {
                    let along = (along as f32 + 0.5) / side as f32;
                    let (u, v) = [
                        (along, depth),
                        (along, 1.0 - depth),
                        (depth, along),
                        (1.0 - depth, along),
                    ][edge];
                    green[lookup(direction(face, u, v), side)]
                };
                let jump = |a, b| (0..side).map(|along| (at(along, a) - at(along, b)).abs()).sum::<f32>() / side as f32;
                let across = jump(half, -half / 2.0);
                // Negative depths reach into the neighbouring face.
                let nearby = [-7.0, -3.0, 1.0, 5.0].map(|depth| jump(depth * half, (depth + 2.0) * half));
                let within = nearby.into_iter().fold(0.0, f32::max);
                assert!(
                    across < 2.0 * within + 2.0,
                    "face {face}, edge {edge}: {across} against {within}"
                );
            }
        }
    }

    #[test]
    fn a_blurred_twin_keeps_each_face_about_as_bright() {
        for (sharp, soft) in [
            (forest(), forest_blurred()),
            (gallery(), gallery_blurred()),
            (basilica(), basilica_blurred()),
        ] {
            let means = |texture: &Texture| -> Vec<f32> {
                let green = channel(texture, 1);
                green
                    .chunks(green.len() / 6)
                    .map(|face| face.iter().sum::<f32>() / face.len() as f32)
                    .collect()
            };
            assert!(
                means(&sharp)
                    .iter()
                    .zip(means(&soft))
                    .all(|(sharp, soft)| (sharp - soft).abs() < 12.0)
            );
        }
    }
}
