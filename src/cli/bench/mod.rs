//! `halfshade bench` measures the frame time and the compile time of shaders.
//!
//! The process that the user starts only prints the results. A [`Worker`] process does the measuring, and is replaced
//! if a shader makes it hang or crash. Start at [`Bench::run`].

pub(super) mod frames;
mod measurement;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;

use self::frames::BenchFrames;
use self::measurement::Measurement;
use super::error::{CommandError, CommandResult};
use super::help::heading;
use super::options::{
    AdapterArguments, CompileArguments, DEFAULT_MEASUREMENT_TIME, FrameArguments, LoadArguments, ShadingArguments,
    Timeout,
};
use crate::diagnostic::{Error, Result, printable};
use crate::workers::{self, FailureCause, Server, Worker};
use crate::{Gpu, Project, Renderer, Scene, terminal};

/// The number of timed runs of frames, of which the median is reported.
const SAMPLE_COUNT: usize = 5;
/// How long one sample should last. It is long enough that the wait for the GPU at its end is negligible.
const SAMPLE_TIME: Duration = Duration::from_millis(30);
const MAX_FRAMES_PER_SAMPLE: f64 = 10_000.0;
/// The number of frames that are rendered before any is timed. The first frames are slower, because the renderer splits
/// them into tiles, and drivers finish compiling during them.
const WARM_UP_FRAMES: u32 = 2;
/// The hidden option that makes `bench` a worker.
const WORKER_OPTION: &str = "as-worker";

/// A request to a worker, which has the same arguments as its parent: the index of the shader to measure.
type Request = usize;
/// A worker's reply: the measurement, or the message that says why there is none.
type Reply = Result<Measurement, String>;

#[derive(Args)]
#[command(mut_arg("time", |time| time.help("The time (iTime) of the frame to measure, in seconds [default: 2.5]")))]
pub struct Bench {
    /// .glsl, .wgsl or Shadertoy .json files, or gallery:NAME
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Print one line of JSON for each shader
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,
    #[arg(long = WORKER_OPTION, hide = true)]
    is_worker: bool,
    #[command(flatten)]
    frame: FrameArguments,
    #[command(flatten)]
    shading: ShadingArguments,
    #[command(flatten)]
    loading: LoadArguments,
    #[command(flatten)]
    gpu: AdapterArguments,
    #[command(flatten)]
    compiling: CompileArguments,
    #[command(flatten)]
    timeout: Timeout,
}

impl Bench {
    /// Measures each shader in a worker process and prints its result. A shader that fails, crashes the worker or times
    /// out is reported and makes the command fail, but the remaining shaders are still measured.
    pub(super) fn run(self) -> CommandResult {
        if self.is_worker {
            self.run_as_worker();
        }
        let options = self.loading.load_options()?;
        for shader in &self.shaders {
            self.loading.protect_shader_from_stdout(shader, &options)?;
        }

        let mut outcome = Ok(());
        let mut idle_worker = None;
        for (index, shader) in self.shaders.iter().enumerate() {
            let mut worker = match idle_worker.take() {
                Some(worker) => worker,
                None => start_worker()?,
            };
            let result = match worker.ask(&index, self.timeout.limit) {
                Ok(reply) => {
                    idle_worker = Some(worker);
                    reply
                }
                Err(failure) => Err(self.describe_failure(shader, failure.cause)),
            };
            match result {
                Ok(measurement) => self.print_measurement(&measurement),
                Err(message) => {
                    self.print_failure(shader, &message);
                    outcome = Err(CommandError::AlreadyReported);
                }
            }
        }
        outcome
    }

    /// Prints one shader's times, as JSON with `--json` and otherwise as a line of text.
    fn print_measurement(&self, measurement: &Measurement) {
        if self.json {
            return terminal::print_json(&serde_json::json!(measurement));
        }
        let Measurement {
            file,
            adapter,
            path,
            adaptive,
            size: [width, height],
            frame_ms,
            compile_ms,
            pipeline_ms,
        } = measurement;
        let shading = if *adaptive { " with adaptive shading" } else { "" };
        terminal::print_result(printable(&format!(
            "{file}: {frame_ms:.3} ms per frame at {width}x{height}{shading}, using the {path} path on {adapter}; \
             compile {compile_ms:.1} ms, pipeline {pipeline_ms:.1} ms"
        )));
    }

