//! Turns a picture into the very bytes that an encoder reads, on the GPU.

use super::download::buffer;
use crate::diagnostic::Result;
use crate::plan::Dispatch;
use crate::render::{Gpu, Readback, ReadbackPool};

const GROUP_WORDS: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelLayout {
    /// With one it is planes of YUV, in which this many pixels across and down share their colour. Otherwise it is RGBA.
    pub subsampling: Option<[u32; 2]>,
    /// RGBA then has 16 bits, and YUV 10.
    pub is_deep: bool,
    /// Otherwise RGBA is opaque, and YUV has no such plane.
    pub keeps_alpha: bool,
}

/// What a picture becomes.
#[derive(Clone, Copy)]
pub enum PackedFormat {
    Raw(PixelLayout),
    /// RGB or RGBA behind the Paeth filter, each row after the byte that says so.
    PngRows {
        is_deep: bool,
        keeps_alpha: bool,
    },
    /// For each square of 8 pixels, the cosine transforms of Y, Cb and Cr as `i16`, in zigzag order. They are divided by
    /// `steps`, of which the first are for Y.
    JpegBlocks {
        steps: [[u8; 64]; 2],
    },
}

#[derive(Clone)]
pub struct Packer {
    pipeline: wgpu::ComputePipeline,
    groups: [u32; 2],
    words: wgpu::Buffer,
    bytes: u64,
}

impl PixelLayout {
    fn bytes(self, size: [u32; 2]) -> u64 {
        let area = |[across, down]: [u32; 2]| u64::from(size[0].div_ceil(across)) * u64::from(size[1].div_ceil(down));
        let values = match self.subsampling {
            Some(subsampling) => (1 + u64::from(self.keeps_alpha)) * area([1, 1]) + 2 * area(subsampling),
            None => 4 * area([1, 1]),
        };
        values * (1 + u64::from(self.is_deep))
    }
}

impl PackedFormat {
    fn bytes(self, size @ [width, height]: [u32; 2]) -> u64 {
        match self {
            Self::Raw(packing) => packing.bytes(size),
            Self::PngRows { is_deep, keeps_alpha } => {
                u64::from(height) * (1 + u64::from(width) * (3 + u64::from(keeps_alpha)) * (1 + u64::from(is_deep)))
            }
            Self::JpegBlocks { .. } => {
                u64::from(width.div_ceil(8)) * u64::from(height.div_ceil(8)) * size_of::<[[i16; 64]; 3]>() as u64
            }
        }
    }

    /// Whether the GPU can bind a frame of that size.
    pub fn fits(self, gpu: &Gpu, size: [u32; 2]) -> bool {
        self.bytes(size).next_multiple_of(4) <= gpu.device.limits().max_storage_buffer_binding_size
    }
}

impl Packer {
    pub fn new(gpu: &Gpu, packed: PackedFormat, size: [u32; 2]) -> Result<Self> {
        let bytes = packed.bytes(size);
        let count = bytes.div_ceil(4).div_ceil(GROUP_WORDS) as u32;
        let for_each_word = [count.min(Dispatch::ROW), count.div_ceil(Dispatch::ROW)];
        let flags = |is_deep, keeps_alpha| format!("const is_deep = {is_deep}; const keeps_alpha = {keeps_alpha};");
        let (settings, code, groups) = match packed {
            PackedFormat::Raw(PixelLayout {
                subsampling,
                is_deep,
                keeps_alpha,
            }) => {
                let (is_yuv, [across, down]) = (subsampling.is_some(), subsampling.unwrap_or([1, 1]));
                let sharing = format!("const is_yuv = {is_yuv}; const across = {across}u; const down = {down}u;");
                (
                    sharing + &flags(is_deep, keeps_alpha),
                    include_str!("packing/raw.wgsl"),
                    for_each_word,
                )
            }
            PackedFormat::PngRows { is_deep, keeps_alpha } => (
                flags(is_deep, keeps_alpha),
                include_str!("packing/png.wgsl"),
                for_each_word,
            ),
            PackedFormat::JpegBlocks { steps } => (
                zigzag_table(steps),
                include_str!("packing/jpeg.wgsl"),
                size.map(|side| side.div_ceil(8)),
            ),
        };
        let source = wgpu::ShaderSource::Wgsl([include_str!("packing/picture.wgsl"), &settings, code].concat().into());
        gpu.catching(|| Self {
            pipeline: gpu.kernel(
                wgpu::ShaderModuleDescriptor {
                    label: Some("packer"),
                    source,
                },
                &[],
            ),
            groups,
            words: buffer(
                gpu,
                "packed frame",
                bytes.next_multiple_of(4) as usize,
                wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            ),
            bytes,
        })
    }

    /// Like [`ReadbackPool::copy`].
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
            self.words.as_entire_binding(),
        ];
        gpu.run_kernel(encoder, &self.pipeline, resources, self.groups);
        pool.copy_bytes(gpu, encoder, &self.words, self.bytes)
    }
}

/// For each place in a block's zigzag: its frequencies across and down, and its two steps.
fn zigzag_table([luma, color]: [[u8; 64]; 2]) -> String {
    let mut frequencies: Vec<(i32, i32)> = (0..64).map(|index| (index % 8, index / 8)).collect();
    frequencies.sort_by_key(|&(x, y)| (x + y, if (x + y) % 2 == 0 { x } else { y }));
    let rows = (0..64).map(|at| {
        format!(
            "vec4u({}, {}, {}, {})",
            frequencies[at].0, frequencies[at].1, luma[at], color[at]
        )
    });
    format!("const ZIGZAG = array({});", rows.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{Shape, Texels, Texture};
    use crate::render::GpuTexture;

    /// Of a picture of 3 by 3 pixels, whose top row is red and the rest half-transparent white.
    fn packed(packing: PixelLayout) -> Vec<u8> {
        let (gpu, pool) = (Gpu::new(None).unwrap(), ReadbackPool::new(1));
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
        let readback = Packer::new(&gpu, PackedFormat::Raw(packing), [3, 3])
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
            is_deep: false,
            keeps_alpha: false,
        };
        assert_eq!(packed(plain), [[255, 0, 0, 255].repeat(3), [255; 4].repeat(6)].concat());
        assert_eq!(
            packed(PixelLayout {
                is_deep: true,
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
            is_deep: false,
            keeps_alpha: false,
        });
        assert_near(
            got.into_iter().map(f32::from).collect(),
            [&luma[..], &[115.2, 115.2, 128.0, 128.0, 184.0, 184.0, 128.0, 128.0]].concat(),
        );
        let got = packed(PixelLayout {
            subsampling: Some([1, 1]),
            is_deep: true,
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
