//! Draws frames on one thread while others take them off the GPU and encode them, in bounded memory.

use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use crate::diagnostic::Result;
use crate::export::camera::{Camera, Play, Report};
use crate::render::{Picture, Readback, ReadbackPool};

/// Each of `numbers` is an exported frame's, with that of the played frame which it shows. Gives each to one of `workers`, which have a thread each. A lone worker gets them in order.
pub fn run(
    camera: &mut Camera,
    play: Play,
    numbers: impl ExactSizeIterator<Item = (u32, u32)>,
    workers: Vec<impl FnMut(u32, Picture) -> Result<()> + Send>,
    report: Report,
) -> Result<()> {
    // Drawing waits for a free buffer, so it cannot run ahead of the workers.
    let pool = ReadbackPool::new(workers.len().min(4) + 1);
    let (queue, jobs) = mpsc::channel::<(u32, Readback)>();
    let (jobs, fault) = (Mutex::new(jobs), OnceLock::new());
    let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let total = numbers.len() as f64;
    std::thread::scope(|scope| {
        for mut work in workers {
            let fault = &fault;
            scope.spawn(move || {
                for (number, readback) in std::iter::from_fn(next_job).filter(|_| fault.get().is_none()) {
                    if let Err(error) = readback.into_picture().and_then(|picture| work(number, picture)) {
                        fault.get_or_init(|| error);
                    }
                }
            });
        }
        let queue = queue;
        numbers.take_while(|_| fault.get().is_none()).enumerate().try_for_each(|(done, (number, step))| {
            let report = |share| report((done as f64 + share) / total);
            camera.shoot(play, step, camera.whole(), &pool, &report).map(|shot| drop(queue.send((number, shot))))
        })
    })?;
    fault.into_inner().map_or(Ok(()), Err)
}
