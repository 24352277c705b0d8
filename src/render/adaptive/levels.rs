//! Runs levels.wgsl, spot_checks.wgsl and thin_features.wgsl, which select the pixels that each level shades.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::work_list::WorkList;
use super::{CanvasLayout, Tolerance, create_module, selection_workgroups};
use crate::plan::adaptive::LEVEL_COUNT;
use crate::render::device::kernel::BoundKernel;
use crate::render::transfer::download::buffer;
use crate::render::{Gpu, GpuTexture};

/// The largest estimated error of an interpolated pixel at the default tolerance, as a distance between colours.
const MAX_ERROR: f32 = 14.0 / 255.0;
/// The width and height in units of a region, which must match spot_checks.wgsl.
const REGION_SIDE: u32 = 32;

/// The two definitions of `load_pixel`, with which the kernels read the pixels of earlier levels.
const LOAD_FROM_BUFFER: &str = "fn load_pixel(at: vec2i) -> vec4f {
    return decode_pixel(pixels[pixel_index(vec2u(at), settings.size.x)]);
}";
const LOAD_FROM_COPY: &str = "@group(0) @binding(4) var pixel_copy: texture_2d<f32>;
fn load_pixel(at: vec2i) -> vec4f { return textureLoad(pixel_copy, at, 0); }";

/// The uniforms of the selection of one level. The layout must match `Settings` in levels.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LevelSettings {
    size: [u32; 2],
    level: u32,
    max_error: f32,
    channel_weights: [f32; 4],
}

/// The selection kernels, bound to the buffers of one canvas.
pub struct LevelSelector {
    layout: CanvasLayout,
    pipelines: Pipelines,
    clear_list: BoundKernel,
    classify_regions: BoundKernel,
    find_thin_features: BoundKernel,
    levels: Vec<Level>,
    /// The tolerance that the settings of the levels hold.
    uploaded_tolerance: Cell<Option<Tolerance>>,
}

#[derive(Clone)]
struct Pipelines {
    clear_list: wgpu::ComputePipeline,
    classify_regions: wgpu::ComputePipeline,
    find_thin_features: wgpu::ComputePipeline,
    select_units: wgpu::ComputePipeline,
}

struct Level {
    select_units: BoundKernel,
    settings: wgpu::Buffer,
}

impl Pipelines {
    fn new(gpu: &Gpu, layout: CanvasLayout, load_pixel: &str) -> Self {
        let source = [
            include_str!("levels.wgsl"),
            include_str!("spot_checks.wgsl"),
            include_str!("thin_features.wgsl"),
            load_pixel,
        ];
        let module = create_module(gpu, layout.format, &source.concat());
        let kernel = |entry_point| gpu.kernel_at(&module, entry_point, &[("unit_side", layout.unit.side().into())]);
        Self {
            clear_list: kernel("clear_list"),
            classify_regions: kernel("classify_regions"),
            find_thin_features: kernel("find_thin_features"),
            select_units: kernel("select_units"),
        }
    }
}

impl LevelSelector {
    /// Binds the kernels to `pixels` and `work_list`. They read the pixels from `pixel_copy` if there is one, which the
    /// caller must update before each level. `previous` is a selector on the same GPU, whose pipelines may be reused.
    pub fn new(
        gpu: &Gpu,
        layout: CanvasLayout,
        pixels: &wgpu::Buffer,
        pixel_copy: Option<&GpuTexture>,
        work_list: &WorkList,
        previous: Option<&Self>,
    ) -> Self {
        let (load_pixel, classify_bindings, select_bindings): (_, &[u32], &[u32]) = match pixel_copy {
            Some(_) => (LOAD_FROM_COPY, &[0, 3, 4], &[0, 1, 2, 3, 4]),
            None => (LOAD_FROM_BUFFER, &[0, 1, 3], &[0, 1, 2, 3]),
        };
        let pipelines = match previous {
            Some(old) if old.layout.unit == layout.unit && old.layout.format == layout.format => old.pipelines.clone(),
            _ => Pipelines::new(gpu, layout, load_pixel),
        };
        let [columns, rows] = layout.squares(REGION_SIDE);
        // The buffer has a count, and then a flag for each region.
        let region_bytes = (1 + columns * rows) as usize * size_of::<u32>();
        let regions = buffer(gpu, "detailed regions", region_bytes, BufferUsages::STORAGE);
        let bind = |pipeline, settings: &wgpu::Buffer, bindings: &[u32]| {
            let buffers = [settings, pixels, &work_list.buffer, &regions];
            let mut resources = Vec::from(buffers.map(wgpu::Buffer::as_entire_binding));
            resources.extend(pixel_copy.map(|copy| wgpu::BindingResource::TextureView(&copy.view)));
            BoundKernel::with_some(gpu, pipeline, &resources, bindings)
        };
        let mut levels = Vec::new();
        for _ in 0..LEVEL_COUNT {
            let settings = buffer(gpu, "level settings", size_of::<LevelSettings>(), BufferUsages::UNIFORM);
            let select_units = bind(&pipelines.select_units, &settings, select_bindings);
            levels.push(Level { select_units, settings });
        }
        Self {
            layout,
            clear_list: bind(&pipelines.clear_list, &levels[0].settings, &[2]),
            classify_regions: bind(&pipelines.classify_regions, &levels[0].settings, classify_bindings),
            find_thin_features: bind(&pipelines.find_thin_features, &levels[0].settings, classify_bindings),
            pipelines,
            levels,
            uploaded_tolerance: Cell::new(None),
        }
    }

    /// Uploads the settings of all levels, unless they already hold `tolerance`.
    pub fn set_tolerance(&self, gpu: &Gpu, tolerance: Tolerance) {
        if self.uploaded_tolerance.replace(Some(tolerance)) == Some(tolerance) {
            return;
        }
        for (level, bound) in (0..).zip(&self.levels) {
            let settings = LevelSettings {
                size: self.layout.size,
                level,
                max_error: MAX_ERROR * tolerance.scale,
                channel_weights: [1.0, 1.0, 1.0, tolerance.includes_alpha.into()],
            };
            gpu.queue
                .write_buffer(&bound.settings, 0, bytemuck::bytes_of(&settings));
        }
    }

    /// Records the dispatches that replace the work list with the wanted units of `level`, and interpolate its others.
    pub fn select(&self, pass: &mut wgpu::ComputePass, level: u32) {
        self.clear_list.dispatch(pass, [1, 1]);
        if level == 1 {
            // A workgroup classifies 8x8 regions.
            self.classify_regions
                .dispatch(pass, self.layout.squares(8 * REGION_SIDE));
            self.find_thin_features.dispatch(pass, self.layout.squares(REGION_SIDE));
        }
        let workgroups = selection_workgroups(self.candidate_count(level));
        self.levels[level as usize].select_units.dispatch(pass, workgroups);
    }

    /// Returns the columns and the rows of a level's grid of candidates. `candidate_unit` in levels.wgsl has their
    /// positions.
    fn candidate_count(&self, level: u32) -> [u32; 2] {
        let [column_spacing, row_spacing] = match level {
            0 | 1 => [4, 4],
            2 => [4, 2],
            3 => [2, 2],
            _ => [2, 1],
        };
        let [columns, _] = self.layout.squares(column_spacing);
        let [_, rows] = self.layout.squares(row_spacing);
        if level == 0 {
            // Each row of regions has one further row of candidates, for its spot checks.
            let [_, region_rows] = self.layout.squares(REGION_SIDE);
            return [columns, region_rows * (REGION_SIDE / row_spacing + 1)];
        }
        [columns, rows]
    }
}
