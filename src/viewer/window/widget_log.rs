//! Logs a window's layout as JSON, so that a test can find a widget by its label and can wait for its own input to
//! take effect. `RUST_LOG=halfshade::widgets=trace` turns the log on.

use serde::Serialize;

const TARGET: &str = "halfshade::widgets";

/// The result of one run of egui. Positions are pixels from the window's top left corner.
#[derive(Serialize)]
struct Layout<'a> {
    /// Each widget's label, with its left, top, right and bottom, in reading order.
    widgets: Vec<(&'a str, [i32; 4])>,
    pointer: Option<[i32; 2]>,
    /// How many presses and releases of mouse buttons egui has handled so far.
    button_events: usize,
    /// Whether the layout is final. Otherwise egui wants to run again at once, as it does during an animation.
    is_stable: bool,
}

#[derive(Default)]
pub struct WidgetLog {
    button_events: usize,
    last_line: String,
}

impl WidgetLog {
    pub fn is_enabled() -> bool {
        log::log_enabled!(target: TARGET, log::Level::Trace)
    }

    /// Logs the layout that `output` describes, unless it is the same as the last one.
    pub fn record(&mut self, context: &egui::Context, output: &egui::FullOutput) {
        let Some(tree) = &output.platform_output.accesskit_update else {
            return;
        };
        let to_pixels = |points: f64| (points * f64::from(output.pixels_per_point)).round() as i32;

        let mut widgets = Vec::new();
        for (_, node) in &tree.nodes {
            if let Some(label) = node.label().or(node.value())
                && let Some(area) = node.bounds()
            {
                widgets.push((label, [area.x0, area.y0, area.x1, area.y1].map(to_pixels)));
            }
        }
        widgets.sort_by_key(|(label, [left, top, ..])| (*top, *left, *label));

        let is_button_event = |event: &&egui::Event| matches!(event, egui::Event::PointerButton { .. });
        self.button_events += context.input(|input| input.events.iter().filter(is_button_event).count());
        let pointer = context.pointer_latest_pos();
        let mut viewports = output.viewport_output.values();
        let layout = Layout {
            widgets,
            pointer: pointer.map(|position| [to_pixels(position.x.into()), to_pixels(position.y.into())]),
            button_events: self.button_events,
            is_stable: viewports.all(|viewport| !viewport.repaint_delay.is_zero()),
        };
        let line = serde_json::json!(layout).to_string();
        if line != self.last_line {
            log::trace!(target: TARGET, "{line}");
            self.last_line = line;
        }
    }
}
