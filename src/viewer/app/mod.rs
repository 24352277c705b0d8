//! The state of the open window, and what each event does to it.

mod captures;
mod following;
mod input;
mod recovery;

use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use self::following::Reading;
use self::recovery::Recovery;
use super::faults::{Faults, Stage};
use super::loader::{Built, Loader};
use super::mouse::Fit;
use super::overlay::Overlay;
use super::painter::{Kind, Painted, Painter, Recording};
use super::player::{Need, Player};
use super::screen::Screen;
use super::studio::Studio;
use super::timings::Timings;
use super::{Event, Mailbox, Options};
use crate::diagnostic::{Error, Result, printable};
use crate::playback::Playback;
use crate::terminal;

/// How often to ask whether the window is minimised, where no event says so.
const VISIBILITY_PERIOD: Duration = Duration::from_millis(500);

pub struct App {
    pub is_quitting: bool,
    options: Options,
    mailbox: Mailbox,
    faults: Faults,
    recovery: Recovery,
    loader: Loader,
    player: Player,
    painter: Painter,
    playback: Playback,
    overlay: Overlay,
    studio: Studio,
    reading: Reading,
    timings: Option<Timings>,
    screen: Screen,
    window_size: [u32; 2],
    /// What the studio leaves of the window for the picture.
    room: [u32; 2],
    title: String,
    cursor: [f64; 2],
    modifiers: ModifiersState,
    is_occluded: bool,
    /// Whether it is minimised, and when that was asked.
    minimised: (bool, Instant),
    /// A picture is waiting to be shown. The next frame starts after that, so vsync sets the pace.
    awaits_showing: bool,
    /// The next scene is another shader, which starts from time 0.
    is_switching: bool,
    is_building: bool,
    /// For each, whether it is a large one.
    screenshots_wanted: Vec<bool>,
    /// The canvas of the recording in progress.
    recording: Option<[u32; 2]>,
    /// A recording that starts with the next frame.
    starting_recording: Option<Recording>,
}

impl App {
    pub fn open(event_loop: &ActiveEventLoop, options: Options, mailbox: Mailbox) -> Result<Self> {
        let screen = Screen::open(event_loop, &options)?;
        let most = screen.gpu.device.limits().max_texture_dimension_2d;
        if let Some([width, height]) = options.size.filter(|size| size.iter().any(|&side| side > most)) {
            return Err(Error::new(format!(
                "a size of {width}x{height} is over this GPU's limit of {most} pixels a side"
            )));
        }
        if screen.gpu.is_software() {
            terminal::notice(format!("note: drawing on the CPU with {}, which is slow", screen.gpu.name()));
        }
        let (mut loader, studio) = (Loader::new(&options, mailbox.clone()), Studio::new(&options));
        loader.build(&screen.gpu, studio.order(), None);
        let on_fault = mailbox.clone();
        let playback = Playback::new(move |fault| on_fault.post(Event::SoundFailed(fault)));
        playback.set_muted(options.mute);
        let mut overlay = Overlay::default();
        overlay.greet();
        Ok(Self {
            is_quitting: false,
            player: Player::new(&options),
            painter: Painter::start(&screen.gpu, &screen.gate, &options, mailbox.clone()),
            window_size: screen.size(),
            title: String::new(),
            cursor: [0.0; 2],
            modifiers: ModifiersState::empty(),
            is_occluded: false,
            minimised: (false, Instant::now()),
            awaits_showing: false,
            is_switching: false,
            is_building: true,
            room: screen.size(),
            screenshots_wanted: Vec::new(),
            recording: None,
            starting_recording: None,
            reading: Reading::default(),
            timings: options.timings.then(Timings::default),
            playback,
            studio,
            faults: Faults::default(),
            recovery: Recovery::default(),
            mailbox,
            options,
            loader,
            overlay,
            screen,
        })
    }

