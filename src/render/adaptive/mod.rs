//! Chooses the pixels and the samples that adaptive shading spends its time on.
//!
//! Start with [`AdaptiveCanvas`], which holds the picture while it is refined level by level. `levels` decides which
//! pixels of a level are shaded, and interpolates the others. [`SampleRefiner`] does the same job for anti-aliasing: it
//! decides which pixels get more samples. Both append their pixels to a [`WorkList`], which the user's shader reads.

mod levels;
mod samples;
mod work_list;

use wgpu::BufferUsages;

use self::levels::LevelSelector;
pub use self::samples::SampleRefiner;
use self::work_list::WorkList;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::adaptive::{ShadingUnit, pixel_buffer_wgsl, row_pixels};
use crate::plan::{Binding, Plan, Stage, TargetFormat};
use crate::render::batch::Batch;
use crate::render::device::kernel::BoundKernel;
use crate::render::resources::pipeline::texture_format;
use crate::render::texture::TextureLayout;
use crate::render::transfer::download::buffer;
use crate::render::{Gpu, GpuTexture};

/// The format of the texture that an adaptive fragment shader is drawn on. Nothing reads that texture.
pub const SCRATCH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// The size of the scratch texture, which `cover_chunk` in tiles.wgsl divides into 512 rows of strips.
const SCRATCH_SIZE: [u32; 3] = [512, 2048, 1];
/// The width of a strip. Nothing is drawn on the rest of the scratch texture.
pub const STRIP_WIDTH: u32 = 64;
/// The width and height of a workgroup in store.wgsl.
const STORE_WORKGROUP_SIDE: u32 = 16;

/// How large an interpolation error adaptive shading accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The accepted error as a multiple of the default. A larger one shades fewer pixels.
    pub scale: f32,
    /// Whether errors in alpha count. Many shaders write arbitrary values there, which an opaque output ignores.
    pub includes_alpha: bool,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self {
            scale: 1.0,
            includes_alpha: false,
        }
    }
}

/// The size and the format of an adaptive step's picture, and the unit in which it is shaded.
#[derive(Clone, Copy)]
struct CanvasLayout {
    size: [u32; 2],
    format: TargetFormat,
    unit: ShadingUnit,
}

impl CanvasLayout {
    /// Returns how many squares of `side` units it takes to cover the canvas, along each axis.
    fn squares(self, side: u32) -> [u32; 2] {
        self.size.map(|pixels| pixels.div_ceil(side * self.unit.side()))
    }
}

/// The buffers in which an adaptive step builds its picture, and the kernels that select its pixels.
pub struct AdaptiveCanvas {
    /// The colours of the canvas, in the layout of [`pixel_buffer_wgsl`].
    pub pixels: wgpu::Buffer,
    pub work_list: WorkList,
    pub scratch: wgpu::TextureView,
    /// On a software driver, a copy of the pixel buffer for the selection to read. That driver reads a texture five
    /// times as fast as a buffer.
    pixel_copy: Option<GpuTexture>,
    gpu: Gpu,
    layout: CanvasLayout,
    selector: LevelSelector,
    /// The kernel that writes the pixel buffer into the target of a step on the compute path. On a data-centre GPU, a
    /// copy command takes ten times as long.
    store_kernel: Option<wgpu::ComputePipeline>,
}

impl AdaptiveCanvas {
    /// Creates the buffers for the adaptive step of `plan`, or returns None if it has no such step. The pipelines of
    /// `previous` are reused if they fit.
    pub fn for_plan(gpu: &Gpu, plan: &Plan, size: [u32; 2], previous: Option<&Self>) -> Result<Option<Self>> {
        let Some(step) = plan.adaptive_step() else {
            return Ok(None);
        };
        let target = &plan[step.target];
        let [width, height, _] = target.extent(size);
        let layout = CanvasLayout {
            size: [width, height],
            format: target.format,
            unit: step.adaptive_unit.expect("the step is adaptive"),
        };
        let scratch_layout = TextureLayout {
            shape: Shape::Flat,
            size: SCRATCH_SIZE,
            format: SCRATCH_FORMAT,
            mipmapped: false,
            storage: false,
        };
        let scratch = GpuTexture::new(gpu, "adaptive scratch", scratch_layout)?.view;
        let mut pixel_copy = None;
        if gpu.is_software() {
            let copy_layout = TextureLayout {
                size: [width, height, 1],
                format: texture_format(layout.format),
                ..scratch_layout
            };
            pixel_copy = Some(GpuTexture::new(gpu, "adaptive pixel copy", copy_layout)?);
        }
        gpu.catching(|| {
            let pixel_bytes = layout.format.texture_bytes([row_pixels(width), height, 1]) as usize;
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            let pixels = buffer(gpu, "adaptive pixels", pixel_bytes, usage);
            let work_list = WorkList::new(gpu, layout.size, layout.unit);
            let previous = previous.map(|canvas| &canvas.selector);
            Some(Self {
                selector: LevelSelector::new(gpu, layout, &pixels, pixel_copy.as_ref(), &work_list, previous),
                store_kernel: (step.stage == Stage::Compute).then(|| create_store_kernel(gpu, layout.format)),
                pixel_copy,
                pixels,
                work_list,
                scratch,
                gpu: gpu.clone(),
                layout,
            })
        })
    }

