//! Creates textures on the GPU, and uploads texels to them.

use std::borrow::Cow;

use wgpu::{Features, TextureFormat, TextureUsages};

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::media::{PixelFormat, SampleType, Shape, Texels, Texture};
use crate::render::Gpu;
use crate::render::blit::resample::MipChain;

/// An image is converted and uploaded in strips of about this many bytes, so that a large one is never in memory twice.
const STRIP_BYTES: usize = 4 << 20;
/// An upload waits for the GPU whenever it has queued more than this many bytes, which bounds its staging memory. A
/// frame of 4K video stays below the limit.
const MAX_QUEUED_BYTES: usize = 72 << 20;

/// A texture, its view for sampling, and the draws that generate its mipmaps. Clones share the texture.
#[derive(Clone)]
pub struct GpuTexture {
    pub texture: wgpu::Texture,
    /// A view of all mip levels and layers, as a channel samples them.
    pub view: wgpu::TextureView,
    pub(in crate::render) mipmaps: MipChain,
}

/// The properties that a [`GpuTexture`] is created with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureLayout {
    pub shape: Shape,
    /// The width, the height, and the number of cube faces or 3D slices.
    pub size: [u32; 3],
    pub format: TextureFormat,
    /// Whether the texture has a full chain of mip levels.
    pub mipmapped: bool,
    /// Whether a compute shader can write the texture.
    pub storage: bool,
}

impl TextureLayout {
    /// Fails if a side is zero, or longer than the GPU allows.
    fn check_size(&self, gpu: &Gpu) -> Result<()> {
        let max_side = match self.shape {
            Shape::Volume => gpu.device.limits().max_texture_dimension_3d,
            Shape::Flat | Shape::Cube => gpu.device.limits().max_texture_dimension_2d,
        };
        if self.size.iter().any(|&side| side == 0 || side > max_side) {
            let [width, height, _] = self.size;
            return Err(Error::new(format!(
                "a size of {width}x{height} is outside this GPU's limit of 1 to {max_side} pixels a side"
            )));
        }
        Ok(())
    }

    fn usage(&self) -> TextureUsages {
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        // A 3D texture is drawn into only to generate its mipmaps.
        if self.shape != Shape::Volume || self.mipmapped {
            usage |= TextureUsages::RENDER_ATTACHMENT;
        }
        if self.storage {
            usage |= TextureUsages::STORAGE_BINDING;
        }
        usage
    }

    /// Returns the error for when the GPU cannot allocate a texture of this layout.
    fn out_of_memory_error(&self) -> Error {
        let [width, height, depth] = self.size.map(u64::from);
        let bytes = width * height * depth * u64::from(texel_bytes(self.format));
        let mebibytes = bytes >> 20;
        let message = format!("the GPU is out of memory: {width}x{height} needs {mebibytes} MiB; scale it down");
        Error::with_kind(ErrorKind::OutOfMemory, message)
    }
}

/// Returns the dimension of the view through which a shader samples a texture of this shape.
pub fn view_dimension(shape: Shape) -> wgpu::TextureViewDimension {
    match shape {
        Shape::Flat => wgpu::TextureViewDimension::D2,
        Shape::Cube => wgpu::TextureViewDimension::Cube,
        Shape::Volume => wgpu::TextureViewDimension::D3,
    }
}

