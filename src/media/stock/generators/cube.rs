//! Placeholders for Shadertoy's cubemaps. Each is painted from a function of direction, which makes it seamless.

use super::paint::{Rgb, paint_layers};
use super::ray::{Vector, dot, normalize};
use super::{basilica, courtyard, forest};
use crate::media::{Shape, Texels, Texture};

const FACE_COUNT: usize = 6;
const BLURRED_SIDE: usize = 64;
/// The number of patches along each side to which a face is reduced before it is blurred.
const PATCHES_PER_SIDE: usize = 12;
/// Each patch is the mean of this many rays along each of its sides.
const RAYS_PER_PATCH_SIDE: usize = 8;
/// The cosine of the angle at which the blur's weight reaches zero.
const BLUR_CUTOFF_COSINE: f32 = 0.9;

/// Generates the placeholder for the "forest" cubemap.
pub fn forest() -> Texture {
    paint_cubemap(256, forest::scene())
}

/// Generates the placeholder for the "forest-blurred" cubemap.
pub fn forest_blurred() -> Texture {
    paint_blurred_cubemap(forest::scene())
}

/// Generates the placeholder for the "uffizi" cubemap.
pub fn courtyard() -> Texture {
    paint_cubemap(512, courtyard::scene())
}

/// Generates the placeholder for the "uffizi-blurred" cubemap.
pub fn courtyard_blurred() -> Texture {
    paint_blurred_cubemap(courtyard::scene())
}

/// Generates the placeholder for the "st-peters" cubemap.
pub fn basilica() -> Texture {
    paint_cubemap(256, basilica::scene())
}

/// Generates the placeholder for the "st-peters-blurred" cubemap.
pub fn basilica_blurred() -> Texture {
    paint_blurred_cubemap(basilica::scene())
}

/// Returns the unit vector through the point (`u`, `v`) of a cubemap `face`, in OpenGL's layout.
fn face_direction(face: usize, u: f32, v: f32) -> Vector {
    let s = 2.0 * u - 1.0;
    let t = 2.0 * v - 1.0;
    normalize(match face {
        0 => [1.0, -t, -s],
        1 => [-1.0, -t, s],
        2 => [s, 1.0, t],
        3 => [s, -1.0, -t],
        4 => [s, -t, 1.0],
        _ => [-s, -t, -1.0],
    })
}

/// Paints a cubemap whose faces are `side` texels wide, by asking `scene` for the colour in each texel's direction.
fn paint_cubemap(side: usize, scene: impl Fn(Vector) -> Rgb + Sync) -> Texture {
    let bytes = paint_layers(side, FACE_COUNT, |face, u, v| scene(face_direction(face, u, v)));
    Texture {
        shape: Shape::Cube,
        size: [side as u32, side as u32, FACE_COUNT as u32],
        texels: Texels::Rgba8(bytes),
    }
}

/// A small square of a cubemap's face, reduced to one colour.
struct Patch {
    direction: Vector,
    color: Rgb,
}

/// Paints a small, blurred cubemap of `scene`. Each texel is a weighted mean of the scene's patches within about 25
/// degrees of its direction.
fn paint_blurred_cubemap(scene: impl Fn(Vector) -> Rgb + Sync) -> Texture {
    let patches = reduce_to_patches(scene);
    paint_cubemap(BLURRED_SIDE, |ray| {
        let mut weighted_sum = Rgb::default();
        let mut total_weight = 0.0;
        for patch in &patches {
            let closeness = dot(ray, patch.direction) - BLUR_CUTOFF_COSINE;
            if closeness > 0.0 {
                // Patches near a corner of the cube cover less of the sphere.
                let solid_angle = patch.direction.into_iter().map(f32::abs).fold(0.0, f32::max).powi(3);
                let weight = closeness * closeness * solid_angle;
                weighted_sum = weighted_sum + patch.color * weight;
                total_weight += weight;
            }
        }
        weighted_sum * f32::recip(total_weight)
    })
}

