//! Screenshots and recordings.

use std::path::PathBuf;
use std::time::Instant;

use super::App;
use crate::diagnostic::Result;
use crate::viewer::painter::{Recording, Screenshot};

impl App {
    /// Asks for the screenshots that are wanted. They are of the last frame that was asked for.
    pub(super) fn take_screenshots(&mut self) {
        for is_large in std::mem::take(&mut self.screenshots_wanted) {
            let parameters =
                self.player.scene.iter().flat_map(|scene| self.studio.tuning.pairs(scene.project())).collect();
            self.painter.screenshot(Screenshot { is_large, parameters });
        }
    }

    pub(super) fn toggle_recording(&mut self) {
        if self.recording.is_some() {
            self.overlay.notify("finishing the recording...");
            return self.stop_recording();
        }
        let Some(scene) = &self.player.scene else { return self.overlay.notify("there is no picture to record yet") };
        // Video needs even sides, and a film cannot follow the window.
        let size = self.canvas().map(|side| (side & !1).max(2));
        self.player.clock.set_stepping(true, Instant::now());
        let (shader, time, fps) = (scene.project().name().to_owned(), self.player.time(), self.options.fps);
        self.recording = Some(size);
        self.starting_recording = Some(Recording { format: self.options.record_as, shader, time, size, fps });
    }

    pub(super) fn stop_recording(&mut self) {
        (self.recording, self.starting_recording) = (None, None);
        self.painter.record(None);
        self.player.clock.set_stepping(false, Instant::now());
    }

    pub(super) fn on_saved(&mut self, outcome: Result<PathBuf>) {
        self.overlay.notify(outcome.map_or_else(|error| error.to_string(), |path| format!("saved {}", path.display())));
    }
}
