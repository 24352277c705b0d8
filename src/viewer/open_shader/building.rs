//! Decides when an open shader has to be built, and takes in the scenes that builds make.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Feedback, OpenShader, Stage};
use crate::diagnostic::Error;
use crate::editor_link::EditorText;
use crate::export::FrameSnapshot;
use crate::project::inspection::Inspection;
use crate::viewer::builder::{BuildOutcome, BuildRequest, BuildSettings, BuiltScene, LoadedText, NumberEdit, Variant};
use crate::viewer::timers::{Timer, Timers};
use crate::{Project, Scene};

/// A parameter that has not moved for this long is compiled in, so that the picture is the one that `render` draws.
const PARAMETER_REST: Duration = Duration::from_millis(250);

/// What the rest of the window needs of a build.
#[derive(Clone, Copy, Default)]
pub struct BuildConditions {
    pub is_studio_shown: bool,
    /// Whether a tool of the studio needs each line's share of the work.
    pub profiles: bool,
    /// Whether a tool of the studio needs each line's value at the pinned pixel.
    pub watches: bool,
    /// Whether the compute path is known to be the faster one on this GPU.
    pub prefers_compute: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum BuildState {
    /// No build is running, and none starts until the shader is reloaded.
    Suspended,
    Idle,
    /// The shader has to be built, whether or not a build is running.
    Requested,
    Running {
        since: Instant,
    },
}

pub(super) struct Builds {
    state: BuildState,
    /// The settings of the newest build.
    requested: BuildSettings,
    /// The inspection that the user had chosen when the newest build started.
    requested_inspection: Inspection,
    /// The settings and the text of the last scene.
    last_good: Option<(BuildSettings, Arc<LoadedText>)>,
    /// Why the scene is not inspected as the user asked.
    inspection_error: Option<Error>,
    /// When the parameters will have rested long enough to be compiled in.
    parameters_rest_at: Option<Instant>,
    /// The screenshot whose frame to go to once the next build is done.
    pending_snapshot: Option<FrameSnapshot>,
    /// Whether a screenshot that the user went to was drawn on the compute path.
    snapshot_uses_compute: Option<bool>,
}

impl Builds {
    pub fn new(snapshot: Option<FrameSnapshot>, starts_at_once: bool) -> Self {
        Self {
            state: if starts_at_once {
                BuildState::Requested
            } else {
                BuildState::Suspended
            },
            requested: BuildSettings::default(),
            requested_inspection: Inspection::default(),
            last_good: None,
            inspection_error: None,
            parameters_rest_at: None,
            snapshot_uses_compute: snapshot.as_ref().and_then(|snapshot| snapshot.uses_compute),
            pending_snapshot: snapshot,
        }
    }
}

impl OpenShader {
    /// Asks for a build, because the shader's files may have changed.
    pub fn reload(&mut self) {
        self.builds.state = BuildState::Requested;
    }

    /// Reads the shader from an editor's unsaved text from now on.
    pub fn use_editor_text(&mut self, text: &EditorText) {
        self.source.load.unsaved = text.unsaved.clone();
        self.source.load.include_folders = text.include_folders.clone();
        self.errors.is_quiet = !text.unsaved.is_empty() && !self.options.follows_editor;
        self.reload();
    }

    /// Takes a screenshot's values, and goes to its frame once they are built.
    pub fn go_to_snapshot(&mut self, snapshot: FrameSnapshot) -> Result<(), Error> {
        if self.keeps_state() {
            snapshot.check_replay()?;
        }
        if let Some(scene) = &self.scene {
            snapshot.clone().follow_literals(scene.project())?;
        }
        self.parameters.replace(snapshot.settings());
        self.builds.snapshot_uses_compute = snapshot.uses_compute;
        self.builds.pending_snapshot = Some(snapshot);
        self.reload();
        Ok(())
    }

    /// Lets go of the scene, because its device is being given up. The time goes on, and nothing is built until
    /// [`Self::reload`]. Frames then count from 0 again, so that a simulation sets itself up.
    pub fn drop_scene(&mut self) {
        self.scene = None;
        self.builds.state = BuildState::Suspended;
        self.builds.last_good = None;
        self.scheduler.forget_frames();
    }

    /// Returns when the running build started, if one is running.
    pub fn building_since(&self) -> Option<Instant> {
        match self.builds.state {
            BuildState::Running { since } => Some(since),
            _ => None,
        }
    }

    /// Returns whether a build is running, or has been asked for.
    pub fn has_pending_build(&self) -> bool {
        matches!(self.builds.state, BuildState::Requested | BuildState::Running { .. })
    }

    /// Returns whether a build is running, or will start once the parameters have rested.
    pub(super) fn expects_build(&self) -> bool {
        self.building_since().is_some() || self.builds.parameters_rest_at.is_some()
    }

