//! A magnifier with the numbers of one pixel and, with a probe, every value that the line had there.

use egui::{Color32, DragValue, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, vec2};

use super::Studio;
use super::widgets::{self, faint, number, row, segments};
use crate::Scene;
use crate::diagnostic::printable;
use crate::plan::gauge::{Layout, NEVER};
use crate::plan::measurements::{Trace, short_number};
use crate::project::inspection::View;
use crate::viewer::painter::Readings;
use crate::viewer::theme::{ACCENT, ERROR, TEXT, WELL};

const CELL: f32 = 10.0;

impl Studio {
    pub(super) fn inspector(&mut self, ui: &mut Ui, scene: &Scene) {
        let Some(inspected) = &scene.project.inspected else {
            return;
        };
        let view = &inspected.inspection.view;
        row(
            ui,
            faint(self.caption(scene).unwrap_or(inspected.shown.clone())),
            |ui| {
                if self.viewing.pinned.is_some() && ui.button("Unpin").clicked() {
                    self.viewing.pinned = None;
                }
            },
        );
        ui.horizontal_top(|ui| {
            self.magnifier(ui, view);
            ui.vertical(|ui| self.numbers(ui, view));
        });
        if matches!(view, View::Probe(_)) {
            self.probe_choices(ui);
            self.trace(ui);
        } else if self.viewing.pinned.is_none() {
            widgets::note(
                ui,
                "Point at the picture to read a pixel before it is clamped. A right click pins it.",
            );
        }
    }

    /// The pixel that was read, and its value.
    fn reading(&self) -> Option<([u32; 2], [f32; 4])> {
        let Readings { pixel, patch, .. } = &self.readings;
        Some((*pixel, (*patch.get(patch.len() / 2)?)?))
    }

    /// The value on one line, as the source view shows it beside the probed line.
    pub(super) fn probed_value(&self) -> Option<String> {
        let (trace, (_, value)) = self.probe_trace().zip(self.reading())?;
        Some(match trace.hits {
            _ if value[0] == NEVER => "did not run".into(),
            0 => trace.layout.fields()[trace.drawn].1.spell(&[value], number),
            _ => trace.layout.spell(
                &trace.picked,
                if trace.layout.rows() == 1 { number } else { short_number },
            ),
        })
    }

    /// None until the probe that has been chosen is the one that is drawn.
    fn probe_trace(&self) -> Option<&Trace> {
        self.readings
            .measured
            .probe
            .as_ref()
            .filter(|_| self.readings.inspection.view == self.inspection.view)
    }

    fn magnifier(&self, ui: &mut Ui, view: &View) {
        let side = Readings::PATCH_SIDE;
        let (area, response) = ui.allocate_exact_size(egui::Vec2::splat(CELL * side as f32), Sense::click());
        let response = widgets::named(response, egui::Role::Button, "Magnifier");
        if let Some((_, value)) = self
            .reading()
            .filter(|_| response.on_hover_text("Click to copy the numbers").clicked())
        {
            ui.ctx().copy_text(value.map(number).join(", "));
        }
        let cell = |index: u32| {
            Rect::from_min_size(
                area.min + CELL * vec2((index % side) as f32, (index / side) as f32),
                vec2(CELL, CELL),
            )
        };
        ui.painter().rect_filled(area, 0, WELL);
        let values = self.readings.patch.iter();
        let most_rounds = values.clone().flatten().map(|value| value[0]).fold(1.0, f32::max);
        let gain = if matches!(view, View::Cost | View::Work(_)) {
            most_rounds.recip()
        } else {
            self.viewing.exposure.exp2()
        };
        for (index, value) in (0..).zip(values) {
            let Some(value) = value else { continue };
            let shown = [0, 1, 2].map(|channel| value[self.viewing.channel.map_or(channel, usize::from)]);
            let [red, green, blue] = shown.map(|part| (part * gain * 255.0).round() as u8);
            let is_faulty = shown.iter().any(|part| !part.is_finite());
            ui.painter().rect_filled(
                cell(index),
                0,
                if is_faulty {
                    Color32::MAGENTA
                } else {
                    Color32::from_rgb(red, green, blue)
                },
            );
        }
        for (color, kind) in [
            (Color32::BLACK, StrokeKind::Inside),
            (Color32::WHITE, StrokeKind::Outside),
        ] {
            ui.painter()
                .rect_stroke(cell(side * side / 2), 0, Stroke::new(1.0, color), kind);
        }
    }

