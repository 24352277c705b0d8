//! Takes a project through `compile` and `media` to a [`Scene`] that `render` can draw, reusing what has not changed.
//!
//! Start with `Scene::assemble` here, and then read `renderer`, the only way to draw a scene.

mod cache;
#[cfg(feature = "app")]
mod digest;
mod hot_reload;
mod live;
mod passes;
pub(crate) mod path_probe;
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
use self::passes::{Builder, BuiltPass, collect_all_errors, join_or_resume_panic};
pub use self::renderer::Renderer;
use self::scene::BuildTimes;
pub use self::scene::Scene;
pub(crate) use self::soundtrack::Soundtrack;
pub use self::streams::Sensor;
use crate::compile::planning::{self, PlanMedia};
use crate::compile::{self, Backend};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::LoadResult;
use crate::project::{Input, Project};
use crate::render::{Gpu, LoadedPlan};

/// How passes run on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum DrawPath {
    /// Use compute shaders if a short benchmark shows that they are at least twice as fast
    #[default]
    Auto,
    /// Use fragment shaders, as a browser does
    Fragment,
    /// Use compute shaders, which data-centre GPUs run many times faster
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
    pub(crate) const MAX_LOOP_BUDGET: u32 = 1 << 30;

    /// The canvas size that code is first compiled for if it has that size as a constant.
    const FIRST_CANVAS: [u32; 2] = [800, 450];

    /// Returns the compiler's options for `gpu`, or with None for a check that needs no GPU.
    fn for_compiler(&self, gpu: Option<&Gpu>) -> compile::Options {
        let prefers_compute = |gpu| path_probe::prefers_compute(gpu, self.cache_folder.as_deref());
        compile::Options {
            canvas: Self::FIRST_CANVAS,
            loop_budget: self.loop_budget.clamp(1, Self::MAX_LOOP_BUDGET),
            driver_limits_loops: gpu.is_some_and(Gpu::is_software),
            for_dx12: gpu.is_some_and(|gpu| gpu.caps.is_dx12),
            stage_preference: match self.path {
                DrawPath::Compute => compile::StagePreference::Compute,
                DrawPath::Auto if gpu.is_some_and(prefers_compute) => compile::StagePreference::ComputeWherePossible,
                DrawPath::Auto | DrawPath::Fragment => compile::StagePreference::Fragment,
            },
            has_quad_operations: gpu.is_none_or(|gpu| gpu.has(wgpu::Features::SUBGROUP)),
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

    /// Like [`Self::build`], but reuses the passes and media of `previous` that have not changed.
    pub(crate) fn rebuild(
        gpu: &Gpu,
        project: Project,
        options: &SceneOptions,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let canvas = previous.map_or(SceneOptions::FIRST_CANVAS, |scene| scene.canvas);
        Self::assemble(gpu, project, options, previous, canvas)
    }

    /// Returns the scene for a canvas of `size`. It is compiled again only if its code has that size as a constant.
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
        // Audio and video streams belong to no device, so they can also be shared with a scene on another one.
        let on_same_device = previous.filter(|scene| scene.gpu().is_same_device(gpu));
        let known = on_same_device.map_or(&[][..], |scene| &scene.passes);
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
            let build_live = || live::build_with_live_parameters(&project, options, |live| builder.build_all(live));
            let live_thread = scope.spawn(build_live);
            let exact = builder.build_all(&[]);
            (exact, join_or_resume_panic(live_thread))
        });
        let exact = exact?;

        let media = PlanMedia::from_project(&project);
        for channel in project.channels() {
            stills::require_filtering(gpu, channel, matches!(channel.input, Input::Buffer(_)))?;
        }
        let stills = media
            .images
            .iter()
            .map(|channel| stills::upload(gpu, channel, on_same_device))
            .collect::<Result<Vec<_>>>()?;
        let streams = streams::open_all(&media, options, previous)?;
        let load = |passes: &[BuiltPass], live: &[bool]| -> Result<_> {
            let interfaces: Vec<_> = passes.iter().map(|pass| &*pass.interface).collect();
            Ok(Arc::new(LoadedPlan {
                gpu: gpu.clone(),
                plan: planning::build_plan(&project, &media, &interfaces, live, builder.settings.loop_budget)?,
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

impl LoadResult {
    /// Returns the errors of loading the project or, if there are none, the errors of `check` and then the warnings.
    /// Undefined behaviour is looked for only if there is no error at all.
    pub(crate) fn diagnostics(&self, check: impl FnOnce(&Project) -> Result<()>) -> Vec<Diagnostic> {
        let mut diagnostics = match Error::fail_if_any(self.errors.clone()).and_then(|()| check(&self.project)) {
            Ok(()) => compile::undefined_behavior_warnings(&self.project),
            Err(error) => error.diagnostics().to_vec(),
        };
        if self.errors.is_empty() {
            diagnostics.extend_from_slice(&self.project.warnings);
        }
        diagnostics
    }
}

impl Project {
    /// Compiles every pass, and opens no media.
    pub(crate) fn check_code(&self) -> Result<()> {
        let settings = SceneOptions::default().for_compiler(None);
        let compile = |pass| {
            compile::run_on_compiler_thread(pass, &self.sources, || {
                Ok(compile::compile(pass, &self.sources, &settings)?.interface)
            })
        };
        self.check_plan(&collect_all_errors(self.passes.iter().map(compile))?)
    }

    /// Finds the errors that only show when the passes are put together.
    fn check_plan(&self, interfaces: &[compile::PassInterface]) -> Result<()> {
        planning::build_plan(
            self,
            &PlanMedia::from_project(self),
            &interfaces.iter().collect::<Vec<_>>(),
            &[],
            1,
        )
        .map(drop)
    }
    /// Compiles every pass and opens every media file, with no GPU.
    pub fn check(&self) -> Result<()> {
        self.check_for(&SceneOptions::default(), &[])
    }

    /// Like [`Self::check`], but also translates each pass for `backends`.
    pub(crate) fn check_for(&self, options: &SceneOptions, backends: &[Backend]) -> Result<()> {
        let settings = options.for_compiler(None);
        let for_dx12 = compile::Options {
            for_dx12: true,
            has_quad_operations: false,
            ..settings.clone()
        };
        let others: Vec<_> = backends
            .iter()
            .copied()
            .filter(|&backend| backend != Backend::Dx12)
            .collect();
        let passes = self.passes.iter().enumerate().map(|(index, pass)| {
            compile::run_on_compiler_thread(pass, &self.sources, || {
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
        let passes = collect_all_errors(passes).and_then(|interfaces| self.check_plan(&interfaces));
        let media = self.channels().map(|channel| match &channel.input {
            Input::Image(still) if !still.media.files.is_empty() => stills::load(still)
                .map(drop)
                .map_err(|error| error.with_default_location(channel.location.clone())),
            _ => streams::check(channel),
        });
        collect_all_errors([passes].into_iter().chain(media)).map(drop)
    }
}
