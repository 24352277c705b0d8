//! Follows a clock through an animation, in bounded memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Animation, FrameDecoder, catching_panics, start_decoder};
use crate::diagnostic::{Error, Result};
use crate::media::{Texture, TextureReader};

/// The bytes of decoded frames that are kept. A short loop fits whole, and is decoded only once.
const KEPT_BYTES: usize = 64 << 20;

/// Each frame is drawn over the one before it, so an earlier frame that was not kept is reached from the start.
pub struct AnimationReader {
    animation: Arc<Animation>,
    /// The first frames, as many as fit into [`KEPT_BYTES`].
    kept: Vec<Arc<Texture>>,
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
    pub fn cursor(animation: Arc<Animation>) -> TextureReader {
        let mut reader = Self {
            kept: vec![Arc::clone(&animation.first_frame)],
            pass: None,
            shown: IndexedFrame {
                index: 0,
                texture: Arc::clone(&animation.first_frame),
            },
            animation,
        };
        Box::new(move |time, max_wait| reader.frame(time, max_wait))
    }

    /// Returns the frame at `time`. If reaching it takes longer than `max_wait`, an older frame is returned, and
    /// the next call goes on from where this one stopped.
    fn frame(&mut self, time: f64, max_wait: Option<Duration>) -> Result<Arc<Texture>> {
        let times = &self.animation.times;
        let index = (times.number_at(time) % times.timing.frames) as usize;
        if let Some(texture) = self.kept.get(index) {
            let texture = Arc::clone(texture);
            self.shown = IndexedFrame { index, texture };
        } else if index != self.shown.index {
            let deadline = max_wait.map(|max_wait| Instant::now() + max_wait);
            catching_panics(|| self.decode_up_to(index, deadline))
                .map_err(|cause| Error::file("decode", &self.animation.path, cause))?;
        }
        Ok(Arc::clone(&self.shown.texture))
    }

    /// Decodes frames until that of `wanted_index` is shown, or until `deadline`.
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
            // If decoding cannot keep up with the clock, the animation should lag rather than stand still.
            let is_shown = index == wanted_index || (is_late && index > self.shown.index);
            let kept_bytes = (index + 1) * self.animation.first_frame.texels.bytes().len();
            let is_kept = index == self.kept.len() && kept_bytes <= KEPT_BYTES;
            if is_shown || is_kept {
                let texture = Arc::new(self.animation.conversion.apply(canvas)?);
                if is_kept {
                    self.kept.push(Arc::clone(&texture));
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