    fn numbers(&self, ui: &mut Ui, view: &View) {
        let Some(([x, y], value)) = self.reading() else { return };
        ui.spacing_mut().item_spacing.y = 2.0;
        row(ui, faint("at"), |ui| {
            ui.label(
                RichText::new(format!("{x}, {y}")).color(if self.viewing.pinned.is_some() { ACCENT } else { TEXT }),
            )
        });
        let width = match self.probe_trace().map(|trace| trace.layout.fields()[trace.drawn].1) {
            Some(&Layout::Row { width, .. }) => width,
            _ => 0,
        };
        let names: &[&str] = match (view, width) {
            (View::Probe(_), _) if value[0] == NEVER => return widgets::note(ui, "The line did not run here."),
            (View::Probe(_), 1) => &["="],
            (View::Probe(_), components) => &["x", "y", "z", "w"][..components.min(4)],
            (View::Cost, _) => &["rounds"],
            (View::Work(_), _) => &["work"],
            _ => &["R", "G", "B", "A"],
        };
        for (name, part) in names.iter().zip(value) {
            row(ui, faint(name), |ui| {
                ui.label(RichText::new(number(part)).color(if part.is_finite() { TEXT } else { ERROR }))
            });
        }
    }

    /// Which part and which run of the probed line is drawn, and the way out of the probe.
    pub(super) fn probe_choices(&mut self, ui: &mut Ui) {
        if let Some((fields, drawn)) = self
            .readings
            .measured
            .probe
            .as_ref()
            .map(|trace| (trace.layout.fields(), trace.drawn))
            .filter(|(fields, _)| fields.len() > 1)
        {
            let choice = egui::ComboBox::from_id_salt("field")
                .width(ui.available_width())
                .truncate();
            choice
                .selected_text(printable(&format!("draw {}", fields[drawn].0)))
                .show_ui(ui, |ui| {
                    for (name, _) in &fields {
                        ui.selectable_value(&mut self.inspection.field, Some(name.clone()), printable(name));
                    }
                });
        }
        let hit = &mut self.viewing.hit;
        let nth = hit.filter(|&nth| nth > 0).unwrap_or(1);
        ui.horizontal_top(|ui| {
            ui.allocate_ui(vec2(144.0, ui.spacing().interact_size.y), |ui| {
                segments(ui, hit, &[(Some(0), "first"), (None, "last"), (Some(nth), "nth")])
            });
            if let Some(mut number) = hit.map(|nth| nth + 1)
                && ui
                    .add(DragValue::new(&mut number).range(1..=i32::MAX).speed(0.1))
                    .changed()
            {
                *hit = Some(number - 1);
            }
            if widgets::from_the_right(ui, |ui| ui.button("End").on_hover_text("Show the picture again")).clicked() {
                (self.inspection.view, self.inspection.field) = (View::Plain, None);
            }
        });
    }

    fn trace(&mut self, ui: &mut Ui) {
        let Some(trace) = self.probe_trace() else { return };
        if self.viewing.pinned.is_none() {
            return widgets::note(
                ui,
                "A right click on the picture pins a pixel, and lists every value that the line has there.",
            );
        }
        let cut = if trace.hits > trace.runs.len() {
            format!("; the first {} are", trace.runs.len())
        } else {
            String::new()
        };
        widgets::note(
            ui,
            &format!(
                "The line ran {} time{}{cut}:",
                trace.hits,
                if trace.hits == 1 { "" } else { "s" }
            ),
        );
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.spacing().interact_size.y;
        let mut clicked = None;
        ScrollArea::both()
            .auto_shrink(false)
            .show_rows(ui, height, trace.runs.len(), |ui, rows| {
                for index in rows {
                    let is_drawn = self.viewing.hit.map_or(trace.hits - 1, |hit| hit as usize) == index;
                    let text = RichText::new(format!(
                        "{:>3}  {}",
                        index + 1,
                        trace.layout.spell(&trace.runs[index], number)
                    ))
                    .small();
                    if ui
                        .add(egui::Button::selectable(is_drawn, text).wrap_mode(egui::TextWrapMode::Extend))
                        .clicked()
                    {
                        clicked = Some(index as u32);
                    }
                }
            });
        self.viewing.hit = clicked.or(self.viewing.hit);
    }
}