    /// Returns the text that the scene was built from.
    pub fn loaded_text(&self) -> Option<&Arc<LoadedText>> {
        self.builds.last_good.as_ref().map(|(_, text)| text)
    }

    /// Returns whether a new scene is drawn once, unseen, before it replaces the old one. A show needs that.
    pub fn warms_up_builds(&self) -> bool {
        self.options.show
    }

    pub fn inspection_error(&self) -> Option<&Error> {
        self.builds.inspection_error.as_ref()
    }

    /// Returns the build to start now, if one is needed. It replaces any build that is running.
    pub fn next_build(
        &mut self,
        conditions: BuildConditions,
        timers: &mut Timers,
        now: Instant,
    ) -> Option<BuildRequest> {
        match self.builds.parameters_rest_at {
            Some(at) if at > now => timers.set(Timer::ParameterRest, at),
            _ => self.builds.parameters_rest_at = None,
        }
        if !conditions.is_studio_shown {
            self.parameters.learn_target = None;
        }
        let has_other_variant = || self.scene.is_some() && self.variant(conditions) != self.builds.requested.variant;
        let is_needed = match self.builds.state {
            BuildState::Suspended => false,
            BuildState::Requested => true,
            // A slider that compiles waits for each build, or a long drag would show nothing until it ends.
            BuildState::Running { .. } => has_other_variant(),
            BuildState::Idle => has_other_variant() || self.has_values_to_compile(),
        };
        if !is_needed {
            return None;
        }
        let request = self.build_request(conditions);
        self.builds.state = BuildState::Running { since: now };
        self.builds.requested = request.settings.clone();
        self.builds.requested_inspection = self.inspection.clone();
        Some(request)
    }

    /// Returns the request for a build of the shader as it stands.
    pub fn build_request(&self, conditions: BuildConditions) -> BuildRequest {
        let settings = BuildSettings {
            values: self.parameters.settings(),
            variant: self.variant(conditions),
        };
        // If the files are broken, the last good version is built again only if that would change it.
        let fallback = match &self.builds.last_good {
            Some((last_settings, text)) if *last_settings != settings => Some(Arc::clone(text)),
            _ => None,
        };
        BuildRequest {
            source: self.source.clone(),
            settings,
            options: self.options.scene.clone(),
            warms_up: self.warms_up_builds(),
            previous: self.scene.clone(),
            other_scene: None,
            fallback,
        }
    }

    fn variant(&self, conditions: BuildConditions) -> Variant {
        let inspection = Inspection {
            profiles: conditions.profiles,
            watches: conditions.watches,
            ..self.inspection.clone()
        };
        Variant {
            inspection: (conditions.is_studio_shown || self.is_inspected()).then_some(inspection),
            has_live_parameters: conditions.is_studio_shown || self.options.has_remote(),
            has_wipe: self.wipe.is_some(),
            prefers_compute: self.builds.snapshot_uses_compute.unwrap_or(conditions.prefers_compute),
        }
    }

    /// Returns whether a value needs a build that the newest build did not have: one that the code needs as a constant,
    /// or one that has come to rest.
    fn has_values_to_compile(&self) -> bool {
        let Some(scene) = &self.scene else { return false };
        // In a live performance, parameters never stop changing for long, and a compile could cost frames.
        let is_performing = self.options.show || self.options.has_remote();
        let are_at_rest = self.builds.parameters_rest_at.is_none() && !is_performing;
        let has_changes = self.parameters.needs_build(scene) || (are_at_rest && !self.live_values().0.is_empty());
        has_changes && self.parameters.settings() != self.builds.requested.values
    }

    /// Shows numbers that were edited in the text, until the scene of that text is built.
    pub fn show_edits(&mut self, edits: Vec<NumberEdit>, now: Instant) {
        if self.parameters.set_edits(edits) {
            self.scheduler.on_code_changed();
            self.update_shown_values(now);
        }
    }

    /// Takes in the outcome of the newest build. `canvas` is the size that the next frame will have.
    pub fn finish_build(&mut self, outcome: BuildOutcome, canvas: [u32; 2], now: Instant) -> Option<Feedback> {
        if self.building_since().is_some() {
            self.builds.state = BuildState::Idle;
        }
        match outcome {
            BuildOutcome::Built(built) => {
                self.errors.print_new_warnings(&built.scene);
                self.errors.clear(Stage::Build, &self.source.path);
                self.errors.clear(Stage::Audio, &self.source.path);
                self.set_scene(built, now);
            }
            BuildOutcome::Failed { error, fallback } => {
                self.errors.raise(Stage::Build, error);
                self.set_scene(fallback?, now);
            }
        }
        // A screenshot that was chosen since this build started needs the next build's values.
        if self.builds.state == BuildState::Requested {
            return None;
        }
        let snapshot = self.builds.pending_snapshot.take()?;
        self.arrive_at(snapshot, canvas, now)
    }

