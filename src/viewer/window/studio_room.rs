//! Grows a window that is too small for the studio, for as long as the studio is shown.

use winit::dpi::PhysicalSize;
use winit::window::Window;

use crate::viewer::studio::{MIN_PICTURE_WIDTH, PANEL_WIDTH};

/// The least height of a window with the studio, in points.
const MIN_HEIGHT: f32 = 360.0;

#[derive(Clone, Copy, Default)]
pub enum StudioRoom {
    #[default]
    OwnSize,
    Grown(Growth),
    /// The window has asked for its own size again, and the window manager has not applied that yet.
    Shrinking(Growth),
}

/// The window's size before and after it grew.
#[derive(Clone, Copy)]
pub struct Growth {
    own: [u32; 2],
    grown: [u32; 2],
}

impl StudioRoom {
    pub fn grow(&mut self, window: &Window) {
        let own: [u32; 2] = window.inner_size().into();
        let to_pixels = |points: f32| (f64::from(points) * window.scale_factor()) as u32;
        let panel_width = to_pixels(PANEL_WIDTH);
        let min_picture_width = to_pixels(MIN_PICTURE_WIDTH);
        let mut grown = [own[0], own[1].max(to_pixels(MIN_HEIGHT))];
        if own[0] < panel_width + min_picture_width {
            grown[0] = own[0].max(min_picture_width) + panel_width;
        }
        *self = Self::OwnSize;
        if grown != own {
            let _ = window.request_inner_size(PhysicalSize::<u32>::from(grown));
            *self = Self::Grown(Growth { own, grown });
        }
    }

    /// Goes back to the window's own size, unless the user has resized it since it grew.
    pub fn shrink(&mut self, window: &Window) {
        let size: [u32; 2] = window.inner_size().into();
        *self = match *self {
            Self::Grown(growth) if growth.grown == size => {
                let _ = window.request_inner_size(PhysicalSize::<u32>::from(growth.own));
                Self::Shrinking(growth)
            }
            _ => Self::OwnSize,
        };
    }

    pub fn window_was_resized(&mut self) {
        if let Self::Shrinking(_) = self {
            *self = Self::OwnSize;
        }
    }

    /// Returns the size that a window of `size` would have without the studio. The canvas follows that.
    pub fn own_size(&self, size: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Grown(growth) | Self::Shrinking(growth) if growth.grown == size => growth.own,
            _ => size,
        }
    }
}
