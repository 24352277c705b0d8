//! Copies pictures off the GPU through a fixed number of buffers, which bounds an export's memory.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::diagnostic::{Error, Result};
use crate::render::{Gpu, Picture, Pixels};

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
    contents: Contents,
    device: wgpu::Device,
    home: Sender<Option<Spare>>,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
    /// With one, it is good only once this is told.
    verdict: Option<Receiver<()>>,
    is_reusable: bool,
}

#[derive(Clone, Copy)]
enum Contents {
    /// With the bottom row first, and each row filled up.
    Texels {
        size: [u32; 2],
        texel_bytes: u32,
    },
    Bytes(u64),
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
        self.copy_part(
            gpu,
            encoder,
            texture,
            Region {
                corner: [0; 2],
                size: [texture.width(), texture.height()],
            },
        )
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
        let buffer = self.take(gpu, u64::from(stride) * u64::from(size[1]))?;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(stride),
            rows_per_image: None,
        };
        let extent = wgpu::Extent3d {
            width: size[0],
            height: size[1],
            depth_or_array_layers: 1,
        };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout,
            },
            extent,
        );
        Ok(self.map(gpu, encoder, buffer, Contents::Texels { size, texel_bytes }))
    }

    /// The same for a buffer, of which the first `bytes` count.
    pub fn copy_bytes(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
        bytes: u64,
    ) -> Result<Readback> {
        let buffer = self.take(gpu, from.size())?;
        encoder.copy_buffer_to_buffer(from, 0, &buffer, 0, None);
        Ok(self.map(gpu, encoder, buffer, Contents::Bytes(bytes)))
    }

    fn take(&self, gpu: &Gpu, bytes: u64) -> Result<wgpu::Buffer> {
        let fits = |(device, buffer): &Spare| *device == gpu.device && buffer.size() == bytes;
        match self.free.recv().ok().flatten().filter(fits) {
            Some((_, buffer)) => Ok(buffer),
            None => gpu
                .catching(|| super::download::buffer(gpu, "readback", bytes as usize, wgpu::BufferUsages::MAP_READ))
                .inspect_err(|_| drop(self.home.send(None))),
        }
    }

    fn map(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, buffer: wgpu::Buffer, contents: Contents) -> Readback {
        let (done, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| {
            drop(done.send(outcome))
        });
        let (device, home) = (gpu.device.clone(), self.home.clone());
        Readback {
            buffer,
            contents,
            device,
            home,
            mapped,
            verdict: None,
            is_reusable: false,
        }
    }
}

impl Readback {
    /// Makes its reader wait until the sender is told that the frame had no fault.
    pub(in crate::render) fn hold(&mut self) -> Sender<()> {
        let (sender, verdict) = mpsc::channel();
        self.verdict = Some(verdict);
        sender
    }

    /// Lends out the bytes where the GPU has put them.
    pub fn with_bytes<T>(mut self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let fail = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the picture from the GPU: {cause}"));
        self.verdict
            .iter()
            .try_for_each(Receiver::recv)
            .map_err(|_| fail(&"its frame has failed"))?;
        self.mapped
            .recv()
            .map_err(|cause| fail(&cause))?
            .map_err(|cause| fail(&cause))?;
        let mapped = self.buffer.get_mapped_range(..).map_err(|cause| fail(&cause))?;
        let outcome = match self.contents {
            Contents::Bytes(length) => read(&mapped[..length as usize]),
            Contents::Texels { .. } => read(&mapped),
        };
        drop(mapped);
        self.buffer.unmap();
        self.is_reusable = true;
        Ok(outcome)
    }

    pub fn into_picture(self) -> Result<Picture> {
        self.into_picture_over(None)
    }

    /// In the memory of `old`. Fresh memory for each frame of a film costs more than the copy.
    pub fn into_picture_over(self, old: Option<Picture>) -> Result<Picture> {
        let Contents::Texels { size, texel_bytes } = self.contents else {
            return Err(Error::new("this frame is packed"));
        };
        let (mut bytes, mut floats) = match old.map(|old| old.pixels) {
            Some(Pixels::Bytes(bytes)) => (bytes, Vec::new()),
            Some(Pixels::Floats(floats)) => (Vec::new(), floats),
            None => Default::default(),
        };
        let values = 4 * size[0] as usize * size[1] as usize;
        self.with_bytes(|mapped| {
            let rows = mapped.chunks(stride(size[0], texel_bytes) as usize).rev();
            let rows = rows.map(|row| &row[..(size[0] * texel_bytes) as usize]);
            if texel_bytes == 4 {
                bytes.clear();
                bytes.reserve_exact(values);
                rows.for_each(|row| bytes.extend_from_slice(row));
                return Picture {
                    size,
                    pixels: Pixels::Bytes(bytes),
                };
            }
            floats.clear();
            floats.reserve_exact(values);
            match texel_bytes {
                8 => floats.extend(
                    rows.flat_map(bytemuck::cast_slice::<_, half::f16>)
                        .map(|half| half.to_f32()),
                ),
                _ => rows.for_each(|row| floats.extend_from_slice(bytemuck::cast_slice(row))),
            }
            Picture {
                size,
                pixels: Pixels::Floats(floats),
            }
        })
    }
}

/// One that is dropped unread may still be mapped, so the pool gets its place back and not its buffer.
impl Drop for Readback {
    fn drop(&mut self) {
        let _ = self
            .home
            .send(self.is_reusable.then(|| (self.device.clone(), self.buffer.clone())));
    }
}
