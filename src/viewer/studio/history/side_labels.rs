//! Names the two sides of a comparison in the bottom corners of the picture, each with its frame time.

use egui::{Align2, Area, Context, Frame, Id, Label, Rect, RichText, vec2};

use crate::diagnostic::printable;
use crate::viewer::comparison::SideLabel;
use crate::viewer::session::Session;
use crate::viewer::theme::{ACCENT, INSET, SECONDARY_TEXT, TEXT};

const MARGIN: f32 = 10.0;
const PADDING: f32 = 8.0;

/// Draws the labels into `viewport`, the part of the window that the picture has. The mouse passes through them.
pub fn label_comparison(context: &Context, session: &Session, viewport: Rect) {
    let comparison = session.comparison();
    let Some(labels) = comparison.and_then(|comparison| comparison.side_labels(session.current())) else {
        return;
    };
    // The error strip takes the bottom of the picture.
    if session.shown_error().is_some() {
        return;
    }
    show_label(context, &labels[0], "left side", Align2::LEFT_BOTTOM, viewport);
    show_label(context, &labels[1], "right side", Align2::RIGHT_BOTTOM, viewport);
}

/// Draws a name above a frame time, in a box that stays in its half of `viewport`.
fn show_label(context: &Context, label: &SideLabel, id: &str, corner: Align2, viewport: Rect) {
    let name_color = if label.is_shown { TEXT } else { SECONDARY_TEXT };
    let name = RichText::new(printable(&label.name)).small().color(name_color);
    let time = match label.frame_time {
        Some(time) => format!("{:.2} ms", time.as_secs_f64() * 1000.0),
        None => "… ms".into(),
    };
    let area = Area::new(Id::unique(id))
        .anchor(corner, corner.to_sign() * -MARGIN)
        .interactable(false);
    let frame = Frame::new()
        .fill(INSET)
        .corner_radius(6)
        .inner_margin(vec2(PADDING, 4.0));
    area.constrain_to(viewport).show(context, |ui| {
        frame.show(ui, |ui| {
            ui.set_max_width((viewport.width() / 2.0 - MARGIN - 2.0 * PADDING).max(0.0));
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add(Label::new(name).wrap());
            ui.add(Label::new(RichText::new(time).color(ACCENT)).extend());
        });
    });
}
