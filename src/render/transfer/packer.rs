//! Converts a frame on the GPU into the bytes that an encoder takes, so that the CPU has no pixels left to convert.

use super::download::buffer;
use crate::diagnostic::Result;
use crate::plan::Dispatch;
use crate::render::{Gpu, Readback, ReadbackPool};

/// The workgroup size of raw.wgsl and png.wgsl, in which each invocation writes one 32-bit word.
const WORDS_PER_WORKGROUP: u64 = 256;
/// The width and height of a JPEG block in pixels. jpeg.wgsl runs one workgroup for each block.
const JPEG_BLOCK_SIDE: u32 = 8;
/// The size of one block's output: 64 coefficients for each of Y, Cb and Cr.
const JPEG_BLOCK_BYTES: u64 = 3 * 64 * size_of::<i16>() as u64;

/// The pixel format of a raw video frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelLayout {
    /// The horizontal and vertical chroma subsampling of planar YUV, such as `[2, 2]` for 4:2:0. `None` means
    /// interleaved RGBA.
    pub subsampling: Option<[u32; 2]>,
    /// Whether a component takes two bytes: 16 bits for RGBA, and 10 bits for YUV. Otherwise it has 8 bits.
    pub has_high_bit_depth: bool,
    /// Whether alpha is kept. Otherwise RGBA is opaque, and YUV has no alpha plane.
    pub keeps_alpha: bool,
}

/// The formats that a frame can be packed into. All have the top row first.
#[derive(Clone, Copy)]
pub enum PackedFormat {
    /// Raw video, as ffmpeg reads it.
    Raw(PixelLayout),
    /// A PNG's scanlines before compression. Each is a filter-type byte, followed by Paeth-filtered RGB or RGBA.
    PngRows {
        /// Whether a component has 16 bits instead of 8.
        has_high_bit_depth: bool,
        keeps_alpha: bool,
    },
    /// A JPEG's blocks before entropy coding. Each block of 8x8 pixels gives the quantised DCT coefficients of Y, Cb
    /// and Cr, as `i16` in zigzag order.
    JpegBlocks {
        /// The quantisation tables for luma and for chroma, in zigzag order.
        steps: [[u8; 64]; 2],
    },
}

impl PixelLayout {
    /// Returns the size in bytes of one frame of `size` pixels.
    fn frame_bytes(self, size: [u32; 2]) -> u64 {
        let [width, height] = size;
        let pixels = u64::from(width) * u64::from(height);
        let components = match self.subsampling {
            Some([horizontal, vertical]) => {
                let full_size_planes = if self.keeps_alpha { 2 } else { 1 };
                let chroma_samples = u64::from(width.div_ceil(horizontal)) * u64::from(height.div_ceil(vertical));
                full_size_planes * pixels + 2 * chroma_samples
            }
            None => 4 * pixels,
        };
        components * component_bytes(self.has_high_bit_depth)
    }
}

fn component_bytes(has_high_bit_depth: bool) -> u64 {
    if has_high_bit_depth { 2 } else { 1 }
}

impl PackedFormat {
    /// Whether a packed frame of `size` pixels fits into one storage buffer binding on this GPU.
    pub fn fits(self, gpu: &Gpu, size: [u32; 2]) -> bool {
        self.frame_bytes(size).next_multiple_of(4) <= gpu.device.limits().max_storage_buffer_binding_size
    }

    /// Returns the size in bytes of one packed frame of `size` pixels.
    fn frame_bytes(self, size: [u32; 2]) -> u64 {
        let [width, height] = size;
        match self {
            Self::Raw(layout) => layout.frame_bytes(size),
            Self::PngRows {
                has_high_bit_depth,
                keeps_alpha,
            } => {
                let channels = if keeps_alpha { 4 } else { 3 };
                let scanline_bytes = 1 + u64::from(width) * channels * component_bytes(has_high_bit_depth);
                u64::from(height) * scanline_bytes
            }
            Self::JpegBlocks { .. } => {
                let [columns, rows] = jpeg_block_grid(size);
                u64::from(columns) * u64::from(rows) * JPEG_BLOCK_BYTES
            }
        }
    }

