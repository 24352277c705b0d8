//! Turns a compiled pass into the driver's pipeline, and records draws with it.

use std::borrow::Cow;
use std::mem::offset_of;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingType, ShaderStages};

use crate::diagnostic::Result;
use crate::plan::adaptive::{CHUNK_WORKGROUPS, WorkListHeader};
use crate::plan::uniforms::{self, TILE_SIDE, WORKGROUP_SIDE};
use crate::plan::{self, Access, Binding, Dispatch, Program, TargetFormat};
use crate::render::Gpu;
use crate::render::adaptive::{SCRATCH_FORMAT, STRIP_WIDTH};
use crate::render::batch::{Batch, PassTimestamps};
use crate::render::fullscreen_triangle;
use crate::render::texture::view_dimension;
use crate::render::wgpu_helpers::{attachment, render_pipeline};

pub struct Pipeline {
    label: String,
    pub(super) layout: wgpu::BindGroupLayout,
    /// The long constant arrays of the shader, which are read from a buffer.
    pub(super) tables: Option<wgpu::Buffer>,
    stage: Stage,
    prefers_clearing: bool,
}

enum Stage {
    Fragment(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// A run of a target's tiles, or of a work list's chunks, in the scattered order that they are drawn in.
#[derive(Clone, Copy, Debug)]
pub struct Tiles {
    pub first: u32,
    pub count: u32,
    /// The number of tiles in the whole target, or of chunks in the whole list.
    pub total: u32,
}

/// What one draw or dispatch covers.
#[derive(Clone, Copy)]
pub(in crate::render) enum Coverage<'a> {
    Whole,
    Tiles(Tiles),
    /// This many workgroups of a dispatch that has its own grid.
    Workgroups(u32),
    /// This many chunks of the work list of an adaptive step.
    Chunks(u32),
    /// All chunks of this work list. Only the GPU knows their number, so the draw or dispatch is indirect.
    WorkList(&'a wgpu::Buffer),
}

/// What one draw or dispatch is bound to.
pub(in crate::render) struct PassBindings<'a> {
    pub group: wgpu::BindGroup,
    pub uniforms_offset: u32,
    pub output: &'a wgpu::TextureView,
    pub timestamps: Option<PassTimestamps>,
}

pub fn texture_format(format: TargetFormat) -> wgpu::TextureFormat {
    match format {
        TargetFormat::Byte => wgpu::TextureFormat::Rgba8Unorm,
        TargetFormat::Half => wgpu::TextureFormat::Rgba16Float,
        TargetFormat::Float => wgpu::TextureFormat::Rgba32Float,
    }
}

impl Pipeline {
    /// Has the driver compile `program`, for a target of this format.
    pub fn new(
        gpu: &Gpu,
        name: &str,
        program: Program,
        bindings: &[Binding],
        format: TargetFormat,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<Self> {
        let device = &gpu.device;
        let label = Some(name);
        let mut stages = program.module.entry_points.iter().map(|entry| entry.stage);
        let is_compute = stages.any(|stage| stage == naga::ShaderStage::Compute);
        gpu.catching(|| {
            let tables_descriptor = BufferInitDescriptor {
                label,
                contents: bytemuck::cast_slice(&program.tables),
                usage: wgpu::BufferUsages::STORAGE,
            };
            let tables = (!program.tables.is_empty()).then(|| device.create_buffer_init(&tables_descriptor));
            let entries = bindings.iter().map(|&binding| layout_entry(gpu, binding, is_compute));
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label,
                entries: &entries.collect::<Vec<_>>(),
            });
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            });

