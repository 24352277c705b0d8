//! Encodes a looping GIF. `quantise` reduces each image to a palette, and `frame` compresses what has changed.
//!
//! The file is a valid GIF after every frame, even after one that did not fit on the disk, so a recording survives a
//! crash. A GIF stores times in ticks of 1/100 s. Each frame's start is rounded to a tick, rather than its duration,
//! so that the total length stays exact at any frame rate.

mod frame;
mod palette;
mod quantise;

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::quantise::{FittedPalette, IndexedImage, MixtureCache, Quantiser};
use super::VideoSettings;
use crate::diagnostic::{Error, Result};
use crate::export::{SOFTWARE_MARK, pixels};
use crate::render::Picture;

const TICKS_PER_SECOND: f64 = 100.0;
/// The shortest usable frame duration. Browsers show any shorter frame for a tenth of a second.
const MIN_FRAME_TICKS: u64 = 2;
/// The highest frame rate that a GIF can play at.
pub const MAX_GIF_FPS: f64 = TICKS_PER_SECOND / MIN_FRAME_TICKS as f64;
/// The label of a comment extension.
const COMMENT_LABEL: u8 = 0xfe;
/// The byte that ends a GIF file.
const TRAILER: u8 = b';';

pub struct GifEncoder {
    /// Encodes into memory. Its bytes are moved to `file` one whole frame at a time.
    encoder: gif::Encoder<Vec<u8>>,
    file: File,
    /// The file offset at which the last complete frame ends and the trailer stands.
    trailer_offset: u64,
    /// The path to name in error messages.
    path: PathBuf,
    settings: VideoSettings,
    /// The number of pictures pushed so far, including those that were skipped.
    pushed_count: u64,
    /// Pictures that are collected until there is one per core, and are then quantised in parallel.
    unquantised: Vec<TimedPicture>,
    fitted_palette: Option<FittedPalette>,
    /// One cache for each of the pictures that are quantised at the same time.
    caches: Vec<MixtureCache>,
    /// The last image that was quantised, which the next frame is drawn over.
    last_image: Option<IndexedImage>,
    /// Quantised frames that are not written yet, because their durations may still change.
    unwritten: VecDeque<TimedFrame>,
}

struct TimedPicture {
    start_tick: u64,
    picture: Picture,
}

struct TimedFrame {
    start_tick: u64,
    frame: gif::Frame<'static>,
}

