//! Encodes a looping GIF with a palette per frame.
//!
//! The file is a valid GIF after every frame, even after one that did not fit on the disk, so a recording survives a
//! crash. A GIF stores times in ticks of 1/100 s. Each frame's start is rounded to a tick, rather than its duration,
//! so that the total length stays exact at any frame rate.

use std::collections::{HashSet, VecDeque};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::VideoSettings;
use crate::diagnostic::{Error, Result};
use crate::export::pixels;
use crate::render::Picture;

const TICKS_PER_SECOND: f64 = 100.0;
/// The shortest usable frame duration. Browsers show any shorter frame for a tenth of a second.
const MIN_FRAME_TICKS: u64 = 2;
/// The highest frame rate that a GIF can play at.
pub const MAX_GIF_FPS: f64 = TICKS_PER_SECOND / MIN_FRAME_TICKS as f64;
/// An ordered dither matrix. It hides banding in gradients and, unlike error diffusion, does not flicker.
const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 2, -3, 1], [4, 0, 3, -1]];
const PALETTE_SIZE: usize = 256;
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
        Ok(Self {
            encoder,
            file,
            trailer_offset: 0,
            path: path.to_owned(),
            settings,
            pushed_count: 0,
            unquantised: Vec::new(),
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

    fn quantise_pending(&mut self) {
        let frames = self.unquantised.par_drain(..).map(|pending| TimedFrame {
            start_tick: pending.start_tick,
            frame: quantise(&pending.picture, &self.settings),
        });
        self.unwritten.par_extend(frames);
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

/// Converts `picture` to a compressed frame with a palette. A picture whose colours all fit keeps them exactly.
fn quantise(picture: &Picture, settings: &VideoSettings) -> gif::Frame<'static> {
    let [width, height] = picture.size.map(|side| side as u16);
    let mut rgba = pixels::to_rgba8(picture).into_owned();
    let (pixels, _) = rgba.as_chunks_mut::<4>();
    // In a GIF, a pixel is either fully transparent or fully opaque.
    for pixel in pixels.iter_mut() {
        if settings.alpha && pixel[3] < 128 {
            *pixel = [0; 4];
        } else {
            pixel[3] = u8::MAX;
        }
    }

    let mut frame = if fits_in_palette(pixels) {
        gif::Frame::from_rgba(width, height, &mut rgba)
    } else {
        quantise_with_dither(pixels, width, height, settings.quality)
    };
    frame.dispose = if settings.alpha {
        gif::DisposalMethod::Background
    } else {
        gif::DisposalMethod::Keep
    };
    frame.make_lzw_pre_encoded();
    frame
}

fn fits_in_palette(pixels: &[[u8; 4]]) -> bool {
    let mut colors = HashSet::new();
    for pixel in pixels {
        colors.insert(pixel);
        if colors.len() > PALETTE_SIZE {
            return false;
        }
    }
    true
}

/// Chooses a palette for `pixels`, and maps each dithered pixel to its nearest entry. If any pixel is transparent, the
/// last entry is reserved for transparency.
fn quantise_with_dither(pixels: &[[u8; 4]], width: u16, height: u16, quality: u8) -> gif::Frame<'static> {
    const TRANSPARENT_INDEX: u8 = (PALETTE_SIZE - 1) as u8;
    let opaque_pixels: Vec<[u8; 4]> = pixels.iter().filter(|pixel| pixel[3] > 0).copied().collect();
    let has_transparency = opaque_pixels.len() < pixels.len();
    let color_count = if has_transparency {
        PALETTE_SIZE - 1
    } else {
        PALETTE_SIZE
    };
    let quantiser = train_quantiser(&opaque_pixels, color_count, quality);

    let mut indices = Vec::with_capacity(pixels.len());
    for (y, row) in pixels.chunks(width.into()).enumerate() {
        for (x, &[red, green, blue, alpha]) in row.iter().enumerate() {
            if alpha == 0 {
                indices.push(TRANSPARENT_INDEX);
                continue;
            }
            let dither = |value: u8| value.saturating_add_signed(DITHER[y % 4][x % 4]);
            let color = [dither(red), dither(green), dither(blue), u8::MAX];
            indices.push(quantiser.index_of(&color) as u8);
        }
    }

    let mut palette = quantiser.color_map_rgb();
    palette.resize(PALETTE_SIZE * 3, 0);
    gif::Frame {
        width,
        height,
        buffer: indices.into(),
        palette: Some(palette),
        transparent: has_transparency.then_some(TRANSPARENT_INDEX),
        ..Default::default()
    }
}

/// Trains a NeuQuant palette of `color_count` colours on `pixels`. A higher `quality` samples more of the pixels.
fn train_quantiser(pixels: &[[u8; 4]], color_count: usize, quality: u8) -> NeuQuant {
    /// With fewer samples than this, the palette stays near the greys that it starts as. A small image is repeated.
    const MIN_SAMPLES: usize = 50_000;
    let training_pixels = pixels.repeat(MIN_SAMPLES.div_ceil(pixels.len()));
    // NeuQuant samples every Nth pixel, where N is from 1 to 30.
    let stride_for_quality = 30 - usize::from(quality) / 4;
    let stride = stride_for_quality.min(training_pixels.len() / MIN_SAMPLES);
    NeuQuant::new(stride as i32, color_count, training_pixels.as_flattened())
}
