//! Sliders, colour pickers and check boxes for a shader's parameters and constants, and its saved looks.

use std::sync::Arc;

use egui::{Button, DragValue, Panel, RichText, Role, ScrollArea, Slider, SliderClamping, Ui};

use super::widgets::{self, named, row};
use super::{Studio, choices};
use crate::Scene;
use crate::diagnostic::printable;
use crate::formats::parameters::undeclared::split_place_name;
use crate::project::parameters::{Control, Parameter, Scalar, Value, Widget};
use crate::viewer::theme::{ACCENT, TEXT};
use crate::viewer::tuning::ParameterOverrides;

const NONE_YET: &str = "Drag any number in the Source tab, or put a range after one to get a slider here:\n\n\
    #define FOG 0.3 // [0, 2]\n\nA vec3 takes // [color].";

impl Studio {
    pub(super) fn parameters(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut ParameterOverrides, canvas: [u32; 2]) {
        let project = &scene.project;
        if self.constants.0.as_ptr() != Arc::as_ptr(project) {
            self.constants = (Arc::downgrade(project), project.plain_constants());
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            tuning.learning = None;
        }
        let frame = egui::Frame::new().inner_margin(egui::Margin {
            top: 6,
            ..Default::default()
        });
        Panel::bottom("actions")
            .resizable(false)
            .frame(frame)
            .show(ui, |ui| self.actions(ui, scene, tuning));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let is_literal = |one: &&Parameter| split_place_name(&one.name).is_some();
            let groups: [(_, Vec<_>); 3] = [
                ("", project.parameters.iter().filter(|one| one.is_declared()).collect()),
                (
                    "Numbers in the code",
                    project.parameters.iter().filter(is_literal).collect(),
                ),
                ("Constants, with guessed ranges", self.constants.1.iter().collect()),
            ];
            if groups.iter().all(|(_, group)| group.is_empty()) {
                widgets::note(ui, NONE_YET);
            }
            for (title, group) in groups.into_iter().filter(|(_, group)| !group.is_empty()) {
                heading(ui, title);
                for parameter in group {
                    let is_live = project
                        .parameters
                        .iter()
                        .position(|one| one.name == parameter.name)
                        .is_none_or(|index| scene.is_live(index));
                    let mut value = tuning.value(parameter).clone();
                    // An id of its own, so that a drag goes on while others come and go above it.
                    let own = egui::UiBuilder::new().scope_id(egui::Id::unique(("parameter", &parameter.name)));
                    let knob = self.knob_label(parameter, tuning);
                    let Touch { is_changed, clicked } = ui
                        .scope_builder(own, |ui| control(ui, parameter, &mut value, is_live, canvas, knob))
                        .inner;
                    if let Some(component) = clicked.filter(|_| self.has_midi && parameter.is_declared()) {
                        tuning.learning = Some((parameter.name.clone(), component));
                        ui.ctx().request_repaint();
                    }
                    if let Some(value) = value.with(&value.numbers).filter(|_| is_changed) {
                        tuning.set(parameter, value);
                    }
                    ui.add_space(2.0);
                }
            }
            self.looks(ui);
        });
    }

    fn knob_label(&self, parameter: &Parameter, tuning: &ParameterOverrides) -> Option<RichText> {
        if tuning
            .learning
            .as_ref()
            .is_some_and(|(name, _)| *name == parameter.name)
        {
            return Some(RichText::new("turn a knob").color(ACCENT));
        }
        let knob = tuning.knob(parameter).filter(|_| self.has_midi)?;
        Some(widgets::faint(knob.to_string().replace("channel", "ch")))
    }

    fn looks(&mut self, ui: &mut Ui) {
        heading(
            ui,
            if self.looks.is_empty() {
                "A screenshot saves this look, and shows here."
            } else {
                "Looks"
            },
        );
        for row in self.looks.chunks(3) {
            ui.columns(3, |columns| {
                for (ui, (path, texture)) in columns.iter_mut().zip(row) {
                    let name = printable(&path.file_name().unwrap_or_default().to_string_lossy());
                    let image =
                        egui::Image::new(texture).fit_to_exact_size(egui::vec2(1.0, 9.0 / 16.0) * ui.available_width());
                    if named(ui.add(image.sense(egui::Sense::click())), Role::Button, &name)
                        .on_hover_text(name)
                        .clicked()
                    {
                        self.chosen_look = Some(path.clone());
                    }
                }
            });
        }
    }

    pub(super) fn actions(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut ParameterOverrides) {
        let project = scene.project();
        let is_tuned = tuning.differs_from_source(project);
        ui.columns_const(|[copy, reset, write]| {
            let press = |ui: &mut Ui, is_enabled, label, help| {
                let size = [ui.available_width(), ui.spacing().interact_size.y];
                ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, Button::new(label)))
                    .inner
                    .on_hover_text(help)
                    .clicked()
            };
            if press(
                copy,
                !project.parameters.is_empty(),
                "Copy",
                "Copy these values as --set options",
            ) {
                let pairs = tuning.pairs(project).into_iter();
                let options = pairs
                    .map(|(name, value)| format!("--set {name}={value}"))
                    .collect::<Vec<_>>()
                    .join(" ");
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

fn heading(ui: &mut Ui, title: &str) {
    if !title.is_empty() {
        ui.add_space(4.0);
        widgets::note(ui, title);
    }
}

/// What the user has done to a parameter's widgets.
struct Touch {
    is_changed: bool,
    /// The component whose slider was clicked and not dragged, or the first for a click on the name.
    clicked: Option<usize>,
}

fn control(
    ui: &mut Ui,
    parameter: &Parameter,
    value: &mut Value,
    is_live: bool,
    canvas: [u32; 2],
    knob: Option<RichText>,
) -> Touch {
    let Parameter {
        name, default, control, ..
    } = parameter;
    let label = RichText::new(printable(name)).color(if value == default { TEXT } else { ACCENT });
    let range = |component: usize| control.range.as_ref().map(|range| range[component]);
    let is_switch = value.scalar == Scalar::Bool || value.scalar != Scalar::Float && range(0) == Some([0.0, 1.0]);
    let (Value { scalar, numbers }, size) = (&mut *value, parameter.default.numbers.len());
    let (name, mut is_changed) = row(ui, label, |ui| {
        let is_changed = match numbers.as_mut_slice() {
            [number] if control.widget == Some(Widget::Event) => choices::trigger(ui, number, name),
            [number] if let Some(Widget::Menu(entries)) = &control.widget => choices::menu(ui, number, name, entries),
            numbers if is_switch => numbers
                .iter_mut()
                .rev()
                .fold(false, |any, number| switch(ui, number) | any),
            numbers if control.is_color => swatch(ui, numbers) | hex(ui, numbers, parameter),
            [number] => field(ui, number, *scalar, parameter, range(0)),
            _ => false,
        };
        if let Some(knob) = knob {
            ui.label(knob.small());
        }
        is_changed
    });
    let mut clicked = name.clicked().then_some(0);
    let is_point = control.widget == Some(Widget::Point);
    if is_point {
        is_changed |= choices::pad(ui, numbers, parameter, canvas);
    }
    if control.is_color || is_point || size > 1 && !is_switch && control.range.is_none() {
        ui.columns(size, |columns| {
            for (ui, number) in columns.iter_mut().zip(&mut *numbers) {
                ui.vertical_centered_justified(|ui| is_changed |= field(ui, number, *scalar, parameter, None));
            }
        });
    } else if !is_switch && control.widget.is_none() {
        for (component, (number, &ends)) in numbers.iter_mut().zip(control.range.iter().flatten()).enumerate() {
            widgets::from_the_right(ui, |ui| {
                is_changed |= size > 1 && field(ui, number, *scalar, parameter, Some(ends));
                let slider = slider(ui, number, *scalar, parameter, ends);
                is_changed |= slider.changed();
                if slider.drag_stopped() && ui.input(|input| input.pointer.primary_clicked()) {
                    clicked = Some(component);
                }
            });
        }
    }
    let compiles = if is_live {
        ""
    } else {
        " It must be a constant, so each change compiles."
    };
    if name
        .on_hover_text(format!("Double-click to go back to {default}.{compiles}"))
        .double_clicked()
    {
        (*value, is_changed, clicked) = (default.clone(), true, None);
    }
    Touch { is_changed, clicked }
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

/// The colour as `#ff8800`, to read and to type over.
fn hex(ui: &mut Ui, numbers: &mut [f64], parameter: &Parameter) -> bool {
    let id = egui::Id::unique(("hex", &parameter.name));
    let [red, green, blue] = [0, 1, 2].map(|channel| (numbers[channel] * 255.0).round() as u8);
    let typed = ui
        .data(|data| data.get_temp::<String>(id))
        .filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = typed.unwrap_or(format!("#{red:02x}{green:02x}{blue:02x}"));
    let field = ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(60.0));
    let is_changed = named(field, Role::TextInput, &format!("{} hex", parameter.name)).changed();
    let current = Value {
        numbers: numbers.to_vec(),
        ..parameter.default.clone()
    };
    let color = current
        .parse_like(&format!("#{}", text.trim().trim_start_matches('#')))
        .filter(|_| is_changed && text.len() > 5);
    ui.data_mut(|data| data.insert_temp(id, text));
    color.map(|color| numbers.copy_from_slice(&color.numbers)).is_some()
}

/// A number to drag or to type. It may leave the slider's range.
fn field(
    ui: &mut Ui,
    number: &mut f64,
    scalar: Scalar,
    Parameter { name, control, .. }: &Parameter,
    range: Option<[f64; 2]>,
) -> bool {
    let speed = match range {
        _ if scalar != Scalar::Float => 0.1,
        Some([least, most]) if !Control::is_logarithmic([least, most]) => (most - least) / 300.0,
        _ if control.is_color => 0.004,
        _ => number.abs().max(range.map_or(0.1, |[least, _]| least)) / 100.0,
    };
    let mut field = DragValue::new(number).speed(speed).update_while_editing(false);
    field = if scalar == Scalar::Float {
        field.custom_formatter(|number, _| number.to_string())
    } else {
        field.max_decimals(0)
    };
    let is_changed = named(ui.add(field), Role::SpinButton, &format!("{name} value")).changed();
    *number = if scalar == Scalar::Float {
        *number
    } else {
        number.round()
    };
    is_changed
}

fn slider(
    ui: &mut Ui,
    number: &mut f64,
    scalar: Scalar,
    Parameter { name, control, .. }: &Parameter,
    [least, most]: [f64; 2],
) -> egui::Response {
    ui.spacing_mut().slider_width = ui.available_width();
    let mut moved = *number;
    let slider = Slider::new(&mut moved, least..=most)
        .show_value(false)
        .clamping(SliderClamping::Edits)
        .trailing_fill(true);
    let slider = slider.logarithmic(Control::is_logarithmic([least, most]) && control.step.is_none());
    let step = control.step.or((scalar != Scalar::Float).then_some(1.0));
    let response = named(
        ui.add(slider.step_by(step.unwrap_or(0.0))),
        Role::Slider,
        &format!("{name} slider"),
    );
    if response.changed() {
        // Steps of 0.1 add up to 0.30000000000000004, which must not reach the source.
        *number = if scalar == Scalar::Float {
            format!("{moved:.6e}").parse().unwrap_or(moved)
        } else {
            moved.round()
        };
    }
    response
}
