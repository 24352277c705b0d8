//! Turns a video's own planes into a channel's texture, on the GPU.

use super::download::buffer;
use crate::diagnostic::Result;
use crate::media::{Shape, YuvMatrix};
use crate::render::resources::texture::{TextureLayout, level_view};
use crate::render::{Gpu, GpuTexture};

const GROUP_SIDE: u32 = 16;

pub struct Unpacker {
    pipeline: wgpu::ComputePipeline,
    planes: wgpu::Buffer,
    /// The queue would ask the driver for new memory for each frame, which can take longer than the frame.
    belt: wgpu::util::StagingBelt,
}

impl Unpacker {
    /// Also gives the texture that it fills.
    pub fn new(
        gpu: &Gpu,
        size: [u32; 3],
        matrix: YuvMatrix,
        flips: bool,
        mipmapped: bool,
    ) -> Result<(Self, GpuTexture)> {
        let layout = TextureLayout {
            shape: Shape::Flat,
            size,
            format: wgpu::TextureFormat::Rgba8Unorm,
            mipmapped,
            storage: true,
        };
        let bytes = (size[0] as usize * size[1] as usize * 3 / 2).next_multiple_of(4);
        let constants = [
            ("red_share", matrix.red_share),
            ("blue_share", matrix.blue_share),
            ("flips", flips.into()),
        ];
        let unpacker = gpu.catching(|| Self {
            pipeline: gpu.kernel(wgpu::include_wgsl!("packing/video.wgsl"), &constants),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), bytes as u64),
            planes: buffer(gpu, "video planes", bytes, wgpu::BufferUsages::STORAGE),
        })?;
        Ok((unpacker, GpuTexture::new(gpu, "channel", layout)?))
    }

    /// `planes` are filled up to whole words.
    pub fn fill(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, planes: &[u8], texture: &GpuTexture) {
        let Some(size) = wgpu::BufferSize::new(self.planes.size()) else {
            return;
        };
        self.belt
            .write_buffer(encoder, &self.planes, 0, size)
            .copy_from_slice(planes);
        self.belt.finish_and_recall_on_submit(encoder);
        let view = level_view(&texture.texture, 0, 0);
        let groups = [texture.texture.width(), texture.texture.height()].map(|side| side.div_ceil(GROUP_SIDE));
        gpu.run_kernel(
            encoder,
            &self.pipeline,
            [
                self.planes.as_entire_binding(),
                wgpu::BindingResource::TextureView(&view),
            ],
            groups,
        );
        texture.mipmaps.record(encoder);
    }
}
