//! Notices work that the system has killed, which wgpu reports as done on Metal.
//!
//! There each pass is a command buffer of its own, so the proof that it ran to its end has to come from within it. The
//! last thing that a pass does is to add to a count: once in a compute pass, and in a render pass once for each square
//! of the target, since Apple's GPUs finish one square before they start another.

use std::collections::HashMap;

use wgpu::BufferUsages;

use crate::diagnostic::Result;
use crate::render::Gpu;
use crate::render::transfer::download::{Download, Request};

/// No GPU's own squares are smaller.
const SPACING: u32 = 16;

pub struct CompletionCounter {
    gpu: Gpu,
    count: Download,
    /// The count once all that is recorded has run. It only grows, so a stale copy of it never passes.
    expected: u32,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    group: wgpu::BindGroup,
    for_compute: wgpu::ComputePipeline,
    for_targets: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    /// The passes so far, of which a injected kills some.
    passes: u32,
}

/// The count on its way back, and what it should be.
pub struct PendingCount {
    request: Request,
    expected: u32,
}

impl CompletionCounter {
    pub fn new(gpu: &Gpu) -> Self {
        let (device, label) = (&gpu.device, Some("receipts"));
        let count = Download::new(gpu, "receipts", size_of::<u32>(), BufferUsages::STORAGE);
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let entries = &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::FRAGMENT | wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        }];
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let entries = &[wgpu::BindGroupEntry {
            binding: 0,
            resource: count.buffer.as_entire_binding(),
        }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &group_layout,
            entries,
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("completion_counter.wgsl"));
        let for_compute = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let for_targets = HashMap::new();
        Self {
            gpu: gpu.clone(),
            count,
            expected: 0,
            module,
            layout,
            group,
            for_compute,
            for_targets,
            passes: 0,
        }
    }

    /// Whether a injected kills the next pass. If so, its receipt will be missing.
    pub fn pretends_to_kill(&mut self) -> bool {
        self.passes = self.passes.wrapping_add(1);
        let kills = self
            .gpu
            .injected
            .kill_period
            .is_some_and(|period| self.passes.is_multiple_of(period));
        self.expected = self.expected.wrapping_add(kills.into());
        kills
    }

    pub fn sign_compute(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.for_compute);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.expected = self.expected.wrapping_add(1);
    }

    pub fn sign_render(&mut self, pass: &mut wgpu::RenderPass, target: &wgpu::Texture) {
        let create = || square_signer(&self.gpu.device, &self.module, &self.layout, target.format());
        pass.set_pipeline(self.for_targets.entry(target.format()).or_insert_with(create));
        pass.set_bind_group(0, &self.group, &[]);
        let squares = target.width().div_ceil(SPACING) * target.height().div_ceil(SPACING);
        let packed_size = target.width() << 16 | target.height();
        pass.draw(0..squares, packed_size..packed_size + 1);
        self.expected = self.expected.wrapping_add(squares);
    }

    /// Call it last in a submission.
    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder) -> PendingCount {
        self.sign_compute(&mut encoder.begin_compute_pass(&Default::default()));
        PendingCount {
            request: self.count.request_apart(encoder),
            expected: self.expected,
        }
    }

    /// Whether all of the claim's submission has run. Call it once that has ended.
    pub fn are_complete(&mut self, PendingCount { request, expected }: PendingCount) -> Result<bool> {
        let count: u32 = self.count.read_apart(request, bytemuck::pod_read_unaligned)?;
        if count != expected {
            self.gpu
                .queue
                .write_buffer(&self.count.buffer, 0, bytemuck::bytes_of(&self.expected));
        }
        Ok(count == expected)
    }
}

fn square_signer(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("receipts"),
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
