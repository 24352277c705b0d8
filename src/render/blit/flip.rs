//! Copies a texture with a vertical flip. The renderer's textures have their bottom row first, as in OpenGL, and those
//! of a program that embeds it have their top row first.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use wgpu::{TextureFormat, TextureUsages};

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::render::fullscreen_triangle;
use crate::render::wgpu_helpers::{color_pass, level_view};

/// Caches the flip pipelines of one device.
#[derive(Default)]
pub struct Flipper {
    pipelines: Mutex<HashMap<PipelineKey, wgpu::RenderPipeline>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    is_source_srgb: bool,
    target_format: TextureFormat,
}

/// Checks that a texture from the embedding program can be flipped and has `usage`. This gives a clearer message than
/// wgpu's validation would.
pub fn check(texture: &wgpu::Texture, usage: TextureUsages) -> Result<()> {
    let is_2d = texture.dimension() == wgpu::TextureDimension::D2;
    let is_multisampled = texture.sample_count() != 1;
    let has_color_format = matches!(
        texture.format().sample_type(None, None),
        Some(wgpu::TextureSampleType::Float { .. })
    );
    if is_2d && !is_multisampled && has_color_format && texture.usage().contains(usage) {
        return Ok(());
    }
    let message = format!("the texture must be 2D, with one sample, a colour format and the usage {usage:?}");
    Err(Error::with_kind(ErrorKind::Gpu, message))
}

impl Flipper {
    /// Records a flipped copy of mip level 0 of `from` into mip level 0 of `to`. The image is stretched if the sizes
    /// differ, and the stored values are not converted to or from sRGB.
    pub fn record(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Texture,
        to: &wgpu::Texture,
    ) {
        let key = PipelineKey {
            is_source_srgb: from.format().is_srgb(),
            target_format: to.format(),
        };
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let pipeline = pipelines.entry(key).or_insert_with(|| create_pipeline(device, key));

        let source = level_view(from, 0, 0);
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("flip"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(&source),
            }],
        });
        let target = level_view(to, 0, 0);
        let mut pass = color_pass(encoder, &target, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn create_pipeline(device: &wgpu::Device, key: PipelineKey) -> wgpu::RenderPipeline {
    let module = fullscreen_triangle::create_module(device, "flip", &[include_str!("flip.wgsl")]);
    let constants = [
        ("is_source_srgb", key.is_source_srgb.into()),
        ("is_target_srgb", key.target_format.is_srgb().into()),
    ];
    let compilation_options = wgpu::PipelineCompilationOptions {
        constants: &constants,
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("flip"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: compilation_options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options,
            targets: &[Some(key.target_format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
