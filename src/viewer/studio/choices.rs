//! Menus, pads and buttons for the parameters that are no slider. Each returns whether the user has changed its value.

use egui::{ComboBox, Role, Sense, Stroke, Ui, emath::RectTransform, pos2, vec2};

use super::widgets::named;
use crate::diagnostic::printable;
use crate::project::parameters::Parameter;
use crate::viewer::theme::{ACCENT, CONTROL, WELL};

const PAD_HEIGHT: f32 = 84.0;

pub fn trigger(ui: &mut Ui, number: &mut f64, name: &str) -> bool {
    let is_pressed = named(ui.button("Trigger"), Role::Button, &format!("{name} trigger")).clicked();
    if is_pressed {
        *number = 1.0;
    }
    is_pressed
}

pub fn menu(ui: &mut Ui, number: &mut f64, name: &str, entries: &[(f64, String)]) -> bool {
    let before = *number;
    let chosen = entries
        .iter()
        .find(|(value, _)| *value == before)
        .map_or(before.to_string(), |(_, label)| printable(label));
    let menu = ComboBox::from_id_salt(name)
        .selected_text(chosen)
        .truncate()
        .width(150.0)
        .show_ui(ui, |ui| {
            for (value, label) in entries {
                ui.selectable_value(number, *value, printable(label));
            }
        });
    named(menu.response, Role::ComboBox, &format!("{name} menu"));
    *number != before
}

/// With no range, a point is in the canvas's pixels, unless its default is a share of it.
pub fn pad(
    ui: &mut Ui,
    numbers: &mut [f64],
    Parameter {
        name, default, control, ..
    }: &Parameter,
    canvas: [u32; 2],
) -> bool {
    let largest = default.numbers.iter().copied().fold(0.0, f64::max);
    let whole = |axis: usize| {
        [
            0.0,
            if largest > 0.0 && largest <= 1.0 {
                1.0
            } else {
                canvas[axis].max(1).into()
            },
        ]
    };
    let [[left, right], [bottom, top]] = [0, 1].map(|axis| {
        control
            .range
            .as_ref()
            .map_or(whole(axis), |range| range[axis])
            .map(|end| end as f32)
    });
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), PAD_HEIGHT), Sense::click_and_drag());
    let to_value = RectTransform::from_to(
        area,
        egui::Rect {
            min: pos2(left, top),
            max: pos2(right, bottom),
        },
    );
    let pointed = named(response, Role::Slider, &format!("{name} pad"))
        .interact_pointer_pos()
        .map(|at| to_value * area.clamp(at));
    for (number, at) in numbers.iter_mut().zip(pointed.into_iter().flat_map(<[f32; 2]>::from)) {
        *number = format!("{at:.3e}").parse().unwrap_or(*number);
    }
    let mark = area.clamp(to_value.inverse() * pos2(numbers[0] as f32, numbers[1] as f32));
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 3, WELL);
    painter.hline(area.x_range(), mark.y, Stroke::new(1.0, CONTROL));
    painter.vline(mark.x, area.y_range(), Stroke::new(1.0, CONTROL));
    painter.circle_filled(mark, 4.5, ACCENT);
    pointed.is_some()
}
