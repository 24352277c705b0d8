//! Finished pictures on the window's device.
//!
//! An image never changes while anyone holds it. So the presenter, a transition, a screenshot and a recording can each
//! read it on their own thread whenever they get to it, while the render thread goes on drawing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wgpu::TextureUsages;

use crate::diagnostic::Result;
use crate::render::{Readback, ReadbackPool};
use crate::{Gpu, Picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageId(u64);

/// A copy of a frame, in 8-bit RGBA with the bottom row first. Clones share it.
#[derive(Clone)]
pub struct Image {
    id: ImageId,
    storage: Arc<ImageStorage>,
}

struct ImageStorage {
    gpu: Gpu,
    texture: wgpu::Texture,
}

impl Image {
    pub fn id(&self) -> ImageId {
        self.id
    }

    /// Returns the texture. Hold the image until the commands that read the texture have been submitted.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.storage.texture
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture().width(), self.texture().height()]
    }

    /// Copies the pixels to the CPU. This waits for the GPU, so do not call it on the event thread.
    pub fn read(&self, pool: &ReadbackPool) -> Result<Picture> {
        let gpu = &self.storage.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let readback = pool.copy(gpu, &mut encoder, self.texture())?;
        gpu.wait(gpu.submit([encoder.finish()]))?;
        readback.into_picture()
    }
}

/// Hands out images, and reuses the textures of those that nobody holds any more.
pub struct ImagePool {
    gpu: Gpu,
    storages: Vec<Arc<ImageStorage>>,
}

impl ImagePool {
    /// How many unused textures are kept.
    const MAX_SPARES: usize = 2;

    pub fn new(gpu: Gpu) -> Self {
        Self {
            gpu,
            storages: Vec::new(),
        }
    }

    /// Returns an image with undefined contents, for the caller to fill before it shares the image.
    pub fn take(&mut self, size: wgpu::Extent3d) -> Result<Image> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let is_unused = |storage: &Arc<ImageStorage>| Arc::strong_count(storage) == 1;
        let mut spares = 0;
        self.storages.retain(|storage| {
            spares += usize::from(is_unused(storage));
            storage.texture.size() == size && (spares <= Self::MAX_SPARES || !is_unused(storage))
        });
        let storage = match self.storages.iter().find(|storage| is_unused(storage)) {
            Some(spare) => Arc::clone(spare),
            None => {
                let storage = Arc::new(self.create(size)?);
                self.storages.push(Arc::clone(&storage));
                storage
            }
        };
        let id = ImageId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Ok(Image { id, storage })
    }

    /// Makes an image out of a picture of `size` that was read back, possibly from another device.
    pub fn upload(&mut self, readback: Readback, [width, height]: [u32; 2]) -> Result<Image> {
        let size = wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        };
        let image = self.take(size)?;
        let queue = &self.gpu.queue;
        readback.with_bytes(|bytes| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some((bytes.len() / height as usize) as u32),
                rows_per_image: None,
            };
            queue.write_texture(image.texture().as_image_copy(), bytes, layout, size);
        })?;
        // Without a submission, the uploads for a window that is not being presented would pile up.
        self.gpu.submit([]);
        Ok(image)
    }

    fn create(&self, size: wgpu::Extent3d) -> Result<ImageStorage> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("image"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        Ok(ImageStorage {
            texture: self.gpu.catching(|| self.gpu.device.create_texture(&descriptor))?,
            gpu: self.gpu.clone(),
        })
    }
}
