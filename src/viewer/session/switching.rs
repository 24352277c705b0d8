//! Changes shader. A dropped file, a paste, the editor, the gallery and a playlist all end in [`Session::switch_to`].

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Session;
use crate::viewer::active_shader::{ActiveShader, open_shader_gpu};
use crate::viewer::builder::{BuiltScene, ShaderSource};
use crate::viewer::command::Direction;
use crate::viewer::open_shader::{BuildConditions, OpenShader, ParameterOverrides, StartState};
use crate::viewer::playlist::{Candidate, Playlist, Prefetched};
use crate::viewer::timers::{Timer, Timers};

/// A playlist that runs by itself skips a shader that has not compiled this long after it was due.
const MAX_COMPILE_WAIT: Duration = Duration::from_secs(30);

impl Session {
    /// Replaces the current shader with a new one, which starts from time 0 with empty buffers. The old one plays on
    /// until the new one has a picture. A prefetched scene then fades in, and any other comes with a cut.
    fn switch_to(&mut self, path: PathBuf, prefetched: Option<BuiltScene>, now: Instant) {
        self.save_screenshots_now(now);
        let old = &self.current.shader;
        self.saved_parameters
            .insert(old.path().to_owned(), old.parameters().clone());

        let shader = self.new_shader(&path);
        let shader_events = self.events.for_shader(shader.id());
        let mut active = ActiveShader::new(shader, self.options.timings, shader_events);
        let mut fade = Duration::ZERO;
        if let Some(gpu) = &self.gpu {
            match prefetched {
                Some(built) => {
                    active.attach_gpu(&gpu.window_gpu, Ok(built.scene.gpu().clone()));
                    active.use_prefetched(built, self.canvas(), now);
                    if gpu.blender.is_some() {
                        fade = Duration::from_secs_f64(self.options.fade);
                    }
                }
                None => active.attach_gpu(&gpu.window_gpu, open_shader_gpu(&gpu.window_gpu)),
            }
        }
        let replaced = std::mem::replace(&mut self.current, active);
        self.transition.begin(replaced, fade);
        self.history.show_shader(self.folder.resolve(&path));
        self.compare_as_options_say();
        self.turn_started_at = 0.0;
        self.needs_redraw = true;
    }

    /// Returns a shader as it would be opened now.
    fn new_shader(&self, path: &Path) -> OpenShader {
        let mut load = self.options.load.clone();
        load.filtering.drops_unread_inputs = true;
        if let Some(text) = &self.editor_text {
            load.unsaved = text.unsaved.clone();
            load.include_folders = text.include_folders.clone();
        }
        // These options were meant for the shaders on the command line.
        if !self.options.shaders.iter().any(|given| given == path) {
            load.pick = None;
            load.textures.clear();
            load.settings.clear();
        }
        let parameters = match self.saved_parameters.get(path) {
            Some(saved) => saved.reopened(),
            None => ParameterOverrides::new(load.settings.clone()),
        };
        let source = ShaderSource {
            path: path.to_owned(),
            load,
            folder: self.folder.clone(),
        };
        let start = StartState {
            is_paused: self.current.shader.transport().is_paused(),
            parameters,
            ..StartState::default()
        };
        OpenShader::new(Arc::clone(&self.options), source, start)
    }

    /// Opens a file that the user has chosen. It replaces the user's own file in the gallery.
    pub(super) fn open_file(&mut self, path: PathBuf, now: Instant) {
        if self.playlist.is_gallery() {
            self.playlist = Playlist::gallery(&path);
        }
        self.switch_to(path, None, now);
    }

    /// Goes to the next or the previous entry: at once in the gallery, and otherwise as soon as one has been built.
    pub(super) fn step(&mut self, direction: Direction, now: Instant) {
        self.playlist.step(direction, now);
        if self.playlist.is_gallery() {
            let Some(index) = self.playlist.candidates().next() else {
                return;
            };
            self.playlist.arrive(index);
            let entry = &self.playlist.entries()[index];
            let path = entry.path.clone();
            let notice = format!("{}  {}", path.display(), entry.description);
            self.notify(&notice, now);
            self.switch_to(path, None, now);
        } else if self.prefetcher.has_found_nothing() {
            // One of the broken entries may have been fixed since.
            self.prefetcher.reset();
        }
    }

