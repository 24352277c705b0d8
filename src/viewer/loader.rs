//! Loads and builds the shader off the event thread. The newest build wins, and never waits for an older one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::rehearsal::rehearse;
use super::watcher::Watcher;
use super::working_folder::WorkingFolder;
use super::{Event, EventSender, Options};
use crate::diagnostic::{Error, Result};
use crate::formats::gallery_name;
use crate::project::inspection::{Inspection, View};
use crate::{Gpu, LoadOptions, Project, Scene, SceneOptions, Setting, disk};

/// An editor may be halfway through a save. An error waits this long, in case the rest of the file follows.
const GRACE: Duration = Duration::from_millis(80);
/// A driver's compile cannot be stopped. With this many still running, a new build first lets a storm of saves pass.
const CROWD: usize = 3;

/// Edited numbers show with no compile, so the exact one waits this long for the next edit.
const REST: Duration = Duration::from_millis(250);
/// How many numbers stay ready for further edits.
const MOST_READY: usize = 24;

/// What the studio asks of a build.
#[derive(Clone, Default)]
pub struct BuildRequest {
    pub settings: Vec<Setting>,
    pub inspection: Option<Inspection>,
    pub live_parameters: bool,
    pub compares: bool,
    /// A scene whose first frame fails is then a build that fails.
    pub rehearses: bool,
}

pub struct Built {
    pub scene: Scene,
    /// Why the scene is not inspected as it was ordered.
    pub trouble: Option<Error>,
}

pub struct Loader {
    pub shader: PathBuf,
    /// That of the newest build.
    pub order: BuildRequest,
    pub folder: WorkingFolder,
    load: LoadOptions,
    shared: Arc<Shared>,
}

struct Shared {
    scene: SceneOptions,
    mailbox: EventSender,
    watcher: Mutex<Watcher>,
    newest: AtomicU64,
    running: AtomicUsize,
}

impl Loader {
    pub fn new(options: &Options, mailbox: EventSender) -> Self {
        let on_change = mailbox.clone();
        let watcher = Mutex::new(Watcher::start(move |seen| on_change.post(Event::FilesChanged(seen))));
        let shared = Shared {
            scene: options.scene.clone(),
            mailbox,
            watcher,
            newest: 0.into(),
            running: 0.into(),
        };
        Self {
            shader: options.shader.clone(),
            order: BuildRequest::default(),
            folder: WorkingFolder::current(),
            load: options.load.clone(),
            shared: Arc::new(shared),
        }
    }

    /// Makes the next build one of another shader.
    pub fn switch_to(&mut self, shader: PathBuf, load: LoadOptions) {
        (self.shader, self.load) = (shader, load);
    }

    pub fn is_newest(&self, build: u64) -> bool {
        self.shared.is_newest(build)
    }

    /// Makes every build in progress an old one.
    pub fn cancel(&self) {
        self.shared.newest.fetch_add(1, Ordering::SeqCst);
    }

    /// Starts a build, which takes what it can from `previous` and ends in [`Event::Built`] unless a newer one starts.
    pub fn build(&mut self, gpu: &Gpu, order: BuildRequest, previous: Option<&Scene>) {
        self.order = order.clone();
        let build = self.shared.newest.fetch_add(1, Ordering::SeqCst) + 1;
        let (shared, folder, shader) = (Arc::clone(&self.shared), self.folder.clone(), self.shader.clone());
        let mut load = LoadOptions {
            settings: order.settings.clone(),
            ..self.load.clone()
        };
        let (gpu, previous) = (gpu.clone(), previous.cloned());
        let work = move || {
            if shared.running.load(Ordering::SeqCst) >= CROWD {
                std::thread::sleep(GRACE);
            }
            let shader = reach(&folder, &shader, &mut load);
            let (mut project, mut files) = Project::load_watched(&shader, &load);
            files.retain(|path, _| {
                !load
                    .unsaved
                    .keys()
                    .any(|unsaved| disk::identity(unsaved) == disk::identity(path))
            });
            // Under the lock, so that an older build's files never replace a newer one's.
            let watcher = shared.watcher.lock().unwrap_or_else(PoisonError::into_inner);
            if !shared.is_newest(build) {
                return;
            }
            watcher.watch(files);
            drop(watcher);
            let ready = previous
                .as_ref()
                .zip(project.as_ref().ok())
                .map(|(old, new)| shared.follow_numbers(build, old, new))
                .unwrap_or_default();
            if !shared.is_newest(build) {
                return;
            } else if !ready.is_empty() {
                load.settings.extend(ready.iter().map(|name| Setting::opening(name)));
                project = Project::load(&shader, &load);
            }
            shared.running.fetch_add(1, Ordering::SeqCst);
            let order = BuildRequest {
                live_parameters: order.live_parameters || !ready.is_empty(),
                ..order
            };
            let outcome = project.and_then(|project| shared.compile(&gpu, project, order, previous.as_ref()));
            shared.running.fetch_sub(1, Ordering::SeqCst);
            if outcome.is_err() {
                std::thread::sleep(GRACE);
            }
            shared.mailbox.post(Event::Built {
                build,
                outcome: Box::new(outcome),
            });
        };
        std::thread::spawn(work);
    }

