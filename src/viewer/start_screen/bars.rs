//! The bars above and below the tiles: the search field, the buttons and the tabs, and the status line.

use egui::{Align, Button, Color32, Frame, Id, Label, Layout, Margin, Panel, RichText, Stroke, TextEdit, Ui, vec2};

use super::browser::Choice;
use super::catalog::Page;
use super::file_dialog::DialogKind;
use super::text::{COMMAND_KEY, Elide, fit};
use super::{grid, tile};
use crate::viewer::theme::{ACCENT, ERROR, INSET, LINE, PANEL, SECONDARY_TEXT, TEXT};

const CONTROL_HEIGHT: f32 = 26.0;
/// The margin that lines the bars' contents up with the thumbnails.
const SIDE_MARGIN: i8 = (grid::MARGIN + tile::PADDING) as i8;
/// The width of a bar below which the search field gets a line of its own.
const MIN_WIDTH_FOR_ONE_LINE: f32 = 480.0;
/// The width of a bar below which the hint about the keys is left out.
const MIN_WIDTH_FOR_HINT: f32 = 860.0;
const KEY_HINT: &str = "Arrows select · Enter opens · Tab changes page · Esc closes";
const MAX_SEARCH_LENGTH: usize = 200;
const STATUS_SIZE: f32 = 11.0;

pub fn search_id() -> Id {
    Id::unique("start screen search")
}

/// Shows the top bar, which edits `search` and `page`. Returns the choice of a button that was clicked.
pub fn show_top_bar(ui: &mut Ui, search: &mut String, page: &mut Page) -> Option<Choice> {
    let margin = Margin {
        left: SIDE_MARGIN,
        right: SIDE_MARGIN,
        top: 10,
        bottom: 0,
    };
    let frame = Frame::new().fill(PANEL).inner_margin(margin);
    let panel = Panel::top("start screen top").resizable(false).frame(frame);
    let shown = panel.show(ui, |ui| {
        ui.spacing_mut().button_padding = vec2(10.0, 4.0);
        ui.spacing_mut().interact_size.y = CONTROL_HEIGHT;
        let width = ui.available_width();
        let choice = if width < MIN_WIDTH_FOR_ONE_LINE {
            show_search(ui, search);
            ui.horizontal_wrapped(|ui| show_buttons(ui, buttons())).inner
        } else {
            let layout = Layout::right_to_left(Align::Center);
            let line = ui.allocate_ui_with_layout(vec2(width, CONTROL_HEIGHT), layout, |ui| {
                let choice = show_buttons(ui, buttons().into_iter().rev());
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| show_search(ui, search));
                choice
            });
            line.inner
        };
        ui.horizontal_wrapped(|ui| {
            show_tabs(ui, page);
            if width >= MIN_WIDTH_FOR_HINT {
                let hint = RichText::new(KEY_HINT).small().color(SECONDARY_TEXT);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(hint));
            }
        });
        choice
    });
    shown.inner
}

fn show_search(ui: &mut Ui, search: &mut String) {
    // The field always has the focus, so that typing searches wherever the user has clicked.
    ui.memory_mut(|memory| memory.request_focus(search_id()));
    // A blinking cursor would redraw the whole window twice a second.
    ui.visuals_mut().text_cursor.blink = false;
    let frame = Frame::new()
        .fill(INSET)
        .stroke(Stroke::new(1.0, LINE))
        .corner_radius(3)
        .inner_margin(Margin::symmetric(8, 5));
    let field = TextEdit::singleline(search)
        .id(search_id())
        .hint_text("Type to search")
        .char_limit(MAX_SEARCH_LENGTH)
        .frame(frame)
        .desired_width(f32::INFINITY);
    ui.add(field)
        .accessible_name("Search")
        .on_hover_text("Shows only the shaders whose name or description has all of these words");
}

struct BarButton {
    label: &'static str,
    tooltip: String,
    choice: Choice,
}

fn buttons() -> [BarButton; 3] {
    [
        BarButton {
            label: "Open file...",
            tooltip: format!("Choose a shader in the system's file dialog ({COMMAND_KEY}+Shift+O)"),
            choice: Choice::Dialog(DialogKind::File),
        },
        BarButton {
            label: "Choose folder...",
            tooltip: format!("Choose the folder to list in the system's file dialog ({COMMAND_KEY}+D)"),
            choice: Choice::Dialog(DialogKind::Folder),
        },
        BarButton {
            label: "Close",
            tooltip: "Go back to the shader that is playing (Esc)".into(),
            choice: Choice::Close,
        },
    ]
}

fn show_buttons(ui: &mut Ui, buttons: impl IntoIterator<Item = BarButton>) -> Option<Choice> {
    let mut choice = None;
    for button in buttons {
        if ui.button(button.label).on_hover_text(button.tooltip).clicked() {
            choice = Some(button.choice);
        }
    }
    choice
}

fn show_tabs(ui: &mut Ui, current: &mut Page) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for page in Page::IN_ORDER {
        let (label, tooltip) = match page {
            Page::All => ("All", "Recent files, the folder, the gallery and the tutorial"),
            Page::Recent => ("Recent", "The shaders that you have opened, newest first"),
            Page::Folder => ("Folder", "The shaders in one folder, and the way to other folders"),
            Page::Gallery => ("Gallery", "The built-in example scenes"),
            Page::Tutorial => ("Tutorial", "The shader of each step of the tutorial"),
            Page::New => ("New", "Start a shader from a starter"),
        };
        let is_current = page == *current;
        let text = RichText::new(label).color(if is_current { TEXT } else { SECONDARY_TEXT });
        let button = Button::new(text).frame_when_inactive(false);
        let response = ui
            .add(button)
            .on_hover_text(format!("{tooltip}. Tab goes to the next page."));
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Tab, true, is_current, label));
        if is_current {
            let underline = response.rect.with_min_y(response.rect.bottom() - 2.0);
            ui.painter().rect_filled(underline, 0, ACCENT);
        }
        if response.clicked() {
            *current = page;
        }
    }
}

/// What the bottom bar says.
pub enum Status<'a> {
    /// The description of the selected tile.
    Description(&'a str),
    /// The reason why the selected tile has no thumbnail.
    NoPreview(&'a str),
    /// The reason why something that the user asked for has failed. It is never shortened.
    Error(&'a str),
}

pub fn show_bottom_bar(ui: &mut Ui, status: Status) {
    let margin = Margin::symmetric(SIDE_MARGIN, 6);
    let frame = Frame::new().fill(PANEL).inner_margin(margin);
    let panel = Panel::bottom("start screen bottom").resizable(false).frame(frame);
    panel.show(ui, |ui| match status {
        Status::Description(text) => show_status_line(ui, text, SECONDARY_TEXT),
        Status::NoPreview(reason) => show_status_line(ui, &format!("No preview: {reason}"), ERROR),
        Status::Error(message) => drop(ui.add(Label::new(RichText::new(message).small().color(ERROR)).wrap())),
    });
}

/// Shows `text` on one line. If it has to be shortened, a tooltip has all of it.
fn show_status_line(ui: &mut Ui, text: &str, color: Color32) {
    let shown = fit(text, ui.available_width(), STATUS_SIZE, Elide::End);
    let label = Label::new(RichText::new(&shown).size(STATUS_SIZE).color(color)).extend();
    let response = ui.add(label);
    if shown != text {
        response.accessible_name(text).on_hover_text(text);
    }
}
