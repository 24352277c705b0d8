//! Draws one texture into another, to generate mipmaps and to show the canvas in the window.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::render::fullscreen_triangle;
use crate::render::wgpu_helpers::{color_pass, level_view, render_pipeline};

// The binding numbers in resample.wgsl.
const SOURCE_2D_BINDING: u32 = 0;
const SAMPLER_BINDING: u32 = 1;
const SOURCE_3D_BINDING: u32 = 2;

/// Creates the pipelines and bind groups for the shaders in resample.wgsl.
struct Blitter {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    linear_sampler: wgpu::Sampler,
}

impl Blitter {
    fn new(device: &wgpu::Device) -> Self {
        let linear_sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            device: device.clone(),
            module: fullscreen_triangle::create_module(device, "blit", &[include_str!("resample.wgsl")]),
            linear_sampler,
        }
    }

    /// Creates a pipeline that runs the fragment shader `entry_point` over a whole target of `target_format`.
    fn create_pipeline(&self, entry_point: &str, target_format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
        let vertex = (&self.module, fullscreen_triangle::ENTRY_POINT);
        let fragment = (&self.module, entry_point);
        render_pipeline(&self.device, entry_point, None, vertex, fragment, target_format, None)
    }

    /// Creates the bind group with which `pipeline` samples `source`.
    fn create_bind_group(&self, pipeline: &wgpu::RenderPipeline, source: &wgpu::TextureView) -> wgpu::BindGroup {
        let source_binding = match source.texture().dimension() {
            wgpu::TextureDimension::D3 => SOURCE_3D_BINDING,
            _ => SOURCE_2D_BINDING,
        };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blit"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: source_binding,
                    resource: wgpu::BindingResource::TextureView(source),
                },
                wgpu::BindGroupEntry {
                    binding: SAMPLER_BINDING,
                    resource: wgpu::BindingResource::Sampler(&self.linear_sampler),
                },
            ],
        })
    }
}

/// Prepares mipmap generation for the textures of one device, and caches the pipelines for it.
pub struct Mipmapper {
    blitter: Blitter,
    pipelines: Mutex<HashMap<MipPipelineKey, wgpu::RenderPipeline>>,
}

#[derive(PartialEq, Eq, Hash)]
struct MipPipelineKey {
    format: wgpu::TextureFormat,
    is_3d: bool,
}

impl Mipmapper {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            blitter: Blitter::new(device),
            pipelines: Mutex::default(),
        }
    }

    /// Records a copy between two 2D textures of the same size, whose formats may differ.
    pub fn convert(&self, encoder: &mut wgpu::CommandEncoder, from: &wgpu::TextureView, to: &wgpu::TextureView) {
        let pipeline = self.blitter.create_pipeline("resample_2d", to.texture().format());
        let source = self.blitter.create_bind_group(&pipeline, from);
        let blit = Blit {
            pipeline,
            source,
            target: to.clone(),
            depth_slice: None,
        };
        blit.record(encoder);
    }

    /// Prepares the draws that generate all mip levels of `texture` from level 0. There is one draw for each level of
    /// each cube face or 3D slice, and none for a texture without mipmaps.
    pub fn chain(&self, texture: &wgpu::Texture) -> MipChain {
        let is_3d = texture.dimension() == wgpu::TextureDimension::D3;
        let mut blits = Vec::new();
        for level in 1..texture.mip_level_count() {
            let pipeline = self.mip_pipeline(texture.format(), is_3d);
            let level_size = texture.size().mip_level_size(level, texture.dimension());
            for layer in 0..level_size.depth_or_array_layers {
                // A view of a 3D texture has all slices of its level, and the render pass selects one of them.
                let array_layer = if is_3d { 0 } else { layer };
                let source_view = level_view(texture, level - 1, array_layer);
                blits.push(Blit {
                    pipeline: pipeline.clone(),
                    source: self.blitter.create_bind_group(&pipeline, &source_view),
                    target: level_view(texture, level, array_layer),
                    depth_slice: is_3d.then_some(layer),
                });
            }
        }
        MipChain { blits }
    }

    /// Returns the pipeline that draws one mip level from the level above it, and creates it on first use.
    fn mip_pipeline(&self, format: wgpu::TextureFormat, is_3d: bool) -> wgpu::RenderPipeline {
        let entry_point = if is_3d { "downsample_3d" } else { "resample_2d" };
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        pipelines
            .entry(MipPipelineKey { format, is_3d })
            .or_insert_with(|| self.blitter.create_pipeline(entry_point, format))
            .clone()
    }
}

/// The draws that generate a texture's mip levels. They are prepared once, so that a frame creates no GPU objects.
#[derive(Clone, Default)]
pub struct MipChain {
    blits: Vec<Blit>,
}

impl MipChain {
    /// Records the draws that regenerate every mip level from the current contents of level 0.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        for blit in &self.blits {
            blit.record(encoder);
        }
    }
}

/// One prepared draw that fills a target from a source.
#[derive(Clone)]
struct Blit {
    pipeline: wgpu::RenderPipeline,
    source: wgpu::BindGroup,
    target: wgpu::TextureView,
    /// The slice to draw into, if the target is a 3D texture.
    depth_slice: Option<u32>,
}

impl Blit {
    fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let mut pass = color_pass(encoder, &self.target, self.depth_slice, clear);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.source, &[]);
        // The instance index tells the shader which slice it is drawing.
        let instance = self.depth_slice.unwrap_or(0);
        pass.draw(0..3, instance..instance + 1);
    }
}

/// Draws a finished frame onto a window's surface: upright, opaque, and scaled to a rectangle.
pub struct SurfaceBlit {
    blitter: Blitter,
    pipeline: wgpu::RenderPipeline,
}

impl SurfaceBlit {
    /// Creates the pipeline for a surface of `format`.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let blitter = Blitter::new(device);
        let pipeline = blitter.create_pipeline("present", format);
        Self { blitter, pipeline }
    }

    /// Clears `target` to black, and draws `picture` into `viewport`, which is x, y, width and height in pixels. The
    /// picture has its bottom row first, like every canvas.
    /// Returns the open render pass, so that the caller can draw an overlay.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        picture: Option<&wgpu::Texture>,
        viewport: [f32; 4],
    ) -> wgpu::RenderPass<'static> {
        let clear = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        let mut pass = color_pass(encoder, target, None, clear).forget_lifetime();
        if let Some(picture) = picture {
            let view = picture.create_view(&Default::default());
            let bind_group = self.blitter.create_bind_group(&self.pipeline, &view);
            let [x, y, width, height] = viewport;
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.draw(0..3, 0..1);
        }
        pass
    }
}
