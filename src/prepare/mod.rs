//! Takes a project through `compile` and `media` to a scene that `render` can draw, reusing what has not changed.

mod cache;
mod live;
mod probe;
mod streams;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::streams::Sensor;
use crate::compile::{self, Backend};
use crate::diagnostic::{Error, Result};
use crate::media::{self, Sample, Texture};
use crate::project::{Channel, Input, Pass, Project, Still};
use crate::render::{Dials, Gpu, GpuTexture, Pipeline, Pipelines, Scene};

/// Passes that are compiled at once. Each takes a large stack and a process. The site's shaders have seven at most.
const MOST_COMPILES: usize = 7;

/// How passes run on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DrawPath {
    /// Compute where a short probe shows it at least twice as fast, and fragment otherwise
    #[default]
    Auto,
    /// As fragment shaders, as a browser does
    Fragment,
    /// As compute shaders, which data-centre GPUs run many times faster
    Compute,
}

/// How to build a [`Scene`].
#[derive(Clone, Debug)]
pub struct SceneOptions {
    /// How passes run.
    pub path: DrawPath,
    /// How many rounds of its loops one pixel may run before the frame fails. At most 2^30.
    pub loop_budget: u32,
    /// Draws the picture in unclamped floats, and not in bytes.
    pub float_image: bool,
    /// The devices that a shader may open. For the others it gets a stand-in.
    pub allowed: Vec<Sensor>,
    /// Also builds the passes with their parameters in a uniform where the code allows, for the window's sliders.
    #[doc(hidden)]
    pub live_parameters: bool,
}

impl SceneOptions {
    pub(crate) const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
    pub(crate) const MOST_LOOP_BUDGET: u32 = 1 << 30;

    fn for_compiler(&self, gpu: Option<&Gpu>) -> compile::Options {
        compile::Options {
            loop_budget: self.loop_budget.clamp(1, Self::MOST_LOOP_BUDGET),
            driver_cuts_loops: gpu.is_some_and(Gpu::is_software),
            path: match self.path {
                DrawPath::Compute => compile::Path::Compute,
                DrawPath::Auto if gpu.is_some_and(probe::prefers_compute) => compile::Path::ComputeWherePossible,
                DrawPath::Auto | DrawPath::Fragment => compile::Path::Fragment,
            },
            has_quads: gpu.is_none_or(|gpu| gpu.has(wgpu::Features::SUBGROUP)),
            float_image: self.float_image,
        }
    }
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            path: DrawPath::Auto,
            loop_budget: Self::DEFAULT_LOOP_BUDGET,
            float_image: false,
            allowed: Vec::new(),
            live_parameters: false,
        }
    }
}

impl Scene {
    /// Compiles every pass of `project` and loads its media.
    pub fn build(gpu: &Gpu, project: Project, options: &SceneOptions) -> Result<Self> {
        Self::rebuild(gpu, project, options, None)
    }

    /// Like `build`, but takes from `previous` the passes and media that are the same.
    pub(crate) fn rebuild(
        gpu: &Gpu,
        project: Project,
        options: &SceneOptions,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let settings = options.for_compiler(Some(gpu));
        let known: Vec<_> =
            previous.iter().flat_map(|scene| scene.pipelines.iter().chain(&scene.live_pipelines)).collect();
        let build_pass = |pass: &Pass, live: &[bool]| {
            let pass = &*bind(pass, &project, live)?;
            let fingerprint = compile::fingerprint(pass, &settings);
            if let Some(&same) = known.iter().find(|old| old.0 == fingerprint) {
                return Ok((same.clone(), [Duration::ZERO; 2]));
            }
            compile::contained(pass, &project.sources, || {
                let start = Instant::now();
                let program = compile::compile(pass, &project.sources, &settings)?;
                let compile_time = start.elapsed();
                let pipeline = cache::with_cache(gpu, fingerprint, |cache| Pipeline::new(gpu, pass, program, cache))?;
                Ok(((fingerprint, Arc::new(pipeline)), [compile_time, start.elapsed() - compile_time]))
            })
        };
        let build_all = |live: &[bool]| -> Result<(Pipelines, Vec<_>)> {
            Ok(in_parallel(&project.passes, |pass| build_pass(pass, live))?.into_iter().unzip())
        };
        let (exact, live) = std::thread::scope(|scope| {
            let live = scope.spawn(|| live::build_with_most(&project, options, |live| Ok(build_all(live)?.0)));
            (build_all(&[]), joined(live))
        });
        let (pipelines, times) = exact?;
        let (live_pipelines, live) = live.unwrap_or_else(|| (Vec::new(), vec![false; project.parameters.len()]));

        let mut stills = HashMap::new();
        for channel in project.channels() {
            let is_buffer = matches!(channel.input, Input::Buffer(_));
            require_filtering(gpu, channel, is_buffer)?;
            let Input::Still(still) = &channel.input else { continue };
            let key = (still.clone(), channel.sampling.mipmap.is_some());
            let known = stills.get(&key).or_else(|| previous?.stills.get(&key)).cloned();
            let upload = || {
                let texture = load(still)?;
                require_filtering(gpu, channel, texture.texels.format().sample == Sample::F32)?;
                GpuTexture::upload(gpu, &texture, key.1).map(Arc::new).map_err(|error| {
                    match still.media.files.first() {
                        Some((path, _)) => Error::file("load", path, &error.diagnostics()[0].message),
                        None => error,
                    }
                })
            };
            let texture = known.map_or_else(upload, Ok).map_err(|error| error.or_at(channel.location.clone()))?;
            stills.insert(key, texture);
        }
        let streams = streams::open_all(&project, options, previous.map(|scene| &scene.streams))?;
        let build_times = [0, 1].map(|stage| times.iter().map(|times| times[stage]).sum());
        let loop_budget = settings.loop_budget;
        let dials = Dials::of(&project.parameters);
        Ok(Self {
            gpu: gpu.clone(),
            dials,
            live,
            project: Arc::new(project),
            pipelines,
            live_pipelines,
            stills,
            streams,
            loop_budget,
            build_times,
        })
    }
}

