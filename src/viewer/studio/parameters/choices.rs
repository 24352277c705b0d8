//! The button, the check box, the menu and the pad, for parameters that have no slider.

use egui::emath::RectTransform;
use egui::{ComboBox, Rangef, Rect, Role, Sense, Stroke, Ui, pos2, vec2};

use crate::diagnostic::printable;
use crate::project::parameters::Parameter;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{ACCENT, CONTROL, INSET};

pub const MENU_WIDTH: f32 = 150.0;
const PAD_HEIGHT: f32 = 84.0;

/// Shows the button that triggers an event parameter.
pub fn trigger(ui: &mut Ui, number: &mut f64, name: &str) {
    let response = named(ui.button("Trigger"), Role::Button, &format!("{name} trigger"));
    if response.on_hover_text("Turn this on for one frame").clicked() {
        *number = 1.0;
    }
}

pub fn check_box(ui: &mut Ui, number: &mut f64) {
    let mut is_on = *number != 0.0;
    if ui
        .checkbox(&mut is_on, "")
        .on_hover_text("Turn this on or off")
        .changed()
    {
        *number = f64::from(is_on);
    }
}

/// Shows a menu of `entries`, each of which is a value and its label.
pub fn menu(ui: &mut Ui, number: &mut f64, name: &str, entries: &[(f64, String)]) {
    let selected_text = match entries.iter().find(|(value, _)| *value == *number) {
        Some((_, label)) => printable(label),
        None => number.to_string(),
    };
    let tooltip = format!("Choose a value. It is now {selected_text}.");
    let shown = ComboBox::from_id_salt(name)
        .selected_text(selected_text)
        .truncate()
        .width(MENU_WIDTH)
        .show_ui(ui, |ui| {
            for (value, label) in entries {
                ui.selectable_value(number, *value, printable(label));
            }
        });
    named(shown.response, Role::ComboBox, &format!("{name} menu")).on_hover_text(tooltip);
}

/// Shows an area in which a click or a drag places a point.
pub fn pad(ui: &mut Ui, numbers: &mut [f64], parameter: &Parameter, canvas: [u32; 2]) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), PAD_HEIGHT), Sense::click_and_drag());
    let response = named(response, Role::Slider, &format!("{} pad", parameter.name));
    let response = response.on_hover_text("Click or drag to place the point");
    let x_range = pad_range(parameter, canvas, 0);
    let y_range = pad_range(parameter, canvas, 1);
    // The screen's y goes down, and the point's goes up.
    let values = Rect {
        min: pos2(x_range.min, y_range.max),
        max: pos2(x_range.max, y_range.min),
    };
    let to_value = RectTransform::from_to(area, values);
    if let Some(pointer) = response.interact_pointer_pos() {
        let point = to_value * area.clamp(pointer);
        for (number, coordinate) in numbers.iter_mut().zip([point.x, point.y]) {
            // Four digits are as exact as the pointer, and read well in the source.
            *number = format!("{coordinate:.3e}").parse().unwrap_or(*number);
        }
    }

    let marker = area.clamp(to_value.inverse() * pos2(numbers[0] as f32, numbers[1] as f32));
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 3, INSET);
    painter.hline(area.x_range(), marker.y, Stroke::new(1.0, CONTROL));
    painter.vline(marker.x, area.y_range(), Stroke::new(1.0, CONTROL));
    painter.circle_filled(marker, 4.5, ACCENT);
}

/// Returns the values that a pad spans along an axis. With no range, a point is in pixels of the canvas, unless its
/// default looks like a fraction of the canvas.
fn pad_range(parameter: &Parameter, canvas: [u32; 2], axis: usize) -> Rangef {
    if let Some(ranges) = &parameter.control.range {
        let [min, max] = ranges[axis];
        return Rangef::new(min as f32, max as f32);
    }
    let largest_default = parameter.default.numbers.iter().copied().fold(0.0, f64::max);
    if largest_default > 0.0 && largest_default <= 1.0 {
        Rangef::new(0.0, 1.0)
    } else {
        Rangef::new(0.0, canvas[axis].max(1) as f32)
    }
}
