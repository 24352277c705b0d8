//! What the mouse does in the code: it places the caret, selects, drags numbers, and asks about names.

use std::time::Instant;

use egui::{CursorIcon, Response};

use super::code_view::PointedText;
use super::number_drag::NumberDrag;
use super::{SourceTool, assist};
use crate::viewer::editor::Editor;
use crate::viewer::editor::text::Selection;
use crate::viewer::open_shader::OpenShader;

/// How many points the pointer has to move before a press on a number becomes a drag.
const DRAG_THRESHOLD: f32 = 3.0;

/// What the held mouse button is doing.
#[derive(Default)]
pub enum Gesture {
    #[default]
    None,
    Selecting,
    /// The button went down on a number, and the pointer has hardly moved since.
    PressingNumber(Box<NumberDrag>),
    DraggingNumber(Box<NumberDrag>),
}

impl SourceTool {
    /// Handles the mouse. `response` is that of the code's area, and `pointed` is None if the pointer is elsewhere.
    pub(super) fn handle_pointer(
        &mut self,
        response: &Response,
        pointed: Option<PointedText>,
        editor: &mut Editor,
        shader: &OpenShader,
        now: Instant,
    ) {
        let context = &response.ctx;
        let revision_and_selection = |editor: &Editor| {
            let buffer = &editor.document()?.buffer;
            Some((buffer.revision(), buffer.selection()))
        };
        let before = revision_and_selection(editor);
        if let Some(pointed) = pointed {
            if context.input(|input| input.pointer.primary_pressed()) {
                self.press(response, pointed, editor, shader);
            } else {
                self.continue_gesture(response, pointed, editor);
                self.show_pointer_feedback(response, pointed, editor);
            }
        }
        if !context.input(|input| input.pointer.primary_down()) {
            self.end_gesture(editor, now);
        }
        // The code was drawn before the pointer was handled.
        if revision_and_selection(editor) != before {
            context.request_repaint();
        }
    }

    fn press(&mut self, response: &Response, pointed: PointedText, editor: &mut Editor, shader: &OpenShader) {
        self.has_focus = true;
        self.takes_focus = true;
        self.assist.close();
        let modifiers = response.ctx.input(|input| input.modifiers);
        if modifiers.command {
            editor.go_to_definition(pointed.offset);
            return self.view.center_caret();
        }
        let Some(buffer) = editor.document_mut().map(|document| &mut document.buffer) else {
            return;
        };
        let mut selection = Selection::at(pointed.offset);
        if modifiers.shift {
            selection.anchor = buffer.selection().anchor;
        }
        buffer.select(selection);
        self.gesture = Gesture::Selecting;

        if let (Some(built), Some(start), false) = (&self.built, pointed.number_start, modifiers.shift) {
            let numbers = built.numbers_in(buffer, buffer.line_at(start));
            if let Some((_, number)) = numbers.iter().find(|(range, _)| range.start == start) {
                let value = shader.parameters().value(&number.parameter);
                self.gesture =
                    Gesture::PressingNumber(Box::new(NumberDrag::new(&built.project, number, value, buffer)));
            }
        }
    }

    fn continue_gesture(&mut self, response: &Response, pointed: PointedText, editor: &mut Editor) {
        let moved = response
            .ctx
            .input(|input| Some(input.pointer.latest_pos()? - input.pointer.press_origin()?));
        self.gesture = match (std::mem::take(&mut self.gesture), moved) {
            (Gesture::PressingNumber(drag), Some(moved)) if moved.x.abs() > DRAG_THRESHOLD => {
                Gesture::DraggingNumber(drag)
            }
            (Gesture::PressingNumber(_), Some(moved)) if moved.y.abs() > 2.0 * DRAG_THRESHOLD => Gesture::Selecting,
            (gesture, _) => gesture,
        };
        if let Gesture::DraggingNumber(drag) = &mut self.gesture {
            if let Some(moved) = moved {
                drag.move_to(moved.x, editor);
            }
            return;
        }
        let Some(buffer) = editor.document_mut().map(|document| &mut document.buffer) else {
            return;
        };
        if response.triple_clicked() {
            buffer.select(Selection::of(buffer.selected_lines_range()));
        } else if response.double_clicked() {
            buffer.select(Selection::of(buffer.word_at(pointed.offset)));
        } else if matches!(self.gesture, Gesture::Selecting) && buffer.caret() != pointed.offset {
            buffer.select(Selection {
                anchor: buffer.selection().anchor,
                caret: pointed.offset,
            });
            if !response.contains_pointer() {
                self.view.reveal_caret();
            }
        }
    }

    fn end_gesture(&mut self, editor: &mut Editor, now: Instant) {
        if let Gesture::DraggingNumber(drag) = std::mem::take(&mut self.gesture)
            && drag.has_written_text()
        {
            editor.end_number_drag(drag.parameter().clone(), now);
        }
    }

    /// Chooses the pointer's shape, and describes the name under it.
    fn show_pointer_feedback(&self, response: &Response, pointed: PointedText, editor: &Editor) {
        let is_idle = matches!(self.gesture, Gesture::None);
        let is_on_number = match self.gesture {
            Gesture::None => pointed.number_start.is_some(),
            Gesture::Selecting => false,
            Gesture::PressingNumber(_) | Gesture::DraggingNumber(_) => true,
        };
        let icon = if is_on_number {
            CursorIcon::ResizeHorizontal
        } else {
            CursorIcon::Text
        };
        response.ctx.set_cursor_icon(icon);
        // A description would cover the code that is being typed.
        if is_idle
            && pointed.is_on_code
            && !self.has_typed_since_pointer_moved
            && let Some((_, item)) = editor.features().and_then(|view| view.hover(pointed.offset))
        {
            response
                .clone()
                .on_hover_ui_at_pointer(|ui| assist::describe(ui, &item));
        }
    }
}
