//! Shows the language server's features in the editor: completions, the signature of a call, and hover.

use std::sync::{Arc, Weak};

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Area, Color32, FontId, Frame, Id, Order, Rect, RichText, Role, Sense, Ui, vec2};

use super::keyboard::{Action, EditAction};
use crate::Project;
use crate::diagnostic::printable;
use crate::lsp::features::{CallInfo, Item, ItemKind, matches_fuzzily};
use crate::viewer::editor::Editor;
use crate::viewer::editor::text::{Buffer, Motion, Selection};
use crate::viewer::studio::widgets::{self, named};
use crate::viewer::theme::{self, ACCENT, SECONDARY_TEXT, SELECTION, TEXT};

const POPUP_WIDTH: f32 = 340.0;
const ROW_HEIGHT: f32 = 18.0;
const MAX_ROWS: usize = 8;
/// The height that is set aside for the description below the completions, and for the pop-up's frame.
const DESCRIPTION_HEIGHT: f32 = 96.0;
const FONT: FontId = FontId::monospace(12.0);
/// The characters after which completions appear by themselves, besides those of names.
const COMPLETION_TRIGGERS: [char; 4] = ['.', '#', '<', '/'];

#[derive(Default)]
pub struct Assist {
    wants_completions: bool,
    wants_signature: bool,
    /// The analysis and the caret that the completions and the signature were last computed for.
    computed_for: Option<(Weak<Project>, usize)>,
    completions: Option<CompletionList>,
    signature: Option<CallInfo>,
}

/// The names that fit at the caret. They are filtered by what has been typed, also while a newer analysis is loading.
struct CompletionList {
    /// The offset at which the typed part of the name starts.
    start: usize,
    items: Vec<Item>,
    /// The index of the highlighted item among those that match.
    selected: usize,
}

impl CompletionList {
    /// Returns the items that match the typed text, the best first. A name that is complete already needs none.
    fn matching(&self, buffer: &Buffer) -> Vec<&Item> {
        let Some(typed) = buffer.text().get(self.start..buffer.caret()) else {
            return Vec::new();
        };
        if self
            .items
            .iter()
            .any(|item| item.label == typed && item.include.is_none())
        {
            return Vec::new();
        }
        let mut items: Vec<_> = self
            .items
            .iter()
            .filter(|item| matches_fuzzily(&item.label, typed))
            .collect();
        items.sort_by_key(|item| {
            (
                !item.label.starts_with(typed),
                item.rank as u8,
                item.label.len(),
                &item.label,
            )
        });
        items
    }
}

