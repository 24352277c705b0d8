//! Finds out whether a device can draw at all. Some adapters open, and then compile no shader or bind no texture.

use wgpu::TextureUsages;
use wgpu::util::DeviceExt;

use super::{Gpu, Pixels, ReadbackPool};
use crate::diagnostic::{Error, ErrorKind, Result};

const COLOR: [u8; 4] = [51, 102, 153, 255];

/// Draws one pixel with a lookup in a texture, and reads it back.
pub fn draw(gpu: &Gpu) -> Result<()> {
    let pixel = |color: [u8; 4]| {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("trial"),
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &color);
        texture.create_view(&Default::default())
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let target = gpu.catching(|| {
        let target = pixel([0; 4]);
        gpu.mipmapper.convert(&mut encoder, &pixel(COLOR), &target);
        target
    })?;
    let readback = ReadbackPool::new(1).copy(gpu, &mut encoder, target.texture())?;
    gpu.wait(gpu.submit([encoder.finish()]))?;
    match readback.into_picture()?.pixels {
        Pixels::Bytes(drawn) if drawn == COLOR => Ok(()),
        _ => Err(Error::of(ErrorKind::Gpu, "a trial came out in the wrong colour")),
    }
}
