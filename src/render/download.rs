//! Brings a small buffer back from the GPU with a submission, through one copy that is used again and again.

use std::sync::mpsc::{self, Receiver};

use wgpu::BufferUsages;

use super::Gpu;
use crate::diagnostic::{Error, Result};

pub struct Download {
    /// What the GPU writes.
    pub buffer: wgpu::Buffer,
    copy: wgpu::Buffer,
    mapped: Option<Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

pub fn buffer(gpu: &Gpu, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (bytes as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Download {
    pub fn new(gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Self {
        let copy = buffer(gpu, bytes, BufferUsages::MAP_READ);
        Self { buffer: buffer(gpu, bytes, usage | BufferUsages::COPY_SRC), copy, mapped: None }
    }

    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &self.copy, 0, None);
        let (done, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&self.copy, wgpu::MapMode::Read, .., move |outcome| drop(done.send(outcome)));
        self.mapped = Some(mapped);
    }

    /// Call it once the request's submission has run.
    pub fn read<T>(&mut self, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let view = self
            .mapped
            .take()
            .and_then(|mapped| mapped.recv().ok()?.ok())
            .and_then(|()| self.copy.get_mapped_range(..).ok());
        let decoded = view.map(|view| decode(&view)).ok_or_else(|| Error::new("the GPU gave no answer"))?;
        self.copy.unmap();
        Ok(decoded)
    }
}
