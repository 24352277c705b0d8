//! Finds out whether an adapter runs the same arithmetic much faster as a compute shader. Data-centre GPUs do: they run
//! graphics on a sliver of the chip.

use std::time::{Duration, Instant};

use super::{DrawPath, Renderer, Scene, SceneOptions};
use crate::diagnostic::Result;
use crate::project::Project;
use crate::render::{Frame, Gpu};

const ARITHMETIC: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    var value = pixel.xyxy / iResolution.xyyx;
    for (var round = 0; round < 400; round++) { value = fract(value * value.yzwx + 0.7); }
    return value;
}";
const SIZE: [u32; 2] = [768, 768];
const FRAMES: usize = 6;

pub fn prefers_compute(gpu: &Gpu) -> bool {
    // A CPU runs both on the same cores, and its noise must not decide the pixels.
    let compare = || Result::<_>::Ok(time(gpu, DrawPath::Compute)? * 2 <= time(gpu, DrawPath::Fragment)?);
    !gpu.is_software() && *gpu.prefers_compute.get_or_init(|| compare().unwrap_or(false))
}

fn time(gpu: &Gpu, path: DrawPath) -> Result<Duration> {
    let options = SceneOptions {
        path,
        ..SceneOptions::default()
    };
    let mut renderer = Renderer::new(
        Scene::build(gpu, Project::from_source("probe.wgsl", ARITHMETIC)?, &options)?,
        SIZE,
    )?;
    (0..FRAMES).try_fold(Duration::MAX, |quickest, _| {
        let start = Instant::now();
        renderer.draw(&Frame {
            number: 1,
            ..Frame::default()
        })?;
        renderer.finish()?;
        Ok(quickest.min(start.elapsed()))
    })
}
