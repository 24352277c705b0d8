//! One open shader: its source, its builds, its time, its input, its parameters and the schedule of its frames.
//!
//! This is plain state. It starts no thread, knows neither winit, egui nor wgpu, and takes the time as an argument. It
//! hands out build requests and frame jobs, and is told how they ended. Changing shader makes a new [`OpenShader`], so
//! nothing can be left over from the last one.
//!
//! `commands` applies what the user asks for, `building` decides when to build, `scheduler` decides when to draw, and
//! `ladder` decides at which quality.

mod building;
mod commands;
mod errors;
mod feedback;
mod fly_camera;
mod input;
mod input_log;
mod ladder;
mod mouse;
mod pacing;
mod parameters;
mod scheduler;
mod source_changes;
mod transport;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

pub use self::building::BuildConditions;
use self::building::Builds;
use self::errors::Errors;
pub use self::errors::Stage;
pub use self::feedback::Feedback;
use self::input::InputState;
use self::input_log::InputRecorder;
pub use self::pacing::{DEFAULT_FPS, FrameRates, Pacer};
pub use self::parameters::ParameterOverrides;
use self::scheduler::FrameScheduler;
pub use self::scheduler::{FrameConditions, FrameOutcome};
use self::transport::Transport;
use super::Options;
use super::builder::ShaderSource;
use crate::diagnostic::Error;
use crate::export::FrameSnapshot;
use crate::export::input_log::InputLog;
use crate::project::inspection::Inspection;
use crate::render::DisplaySettings;
use crate::{Frame, ParameterValues, Scene};

/// Identifies an open shader. Opening the same file again gives another id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShaderId(u64);

impl ShaderId {
    fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// How a shader starts when it is opened.
#[derive(Default)]
pub struct StartState {
    pub time: f64,
    pub is_paused: bool,
    pub parameters: ParameterOverrides,
    pub inspection: Inspection,
    pub display: DisplaySettings,
    /// The screenshot whose frame to go to once the shader is built.
    pub snapshot: Option<FrameSnapshot>,
    /// Whether the first build has to wait for an editor's text.
    pub waits_for_text: bool,
}

pub struct OpenShader {
    id: ShaderId,
    options: Arc<Options>,
    source: ShaderSource,
    builds: Builds,
    /// The last scene that was built successfully.
    scene: Option<Scene>,
    errors: Errors,
    transport: Transport,
    input: InputState,
    input_recorder: InputRecorder,
    parameters: ParameterOverrides,
    /// The values that new frames show, for the parameters that are not at their defaults.
    shown_values: ParameterValues,
    /// The parameter names in OSC messages that were rejected. Each is reported once.
    rejected_names: BTreeSet<String>,
    /// The pass and the debug view that the user has chosen.
    inspection: Inspection,
    display: DisplaySettings,
    /// While a filter is compared with its input, the fraction of the width that shows the input.
    wipe: Option<f32>,
    /// The canvas size that a screenshot of a simulation needs in order to come out the same.
    required_canvas: Option<[u32; 2]>,
    scheduler: FrameScheduler,
}

impl OpenShader {
    pub fn new(options: Arc<Options>, source: ShaderSource, start: StartState) -> Self {
        Self {
            id: ShaderId::unique(),
            source,
            builds: Builds::new(start.snapshot, !start.waits_for_text),
            scene: None,
            errors: Errors::default(),
            transport: Transport::new(start.time, options.fps.unwrap_or(DEFAULT_FPS), start.is_paused),
            input: InputState::new(options.mouse),
            input_recorder: InputRecorder::default(),
            parameters: start.parameters,
            shown_values: ParameterValues::default(),
            rejected_names: BTreeSet::new(),
            inspection: start.inspection,
            display: start.display,
            wipe: None,
            required_canvas: None,
            scheduler: FrameScheduler::default(),
            options,
        }
    }

    pub fn id(&self) -> ShaderId {
        self.id
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn source(&self) -> &ShaderSource {
        &self.source
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    pub fn error(&self) -> Option<&Error> {
        self.errors.current()
    }

    pub fn raise_error(&mut self, stage: Stage, error: Error) {
        self.errors.raise(stage, error);
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    pub fn parameters(&self) -> &ParameterOverrides {
        &self.parameters
    }

    /// Returns the values that a frame of the scene has to set, because they differ from those that are compiled in.
    pub fn live_values(&self) -> ParameterValues {
        match &self.scene {
            Some(scene) => parameters::live_values(&self.shown_values, scene),
            None => ParameterValues::default(),
        }
    }

    pub fn inspection(&self) -> &Inspection {
        &self.inspection
    }

    pub fn display(&self) -> DisplaySettings {
        self.display
    }

    /// Returns whether the picture shows anything other than the shader's own colours.
    pub fn is_inspected(&self) -> bool {
        self.inspection != Inspection::default() || self.display.exposure != 0.0 || self.display.channel.is_some()
    }

    /// Returns how many samples per pixel a picture at rest is refined to, or None if it keeps one. A debug view and a
    /// wipe show single samples, and a recording has no use for more.
    pub fn samples_at_rest(&self) -> Option<u32> {
        if self.is_inspected() || self.wipe.is_some() || self.transport.is_recording() {
            return None;
        }
        self.options.samples
    }

    /// Returns the size of the canvas, unless it follows the window.
    pub fn fixed_canvas(&self) -> Option<[u32; 2]> {
        self.options.size.or(self.required_canvas)
    }

    /// Returns the current time or, during a replay, the time that it is going to.
    pub fn time(&self, now: Instant) -> f64 {
        self.scheduler.seek_time().unwrap_or_else(|| self.transport.time(now))
    }

    pub fn set_recording(&mut self, is_recording: bool, now: Instant) {
        if is_recording != self.transport.is_recording() {
            self.transport.set_recording(is_recording, now);
        }
    }

    /// Returns what it takes to draw a frame again that was drawn with `scene` at `size`.
    pub fn snapshot_of(&self, scene: &Scene, frame: &Frame, size: [u32; 2]) -> FrameSnapshot {
        let project = scene.project();
        let input_log = self.input_recorder.log_up_to(scene, frame);
        let mut parameters = Vec::new();
        for parameter in &project.parameters {
            let live_value = frame.parameters.0.get(&parameter.name);
            let live_value = live_value.and_then(|floats| parameter.value.with_floats(*floats));
            let value = live_value.unwrap_or_else(|| project.parameter_value_at(parameter, frame.time));
            let has_varied = match &input_log {
                InputLog::Frames(frames) => frames[0].parameters.0.contains_key(&parameter.name),
                _ => false,
            };
            if parameter.is_declared() || value != parameter.default || has_varied {
                parameters.push((parameter.name.clone(), value.to_string()));
            }
        }
        let mut snapshot = FrameSnapshot {
            shader: project.name().to_owned(),
            frame: frame.clone(),
            size,
            parameters,
            anchors: project.anchors(),
            input_log,
            uses_compute: Some(scene.uses_compute_path()),
            samples: 1,
        };
        snapshot.keep_only_keys(scene.plan().readable_keys());
        snapshot
    }

    fn keeps_state(&self) -> bool {
        self.scene.as_ref().is_some_and(Scene::keeps_state)
    }
}
