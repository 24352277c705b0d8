//! What the event thread sends to the present thread, and the answers that it gets.

use std::time::Duration;

use crate::diagnostic::Error;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::{Image, ImageId};

/// One redraw of a window.
pub struct WindowFrame {
    pub id: JobId,
    /// The window's size in pixels.
    pub size: [u32; 2],
    pub image: Option<Image>,
    /// Where the image goes: x, y, width and height, in pixels from the top left.
    pub image_area: [f32; 4],
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
    /// The time that laying out the overlay took.
    pub layout_time: Duration,
}

/// The answer to a [`WindowFrame`]. A frame that a newer one has replaced gets no answer of its own.
pub struct PresenterEvent {
    pub presenter: JobId,
    pub frame: JobId,
    pub outcome: PresentOutcome,
}

pub enum PresentOutcome {
    Presented {
        image: Option<ImageId>,
        cpu_time: Duration,
    },
    /// Nothing could be presented now, and the window should be drawn again after this long.
    RetryAfter(Duration),
    /// The surface is gone, and the presenter has ended. A new surface may work.
    SurfaceLost,
    /// This way of presenting does not work, and the presenter has ended.
    Failed(Error),
}