/// Renders `scene` to a cubemap, and averages each face down to a coarse grid of patches.
fn reduce_to_patches(scene: impl Fn(Vector) -> Rgb + Sync) -> Vec<Patch> {
    let patch_center = |index: usize| (index as f32 + 0.5) / PATCHES_PER_SIDE as f32;
    let mut patches = Vec::new();
    for face in 0..FACE_COUNT {
        for row in 0..PATCHES_PER_SIDE {
            for column in 0..PATCHES_PER_SIDE {
                patches.push(Patch {
                    direction: face_direction(face, patch_center(column), patch_center(row)),
                    color: Rgb::default(),
                });
            }
        }
    }

    let side = PATCHES_PER_SIDE * RAYS_PER_PATCH_SIDE;
    let rays_per_patch = (RAYS_PER_PATCH_SIDE * RAYS_PER_PATCH_SIDE) as f32;
    let sharp = paint_cubemap(side, scene);
    for (index, texel) in sharp.texels.bytes().chunks(4).enumerate() {
        // The faces are stacked vertically, so the rows count on through all of them.
        let row = index / side / RAYS_PER_PATCH_SIDE;
        let column = index % side / RAYS_PER_PATCH_SIDE;
        let patch = &mut patches[row * PATCHES_PER_SIDE + column];
        patch.color = patch.color + Rgb([0, 1, 2].map(|channel| f32::from(texel[channel]) / rays_per_patch));
    }
    patches
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel_values;
    use super::*;

    /// Returns the index of the texel that a GPU picks for a direction, by the OpenGL specification's table.
    fn texel_index([x, y, z]: Vector, side: usize) -> usize {
        // For each face, these are the major axis and the s and t coordinates.
        let faces = [
            [x, -z, -y],
            [-x, z, -y],
            [y, x, z],
            [-y, x, -z],
            [z, x, -y],
            [-z, -x, -y],
        ];
        let face = (0..6).max_by(|&a, &b| faces[a][0].total_cmp(&faces[b][0])).unwrap();
        let [major, s, t] = faces[face];
        let texel = |coordinate: f32| (((coordinate / major + 1.0) / 2.0 * side as f32) as usize).min(side - 1);
        (face * side + texel(t)) * side + texel(s)
    }

    #[test]
    fn faces_are_oriented_as_in_opengl() {
        let texel_center = |texel: usize| ((texel % 4) as f32 + 0.5) / 4.0;
        for index in 0..6 * 16 {
            let direction = face_direction(index / 16, texel_center(index), texel_center(index / 4));
            assert_eq!(texel_index(direction, 4), index);
        }
    }

    #[test]
    fn faces_meet_without_seams() {
        for generate in [
            forest,
            forest_blurred,
            courtyard,
            courtyard_blurred,
            basilica,
            basilica_blurred,
        ] {
            let texture = generate();
            let green = channel_values(&texture, 1);
            let side = texture.size[0] as usize;
            let half_texel = 0.5 / side as f32;
            for (face, edge) in (0..24).map(|index| (index / 4, index % 4)) {
                // `depth` is the distance from the edge into the face. Negative depths reach into the neighbouring
                // face.
                let green_at = |along: usize, depth: f32| {
                    let along = (along as f32 + 0.5) / side as f32;
                    let [u, v] = match edge {
                        0 => [along, depth],
                        1 => [along, 1.0 - depth],
                        2 => [depth, along],
                        _ => [1.0 - depth, along],
                    };
                    green[texel_index(face_direction(face, u, v), side)]
                };
                let mean_difference = |a, b| {
                    let differences = (0..side).map(|along| (green_at(along, a) - green_at(along, b)).abs());
                    differences.sum::<f32>() / side as f32
                };
                let across = mean_difference(half_texel, -half_texel / 2.0);
                let nearby =
                    [-7.0, -3.0, 1.0, 5.0].map(|depth| mean_difference(depth * half_texel, (depth + 2.0) * half_texel));
                let within = nearby.into_iter().fold(0.0, f32::max);
                assert!(
                    across < 2.0 * within + 2.0,
                    "face {face}, edge {edge}: {across} against {within}"
                );
            }
        }
    }

    /// Returns the mean of the green channel on each face of a cubemap.
    fn face_brightness(texture: &Texture) -> Vec<f32> {
        let green = channel_values(texture, 1);
        green
            .chunks(green.len() / 6)
            .map(|face| face.iter().sum::<f32>() / face.len() as f32)
            .collect()
    }

    #[test]
    fn blurring_keeps_each_face_about_as_bright() {
        for (sharp, blurred) in [
            (forest(), forest_blurred()),
            (courtyard(), courtyard_blurred()),
            (basilica(), basilica_blurred()),
        ] {
            for (before, after) in face_brightness(&sharp).into_iter().zip(face_brightness(&blurred)) {
                assert!((before - after).abs() < 12.0);
            }
        }
    }
}
