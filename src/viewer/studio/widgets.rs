//! The pieces that several panels are made of.

use egui::{Align, Align2, Button, FontId, Layout, Response, RichText, Role, Ui, vec2};

use crate::diagnostic::{Error, printable};
use crate::viewer::theme::{ACCENT, CHOSEN, CONTROL, ERROR, FAINT, HEAT, TEXT, WELL};

/// A row of buttons across the panel, of which one is chosen.
pub fn segments<T: PartialEq + Clone>(ui: &mut Ui, chosen: &mut T, choices: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 0.0;
        let weight = |label: &str| label.len() as f32 + 1.0;
        let unit = (ui.available_width() + 2.0) / choices.iter().map(|(_, label)| weight(label)).sum::<f32>();
        for (choice, label) in choices {
            let size = vec2(unit * weight(label) - 2.0, ui.spacing().interact_size.y);
            if ui
                .add_sized(size, Button::new(*label).selected(choice == chosen))
                .clicked()
            {
                *chosen = choice.clone();
            }
        }
    });
}

/// A line with `label` on the left, and with what `right` adds going leftwards from the right.
pub fn row<T>(ui: &mut Ui, label: impl Into<RichText>, right: impl FnOnce(&mut Ui) -> T) -> (Response, T) {
    from_the_right(ui, |ui| {
        let added = right(ui);
        let label = egui::Label::new(label.into()).truncate().sense(egui::Sense::click());
        (
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label))
                .inner,
            added,
        )
    })
}

/// A line that is filled leftwards from the right.
pub fn from_the_right<T>(ui: &mut Ui, fill: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), fill)
        .inner
}

/// Gives a label to a widget that shows none, for those who cannot go by its place.
pub fn named(response: Response, role: Role, label: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(role, true, label));
    response
}

/// An entry of a list across the panel: a title, a figure, and a line of detail, over a bar that shows `share`.
pub fn entry(ui: &mut Ui, [title, figure, detail]: [&str; 3], share: f32, is_chosen: bool) -> Response {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 34.0), egui::Sense::click());
    let (painter, inner) = (ui.painter_at(area), area.shrink2(vec2(6.0, 3.0)));
    painter.rect_filled(
        area,
        3,
        if is_chosen {
            CHOSEN
        } else if response.hovered() {
            CONTROL
        } else {
            WELL
        },
    );
    painter.rect_filled(
        area.with_min_y(area.bottom() - 2.0)
            .with_max_x(area.left() + share * area.width()),
        0,
        HEAT,
    );
    let figure = painter.text(
        inner.right_top(),
        Align2::RIGHT_TOP,
        figure,
        FontId::monospace(12.0),
        ACCENT,
    );
    painter.with_clip_rect(area.with_max_x(figure.left() - 6.0)).text(
        inner.left_top(),
        Align2::LEFT_TOP,
        printable(title),
        FontId::monospace(12.0),
        TEXT,
    );
    painter.with_clip_rect(inner.expand2(vec2(0.0, 3.0))).text(
        inner.left_bottom(),
        Align2::LEFT_BOTTOM,
        printable(detail),
        FontId::monospace(11.0),
        FAINT,
    );
    named(response, Role::Button, &format!("{title}, {detail}"))
}

/// The end of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches('>')
}

pub fn faint(text: impl AsRef<str>) -> RichText {
    RichText::new(printable(text.as_ref())).color(FAINT)
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).color(FAINT).small()).wrap());
}

pub fn fault(ui: &mut Ui, error: &Error) {
    for diagnostic in error.diagnostics() {
        for line in [&diagnostic.message].into_iter().chain(&diagnostic.hints) {
            ui.add(egui::Label::new(RichText::new(printable(line)).color(ERROR).small()).wrap());
        }
    }
}

/// The shortest text that gives the float back.
pub fn number(value: f32) -> String {
    let is_plain = value == 0.0 || (1e-4..1e7).contains(&value.abs());
    if is_plain || !value.is_finite() {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
