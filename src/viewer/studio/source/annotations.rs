//! Decides what each line is annotated with: its problems, its measurements, its colours and its draggable numbers.

use std::ops::Range;

use egui::{Id, Pos2, Rect, Role, Sense, Stroke, Ui};

use super::built_source::BuiltSource;
use super::line::PlacedLine;
use super::margin::{Gutter, Heat, LineEnd};
use super::problems;
use super::syntax::Syntax;
use crate::diagnostic::{Diagnostic, Fix};
use crate::formats::parameters::undeclared::EditableNumber;
use crate::plan::measurements::Measurements;
use crate::viewer::editor::Document;
use crate::viewer::open_shader::ParameterOverrides;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::ACCENT;

/// What the user has asked for beside a line.
pub enum MarginClick {
    /// The number of this line, which counts from 0, was clicked.
    Probe(usize),
    Fix(Fix),
    /// A colour picker has changed, and these edits write its colour.
    Color(Vec<(Range<usize>, String)>),
}

pub struct Annotations<'a> {
    pub document: &'a Document,
    pub syntax: &'a Syntax,
    /// The file as the scene has it. This is None while there is no scene.
    pub built: Option<&'a BuiltSource>,
    pub measured: &'a Measurements,
    pub overrides: &'a ParameterOverrides,
    pub probed_line: Option<usize>,
    /// The problems whose lines are unchanged, each with the range that it marks.
    pub problems: Vec<(Range<usize>, &'a Diagnostic)>,
}

impl<'a> Annotations<'a> {
    /// Shows the cell on the left of `line`, in `area`.
    pub fn show_gutter(&self, ui: &Ui, line: &PlacedLine<'_>, area: Rect, has_caret: bool) -> Option<MarginClick> {
        let gutter = Gutter {
            area,
            code: self.document.buffer.line(line.index),
            is_probed: self.probed_line == Some(line.index),
            has_caret,
            heat: self.heat_of(line.index),
            value: self.value_of(line.index),
        };
        gutter.show(ui, line).then_some(MarginClick::Probe(line.index))
    }

    /// Underlines the problems of `line`, and shows what comes after its code.
    pub fn show_after_code(&self, ui: &mut Ui, line: &PlacedLine<'_>, has_caret: bool) -> Option<MarginClick> {
        let mut line_end = LineEnd::new(line);
        let mut click = self.show_swatches(ui, line, &mut line_end, has_caret);

        let is_in_line = |range: &Range<usize>| (line.range.start..=line.range.end).contains(&range.start);
        let own_problems: Vec<_> = self.problems.iter().filter(|(range, _)| is_in_line(range)).collect();
        for (range, problem) in &own_problems {
            line.underline(ui.painter(), range, problems::color_of(problem));
        }
        if let Some(&&(_, problem)) = own_problems.first() {
            if let Some(fix) = &problem.fix
                && line_end.fix_button(ui, &fix.title)
            {
                click = Some(MarginClick::Fix(fix.clone()));
            }
            line_end.remark(ui, &problem.message, problems::color_of(problem));
        }

        let mut changed_values = Vec::new();
        for (area, _, number) in self.numbers_in_view(line) {
            let parameter = &number.parameter;
            let id = Id::unique(("number", number.span.start));
            named(ui.interact(area, id, Sense::hover()), Role::Slider, &parameter.name);
            let value = self.overrides.value(parameter);
            let component = number.component.unwrap_or(0);
            if value.numbers[component] != parameter.default.numbers[component] {
                ui.painter()
                    .hline(area.x_range(), area.center().y, Stroke::new(1.0, ACCENT));
                changed_values.push(value.literals()[component].clone());
            }
        }
        if let Some(value) = self.value_of(line.index) {
            line_end.value(ui, value, has_caret);
        } else if !changed_values.is_empty() {
            line_end.value(ui, &format!("now {}", changed_values.join(", ")), has_caret);
        }
        click
    }

    /// Underlines the draggable number under `pointer`, and returns the offset at which it starts.
    pub fn mark_number_under(&self, ui: &Ui, line: &PlacedLine<'_>, pointer: Pos2) -> Option<usize> {
        // A press at the very edge of a number starts a selection.
        let is_under_pointer = |area: &Rect| area.shrink2(egui::vec2(1.5, 0.0)).contains(pointer);
        let (area, start, _) = self
            .numbers_in_view(line)
            .into_iter()
            .find(|(area, ..)| is_under_pointer(area))?;
        ui.painter()
            .hline(area.x_range(), area.bottom() - 1.0, Stroke::new(1.0, ACCENT));
        Some(start)
    }

    /// Shows a swatch for each colour of a `[color]` parameter. On the caret's line, any vector of three numbers from 0
    /// to 1 gets one.
    fn show_swatches(
        &self,
        ui: &mut Ui,
        line: &PlacedLine<'_>,
        line_end: &mut LineEnd<'_>,
        has_caret: bool,
    ) -> Option<MarginClick> {
        const MAX_SWATCHES: usize = 4;
        let is_declared = self.document.buffer.line(line.index).contains("[color");
        if self.document.file.is_none() || !(is_declared || has_caret) {
            return None;
        }
        let mut literals = self.syntax.color_literals(line.range.clone());
        literals.retain(|literal| is_declared || literal.values.iter().all(|&value| value <= 1.0));
        let mut click = None;
        for (index, literal) in literals.iter().take(MAX_SWATCHES).enumerate() {
            if let Some(values) = line_end.swatch(ui, literal, index) {
                let texts = values.map(|value| format!("{value:?}"));
                click = Some(MarginClick::Color(literal.ranges.iter().cloned().zip(texts).collect()));
            }
        }
        click
    }

    /// Returns the area and the first offset of each draggable number of `line` that is in view.
    fn numbers_in_view(&self, line: &PlacedLine<'_>) -> Vec<(Rect, usize, &'a EditableNumber)> {
        let Some(built) = self.built else { return Vec::new() };
        let mut numbers = Vec::new();
        for (range, number) in built.numbers_in(&self.document.buffer, line.index) {
            if let Some(area) = line.area_of(&range).filter(|area| area.intersects(line.row)) {
                numbers.push((area, range.start, number));
            }
        }
        numbers
    }

    /// Returns the file as the scene has it, if that has the code of `line`.
    fn built_with(&self, line: usize) -> Option<&'a BuiltSource> {
        self.built.filter(|built| built.has_line(&self.document.buffer, line))
    }

    /// Returns a line's share of the work, if that was measured.
    fn heat_of(&self, line: usize) -> Option<Heat> {
        // The lines are sorted by cost, with the user's code ahead of the library's.
        let most_expensive = self.measured.lines.first()?;
        let built = self.built_with(line)?;
        let cost = self
            .measured
            .lines
            .iter()
            .find(|cost| built.is_at(&cost.location, line))?;
        Some(Heat {
            own: cost.share,
            total: cost.total,
            max_total: most_expensive.total.max(cost.total),
        })
    }

    /// Returns a line's value at the pinned pixel, if that was kept.
    fn value_of(&self, line: usize) -> Option<&'a str> {
        let built = self.built_with(line)?;
        let (_, value) = self
            .measured
            .values
            .iter()
            .find(|(location, _)| built.is_at(location, line))?;
        Some(value.as_str())
    }
}
