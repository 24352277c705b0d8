//! Sound that a channel reads: files, generated tunes and the microphone, and the texture that shows them.

mod analyser;
mod decode;
mod decoder;
pub mod device;
mod downmix;
mod microphone;
mod recording;

pub use self::analyser::{Analyser, TEXTURE_SIZE};
pub use self::decode::decode;
pub use self::microphone::Microphone;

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
    fn looped(&self, index: i64) -> Stereo {
        u64::try_from(index).map_or([0.0; 2], |index| self.sample(index % self.length()))
    }
}

/// The sample nearest to a time.
pub fn sample_at(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).round() as i64
}