    /// The work of building a shader that is not shown yet, for another thread. Its files are not watched.
    pub fn build_other(
        &self,
        shader: PathBuf,
        load: LoadOptions,
        order: BuildRequest,
        playing: Option<Scene>,
    ) -> impl FnOnce(&Gpu) -> Result<Built> + Send + use<> {
        let (shared, folder) = (Arc::clone(&self.shared), self.folder.clone());
        move |gpu| {
            let mut load = LoadOptions {
                settings: order.settings.clone(),
                ..load
            };
            let project = Project::load(reach(&folder, &shader, &mut load), &load)?;
            // The two then share the microphone, and the camera, which opens only once.
            shared.compile(
                gpu,
                project,
                order,
                playing.filter(|scene| scene.gpu().device == gpu.device).as_ref(),
            )
        }
    }
}

/// Makes the paths in `load` lead where the user meant, and returns the shader's.
fn reach(folder: &WorkingFolder, shader: &Path, load: &mut LoadOptions) -> PathBuf {
    for path in load
        .textures
        .iter_mut()
        .chain(&mut load.include_folders)
        .chain(&mut load.media_folders)
    {
        *path = folder.reach(path);
    }
    if gallery_name(shader).is_some() {
        shader.to_owned()
    } else {
        folder.reach(shader)
    }
}

/// A probe follows its line. An edit that removes the line must not cost the picture, so an inspection that fails gives
/// way to the plain one.
fn inspected(
    project: Project,
    inspection: Option<Inspection>,
    previous: Option<&Scene>,
    build: impl Fn(Project) -> Result<Scene>,
) -> Result<Built> {
    let Some(inspection) = inspection else {
        return Ok(Built {
            scene: build(project)?,
            trouble: None,
        });
    };
    let with = |inspection: &Inspection| project.inspect(inspection, false).and_then(&build);
    // A probe that is new was chosen in the new text.
    let had_it = |old: &Project| {
        old.inspected
            .as_ref()
            .is_some_and(|old| old.inspection.view == inspection.view)
    };
    let followed = match (&inspection.view, previous.map(Scene::project)) {
        (View::Probe(line), Some(old)) if had_it(old) && old.file_named(&line.file).is_some() => {
            let line = old
                .follow(line, &project)
                .ok_or_else(|| Error::new(format!("the probed statement at {line} is gone")));
            line.map(|line| Inspection {
                view: View::Probe(line),
                ..inspection.clone()
            })
        }
        _ => Ok(inspection.clone()),
    };
    match followed.and_then(|inspection| with(&inspection)) {
        Err(trouble) if inspection != Inspection::default() => {
            let plain = Inspection {
                profiles: inspection.profiles,
                watches: inspection.watches,
                ..Inspection::default()
            };
            Ok(Built {
                scene: with(&plain).or_else(|_| with(&Inspection::default()))?,
                trouble: Some(trouble),
            })
        }
        outcome => Ok(Built {
            scene: outcome?,
            trouble: None,
        }),
    }
}

impl Shared {
    fn compile(&self, gpu: &Gpu, project: Project, order: BuildRequest, previous: Option<&Scene>) -> Result<Built> {
        let options = SceneOptions {
            live_parameters: order.live_parameters,
            ..self.scene.clone()
        };
        let rebuild = |project: Project| {
            let project = if order.compares {
                project.beside_its_input()
            } else {
                project
            };
            Scene::rebuild(gpu, project, &options, previous).map(Scene::with_input_audio)
        };
        let built = inspected(project, order.inspection, previous, rebuild)?;
        if order.rehearses {
            rehearse(&built.scene)?;
        }
        Ok(built)
    }
    /// Where only numbers have been edited, returns the names of those to make live, and shows at once those that are.
    fn follow_numbers(&self, build: u64, old: &Scene, new: &Project) -> Vec<String> {
        let Some(edited) = old.project.edited_numbers(new) else {
            return Vec::new();
        };
        let is_live = |name: &String| {
            old.project
                .parameters
                .iter()
                .position(|one| one.name == *name)
                .is_some_and(|index| old.is_live(index))
        };
        if edited.iter().all(|(before, _)| is_live(&before.parameter.name)) {
            let edits = edited
                .iter()
                .map(|(before, after)| (before.parameter.name.clone(), after.parameter.default.clone()));
            self.mailbox.post(Event::NumbersEdited {
                build,
                edits: edits.collect(),
            });
            std::thread::sleep(if edited.is_empty() { Duration::ZERO } else { REST });
        }
        let earlier = old.project.parameters.iter().filter(|one| !one.is_declared());
        let mut names: Vec<String> = Vec::new();
        for parameter in edited.iter().map(|(_, after)| &after.parameter).chain(earlier) {
            if names.len() < MOST_READY && !names.contains(&parameter.name) {
                names.push(parameter.name.clone());
            }
        }
        names
    }
    fn is_newest(&self, build: u64) -> bool {
        self.newest.load(Ordering::SeqCst) == build
    }
}
