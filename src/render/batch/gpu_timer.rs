//! Times passes on the GPU itself, with timestamp queries.

use std::time::Duration;

use crate::diagnostic::Result;
use crate::render::Gpu;
use crate::render::transfer::download::{Download, Request};

/// Adds up the times of passes in numbered slots.
pub struct GpuTimer {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    ticks: Download,
    nanoseconds_per_tick: f64,
    /// The number of passes that one batch can time.
    max_passes: usize,
    /// The slot of each pass that has been timed in the current batch.
    pass_slots: Vec<usize>,
    totals: Vec<Duration>,
}

/// The two queries that one pass writes.
pub struct PassTimestamps {
    query_set: wgpu::QuerySet,
    first_query: u32,
}

/// The timestamps of a batch that has been submitted.
pub struct PendingTimes {
    pass_slots: Vec<usize>,
    /// The readback of the timestamps, if the batch resolves them itself.
    request: Option<Request>,
}

impl GpuTimer {
    /// Creates a timer with `slots` totals, which times up to `max_passes` passes in each batch. Returns None if the GPU
    /// has no timestamp queries.
    pub fn new(gpu: &Gpu, slots: usize, max_passes: usize) -> Option<Self> {
        if !gpu.has(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let query_count = 2 * max_passes;
        let queries = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: query_count as u32,
        });
        let bytes = query_count * size_of::<u64>();
        Some(Self {
            gpu: gpu.clone(),
            queries,
            ticks: Download::new(gpu, "timestamps", bytes, wgpu::BufferUsages::QUERY_RESOLVE),
            nanoseconds_per_tick: gpu.queue.get_timestamp_period().into(),
            max_passes,
            pass_slots: Vec::new(),
            totals: vec![Duration::ZERO; slots],
        })
    }

    /// Returns the queries for a pass whose time counts towards `slot`, or None if the batch has used all queries.
    pub fn time_pass(&mut self, slot: usize) -> Option<PassTimestamps> {
        if self.pass_slots.len() == self.max_passes {
            return None;
        }
        let first_query = 2 * self.pass_slots.len() as u32;
        self.pass_slots.push(slot);
        Some(PassTimestamps {
            query_set: self.queries.clone(),
            first_query,
        })
    }

    /// Ends a batch, whose last commands are in `encoder`. Returns None if it has no timed pass.
    pub fn end_batch(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<PendingTimes> {
        if self.pass_slots.is_empty() {
            return None;
        }
        let pass_slots = std::mem::take(&mut self.pass_slots);
        // On Metal, timestamps that are resolved in their own submission are mostly zero. No batch overlaps another
        // there, so `collect` can resolve them afterwards.
        let resolves_now = !self.gpu.caps.may_kill_work;
        let request = resolves_now.then(|| self.resolve(encoder, pass_slots.len()));
        Some(PendingTimes { pass_slots, request })
    }

    /// Adds the times of a batch that is complete to the totals.
    pub fn collect(&mut self, pending: PendingTimes) -> Result<()> {
        let request = match pending.request {
            Some(request) => request,
            None => {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                let request = self.resolve(&mut encoder, pending.pass_slots.len());
                self.gpu.wait(self.gpu.submit([encoder.finish()]))?;
                request
            }
        };
        let ticks: Vec<[u64; 2]> = self.ticks.read_detached(request, bytemuck::pod_collect_to_vec)?;
        for (slot, [start, end]) in pending.pass_slots.into_iter().zip(ticks) {
            let nanoseconds = end.saturating_sub(start) as f64 * self.nanoseconds_per_tick;
            self.totals[slot] += Duration::from_nanos(nanoseconds as u64);
        }
        Ok(())
    }

    /// Returns the total of each slot, and sets it back to zero.
    pub fn take_times(&mut self) -> Vec<Duration> {
        self.totals.iter_mut().map(std::mem::take).collect()
    }

    fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder, passes: usize) -> Request {
        encoder.resolve_query_set(&self.queries, 0..2 * passes as u32, &self.ticks.buffer, 0);
        self.ticks.request_detached(encoder)
    }
}

impl PassTimestamps {
    pub fn for_render_pass(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(self.first_query),
            end_of_pass_write_index: Some(self.first_query + 1),
        }
    }

    pub fn for_compute_pass(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(self.first_query),
            end_of_pass_write_index: Some(self.first_query + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_can_be_resolved_in_their_own_submission_or_after_it() {
        let gpu = Gpu::new(None).unwrap();
        for resolves_later in [false, true] {
            let mut timer = GpuTimer::new(&gpu, 1, 1).expect("the tests need a GPU with timestamps");
            let timestamps = timer.time_pass(0).unwrap();
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes: Some(timestamps.for_compute_pass()),
            });
            let pending = if resolves_later {
                PendingTimes {
                    pass_slots: vec![0],
                    request: None,
                }
            } else {
                timer.end_batch(&mut encoder).unwrap()
            };
            gpu.wait(gpu.submit([encoder.finish()])).unwrap();
            timer.collect(pending).unwrap();

            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            timer.ticks.request(&mut encoder);
            gpu.wait(gpu.submit([encoder.finish()])).unwrap();
            let ticks: Vec<u64> = timer.ticks.read(bytemuck::pod_collect_to_vec).unwrap();
            assert!(0 < ticks[0] && ticks[0] <= ticks[1], "{:?}", &ticks[..2]);
        }
    }
}