    /// Finishes the screenshots that were asked for, and the recording.
    pub fn close(mut self) {
        self.screen.window.set_visible(false);
        self.playback.set_muted(true);
        if !self.screenshots_wanted.is_empty() {
            if self.player.in_flight().is_some() {
                self.painter.abandon();
                self.player.finish(Ok(None));
            }
            self.request_frame();
        }
        self.timings.iter_mut().for_each(Timings::summarise);
        self.painter.stop();
    }

    fn canvas(&self) -> [u32; 2] {
        self.recording.or(self.options.size).unwrap_or(self.window_size)
    }

    pub fn on_event(&mut self, event: Event) {
        match event {
            Event::FilesChanged(seen) => {
                self.timings.iter_mut().for_each(|timings| timings.start_reload(seen));
                self.build();
            }
            Event::Built { build, outcome } if self.loader.is_newest(build) => self.on_built(*outcome),
            Event::Built { .. } => {}
            Event::Painted(outcome) => self.on_painted(outcome),
            Event::Read(readings) => {
                self.reading.is_in_flight = false;
                readings.into_iter().for_each(|readings| self.studio.take_readings(self.screen.context(), *readings));
            }
            Event::Saved(outcome) => self.on_saved(outcome),
            Event::Recorded(outcome) => {
                if outcome.is_err() {
                    self.stop_recording();
                }
                self.on_saved(outcome);
            }
            Event::SoundFailed(error) => self.faults.raise(Stage::Sounding, error),
            Event::Interrupted => self.is_quitting = true,
        }
        self.screen.window.request_redraw();
    }

    fn build(&mut self) {
        self.is_building = true;
        self.loader.build(&self.screen.gpu, self.studio.order(), self.player.scene.as_ref());
    }

    fn on_built(&mut self, outcome: Result<Built>) {
        self.is_building = false;
        let Built { scene, trouble } = match outcome {
            _ if self.screen.gpu.is_lost() => return,
            Ok(built) => built,
            Err(error) => return self.faults.raise(Stage::Building, error),
        };
        self.timings.iter_mut().for_each(|timings| timings.end_reload(&scene));
        self.faults.warn_of(scene.project());
        self.faults.clear(Stage::Building, &self.loader.shader);
        self.faults.clear(Stage::Sounding, &self.loader.shader);
        self.studio.tuning.adopt(scene.project());
        self.studio.trouble = trouble;
        self.painter.abandon();
        self.player.set_dials(self.studio.dials(&scene));
        self.player.set_scene(scene);
        self.player.tuned_scene().iter().for_each(|scene| self.playback.set_scene(scene));
        if std::mem::take(&mut self.is_switching) {
            self.player.restart();
        }
    }

    fn on_painted(&mut self, outcome: Result<Option<Painted>>) {
        let is_current = !self.player.has_new_scene() && !self.screen.gpu.is_lost();
        self.player.finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        match outcome {
            Ok(Some(painted)) => {
                self.studio.take_note_of(&painted);
                if let Some(picture) = painted.picture {
                    self.screen.set_picture(picture);
                    (self.awaits_showing, self.reading.query) = (true, None);
                }
                self.faults.clear(Stage::Drawing, &self.loader.shader);
            }
            Err(error) if is_current => self.faults.raise(Stage::Drawing, error),
            Ok(None) | Err(_) => {}
        }
    }

    fn redraw(&mut self) -> Result<()> {
        (self.overlay.status, self.overlay.is_recording) = (self.status(), self.recording.is_some());
        if self.minimised.0 {
            self.minimised = (self.screen.window.is_minimized() == Some(true), Instant::now());
        }
        let (canvas, window) = (self.canvas(), self.screen.size());
        let overlay = |ui: &mut egui::Ui| {
            let (room, scale) = (self.studio.show(ui, &mut self.player), ui.pixels_per_point());
            let side = |axis: usize| ((room.max[axis] * scale).round() as u32).clamp(1, window[axis].max(1));
            self.room = if self.studio.is_shown { [side(0), side(1)] } else { window };
            let fit = Fit::new(canvas, self.room);
            let pinned = self.studio.viewing.pinned.filter(|_| self.studio.is_shown);
            self.overlay.pin = pinned.map(|pixel| egui::Pos2::from(fit.place_of(pixel)) / scale);
            self.overlay.show(ui.ctx(), room, self.faults.error());
            fit
        };
        if let Some(took) = self.screen.show(overlay)? {
            self.timings.iter_mut().for_each(|timings| timings.add_showing(took));
            self.awaits_showing = false;
        }
        Ok(())
    }

