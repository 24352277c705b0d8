//! Loads and builds a shader off the event thread, and watches the files that it was read from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::event_sender::EventSender;
use super::jobs::{Job, JobId, NewestJob};
use super::watcher::Watcher;
use super::working_folder::WorkingFolder;
use crate::diagnostic::{Error, Result};
use crate::formats::{gallery_name, is_stock_name, shadertoy};
use crate::project::inspection::{Inspection, View};
use crate::project::parameters::Value;
use crate::render::catch_gpu_panic;
use crate::syntax::source::Origin;
use crate::{Gpu, LoadOptions, Project, Renderer, Scene, SceneOptions, Setting, disk};

/// An editor may be half-way through a save, so an error is reported only after this long without another change.
const ERROR_DELAY: Duration = Duration::from_millis(80);
/// Edited numbers show without a compile, so the exact compile waits this long for the next edit.
const NUMBER_EDIT_DELAY: Duration = Duration::from_millis(250);
/// How many numbers in the code are kept live for further edits.
const MAX_LIVE_NUMBERS: usize = 24;

/// Where a shader is read from.
#[derive(Clone)]
pub struct ShaderSource {
    pub path: PathBuf,
    pub load: LoadOptions,
    /// The folder that relative paths are meant from.
    pub folder: WorkingFolder,
}

impl ShaderSource {
    /// Returns the source with paths that lead where the user meant them to.
    pub fn resolved(&self) -> Self {
        let mut source = self.clone();
        let load = &mut source.load;
        for paths in [&mut load.textures, &mut load.include_folders, &mut load.media_folders] {
            for path in paths.iter_mut().filter(|path| !is_stock_name(path)) {
                *path = self.folder.resolve(path);
            }
        }
        if gallery_name(&source.path).is_none() {
            source.path = self.folder.resolve(&source.path);
        }
        source
    }
}

/// Everything besides the shader's text that decides what a build makes.
#[derive(Clone, Default, PartialEq)]
pub struct BuildSettings {
    /// The values to compile in.
    pub values: Vec<Setting>,
    pub variant: Variant,
}

/// Which variant of a shader is built.
#[derive(Clone, Default, PartialEq)]
pub struct Variant {
    /// With None, the scene is not instrumented at all, so a hidden studio costs nothing.
    pub inspection: Option<Inspection>,
    /// Whether to also build the plan that reads parameters from the uniforms.
    pub has_live_parameters: bool,
    /// Whether the picture is a wipe between a filter's input and its result.
    pub has_wipe: bool,
    /// Whether `--path auto` takes the compute path.
    pub prefers_compute: bool,
}

pub struct BuildRequest {
    pub source: ShaderSource,
    pub settings: BuildSettings,
    pub options: SceneOptions,
    /// Whether to draw the scene once, unseen. A scene whose first frame fails is then a build that fails.
    pub warms_up: bool,
    /// The shader's last scene, whose passes and media are reused.
    pub previous: Option<Scene>,
    /// The scene of another shader that is still playing. The two share the microphone and the camera, which can be
    /// opened only once.
    pub other_scene: Option<Scene>,
    /// The version to build instead if the files are broken.
    pub fallback: Option<Arc<LoadedText>>,
}

/// A version of a shader that has been built successfully, and can be built again without its files.
pub struct LoadedText {
    project: Project,
    texts: BTreeMap<PathBuf, String>,
}

pub struct BuiltScene {
    pub scene: Scene,
    pub text: Arc<LoadedText>,
    /// Why the scene is not inspected as the request asked.
    pub inspection_error: Option<Error>,
}

pub enum BuildOutcome {
    Built(BuiltScene),
    Failed {
        error: Error,
        /// The request's fallback, built with the request's settings.
        fallback: Option<BuiltScene>,
    },
}

/// A number in the shader's text that an edit has changed.
#[derive(Clone)]
pub struct NumberEdit {
    pub parameter: String,
    pub value: Value,
}

/// What a builder's threads report.
pub enum BuildEvent {
    /// A file of the shader was seen to change at this instant.
    FilesChanged(Instant),
    /// The text that a build is compiling differs from the scene only in these numbers.
    NumbersEdited(JobId, Vec<NumberEdit>),
    Built(JobId, Box<BuildOutcome>),
}

/// Builds one open shader. The newest build wins.
pub struct Builder {
    jobs: NewestJob,
    watcher: Arc<Mutex<Watcher>>,
    events: EventSender<BuildEvent>,
}

impl Builder {
    pub fn new(events: EventSender<BuildEvent>) -> Self {
        let watcher_events = events.clone();
        let watcher = Watcher::start(move |seen_at| watcher_events.send(BuildEvent::FilesChanged(seen_at)));
        Self {
            jobs: NewestJob::new("build"),
            watcher: Arc::new(Mutex::new(watcher)),
            events,
        }
    }

