//! Draws small pictures of a scene's targets and channels.

use wgpu::{BindingResource, BindingType, ShaderStages};

use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::PANORAMA;
use crate::render::resources::pipeline::{color_pass, render_pipeline};
use crate::render::resources::texture::{TextureLayout, view_dimension};
use crate::render::{Gpu, GpuTexture};

const SIZE: [u32; 3] = [192, 108, 1];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SAMPLER_BINDING: u32 = 3;

pub struct Thumbnailer {
    /// In the order of [`Shape`], which is also that of their bindings.
    pipelines: [wgpu::RenderPipeline; 3],
    nearest: wgpu::Sampler,
    output: GpuTexture,
}

impl Thumbnailer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let device = &gpu.device;
        let source = wgpu::ShaderSource::Wgsl([include_str!("thumbnail.wgsl"), PANORAMA].concat().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("thumbnail"),
            source,
        });
        let pipelines = [
            (Shape::Flat, "of_flat"),
            (Shape::Cube, "of_cube"),
            (Shape::Volume, "of_volume"),
        ]
        .map(|(shape, entry)| {
            // Spelt out, because a derived layout would ask for a texture that can be filtered.
            let sample_type = wgpu::TextureSampleType::Float { filterable: false };
            let texture = BindingType::Texture {
                sample_type,
                view_dimension: view_dimension(shape),
                multisampled: false,
            };
            let entries = [
                (shape as u32, texture),
                (
                    SAMPLER_BINDING,
                    BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
                ),
            ]
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: ShaderStages::FRAGMENT,
                ty,
                count: None,
            });
            let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("thumbnail"),
                entries: &entries,
            });
            let descriptor = wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&group)],
                ..Default::default()
            };
            render_pipeline(
                device,
                "thumbnail",
                Some(&device.create_pipeline_layout(&descriptor)),
                (&module, "cover"),
                (&module, entry),
                FORMAT,
                None,
            )
        });
        let output = GpuTexture::new(
            gpu,
            "thumbnail",
            TextureLayout {
                shape: Shape::Flat,
                size: SIZE,
                format: FORMAT,
                mipmapped: false,
                storage: false,
            },
        )?;
        Ok(Self {
            pipelines,
            nearest: device.create_sampler(&Default::default()),
            output,
        })
    }

    /// Returns the texture that it draws into, which is always the same.
    pub fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::TextureView,
        shape: Shape,
    ) -> &wgpu::Texture {
        let pipeline = &self.pipelines[shape as usize];
        let entries = [
            (shape as u32, BindingResource::TextureView(source)),
            (SAMPLER_BINDING, BindingResource::Sampler(&self.nearest)),
        ]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let layout = pipeline.get_bind_group_layout(0);
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("thumbnail"),
            layout: &layout,
            entries: &entries,
        });
        let mut pass = color_pass(
            encoder,
            &self.output.view,
            None,
            wgpu::LoadOp::Clear(wgpu::Color::BLACK),
        );
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        &self.output.texture
    }
}
