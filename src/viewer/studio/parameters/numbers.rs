//! The field and the slider for one number of a parameter.

use egui::{DragValue, Response, Role, Slider, SliderClamping, Ui};

use crate::project::parameters::{Control, Parameter, Scalar};
use crate::viewer::studio::widgets::named;

/// Shows a number to drag or to type. `range` only sets the speed of a drag, and the number may leave it.
pub fn number_field(ui: &mut Ui, number: &mut f64, scalar: Scalar, parameter: &Parameter, range: Option<[f64; 2]>) {
    let speed = drag_speed(*number, scalar, &parameter.control, range);
    let mut field = DragValue::new(&mut *number).speed(speed).update_while_editing(false);
    if scalar == Scalar::Float {
        field = field.custom_formatter(|number, _| number.to_string());
    } else {
        field = field.max_decimals(0);
    }
    named(ui.add(field), Role::SpinButton, &format!("{} value", parameter.name));
    if scalar != Scalar::Float {
        *number = number.round();
    }
}

/// Returns how much a drag of one point changes a number.
fn drag_speed(number: f64, scalar: Scalar, control: &Control, range: Option<[f64; 2]>) -> f64 {
    if scalar != Scalar::Float {
        return 0.1;
    }
    match range {
        Some([min, max]) if !Control::is_logarithmic([min, max]) => (max - min) / 300.0,
        _ if control.is_color => 0.004,
        Some([min, _]) => number.abs().max(min) / 100.0,
        None => number.abs().max(0.1) / 100.0,
    }
}

/// Shows a slider that fills the rest of its line.
pub fn slider(ui: &mut Ui, number: &mut f64, scalar: Scalar, parameter: &Parameter, range: [f64; 2]) -> Response {
    let control = &parameter.control;
    let [min, max] = range;
    let default_step = if scalar == Scalar::Float { 0.0 } else { 1.0 };
    ui.spacing_mut().slider_width = ui.available_width();
    let mut moved = *number;
    let widget = Slider::new(&mut moved, min..=max)
        .show_value(false)
        .clamping(SliderClamping::Edits)
        .trailing_fill(true)
        .logarithmic(Control::is_logarithmic(range) && control.step.is_none())
        .step_by(control.step.unwrap_or(default_step));
    let response = named(ui.add(widget), Role::Slider, &format!("{} slider", parameter.name));
    if response.changed() {
        if scalar == Scalar::Float {
            // Steps of 0.1 add up to 0.30000000000000004, which must not reach the source.
            *number = format!("{moved:.6e}").parse().unwrap_or(moved);
        } else {
            *number = moved.round();
        }
    }
    response
}
