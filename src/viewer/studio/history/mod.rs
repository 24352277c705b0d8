//! The panel above the timeline, with the strip of saved versions and the controls of a comparison.
//!
//! Start at [`HistoryPanel::show`], which lays the panel out. `controls` is its top row, `thumbnails` the strip, and
//! `diff` the changes since the version that is being previewed. `side_labels` names the sides of a comparison in the
//! picture, also while the studio is hidden.

mod controls;
mod diff;
mod side_labels;
mod thumbnails;

use egui::{Panel, Rect, Ui, UiBuilder};

use self::controls::Controls;
pub use self::side_labels::label_comparison;
use self::thumbnails::Thumbnails;
use super::widgets;
use crate::formats::gallery_name;
use crate::viewer::command::Command;
use crate::viewer::history::Strip;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::session::Session;
use crate::viewer::theme;

const MARGIN: i8 = 6;
/// The height in points of the panel with only its row of controls.
const CONTROLS_HEIGHT: f32 = 33.0;
/// The height in points that the window needs above the timeline for large thumbnails.
const MIN_HEIGHT_FOR_LARGE_THUMBNAILS: f32 = 500.0;
const LARGE_THUMBNAIL_HEIGHT: f32 = 72.0;
const SMALL_THUMBNAIL_HEIGHT: f32 = 54.0;
/// The fraction of the panel's width that the diff takes.
const DIFF_FRACTION: f32 = 0.5;
/// The width in points that the controls of a preview need.
const MIN_WIDTH_BESIDE_DIFF: f32 = 500.0;

#[derive(Default)]
pub struct HistoryPanel {
    controls: Controls,
    thumbnails: Thumbnails,
}

impl HistoryPanel {
    /// Shows the panel if the strip is open or a comparison is running, and adds what the user asks for to `commands`.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        let Some(strip) = session.history().strip() else {
            self.thumbnails = Thumbnails::default();
            if session.comparison().is_some() {
                panel(CONTROLS_HEIGHT).show(ui, |ui| self.controls.show(ui, session, commands));
            }
            return;
        };
        let thumbnail_height = if ui.available_height() >= MIN_HEIGHT_FOR_LARGE_THUMBNAILS {
            LARGE_THUMBNAIL_HEIGHT
        } else {
            SMALL_THUMBNAIL_HEIGHT
        };
        let height = CONTROLS_HEIGHT + Thumbnails::strip_height(thumbnail_height);
        panel(height).show(ui, |ui| {
            let areas = Areas::new(ui.max_rect(), strip.selected.is_some());
            in_area(ui, areas.controls, "controls", |ui| {
                self.controls.show(ui, session, commands)
            });
            in_area(ui, areas.versions, "versions", |ui| {
                self.show_versions(ui, strip, &session.current().shader, thumbnail_height, commands);
            });
            if let Some(area) = areas.diff {
                in_area(ui, area, "diff", |ui| diff::show(ui, strip));
            }
        });
    }

    fn show_versions(
        &mut self,
        ui: &mut Ui,
        strip: &Strip,
        shader: &OpenShader,
        thumbnail_height: f32,
        commands: &mut Vec<Command>,
    ) {
        match &strip.listing {
            None => {}
            Some(Err(error)) => widgets::error(ui, error),
            Some(Ok(listing)) if listing.versions.is_empty() => widgets::note(ui, why_there_are_no_versions(shader)),
            Some(Ok(listing)) => {
                let command = self.thumbnails.show(ui, listing, strip, shader, thumbnail_height);
                commands.extend(command.map(Command::History));
            }
        }
    }
}

/// The parts of the panel while the strip is open.
struct Areas {
    controls: Rect,
    versions: Rect,
    diff: Option<Rect>,
}

impl Areas {
    /// Divides the panel. The diff has its whole height if the controls fit beside it, and otherwise lies below them.
    fn new(panel: Rect, has_diff: bool) -> Self {
        let margin = f32::from(MARGIN);
        let (mut controls, mut versions) = panel.split_top_bottom_at_y(panel.top() + CONTROLS_HEIGHT - margin - 1.0);
        let mut diff = None;
        if has_diff {
            let diff_left = panel.right() - DIFF_FRACTION * panel.width();
            let mut diff_area = versions.with_min_x(diff_left);
            versions.max.x = diff_left - margin;
            if versions.width() >= MIN_WIDTH_BESIDE_DIFF {
                controls.max.x = versions.right();
                diff_area.min.y = panel.top();
            }
            diff = Some(diff_area);
        }
        Self {
            controls,
            versions,
            diff,
        }
    }
}

fn panel(height: f32) -> Panel {
    let panel = Panel::bottom("history").resizable(false).exact_size(height);
    panel.frame(theme::panel(MARGIN))
}

/// Runs `add_contents` in `area`, which the contents cannot grow out of.
fn in_area(ui: &mut Ui, area: Rect, id: &str, add_contents: impl FnOnce(&mut Ui)) {
    let mut child = ui.new_child(UiBuilder::new().id_salt(id).max_rect(area));
    child.set_clip_rect(area.intersect(ui.clip_rect()));
    add_contents(&mut child);
}

fn why_there_are_no_versions(shader: &OpenShader) -> &'static str {
    if gallery_name(shader.path()).is_some() {
        "A scene from the gallery has no history. Edit it to get a copy of your own."
    } else if shader.options().keeps_history {
        "No version has been kept yet. Each save that compiles will appear here."
    } else {
        "No versions are kept, because the window was started with --no-history."
    }
}
