//! The shader's text: to read and to search, to pick a line to probe from, and to drag numbers in.

mod listing;

use std::sync::{Arc, Weak};

use egui::{Button, ComboBox, Key, Panel, Role, ScrollArea, TextEdit, Ui};

use self::listing::{LINE_HEIGHT, Listing, Margins};
use super::Studio;
use super::widgets::{self, faint, named};
use crate::diagnostic::printable;
use crate::project::inspection::{Line, View};
use crate::viewer::tuning::ParameterOverrides;
use crate::{Project, Scene};

#[derive(Default)]
pub struct SourceView {
    /// The name of the text that is shown.
    name: Option<String>,
    /// With the project that it is of.
    listing: Option<(Weak<Project>, Listing)>,
    search: String,
    marked_line: Option<usize>,
    must_scroll: bool,
    pub shows_heat: bool,
}

impl SourceView {
    pub fn show(&mut self, name: &str, line: usize) {
        (self.name, self.marked_line, self.must_scroll) = (Some(name.to_owned()), Some(line), true);
    }

    fn file_choice(&mut self, ui: &mut Ui, project: &Project, shown: &str) {
        widgets::from_the_right(ui, |ui| {
            self.shows_heat ^= ui
                .add(Button::new("heat").selected(self.shows_heat))
                .on_hover_text("Each line's share of the work")
                .clicked();
            ComboBox::from_id_salt("file")
                .width(ui.available_width())
                .truncate()
                .selected_text(printable(shown))
                .show_ui(ui, |ui| {
                    for name in project
                        .source_files()
                        .into_iter()
                        .map(|file| project.sources[file].origin.name())
                    {
                        if ui.selectable_label(name == shown, printable(&name)).clicked() {
                            (self.name, self.marked_line) = (Some(name), None);
                        }
                    }
                });
        });
    }

    /// Returns the numbers of the lines that have the text, in any case. Enter goes to the next.
    fn search(&mut self, ui: &mut Ui, project: &Project, listing: &Listing) -> Vec<usize> {
        let find = |search: &str| {
            let (wanted, lines) = (
                search.to_lowercase(),
                (1..).zip(&listing.lines).filter(|_| !search.is_empty()),
            );
            lines
                .filter(|(_, line)| project.sources.text(**line).to_lowercase().contains(&wanted))
                .map(|(number, _)| number)
                .collect::<Vec<usize>>()
        };
        let mut found = find(&self.search);
        widgets::from_the_right(ui, |ui| {
            let count = if self.search.is_empty() {
                String::new()
            } else {
                format!("{} found", found.len())
            };
            ui.add_sized([72.0, 20.0], egui::Label::new(faint(count)));
            let field = TextEdit::singleline(&mut self.search)
                .hint_text("Search")
                .desired_width(ui.available_width());
            let field = named(ui.add(field), Role::TextInput, "Search");
            let goes_on = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if field.changed() || goes_on {
                found = find(&self.search);
                let from = self.marked_line.unwrap_or(0) + usize::from(goes_on);
                self.marked_line = found.iter().find(|&&line| line >= from).or(found.first()).copied();
                self.must_scroll = true;
                field.request_focus();
            }
        });
        found
    }
}

impl Studio {
    pub(super) fn source(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut ParameterOverrides) {
        let project = &scene.project;
        let chosen = self.source.name.as_ref().and_then(|name| project.file_named(name));
        let Some(file) = chosen.or_else(|| project.source_files().first().copied()) else {
            return;
        };
        let kept = self
            .source
            .listing
            .take()
            .filter(|(of, listing)| of.as_ptr() == Arc::as_ptr(project) && listing.file == file);
        let (of, listing) = kept.unwrap_or_else(|| (Arc::downgrade(project), Listing::of(project, file)));
        let name = project.sources[file].origin.name();
        self.source.file_choice(ui, project, &name);
        let found = self.source.search(ui, project, &listing);
        // What comes and goes stands below the text, which must not move under the cursor.
        let frame = egui::Frame::new().inner_margin(egui::Margin {
            top: 6,
            ..Default::default()
        });
        Panel::bottom("below the source")
            .resizable(false)
            .frame(frame)
            .show(ui, |ui| self.below_source(ui, scene, tuning));

        let probed = match &self.inspection.view {
            View::Probe(line) if project.file_named(&line.file) == Some(file) => Some(line.number),
            _ => None,
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut scrolling = ScrollArea::both().id_salt(&name).auto_shrink(false);
        if let Some(number) = self
            .source
            .marked_line
            .filter(|_| std::mem::take(&mut self.source.must_scroll))
        {
            scrolling =
                scrolling.vertical_scroll_offset((number as f32 * LINE_HEIGHT - ui.available_height() / 2.0).max(0.0));
        }
        let (measured, mut clicked) = (&self.readings.measured, None);
        scrolling.show_rows(ui, LINE_HEIGHT, listing.lines.len(), |ui, rows| {
            for number in rows.start + 1..=rows.end {
                let is_here = |spot: &crate::plan::gauge::Spot| spot.line == number && spot.source() == name;
                let margins = Margins {
                    is_probed: probed == Some(number),
                    is_marked: self.source.marked_line == Some(number) || found.binary_search(&number).is_ok(),
                    heat: measured
                        .lines
                        .iter()
                        .find(|(spot, _)| is_here(spot))
                        .map(|(_, share)| [*share, measured.lines[0].1]),
                    value: measured
                        .values
                        .iter()
                        .find(|(spot, _)| is_here(spot))
                        .map(|(_, value)| value),
                };
                clicked = clicked.or(listing.line(ui, project, number, margins, tuning).then_some(number));
            }
        });
        self.source.listing = Some((of, listing));
        if let Some(number) = clicked {
            self.inspection.view = if probed == clicked {
                View::Plain
            } else {
                View::Probe(Line { file: name, number })
            };
            (self.inspection.field, self.source.marked_line) = (None, None);
            // The line may be in another pass than the one that was shown.
            let has_file = |pass: usize| project.passes[pass].reads(file);
            let mut subjects = project.inspected.iter().flat_map(|inspected| &inspected.subjects);
            self.inspection
                .subject
                .take_if(|name| !subjects.any(|one| one.name == *name && one.pass.is_some_and(has_file)));
        }
    }

    fn below_source(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut ParameterOverrides) {
        match (&self.trouble, &self.inspection.view) {
            (_, View::Probe(line)) => {
                let text = format!("line {}: {}", line.number, self.probed_value().unwrap_or_default());
                ui.add(egui::Label::new(printable(&text)).truncate());
                self.probe_choices(ui);
            }
            (Some(trouble), _) => widgets::fault(ui, trouble),
            _ => widgets::note(
                ui,
                "Click a line to draw its value, or drag a number. Right-click a pixel for every line's value there.",
            ),
        }
        self.actions(ui, scene, tuning);
    }
}
