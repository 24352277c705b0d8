//! The window and its surface: shows the picture, with the overlay on top.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::CurrentSurfaceTexture as Acquired;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{InnerSizeWriter, WindowEvent};
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Icon, Window, WindowAttributes, WindowLevel};

use super::Options;
use super::mouse::Fit;
use crate::Gpu;
use crate::diagnostic::{Error, Result};
use crate::render::SurfaceBlit;

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(960, 540);
/// The share of the monitor that a window takes when its canvas is larger than that.
const LARGEST_SHARE: f64 = 0.85;
/// When to try again after the surface gave no texture.
const RETRY: Duration = Duration::from_millis(100);

const ICON_SIDE: u32 = 64;
const WIDGETS: &str = "halfshade::widgets";

pub struct Screen {
    pub gpu: Gpu,
    /// When the overlay or the surface wants another redraw.
    pub redraw_at: Option<Instant>,
    presenter: SurfaceBlit,
    picture: Option<wgpu::Texture>,
    logged_widgets: String,
    /// A window can have only one, so a lost one goes before the next is made.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    instance: wgpu::Instance,
    display: OwnedDisplayHandle,
    egui: egui_winit::State,
    egui_renderer: egui_wgpu::Renderer,
    pub window: Arc<Window>,
}

pub fn window_level(on_top: bool) -> WindowLevel {
    if on_top {
        WindowLevel::AlwaysOnTop
    } else {
        WindowLevel::Normal
    }
}

/// Linux's desktops find the icon and the launcher by the name, which is that of halfshade.desktop.
fn named_window(title: &str) -> WindowAttributes {
    let picture = image::load_from_memory(include_bytes!("../../assets/desktop/halfshade.png")).ok();
    let icon = picture.map(|picture| picture.thumbnail(ICON_SIDE, ICON_SIDE).into_rgba8().into_raw());
    let icon = icon.and_then(|rgba| Icon::from_rgba(rgba, ICON_SIDE, ICON_SIDE).ok());
    let attributes = Window::default_attributes().with_title(title).with_window_icon(icon);
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "halfshade", "halfshade");
    attributes
}

fn cannot_open(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot open a window: {cause}"))
}

/// The device for shaders to be drawn on. The software driver compiles inside its queue, which would stop the window
/// too, and there a copy between two devices costs little.
pub fn gpu_for_shaders(screen: &Gpu) -> Result<Gpu> {
    if screen.is_software() && !screen.injected.has_one_device {
        screen.sibling()
    } else {
        Ok(screen.clone())
    }
}

/// They count from 1, and from the left.
fn numbered_monitor(event_loop: &ActiveEventLoop, number: u32) -> Result<MonitorHandle> {
    let mut monitors: Vec<_> = event_loop.available_monitors().collect();
    monitors.sort_by_key(|monitor| (monitor.position().x, monitor.position().y));
    let numbered = || (1..).zip(&monitors);
    if let Some((_, monitor)) = numbered().find(|(own, _)| *own == number) {
        return Ok(monitor.clone());
    }
    let describe = |(number, monitor): (u32, &MonitorHandle)| {
        let PhysicalSize { width, height } = monitor.size();
        format!(
            "{number} is {} ({width}x{height})",
            monitor.name().unwrap_or("unnamed".into())
        )
    };
    let known: Vec<_> = numbered().map(describe).collect();
    Err(Error::new(format!(
        "there is no monitor {number}; {}",
        known.join(", ")
    )))
}

