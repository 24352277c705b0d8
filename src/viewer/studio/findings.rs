//! The lists of lines where a NaN starts, and of the functions and lines that do the most work.

use egui::{ScrollArea, Ui};

use super::widgets::{self, entry, file_name, segments};
use super::{Studio, Tab};
use crate::Scene;
use crate::plan::gauge::Spot;
use crate::project::Size;
use crate::project::inspection::View;

pub const MOST_LISTED: usize = 40;

/// "3,120"
fn with_commas(number: u32) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}

fn place(spot: &Spot) -> String {
    format!("line {} of {}", spot.line, file_name(spot.source()))
}

impl Studio {
    /// Returns whether a pixel was chosen, which only a pause keeps as it is.
    pub(super) fn origins(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        segments(
            ui,
            &mut self.inspection.view,
            &[(View::Plain, "picture"), (View::Nan, "marks")],
        );
        let (origins, mut chosen) = (&self.listed.origins, None);
        widgets::note(
            ui,
            match self.readings.inspection.view {
                View::Nan if origins.is_empty() => "No NaN and no infinity arises in this frame.",
                View::Nan => {
                    "Each pixel counts for the line that went wrong first. A click goes there, and pins such a pixel."
                }
                _ if self.inspection.view == View::Nan => "Looking...",
                _ => "With the marks on, this lists the lines where a NaN or an infinity starts.",
            },
        );
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for origin in origins.iter().take(MOST_LISTED) {
                let detail = format!(
                    "{}, {} pixel{}",
                    place(&origin.spot),
                    with_commas(origin.pixels),
                    if origin.pixels == 1 { "" } else { "s" }
                );
                if entry(
                    ui,
                    [&origin.operation, "", &detail],
                    origin.pixels as f32 / origins[0].pixels.max(1) as f32,
                    false,
                )
                .clicked()
                {
                    chosen = Some(origin.clone());
                }
            }
        });
        let Some(origin) = chosen else { return false };
        let fills_canvas = scene
            .project
            .passes
            .iter()
            .any(|pass| pass.name == origin.pass && pass.size == Size::Canvas);
        self.viewing.pinned = Some(origin.pixel).filter(|_| fills_canvas);
        self.go_to_line(&origin.spot);
        true
    }

    pub(super) fn work(&mut self, ui: &mut Ui, scene: &Scene) {
        segments(
            ui,
            &mut self.inspection.view,
            &[(View::Plain, "picture"), (View::Work(None), "map of all work")],
        );
        segments(ui, &mut self.lists_lines, &[(false, "functions"), (true, "lines")]);
        widgets::note(
            ui,
            match (self.listed.functions.is_empty(), self.lists_lines) {
                (true, _) => "Counting...",
                (_, true) => "A click goes to the line.",
                (_, false) => "Own work, without callees. A click maps it.",
            },
        );
        let (percent, mut chosen) = (|share: f64| format!("{:.1}%", 100.0 * share), None);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (spot, share) in self
                .listed
                .lines
                .iter()
                .take(if self.lists_lines { MOST_LISTED } else { 0 })
            {
                let code: String = scene.project.text_at(spot).chars().take(80).collect();
                if entry(ui, [&code, &percent(*share), &place(spot)], *share as f32, false).clicked() {
                    chosen = Some(spot.clone());
                }
            }
            for function in self
                .listed
                .functions
                .iter()
                .take(if self.lists_lines { 0 } else { MOST_LISTED })
            {
                let map = View::Work(Some(function.name.clone()));
                let is_mapped = self.inspection.view == map;
                if entry(
                    ui,
                    [&function.name, &percent(function.share), &place(&function.spot)],
                    function.share as f32,
                    is_mapped,
                )
                .clicked()
                {
                    (self.inspection.view, self.inspection.subject) = (if is_mapped { View::Plain } else { map }, None);
                    self.source.show(function.spot.source(), function.spot.line);
                }
            }
        });
        chosen.into_iter().for_each(|spot| self.go_to_line(&spot));
    }

    fn go_to_line(&mut self, spot: &Spot) {
        self.source.show(spot.source(), spot.line);
        self.tab = Tab::Source;
    }
}