            let source = wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Naga(Cow::Owned(program.module)),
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
                let (vertex_entry_point, attachment_format) = if bindings.contains(&Binding::WorkList) {
                    ("cover_chunk", SCRATCH_FORMAT)
                } else {
                    ("cover_target_or_tile", texture_format(format))
                };
                Stage::Fragment(render_pipeline(
                    device,
                    name,
                    Some(&pipeline_layout),
                    (&tile_vertex_shader(device), vertex_entry_point),
                    (&module, "main"),
                    attachment_format,
                    cache,
                ))
            };
            Self {
                label: name.to_owned(),
                layout,
                tables,
                stage,
                prefers_clearing: gpu.caps.prefers_clearing,
            }
        })
    }

    /// Records a draw or a dispatch. Pixels that are not covered or are discarded keep their values.
    pub(in crate::render) fn record(
        &self,
        batch: &mut Batch,
        bindings: &PassBindings,
        traits: plan::ProgramTraits,
        coverage: Coverage,
    ) {
        let target = bindings.output.texture();
        let timestamps = bindings.timestamps.as_ref();
        match &self.stage {
            Stage::Fragment(pipeline) => {
                let overwrites_all = matches!(coverage, Coverage::Whole) && !traits.discards;
                let load = if overwrites_all && self.prefers_clearing {
                    wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
                } else {
                    wgpu::LoadOp::Load
                };
                let descriptor = wgpu::RenderPassDescriptor {
                    label: Some(&self.label),
                    color_attachments: &[attachment(bindings.output, None, load)],
                    timestamp_writes: timestamps.map(PassTimestamps::for_render_pass),
                    ..Default::default()
                };
                batch.render_pass(&descriptor, target, |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &bindings.group, &[bindings.uniforms_offset]);
                    let is_adaptive = matches!(coverage, Coverage::Chunks(_) | Coverage::WorkList(_));
                    if is_adaptive {
                        pass.set_scissor_rect(0, 0, STRIP_WIDTH, target.height());
                    }
                    match coverage {
                        Coverage::Tiles(tiles) => pass.draw(0..6, 0..tiles.count),
                        Coverage::Chunks(count) => pass.draw(0..3, 0..count),
                        Coverage::WorkList(list) => pass.draw_indirect(list, offset_of!(WorkListHeader, draw) as u64),
                        Coverage::Whole | Coverage::Workgroups(_) => pass.draw(0..3, 0..1),
                    }
                    if is_adaptive {
                        // The completion counter draws on the whole target.
                        pass.set_scissor_rect(0, 0, target.width(), target.height());
                    }
                });
            }
            Stage::Compute(pipeline) => {
                batch.compute_pass(timestamps.map(PassTimestamps::for_compute_pass), |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &bindings.group, &[bindings.uniforms_offset]);
                    coverage.dispatch(pass, target);
                });
            }
        }
    }
}

impl Coverage<'_> {
    /// Records the dispatch with as many workgroups as this part of `target` needs.
    fn dispatch(self, pass: &mut wgpu::ComputePass, target: &wgpu::Texture) {
        let groups_for = |pixels: u32| pixels.div_ceil(WORKGROUP_SIDE);
        let [x, y, z] = match self {
            Self::WorkList(list) => {
                return pass.dispatch_workgroups_indirect(list, offset_of!(WorkListHeader, dispatch) as u64);
            }
            Self::Chunks(count) => [count, CHUNK_WORKGROUPS, 1],
            Self::Whole => [groups_for(target.width()), groups_for(target.height()), 1],
            Self::Tiles(tiles) => [groups_for(TILE_SIDE), groups_for(TILE_SIDE), tiles.count],
            Self::Workgroups(count) => {
                let rows = count.div_ceil(Dispatch::GROUPS_PER_ROW);
                let layers = rows.div_ceil(Dispatch::GROUPS_PER_ROW);
                [
                    count.min(Dispatch::GROUPS_PER_ROW),
                    rows.min(Dispatch::GROUPS_PER_ROW),
                    layers,
                ]
            }
        };
        pass.dispatch_workgroups(x, y, z);
    }
}

/// Returns the module with the vertex shaders that cover a whole target, a run of its tiles, or a work list.
fn tile_vertex_shader(device: &wgpu::Device) -> wgpu::ShaderModule {
    let source = [
        &Binding::Uniforms.wgsl_declaration(),
        uniforms::WGSL,
        include_str!("tiles.wgsl"),
    ];
    fullscreen_triangle::create_module(device, "tiles", &source)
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
        Binding::GuardStatus
        | Binding::Trace
        | Binding::Pixels
        | Binding::Storage {
            access: Access::Buffer, ..
        } => buffer(wgpu::BufferBindingType::Storage { read_only: false }, false),
        Binding::Tables | Binding::WorkList => buffer(wgpu::BufferBindingType::Storage { read_only: true }, false),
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
