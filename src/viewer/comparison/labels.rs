//! The text that says what a comparison shows: in the title, in the status line, and on the two sides.

use std::time::{Duration, Instant};

use super::{Comparison, Mode, State};
use crate::viewer::active_shader::ActiveShader;

/// How many frames' times make up the figure of a side while it plays.
const TIMED_FRAMES: usize = 30;

/// The label of one side of a comparison.
pub struct SideLabel {
    pub name: String,
    pub frame_time: Option<Duration>,
    /// Whether the picture shows this side's shader.
    pub is_shown: bool,
}

impl Comparison {
    /// Returns the mode and the other shader's name, such as "wipe with old.glsl".
    pub fn describe(&self) -> String {
        let name = &self.name;
        match self.mode {
            _ if self.state == State::OnlyOther => format!("showing {name}"),
            Mode::Wipe => format!("wipe with {name}"),
            Mode::Difference => format!("difference ×{} from {name}", self.gain),
            Mode::OtherAlone => format!("showing {name}"),
            Mode::CurrentAlone => format!("hiding {name}"),
        }
    }

    /// Returns the comparison's part of the status line.
    pub fn status(&self, current: &ActiveShader, now: Instant) -> String {
        let name = &self.name;
        if let Some(progress) = self.replay_progress(current) {
            return format!("replaying {name} {:.0}%", progress * 100.0);
        }
        match self.state {
            State::OnlyCurrent if self.other.shader.error().is_some() => format!("cannot compare with {name}"),
            State::OnlyCurrent if self.other.is_stalled(now) => format!("waiting for the driver to compile {name}"),
            State::OnlyCurrent => format!("compiling {name}..."),
            State::OnlyOther => self.describe(),
            State::Both => format!("{} · F4 next mode", self.describe()),
        }
    }

    /// Returns the labels of the left side, which is the other shader, and of the right side. Returns None unless both
    /// shaders are being drawn.
    pub fn side_labels(&self, current: &ActiveShader) -> Option<[SideLabel; 2]> {
        if self.state != State::Both {
            return None;
        }
        // The earlier frames of a picture at rest may be those of older code.
        let frame_count = if current.shader.is_animating() { TIMED_FRAMES } else { 1 };
        let path = current.shader.path();
        let other = SideLabel {
            name: self.name.clone(),
            frame_time: self.other.studio_data.median_frame_time(frame_count),
            is_shown: self.mode != Mode::CurrentAlone,
        };
        let current = SideLabel {
            name: path
                .file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
                .into_owned(),
            frame_time: current.studio_data.median_frame_time(frame_count),
            is_shown: self.mode != Mode::OtherAlone,
        };
        Some([other, current])
    }
}
