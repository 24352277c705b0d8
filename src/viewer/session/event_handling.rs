//! Handles the events that other threads send to the session.

use std::time::Instant;

use super::{Session, SessionEvent};
use crate::diagnostic::Error;
use crate::viewer::active_shader::{FrameNews, ShaderEvent};
use crate::viewer::builder::{BuildEvent, BuildOutcome};
use crate::viewer::jobs::JobId;
use crate::viewer::open_shader::{ShaderId, Stage};
use crate::viewer::playlist::{BlenderEvent, PlaylistEvent, Transition};
use crate::viewer::render_thread::{FrameEvent, RenderEvent};

impl Session {
    pub fn on_event(&mut self, event: SessionEvent, now: Instant) {
        match event {
            // A version is kept even if its shader has been closed since.
            SessionEvent::Shader(_, ShaderEvent::Build(BuildEvent::Saved { snapshot, is_compiled })) => {
                return self.history.keep(snapshot, is_compiled);
            }
            SessionEvent::History(event) => return self.on_history_event(event, now),
            SessionEvent::Shader(shader, event) if self.is_compared_with(shader) => {
                return self.on_other_shader_event(event, now);
            }
            SessionEvent::Comparison(event) => return self.on_comparison_event(event),
            // These come many times a second. A new image is redrawn because it is new, and needs no flag.
            SessionEvent::Shader(shader, ShaderEvent::Render(RenderEvent::Frame(job, event))) => {
                return self.on_frame_event(shader, job, event, now);
            }
            SessionEvent::Playlist(PlaylistEvent::Blender(BlenderEvent::Render(event))) => {
                if let RenderEvent::Frame(job, event) = event
                    && let Err(error) = self.transition.on_frame_event(job, event)
                {
                    self.cut_transition(&error, now);
                }
                return;
            }
            // The scene's first frame brings a redraw. One of the old image now would only delay that.
            SessionEvent::Shader(shader, ShaderEvent::Build(BuildEvent::Built(build, outcome)))
                if shader == self.current.shader.id() =>
            {
                if self.current.is_newest_build(build) {
                    let had_message = self.has_build_message(now);
                    self.on_built(*outcome, now);
                    self.needs_redraw |= had_message || self.has_build_message(now) || self.window.studio.is_shown;
                }
                return;
            }
            SessionEvent::Capture(event) => {
                let Some(outcome) = self.captures.on_event(event) else {
                    return;
                };
                self.current.studio_data.capture_was_saved();
                match outcome {
                    Ok(path) => self.notify_saved(&path, now),
                    Err(error) => self.notify_of(&error, now),
                }
            }
            SessionEvent::Shader(shader, event) if shader == self.current.shader.id() => {
                self.on_current_shader_event(event, now);
            }
            SessionEvent::Shader(..) => {}
            SessionEvent::Playlist(PlaylistEvent::Prefetched(job, prefetched)) => {
                self.prefetcher.on_prefetched(job, *prefetched);
            }
            SessionEvent::Playlist(PlaylistEvent::Skipped { path, error }) => {
                self.announce_error(&error, &format!("skipping {}", path.display()), now);
            }
            SessionEvent::Playlist(PlaylistEvent::Blender(BlenderEvent::Built(job, scene))) => {
                if let Some(blender) = self.gpu.as_mut().and_then(|gpu| gpu.blender.as_mut()) {
                    blender.on_built(job, scene);
                }
            }
            // The next update finds the result on the device.
            SessionEvent::PathMeasured => {}
            SessionEvent::AudioFailed(_) if self.has_lost_gpu() => {}
            SessionEvent::AudioFailed(error) => self.current.shader.raise_error(Stage::Audio, error),
        }
        self.needs_redraw = true;
    }

