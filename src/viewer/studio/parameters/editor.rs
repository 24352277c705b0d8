//! Chooses and lays out the widgets for one parameter.

use egui::{Label, RichText, Sense, Ui};

use super::numbers::{FIELD_WIDTH, number_field, slider};
use super::{choices, color};
use crate::diagnostic::printable;
use crate::project::parameters::{Parameter, Scalar, Value, Widget};
use crate::viewer::studio::widgets::{self, row};
use crate::viewer::theme::{ACCENT, TEXT};

/// The width that a colour's swatch and hex field take together, in points.
const COLOR_WIDTH: f32 = 124.0;

pub struct ParameterEditor<'a> {
    pub parameter: &'a Parameter,
    /// Whether a new value shows with no compile.
    pub is_live: bool,
    /// The size of the canvas, which is the range of a point that has no other.
    pub canvas: [u32; 2],
    /// The text that describes the parameter's MIDI binding.
    pub midi_label: Option<RichText>,
}

impl ParameterEditor<'_> {
    /// Shows the widgets, which edit `value` in place. Returns the component whose slider was clicked and not dragged.
    /// A click on the name counts for the first component.
    pub fn show(&self, ui: &mut Ui, value: &mut Value) -> Option<usize> {
        let parameter = self.parameter;
        let is_default = *value == parameter.default;
        let name_color = if is_default { TEXT } else { ACCENT };
        let name = RichText::new(printable(&parameter.name)).color(name_color);
        let is_name_alone = !self.fits_beside_widgets(ui, &name, value);
        let name_response = if is_name_alone {
            ui.add(Label::new(name).wrap().sense(Sense::click()))
        } else {
            row(ui, name, |ui| self.show_beside_name(ui, value))
        };
        // Below a long name, a scalar's field shares the slider's line, and other widgets get a line of their own.
        let has_plain_slider = self.has_sliders(value) && self.midi_label.is_none();
        if is_name_alone && !has_plain_slider && (self.width_beside_name(value) > 0.0 || self.midi_label.is_some()) {
            widgets::right_to_left(ui, |ui| self.show_beside_name(ui, value));
        }
        let has_slider_fields = value.numbers.len() > 1 || (is_name_alone && has_plain_slider);
        let clicked_slider = self.show_below_name(ui, value, has_slider_fields);

        let name_response = name_response.on_hover_text(self.tooltip());
        if name_response.double_clicked() {
            *value = parameter.default.clone();
            return None;
        }
        clicked_slider.or(name_response.clicked().then_some(0))
    }

    /// Returns whether the name fits on one line with the widgets beside it. The answer does not depend on the current
    /// numbers, so that a drag never moves the widgets.
    fn fits_beside_widgets(&self, ui: &Ui, name: &RichText, value: &Value) -> bool {
        let spacing = ui.spacing().item_spacing.x;
        widgets::text_width(ui, name) + spacing + self.width_beside_name(value) <= ui.available_width()
    }

    /// Returns the width that is kept free for the widgets of [`Self::show_beside_name`].
    fn width_beside_name(&self, value: &Value) -> f32 {
        let control = &self.parameter.control;
        if matches!(control.widget, Some(Widget::Menu(_))) {
            choices::MENU_WIDTH
        } else if control.is_color {
            COLOR_WIDTH
        } else if value.numbers.len() == 1 || self.has_check_boxes(value.scalar) {
            FIELD_WIDTH
        } else {
            0.0
        }
    }

    /// Shows the widgets that share a line with the name, in a layout that goes from right to left.
    fn show_beside_name(&self, ui: &mut Ui, value: &mut Value) {
        let parameter = self.parameter;
        let control = &parameter.control;
        let scalar = value.scalar;
        match value.numbers.as_mut_slice() {
            [number] if control.widget == Some(Widget::Event) => choices::trigger(ui, number, &parameter.name),
            [number] if let Some(Widget::Menu(entries)) = &control.widget => {
                choices::menu(ui, number, &parameter.name, entries);
            }
            numbers if self.has_check_boxes(scalar) => {
                for number in numbers.iter_mut().rev() {
                    choices::check_box(ui, number);
                }
            }
            numbers if control.is_color => {
                color::swatch(ui, numbers);
                color::hex_field(ui, numbers, parameter);
            }
            [number] => number_field(ui, number, scalar, parameter, self.first_range(), FIELD_WIDTH),
            _ => {}
        }
        if let Some(midi_label) = &self.midi_label {
            ui.label(midi_label.clone().small());
        }
    }

    /// Shows the pad, fields or sliders below the name. Returns the component whose slider was clicked and not dragged.
    fn show_below_name(&self, ui: &mut Ui, value: &mut Value, has_slider_fields: bool) -> Option<usize> {
        if self.has_sliders(value) {
            return self.show_sliders(ui, value, has_slider_fields);
        }
        let control = &self.parameter.control;
        let is_point = control.widget == Some(Widget::Point);
        let is_vector_without_range =
            value.numbers.len() > 1 && !self.has_check_boxes(value.scalar) && control.range.is_none();
        if is_point {
            choices::pad(ui, &mut value.numbers, self.parameter, self.canvas);
        }
        if control.is_color || is_point || is_vector_without_range {
            self.show_fields(ui, value);
        }
        None
    }

    /// Returns whether each component has a slider.
    fn has_sliders(&self, value: &Value) -> bool {
        let control = &self.parameter.control;
        control.range.is_some() && control.widget.is_none() && !control.is_color && !self.has_check_boxes(value.scalar)
    }

    /// Shows one line with a field for each component.
    fn show_fields(&self, ui: &mut Ui, value: &mut Value) {
        let scalar = value.scalar;
        ui.columns(value.numbers.len(), |columns| {
            for (ui, number) in columns.iter_mut().zip(&mut value.numbers) {
                let width = ui.available_width();
                ui.vertical_centered_justified(|ui| number_field(ui, number, scalar, self.parameter, None, width));
            }
        });
    }

    /// Shows a line with a slider for each component, and with `has_fields` its number too. Returns the component whose
    /// slider was clicked and not dragged.
    fn show_sliders(&self, ui: &mut Ui, value: &mut Value, has_fields: bool) -> Option<usize> {
        let ranges = self.parameter.control.range.as_ref()?;
        let scalar = value.scalar;
        let mut clicked_component = None;
        for (component, (number, &range)) in value.numbers.iter_mut().zip(ranges).enumerate() {
            widgets::right_to_left(ui, |ui| {
                if has_fields {
                    // A field of constant width keeps the slider's length constant during a drag.
                    ui.spacing_mut().interact_size.x = FIELD_WIDTH;
                    number_field(ui, number, scalar, self.parameter, Some(range), FIELD_WIDTH);
                }
                let response = slider(ui, number, scalar, self.parameter, range);
                if response.drag_stopped() && ui.input(|input| input.pointer.primary_clicked()) {
                    clicked_component = Some(component);
                }
            });
        }
        clicked_component
    }

    /// Returns whether the parameter is a bool, or a whole number from 0 to 1.
    fn has_check_boxes(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Bool => true,
            Scalar::Int | Scalar::Uint => self.first_range() == Some([0.0, 1.0]),
            Scalar::Float => false,
        }
    }

    /// Returns the range of the parameter's first component.
    fn first_range(&self) -> Option<[f64; 2]> {
        self.parameter.control.range.as_ref()?.first().copied()
    }

    fn tooltip(&self) -> String {
        let mut tooltip = format!("Double-click to go back to {}.", self.parameter.default);
        if !self.is_live {
            tooltip.push_str(" It must be a constant, so each change compiles.");
        }
        tooltip
    }
}
