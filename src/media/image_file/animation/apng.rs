//! Decodes the frames of an animated PNG, and draws each over those before it.
//!
//! The `image` crate does this too, but not with 16 bits, and its decoder cannot move to another thread.

use std::io::{BufRead, Seek};
use std::ops::Range;

use png::{BitDepth, BlendOp, DisposeOp, FrameControl, Reader, Transformations};

use super::frame_decoder::{FrameDecoder, SharedFile, damaged_file_error};
use crate::media::bitmap::{Bitmap, try_allocate};
use crate::media::errors::TRUNCATED_ERROR;
use crate::media::{PixelFormat, SampleType};

const SIGNATURE_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 4;
/// The denominator of a frame's delay, if the file gives it as 0.
const DEFAULT_DENOMINATOR: u16 = 100;

/// Returns whether `file` is a PNG with more than one frame.
pub fn is_animated(file: impl BufRead + Seek) -> bool {
    let Ok(reader) = png::Decoder::new(file).read_info() else {
        return false;
    };
    let control = reader.info().animation_control;
    control.is_some_and(|control| control.num_frames > 1)
}

/// Returns how many seconds each frame of an animated PNG lasts. It reads the frame control chunks, and decodes no
/// pixels.
pub fn durations(file: &[u8]) -> Result<Vec<f64>, String> {
    let mut rest = file.get(SIGNATURE_BYTES..).ok_or(TRUNCATED_ERROR)?;
    let mut durations = Vec::new();
    loop {
        let (length, after_length) = rest.split_first_chunk::<4>().ok_or(TRUNCATED_ERROR)?;
        let (name, after_name) = after_length.split_first_chunk::<4>().ok_or(TRUNCATED_ERROR)?;
        if name == b"IEND" {
            return Ok(durations);
        }
        let length = u32::from_be_bytes(*length) as usize;
        let (contents, after_contents) = after_name.split_at_checked(length).ok_or(TRUNCATED_ERROR)?;
        // The delay follows a sequence number, a size and a position.
        if name == b"fcTL"
            && let Some(delay) = contents.get(20..24)
        {
            let numerator = u16::from_be_bytes([delay[0], delay[1]]);
            let denominator = match u16::from_be_bytes([delay[2], delay[3]]) {
                0 => DEFAULT_DENOMINATOR,
                stated => stated,
            };
            durations.push(f64::from(numerator) / f64::from(denominator));
        }
        rest = after_contents.get(CHECKSUM_BYTES..).ok_or(TRUNCATED_ERROR)?;
    }
}

pub struct Decoder {
    reader: Reader<SharedFile>,
    /// The format in which `reader` gives pixels.
    stored_format: PixelFormat,
    /// The pixels of the frame that was read last, which may cover only a part of the canvas.
    frame: Vec<u8>,
    /// What the next frame is drawn over, as RGBA.
    canvas: Bitmap,
}

impl Decoder {
    /// Reads the header of an animated PNG, allocates a transparent canvas, and moves to the first frame of the
    /// animation.
    pub fn new(file: SharedFile) -> Result<Self, String> {
        let mut decoder = png::Decoder::new(file);
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged_file_error)?;
        let (color_type, depth) = reader.output_color_type();
        let stored_format = PixelFormat {
            channels: color_type.samples(),
            sample_type: match depth {
                BitDepth::Sixteen => SampleType::U16,
                _ => SampleType::U8,
            },
        };
        let size = reader.info().size().into();
        let canvas = Bitmap::new(size, PixelFormat::rgba(stored_format.sample_type))?;
        let mut frame = Bitmap::new(size, stored_format)?.bytes;
        // A first image with no frame control is a fallback for viewers that cannot play APNG, so it is skipped.
        if reader.info().frame_control.is_none() {
            reader.next_frame(&mut frame).map_err(damaged_file_error)?;
        }
        Ok(Self {
            reader,
            stored_format,
            frame,
            canvas,
        })
    }

    /// Returns the bytes of the canvas that each row of a frame covers. The reader has checked that the frame fits.
    fn covered_rows(&self, control: &FrameControl) -> impl Iterator<Item = Range<usize>> + use<> {
        let row_bytes = self.canvas.bytes_per_row();
        let left = control.x_offset as usize * self.canvas.format.bytes_per_pixel();
        let width = control.width as usize * self.canvas.format.bytes_per_pixel();
        (control.y_offset..control.y_offset + control.height).map(move |y| {
            let start = y as usize * row_bytes + left;
            start..start + width
        })
    }
}

impl FrameDecoder for Decoder {
    /// Decodes the next frame of the PNG, and returns a copy of the canvas with that frame blended onto it. The canvas
    /// itself is then kept, cleared or restored, as the frame's dispose operation says.
    fn next_frame(&mut self) -> Result<Bitmap, String> {
        let output = self.reader.next_frame(&mut self.frame).map_err(damaged_file_error)?;
        let control = self.reader.info().frame_control.ok_or("it lacks a frame")?;
        let sample_type = self.stored_format.sample_type;
        if sample_type == SampleType::U16 {
            for bytes in self.frame.as_chunks_mut().0 {
                *bytes = u16::from_be_bytes(*bytes).to_ne_bytes();
            }
        }

        // The reader spaces the rows of an interlaced frame as if it had the canvas's width.
        let mut stride = output.line_size;
        if self.reader.info().interlaced {
            stride = self.canvas.size[0] as usize * self.stored_format.bytes_per_pixel();
        }

        let mut bytes = try_allocate(self.canvas.bytes.len())?;
        bytes.extend_from_slice(&self.canvas.bytes);
        let mut rgba = Vec::new();
        for (stored, covered) in self.frame.chunks(stride).zip(self.covered_rows(&control)) {
            rgba.clear();
            self.stored_format
                .append_as_rgba(&stored[..output.line_size], sample_type, &mut rgba);
            let drawn = &mut bytes[covered.clone()];
            match control.blend_op {
                BlendOp::Source => drawn.copy_from_slice(&rgba),
                BlendOp::Over => blend_over(&rgba, drawn, sample_type),
            }
            match control.dispose_op {
                DisposeOp::None => self.canvas.bytes[covered].copy_from_slice(drawn),
                DisposeOp::Background => self.canvas.bytes[covered].fill(0),
                DisposeOp::Previous => {}
            }
        }
        Ok(Bitmap { bytes, ..self.canvas })
    }
}

/// Draws the pixels `above` over the pixels `below`. Both are RGBA that is not premultiplied.
fn blend_over(above: &[u8], below: &mut [u8], sample_type: SampleType) {
    let pixel_bytes = PixelFormat::rgba(sample_type).bytes_per_pixel();
    let channel = |pixel: &[u8], index: usize| {
        sample_type.read(&pixel[index * sample_type.bytes_per_sample()..][..sample_type.bytes_per_sample()])
    };
    let mut blended = Vec::new();
    for (above, below) in above.chunks_exact(pixel_bytes).zip(below.chunks_exact_mut(pixel_bytes)) {
        let above_weight = channel(above, 3);
        if above_weight == 1.0 {
            below.copy_from_slice(above);
        } else if above_weight > 0.0 {
            let below_weight = channel(below, 3) * (1.0 - above_weight);
            let alpha = above_weight + below_weight;
            blended.clear();
            for index in 0..3 {
                let sum = channel(above, index) * above_weight + channel(below, index) * below_weight;
                sample_type.write(sum / alpha, &mut blended);
            }
            sample_type.write(alpha, &mut blended);
            below.copy_from_slice(&blended);
        }
    }
}
