//! Runs the transition shader on the images of two shaders. A crossfade is a transition shader like any other.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::project::Transition;
use crate::render::{DisplaySettings, Rollback, catch_gpu_panic};
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::{JobId, NewestJob};
use crate::viewer::render_thread::{CancelToken, FrameJob, Image, Quality, RenderEvent, RenderThread, Start};
use crate::{Filtering, Frame, Gpu, LoadOptions, Project, Renderer, Scene, SceneOptions, Setting};

/// Loads a transition shader, or with None the built-in crossfade. Of `options`, only the folders to search count.
pub fn load_transition(shader: Option<&Path>, options: &LoadOptions) -> Result<Project> {
    let Some(shader) = shader else {
        return load_built_in_transition("crossfade.glsl", include_str!("crossfade.glsl"));
    };
    let folders = LoadOptions {
        media_folders: options.media_folders.clone(),
        include_folders: options.include_folders.clone(),
        ..LoadOptions::default()
    };
    load_with(shader, folders)
}

/// Loads a transition shader whose `text` is part of the program.
pub fn load_built_in_transition(file_name: &str, text: &str) -> Result<Project> {
    let mut load = LoadOptions::default();
    load.unsaved.insert(PathBuf::from(file_name), text.into());
    load_with(Path::new(file_name), load)
}

fn load_with(shader: &Path, options: LoadOptions) -> Result<Project> {
    let load = LoadOptions {
        settings: vec![Setting::optional(Transition::PARAMETER, "0")],
        filtering: Filtering {
            mixes_canvases: true,
            ..Filtering::default()
        },
        ..options
    };
    let project = Project::load(shader, &load)?;
    let mut names = project.parameters.iter().map(|parameter| &parameter.name);
    if !names.any(|name| name == Transition::PARAMETER) {
        let error = Diagnostic::error(format!("{} is no transition: it has no `progress`", shader.display()));
        let hint = "add a parameter that goes from 0 to 1, as `uniform float progress;`";
        return Err(error.hint(hint).into());
    }
    Ok(project)
}

/// What a blender's threads report.
pub enum BlenderEvent {
    Built(JobId, Box<Result<Scene>>),
    /// An answer from the render thread that runs the transition shader.
    Render(RenderEvent),
}

enum SceneState {
    Building,
    /// The scene is built, and the render thread gets it with the first job.
    Built(Box<Result<Scene>>),
    InUse,
}

/// The transition's scene and its render thread, on the window's device.
pub struct Blender {
    thread: RenderThread,
    scene: SceneState,
    build: NewestJob,
}

impl Blender {
    /// Starts to build `transition`, which ends with [`BlenderEvent::Built`].
    pub fn start(
        window_gpu: &Gpu,
        transition: Project,
        options: &SceneOptions,
        events: &EventSender<BlenderEvent>,
    ) -> Self {
        let options = SceneOptions {
            live_parameters: true,
            dump_folder: None,
            ..options.clone()
        };
        // A transition is cheap on either path, and must not wait for the path probe.
        let gpu = window_gpu.with_compute_preference(window_gpu.prefers_compute.get() == Some(&true));
        let build = NewestJob::new("build");
        let build_events = events.clone();
        build.start(move |job| {
            let scene = catch_gpu_panic(|| {
                let scene = Scene::build(&gpu, transition, &options)?;
                Renderer::warm_up(&scene)?;
                Ok(scene)
            });
            build_events.send(BlenderEvent::Built(job.id, Box::new(scene)));
        });
        Self {
            thread: RenderThread::start(window_gpu, false, events.wrapping(BlenderEvent::Render)),
            scene: SceneState::Building,
            build,
        }
    }

    pub fn on_built(&mut self, job: JobId, scene: Box<Result<Scene>>) {
        if self.build.is_newest(job) {
            self.scene = SceneState::Built(scene);
        }
    }

    pub fn is_building(&self) -> bool {
        matches!(self.scene, SceneState::Building)
    }

    /// Starts to blend the outgoing and the incoming image, and returns the job's id. `frame` has the values of the
    /// transition's parameters. Call this only once the build has ended. It fails if the build did.
    pub fn blend(
        &mut self,
        inputs: [Image; 2],
        frame: Frame,
        display: DisplaySettings,
        canvas: [u32; 2],
    ) -> Result<JobId> {
        let mut scene = None;
        if let SceneState::Built(built) = &self.scene {
            scene = Some(Result::clone(built)?);
            self.scene = SceneState::InUse;
        }
        let id = JobId::unique();
        self.thread.draw(FrameJob {
            id,
            scene,
            adaptive_scene: None,
            start: if frame.number == 0 {
                Start::Restart
            } else {
                Start::Continue
            },
            preroll: Vec::new(),
            frame,
            display,
            canvas,
            quality: Quality::EXACT,
            time_limit: None,
            video_wait: None,
            rollback: Rollback::Never,
            wants_image: true,
            transition_inputs: Some(inputs),
            cancel: CancelToken::default(),
        });
        Ok(id)
    }
}
