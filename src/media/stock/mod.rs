//! Stand-ins for shadertoy.com's stock media, whose files may not be redistributed.
//!
//! Each has the size, channel count and character of the original, and is generated on demand from integer hashes.

mod catalogue;
#[cfg(feature = "stock")]
mod generators;

#[cfg(feature = "stock")]
pub use self::generators::{
    GeneratedVideo, camera_placeholder, microphone_placeholder, placeholder_stream, placeholder_texture,
};
#[cfg(not(feature = "stock"))]
pub use self::without_generators::*;

/// How many leading digits of a stem tell the stock files apart.
const STEM_PREFIX: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Texture,
    Cubemap,
    Volume,
    Video,
    Audio,
}

/// One of the site's stock files, which it serves as `/media/a/<stem>.<extension>`.
#[derive(Debug)]
pub struct StockFile {
    /// The site's title in kebab case. Videos and music are numbered.
    pub name: &'static str,
    pub stem: &'static str,
    pub extension: &'static str,
    pub kind: MediaKind,
    /// Whether the site loads it as one channel.
    pub is_gray: bool,
    /// The input's id in the site's own JSON export.
    pub shadertoy_id: &'static str,
}

impl StockFile {
    const fn new(
        kind: MediaKind,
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
            is_gray: false,
            shadertoy_id: site_id,
        }
    }

    const fn gray(self) -> Self {
        Self { is_gray: true, ..self }
    }
}

pub fn all() -> &'static [StockFile] {
    catalogue::ALL
}

pub fn by_name(name: &str) -> Option<&'static StockFile> {
    all().iter().find(|stock| stock.name == name)
}

/// Finds a file by the first eight digits of its stem. Whatever follows them is ignored.
pub fn by_stem(stem: &str) -> Option<&'static StockFile> {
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

    pub fn stand_in(stock: &StockFile) -> Result<Texture> {
        Err(lacks_feature("stock", &format!("a stand-in for \"{}\"", stock.name)))
    }

    pub fn moving_stand_in(_: Option<&StockFile>) -> Result<Stream> {
        Err(lacks_feature("stock", "a stand-in for music or a video"))
    }

    pub fn microphone_stand_in() -> Result<Stream> {
        placeholder_stream(None)
    }

    pub fn camera_stand_in() -> Result<Stream> {
        placeholder_stream(None)
    }
}
