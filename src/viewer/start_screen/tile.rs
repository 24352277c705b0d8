//! Draws one tile of the start screen, and the headings between the tiles.

use egui::epaint::RectShape;
use egui::text::LayoutJob;
use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2,
    WidgetInfo, pos2, vec2,
};

use super::catalog::SectionKind;
use super::entry::Entry;
use super::grid::{Cell, Heading};
use super::text::{Elide, fit};
use super::thumbnails::Preview;
use crate::viewer::theme::{ACCENT, CONTROL, ERROR, LINE, PANEL, SECONDARY_TEXT, TEXT};

/// The space between a tile's edge and its contents.
pub const PADDING: f32 = 6.0;
const CAPTION_HEIGHT: f32 = 35.0;
const FOLDER_HEIGHT: f32 = 28.0;
const HEADING_SIZE: f32 = 13.0;
const TITLE_SIZE: f32 = 12.0;
const DETAIL_SIZE: f32 = 11.0;
const DETAIL_LINE_HEIGHT: f32 = 14.0;
const CORNER_RADIUS: u8 = 4;

/// Returns the height of a tile of this width.
pub fn height(kind: SectionKind, width: f32) -> f32 {
    if kind == SectionKind::GoTo {
        FOLDER_HEIGHT
    } else {
        picture_size(width).y + CAPTION_HEIGHT + 2.0 * PADDING
    }
}

fn picture_size(tile_width: f32) -> Vec2 {
    let width = (tile_width - 2.0 * PADDING).max(1.0);
    vec2(width, (width * 9.0 / 16.0).round())
}

/// Draws the tile of `cell`, in content whose top left corner is at `origin`. A folder has no `preview`.
pub fn show(ui: &Ui, origin: Pos2, cell: &Cell, preview: Option<Preview>, is_selected: bool) -> Response {
    let entry = cell.entry;
    let area = cell.area.translate(origin.to_vec2());
    let id = ui
        .scope_id()
        .with((cell.kind.heading(), &entry.description, &entry.title));
    let response = ui.interact(area, id, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, cell.kind.name_of(entry)));

    let painter = ui.painter().with_clip_rect(area);
    if is_selected || response.hovered() {
        painter.rect_filled(area, CORNER_RADIUS + 3, CONTROL);
    }
    if is_selected {
        painter.rect_stroke(area, CORNER_RADIUS + 3, Stroke::new(1.5, ACCENT), StrokeKind::Inside);
    }
    let contents = area.shrink(PADDING);
    match &preview {
        Some(preview) => {
            let picture = Rect::from_min_size(contents.min, picture_size(area.width()));
            paint_preview(&painter, picture, preview);
            paint_caption(&painter, contents.with_min_y(picture.bottom() + PADDING), entry);
        }
        None => paint_folder(&painter, contents, entry),
    }

    response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| {
        ui.set_max_width(ui.spacing().tooltip_width);
        ui.label(&entry.title);
        ui.colored_label(SECONDARY_TEXT, &entry.description);
        if let Some(Preview::Failed(reason)) = preview {
            ui.colored_label(ERROR, reason);
        }
    })
}

fn paint_preview(painter: &Painter, area: Rect, preview: &Preview) {
    match *preview {
        Preview::Texture(texture) => {
            let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.add(RectShape::filled(area, CORNER_RADIUS, Color32::WHITE).with_texture(texture, whole_texture));
        }
        Preview::Loading => {
            painter.rect_stroke(area, CORNER_RADIUS, Stroke::new(1.0, LINE), StrokeKind::Inside);
            for offset in [-9.0, 0.0, 9.0] {
                painter.circle_filled(area.center() + vec2(offset, 0.0), 2.0, LINE);
            }
        }
        Preview::Failed(reason) => {
            painter.rect_filled(area, CORNER_RADIUS, PANEL);
            paint_failure(painter, area.shrink(PADDING + 2.0), reason);
        }
    }
}

