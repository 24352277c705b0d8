//! What stands beside a line of code. On the left are its number and its share of the work. On the right are its colour
//! swatch, its problem with the fix, and its value.

use egui::{Align2, Color32, CursorIcon, Id, Rect, Role, Sense, Ui, UiBuilder, pos2, vec2};

use super::line::PlacedLine;
use super::syntax::ColorLiteral;
use crate::diagnostic::printable;
use crate::viewer::studio::parameters::color;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{ACCENT, HEAT, INSET, LINE, SECONDARY_TEXT, SELECTION, TEXT};

/// How much of a line's code or of a remark is shown in a label.
const MAX_CHARACTERS: usize = 400;
/// The fraction of the view's width in which a value may cover the code.
const MAX_VALUE_FRACTION: f32 = 0.45;
const GAP: f32 = 10.0;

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

/// The cell on the left of a line.
pub struct Gutter<'a> {
    pub area: Rect,
    pub code: &'a str,
    pub is_probed: bool,
    pub has_caret: bool,
    pub heat: Option<Heat>,
    /// The line's value at the pinned pixel.
    pub value: Option<&'a str>,
}

impl Gutter<'_> {
    /// Shows the line's number, over a colour that gives its share of the work. Returns whether it was clicked.
    pub fn show(&self, ui: &Ui, line: &PlacedLine<'_>) -> bool {
        let number = line.index + 1;
        let mut name = format!("{number}: {}", shorten(self.code.trim()));
        if let Some(value) = self.value {
            name += &format!(" → {value}");
        }
        let response = ui.interact(self.area, Id::unique(("gutter", number)), Sense::CLICK);
        let response = named(response, Role::Button, &name).on_hover_cursor(CursorIcon::PointingHand);

        let painter = ui.painter();
        let mut color = SECONDARY_TEXT.gamma_multiply(0.6);
        let mut tooltip = "Click to draw this line's value".to_owned();
        if self.is_probed {
            painter.rect_filled(self.area, 0, SELECTION);
            color = ACCENT;
            tooltip = "Click to draw the picture again".to_owned();
        } else if self.has_caret || response.hovered() {
            color = TEXT;
        }
        if let Some(Heat { own, total, max_total }) = self.heat {
            painter.rect_filled(self.area, 0, HEAT.gamma_multiply((total / max_total).sqrt() as f32));
            tooltip = format!(
                "{:.1}% of the work, {:.1}% without callees\n{tooltip}",
                100.0 * total,
                100.0 * own
            );
            // A faint number would be lost on a strong colour.
            if total > 0.1 * max_total {
                color = TEXT;
            }
        }
        let anchor = self.area.right_center() - vec2(4.0, 0.0);
        painter.text(anchor, Align2::RIGHT_CENTER, number, line.metrics.font.clone(), color);
        response.on_hover_text(tooltip).clicked()
    }
}

/// The space after a line's code, which is filled from left to right.
pub struct LineEnd<'a> {
    line: &'a PlacedLine<'a>,
    /// Where the next item starts.
    x: f32,
}

impl<'a> LineEnd<'a> {
    pub fn new(line: &'a PlacedLine<'a>) -> Self {
        Self {
            line,
            x: line.code_end() + GAP,
        }
    }

    /// Shows a swatch that opens a colour picker. Returns the colour if the user has changed it.
    pub fn swatch(&mut self, ui: &mut Ui, literal: &ColorLiteral, index: usize) -> Option<[f64; 3]> {
        let size = vec2(1.6, 1.0) * (self.line.row.height() - 4.0);
        let area = self.take_area(size.x).shrink2(vec2(0.0, 2.0));
        let id = Id::unique(("swatch", self.line.index, index));
        let mut swatch_ui = ui.new_child(UiBuilder::new().scope_id(id).max_rect(area));
        swatch_ui.spacing_mut().interact_size = size;
        let mut values = literal.values;
        color::swatch(&mut swatch_ui, &mut values);
        let name = format!("Colour in line {}", self.line.index + 1);
        named(ui.interact(area, id.with("name"), Sense::hover()), Role::Label, &name);
        (values != literal.values).then_some(values)
    }

    /// Shows a button that applies the fix with this title. Returns whether it was clicked.
    pub fn fix_button(&mut self, ui: &Ui, title: &str) -> bool {
        let galley = ui
            .painter()
            .layout_no_wrap("Fix".into(), self.line.metrics.font.clone(), ACCENT);
        let area = self.take_area(galley.size().x + GAP);
        let response = ui.interact(area, Id::unique(("fix", self.line.index)), Sense::CLICK);
        ui.painter()
            .rect_filled(area, 3, if response.hovered() { LINE } else { SELECTION });
        ui.painter().galley(area.center() - galley.size() / 2.0, galley, TEXT);
        let response = named(response, Role::Button, &format!("Fix line {}", self.line.index + 1));
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        response.on_hover_text(printable(title)).clicked()
    }

    /// Shows a remark in as much room as is left. The list below the code has the whole text.
    pub fn remark(&mut self, ui: &Ui, text: &str, color: Color32) {
        let galley = ui
            .painter()
            .layout_no_wrap(shorten(text), self.line.metrics.font.clone(), color);
        let area = self.take_area(galley.size().x + GAP);
        ui.painter().rect_filled(area, 3, INSET);
        ui.painter().galley(area.center() - galley.size() / 2.0, galley, color);
    }

    /// Shows a value after the code if there is room. Otherwise the value covers the end of the code, unless the
    /// pointer or the caret is on the line.
    pub fn value(&self, ui: &Ui, value: &str, has_caret: bool) {
        let row = self.line.row;
        let text = shorten(value);
        let galley = ui
            .painter()
            .layout_no_wrap(text.clone(), self.line.metrics.font.clone(), ACCENT);
        let mut left = self.x;
        if !ui.rect_contains_pointer(row) && !has_caret {
            let visible_width = galley.size().x.min(MAX_VALUE_FRACTION * row.width());
            left = left.min(row.right() - visible_width - 4.0);
        }
        let area = Rect::from_min_size(pos2(left, row.center().y - galley.size().y / 2.0), galley.size());
        ui.painter().rect_filled(area.expand2(vec2(4.0, 0.0)), 2, INSET);
        ui.painter().galley(area.min, galley, ACCENT);
        if area.right() > row.right() {
            let response = ui.interact(row, Id::unique(("value", self.line.index)), Sense::hover());
            response.on_hover_text_at_pointer(text);
        }
    }

    fn take_area(&mut self, width: f32) -> Rect {
        let area = Rect::from_x_y_ranges(self.x..=self.x + width, self.line.row.y_range());
        self.x = area.right() + GAP / 2.0;
        area
    }
}

/// Returns the start of `text`, in a form that is safe to show.
fn shorten(text: &str) -> String {
    printable(&text.chars().take(MAX_CHARACTERS).collect::<String>())
}