    /// Returns the numbers of workgroups in x and y that pack a frame of `size` pixels.
    fn workgroups(self, size: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Raw(_) | Self::PngRows { .. } => {
                let words = self.frame_bytes(size).div_ceil(4);
                let count = words.div_ceil(WORDS_PER_WORKGROUP) as u32;
                // A large frame needs more workgroups than one dimension of a dispatch allows.
                [
                    count.min(Dispatch::GROUPS_PER_ROW),
                    count.div_ceil(Dispatch::GROUPS_PER_ROW),
                ]
            }
            Self::JpegBlocks { .. } => jpeg_block_grid(size),
        }
    }

    /// Returns the WGSL of the compute shader: the common part, the format's constants, and the format's own code.
    fn shader_source(self) -> String {
        let mut source = include_str!("packing/picture.wgsl").to_owned();
        match self {
            Self::Raw(layout) => {
                let [horizontal, vertical] = layout.subsampling.unwrap_or([1, 1]);
                source += &format!("const IS_YUV = {};\n", layout.subsampling.is_some());
                source += &format!("const SUBSAMPLING = vec2u({horizontal}, {vertical});\n");
                source += &format!("const IS_DEEP = {};\n", layout.has_high_bit_depth);
                source += &format!("const KEEPS_ALPHA = {};\n", layout.keeps_alpha);
                source += include_str!("packing/raw.wgsl");
            }
            Self::PngRows {
                has_high_bit_depth,
                keeps_alpha,
            } => {
                source += &format!("const IS_DEEP = {has_high_bit_depth};\n");
                source += &format!("const KEEPS_ALPHA = {keeps_alpha};\n");
                source += include_str!("packing/png.wgsl");
            }
            Self::JpegBlocks { steps: [luma, chroma] } => {
                source += &zigzag_table(&luma, &chroma);
                source += include_str!("packing/jpeg.wgsl");
            }
        }
        source
    }
}

/// Returns the numbers of columns and rows of JPEG blocks that cover `size` pixels.
fn jpeg_block_grid(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(JPEG_BLOCK_SIDE))
}

/// Returns the WGSL constant `ZIGZAG`. It has one entry for each coefficient in zigzag order: the horizontal frequency,
/// the vertical frequency, and the quantisation steps for luma and for chroma.
fn zigzag_table(luma_steps: &[u8; 64], chroma_steps: &[u8; 64]) -> String {
    let mut frequencies: Vec<[u32; 2]> = (0..64).map(|index| [index % 8, index / 8]).collect();
    // The zigzag visits one anti-diagonal after another, in alternating directions.
    frequencies.sort_by_key(|&[x, y]| {
        let diagonal = x + y;
        let position_on_diagonal = if diagonal % 2 == 0 { x } else { y };
        (diagonal, position_on_diagonal)
    });
    let mut entries = Vec::new();
    for (index, [x, y]) in frequencies.into_iter().enumerate() {
        entries.push(format!(
            "vec4u({x}, {y}, {}, {})",
            luma_steps[index], chroma_steps[index]
        ));
    }
    format!("const ZIGZAG = array({});\n", entries.join(", "))
}

/// A compute pipeline that packs frames of one size into one format. Clones share the pipeline and its output buffer.
#[derive(Clone)]
pub struct Packer {
    pipeline: wgpu::ComputePipeline,
    workgroups: [u32; 2],
    /// The buffer that the shader writes. Its size is `frame_bytes`, rounded up to whole 32-bit words.
    output: wgpu::Buffer,
    frame_bytes: u64,
}

