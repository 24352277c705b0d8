//! Follows the shader's clock through a video file: it decodes ahead, seeks and loops, in bounded memory.
//!
//! A frame's *index* is its position in the file. A frame *number* keeps counting through the loops.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::VideoFile;
use super::file::FrameDecoder;
use crate::diagnostic::Result;
use crate::media::ffmpeg::{OUTPUT_TIMEOUT, TIMEOUT_ERROR};
use crate::media::{StreamFormat, Texture};

/// The memory for recently decoded frames.
const CACHE_BYTES: u64 = 64 << 20;
/// The memory for the frames that one ffmpeg decodes ahead, and the limit on their count.
const READ_AHEAD_BYTES: u64 = 32 << 20;
const MAX_READ_AHEAD_FRAMES: usize = 16;
/// A frame that is more seconds ahead than this is reached sooner by a seek than by decoding up to it.
const MAX_SKIP_SECONDS: f64 = 2.0;
/// How many seconds before the end of the video the next loop's ffmpeg is started, so that the loop does not stutter.
const LOOP_PREFETCH_SECONDS: f64 = 1.0;

/// Returns the frames of a looping video for any sequence of times.
pub struct VideoReader {
    file: Arc<VideoFile>,
    format: StreamFormat,
    active: Option<ActiveDecoder>,
    /// A decoder that has been started at the first frame, to take over when the video loops.
    next_loop: Option<FrameDecoder>,
    /// The recently decoded frames, with the newest last. A short video fits completely, and is decoded only once.
    cache: VecDeque<CachedFrame>,
}

/// The decoder that playback currently reads from.
struct ActiveDecoder {
    decoder: FrameDecoder,
    /// The frame number at which decoding started, after the last seek.
    first_number: u64,
    /// The number of the frame that the decoder delivers next.
    next_number: u64,
}

struct CachedFrame {
    index: u64,
    texture: Arc<Texture>,
}

impl VideoReader {
    /// Creates a reader that returns frames in `format`. Nothing is decoded until the first frame is requested.
    pub fn new(file: Arc<VideoFile>, format: StreamFormat) -> Self {
        Self {
            file,
            format,
            active: None,
            next_loop: None,
            cache: VecDeque::new(),
        }
    }

    /// Returns the frame of the looping video at `time`. If decoding it takes longer than `timeout`, returns the most
    /// recently decoded frame instead. After an error, the next call starts ffmpeg again.
    pub fn frame(&mut self, time: f64, timeout: Option<Duration>) -> Result<Arc<Texture>> {
        // The first frame is always waited for, because there is no other frame to return.
        let timeout = if self.cache.is_empty() { None } else { timeout };
        let number = self.file.times.number_at(time);
        self.frame_by_number(number, timeout).map_err(|cause| {
            self.active = None;
            self.next_loop = None;
            self.file.error(cause)
        })
    }

    /// Returns the frame with this `number` from the cache, or decodes up to it, after a seek if necessary. If
    /// `timeout` passes first, returns the most recently decoded frame, and the next call continues from there.
    fn frame_by_number(&mut self, number: u64, timeout: Option<Duration>) -> Result<Arc<Texture>, String> {
        let frame_count = self.file.times.timing.frames;
        let index = number % frame_count;
        if let Some(frame) = self.cached_frame(index) {
            return Ok(frame);
        }
        let mut active = match self.active.take() {
            Some(active) if self.can_reach_without_seek(&active, number, timeout.is_some()) => active,
            _ => ActiveDecoder {
                decoder: self.decoder_at(index)?,
                first_number: number,
                next_number: number,
            },
        };

        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        while active.next_number <= number {
            let time_left = match deadline {
                Some(deadline) => deadline.saturating_duration_since(Instant::now()),
                None => OUTPUT_TIMEOUT,
            };
            match active.decoder.next_frame(time_left)? {
                Some(frame) => self.add_to_cache(active.next_number % frame_count, frame),
                None if timeout.is_some() => break,
                None => return Err(TIMEOUT_ERROR.into()),
            }
            active.next_number += 1;

            // Once the whole video is cached, no decoder is needed any more.
            if self.cache.len() as u64 == frame_count {
                self.next_loop = None;
                return self.cached_frame(index).ok_or(TIMEOUT_ERROR.into());
            }
            self.prepare_for_loop(&mut active)?;
        }
        self.active = Some(active);

        let newest = self.cache.back().ok_or(TIMEOUT_ERROR)?;
        Ok(Arc::clone(&newest.texture))
    }

