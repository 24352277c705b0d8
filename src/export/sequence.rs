//! Numbered files, one a frame, encoded on all cores.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::image::Encoding;
use super::output::Output;
use super::still::Still;
use super::{Moment, conveyor};
use crate::diagnostic::Result;
use crate::render::{Camera, Picture, Play, Report};

/// The most memory that frames on their way to the disk may take.
const MEMORY_BYTES: u64 = 1 << 30;

/// A file name with a place for the frame's number, as in `frames/%04d.png`.
#[derive(Clone, Debug)]
pub struct Pattern {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// None if the file's name has no `%d` or `%0Nd`.
    pub fn parse(path: &Path) -> Option<Self> {
        let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
        Some(Self { folder: path.parent()?.to_owned(), before: before.to_owned(), digits, after: after.to_owned() })
    }

    pub fn path(&self, number: u32) -> PathBuf {
        self.folder.join(format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits))
    }
}

pub struct Sequence<'a> {
    pub pattern: &'a Pattern,
    /// What every frame's moment has in common.
    pub moment: &'a Moment,
    pub play: Play<'a>,
    pub encoding: Encoding,
    /// As for a [`Still`].
    pub tile: Option<u32>,
}

impl Sequence<'_> {
    /// Those of `frames` that have no finished file.
    pub fn missing(&self, frames: Range<u32>) -> Vec<u32> {
        frames
            .filter(|&number| !self.encoding.format.is_finished(&self.pattern.path(number), self.moment.size))
            .collect()
    }

    pub fn write(
        &self,
        camera: &mut Camera,
        numbers: impl ExactSizeIterator<Item = u32>,
        report: Report,
    ) -> Result<()> {
        let (size, encoding) = (camera.size(), Encoding { quick: true, ..self.encoding });
        let moment = |number| Moment { frame: (self.play)(number), ..self.moment.clone() };
        // A frame is held three times: mapped, copied out, and as the encoder's input.
        let pixel_bytes = if encoding.needs_floats() { 3 * 16 } else { 3 * 4 };
        let fitting = MEMORY_BYTES / pixel_bytes / u64::from(size[0]) / u64::from(size[1]);
        if self.tile.is_some() || fitting == 0 || camera.scene().largest_canvas(size) != size {
            let total = numbers.len() as f64;
            return numbers.enumerate().try_for_each(|(done, number)| {
                let mut output = Output::create(&self.pattern.path(number))?;
                let still = Still { moment: &moment(number), play: self.play, encoding, tile: self.tile };
                still.write(camera, &mut output, &|share| report((done as f64 + share) / total))?;
                output.replace()
            });
        }
        let save = |number, picture: Picture| {
            let mut output = Output::create(&self.pattern.path(number))?;
            output.write(|file| encoding.write(size, Some(&moment(number)), [picture], file))?;
            output.replace()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        conveyor::run(camera, self.play, numbers, vec![save; cores.min(fitting as usize)], report)
    }
}
