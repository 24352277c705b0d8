//! Times each pass on the GPU itself, with timestamp queries.

use std::time::Duration;

use super::batch::MAX_DRAWS;
use crate::diagnostic::Result;
use crate::render::Gpu;
use crate::render::transfer::download::Download;

const QUERIES: usize = 2 * MAX_DRAWS;

pub struct GpuTimer {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    ticks: Download,
    nanoseconds_a_tick: f64,
    /// The pass of each draw that has not been collected.
    draws: Vec<usize>,
    times: Vec<Duration>,
}

impl GpuTimer {
    /// None if the GPU has no timestamps.
    pub fn new(gpu: &Gpu, passes: usize) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: QUERIES as u32,
        };
        gpu.has(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            gpu: gpu.clone(),
            queries: gpu.device.create_query_set(&descriptor),
            ticks: Download::new(
                gpu,
                "timestamps",
                QUERIES * size_of::<u64>(),
                wgpu::BufferUsages::QUERY_RESOLVE,
            ),
            nanoseconds_a_tick: gpu.queue.get_timestamp_period().into(),
            draws: Vec::new(),
            times: vec![Duration::ZERO; passes],
        })
    }

    /// The set that a draw of `pass` writes to, and the first of its two queries.
    pub fn time(&mut self, pass: usize) -> (wgpu::QuerySet, u32) {
        self.draws.push(pass);
        (self.queries.clone(), 2 * (self.draws.len() as u32 - 1))
    }

    /// Call it once the draws have run. On macOS, timestamps that are resolved in their own submission are mostly zero.
    pub fn collect(&mut self) -> Result<()> {
        if self.draws.is_empty() {
            return Ok(());
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..2 * self.draws.len() as u32, &self.ticks.buffer, 0);
        self.ticks.request(&mut encoder);
        self.gpu.wait(self.gpu.submit([encoder.finish()]))?;
        let ticks: Vec<[u64; 2]> = self.ticks.read(bytemuck::pod_collect_to_vec)?;
        for (pass, [start, end]) in self.draws.drain(..).zip(ticks) {
            self.times[pass] +=
                Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_a_tick) as u64);
        }
        Ok(())
    }

    pub fn take_times(&mut self) -> Vec<Duration> {
        self.times.iter_mut().map(std::mem::take).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_resolved_after_their_own_submission_has_ended() {
        let gpu = Gpu::new(None).unwrap();
        let mut timer = GpuTimer::new(&gpu, 1).expect("the tests need a GPU with timestamps");
        let (set, first) = timer.time(0);
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes,
        });
        gpu.wait(gpu.submit([encoder.finish()])).unwrap();

        timer.collect().unwrap();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        timer.ticks.request(&mut encoder);
        gpu.wait(gpu.submit([encoder.finish()])).unwrap();
        let ticks: Vec<u64> = timer.ticks.read(bytemuck::pod_collect_to_vec).unwrap();
        assert!(0 < ticks[0] && ticks[0] <= ticks[1], "{:?}", &ticks[..2]);
    }
}