    /// Switches `active` to a decoder at the first frame if it has reached the end of the video. Shortly before the
    /// end, starts that decoder in advance, unless the whole video fits into the cache.
    fn prepare_for_loop(&mut self, active: &mut ActiveDecoder) -> Result<(), String> {
        let timing = self.file.times.timing;
        let frames_left = active.next_number.next_multiple_of(timing.frames) - active.next_number;
        if frames_left == 0 {
            active.decoder = self.decoder_at(0)?;
            return Ok(());
        }
        let is_near_end = frames_left as f64 <= LOOP_PREFETCH_SECONDS * timing.rate;
        let fits_in_cache = timing.frames <= self.frame_capacity(CACHE_BYTES) as u64;
        if is_near_end && self.next_loop.is_none() && !fits_in_cache {
            self.next_loop = Some(self.decoder_at(0)?);
        }
        Ok(())
    }

    /// Returns whether the `active` decoder should continue up to frame `number`, and not be replaced by a seek. That
    /// is so if the frame is a short way ahead. `has_timeout` says whether the caller accepts an older frame.
    fn can_reach_without_seek(&self, active: &ActiveDecoder, number: u64, has_timeout: bool) -> bool {
        let Some(frames_ahead) = number.checked_sub(active.next_number) else {
            return false;
        };
        // The clock keeps running during a seek. If we sought again before the first frame arrived, none might ever
        // arrive.
        let is_seek_pending = has_timeout && active.next_number == active.first_number;
        is_seek_pending || frames_ahead as f64 <= MAX_SKIP_SECONDS * self.file.times.timing.rate
    }

    /// Returns a decoder whose next frame is the one at `index`. The decoder that was started in advance for the next
    /// loop is used if `index` is 0, and is dropped otherwise.
    fn decoder_at(&mut self, index: u64) -> Result<FrameDecoder, String> {
        if let Some(decoder) = self.next_loop.take()
            && index == 0
        {
            return Ok(decoder);
        }
        let queue_length = self.frame_capacity(READ_AHEAD_BYTES).min(MAX_READ_AHEAD_FRAMES);
        self.file.start_decoder(index, self.format, queue_length)
    }

    fn cached_frame(&self, index: u64) -> Option<Arc<Texture>> {
        let frame = self.cache.iter().rfind(|frame| frame.index == index)?;
        Some(Arc::clone(&frame.texture))
    }

    /// Stores the frame at `index` as the newest in the cache, and evicts the oldest frame if the cache is full.
    fn add_to_cache(&mut self, index: u64, texture: Texture) {
        self.cache.retain(|frame| frame.index != index);
        if self.cache.len() >= self.frame_capacity(CACHE_BYTES) {
            self.cache.pop_front();
        }
        let texture = Arc::new(texture);
        self.cache.push_back(CachedFrame { index, texture });
    }

    /// Returns how many decoded frames fit into `bytes` of memory, but at least 2 and at most 512.
    fn frame_capacity(&self, bytes: u64) -> usize {
        (bytes / self.file.bytes_per_frame()).clamp(2, 512) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::ffmpeg;

    /// Opens a video of 600 frames at 100 fps, which is too many to cache. Each frame's colour encodes its index.
    fn counting_video(folder: &tempfile::TempDir) -> VideoReader {
        let path = folder.path().join("count.mkv");
        let source = "color=s=2x2:r=100:d=6,format=gbrp,geq=r='mod(N,256)':g='N/256':b=0";
        let mut command = ffmpeg::command();
        command.args(["-f", "lavfi", "-i", source, "-c:v", "ffv1"]).arg(&path);
        assert!(command.status().unwrap().success());
        VideoReader::new(Arc::new(VideoFile::open(&path).unwrap()), StreamFormat::Standard)
    }

    /// Requests frame `number` of the counting video, and returns the index of the frame that the reader gave.
    fn returned_index(reader: &mut VideoReader, number: u32, timeout: Option<Duration>) -> u32 {
        let frame = reader.frame(f64::from(number) / 100.0, timeout).unwrap();
        u32::from(frame.texels.bytes()[0]) + 256 * u32::from(frame.texels.bytes()[1])
    }

    #[test]
    fn playing_looping_and_seeking_find_the_same_frames() {
        let folder = tempfile::tempdir().unwrap();
        let mut reader = counting_video(&folder);
        for number in (0..1300).step_by(7).chain([599, 150, 149, 6_000_420]) {
            assert_eq!(returned_index(&mut reader, number, None), number % 600);
        }
        assert_eq!(reader.cache.len(), 512);
    }

    #[test]
    fn with_a_timeout_an_older_frame_is_returned_until_the_seek_is_done() {
        let folder = tempfile::tempdir().unwrap();
        let mut reader = counting_video(&folder);
        assert_eq!(returned_index(&mut reader, 3, Some(Duration::ZERO)), 3);
        assert!([3, 500].contains(&returned_index(&mut reader, 500, Some(Duration::ZERO))));
        assert!((0..6000).any(|_| returned_index(&mut reader, 500, Some(Duration::from_millis(10))) == 500));
    }
}
