//! A texture on the GPU, with the view that a channel reads it through.

use wgpu::{TextureFormat, TextureUsages};

use super::Gpu;
use super::blit::MipChain;
use crate::diagnostic::{Error, Result};
use crate::media::{Shape, Texels, Texture};

pub struct GpuTexture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    pub(super) mipmaps: MipChain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub shape: Shape,
    pub size: [u32; 3],
    pub format: TextureFormat,
    pub mipmapped: bool,
    /// Whether a compute shader writes it.
    pub storage: bool,
}

impl Layout {
    pub fn bytes(&self) -> u64 {
        let level_0 = self
            .size
            .iter()
            .fold(u64::from(self.format.block_copy_size(None).unwrap_or(16)), |n, &side| n * u64::from(side));
        if self.mipmapped { level_0 * 4 / 3 } else { level_0 }
    }
}

pub fn view_dimension(shape: Shape) -> wgpu::TextureViewDimension {
    match shape {
        Shape::Flat => wgpu::TextureViewDimension::D2,
        Shape::Cube => wgpu::TextureViewDimension::Cube,
        Shape::Volume => wgpu::TextureViewDimension::D3,
    }
}

/// One level of one face, or of a whole volume.
pub fn level_view(texture: &wgpu::Texture, level: u32, layer: u32) -> wgpu::TextureView {
    let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(if is_volume { Shape::Volume } else { Shape::Flat })),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

impl GpuTexture {
    /// It holds zeros.
    pub(super) fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let [width, height, depth_or_array_layers] = layout.size;
        let (dimension, most) = match layout.shape {
            Shape::Volume => (wgpu::TextureDimension::D3, gpu.device.limits().max_texture_dimension_3d),
            Shape::Flat | Shape::Cube => (wgpu::TextureDimension::D2, gpu.device.limits().max_texture_dimension_2d),
        };
        if layout.size.iter().any(|side| !(1..=most).contains(side)) {
            return Err(Error::new(format!(
                "a size of {width}x{height} is outside this GPU's limit of 1 to {most} pixels a side"
            )));
        }
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::RENDER_ATTACHMENT, layout.shape != Shape::Volume || layout.mipmapped);
        usage.set(TextureUsages::STORAGE_BINDING, layout.storage);
        gpu.catching(|| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: if layout.mipmapped { size.max_mips(dimension) } else { 1 },
                sample_count: 1,
                dimension,
                format: layout.format,
                usage,
                view_formats: &[],
            });
            let dimension = Some(view_dimension(layout.shape));
            let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            Self { mipmaps: gpu.mipmapper.chain(&texture), texture, view }
        })
    }

    pub fn upload(gpu: &Gpu, source: &Texture, mipmapped: bool) -> Result<Self> {
        let format = match source.texels {
            Texels::Gray8(_) => TextureFormat::R8Unorm,
            Texels::Rgba8(_) => TextureFormat::Rgba8Unorm,
            Texels::Rgba32F(_) => TextureFormat::Rgba32Float,
        };
        let uploaded =
            Self::new(gpu, Layout { shape: source.shape, size: source.size, format, mipmapped, storage: false })?;
        gpu.catching(|| uploaded.write(gpu, source.texels.bytes()))?;
        Ok(uploaded)
    }

    /// Replaces all texels, ahead of whatever is submitted next.
    pub fn write(&self, gpu: &Gpu, bytes: &[u8]) {
        let size = self.texture.size();
        let bytes_per_row = Some((bytes.len() / (size.height * size.depth_or_array_layers) as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size.height) };
        gpu.queue.write_texture(self.texture.as_image_copy(), bytes, layout, size);
        if self.texture.mip_level_count() > 1 {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.mipmaps.record(&mut encoder);
            gpu.submit([encoder.finish()]);
        }
    }
}