impl GifEncoder {
    /// Starts a GIF in `file`. Error messages call the file `path`.
    pub fn start(file: File, path: &Path, settings: VideoSettings) -> Result<Self> {
        let [Ok(width), Ok(height)] = settings.size.map(u16::try_from) else {
            return Err(Error::file("write", path, "a GIF has at most 65535 pixels a side"));
        };
        let write_error = |cause| Error::file("write", path, cause);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(write_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(write_error)?;
        let comment = encoder.write_raw_extension(gif::AnyExtension(COMMENT_LABEL), &[SOFTWARE_MARK.as_bytes()]);
        comment.map_err(|cause| Error::file("write", path, cause))?;
        Ok(Self {
            encoder,
            file,
            trailer_offset: 0,
            path: path.to_owned(),
            settings,
            pushed_count: 0,
            unquantised: Vec::new(),
            fitted_palette: None,
            caches: Vec::new(),
            last_image: None,
            unwritten: VecDeque::new(),
        })
    }

    /// Adds the next frame. Above [`MAX_GIF_FPS`], some frames are skipped.
    pub fn push(&mut self, picture: Picture) -> Result<()> {
        let tick_multiple = if self.settings.fps > MAX_GIF_FPS {
            MIN_FRAME_TICKS
        } else {
            1
        };
        let start_tick = self.start_tick(self.pushed_count, tick_multiple);
        let is_first = self.pushed_count == 0;
        if is_first || start_tick > self.start_tick(self.pushed_count - 1, tick_multiple) {
            self.unquantised.push(TimedPicture { start_tick, picture });
        }
        self.pushed_count += 1;

        if self.unquantised.len() >= rayon::current_num_threads() {
            self.quantise_pending();
        }
        // Two frames are held back, because `finish` may drop the last one and lengthen the one before it.
        while self.unwritten.len() > 2 {
            self.write_oldest_frame(self.unwritten[1].start_tick)?;
        }
        Ok(())
    }

    /// Writes the frames that are still in memory. A last frame that would be too short to play is dropped.
    pub fn finish(&mut self) -> Result<()> {
        self.quantise_pending();
        let end_tick = self.start_tick(self.pushed_count, 1).max(MIN_FRAME_TICKS);
        self.unwritten
            .retain(|frame| frame.start_tick + MIN_FRAME_TICKS <= end_tick);
        while !self.unwritten.is_empty() {
            let next_tick = self.unwritten.get(1).map_or(end_tick, |next| next.start_tick);
            self.write_oldest_frame(next_tick)?;
        }
        Ok(())
    }

    /// Returns the start of frame `number`, rounded to the nearest multiple of `tick_multiple` ticks.
    fn start_tick(&self, number: u64, tick_multiple: u64) -> u64 {
        let exact_ticks = number as f64 * TICKS_PER_SECOND / self.settings.fps;
        (exact_ticks / tick_multiple as f64).round() as u64 * tick_multiple
    }

    /// Turns the collected pictures into frames. Only the choice of colours has to go in order.
    fn quantise_pending(&mut self) {
        let quantiser = Quantiser {
            quality: self.settings.quality,
            has_alpha: self.settings.alpha,
        };
        let pictures = std::mem::take(&mut self.unquantised);
        let mut jobs = Vec::new();
        for pending in &pictures {
            let rgba = pixels::to_rgba8(&pending.picture);
            let colors = quantiser.choose_colors(rgba.as_chunks().0, &mut self.fitted_palette);
            jobs.push((rgba, colors));
        }

        self.caches.resize_with(jobs.len(), MixtureCache::default);
        let width = self.settings.size[0] as usize;
        let mut images: Vec<IndexedImage> = jobs
            .into_par_iter()
            .zip(&mut self.caches)
            .map(|((rgba, colors), cache)| quantiser.dither(rgba.as_chunks().0, width, colors, cache))
            .collect();

        let frames = pictures.par_iter().enumerate().map(|(index, pending)| {
            let frame = match index {
                _ if quantiser.has_alpha => frame::replacing(&images[index]),
                0 => frame::updating(&images[0], self.last_image.as_ref()),
                _ => frame::updating(&images[index], Some(&images[index - 1])),
            };
            TimedFrame {
                start_tick: pending.start_tick,
                frame,
            }
        });
        self.unwritten.par_extend(frames);
        if let Some(image) = images.pop() {
            self.last_image = Some(image);
        }
    }

    /// Writes the oldest unwritten frame, which is shown until `end_tick`.
    fn write_oldest_frame(&mut self, end_tick: u64) -> Result<()> {
        let Some(TimedFrame { start_tick, mut frame }) = self.unwritten.pop_front() else {
            return Ok(());
        };
        let Ok(delay) = u16::try_from(end_tick - start_tick) else {
            return Err(self.write_error("a GIF's frame lasts 655 s at most"));
        };
        frame.delay = delay;
        self.encoder
            .write_lzw_pre_encoded_frame(&frame)
            .map_err(|cause| self.write_error(cause))?;

        let bytes = std::mem::take(self.encoder.get_mut());
        if let Err(cause) = self.append(&bytes) {
            self.truncate_to_complete_frames();
            return Err(self.write_error(cause));
        }
        Ok(())
    }

    /// Writes `bytes` over the trailer, and a new trailer after them.
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.trailer_offset))?;
        self.file.write_all(bytes)?;
        self.file.write_all(&[TRAILER])?;
        self.trailer_offset += bytes.len() as u64;
        Ok(())
    }

    /// Makes the file valid again after a failed write. Later frames are dropped too, so that the GIF has no gap.
    fn truncate_to_complete_frames(&mut self) {
        self.unquantised.clear();
        self.unwritten.clear();
        let _ = self.file.set_len(self.trailer_offset);
        if self.trailer_offset > 0 {
            let _ = self.append(&[]);
        }
    }

    fn write_error(&self, cause: impl Display) -> Error {
        Error::file("write", &self.path, cause)
    }
}
