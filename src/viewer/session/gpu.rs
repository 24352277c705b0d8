//! The session's use of the GPU: taking one, giving a lost one up, and finding its faster path.

use super::{Session, SessionEvent};
use crate::diagnostic::Error;
use crate::prepare::path_probe;
use crate::render::catch_gpu_panic;
use crate::viewer::active_shader::{ActiveShader, open_shader_gpu};
use crate::viewer::open_shader::Stage;
use crate::viewer::playlist::{Blender, PlaylistEvent, Transition};
use crate::{DrawPath, Gpu, threads};

pub struct SessionGpu {
    /// The device that the window presents from.
    pub window_gpu: Gpu,
    /// This is None if shaders change with a cut.
    pub blender: Option<Blender>,
    /// Whether the faster path is unknown, and the probe that finds it has not been started.
    needs_path_probe: bool,
}

impl SessionGpu {
    /// Returns whether the compute path is known to be the faster one. Until it is known, shaders are drawn as
    /// fragments.
    pub fn prefers_compute(&self) -> bool {
        self.window_gpu.prefers_compute.get() == Some(&true)
    }
}

impl Session {
    /// Starts to draw on `window_gpu`.
    pub fn attach_gpu(&mut self, window_gpu: &Gpu) {
        let options = &self.options;
        let known_path = path_probe::known_preference(window_gpu, options.scene.cache_folder.as_deref());
        let events = self
            .events
            .wrapping(|event| SessionEvent::Playlist(PlaylistEvent::Blender(event)));
        let start_blender = |transition| Blender::start(window_gpu, transition, &options.scene, &events);
        self.gpu = Some(SessionGpu {
            window_gpu: window_gpu.clone(),
            blender: options.transition.clone().map(start_blender),
            needs_path_probe: options.scene.path == DrawPath::Auto && known_path.is_none(),
        });
        self.current.attach_gpu(window_gpu, open_shader_gpu(window_gpu));
        self.attach_gpu_to_comparison();
    }

    /// Lets go of everything that is on the GPU, so that a lost device can be opened again.
    pub fn release_gpu(&mut self) {
        self.gpu = None;
        self.transition = Transition::None;
        self.current.release_gpu();
        if let Some(comparison) = &mut self.comparison {
            comparison.release_gpu();
        }
        self.prefetcher.reset();
        self.audio.release_scene();
        self.captures.stop_recording();
    }

    pub fn has_lost_gpu(&self) -> bool {
        let other = self.comparison.as_ref().map(|comparison| &comparison.other);
        self.gpu.as_ref().is_some_and(|gpu| gpu.window_gpu.is_lost())
            || self.current.has_lost_gpu()
            || other.is_some_and(ActiveShader::has_lost_gpu)
    }

    /// Builds the current shader again, after the GPU has been reopened.
    pub fn resume(&mut self) {
        self.current.shader.reload();
        if let Some(comparison) = &mut self.comparison {
            comparison.other.shader.reload();
        }
    }

    /// Shows an error that keeps the current shader from being built.
    pub fn raise_gpu_error(&mut self, error: Error) {
        self.current.shader.raise_error(Stage::Build, error);
        self.needs_redraw = true;
    }

    /// Starts the path probe once the first picture has been presented, so that it does not delay that. If the compute
    /// path turns out faster, the shader is built again while it goes on playing.
    pub(super) fn update_path_probe(&mut self) {
        let Some(gpu) = &mut self.gpu else { return };
        if !gpu.needs_path_probe || self.window.presented_image.is_none() {
            return;
        }
        gpu.needs_path_probe = false;
        let gpu = gpu.window_gpu.clone();
        let cache_folder = self.options.scene.cache_folder.clone();
        let events = self.events.clone();
        threads::spawn("path probe", move || {
            // If the device is lost meanwhile, the probe runs again on the next one.
            let _ = catch_gpu_panic(|| Ok(path_probe::prefers_compute(&gpu, cache_folder.as_deref())));
            events.send(SessionEvent::PathMeasured);
        });
    }
}
