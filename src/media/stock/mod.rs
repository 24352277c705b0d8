//! The catalogue of shadertoy.com's stock media, and placeholders for those files, which may not be redistributed.
//!
//! `catalogue.rs` lists the files. `generators` makes a placeholder for one on demand, from integer hashes. Each
//! placeholder has the size, channel count and general look of the original.

mod catalogue;
#[cfg(feature = "stock")]
mod generators;

pub use self::catalogue::StockFile;
#[cfg(feature = "stock")]
pub use self::generators::{camera_placeholder, microphone_placeholder, placeholder_stream, placeholder_texture};
#[cfg(not(feature = "stock"))]
pub use self::without_generators::*;
pub use super::file::MediaKind;
#[cfg(feature = "stock")]
pub use super::video::GeneratedVideo;

/// How many leading hex digits of a stem are enough to identify a stock file.
const STEM_PREFIX_LENGTH: usize = 8;

/// Returns every stock file that Shadertoy offers.
pub fn all() -> &'static [StockFile] {
    catalogue::ALL
}

/// Finds a stock file by the name that follows `stock:`, such as `rock-tiles`.
pub fn by_name(name: &str) -> Option<&'static StockFile> {
    all().iter().find(|stock| stock.name == name)
}

/// Finds a stock file by the hash that is its file name on Shadertoy. Only the first eight digits of `stem` are
/// compared.
pub fn by_stem(stem: &str) -> Option<&'static StockFile> {
    let prefix = stem.get(..STEM_PREFIX_LENGTH)?;
    all()
        .iter()
        .find(|stock| stock.stem[..STEM_PREFIX_LENGTH].eq_ignore_ascii_case(prefix))
}

/// The functions that replace the generators in a build without the `stock` feature. They all fail.
#[cfg(not(feature = "stock"))]
mod without_generators {
    use super::StockFile;
    use crate::diagnostic::Result;
    use crate::media::errors::missing_feature_error;
    use crate::media::{Stream, Texture};

    pub fn placeholder_texture(stock: &StockFile) -> Result<Texture> {
        let subject = format!("a placeholder for \"{}\"", stock.name);
        Err(missing_feature_error("stock", &subject))
    }

    pub fn placeholder_stream(_: Option<&StockFile>) -> Result<Stream> {
        Err(missing_feature_error("stock", "a placeholder for audio or video"))
    }

    pub fn microphone_placeholder() -> Result<Stream> {
        placeholder_stream(None)
    }

    pub fn camera_placeholder() -> Result<Stream> {
        placeholder_stream(None)
    }
}
