//! Applies the user's commands to an open shader.

use std::time::Instant;

use super::input::reads_camera;
use super::{Feedback, OpenShader};
use crate::diagnostic::{Result, unknown_name_message};
use crate::export::in_place;
use crate::plan::measurements::format_short_number;
use crate::syntax::file_system::DiskFileSystem;
use crate::viewer::command::{Input, ShaderCommand};

/// How many different names are reported as rejected. A flood of wrong names must not fill the terminal or the memory.
const MAX_REJECTED_NAMES: usize = 32;

impl OpenShader {
    /// Applies a command. `canvas` is the size that the next frame will have.
    pub fn execute(&mut self, command: ShaderCommand, canvas: [u32; 2], now: Instant) -> Option<Feedback> {
        match command {
            ShaderCommand::Input(input) => return self.apply_input(input, canvas, now),
            ShaderCommand::TogglePause => self.set_paused(!self.transport.is_paused(), now),
            ShaderCommand::SetPaused(is_paused) => self.set_paused(is_paused, now),
            ShaderCommand::PauseAt(time) => self.pause_at(time, now),
            ShaderCommand::Restart => {
                self.restart(now);
                if self.scene.is_none() {
                    self.reload();
                }
            }
            ShaderCommand::Seek(time) => self.seek(time, now),
            ShaderCommand::StepFrames(frames) => self.step_frames(frames, now),
            ShaderCommand::SetSpeed(speed) => self.transport.set_speed(speed, now),
            ShaderCommand::SetLoop(range) => self.transport.loop_range = range,
            ShaderCommand::SetParameter(parameter, value) => {
                self.parameters.set(&parameter, value);
                self.update_shown_values(now);
            }
            ShaderCommand::SetParameterText { name, text } => return self.set_parameter_text(name, &text, now),
            ShaderCommand::MoveController(binding, position) => {
                self.parameters
                    .move_controller(self.scene.as_ref()?.project(), binding, position);
                self.update_shown_values(now);
            }
            ShaderCommand::LearnMidiBinding(target) => self.parameters.learn_target = target,
            ShaderCommand::ResetParameters => {
                self.parameters.reset();
                self.input.camera.go_home();
                self.update_shown_values(now);
            }
            ShaderCommand::WriteParameters => return Some(self.write_into_source().unwrap_or_else(Feedback::Error)),
            ShaderCommand::Inspect(inspection) => self.inspection = inspection,
            ShaderCommand::SetDisplay(display) => {
                self.display = display;
                self.scheduler.request_redo();
            }
            ShaderCommand::ToggleWipe => return self.toggle_wipe(),
        }
        None
    }

    /// Writes the parameters' values and the flown camera into the shader's files on the disk.
    fn write_into_source(&self) -> Result<Feedback> {
        let changes = self.source_changes(&DiskFileSystem)?;
        in_place::overwrite_all(&changes.files)?;
        Ok(changes.feedback())
    }

    fn apply_input(&mut self, input: Input, canvas: [u32; 2], now: Instant) -> Option<Feedback> {
        let has_camera = self.scene.as_ref().is_some_and(reads_camera);
        self.input.apply(input, has_camera, now);
        match input {
            Input::PointerMoved { .. } if self.wipe.is_some() => {
                self.wipe = Some(input.wipe_position(canvas)?);
                self.scheduler.request_redo();
                None
            }
            Input::Scrolled { .. } if has_camera => {
                let speed = format_short_number(self.input.camera.speed);
                Some(Feedback::Notice(format!("flying at {speed} units a second")))
            }
            _ => None,
        }
    }

    /// Sets a parameter for OSC. Only a declared one can be set, because any other name could be that of a file.
    fn set_parameter_text(&mut self, name: String, text: &str, now: Instant) -> Option<Feedback> {
        let parameters = &self.scene.as_ref()?.project.parameters;
        let declared = parameters.iter().filter(|parameter| parameter.is_declared());
        let reason = match declared.clone().find(|parameter| parameter.name == name) {
            Some(parameter) => match self.parameters.value(parameter).parse_rounding(text) {
                Some(value) => {
                    self.parameters.set(parameter, value);
                    self.update_shown_values(now);
                    return None;
                }
                None => format!("it takes {}", parameter.default.describe_type()),
            },
            None => unknown_name_message("parameter", &name, declared.map(|parameter| parameter.name.as_str())),
        };
        let message = format!("ignoring /set/{name}: {reason}");
        let is_new = self.rejected_names.len() < MAX_REJECTED_NAMES && self.rejected_names.insert(name);
        is_new.then_some(Feedback::Announcement(message))
    }

    fn toggle_wipe(&mut self) -> Option<Feedback> {
        let has_input = |scene: &crate::Scene| scene.project.filter_state.original.is_some();
        if self.wipe.is_some() {
            self.wipe = None;
        } else if self.scene.as_ref().is_some_and(has_input) {
            self.wipe = Some(0.5);
        } else {
            let notice = "there is nothing to compare with; give the shader an --input";
            return Some(Feedback::Notice(notice.into()));
        }
        None
    }
}
