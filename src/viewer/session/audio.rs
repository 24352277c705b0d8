//! Keeps the audio playback in step with a shader.

use std::sync::{Arc, Weak};
use std::time::Instant;

use crate::diagnostic::Error;
use crate::playback::Playback;
use crate::viewer::event_sender::EventSender;
use crate::viewer::open_shader::OpenShader;
use crate::{ParameterValues, Project};

pub struct Audio {
    playback: Playback,
    is_muted: bool,
    /// The project of the scene that the playback has, and the values that it has.
    project: Weak<Project>,
    values: ParameterValues,
}

impl Audio {
    pub fn new(is_muted: bool, errors: EventSender<Error>) -> Self {
        let playback = Playback::new(move |error| errors.send(error));
        playback.set_muted(is_muted);
        Self {
            playback,
            is_muted,
            project: Weak::new(),
            values: ParameterValues::default(),
        }
    }

    pub fn is_muted(&self) -> bool {
        self.is_muted
    }

    pub fn set_muted(&mut self, is_muted: bool) {
        self.is_muted = is_muted;
        self.playback.set_muted(is_muted);
    }

    /// Gives the playback the shader's scene, values and time.
    pub fn follow(&mut self, shader: &OpenShader, now: Instant) {
        if let Some(scene) = shader.scene() {
            let values = shader.live_values();
            if self.project.as_ptr() != Arc::as_ptr(&scene.project) || self.values != values {
                self.playback.set_scene(scene, &values);
                self.project = Arc::downgrade(&scene.project);
                self.values = values;
            }
        }
        let transport = shader.transport();
        self.playback
            .set_clock(shader.time(now), transport.is_playing(), transport.speed());
    }

    /// Makes the playback let go of its scene, whose device is lost.
    pub fn release_scene(&mut self) {
        self.playback.clear_scene();
        self.project = Weak::new();
    }
}
