//! Clears buffers without relying on new GPU memory being zero.
//!
//! DirectX 12 has no command to clear a buffer, so wgpu copies from a buffer that it has never written. Under Wine,
//! that buffer holds garbage. On DirectX 12 the copy therefore comes from a buffer that has been filled with zeros.

use std::ops::Range;

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::render::Gpu;

/// The size of the buffer of zeros. A larger range is cleared with several copies.
const ZERO_BUFFER_BYTES: u64 = 1 << 20;

impl Gpu {
    /// Records commands that set a `range` of bytes in `buffer` to zero.
    pub(in crate::render) fn clear(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        range: Range<u64>,
    ) {
        if !self.caps.is_dx12 {
            encoder.clear_buffer(buffer, range.start, Some(range.end - range.start));
            return;
        }
        let zeros = self.zeros.get_or_init(|| {
            self.device.create_buffer_init(&BufferInitDescriptor {
                label: Some("zeros"),
                contents: &vec![0; ZERO_BUFFER_BYTES as usize],
                usage: wgpu::BufferUsages::COPY_SRC,
            })
        });
        for offset in range.clone().step_by(ZERO_BUFFER_BYTES as usize) {
            let length = ZERO_BUFFER_BYTES.min(range.end - offset);
            encoder.copy_buffer_to_buffer(zeros, 0, buffer, offset, length);
        }
    }
}
