//! The GPU memory behind a plan's storage, which keeps its contents over a reload.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::BufferUsages;

use super::pipeline::texture_format;
use super::targets::clear_view;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::{Extent, Storage, StorageId};
use crate::render::texture::TextureLayout;
use crate::render::transfer::download::buffer;
use crate::render::wgpu_helpers::level_view;
use crate::render::{Gpu, GpuTexture, LoadedPlan};

/// Names one of the copies that a storage can have, by what the copy is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backup {
    /// Rolling a frame back.
    Checkpoint,
    /// Undoing an instrumented copy of a pass, since only the pass itself may change storage.
    Measurement,
    /// Retrying a draw that the system killed half-way.
    Retry,
}

#[derive(Default)]
pub struct StorageBuffers {
    /// The buffers, indexed by [`StorageId`].
    buffers: Vec<StorageBuffer>,
    canvas: [u32; 2],
}

struct StorageBuffer {
    declaration: Storage,
    memory: StorageMemory,
    /// The copies that have been made so far. Their memory is reused by the next copy.
    backups: HashMap<Backup, StorageMemory>,
}

#[derive(Clone)]
pub enum StorageMemory {
    Buffer(wgpu::Buffer),
    /// A texture or an array of textures, of the canvas's size.
    Texture(wgpu::TextureView),
}

impl StorageBuffers {
    /// Returns the storage for another plan or canvas size, with as much of the current contents as still fits. Also
    /// returns, for each new storage, the current one whose memory it takes over.
    pub fn fitted(&self, loaded: &LoadedPlan, canvas: [u32; 2]) -> Result<(Self, Vec<Option<StorageId>>)> {
        let LoadedPlan { gpu, plan, .. } = loaded;
        let limits = &gpu.caps.limits;
        let max_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        plan.check_sizes(canvas, max_bytes)?;
        let is_resized = canvas != self.canvas;
        let keeps_contents = !(is_resized && plan.restarts_on_resize());

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut buffers = Vec::new();
        let mut kept = Vec::new();
        for declaration in &plan.storages {
            let old_id = if keeps_contents { self.find(declaration) } else { None };
            let old = old_id.map(|id| &self.buffers[id.0]);
            if let Some(old) = old
                && old.declaration.bytes(self.canvas) == declaration.bytes(canvas)
                && old.declaration.bytes(self.canvas) == old.declaration.bytes(canvas)
            {
                buffers.push(StorageBuffer {
                    declaration: declaration.clone(),
                    memory: old.memory.clone(),
                    backups: old.backups.clone(),
                });
                kept.push(old_id);
                continue;
            }
            let created = StorageMemory::new(gpu, declaration, canvas);
            let memory = created.map_err(|error| error.with_default_location(declaration.location.clone()))?;
            memory.clear(gpu, &mut encoder);
            // In a buffer with an element for each pixel, another width would put every element elsewhere.
            if !is_resized && let Some(old) = old {
                old.memory.copy_to(&memory, &mut encoder);
            }
            buffers.push(StorageBuffer {
                declaration: declaration.clone(),
                memory,
                backups: HashMap::new(),
            });
            kept.push(None);
        }
        gpu.submit([encoder.finish()]);
        Ok((Self { buffers, canvas }, kept))
    }

    /// Finds the storage with the same name and element type as `wanted`.
    fn find(&self, wanted: &Storage) -> Option<StorageId> {
        let mut declarations = self.buffers.iter().map(|buffer| &buffer.declaration);
        let index = declarations.position(|own| own.has_same_identity(wanted) && own.element == wanted.element);
        index.map(StorageId)
    }

    /// Returns the canvas size that the storage was allocated for.
    pub fn canvas(&self) -> [u32; 2] {
        self.canvas
    }

    pub fn save(&mut self, gpu: &Gpu, id: StorageId, backup: Backup, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let buffer = &mut self.buffers[id.0];
        let copy = match buffer.backups.entry(backup) {
            Entry::Occupied(copy) => copy.into_mut(),
            Entry::Vacant(empty) => empty.insert(StorageMemory::new(gpu, &buffer.declaration, self.canvas)?),
        };
        buffer.memory.copy_to(copy, encoder);
        Ok(())
    }

    /// Copies a backup into its storage. A storage that was never saved stays as it is.
    pub fn restore(&self, id: StorageId, backup: Backup, encoder: &mut wgpu::CommandEncoder) {
        let buffer = &self.buffers[id.0];
        if let Some(copy) = buffer.backups.get(&backup) {
            copy.copy_to(&buffer.memory, encoder);
        }
    }
}

impl std::ops::Index<StorageId> for StorageBuffers {
    type Output = StorageMemory;

    fn index(&self, id: StorageId) -> &StorageMemory {
        &self.buffers[id.0].memory
    }
}

impl StorageMemory {
    fn new(gpu: &Gpu, declaration: &Storage, canvas: [u32; 2]) -> Result<Self> {
        let name = &declaration.name;
        let Extent::Textures { format, layers } = declaration.extent else {
            let bytes = declaration.bytes(canvas).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            return gpu.catching(|| Self::Buffer(buffer(gpu, name, bytes as usize, usage)));
        };
        let layout = TextureLayout {
            shape: Shape::Flat,
            size: [canvas[0], canvas[1], layers],
            format: texture_format(format),
            mipmapped: false,
            storage: true,
        };
        let texture = GpuTexture::new(gpu, name, layout)?.texture;
        Ok(Self::Texture(texture.create_view(&Default::default())))
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
        }
    }

    pub fn clear(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Buffer(buffer) => gpu.clear(encoder, buffer, 0..buffer.size()),
            Self::Texture(view) => {
                for layer in 0..view.texture().depth_or_array_layers() {
                    clear_view(encoder, &level_view(view.texture(), 0, layer));
                }
            }
        }
    }

    /// Copies as much as both have room for. Nothing is copied between textures of different formats.
    pub fn copy_to(&self, other: &Self, encoder: &mut wgpu::CommandEncoder) {
        match (self, other) {
            (Self::Buffer(from), Self::Buffer(to)) => {
                encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()));
            }
            (Self::Texture(from), Self::Texture(to)) if from.texture().format() == to.texture().format() => {
                let to = to.texture();
                encoder.copy_texture_to_texture(from.texture().as_image_copy(), to.as_image_copy(), to.size());
            }
            _ => {}
        }
    }
}
