//! Copies textures and buffers from the GPU to the CPU, through a pool of staging buffers.
//!
//! 1. [`ReadbackPool::copy`] records a copy into a staging buffer, and asks wgpu to map that buffer after the submit.
//! 2. The caller submits the encoder, and some thread waits for the submission, which completes the mapping.
//! 3. Any thread reads the [`Readback`], which returns the staging buffer to the pool.

use std::fmt::Display;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::diagnostic::{Error, Result};
use crate::render::{Gpu, Picture, Pixels};

/// A rectangle of pixels in a texture.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The rectangle's bottom left pixel, counted from the bottom left of the image.
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

/// A set of staging buffers that are reused from one readback to the next.
pub struct ReadbackPool {
    /// The slots that no readback is using. A slot is `None` if it has no buffer to reuse.
    free_slots: Receiver<Option<StagingBuffer>>,
    /// Returns a slot to `free_slots`. Each readback has a clone.
    slot_return: Sender<Option<StagingBuffer>>,
    /// Whether a copy waits when no slot is free. Otherwise the pool grows by one slot.
    is_bounded: bool,
}

/// A buffer that the CPU can map for reading.
#[derive(Clone)]
struct StagingBuffer {
    buffer: wgpu::Buffer,
    /// The device that created the buffer. A recording's pool can outlive a device, and must not reuse its buffers.
    device: wgpu::Device,
}

/// A copy that is on its way from the GPU. Any thread can read it. Reading or dropping it frees its slot in the pool.
pub struct Readback {
    staging: StagingBuffer,
    contents: Contents,
    slot_return: Sender<Option<StagingBuffer>>,
    /// Receives the result of mapping the staging buffer.
    map_result: Receiver<Result<(), wgpu::BufferAsyncError>>,
    /// Set by [`Self::wait_for_guard`]. It receives a message if the frame succeeds, and is disconnected if
    /// the frame fails.
    frame_success: Option<Receiver<()>>,
    /// Whether the staging buffer has been read and unmapped, so that another copy can use it.
    is_reusable: bool,
}

/// What a staging buffer holds.
#[derive(Clone, Copy)]
enum Contents {
    /// The rows of a texture, bottom row first, each padded as [`padded_row_bytes`] says.
    Texels { size: [u32; 2], texel_bytes: u32 },
    /// A copy of a buffer, of which the first `length` bytes count.
    Bytes { length: u64 },
}