impl GpuTexture {
    /// Creates a texture that is filled with zeros.
    pub(in crate::render) fn new(gpu: &Gpu, label: &str, layout: TextureLayout) -> Result<Self> {
        layout.check_size(gpu)?;
        let [width, height, depth_or_array_layers] = layout.size;
        let size = wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers,
        };
        let dimension = match layout.shape {
            Shape::Volume => wgpu::TextureDimension::D3,
            Shape::Flat | Shape::Cube => wgpu::TextureDimension::D2,
        };
        let mip_level_count = if layout.mipmapped { size.max_mips(dimension) } else { 1 };
        gpu.catching(|| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size,
                mip_level_count,
                sample_count: 1,
                dimension,
                format: layout.format,
                usage: layout.usage(),
                view_formats: &[],
            });
            let view = texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(view_dimension(layout.shape)),
                ..Default::default()
            });
            let mipmaps = gpu.mipmapper.chain(&texture);
            Self { texture, view, mipmaps }
        })
    }

    /// Creates a texture with the contents of `source`, in the best format that the GPU has for them.
    pub fn upload(gpu: &Gpu, source: &Texture, mipmapped: bool) -> Result<Self> {
        let layout = TextureLayout {
            shape: source.shape,
            size: source.size,
            format: choose_format(gpu, &source.texels),
            mipmapped,
            storage: false,
        };
        layout.check_size(gpu)?;
        // The size is within the limits, so creating the texture can fail only for lack of memory.
        let texture = Self::new(gpu, "channel", layout).map_err(|_| layout.out_of_memory_error())?;
        gpu.catching(|| texture.fill(gpu, source))??;
        Ok(texture)
    }

    /// Replaces all texels with those of `source`, which has the same size, and regenerates the mipmaps. The upload
    /// goes through the queue, so it runs before any commands that have been recorded but not yet submitted.
    pub fn fill(&self, gpu: &Gpu, source: &Texture) -> Result<()> {
        let [width, height, _] = source.size;
        let source_format = source.texels.format();
        let source_row_bytes = width as usize * source_format.bytes_per_pixel();
        let source_layer_bytes = source_row_bytes * height as usize;
        let gpu_format = self.texture.format();
        let gpu_row_bytes = width * texel_bytes(gpu_format);
        let rows_per_strip = STRIP_BYTES.div_ceil(gpu_row_bytes as usize);

        let mut queued_bytes = 0;
        for (layer_index, layer) in source.texels.bytes().chunks_exact(source_layer_bytes).enumerate() {
            for (strip_index, strip) in layer.chunks(source_row_bytes * rows_per_strip).enumerate() {
                let converted = convert(strip, source_format, gpu_format);
                let destination = wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d {
                        x: 0,
                        y: (strip_index * rows_per_strip) as u32,
                        z: layer_index as u32,
                    },
                    ..self.texture.as_image_copy()
                };
                let data_layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(gpu_row_bytes),
                    rows_per_image: None,
                };
                let strip_size = wgpu::Extent3d {
                    width,
                    height: (strip.len() / source_row_bytes) as u32,
                    depth_or_array_layers: 1,
                };
                gpu.queue
                    .write_texture(destination, &converted, data_layout, strip_size);

                queued_bytes += converted.len();
                if queued_bytes > MAX_QUEUED_BYTES {
                    gpu.wait(gpu.submit([]))?;
                    queued_bytes = 0;
                }
            }
        }
        self.generate_mipmaps(gpu);
        Ok(())
    }

    /// Replaces all texels of a small texture with `bytes`, which are already in its format, and regenerates the
    /// mipmaps. The upload runs before any commands that have been recorded but not yet submitted.
    pub fn write(&self, gpu: &Gpu, bytes: &[u8]) {
        let size = self.texture.size();
        let row_count = (size.height * size.depth_or_array_layers) as usize;
        let data_layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((bytes.len() / row_count) as u32),
            rows_per_image: Some(size.height),
        };
        gpu.queue
            .write_texture(self.texture.as_image_copy(), bytes, data_layout, size);
        self.generate_mipmaps(gpu);
    }

    /// Submits the draws that regenerate the mip levels, if the texture has any.
    fn generate_mipmaps(&self, gpu: &Gpu) {
        if self.texture.mip_level_count() > 1 {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.mipmaps.record(&mut encoder);
            gpu.submit([encoder.finish()]);
        }
    }
}

/// Returns the size of one texel of a colour format.
fn texel_bytes(format: TextureFormat) -> u32 {
    format.block_copy_size(None).unwrap_or(16)
}

/// Returns the texture format for `texels`. 16-bit integers become floats on a GPU that cannot filter them, and lose
/// precision as half floats only if it cannot filter 32-bit floats either.
fn choose_format(gpu: &Gpu, texels: &Texels) -> TextureFormat {
    match texels.format().sample_type {
        SampleType::U8 if matches!(texels, Texels::Gray8(_)) => TextureFormat::R8Unorm,
        SampleType::U8 => TextureFormat::Rgba8Unorm,
        SampleType::U16 if supports_rgba16_unorm(gpu) => TextureFormat::Rgba16Unorm,
        SampleType::U16 if !gpu.has(Features::FLOAT32_FILTERABLE) => TextureFormat::Rgba16Float,
        SampleType::U16 | SampleType::F32 => TextureFormat::Rgba32Float,
    }
}

/// Whether the GPU can filter `Rgba16Unorm` textures, and draw into them to generate mipmaps.
fn supports_rgba16_unorm(gpu: &Gpu) -> bool {
    let support = gpu.adapter.get_texture_format_features(TextureFormat::Rgba16Unorm);
    gpu.has(Features::TEXTURE_FORMAT_16BIT_NORM | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && support.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
        && support.flags.contains(wgpu::TextureFormatFeatureFlags::FILTERABLE)
}

/// Converts `pixels` to the format `to`, which [`choose_format`] has returned for them. Pixels that are already in that
/// format are not copied.
fn convert(pixels: &[u8], from: PixelFormat, to: TextureFormat) -> Cow<'_, [u8]> {
    let sample = match to {
        TextureFormat::R8Unorm => return Cow::Borrowed(pixels),
        TextureFormat::Rgba8Unorm => SampleType::U8,
        TextureFormat::Rgba16Unorm => SampleType::U16,
        _ => SampleType::F32,
    };
    if from == PixelFormat::rgba(sample) {
        return Cow::Borrowed(pixels);
    }
    let mut rgba = Vec::new();
    from.append_as_rgba(pixels, sample, &mut rgba);
    if to == TextureFormat::Rgba16Float {
        let (floats, _) = rgba.as_chunks();
        let to_half = |float: &[u8; 4]| half::f16::from_f32(f32::from_ne_bytes(*float)).to_ne_bytes();
        return Cow::Owned(floats.iter().flat_map(to_half).collect());
    }
    Cow::Owned(rgba)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_bits_become_half_floats_for_a_gpu_with_nothing_better() {
        let gray = 32768_u16.to_ne_bytes();
        let format = PixelFormat {
            channels: 1,
            sample_type: SampleType::U16,
        };
        let halves: [half::f16; 4] = bytemuck::pod_read_unaligned(&convert(&gray, format, TextureFormat::Rgba16Float));
        assert_eq!(halves.map(f32::from), [0.5, 0.5, 0.5, 1.0]);
    }
}
