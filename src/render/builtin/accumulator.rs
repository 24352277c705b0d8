//! Averages drawings of a canvas in linear light, on the GPU, and filters an enlarged canvas down.

use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::TargetFormat;
use crate::render::resources::texture::TextureLayout;
use crate::render::{Gpu, GpuTexture};
/// As in accumulator.wgsl.
const WORKGROUP_SIDE: u32 = 8;

#[derive(Clone, Copy)]
pub struct Averaging {
    /// A value outside 0 to 1 counts as the nearer of those.
    pub clamps: bool,
    /// A transparent sample does not tint the mean.
    pub weighs_alpha: bool,
}

pub struct Accumulator {
    /// It has the canvas's format.
    pub mean: wgpu::Texture,
    start: Step,
    /// The sum moves between two textures, since not every GPU can blend 32-bit floats. The index is where it was.
    add: [Step; 2],
    resolve: [Step; 2],
    /// Drawings in one mean.
    pub count: u64,
}

struct Step(wgpu::ComputePipeline, wgpu::BindGroup);

impl Accumulator {
    /// For means of `count` drawings of `canvas`, in which a square of `scale` pixels a side becomes one.
    pub fn new(gpu: &Gpu, canvas: &wgpu::Texture, count: u64, scale: u32, averaging: Averaging) -> Result<Self> {
        let size = [canvas.width() / scale, canvas.height() / scale, 1];
        let texture = |format| {
            GpuTexture::new(
                gpu,
                "samples",
                TextureLayout {
                    shape: Shape::Flat,
                    size,
                    format,
                    mipmapped: false,
                    storage: true,
                },
            )
        };
        let sums = [
            texture(wgpu::TextureFormat::Rgba32Float)?.view,
            texture(wgpu::TextureFormat::Rgba32Float)?.view,
        ];
        let mean = texture(canvas.format())?;
        let is_bytes = canvas.format() == wgpu::TextureFormat::Rgba8Unorm;
        let format = if is_bytes {
            TargetFormat::Byte
        } else {
            TargetFormat::Float
        };
        let source = include_str!("accumulator.wgsl").replace("CANVAS_FORMAT", format.wgsl());
        let constants = [
            ("count", count as f64),
            ("scale", scale.into()),
            ("clamps", averaging.clamps.into()),
            ("weighs_alpha", averaging.weighs_alpha.into()),
        ];
        gpu.catching(|| {
            let (device, source) = (&gpu.device, wgpu::ShaderSource::Wgsl(source.into()));
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("accumulator"),
                source,
            });
            let [start, add, resolve] = ["start", "add", "resolve"].map(|entry| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(entry),
                    layout: None,
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &constants,
                        ..Default::default()
                    },
                    cache: None,
                })
            });
            let canvas = canvas.create_view(&Default::default());
            Self {
                start: Step::new(device, &start, &[(0, &canvas), (2, &sums[0])]),
                add: [0, 1]
                    .map(|from| Step::new(device, &add, &[(0, &canvas), (1, &sums[from]), (2, &sums[1 - from])])),
                resolve: [0, 1].map(|from| Step::new(device, &resolve, &[(1, &sums[from]), (3, &mean.view)])),
                mean: mean.texture,
                count,
            }
        })
    }

    /// Takes in the canvas as drawing number `index`. Number 0 begins a mean, and the last completes it.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, index: u64) {
        let side = (index % 2) as usize;
        let take = if index == 0 { &self.start } else { &self.add[1 - side] };
        let complete = (index + 1 == self.count).then_some(&self.resolve[side]);
        let [x, y] = [self.mean.width(), self.mean.height()].map(|side| side.div_ceil(WORKGROUP_SIDE));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Step(pipeline, group) in std::iter::once(take).chain(complete) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(x, y, 1);
        }
    }
}

impl Step {
    fn new(device: &wgpu::Device, pipeline: &wgpu::ComputePipeline, views: &[(u32, &wgpu::TextureView)]) -> Self {
        let entry = |&(binding, view)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(view),
        };
        let (layout, entries) = (
            pipeline.get_bind_group_layout(0),
            views.iter().map(entry).collect::<Vec<_>>(),
        );
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        };
        Self(pipeline.clone(), device.create_bind_group(&descriptor))
    }
}