    /// Starts a build on `gpu`, which ends with [`BuildEvent::Built`] unless a newer one starts.
    pub fn start(&self, gpu: &Gpu, request: BuildRequest) {
        let gpu = gpu.clone();
        let watcher = Arc::clone(&self.watcher);
        let events = self.events.clone();
        self.jobs.start(move |job| {
            let Some(built) = watch_and_build(job, &gpu, &request, &watcher, &events) else {
                return;
            };
            let outcome = match built {
                Ok(built) => BuildOutcome::Built(built),
                Err(error) => {
                    let fallback = request.build_fallback(&gpu);
                    if fallback.is_none() {
                        std::thread::sleep(ERROR_DELAY);
                    }
                    BuildOutcome::Failed { error, fallback }
                }
            };
            events.send(BuildEvent::Built(job.id, Box::new(outcome)));
        });
    }

    pub fn is_newest(&self, build: JobId) -> bool {
        self.jobs.is_newest(build)
    }

    pub fn cancel(&self) {
        self.jobs.cancel();
    }
}

/// Loads the shader, has its files watched, and builds it. Returns None if a newer build has started meanwhile.
fn watch_and_build(
    job: &Job,
    gpu: &Gpu,
    request: &BuildRequest,
    watcher: &Mutex<Watcher>,
    events: &EventSender<BuildEvent>,
) -> Option<Result<BuiltScene>> {
    let ShaderSource { path, mut load, .. } = request.resolved_source();
    let (loaded, mut files) = Project::load_watched(&path, &load);
    let unsaved: Vec<_> = load.unsaved.keys().map(|path| disk::canonical_path(path)).collect();
    files.retain(|path, _| unsaved.is_empty() || !unsaved.contains(&disk::canonical_path(path)));
    {
        // The check is made under the lock, so that an older build's files never replace a newer build's.
        let watcher = watcher.lock().unwrap_or_else(PoisonError::into_inner);
        if job.is_obsolete() {
            return None;
        }
        watcher.watch(files);
    }
    let project = match loaded {
        Ok(project) => project,
        Err(error) => return Some(Err(error)),
    };

    let mut live_numbers = Vec::new();
    if let Some(previous) = &request.previous
        && let Some(changes) = NumberChanges::between(previous, &project)
    {
        // In a show, even a number has to pass its warm-up draw before the audience sees it.
        if changes.are_live && !request.warms_up {
            let has_edits = !changes.edits.is_empty();
            events.send(BuildEvent::NumbersEdited(job.id, changes.edits));
            if has_edits {
                std::thread::sleep(NUMBER_EDIT_DELAY);
            }
        }
        live_numbers = changes.names_to_keep_live;
    }
    if job.is_obsolete() {
        return None;
    }
    if live_numbers.is_empty() {
        return Some(request.compile(gpu, LoadedText::new(project, &path), false));
    }
    load.settings
        .extend(live_numbers.iter().map(|name| Setting::expose(name)));
    let project = Project::load(&path, &load);
    Some(project.and_then(|project| request.compile(gpu, LoadedText::new(project, &path), true)))
}

/// The difference between a scene and a newer text in which nothing but numbers has changed.
struct NumberChanges {
    /// The new values, under the names that the numbers have in the scene.
    edits: Vec<NumberEdit>,
    /// Whether the scene can show all of the new values without a compile.
    are_live: bool,
    /// The names in the new text of these numbers and of those that were edited before them.
    names_to_keep_live: Vec<String>,
}

impl NumberChanges {
    /// Returns None if anything else has changed too.
    fn between(scene: &Scene, new: &Project) -> Option<Self> {
        let parameters = &scene.project.parameters;
        let mut changes = Self {
            edits: Vec::new(),
            are_live: true,
            names_to_keep_live: Vec::new(),
        };
        let mut names = Vec::new();
        for (before, after) in scene.project.edited_numbers(new)? {
            let index = parameters.iter().position(|known| known.name == before.parameter.name);
            changes.are_live &= index.is_some_and(|index| scene.is_live(index));
            changes.edits.push(NumberEdit {
                parameter: before.parameter.name,
                value: after.parameter.default,
            });
            names.push(after.parameter.name);
        }
        let edited_earlier = parameters.iter().filter(|parameter| !parameter.is_declared());
        names.extend(edited_earlier.map(|parameter| parameter.name.clone()));
        for name in names {
            let kept = &mut changes.names_to_keep_live;
            if kept.len() < MAX_LIVE_NUMBERS && !kept.contains(&name) {
                kept.push(name);
            }
        }
        Some(changes)
    }
}