/// Paints as much of `reason` as fits into `area`. The tooltip has all of it.
fn paint_failure(painter: &Painter, area: Rect, reason: &str) {
    let font = FontId::monospace(DETAIL_SIZE);
    painter.text(area.min, Align2::LEFT_TOP, "No preview", font.clone(), ERROR);
    let area = area.with_min_y(area.top() + DETAIL_LINE_HEIGHT + 2.0);
    let mut job = LayoutJob::simple(reason.to_owned(), font, SECONDARY_TEXT, area.width());
    job.wrap.max_rows = (area.height() / DETAIL_LINE_HEIGHT) as usize;
    job.wrap.overflow_character = Some('»');
    painter.galley(area.min, painter.layout_job(job), SECONDARY_TEXT);
}

fn paint_caption(painter: &Painter, area: Rect, entry: &Entry) {
    let title = fit(&entry.title, area.width(), TITLE_SIZE, Elide::End);
    painter.text(area.min, Align2::LEFT_TOP, title, FontId::monospace(TITLE_SIZE), TEXT);
    let detail = fit(entry.detail.text(), area.width(), DETAIL_SIZE, entry.detail.elision());
    let font = FontId::monospace(DETAIL_SIZE);
    painter.text(area.left_bottom(), Align2::LEFT_BOTTOM, detail, font, SECONDARY_TEXT);
}

/// Paints a folder icon and the folder's name.
fn paint_folder(painter: &Painter, area: Rect, entry: &Entry) {
    let icon = Rect::from_min_size(area.left_center() + vec2(3.0, -4.0), vec2(14.0, 10.0));
    let tab = Rect::from_min_size(icon.min - vec2(0.0, 2.0), vec2(6.0, 4.0));
    painter.rect_filled(tab, 1, SECONDARY_TEXT);
    painter.rect_filled(icon, 1, SECONDARY_TEXT);
    let area = area.with_min_x(icon.right() + 7.0);
    let name = fit(&entry.title, area.width(), TITLE_SIZE, Elide::End);
    let font = FontId::monospace(TITLE_SIZE);
    painter.text(area.left_center(), Align2::LEFT_CENTER, name, font, TEXT);
}

/// Draws a section's heading with its caption, and its placeholder if it is empty.
pub fn show_heading(ui: &Ui, origin: Pos2, heading: &Heading) {
    let section = heading.section;
    let to_screen = |area: Rect| area.translate(origin.to_vec2()).shrink2(vec2(PADDING, 0.0));
    let area = to_screen(heading.area);
    let line = area.with_min_y(area.top() + 10.0).with_max_y(area.bottom() - 4.0);
    let title = section.kind.heading();
    let font = FontId::monospace(HEADING_SIZE);
    let title_area = ui
        .painter()
        .text(line.left_center(), Align2::LEFT_CENTER, title, font, TEXT);
    add_label(ui, title_area, (title, "heading"), title);

    let elide = match section.kind {
        SectionKind::Folder => Elide::Start,
        _ => Elide::End,
    };
    // The smaller text moves down to share the baseline of the title.
    let caption_area = line.with_min_x(title_area.right() + 12.0).translate(vec2(0.0, 1.0));
    show_faint_line(ui, caption_area, (title, "caption"), &section.caption, elide);
    if let Some(area) = heading.placeholder_area {
        let placeholder = &section.placeholder;
        show_faint_line(ui, to_screen(area), (title, "placeholder"), placeholder, Elide::End);
    }
}

/// Draws secondary text on one line. If it has to be shortened, a tooltip has all of it.
fn show_faint_line(ui: &Ui, area: Rect, id: (&str, &str), text: &str, elide: Elide) {
    if text.is_empty() {
        return;
    }
    let shown = fit(text, area.width(), DETAIL_SIZE, elide);
    let font = FontId::monospace(DETAIL_SIZE);
    let painter = ui.painter();
    let text_area = painter.text(area.left_center(), Align2::LEFT_CENTER, &shown, font, SECONDARY_TEXT);
    let response = add_label(ui, text_area, id, text);
    if shown != text {
        response.on_hover_text(text);
    }
}

/// Makes painted text known to screen readers.
fn add_label(ui: &Ui, area: Rect, id: (&str, &str), text: &str) -> Response {
    let response = ui.interact(area, ui.scope_id().with(id), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    response
}
