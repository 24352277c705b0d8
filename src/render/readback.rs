//! Copies pictures off the GPU through a fixed number of buffers, which bounds an export's memory.

use std::sync::mpsc::{self, Receiver, Sender};

use super::{Gpu, Picture, Pixels};
use crate::diagnostic::{Error, Result};

/// A part of a picture, from its bottom left.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

pub struct ReadbackPool {
    /// A place for each buffer, which is empty until the first use.
    free: Receiver<Option<Spare>>,
    home: Sender<Option<Spare>>,
}

/// A recording can outlive a device, so a buffer comes with the one that made it.
type Spare = (wgpu::Device, wgpu::Buffer);

/// A picture in a buffer of the pool. Any thread can take it out, which frees the buffer.
pub struct Readback {
    buffer: wgpu::Buffer,
    size: [u32; 2],
    texel_bytes: u32,
    device: wgpu::Device,
    home: Sender<Option<Spare>>,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
    is_reusable: bool,
}

fn stride(width: u32, texel_bytes: u32) -> u32 {
    (width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl ReadbackPool {
    pub fn new(buffers: usize) -> Self {
        let (home, free) = mpsc::channel();
        (0..buffers).for_each(|_| drop(home.send(None)));
        Self { free, home }
    }

    /// Adds a copy of `texture` to `encoder`, first waiting for a free buffer. The result is good once that has run.
    pub fn copy(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Result<Readback> {
        self.copy_part(gpu, encoder, texture, Region { corner: [0; 2], size: [texture.width(), texture.height()] })
    }

    pub fn copy_part(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        Region { corner: [x, y], size }: Region,
    ) -> Result<Readback> {
        let texel_bytes = texture.format().block_copy_size(None).unwrap_or(4);
        let stride = stride(size[0], texel_bytes);
        let bytes = u64::from(stride) * u64::from(size[1]);
        let fits = |(device, buffer): &Spare| *device == gpu.device && buffer.size() == bytes;
        let buffer = match self.free.recv().ok().flatten().filter(fits) {
            Some((_, buffer)) => buffer,
            None => {
                let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
                let descriptor =
                    wgpu::BufferDescriptor { label: Some("readback"), size: bytes, usage, mapped_at_creation: false };
                gpu.catching(|| gpu.device.create_buffer(&descriptor)).inspect_err(|_| drop(self.home.send(None)))?
            }
        };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let extent = wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            extent,
        );
        let (done, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| drop(done.send(outcome)));
        Ok(Readback {
            buffer,
            size,
            texel_bytes,
            device: gpu.device.clone(),
            home: self.home.clone(),
            mapped,
            is_reusable: false,
        })
    }
}

impl Readback {
    pub fn into_picture(mut self) -> Result<Picture> {
        let fail = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the picture from the GPU: {cause}"));
        self.mapped.recv().map_err(|cause| fail(&cause))?.map_err(|cause| fail(&cause))?;
        let mapped = self.buffer.get_mapped_range(..).map_err(|cause| fail(&cause))?;
        let rows = mapped.chunks(stride(self.size[0], self.texel_bytes) as usize).rev();
        let rows = rows.map(|row| &row[..(self.size[0] * self.texel_bytes) as usize]);
        let pixels = match self.texel_bytes {
            4 => Pixels::Bytes(rows.collect::<Vec<_>>().concat()),
            8 => {
                Pixels::Floats(rows.flat_map(bytemuck::cast_slice::<_, half::f16>).map(|half| half.to_f32()).collect())
            }
            _ => Pixels::Floats(rows.map(bytemuck::cast_slice).collect::<Vec<&[f32]>>().concat()),
        };
        drop(mapped);
        self.buffer.unmap();
        self.is_reusable = true;
        Ok(Picture { size: self.size, pixels })
    }
}

/// One that is dropped unread may still be mapped, so the pool gets its place back and not its buffer.
impl Drop for Readback {
    fn drop(&mut self) {
        let _ = self.home.send(self.is_reusable.then(|| (self.device.clone(), self.buffer.clone())));
    }
}
