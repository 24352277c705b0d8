//! The state of the open window, and what each event does to it.

mod input;
mod recovery;

use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use self::recovery::Recovery;
use super::faults::{Faults, Stage};
use super::loader::Loader;
use super::overlay::Overlay;
use super::painter::{Painted, Painter};
use super::player::{Need, Player};
use super::screen::Screen;
use super::{Event, Mailbox, Options};
use crate::diagnostic::{Error, Result, printable};
use crate::{Scene, terminal};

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
    overlay: Overlay,
    screen: Screen,
    window_size: [u32; 2],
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
    screenshots_wanted: usize,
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
        let loader = Loader::new(&options, mailbox.clone());
        loader.build(&screen.gpu, None);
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
            screenshots_wanted: 0,
            faults: Faults::default(),
            recovery: Recovery::default(),
            mailbox,
            options,
            loader,
            overlay,
            screen,
        })
    }

    /// Finishes the screenshots that were asked for.
    pub fn close(mut self) {
        self.screen.window.set_visible(false);
        if self.screenshots_wanted > 0 {
            if self.player.in_flight().is_some() {
                self.painter.abandon();
                self.player.finish(Ok(None));
            }
            self.request_frame();
        }
        self.painter.stop();
    }

    fn canvas(&self) -> [u32; 2] {
        self.options.size.unwrap_or(self.window_size)
    }

    pub fn on_event(&mut self, event: Event) {
        match event {
            Event::FilesChanged => self.build(),
            Event::Built { build, outcome } if self.loader.is_newest(build) => self.on_built(*outcome),
            Event::Built { .. } => {}
            Event::Painted(outcome) => self.on_painted(outcome),
            Event::Saved(Ok(path)) => self.overlay.notify(format!("saved {}", path.display())),
            Event::Saved(Err(error)) => self.overlay.notify(error.to_string()),
            Event::Interrupted => self.is_quitting = true,
        }
        self.screen.window.request_redraw();
    }

    fn build(&self) {
        self.loader.build(&self.screen.gpu, self.player.scene.as_ref());
    }

    fn on_built(&mut self, outcome: Result<Scene>) {
        let scene = match outcome {
            _ if self.screen.gpu.is_lost() => return,
            Ok(scene) => scene,
            Err(error) => return self.faults.raise(Stage::Building, error),
        };
        self.faults.warn_of(scene.project());
        self.faults.clear(Stage::Building, &self.loader.shader);
        self.painter.abandon();
        self.player.set_scene(scene);
        if std::mem::take(&mut self.is_switching) {
            self.player.restart();
        }
    }

    fn on_painted(&mut self, outcome: Result<Option<Painted>>) {
        let is_current = !self.player.has_new_scene() && !self.screen.gpu.is_lost();
        self.player.finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        match outcome {
            Ok(Some(painted)) => {
                self.screen.set_picture(painted.picture);
                self.awaits_showing = true;
                self.faults.clear(Stage::Drawing, &self.loader.shader);
            }
            Err(error) if is_current => self.faults.raise(Stage::Drawing, error),
            Ok(None) | Err(_) => {}
        }
    }

    fn redraw(&mut self) -> Result<()> {
        self.overlay.status = match self.player.scale {
            scale if scale < 1.0 => format!("{:.0}% resolution, to hold the frame rate", scale * 100.0),
            _ if self.faults.error().is_some() || self.screen.has_picture() => String::new(),
            _ if self.player.scene.is_none() => "compiling...".into(),
            _ => "drawing...".into(),
        };
        if self.minimised.0 {
            self.minimised = (self.screen.window.is_minimized() == Some(true), Instant::now());
        }
        if self.screen.show(self.canvas(), |ui| self.overlay.show(ui, self.faults.error()))? {
            self.awaits_showing = false;
        }
        Ok(())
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
        let need = self.player.need(self.canvas());
        if need.is_some() && now - self.minimised.1 > VISIBILITY_PERIOD {
            self.minimised = (self.screen.window.is_minimized() == Some(true), now);
        }
        let mut wake = None;
        if self.player.in_flight().is_some() {
            if self.player.in_flight() == Some(Need::Sharpening) && need == Some(Need::NewFrame) {
                self.painter.abandon();
            }
        } else if self.is_hidden() {
            self.player.meter.rest();
            wake = (self.minimised.0 && need.is_some()).then_some(self.minimised.1 + 2 * VISIBILITY_PERIOD);
        } else if self.screenshots_wanted > 0 || (need.is_some() && !self.awaits_showing && self.player.due() <= now) {
            self.request_frame();
        } else if need.is_some() && !self.awaits_showing {
            wake = Some(self.player.due());
        }
        wake.into_iter().chain(self.screen.redraw_at).min()
    }

    fn is_hidden(&self) -> bool {
        self.is_occluded || self.minimised.0 || self.window_size.contains(&0)
    }

    fn request_frame(&mut self) {
        let size = self.canvas();
        if let Some(need) = self.player.need(size) {
            self.painter.draw(self.player.request(need, size, self.screenshots_wanted > 0));
        }
        (0..std::mem::take(&mut self.screenshots_wanted)).for_each(|_| self.painter.screenshot());
    }

    fn update_title(&mut self) {
        let shader = &self.loader.shader;
        let ([width, height], name) =
            (self.canvas(), shader.file_name().unwrap_or(shader.as_os_str()).to_string_lossy());
        let state = match self.player.meter.rate {
            _ if self.player.is_paused() => format!("paused at {:.3} s", self.player.clock.time(Instant::now())),
            _ if self.is_hidden() || !self.player.is_running() => "0 fps".into(),
            Some(rate) => format!("{rate:.*} fps", usize::from(rate < 10.0)),
            None => "… fps".into(),
        };
        let error = if self.faults.error().is_some() { " - error" } else { "" };
        let percent = self.player.scale * 100.0;
        let reduced = if percent < 100.0 { format!(" at {percent:.0}%") } else { String::new() };
        let title = format!("{} - {width}x{height}{reduced} - {state}{error} - halfshade", printable(&name));
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
