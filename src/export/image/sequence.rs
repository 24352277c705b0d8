//! Renders an image sequence, which is one numbered file per frame, and encodes it on all cores.

use std::ops::Range;

use super::packed::PackedImageEncoder;
use super::{Encoding, TiledImage};
use crate::diagnostic::Result;
use crate::export::FrameSnapshot;
use crate::export::encode_pipeline::{self, FrameNumbers, RenderedFrame};
use crate::export::offline_renderer::{FrameSource, OfflineRenderer, Report};
use crate::export::output::Output;
use crate::media::FramePattern;
use crate::render::Picture;

/// The most memory that the frames which are being encoded may take together.
const MEMORY_BUDGET_BYTES: u64 = 1 << 30;
/// A frame is in memory three times: in the mapped readback buffer, copied out of it, and as the encoder's input.
const COPIES_PER_FRAME: u64 = 3;

/// An image sequence to render.
pub struct ImageSequence<'a> {
    /// The file names, such as `frames/%04d.png`.
    pub pattern: &'a FramePattern,
    /// Returns the snapshot that output frame N shows and stores as its metadata.
    pub snapshot_of: &'a (dyn Fn(u32) -> FrameSnapshot + Sync),
    pub size: [u32; 2],
    /// Returns the inputs of each simulation frame.
    pub play: FrameSource<'a>,
    pub encoding: Encoding,
    /// The most pixels along a tile's side. With `None`, a frame is tiled only if it is too large to render whole.
    pub max_tile_side: Option<u32>,
}

/// The part of a sequence that earlier runs have not finished.
#[derive(Default)]
pub struct RemainingFrames {
    /// The numbers of the frames to render, in order.
    pub numbers: Vec<u32>,
    /// How many of those frames already have a complete file that another job wrote.
    pub from_other_jobs: usize,
}

impl ImageSequence<'_> {
    /// Returns those of `frames` that do not have a complete file with this job's mark.
    pub fn remaining_frames(&self, frames: Range<u32>) -> RemainingFrames {
        let format = self.encoding.format;
        let mut remaining = RemainingFrames::default();
        for number in frames {
            let path = self.pattern.path(number);
            if !format.is_complete(&path, self.size) {
                remaining.numbers.push(number);
            } else if format.read_job_mark(&path) != self.encoding.job_mark {
                remaining.numbers.push(number);
                remaining.from_other_jobs += 1;
            }
        }
        remaining
    }

    /// Renders and writes the output frames that have these `numbers`.
    pub fn write(
        &self,
        renderer: &mut OfflineRenderer,
        numbers: impl ExactSizeIterator<Item = u32>,
        report: Report,
    ) -> Result<()> {
        // With the default compression, encoding would be slower than rendering.
        let encoding = Encoding {
            quick: true,
            ..self.encoding.clone()
        };
        let fits_on_gpu = renderer.scene().largest_canvas(self.size) == self.size;
        if self.max_tile_side.is_some() || self.frames_within_memory_budget() == 0 || !fits_on_gpu {
            self.write_tiled(renderer, &encoding, numbers, report)
        } else {
            self.write_in_parallel(renderer, &encoding, numbers, report)
        }
    }

    /// Returns how many whole frames can be encoded at once within [`MEMORY_BUDGET_BYTES`].
    fn frames_within_memory_budget(&self) -> usize {
        let [width, height] = self.size.map(u64::from);
        let bytes_per_pixel = if self.encoding.needs_floats() { 16 } else { 4 };
        let bytes_per_frame = width * height * bytes_per_pixel * COPIES_PER_FRAME;
        (MEMORY_BUDGET_BYTES / bytes_per_frame) as usize
    }

    /// Writes one frame after another, each in tiles.
    fn write_tiled(
        &self,
        renderer: &mut OfflineRenderer,
        encoding: &Encoding,
        numbers: impl ExactSizeIterator<Item = u32>,
        report: Report,
    ) -> Result<()> {
        let frame_count = numbers.len() as f64;
        for (frames_done, number) in numbers.enumerate() {
            let mut output = Output::create(&self.pattern.path(number))?;
            let image = TiledImage {
                snapshot: &(self.snapshot_of)(number),
                play: self.play,
                encoding: encoding.clone(),
                max_tile_side: self.max_tile_side,
            };
            let report_frame = |share| report((frames_done as f64 + share) / frame_count);
            image.write(renderer, &mut output, &report_frame)?;
            output.replace()?;
        }
        Ok(())
    }

    /// Renders whole frames, and encodes them on one thread per core.
    fn write_in_parallel(
        &self,
        renderer: &mut OfflineRenderer,
        encoding: &Encoding,
        numbers: impl ExactSizeIterator<Item = u32>,
        report: Report,
    ) -> Result<()> {
        let packed_encoder = match PackedImageEncoder::new(encoding, self.size) {
            Some(encoder) if renderer.convert_on_gpu(encoder.input_format())? => Some(encoder),
            _ => None,
        };
        let core_count = std::thread::available_parallelism().map_or(1, usize::from);
        let mut workers = Vec::new();
        for _ in 0..core_count.min(self.frames_within_memory_budget()) {
            let mut writer = FrameWriter {
                sequence: self,
                encoding,
                packed_encoder: packed_encoder.as_ref(),
                previous_picture: None,
                scratch: Vec::new(),
            };
            workers.push(move |frame| writer.write(frame));
        }
        let frames = numbers.map(|number| FrameNumbers {
            output: number,
            simulation: (self.snapshot_of)(number).frame.number,
        });
        encode_pipeline::run(renderer, self.play, frames, workers, report)
    }
}

/// Encodes and writes frames on one worker thread, reusing its memory from frame to frame.
struct FrameWriter<'a> {
    sequence: &'a ImageSequence<'a>,
    encoding: &'a Encoding,
    /// The encoder to use if the GPU delivers frames partly encoded.
    packed_encoder: Option<&'a PackedImageEncoder>,
    previous_picture: Option<Picture>,
    scratch: Vec<u8>,
}

impl FrameWriter<'_> {
    fn write(&mut self, frame: RenderedFrame) -> Result<()> {
        let mut output = Output::create(&self.sequence.pattern.path(frame.output_number))?;
        let snapshot = (self.sequence.snapshot_of)(frame.output_number);
        if let Some(encoder) = self.packed_encoder {
            let write_packed =
                |packed: &[u8]| output.write(|file| encoder.write(&snapshot, packed, &mut self.scratch, file));
            frame.readback.with_bytes(write_packed)??;
        } else {
            let picture = frame.readback.into_picture_reusing(self.previous_picture.take())?;
            output.write(|file| {
                self.encoding
                    .write(self.sequence.size, Some(&snapshot), [&picture], file)
            })?;
            self.previous_picture = Some(picture);
        }
        output.replace()
    }
}
