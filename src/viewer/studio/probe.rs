//! A probe's value and its controls, which both the Pixel tab and the Source tab show.

use egui::{ComboBox, DragValue, Ui, vec2};

use super::tool::PanelContext;
use super::widgets::{self, Segment, exact_number};
use crate::diagnostic::printable;
use crate::plan::measurements::{ProbeTrace, format_short_number};
use crate::plan::trace::{HitSelection, NOT_REACHED, ValueLayout};
use crate::project::inspection::View;
use crate::viewer::render_thread::Readings;

const SEGMENT_WIDTH: f32 = 48.0;
const LAST_TOOLTIP: &str = "Show the value of the line's last run";

/// Returns the value of the pixel that was read, unless none was or it is off the canvas.
pub fn pixel_value(readings: &Readings) -> Option<[f32; 4]> {
    let center = readings.patch.len() / 2;
    readings.patch.get(center).copied().flatten()
}

/// Returns the probe's values at the pinned pixel, or None until the probe that the user chose has been drawn.
pub fn current_trace<'a>(context: &PanelContext<'a>) -> Option<&'a ProbeTrace> {
    let readings = context.readings();
    if readings.inspection.view != context.inspection.view {
        return None;
    }
    readings.measured.probe.as_ref()
}

/// Returns the layout of the part of the probed value that the picture shows.
pub fn drawn_layout(trace: &ProbeTrace) -> &ValueLayout {
    let (_, layout) = trace.layout.fields()[trace.drawn_row];
    layout
}

/// Returns the probed line's value at the pixel that was read, as one line of text.
pub fn describe_value(context: &PanelContext<'_>) -> Option<String> {
    let trace = current_trace(context)?;
    let value = pixel_value(context.readings())?;
    let text = if value[0] == NOT_REACHED {
        "did not run".to_owned()
    } else if trace.hit_count == 0 {
        // Only a pinned pixel has a trace. Of any other, the picture has just the part that is drawn.
        drawn_layout(trace).format_value(&[value], exact_number)
    } else if trace.layout.row_count() == 1 {
        trace.layout.format_value(&trace.picked, exact_number)
    } else {
        trace.layout.format_value(&trace.picked, format_short_number)
    };
    Some(text)
}

/// Shows the controls that choose which part and which run of the probed line is drawn, and the button that ends it.
pub fn show_controls(ui: &mut Ui, context: &mut PanelContext<'_>) {
    let mut has_march = false;
    if let Some(trace) = &context.readings().measured.probe {
        has_march = trace.has_march;
        field_menu(ui, trace, &mut context.inspection.field);
    }
    ui.horizontal_top(|ui| {
        hit_selector(ui, &mut context.display.hit, has_march);
        let end_button = widgets::right_to_left(ui, |ui| ui.button("End").on_hover_text("Show the picture again"));
        if end_button.clicked() {
            context.inspection.view = View::Plain;
            context.inspection.field = None;
        }
    });
}

/// Shows a menu of the parts of a probed struct, matrix or array. A value of one part needs none.
fn field_menu(ui: &mut Ui, trace: &ProbeTrace, selected: &mut Option<String>) {
    let fields = trace.layout.fields();
    if fields.len() <= 1 {
        return;
    }
    let (drawn_name, _) = &fields[trace.drawn_row];
    ComboBox::from_id_salt("field")
        .width(ui.available_width())
        .truncate()
        .selected_text(printable(&format!("draw {drawn_name}")))
        .show_ui(ui, |ui| {
            for (name, _) in &fields {
                ui.selectable_value(selected, Some(name.clone()), printable(name));
            }
        })
        .response
        .on_hover_text("Choose the part of the value that the picture shows");
}

/// Shows the choice of a run of the probed line. Only a line that a ray march runs has a run at the surface.
fn hit_selector(ui: &mut Ui, hit: &mut HitSelection, has_march: bool) {
    let nth = match *hit {
        HitSelection::Nth(index) => index.max(1),
        HitSelection::Surface | HitSelection::Last => 1,
    };
    let mut choices = vec![Segment::new(
        HitSelection::Nth(0),
        "first",
        "Show the value of the line's first run",
    )];
    if has_march {
        choices.push(Segment::new(
            HitSelection::Surface,
            "surface",
            "Show the value of the last run inside the ray march",
        ));
        choices.push(Segment::new(HitSelection::Last, "last", LAST_TOOLTIP));
    } else if *hit == HitSelection::Last {
        choices.push(Segment::new(HitSelection::Last, "last", LAST_TOOLTIP));
    } else {
        // Outside a march the default is the last run, and the next probe inside one should still get the surface.
        choices.push(Segment::new(HitSelection::Surface, "last", LAST_TOOLTIP));
    }
    choices.push(Segment::new(
        HitSelection::Nth(nth),
        "nth",
        "Show the value of a run that you choose by its number",
    ));
    let size = vec2(SEGMENT_WIDTH * choices.len() as f32, ui.spacing().interact_size.y);
    ui.allocate_ui(size, |ui| widgets::segments(ui, hit, &choices));
    if let HitSelection::Nth(index) = hit {
        let mut number = *index + 1;
        let field = DragValue::new(&mut number).range(1..=i32::MAX).speed(0.1);
        if ui
            .add(field)
            .on_hover_text("The number of the run. Drag it, or click to type.")
            .changed()
        {
            *index = number - 1;
        }
    }
}
