//! Draws thumbnails of a scene's render targets and channels, for the studio.

use wgpu::{BindingResource, BindingType, ShaderStages};

use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::PANORAMA_WGSL;
use crate::render::fullscreen_triangle;
use crate::render::texture::{TextureLayout, view_dimension};
use crate::render::wgpu_helpers::{color_pass, render_pipeline};
use crate::render::{Gpu, GpuTexture};

const THUMBNAIL_SIZE: [u32; 3] = [192, 108, 1];
const THUMBNAIL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The binding number of the sampler in thumbnail.wgsl.
const SAMPLER_BINDING: u32 = 3;

/// Draws a thumbnail of a 2D texture, a cubemap or a 3D texture.
pub struct Thumbnailer {
    pipeline_2d: wgpu::RenderPipeline,
    pipeline_cube: wgpu::RenderPipeline,
    pipeline_3d: wgpu::RenderPipeline,
    nearest_sampler: wgpu::Sampler,
    /// The one texture that every thumbnail is drawn into.
    output: GpuTexture,
}

impl Thumbnailer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let device = &gpu.device;
        let sources = [include_str!("thumbnail.wgsl"), PANORAMA_WGSL];
        let module = fullscreen_triangle::create_module(device, "thumbnail", &sources);
        let output_layout = TextureLayout {
            shape: Shape::Flat,
            size: THUMBNAIL_SIZE,
            format: THUMBNAIL_FORMAT,
            mipmapped: false,
            storage: false,
        };
        Ok(Self {
            pipeline_2d: create_pipeline(device, &module, Shape::Flat, "thumbnail_2d"),
            pipeline_cube: create_pipeline(device, &module, Shape::Cube, "thumbnail_cube"),
            pipeline_3d: create_pipeline(device, &module, Shape::Volume, "thumbnail_3d"),
            nearest_sampler: device.create_sampler(&Default::default()),
            output: GpuTexture::new(gpu, "thumbnail", output_layout)?,
        })
    }

    /// Records the draw of a thumbnail of `source`, and returns the texture that will hold it. Every call draws into
    /// the same texture, so record a copy of it before the next call.
    pub fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::TextureView,
        shape: Shape,
    ) -> &wgpu::Texture {
        let pipeline = match shape {
            Shape::Flat => &self.pipeline_2d,
            Shape::Cube => &self.pipeline_cube,
            Shape::Volume => &self.pipeline_3d,
        };
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("thumbnail"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: source_binding(shape),
                    resource: BindingResource::TextureView(source),
                },
                wgpu::BindGroupEntry {
                    binding: SAMPLER_BINDING,
                    resource: BindingResource::Sampler(&self.nearest_sampler),
                },
            ],
        });
        let clear = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        let mut pass = color_pass(encoder, &self.output.view, None, clear);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.draw(0..3, 0..1);
        &self.output.texture
    }
}

/// Returns the binding number that thumbnail.wgsl has for a source texture of this shape.
fn source_binding(shape: Shape) -> u32 {
    match shape {
        Shape::Flat => 0,
        Shape::Cube => 1,
        Shape::Volume => 2,
    }
}

/// Creates the pipeline for sources of one shape.
///
/// The bind group layout is explicit. A derived one would require a filterable texture, and on some GPUs the 32-bit
/// float buffers are not filterable.
fn create_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    shape: Shape,
    entry_point: &str,
) -> wgpu::RenderPipeline {
    let bind_group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("thumbnail"),
        entries: &[
            wgpu::BindGroupLayoutEntry {
                binding: source_binding(shape),
                visibility: ShaderStages::FRAGMENT,
                ty: BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: false },
                    view_dimension: view_dimension(shape),
                    multisampled: false,
                },
                count: None,
            },
            wgpu::BindGroupLayoutEntry {
                binding: SAMPLER_BINDING,
                visibility: ShaderStages::FRAGMENT,
                ty: BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
                count: None,
            },
        ],
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&bind_group_layout)],
        ..Default::default()
    });
    let vertex = (module, fullscreen_triangle::ENTRY_POINT);
    let fragment = (module, entry_point);
    render_pipeline(
        device,
        "thumbnail",
        Some(&layout),
        vertex,
        fragment,
        THUMBNAIL_FORMAT,
        None,
    )
}