impl LoadedText {
    /// Returns the project as it was loaded, without a debug view or a wipe.
    pub fn project(&self) -> &Project {
        &self.project
    }

    fn new(project: Project, path: &std::path::Path) -> Self {
        let mut texts = BTreeMap::new();
        for (_, source) in project.sources.iter() {
            if let Origin::Disk(path) = &source.origin {
                texts.insert(path.clone(), source.text.clone());
            }
        }
        // The sources of Shadertoy JSON are its tabs, which cannot be loaded again without the document.
        if shadertoy::is_json_or_zip(path)
            && let Ok(document) = std::fs::read_to_string(path)
        {
            texts.insert(path.to_owned(), document);
        }
        Self { project, texts }
    }
}

impl BuildRequest {
    /// Loads and builds the shader on the calling thread, without watching its files.
    pub fn build(&self, gpu: &Gpu) -> Result<BuiltScene> {
        let ShaderSource { path, load, .. } = self.resolved_source();
        let project = Project::load(&path, &load)?;
        self.compile(gpu, LoadedText::new(project, &path), false)
    }

    /// Builds the fallback, if there is one and it accepts the settings.
    fn build_fallback(&self, gpu: &Gpu) -> Option<BuiltScene> {
        let fallback = self.fallback.as_ref()?;
        let ShaderSource { path, mut load, .. } = self.resolved_source();
        load.unsaved = fallback.texts.clone();
        // Loading still fails if an image is missing. The project as it was then keeps its compiled-in values.
        let project = Project::load(&path, &load).unwrap_or_else(|_| fallback.project.clone());
        let texts = load.unsaved;
        self.compile(gpu, LoadedText { project, texts }, false).ok()
    }

    /// Returns the source with the values to compile in, and with paths that lead where the user meant them to.
    fn resolved_source(&self) -> ShaderSource {
        let mut source = self.source.resolved();
        source.load.settings = self.settings.values.clone();
        source
    }

    fn compile(&self, gpu: &Gpu, text: LoadedText, has_live_numbers: bool) -> Result<BuiltScene> {
        let variant = &self.settings.variant;
        let gpu = gpu.with_compute_preference(variant.prefers_compute);
        let options = SceneOptions {
            live_parameters: variant.has_live_parameters || has_live_numbers,
            ..self.options.clone()
        };
        let build = |mut project: Project| {
            if variant.has_wipe {
                project = project.with_comparison_wipe();
            }
            let reused = self.previous.as_ref().or(self.other_scene.as_ref());
            Scene::rebuild(&gpu, project, &options, reused).map(Scene::with_input_audio)
        };
        let (scene, inspection_error) = match &variant.inspection {
            Some(inspection) => self.build_inspected(&text.project, inspection, build)?,
            None => (build(text.project.clone())?, None),
        };
        if self.warms_up {
            catch_gpu_panic(|| Renderer::warm_up(&scene))?;
        }
        Ok(BuiltScene {
            scene,
            text: Arc::new(text),
            inspection_error,
        })
    }

    /// Builds `project` with an inspection. An edit that breaks the inspection must not cost the picture, so the plain
    /// view is built then, and the inspection's error is returned with it.
    fn build_inspected(
        &self,
        project: &Project,
        inspection: &Inspection,
        build: impl Fn(Project) -> Result<Scene>,
    ) -> Result<(Scene, Option<Error>)> {
        let build_with = |inspection: &Inspection| project.inspect(inspection, false).and_then(&build);
        let followed = self.follow_probe(project, inspection);
        let error = match followed.and_then(|inspection| build_with(&inspection)) {
            Ok(scene) => return Ok((scene, None)),
            Err(error) if *inspection == Inspection::default() => return Err(error),
            Err(error) => error,
        };
        let plain_view = Inspection {
            profiles: inspection.profiles,
            watches: inspection.watches,
            ..Inspection::default()
        };
        let scene = build_with(&plain_view).or_else(|_| build_with(&Inspection::default()))?;
        Ok((scene, Some(error)))
    }

    /// Moves a probe to where an edit has moved its line. A probe that is new was already chosen in the new text.
    fn follow_probe(&self, project: &Project, inspection: &Inspection) -> Result<Inspection> {
        let mut followed = inspection.clone();
        if let View::Probe(line) = &inspection.view
            && let Some(old) = self.previous.as_ref().map(Scene::project)
            && let Some(inspected) = &old.inspected
            && inspected.inspection.view == inspection.view
            && old.find_source_file(&line.file).is_some()
        {
            let Some(moved) = old.track_line(line, project) else {
                return Err(Error::new(format!("the probed statement at {line} is gone")));
            };
            followed.view = View::Probe(moved);
        }
        Ok(followed)
    }
}
