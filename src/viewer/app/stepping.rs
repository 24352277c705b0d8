//! Steps through a playlist. Each shader gets a player and a painter of its own, and so starts with empty buffers.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::App;
use super::fading::Leaving;
use crate::diagnostic::Error;
use crate::viewer::Options;
use crate::viewer::loader::{BuildRequest, Built};
use crate::viewer::painter::RenderThread;
use crate::viewer::player::Player;
use crate::viewer::playlist::{Candidate, Direction, Prepared};
use crate::{LoadOptions, Scene};

/// A playlist that runs by itself waits this long for a compile.
const PATIENCE: Duration = Duration::from_secs(30);

impl App {
    pub(super) fn step(&mut self, direction: Direction) {
        match &mut self.playlist {
            Some(playlist) => {
                playlist.step(direction, Instant::now());
                // One of them may have been mended since.
                if matches!(self.ahead.prepared, Some(Prepared::Nothing)) {
                    self.ahead.forget();
                }
            }
            // A stray key must not put the gallery on the wall.
            None if self.options.show => {}
            None => self.step_through_gallery(direction == Direction::Forwards),
        }
    }

    pub(super) fn on_skipped(&mut self, shader: &Path, error: &Error) {
        self.tell_of(&format!("skipping {}", shader.display()), error);
    }

    /// For a fault that leaves the present shader with no picture, or with one that stands still.
    pub(super) fn skip_failed(&mut self) {
        let Some(playlist) = self
            .playlist
            .as_ref()
            .filter(|playlist| playlist.wanted_since.is_none())
        else {
            return;
        };
        let is_entry = playlist.entries[playlist.current] == self.loader.shader;
        if is_entry && (self.shown.is_none() || self.options.every.is_some()) {
            self.tell(&format!("skipping {}", self.loader.shader.display()));
            self.step(Direction::Forwards);
        }
    }

    /// Returns when to be called again.
    pub(super) fn follow_playlist(&mut self, now: Instant) -> Option<Instant> {
        if self.playlist.is_none() || self.is_quitting {
            return None;
        }
        if self.next_step(now).is_some_and(|at| at <= now) {
            self.step_unasked();
        }
        self.prepare_next();
        let playlist = self.playlist.as_mut()?;
        match self.ahead.prepared.take_if(|_| playlist.wanted_since.is_some()) {
            Some(Prepared::Entry { index, scene }) => {
                playlist.arrive(index);
                let shader = playlist.entries[index].clone();
                self.ahead.forget();
                self.bring_in(shader, scene);
            }
            Some(Prepared::Nothing) => {
                playlist.arrive(playlist.current);
                self.ahead.search = Some(playlist.search);
                self.ahead.prepared = Some(Prepared::Nothing);
                self.turn_began = self.player.time();
            }
            None => {}
        }
        self.next_step(now)
    }

    /// `--every` goes by the shader's clock, so a pause holds the playlist too.
    fn next_step(&self, now: Instant) -> Option<Instant> {
        let (every, playlist) = self.options.every.zip(self.playlist.as_ref())?;
        if let Some(since) = playlist.wanted_since {
            return Some(since + PATIENCE);
        }
        let left = (self.turn_began + every - self.player.time()).max(0.0) / self.player.clock.speed();
        let is_running = !self.player.clock.is_paused() && self.shown.is_some();
        is_running.then(|| now + Duration::from_secs_f64(left))
    }

    fn step_unasked(&mut self) {
        if self
            .playlist
            .as_ref()
            .is_some_and(|playlist| playlist.wanted_since.is_some())
        {
            self.tell(&format!(
                "skipping the next shader, which has not compiled in {} s",
                PATIENCE.as_secs()
            ));
        }
        self.turn_began = self.player.time();
        self.step(Direction::Forwards);
    }

    fn prepare_next(&mut self) {
        let Some(playlist) = self
            .playlist
            .as_ref()
            .filter(|playlist| self.ahead.search != Some(playlist.search))
        else {
            return;
        };
        // A fade has two shaders to draw already.
        let is_quiet = self.shown.is_some() && self.fade.is_none();
        if !self.ahead.has_room() || !is_quiet && playlist.wanted_since.is_none() {
            return self.ahead.forget();
        }
        let candidate = |index: usize| {
            let shader = playlist.entries[index].clone();
            let order = BuildRequest {
                settings: self.player.tuning.settings_of(&shader, &self.options.load.settings),
                inspection: self.studio.is_shown.then(Default::default),
                compares: false,
                rehearses: true,
                ..self.order()
            };
            let build = self
                .loader
                .build_other(shader.clone(), self.entry_options(), order, self.player.scene.clone());
            Candidate {
                index,
                shader,
                build: Box::new(build),
            }
        };
        let candidates = playlist.candidates().map(candidate).collect();
        self.ahead.start(playlist.search, &self.screen.gpu, candidates);
    }

    fn entry_options(&self) -> LoadOptions {
        let mut load = self.options.load.clone();
        load.filtering.drops_unread_inputs = true;
        load
    }

    fn bring_in(&mut self, shader: PathBuf, scene: Scene) {
        self.capture_now();
        let options = Options {
            time: 0.0,
            like: None,
            paused: self.player.is_paused(),
            ..self.options.clone()
        };
        let mut player = Player::new(&options);
        player.tempo = self.player.tempo;
        player
            .clock
            .set_stepping(self.player.clock.is_stepping(), Instant::now());
        player.tuning = self.player.tuning.clone();
        player
            .tuning
            .switch_shader(&self.loader.shader, &shader, &options.load.settings);
        let painter = RenderThread::start(&self.screen.gpu, options.fps, self.mailbox.clone());
        let leaving = Leaving {
            player: std::mem::replace(&mut self.player, player),
            painter: std::mem::replace(&mut self.painter, painter),
        };
        self.fade_out(leaving);

        self.gpu = scene.gpu().clone();
        self.shown = None;
        self.wipe = None;
        self.turn_began = 0.0;
        self.scenes = Default::default();
        self.faults = Default::default();
        self.reading = Default::default();
        self.studio.forget_shader();
        self.loader.switch_to(shader, self.entry_options());
        self.on_built(Ok(Built { scene, trouble: None }));
        // This compiles only what has been edited meanwhile, and has its files watched.
        self.build();
        self.request_redraw();
    }
}