impl Assist {
    pub fn request_completions(&mut self) {
        self.wants_completions = true;
        self.computed_for = None;
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    /// Lets the pop-ups react to a key. Returns true if that has used the key up.
    pub fn take_action(&mut self, action: &Action, editor: &mut Editor) -> bool {
        let match_count = match (&self.completions, editor.document()) {
            (Some(list), Some(document)) => list.matching(&document.buffer).len(),
            _ => 0,
        };
        match (action, &mut self.completions) {
            (Action::Edit(EditAction::LineBreak | EditAction::Indent), Some(list)) if match_count > 0 => {
                let selected = list.selected.min(match_count - 1);
                self.accept(selected, editor);
            }
            (
                Action::Move {
                    motion: Motion::Lines(distance),
                    extends_selection: false,
                },
                Some(list),
            ) if match_count > 0 => {
                list.selected = (list.selected as isize + distance).rem_euclid(match_count as isize) as usize;
            }
            (Action::Escape, _) if match_count > 0 || self.signature.is_some() => self.close(),
            _ => {
                let caret = editor.document().map_or(0, |document| document.buffer.caret());
                self.follow_action(action, caret);
                return false;
            }
        }
        true
    }

    /// Opens or closes the pop-ups for an action that is about to reach the text.
    fn follow_action(&mut self, action: &Action, caret: usize) {
        match action {
            Action::Edit(EditAction::Type(text)) => {
                let continues_name = text
                    .chars()
                    .all(|character| character.is_ascii_alphanumeric() || character == '_');
                if !continues_name {
                    self.completions = None;
                }
                self.wants_completions = continues_name || text.ends_with(COMPLETION_TRIGGERS);
                self.wants_signature |= text.ends_with(['(', ',']);
            }
            Action::Edit(EditAction::Backspace)
                if self.completions.as_ref().is_some_and(|list| caret > list.start + 1) => {}
            Action::Edit(EditAction::Backspace)
            | Action::Move {
                motion: Motion::Left | Motion::Right,
                ..
            } => {
                self.wants_completions = false;
                self.completions = None;
            }
            Action::Compose(_) | Action::Complete => {}
            _ => self.close(),
        }
        if let Some(list) = &mut self.completions {
            list.selected = 0;
        }
    }

    /// Replaces the typed part of the name with the matching item at `index`, and adds the `#include` that it needs.
    fn accept(&mut self, index: usize, editor: &mut Editor) {
        self.wants_completions = false;
        let (Some(list), Some(buffer)) = (self.completions.take(), editor.buffer_to_edit()) else {
            return;
        };
        let Some(item) = list.matching(buffer).get(index).copied() else {
            return;
        };
        let mut edits = vec![(list.start..buffer.caret(), item.label.clone())];
        if let Some(include) = &item.include {
            edits.push((include.offset..include.offset, include.text.clone()));
        }
        buffer.select(Selection::at(buffer.caret()));
        buffer.apply(&edits);
    }

    /// Computes the completions and the signature that are wanted, once the newest text has been analysed.
    pub fn update(&mut self, editor: &Editor) {
        if !self.wants_completions && !self.wants_signature {
            return;
        }
        let (Some(view), Some(analysis), Some(document)) = (editor.features(), editor.analysis(), editor.document())
        else {
            return;
        };
        let caret = document.buffer.caret();
        if let Some((last_analysis, last_caret)) = &self.computed_for
            && last_analysis.as_ptr() == Arc::as_ptr(analysis)
            && *last_caret == caret
        {
            return;
        }
        self.computed_for = Some((Arc::downgrade(analysis), caret));
        if self.wants_signature {
            self.signature = view.call_around(caret);
            self.wants_signature = self.signature.is_some();
        }
        if self.wants_completions {
            let mut completions = view.completions(caret);
            // A `<` or a `/` starts a completion only in a path, and otherwise is an operator.
            if view.text[..caret].ends_with(['<', '/']) {
                completions
                    .items
                    .retain(|item| matches!(item.kind, ItemKind::File | ItemKind::Module));
            }
            self.completions = Some(CompletionList {
                start: completions.replaced.start,
                items: completions.items,
                selected: self.completions.as_ref().map_or(0, |list| list.selected),
            });
        }
    }

    /// Shows the pop-ups beside `caret`, which is the caret's rectangle on the screen. They stay inside `bounds`.
    pub fn show(&mut self, ui: &Ui, editor: &mut Editor, caret: Rect, bounds: Rect) {
        let items = match (&self.completions, editor.document()) {
            (Some(list), Some(document)) => list.matching(&document.buffer),
            _ => Vec::new(),
        };
        let room_below = bounds.bottom() - caret.bottom();
        let room_above = caret.top() - bounds.top();
        let full_height = items.len().min(MAX_ROWS) as f32 * ROW_HEIGHT + DESCRIPTION_HEIGHT;
        let is_list_above = !items.is_empty() && room_below < full_height && room_below < room_above;
        if let Some(call) = &self.signature
            && !is_list_above
        {
            popup(ui, "signature", caret, Align2::LEFT_BOTTOM, bounds, |ui| {
                show_signature(ui, call)
            });
        }
        let (Some(list), Some(last_index)) = (&self.completions, items.len().checked_sub(1)) else {
            return;
        };
        let (pivot, room) = if is_list_above {
            (Align2::LEFT_BOTTOM, room_above)
        } else {
            (Align2::LEFT_TOP, room_below)
        };
        let row_count = (((room - DESCRIPTION_HEIGHT) / ROW_HEIGHT) as usize).clamp(1, MAX_ROWS);
        let clicked = popup(ui, "completions", caret, pivot, bounds, |ui| {
            show_items(ui, &items, list.selected.min(last_index), row_count)
        });
        if let Some(index) = clicked {
            self.accept(index, editor);
            ui.ctx().request_repaint();
        }
    }
}

/// Shows a box below the caret if `pivot` is its top corner, and otherwise above it.
fn popup<T>(ui: &Ui, id: &str, caret: Rect, pivot: Align2, bounds: Rect, add_contents: impl FnOnce(&mut Ui) -> T) -> T {
    let position = if pivot == Align2::LEFT_TOP {
        caret.left_bottom()
    } else {
        caret.left_top()
    };
    let area = Area::new(Id::unique(id)).order(Order::Foreground);
    let area = area.pivot(pivot).fixed_pos(position).constrain_to(bounds);
    let shown = area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width(POPUP_WIDTH.min(bounds.width() - 16.0));
            add_contents(ui)
        })
    });
    shown.inner.inner
}

