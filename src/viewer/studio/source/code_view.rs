//! The scrolling area with the code. Only the lines in view are laid out, so the length of a file costs nothing here.

use std::collections::HashMap;
use std::ops::Range;

use egui::output::IMEOutput;
use egui::{
    Color32, Id, Rangef, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, Vec2, pos2, vec2,
};

use super::annotations::{Annotations, MarginClick};
use super::line::PlacedLine;
use super::line_layout::{LineLayout, Metrics};
use super::syntax::Syntax;
use crate::diagnostic::printable;
use crate::syntax::source::Origin;
use crate::viewer::editor::Document;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{ACCENT, INSET, LINE, SECONDARY_TEXT, SELECTION, TEXT};

/// The space between the gutter and the code, in points.
const CODE_INDENT: f32 = 6.0;
/// How many lines stay in view above and below a caret that keys have moved. As many blank lines follow the text.
const CONTEXT_LINES: usize = 2;
const CARET_LINE: Color32 = Color32::from_rgba_premultiplied(10, 10, 12, 12);
/// The background of each line of code while that lies over the picture.
const TEXT_BACKDROP: Color32 = Color32::from_black_alpha(190);

/// How the view has yet to scroll to the caret.
#[derive(Clone, Copy, Default, PartialEq)]
enum Scroll {
    #[default]
    Stay,
    Reveal,
    Center,
}

#[derive(Default)]
pub struct CodeView {
    /// The text that an input method is composing. It is drawn at the caret, and is not part of the document yet.
    pub composed_text: String,
    scroll: Scroll,
    /// The scroll position of each document that has been shown.
    offsets: HashMap<Origin, Vec2>,
    lines_in_view: usize,
}

/// All that is drawn in one frame.
pub struct CodeFrame<'a> {
    pub document: &'a Document,
    pub syntax: &'a Syntax,
    pub metrics: &'a Metrics,
    pub annotations: Annotations<'a>,
    /// The matches of the search, in order.
    pub matches: &'a [Range<usize>],
    pub has_focus: bool,
    pub is_over_picture: bool,
}

/// What a frame of the view has found out.
pub struct CodeOutput {
    /// The response of the code's area, without the gutter.
    pub response: Response,
    /// The caret's rectangle, if it is in view.
    pub caret: Option<Rect>,
    pub pointed: Option<PointedText>,
    pub click: Option<MarginClick>,
}

/// The place in the text that is nearest to the pointer.
#[derive(Clone, Copy)]
pub struct PointedText {
    pub offset: usize,
    /// Whether the pointer is on a character, and not after the end of a line.
    pub is_on_code: bool,
    /// The offset at which a draggable number under the pointer starts.
    pub number_start: Option<usize>,
}

impl CodeView {
    /// Makes the next frame scroll just far enough to show the caret.
    pub fn reveal_caret(&mut self) {
        self.scroll = Scroll::Reveal;
    }

    /// Makes the next frame scroll the caret's line to the middle, unless it is in view.
    pub fn center_caret(&mut self) {
        self.scroll = Scroll::Center;
    }

    pub fn page_lines(&self) -> isize {
        self.lines_in_view.saturating_sub(2).max(1) as isize
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &CodeFrame<'_>) -> CodeOutput {
        let Metrics {
            character_width,
            line_height,
            ..
        } = *frame.metrics;
        let line_count = frame.document.buffer.line_count();
        let digit_count = line_count.to_string().len().max(2);
        let gutter_width = (digit_count as f32 * character_width + 10.0).round();
        let view_size = ui.available_size() - Vec2::splat(ui.spacing().scroll.allocated_width());
        self.lines_in_view = (view_size.y / line_height) as usize;

        let key = &frame.document.tab.key;
        let mut scroll_area = ScrollArea::both()
            .id_salt(key)
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        if !self.offsets.contains_key(key) {
            self.center_caret();
        }
        let offset = self.offsets.get(key).copied().unwrap_or_default();
        let code_size = view_size - vec2(gutter_width + CODE_INDENT, 0.0);
        if self.scroll != Scroll::Stay {
            scroll_area = scroll_area.scroll_offset(self.offset_for_caret(ui, frame, offset, code_size));
            self.scroll = Scroll::Stay;
        }
        let shown = scroll_area.show_viewport(ui, |ui, viewport| {
            // The extra width has room for a swatch or a fix after the longest line.
            let code_width = (frame.syntax.longest_line + 8) as f32 * character_width;
            ui.set_min_size(vec2(
                gutter_width + code_width,
                (line_count + CONTEXT_LINES) as f32 * line_height,
            ));
            let view = viewport.translate(ui.max_rect().min.to_vec2());
            self.show_lines(ui, frame, view, viewport.min.to_vec2(), gutter_width)
        });
        self.offsets.insert(key.clone(), shown.state.clamped_offset());
        shown.inner
    }

