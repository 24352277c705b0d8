//! A texture on the GPU, with the view that a channel reads it through.

use std::borrow::Cow;

use wgpu::{Features, TextureFormat, TextureUsages};

use crate::diagnostic::{Error, Result};
use crate::media::{PixelFormat, Sample, Shape, Texels, Texture};
use crate::render::Gpu;
use crate::render::builtin::blit::MipChain;

/// Texels go to the GPU in strips of about this many bytes, so that no second copy of a large picture is made.
const STRIP_BYTES: usize = 4 << 20;
/// How much may be on its way before the upload waits for it. A frame of 4K video never has to.
const BYTES_IN_FLIGHT: usize = 72 << 20;

/// Clones share it.
#[derive(Clone)]
pub struct GpuTexture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    pub(in crate::render) mipmaps: MipChain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureLayout {
    pub shape: Shape,
    pub size: [u32; 3],
    pub format: TextureFormat,
    pub mipmapped: bool,
    /// Whether a compute shader writes it.
    pub storage: bool,
}

impl TextureLayout {
    fn check_size(&self, gpu: &Gpu) -> Result<()> {
        let [width, height, _] = self.size;
        let most = match self.shape {
            Shape::Volume => gpu.device.limits().max_texture_dimension_3d,
            Shape::Flat | Shape::Cube => gpu.device.limits().max_texture_dimension_2d,
        };
        if self.size.iter().any(|side| !(1..=most).contains(side)) {
            return Err(Error::new(format!(
                "a size of {width}x{height} is outside this GPU's limit of 1 to {most} pixels a side"
            )));
        }
        Ok(())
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
    pub(in crate::render) fn new(gpu: &Gpu, label: &str, layout: TextureLayout) -> Result<Self> {
        let [width, height, depth_or_array_layers] = layout.size;
        layout.check_size(gpu)?;
        let dimension = match layout.shape {
            Shape::Volume => wgpu::TextureDimension::D3,
            Shape::Flat | Shape::Cube => wgpu::TextureDimension::D2,
        };
        let size = wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers,
        };
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(
            TextureUsages::RENDER_ATTACHMENT,
            layout.shape != Shape::Volume || layout.mipmapped,
        );
        usage.set(TextureUsages::STORAGE_BINDING, layout.storage);
        gpu.catching(|| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size,
                mip_level_count: if layout.mipmapped { size.max_mips(dimension) } else { 1 },
                sample_count: 1,
                dimension,
                format: layout.format,
                usage,
                view_formats: &[],
            });
            let dimension = Some(view_dimension(layout.shape));
            let view = texture.create_view(&wgpu::TextureViewDescriptor {
                dimension,
                ..Default::default()
            });
            Self {
                mipmaps: gpu.mipmapper.chain(&texture),
                texture,
                view,
            }
        })
    }

    pub fn upload(gpu: &Gpu, source: &Texture, mipmapped: bool) -> Result<Self> {
        let format = format_for(gpu, &source.texels);
        let layout = TextureLayout {
            shape: source.shape,
            size: source.size,
            format,
            mipmapped,
            storage: false,
        };
        layout.check_size(gpu)?;
        // With its size allowed, only memory can be lacking.
        let uploaded = Self::new(gpu, "channel", layout).map_err(|_| {
            let [width, height, depth] = source.size.map(u64::from);
            let mebibytes = (width * height * depth * u64::from(format.block_copy_size(None).unwrap_or(16))) >> 20;
            Error::of(
                crate::diagnostic::ErrorKind::OutOfMemory,
                format!("the GPU is out of memory: {width}x{height} needs {mebibytes} MiB; scale it down"),
            )
        })?;
        gpu.catching(|| uploaded.fill(gpu, source))??;
        Ok(uploaded)
    }

    /// Replaces all texels with those of a source of the same size, ahead of whatever is submitted next.
    pub fn fill(&self, gpu: &Gpu, source: &Texture) -> Result<()> {
        let ([width, height, _], format) = (source.size, self.texture.format());
        let row_bytes = width as usize * source.texels.format().bytes();
        let gpu_row_bytes = width * format.block_copy_size(None).unwrap_or(16);
        let strip_rows = STRIP_BYTES.div_ceil(gpu_row_bytes as usize);
        let mut bytes_in_flight = 0;
        for (z, layer) in (0..).zip(source.texels.bytes().chunks_exact(row_bytes * height as usize)) {
            for (y, strip) in (0..).step_by(strip_rows).zip(layer.chunks(row_bytes * strip_rows)) {
                let bytes = convert(strip, source.texels.format(), format);
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo {
                        origin: wgpu::Origin3d { x: 0, y, z },
                        ..self.texture.as_image_copy()
                    },
                    &bytes,
                    wgpu::TexelCopyBufferLayout {
                        offset: 0,
                        bytes_per_row: Some(gpu_row_bytes),
                        rows_per_image: None,
                    },
                    wgpu::Extent3d {
                        width,
                        height: (strip.len() / row_bytes) as u32,
                        depth_or_array_layers: 1,
                    },
                );
                bytes_in_flight += bytes.len();
                if bytes_in_flight > BYTES_IN_FLIGHT {
                    gpu.wait(gpu.submit([]))?;
                    bytes_in_flight = 0;
                }
            }
        }
        self.make_levels(gpu);
        Ok(())
    }

    /// Like `fill`, for a small texture and bytes in its own format.
    pub fn write(&self, gpu: &Gpu, bytes: &[u8]) {
        let size = self.texture.size();
        let bytes_per_row = Some((bytes.len() / (size.height * size.depth_or_array_layers) as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row,
            rows_per_image: Some(size.height),
        };
        gpu.queue
            .write_texture(self.texture.as_image_copy(), bytes, layout, size);
        self.make_levels(gpu);
    }

    fn make_levels(&self, gpu: &Gpu) {
        if self.texture.mip_level_count() > 1 {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.mipmaps.record(&mut encoder);
            gpu.submit([encoder.finish()]);
        }
    }
}

