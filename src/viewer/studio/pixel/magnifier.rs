//! Draws the pixels around the one that is read, enlarged.

use egui::{Color32, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use crate::project::inspection::View;
use crate::render::DisplaySettings;
use crate::viewer::render_thread::Readings;
use crate::viewer::studio::probe::pixel_value;
use crate::viewer::studio::widgets::{exact_number, named};
use crate::viewer::theme::INSET;

/// The side of one enlarged pixel, in points.
const CELL_SIDE: f32 = 10.0;
const CELLS_ACROSS: u32 = Readings::PATCH_SIDE;

/// Shows the magnifier. A click on it copies the numbers of the pixel in its middle.
pub fn show(ui: &mut Ui, readings: &Readings, drawn_view: &View, display: DisplaySettings) {
    let (area, response) = ui.allocate_exact_size(Vec2::splat(CELL_SIDE * CELLS_ACROSS as f32), Sense::click());
    let response = named(response, Role::Button, "Magnifier");
    if response
        .on_hover_text("Click to copy the numbers of the pixel in the middle")
        .clicked()
        && let Some(value) = pixel_value(readings)
    {
        ui.ctx().copy_text(value.map(exact_number).join(", "));
    }

    let painter = ui.painter();
    painter.rect_filled(area, 0, INSET);
    let gain = gain(readings, drawn_view, display);
    for (index, value) in (0..).zip(&readings.patch) {
        if let Some(value) = value {
            painter.rect_filled(cell_area(area, index), 0, cell_color(*value, gain, display.channel));
        }
    }
    let center = cell_area(area, CELLS_ACROSS * CELLS_ACROSS / 2);
    painter.rect_stroke(center, 0, Stroke::new(1.0, Color32::BLACK), StrokeKind::Inside);
    painter.rect_stroke(center, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Outside);
}

/// Returns the factor that turns a value into a brightness. Counts are scaled so that the largest in view is white.
fn gain(readings: &Readings, drawn_view: &View, display: DisplaySettings) -> f32 {
    if matches!(drawn_view, View::Cost | View::Work(_)) {
        let counts = readings.patch.iter().flatten().map(|value| value[0]);
        counts.fold(1.0, f32::max).recip()
    } else {
        display.exposure.exp2()
    }
}

/// Returns the area of a cell. Cells count along the rows, from the top left.
fn cell_area(magnifier: Rect, index: u32) -> Rect {
    let column = (index % CELLS_ACROSS) as f32;
    let row = (index / CELLS_ACROSS) as f32;
    Rect::from_min_size(magnifier.min + CELL_SIDE * vec2(column, row), Vec2::splat(CELL_SIDE))
}

/// Returns the colour of a cell, which is magenta for a NaN or an infinity. With `channel`, that alone shows as grey.
fn cell_color(value: [f32; 4], gain: f32, channel: Option<u8>) -> Color32 {
    let components = match channel {
        Some(channel) => [value[usize::from(channel)]; 3],
        None => [value[0], value[1], value[2]],
    };
    if components.iter().any(|component| !component.is_finite()) {
        return Color32::MAGENTA;
    }
    let [red, green, blue] = components.map(|component| (component * gain * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}
