//! A GIF that repeats and lasts as long as its frames should, with a palette for each frame.
//! The file is a whole GIF after every frame, also after one that did not fit on the disk.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::VideoSettings;
use crate::diagnostic::{Error, Result};
use crate::export::pixels;
use crate::render::Picture;

/// The format counts time in these.
const TICKS_PER_SECOND: f64 = 100.0;
/// Browsers show a frame that is any shorter for a tenth of a second.
const FEWEST_TICKS: u64 = 2;
pub const MOST_FPS: f64 = TICKS_PER_SECOND / FEWEST_TICKS as f64;
/// An ordered dither hides the bands in a ramp and, unlike a diffused one, stands still from frame to frame.
const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 2, -3, 1], [4, 0, 3, -1]];
const COLORS: usize = 256;
/// The byte that ends a file.
const TRAILER: u8 = b';';

pub struct Gif {
    /// Holds the bytes that are not in the file yet.
    encoder: gif::Encoder<Vec<u8>>,
    file: File,
    /// Where the last whole frame ends, and the trailer stands.
    length: u64,
    /// For messages.
    path: PathBuf,
    settings: VideoSettings,
    pushed: u64,
    /// Pictures that wait to be reduced together, one a core, each with the tick that it starts at.
    waiting: Vec<(u64, Picture)>,
    /// Frames whose lengths may still change.
    reduced: VecDeque<(u64, gif::Frame<'static>)>,
}

impl Gif {
    pub fn start(file: File, path: &Path, settings: VideoSettings) -> Result<Self> {
        let [Ok(width), Ok(height)] = settings.size.map(u16::try_from) else {
            return Err(Error::file("write", path, "a GIF has at most 65535 pixels a side"));
        };
        let fail = |cause| Error::file("write", path, cause);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(fail)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(fail)?;
        Ok(Self {
            encoder,
            file,
            length: 0,
            path: path.to_owned(),
            settings,
            pushed: 0,
            waiting: Vec::new(),
            reduced: VecDeque::new(),
        })
    }

    /// Leaves the picture out if the rate is more than a GIF can play.
    pub fn push(&mut self, picture: Picture) -> Result<()> {
        let step = if self.settings.fps > MOST_FPS { FEWEST_TICKS } else { 1 };
        let start = self.tick_of(self.pushed, step);
        if self.pushed == 0 || start > self.tick_of(self.pushed - 1, step) {
            self.waiting.push((start, picture));
        }
        self.pushed += 1;
        if self.waiting.len() >= rayon::current_num_threads() {
            self.reduce_waiting();
        }
        // `finish` may drop the last frame and lengthen the one before it.
        while self.reduced.len() > 2 {
            self.write_first(self.reduced[1].0)?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.reduce_waiting();
        let end = self.tick_of(self.pushed, 1).max(FEWEST_TICKS);
        self.reduced.retain(|(start, _)| start + FEWEST_TICKS <= end);
        while !self.reduced.is_empty() {
            self.write_first(self.reduced.get(1).map_or(end, |next| next.0))?;
        }
        Ok(())
    }

    /// The multiple of `step` nearest to a frame's start. Rounding starts and not lengths lets no error build up.
    fn tick_of(&self, frame: u64, step: u64) -> u64 {
        (frame as f64 * TICKS_PER_SECOND / self.settings.fps / step as f64).round() as u64 * step
    }

    fn reduce_waiting(&mut self) {
        let frames = self
            .waiting
            .par_drain(..)
            .map(|(start, picture)| (start, reduce(&picture, &self.settings)));
        self.reduced.par_extend(frames);
    }

    fn write_first(&mut self, end: u64) -> Result<()> {
        let Some((start, mut frame)) = self.reduced.pop_front() else {
            return Ok(());
        };
        frame.delay = (end - start)
            .try_into()
            .map_err(|_| self.write_error("a GIF's frame lasts 655 s at most"))?;
        self.encoder
            .write_lzw_pre_encoded_frame(&frame)
            .map_err(|cause| self.write_error(cause))?;
        let bytes = std::mem::take(self.encoder.get_mut());
        if let Err(cause) = self.append(&bytes) {
            // No later frame may follow the gap, and the part of this one is cut off again.
            self.waiting.clear();
            self.reduced.clear();
            let _ = self.file.set_len(self.length);
            if self.length > 0 {
                let _ = self.append(&[]);
            }
            return Err(self.write_error(cause));
        }
        Ok(())
    }

    /// Writes over the trailer, and puts a new one after `bytes`.
    fn append(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(bytes)?;
        self.file.write_all(&[TRAILER])?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn write_error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file("write", &self.path, cause)
    }
}

/// A picture that has few enough colours keeps them exactly.
fn reduce(picture: &Picture, settings: &VideoSettings) -> gif::Frame<'static> {
    let [width, height] = picture.size.map(|side| side as u16);
    let mut rgba = pixels::bytes(picture).into_owned();
    for pixel in rgba.as_chunks_mut().0 {
        let [red, green, blue, alpha] = *pixel;
        *pixel = if settings.alpha && alpha < 128 {
            [0; 4]
        } else {
            [red, green, blue, 255]
        };
    }
    let mut seen = HashSet::new();
    let is_colorful = rgba
        .as_chunks::<4>()
        .0
        .iter()
        .any(|pixel| seen.insert(pixel) && seen.len() > COLORS);
    let mut frame = if is_colorful {
        gif::Frame {
            width,
            height,
            ..dithered(&rgba, width.into(), settings.quality)
        }
    } else {
        gif::Frame::from_rgba(width, height, &mut rgba)
    };
    frame.dispose = if settings.alpha {
        gif::DisposalMethod::Background
    } else {
        gif::DisposalMethod::Keep
    };
    frame.make_lzw_pre_encoded();
    frame
}

fn dithered(rgba: &[u8], width: usize, quality: u8) -> gif::Frame<'static> {
    /// The palette learns from at least this many pixels, or it would stay near the greys that it starts as.
    const FEWEST_LESSONS: usize = 50_000;
    let pixels = rgba.as_chunks::<4>().0;
    let opaque: Vec<_> = pixels.iter().filter(|pixel| pixel[3] > 0).copied().collect();
    let transparent = (opaque.len() < pixels.len()).then_some((COLORS - 1) as u8);
    let lessons = opaque.as_flattened().repeat(FEWEST_LESSONS.div_ceil(opaque.len()));
    let stride = (lessons.len() / 4 / FEWEST_LESSONS).min(30 - usize::from(quality) / 4);
    let quantizer = NeuQuant::new(stride as i32, COLORS - usize::from(transparent.is_some()), &lessons);
    let index = |(at, &[red, green, blue, alpha]): (usize, &[u8; 4])| {
        let [red, green, blue] =
            [red, green, blue].map(|value| value.saturating_add_signed(DITHER[at / width % 4][at % width % 4]));
        transparent
            .filter(|_| alpha == 0)
            .unwrap_or_else(|| quantizer.index_of(&[red, green, blue, 255]) as u8)
    };
    let mut palette = quantizer.color_map_rgb();
    palette.resize(COLORS * 3, 0);
    gif::Frame {
        buffer: pixels.iter().enumerate().map(index).collect(),
        palette: Some(palette),
        transparent,
        ..Default::default()
    }
}
