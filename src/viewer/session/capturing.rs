//! Decides which frames become screenshots, and starts and stops recordings.

use std::time::Instant;

use super::Session;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::viewer::active_shader::ActiveShader;
use crate::viewer::capture::{RecordingSettings, Screenshot};
use crate::viewer::command::ScreenshotSize;
use crate::viewer::open_shader::Feedback;
use crate::viewer::playlist::Transition;
use crate::viewer::render_thread::DrawnFrame;

/// Returns the shader that screenshots and recordings show: the current one, or the outgoing one while the current has
/// no picture yet.
fn captured<'a>(current: &'a ActiveShader, transition: &'a Transition) -> &'a ActiveShader {
    match transition.outgoing() {
        Some(outgoing) if current.drawn().is_none() => outgoing,
        _ => current,
    }
}

impl Session {
    pub(super) fn captured_shader(&self) -> &ActiveShader {
        captured(&self.current, &self.transition)
    }

    /// Saves the screenshots that were waiting for the frame that has just ended.
    pub(super) fn save_screenshots_of_frame(&mut self, now: Instant) {
        let active = captured(&self.current, &self.transition);
        let folder = || self.folder.resolve(&self.options.shots);
        if let Err(error) = self
            .captures
            .frame_has_ended(|size| screenshot_of(active, size), folder)
        {
            self.give_feedback(Feedback::Error(error), now);
        }
    }

    /// Saves all pending screenshots from the current image.
    pub(super) fn save_screenshots_now(&mut self, now: Instant) {
        self.captures.frame_has_started();
        self.save_screenshots_of_frame(now);
    }

    /// Saves the pending screenshots now if the picture is up to date, or if the frame in flight may take minutes
    /// because the driver is compiling. An approximate picture is never saved, so there the screenshot waits.
    pub(super) fn save_screenshots_unless_frame_comes(&mut self, now: Instant) {
        let active = self.captured_shader();
        let is_exact = active.drawn().is_none_or(|drawn| drawn.stats.quality.is_exact());
        let should_not_wait = (active.shader.is_drawing_first_frame() && is_exact) || self.is_quitting;
        if active.shader.frames_in_flight() == 0 || (should_not_wait && active.is_stalled(now)) {
            self.save_screenshots_now(now);
        }
    }

    pub(super) fn toggle_recording(&mut self, now: Instant) {
        if self.is_recording() {
            let notice = match self.captures.stop_recording() {
                true => "finishing the recording...",
                false => "no frame was played to record",
            };
            return self.notify(notice, now);
        }
        let Some(scene) = self.current.shader.scene() else {
            return self.notify("there is no picture to record yet", now);
        };
        let shader_name = scene.project().name().to_owned();
        // Video needs even sides.
        let size = self.canvas().map(|side| (side & !1).max(2));
        let shader = &mut self.current.shader;
        shader.set_recording(true, now);
        self.captures.start_recording(RecordingSettings {
            format: self.options.record_as,
            folder: self.folder.resolve(&self.options.shots),
            shader: shader_name,
            time: shader.time(now),
            size,
            fps: shader.transport().fps,
        });
    }
}

/// Collects what a screenshot needs from a shader's last complete frame. Fails if there is no such frame, if that frame
/// is not exact, or if a large screenshot is asked for and the frame cannot be reproduced.
fn screenshot_of(active: &ActiveShader, size: ScreenshotSize) -> Result<Screenshot> {
    let Some(DrawnFrame {
        image: Some(image),
        scene,
        frame,
        display,
        stats,
    }) = active.drawn()
    else {
        return Err(Error::new("there is no picture to save yet"));
    };
    if !stats.quality.is_exact() {
        let error = Diagnostic::error("cannot save the picture: it is approximate, and the shader cannot be drawn now");
        return Err(error
            .hint("try again once the shader runs, or start with --sharp")
            .into());
    }
    let mut snapshot = active.shader.snapshot_of(scene, frame, image.size());
    let mut image = image;
    if size == ScreenshotSize::Large {
        snapshot.check_replay()?;
    } else if let Some(supersampled) = active.supersampled_image() {
        image = supersampled;
        snapshot.samples = active.shader.options().samples.unwrap_or(1);
    }
    Ok(Screenshot {
        size,
        snapshot,
        image: image.clone(),
        scene: scene.clone(),
        display: *display,
    })
}