    /// Returns the scroll position that shows the caret in a view of `size`, which is at `offset` now.
    fn offset_for_caret(&self, ui: &Ui, frame: &CodeFrame<'_>, offset: Vec2, size: Vec2) -> Vec2 {
        let buffer = &frame.document.buffer;
        let metrics = frame.metrics;
        let line = buffer.line_at(buffer.caret());
        let visible = Rangef::new(offset.x, offset.x + size.x);
        let x = LineLayout::new(ui, buffer, frame.syntax, metrics, line, visible).x_of(buffer.caret());
        let y = line as f32 * metrics.line_height;
        let margin = 3.0 * metrics.character_width;
        let context = (CONTEXT_LINES as f32 * metrics.line_height).min(size.y / 4.0);
        let mut new_offset = vec2(
            offset.x.max(x + margin - size.x).min(x - margin),
            offset
                .y
                .max(y + metrics.line_height + context - size.y)
                .min(y - context),
        );
        if self.scroll == Scroll::Center && new_offset.y != offset.y {
            new_offset.y = y - size.y / 2.0;
        }
        let text_height = (buffer.line_count() + CONTEXT_LINES) as f32 * metrics.line_height;
        new_offset.y = new_offset.y.min(text_height - size.y);
        new_offset.max(Vec2::ZERO)
    }

    /// Shows the lines that lie in `view`, which is scrolled by `offset`.
    fn show_lines(
        &self,
        ui: &mut Ui,
        frame: &CodeFrame<'_>,
        view: Rect,
        offset: Vec2,
        gutter_width: f32,
    ) -> CodeOutput {
        let buffer = &frame.document.buffer;
        let metrics = frame.metrics;
        let code_area = view.with_min_x(view.left() + gutter_width);
        let response = ui.interact(code_area, Id::unique("code"), Sense::CLICK | Sense::DRAG);
        let mut code_ui = ui.new_child(UiBuilder::new().max_rect(code_area));
        code_ui.shrink_clip_rect(code_area);

        let first_origin = code_area.min + vec2(CODE_INDENT, 0.0) - offset;
        let line_at = |y: f32| (((y - first_origin.y) / metrics.line_height) as usize).min(buffer.line_count() - 1);
        let place = |ui: &Ui, index: usize| {
            let origin = first_origin + vec2(0.0, index as f32 * metrics.line_height);
            let visible = Rangef::new(offset.x, offset.x + code_area.width());
            PlacedLine {
                index,
                range: buffer.line_range(index),
                layout: LineLayout::new(ui, buffer, frame.syntax, metrics, index, visible),
                metrics,
                origin,
                row: Rect::from_x_y_ranges(code_area.x_range(), origin.y..=origin.y + metrics.line_height),
            }
        };

        let mut output = CodeOutput {
            response: named(response, Role::MultilineTextInput, "Code"),
            caret: None,
            pointed: None,
            click: None,
        };
        let brackets = frame.syntax.matching_brackets(buffer.caret());
        let caret_line = buffer.line_at(buffer.caret());
        for index in line_at(view.top())..=line_at(view.bottom()) {
            let line = place(ui, index);
            let has_caret = index == caret_line;
            paint_background(&code_ui, frame, &line, has_caret, brackets);
            line.paint_code(code_ui.painter());
            let gutter = line.row.with_max_x(code_area.left()).with_min_x(view.left());
            if frame.is_over_picture {
                ui.painter().rect_filled(gutter, 0, TEXT_BACKDROP);
            }
            let gutter_click = frame.annotations.show_gutter(ui, &line, gutter, has_caret);
            let margin_click = frame.annotations.show_after_code(&mut code_ui, &line, has_caret);
            output.click = output.click.or(gutter_click).or(margin_click);
            if has_caret {
                output.caret = line.area_of(&(buffer.caret()..buffer.caret()));
            }
        }
        if let Some(caret) = output.caret
            && frame.has_focus
        {
            self.paint_caret(&code_ui, metrics, caret);
        }
        if frame.has_focus {
            allow_input_method(ui, output.caret.unwrap_or(code_area));
        }
        if let Some(pointer) = ui.ctx().pointer_latest_pos()
            && (output.response.hovered() || output.response.is_pointer_button_down_on())
        {
            let line = place(ui, line_at(pointer.y));
            output.pointed = Some(PointedText {
                offset: line.layout.offset_at(pointer.x - line.origin.x),
                is_on_code: line.row.contains(pointer) && pointer.x < line.code_end(),
                number_start: frame.annotations.mark_number_under(&code_ui, &line, pointer),
            });
        }
        output
    }

