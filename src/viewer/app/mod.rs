//! The state of the open window, and what each event does to it.

mod building;
mod captures;
mod fading;
mod following;
mod input;
mod looks;
mod obeying;
mod recovery;
mod room;
mod stepping;
mod windows;

use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use self::building::Scenes;
use self::captures::Captures;
use self::fading::Fade;
use self::following::Reading;
use self::recovery::Recovery;
use super::faults::{Faults, Stage};
use super::loader::Loader;
use super::overlay::Overlay;
use super::painter::{Kind, Mixer, Painted, Painter, Sent, Shown};
use super::player::{Need, Player};
use super::playlist::{Ahead, Playlist};
use super::remote::Remote;
use super::screen::{Screen, gpu_for_shaders};
use super::studio::Studio;
use super::tempo::Pulses;
use super::timings::Timings;
use super::{Event, Mailbox, Options};
use crate::diagnostic::{Error, Result, printable};
use crate::playback::Playback;
use crate::{Gpu, terminal};

/// How often to ask whether the window is minimised, where no event says so.
const VISIBILITY_PERIOD: Duration = Duration::from_millis(500);

/// Wayland does not say that a window is hidden, and only stops asking for its pictures.
const UNASKED_TOO_LONG: Duration = Duration::from_secs(1);

pub struct App {
    /// The window is gone, and only screenshots that were asked for are still drawn.
    is_quitting: bool,
    options: Options,
    mailbox: Mailbox,
    faults: Faults,
    recovery: Recovery,
    /// Where shaders are drawn, which may not be the screen's device.
    gpu: Gpu,
    loader: Loader,
    scenes: Scenes,
    shown: Option<Shown>,
    captures: Captures,
    player: Player,
    painter: Painter,
    playback: Playback,
    overlay: Overlay,
    studio: Studio,
    reading: Reading,
    timings: Option<Timings>,
    playlist: Option<Playlist>,
    ahead: Ahead,
    /// The shader's time from which `--every` counts.
    turn_began: f64,
    fade: Option<Fade>,
    mixer: Option<Mixer>,
    remote: Option<Remote>,
    taps: Pulses,
    /// The studio's own window, in a show.
    desk: Option<Screen>,
    screen: Screen,
    window_size: [u32; 2],
    /// Its size before and after it grew for the studio.
    grown: Option<[[u32; 2]; 2]>,
    /// The same for its way back.
    resizing_to: Option<[[u32; 2]; 2]>,
    /// The shader whose screenshots the studio has.
    looks_of: Option<String>,
    /// What the studio leaves of the window for the picture.
    room: [u32; 2],
    title: String,
    cursor: [f64; 2],
    /// While a filter is compared with its input, the share of the width that shows that.
    wipe: Option<f32>,
    modifiers: ModifiersState,
    is_occluded: bool,
    /// Whether it is minimised, and when that was asked.
    minimised: (bool, Instant),
    /// Since when a picture has waited to be shown. The next frame starts after that, so vsync sets the pace.
    unshown_since: Option<Instant>,
}

impl App {
    pub fn open(event_loop: &ActiveEventLoop, options: Options, mailbox: Mailbox) -> Result<Self> {
        let remote = Remote::start(&options, &mailbox)?;
        let screen = Screen::open(event_loop, &options)?;
        let most = screen.gpu.device.limits().max_texture_dimension_2d;
        if let Some([width, height]) = options.size.filter(|size| size.iter().any(|&side| side > most)) {
            return Err(Error::new(format!(
                "a size of {width}x{height} is over this GPU's limit of {most} pixels a side"
            )));
        }
        terminal::note_passed_over(&screen.gpu);
        if screen.gpu.is_software() {
            terminal::notice(format!("note: drawing on the CPU with {}, which is slow", screen.gpu.name()));
        }
        let gpu = gpu_for_shaders(&screen.gpu)?;
        let on_fault = mailbox.clone();
        let playback = Playback::new(move |fault| on_fault.post(Event::SoundFailed(fault)));
        playback.set_muted(options.mute);
        let mut overlay = Overlay::default();
        overlay.greet();
        let mut app = Self {
            is_quitting: false,
            player: Player::new(&options),
            painter: Painter::start(&screen.gpu, options.fps, mailbox.clone()),
            playlist: Playlist::of(&options.playlist),
            ahead: Ahead::new(mailbox.clone()),
            turn_began: options.like.as_ref().map_or(options.time, |moment| moment.frame.time),
            fade: None,
            mixer: fading::start_mixer(&screen.gpu, &options, &mailbox),
            remote,
            taps: Pulses::default(),
            desk: None,
            loader: Loader::new(&options, mailbox.clone()),
            studio: Studio::new(&options),
            window_size: screen.size(),
            title: String::new(),
            cursor: [0.0; 2],
            wipe: None,
            modifiers: ModifiersState::empty(),
            is_occluded: false,
            minimised: (false, Instant::now()),
            unshown_since: None,
            room: screen.size(),
            scenes: Scenes { look: options.like.clone(), ..Scenes::default() },
            grown: None,
            resizing_to: None,
            looks_of: None,
            shown: None,
            captures: Captures::default(),
            reading: Reading::default(),
            timings: options.timings.then(Timings::default),
            playback,
            gpu,
            faults: Faults::default(),
            recovery: Recovery::default(),
            mailbox,
            options,
            overlay,
            screen,
        };
        app.show_studio(app.studio.is_shown);
        // The editor's text comes first.
        if !app.options.follows_editor {
            app.build();
        }
        Ok(app)
    }

