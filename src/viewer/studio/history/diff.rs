//! Shows the changes from the previewed version to the current text.

use egui::{Label, RichText, ScrollArea, TextStyle, Ui, UiBuilder, vec2};

use crate::viewer::history::{DiffLine, LineKind, Strip};
use crate::viewer::studio::widgets;
use crate::viewer::theme::{DIRECTIVE, ERROR, INSET, NUMBER, SECONDARY_TEXT};

/// Fills `ui` with the diff of the strip's selected version.
pub fn show(ui: &mut Ui, strip: &Strip) {
    ui.painter().rect_filled(ui.max_rect(), 3, INSET);
    // Each version has its own scroll position.
    let id = strip
        .selected
        .as_ref()
        .map(|selected| selected.version.saved.as_microsecond());
    let area = ui.max_rect().shrink2(vec2(6.0, 3.0));
    let ui = &mut ui.new_child(UiBuilder::new().id_salt(id).max_rect(area));
    match &strip.changes {
        None => {}
        Some(Err(error)) => widgets::error(ui, error),
        Some(Ok(changes)) if changes.lines.is_empty() => widgets::note(ui, "Nothing has changed since this version."),
        Some(Ok(changes)) => show_lines(ui, &changes.lines),
    }
}

fn show_lines(ui: &mut Ui, lines: &[DiffLine]) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let row_height = ui.text_style_height(&TextStyle::Small);
    let scroll_area = ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0);
    scroll_area.show_rows(ui, row_height, lines.len(), |ui, rows| {
        for line in &lines[rows] {
            let color = match line.kind {
                LineKind::Heading => DIRECTIVE,
                LineKind::Unchanged => SECONDARY_TEXT,
                LineKind::Removed => ERROR,
                LineKind::Added => NUMBER,
            };
            ui.add(Label::new(RichText::new(&line.text).small().color(color)).extend());
        }
    });
}
