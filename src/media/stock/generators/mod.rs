//! Generates the placeholders for Shadertoy's stock media. The output is the same on every run.
//!
//! Start with [`generator_for`], which maps each stock file to its generator. The generators are built from `hash.rs`,
//! `fractal_noise.rs`, `voronoi.rs`, and the colour and shape functions in `paint.rs`.

mod basilica;
mod courtyard;
mod cube;
mod dither;
mod font;
mod forest;
mod fractal_noise;
mod hash;
mod paint;
mod ray;
mod sprite;
mod street;
mod stroke;
mod surfaces;
mod tune;
mod videos;
mod voronoi;
mod white_noise;

use std::sync::Arc;

use self::tune::Tune;
use super::StockFile;
use crate::diagnostic::{Error, Result};
use crate::media::video::GeneratedVideo;
use crate::media::{Stream, Texture};

/// What produces the placeholder for one stock file.
enum Generator {
    Texture(fn() -> Texture),
    Video(GeneratedVideo),
    Audio(Tune),
}

/// Returns the generator of the placeholder for a `stock` file, or `None` if the file has none.
fn generator_for(stock: &StockFile) -> Option<Generator> {
    Some(match stock.name {
        "rgba-noise-medium" => Generator::Texture(white_noise::rgba_medium),
        "rgba-noise-small" => Generator::Texture(white_noise::rgba_small),
        "gray-noise-medium" => Generator::Texture(white_noise::gray_medium),
        "gray-noise-small" => Generator::Texture(white_noise::gray_small),
        "blue-noise" => Generator::Texture(dither::blue_noise),
        "bayer" => Generator::Texture(dither::bayer),
        "font" => Generator::Texture(font::atlas),
        "nyancat" => Generator::Texture(sprite::running_cat),
        "london" => Generator::Texture(street::render),
        "abstract-1" => Generator::Texture(surfaces::abstract_1),
        "abstract-2" => Generator::Texture(surfaces::abstract_2),
        "abstract-3" => Generator::Texture(surfaces::abstract_3),
        "organic-1" => Generator::Texture(surfaces::organic_1),
        "organic-2" => Generator::Texture(surfaces::organic_2),
        "organic-3" => Generator::Texture(surfaces::organic_3),
        "organic-4" => Generator::Texture(surfaces::organic_4),
        "lichen" => Generator::Texture(surfaces::lichen),
        "pebbles" => Generator::Texture(surfaces::pebbles),
        "rock-tiles" => Generator::Texture(surfaces::rock_tiles),
        "rusty-metal" => Generator::Texture(surfaces::rusty_metal),
        "stars" => Generator::Texture(surfaces::stars),
        "wood" => Generator::Texture(surfaces::wood),
        "forest" => Generator::Texture(cube::forest),
        "forest-blurred" => Generator::Texture(cube::forest_blurred),
        "uffizi" => Generator::Texture(cube::courtyard),
        "uffizi-blurred" => Generator::Texture(cube::courtyard_blurred),
        "st-peters" => Generator::Texture(cube::basilica),
        "st-peters-blurred" => Generator::Texture(cube::basilica_blurred),
        "gray-noise-3d" => Generator::Texture(white_noise::gray_volume),
        "rgba-noise-3d" => Generator::Texture(white_noise::rgba_volume),
        "video-1" => Generator::Video(videos::DANCER),
        "video-2" => Generator::Video(videos::FIGHTER),
        "video-3" => Generator::Video(videos::BOUNCING_BALLS),
        "video-4" => Generator::Video(videos::DRIVING_CAR),
        "music-1" => Generator::Audio(Tune::new(140, 3)),
        "music-2" => Generator::Audio(Tune::new(120, 0)),
        "music-3" => Generator::Audio(Tune::new(100, -2)),
        "music-4" => Generator::Audio(Tune::new(128, 5)),
        "music-5" => Generator::Audio(Tune::new(90, -4)),
        "music-6" => Generator::Audio(Tune::new(132, 1)),
        "music-7" => Generator::Audio(Tune::new(110, -5)),
        _ => return None,
    })
}

/// Generates the placeholder for a `stock` texture, cubemap or volume. The result is not cached.
pub fn placeholder_texture(stock: &StockFile) -> Result<Texture> {
    match generator_for(stock) {
        Some(Generator::Texture(generate)) => Ok(generate()),
        _ => Err(Error::new(format!("\"{}\" is not an image", stock.name))),
    }
}

/// Returns the generated video or music that replaces a `stock` file. Fails for any other kind of file, and for `None`.
pub fn placeholder_stream(stock: Option<&StockFile>) -> Result<Stream> {
    match stock.and_then(generator_for) {
        Some(Generator::Video(video)) => Ok(Stream::GeneratedVideo(Arc::new(video))),
        Some(Generator::Audio(tune)) => Ok(Stream::Audio(Arc::new(tune))),
        _ => Err(Error::new("this stock file is not music or a video")),
    }
}

