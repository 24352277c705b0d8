//! Sound that a channel reads: files, generated tunes and the microphone, and the texture that shows them.

mod analyser;
#[cfg(feature = "sound")]
mod decode;
#[cfg(feature = "sound")]
mod decoder;
#[cfg(feature = "sound")]
pub mod device;
#[cfg(feature = "sound")]
mod downmix;
#[cfg(feature = "sound")]
mod microphone;
#[cfg(feature = "sound")]
mod recording;
mod spectra;

use std::path::Path;

pub use self::analyser::{Analyser, TEXTURE_SIZE};
#[cfg(feature = "sound")]
pub use self::microphone::Microphone;
pub use self::spectra::Spectra;
use super::Stream;
use crate::diagnostic::Result;

/// Samples a second, in all sound that comes in or goes out.
pub const SAMPLE_RATE: u32 = 44_100;

/// Left and right.
pub type Stereo = [f32; 2];

/// Sound that can be read at any point.
pub trait Track: Send + Sync {
    /// How many samples it has, which is at least one.
    fn length(&self) -> u64;

    /// The sample at `index`, which is below the length.
    fn sample(&self, index: u64) -> Stereo;

    /// The track played in a loop from sample 0, with silence before that.
    fn looped_sample(&self, index: i64) -> Stereo {
        u64::try_from(index).map_or([0.0; 2], |index| self.sample(index % self.length()))
    }
}

pub fn open(path: &Path) -> Result<Stream> {
    #[cfg(feature = "sound")]
    return Ok(Stream::Audio(std::sync::Arc::new(decode::decode(path)?)));
    #[cfg(not(feature = "sound"))]
    Err(super::lacks_feature("sound", &path.display().to_string()))
}

#[cfg_attr(not(feature = "sound"), expect(unused_variables))]
pub fn open_microphone(name: Option<&str>) -> Result<Stream> {
    #[cfg(feature = "sound")]
    return Ok(Stream::Microphone(std::sync::Arc::new(Microphone::open(name)?)));
    #[cfg(not(feature = "sound"))]
    Err(super::lacks_feature("sound", "the microphone"))
}

/// The sample nearest to a time.
pub fn sample_at(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).round() as i64
}
