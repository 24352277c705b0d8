//! Runs the user's commands.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Session;
use crate::diagnostic::Result;
use crate::editor_link::EditorText;
use crate::export::FrameSnapshot;
use crate::viewer::command::{Command, ScreenshotSize, ShaderCommand};
use crate::viewer::comparison::ComparisonCommand;
use crate::viewer::open_shader::Feedback;
use crate::viewer::pasting;
use crate::viewer::tempo::Tempo;
use crate::{Frame, disk, terminal};

impl Session {
    /// Runs a command. Those for the windows are not the session's, and are ignored.
    pub fn execute(&mut self, command: Command, now: Instant) {
        if self.is_quitting {
            return;
        }
        // Input and MIDI controllers come many times a second, and show in the shader's next frame. Only the studio
        // shows a value.
        self.needs_redraw |= match &command {
            Command::Shader(ShaderCommand::Input(_)) | Command::SetTempo(_) => false,
            Command::Shader(ShaderCommand::MoveController(..) | ShaderCommand::SetParameterText { .. }) => {
                self.window.studio.is_shown
            }
            _ => true,
        };
        if let Err(error) = self.try_execute(command, now) {
            self.give_feedback(Feedback::Error(error), now);
        }
    }

    fn try_execute(&mut self, command: Command, now: Instant) -> Result<()> {
        match command {
            Command::Shader(ShaderCommand::ToggleWipe) if self.comparison.is_some() => {
                self.execute_on_comparison(ComparisonCommand::NextMode);
            }
            Command::Shader(command) => {
                let canvas = self.canvas();
                if let (Some(comparison), ShaderCommand::Input(input)) = (&mut self.comparison, &command) {
                    comparison.follow_pointer(*input, canvas);
                }
                if let Some(feedback) = self.current.shader.execute(command, canvas, now) {
                    self.give_feedback(feedback, now);
                }
            }
            Command::Window(_) => {}
            Command::History(command) => self.execute_on_history(command),
            Command::Comparison(command) => self.execute_on_comparison(command),
            Command::OpenFile(path) if disk::extension(&path) == "png" => {
                self.current.shader.go_to_snapshot(FrameSnapshot::read(&path)?)?;
            }
            Command::OpenFile(path) => self.open_file(path, now),
            Command::OpenText(text) => {
                let path = pasting::save(&text, &self.folder.resolve(&self.options.new_files))?;
                terminal::print_written_path(&path);
                self.notify_saved(&path, now);
                self.open_file(path, now);
            }
            Command::FollowEditor(text) => self.follow_editor(text, now),
            Command::Step(direction) => self.step(direction, now),
            Command::Screenshot(size) => {
                self.captures.request_screenshot(size);
                if size == ScreenshotSize::Large {
                    self.notify("drawing a large screenshot...", now);
                }
            }
            Command::ToggleRecording => self.toggle_recording(now),
            Command::ToggleMute => {
                let is_muted = !self.audio.is_muted();
                self.audio.set_muted(is_muted);
                self.notify(if is_muted { "muted" } else { "sound on" }, now);
            }
            Command::Tap(at) => {
                let tempo = self.taps.tap(at, self.beat_at(at), self.tempo);
                self.tempo = Some(tempo);
                self.notify(&format!("{:.1} beats a minute", tempo.beats_per_minute), now);
            }
            Command::SetTempo(tempo) => self.tempo = Some(tempo),
            Command::SetBeatsPerMinute(rate) => self.tempo = Some(Tempo::new(now, self.beat_at(now), rate)),
            Command::Notify(text) => self.notify(&text, now),
            Command::Announce(text) => self.announce(&text, now),
            Command::Quit => self.quit(),
        }
        Ok(())
    }

    pub(super) fn quit(&mut self) {
        self.is_quitting = true;
        self.audio.set_muted(true);
        self.captures.stop_recording();
        self.current.shader.cancel_frame();
    }

    pub(super) fn notify_saved(&mut self, path: &Path, now: Instant) {
        self.notify(&format!("saved {}", path.display()), now);
    }

    fn follow_editor(&mut self, text: EditorText, now: Instant) {
        let path: PathBuf = text.shader.clone();
        if path == self.current.shader.path() {
            self.current.shader.use_editor_text(&text);
            self.current.reload();
            self.editor_text = Some(text);
        } else {
            self.editor_text = Some(text);
            self.open_file(path, now);
        }
    }

    fn beat_at(&self, at: Instant) -> f64 {
        match self.tempo {
            Some(tempo) => tempo.beat_at(at),
            None => Frame::BEATS_PER_SECOND * self.current.shader.time(at),
        }
    }
}
