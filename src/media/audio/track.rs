//! The sample format of all audio in halfshade, and the interface of audio that can be read at any position.

/// The sample rate in Hz of all audio that halfshade reads, plays or writes.
pub const SAMPLE_RATE: u32 = 44_100;

/// One sample of the left and of the right channel.
pub type Stereo = [f32; 2];

/// Stereo audio at [`SAMPLE_RATE`] that can be read at any position.
pub trait Track: Send + Sync {
    /// Returns the number of samples, which is at least one.
    fn length(&self) -> u64;

    /// Returns the sample at `index`, which must be less than the length.
    fn sample(&self, index: u64) -> Stereo;

    /// Returns the sample at `index` when the track plays in a loop from index 0. Negative indices are silent.
    fn looped_sample(&self, index: i64) -> Stereo {
        match u64::try_from(index) {
            Ok(index) => self.sample(index % self.length()),
            Err(_) => [0.0; 2],
        }
    }
}

/// Returns the index of the audio sample that is nearest to a time in `seconds`.
pub fn sample_index_at(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).round() as i64
}
