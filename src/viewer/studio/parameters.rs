//! Sliders, colour pickers and check boxes for a shader's parameters.

use egui::{Button, DragValue, Panel, RichText, ScrollArea, Slider, SliderClamping, Ui};

use super::Studio;
use super::widgets::{self, row};
use crate::Scene;
use crate::diagnostic::printable;
use crate::project::parameters::{Control, Parameter, Scalar, Value};
use crate::viewer::theme::{ACCENT, TEXT};
use crate::viewer::tuning::Tuning;

/// A range whose ends are further apart than this factor gets a logarithmic slider.
const LOGARITHMIC_RATIO: f64 = 100.0;
const NONE_YET: &str = "This shader has no parameters. Put a range after a number to get a slider:\n\n\
    #define FOG 0.3 // [0, 2]\n\nA vec3 takes // [color].";

impl Studio {
    pub(super) fn parameters(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut Tuning) {
        if scene.project.parameters.is_empty() {
            return widgets::note(ui, NONE_YET);
        }
        let frame = egui::Frame::new().inner_margin(egui::Margin { top: 6, ..Default::default() });
        Panel::bottom("actions").resizable(false).frame(frame).show(ui, |ui| self.actions(ui, scene, tuning));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (index, parameter) in scene.project.parameters.iter().enumerate() {
                let is_live = scene.is_live(index);
                let mut value = tuning.value(parameter).clone();
                let is_changed = ui.push_id(&parameter.name, |ui| control(ui, parameter, &mut value, is_live)).inner;
                if let Some(value) = value.with(&value.numbers).filter(|_| is_changed) {
                    tuning.set(parameter, value);
                }
                ui.add_space(2.0);
            }
        });
    }

    fn actions(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut Tuning) {
        let project = scene.project();
        let is_tuned = project.parameters.iter().any(|parameter| *tuning.value(parameter) != parameter.default);
        ui.columns_const(|[copy, reset, write]| {
            let press = |ui: &mut Ui, is_enabled, label, help| {
                let size = [ui.available_width(), ui.spacing().interact_size.y];
                ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, Button::new(label)))
                    .inner
                    .on_hover_text(help)
                    .clicked()
            };
            if press(copy, true, "Copy", "Copy these values as --set options") {
                let pairs = tuning.pairs(project).into_iter();
                let options = pairs.map(|(name, value)| format!("--set {name}={value}")).collect::<Vec<_>>().join(" ");
                self.notice = Some(Ok(format!("copied {options}")));
                copy.ctx().copy_text(options);
            }
            if press(reset, is_tuned, "Reset", "Go back to the values in the source") {
                tuning.reset();
            }
            if press(write, is_tuned, "Write", "Write these values into the source") {
                let written = tuning.write_into_source(project);
                self.notice = Some(written.map(|files| format!("wrote {}", files.join(", "))));
            }
        });
    }
}

/// Returns whether the user has changed `value`.
fn control(ui: &mut Ui, parameter: &Parameter, value: &mut Value, is_live: bool) -> bool {
    let Parameter { name, default, control, .. } = parameter;
    let label = RichText::new(printable(name)).color(if value == default { TEXT } else { ACCENT });
    let range = |component: usize| control.range.as_ref().map(|range| range[component]);
    let is_switch = value.scalar == Scalar::Bool || value.scalar != Scalar::Float && range(0) == Some([0.0, 1.0]);
    let (Value { scalar, numbers }, size) = (&mut *value, parameter.default.numbers.len());
    let (name, mut is_changed) = row(ui, label, |ui| match numbers.as_mut_slice() {
        numbers if is_switch => numbers.iter_mut().rev().fold(false, |any, number| switch(ui, number) | any),
        numbers if control.is_color => swatch(ui, numbers),
        [number] => field(ui, number, *scalar, control, range(0)),
        _ => false,
    });
    if control.is_color || size > 1 && !is_switch && control.range.is_none() {
        ui.columns(size, |columns| {
            for (ui, number) in columns.iter_mut().zip(&mut *numbers) {
                ui.vertical_centered_justified(|ui| is_changed |= field(ui, number, *scalar, control, None));
            }
        });
    } else if !is_switch {
        for (number, &ends) in numbers.iter_mut().zip(control.range.iter().flatten()) {
            widgets::from_the_right(ui, |ui| {
                is_changed |= size > 1 && field(ui, number, *scalar, control, Some(ends));
                is_changed |= slider(ui, number, *scalar, control, ends);
            });
        }
    }
    let compiles = if is_live { "" } else { " It must be a constant, so each change compiles." };
    if name.on_hover_text(format!("Double-click to go back to {default}.{compiles}")).double_clicked() {
        (*value, is_changed) = (default.clone(), true);
    }
    is_changed
}

fn switch(ui: &mut Ui, number: &mut f64) -> bool {
    let mut is_on = *number != 0.0;
    let is_changed = ui.checkbox(&mut is_on, "").changed();
    *number = if is_changed { is_on.into() } else { *number };
    is_changed
}

/// The picker shows a colour as the window would show that `fragColor`.
fn swatch(ui: &mut Ui, numbers: &mut [f64]) -> bool {
    // A light may be brighter than white, and stays so.
    let brightness = numbers[..3].iter().copied().fold(1.0, f64::max);
    let mut bytes = [0, 1, 2].map(|channel| (numbers[channel] / brightness * 255.0).round() as u8);
    let is_changed = ui.color_edit_button_srgb(&mut bytes).changed();
    for (number, byte) in numbers.iter_mut().zip(bytes).filter(|_| is_changed) {
        *number = (f64::from(byte) / 255.0 * brightness * 1000.0).round() / 1000.0;
    }
    is_changed
}

/// A number to drag or to type. It may leave the slider's range.
fn field(ui: &mut Ui, number: &mut f64, scalar: Scalar, control: &Control, range: Option<[f64; 2]>) -> bool {
    let speed = match range {
        _ if scalar != Scalar::Float => 0.1,
        Some([least, most]) if !is_logarithmic([least, most]) => (most - least) / 300.0,
        _ if control.is_color => 0.004,
        _ => number.abs().max(range.map_or(0.1, |[least, _]| least)) / 100.0,
    };
    let mut field = DragValue::new(number).speed(speed).update_while_editing(false);
    field = if scalar == Scalar::Float {
        field.custom_formatter(|number, _| number.to_string())
    } else {
        field.max_decimals(0)
    };
    let is_changed = ui.add(field).changed();
    *number = if scalar == Scalar::Float { *number } else { number.round() };
    is_changed
}

fn slider(ui: &mut Ui, number: &mut f64, scalar: Scalar, control: &Control, [least, most]: [f64; 2]) -> bool {
    ui.spacing_mut().slider_width = ui.available_width();
    let mut moved = *number;
    let slider =
        Slider::new(&mut moved, least..=most).show_value(false).clamping(SliderClamping::Edits).trailing_fill(true);
    let slider = slider.logarithmic(is_logarithmic([least, most]) && control.step.is_none());
    let step = control.step.or((scalar != Scalar::Float).then_some(1.0));
    let is_changed = ui.add(slider.step_by(step.unwrap_or(0.0))).changed();
    if is_changed {
        // Steps of 0.1 add up to 0.30000000000000004, which must not reach the source.
        *number = if scalar == Scalar::Float { format!("{moved:.6e}").parse().unwrap_or(moved) } else { moved.round() };
    }
    is_changed
}

fn is_logarithmic([least, most]: [f64; 2]) -> bool {
    least > 0.0 && most / least >= LOGARITHMIC_RATIO
}
