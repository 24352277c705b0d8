//! `halfshade bench`
//!
//! The process that the user starts only prints. A [`Worker`] process measures, and is replaced if a shader stalls it.

mod worker;

use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use clap::Args;
use serde::{Deserialize, Serialize};

use self::worker::{Report, Worker};
use super::options::{Compiling, Drawing, Loading};
use super::timeout::Timeout;
use super::{Failure, Outcome};
use crate::diagnostic::{Error, Result, printable};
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
    timeout: Timeout,
    #[arg(long = worker::ARGUMENT, hide = true)]
    worker_from: Option<usize>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Serialize, Deserialize)]
struct Figures {
    file: String,
    adapter: String,
    path: String,
    size: [u32; 2],
    frame_ms: f64,
    /// From the files to naga's modules.
    compile_ms: f64,
    /// From there through wgpu and the driver.
    pipeline_ms: f64,
}

impl Bench {
    pub(super) fn run(self) -> Outcome {
        if let Some(first) = self.worker_from {
            return self.run_as_worker(first);
        }
        let options = self.loading.options()?;
        for shader in &self.shaders {
            self.loading
                .inputs(&Project::load_watched(shader, &options).1)
                .protect_from_stdout()?;
        }

        let mut outcome = Ok(());
        let mut idle_worker = None;
        for (index, shader) in self.shaders.iter().enumerate() {
            let worker = match idle_worker.take() {
                Some(worker) => worker,
                None => start_worker(index)?,
            };
            let result = match worker.next_report(self.timeout.limit) {
                Ok(Report::Measured(figures)) => {
                    idle_worker = Some(worker);
                    Ok(figures)
                }
                Ok(Report::Failed(message)) => {
                    idle_worker = Some(worker);
                    Err(message)
                }
                Err(RecvTimeoutError::Timeout) => Err(self.timeout.error(shader).to_string()),
                Ok(Report::Ready) | Err(RecvTimeoutError::Disconnected) => {
                    Err(Error::file("measure", shader, "the process that drew it crashed").to_string())
                }
            };
            match result {
                Ok(figures) => self.print_figures(&figures),
                Err(message) => {
                    self.print_failure(shader, &message);
                    outcome = Err(Failure::Reported);
                }
            }
        }
        outcome
    }

    fn print_figures(&self, figures: &Figures) {
        if self.json {
            return terminal::print_json(&serde_json::json!(figures));
        }
        let Figures {
            file,
            adapter,
            path,
            size: [width, height],
            frame_ms,
            compile_ms,
            pipeline_ms,
        } = figures;
        terminal::print_result(printable(&format!(
            "{file}: {frame_ms:.3} ms a frame at {width}x{height}, by the {path} path on {adapter}; \
             compile {compile_ms:.1} ms, pipeline {pipeline_ms:.1} ms"
        )));
    }

    fn print_failure(&self, shader: &Path, message: &str) {
        if self.json {
            terminal::print_json(&serde_json::json!({ "file": shader.to_string_lossy(), "error": message }));
        }
        terminal::print_notice(message);
    }

    /// Measures the shaders from index `first` on, and reports each to the parent process.
    fn run_as_worker(&self, first: usize) -> Outcome {
        worker::exit_with_parent();
        let gpu = self.drawing.gpu()?;
        // Starts the compiler's process, as a reload finds it.
        Project::from_source("start.glsl", "void mainImage(out vec4 color, vec2 pixel) {}")?.check()?;
        Report::Ready.send();
        for shader in self.shaders.iter().skip(first) {
            match self.measure(&gpu, shader) {
                Ok(figures) => Report::Measured(figures).send(),
                Err(error) => Report::Failed(error.to_string()).send(),
            }
        }
        Ok(())
    }

    fn measure(&self, gpu: &Gpu, shader: &Path) -> Result<Figures> {
        let start = Instant::now();
        let (project, _) = self.loading.load(shader)?;
        let load_time = start.elapsed();
        let scene = Scene::build(gpu, project, &self.compiling.options())?;
        scene.warnings().iter().for_each(terminal::print_notice);
        let (compile_time, pipeline_time) = (scene.build_times.compile, scene.build_times.pipeline);
        let path = scene.plan().draw_path_name().to_owned();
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

/// Starts a worker for the shaders from index `first` on, and waits until it has opened the GPU.
fn start_worker(first: usize) -> Result<Worker, Failure> {
    let mut worker = Worker::start(first).map_err(|cause| Error::new(format!("cannot start a process: {cause}")))?;
    if worker.next_report(Duration::MAX).is_ok() {
        Ok(worker)
    } else if worker.has_printed_error() {
        Err(Failure::Reported)
    } else {
        Err(Error::new("the process that opens the GPU crashed").into())
    }
}