    fn on_current_shader_event(&mut self, event: ShaderEvent, now: Instant) {
        let current = &mut self.current;
        match event {
            ShaderEvent::Build(BuildEvent::FilesChanged(seen_at)) => {
                current.reload();
                if let Some(timings) = &mut self.timings {
                    timings.start_reload(seen_at);
                }
            }
            ShaderEvent::Build(BuildEvent::NumbersEdited(build, edits)) if current.is_newest_build(build) => {
                current.shader.show_edits(edits, now);
            }
            ShaderEvent::Render(RenderEvent::Read(readings)) => {
                current.studio_data.on_read(readings, current.shader.scene())
            }
            ShaderEvent::AdaptiveBuilt(build, scene) => current.on_adaptive_built(build, scene, now),
            ShaderEvent::Supersample(job, event) => {
                if let Some(message) = current.on_supersample_event(job, event) {
                    self.announce(&message, now);
                }
            }
            ShaderEvent::LooksFound(search, looks) => current.studio_data.on_looks_found(search, looks),
            ShaderEvent::Build(BuildEvent::NumbersEdited(..) | BuildEvent::Saved { .. } | BuildEvent::Built(..))
            | ShaderEvent::Render(RenderEvent::Frame(..)) => {}
        }
    }

    /// Returns whether the overlay says anything that the end of a build changes.
    fn has_build_message(&self, now: Instant) -> bool {
        let current = &self.current;
        current.shader.error().is_some() || current.slow_work(now).is_some() || current.image().is_none()
    }

    fn on_built(&mut self, outcome: BuildOutcome, now: Instant) {
        // The shader is built again once the GPU has been reopened.
        if self.has_lost_gpu() {
            return;
        }
        match (&outcome, &mut self.timings) {
            (BuildOutcome::Built(built), Some(timings)) => timings.end_build(&built.scene, now),
            (BuildOutcome::Built(_), None) => {}
            (BuildOutcome::Failed { .. }, _) => self.current.build_has_failed(),
        }
        let canvas = self.canvas();
        if let Some(feedback) = self.current.shader.finish_build(outcome, canvas, now) {
            self.give_feedback(feedback, now);
        }
        self.update_preview();
        match self.current.shader.scene() {
            Some(scene) => self.current.studio_data.on_scene_changed(scene),
            None => self.skip_failed_entry(now),
        }
    }

    fn on_frame_event(&mut self, shader: ShaderId, job: JobId, event: FrameEvent, now: Instant) {
        let is_current = shader == self.current.shader.id();
        let had_error = self.current.shader.error().is_some();
        let news = match self.transition.outgoing_mut() {
            _ if is_current => self.current.on_frame_event(job, event, now),
            Some(outgoing) if outgoing.shader.id() == shader => outgoing.on_frame_event(job, event, now),
            // The job belongs to a shader that has been closed.
            _ => return,
        };

        let is_captured = self.captured_shader().shader.id() == shader;
        match news {
            FrameNews::Nothing => return,
            FrameNews::Done { drawn, is_recorded } => {
                if let Some(timings) = &mut self.timings
                    && is_current
                {
                    timings.count_frame(&drawn);
                }
                if is_current {
                    self.history.offer_thumbnail(&self.current.shader, &drawn);
                }
                if is_recorded && is_captured {
                    self.captures.record(*drawn);
                }
            }
            FrameNews::Failed if is_current => self.skip_failed_entry(now),
            FrameNews::Failed | FrameNews::Cancelled => {}
        }
        if is_captured {
            self.save_screenshots_of_frame(now);
        }
        // While frames follow one another, each new image brings a redraw. Another would cost a refresh of the screen.
        let shader = &self.current.shader;
        let is_steady_playback = shader.is_animating() && shader.replay_progress().is_none();
        self.needs_redraw |= is_current && (!is_steady_playback || shader.error().is_some() != had_error);
    }

    /// Ends a transition whose shader has failed.
    pub(super) fn cut_transition(&mut self, error: &Error, now: Instant) {
        self.transition = Transition::None;
        if !self.has_lost_gpu() {
            self.announce_error(error, "the transition failed, so this is a cut", now);
        }
    }
}
