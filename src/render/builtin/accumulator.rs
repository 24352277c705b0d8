//! Averages several renderings of a canvas on the GPU, in linear light, and downsamples a supersampled canvas.

use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::TargetFormat;
use crate::render::averaging::Averaging;
use crate::render::device::kernel::BoundKernel;
use crate::render::texture::TextureLayout;
use crate::render::{Gpu, GpuTexture};

/// The width and height of a workgroup in accumulator.wgsl.
const WORKGROUP_SIDE: u32 = 8;

// The binding numbers in accumulator.wgsl.
const CANVAS_BINDING: u32 = 0;
const PREVIOUS_SUM_BINDING: u32 = 1;
const SUM_BINDING: u32 = 2;
const MEAN_BINDING: u32 = 3;

/// Sums a fixed number of renderings of one canvas, and then writes their mean.
///
/// The running sum ping-pongs between two textures, because not every GPU can blend 32-bit floats.
pub struct Accumulator {
    /// The texture that receives the mean. It has the canvas's format.
    pub mean: wgpu::Texture,
    /// The number of renderings in one mean.
    pub count: u64,
    /// Writes the canvas into sum texture 0.
    start: BoundKernel,
    /// `add[i]` adds the canvas to sum texture `i`, and writes the result into the other sum texture.
    add: [BoundKernel; 2],
    /// `resolve[i]` divides sum texture `i` by the count, and writes the result into `mean`.
    resolve: [BoundKernel; 2],
}

impl Accumulator {
    /// Creates an accumulator for `count` renderings of `canvas`. Each square of `scale` by `scale` canvas pixels
    /// becomes one pixel of the mean.
    pub fn new(gpu: &Gpu, canvas: &wgpu::Texture, count: u64, scale: u32, averaging: Averaging) -> Result<Self> {
        let create_texture = |format| {
            let layout = TextureLayout {
                shape: Shape::Flat,
                size: [canvas.width() / scale, canvas.height() / scale, 1],
                format,
                mipmapped: false,
                storage: true,
            };
            GpuTexture::new(gpu, "samples", layout)
        };
        let sums = [
            create_texture(wgpu::TextureFormat::Rgba32Float)?.view,
            create_texture(wgpu::TextureFormat::Rgba32Float)?.view,
        ];
        let mean = create_texture(canvas.format())?;

        let mean_format = match canvas.format() {
            wgpu::TextureFormat::Rgba8Unorm => TargetFormat::Byte,
            _ => TargetFormat::Float,
        };
        let source =
            include_str!("accumulator.wgsl").replace("CANVAS_FORMAT", mean_format.wgsl_name()) + Averaging::WGSL;
        let mut constants = vec![("count", count as f64), ("scale", scale.into())];
        constants.extend(averaging.constants());

        gpu.catching(|| {
            let device = &gpu.device;
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("accumulator"),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            });
            let create_pipeline = |entry_point| gpu.kernel_at(&module, entry_point, &constants);
            let start_pipeline = create_pipeline("start");
            let add_pipeline = create_pipeline("add");
            let resolve_pipeline = create_pipeline("resolve");

            let canvas_view = canvas.create_view(&Default::default());
            let start_entries = [
                texture_entry(CANVAS_BINDING, &canvas_view),
                texture_entry(SUM_BINDING, &sums[0]),
            ];
            let add_from = |source: usize| {
                let entries = [
                    texture_entry(CANVAS_BINDING, &canvas_view),
                    texture_entry(PREVIOUS_SUM_BINDING, &sums[source]),
                    texture_entry(SUM_BINDING, &sums[1 - source]),
                ];
                BoundKernel::new(gpu, &add_pipeline, entries)
            };
            let resolve_from = |source: usize| {
                let entries = [
                    texture_entry(PREVIOUS_SUM_BINDING, &sums[source]),
                    texture_entry(MEAN_BINDING, &mean.view),
                ];
                BoundKernel::new(gpu, &resolve_pipeline, entries)
            };
            Self {
                start: BoundKernel::new(gpu, &start_pipeline, start_entries),
                add: [add_from(0), add_from(1)],
                resolve: [resolve_from(0), resolve_from(1)],
                mean: mean.texture,
                count,
            }
        })
    }

    /// Records the commands that add the canvas to the sum as rendering number `index`. Index 0 starts a new sum, and
    /// index `count - 1` also writes the mean.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, index: u64) {
        let written_sum = (index % 2) as usize;
        let previous_sum = 1 - written_sum;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        if index == 0 {
            self.dispatch(&mut pass, &self.start);
        } else {
            self.dispatch(&mut pass, &self.add[previous_sum]);
        }
        if index + 1 == self.count {
            self.dispatch(&mut pass, &self.resolve[written_sum]);
        }
    }

    /// Runs `kernel` once for each pixel of the mean.
    fn dispatch(&self, pass: &mut wgpu::ComputePass, kernel: &BoundKernel) {
        let columns = self.mean.width().div_ceil(WORKGROUP_SIDE);
        let rows = self.mean.height().div_ceil(WORKGROUP_SIDE);
        kernel.dispatch(pass, [columns, rows]);
    }
}

fn texture_entry(binding: u32, view: &wgpu::TextureView) -> (u32, wgpu::BindingResource<'_>) {
    (binding, wgpu::BindingResource::TextureView(view))
}
