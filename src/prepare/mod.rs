//! Takes a project through `compile` and `media` to a scene that `render` can draw, reusing what has not changed.

mod cache;
mod hot_reload;
mod live;
mod passes;
mod probe;
mod renderer;
mod scene;
mod soundtrack;
mod stills;
mod streams;
#[cfg(feature = "app")]
pub(crate) mod web;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::hot_reload::HotReload;
use self::passes::{Builder, BuiltPass, gather, joined};
pub use self::renderer::Renderer;
use self::scene::BuildTimes;
pub use self::scene::Scene;
pub(crate) use self::soundtrack::Soundtrack;
pub use self::streams::Sensor;
use crate::compile::planning::{self, Media};
use crate::compile::{self, Backend};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::Loaded;
use crate::project::{Input, Project};
use crate::render::{Gpu, LoadedPlan};

/// How passes run on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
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
    /// A part of the name of the input that is the microphone. With None, it is the system's default.
    pub sound_input: Option<String>,
    /// Gets ready at once for frames that set parameters. Otherwise the first such frame compiles.
    pub live_parameters: bool,
    /// Where to keep the driver's compiled pipelines between runs. With None, nothing is written.
    pub cache_folder: Option<PathBuf>,
    /// Where to write each pass as it is compiled: the generated text, SPIR-V, Metal and HLSL.
    pub dump_folder: Option<PathBuf>,
}

impl SceneOptions {
    pub(crate) const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
    pub(crate) const MOST_LOOP_BUDGET: u32 = 1 << 30;

    /// What code that has the canvas's size as a constant is first compiled for.
    const FIRST_CANVAS: [u32; 2] = [800, 450];

    fn for_compiler(&self, gpu: Option<&Gpu>) -> compile::Options {
        compile::Options {
            canvas: Self::FIRST_CANVAS,
            loop_budget: self.loop_budget.clamp(1, Self::MOST_LOOP_BUDGET),
            driver_cuts_loops: gpu.is_some_and(Gpu::is_software),
            for_dx12: gpu.is_some_and(Gpu::is_dx12),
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
            sound_input: None,
            live_parameters: false,
            cache_folder: None,
            dump_folder: None,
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
        let canvas = previous.map_or(SceneOptions::FIRST_CANVAS, |scene| scene.canvas);
        Self::assemble(gpu, project, options, previous, canvas)
    }

    /// Itself, unless its code has the size of another canvas as a constant.
    pub(super) fn for_canvas(self, size: [u32; 2]) -> Result<Self> {
        if size == self.canvas || self.project.passes.iter().all(|pass| pass.canvas_constants.is_empty()) {
            return Ok(self);
        }
        Self::assemble(self.gpu(), self.project().clone(), &self.options, Some(&self), size)
    }

    fn assemble(
        gpu: &Gpu,
        project: Project,
        options: &SceneOptions,
        previous: Option<&Self>,
        canvas: [u32; 2],
    ) -> Result<Self> {
        let known = previous.map_or(&[][..], |scene| &scene.passes);
        let settings = compile::Options {
            canvas,
            ..options.for_compiler(Some(gpu))
        };
        let builder = Builder {
            gpu,
            project: &project,
            options,
            settings,
            known,
        };
        let (exact, live) = std::thread::scope(|scope| {
            let live = scope.spawn(|| live::build_with_most(&project, options, |live| builder.build_all(live)));
            (builder.build_all(&[]), joined(live))
        });
        let exact = exact?;

        let media = Media::of(&project);
        for channel in project.channels() {
            stills::require_filtering(gpu, channel, matches!(channel.input, Input::Buffer(_)))?;
        }
        let stills = media
            .stills
            .iter()
            .map(|channel| stills::upload(gpu, channel, previous))
            .collect::<Result<Vec<_>>>()?;
        let streams = streams::open_all(&media, options, previous)?;
        let load = |passes: &[BuiltPass], live: &[bool]| -> Result<_> {
            let interfaces: Vec<_> = passes.iter().map(|pass| &*pass.interface).collect();
            Ok(Arc::new(LoadedPlan {
                gpu: gpu.clone(),
                plan: planning::plan(&project, &media, &interfaces, live, builder.settings.loop_budget)?,
                pipelines: passes.iter().map(|pass| Arc::clone(&pass.pipeline)).collect(),
                stills: stills.clone(),
                streams: streams.clone(),
            }))
        };
        Ok(Self {
            canvas,
            plays_input_audio: previous.is_some_and(|scene| scene.plays_input_audio),
            exact: load(&exact, &[])?,
            live: live.as_ref().map(|(passes, live)| load(passes, live)).transpose()?,
            build_times: BuildTimes {
                compile: exact.iter().map(|pass| pass.times.compile).sum(),
                pipeline: exact.iter().map(|pass| pass.times.pipeline).sum(),
            },
            passes: exact
                .into_iter()
                .chain(live.into_iter().flat_map(|(passes, _)| passes))
                .collect(),
            warnings: streams::warnings(&media, options),
            media: Arc::new(media),
            options: Arc::new(options.clone()),
            project: Arc::new(project),
        })
    }
}

impl Loaded {
    /// Its errors, or else those of its compile, and then its warnings.
    pub(crate) fn diagnostics(&self, check: impl FnOnce(&Project) -> Result<()>) -> Vec<Diagnostic> {
        let errors = Error::check(self.errors.clone())
            .and_then(|()| check(&self.project))
            .err();
        let warnings = self.project.warnings.iter().filter(|_| self.errors.is_empty());
        errors
            .iter()
            .flat_map(Error::diagnostics)
            .chain(warnings)
            .cloned()
            .collect()
    }
}

impl Project {
    /// Compiles every pass, and opens no media.
    pub(crate) fn check_code(&self) -> Result<()> {
        let settings = SceneOptions::default().for_compiler(None);
        let compile = |pass| {
            compile::contained(pass, &self.sources, || {
                Ok(compile::compile(pass, &self.sources, &settings)?.interface)
            })
        };
        self.check_plan(&gather(self.passes.iter().map(compile))?)
    }

