//! `halfshade bench`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use super::options::{Compiling, Drawing, Loading};
use super::{Failure, Outcome};
use crate::diagnostic::{Result, printable};
use crate::{Frame, Gpu, Project, Renderer, Scene, terminal};

/// Past the fade-in that many shaders start with.
const DEFAULT_TIME: f64 = 2.5;
const SAMPLES: usize = 5;
/// Long enough that the wait at a sample's end does not count.
const SAMPLE_TIME: Duration = Duration::from_millis(30);
/// The renderer cuts its first frames into tiles, and drivers finish compiling in them.
const WARM_UP_FRAMES: u32 = 3;

#[derive(Args)]
pub struct Bench {
    /// .glsl, .wgsl or Shadertoy .json files, or gallery:NAME
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Prints one JSON object a line, one line a shader
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Serialize)]
struct Figures {
    file: String,
    adapter: String,
    path: &'static str,
    size: [u32; 2],
    frame_ms: f64,
    /// From the files to naga's modules.
    compile_ms: f64,
    /// From there through wgpu and the driver.
    pipeline_ms: f64,
}

impl Bench {
    pub(super) fn run(self) -> Outcome {
        let options = self.loading.options()?;
        for shader in &self.shaders {
            self.loading
                .inputs(&Project::load_watched(shader, &options).1)
                .protect_from_stdout()?;
        }
        let gpu = self.drawing.gpu()?;
        // Starts the compiler's process, as a reload finds it.
        Project::from_source("start.glsl", "void mainImage(out vec4 color, vec2 pixel) {}")?.check()?;
        let mut outcome = Ok(());
        for shader in &self.shaders {
            match self.measure(&gpu, shader) {
                Ok(figures) if self.json => terminal::json(&serde_json::json!(figures)),
                Ok(Figures {
                    file,
                    adapter,
                    path,
                    size: [width, height],
                    frame_ms,
                    compile_ms,
                    pipeline_ms,
                }) => {
                    terminal::result(printable(&format!(
                        "{file}: {frame_ms:.3} ms a frame at {width}x{height}, by the {path} path on {adapter}; \
                         compile {compile_ms:.1} ms, pipeline {pipeline_ms:.1} ms"
                    )));
                }
                Err(error) => {
                    if self.json {
                        terminal::json(
                            &serde_json::json!({ "file": shader.to_string_lossy(), "error": error.to_string() }),
                        );
                    }
                    terminal::notice(error);
                    outcome = Err(Failure::Reported);
                }
            }
        }
        outcome
    }

    fn measure(&self, gpu: &Gpu, shader: &Path) -> Result<Figures> {
        let start = Instant::now();
        let (project, _) = self.loading.load(shader)?;
        let load_time = start.elapsed();
        let scene = Scene::build(gpu, project, &self.compiling.options())?;
        scene.warnings().iter().for_each(terminal::notice);
        let (compile_time, pipeline_time) = (scene.build_times.compile, scene.build_times.pipeline);
        let path = scene.plan().path();
        let mut renderer = Renderer::new(scene, self.drawing.headless_size())?;

        let timeline = self.drawing.timeline();
        let moment = timeline.frame(timeline.number_at(self.drawing.time.unwrap_or(DEFAULT_TIME)));
        let mut frame = Frame { number: 0, ..moment };
        let mut time_frames = |count: u32| {
            let start = Instant::now();
            for _ in 0..count {
                renderer.draw(&frame)?;
                frame.number += 1;
            }
            renderer.finish().map(|()| start.elapsed() / count)
        };
        time_frames(WARM_UP_FRAMES - 1)?;
        let count = SAMPLE_TIME
            .div_duration_f64(time_frames(1)?)
            .ceil()
            .clamp(1.0, 10_000.0) as u32;
        let mut samples = (0..SAMPLES).map(|_| time_frames(count)).collect::<Result<Vec<_>>>()?;
        samples.sort_unstable();

        let milliseconds = |time: Duration| time.as_nanos() as f64 / 1e6;
        Ok(Figures {
            file: shader.to_string_lossy().into_owned(),
            adapter: gpu.name(),
            path,
            size: renderer.size(),
            frame_ms: milliseconds(samples[SAMPLES / 2]),
            compile_ms: milliseconds(load_time + compile_time),
            pipeline_ms: milliseconds(pipeline_time),
        })
    }
}
