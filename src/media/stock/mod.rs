//! Stand-ins for shadertoy.com's stock media, whose files may not be redistributed.
//!
//! Each has the size, channel count and character of the original, and is generated on demand from integer hashes.

mod basilica;
mod catalogue;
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

pub use self::clip::Clip;
pub use self::tune::Tune;
use crate::media::{Stream, Texture};

/// How many leading digits of a stem tell the stock files apart.
const STEM_PREFIX: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Texture,
    Cubemap,
    Volume,
    Video,
    Music,
}

/// One of the site's stock files, which it serves as `/media/a/<stem>.<extension>`.
#[derive(Debug)]
pub struct Stock {
    /// The site's title in kebab case. Videos and music are numbered.
    pub name: &'static str,
    pub stem: &'static str,
    pub extension: &'static str,
    pub kind: Kind,
    /// Whether the site loads it as one channel.
    pub gray: bool,
    /// The input's id in the site's own JSON export.
    pub site_id: &'static str,
    generator: Option<Generator>,
}

#[derive(Clone, Copy, Debug)]
enum Generator {
    Still(fn() -> Texture),
    Video(Clip),
    Music(Tune),
}

impl Stock {
    const fn new(
        kind: Kind,
        name: &'static str,
        site_id: &'static str,
        extension: &'static str,
        stem: &'static str,
    ) -> Self {
        Self { name, stem, extension, kind, gray: false, site_id, generator: None }
    }

    const fn gray(self) -> Self {
        Self { gray: true, ..self }
    }

    const fn made_by(self, generator: fn() -> Texture) -> Self {
        Self { generator: Some(Generator::Still(generator)), ..self }
    }

    const fn showing(self, clip: Clip) -> Self {
        Self { generator: Some(Generator::Video(clip)), ..self }
    }

    const fn playing(self, tune: Tune) -> Self {
        Self { generator: Some(Generator::Music(tune)), ..self }
    }

    /// Generates the stand-in for a texture, a cubemap or a volume, afresh on each call.
    pub fn stand_in(&self) -> Option<Texture> {
        let Generator::Still(generate) = self.generator? else { return None };
        Some(generate())
    }

    /// The stand-in for a video or for music.
    pub fn moving_stand_in(&self) -> Option<Stream> {
        match self.generator? {
            Generator::Still(_) => None,
            Generator::Video(clip) => Some(Stream::Clip(clip)),
            Generator::Music(tune) => Some(Stream::Music(Arc::new(tune))),
        }
    }
}

pub fn all() -> &'static [Stock] {
    catalogue::ALL
}

pub fn by_name(name: &str) -> Option<&'static Stock> {
    all().iter().find(|stock| stock.name == name)
}

/// Finds a file by the first eight digits of its stem. Whatever follows them is ignored.
pub fn by_stem(stem: &str) -> Option<&'static Stock> {
    let prefix = stem.get(..STEM_PREFIX)?;
    all().iter().find(|stock| stock.stem[..STEM_PREFIX].eq_ignore_ascii_case(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{Shape, Texels};

    pub fn bytes(texture: &Texture) -> &[u8] {
        match &texture.texels {
            Texels::Gray8(bytes) | Texels::Rgba8(bytes) => bytes,
            Texels::Rgba32F(_) | Texels::Packed { .. } => panic!("stand-ins have 8 bits a channel"),
        }
    }

    pub fn channel(texture: &Texture, index: usize) -> Vec<f32> {
        let stride = if matches!(texture.texels, Texels::Gray8(_)) { 1 } else { 4 };
        bytes(texture)[index..].iter().step_by(stride).map(|&byte| byte.into()).collect()
    }

    #[test]
    fn names_and_stems_each_find_one_file() {
        for stock in all() {
            assert!(stock.stem.len() == 64 && stock.stem.bytes().all(|digit| digit.is_ascii_hexdigit()));
            for found in [by_name(stock.name), by_stem(stock.stem), by_stem(&stock.stem[..8])] {
                assert_eq!(found.unwrap().stem, stock.stem);
            }
            assert_eq!(all().iter().filter(|other| other.site_id == stock.site_id).count(), 1);
        }
        assert!(["", "f735bee", "00000000", "f735bee\u{e9}"].iter().all(|stem| by_stem(stem).is_none()));
    }

    #[test]
    fn stand_ins_have_the_sizes_and_channels_of_the_originals() {
        for stock in all() {
            let (shape, size) = match (stock.kind, stock.name) {
                (Kind::Video | Kind::Music, _) => {
                    let mut cursor = stock.moving_stand_in().unwrap().cursor();
                    assert!(cursor(1.0, None).unwrap() != cursor(1.3, None).unwrap(), "{}", stock.name);
                    continue;
                }
                (Kind::Volume, _) => (Shape::Volume, [32; 3]),
                (Kind::Cubemap, "uffizi") => (Shape::Cube, [512, 512, 6]),
                (Kind::Cubemap, "forest" | "st-peters") => (Shape::Cube, [256, 256, 6]),
                (Kind::Cubemap, _) => (Shape::Cube, [64, 64, 6]),
                (_, "bayer") => (Shape::Flat, [8, 8, 1]),
                (_, "nyancat") => (Shape::Flat, [256, 32, 1]),
                (_, "rgba-noise-small" | "gray-noise-small") => (Shape::Flat, [64, 64, 1]),
                (_, "rgba-noise-medium" | "gray-noise-medium") => (Shape::Flat, [256, 256, 1]),
                (_, "london" | "rusty-metal" | "pebbles" | "rock-tiles" | "stars" | "abstract-2") => {
                    (Shape::Flat, [512, 512, 1])
                }
                _ => (Shape::Flat, [1024, 1024, 1]),
            };
            let texture = stock.stand_in().unwrap();
            assert_eq!((texture.shape, texture.size), (shape, size), "{}", stock.name);
            assert_eq!(matches!(texture.texels, Texels::Gray8(_)), stock.gray, "{}", stock.name);
            let expected = size.iter().product::<u32>() * if stock.gray { 1 } else { 4 };
            assert_eq!(bytes(&texture).len(), expected as usize, "{}", stock.name);
        }
    }

    #[test]
    fn stand_ins_do_not_depend_on_the_number_of_threads() {
        for stock in ["rock-tiles", "forest-blurred", "blue-noise"].map(|name| by_name(name).unwrap()) {
            let with = |threads| {
                rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| stock.stand_in())
            };
            assert!(with(1) == with(3), "{}", stock.name);
        }
    }
}
