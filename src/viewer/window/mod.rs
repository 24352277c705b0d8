//! The windows on the desktop. This is the only part of the viewer that needs a display.
//!
//! Usually there is one window, with the picture, the overlay and the studio. In a show that window has the bare
//! picture, and the rest goes to a control window. `input` turns their events into commands, `desktop_window` lays each
//! out with egui, and its `presenter` puts the result on the screen.

mod desktop_window;
mod drawing;
mod editing;
mod fit;
mod graphics;
mod input;
mod keys;
mod overlay;
mod placement;
mod presenter;
mod start_screen_input;
mod status;
mod studio_room;
mod visibility;
mod widget_log;

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::PhysicalPosition;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::keyboard::ModifiersState;
use winit::window::Fullscreen;

use self::desktop_window::DesktopWindow;
use self::graphics::Graphics;
pub use self::graphics::describe_presentation;
pub use self::keys::COMMAND_KEY;
pub use self::presenter::PresenterEvent;
use self::presenter::{PresentMethod, PresentOutcome};
use self::studio_room::StudioRoom;
use self::visibility::ScreenStatus;
use super::Options;
use super::command::{Command, WindowCommand};
use super::editor::Editor;
use super::event_sender::EventSender;
use super::gpu_recovery::GpuOwner;
use super::keep_awake::KeepAwake;
use super::render_thread::Image;
use super::session::{Session, WindowState};
use super::start_screen::StartScreen;
use super::studio::Studio;
use super::timers::Timers;
use crate::diagnostic::{Error, Result};
use crate::{Gpu, terminal};

/// The control window follows the picture at most this often, which leaves the event thread to the show.
const CONTROL_WINDOW_INTERVAL: Duration = Duration::from_millis(40);

pub struct Windows {
    options: Arc<Options>,
    events: EventSender<PresenterEvent>,
    display: OwnedDisplayHandle,
    /// This is None while a lost GPU is being opened again.
    graphics: Option<Graphics>,
    main: DesktopWindow,
    /// The studio's own window, in a show.
    control: Option<DesktopWindow>,
    /// The main window's size, as its last event gave it.
    main_size: [u32; 2],
    /// The size of the part of its window that the studio leaves for the picture.
    viewport: [u32; 2],
    screen: ScreenStatus,
    studio: Studio,
    editor: Editor,
    studio_room: StudioRoom,
    start_screen: StartScreen,
    shows_help: bool,
    is_on_top: bool,
    cursor: PhysicalPosition<f64>,
    modifiers: ModifiersState,
    /// The title and the status line as they were last shown.
    title: String,
    status_line: String,
    _keep_awake: Option<KeepAwake>,
}

impl Windows {
    /// Opens the main window and the GPU, and gives that to the session.
    pub fn open(
        event_loop: &ActiveEventLoop,
        options: Arc<Options>,
        events: EventSender<PresenterEvent>,
        editor: Editor,
        start_screen: StartScreen,
        session: &mut Session,
    ) -> Result<Self> {
        let main = DesktopWindow::new(placement::create_main_window(event_loop, &options)?, events.clone());
        let mut windows = Self {
            display: event_loop.owned_display_handle(),
            graphics: None,
            control: None,
            main_size: main.size(),
            viewport: main.size(),
            screen: ScreenStatus::default(),
            studio: Studio::new(&options),
            editor,
            studio_room: StudioRoom::default(),
            start_screen,
            shows_help: false,
            is_on_top: options.on_top,
            cursor: PhysicalPosition::default(),
            modifiers: ModifiersState::empty(),
            title: String::new(),
            status_line: String::new(),
            _keep_awake: options.show.then(|| KeepAwake::start(&main.window)),
            main,
            events,
            options,
        };
        let start = Instant::now();
        let gpu = windows.open_gpu(None)?;
        if let Some(timings) = session.timings() {
            timings.set_driver_start(start.elapsed());
        }
        windows.check_canvas_size(&gpu)?;
        terminal::note_rejected_adapters(&gpu);
        if gpu.is_software() {
            terminal::print_notice(format!("note: drawing on the CPU with {}, which is slow", gpu.name()));
        }
        session.attach_gpu(&gpu);
        session.execute(Command::Notify(keys::greeting()), Instant::now());
        if windows.studio.is_shown {
            windows.make_room_for_studio();
        }
        Ok(windows)
    }

