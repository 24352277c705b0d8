//! The memory behind a plan's storage, which keeps its contents over a reload.

use wgpu::BufferUsages;

use super::pipeline::{color_pass, texture_format};
use super::texture::{TextureLayout, level_view};
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::{Extent, Plan, Step, Storage, StorageId};
use crate::render::executor::batch::Batch;
use crate::render::transfer::download::buffer;
use crate::render::{Gpu, GpuTexture, LoadedPlan};

#[derive(Default)]
pub struct StorageBuffers {
    /// By their ids.
    all: Vec<StorageBuffer>,
    canvas: [u32; 2],
}

#[derive(Clone)]
struct StorageBuffer {
    planned: Storage,
    memory: Memory,
    /// By their purpose.
    copies: [Option<Memory>; 3],
    /// The number of the first frame that it was there for.
    first_frame: Option<u32>,
}

#[derive(Clone)]
pub enum Memory {
    Buffer(wgpu::Buffer),
    Pictures(wgpu::TextureView),
}

/// Why storage is copied and put back.
#[derive(Clone, Copy)]
pub enum Backup {
    /// A frame may have to be drawn again.
    TakingBack,
    /// A pass that is measured runs twice, and only one run may count.
    Measuring,
    /// The system may kill a pass half-way.
    Redoing,
}

impl StorageBuffers {
    /// Storage for another plan or canvas, with as much of these contents as still fits.
    pub fn fitted(&self, LoadedPlan { gpu, plan, .. }: &LoadedPlan, canvas: [u32; 2]) -> Result<Self> {
        let limits = gpu.device.limits();
        plan.check_sizes(
            canvas,
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        )?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let fit = |planned: &Storage| {
            let is_alike =
                |old: &&StorageBuffer| old.planned.is_namesake(planned) && old.planned.element == planned.element;
            let old = self.all.iter().find(is_alike);
            let old = old.filter(|_| canvas == self.canvas || !plan.starts_again_when_resized());
            let has_same_size = |old: &&StorageBuffer| {
                let bytes = old.planned.bytes(self.canvas);
                bytes == planned.bytes(canvas) && bytes == old.planned.bytes(canvas)
            };
            if let Some(same) = old.filter(has_same_size) {
                return Ok(StorageBuffer {
                    planned: planned.clone(),
                    ..same.clone()
                });
            }
            let memory = Memory::new(gpu, planned, canvas).map_err(|error| error.or_at(planned.location.clone()))?;
            memory.clear(gpu, &mut encoder);
            // In a buffer with an element for each pixel, another width would put every element elsewhere.
            if let Some(old) = old.filter(|_| canvas == self.canvas) {
                old.memory.copy_to(&memory, &mut encoder);
            }
            Ok(StorageBuffer {
                planned: planned.clone(),
                memory,
                copies: Default::default(),
                first_frame: None,
            })
        };
        let all = plan.storages.iter().map(fit).collect::<Result<_>>()?;
        gpu.submit([encoder.finish()]);
        Ok(Self { all, canvas })
    }

    pub fn canvas(&self) -> [u32; 2] {
        self.canvas
    }

    /// Empties what frame `number` starts with zeros in, which is everything if it `is_first`.
    pub fn start_frame(&mut self, gpu: &Gpu, number: u32, is_first: bool, submission: &mut Batch) {
        for store in &mut self.all {
            if is_first || store.planned.is_cleared {
                store.memory.clear(gpu, submission.encoder());
            }
            if is_first || store.first_frame.is_none() {
                store.first_frame = Some(number);
            }
        }
    }

    pub fn is_new_in(&self, number: u32, id: StorageId) -> bool {
        self.all[id.0].first_frame == Some(number)
    }

    /// Brings the copies of what `step` writes up to date.
    pub fn follow(&self, plan: &Plan, step: &Step, submission: &mut Batch) {
        for written in step.storages_written() {
            plan.followers(written)
                .for_each(|follower| self[written].copy_to(&self[follower], submission.encoder()));
        }
    }

    pub fn save(
        &mut self,
        gpu: &Gpu,
        purpose: Backup,
        ids: impl Iterator<Item = StorageId>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        for id in ids {
            let StorageBuffer {
                planned,
                memory,
                copies,
                ..
            } = &mut self.all[id.0];
            let copy = match &mut copies[purpose as usize] {
                Some(copy) => copy,
                none => none.insert(Memory::new(gpu, planned, self.canvas)?),
            };
            memory.copy_to(copy, encoder);
        }
        Ok(())
    }

    /// What was never saved stays as it is.
    pub fn restore(&self, purpose: Backup, ids: impl Iterator<Item = StorageId>, encoder: &mut wgpu::CommandEncoder) {
        for StorageBuffer { memory, copies, .. } in ids.map(|id| &self.all[id.0]) {
            copies[purpose as usize]
                .iter()
                .for_each(|copy| copy.copy_to(memory, encoder));
        }
    }
}

impl std::ops::Index<StorageId> for StorageBuffers {
    type Output = Memory;

    fn index(&self, id: StorageId) -> &Memory {
        &self.all[id.0].memory
    }
}

impl Memory {
    fn new(gpu: &Gpu, planned: &Storage, canvas @ [width, height]: [u32; 2]) -> Result<Self> {
        let Extent::Pictures { format, layers } = planned.extent else {
            let bytes = planned.bytes(canvas).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT) as usize;
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            return gpu.catching(|| Self::Buffer(buffer(gpu, &planned.name, bytes, usage)));
        };
        let (size, format) = ([width, height, layers], texture_format(format));
        let layout = TextureLayout {
            shape: Shape::Flat,
            size,
            format,
            mipmapped: false,
            storage: true,
        };
        Ok(Self::Pictures(
            GpuTexture::new(gpu, &planned.name, layout)?
                .texture
                .create_view(&Default::default()),
        ))
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Pictures(view) => wgpu::BindingResource::TextureView(view),
        }
    }

    fn clear(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Buffer(buffer) => gpu.clear(encoder, buffer, 0..buffer.size()),
            Self::Pictures(view) => {
                for layer in 0..view.texture().depth_or_array_layers() {
                    let layer = level_view(view.texture(), 0, layer);
                    color_pass(encoder, &layer, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
                }
            }
        }
    }

    /// As far as both reach. Pictures of another format are left alone.
    fn copy_to(&self, other: &Self, encoder: &mut wgpu::CommandEncoder) {
        match (self, other) {
            (Self::Buffer(from), Self::Buffer(to)) => {
                encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()));
            }
            (Self::Pictures(from), Self::Pictures(to)) if from.texture().format() == to.texture().format() => {
                let (from, to) = (from.texture(), to.texture());
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
            }
            _ => {}
        }
    }
}
