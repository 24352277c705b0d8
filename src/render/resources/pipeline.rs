//! A compiled pass as the driver's pipeline.

use std::borrow::Cow;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingType, ShaderStages};

use super::texture::view_dimension;
use crate::diagnostic::Result;
use crate::plan::uniforms::{self, TILE_SIDE, WORKGROUP_SIDE};
use crate::plan::{self, Access, Binding, Dispatch, Program, TargetFormat};
use crate::render::Gpu;
use crate::render::executor::batch::Batch;
use crate::render::executor::pacing::Tiles;

pub struct Pipeline {
    label: String,
    pub(in crate::render) layout: wgpu::BindGroupLayout,
    pub(in crate::render) tables: Option<wgpu::Buffer>,
    stage: Stage,
    /// Clearing spares a tile-based GPU from loading the old pixels, and only costs time on a card.
    prefers_clearing: bool,
}

enum Stage {
    Fragment(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// What one draw or dispatch covers.
#[derive(Clone, Copy)]
pub(in crate::render) enum Part {
    Whole,
    Tiles(Tiles),
    /// This many workgroups of a dispatch that has its own grid.
    Groups(u32),
}

pub fn texture_format(format: TargetFormat) -> wgpu::TextureFormat {
    match format {
        TargetFormat::Byte => wgpu::TextureFormat::Rgba8Unorm,
        TargetFormat::Half => wgpu::TextureFormat::Rgba16Float,
        TargetFormat::Float => wgpu::TextureFormat::Rgba32Float,
    }
}

impl Pipeline {
    pub fn new(
        gpu: &Gpu,
        name: &str,
        Program { module, tables }: Program,
        bindings: &[Binding],
        format: TargetFormat,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<Self> {
        let (device, label) = (&gpu.device, Some(name));
        let is_compute = module
            .entry_points
            .iter()
            .any(|entry| entry.stage == naga::ShaderStage::Compute);
        gpu.catching(|| {
            let descriptor = BufferInitDescriptor {
                label,
                contents: bytemuck::cast_slice(&tables),
                usage: wgpu::BufferUsages::STORAGE,
            };
            let tables = (!tables.is_empty()).then(|| device.create_buffer_init(&descriptor));
            let entries = bindings
                .iter()
                .map(|&binding| layout_entry(gpu, binding, is_compute))
                .collect::<Vec<_>>();
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label,
                entries: &entries,
            });
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            });
            let source = wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Naga(Cow::Owned(module)),
            };
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding: false,
                ..wgpu::ShaderRuntimeChecks::checked()
            };
            // SAFETY: only loop bounding is off, and no loop is endless: a `Program` comes only from `compile`, whose
            // guard bounds every loop that it cannot prove short. The bounds checks stay.
            let module = unsafe { device.create_shader_module_trusted(source, checks) };
            let stage = if is_compute {
                Stage::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label,
                    layout: Some(&pipeline_layout),
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache,
                }))
            } else {
                let source = wgpu::ShaderSource::Wgsl(
                    [
                        &Binding::Uniforms.declaration(),
                        uniforms::WGSL,
                        include_str!("tiles.wgsl"),
                    ]
                    .concat()
                    .into(),
                );
                let tiles = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
                let format = texture_format(format);
                Stage::Fragment(render_pipeline(
                    device,
                    name,
                    Some(&pipeline_layout),
                    (&tiles, "cover"),
                    (&module, "main"),
                    format,
                    cache,
                ))
            };
            let prefers_clearing = gpu.adapter.get_info().device_type == wgpu::DeviceType::IntegratedGpu;
            Self {
                label: name.to_owned(),
                layout,
                tables,
                stage,
                prefers_clearing,
            }
        })
    }

    /// Draws a part of `target`. Pixels that are left out or discarded keep their values.
    pub(in crate::render) fn record(
        &self,
        submission: &mut Batch,
        target: &wgpu::TextureView,
        (group, uniforms_at): (&wgpu::BindGroup, u32),
        traits: plan::Traits,
        part: Part,
        timestamps: Option<(wgpu::QuerySet, u32)>,
    ) {
        let timestamps = timestamps
            .as_ref()
            .map(|(set, first)| (set, Some(*first), Some(first + 1)));
        match &self.stage {
            Stage::Fragment(pipeline) => {
                let covers_all = matches!(part, Part::Whole) && self.prefers_clearing && !traits.discards;
                let load = if covers_all {
                    wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
                } else {
                    wgpu::LoadOp::Load
                };
                let timestamp_writes =
                    timestamps.map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                        wgpu::RenderPassTimestampWrites {
                            query_set,
                            beginning_of_pass_write_index,
                            end_of_pass_write_index,
                        }
                    });
                let color_attachments = &[attachment(target, None, load)];
                let descriptor = wgpu::RenderPassDescriptor {
                    label: Some(&self.label),
                    color_attachments,
                    timestamp_writes,
                    ..Default::default()
                };
                submission.render_pass(&descriptor, target.texture(), |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[uniforms_at]);
                    match part {
                        Part::Tiles(tiles) => pass.draw(0..6, 0..tiles.count),
                        Part::Whole | Part::Groups(_) => pass.draw(0..3, 0..1),
                    }
                });
            }
            Stage::Compute(pipeline) => {
                let timestamp_writes =
                    timestamps.map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                        wgpu::ComputePassTimestampWrites {
                            query_set,
                            beginning_of_pass_write_index,
                            end_of_pass_write_index,
                        }
                    });
                let groups = |pixels: u32| pixels.div_ceil(WORKGROUP_SIDE);
                let [x, y, z] = match part {
                    Part::Whole => [groups(target.texture().width()), groups(target.texture().height()), 1],
                    Part::Tiles(tiles) => [groups(TILE_SIDE), groups(TILE_SIDE), tiles.count],
                    Part::Groups(count) => {
                        let rows = count.div_ceil(Dispatch::ROW);
                        [
                            count.min(Dispatch::ROW),
                            rows.min(Dispatch::ROW),
                            rows.div_ceil(Dispatch::ROW),
                        ]
                    }
                };
                submission.compute_pass(timestamp_writes, |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[uniforms_at]);
                    pass.dispatch_workgroups(x, y, z);
                });
            }
        }
    }
}

