//! Follows a clock through an animation, in bounded memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Animation;
use super::file::start_decoder;
use super::frame_decoder::FrameDecoder;
use crate::diagnostic::{Error, Result};
use crate::media::image_file::error::catch_decoder_panic;
use crate::media::{Texture, TextureReader};

/// The memory for caching decoded frames. A short animation fits completely, and is decoded only once.
const CACHE_BYTES: usize = 64 << 20;

/// Returns the frames of a looping animation for any sequence of times.
///
/// Each frame is drawn over the one before it, so going back to a frame that is not cached means decoding from the
/// start.
pub struct AnimationReader {
    animation: Arc<Animation>,
    /// The first frames, as many as fit into [`CACHE_BYTES`].
    cache: Vec<Arc<Texture>>,
    pass: Option<DecodingPass>,
    /// The frame that was returned last.
    shown: IndexedFrame,
}

struct DecodingPass {
    decoder: Box<dyn FrameDecoder>,
    /// The index of the frame that the decoder gives next.
    next_index: usize,
}

struct IndexedFrame {
    index: usize,
    texture: Arc<Texture>,
}

impl AnimationReader {
    /// Returns a function that gives the frame of `animation` at any time.
    pub fn texture_reader(animation: Arc<Animation>) -> TextureReader {
        let mut reader = Self {
            cache: vec![Arc::clone(&animation.first_frame)],
            pass: None,
            shown: IndexedFrame {
                index: 0,
                texture: Arc::clone(&animation.first_frame),
            },
            animation,
        };
        Box::new(move |time, timeout| reader.frame(time, timeout))
    }

    /// Returns the frame at `time`. If reaching it takes longer than `timeout`, an older frame is returned, and
    /// the next call continues from where this one stopped.
    fn frame(&mut self, time: f64, timeout: Option<Duration>) -> Result<Arc<Texture>> {
        let times = &self.animation.times;
        let index = (times.number_at(time) % times.timing.frames) as usize;
        if let Some(texture) = self.cache.get(index) {
            let texture = Arc::clone(texture);
            self.shown = IndexedFrame { index, texture };
        } else if index != self.shown.index {
            let deadline = timeout.map(|timeout| Instant::now() + timeout);
            catch_decoder_panic(|| self.decode_up_to(index, deadline))
                .map_err(|cause| Error::file("decode", &self.animation.path, cause))?;
        }
        Ok(Arc::clone(&self.shown.texture))
    }

    /// Decodes frames up to the one at `wanted_index`, and makes that the shown frame. It starts again from the first
    /// frame if the decoder is already past that one, and stops early at `deadline`. Frames are cached while there is
    /// room.
    fn decode_up_to(&mut self, wanted_index: usize, deadline: Option<Instant>) -> Result<(), String> {
        let mut pass = match self.pass.take() {
            Some(pass) if pass.next_index <= wanted_index => pass,
            _ => DecodingPass {
                decoder: start_decoder(&self.animation.file)?,
                next_index: 0,
            },
        };
        loop {
            let index = pass.next_index;
            let canvas = pass.decoder.next_frame()?;
            pass.next_index += 1;

            let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            // If decoding cannot keep up with the clock, the animation should lag rather than freeze.
            let is_shown = index == wanted_index || (is_late && index > self.shown.index);
            let cache_bytes = (index + 1) * self.animation.first_frame.texels.bytes().len();
            let is_cached = index == self.cache.len() && cache_bytes <= CACHE_BYTES;
            if is_shown || is_cached {
                let texture = Arc::new(self.animation.conversion.apply(canvas)?);
                if is_cached {
                    self.cache.push(Arc::clone(&texture));
                }
                if is_shown {
                    self.shown = IndexedFrame { index, texture };
                }
            }
            if index == wanted_index || is_late {
                self.pass = Some(pass);
                return Ok(());
            }
        }
    }
}
