//! The Pixel tab, which gives one pixel's numbers and, with a probe, every value that the probed line had there.
//!
//! This file has the panel and its numbers, and `magnifier` draws the pixels around the one that is read.

mod magnifier;

use egui::{Button, RichText, ScrollArea, TextWrapMode, Ui};

use super::caption::caption;
use super::probe;
use super::tool::{PanelContext, Tool};
use super::widgets::{self, exact_number, faint, row};
use crate::plan::measurements::ProbeTrace;
use crate::plan::trace::{HitSelection, NOT_REACHED, ValueLayout};
use crate::project::inspection::View;
use crate::viewer::active_shader::StudioNeeds;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;
use crate::viewer::theme::{ACCENT, ERROR, TEXT};

const PIXEL_HELP: &str = "Point at the picture to read a pixel before it is clamped. A right click pins it.";
const PROBE_HELP: &str = "A right click on the picture pins a pixel, and lists every value that the line has there.";

#[derive(Default)]
pub struct PixelTool;

impl Tool for PixelTool {
    fn needs(&self, shader: &OpenShader, hovered: Option<[u32; 2]>) -> StudioNeeds {
        let query = Query {
            pixel: shader.display().pinned.or(hovered),
            wants_measurements: true,
            ..Query::default()
        };
        StudioNeeds {
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        let scene = context.scene;
        let Some(inspected) = &scene.project.inspected else {
            return;
        };
        let title = caption(context.shader).unwrap_or_else(|| inspected.shown_subject.clone());
        row(ui, faint(title), |ui| {
            if context.display.pinned.is_some()
                && ui.button("Unpin").on_hover_text("Follow the pointer again").clicked()
            {
                context.display.pinned = None;
            }
        });
        let drawn_view = &inspected.inspection.view;
        ui.horizontal_top(|ui| {
            magnifier::show(ui, context.readings(), drawn_view, *context.display);
            ui.vertical(|ui| show_numbers(ui, context, drawn_view));
        });
        if matches!(drawn_view, View::Probe(_)) {
            probe::show_controls(ui, context);
            show_runs(ui, context);
        } else if context.display.pinned.is_none() {
            widgets::note(ui, PIXEL_HELP);
        }
    }
}

/// Shows the position and the components of the pixel that was read.
fn show_numbers(ui: &mut Ui, context: &PanelContext<'_>, drawn_view: &View) {
    let readings = context.readings();
    let Some(value) = probe::pixel_value(readings) else {
        return;
    };
    ui.spacing_mut().item_spacing.y = 2.0;
    let [x, y] = readings.pixel;
    let position_color = if context.display.pinned.is_some() { ACCENT } else { TEXT };
    let position = RichText::new(format!("{x}, {y}")).color(position_color);
    row(ui, faint("at"), |ui| ui.label(position));

    if matches!(drawn_view, View::Probe(_)) && value[0] == NOT_REACHED {
        widgets::note(ui, "The line did not run here.");
        return;
    }
    let names = component_names(drawn_view, probe::current_trace(context));
    for (name, component) in names.iter().zip(value) {
        let color = if component.is_finite() { TEXT } else { ERROR };
        let text = RichText::new(exact_number(component)).color(color);
        row(ui, faint(name), |ui| ui.label(text));
    }
}

/// Returns a name for each component of a pixel that has a meaning in this view.
fn component_names(view: &View, trace: Option<&ProbeTrace>) -> &'static [&'static str] {
    const VECTOR_COMPONENTS: &[&str] = &["x", "y", "z", "w"];
    match view {
        View::Plain | View::Nan => &["R", "G", "B", "A"],
        View::Cost => &["rounds"],
        View::Work(_) => &["work"],
        View::Probe(_) => match trace.map(probe::drawn_layout) {
            Some(&ValueLayout::Row { width: 1, .. }) => &["="],
            Some(&ValueLayout::Row { width, .. }) => &VECTOR_COMPONENTS[..width.min(4)],
            _ => &[],
        },
    }
}

/// Lists the value of each run of the probed line at the pinned pixel. A click on a run makes the picture show it.
fn show_runs(ui: &mut Ui, context: &mut PanelContext<'_>) {
    let Some(trace) = probe::current_trace(context) else {
        return;
    };
    if context.display.pinned.is_none() {
        widgets::note(ui, PROBE_HELP);
        return;
    }
    widgets::note(ui, &runs_heading(trace));
    ui.spacing_mut().item_spacing.y = 0.0;
    let row_height = ui.spacing().interact_size.y;
    let scroll_area = ScrollArea::both().auto_shrink(false);
    scroll_area.show_rows(ui, row_height, trace.runs.len(), |ui, visible_runs| {
        for run in visible_runs {
            let value = trace.layout.format_value(&trace.runs[run], exact_number);
            let text = RichText::new(format!("{:>3}  {value}", run + 1)).small();
            let button = Button::selectable(Some(run) == trace.picked_index, text).wrap_mode(TextWrapMode::Extend);
            if ui.add(button).on_hover_text("Show this run in the picture").clicked() {
                context.display.hit = HitSelection::Nth(run as u32);
            }
        }
    });
}

fn runs_heading(trace: &ProbeTrace) -> String {
    let plural = if trace.hit_count == 1 { "" } else { "s" };
    let count = format!("The line ran {} time{plural}", trace.hit_count);
    if trace.hit_count > trace.runs.len() {
        format!("{count}; the first {} are:", trace.runs.len())
    } else {
        format!("{count}:")
    }
}
