//! Draws frames on one thread while others take them off the GPU and encode them, in bounded memory.

use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use crate::diagnostic::Result;
use crate::export::offline_renderer::{OfflineRenderer, Play, Report};
use crate::render::{Readback, ReadbackPool};

/// Frames that the GPU has or is about to have, besides those that workers are reading.
const IN_FLIGHT: usize = 3;

/// Each of `numbers` is an exported frame's, with that of the played frame which it shows. Gives each to one of
/// `workers`, which have a thread each. A lone worker gets them in order.
pub fn run(
    renderer: &mut OfflineRenderer,
    play: Play,
    numbers: impl ExactSizeIterator<Item = (u32, u32)>,
    workers: Vec<impl FnMut(u32, Readback) -> Result<()> + Send>,
    report: Report,
) -> Result<()> {
    // Drawing waits for a free buffer, so it cannot run ahead of the workers.
    // A worker keeps a packed frame's buffer while it works, and a picture's only to copy it.
    let pool = ReadbackPool::new(
        if renderer.packs() {
            workers.len()
        } else {
            workers.len().min(3)
        } + IN_FLIGHT,
    );
    let (queue, jobs) = mpsc::channel::<(u32, Readback)>();
    let (jobs, fault) = (Mutex::new(jobs), OnceLock::new());
    let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let total = numbers.len() as f64;
    std::thread::scope(|scope| {
        for mut work in workers {
            let fault = &fault;
            scope.spawn(move || {
                for (number, readback) in std::iter::from_fn(next_job).filter(|_| fault.get().is_none()) {
                    if let Err(error) = work(number, readback) {
                        fault.get_or_init(|| error);
                    }
                }
            });
        }
        let queue = queue;
        let rolled =
            numbers
                .take_while(|_| fault.get().is_none())
                .enumerate()
                .try_for_each(|(done, (number, step))| {
                    let report = |share| report((done as f64 + share) / total);
                    renderer
                        .roll(play, step, &pool, &report)
                        .map(|shot| drop(queue.send((number, shot))))
                });
        // A worker is waiting for the last frame, also after a fault.
        let stopped = renderer.stop();
        rolled.and(stopped)
    })?;
    fault.into_inner().map_or(Ok(()), Err)
}