impl Project {
    /// Compiles every pass and opens every media file, with no GPU.
    pub fn check(&self) -> Result<()> {
        self.check_for(&SceneOptions::default(), &[])
    }

    /// Also translates each pass for `backends`.
    pub(crate) fn check_for(&self, options: &SceneOptions, backends: &[Backend]) -> Result<()> {
        let settings = options.for_compiler(None);
        let passes = self.passes.iter().map(|pass| {
            compile::contained(pass, &self.sources, || {
                compile::compile(pass, &self.sources, &settings)?.check(backends, &self.sources)
            })
        });
        let media = self.channels().map(|channel| match &channel.input {
            Input::Still(still) if !still.media.files.is_empty() => {
                load(still).map(drop).map_err(|error| error.or_at(channel.location.clone()))
            }
            _ => streams::check(channel),
        });
        gather(passes.chain(media)).map(drop)
    }
}

/// `pass` with the parameters for which `live` is true read from the uniform.
fn bind<'a>(pass: &'a Pass, project: &Project, live: &[bool]) -> Result<Cow<'a, Pass>> {
    if !live.contains(&true) {
        return Ok(Cow::Borrowed(pass));
    }
    let bound = compile::live::bind(pass, &project.parameters, live);
    bound.map(Cow::Owned).ok_or_else(|| Error::new("a parameter cannot be live"))
}

fn load(still: &Still) -> Result<Texture> {
    let stock = still.media.stock();
    let paths: Vec<_> = still.media.files.iter().map(|(path, _)| path.as_path()).collect();
    let mut texture = match stock.filter(|_| paths.is_empty()) {
        Some(stock) => stock.stand_in().ok_or_else(|| Error::new(format!("\"{}\" is not a picture", stock.name)))?,
        None => media::decode(&paths, still.shape, still.media.color_space, stock.is_some_and(|stock| stock.gray))?,
    };
    if still.flip {
        texture.flip();
    }
    Ok(texture)
}

fn require_filtering(gpu: &Gpu, channel: &Channel, is_float: bool) -> Result<()> {
    if is_float && channel.sampling.filters() && !gpu.has(wgpu::Features::FLOAT32_FILTERABLE) {
        let message = "this GPU cannot filter 32-bit float textures; give the channel the Nearest filters";
        return Err(Error::new(message).or_at(channel.location.clone()));
    }
    Ok(())
}

/// Threads of its own and not a pool, in which a newer build would queue behind an older one.
fn in_parallel<T: Send>(passes: &[Pass], work: impl Fn(&Pass) -> Result<T> + Sync) -> Result<Vec<T>> {
    let share = passes.len().div_ceil(MOST_COMPILES).max(1);
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            passes.chunks(share).map(|passes| scope.spawn(|| passes.iter().map(&work).collect::<Vec<_>>())).collect();
        gather(threads.into_iter().flat_map(joined))
    })
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// All of the values, or the diagnostics of all that failed.
fn gather<T>(outcomes: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut faults = Vec::new();
    let values =
        outcomes.filter_map(|outcome| outcome.map_err(|error| faults.extend_from_slice(error.diagnostics())).ok());
    let values = values.collect();
    if faults.is_empty() { Ok(values) } else { Err(faults.into_iter().collect()) }
}
