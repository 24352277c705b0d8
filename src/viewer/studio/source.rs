//! The shader's text, to read and to pick a line to probe from.

use egui::text::{LayoutJob, TextFormat};
use egui::{ComboBox, FontId, ScrollArea, Sense, Ui, vec2};

use super::Studio;
use super::widgets::{self, faint, row};
use crate::Scene;
use crate::diagnostic::printable;
use crate::project::inspection::{Line, View};
use crate::viewer::theme::{self, ACCENT, FAINT, TEXT};

const LINE_HEIGHT: f32 = 16.0;
const GUTTER: f32 = 36.0;
/// Laying out a minified shader's one line would take longer than a frame.
const MOST_CHARACTERS: usize = 300;

impl Studio {
    pub(super) fn source(&mut self, ui: &mut Ui, scene: &Scene) {
        let sources = &scene.project.sources;
        let files: Vec<_> =
            scene.project.source_files().into_iter().map(|file| (file, sources[file].origin.name())).collect();
        let probed = if let View::Probe(line) = &self.inspection.view { Some(line.clone()) } else { None };
        let wanted = self.source.as_ref().or(probed.as_ref().map(|line| &line.file));
        let wanted = wanted.and_then(|name| scene.project.file_named(name));
        let found = files.iter().find(|(file, _)| Some(*file) == wanted);
        let Some((file, name)) = found.or(files.first()) else { return };
        ComboBox::from_id_salt("file").width(ui.available_width()).truncate().selected_text(printable(name)).show_ui(
            ui,
            |ui| {
                files.iter().for_each(|(_, name)| {
                    drop(ui.selectable_value(&mut self.source, Some(name.clone()), printable(name)))
                });
            },
        );
        match &probed {
            Some(line) => {
                self.hit_choice(ui);
                row(ui, faint(format!("line {}", line.number)), |ui| ui.label(self.probed_value().unwrap_or_default()));
            }
            None => widgets::note(ui, "Click a line to draw the value that it assigns."),
        }
        let probed = probed.filter(|line| scene.project.file_named(&line.file) == Some(*file)).map(|line| line.number);
        let lines = sources.lines(*file);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut scrolling = ScrollArea::both().id_salt(name).auto_shrink(false);
        if let Some(number) = probed.filter(|_| self.source.is_none()) {
            // The command line named it, and it may be far down.
            scrolling = scrolling.vertical_scroll_offset(number.saturating_sub(4) as f32 * LINE_HEIGHT);
        }
        self.source = Some(name.clone());
        scrolling.show_rows(ui, LINE_HEIGHT, lines.len(), |ui, rows| {
            for number in rows.start + 1..=rows.end {
                let is_probed = probed == Some(number);
                if line(ui, number, &sources[*file].text[lines[number - 1].range()], is_probed) {
                    let line = Line { file: name.clone(), number };
                    self.inspection.view = if is_probed { View::Plain } else { View::Probe(line) };
                    // The line may be in another pass than the one that was shown.
                    let has_file = |pass: usize| scene.project.passes[pass].reads(*file);
                    let mut subjects = scene.project.inspected.iter().flat_map(|inspected| &inspected.subjects);
                    self.inspection
                        .subject
                        .take_if(|name| !subjects.any(|one| one.name == *name && one.pass.is_some_and(has_file)));
                }
            }
        });
    }
}

/// Returns whether it was clicked.
fn line(ui: &mut Ui, number: usize, text: &str, is_probed: bool) -> bool {
    let text = printable(&text.chars().take(MOST_CHARACTERS).collect::<String>());
    let (code, comment) = text.split_at(text.find("//").unwrap_or(text.len()));
    let (font, mut job) = (FontId::monospace(11.0), LayoutJob::default());
    job.append(
        code,
        0.0,
        TextFormat::simple(font.clone(), if code.trim_start().starts_with('#') { theme::DIRECTIVE } else { TEXT }),
    );
    job.append(comment, 0.0, TextFormat::simple(font.clone(), FAINT));
    let galley = ui.painter().layout_job(job);
    let size = vec2(ui.available_width().max(GUTTER + galley.size().x), LINE_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    if is_probed || response.hovered() {
        ui.painter().rect_filled(area, 2, if is_probed { theme::CHOSEN } else { theme::CONTROL });
    }
    let anchor = area.left_center() + vec2(GUTTER - 8.0, 0.0);
    ui.painter().text(
        anchor,
        egui::Align2::RIGHT_CENTER,
        number,
        font,
        if is_probed { ACCENT } else { FAINT.gamma_multiply(0.6) },
    );
    ui.painter().galley(area.left_center() + vec2(GUTTER, -galley.size().y / 2.0), galley, TEXT);
    response.clicked()
}
