//! Copies a frame for the window before anyone knows that it ended well. The GPU reads the guard's verdict itself, and
//! after a fault leaves the last good picture as it is.

use crate::render::Gpu;
use crate::render::executor::batch::Batch;
use crate::render::resources::pipeline::{color_pass, render_pipeline};

pub struct GuardedBlit {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

impl GuardedBlit {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu
            .device
            .create_shader_module(wgpu::include_wgsl!("guarded_blit.wgsl"));
        let pipeline = render_pipeline(
            &gpu.device,
            "handover",
            None,
            (module, "cover"),
            (module, "copy"),
            format,
            None,
        );
        Self {
            device: gpu.device.clone(),
            pipeline,
        }
    }

    /// Both textures have one size.
    pub(in crate::render) fn record(&self, submission: &mut Batch, canvas: &wgpu::Texture, picture: &wgpu::Texture) {
        let [canvas, picture] =
            [canvas, picture].map(|texture| crate::render::resources::texture::level_view(texture, 0, 0));
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("handover"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&canvas),
                },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: submission.report.buffer.as_entire_binding(),
                },
            ],
        });
        let mut pass = color_pass(submission.encoder(), &picture, None, wgpu::LoadOp::Load);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
