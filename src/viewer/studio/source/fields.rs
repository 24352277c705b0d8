//! The one-line text field of the editor's bars.

use egui::text::CCursorRange;
use egui::{Id, Response, Role, TextEdit, Ui};

use crate::viewer::studio::widgets::named;

/// Shows a field that fills the rest of its row, and keeps the focus when Enter is pressed. `name` is its hint and its
/// accessibility name. With `takes_focus`, the field gets the focus with all of its text selected.
pub fn text_field(ui: &mut Ui, id: Id, name: &str, text: &mut String, takes_focus: bool) -> Response {
    let field = TextEdit::singleline(text).id(id).hint_text(name).return_key(None);
    let mut output = field.desired_width(ui.available_width()).show(ui);
    if takes_focus {
        output
            .state
            .cursor
            .set_char_range(Some(CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.ctx().request_repaint();
    }
    named(output.response.response, Role::TextInput, name)
}
