//! Numbered files, one a frame, encoded on all cores.

use std::ops::Range;

use super::TiledImage;
use super::{Encoding, PackedImageEncoder};
use crate::diagnostic::Result;
use crate::export::offline_renderer::{OfflineRenderer, Play, Report};
use crate::export::output::Output;
use crate::export::{FrameSnapshot, encode_pipeline};
use crate::media::Pattern;
use crate::render::Readback;

/// The most memory that frames on their way to the disk may take.
const MEMORY_BYTES: u64 = 1 << 30;

pub struct ImageSequence<'a> {
    pub pattern: &'a Pattern,
    /// That of the frame of each number.
    pub moment: &'a (dyn Fn(u32) -> FrameSnapshot + Sync),
    pub size: [u32; 2],
    pub play: Play<'a>,
    pub encoding: Encoding,
    /// As for a [`TiledImage`].
    pub tile: Option<u32>,
}

/// What an earlier run has left to do.
#[derive(Default)]
pub struct RemainingFrames {
    /// The frames to draw, in order.
    pub numbers: Vec<u32>,
    /// How many of them have a whole picture that is not of this job.
    pub foreign: usize,
}

impl ImageSequence<'_> {
    /// Those of `frames` that have no finished file with this job's mark.
    pub fn remainder(&self, frames: Range<u32>) -> RemainingFrames {
        let (format, job_mark) = (self.encoding.format, self.encoding.job_mark);
        let mut remainder = RemainingFrames::default();
        for number in frames {
            let path = self.pattern.path(number);
            if !format.is_finished(&path, self.size) {
                remainder.numbers.push(number);
            } else if format.job_mark(&path) != job_mark {
                remainder.numbers.push(number);
                remainder.foreign += 1;
            }
        }
        remainder
    }

    pub fn write(
        &self,
        renderer: &mut OfflineRenderer,
        numbers: impl ExactSizeIterator<Item = u32>,
        report: Report,
    ) -> Result<()> {
        let (size, encoding) = (
            renderer.size(),
            Encoding {
                quick: true,
                ..self.encoding.clone()
            },
        );
        let moment = self.moment;
        // A frame is held three times: mapped, copied out, and as the encoder's input.
        let pixel_bytes = if encoding.needs_floats() { 3 * 16 } else { 3 * 4 };
        let fitting = MEMORY_BYTES / pixel_bytes / u64::from(size[0]) / u64::from(size[1]);
        if self.tile.is_some() || fitting == 0 || renderer.scene().largest_canvas(size) != size {
            let total = numbers.len() as f64;
            return numbers.enumerate().try_for_each(|(done, number)| {
                let mut output = Output::create(&self.pattern.path(number))?;
                let still = TiledImage {
                    moment: &moment(number),
                    play: self.play,
                    encoding: encoding.clone(),
                    tile: self.tile,
                };
                still.write(renderer, &mut output, &|share| report((done as f64 + share) / total))?;
                output.replace()
            });
        }
        let finisher = PackedImageEncoder::of(&encoding, size);
        let is_packed = finisher
            .as_ref()
            .map_or(Ok(false), |finisher| renderer.pack(finisher.packed()))?;
        let (mut last, mut room, encoding, finisher) =
            (None, Vec::new(), &encoding, finisher.as_ref().filter(|_| is_packed));
        let save = move |number, readback: Readback| {
            let (mut output, moment) = (Output::create(&self.pattern.path(number))?, moment(number));
            if let Some(finisher) = finisher {
                readback
                    .with_bytes(|packed| output.write(|file| finisher.write(&moment, packed, &mut room, file)))??;
            } else {
                let picture = readback.into_picture_over(last.take())?;
                output.write(|file| encoding.write(size, Some(&moment), [&*last.insert(picture)], file))?;
            }
            output.replace()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let numbers = numbers.map(|number| (number, moment(number).frame.number));
        encode_pipeline::run(
            renderer,
            self.play,
            numbers,
            vec![save; cores.min(fitting as usize)],
            report,
        )
    }
}