/// Returns the distance in bytes between the rows of a texture in a staging buffer, which wgpu wants aligned.
fn padded_row_bytes(width: u32, texel_bytes: u32) -> u32 {
    (width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl ReadbackPool {
    /// Creates a pool of at most `buffers` staging buffers, which are allocated on first use. While all are in use, a
    /// further copy waits for one. That bounds an export's memory when its encoder is slower than the GPU.
    pub fn new(buffers: usize) -> Self {
        let (slot_return, free_slots) = mpsc::channel();
        for _ in 0..buffers {
            let _ = slot_return.send(None);
        }
        Self {
            free_slots,
            slot_return,
            is_bounded: true,
        }
    }

    /// Creates a pool that never waits. It grows to the largest number of readbacks that are in flight at once.
    pub(super) fn unbounded() -> Self {
        Self {
            is_bounded: false,
            ..Self::new(0)
        }
    }

    /// Records a copy of all of `texture`. The result can be read once the encoder's submission has completed.
    pub fn copy(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Result<Readback> {
        let whole = Region {
            corner: [0, 0],
            size: [texture.width(), texture.height()],
        };
        self.copy_part(gpu, encoder, texture, whole)
    }

    /// Records a copy of a `region` of `texture`. The result can be read once the encoder's submission has completed.
    pub fn copy_part(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        region: Region,
    ) -> Result<Readback> {
        let [x, y] = region.corner;
        let [width, height] = region.size;
        let texel_bytes = texture.format().block_copy_size(None).unwrap_or(4);
        let bytes_per_row = padded_row_bytes(width, texel_bytes);
        let staging = self.acquire(gpu, u64::from(bytes_per_row) * u64::from(height))?;
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &staging.buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(bytes_per_row),
                    rows_per_image: None,
                },
            },
            wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
        );
        let contents = Contents::Texels {
            size: region.size,
            texel_bytes,
        };
        Ok(self.map_on_submit(encoder, staging, contents))
    }

    /// Records a copy of the buffer `source`, of which the reader will get the first `length` bytes. The result can be
    /// read once the encoder's submission has completed.
    pub fn copy_bytes(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        length: u64,
    ) -> Result<Readback> {
        let staging = self.acquire(gpu, source.size())?;
        encoder.copy_buffer_to_buffer(source, 0, &staging.buffer, 0, None);
        Ok(self.map_on_submit(encoder, staging, Contents::Bytes { length }))
    }

    /// Takes a free slot, and returns a staging buffer of `size` bytes. The slot's own buffer is reused if it fits.
    fn acquire(&self, gpu: &Gpu, size: u64) -> Result<StagingBuffer> {
        let slot = if self.is_bounded {
            self.free_slots.recv().ok()
        } else {
            self.free_slots.try_recv().ok()
        };
        if let Some(staging) = slot.flatten()
            && staging.device == gpu.device
            && staging.buffer.size() == size
        {
            return Ok(staging);
        }
        let descriptor = wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        match gpu.catching(|| gpu.device.create_buffer(&descriptor)) {
            Ok(buffer) => Ok(StagingBuffer {
                buffer,
                device: gpu.device.clone(),
            }),
            Err(error) => {
                // There will be no readback to return the slot.
                let _ = self.slot_return.send(None);
                Err(error)
            }
        }
    }

    /// Asks wgpu to map `staging` once the commands in `encoder` have run, and returns the handle for reading it.
    fn map_on_submit(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        staging: StagingBuffer,
        contents: Contents,
    ) -> Readback {
        let (map_sender, map_result) = mpsc::channel();
        encoder.map_buffer_on_submit(&staging.buffer, wgpu::MapMode::Read, .., move |result| {
            let _ = map_sender.send(result);
        });
        Readback {
            staging,
            contents,
            slot_return: self.slot_return.clone(),
            map_result,
            frame_success: None,
            is_reusable: false,
        }
    }
}

impl Readback {
    /// Makes the reader wait until the frame is known to be good. Send on the returned channel once the loop guard has
    /// reported no error. Dropping the sender instead makes the read fail.
    pub(in crate::render) fn wait_for_guard(&mut self) -> Sender<()> {
        let (sender, receiver) = mpsc::channel();
        self.frame_success = Some(receiver);
        sender
    }

    /// Waits until the staging buffer is mapped, and calls `read` with the mapped bytes, without copying them.
    pub fn with_bytes<T>(mut self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if let Some(frame_success) = &self.frame_success
            && frame_success.recv().is_err()
        {
            return Err(read_error("its frame has failed"));
        }
        let map_result = self.map_result.recv().map_err(read_error)?;
        map_result.map_err(read_error)?;

        let mapped = self.staging.buffer.get_mapped_range(..).map_err(read_error)?;
        let value = match self.contents {
            Contents::Bytes { length } => read(&mapped[..length as usize]),
            Contents::Texels { .. } => read(&mapped),
        };
        drop(mapped);
        self.staging.buffer.unmap();
        self.is_reusable = true;
        Ok(value)
    }

    /// Waits for a copy of a texture, and returns its pixels with the top row first.
    pub fn into_picture(self) -> Result<Picture> {
        self.into_picture_reusing(None)
    }