    /// What is wrong only with the passes together.
    fn check_plan(&self, interfaces: &[compile::Interface]) -> Result<()> {
        planning::plan(self, &Media::of(self), &interfaces.iter().collect::<Vec<_>>(), &[], 1).map(drop)
    }
    /// Compiles every pass and opens every media file, with no GPU.
    pub fn check(&self) -> Result<()> {
        self.check_for(&SceneOptions::default(), &[])
    }

    /// Also translates each pass for `backends`.
    pub(crate) fn check_for(&self, options: &SceneOptions, backends: &[Backend]) -> Result<()> {
        let settings = options.for_compiler(None);
        let for_dx12 = compile::Options {
            for_dx12: true,
            has_quads: false,
            ..settings.clone()
        };
        let others: Vec<_> = backends
            .iter()
            .copied()
            .filter(|&backend| backend != Backend::Dx12)
            .collect();
        let passes = self.passes.iter().enumerate().map(|(index, pass)| {
            compile::contained(pass, &self.sources, || {
                let check = |settings, backends: &[Backend], dumped: &[Backend]| {
                    let compiled = compile::compile(pass, &self.sources, settings)?;
                    if let Some(folder) = &options.dump_folder {
                        passes::dump(folder, index, self, &compiled, dumped)?;
                    }
                    compiled.translate(backends, &self.sources).map(|_| compiled.interface)
                };
                let interface = check(&settings, &others, &Backend::ALL)?;
                if backends.contains(&Backend::Dx12) {
                    check(&for_dx12, &[Backend::Dx12], &[Backend::Dx12])?;
                }
                Ok(interface)
            })
        });
        let passes = gather(passes).and_then(|interfaces| self.check_plan(&interfaces));
        let media = self.channels().map(|channel| match &channel.input {
            Input::Still(still) if !still.media.files.is_empty() => stills::load(still)
                .map(drop)
                .map_err(|error| error.or_at(channel.location.clone())),
            _ => streams::check(channel),
        });
        gather([passes].into_iter().chain(media)).map(drop)
    }
}
