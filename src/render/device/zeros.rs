//! Fills buffers with zeros, and never takes new memory to hold them.
//!
//! DirectX 12 has no command for that, so wgpu copies from a buffer that it has never written. Wine's leaves rubbish in
//! it. There we copy from one of our own.

use std::ops::Range;

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::render::Gpu;

const BYTES: u64 = 1 << 20;

impl Gpu {
    pub(in crate::render) fn clear(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, part: Range<u64>) {
        if !self.is_dx12() {
            return encoder.clear_buffer(buffer, part.start, Some(part.end - part.start));
        }
        let zeros = self.zeros.get_or_init(|| {
            let (contents, usage) = (&vec![0; BYTES as usize], wgpu::BufferUsages::COPY_SRC);
            self.device.create_buffer_init(&BufferInitDescriptor {
                label: Some("zeros"),
                contents,
                usage,
            })
        });
        for start in part.clone().step_by(BYTES as usize) {
            encoder.copy_buffer_to_buffer(zeros, 0, buffer, start, BYTES.min(part.end - start));
        }
    }
}
