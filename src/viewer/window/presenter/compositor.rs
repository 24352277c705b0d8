//! Draws a window's contents: the shader's image, with egui's overlay and studio on top.

use super::WindowFrame;
use crate::Gpu;
use crate::render::SurfaceBlit;
use crate::viewer::render_thread::Image;

pub struct Compositor {
    gpu: Gpu,
    blit: SurfaceBlit,
    egui_renderer: egui_wgpu::Renderer,
    /// The textures that egui no longer needs once the last frame has been drawn.
    textures_to_free: Vec<egui::TextureId>,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            gpu: gpu.clone(),
            blit: SurfaceBlit::new(&gpu.device, format),
            egui_renderer: egui_wgpu::Renderer::new(&gpu.device, format, egui_wgpu::RendererOptions::default()),
            textures_to_free: Vec::new(),
        }
    }

    /// Applies egui's changes to its textures. Call it for every frame, also for one that cannot be drawn.
    pub fn update_textures(&mut self, changes: &egui::TexturesDelta) {
        for id in self.textures_to_free.drain(..) {
            self.egui_renderer.free_texture(&id);
        }
        for (id, deltas) in &changes.set {
            for delta in deltas {
                self.egui_renderer
                    .update_texture(&self.gpu.device, &self.gpu.queue, *id, delta);
            }
        }
        self.textures_to_free.extend(&changes.free);
    }

    /// Returns the commands that draw `frame` into `target`.
    pub fn draw(&mut self, frame: &WindowFrame, target: &wgpu::TextureView) -> Vec<wgpu::CommandBuffer> {
        let Gpu { device, queue, .. } = &self.gpu;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: frame.size,
            pixels_per_point: frame.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut commands = self
            .egui_renderer
            .update_buffers(device, queue, &mut encoder, &frame.primitives, &screen);
        let picture = frame.image.as_ref().map(Image::texture);
        let mut pass = self.blit.draw(&mut encoder, target, picture, frame.image_area);
        self.egui_renderer.render(&mut pass, &frame.primitives, &screen);
        drop(pass);
        commands.push(encoder.finish());
        commands
    }
}
