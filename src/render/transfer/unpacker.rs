//! Converts a video's YUV 4:2:0 frames to an RGBA texture on the GPU.

use super::download::buffer;
use crate::diagnostic::Result;
use crate::media::{Shape, YuvMatrix};
use crate::render::texture::TextureLayout;
use crate::render::wgpu_helpers::level_view;
use crate::render::{Gpu, GpuTexture};

/// The width and height of a workgroup in video.wgsl.
const WORKGROUP_SIDE: u32 = 16;

/// Uploads and converts the frames of one video.
pub struct Unpacker {
    pipeline: wgpu::ComputePipeline,
    /// The storage buffer that holds the current frame's Y, U and V planes.
    planes: wgpu::Buffer,
    /// Recycles the upload buffers. `Queue::write_buffer` would allocate one for each frame, which can take longer than
    /// drawing the frame.
    staging_belt: wgpu::util::StagingBelt,
}

impl Unpacker {
    /// Creates an unpacker for frames of `size` pixels, and a texture for it to fill. With `flips`, the texture gets
    /// the frame's bottom row first.
    pub fn new(
        gpu: &Gpu,
        size: [u32; 3],
        matrix: YuvMatrix,
        flips: bool,
        mipmapped: bool,
    ) -> Result<(Self, GpuTexture)> {
        let [width, height, _] = size;
        // The two chroma planes together are half as large as the luma plane.
        let frame_bytes = width as usize * height as usize * 3 / 2;
        let buffer_bytes = frame_bytes.next_multiple_of(4);
        let constants = [
            ("red_weight", matrix.red_weight),
            ("blue_weight", matrix.blue_weight),
            ("flips", flips.into()),
        ];
        let unpacker = gpu.catching(|| Self {
            pipeline: gpu.kernel(wgpu::include_wgsl!("packing/video.wgsl"), &constants),
            planes: buffer(gpu, "video planes", buffer_bytes, wgpu::BufferUsages::STORAGE),
            staging_belt: wgpu::util::StagingBelt::new(gpu.device.clone(), buffer_bytes as u64),
        })?;

        let layout = TextureLayout {
            shape: Shape::Flat,
            size,
            format: wgpu::TextureFormat::Rgba8Unorm,
            mipmapped,
            storage: true,
        };
        let texture = GpuTexture::new(gpu, "channel", layout)?;
        Ok((unpacker, texture))
    }

    /// Records the upload of one frame, its conversion into `texture`, and the update of that texture's mipmaps.
    /// `planes` must be padded to a multiple of four bytes.
    pub fn fill(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, planes: &[u8], texture: &GpuTexture) {
        let Some(size) = wgpu::BufferSize::new(self.planes.size()) else {
            return;
        };
        self.staging_belt
            .write_buffer(encoder, &self.planes, 0, size)
            .copy_from_slice(planes);
        self.staging_belt.finish_and_recall_on_submit(encoder);

        let output = level_view(&texture.texture, 0, 0);
        let resources = [
            self.planes.as_entire_binding(),
            wgpu::BindingResource::TextureView(&output),
        ];
        let workgroups = [
            texture.texture.width().div_ceil(WORKGROUP_SIDE),
            texture.texture.height().div_ceil(WORKGROUP_SIDE),
        ];
        gpu.run_kernel(encoder, &self.pipeline, resources, workgroups);
        texture.mipmaps.record(encoder);
    }
}
