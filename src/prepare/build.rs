//! Builds a [`Scene`]: compiles a project's passes, loads its media, and plans its frame.

use std::sync::Arc;

use super::passes::{BuildTimes, Builder, BuiltPass, join_or_resume_panic};
use super::{DrawPath, Scene, SceneOptions, Shading, images, live, path_probe, streams};
use crate::compile::StagePreference;
use crate::compile::planning::{self, PlanMedia};
use crate::diagnostic::Result;
use crate::project::{Input, Project};
use crate::render::{Gpu, LoadedPlan};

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

    /// Returns this scene with another kind of shading. Only the pass that draws the canvas is compiled again.
    pub(crate) fn with_shading(&self, shading: Shading) -> Result<Self> {
        let options = SceneOptions {
            shading,
            ..SceneOptions::clone(&self.options)
        };
        let mut scene = Self::rebuild(self.gpu(), self.project().clone(), &options, Some(self))?;
        scene.project = Arc::clone(&self.project);
        Ok(scene)
    }

    /// Returns the scene for a canvas of `size`. It is compiled again only if its code has that size as a constant, or
    /// if only one of the two sizes is small enough for adaptive shading.
    pub(super) fn for_canvas(self, size: [u32; 2]) -> Result<Self> {
        let has_size_constants = self.project.passes.iter().any(|pass| !pass.canvas_constants.is_empty());
        let is_adaptive_at = |canvas| self.options.shades_adaptively(self.gpu(), canvas);
        let keeps_shading = is_adaptive_at(size) == is_adaptive_at(self.canvas);
        if size == self.canvas || (!has_size_constants && keeps_shading) {
            return Ok(self);
        }
        Self::assemble(self.gpu(), self.project().clone(), &self.options, Some(&self), size)
    }

    /// Builds the scene for a canvas of `canvas` pixels, and reuses the unchanged passes and media of `previous`.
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
        let mut settings = options.for_compiler(Some(gpu));
        settings.canvas = canvas;
        settings.shades_adaptively = options.shades_adaptively(gpu, canvas);
        // The probe builds scenes too. They have a fixed path, so the recursion ends there.
        if options.path == DrawPath::Auto && path_probe::prefers_compute(gpu, options.cache_folder.as_deref()) {
            settings.stage_preference = StagePreference::ComputeWherePossible;
        }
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
            images::require_filtering(gpu, channel, matches!(channel.input, Input::Buffer(_)))?;
        }
        let textures = media
            .images
            .iter()
            .map(|channel| images::upload(gpu, channel, on_same_device))
            .collect::<Result<Vec<_>>>()?;
        let streams = streams::open_all(&media, options, previous)?;
        let load = |passes: &[BuiltPass], live: &[bool]| -> Result<_> {
            let interfaces: Vec<_> = passes.iter().map(|pass| &*pass.interface).collect();
            Ok(Arc::new(LoadedPlan {
                gpu: gpu.clone(),
                plan: planning::build_plan(&project, &media, &interfaces, live, builder.settings.loop_budget)?,
                pipelines: passes.iter().map(|pass| Arc::clone(&pass.pipeline)).collect(),
                images: textures.clone(),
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
