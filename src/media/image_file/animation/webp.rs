//! Decodes the frames of an animated WebP.

use std::io::{BufRead, Seek};

use image_webp::WebPDecoder;

use super::frame_decoder::{FrameDecoder, SharedFile, damaged_file_error};
use crate::media::bitmap::{Bitmap, try_allocate};
use crate::media::errors::TRUNCATED_ERROR;
use crate::media::{PixelFormat, SampleType};

/// The length of a chunk's name and size. The file is one such chunk, whose contents are `WEBP` and all other chunks.
const CHUNK_HEADER_BYTES: usize = 8;

/// Returns whether `file` is a WebP with more than one frame.
pub fn is_animated(file: impl BufRead + Seek) -> bool {
    WebPDecoder::new(file).is_ok_and(|decoder| decoder.is_animated() && decoder.num_frames() > 1)
}

/// Returns how many seconds each frame of an animated WebP lasts. The chunks are parsed here, because the decoder
/// reports a duration only after it has decoded the frame.
pub fn durations(file: &[u8]) -> Result<Vec<f64>, String> {
    let contents = chunk_contents(file).ok_or(TRUNCATED_ERROR)?;
    let mut rest = contents.strip_prefix(b"WEBP").ok_or(TRUNCATED_ERROR)?;
    let mut durations = Vec::new();
    while rest.len() >= CHUNK_HEADER_BYTES {
        let contents = chunk_contents(rest).ok_or(TRUNCATED_ERROR)?;
        // A frame starts with five numbers of three bytes: x, y, width, height and milliseconds.
        if rest.starts_with(b"ANMF")
            && let Some(&[low, middle, high]) = contents.get(12..15)
        {
            let milliseconds = u32::from_le_bytes([low, middle, high, 0]);
            durations.push(f64::from(milliseconds) / 1000.0);
        }
        let padded_length = CHUNK_HEADER_BYTES + contents.len().next_multiple_of(2);
        rest = rest.get(padded_length..).unwrap_or_default();
    }
    Ok(durations)
}

/// Returns the contents of the RIFF chunk at the start of `bytes`, or `None` if the chunk is truncated.
fn chunk_contents(bytes: &[u8]) -> Option<&[u8]> {
    let (header, rest) = bytes.split_first_chunk::<CHUNK_HEADER_BYTES>()?;
    let size = u32::from_le_bytes(*header.last_chunk()?);
    rest.get(..size as usize)
}

pub struct Decoder(WebPDecoder<SharedFile>);

impl Decoder {
    /// Reads the header of an animated WebP. Fails if it is damaged, or if there is not enough memory to decode it.
    pub fn new(file: SharedFile) -> Result<Self, String> {
        let decoder = WebPDecoder::new(file).map_err(damaged_file_error)?;
        // The decoder has a canvas and a frame of its own, and would abort the process if they did not fit into memory.
        try_allocate(decoder.output_buffer_size().unwrap_or(0).saturating_mul(3))?;
        Ok(Self(decoder))
    }
}

impl FrameDecoder for Decoder {
    fn next_frame(&mut self) -> Result<Bitmap, String> {
        let format = PixelFormat {
            channels: if self.0.has_alpha() { 4 } else { 3 },
            sample_type: SampleType::U8,
        };
        let mut canvas = Bitmap::new(self.0.dimensions().into(), format)?;
        self.0.read_frame(&mut canvas.bytes).map_err(damaged_file_error)?;
        Ok(canvas)
    }
}
