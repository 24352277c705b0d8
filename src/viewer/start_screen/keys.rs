//! The keys that operate the start screen. All others go to its search field.

use egui::{Context, Event, Key, Modifiers};

use super::file_dialog::DialogKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Navigation {
    /// Moves the selection this many tiles in reading order.
    Tiles(isize),
    /// Moves the selection this many rows down.
    Rows(isize),
    /// Moves the selection this many window heights down.
    Screens(isize),
    /// Goes this many tabs to the right.
    Pages(isize),
    Choose,
    Dialog(DialogKind),
    Close,
}

impl Navigation {
    /// Returns whether the key's effect depends on which tiles there are.
    pub fn needs_tiles(self) -> bool {
        matches!(self, Self::Tiles(_) | Self::Rows(_) | Self::Screens(_) | Self::Choose)
    }
}

/// Removes the start screen's keys from this frame's input, and returns them in the order that they were pressed.
pub fn take_navigation(context: &Context) -> Vec<Navigation> {
    let mut taken = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let navigation = navigation_for(event);
            taken.extend(navigation);
            navigation.is_none()
        });
    });
    // egui has seen Tab and the arrows already, and would move the focus out of the search field.
    context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    taken
}

fn navigation_for(event: &Event) -> Option<Navigation> {
    let &Event::Key {
        key,
        pressed: true,
        modifiers,
        ..
    } = event
    else {
        return None;
    };
    Some(match key {
        Key::Tab if modifiers.shift => Navigation::Pages(-1),
        Key::Tab => Navigation::Pages(1),
        Key::Enter => Navigation::Choose,
        Key::Escape => Navigation::Close,
        Key::O if modifiers.matches_exact(Modifiers::COMMAND | Modifiers::SHIFT) => {
            Navigation::Dialog(DialogKind::File)
        }
        Key::D if modifiers.matches_exact(Modifiers::COMMAND) => Navigation::Dialog(DialogKind::Folder),
        // With a modifier, the arrows move the search field's cursor.
        _ if modifiers.any() => return None,
        Key::ArrowLeft => Navigation::Tiles(-1),
        Key::ArrowRight => Navigation::Tiles(1),
        Key::ArrowUp => Navigation::Rows(-1),
        Key::ArrowDown => Navigation::Rows(1),
        Key::PageUp => Navigation::Screens(-1),
        Key::PageDown => Navigation::Screens(1),
        _ => return None,
    })
}
