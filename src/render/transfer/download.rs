//! Brings a small buffer back from the GPU with a submission, through one copy that is used again and again.

use std::sync::mpsc::{self, Receiver};

use wgpu::BufferUsages;

use crate::diagnostic::{Error, Result};
use crate::render::Gpu;

pub struct Download {
    /// What the GPU writes.
    pub buffer: wgpu::Buffer,
    gpu: Gpu,
    /// Known to be unmapped. A copy whose request failed or was never read is not, and does not come back here.
    spares: Vec<wgpu::Buffer>,
    pending: Option<Request>,
}

/// A copy that is on its way.
pub struct Request(wgpu::Buffer, Receiver<Result<(), wgpu::BufferAsyncError>>);

/// It may hold anything.
pub fn buffer(gpu: &Gpu, label: &str, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (bytes as u64, usage | BufferUsages::COPY_DST);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    });
    if gpu.injected.has_dirty_memory && usage.contains(BufferUsages::STORAGE) {
        gpu.queue.write_buffer(&buffer, 0, &vec![0xa5; bytes]);
    }
    buffer
}

impl Download {
    /// It holds zeros.
    pub fn new(gpu: &Gpu, label: &str, bytes: usize, usage: BufferUsages) -> Self {
        let buffer = buffer(gpu, label, bytes, usage | BufferUsages::COPY_SRC);
        gpu.queue.write_buffer(&buffer, 0, &vec![0; bytes]);
        Self {
            buffer,
            gpu: gpu.clone(),
            spares: Vec::new(),
            pending: None,
        }
    }

    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.pending = Some(self.request_apart(encoder));
    }

    /// For when several are on their way at once.
    pub fn request_apart(&mut self, encoder: &mut wgpu::CommandEncoder) -> Request {
        let create = || {
            buffer(
                &self.gpu,
                "download",
                self.buffer.size() as usize,
                BufferUsages::MAP_READ,
            )
        };
        let copy = self.spares.pop().unwrap_or_else(create);
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &copy, 0, None);
        let (done, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| drop(done.send(outcome)));
        Request(copy, mapped)
    }

    /// Call it once the request's submission has run.
    pub fn read<T>(&mut self, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let request = self.pending.take().ok_or_else(no_answer)?;
        self.read_apart(request, decode)
    }

    pub fn read_apart<T>(&mut self, Request(copy, mapped): Request, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        mapped.recv().ok().and_then(Result::ok).ok_or_else(no_answer)?;
        let decoded = decode(&copy.get_mapped_range(..).map_err(|_| no_answer())?);
        copy.unmap();
        self.spares.push(copy);
        Ok(decoded)
    }
}

fn no_answer() -> Error {
    Error::new("the GPU gave no answer")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_was_never_read_does_not_spoil_the_next() {
        let gpu = Gpu::new(None).unwrap();
        let mut download = Download::new(&gpu, "test", 4, BufferUsages::STORAGE);
        for byte in [1, 2] {
            gpu.queue.write_buffer(&download.buffer, 0, &[byte; 4]);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            download.request(&mut encoder);
            gpu.wait(gpu.submit([encoder.finish()])).unwrap();
        }
        assert_eq!(download.read(<[u8]>::to_vec), Ok(vec![2; 4]));
    }
}