    fn status(&self) -> String {
        let Player { scene, scale, .. } = &self.player;
        if !self.screen.has_picture() && self.faults.error().is_none() {
            return if scene.is_none() { "compiling..." } else { "drawing..." }.into();
        }
        let caption = scene.as_ref().and_then(|scene| self.studio.caption(scene));
        let replay = self.player.replay_progress().map(|share| format!("replaying {:.0}%", share * 100.0));
        let reduced = (*scale < 1.0).then(|| format!("{:.0}% resolution, to hold the frame rate", scale * 100.0));
        printable(&[caption, replay, reduced].into_iter().flatten().collect::<Vec<_>>().join(" · "))
    }

    /// Starts what is due, and returns when to be called again if no event comes first.
    pub fn advance(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.update_title();
        // The frame in flight reports first, so that nothing of the old device arrives afterwards.
        if self.screen.gpu.is_lost() && self.player.in_flight().is_none() {
            return self.recover(now);
        }
        if self.screen.redraw_at.take_if(|at| *at <= now).is_some() {
            self.screen.window.request_redraw();
        }
        let next_reading = self.follow_studio(now);
        let need = self.player.need(self.canvas());
        if need.is_some() && now - self.minimised.1 > VISIBILITY_PERIOD {
            self.minimised = (self.screen.window.is_minimized() == Some(true), now);
        }
        let mut wake = None;
        if self.player.in_flight().is_some() {
            if self.player.in_flight() == Some(Kind::Again) && matches!(need, Some(Need::NewFrame | Need::Replay)) {
                self.painter.abandon();
            }
        } else if self.is_hidden() {
            self.player.meter.rest();
            wake = (self.minimised.0 && need.is_some()).then_some(self.minimised.1 + 2 * VISIBILITY_PERIOD);
        } else if !self.screenshots_wanted.is_empty()
            || (need.is_some() && !self.awaits_showing && self.player.due() <= now)
        {
            self.request_frame();
        } else if need.is_some() && !self.awaits_showing {
            wake = Some(self.player.due());
        }
        wake.into_iter().chain(self.screen.redraw_at).chain(next_reading).min()
    }

    fn is_hidden(&self) -> bool {
        self.is_occluded || self.minimised.0 || self.window_size.contains(&0)
    }

    fn request_frame(&mut self) {
        if let Some(recording) = self.starting_recording.take() {
            self.painter.record(Some(recording));
        }
        if let Some(request) = self.player.request(self.canvas(), !self.screenshots_wanted.is_empty()) {
            self.painter.draw(request);
        }
        self.take_screenshots();
    }

    fn update_title(&mut self) {
        let shader = &self.loader.shader;
        let ([width, height], name) =
            (self.canvas(), shader.file_name().unwrap_or(shader.as_os_str()).to_string_lossy());
        let state = match self.player.meter.rate {
            _ if self.player.is_paused() => format!("paused at {:.3} s", self.player.time()),
            _ if self.is_hidden() || !self.player.is_running() => "0 fps".into(),
            Some(rate) => format!("{rate:.*} fps", usize::from(rate < 10.0)),
            None => "… fps".into(),
        };
        let error = if self.faults.error().is_some() { " - error" } else { "" };
        let recording = if self.recording.is_some() { " - recording" } else { "" };
        let percent = self.player.scale * 100.0;
        let reduced = if percent < 100.0 { format!(" at {percent:.0}%") } else { String::new() };
        let title = format!("{} - {width}x{height}{reduced} - {state}{recording}{error} - halfshade", printable(&name));
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
