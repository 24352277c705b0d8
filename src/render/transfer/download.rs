//! A small buffer that the GPU writes and the CPU reads back again and again, such as the loop guard's report.

use wgpu::BufferUsages;

use crate::diagnostic::{Error, Result};
use crate::render::injected_faults;
use crate::render::{Gpu, Readback, ReadbackPool};

/// A GPU buffer, and the staging buffers that bring its contents to the CPU.
///
/// To read it, record a request at the end of a submission, and read that request once the submission has completed.
pub struct Download {
    /// The buffer that the GPU writes.
    pub buffer: wgpu::Buffer,
    gpu: Gpu,
    /// The pool is unbounded, because one thread both requests and reads, and would wait for itself.
    pool: ReadbackPool,
    /// The last request from [`Self::request`], until it is read.
    pending: Option<Request>,
}

/// A copy of a [`Download`]'s buffer that is on its way to the CPU. It may be dropped unread.
pub struct Request {
    /// The copy, or the error from allocating its staging buffer, which is reported when the request is read.
    readback: Result<Readback>,
}

/// Creates a buffer of `bytes` bytes that has `usage` and can be copied into.
///
/// Its contents are undefined, because some drivers do not zero new memory. Fault injection imitates those.
pub fn buffer(gpu: &Gpu, label: &str, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes as u64,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    if injected_faults().has_dirty_memory && usage.contains(BufferUsages::STORAGE) {
        gpu.queue.write_buffer(&buffer, 0, &vec![0xa5; bytes]);
    }
    buffer
}

impl Download {
    /// Creates a buffer of `bytes` zeros that has `usage` and can be read back.
    pub fn new(gpu: &Gpu, label: &str, bytes: usize, usage: BufferUsages) -> Self {
        let buffer = buffer(gpu, label, bytes, usage | BufferUsages::COPY_SRC);
        gpu.queue.write_buffer(&buffer, 0, &vec![0; bytes]);
        Self {
            buffer,
            gpu: gpu.clone(),
            pool: ReadbackPool::unbounded(),
            pending: None,
        }
    }

    /// Records a copy of the buffer for [`Self::read`]. It replaces an earlier request that has not been read.
    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.pending = Some(self.request_detached(encoder));
    }

    /// Records a copy of the buffer, and returns it for [`Self::read_detached`]. Several of these can be in flight.
    pub fn request_detached(&mut self, encoder: &mut wgpu::CommandEncoder) -> Request {
        let readback = self
            .pool
            .copy_bytes(&self.gpu, encoder, &self.buffer, self.buffer.size());
        Request { readback }
    }

    /// Calls `decode` with the bytes that the last [`Self::request`] copied. Call this once that request's submission
    /// has completed.
    pub fn read<T>(&mut self, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let request = self.pending.take().ok_or_else(no_answer)?;
        self.read_detached(request, decode)
    }

    /// Calls `decode` with the bytes that `request` copied. Call this once the request's submission has completed.
    pub fn read_detached<T>(&mut self, request: Request, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        // A readback's own error speaks of a picture, which this is not.
        request.readback?.with_bytes(decode).map_err(|_| no_answer())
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

    #[test]
    fn three_requests_in_flight_keep_their_own_bytes_when_one_is_dropped() {
        let gpu = Gpu::new(None).unwrap();
        let mut download = Download::new(&gpu, "test", 4, BufferUsages::STORAGE);
        // The later rounds get the staging buffers of the earlier ones.
        for first_byte in [10, 20, 30] {
            let [first, second, third] = [0, 1, 2].map(|offset| {
                gpu.queue.write_buffer(&download.buffer, 0, &[first_byte + offset; 4]);
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                let request = download.request_detached(&mut encoder);
                gpu.submit([encoder.finish()]);
                request
            });
            drop(second);
            gpu.wait(gpu.submit([])).unwrap();
            assert_eq!(
                download.read_detached(third, <[u8]>::to_vec),
                Ok(vec![first_byte + 2; 4])
            );
            assert_eq!(download.read_detached(first, <[u8]>::to_vec), Ok(vec![first_byte; 4]));
        }
    }
}
