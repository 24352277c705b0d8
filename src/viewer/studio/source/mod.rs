//! The Source tab, in which the user reads and searches the shader's text, probes a line, and drags numbers.
//!
//! This file has the panel. `listing` colours a file's text, `line` draws one line of it, and `number_drag` changes a
//! number in it.

mod line;
mod listing;
mod number_drag;

use egui::{Button, ComboBox, Key, Label, Role, ScrollArea, TextEdit, Ui};

use self::line::{Heat, LINE_HEIGHT, SourceLine};
use self::listing::Listing;
use super::tool::{PanelContext, Tool};
use super::widgets::{self, faint, named};
use super::{parameter_actions, probe};
use crate::Project;
use crate::diagnostic::printable;
use crate::plan::measurements::Measurements;
use crate::plan::trace::LineLocation;
use crate::project::inspection::{Inspection, Line, View};
use crate::syntax::source::FileId;
use crate::viewer::active_shader::StudioNeeds;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;

const HELP: &str =
    "Click a line to draw its value, or drag a number. Right-click a pixel for every line's value there.";

#[derive(Default)]
pub struct SourceTool {
    /// Whether the gutter shows each line's share of the work.
    pub shows_heat: bool,
    /// The name of the file that was chosen. With None, the entry file is shown.
    file_name: Option<String>,
    /// The listing that was shown last. Making one reads the whole file, so it is kept.
    listing: Option<Listing>,
    search_text: String,
    /// The number of the line that a search, a list or a probe has led to.
    marked_line: Option<usize>,
    /// Whether the view has yet to scroll to the marked line.
    needs_scroll: bool,
}

impl Tool for SourceTool {
    fn needs(&self, shader: &OpenShader, hovered: Option<[u32; 2]>) -> StudioNeeds {
        let pinned = shader.display().pinned;
        let query = Query {
            pixel: pinned.or(hovered),
            wants_measurements: true,
            ..Query::default()
        };
        StudioNeeds {
            profiles: self.shows_heat,
            watches: pinned.is_some(),
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        let scene = context.scene;
        let project = &scene.project;
        let chosen_file = self.file_name.as_ref().and_then(|name| project.find_source_file(name));
        let Some(file) = chosen_file.or_else(|| project.source_files().first().copied()) else {
            return;
        };
        let listing = match self.listing.take() {
            Some(listing) if listing.is_of(project, file) => listing,
            _ => Listing::new(project, file),
        };
        self.show_file_bar(ui, project, &listing.file_name);
        let matches = self.show_search_bar(ui, project, &listing);
        // What comes and goes stands below the code, which must not move under the pointer.
        widgets::footer(ui, "below the source", |ui| show_footer(ui, context));
        if let Some(number) = self.show_lines(ui, context, &listing, &matches) {
            toggle_probe(context.inspection, project, &listing, number);
            self.marked_line = None;
        }
        self.listing = Some(listing);
    }
}

impl SourceTool {
    /// Marks a line of a file, and scrolls to it when the tab is next shown.
    pub fn scroll_to(&mut self, file_name: &str, line_number: usize) {
        self.file_name = Some(file_name.to_owned());
        self.marked_line = Some(line_number);
        self.needs_scroll = true;
    }

    /// Shows the menu of files and the heat button.
    fn show_file_bar(&mut self, ui: &mut Ui, project: &Project, shown_name: &str) {
        widgets::right_to_left(ui, |ui| {
            let heat_button = ui.add(Button::new("heat").selected(self.shows_heat));
            if heat_button.on_hover_text("Each line's share of the work").clicked() {
                self.shows_heat = !self.shows_heat;
            }
            ComboBox::from_id_salt("file")
                .width(ui.available_width())
                .truncate()
                .selected_text(printable(shown_name))
                .show_ui(ui, |ui| {
                    for file in project.source_files() {
                        let name = project.sources[file].origin.name();
                        if ui.selectable_label(name == shown_name, printable(&name)).clicked() {
                            self.file_name = Some(name);
                            self.marked_line = None;
                        }
                    }
                });
        });
    }

    /// Shows the search field, in which Enter goes to the next match. Returns the numbers of the lines that match.
    fn show_search_bar(&mut self, ui: &mut Ui, project: &Project, listing: &Listing) -> Vec<usize> {
        let mut matches = listing.search(project, &self.search_text);
        widgets::right_to_left(ui, |ui| {
            let count = if self.search_text.is_empty() {
                String::new()
            } else {
                format!("{} found", matches.len())
            };
            ui.add_sized([72.0, 20.0], Label::new(faint(count)));
            let field = TextEdit::singleline(&mut self.search_text)
                .hint_text("Search")
                .desired_width(ui.available_width());
            let response = named(ui.add(field), Role::TextInput, "Search");
            let wants_next = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if response.changed() || wants_next {
                matches = listing.search(project, &self.search_text);
                let first_candidate = self.marked_line.unwrap_or(0) + usize::from(wants_next);
                let next_match = matches.iter().find(|&&number| number >= first_candidate);
                self.marked_line = next_match.or(matches.first()).copied();
                self.needs_scroll = true;
                response.request_focus();
            }
        });
        matches
    }