/// Shows `row_count` items, among them the selected one, and then its description. Returns the index of a clicked item.
fn show_items(ui: &mut Ui, items: &[&Item], selected: usize, row_count: usize) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let first = (selected + 1).saturating_sub(row_count);
    let mut clicked = None;
    for (index, item) in items.iter().enumerate().skip(first).take(row_count) {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let painter = ui.painter_at(area);
        if index == selected || response.hovered() {
            painter.rect_filled(area, 2, if index == selected { SELECTION } else { theme::CONTROL });
        }
        let label = printable(&item.label);
        painter.text(
            area.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            &label,
            FONT,
            color_of(item.kind),
        );
        if named(response, Role::Button, &format!("Complete {label}")).clicked() {
            clicked = Some(index);
        }
    }
    ui.spacing_mut().item_spacing.y = 4.0;
    let item = items[selected];
    if !item.detail.is_empty() {
        ui.separator();
        describe(ui, item);
    }
    clicked
}

/// Shows the declaration of a name, and its documentation.
pub fn describe(ui: &mut Ui, item: &Item) {
    ui.label(RichText::new(printable(&item.detail)).color(TEXT));
    show_summary(ui, &item.summary);
}

fn show_summary(ui: &mut Ui, summary: &str) {
    /// A comment above a declaration can be of any length.
    const MAX_CHARACTERS: usize = 400;
    if !summary.is_empty() {
        let shortened: String = summary.chars().take(MAX_CHARACTERS).collect();
        widgets::note(ui, &printable(&shortened.replace('\n', " ")));
    }
}

/// Shows the overload that fits the arguments so far, with the current argument highlighted.
fn show_signature(ui: &mut Ui, call: &CallInfo) {
    let overload = &call.overloads[call.active_overload];
    let mut job = LayoutJob::default();
    let mut append = |text: &str, color| job.append(&printable(text), 0.0, TextFormat::simple(FONT, color));
    let mut rest = overload.label.as_str();
    for (index, parameter) in overload.parameters.iter().enumerate() {
        let Some((before, after)) = rest.split_once(parameter.as_str()) else {
            break;
        };
        append(before, TEXT);
        append(parameter, if index == call.active_argument { ACCENT } else { TEXT });
        rest = after;
    }
    append(rest, TEXT);
    ui.label(job);
    show_summary(ui, &call.summary);
}

fn color_of(kind: ItemKind) -> Color32 {
    match kind {
        ItemKind::Function => theme::FUNCTION,
        ItemKind::Type => theme::TYPE,
        ItemKind::Keyword => theme::KEYWORD,
        ItemKind::Constant => theme::NUMBER,
        ItemKind::Variable | ItemKind::Field => TEXT,
        ItemKind::Module | ItemKind::File => SECONDARY_TEXT,
    }
}