impl Packer {
    /// Creates a packer for frames of `size` pixels. Check [`PackedFormat::fits`] first.
    pub fn new(gpu: &Gpu, format: PackedFormat, size: [u32; 2]) -> Result<Self> {
        let frame_bytes = format.frame_bytes(size);
        let output_bytes = frame_bytes.next_multiple_of(4) as usize;
        let output_usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let shader = wgpu::ShaderModuleDescriptor {
            label: Some("packer"),
            source: wgpu::ShaderSource::Wgsl(format.shader_source().into()),
        };
        gpu.catching(|| Self {
            pipeline: gpu.kernel(shader, &[]),
            workgroups: format.workgroups(size),
            output: buffer(gpu, "packed frame", output_bytes, output_usage),
            frame_bytes,
        })
    }

    /// Records the packing of `texture`, and a copy of the packed bytes into a staging buffer of `pool`. The result can
    /// be read with [`Readback::with_bytes`] once the encoder's submission has completed.
    pub fn copy(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        pool: &ReadbackPool,
    ) -> Result<Readback> {
        let view = texture.create_view(&Default::default());
        let resources = [
            wgpu::BindingResource::TextureView(&view),
            self.output.as_entire_binding(),
        ];
        gpu.run_kernel(encoder, &self.pipeline, resources, self.workgroups);
        pool.copy_bytes(gpu, encoder, &self.output, self.frame_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{Shape, Texels, Texture};
    use crate::render::GpuTexture;

    /// Packs an image of 3 by 3 pixels, whose top row is red and whose other rows are half-transparent white.
    fn packed(layout: PixelLayout) -> Vec<u8> {
        let gpu = Gpu::new(None).unwrap();
        let pool = ReadbackPool::new(1);
        let texels = Texels::Rgba8([[255, 255, 255, 128].repeat(6), [255, 0, 0, 255].repeat(3)].concat());
        let picture = GpuTexture::upload(
            &gpu,
            &Texture {
                shape: Shape::Flat,
                size: [3, 3, 1],
                texels,
            },
            false,
        )
        .unwrap();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let readback = Packer::new(&gpu, PackedFormat::Raw(layout), [3, 3])
            .unwrap()
            .copy(&gpu, &mut encoder, &picture.texture, &pool)
            .unwrap();
        gpu.wait(gpu.submit([encoder.finish()])).unwrap();
        readback.with_bytes(<[u8]>::to_vec).unwrap()
    }

    #[test]
    fn rgba_is_upright_and_opaque_unless_it_keeps_alpha() {
        let plain = PixelLayout {
            subsampling: None,
            has_high_bit_depth: false,
            keeps_alpha: false,
        };
        assert_eq!(packed(plain), [[255, 0, 0, 255].repeat(3), [255; 4].repeat(6)].concat());
        assert_eq!(
            packed(PixelLayout {
                has_high_bit_depth: true,
                keeps_alpha: true,
                ..plain
            })[64..],
            [255, 255, 255, 255, 255, 255, 128, 128]
        );
    }

    #[test]
    fn yuv_has_the_levels_of_bt_709_also_at_an_odd_size() {
        let assert_near = |got: Vec<f32>, expected: Vec<f32>| {
            assert_eq!(got.len(), expected.len());
            assert!(
                got.iter()
                    .zip(&expected)
                    .all(|(got, expected)| (got - expected).abs() < 1.0),
                "{got:?}"
            );
        };
        let luma = [[62.6; 3], [235.0; 3], [235.0; 3]].concat();
        let got = packed(PixelLayout {
            subsampling: Some([2, 2]),
            has_high_bit_depth: false,
            keeps_alpha: false,
        });
        assert_near(
            got.into_iter().map(f32::from).collect(),
            [&luma[..], &[115.2, 115.2, 128.0, 128.0, 184.0, 184.0, 128.0, 128.0]].concat(),
        );
        let got = packed(PixelLayout {
            subsampling: Some([1, 1]),
            has_high_bit_depth: true,
            keeps_alpha: true,
        });
        let planes = [[250.2, 940.0], [409.3, 512.0], [960.0, 512.0], [1023.0, 513.5]];
        let expected = planes
            .iter()
            .flat_map(|&[top, rest]| [[top; 3], [rest; 3], [rest; 3]].concat())
            .collect();
        assert_near(
            got.as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_le_bytes(pair).into())
                .collect(),
            expected,
        );
    }
}