    /// Shows the lines that are in view. Returns the number of the one that was clicked.
    fn show_lines(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext<'_>,
        listing: &Listing,
        matches: &[usize],
    ) -> Option<usize> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut scroll_area = ScrollArea::both().id_salt(&listing.file_name).auto_shrink(false);
        if self.needs_scroll
            && let Some(number) = self.marked_line
        {
            let centered_offset = number as f32 * LINE_HEIGHT - ui.available_height() / 2.0;
            scroll_area = scroll_area.vertical_scroll_offset(centered_offset.max(0.0));
            self.needs_scroll = false;
        }

        let probed = probed_line(context.inspection, context.scene.project(), listing.file);
        let measured = &context.readings().measured;
        let mut clicked_line = None;
        scroll_area.show_rows(ui, LINE_HEIGHT, listing.line_count(), |ui, visible_rows| {
            for row in visible_rows {
                let number = row + 1;
                let line = SourceLine {
                    listing,
                    number,
                    is_probed: probed == Some(number),
                    is_marked: self.marked_line == Some(number) || matches.binary_search(&number).is_ok(),
                    heat: heat_of(measured, &listing.file_name, number),
                    value: value_of(measured, &listing.file_name, number),
                };
                if line.show(ui, context) {
                    clicked_line = Some(number);
                }
            }
        });
        clicked_line
    }
}

/// Shows the probe's value and controls, or else why there is no probe, and then the parameters' buttons.
fn show_footer(ui: &mut Ui, context: &mut PanelContext<'_>) {
    if let View::Probe(line) = &context.inspection.view {
        let value = probe::describe_value(context).unwrap_or_default();
        let text = format!("line {}: {value}", line.number);
        ui.add(Label::new(printable(&text)).truncate());
        probe::show_controls(ui, context);
    } else if let Some(error) = context.shader.inspection_error() {
        widgets::error(ui, error);
    } else {
        widgets::note(ui, HELP);
    }
    parameter_actions::show(ui, context);
}

/// Returns the number of the probed line, if it is in `file`.
fn probed_line(inspection: &Inspection, project: &Project, file: FileId) -> Option<usize> {
    match &inspection.view {
        View::Probe(line) if project.find_source_file(&line.file) == Some(file) => Some(line.number),
        _ => None,
    }
}

/// Probes a line of the listing, or ends the probe if it is on that line already.
fn toggle_probe(inspection: &mut Inspection, project: &Project, listing: &Listing, number: usize) {
    if probed_line(inspection, project, listing.file) == Some(number) {
        inspection.view = View::Plain;
    } else {
        let file = listing.file_name.clone();
        inspection.view = View::Probe(Line { file, number });
    }
    inspection.field = None;
    inspection.requires_march = false;
    // The line may be in another pass than the one that was shown.
    if let Some(subject_name) = &inspection.subject
        && !subject_reads_file(project, subject_name, listing.file)
    {
        inspection.subject = None;
    }
}

/// Returns whether the subject of this name is a pass that has `file` in its code.
fn subject_reads_file(project: &Project, subject_name: &str, file: FileId) -> bool {
    let Some(inspected) = &project.inspected else {
        return false;
    };
    let namesakes = inspected.subjects.iter().filter(|subject| subject.name == subject_name);
    let mut passes = namesakes.filter_map(|subject| subject.pass);
    passes.any(|pass| project.passes[pass].reads_file(file))
}

/// Returns a line's share of the work, if that was measured.
fn heat_of(measured: &Measurements, file_name: &str, number: usize) -> Option<Heat> {
    let line = measured
        .lines
        .iter()
        .find(|line| is_at(&line.location, file_name, number))?;
    // The lines are sorted by cost, with the user's code ahead of the library's.
    let max_total = measured.lines.first()?.total.max(line.total);
    Some(Heat {
        own: line.share,
        total: line.total,
        max_total,
    })
}

/// Returns a line's value at the pinned pixel, if that was kept.
fn value_of<'a>(measured: &'a Measurements, file_name: &str, number: usize) -> Option<&'a str> {
    let mut values = measured.values.iter();
    let (_, value) = values.find(|(location, _)| is_at(location, file_name, number))?;
    Some(value.as_str())
}

fn is_at(location: &LineLocation, file_name: &str, number: usize) -> bool {
    location.line == number && location.source_name() == file_name
}
