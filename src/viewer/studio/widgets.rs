//! The pieces that several panels are made of.

use egui::{Align, Button, Layout, Response, RichText, Ui, vec2};

use crate::diagnostic::{Error, printable};
use crate::viewer::theme::{ERROR, FAINT};

/// A row of buttons across the panel, of which one is chosen.
pub fn segments<T: PartialEq + Clone>(ui: &mut Ui, chosen: &mut T, choices: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 0.0;
        let width = (ui.available_width() + 2.0) / choices.len() as f32 - 2.0;
        for (choice, label) in choices {
            let size = vec2(width, ui.spacing().interact_size.y);
            if ui.add_sized(size, Button::new(*label).selected(choice == chosen)).clicked() {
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
        (ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label)).inner, added)
    })
}

/// A line that is filled leftwards from the right.
pub fn from_the_right<T>(ui: &mut Ui, fill: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), fill).inner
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
    if is_plain || !value.is_finite() { value.to_string() } else { format!("{value:e}") }
}
