//! The field and the slider for one number of a parameter.

use egui::{DragValue, Response, Role, Slider, SliderClamping, Ui};

use crate::project::parameters::{Control, Parameter, Scalar};
use crate::viewer::studio::widgets::{named, text_width};

/// The most width that a field takes on a line that it shares with a name or a slider, in points.
pub const FIELD_WIDTH: f32 = 70.0;

/// Shows a number to drag or to type. `range` only sets the speed of a drag, and the number may leave it. A float that
/// would make the field wider than `max_width` is shown rounded, except while it is being edited.
pub fn number_field(
    ui: &mut Ui,
    number: &mut f64,
    scalar: Scalar,
    parameter: &Parameter,
    range: Option<[f64; 2]>,
    max_width: f32,
) {
    let tooltip = format!("Drag sideways, or click to type a number. It is now {number}.");
    let speed = drag_speed(*number, scalar, &parameter.control, range);
    let mut field = DragValue::new(&mut *number).speed(speed).update_while_editing(false);
    if scalar == Scalar::Float {
        let id = ui.next_auto_id();
        let is_clicked = ui.ctx().read_response(id).is_some_and(|response| response.clicked());
        let max_length = if is_clicked || ui.memory(|memory| memory.has_focus(id)) {
            usize::MAX
        } else {
            let digit_width = text_width(ui, &"0".into());
            ((max_width - 2.0 * ui.spacing().button_padding.x) / digit_width) as usize
        };
        field = field.custom_formatter(move |number, _| format_to_fit(number, max_length));
    } else {
        field = field.max_decimals(0);
    }
    named(ui.add(field), Role::SpinButton, &format!("{} value", parameter.name)).on_hover_text(tooltip);
    if scalar != Scalar::Float {
        *number = number.round();
    }
}

/// Formats a number with as many significant digits as fit in `max_length` characters, and with at least one.
fn format_to_fit(number: f64, max_length: usize) -> String {
    let mut text = number.to_string();
    for decimals in (0..f64::DIGITS as usize).rev() {
        if text.len() <= max_length {
            break;
        }
        let rounded: f64 = format!("{number:.decimals$e}").parse().unwrap_or(number);
        text = rounded.to_string();
        if text.len() > max_length {
            text = format!("{rounded:e}");
        }
    }
    text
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
    let response = response.on_hover_text(format!("Drag between {min} and {max}"));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_number_loses_digits_and_never_its_magnitude() {
        for (number, text) in [
            (0.5, "0.5"),
            (0.12345678, "0.12346"),
            (-1234.5678, "-1234.6"),
            (0.00001234, "1.23e-5"),
            (123456789.0, "1.235e8"),
            (f64::NAN, "NaN"),
        ] {
            assert_eq!(format_to_fit(number, 7), text);
        }
        assert_eq!(format_to_fit(-0.000123, 0), "-1e-4");
    }
}