    /// Works like [`Self::into_picture`], but reuses the allocation of `old`. For the frames of a video, fresh memory
    /// would cost more than the copy.
    pub fn into_picture_reusing(self, old: Option<Picture>) -> Result<Picture> {
        let Contents::Texels { size, texel_bytes } = self.contents else {
            return Err(Error::new("this frame is packed"));
        };
        let [width, height] = size;
        let row_bytes = (width * texel_bytes) as usize;
        let row_stride = padded_row_bytes(width, texel_bytes) as usize;
        let value_count = 4 * width as usize * height as usize;

        let old_pixels = old.map(|picture| picture.pixels);
        let mut pixels = empty_pixels(old_pixels, texel_bytes, value_count);
        self.with_bytes(|mapped| {
            for padded_row in mapped.chunks(row_stride).rev() {
                append_row(&mut pixels, &padded_row[..row_bytes], texel_bytes);
            }
        })?;
        Ok(Picture { size, pixels })
    }
}

/// The size of an `Rgba8Unorm` texel, which is read back as bytes.
const RGBA8_BYTES: u32 = 4;
/// The size of an `Rgba16Float` texel, which is widened to 32-bit floats. Any other texel is `Rgba32Float`.
const RGBA16_FLOAT_BYTES: u32 = 8;

/// Returns empty storage with room for `value_count` components. It reuses `old` if that has the right type.
fn empty_pixels(old: Option<Pixels>, texel_bytes: u32, value_count: usize) -> Pixels {
    fn cleared<T>(mut values: Vec<T>, capacity: usize) -> Vec<T> {
        values.clear();
        values.reserve_exact(capacity);
        values
    }

    let is_bytes = texel_bytes == RGBA8_BYTES;
    match old {
        Some(Pixels::Bytes(bytes)) if is_bytes => Pixels::Bytes(cleared(bytes, value_count)),
        Some(Pixels::Floats(floats)) if !is_bytes => Pixels::Floats(cleared(floats, value_count)),
        _ if is_bytes => Pixels::Bytes(Vec::with_capacity(value_count)),
        _ => Pixels::Floats(Vec::with_capacity(value_count)),
    }
}

/// Appends one row of texels, without its padding, to `pixels`.
fn append_row(pixels: &mut Pixels, row: &[u8], texel_bytes: u32) {
    match pixels {
        Pixels::Bytes(bytes) => bytes.extend_from_slice(row),
        Pixels::Floats(floats) if texel_bytes == RGBA16_FLOAT_BYTES => {
            let halves: &[half::f16] = bytemuck::cast_slice(row);
            floats.extend(halves.iter().map(|half| half.to_f32()));
        }
        Pixels::Floats(floats) => floats.extend_from_slice(bytemuck::cast_slice(row)),
    }
}

fn read_error(cause: impl Display) -> Error {
    Error::new(format!("cannot read the picture from the GPU: {cause}"))
}

/// Dropping a readback returns its slot to the pool. A buffer that was not read may be mapped, or become mapped later,
/// so in that case the slot goes back empty.
impl Drop for Readback {
    fn drop(&mut self) {
        let slot = self.is_reusable.then(|| self.staging.clone());
        let _ = self.slot_return.send(slot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::transfer::download::buffer;

    #[test]
    fn a_staging_buffer_is_reused_only_after_it_has_been_read() {
        let gpu = Gpu::new(None).unwrap();
        let source = buffer(&gpu, "test", 4, wgpu::BufferUsages::COPY_SRC);
        for pool in [ReadbackPool::new(1), ReadbackPool::unbounded()] {
            let copy = || {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                let readback = pool.copy_bytes(&gpu, &mut encoder, &source, 4).unwrap();
                gpu.wait(gpu.submit([encoder.finish()])).unwrap();
                readback
            };
            let first = copy();
            let first_buffer = first.staging.buffer.clone();
            first.with_bytes(|_| ()).unwrap();

            let unread = copy();
            assert_eq!(unread.staging.buffer, first_buffer);
            drop(unread);
            assert_ne!(copy().staging.buffer, first_buffer);
        }
    }
}
