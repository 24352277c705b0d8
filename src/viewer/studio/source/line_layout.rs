//! Lays out one line of code, and converts between offsets in it and distances from its left edge.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, LayoutJob, TextFormat};
use egui::{FontId, Galley, Rangef, Ui, vec2};

use super::syntax::Syntax;
use crate::diagnostic::is_unprintable;
use crate::viewer::editor::text::Buffer;
use crate::viewer::theme::ERROR;

/// The length of the longest line that is laid out in full. A longer line is laid out only where it is in view, because
/// the single line of a minified shader would take longer than a frame.
const MAX_WHOLE_LINE_BYTES: usize = 1000;
/// What stands for a character that is invisible or could reorder the code around it.
const UNPRINTABLE_MARK: &str = "¤";

/// The font of the code, and the sizes that follow from it, in points.
#[derive(Clone)]
pub struct Metrics {
    pub font: FontId,
    pub character_width: f32,
    pub line_height: f32,
}

impl Metrics {
    pub fn new(ui: &Ui, text_size: f32) -> Self {
        let font = FontId::monospace(text_size);
        Self {
            character_width: ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0')),
            line_height: (text_size * 1.4).round(),
            font,
        }
    }
}

pub struct LineLayout<'a> {
    pub galley: Arc<Galley>,
    /// The distance from the line's left edge to the galley's.
    pub galley_x: f32,
    /// The whole text of the document.
    text: &'a str,
    /// The part of the line that the galley holds. Outside it, each byte counts as one character.
    laid_out: Range<usize>,
    character_width: f32,
}

impl<'a> LineLayout<'a> {
    /// Lays out `line`, or at least the part of it that lies in `visible`.
    pub fn new(ui: &Ui, buffer: &'a Buffer, syntax: &Syntax, metrics: &Metrics, line: usize, visible: Rangef) -> Self {
        let text = buffer.text();
        let whole_line = buffer.line_range(line);
        let mut laid_out = whole_line.clone();
        if whole_line.len() > MAX_WHOLE_LINE_BYTES {
            let first_visible = whole_line.start + (visible.min / metrics.character_width) as usize;
            laid_out.start = text.floor_char_boundary(first_visible.min(whole_line.end));
            laid_out.end = text.floor_char_boundary((laid_out.start + MAX_WHOLE_LINE_BYTES).min(whole_line.end));
        }

        let is_hidden = |character: char| character != '\t' && is_unprintable(character);
        let mut job = LayoutJob {
            keep_trailing_whitespace: true,
            ..LayoutJob::default()
        };
        for (range, color) in syntax.colors(laid_out.clone()) {
            for (index, piece) in text[range].split(is_hidden).enumerate() {
                if index > 0 {
                    job.append(UNPRINTABLE_MARK, 0.0, TextFormat::simple(metrics.font.clone(), ERROR));
                }
                job.append(piece, 0.0, TextFormat::simple(metrics.font.clone(), color));
            }
        }
        Self {
            galley: ui.painter().layout_job(job),
            galley_x: (laid_out.start - whole_line.start) as f32 * metrics.character_width,
            text,
            laid_out,
            character_width: metrics.character_width,
        }
    }

    /// Returns the distance from the line's left edge to the character at `offset` of the document.
    pub fn x_of(&self, offset: usize) -> f32 {
        let inside = offset.clamp(self.laid_out.start, self.laid_out.end);
        let character_count = self.text[self.laid_out.start..inside].chars().count();
        let x_inside = self.galley.pos_from_cursor(CCursor::new(character_count)).left();
        self.galley_x + x_inside + (offset as f32 - inside as f32) * self.character_width
    }

    /// Returns the offset in the document of the gap between characters that is nearest to `x`.
    pub fn offset_at(&self, x: f32) -> usize {
        let position = vec2(x - self.galley_x, self.galley.size().y / 2.0);
        let character_index = self.galley.cursor_from_pos(position).index.0;
        match self.text[self.laid_out.clone()].char_indices().nth(character_index) {
            Some((offset, _)) => self.laid_out.start + offset,
            None => self.laid_out.end,
        }
    }
}
