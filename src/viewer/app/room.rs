//! Grows a window that is too small for the studio, for as long as that is shown.

use winit::dpi::PhysicalSize;

use super::App;
use crate::viewer::studio::{LEAST_PICTURE, WIDTH};

/// In points.
const LEAST_HEIGHT: f32 = 360.0;

impl App {
    pub(super) fn show_studio(&mut self, is_shown: bool) {
        let (window, size @ [width, height]) = (&self.screen.window, self.screen.size());
        self.studio.is_shown = is_shown;
        if self.options.show {
            return;
        }
        let wanted = match self.grown {
            None if is_shown => {
                let [panel, picture, least_height] = [WIDTH, LEAST_PICTURE, LEAST_HEIGHT]
                    .map(|points| (f64::from(points) * window.scale_factor()) as u32);
                let grown = [
                    if width < panel + picture {
                        width.max(picture) + panel
                    } else {
                        width
                    },
                    height.max(least_height),
                ];
                self.grown = Some([size, grown]).filter(|_| grown != size);
                grown
            }
            Some([own, grown]) if !is_shown => {
                self.grown = None;
                if size == grown { own } else { size }
            }
            _ => size,
        };
        if wanted != size {
            let _ = window.request_inner_size(PhysicalSize::<u32>::from(wanted));
            self.resizing_to = (!is_shown).then_some([size, wanted]);
        }
    }

    /// The window's size, as it would be without the studio.
    pub(super) fn own_size(&self) -> [u32; 2] {
        let shrinking = self.resizing_to.map(|[grown, own]| [own, grown]);
        self.grown
            .or(shrinking)
            .filter(|[_, grown]| *grown == self.window_size)
            .map_or(self.window_size, |[own, _]| own)
    }
}
