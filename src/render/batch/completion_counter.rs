//! Detects GPU work that the operating system has killed, which wgpu reports as completed on Metal.
//!
//! On Metal each pass is a command buffer of its own, so only the pass itself can prove that it ran to its end. Its
//! last command therefore increments a counter in a storage buffer, and the CPU compares the counter with the value
//! that it expects. A compute pass increments it once. A render pass increments it once for each tile of its target,
//! because Apple's GPUs finish one tile before they start another.

use std::collections::HashMap;

use wgpu::BufferUsages;

use crate::diagnostic::Result;
use crate::render::transfer::download::{Download, Request};
use crate::render::{Gpu, injected_faults};

const LABEL: &str = "completion counter";
/// A render pass increments the counter once for each square of this many pixels a side. No GPU has smaller tiles.
/// completion_counter.wgsl has the same constant.
const TILE_SIDE: u32 = 16;

/// A counter on the GPU that each pass increments as its last command.
pub struct CompletionCounter {
    gpu: Gpu,
    counter: Download,
    /// The value that the counter will have once all recorded passes have run. It only grows, so a stale readback of
    /// the counter never matches it.
    expected: u32,
    module: wgpu::ShaderModule,
    pipeline_layout: wgpu::PipelineLayout,
    bind_group: wgpu::BindGroup,
    compute_pipeline: wgpu::ComputePipeline,
    /// The pipelines for render passes, by the format of their target. Each is created on first use.
    render_pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    /// The number of passes so far. Fault injection uses it to kill every Nth pass.
    pass_count: u32,
}

/// A readback of the counter that is in flight, and the value that it should have.
pub struct PendingCount {
    request: Request,
    expected: u32,
}

impl CompletionCounter {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let counter = Download::new(gpu, LABEL, size_of::<u32>(), BufferUsages::STORAGE);
        let bind_group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(LABEL),
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::FRAGMENT | wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage { read_only: false },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(LABEL),
            layout: &bind_group_layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: counter.buffer.as_entire_binding(),
            }],
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(LABEL),
            bind_group_layouts: &[Some(&bind_group_layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("completion_counter.wgsl"));
        let compute_pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(LABEL),
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self {
            gpu: gpu.clone(),
            counter,
            expected: 0,
            module,
            pipeline_layout,
            bind_group,
            compute_pipeline,
            render_pipelines: HashMap::new(),
            pass_count: 0,
        }
    }

    /// Whether fault injection kills the next pass. Call this once for each pass. If it returns true, the caller must
    /// leave out the pass's increment, so that the counter falls short as it would after a real kill.
    pub fn injects_kill(&mut self) -> bool {
        self.pass_count = self.pass_count.wrapping_add(1);
        let Some(period) = injected_faults().kill_period else {
            return false;
        };
        let is_killed = self.pass_count.is_multiple_of(period);
        if is_killed {
            self.expected = self.expected.wrapping_add(1);
        }
        is_killed
    }

    /// Records a dispatch that increments the counter once. Call this after the pass's own dispatch.
    pub fn count_compute_pass(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.compute_pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.expected = self.expected.wrapping_add(1);
    }

    /// Records a draw that increments the counter once for each tile of `target`, and changes no pixel. Call this after
    /// the pass's own draw.
    pub fn count_render_pass(&mut self, pass: &mut wgpu::RenderPass, target: &wgpu::Texture) {
        let format = target.format();
        let pipeline = self
            .render_pipelines
            .entry(format)
            .or_insert_with(|| create_render_pipeline(&self.gpu.device, &self.module, &self.pipeline_layout, format));
        let tile_count = target.width().div_ceil(TILE_SIDE) * target.height().div_ceil(TILE_SIDE);
        // The instance index carries the target's size to the vertex shader, which saves a uniform buffer.
        let packed_size = (target.width() << 16) | target.height();
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..tile_count, packed_size..packed_size + 1);
        self.expected = self.expected.wrapping_add(tile_count);
    }

    /// Records a final increment and a readback of the counter. These must be the last commands of the submission.
    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder) -> PendingCount {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.count_compute_pass(&mut pass);
        drop(pass);
        PendingCount {
            request: self.counter.request_detached(encoder),
            expected: self.expected,
        }
    }

    /// Whether every pass in the submission of `pending` ran to its end. Call this once that submission has completed.
    pub fn is_complete(&mut self, pending: PendingCount) -> Result<bool> {
        let actual: u32 = self
            .counter
            .read_detached(pending.request, bytemuck::pod_read_unaligned)?;
        if actual == pending.expected {
            return Ok(true);
        }
        // Make up for the missing increments, so that later submissions do not count as killed too.
        let corrected = bytemuck::bytes_of(&self.expected);
        self.gpu.queue.write_buffer(&self.counter.buffer, 0, corrected);
        Ok(false)
    }
}

/// Creates the pipeline that draws one point in each tile of a target of `format`, with colour writes masked off.
fn create_render_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(LABEL),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: None,
                write_mask: wgpu::ColorWrites::empty(),
            })],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::PointList,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