    /// Records the selection of one level: its wanted pixels replace the work list, and its others are interpolated.
    /// The time counts towards `step`. A new `tolerance` also applies to frames that are recorded and not yet
    /// submitted.
    pub fn select(&self, batch: &mut Batch, step: usize, level: u32, tolerance: Tolerance) {
        self.selector.set_tolerance(&self.gpu, tolerance);
        if level > 0
            && let Some(copy) = &self.pixel_copy
        {
            self.copy_to(batch.encoder(), copy);
        }
        let timestamps = batch.time_pass(step);
        let timestamp_writes = timestamps.as_ref().map(|timestamps| timestamps.for_compute_pass());
        batch.kernel_pass(timestamp_writes, |pass| self.selector.select(pass, level));
    }

    /// Records a copy of `texture` into the pixel buffer.
    pub fn load(&self, encoder: &mut wgpu::CommandEncoder, texture: &GpuTexture) {
        let texture = &texture.texture;
        encoder.copy_texture_to_buffer(texture.as_image_copy(), self.pixel_rows(), texture.size());
    }

    /// Records the commands that write the pixel buffer into `target`, which is a texture of the adaptive step.
    pub fn store(&self, batch: &mut Batch, target: &GpuTexture) {
        let Some(pipeline) = &self.store_kernel else {
            return self.copy_to(batch.encoder(), target);
        };
        let output_binding = Binding::Output(self.layout.format).number();
        let resources = [
            (0, self.pixels.as_entire_binding()),
            (output_binding, wgpu::BindingResource::TextureView(&target.view)),
        ];
        let kernel = BoundKernel::new(&self.gpu, pipeline, resources);
        let workgroups = self.layout.size.map(|side| side.div_ceil(STORE_WORKGROUP_SIDE));
        batch.kernel_pass(None, |pass| kernel.dispatch(pass, workgroups));
    }

    fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, texture: &GpuTexture) {
        let texture = &texture.texture;
        encoder.copy_buffer_to_texture(self.pixel_rows(), texture.as_image_copy(), texture.size());
    }

    fn pixel_rows(&self) -> wgpu::TexelCopyBufferInfo<'_> {
        let row_bytes = self
            .layout
            .format
            .texture_bytes([row_pixels(self.layout.size[0]), 1, 1]);
        wgpu::TexelCopyBufferInfo {
            buffer: &self.pixels,
            layout: wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(row_bytes as u32),
                rows_per_image: None,
            },
        }
    }
}

fn create_store_kernel(gpu: &Gpu, format: TargetFormat) -> wgpu::ComputePipeline {
    let source = Binding::Output(format).wgsl_declaration() + &pixel_buffer_wgsl(format) + include_str!("store.wgsl");
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some("store adaptive pixels"),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    gpu.kernel(descriptor, &[])
}

/// Creates a module that selects pixels with listing.wgsl. `source` defines what that file leaves to its user.
fn create_module(gpu: &Gpu, format: TargetFormat, source: &str) -> wgpu::ShaderModule {
    let parts = [&pixel_buffer_wgsl(format), include_str!("listing.wgsl"), source];
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some("adaptive shading"),
        source: wgpu::ShaderSource::Wgsl(parts.concat().into()),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: only loop bounding is off. The source comes from this folder, where no loop runs more than 16 times in a
    // row.
    unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
}

/// Returns the number of workgroups of `select_units` for a grid of this many candidates. A workgroup examines
/// 8x8 blocks of 4x4 candidates.
fn selection_workgroups(candidates: [u32; 2]) -> [u32; 2] {
    candidates.map(|count| count.div_ceil(32))
}
