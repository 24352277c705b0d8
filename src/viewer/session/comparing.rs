//! Starts and ends a comparison, and passes its commands and events on.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::{Session, SessionEvent};
use crate::diagnostic::Error;
use crate::viewer::Options;
use crate::viewer::active_shader::{ActiveShader, FrameNews, ShaderEvent};
use crate::viewer::builder::{BuildEvent, BuildOutcome, ShaderSource};
use crate::viewer::comparison::{Comparison, ComparisonCommand, Mode};
use crate::viewer::open_shader::{FrameConditions, OpenShader, ShaderId, StartState};
use crate::viewer::playlist::BlenderEvent;
use crate::viewer::render_thread::RenderEvent;
use crate::viewer::timers::Timers;

impl Session {
    pub fn comparison(&self) -> Option<&Comparison> {
        self.comparison.as_ref()
    }

    /// Returns the error to show over the picture: the current shader's, or else that of the one it is compared with.
    pub fn shown_error(&self) -> Option<&Error> {
        let other_error = self.comparison.as_ref().and_then(Comparison::error);
        self.current.shader.error().or(other_error)
    }

    /// Ends any comparison, and starts the one of `--compare` if the current shader is the first on the command line.
    pub(super) fn compare_as_options_say(&mut self) {
        self.comparison = None;
        self.current.shader.stop_leading();
        let Some(path) = self.options.compare.clone() else {
            return;
        };
        let current_path = self.current.shader.path();
        if current_path != self.options.shaders[0] {
            return;
        }
        let name = match path.file_name() {
            Some(name) if Some(name) != current_path.file_name() => name.to_string_lossy(),
            _ => path.to_string_lossy(),
        };
        let mut source = self.source_of_other(path.clone());
        source.load.pick = None;
        self.compare_with(source, name.into_owned(), Mode::Wipe);
    }

    /// Returns a source for the saved files at `path`, with the current shader's inputs and folders.
    pub(super) fn source_of_other(&self, path: PathBuf) -> ShaderSource {
        let mut source = self.current_source();
        source.path = path;
        source.load.unsaved.clear();
        source.load.filtering.drops_unread_inputs = true;
        source
    }

    /// Returns where the current shader is read from, with any unsaved text and without any values.
    pub(super) fn current_source(&self) -> ShaderSource {
        let request = self.current.shader.build_request(self.build_conditions());
        let mut source = request.resolved_source();
        source.load.settings.clear();
        source
    }

    /// Compares the current shader with `source`. If a comparison is running, its mode stays instead of `mode`.
    pub(super) fn compare_with(&mut self, source: ShaderSource, name: String, mode: Mode) {
        let options = Options {
            keeps_history: false,
            sharp: true,
            samples: None,
            ..Options::clone(&self.options)
        };
        let shader = OpenShader::new(Arc::new(options), source, StartState::default());
        let events = self.events.for_shader(shader.id());
        let other = ActiveShader::new(shader, self.options.timings, events);
        match &mut self.comparison {
            Some(comparison) => comparison.replace_other(other, name),
            None => self.comparison = Some(Comparison::new(other, name, mode)),
        }
        self.attach_gpu_to_comparison();
    }

    pub(super) fn attach_gpu_to_comparison(&mut self) {
        if let (Some(comparison), Some(gpu)) = (&mut self.comparison, &self.gpu) {
            comparison.attach_gpu(&gpu.window_gpu, &self.events.wrapping(SessionEvent::Comparison));
        }
    }

    pub(super) fn execute_on_comparison(&mut self, command: ComparisonCommand) {
        if let Some(comparison) = &mut self.comparison {
            comparison.execute(command);
        }
    }

    /// Starts the comparison's work that is due. Returns the conditions for the current shader's next frame.
    pub(super) fn update_comparison(
        &mut self,
        conditions: FrameConditions,
        timers: &mut Timers,
        now: Instant,
    ) -> FrameConditions {
        let Some(comparison) = &mut self.comparison else {
            return conditions;
        };
        let status = comparison.status(&self.current, now);
        let conditions = comparison.update_frames(&mut self.current, conditions, timers, now);
        self.needs_redraw |= comparison.status(&self.current, now) != status;
        conditions
    }

    pub(super) fn is_compared_with(&self, shader: ShaderId) -> bool {
        let comparison = self.comparison.as_ref();
        comparison.is_some_and(|comparison| comparison.other.shader.id() == shader)
    }

    pub(super) fn on_comparison_event(&mut self, event: BlenderEvent) {
        if let Some(comparison) = &mut self.comparison {
            comparison.on_blender_event(event);
            self.needs_redraw |= comparison.error().is_some() && !self.current.shader.is_animating();
        }
    }

    pub(super) fn on_other_shader_event(&mut self, event: ShaderEvent, now: Instant) {
        let canvas = self.canvas();
        let has_lost_gpu = self.has_lost_gpu();
        let Some(comparison) = &mut self.comparison else { return };
        let other = &mut comparison.other;
        match event {
            ShaderEvent::Build(BuildEvent::FilesChanged(_)) => other.reload(),
            ShaderEvent::Build(BuildEvent::Built(build, outcome)) if other.is_newest_build(build) && !has_lost_gpu => {
                if matches!(*outcome, BuildOutcome::Failed { .. }) {
                    other.build_has_failed();
                }
                other.shader.finish_build(*outcome, canvas, now);
                self.needs_redraw = true;
            }
            ShaderEvent::Render(RenderEvent::Frame(job, event)) => {
                self.needs_redraw |= match other.on_frame_event(job, event, now) {
                    FrameNews::Nothing | FrameNews::Cancelled => false,
                    // While the shaders play, each new picture brings a redraw. The parts of a replay have none.
                    FrameNews::Done { drawn, .. } => drawn.image.is_none() || !self.current.shader.is_animating(),
                    FrameNews::Failed => true,
                };
            }
            // The other shader is always exact and is never read for the studio. Edited numbers wait for their build.
            _ => {}
        }
    }
}
