//! The state of the open window, and what each event does to it.

mod building;
mod captures;
mod fading;
mod following;
mod frames;
mod input;
mod looks;
mod obeying;
mod recovery;
mod room;
mod stepping;
mod title;
mod windows;

use std::time::Instant;

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use self::building::Scenes;
use self::captures::Captures;
use self::fading::Fade;
use self::following::Reading;
use self::recovery::Recovery;
use super::faults::{Faults, Stage};
use super::keep_awake::KeepAwake;
use super::loader::Loader;
use super::overlay::Overlay;
use super::painter::{Mixer, RenderThread, Shown};
use super::player::Player;
use super::playlist::{Playlist, Prefetcher};
use super::remote::Remote;
use super::screen::{Screen, gpu_for_shaders};
use super::studio::Studio;
use super::tempo::TapTempo;
use super::timings::Timings;
use super::{Event, EventSender, Options};
use crate::diagnostic::{Error, Result, printable};
use crate::playback::Playback;
use crate::{Gpu, terminal};

pub struct App {
    /// The window is gone, and only screenshots that were asked for are still drawn.
    is_quitting: bool,
    options: Options,
    mailbox: EventSender,
    faults: Faults,
    recovery: Recovery,
    /// Where shaders are drawn, which may not be the screen's device.
    gpu: Gpu,
    loader: Loader,
    scenes: Scenes,
    shown: Option<Shown>,
    captures: Captures,
    player: Player,
    painter: RenderThread,
    playback: Playback,
    overlay: Overlay,
    studio: Studio,
    reading: Reading,
    timings: Option<Timings>,
    playlist: Option<Playlist>,
    ahead: Prefetcher,
    /// The shader's time from which `--every` counts.
    turn_began: f64,
    fade: Option<Fade>,
    mixer: Option<Mixer>,
    remote: Option<Remote>,
    taps: TapTempo,
    /// The studio's own window, in a show.
    desk: Option<Screen>,
    screen: Screen,
    _keep_awake: Option<KeepAwake>,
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
    pub fn open(event_loop: &ActiveEventLoop, options: Options, mailbox: EventSender) -> Result<Self> {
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
            terminal::notice(format!(
                "note: drawing on the CPU with {}, which is slow",
                screen.gpu.name()
            ));
        }
        let gpu = gpu_for_shaders(&screen.gpu)?;
        let on_fault = mailbox.clone();
        let playback = Playback::new(move |fault| on_fault.post(Event::SoundFailed(fault)));
        playback.set_muted(options.mute);
        let mut overlay = Overlay::default();
        overlay.greet();
        let mut app = Self {
            is_quitting: false,
            _keep_awake: options.show.then(|| KeepAwake::start(&screen.window)),
            player: Player::new(&options),
            painter: RenderThread::start(&screen.gpu, options.fps, mailbox.clone()),
            playlist: Playlist::of(&options.playlist),
            ahead: Prefetcher::new(mailbox.clone()),
            turn_began: options.like.as_ref().map_or(options.time, |moment| moment.frame.time),
            fade: None,
            mixer: fading::start_mixer(&screen.gpu, &options, &mailbox),
            remote,
            taps: TapTempo::default(),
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
            scenes: Scenes {
                look: options.like.clone(),
                ..Scenes::default()
            },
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
                    self.studio
                        .take_readings(&context, *readings, self.player.scene.as_ref());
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
        self.overlay.notify_of(
            &error
                .diagnostics()
                .iter()
                .take(1)
                .map(|one| one.clone().hint(consequence))
                .collect(),
        );
    }
}
