//! Audio that a channel reads, and the textures through which a shader sees it.
//!
//! Start with [`Track`] in `track.rs`, which files and generated tunes implement. `file.rs` decodes a file, and
//! `microphone.rs` captures live audio. `analyser.rs` turns samples into Shadertoy's audio texture, and `spectra.rs`
//! into Bonzomatic's.

mod analyser;
#[cfg(feature = "sound")]
mod decoded_track;
#[cfg(feature = "sound")]
mod decoder;
#[cfg(feature = "sound")]
pub mod device;
#[cfg(feature = "sound")]
mod downmix;
#[cfg(feature = "sound")]
mod file;
#[cfg(feature = "sound")]
mod microphone;
mod spectra;
mod track;

use std::path::Path;

pub use self::analyser::{Analyser, TEXTURE_SIZE};
#[cfg(feature = "sound")]
pub use self::microphone::Microphone;
pub use self::spectra::Spectra;
pub use self::track::{SAMPLE_RATE, Stereo, Track, sample_index_at};
use super::Stream;
use crate::diagnostic::Result;

/// Decodes the audio file at `path` into memory. Fails in a build without the `sound` feature.
pub fn open(path: &Path) -> Result<Stream> {
    #[cfg(feature = "sound")]
    return Ok(Stream::Audio(std::sync::Arc::new(file::decode(path)?)));
    #[cfg(not(feature = "sound"))]
    Err(super::errors::missing_feature_error(
        "sound",
        &path.display().to_string(),
    ))
}

/// Starts capturing from the audio input whose name contains `name`, or from the default input. Fails in a build
/// without the `sound` feature.
#[cfg_attr(not(feature = "sound"), expect(unused_variables))]
pub fn open_microphone(name: Option<&str>) -> Result<Stream> {
    #[cfg(feature = "sound")]
    return Ok(Stream::Microphone(std::sync::Arc::new(Microphone::open(name)?)));
    #[cfg(not(feature = "sound"))]
    Err(super::errors::missing_feature_error("sound", "the microphone"))
}