/// Returns the generated tune that a shader reads when it may not use the microphone.
pub fn microphone_placeholder() -> Result<Stream> {
    Ok(Stream::MicrophonePlaceholder(Arc::new(Tune::new(112, 0))))
}

/// Returns the generated video of a person that a shader reads when it may not use the camera.
pub fn camera_placeholder() -> Result<Stream> {
    Ok(Stream::GeneratedVideo(Arc::new(videos::WEBCAM_PORTRAIT)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::stock::{MediaKind, all, by_name, by_stem};
    use crate::media::{Shape, StreamFormat, Texels};

    /// The variance of values that are uniformly distributed from 0 to 255.
    pub const UNIFORM_BYTE_VARIANCE: f32 = 5461.25;

    /// Returns the bytes of a placeholder texture, and checks that it is 8-bit gray or RGBA.
    pub fn texel_bytes(texture: &Texture) -> &[u8] {
        match &texture.texels {
            Texels::Gray8(bytes) | Texels::Rgba8(bytes) => bytes,
            Texels::Rgba32F(_) | Texels::Packed { .. } | Texels::Yuv420 { .. } => {
                panic!("placeholders have 8 bits a channel")
            }
        }
    }

    /// Returns one `channel` of every texel of a placeholder texture, as values from 0 to 255.
    pub fn channel_values(texture: &Texture, channel: usize) -> Vec<f32> {
        let stride = texture.texels.format().channels;
        let values = texel_bytes(texture)[channel..].iter().step_by(stride);
        values.map(|&byte| byte.into()).collect()
    }

    #[test]
    fn names_and_stems_each_find_one_file() {
        for stock in all() {
            assert!(stock.stem.len() == 64 && stock.stem.bytes().all(|digit| digit.is_ascii_hexdigit()));
            for found in [by_name(stock.name), by_stem(stock.stem), by_stem(&stock.stem[..8])] {
                assert_eq!(found.unwrap().stem, stock.stem);
            }
            assert_eq!(
                all()
                    .iter()
                    .filter(|other| other.shadertoy_id == stock.shadertoy_id)
                    .count(),
                1
            );
        }
        assert!(
            ["", "f735bee", "00000000", "f735bee\u{e9}"]
                .iter()
                .all(|stem| by_stem(stem).is_none())
        );
    }

    #[test]
    fn placeholders_have_the_sizes_and_channels_of_the_originals() {
        for stock in all() {
            let (shape, size) = match (stock.kind, stock.name) {
                (MediaKind::Video | MediaKind::Audio, _) => {
                    let mut texture_at = placeholder_stream(Some(stock))
                        .ok()
                        .unwrap()
                        .texture_reader(StreamFormat::Standard);
                    assert!(
                        texture_at(1.0, None).unwrap() != texture_at(1.3, None).unwrap(),
                        "{}",
                        stock.name
                    );
                    continue;
                }
                (MediaKind::Volume, _) => (Shape::Volume, [32; 3]),
                (MediaKind::Cubemap, "uffizi") => (Shape::Cube, [512, 512, 6]),
                (MediaKind::Cubemap, "forest" | "st-peters") => (Shape::Cube, [256, 256, 6]),
                (MediaKind::Cubemap, _) => (Shape::Cube, [64, 64, 6]),
                (_, "bayer") => (Shape::Flat, [8, 8, 1]),
                (_, "nyancat") => (Shape::Flat, [256, 32, 1]),
                (_, "rgba-noise-small" | "gray-noise-small") => (Shape::Flat, [64, 64, 1]),
                (_, "rgba-noise-medium" | "gray-noise-medium") => (Shape::Flat, [256, 256, 1]),
                (_, "london" | "rusty-metal" | "pebbles" | "rock-tiles" | "stars" | "abstract-2") => {
                    (Shape::Flat, [512, 512, 1])
                }
                _ => (Shape::Flat, [1024, 1024, 1]),
            };
            let texture = placeholder_texture(stock).ok().unwrap();
            assert_eq!((texture.shape, texture.size), (shape, size), "{}", stock.name);
            assert_eq!(
                matches!(texture.texels, Texels::Gray8(_)),
                stock.is_gray,
                "{}",
                stock.name
            );
            let expected = size.iter().product::<u32>() * if stock.is_gray { 1 } else { 4 };
            assert_eq!(texel_bytes(&texture).len(), expected as usize, "{}", stock.name);
        }
    }

    #[test]
    fn placeholders_do_not_depend_on_the_number_of_threads() {
        for stock in ["rock-tiles", "forest-blurred", "blue-noise"].map(|name| by_name(name).unwrap()) {
            let generate_with_threads = |threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap()
                    .install(|| placeholder_texture(stock).ok())
            };
            assert!(generate_with_threads(1) == generate_with_threads(3), "{}", stock.name);
        }
    }
}
