//! What the window says of its own state, in its title and on the picture.

use std::time::Duration;

use super::App;
use crate::diagnostic::printable;
use crate::viewer::player::Player;

/// Wayland does not say that a window is hidden, and only stops asking for its pictures.
pub const UNASKED_TOO_LONG: Duration = Duration::from_secs(1);

impl App {
    pub(super) fn status(&self) -> String {
        let Player { scene, scale, .. } = &self.player;
        if let Some((what, waited)) = self.delay() {
            return format!("{what}, {} s so far; a new save takes over", waited.as_secs());
        } else if self.screen.picture().is_none() && self.faults.error().is_none() {
            return if scene.is_none() { "compiling..." } else { "drawing..." }.into();
        }
        let caption = scene.as_ref().and_then(|scene| self.studio.caption(scene));
        let replay = self
            .player
            .replay_progress()
            .map(|share| format!("replaying {:.0}%", share * 100.0));
        let reduced = (*scale < 1.0).then(|| format!("{:.0}% resolution, to hold the frame rate", scale * 100.0));
        printable(
            &[caption, replay, reduced]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" · "),
        )
    }

    pub(super) fn update_title(&mut self) {
        let is_unasked = self
            .unshown_since
            .is_some_and(|since| since.elapsed() >= UNASKED_TOO_LONG);
        if is_unasked {
            self.player.meter.rest();
        }
        let shader = &self.loader.shader;
        let ([width, height], name) = (
            self.canvas(),
            shader.file_name().unwrap_or(shader.as_os_str()).to_string_lossy(),
        );
        let state = match self.player.meter.rate {
            _ if self.player.is_paused() => format!("paused at {:.3} s", self.player.time()),
            _ if self.is_hidden() || is_unasked || !self.player.is_running() => "0 fps".into(),
            Some(rate) => format!("{rate:.*} fps", usize::from(rate < 10.0)),
            None => "… fps".into(),
        };
        let error = if self.faults.error().is_some() { " - error" } else { "" };
        let recording = if self.captures.recording.is_some() {
            " - recording"
        } else {
            ""
        };
        let compiling = self.delay().map(|(what, _)| format!(" - {what}")).unwrap_or_default();
        let percent = self.player.scale * 100.0;
        let reduced = if percent < 100.0 {
            format!(" at {percent:.0}%")
        } else {
            String::new()
        };
        let place = self
            .playlist
            .as_ref()
            .map(|list| format!(" ({}/{})", list.current + 1, list.entries.len()));
        let place = place.unwrap_or_default();
        let title = format!(
            "{}{place} - {width}x{height}{reduced} - {state}{compiling}{recording}{error} - halfshade",
            printable(&name)
        );
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
