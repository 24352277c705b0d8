//! Draws one line of the Source tab: its gutter, its code, and its value at the pinned pixel.

use egui::text::CCursor;
use egui::{Align2, Color32, Painter, Rect, Response, Role, Sense, Ui, pos2, vec2};

use super::listing::{FONT, Listing};
use super::number_drag;
use crate::diagnostic::printable;
use crate::viewer::studio::tool::PanelContext;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{ACCENT, CONTROL, HEAT, INSET, LINE, SECONDARY_TEXT, SELECTION, TEXT};

pub const LINE_HEIGHT: f32 = 16.0;
const GUTTER_WIDTH: f32 = 36.0;
/// How much of a line's value is shown.
const MAX_VALUE_CHARACTERS: usize = 400;
/// The fraction of the view's width in which a value may cover the code.
const MAX_VALUE_FRACTION: f32 = 0.45;

/// How much of a frame's work a line does.
#[derive(Clone, Copy)]
pub struct Heat {
    /// The line's own fraction of all work, from 0 to 1.
    pub own: f64,
    /// The line's fraction together with all that it calls.
    pub total: f64,
    /// The total of the most expensive line.
    pub max_total: f64,
}

pub struct SourceLine<'a> {
    pub listing: &'a Listing,
    /// The line's number, from 1.
    pub number: usize,
    pub is_probed: bool,
    /// Whether the line matches the search, or was chosen in a list.
    pub is_marked: bool,
    pub heat: Option<Heat>,
    /// The line's value at the pinned pixel.
    pub value: Option<&'a str>,
}

impl SourceLine<'_> {
    /// Shows the line. Returns whether it was clicked, which a drag of one of its numbers does not count as.
    pub fn show(&self, ui: &mut Ui, context: &mut PanelContext<'_>) -> bool {
        let project = context.scene.project();
        let overrides = context.shader.parameters();
        let styled = self.listing.style_line(project, self.number, overrides);
        let name = self.accessibility_name(&styled.job.text);
        let galley = ui.painter().layout_job(styled.job);
        let size = vec2(ui.available_width().max(GUTTER_WIDTH + galley.size().x), LINE_HEIGHT);
        let (area, response) = ui.allocate_exact_size(size, Sense::click());
        let response = named(response, Role::Button, &name);
        if let Some(fill) = self.background(&response) {
            ui.painter().rect_filled(area, 2, fill);
        }
        self.show_gutter(ui, area, &response);

        let code_origin = area.left_center() + vec2(GUTTER_WIDTH, -galley.size().y / 2.0);
        let x_of = |character: usize| code_origin.x + galley.pos_from_cursor(CCursor::new(character)).left();
        let mut is_clicked = response.clicked();
        for span in styled.numbers {
            let left = x_of(span.characters.start) - 2.0;
            let right = x_of(span.characters.end) + 2.0;
            let handle = Rect::from_min_max(pos2(left, area.top()), pos2(right, area.bottom()));
            is_clicked |= number_drag::show(ui, context, handle, span.number).clicked();
        }
        let code_end = code_origin.x + galley.size().x;
        ui.painter().galley(code_origin, galley, TEXT);
        if let Some(value) = self.value {
            show_value(ui.painter(), &response, code_end, value);
        }
        is_clicked
    }

    fn accessibility_name(&self, code: &str) -> String {
        match self.value {
            Some(value) => format!("{}: {} → {value}", self.number, code.trim()),
            None => format!("{}: {}", self.number, code.trim()),
        }
    }

    fn background(&self, response: &Response) -> Option<Color32> {
        if self.is_probed {
            Some(SELECTION)
        } else if self.is_marked {
            Some(LINE)
        } else if response.contains_pointer() {
            Some(CONTROL)
        } else {
            None
        }
    }

    /// Shows the line's number, over a colour that gives its share of the work.
    fn show_gutter(&self, ui: &Ui, area: Rect, line_response: &Response) {
        let painter = ui.painter();
        let mut color = if self.is_probed {
            ACCENT
        } else {
            SECONDARY_TEXT.gamma_multiply(0.6)
        };
        if let Some(Heat { own, total, max_total }) = self.heat {
            let gutter = area.with_max_x(area.left() + GUTTER_WIDTH - 5.0);
            let opacity = (total / max_total).sqrt() as f32;
            painter.rect_filled(gutter, 0, HEAT.gamma_multiply(opacity));
            let response = ui.interact(gutter, line_response.id.with("heat"), Sense::hover());
            let figures = format!("{:.1}% of the work, {:.1}% without callees", 100.0 * total, 100.0 * own);
            response.on_hover_text(figures);
            // A faint number would be lost on a strong colour.
            if total > 0.1 * max_total {
                color = TEXT;
            }
        }
        let anchor = area.left_center() + vec2(GUTTER_WIDTH - 8.0, 0.0);
        painter.text(anchor, Align2::RIGHT_CENTER, self.number, FONT, color);
    }
}

/// Shows a value after the code if there is room. Otherwise the value covers the end of the code, until the pointer is
/// on the line.
fn show_value(painter: &Painter, line_response: &Response, code_end: f32, value: &str) {
    let shortened: String = value.chars().take(MAX_VALUE_CHARACTERS).collect();
    let text = printable(&shortened);
    let galley = painter.layout_no_wrap(text.clone(), FONT, ACCENT);
    let view = painter.clip_rect();
    let mut left = code_end + 12.0;
    if !line_response.contains_pointer() {
        let visible_width = galley.size().x.min(MAX_VALUE_FRACTION * view.width());
        left = left.min(view.right() - visible_width - 4.0);
    }
    let top = line_response.rect.center().y - galley.size().y / 2.0;
    let area = Rect::from_min_size(pos2(left, top), galley.size());
    painter.rect_filled(area.expand2(vec2(4.0, 0.0)), 2, INSET);
    painter.galley(area.min, galley, ACCENT);
    if area.right() > view.right() {
        line_response.clone().on_hover_text_at_pointer(text);
    }
}
