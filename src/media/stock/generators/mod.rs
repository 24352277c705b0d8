//! Generates the stand-ins.

mod basilica;
mod clip;
mod cube;
mod dither;
mod field;
mod font;
mod forest;
mod gallery;
mod noise;
mod paint;
mod ray;
mod sprite;
mod street;
mod surfaces;
mod tune;

use std::sync::Arc;

pub use self::clip::GeneratedVideo;
use self::tune::Tune;
use super::StockFile;
use crate::diagnostic::{Error, Result};
use crate::media::{Stream, Texture};

enum Generator {
    Still(fn() -> Texture),
    Video(GeneratedVideo),
    Music(Tune),
}

fn generator(stock: &StockFile) -> Option<Generator> {
    Some(match stock.name {
        "rgba-noise-medium" => Generator::Still(noise::rgba_medium),
        "rgba-noise-small" => Generator::Still(noise::rgba_small),
        "gray-noise-medium" => Generator::Still(noise::gray_medium),
        "gray-noise-small" => Generator::Still(noise::gray_small),
        "blue-noise" => Generator::Still(dither::blue_noise),
        "bayer" => Generator::Still(dither::bayer),
        "font" => Generator::Still(font::atlas),
        "nyancat" => Generator::Still(sprite::running_cat),
        "london" => Generator::Still(street::scene),
        "abstract-1" => Generator::Still(surfaces::abstract_1),
        "abstract-2" => Generator::Still(surfaces::abstract_2),
        "abstract-3" => Generator::Still(surfaces::abstract_3),
        "organic-1" => Generator::Still(surfaces::organic_1),
        "organic-2" => Generator::Still(surfaces::organic_2),
        "organic-3" => Generator::Still(surfaces::organic_3),
        "organic-4" => Generator::Still(surfaces::organic_4),
        "lichen" => Generator::Still(surfaces::lichen),
        "pebbles" => Generator::Still(surfaces::pebbles),
        "rock-tiles" => Generator::Still(surfaces::rock_tiles),
        "rusty-metal" => Generator::Still(surfaces::rusty_metal),
        "stars" => Generator::Still(surfaces::stars),
        "wood" => Generator::Still(surfaces::wood),
        "forest" => Generator::Still(cube::forest),
        "forest-blurred" => Generator::Still(cube::forest_blurred),
        "uffizi" => Generator::Still(cube::gallery),
        "uffizi-blurred" => Generator::Still(cube::gallery_blurred),
        "st-peters" => Generator::Still(cube::basilica),
        "st-peters-blurred" => Generator::Still(cube::basilica_blurred),
        "gray-noise-3d" => Generator::Still(noise::gray_volume),
        "rgba-noise-3d" => Generator::Still(noise::rgba_volume),
        "video-1" => Generator::Video(GeneratedVideo::DANCER),
        "video-2" => Generator::Video(GeneratedVideo::FIGHTER),
        "video-3" => Generator::Video(GeneratedVideo::BALLS),
        "video-4" => Generator::Video(GeneratedVideo::DRIVE),
        "music-1" => Generator::Music(Tune::new(140, 3)),
        "music-2" => Generator::Music(Tune::new(120, 0)),
        "music-3" => Generator::Music(Tune::new(100, -2)),
        "music-4" => Generator::Music(Tune::new(128, 5)),
        "music-5" => Generator::Music(Tune::new(90, -4)),
        "music-6" => Generator::Music(Tune::new(132, 1)),
        "music-7" => Generator::Music(Tune::new(110, -5)),
        _ => return None,
    })
}

/// For a texture, a cubemap or a volume, afresh on each call.
pub fn placeholder_texture(stock: &StockFile) -> Result<Texture> {
    match generator(stock) {
        Some(Generator::Still(generate)) => Ok(generate()),
        _ => Err(Error::new(format!("\"{}\" is not a picture", stock.name))),
    }
}

pub fn placeholder_stream(stock: Option<&StockFile>) -> Result<Stream> {
    match stock.and_then(generator) {
        Some(Generator::Video(clip)) => Ok(Stream::GeneratedVideo(Arc::new(clip))),
        Some(Generator::Music(tune)) => Ok(Stream::Audio(Arc::new(tune))),
        _ => Err(Error::new("this stock file is not music or a video")),
    }
}

pub fn microphone_placeholder() -> Result<Stream> {
    Ok(Stream::MicrophonePlaceholder(Arc::new(Tune::new(112, 0))))
}

pub fn camera_placeholder() -> Result<Stream> {
    Ok(Stream::GeneratedVideo(Arc::new(GeneratedVideo::SITTER)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::stock::{MediaKind, all, by_name, by_stem};
    use crate::media::{Shape, Texels};

    pub fn bytes(texture: &Texture) -> &[u8] {
        match &texture.texels {
            Texels::Gray8(bytes) | Texels::Rgba8(bytes) => bytes,
            Texels::Rgba32F(_) | Texels::Packed { .. } | Texels::Yuv420 { .. } => {
                panic!("stand-ins have 8 bits a channel")
            }
        }
    }

    pub fn channel(texture: &Texture, index: usize) -> Vec<f32> {
        let stride = if matches!(texture.texels, Texels::Gray8(_)) {
            1
        } else {
            4
        };
        bytes(texture)[index..]
            .iter()
            .step_by(stride)
            .map(|&byte| byte.into())
            .collect()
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
    fn stand_ins_have_the_sizes_and_channels_of_the_originals() {
        for stock in all() {
            let (shape, size) = match (stock.kind, stock.name) {
                (MediaKind::Video | MediaKind::Audio, _) => {
                    let mut cursor = placeholder_stream(Some(stock))
                        .ok()
                        .unwrap()
                        .texture_reader(crate::media::StreamFormat::Standard);
                    assert!(
                        cursor(1.0, None).unwrap() != cursor(1.3, None).unwrap(),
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
            assert_eq!(bytes(&texture).len(), expected as usize, "{}", stock.name);
        }
    }

    #[test]
    fn stand_ins_do_not_depend_on_the_number_of_threads() {
        for stock in ["rock-tiles", "forest-blurred", "blue-noise"].map(|name| by_name(name).unwrap()) {
            let with = |threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap()
                    .install(|| placeholder_texture(stock).ok())
            };
            assert!(with(1) == with(3), "{}", stock.name);
        }
    }
}
