//! A thumbnail of every pass and channel, a table of every storage buffer, and how the chosen one is looked at.

use egui::{Rect, Sense, Slider, Stroke, StrokeKind, Ui, pos2, vec2};

use super::Studio;
use super::widgets::{self, faint, row, segments};
use crate::Scene;
use crate::diagnostic::printable;
use crate::project::inspection::{Subject, View};
use crate::viewer::theme::{ACCENT, FAINT, LINE, TEXT, WELL};

const VIEWS: [(View, &str); 4] = [
    (View::Plain, "colour"),
    (View::Nan, "faults"),
    (View::Work(None), "work"),
    (View::Cost, "loops"),
];
const CHANNELS: [(Option<u8>, &str); 5] = [
    (None, "RGB"),
    (Some(0), "R"),
    (Some(1), "G"),
    (Some(2), "B"),
    (Some(3), "A"),
];
const MOST_STOPS: f32 = 12.0;

impl Studio {
    pub(super) fn passes(&mut self, ui: &mut Ui, scene: &Scene) {
        let Some(inspected) = &scene.project.inspected else {
            return;
        };
        segments(ui, &mut self.inspection.view, &VIEWS);
        segments(ui, &mut self.viewing.channel, &CHANNELS);
        let (label, ()) = row(ui, faint(format!("exposure {:+.1}", self.viewing.exposure)), |ui| {
            ui.spacing_mut().slider_width = 128.0;
            ui.add(
                Slider::new(&mut self.viewing.exposure, -MOST_STOPS..=MOST_STOPS)
                    .step_by(0.5)
                    .show_value(false),
            );
        });
        if label
            .on_hover_text("In stops. Double-click to go back to 0.")
            .double_clicked()
        {
            self.viewing.exposure = 0.0;
        }

        let (computed, drawn): (Vec<_>, Vec<_>) =
            inspected.subjects.iter().partition(|one| scene.project.is_compute(one));
        for pair in drawn.chunks(2) {
            ui.columns(2, |columns| {
                for (ui, subject) in columns.iter_mut().zip(pair) {
                    if self.card(ui, subject, subject.name == inspected.shown) {
                        self.inspection.subject = Some(subject.name.clone()).filter(|name| *name != inspected.image);
                        let keeps_view = matches!(
                            (&self.inspection.view, subject.pass),
                            (View::Nan, _) | (View::Cost | View::Work(None), Some(_))
                        );
                        self.inspection.view = if keeps_view {
                            self.inspection.view.clone()
                        } else {
                            View::Plain
                        };
                    }
                }
            });
        }
        widgets::note(ui, "Passes stand in the order that they are drawn.");
        if !computed.is_empty() {
            let names: Vec<_> = computed.iter().map(|subject| printable(&subject.name)).collect();
            widgets::note(ui, &format!("Compute passes: {}.", names.join(", ")));
        }
        self.tables(ui);
    }

    fn tables(&mut self, ui: &mut Ui) {
        let Some(longest) = self.readings.tables.iter().map(|table| table.length).max() else {
            return;
        };
        row(ui, faint("storage, from element"), |ui| {
            widgets::named(
                ui.add(egui::DragValue::new(&mut self.first_row).range(0..=longest - 1)),
                egui::Role::SpinButton,
                "first element",
            )
        });
        for (index, table) in self.readings.tables.iter().enumerate() {
            ui.label(printable(&format!("{}[{}]", table.name, table.length)));
            egui::ScrollArea::horizontal().id_salt(index).show(ui, |ui| {
                egui::Grid::new(index).striped(true).show(ui, |ui| {
                    if table.columns != [""] {
                        ui.label("");
                        table
                            .columns
                            .iter()
                            .for_each(|column| drop(ui.label(faint(printable(column)).small())));
                        ui.end_row();
                    }
                    for (element, fields) in (table.first..).zip(&table.rows) {
                        ui.label(faint(element.to_string()).small());
                        fields.iter().for_each(|field| drop(ui.label(cell(field))));
                        ui.end_row();
                    }
                });
            });
        }
    }

    /// Returns whether it was clicked.
    fn card(&self, ui: &mut Ui, subject: &Subject, is_shown: bool) -> bool {
        let width = ui.available_width();
        let (area, response) = ui.allocate_exact_size(vec2(width, width * 9.0 / 16.0), Sense::click());
        ui.painter().rect_filled(area, 0, WELL);
        if let Some(texture) = self.thumbnails.get(&subject.name) {
            ui.painter().image(
                texture.id(),
                area,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                egui::Color32::WHITE,
            );
        }
        let edge = if is_shown {
            Stroke::new(2.0, ACCENT)
        } else {
            Stroke::new(1.0, if response.hovered() { FAINT } else { LINE })
        };
        ui.painter().rect_stroke(area, 0, edge, StrokeKind::Inside);
        let name = egui::RichText::new(printable(&subject.name))
            .small()
            .color(if is_shown { TEXT } else { FAINT });
        ui.add(egui::Label::new(name).truncate());
        widgets::named(response, egui::Role::Button, &format!("pass {}", subject.name)).clicked()
    }
}

fn cell(components: &[f64]) -> egui::RichText {
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
    let text = |&number: &f64| {
        if is_whole(number) {
            number.to_string()
        } else {
            widgets::number(number as f32)
        }
    };
    egui::RichText::new(components.iter().map(text).collect::<Vec<_>>().join(", "))
        .small()
        .monospace()
}
