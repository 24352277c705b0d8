//! The GPU buffer that lists the pixels which an adaptive step shades next.

use wgpu::BufferUsages;

use crate::diagnostic::Result;
use crate::plan::adaptive::{CHUNK_PIXELS, ShadingUnit, WorkListHeader};
use crate::render::Gpu;
use crate::render::transfer::download::{Download, Request, buffer};

const HEADER_BYTES: usize = size_of::<WorkListHeader>();

pub struct WorkList {
    /// A [`WorkListHeader`], followed by one word for each listed unit.
    pub buffer: wgpu::Buffer,
    /// A copy of the header that the CPU can read.
    header_copy: Download,
}

impl WorkList {
    /// Creates a list with room for every unit of a canvas of `size`.
    pub fn new(gpu: &Gpu, size: [u32; 2], unit: ShadingUnit) -> Self {
        let [columns, rows] = size.map(|side| side.div_ceil(unit.side()));
        // The last chunk reads entries beyond the end of the list, and ignores them.
        let capacity = (columns * rows).next_multiple_of(CHUNK_PIXELS) as usize;
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let buffer = buffer(gpu, "work list", HEADER_BYTES + capacity * size_of::<u32>(), usage);
        gpu.queue
            .write_buffer(&buffer, 0, bytemuck::bytes_of(&WorkListHeader::EMPTY));
        Self {
            buffer,
            header_copy: Download::new(gpu, "work list header", HEADER_BYTES, BufferUsages::empty()),
        }
    }

    /// Records a readback of the list's header, for [`Self::read_chunk_count`].
    pub fn request_header(&mut self, encoder: &mut wgpu::CommandEncoder) -> Request {
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &self.header_copy.buffer, 0, HEADER_BYTES as u64);
        self.header_copy.request_detached(encoder)
    }

    /// Returns the number of chunks that the list had at `request`. Call this once that submission has completed.
    pub fn read_chunk_count(&mut self, request: Request) -> Result<u32> {
        let header: WorkListHeader = self.header_copy.read_detached(request, bytemuck::pod_read_unaligned)?;
        log::debug!("the work list has {} pixels", header.pixel_count);
        Ok(header.pixel_count.div_ceil(CHUNK_PIXELS))
    }
}
