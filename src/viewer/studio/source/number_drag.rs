//! Lets a number in the source be dragged sideways.

use egui::{CursorIcon, Rect, Response, Role, Sense, Stroke, Ui};

use crate::formats::parameters::undeclared::EditableNumber;
use crate::project::parameters::Scalar;
use crate::viewer::studio::tool::PanelContext;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::ACCENT;

/// How many points of a drag change a whole number by one.
const POINTS_PER_INTEGER: f64 = 8.0;

/// Makes `area` the handle of a number, and sets the number's parameter while the handle is dragged.
pub fn show(ui: &mut Ui, context: &mut PanelContext<'_>, area: Rect, number: &EditableNumber) -> Response {
    let parameter = &number.parameter;
    let id = egui::Id::unique((&parameter.name, number.component));
    let response = ui.interact(area, id, Sense::click_and_drag());
    let response = named(response, Role::Slider, &parameter.name).on_hover_cursor(CursorIcon::ResizeHorizontal);
    if response.hovered() || response.dragged() {
        let stroke = Stroke::new(1.0, ACCENT);
        let x_range = area.shrink(2.0).x_range();
        ui.painter().hline(x_range, area.bottom() - 1.0, stroke);
    }

    let value = context.shader.parameters().value(parameter);
    if response.drag_started() {
        let start = value.numbers[number.component.unwrap_or(0)];
        ui.data_mut(|data| data.insert_temp(id, start));
    }
    if response.dragged()
        && let Some(start) = ui.data(|data| data.get_temp::<f64>(id))
        && let Some(distance) = drag_distance(ui)
    {
        let dragged = dragged_number(start, f64::from(distance), value.scalar);
        let mut numbers = value.numbers.clone();
        match number.component {
            Some(component) => numbers[component] = dragged,
            None => numbers.fill(dragged),
        }
        if let Some(new_value) = value.with_numbers(&numbers) {
            context.set_parameter(parameter, new_value);
        }
    }
    response
}

/// Returns how many points the pointer is to the right of where its button went down.
fn drag_distance(ui: &Ui) -> Option<f32> {
    ui.input(|input| Some(input.pointer.latest_pos()?.x - input.pointer.press_origin()?.x))
}

/// Returns what a drag of `distance` points makes of `start`. Each point moves about the third digit of a float.
fn dragged_number(start: f64, distance: f64, scalar: Scalar) -> f64 {
    if scalar != Scalar::Float {
        return start + (distance / POINTS_PER_INTEGER).round();
    }
    let step_exponent = if start == 0.0 {
        -2.0
    } else {
        (3.0 * start.abs()).log10().floor() - 2.0
    };
    let steps = (start / 10f64.powf(step_exponent) + distance).round();
    // Parsing gives the float nearest to the decimal, which a product would miss. Adding 0 turns -0 into 0.
    match format!("{steps}e{step_exponent}").parse::<f64>() {
        Ok(number) => number + 0.0,
        Err(_) => start,
    }
}
