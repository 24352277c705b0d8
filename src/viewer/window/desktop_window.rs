//! One window on the desktop: its egui context, its presenter, and when it is drawn.

use std::sync::Arc;
use std::time::Instant;

use winit::event::WindowEvent;
use winit::window::Window;

use super::fit::Fit;
use super::graphics::Graphics;
use super::placement::cannot_open;
use super::presenter::{Output, PresentMethod, PresentOutcome, Presenter, PresenterEvent, WindowFrame};
use super::widget_log::WidgetLog;
use crate::diagnostic::{Error, Result};
use crate::terminal;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::{Image, ImageId};
use crate::viewer::theme;
use crate::viewer::timers::{Timer, Timers};

/// How many times in a row a surface may be lost before the swapchain is given up.
const MAX_SURFACE_LOSSES: u32 = 3;

pub struct DesktopWindow {
    pub window: Arc<Window>,
    egui: egui_winit::State,
    /// This is None while there is no GPU.
    presenter: Option<Presenter>,
    /// The frame that the presenter has not answered yet. The next redraw waits for it, which is how vsync sets the
    /// pace.
    unanswered_frame: Option<JobId>,
    /// The image of the newest frame that was handed to the presenter.
    sent_image: Option<ImageId>,
    presented_image: Option<ImageId>,
    /// When the window should be drawn again.
    redraw_at: Option<Instant>,
    surface_losses: u32,
    widget_log: WidgetLog,
    events: EventSender<PresenterEvent>,
}

impl DesktopWindow {
    /// Wraps a window, which shows nothing until [`Self::start_presenter`] is called.
    pub fn new(window: Arc<Window>, events: EventSender<PresenterEvent>) -> Self {
        Self {
            egui: new_egui_state(&window, None),
            window,
            presenter: None,
            unanswered_frame: None,
            sent_image: None,
            presented_image: None,
            redraw_at: None,
            surface_losses: 0,
            widget_log: WidgetLog::default(),
            events,
        }
    }

    /// Starts to present with `method`, or in software if that is not possible.
    pub fn start_presenter(&mut self, graphics: &Graphics, method: PresentMethod) -> Result<()> {
        self.stop_presenter();
        let opened = Output::open(&graphics.instance, &graphics.gpu, &self.window, method);
        let (output, swapchain_error) = opened.map_err(|error| cannot_open(&error.diagnostics()[0].message))?;
        if let Some(error) = swapchain_error {
            note_software_presentation(&error);
        }
        // A new presenter has none of the old context's textures.
        let max_texture_side = graphics.gpu.caps.limits.max_texture_dimension_2d as usize;
        self.egui = new_egui_state(&self.window, Some(max_texture_side));
        self.presenter = Some(Presenter::start(&graphics.gpu, output, self.events.clone()));
        self.redraw_by(Instant::now());
        Ok(())
    }

    pub fn stop_presenter(&mut self) {
        self.presenter = None;
        self.unanswered_frame = None;
        self.sent_image = None;
        self.presented_image = None;
    }

    pub fn present_method(&self) -> Option<PresentMethod> {
        self.presenter.as_ref().map(|presenter| presenter.method)
    }

    /// Returns the size in pixels. On some systems it is zero while the window is minimised.
    pub fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    pub fn context(&self) -> &egui::Context {
        self.egui.egui_ctx()
    }

    /// Passes an event to egui. Returns whether egui wants a redraw for it.
    pub fn pass_to_egui(&mut self, event: &WindowEvent) -> bool {
        self.egui.on_window_event(&self.window, event).repaint
    }

    pub fn clipboard_text(&mut self) -> Option<String> {
        self.egui.clipboard_text()
    }

    pub fn sent_image(&self) -> Option<ImageId> {
        self.sent_image
    }

    pub fn presented_image(&self) -> Option<ImageId> {
        self.presented_image
    }

    /// Returns whether the presenter is still busy with the last frame.
    pub fn is_presenting(&self) -> bool {
        self.unanswered_frame.is_some()
    }