    /// Steps on from an entry that has failed, if it has no picture at all or the playlist runs by itself.
    pub(super) fn skip_failed_entry(&mut self, now: Instant) {
        let playlist = &self.playlist;
        let path = self.current.shader.path();
        let is_entry = playlist.has_several_files() && playlist.entries()[playlist.current()].path == path;
        let should_skip = self.current.drawn().is_none() || self.options.every.is_some();
        if is_entry && should_skip && playlist.step_requested_at().is_none() {
            let notice = format!("skipping {}", path.display());
            self.announce(&notice, now);
            self.step(Direction::Forwards, now);
        }
    }

    /// Steps by the clock, keeps the next entry prefetched, and brings it in when it is wanted and ready.
    pub(super) fn update_playlist(&mut self, timers: &mut Timers, now: Instant) {
        if !self.playlist.has_several_files() {
            return;
        }
        if self.next_timed_step(now).is_some_and(|at| at <= now) {
            if self.playlist.step_requested_at().is_some() {
                let seconds = MAX_COMPILE_WAIT.as_secs();
                let notice = format!("skipping the next shader, which has not compiled in {seconds} s");
                self.announce(&notice, now);
            }
            self.restart_turn(now);
            self.step(Direction::Forwards, now);
        }
        self.update_prefetch();
        if self.playlist.step_requested_at().is_some() {
            match self.prefetcher.take() {
                Some(Prefetched::Entry { index, built }) => {
                    self.playlist.arrive(index);
                    let path = self.playlist.entries()[index].path.clone();
                    self.switch_to(path, Some(built), now);
                }
                Some(Prefetched::Nothing) => {
                    self.playlist.arrive(self.playlist.current());
                    self.prefetcher.assume_nothing(self.playlist.search());
                    self.restart_turn(now);
                }
                None => {}
            }
        }
        if let Some(at) = self.next_timed_step(now) {
            timers.set(Timer::Playlist, at);
        }
    }

    fn restart_turn(&mut self, now: Instant) {
        self.turn_started_at = self.current.shader.transport().seconds_played(now);
    }

    /// Returns when `--every` steps on. It counts the seconds that are played, so a pause holds the playlist too.
    fn next_timed_step(&self, now: Instant) -> Option<Instant> {
        let every = self.options.every?;
        if let Some(requested_at) = self.playlist.step_requested_at() {
            return Some(requested_at + MAX_COMPILE_WAIT);
        }
        let transport = self.current.shader.transport();
        if !transport.is_playing() || self.current.drawn().is_none() || self.window.studio.is_editing {
            return None;
        }
        let seconds_left = self.turn_started_at + every - transport.seconds_played(now);
        Some(now + Duration::from_secs_f64(seconds_left.max(0.0) / transport.speed()))
    }

    /// Starts to build the entry that comes next, unless that has been started.
    fn update_prefetch(&mut self) {
        let search = self.playlist.search();
        if self.prefetcher.search() == Some(search) {
            return;
        }
        self.prefetcher.reset();
        // During a transition there are two shaders to draw already.
        let is_quiet = self.current.drawn().is_some() && !self.transition.is_active();
        if !is_quiet && self.playlist.step_requested_at().is_none() {
            return;
        }
        let Some(gpu) = &self.gpu else { return };
        let conditions = BuildConditions {
            watches: false,
            ..self.build_conditions()
        };
        let candidate = |index: usize| {
            let shader = self.new_shader(&self.playlist.entries()[index].path);
            let mut request = shader.build_request(conditions);
            request.warms_up = true;
            request.other_scene = self.current.shader.scene().cloned();
            Candidate { index, request }
        };
        let candidates = self.playlist.candidates().map(candidate).collect();
        self.prefetcher.start(search, &gpu.window_gpu, candidates);
    }
}
