//! Copies between our textures, which have their bottom row first, and a calling program's, which have their top row first.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use wgpu::{TextureFormat, TextureUsages};

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::render::Gpu;
use crate::render::resources::pipeline::color_pass;
use crate::render::resources::texture::level_view;

#[derive(Default)]
pub struct Flipper {
    /// By whether they read an sRGB format, and the format that they write.
    pipelines: Mutex<HashMap<(bool, TextureFormat), wgpu::RenderPipeline>>,
}

/// Refuses a calling program's texture that wgpu would refuse.
pub fn check(texture: &wgpu::Texture, usage: TextureUsages) -> Result<()> {
    let is_flat = texture.dimension() == wgpu::TextureDimension::D2 && texture.sample_count() == 1;
    let has_colors = matches!(
        texture.format().sample_type(None, None),
        Some(wgpu::TextureSampleType::Float { .. })
    );
    if is_flat && has_colors && texture.usage().contains(usage) {
        return Ok(());
    }
    let message = format!("the texture must be flat, with one sample, a colour format and the usage {usage:?}");
    Err(Error::of(ErrorKind::Gpu, message))
}

/// From level 0 to level 0.
pub fn record(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, to: &wgpu::Texture) {
    let mut pipelines = gpu.flipper.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
    let (reads_srgb, format) = (from.format().is_srgb(), to.format());
    let pipeline = pipelines
        .entry((reads_srgb, format))
        .or_insert_with(|| pipeline(&gpu.device, reads_srgb, format));
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("flip"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(&level_view(from, 0, 0)),
        }],
    });
    let target = level_view(to, 0, 0);
    let mut pass = color_pass(encoder, &target, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
}

fn pipeline(device: &wgpu::Device, reads_srgb: bool, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("flip.wgsl"));
    let constants = &[
        ("reads_srgb", reads_srgb.into()),
        ("writes_srgb", format.is_srgb().into()),
    ];
    let compilation_options = wgpu::PipelineCompilationOptions {
        constants,
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("flip"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: compilation_options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options,
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