    fn check_canvas_size(&self, gpu: &Gpu) -> Result<()> {
        let limit = gpu.caps.limits.max_texture_dimension_2d;
        match self.options.size {
            Some([width, height]) if width.max(height) > limit => Err(Error::new(format!(
                "a size of {width}x{height} is over this GPU's limit of {limit} pixels a side"
            ))),
            _ => Ok(()),
        }
    }

    /// Hides the windows. The process has to end after this: dropping the device would wait for it.
    pub fn close(mut self) {
        self.hide();
        std::mem::forget(self);
    }

    fn hide(&mut self) {
        self.main.window.set_visible(false);
        self.control = None;
    }

    /// Runs a command. Some lead to a command for the session, which is returned.
    pub fn execute(&mut self, command: WindowCommand, session: &Session, now: Instant) -> Option<Command> {
        self.panel_window_mut().redraw_by(now);
        let window = Arc::clone(&self.main.window);
        match command {
            WindowCommand::ToggleStudio => self.show_studio(!self.studio.is_shown),
            WindowCommand::ToggleEditor if self.studio.shows_editor() => self.change_studio(Studio::hide_editor),
            WindowCommand::ToggleEditor => self.change_studio(Studio::show_editor),
            WindowCommand::OpenInEditor(path) => {
                self.change_studio(Studio::show_editor);
                return Some(Command::OpenFile(path));
            }
            WindowCommand::SaveText => {
                self.editor.save_all(now);
            }
            WindowCommand::RestoreFiles(files) => self.editor.restore(&files, now),
            WindowCommand::UndoRestore => self.editor.undo_restore(now),
            WindowCommand::Probe(line) => {
                self.show_studio(true);
                return Some(self.studio.probe(&session.current().shader, line));
            }
            WindowCommand::ShowStartScreen(page) => return Some(self.show_start_screen(page, session)),
            WindowCommand::ToggleHelp => {
                self.shows_help = !self.shows_help;
                // A show has nowhere else to put the list.
                if self.options.show && self.shows_help {
                    self.show_studio(true);
                }
            }
            WindowCommand::ToggleFullscreen => {
                let is_fullscreen = window.fullscreen().is_some();
                window.set_fullscreen((!is_fullscreen).then_some(Fullscreen::Borderless(None)));
            }
            WindowCommand::ToggleOnTop => {
                self.is_on_top = !self.is_on_top;
                window.set_window_level(placement::window_level(self.is_on_top));
                let notice = if self.is_on_top {
                    "staying on top"
                } else {
                    "no longer on top"
                };
                return Some(Command::Notify(notice.into()));
            }
            WindowCommand::Paste => {
                let text = self.panel_window_mut().clipboard_text().unwrap_or_default();
                return Some(Command::OpenText(text));
            }
        }
        None
    }

    fn show_studio(&mut self, is_shown: bool) {
        self.change_studio(|studio| studio.is_shown = is_shown);
    }

    /// Runs `change`, and adapts the window if that has shown or hidden the studio.
    fn change_studio(&mut self, change: impl FnOnce(&mut Studio)) {
        let was_shown = self.studio.is_shown;
        change(&mut self.studio);
        if self.studio.is_shown != was_shown {
            self.make_room_for_studio();
        }
    }

    /// Grows or shrinks the main window for the studio. In a show, the next update opens or closes the control window.
    fn make_room_for_studio(&mut self) {
        match self.studio.is_shown {
            _ if self.options.show => {}
            true => self.studio_room.grow(&self.main.window),
            false => self.studio_room.shrink(&self.main.window),
        }
    }

    /// Returns what the session needs to know for its next update.
    pub fn state(&mut self, session: &Session, timers: &mut Timers, now: Instant) -> WindowState {
        let newest_image = session.image().map(Image::id);
        let has_waiting_image = newest_image != self.main.presented_image();
        self.screen.update(&self.main.window, has_waiting_image, timers, now);
        // While the show's window is hidden, the control window still shows the picture, and sets the pace.
        let pacing_window = match &self.control {
            Some(control) if !self.screen.is_visible() => control,
            _ => &self.main,
        };
        WindowState {
            size: self.studio_room.own_size(self.main_size),
            is_visible: self.is_visible() && !self.is_picture_covered(session),
            screen_rate: self.screen.refresh_rate(),
            presented_image: pacing_window.presented_image(),
            studio: self.studio.needs(&session.current().shader),
        }
    }

    fn is_visible(&self) -> bool {
        (self.screen.is_visible() || self.control.is_some()) && !self.main_size.contains(&0)
    }