    /// Makes sure that the window is drawn again by `deadline`, or as soon after it as the presenter is free.
    pub fn redraw_by(&mut self, deadline: Instant) {
        self.redraw_at = Some(self.redraw_at.map_or(deadline, |earlier| earlier.min(deadline)));
    }

    /// Asks the window system for the redraw that is due, or sets a timer for the next one.
    pub fn request_due_redraw(&mut self, timers: &mut Timers, now: Instant) {
        match self.redraw_at {
            _ if self.is_presenting() => {}
            Some(deadline) if deadline > now => timers.set(Timer::Redraw, deadline),
            Some(_) => {
                self.redraw_at = None;
                self.window.request_redraw();
            }
            None => {}
        }
    }

    /// Runs `lay_out`, which adds the overlay and returns where the picture goes, and hands the result to the
    /// presenter.
    pub fn redraw(&mut self, image: Option<&Image>, mut lay_out: impl FnMut(&mut egui::Ui) -> Fit) {
        let size = self.size();
        self.redraw_at = None;
        self.sent_image = image.map(Image::id);
        if size.contains(&0) || self.presenter.is_none() {
            return;
        }
        let start = Instant::now();
        let context = self.context().clone();
        let mut fit = Fit::new(size, size);
        let output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| fit = lay_out(ui));
        self.widget_log.record(&context, &output);
        self.egui.handle_platform_output(&self.window, output.platform_output);
        if let Some(viewport) = output.viewport_output.get(&egui::ViewportId::ROOT) {
            self.redraw_at = start.checked_add(viewport.repaint_delay);
        }

        let frame = WindowFrame {
            id: JobId::unique(),
            size,
            image: image.cloned(),
            image_area: fit.area(),
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
            layout_time: start.elapsed(),
        };
        self.unanswered_frame = Some(frame.id);
        if let Some(presenter) = &self.presenter {
            presenter.present(frame);
        }
    }

    /// Returns whether an event comes from this window's presenter.
    pub fn owns(&self, event: &PresenterEvent) -> bool {
        self.presenter
            .as_ref()
            .is_some_and(|presenter| presenter.id == event.presenter)
    }

    /// Takes the presenter's answer. If it has ended, the next way of presenting is started. Fails if there is none.
    pub fn on_presenter_event(&mut self, event: PresenterEvent, graphics: &Graphics, now: Instant) -> Result<()> {
        if self.unanswered_frame == Some(event.frame) {
            self.unanswered_frame = None;
        }
        let error = match event.outcome {
            PresentOutcome::Presented { image, .. } => {
                self.presented_image = image;
                self.surface_losses = 0;
                return Ok(());
            }
            PresentOutcome::RetryAfter(delay) => {
                self.redraw_by(now + delay);
                return Ok(());
            }
            // The window gets a new presenter when the GPU has been opened again.
            _ if graphics.gpu.is_lost() => return Ok(()),
            PresentOutcome::SurfaceLost if self.surface_losses < MAX_SURFACE_LOSSES => {
                self.surface_losses += 1;
                return self.start_presenter(graphics, PresentMethod::Swapchain);
            }
            PresentOutcome::SurfaceLost => Error::new("the swapchain's surface keeps getting lost"),
            PresentOutcome::Failed(error) => error,
        };
        if self.present_method() == Some(PresentMethod::Software) {
            let cause = &error.diagnostics()[0].message;
            return Err(Error::new(format!("cannot show the picture in the window: {cause}")));
        }
        note_software_presentation(&error);
        self.start_presenter(graphics, PresentMethod::Software)
    }
}

fn new_egui_state(window: &Window, max_texture_side: Option<usize>) -> egui_winit::State {
    let context = egui::Context::default();
    theme::install(&context);
    if WidgetLog::is_enabled() {
        context.enable_accesskit();
    }
    let scale_factor = Some(window.scale_factor() as f32);
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        window,
        scale_factor,
        None,
        max_texture_side,
    )
}

fn note_software_presentation(swapchain_error: &Error) {
    let reason = &swapchain_error.diagnostics()[0].message;
    terminal::print_notice(format!(
        "note: {reason}; reading frames back and presenting them in software"
    ));
}