    /// Draws the caret, after the text that is being composed. It does not blink, so an idle editor draws no frames.
    fn paint_caret(&self, ui: &Ui, metrics: &Metrics, caret: Rect) {
        let painter = ui.painter();
        let mut x = caret.left();
        if !self.composed_text.is_empty() {
            let galley = painter.layout_no_wrap(printable(&self.composed_text), metrics.font.clone(), TEXT);
            let area = caret.with_max_x(x + galley.size().x);
            painter.rect_filled(area, 0, INSET);
            painter.galley(pos2(x, area.center().y - galley.size().y / 2.0), galley, TEXT);
            painter.hline(area.x_range(), area.bottom() - 1.0, Stroke::new(1.0, ACCENT));
            x = area.right();
        }
        painter.vline(x, caret.y_range(), Stroke::new(2.0, ACCENT));
    }
}

/// Tells the system's input method that text can be typed, and where to put its window of candidates.
fn allow_input_method(ui: &Ui, caret: Rect) {
    let ime = IMEOutput {
        purpose: egui::IMEPurpose::Normal,
        rect: caret,
        cursor_rect: caret,
        should_interrupt_composition: false,
    };
    ui.output_mut(|output| output.ime = Some(ime));
}

/// Draws what lies behind a line's code: the mark of the caret's line, matches, the selection and paired brackets.
fn paint_background(
    ui: &Ui,
    frame: &CodeFrame<'_>,
    line: &PlacedLine<'_>,
    has_caret: bool,
    brackets: Option<[usize; 2]>,
) {
    let painter = ui.painter();
    let buffer = &frame.document.buffer;
    if frame.is_over_picture {
        painter.rect_filled(line.row.with_max_x(line.code_end() + CODE_INDENT), 0, TEXT_BACKDROP);
    }
    if has_caret && buffer.selection().is_empty() {
        painter.rect_filled(line.row, 0, CARET_LINE);
    }
    let first_match = frame.matches.partition_point(|found| found.end <= line.range.start);
    for found in frame.matches[first_match..]
        .iter()
        .take_while(|found| found.start < line.range.end)
    {
        line.fill(painter, found, LINE);
    }
    line.fill(painter, &buffer.selection().range(), SELECTION);
    for offset in brackets.into_iter().flatten() {
        if frame.has_focus
            && line.range.contains(&offset)
            && let Some(area) = line.area_of(&(offset..offset + 1))
        {
            painter.rect_stroke(area, 1, Stroke::new(1.0, SECONDARY_TEXT), StrokeKind::Inside);
        }
    }
}