    /// Brings the windows into line with the session after its update.
    pub fn update(&mut self, event_loop: &ActiveEventLoop, session: &mut Session, timers: &mut Timers, now: Instant) {
        if session.is_quitting() {
            return self.hide();
        }
        self.update_control_window(event_loop);
        self.update_start_screen(session, now);
        let mut title = status::title(session, self.is_visible() && !self.screen.is_ignored(now), now);
        if self.editor.has_unsaved_text() {
            title.insert(0, '*');
        }
        if title != self.title {
            self.main.window.set_title(&title);
            self.title = title;
        }

        let image = session.image().map(Image::id);
        let has_overlay = !self.options.show || self.control.is_some();
        let mut has_new_overlay = session.take_needs_redraw();
        if has_overlay && self.is_visible() && session.current().slow_work(now).is_some() {
            has_new_overlay |= status::status_line(session, now) != self.status_line;
        }
        if image != self.main.sent_image() || (has_new_overlay && !self.options.show) {
            self.main.redraw_by(now);
        }
        self.main.request_due_redraw(timers, now);
        if let Some(control) = &mut self.control {
            if image != control.sent_image() || has_new_overlay {
                control.redraw_by(now + CONTROL_WINDOW_INTERVAL);
            }
            control.request_due_redraw(timers, now);
        }
    }

    /// Opens or closes a show's control window with the studio.
    fn update_control_window(&mut self, event_loop: &ActiveEventLoop) {
        let is_wanted = self.options.show && self.studio.is_shown;
        let (Some(graphics), true) = (&self.graphics, is_wanted) else {
            self.control = None;
            return;
        };
        if self.control.is_some() {
            return;
        }
        let method = self.main.present_method().unwrap_or(PresentMethod::Swapchain);
        let opened = placement::create_window(event_loop, "halfshade studio", true).and_then(|window| {
            let mut control = DesktopWindow::new(window, self.events.clone());
            control.start_presenter(graphics, method)?;
            Ok(control)
        });
        match opened {
            Ok(control) => self.control = Some(control),
            Err(error) => self.close_control_window(&error),
        }
    }

    /// Gives up a control window that does not work. The show goes on.
    fn close_control_window(&mut self, error: &Error) {
        terminal::print_notice(error);
        self.studio.is_shown = false;
        self.control = None;
    }

    /// Takes a presenter's answer. Fails if the main window has no way left to reach the screen.
    pub fn on_presenter_event(&mut self, event: PresenterEvent, session: &mut Session, now: Instant) -> Result<()> {
        let Some(graphics) = &self.graphics else { return Ok(()) };
        if self.main.owns(&event) {
            if let (PresentOutcome::Presented { image, cpu_time }, Some(timings)) = (&event.outcome, session.timings())
            {
                timings.count_redraw(*cpu_time, image.is_some(), now);
            }
            self.screen.image_was_presented();
            return self.main.on_presenter_event(event, graphics, now);
        }
        if let Some(control) = self.control.as_mut().filter(|control| control.owns(&event))
            && let Err(error) = control.on_presenter_event(event, graphics, now)
        {
            self.close_control_window(&error);
        }
        Ok(())
    }

    /// Returns the window that has the overlay and the studio, if any has them.
    fn panel_window(&self) -> &DesktopWindow {
        self.control.as_ref().unwrap_or(&self.main)
    }

    fn panel_window_mut(&mut self) -> &mut DesktopWindow {
        self.window_mut(true)
    }

    fn window_mut(&mut self, prefers_control_window: bool) -> &mut DesktopWindow {
        match &mut self.control {
            Some(control) if prefers_control_window => control,
            _ => &mut self.main,
        }
    }
}

impl GpuOwner for Windows {
    fn gpu(&self) -> Option<&Gpu> {
        self.graphics.as_ref().map(|graphics| &graphics.gpu)
    }

    fn release_gpu(&mut self) {
        self.control = None;
        self.main.stop_presenter();
        self.graphics = None;
    }

    fn open_gpu(&mut self, adapter: Option<&str>) -> Result<Gpu> {
        let adapter = adapter.or(self.options.adapter.as_deref());
        let graphics = Graphics::open(self.display.clone(), &self.main.window, adapter)?;
        self.main.start_presenter(&graphics, PresentMethod::Swapchain)?;
        Ok(self.graphics.insert(graphics).gpu.clone())
    }
}