    fn quit(&mut self) {
        self.is_quitting = true;
        self.screen.window.set_visible(false);
        self.playback.set_muted(true);
        self.stop_recording();
        self.painter.abandon();
    }

    pub fn has_quit(&self) -> bool {
        self.is_quitting && self.captures.wanted.is_empty() && self.captures.due.is_empty()
    }

    /// Waits for the captures and for nothing else. The process has to end after it, since threads may be left inside
    /// the driver.
    pub fn close(mut self) -> Result<()> {
        self.quit();
        self.capture_now();
        self.timings.iter_mut().for_each(Timings::summarise);
        let captures = std::mem::take(&mut self.captures);
        // To drop a device or the playback is to wait for it.
        std::mem::forget(self);
        captures.finish()
    }

    fn canvas(&self) -> [u32; 2] {
        self.captures.recording.or(self.options.size).unwrap_or(self.own_size())
    }

    pub fn on_event(&mut self, event: Event) {
        match event {
            Event::FilesChanged(seen) => {
                self.timings.iter_mut().for_each(|timings| timings.start_reload(seen));
                self.reload();
            }
            Event::Built { build, outcome } if self.loader.is_newest(build) => self.on_built(*outcome),
            // These come many times a second, and ask for a redraw only if they bring something to show.
            Event::Sent { painter, sent } if painter == self.painter.id => return self.on_sent(sent),
            Event::Sent { .. } => return,
            Event::Painted { painter, outcome } if painter == self.painter.id => return self.on_painted(*outcome),
            Event::Painted { painter, outcome } => return self.on_other_painted(painter, *outcome),
            Event::Mixed { fade, outcome } => return self.on_mixed(fade, outcome),
            Event::Called => return,
            Event::Prepared { ticket, prepared } if self.ahead.is_newest(ticket) => {
                self.ahead.prepared = Some(*prepared)
            }
            Event::Skipped { shader, error } => self.on_skipped(&shader, &error),
            // In a show, even a number waits for its rehearsal.
            Event::NumbersEdited { build, edits } if self.loader.is_newest(build) && !self.options.show => {
                self.player.show_edits(edits)
            }
            Event::Built { .. } | Event::Prepared { .. } | Event::NumbersEdited { .. } => {}
            Event::Looks(looks) => self.studio.take_looks(&self.panels().context().clone(), looks),
            Event::Read(readings) => {
                self.reading.is_in_flight = false;
                if let Some(readings) = readings {
                    let context = self.panels().context().clone();
                    self.studio.take_readings(&context, *readings, self.player.scene.as_ref());
                }
            }
            Event::Edited(state) => self.on_edited(state),
            Event::Saved(outcome) => self.on_saved(outcome),
            Event::Recorded { recorder, outcome } => self.on_recorded(&recorder, outcome),
            Event::SoundFailed(error) => self.faults.raise(Stage::Sounding, error),
            Event::Interrupted => self.quit(),
        }
        self.request_redraw();
    }

    /// In the terminal too, since a show may have no window for it.
    fn tell(&mut self, note: &str) {
        terminal::notice(format!("note: {}", printable(note)));
        self.overlay.notify(note);
        self.request_redraw();
    }

    fn tell_of(&mut self, consequence: &str, error: &Error) {
        terminal::notice(error);
        self.tell(consequence);
        self.overlay.notify_of(&error.diagnostics().iter().take(1).map(|one| one.clone().hint(consequence)).collect());
    }

    fn on_sent(&mut self, Sent { picture, follow_at }: Sent) {
        self.player.let_follow(follow_at);
        if self.fade.is_none() {
            self.present(picture);
        }
    }

