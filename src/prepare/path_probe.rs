//! Finds out whether an adapter runs the same arithmetic much faster as a compute shader than as a fragment shader.
//! Data-centre GPUs do, because they run graphics on a small part of the chip.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{DrawPath, Renderer, Scene, SceneOptions};
use crate::diagnostic::Result;
use crate::project::Project;
use crate::render::{Frame, Gpu, injected_faults};

const ARITHMETIC: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    var value = pixel.xyxy / iResolution.xyyx;
    for (var round = 0; round < 400; round++) { value = fract(value * value.yzwx + 0.7); }
    return value;
}";
const SIZE: [u32; 2] = [768, 768];
const FRAMES: usize = 6;
/// The compute path is taken only if it is this many times as fast.
const MIN_SPEEDUP: u32 = 2;

/// Returns whether the compute path is the faster one on `gpu`, measuring it if that is not known yet. The result is kept
/// in `cache_folder` for later runs with the same adapter and driver.
pub fn prefers_compute(gpu: &Gpu, cache_folder: Option<&Path>) -> bool {
    if let Some(known) = known_preference(gpu, cache_folder) {
        return known;
    }
    *gpu.prefers_compute.get_or_init(|| {
        let Ok(is_faster) = is_compute_faster(gpu) else {
            return false;
        };
        // Without timestamps, other work on the GPU can spoil the measurement, so it counts for this run only.
        if let Some(folder) = cache_folder
            && gpu.has(wgpu::Features::TIMESTAMP_QUERY)
            && !gpu.is_software()
        {
            let text = is_faster.to_string();
            let _ = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(cache_file(gpu, folder), text));
        }
        is_faster
    })
}

/// Returns what [`prefers_compute`] would, or None if that would have to measure first.
pub fn known_preference(gpu: &Gpu, cache_folder: Option<&Path>) -> Option<bool> {
    if let Some(&known) = gpu.prefers_compute.get() {
        return Some(known);
    }
    if injected_faults().prefers_compute {
        return None;
    }
    // A CPU runs both paths on the same cores, and noise in the timing must not decide the pixels.
    if gpu.is_software() {
        return Some(false);
    }
    let text = std::fs::read_to_string(cache_file(gpu, cache_folder?)).ok()?;
    let stored = text.parse().ok()?;
    Some(*gpu.prefers_compute.get_or_init(|| stored))
}

fn cache_file(gpu: &Gpu, folder: &Path) -> PathBuf {
    let adapter = &gpu.caps.adapter;
    let mut hasher = DefaultHasher::new();
    (&adapter.name, &adapter.driver, &adapter.driver_info, adapter.backend).hash(&mut hasher);
    folder.join(format!("prefers-compute-{:016x}", hasher.finish()))
}

fn is_compute_faster(gpu: &Gpu) -> Result<bool> {
    if injected_faults().prefers_compute {
        return Ok(true);
    }
    let compute = fastest_frame(gpu, DrawPath::Compute)?;
    let fragment = fastest_frame(gpu, DrawPath::Fragment)?;
    log::info!("the path probe took {compute:?} as compute and {fragment:?} as fragments");
    Ok(!compute.is_zero() && compute * MIN_SPEEDUP <= fragment)
}

/// Returns the time of the fastest of a few frames. Timestamps leave out the wait behind the window's own frames.
fn fastest_frame(gpu: &Gpu, path: DrawPath) -> Result<Duration> {
    let options = SceneOptions {
        path,
        ..SceneOptions::default()
    };
    let scene = Scene::build(gpu, Project::from_source("probe.wgsl", ARITHMETIC)?, &options)?;
    let mut renderer = Renderer::new(scene, SIZE)?;
    renderer.time_all_passes();
    let frame = Frame {
        number: 1,
        ..Frame::default()
    };
    let mut fastest = Duration::MAX;
    for _ in 0..FRAMES {
        let start = Instant::now();
        renderer.draw(&frame)?;
        renderer.finish()?;
        let took = match renderer.take_pass_times() {
            Some(times) => times.steps.iter().sum(),
            None => start.elapsed(),
        };
        fastest = fastest.min(took);
    }
    Ok(fastest)
}
