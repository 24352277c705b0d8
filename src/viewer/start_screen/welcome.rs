//! The New and Open buttons that stand over the showcase when halfshade is started with no shader.

use egui::{Align2, Area, Button, Context, Frame, Id, InnerResponse, RichText, vec2};

use super::catalog::Page;
use super::text::COMMAND_KEY;
use crate::viewer::theme::{INSET, SECONDARY_TEXT};

const BOTTOM_MARGIN: f32 = 24.0;

/// Draws the buttons. The result has their area, and the page of the one that was clicked.
pub fn show(context: &Context) -> InnerResponse<Option<Page>> {
    let buttons = [
        (Page::New, "New shader", 'N', "Start a shader from a starter"),
        (
            Page::All,
            "Open",
            'O',
            "Open a recent file, a gallery scene or a step of the tutorial",
        ),
    ];
    let area = Area::new(Id::unique("welcome")).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -BOTTOM_MARGIN));
    area.show(context, |ui| {
        let mut clicked = None;
        ui.spacing_mut().button_padding = vec2(14.0, 8.0);
        Frame::new()
            .fill(INSET)
            .corner_radius(8)
            .inner_margin(6)
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    for (page, label, key, tooltip) in buttons {
                        let keys = RichText::new(format!("{COMMAND_KEY}+{key}")).color(SECONDARY_TEXT);
                        let button = Button::new((RichText::new(label).size(13.0), keys)).gap(12.0);
                        if ui.add(button).accessible_name(label).on_hover_text(tooltip).clicked() {
                            clicked = Some(page);
                        }
                    }
                });
            });
        clicked
    })
}
