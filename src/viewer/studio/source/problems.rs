//! The errors and warnings of the last build: the list below the code, and the fixes that they offer.

use egui::{Label, RichText, Role, ScrollArea, Sense, Ui};

use crate::diagnostic::{Diagnostic, Fix, Location, Severity, printable};
use crate::viewer::editor::Document;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::studio::widgets::{self, file_name, named};
use crate::viewer::theme::{ACCENT, ERROR};

/// The height in points at which the list starts to scroll.
const MAX_LIST_HEIGHT: f32 = 84.0;

/// What the user has clicked in the list.
pub enum ProblemClick<'a> {
    GoTo(&'a Location),
    Fix(&'a Fix),
}

/// Returns the shader's errors or, if it has none, its warnings.
pub fn current(shader: &OpenShader) -> Vec<&Diagnostic> {
    match (shader.error(), shader.scene()) {
        (Some(error), _) => error.diagnostics().iter().collect(),
        (None, Some(scene)) => scene.project.warnings.iter().chain(scene.warnings()).collect(),
        (None, None) => Vec::new(),
    }
}

pub fn color_of(problem: &Diagnostic) -> egui::Color32 {
    match problem.severity {
        Severity::Error => ERROR,
        Severity::Warning => ACCENT,
    }
}

/// Returns the fix that is nearest to the caret of `document`. One in another file comes last.
pub fn nearest_fix<'a>(shader: &'a OpenShader, document: &Document) -> Option<&'a Fix> {
    let caret_line = document.buffer.line_at(document.buffer.caret()) + 1;
    let distance = |problem: &&Diagnostic| match &problem.location {
        Some(location) if document.tab.contains(location) => location.line.abs_diff(caret_line),
        _ => usize::MAX,
    };
    let fixable = current(shader).into_iter().filter(|problem| problem.fix.is_some());
    fixable.min_by_key(distance)?.fix.as_ref()
}

/// Shows each problem with its place, its hints and its fix.
pub fn show_list<'a>(ui: &mut Ui, problems: &[&'a Diagnostic]) -> Option<ProblemClick<'a>> {
    let mut click = None;
    let scroll_area = ScrollArea::vertical().id_salt("problems").max_height(MAX_LIST_HEIGHT);
    scroll_area
        .min_scrolled_height(MAX_LIST_HEIGHT)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for problem in problems {
                let mut text = printable(&problem.message);
                if let Some(location) = &problem.location {
                    let source = location.pass.as_deref().unwrap_or(file_name(&location.file));
                    text = format!("{}:{}: {text}", printable(source), location.line);
                }
                let label = Label::new(RichText::new(text).color(color_of(problem))).wrap();
                let response = ui.add(label.sense(Sense::click()));
                if let Some(location) = &problem.location
                    && response.on_hover_text("Go to this line").clicked()
                {
                    click = Some(ProblemClick::GoTo(location));
                }
                for note in &problem.notes {
                    widgets::note(ui, &format!("{} at {}", printable(&note.label), note.location));
                }
                for hint in &problem.hints {
                    widgets::note(ui, &printable(hint));
                }
                if let Some(fix) = &problem.fix {
                    let title = format!("Fix: {}", printable(&fix.title));
                    let response = named(ui.small_button(&title), Role::Button, &title);
                    if response.on_hover_text("Make this change. Undo takes it back").clicked() {
                        click = Some(ProblemClick::Fix(fix));
                    }
                }
            }
        });
    click
}
