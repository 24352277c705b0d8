//! Draws one texture into another: the levels of a mipmap, and the picture into the window.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::render::resources::pipeline::{color_pass, render_pipeline};

struct Blitter {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    linear: wgpu::Sampler,
}

impl Blitter {
    fn new(device: &wgpu::Device) -> Self {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let linear = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter,
            min_filter,
            ..Default::default()
        });
        Self {
            device: device.clone(),
            module: device.create_shader_module(wgpu::include_wgsl!("blit.wgsl")),
            linear,
        }
    }

    fn pipeline(&self, entry: &str, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
        render_pipeline(
            &self.device,
            entry,
            None,
            (&self.module, "cover"),
            (&self.module, entry),
            format,
            None,
        )
    }

    fn bind(&self, pipeline: &wgpu::RenderPipeline, source: &wgpu::TextureView) -> wgpu::BindGroup {
        let binding = if source.texture().dimension() == wgpu::TextureDimension::D3 {
            2
        } else {
            0
        };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blit"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::TextureView(source),
                },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: wgpu::BindingResource::Sampler(&self.linear),
                },
            ],
        })
    }
}

pub struct Mipmapper {
    blitter: Blitter,
    pipelines: Mutex<HashMap<(wgpu::TextureFormat, bool), wgpu::RenderPipeline>>,
}

/// The draws that fill a texture's levels from its first, made once so that a frame creates nothing.
#[derive(Clone, Default)]
pub struct MipChain(Vec<MipStep>);

#[derive(Clone)]
struct MipStep {
    pipeline: wgpu::RenderPipeline,
    source: wgpu::BindGroup,
    target: wgpu::TextureView,
    slice: Option<u32>,
}

impl Mipmapper {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            blitter: Blitter::new(device),
            pipelines: Mutex::default(),
        }
    }

    /// Copies between flat textures of one size and of any formats.
    pub fn convert(&self, encoder: &mut wgpu::CommandEncoder, from: &wgpu::TextureView, to: &wgpu::TextureView) {
        let pipeline = self.blitter.pipeline("halve", to.texture().format());
        let source = self.blitter.bind(&pipeline, from);
        MipChain(vec![MipStep {
            pipeline,
            source,
            target: to.clone(),
            slice: None,
        }])
        .record(encoder);
    }

    pub fn chain(&self, texture: &wgpu::Texture) -> MipChain {
        let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
        let mut steps = Vec::new();
        for level in 1..texture.mip_level_count() {
            let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
            let create = || {
                self.blitter
                    .pipeline(if is_volume { "halve_volume" } else { "halve" }, texture.format())
            };
            let pipeline = pipelines.entry((texture.format(), is_volume)).or_insert_with(create);
            for layer in 0..texture
                .size()
                .mip_level_size(level, texture.dimension())
                .depth_or_array_layers
            {
                let view = |level| {
                    crate::render::resources::texture::level_view(texture, level, if is_volume { 0 } else { layer })
                };
                let source = self.blitter.bind(pipeline, &view(level - 1));
                steps.push(MipStep {
                    pipeline: pipeline.clone(),
                    source,
                    target: view(level),
                    slice: is_volume.then_some(layer),
                });
            }
        }
        MipChain(steps)
    }
}

impl MipChain {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        for step in &self.0 {
            let mut pass = color_pass(
                encoder,
                &step.target,
                step.slice,
                wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
            );
            pass.set_pipeline(&step.pipeline);
            pass.set_bind_group(0, &step.source, &[]);
            pass.draw(0..3, step.slice.map_or(0..1, |slice| slice..slice + 1));
        }
    }
}

/// Shows a finished picture on a surface.
pub struct SurfaceBlit {
    blitter: Blitter,
    pipeline: wgpu::RenderPipeline,
    picture: Option<(wgpu::Texture, wgpu::BindGroup)>,
}

impl SurfaceBlit {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let blitter = Blitter::new(device);
        Self {
            pipeline: blitter.pipeline("show", format),
            blitter,
            picture: None,
        }
    }

    pub fn set_picture(&mut self, texture: wgpu::Texture) {
        if self.picture.as_ref().is_none_or(|(current, _)| *current != texture) {
            let group = self
                .blitter
                .bind(&self.pipeline, &texture.create_view(&Default::default()));
            self.picture = Some((texture, group));
        }
    }

    /// Clears `target` and draws the picture into the rectangle x, y, width, height. The caller may draw on top.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        area: [f32; 4],
    ) -> wgpu::RenderPass<'static> {
        let mut pass = color_pass(encoder, target, None, wgpu::LoadOp::Clear(wgpu::Color::BLACK)).forget_lifetime();
        if let Some((_, group)) = &self.picture {
            pass.set_viewport(area[0], area[1], area[2], area[3], 0.0, 1.0);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
        pass
    }
}
