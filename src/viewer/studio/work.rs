//! The Work tab, which lists the functions or the lines that do the most work.

use egui::{ScrollArea, Ui};

use super::lists::{MAX_ENTRIES, describe_line};
use super::tool::{PanelContext, Tool};
use super::widgets::{self, ListEntry, Segment};
use crate::project::inspection::View;
use crate::viewer::active_shader::StudioNeeds;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;

const VIEWS: [Segment<View>; 2] = [
    Segment::new(View::Plain, "picture", "Show the shader's own colours"),
    Segment::new(
        View::Work(None),
        "map of all work",
        "Show how many operations each pixel takes",
    ),
];
const GROUPINGS: [Segment<Grouping>; 2] = [
    Segment::new(Grouping::Functions, "functions", "List the functions by their own work"),
    Segment::new(
        Grouping::Lines,
        "lines",
        "List the lines by their work, with all that they call",
    ),
];
/// How many characters of a line's code its entry has.
const MAX_CODE_CHARACTERS: usize = 80;

/// What each entry of the list stands for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Grouping {
    #[default]
    Functions,
    Lines,
}

#[derive(Default)]
pub struct WorkTool {
    grouping: Grouping,
}

impl Tool for WorkTool {
    fn needs(&self, _shader: &OpenShader, _hovered: Option<[u32; 2]>) -> StudioNeeds {
        let query = Query {
            wants_measurements: true,
            ..Query::default()
        };
        StudioNeeds {
            profiles: true,
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        widgets::segments(ui, &mut context.inspection.view, &VIEWS);
        widgets::segments(ui, &mut self.grouping, &GROUPINGS);
        let is_counted = context.readings().inspection.profiles;
        let status = match self.grouping {
            _ if context.lists.functions.is_empty() && is_counted => "This frame has no work to count.",
            _ if context.lists.functions.is_empty() => "Counting...",
            Grouping::Functions => "Own work, without callees. A click maps it.",
            Grouping::Lines => "Work with callees. A click goes to the line.",
        };
        widgets::note(ui, status);
        let scroll_area = ScrollArea::vertical().auto_shrink(false);
        scroll_area.show(ui, |ui| match self.grouping {
            Grouping::Functions => list_functions(ui, context),
            Grouping::Lines => list_lines(ui, context),
        });
    }
}

fn list_functions(ui: &mut Ui, context: &mut PanelContext<'_>) {
    let lists = context.lists;
    for function in lists.functions.iter().take(MAX_ENTRIES) {
        let heat_map = View::Work(Some(function.name.clone()));
        let is_mapped = context.inspection.view == heat_map;
        let detail = format!(
            "{}, total {}",
            describe_line(&function.location),
            percentage(function.total)
        );
        let entry = ListEntry {
            title: &function.name,
            figure: &percentage(function.share),
            detail: &detail,
            bar_fraction: function.share as f32,
            is_selected: is_mapped,
            action: if is_mapped {
                "Click to show the picture again."
            } else {
                "Click to show where this function does its work."
            },
        };
        if entry.show(ui).clicked() {
            context.inspection.view = if is_mapped { View::Plain } else { heat_map };
            context.inspection.subject = None;
            context.line_to_mark = Some(function.location.clone());
        }
    }
}

fn list_lines(ui: &mut Ui, context: &mut PanelContext<'_>) {
    let lists = context.lists;
    for line in lists.lines.iter().take(MAX_ENTRIES) {
        let whole_line = context.scene.project.line_text(&line.location);
        let code: String = whole_line.chars().take(MAX_CODE_CHARACTERS).collect();
        let entry = ListEntry {
            title: &code,
            figure: &percentage(line.total),
            detail: &describe_line(&line.location),
            bar_fraction: line.total as f32,
            is_selected: false,
            action: "Click to go to the line.",
        };
        if entry.show(ui).clicked() {
            context.go_to_line(&line.location);
        }
    }
}

fn percentage(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