fn layout_entry(gpu: &Gpu, binding: Binding, is_compute: bool) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
        ty,
        has_dynamic_offset,
        min_binding_size: None,
    };
    let may_filter = |is_filtered: bool| is_filtered || gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
    let dimension = |is_layered| match is_layered {
        true => wgpu::TextureViewDimension::D2Array,
        false => wgpu::TextureViewDimension::D2,
    };
    let written = |format, is_layered| BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: texture_format(format),
        view_dimension: dimension(is_layered),
    };
    let ty = match binding {
        Binding::Uniforms => buffer(wgpu::BufferBindingType::Uniform, true),
        Binding::Report
        | Binding::Trace
        | Binding::Storage {
            access: Access::Buffer, ..
        } => buffer(wgpu::BufferBindingType::Storage { read_only: false }, false),
        Binding::Tables => buffer(wgpu::BufferBindingType::Storage { read_only: true }, false),
        Binding::Output(format) => written(format, false),
        Binding::Storage {
            access: Access::Written { format, is_layered },
            ..
        } => written(format, is_layered),
        Binding::Storage {
            access: Access::Sampled { is_layered },
            ..
        } => BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: dimension(is_layered),
            multisampled: false,
        },
        Binding::Texture { shape, is_filtered, .. } => BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float {
                filterable: may_filter(is_filtered),
            },
            view_dimension: view_dimension(shape),
            multisampled: false,
        },
        Binding::Sampler { is_filtered, .. } if may_filter(is_filtered) => {
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
        }
        Binding::Sampler { .. } => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
    };
    let mut visibility = if is_compute {
        ShaderStages::COMPUTE
    } else {
        ShaderStages::FRAGMENT
    };
    visibility.set(ShaderStages::VERTEX, binding == Binding::Uniforms);
    wgpu::BindGroupLayoutEntry {
        binding: binding.number(),
        visibility,
        ty,
        count: None,
    }
}

pub(in crate::render) fn render_pipeline(
    device: &wgpu::Device,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    vertex: (&wgpu::ShaderModule, &str),
    fragment: (&wgpu::ShaderModule, &str),
    format: wgpu::TextureFormat,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: Some(vertex.1),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: Some(fragment.1),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache,
    })
}

pub(in crate::render) fn color_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let color_attachments = &[attachment(view, depth_slice, load)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        ..Default::default()
    })
}

fn attachment(
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations {
        load,
        store: wgpu::StoreOp::Store,
    };
    Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice,
        resolve_target: None,
        ops,
    })
}
