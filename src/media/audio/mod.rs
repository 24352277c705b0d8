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

pub use self::analyser::{Analyser, TEXTURE_SIZE};
#[cfg(feature = "sound")]
pub(super) use self::file::decode as decode_file;
#[cfg(feature = "sound")]
pub use self::microphone::Microphone;
pub use self::spectra::Spectra;
pub use self::track::{SAMPLE_RATE, Stereo, Track, sample_index_at};