    fn set_scene(&mut self, built: BuiltScene, now: Instant) {
        let project = built.scene.project();
        // The build may have moved a probe or given it up, but the user may also have chosen another view since.
        if self.inspection == self.builds.requested_inspection {
            let inspected = project.inspected.as_ref();
            let built_inspection = inspected.map(|inspected| inspected.inspection.clone());
            self.inspection = Inspection {
                profiles: false,
                watches: false,
                ..built_inspection.unwrap_or_default()
            };
            self.builds.inspection_error = built.inspection_error;
            if let Some(requested) = &mut self.builds.requested.variant.inspection {
                *requested = Inspection {
                    profiles: requested.profiles,
                    watches: requested.watches,
                    ..self.inspection.clone()
                };
            }
        }
        self.builds.last_good = Some((self.builds.requested.clone(), built.text));

        let old_scene = self.scene.clone();
        let mut looks_the_same = false;
        if let Some(old) = &old_scene {
            let has_changed = self.note_changes(old.project(), &built.scene);
            looks_the_same = !has_changed && shown_view(old.project()) == shown_view(project);
        }
        self.parameters
            .follow_literals(old_scene.as_ref().map(Scene::project), project);
        self.parameters.adopt(project);
        self.input.camera.adopt(project);
        self.transport.scene_is_ready(now);
        self.shown_values = self.parameters.shown_values(&built.scene);
        self.scene = Some(built.scene);
        self.scheduler.on_scene_changed(looks_the_same);
    }

    /// Notes how a new scene differs from the project before it, as far as that matters to state. Returns whether it
    /// has code or values that the last frames did not show.
    fn note_changes(&mut self, old: &Project, scene: &Scene) -> bool {
        let is_same_code = match old.edited_numbers(scene.project()) {
            Some(edits) => edits
                .iter()
                .all(|(before, _)| self.parameters.shows_edit_of(&before.parameter)),
            None => false,
        };
        if !is_same_code {
            self.scheduler.on_code_changed();
        }
        let live_values = self.live_values();
        let mut has_new_constant = false;
        for (index, parameter) in scene.project.parameters.iter().enumerate() {
            let old_parameter = old.parameters.iter().find(|old| old.name == parameter.name);
            let has_changed = old_parameter.is_some_and(|old| old.value != parameter.value);
            if has_changed && !scene.is_live(index) && !live_values.0.contains_key(&parameter.name) {
                let reason = "a parameter that has to be constant changed on the way";
                self.input_recorder.invalidate(reason);
                has_new_constant = true;
            }
        }
        !is_same_code || has_new_constant
    }

    /// Pauses at a screenshot's frame, now that the scene has its values.
    fn arrive_at(&mut self, snapshot: FrameSnapshot, canvas: [u32; 2], now: Instant) -> Option<Feedback> {
        let project = self.scene.as_ref()?.project();
        let notice = if snapshot.shader == project.name() {
            snapshot.unanchored_literals_warning(project)
        } else {
            Some(format!("that picture is of \"{}\"", snapshot.shader))
        };
        let snapshot = match snapshot.follow_literals(project) {
            Ok(followed) => followed,
            Err(error) => return Some(Feedback::Error(error)),
        };
        let mut canvas = canvas;
        if self.keeps_state() {
            if let Err(error) = snapshot.check_replay() {
                return Some(Feedback::Error(error));
            }
            // A simulation comes out differently on another canvas. A recording keeps its own size all the same.
            self.required_canvas = Some(snapshot.size);
            if !self.transport.is_recording() {
                canvas = self.fixed_canvas().unwrap_or(canvas);
            }
        }
        self.seek_to_snapshot(&snapshot.resized(canvas), now);
        notice.map(Feedback::Notice)
    }

    /// Makes the next frames show the parameters' current values.
    pub(super) fn update_shown_values(&mut self, now: Instant) {
        let Some(scene) = &self.scene else { return };
        let values = self.parameters.shown_values(scene);
        if values == self.shown_values {
            return;
        }
        self.shown_values = values;
        self.builds.parameters_rest_at = Some(now + PARAMETER_REST);
        let has_event = !self.parameters.triggered_events(scene.project()).is_empty();
        self.scheduler.on_values_changed(has_event);
    }
}

/// Returns the part of a project's inspection that decides what its picture shows.
fn shown_view(project: &Project) -> Inspection {
    match &project.inspected {
        Some(inspected) => Inspection {
            profiles: false,
            watches: false,
            ..inspected.inspection.clone()
        },
        None => Inspection::default(),
    }
}
