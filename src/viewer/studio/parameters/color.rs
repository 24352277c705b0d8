//! The picker and the hex field for a colour parameter.

use egui::{Role, TextEdit, Ui};

use crate::project::parameters::{Parameter, Value};
use crate::viewer::studio::widgets::named;

/// The length that typed text must have before it is read as a colour. The first three digits of six would otherwise
/// count as a colour of their own.
const MIN_HEX_LENGTH: usize = 6;

/// Shows a button that opens a colour picker. The picker shows a colour as the window would show that `fragColor`.
pub fn swatch(ui: &mut Ui, numbers: &mut [f64]) {
    // A light may be brighter than white, and stays so.
    let brightness = numbers[..3].iter().copied().fold(1.0, f64::max);
    let mut bytes = [0, 1, 2].map(|channel| to_byte(numbers[channel] / brightness));
    if ui
        .color_edit_button_srgb(&mut bytes)
        .on_hover_text("Open the colour picker. Esc closes it.")
        .changed()
    {
        for (number, byte) in numbers.iter_mut().zip(bytes) {
            let exact = f64::from(byte) / 255.0 * brightness;
            *number = (exact * 1000.0).round() / 1000.0;
        }
    }
}

/// Shows the colour in the form `#ff8800`, to read and to type over.
pub fn hex_field(ui: &mut Ui, numbers: &mut [f64], parameter: &Parameter) {
    let id = egui::Id::unique(("hex", &parameter.name));
    let [red, green, blue] = [0, 1, 2].map(|channel| to_byte(numbers[channel]));
    let mut text = format!("#{red:02x}{green:02x}{blue:02x}");
    if ui.memory(|memory| memory.has_focus(id))
        && let Some(typed) = ui.data(|data| data.get_temp::<String>(id))
    {
        text = typed;
    }
    let response = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(64.0));
    let response = named(response, Role::TextInput, &format!("{} hex", parameter.name));
    let response = response.on_hover_text("Type a colour, such as #ff8800");
    if response.changed() && text.len() >= MIN_HEX_LENGTH {
        let current = Value {
            scalar: parameter.default.scalar,
            numbers: numbers.to_vec(),
        };
        let digits = text.trim().trim_start_matches('#');
        if let Some(color) = current.parse_same_type(&format!("#{digits}")) {
            numbers.copy_from_slice(&color.numbers);
        }
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}

fn to_byte(component: f64) -> u8 {
    (component * 255.0).round() as u8
}