    /// Prints why `shader` could not be measured on stderr. With `--json`, also prints it as JSON on stdout.
    fn print_failure(&self, shader: &Path, message: &str) {
        if self.json {
            terminal::print_json(&serde_json::json!({ "file": shader.to_string_lossy(), "error": message }));
        }
        terminal::print_notice(message);
    }

    /// Returns the error message for a `shader` whose worker did not reply.
    fn describe_failure(&self, shader: &Path, cause: FailureCause) -> String {
        match cause {
            FailureCause::NotStarted(message) => message,
            FailureCause::TimedOut => self.timeout.error(shader).to_string(),
            FailureCause::Crashed => Error::file("measure", shader, "the process that rendered it crashed").to_string(),
        }
    }

    /// Measures each shader that the parent process asks for.
    fn run_as_worker(&self) -> ! {
        let set_up = || {
            let gpu = self.gpu.open_gpu()?;
            // A trivial shader starts the compiler's process, so that compile times match those of a reload.
            Project::from_source("start.glsl", "void mainImage(out vec4 color, vec2 pixel) {}")?.check()?;
            Ok(gpu)
        };
        Server::<Request, Reply>::run(set_up, |gpu, index, _| {
            let shader = self.shaders.get(index).ok_or("error: there is no such shader")?;
            self.measure(gpu, shader).map_err(|error| error.to_string())
        })
    }

    /// Loads, builds and renders `shader`, and returns how long each of those steps takes.
    fn measure(&self, gpu: &Gpu, shader: &Path) -> Result<Measurement> {
        let start = Instant::now();
        let project = self.loading.load_and_print_warnings(shader)?;
        let load_time = start.elapsed();

        let scene = Scene::build(gpu, project, &self.shading.scene_options(&self.compiling))?;
        for warning in scene.warnings() {
            terminal::print_notice(warning);
        }
        let compile_time = scene.build_times.compile;
        let pipeline_time = scene.build_times.pipeline;
        let path = scene.plan().draw_path_name().to_owned();

        let time = self.frame.time.unwrap_or(DEFAULT_MEASUREMENT_TIME);
        let mut frames = BenchFrames::new(scene.plan(), self.frame.timeline(), time);
        let mut renderer = Renderer::new(scene, self.frame.offscreen_size())?;
        let adaptive = renderer.scene().is_adaptive();
        let frame_time = median_frame_time(&mut renderer, &mut frames)?;

        Ok(Measurement {
            file: shader.to_string_lossy().into_owned(),
            adapter: gpu.name(),
            path,
            adaptive,
            size: renderer.size(),
            frame_ms: milliseconds(frame_time),
            compile_ms: milliseconds(load_time + compile_time),
            pipeline_ms: milliseconds(pipeline_time),
        })
    }
}

/// Returns the time that `renderer` takes for one frame, as the median of several samples after a warm-up.
pub(super) fn median_frame_time(renderer: &mut Renderer, frames: &mut BenchFrames) -> Result<Duration> {
    mean_frame_time(renderer, frames, WARM_UP_FRAMES)?;
    let estimate = mean_frame_time(renderer, frames, 1)?;
    let frames_per_sample = SAMPLE_TIME.div_duration_f64(estimate).ceil();
    let frames_per_sample = frames_per_sample.clamp(1.0, MAX_FRAMES_PER_SAMPLE) as u32;

    let mut samples = Vec::new();
    for _ in 0..SAMPLE_COUNT {
        samples.push(mean_frame_time(renderer, frames, frames_per_sample)?);
    }
    samples.sort_unstable();
    Ok(samples[SAMPLE_COUNT / 2])
}

/// Renders the next `count` of `frames`, waits for the GPU to finish, and returns the mean time per frame.
fn mean_frame_time(renderer: &mut Renderer, frames: &mut BenchFrames, count: u32) -> Result<Duration> {
    let start = Instant::now();
    for _ in 0..count {
        renderer.draw(&frames.next_frame())?;
    }
    renderer.finish()?;
    Ok(start.elapsed() / count)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Starts a worker with this process's arguments, and waits until it has opened the GPU.
fn start_worker() -> Result<Worker<Request, Reply>, CommandError> {
    Worker::start(workers::this_command_with(WORKER_OPTION)).map_err(|message| {
        terminal::print_notice(message);
        CommandError::AlreadyReported
    })
}