    fn on_painted(&mut self, outcome: Result<Option<Painted>>) {
        // To show a frame twice would cost a refresh of the screen.
        let is_on_screen = matches!(outcome, Ok(Some(Painted { was_sent_ahead: true, .. })));
        if !is_on_screen || !self.player.is_running() {
            self.request_redraw();
        }
        let is_current = !self.player.has_new_scene() && !self.is_lost();
        self.player.finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        match outcome {
            Ok(Some(painted)) => {
                self.studio.take_note_of(&painted);
                if let Some(shown) = painted.shown {
                    if self.fade.is_none() && !is_on_screen {
                        self.present(shown.picture.clone());
                    }
                    self.shown = Some(shown);
                    self.reading.query = None;
                }
                self.faults.clear(Stage::Drawing, &self.loader.shader);
            }
            Err(error) if is_current => {
                self.faults.raise(Stage::Drawing, error);
                self.skip_failed();
            }
            Ok(None) | Err(_) => {}
        }
        self.capture_shown();
    }

    fn status(&self) -> String {
        let Player { scene, scale, .. } = &self.player;
        if let Some((what, waited)) = self.delay() {
            return format!("{what}, {} s so far; a new save takes over", waited.as_secs());
        } else if self.screen.picture().is_none() && self.faults.error().is_none() {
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
        if self.is_lost() && self.player.in_flight().is_none() {
            self.capture_now();
            return self.recover(now);
        } else if self.is_stalled() {
            self.capture_now();
        }
        self.follow_compiles(now);
        let next_call = self.follow_remote(now);
        let next_step = self.follow_playlist(now);
        let next_mix = self.follow_fade(now);
        let next_redraw = self.request_due_redraws(now);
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
            let is_capturing = !self.captures.wanted.is_empty() || !self.captures.due.is_empty();
            let may_follow = !is_capturing && !self.awaits_showing() && !self.is_hidden();
            wake = self.player.follow_at(self.canvas()).filter(|_| may_follow);
            if wake.take_if(|at| *at <= now).is_some() {
                self.timings.iter_mut().for_each(Timings::count_follower);
                self.request_frame();
            }
        } else if !self.captures.wanted.is_empty() {
            self.request_frame();
        } else if self.is_hidden() {
            self.player.meter.rest();
            wake = (self.minimised.0 && need.is_some()).then_some(self.minimised.1 + 2 * VISIBILITY_PERIOD);
        } else if need.is_some() && !self.awaits_showing() && self.player.due() <= now {
            self.request_frame();
        } else if need.is_some() && !self.awaits_showing() {
            wake = Some(self.player.due());
        }
        let next_look = self.next_look_at_compiles(now);
        let next_title = self.unshown_since.map(|since| since + UNASKED_TOO_LONG).filter(|at| *at > now);
        let calls = [wake, next_redraw, next_reading, next_look, next_call, next_step, next_mix, next_title];
        calls.into_iter().flatten().min()
    }

    fn awaits_showing(&self) -> bool {
        self.unshown_since.is_some()
    }

    fn is_hidden(&self) -> bool {
        let is_covered = self.is_occluded || self.minimised.0;
        self.is_quitting || is_covered && self.desk.is_none() || self.window_size.contains(&0)
    }

    fn request_frame(&mut self) {
        let is_for_screenshot = !self.captures.wanted.is_empty();
        let Some(request) = self.player.request(self.canvas(), is_for_screenshot) else { return self.capture_now() };
        self.scenes.is_first_frame = request.scene.is_some();
        if self.scenes.is_first_frame && self.scenes.building_since.is_none() {
            self.scenes.is_outdated = false;
        }
        let recorder = if request.is_played { self.lend_recorder() } else { Default::default() };
        self.painter.draw(request, recorder);
        if is_for_screenshot {
            self.painter.insist();
            self.captures.due.append(&mut self.captures.wanted);
        }
    }

    fn update_title(&mut self) {
        let is_unasked = self.unshown_since.is_some_and(|since| since.elapsed() >= UNASKED_TOO_LONG);
        if is_unasked {
            self.player.meter.rest();
        }
        let shader = &self.loader.shader;
        let ([width, height], name) =
            (self.canvas(), shader.file_name().unwrap_or(shader.as_os_str()).to_string_lossy());
        let state = match self.player.meter.rate {
            _ if self.player.is_paused() => format!("paused at {:.3} s", self.player.time()),
            _ if self.is_hidden() || is_unasked || !self.player.is_running() => "0 fps".into(),
            Some(rate) => format!("{rate:.*} fps", usize::from(rate < 10.0)),
            None => "… fps".into(),
        };
        let error = if self.faults.error().is_some() { " - error" } else { "" };
        let recording = if self.captures.recording.is_some() { " - recording" } else { "" };
        let compiling = self.delay().map(|(what, _)| format!(" - {what}")).unwrap_or_default();
        let percent = self.player.scale * 100.0;
        let reduced = if percent < 100.0 { format!(" at {percent:.0}%") } else { String::new() };
        let place = self.playlist.as_ref().map(|list| format!(" ({}/{})", list.current + 1, list.entries.len()));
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
