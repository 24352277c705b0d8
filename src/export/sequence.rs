//! Numbered files, one a frame. Drawing, readback and encoding overlap, on all cores.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::output::Output;
use super::{Effort, write_png};
use crate::diagnostic::Result;
use crate::render::{Readback, ReadbackPool, Renderer, Timeline};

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

pub fn write(renderer: &mut Renderer, timeline: &Timeline, frames: Range<u32>, pattern: &Pattern) -> Result<()> {
    // A frame is held three times: mapped, copied out, and as the encoder's input.
    let frame_bytes = renderer.size().iter().fold(3 * 4, |bytes, &side| bytes * u64::from(side));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let encoders = cores.min((MEMORY_BYTES / frame_bytes) as usize).max(1);
    let pool = ReadbackPool::new(encoders.min(4) + 1);
    let (queue, jobs) = mpsc::channel::<(u32, Readback)>();
    let (jobs, fault) = (Mutex::new(jobs), OnceLock::new());
    let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let encode = |(number, readback): (u32, Readback)| {
        let picture = readback.into_picture()?;
        let mut output = Output::create(&pattern.path(number))?;
        output.write(|file| write_png(&picture, Effort::Quick, file))?;
        output.replace()
    };
    std::thread::scope(|scope| {
        for _ in 0..encoders {
            scope.spawn(|| {
                std::iter::from_fn(next_job)
                    .filter_map(|job| encode(job).err())
                    .for_each(|error| drop(fault.set(error)))
            });
        }
        let queue = queue;
        frames.take_while(|_| fault.get().is_none()).try_for_each(|number| {
            renderer.play_to(timeline, number)?;
            renderer.read(&pool).map(|readback| drop(queue.send((number, readback))))
        })
    })?;
    fault.into_inner().map_or(Ok(()), Err)
}
