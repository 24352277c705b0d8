//! The NaN tab, which lists the lines where a NaN or an infinity starts.

use egui::{ScrollArea, Ui};

use super::lists::{MAX_ENTRIES, describe_line};
use super::tool::{PanelContext, Tool};
use super::widgets::{self, ListEntry, Segment};
use crate::plan::measurements::NanOrigin;
use crate::project::Size;
use crate::project::inspection::View;
use crate::viewer::active_shader::StudioNeeds;
use crate::viewer::command::ShaderCommand;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;

const VIEWS: [Segment<View>; 2] = [
    Segment::new(View::Plain, "picture", "Show the shader's own colours"),
    Segment::new(
        View::Nan,
        "marks",
        "Mark the pixels that have a NaN or an infinity, and list where those start",
    ),
];

#[derive(Default)]
pub struct NanTool;

impl Tool for NanTool {
    fn needs(&self, _shader: &OpenShader, _hovered: Option<[u32; 2]>) -> StudioNeeds {
        let query = Query {
            wants_measurements: true,
            ..Query::default()
        };
        StudioNeeds {
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        widgets::segments(ui, &mut context.inspection.view, &VIEWS);
        widgets::note(ui, status(context));
        let lists = context.lists;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for origin in lists.origins.iter().take(MAX_ENTRIES) {
                let pixels = with_commas(origin.pixel_count);
                let plural = if origin.pixel_count == 1 { "" } else { "s" };
                let detail = format!("{}, {pixels} pixel{plural}", describe_line(&origin.location));
                let entry = ListEntry {
                    title: &origin.operation,
                    figure: "",
                    detail: &detail,
                    bar_fraction: origin.pixel_count as f32 / lists.origins[0].pixel_count.max(1) as f32,
                    is_selected: false,
                    action: "Click to pause, pin one of these pixels, and go to the line.",
                };
                if entry.show(ui).clicked() {
                    go_to_origin(context, origin);
                }
            }
        });
    }
}

/// Returns the note above the list.
fn status(context: &PanelContext<'_>) -> &'static str {
    let is_measured = context.readings().inspection.view == View::Nan;
    if is_measured && context.lists.origins.is_empty() {
        "No NaN and no infinity arises in this frame."
    } else if is_measured {
        "Each pixel counts for the line that went wrong first. A click goes there, and pins such a pixel."
    } else if context.inspection.view == View::Nan {
        "Looking..."
    } else {
        "With the marks on, this lists the lines where a NaN or an infinity starts."
    }
}

/// Shows an origin's line, and pins one of its pixels. It also pauses, since the next frame may have no NaN there.
fn go_to_origin(context: &mut PanelContext<'_>, origin: &NanOrigin) {
    let mut passes = context.scene.project.passes.iter();
    let is_on_canvas = passes.any(|pass| pass.name == origin.pass && pass.size == Size::Canvas);
    context.display.pinned = is_on_canvas.then_some(origin.pixel);
    context.go_to_line(&origin.location);
    let time = context.readings().time;
    context.send(ShaderCommand::PauseAt(time));
}

/// Writes a number with commas between its thousands, such as "3,120".
fn with_commas(number: u32) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}
