//! Copies a frame for the window before the CPU knows whether it succeeded.
//!
//! The GPU reads the loop guard's status itself, so the copy can be presented at once and a failed frame is still never
//! seen. It is a compute shader, which data-centre GPUs run many times faster than a draw.

use wgpu::BindingResource;

use crate::render::Gpu;
use crate::render::batch::Batch;
use crate::render::wgpu_helpers::level_view;

/// The workgroup size in guarded_blit.wgsl.
const WORKGROUP_SIDE: u32 = 16;

pub struct GuardedBlit {
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl GuardedBlit {
    pub fn new(gpu: &Gpu) -> Self {
        let pipeline = gpu.kernel(wgpu::include_wgsl!("guarded_blit.wgsl"), &[]);
        Self {
            device: gpu.device.clone(),
            layout: pipeline.get_bind_group_layout(0),
            pipeline,
        }
    }

    /// Records the copy. `destination` has the size of `canvas`, and `fallback` may have any size.
    pub(in crate::render) fn record(
        &self,
        batch: &mut Batch,
        timer_slot: usize,
        canvas: &wgpu::Texture,
        fallback: &wgpu::Texture,
        destination: &wgpu::Texture,
    ) {
        let views = [canvas, fallback, destination].map(|texture| level_view(texture, 0, 0));
        let mut entries = vec![wgpu::BindGroupEntry {
            binding: 0,
            resource: batch.guard_status.buffer.as_entire_binding(),
        }];
        for (binding, view) in (1..).zip(&views) {
            let resource = BindingResource::TextureView(view);
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("guarded blit"),
            layout: &self.layout,
            entries: &entries,
        });

        let timestamps = batch.time_pass(timer_slot);
        let mut pass = batch.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("guarded blit"),
            timestamp_writes: timestamps.as_ref().map(|timestamps| timestamps.for_compute_pass()),
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        let groups_across = destination.width().div_ceil(WORKGROUP_SIDE);
        let groups_down = destination.height().div_ceil(WORKGROUP_SIDE);
        pass.dispatch_workgroups(groups_across, groups_down, 1);
    }
}