/// The canvas's own size, unless the monitor is too small for that.
fn first_size(monitor: Option<MonitorHandle>, canvas: Option<[u32; 2]>) -> Size {
    let Some([width, height]) = canvas.map(|size| size.map(f64::from)) else {
        return DEFAULT_SIZE.into();
    };
    let room = monitor
        .map(|monitor| monitor.size())
        .filter(|room| room.width > 0)
        .unwrap_or(PhysicalSize::new(1920, 1080));
    let fitting = (f64::from(room.width) / width).min(f64::from(room.height) / height);
    let scale = if fitting >= 1.0 { 1.0 } else { fitting * LARGEST_SHARE };
    PhysicalSize::new((width * scale).max(1.0), (height * scale).max(1.0)).into()
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, options: &Options) -> Result<Self> {
        let chosen = options
            .monitor
            .map(|number| numbered_monitor(event_loop, number))
            .transpose()?;
        let monitor = chosen
            .clone()
            .or_else(|| event_loop.primary_monitor())
            .or_else(|| event_loop.available_monitors().next());
        let mut attributes = named_window("halfshade")
            .with_inner_size(first_size(monitor, options.size))
            .with_fullscreen(options.fullscreen.then(|| Fullscreen::Borderless(chosen.clone())))
            .with_window_level(window_level(options.on_top));
        attributes.position = chosen.map(|monitor| monitor.position().into());
        let window = Arc::new(event_loop.create_window(attributes).map_err(cannot_open)?);
        window.set_cursor_visible(!options.show);
        // Some window managers heed the level only once the window is mapped.
        window.set_window_level(window_level(options.on_top));
        Self::on(window, event_loop.owned_display_handle(), options)
    }

    /// A second window on the same device. It does not wait for vsync, or the first would get every other refresh.
    pub fn open_another(&self, event_loop: &ActiveEventLoop, title: &str) -> Result<Self> {
        let attributes = named_window(title).with_inner_size(first_size(event_loop.primary_monitor(), None));
        let window = Arc::new(event_loop.create_window(attributes).map_err(cannot_open)?);
        let surface = self.instance.create_surface(Arc::clone(&window)).map_err(cannot_open)?;
        let mut other = Self::with(
            window,
            self.display.clone(),
            self.instance.clone(),
            surface,
            self.gpu.clone(),
        )?;
        other.configuration.present_mode = wgpu::PresentMode::AutoNoVsync;
        if let Some(picture) = &self.picture {
            other.set_picture(picture.clone());
        }
        Ok(other)
    }

    /// Moves to a newly opened GPU, with no picture.
    pub fn reopen(&mut self, options: &Options) -> Result<()> {
        self.lose_surface();
        *self = Self::on(Arc::clone(&self.window), self.display.clone(), options)?;
        Ok(())
    }

    fn on(window: Arc<Window>, display: OwnedDisplayHandle, options: &Options) -> Result<Self> {
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            display.clone(),
        )));
        let surface = instance.create_surface(Arc::clone(&window));
        let gpu = Gpu::open(&instance, options.adapter.as_deref(), surface.as_ref().ok())?;
        Self::with(window, display, instance, surface.map_err(cannot_open)?, gpu)
    }

    fn with(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        instance: wgpu::Instance,
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
    ) -> Result<Self> {
        let mut configuration = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(|| cannot_open("the GPU cannot draw to it"))?;
        // A shader's numbers go to the screen as they are. An sRGB surface would encode them again and wash them out.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm]
            .into_iter()
            .find(|one| formats.contains(one));
        configuration.format = plain.unwrap_or(configuration.format);
        let format = configuration.format.remove_srgb_suffix();
        configuration.view_formats = if format == configuration.format {
            Vec::new()
        } else {
            vec![format]
        };
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        super::theme::install(&context);
        if log::log_enabled!(target: WIDGETS, log::Level::Trace) {
            context.enable_accesskit();
        }
        let largest = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            presenter: SurfaceBlit::new(&gpu.device, format),
            egui: egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, largest),
            egui_renderer: egui_wgpu::Renderer::new(&gpu.device, format, egui_wgpu::RendererOptions::default()),
            redraw_at: None,
            is_configured: false,
            gpu,
            picture: None,
            logged_widgets: String::new(),
            surface: Some(surface),
            display,
            configuration,
            instance,
            window,
        })
    }

    /// Wayland may tell the scale only after the window has opened, with the canvas's pixels taken for points.
    pub fn keep_own_size(&self, scale: f64, mut writer: InnerSizeWriter, canvas: Option<[u32; 2]>) {
        let points: [u32; 2] = self.window.inner_size().to_logical::<u32>(scale).into();
        if let Size::Physical(wanted) = first_size(self.window.current_monitor(), canvas)
            && points == [wanted.width, wanted.height]
        {
            let _ = writer.request_inner_size(wanted);
        }
    }

    /// In physical pixels. It is zero while minimised, on some systems.
    pub fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    pub fn set_picture(&mut self, picture: wgpu::Texture) {
        self.presenter.set_picture(picture.clone());
        self.picture = Some(picture);
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.picture.as_ref()
    }

    /// Brings the next redraw forward, if that is later.
    pub fn redraw_by(&mut self, latest: Instant) {
        self.redraw_at = Some(self.redraw_at.map_or(latest, |at| at.min(latest)));
    }

    pub fn clipboard_text(&mut self) -> Option<String> {
        self.egui.clipboard_text()
    }

    /// The next redraw makes a new one.
    pub fn lose_surface(&mut self) {
        (self.surface, self.is_configured) = (None, false);
    }

    /// Shows an event to the overlay.
    pub fn offer(&mut self, event: &WindowEvent) -> egui_winit::EventResponse {
        self.egui.on_window_event(&self.window, event)
    }

    pub fn context(&self) -> &egui::Context {
        self.egui.egui_ctx()
    }

    /// `overlay` returns where the picture goes. Returns the CPU's time for both, or None if nothing was shown.
    pub fn show(&mut self, mut overlay: impl FnMut(&mut egui::Ui) -> Fit) -> Result<Option<Duration>> {
        let size = self.size();
        self.redraw_at = None;
        let Some(frame) = self.acquire(size)? else {
            return Ok(None);
        };
        let start = Instant::now();
        let context = self.egui.egui_ctx().clone();
        let mut fit = Fit::new(size, size);
        let mut output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| fit = overlay(ui));
        if let Some(tree) = output.platform_output.accesskit_update.take() {
            self.log_widgets(&tree, output.pixels_per_point);
        }
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let delay = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map(|viewport| viewport.repaint_delay);
        self.redraw_at = delay.and_then(|delay| Instant::now().checked_add(delay));

        let Gpu { device, queue, .. } = &self.gpu;
        for (id, changes) in output.textures_delta.set.drain() {
            changes
                .iter()
                .for_each(|change| self.egui_renderer.update_texture(device, queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let upload = || {
            self.egui_renderer
                .update_buffers(device, queue, &mut encoder, &shapes, &screen)
        };
        // egui panics if the device has been lost since the texture was acquired, or is out of memory.
        let Ok(uploads) = catch_unwind(AssertUnwindSafe(upload)) else {
            self.redraw_at = Some(Instant::now() + RETRY);
            return Ok(None);
        };
        let format = Some(self.configuration.format.remove_srgb_suffix());
        let view = frame.texture.create_view(&wgpu::TextureViewDescriptor {
            format,
            ..Default::default()
        });
        let mut pass = self.presenter.draw(&mut encoder, &view, fit.area);
        self.egui_renderer.render(&mut pass, &shapes, &screen);
        drop(pass);
        let (commands, took) = (encoder.finish(), start.elapsed());
        self.gpu.submit(uploads.into_iter().chain([commands]));
        self.window.pre_present_notify();
        queue.present(frame);
        output
            .textures_delta
            .free
            .drain()
            .for_each(|id| self.egui_renderer.free_texture(&id));
        Ok(Some(took))
    }

    /// Lets a script find a widget by its label. Each is a text and its left, top, right and bottom in pixels.
    fn log_widgets(&mut self, tree: &egui::accesskit::TreeUpdate, scale: f32) {
        let labelled = tree.nodes.iter().filter_map(|(_, node)| {
            let (text, area) = (node.label().or(node.value())?, node.bounds()?);
            Some((
                text,
                [area.x0, area.y0, area.x1, area.y1].map(|at| (at * f64::from(scale)) as i32),
            ))
        });
        let mut widgets: Vec<_> = labelled.collect();
        widgets.sort_by_key(|(text, [left, top, ..])| (*top, *left, *text));
        let line = serde_json::json!(widgets).to_string();
        if line != self.logged_widgets {
            log::trace!(target: WIDGETS, "{line}");
            self.logged_widgets = line;
        }
    }

    fn acquire(&mut self, [width, height]: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        if width == 0 || height == 0 || self.gpu.is_lost() {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => none.insert(
                self.instance
                    .create_surface(Arc::clone(&self.window))
                    .map_err(cannot_open)?,
            ),
        };
        if !self.is_configured || [self.configuration.width, self.configuration.height] != [width, height] {
            (self.configuration.width, self.configuration.height) = (width, height);
            let configure = || {
                self.gpu
                    .catching(|| surface.configure(&self.gpu.device, &self.configuration))
            };
            self.is_configured = self.gpu.at_rest(configure).is_ok();
        }
        let acquired = self
            .is_configured
            .then(|| self.gpu.catching(|| surface.get_current_texture()).ok())
            .flatten();
        let mut wait = RETRY;
        match acquired {
            Some(Acquired::Success(frame)) => return Ok(Some(frame)),
            Some(Acquired::Suboptimal(frame)) => {
                self.is_configured = false;
                return Ok(Some(frame));
            }
            Some(Acquired::Timeout | Acquired::Occluded) => {}
            Some(Acquired::Outdated) => (self.is_configured, wait) = (false, Duration::ZERO),
            Some(Acquired::Lost) => self.lose_surface(),
            Some(Acquired::Validation) | None => self.is_configured = false,
        }
        self.redraw_at = Some(Instant::now() + wait);
        Ok(None)
    }
}
