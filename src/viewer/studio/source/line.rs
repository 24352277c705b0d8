//! Draws the code of one line, with the selection, the matches of a search and the marks of problems.

use std::ops::Range;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};

use super::line_layout::{LineLayout, Metrics};
use crate::viewer::theme::TEXT;

/// One line of code at its place on the screen.
pub struct PlacedLine<'a> {
    /// The line's index, from 0.
    pub index: usize,
    /// The line's bytes in the document, without its line break.
    pub range: Range<usize>,
    pub layout: LineLayout<'a>,
    pub metrics: &'a Metrics,
    /// The top left corner of the line's first character, which may be scrolled out of view.
    pub origin: Pos2,
    /// The line's row of the view, without the gutter.
    pub row: Rect,
}

impl PlacedLine<'_> {
    /// Returns the area of the part of `range` that is in this line, or None if there is no such part. A line break
    /// counts as half a character.
    pub fn area_of(&self, range: &Range<usize>) -> Option<Rect> {
        if range.start > self.range.end || range.end < self.range.start {
            return None;
        }
        let left = self.layout.x_of(range.start.max(self.range.start));
        let mut right = self.layout.x_of(range.end.min(self.range.end));
        if range.end > self.range.end {
            right += self.metrics.character_width / 2.0;
        }
        Some(Rect::from_x_y_ranges(
            self.origin.x + left..=self.origin.x + right,
            self.row.y_range(),
        ))
    }

    /// Returns the position on the screen at which the line's code ends.
    pub fn code_end(&self) -> f32 {
        self.origin.x + self.layout.x_of(self.range.end)
    }

    pub fn fill(&self, painter: &Painter, range: &Range<usize>, color: Color32) {
        if let Some(area) = self.area_of(range) {
            painter.rect_filled(area, 0, color);
        }
    }

    pub fn paint_code(&self, painter: &Painter) {
        let galley = &self.layout.galley;
        let position = self.origin + vec2(self.layout.galley_x, (self.row.height() - galley.size().y) / 2.0);
        painter.galley(position, galley.clone(), TEXT);
    }

    /// Draws a wavy line under `range`, or under one character if the range is empty.
    pub fn underline(&self, painter: &Painter, range: &Range<usize>, color: Color32) {
        const HALF_WAVE: f32 = 2.0;
        let Some(area) = self.area_of(range) else { return };
        let left = area.left().max(self.row.left());
        let right = area
            .right()
            .max(area.left() + self.metrics.character_width)
            .min(self.row.right());
        let point_count = ((right - left) / HALF_WAVE) as usize + 1;
        let point = |index: usize| {
            pos2(
                left + index as f32 * HALF_WAVE,
                area.bottom() - 1.0 - (index % 2) as f32 * 1.5,
            )
        };
        painter.add(Shape::line(
            (0..point_count).map(point).collect(),
            Stroke::new(1.0, color),
        ));
    }
}
