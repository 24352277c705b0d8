//! Averages several samples in each pixel, and spends the later samples only on the pixels that need them.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{AdaptiveCanvas, Tolerance, create_module, selection_workgroups};
use crate::diagnostic::Result;
use crate::plan::adaptive::{WORK_LIST_WGSL, WorkListHeader, row_pixels};
use crate::render::averaging::Averaging;
use crate::render::device::kernel::BoundKernel;
use crate::render::transfer::download::buffer;

/// Every pixel gets this many samples. The pixels are then selected, and again each time that the count has doubled.
const FIRST_SAMPLES: u64 = 4;
/// The standard error of a pixel's mean above which it gets more samples, as a distance between sRGB colours.
const MAX_ERROR: f32 = 4.0 / 255.0;
/// The width and height of a workgroup that covers the whole canvas in samples.wgsl.
const WORKGROUP_SIDE: u32 = 8;

/// The layout must match `Settings` in samples.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SampleSettings {
    size: [u32; 2],
    max_error: f32,
    alpha_weight: f32,
}

/// Sums the samples that an adaptive step leaves in its pixel buffer, and writes their mean. It takes the place of an
/// `Accumulator`, and is valid for one [`AdaptiveCanvas`].
pub struct SampleRefiner {
    sums: wgpu::Buffer,
    spreads: wgpu::Buffer,
    add_all: BoundKernel,
    add_listed: BoundKernel,
    clear_list: BoundKernel,
    select: BoundKernel,
    resolve: BoundKernel,
}

impl SampleRefiner {
    /// Creates a refiner with no samples.
    pub fn new(canvas: &AdaptiveCanvas, averaging: Averaging, tolerance: Tolerance) -> Result<Self> {
        let gpu = &canvas.gpu;
        let [width, height] = canvas.layout.size;
        gpu.catching(|| {
            let pixel_count = row_pixels(width) as usize * height as usize;
            let sums = buffer(gpu, "sums", pixel_count * size_of::<[f32; 4]>(), BufferUsages::STORAGE);
            let spreads = buffer(
                gpu,
                "spreads",
                pixel_count * size_of::<[f32; 2]>(),
                BufferUsages::STORAGE,
            );
            let settings = buffer(
                gpu,
                "sample settings",
                size_of::<SampleSettings>(),
                BufferUsages::UNIFORM,
            );
            let values = SampleSettings {
                size: canvas.layout.size,
                max_error: MAX_ERROR,
                alpha_weight: tolerance.includes_alpha.into(),
            };
            gpu.queue.write_buffer(&settings, 0, bytemuck::bytes_of(&values));

            let source = [
                include_str!("samples.wgsl"),
                Averaging::WGSL,
                &canvas.layout.unit.listed_pixel_wgsl(),
                WORK_LIST_WGSL,
            ];
            let module = create_module(gpu, canvas.layout.format, &source.concat());
            let mut constants = vec![("unit_side", canvas.layout.unit.side().into())];
            constants.extend(averaging.constants());
            // The buffers are in the order of their binding numbers. Each entry point uses some of them.
            let buffers = [&settings, &canvas.pixels, &canvas.work_list.buffer, &sums, &spreads];
            let kernel = |entry_point, bindings: &[u32]| {
                let pipeline = gpu.kernel_at(&module, entry_point, &constants);
                BoundKernel::with_some(gpu, &pipeline, &buffers.map(wgpu::Buffer::as_entire_binding), bindings)
            };
            Self {
                add_all: kernel("add_all", &[0, 1, 3, 4]),
                add_listed: kernel("add_listed", &[0, 1, 2, 3, 4]),
                clear_list: kernel("clear_list", &[2]),
                select: kernel("select_units", &[0, 2, 4]),
                resolve: kernel("resolve", &[0, 1, 3, 4]),
                sums,
                spreads,
            }
        })
    }

    /// Returns whether sample number `index` is drawn only for the pixels in the work list.
    pub fn is_listed_sample(index: u64) -> bool {
        index >= FIRST_SAMPLES
    }

    /// Records the commands that add sample number `index`, which has just been drawn. Index 0 starts new sums.
    pub fn add_sample(&self, canvas: &AdaptiveCanvas, encoder: &mut wgpu::CommandEncoder, index: u64) {
        if index == 0 {
            canvas.gpu.clear(encoder, &self.sums, 0..self.sums.size());
            canvas.gpu.clear(encoder, &self.spreads, 0..self.spreads.size());
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        if Self::is_listed_sample(index) {
            self.add_listed.bind(&mut pass);
            pass.dispatch_workgroups_indirect(&canvas.work_list.buffer, offset_of!(WorkListHeader, dispatch) as u64);
        } else {
            self.add_all.dispatch(&mut pass, whole_canvas_workgroups(canvas));
        }
    }

    /// Records a new selection of the pixels that get the samples after number `index`, if one is due.
    pub fn select_after(&self, canvas: &AdaptiveCanvas, encoder: &mut wgpu::CommandEncoder, index: u64) {
        let drawn_count = index + 1;
        if Self::is_listed_sample(drawn_count) && drawn_count.is_power_of_two() {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            self.clear_list.dispatch(&mut pass, [1, 1]);
            self.select
                .dispatch(&mut pass, selection_workgroups(canvas.layout.squares(1)));
        }
    }

    /// Records the commands that write the mean of each pixel's samples into the canvas's pixel buffer.
    pub fn resolve(&self, canvas: &AdaptiveCanvas, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.resolve.dispatch(&mut pass, whole_canvas_workgroups(canvas));
    }
}

fn whole_canvas_workgroups(canvas: &AdaptiveCanvas) -> [u32; 2] {
    canvas.layout.size.map(|side| side.div_ceil(WORKGROUP_SIDE))
}
