//! The state of the open window, and what each event does to it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;
use winit::window::Fullscreen;

use super::keys::{self, Action};
use super::loader::Loader;
use super::mouse::Fit;
use super::overlay::Overlay;
use super::painter::{Painted, Painter};
use super::player::{Need, Player};
use super::screen::{Screen, window_level};
use super::{Event, Mailbox, Options};
use crate::diagnostic::{Error, Result, printable};
use crate::project::gallery_name;
use crate::{Scene, terminal};

/// How often to ask whether the window is minimised, where no event says so.
const VISIBILITY_PERIOD: Duration = Duration::from_millis(500);

pub struct App {
    pub is_quitting: bool,
    options: Options,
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
    /// The overlay's error came from building, so a frame that succeeds does not clear it.
    build_failed: bool,
    screenshots_wanted: usize,
    warnings_given: HashSet<String>,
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
            painter: Painter::start(&screen.gpu, &options, mailbox),
            window_size: screen.size(),
            title: String::new(),
            cursor: [0.0; 2],
            modifiers: ModifiersState::empty(),
            is_occluded: false,
            minimised: (false, Instant::now()),
            awaits_showing: false,
            is_switching: false,
            build_failed: false,
            screenshots_wanted: 0,
            warnings_given: HashSet::new(),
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
            self.painter.abandon();
            self.request_frame();
        }
        self.painter.stop();
    }

    fn canvas(&self) -> [u32; 2] {
        self.options.size.unwrap_or(self.window_size)
    }

    pub fn on_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::FilesChanged => self.loader.build(&self.screen.gpu, self.player.scene.as_ref()),
            Event::Built { build, outcome } if self.loader.is_newest(build) => self.on_built(*outcome),
            Event::Built { .. } => {}
            Event::Painted(outcome) => self.on_painted(outcome),
            Event::Saved(Ok(path)) => self.overlay.notify(format!("saved {}", path.display())),
            Event::Saved(Err(error)) => self.overlay.notify(error.to_string()),
            Event::Interrupted => self.is_quitting = true,
        }
        self.screen.window.request_redraw();
        Ok(())
    }

    fn on_built(&mut self, outcome: Result<Scene>) {
        self.build_failed = outcome.is_err();
        let scene = match outcome {
            Ok(scene) => scene,
            Err(error) => return self.report(error),
        };
        let warnings = scene.project().warnings().into_iter().map(|warning| warning.to_string());
        warnings.filter(|warning| self.warnings_given.insert(warning.clone())).for_each(terminal::notice);
        if self.overlay.error.take().is_some() {
            terminal::notice(format!("{}: ok", printable(&self.loader.shader.to_string_lossy())));
        }
        self.painter.abandon();
        self.player.set_scene(scene);
        if std::mem::take(&mut self.is_switching) {
            self.player.restart();
        }
    }

    fn on_painted(&mut self, outcome: Result<Option<Painted>>) {
        let is_current = !self.player.has_new_scene();
        self.player.finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        match outcome {
            Ok(Some(painted)) => {
                self.screen.presenter.set_picture(painted.picture);
                self.awaits_showing = true;
                self.overlay.error.take_if(|_| !self.build_failed);
            }
            Err(error) if is_current && !self.build_failed => self.report(error),
            Ok(None) | Err(_) => {}
        }
    }

    fn report(&mut self, error: Error) {
        if self.overlay.error.as_ref() != Some(&error) {
            terminal::notice(&error);
        }
        self.overlay.error = Some(error);
    }

    pub fn on_window_event(&mut self, event: &WindowEvent) -> Result<()> {
        // egui keeps what it is offered until the next redraw, and nothing in the overlay takes input.
        if matches!(event, WindowEvent::ScaleFactorChanged { .. }) {
            let _ = self.screen.offer(event);
        }
        let under_cursor = |app: &Self| Fit::new(app.canvas(), app.window_size).pixel_under(app.cursor);
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_quitting = true,
            WindowEvent::Resized(size) => {
                self.window_size = (*size).into();
                self.screen.window.request_redraw();
            }
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = *is_occluded;
                self.screen.window.request_redraw();
            }
            WindowEvent::Focused(false) => (0..=u8::MAX).for_each(|key| self.player.keyboard.set(key, false)),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.on_key(event),
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = (*position).into();
                self.player.mouse.move_to(under_cursor(self));
            }
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => self.player.mouse.press(under_cursor(self)),
            WindowEvent::MouseInput { .. } => self.player.mouse.release(),
            WindowEvent::DroppedFile(path) => self.switch_to(path.clone()),
            _ => {}
        }
        Ok(())
    }

    fn on_key(&mut self, event: &KeyEvent) {
        let Some(code) = keys::key_code(event).filter(|_| !event.repeat) else { return };
        let action = match code {
            keys::ESCAPE if self.overlay.shows_help => Some(Action::Help),
            keys::ESCAPE if self.screen.window.fullscreen().is_some() => Some(Action::Fullscreen),
            _ => keys::action(code, self.modifiers),
        };
        match action.filter(|_| event.state.is_pressed()) {
            Some(action) => self.act(action),
            None => self.player.keyboard.set(code, event.state.is_pressed()),
        }
    }

    fn act(&mut self, action: Action) {
        let window = &self.screen.window;
        window.request_redraw();
        match action {
            Action::Screenshot => self.screenshots_wanted += 1,
            Action::Pause => self.player.toggle_pause(),
            Action::Restart => self.player.restart(),
            Action::Fullscreen => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)))
            }
            Action::OnTop => {
                self.options.on_top ^= true;
                window.set_window_level(window_level(self.options.on_top));
                self.overlay.notify(if self.options.on_top { "staying on top" } else { "no longer on top" });
            }
            Action::PreviousScene => self.step_through_gallery(false),
            Action::NextScene => self.step_through_gallery(true),
            Action::Help => self.overlay.shows_help ^= true,
            Action::Quit => self.is_quitting = true,
        }
    }

    /// The user's own shader is one stop on the round, so that a stray key does not lose it.
    fn step_through_gallery(&mut self, forwards: bool) {
        let own = Some(self.options.shader.clone()).filter(|shader| gallery_name(shader).is_none());
        let scenes =
            crate::gallery().into_iter().map(|scene| (format!("gallery:{}", scene.name).into(), scene.description));
        let round: Vec<(PathBuf, _)> = own.map(|shader| (shader, String::new())).into_iter().chain(scenes).collect();
        let current = round.iter().position(|(shader, _)| *shader == self.loader.shader).unwrap_or(0);
        let Some((shader, description)) =
            round.iter().cycle().nth(current + if forwards { 1 } else { round.len().max(1) - 1 })
        else {
            return;
        };
        self.overlay.notify(format!("{}   {description}", shader.display()));
        self.switch_to(shader.clone());
    }

    fn switch_to(&mut self, shader: PathBuf) {
        if gallery_name(&shader).is_none() && shader != self.options.shader {
            (self.options.shader, self.options.load.pick) = (shader.clone(), None);
        }
        self.is_switching = true;
        self.loader.switch_to(shader, self.options.load.clone());
        self.loader.build(&self.screen.gpu, self.player.scene.as_ref());
    }

    fn redraw(&mut self) -> Result<()> {
        let percent = (self.player.scale * 100.0).round();
        self.overlay.status = match self.player.scale < 1.0 {
            true => format!("{percent}% resolution, to hold the frame rate"),
            false if self.player.scene.is_none() && self.overlay.error.is_none() => "compiling…".into(),
            false => String::new(),
        };
        if self.minimised.0 {
            self.minimised = (self.screen.window.is_minimized() == Some(true), Instant::now());
        }
        if self.screen.show(self.canvas(), |ui| self.overlay.show(ui))? {
            self.awaits_showing = false;
        }
        Ok(())
    }

    /// Starts what is due, and returns when to be called again if no event comes first.
    pub fn advance(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.update_title();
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
        } else if self.is_occluded || self.minimised.0 || self.window_size.contains(&0) {
            self.player.meter.rest();
            wake = (self.minimised.0 && need.is_some()).then_some(self.minimised.1 + 2 * VISIBILITY_PERIOD);
        } else if self.screenshots_wanted > 0 || (need.is_some() && !self.awaits_showing && self.player.due() <= now) {
            self.request_frame();
        } else if need.is_some() && !self.awaits_showing {
            wake = Some(self.player.due());
        }
        wake.into_iter().chain(self.screen.redraw_at).min()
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
            Some(rate) if self.player.is_running() => format!("{rate:.*} fps", usize::from(rate < 10.0)),
            _ if self.player.is_running() => "… fps".into(),
            _ => "0 fps".into(),
        };
        let error = if self.overlay.error.is_some() { " - error" } else { "" };
        let title = format!("{} - {width}x{height} - {state}{error} - halfshade", printable(&name));
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}