fn format_for(gpu: &Gpu, texels: &Texels) -> TextureFormat {
    match texels.format().sample {
        Sample::U8 if matches!(texels, Texels::Gray8(_)) => TextureFormat::R8Unorm,
        Sample::U8 => TextureFormat::Rgba8Unorm,
        Sample::U16 if has_16_bit_integers(gpu) => TextureFormat::Rgba16Unorm,
        Sample::U16 if !gpu.has(Features::FLOAT32_FILTERABLE) => TextureFormat::Rgba16Float,
        Sample::U16 | Sample::F32 => TextureFormat::Rgba32Float,
    }
}

/// Whether they can be filtered, and drawn into for mipmaps.
fn has_16_bit_integers(gpu: &Gpu) -> bool {
    let support = gpu.adapter.get_texture_format_features(TextureFormat::Rgba16Unorm);
    gpu.has(Features::TEXTURE_FORMAT_16BIT_NORM | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && support.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
        && support.flags.contains(wgpu::TextureFormatFeatureFlags::FILTERABLE)
}

/// Takes a format that `format_for` gave.
fn convert(pixels: &[u8], from: PixelFormat, to: TextureFormat) -> Cow<'_, [u8]> {
    let sample = match to {
        TextureFormat::R8Unorm => return pixels.into(),
        TextureFormat::Rgba8Unorm => Sample::U8,
        TextureFormat::Rgba16Unorm => Sample::U16,
        _ => Sample::F32,
    };
    if from == PixelFormat::rgba(sample) {
        return pixels.into();
    }
    let mut rgba = Vec::new();
    from.widen(pixels, sample, &mut rgba);
    if to == TextureFormat::Rgba16Float {
        let floats = rgba.as_chunks().0.iter().copied().map(f32::from_ne_bytes);
        return floats
            .flat_map(|float| half::f16::from_f32(float).to_ne_bytes())
            .collect();
    }
    rgba.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_bits_become_half_floats_for_a_gpu_with_nothing_better() {
        let (gray, format) = (
            32768_u16.to_ne_bytes(),
            PixelFormat {
                channels: 1,
                sample: Sample::U16,
            },
        );
        let halves: [half::f16; 4] = bytemuck::pod_read_unaligned(&convert(&gray, format, TextureFormat::Rgba16Float));
        assert_eq!(halves.map(f32::from), [0.5, 0.5, 0.5, 1.0]);
    }
}
