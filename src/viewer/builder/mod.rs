//! Loads and builds a shader off the event thread, and watches the files that it was read from.
//!
//! Start at [`Builder::start`]. `loaded_text` is what a build keeps of its input, and `number_changes` recognises the
//! edits that need no compile.

mod loaded_text;
mod number_changes;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use self::loaded_text::LoadedText;
use self::number_changes::NumberChanges;
use super::event_sender::EventSender;
use super::jobs::{Job, JobId, NewestJob};
use super::watcher::Watcher;
use super::working_folder::WorkingFolder;
use crate::diagnostic::{Error, Result};
use crate::formats::{gallery_name, is_stock_name};
use crate::history::Snapshot;
use crate::project::inspection::{Inspection, View};
use crate::project::parameters::Value;
use crate::render::catch_gpu_panic;
use crate::syntax::files::Dependencies;
use crate::{Gpu, LoadOptions, Project, Renderer, Scene, SceneOptions, Setting, disk};

/// An editor may be half-way through a save, so an error is reported only after this long without another change.
const ERROR_DELAY: Duration = Duration::from_millis(80);
/// Edited numbers show without a compile, so the exact compile waits this long for the next edit.
const NUMBER_EDIT_DELAY: Duration = Duration::from_millis(250);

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
    /// A build has loaded saved files. Unless `is_compiled`, a newer build took over before they were compiled.
    Saved {
        snapshot: Box<Snapshot>,
        is_compiled: bool,
    },
    Built(JobId, Box<BuildOutcome>),
}

/// Builds one open shader. The newest build wins.
pub struct Builder {
    jobs: NewestJob,
    shared: Arc<Shared>,
}

/// What all builds of one shader use.
struct Shared {
    watcher: Mutex<Watcher>,
    takes_snapshots: bool,
    events: EventSender<BuildEvent>,
}

impl Shared {
    /// Has `files` watched, unless `job` is obsolete. Returns whether they are.
    fn watch(&self, job: &Job, files: Dependencies) -> bool {
        // The check is made under the lock, so that an older build's files never replace a newer build's.
        let watcher = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        if job.is_obsolete() {
            return false;
        }
        watcher.watch(files);
        true
    }
}

impl Builder {
    /// Returns a builder that has built nothing yet. With `takes_snapshots`, it reports saved files for the history.
    pub fn new(takes_snapshots: bool, events: EventSender<BuildEvent>) -> Self {
        let watcher_events = events.clone();
        let watcher = Watcher::start(move |seen_at| watcher_events.send(BuildEvent::FilesChanged(seen_at)));
        Self {
            jobs: NewestJob::new("build"),
            shared: Arc::new(Shared {
                watcher: Mutex::new(watcher),
                takes_snapshots,
                events,
            }),
        }
    }

    /// Starts a build on `gpu`, which ends with [`BuildEvent::Built`] unless a newer one starts.
    pub fn start(&self, gpu: &Gpu, request: BuildRequest) {
        let gpu = gpu.clone();
        let shared = Arc::clone(&self.shared);
        self.jobs.start(move |job| {
            let Some(built) = watch_and_build(job, &gpu, &request, &shared) else {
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
            shared.events.send(BuildEvent::Built(job.id, Box::new(outcome)));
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
fn watch_and_build(job: &Job, gpu: &Gpu, request: &BuildRequest, shared: &Shared) -> Option<Result<BuiltScene>> {
    let source = request.resolved_source();
    let (loaded, mut files) = Project::load_watched(&source.path, &source.load);
    // The files are read before the compile, during which the next save may replace them.
    let snapshot = match &loaded {
        Ok(project) if shared.takes_snapshots => Snapshot::take(&source.path, &source.load, project, &files),
        _ => None,
    };
    // A file that an editor's text hides cannot change the picture, but its save belongs in the history.
    let unsaved: Vec<_> = source
        .load
        .unsaved
        .keys()
        .map(|path| disk::canonical_path(path))
        .collect();
    let is_hidden = |path: &Path| !unsaved.is_empty() && unsaved.contains(&disk::canonical_path(path));
    files.retain(|path, _| !is_hidden(path) || (shared.takes_snapshots && path.is_file()));

    let digest = snapshot.as_ref().map(Snapshot::digest);
    let built = match loaded {
        _ if !shared.watch(job, files) => None,
        Ok(project) => build_loaded(
            job,
            gpu,
            request,
            LoadedText::new(project, &source.path, digest),
            &shared.events,
        ),
        Err(error) => Some(Err(error)),
    };
    if let Some(snapshot) = snapshot
        && !matches!(built, Some(Err(_)))
    {
        shared.events.send(BuildEvent::Saved {
            snapshot: Box::new(snapshot),
            is_compiled: built.is_some(),
        });
    }
    built
}

/// Builds a text that has just been loaded. Returns None if a newer build starts before the compile does.
fn build_loaded(
    job: &Job,
    gpu: &Gpu,
    request: &BuildRequest,
    text: LoadedText,
    events: &EventSender<BuildEvent>,
) -> Option<Result<BuiltScene>> {
    let mut live_numbers = Vec::new();
    if let Some(previous) = &request.previous
        && let Some(changes) = NumberChanges::between(previous, &text.project)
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
        return Some(request.compile(gpu, text, false));
    }
    let ShaderSource { path, mut load, .. } = request.resolved_source();
    load.settings
        .extend(live_numbers.iter().map(|name| Setting::expose(name)));
    let project = Project::load(&path, &load);
    Some(project.and_then(|project| request.compile(gpu, LoadedText::new(project, &path, text.digest), true)))
}

impl BuildRequest {
    /// Loads and builds the shader on the calling thread, without watching its files.
    pub fn build(&self, gpu: &Gpu) -> Result<BuiltScene> {
        let ShaderSource { path, load, .. } = self.resolved_source();
        let project = Project::load(&path, &load)?;
        self.compile(gpu, LoadedText::new(project, &path, None), false)
    }

    /// Builds the fallback, if there is one and it accepts the settings.
    fn build_fallback(&self, gpu: &Gpu) -> Option<BuiltScene> {
        let fallback = self.fallback.as_ref()?;
        let ShaderSource { path, mut load, .. } = self.resolved_source();
        load.unsaved = fallback.texts.clone();
        // Loading still fails if an image is missing. The project as it was then keeps its compiled-in values.
        let project = Project::load(&path, &load).unwrap_or_else(|_| fallback.project.clone());
        let text = LoadedText {
            project,
            texts: load.unsaved,
            digest: None,
        };
        self.compile(gpu, text, false).ok()
    }

    /// Returns the source with the values to compile in, and with paths that lead where the user meant them to.
    pub fn resolved_source(&self) -> ShaderSource {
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
