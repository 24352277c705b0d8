//! Records edits in steps, and takes them back.

use super::buffer::Selection;

/// What kind of action an edit is part of. Consecutive edits of one kind are undone together, except for `Other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    Typing,
    Deleting,
    /// A drag of a number or in a colour picker.
    Dragging,
    Other,
}

pub struct Replacement {
    pub start: usize,
    pub removed: String,
    pub inserted: String,
}

/// What one press of Ctrl+Z takes back.
struct Step {
    replacements: Vec<Replacement>,
    selection_before: Selection,
    selection_after: Selection,
}

#[derive(Default)]
pub struct UndoStack {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The kind of the last step, while further edits may join it.
    open_kind: Option<EditKind>,
}

impl UndoStack {
    /// Records a replacement that has been made, with the selections before and after it.
    pub fn record(&mut self, replacement: Replacement, kind: EditKind, before: Selection, after: Selection) {
        self.undone.clear();
        match self.done.last_mut() {
            Some(step) if self.open_kind == Some(kind) && kind != EditKind::Other => {
                step.replacements.push(replacement);
                step.selection_after = after;
            }
            _ => self.done.push(Step {
                replacements: vec![replacement],
                selection_before: before,
                selection_after: after,
            }),
        }
        self.open_kind = Some(kind);
    }

    pub fn end_step(&mut self) {
        self.open_kind = None;
    }

    /// Takes the last step back in `text`. Returns the selection from before it, or None if there is no step.
    pub fn undo(&mut self, text: &mut String) -> Option<Selection> {
        self.end_step();
        let step = self.done.pop()?;
        for replacement in step.replacements.iter().rev() {
            let end = replacement.start + replacement.inserted.len();
            text.replace_range(replacement.start..end, &replacement.removed);
        }
        let selection = step.selection_before;
        self.undone.push(step);
        Some(selection)
    }

    /// Repeats the last step that was undone in `text`. Returns the selection from after it, or None if there is none.
    pub fn redo(&mut self, text: &mut String) -> Option<Selection> {
        self.end_step();
        let step = self.undone.pop()?;
        for replacement in &step.replacements {
            let end = replacement.start + replacement.removed.len();
            text.replace_range(replacement.start..end, &replacement.inserted);
        }
        let selection = step.selection_after;
        self.done.push(step);
        Some(selection)
    }
}
