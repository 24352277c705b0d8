//! Chooses and lays out the widgets for one parameter.

use egui::{RichText, Ui};

use super::numbers::{number_field, slider};
use super::{choices, color};
use crate::diagnostic::printable;
use crate::project::parameters::{Parameter, Scalar, Value, Widget};
use crate::viewer::studio::widgets::{self, row};
use crate::viewer::theme::{ACCENT, TEXT};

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
        let name_response = row(ui, name, |ui| {
            self.show_beside_name(ui, value);
            if let Some(midi_label) = &self.midi_label {
                ui.label(midi_label.clone().small());
            }
        });
        let clicked_slider = self.show_below_name(ui, value);

        let name_response = name_response.on_hover_text(self.tooltip());
        if name_response.double_clicked() {
            *value = parameter.default.clone();
            return None;
        }
        clicked_slider.or(name_response.clicked().then_some(0))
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
            [number] => number_field(ui, number, scalar, parameter, self.first_range()),
            _ => {}
        }
    }

    /// Shows the pad, fields or sliders below the name. Returns the component whose slider was clicked and not dragged.
    fn show_below_name(&self, ui: &mut Ui, value: &mut Value) -> Option<usize> {
        let control = &self.parameter.control;
        let has_check_boxes = self.has_check_boxes(value.scalar);
        let is_point = control.widget == Some(Widget::Point);
        let is_vector_without_range = value.numbers.len() > 1 && !has_check_boxes && control.range.is_none();
        if is_point {
            choices::pad(ui, &mut value.numbers, self.parameter, self.canvas);
        }
        if control.is_color || is_point || is_vector_without_range {
            self.show_fields(ui, value);
            return None;
        }
        if has_check_boxes || control.widget.is_some() {
            return None;
        }
        self.show_sliders(ui, value)
    }

    /// Shows one line with a field for each component.
    fn show_fields(&self, ui: &mut Ui, value: &mut Value) {
        let scalar = value.scalar;
        ui.columns(value.numbers.len(), |columns| {
            for (ui, number) in columns.iter_mut().zip(&mut value.numbers) {
                ui.vertical_centered_justified(|ui| number_field(ui, number, scalar, self.parameter, None));
            }
        });
    }

    /// Shows a line with a slider for each component. Returns the component whose slider was clicked and not dragged.
    fn show_sliders(&self, ui: &mut Ui, value: &mut Value) -> Option<usize> {
        let ranges = self.parameter.control.range.as_ref()?;
        let scalar = value.scalar;
        let is_vector = value.numbers.len() > 1;
        let mut clicked_component = None;
        for (component, (number, &range)) in value.numbers.iter_mut().zip(ranges).enumerate() {
            widgets::right_to_left(ui, |ui| {
                // A scalar has its field beside its name.
                if is_vector {
                    number_field(ui, number, scalar, self.parameter, Some(range));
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
