//! A compiled pass as the driver's pipeline.

use std::borrow::Cow;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingType, ShaderStages};

use super::Gpu;
use super::pace::Tiles;
use super::texture::view_dimension;
use crate::compile::interface::{self, TILE_SIDE, TargetFormat, WORKGROUP_SIDE};
use crate::compile::{FRAME_WGSL, Facts, Program};
use crate::diagnostic::Result;
use crate::project::Pass;
use crate::project::inspect::Instrument;

pub struct Pipeline {
    pub facts: Facts,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) tables: Option<wgpu::Buffer>,
    stage: Stage,
    /// Clearing spares a tile-based GPU from loading the old pixels, and only costs time on a card.
    clears: bool,
}

enum Stage {
    Fragment(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

pub fn texture_format(format: TargetFormat) -> wgpu::TextureFormat {
    match format {
        TargetFormat::Byte => wgpu::TextureFormat::Rgba8Unorm,
        TargetFormat::Half => wgpu::TextureFormat::Rgba16Float,
        TargetFormat::Float => wgpu::TextureFormat::Rgba32Float,
    }
}

impl Pipeline {
    pub fn new(gpu: &Gpu, pass: &Pass, program: Program, cache: Option<&wgpu::PipelineCache>) -> Result<Self> {
        let Program { module, tables, facts } = program;
        let device = &gpu.device;
        gpu.catching(|| {
            let descriptor = BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(&tables),
                usage: wgpu::BufferUsages::STORAGE,
            };
            let tables = (!tables.is_empty()).then(|| device.create_buffer_init(&descriptor));
            let entries = layout_entries(gpu, pass, &facts, tables.is_some());
            let layout =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            });
            let source =
                wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
            // SAFETY: only loop bounding is off, and no loop is endless: a `Program` comes only from `compile`, whose
            // guard bounds every loop that it cannot prove short. The bounds checks stay.
            let module = unsafe { device.create_shader_module_trusted(source, checks) };
            let stage = if facts.compute {
                Stage::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&pipeline_layout),
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache,
                }))
            } else {
                let source = wgpu::ShaderSource::Wgsl([FRAME_WGSL, include_str!("tiles.wgsl")].concat().into());
                let tiles = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
                let format = texture_format(facts.format);
                Stage::Fragment(render_pipeline(
                    device,
                    Some(&pipeline_layout),
                    (&tiles, "cover"),
                    (&module, "main"),
                    format,
                    cache,
                ))
            };
            let clears = !facts.usage.discards && gpu.adapter.get_info().device_type == wgpu::DeviceType::IntegratedGpu;
            Self { facts, layout, tables, stage, clears }
        })
    }

    /// Draws `tiles` of `target`. Pixels that are left out or discarded keep their values.
    pub(super) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        group: &wgpu::BindGroup,
        uniforms_at: u32,
        tiles: Option<Tiles>,
        timestamps: Option<(wgpu::QuerySet, u32)>,
    ) {
        let timestamps = timestamps.as_ref().map(|(set, first)| (set, Some(*first), Some(first + 1)));
        match &self.stage {
            Stage::Fragment(pipeline) => {
                let covers_all = tiles.is_none() && self.clears;
                let load = if covers_all { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
                let timestamp_writes =
                    timestamps.map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                        wgpu::RenderPassTimestampWrites {
                            query_set,
                            beginning_of_pass_write_index,
                            end_of_pass_write_index,
                        }
                    });
                let color_attachments = &[attachment(target, None, load)];
                let descriptor =
                    wgpu::RenderPassDescriptor { color_attachments, timestamp_writes, ..Default::default() };
                let mut pass = encoder.begin_render_pass(&descriptor);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[uniforms_at]);
                match tiles {
                    Some(tiles) => pass.draw(0..6, 0..tiles.count),
                    None => pass.draw(0..3, 0..1),
                }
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
                let mut pass =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[uniforms_at]);
                let whole = [target.texture().width(), target.texture().height()];
                let [x, y] = tiles.map_or(whole, |_| [TILE_SIDE; 2]).map(|side| side.div_ceil(WORKGROUP_SIDE));
                pass.dispatch_workgroups(x, y, tiles.map_or(1, |tiles| tiles.count));
            }
        }
    }
}

fn layout_entries(gpu: &Gpu, pass: &Pass, facts: &Facts, has_tables: bool) -> Vec<wgpu::BindGroupLayoutEntry> {
    let stage = if facts.compute { ShaderStages::COMPUTE } else { ShaderStages::FRAGMENT };
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry { binding, visibility: stage, ty, count: None };
    let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let uniforms = entry(interface::UNIFORMS_BINDING, buffer(wgpu::BufferBindingType::Uniform, true));
    let mut entries = vec![wgpu::BindGroupLayoutEntry { visibility: stage | ShaderStages::VERTEX, ..uniforms }];
    let storage = |binding| entry(binding, buffer(wgpu::BufferBindingType::Storage { read_only: false }, false));
    entries.extend(facts.is_guarded.then(|| storage(interface::REPORT_BINDING)));
    entries.extend(matches!(pass.instrument, Some(Instrument::Probe(_))).then(|| storage(interface::TRACE_BINDING)));
    entries.extend(has_tables.then(|| {
        entry(interface::TABLES_BINDING, buffer(wgpu::BufferBindingType::Storage { read_only: true }, false))
    }));
    if facts.compute {
        let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, texture_format(facts.format));
        let view_dimension = wgpu::TextureViewDimension::D2;
        entries.push(entry(interface::OUTPUT_BINDING, BindingType::StorageTexture { access, format, view_dimension }));
    }
    for (index, shape) in pass.channel_shapes().filter(|(index, _)| facts.usage.channels.contains(index)) {
        let filters = pass.channels[index].as_ref().is_some_and(|channel| channel.sampling.filters());
        let filterable = filters || gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
        let sample_type = wgpu::TextureSampleType::Float { filterable };
        let texture = BindingType::Texture { sample_type, view_dimension: view_dimension(shape), multisampled: false };
        let sampler =
            if filterable { wgpu::SamplerBindingType::Filtering } else { wgpu::SamplerBindingType::NonFiltering };
        let binding = interface::channel_binding(index);
        entries.extend([entry(binding, texture), entry(binding + 1, BindingType::Sampler(sampler))]);
    }
    entries
}

pub(super) fn render_pipeline(
    device: &wgpu::Device,
    layout: Option<&wgpu::PipelineLayout>,
    vertex: (&wgpu::ShaderModule, &str),
    fragment: (&wgpu::ShaderModule, &str),
    format: wgpu::TextureFormat,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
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

pub(super) fn color_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let color_attachments = &[attachment(view, depth_slice, load)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
}

fn attachment(
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target: None, ops })
}
