//! Places a filter's input on the shader's timeline.

use std::sync::Arc;

use super::Footage;
use crate::diagnostic::Result;
use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::media::{StreamFormat, Texture, TextureReader};

/// To hold a video's last frame, its time is clamped to this many seconds before its end. That is shorter than any
/// frame, and longer than the rounding error of a frame's time.
const END_MARGIN: f64 = 1e-3;

/// A filter's input, and when it plays on the shader's timeline.
#[derive(Clone, Debug)]
pub struct Cue {
    pub footage: Footage,
    /// The shader time of the footage's first frame, in seconds.
    pub start: f64,
    /// The seconds after which a transition repeats. Within each period the footage plays once: it holds its first
    /// frame before `start`, and its last frame after its end. With `None`, the footage loops from time 0.
    pub period: Option<f64>,
    /// Whether fully transparent pixels are read as black. An output with no alpha would show the colours that they
    /// hide.
    pub blackens_transparent_pixels: bool,
}

impl Cue {
    /// Whether the footage is a single image.
    pub fn is_single_image(&self) -> bool {
        self.footage.timing().is_none()
    }

    /// Converts shader time to seconds since the footage's first frame. For looping footage, the result keeps growing
    /// past the footage's duration.
    fn footage_time(&self, time: f64) -> f64 {
        let Some(period) = self.period else {
            return time;
        };
        let Some(duration) = self.footage.duration() else {
            return time;
        };
        let since_start = time % period - self.start;
        since_start.min(duration - END_MARGIN).max(0.0)
    }

    /// Returns `iChannelTime` at shader time `time`: the seconds into the current loop, or 0 for a single image.
    pub fn position(&self, time: f64) -> f64 {
        match self.footage.timing() {
            Some(timing) => timing.position(self.footage_time(time)),
            None => 0.0,
        }
    }

    /// Returns the pixels of footage that is a single image.
    pub fn image_texture(&self) -> Result<Texture> {
        let mut texture = self.footage.take_texture()?;
        if self.blackens_transparent_pixels {
            texture.blacken_transparent_pixels();
        }
        Ok(texture)
    }

    /// Returns a function that decodes the frame that is shown at a given shader time.
    pub fn texture_reader(&self, format: StreamFormat) -> TextureReader {
        let cue = self.clone();
        let mut frame_at = self.footage.texture_reader(format);
        if self.blackens_transparent_pixels {
            frame_at = blackening_transparent_pixels(frame_at);
        }
        Box::new(move |time, timeout| frame_at(cue.footage_time(time), timeout))
    }

    /// Whether the footage is a video with an audio track.
    pub fn has_audio(&self) -> bool {
        self.footage.audio().is_some()
    }

    /// Returns `count` samples of the footage's audio, from sample `first_sample` of the shader's timeline on. The call
    /// blocks while they are decoded.
    ///
    /// The audio restarts whenever the video does, whatever the length of its own track. There is silence while the
    /// video holds its first or last frame, and throughout if the footage has no audio.
    pub fn audio(&self, first_sample: u64, count: usize) -> Vec<Stereo> {
        let mut output = vec![[0.0; 2]; count];
        let (Some(track), Some(duration)) = (self.footage.audio(), self.footage.duration()) else {
            return output;
        };

        // These are in samples. They keep their fractions, or the audio would drift a little with every loop.
        let rate = f64::from(SAMPLE_RATE);
        let length = duration * rate;
        let period = self.period.unwrap_or(duration) * rate;
        // Where the current repetition of the video starts, relative to `output[0]`.
        let mut repetition_start = self.start * rate - first_sample as f64 % period;

        while repetition_start < count as f64 {
            let start = whole_sample(repetition_start);
            let end = whole_sample(repetition_start + length);
            let from = start.max(0);
            let to = end.min(count as i64);
            if from < to {
                track.read((from - start) as u64, &mut output[from as usize..to as usize]);
            }
            repetition_start += period;
        }
        output
    }
}

/// Wraps `frame_at`, so that the fully transparent pixels of each frame are black.
fn blackening_transparent_pixels(mut frame_at: TextureReader) -> TextureReader {
    struct LastFrame {
        decoded: Arc<Texture>,
        blackened: Arc<Texture>,
    }
    let mut last: Option<LastFrame> = None;
    Box::new(move |time, timeout| {
        let decoded = frame_at(time, timeout)?;
        if let Some(last) = &last
            && Arc::ptr_eq(&last.decoded, &decoded)
        {
            return Ok(Arc::clone(&last.blackened));
        }
        let mut blackened = Arc::clone(&decoded);
        if decoded.has_transparent_pixel() {
            Arc::make_mut(&mut blackened).blacken_transparent_pixels();
        }
        last = Some(LastFrame {
            decoded,
            blackened: Arc::clone(&blackened),
        });
        Ok(blackened)
    })
}

/// Rounds a position down to a whole sample. A position that is whole but for a rounding error counts as whole, so that
/// two neighbouring blocks of audio agree on it.
fn whole_sample(position: f64) -> i64 {
    (position + 1e-3).floor() as i64
}

/// Two cues are equal if they play the same versions of the same files at the same times, and give the same pixels.
impl PartialEq for Cue {
    fn eq(&self, other: &Self) -> bool {
        self.footage.files() == other.footage.files()
            && self.start == other.start
            && self.period == other.period
            && self.blackens_transparent_pixels == other.blackens_transparent_pixels
    }
}
