//! The small widgets and pieces of text that several panels are made of.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Button, Color32, FontId, Label, Layout, Painter, Panel, Rect, Response, RichText, Role, Sense,
    TextStyle, TextWrapMode, Ui, WidgetText, vec2,
};

use crate::diagnostic::{Error, printable};
use crate::viewer::theme::{ACCENT, CONTROL, ERROR, HEAT, INSET, SECONDARY_TEXT, SELECTION, TEXT};

const SEGMENT_GAP: f32 = 2.0;
const LIST_ENTRY_HEIGHT: f32 = 34.0;

/// One button of a row that [`segments`] shows.
pub struct Segment<T> {
    value: T,
    label: &'static str,
    tooltip: &'static str,
}

impl<T> Segment<T> {
    pub const fn new(value: T, label: &'static str, tooltip: &'static str) -> Self {
        Self { value, label, tooltip }
    }

    /// Returns the width that the button's label needs, relative to the others in its row.
    fn weight(&self) -> f32 {
        self.label.len() as f32 + 1.0
    }
}

/// Shows a row of buttons across the panel, which are equally wide if every label fits that way. A click on one makes
/// its value the selected one.
pub fn segments<T: PartialEq + Clone>(ui: &mut Ui, selected: &mut T, choices: &[Segment<T>]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = SEGMENT_GAP;
        ui.spacing_mut().button_padding.x = 0.0;
        let row_width = ui.available_width() + SEGMENT_GAP;
        let total_weight: f32 = choices.iter().map(Segment::weight).sum();
        let equal_width = row_width / choices.len() as f32;
        let fits = |choice: &Segment<T>| text_width(ui, &choice.label.into()) + 3.0 * SEGMENT_GAP <= equal_width;
        let has_equal_widths = choices.iter().all(fits);
        for choice in choices {
            let width = if has_equal_widths {
                equal_width
            } else {
                row_width * choice.weight() / total_weight
            };
            let size = vec2(width - SEGMENT_GAP, ui.spacing().interact_size.y);
            let button = Button::new(choice.label).selected(choice.value == *selected);
            if ui.add_sized(size, button).on_hover_text(choice.tooltip).clicked() {
                *selected = choice.value.clone();
            }
        }
    });
}

/// Shows a line with `label` on the left, and with what `add_right` adds going leftwards from the right edge. A label
/// that does not fit wraps. Returns the label's response.
pub fn row<T>(ui: &mut Ui, label: RichText, add_right: impl FnOnce(&mut Ui) -> T) -> Response {
    right_to_left(ui, |ui| {
        add_right(ui);
        let layout = if text_width(ui, &label) <= ui.available_width() {
            Layout::left_to_right(Align::Center)
        } else {
            Layout::top_down(Align::Min)
        };
        let label = Label::new(label).wrap().sense(Sense::click());
        ui.with_layout(layout, |ui| ui.add(label)).inner
    })
}

/// Returns the width that `text` has on one line, in points.
pub fn text_width(ui: &Ui, text: &RichText) -> f32 {
    let text = WidgetText::from(text.clone());
    text.into_galley(ui, Some(TextWrapMode::Extend), f32::INFINITY, TextStyle::Body)
        .size()
        .x
}

/// Shows a line that is filled leftwards from the right edge.
pub fn right_to_left<T>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let layout = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(size, layout, add_contents).inner
}

/// Shows a strip at the bottom of a tool's panel. Call it before the contents that fill the rest.
pub fn footer(ui: &mut Ui, id: &'static str, add_contents: impl FnOnce(&mut Ui)) {
    let margin = egui::Margin {
        top: 6,
        ..Default::default()
    };
    let frame = egui::Frame::new().inner_margin(margin);
    Panel::bottom(id).resizable(false).frame(frame).show(ui, add_contents);
}

/// Gives an accessibility name to a widget that shows no label.
pub fn named(response: Response, role: Role, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(role, true, name));
    response
}

/// A clickable entry of a list across the panel.
pub struct ListEntry<'a> {
    pub title: &'a str,
    /// The text to the right of the title.
    pub figure: &'a str,
    /// The text below the title.
    pub detail: &'a str,
    /// The length of the bar along the bottom edge, as a fraction of the entry's width.
    pub bar_fraction: f32,
    pub is_selected: bool,
    /// What a click does. The tooltip says that after the whole title and detail, which the entry may have to shorten.
    pub action: &'a str,
}

impl ListEntry<'_> {
    pub fn show(&self, ui: &mut Ui) -> Response {
        let size = vec2(ui.available_width(), LIST_ENTRY_HEIGHT);
        let (area, response) = ui.allocate_exact_size(size, Sense::click());
        let painter = ui.painter_at(area);
        let fill = if self.is_selected {
            SELECTION
        } else if response.hovered() {
            CONTROL
        } else {
            INSET
        };
        painter.rect_filled(area, 3, fill);
        let bar_end = area.left() + self.bar_fraction * area.width();
        painter.rect_filled(area.with_min_y(area.bottom() - 2.0).with_max_x(bar_end), 0, HEAT);

        let inner = area.shrink2(vec2(6.0, 3.0));
        let font = FontId::monospace(12.0);
        let figure_area = painter.text(inner.right_top(), Align2::RIGHT_TOP, self.figure, font.clone(), ACCENT);

        let title_area = inner.with_max_x(figure_area.left() - 6.0);
        paint_elided(&painter, title_area, Align2::LEFT_TOP, self.title, font, TEXT);
        let detail_font = FontId::monospace(11.0);
        paint_elided(
            &painter,
            inner,
            Align2::LEFT_BOTTOM,
            self.detail,
            detail_font,
            SECONDARY_TEXT,
        );

        let response = named(response, Role::Button, &format!("{}, {}", self.title, self.detail));
        response.on_hover_ui(|ui| {
            ui.label(printable(self.title));
            ui.label(faint(self.detail));
            ui.label(self.action);
        })
    }
}

/// Paints one line of text in a corner of `area`. Text that is too wide ends in an ellipsis.
fn paint_elided(painter: &Painter, area: Rect, corner: Align2, text: &str, font: FontId, color: Color32) {
    let mut job = LayoutJob::simple_singleline(printable(text), font, color);
    job.wrap = TextWrapping::truncate_at_width(area.width());
    let galley = painter.layout_job(job);
    let position = corner.align_size_within_rect(galley.size(), area).min;
    painter.galley(position, galley, color);
}

/// Returns text in the colour of labels and other secondary text.
pub fn faint(text: impl AsRef<str>) -> RichText {
    RichText::new(printable(text.as_ref())).color(SECONDARY_TEXT)
}

/// Shows a paragraph of help in small print.
pub fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).color(SECONDARY_TEXT).small()).wrap());
}

/// Shows the heading of a group of widgets.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    note(ui, text);
}

/// Shows an error's messages and hints in small print.
pub fn error(ui: &mut Ui, error: &Error) {
    for diagnostic in error.diagnostics() {
        for line in std::iter::once(&diagnostic.message).chain(&diagnostic.hints) {
            ui.add(Label::new(RichText::new(printable(line)).color(ERROR).small()).wrap());
        }
    }
}

/// Returns the last component of a source's name.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches('>')
}

/// Returns the shortest text that parses back to the same float.
pub fn exact_number(value: f32) -> String {
    let is_plain = value == 0.0 || (1e-4..1e7).contains(&value.abs());
    if is_plain || !value.is_finite() {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
