//! Creates windows: on which monitor, at which size, and with which name and icon.

use std::sync::Arc;

use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Position, Size};
use winit::event::InnerSizeWriter;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Icon, Window, WindowAttributes, WindowLevel};

use crate::diagnostic::{Error, Result};
use crate::viewer::Options;

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(960, 540);
/// The monitor's size where the window system reports none.
const ASSUMED_MONITOR_SIZE: PhysicalSize<u32> = PhysicalSize::new(1920, 1080);
/// The fraction of the monitor that a window takes when its canvas is larger than the monitor.
const MAX_MONITOR_FRACTION: f64 = 0.85;
const ICON_SIDE: u32 = 64;

/// Whether the desktop is laid out in points, as on macOS. There winit multiplies each monitor's position by that
/// monitor's own scale factor, and divides a new window's pixels by the main monitor's.
const DESKTOP_IS_IN_POINTS: bool = cfg!(target_os = "macos");

pub fn cannot_open(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot open a window: {cause}"))
}

pub fn window_level(is_on_top: bool) -> WindowLevel {
    if is_on_top {
        WindowLevel::AlwaysOnTop
    } else {
        WindowLevel::Normal
    }
}

/// Creates the window that shows the picture.
pub fn create_main_window(event_loop: &ActiveEventLoop, options: &Options) -> Result<Arc<Window>> {
    // In fullscreen, macOS would open the control window as a tab, in front of the audience.
    #[cfg(target_os = "macos")]
    winit::platform::macos::ActiveEventLoopExtMacOS::set_allows_automatic_window_tabbing(event_loop, false);

    let chosen = options.monitor.map(|number| numbered_monitor(event_loop, number));
    let chosen = chosen.transpose()?;
    let default_monitor = || {
        event_loop
            .primary_monitor()
            .or_else(|| event_loop.available_monitors().next())
    };
    let monitor = chosen.clone().or_else(default_monitor);
    let size = initial_size(monitor.map(|monitor| monitor.size()), options.size);

    let mut attributes = named_window("halfshade")
        .with_inner_size(size)
        .with_window_level(window_level(options.on_top));
    if let Some(monitor) = &chosen {
        let (position, size) = on_monitor(monitor.position(), monitor.scale_factor(), size, DESKTOP_IS_IN_POINTS);
        attributes = attributes.with_position(position).with_inner_size(size);
    }
    if options.fullscreen {
        attributes = attributes.with_fullscreen(Some(Fullscreen::Borderless(chosen)));
    }
    let window = event_loop.create_window(attributes).map_err(cannot_open)?;
    window.set_cursor_visible(!options.show);
    // Some window managers heed the level only once the window is mapped.
    window.set_window_level(window_level(options.on_top));
    Ok(Arc::new(window))
}

/// Creates a window of the default size.
pub fn create_window(event_loop: &ActiveEventLoop, title: &str, is_visible: bool) -> Result<Arc<Window>> {
    let attributes = named_window(title)
        .with_inner_size(DEFAULT_SIZE)
        .with_visible(is_visible);
    event_loop.create_window(attributes).map(Arc::new).map_err(cannot_open)
}

/// Keeps a window at its canvas's size in pixels. Wayland may report the scale factor only after the window has opened,
/// with the canvas's pixels taken for points.
pub fn keep_canvas_size(window: &Window, scale_factor: f64, mut writer: InnerSizeWriter, canvas: Option<[u32; 2]>) {
    let points = window.inner_size().to_logical::<u32>(scale_factor);
    let monitor_size = window.current_monitor().map(|monitor| monitor.size());
    if let Size::Physical(wanted) = initial_size(monitor_size, canvas)
        && [points.width, points.height] == [wanted.width, wanted.height]
    {
        let _ = writer.request_inner_size(wanted);
    }
}

/// Returns a window's attributes with halfshade's icon, and with the name by which Linux desktops find its launcher.
fn named_window(title: &str) -> WindowAttributes {
    let picture = image::load_from_memory(include_bytes!("../../../assets/desktop/halfshade.png")).ok();
    let pixels = picture.map(|picture| picture.thumbnail(ICON_SIDE, ICON_SIDE).into_rgba8().into_raw());
    let icon = pixels.and_then(|rgba| Icon::from_rgba(rgba, ICON_SIDE, ICON_SIDE).ok());
    let attributes = Window::default_attributes().with_title(title).with_window_icon(icon);
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "halfshade", "halfshade");
    attributes
}

/// Returns the monitor with this number. Monitors count from 1, and from the left.
fn numbered_monitor(event_loop: &ActiveEventLoop, number: u32) -> Result<MonitorHandle> {
    let mut monitors: Vec<_> = event_loop.available_monitors().collect();
    monitors.sort_by_key(|monitor| {
        let unit = if DESKTOP_IS_IN_POINTS {
            monitor.scale_factor()
        } else {
            1.0
        };
        let position = monitor.position().to_logical::<i32>(unit);
        (position.x, position.y)
    });
    let mut descriptions = Vec::new();
    for (own_number, monitor) in (1..).zip(monitors) {
        if own_number == number {
            return Ok(monitor);
        }
        let PhysicalSize { width, height } = monitor.size();
        let name = monitor.name().unwrap_or("unnamed".into());
        descriptions.push(format!("{own_number} is {name} ({width}x{height})"));
    }
    let known = descriptions.join(", ");
    Err(Error::new(format!("there is no monitor {number}; {known}")))
}

/// Returns the position and the size to ask for, so that a window of `size` opens at a monitor's top left corner.
fn on_monitor(corner: PhysicalPosition<i32>, scale_factor: f64, size: Size, is_in_points: bool) -> (Position, Size) {
    if !is_in_points {
        return (corner.into(), size);
    }
    let position = corner.to_logical::<f64>(scale_factor);
    (position.into(), size.to_logical::<f64>(scale_factor).into())
}

/// Returns the size of a new window: that of its canvas, unless the monitor is too small for that.
fn initial_size(monitor: Option<PhysicalSize<u32>>, canvas: Option<[u32; 2]>) -> Size {
    let Some([width, height]) = canvas.map(|size| size.map(f64::from)) else {
        return DEFAULT_SIZE.into();
    };
    let monitor = monitor.filter(|size| size.width > 0).unwrap_or(ASSUMED_MONITOR_SIZE);
    let fitting_scale = (f64::from(monitor.width) / width).min(f64::from(monitor.height) / height);
    let scale = if fitting_scale >= 1.0 {
        1.0
    } else {
        fitting_scale * MAX_MONITOR_FRACTION
    };
    PhysicalSize::new((width * scale).max(1.0), (height * scale).max(1.0)).into()
}

#[cfg(test)]
mod tests {
    use winit::dpi::LogicalPosition;

    use super::*;

    #[test]
    fn on_a_desktop_in_points_a_window_is_placed_by_its_own_monitors_scale_factor() {
        // A projector with a scale factor of 1, to the right of a laptop's screen that is 1512 points wide.
        let corner = PhysicalPosition::new(1512, 0);
        let canvas = Size::from(PhysicalSize::new(1280, 720));
        let (position, size) = on_monitor(corner, 1.0, canvas, true);
        let laptop_scale_factor = 2.0;
        assert_eq!(position.to_logical(laptop_scale_factor), LogicalPosition::new(1512, 0));
        assert_eq!(size.to_logical(laptop_scale_factor), LogicalSize::new(1280, 720));
        assert_eq!(on_monitor(corner, 2.0, canvas, false), (corner.into(), canvas));
    }
}
