//! Turns egui's keyboard events into the editor's actions. All of the editor's keys are listed here.

use egui::{Event, ImeEvent, Key, Modifiers};

use crate::viewer::editor::text::Motion;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// An action that changes the text.
    Edit(EditAction),
    Move {
        motion: Motion,
        extends_selection: bool,
    },
    SelectAll,
    Copy,
    /// Shows the text that an input method is composing. Empty text ends that.
    Compose(String),
    /// Builds the text without waiting for a pause in typing.
    Build,
    Complete,
    GoToDefinition,
    Escape,
    /// An action that also works while the focus is in one of the panel's text fields.
    Panel(PanelAction),
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditAction {
    Type(String),
    Paste(String),
    Cut,
    LineBreak,
    Backspace,
    Delete(Motion),
    Indent,
    Unindent,
    ToggleComment,
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PanelAction {
    Save,
    SaveAs,
    Find,
    Replace,
    ApplyFix,
    /// Makes the text this many points larger.
    ChangeTextSize(f32),
    ResetTextSize,
}

/// Returns the action that an event stands for. `page_lines` is how far Page Up and Page Down move.
pub fn action_for(event: &Event, page_lines: isize) -> Option<Action> {
    Some(match event {
        Event::Text(text) => Action::Edit(EditAction::Type(text.clone())),
        Event::Ime(ImeEvent::Commit(text)) if !text.is_empty() => Action::Edit(EditAction::Type(text.clone())),
        Event::Ime(ImeEvent::Preedit { text, .. }) => Action::Compose(text.clone()),
        Event::Paste(text) => Action::Edit(EditAction::Paste(text.clone())),
        Event::Cut => Action::Edit(EditAction::Cut),
        Event::Copy => Action::Copy,
        Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } => return action_for_key(*key, *modifiers, page_lines),
        _ => return None,
    })
}

fn action_for_key(key: Key, modifiers: Modifiers, page_lines: isize) -> Option<Action> {
    if let Some(motion) = motion_for(key, modifiers, page_lines) {
        let extends_selection = modifiers.shift;
        return Some(Action::Move {
            motion,
            extends_selection,
        });
    }
    let edit = match key {
        Key::Enter if modifiers.alt || modifiers.command => return Some(Action::Build),
        Key::Enter => EditAction::LineBreak,
        Key::Tab if modifiers.shift => EditAction::Unindent,
        Key::Tab if modifiers.is_none() => EditAction::Indent,
        Key::Backspace if is_by_word(modifiers) => EditAction::Delete(Motion::WordLeft),
        Key::Backspace => EditAction::Backspace,
        Key::Delete if is_by_word(modifiers) => EditAction::Delete(Motion::WordRight),
        Key::Delete => EditAction::Delete(Motion::Right),
        Key::Escape => return Some(Action::Escape),
        // On a Mac, Cmd+Space belongs to the system.
        Key::Space if modifiers.ctrl => return Some(Action::Complete),
        // Windows reports AltGr, which types characters, as Ctrl with Alt.
        _ if modifiers.command && !modifiers.alt => return shortcut_for(key, modifiers.shift),
        _ => return None,
    };
    Some(Action::Edit(edit))
}

/// Returns the action of a key that is pressed with Ctrl, or with Cmd on a Mac.
fn shortcut_for(key: Key, has_shift: bool) -> Option<Action> {
    Some(match key {
        Key::Z if has_shift => Action::Edit(EditAction::Redo),
        Key::Z => Action::Edit(EditAction::Undo),
        Key::Y => Action::Edit(EditAction::Redo),
        Key::Slash => Action::Edit(EditAction::ToggleComment),
        Key::A => Action::SelectAll,
        Key::D => Action::GoToDefinition,
        Key::S if has_shift => Action::Panel(PanelAction::SaveAs),
        Key::S => Action::Panel(PanelAction::Save),
        Key::F => Action::Panel(PanelAction::Find),
        Key::H => Action::Panel(PanelAction::Replace),
        Key::Period => Action::Panel(PanelAction::ApplyFix),
        Key::Plus | Key::Equals => Action::Panel(PanelAction::ChangeTextSize(1.0)),
        Key::Minus => Action::Panel(PanelAction::ChangeTextSize(-1.0)),
        Key::Num0 => Action::Panel(PanelAction::ResetTextSize),
        _ => return None,
    })
}

fn motion_for(key: Key, modifiers: Modifiers, page_lines: isize) -> Option<Motion> {
    Some(match key {
        Key::ArrowLeft if modifiers.mac_cmd => Motion::LineStart,
        Key::ArrowLeft if is_by_word(modifiers) => Motion::WordLeft,
        Key::ArrowLeft => Motion::Left,
        Key::ArrowRight if modifiers.mac_cmd => Motion::LineEnd,
        Key::ArrowRight if is_by_word(modifiers) => Motion::WordRight,
        Key::ArrowRight => Motion::Right,
        Key::ArrowUp if modifiers.mac_cmd => Motion::TextStart,
        Key::ArrowUp => Motion::Lines(-1),
        Key::ArrowDown if modifiers.mac_cmd => Motion::TextEnd,
        Key::ArrowDown => Motion::Lines(1),
        Key::PageUp => Motion::Lines(-page_lines),
        Key::PageDown => Motion::Lines(page_lines),
        Key::Home if modifiers.command => Motion::TextStart,
        Key::Home => Motion::LineStart,
        Key::End if modifiers.command => Motion::TextEnd,
        Key::End => Motion::LineEnd,
        _ => return None,
    })
}

/// Returns whether these modifiers make a key act on words. That is Option on a Mac, and Ctrl elsewhere.
fn is_by_word(modifiers: Modifiers) -> bool {
    modifiers.alt || modifiers.ctrl
}
