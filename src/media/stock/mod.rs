//! Stand-ins for shadertoy.com's stock media, whose files may not be redistributed.
//!
//! Each has the size, channel count and character of the original, and is generated on demand from integer hashes.

mod catalogue;
#[cfg(feature = "stock")]
mod generators;

#[cfg(feature = "stock")]
pub use self::generators::{Clip, camera_stand_in, microphone_stand_in, moving_stand_in, stand_in};
#[cfg(not(feature = "stock"))]
pub use self::without_generators::*;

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
}

impl Stock {
    const fn new(
        kind: Kind,
        name: &'static str,
        site_id: &'static str,
        extension: &'static str,
        stem: &'static str,
    ) -> Self {
        Self {
            name,
            stem,
            extension,
            kind,
            gray: false,
            site_id,
        }
    }

    const fn gray(self) -> Self {
        Self { gray: true, ..self }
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
    all()
        .iter()
        .find(|stock| stock.stem[..STEM_PREFIX].eq_ignore_ascii_case(prefix))
}

#[cfg(not(feature = "stock"))]
mod without_generators {
    use super::Stock;
    use crate::diagnostic::Result;
    use crate::media::{Stream, Texture, lacks_feature};

    pub fn stand_in(stock: &Stock) -> Result<Texture> {
        Err(lacks_feature("stock", &format!("a stand-in for \"{}\"", stock.name)))
    }

    pub fn moving_stand_in(_: Option<&Stock>) -> Result<Stream> {
        Err(lacks_feature("stock", "a stand-in for music or a video"))
    }

    pub fn microphone_stand_in() -> Result<Stream> {
        moving_stand_in(None)
    }

    pub fn camera_stand_in() -> Result<Stream> {
        moving_stand_in(None)
    }
}
