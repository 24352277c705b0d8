//! Shows some elements of each storage buffer as a table.

use egui::{DragValue, Grid, RichText, Role, ScrollArea, Ui};

use crate::diagnostic::printable;
use crate::render::StorageTable;
use crate::viewer::studio::widgets::{exact_number, faint, named, row};

/// Shows the tables, below a field for the element that they start at.
pub fn show(ui: &mut Ui, tables: &[StorageTable], first_row: &mut u64) {
    let Some(longest) = tables.iter().map(|table| table.length).max() else {
        return;
    };
    row(ui, faint("storage, from element"), |ui| {
        let field = DragValue::new(first_row).range(0..=longest.saturating_sub(1));
        named(ui.add(field), Role::SpinButton, "first element")
            .on_hover_text("The element that the tables start at. Drag it, or click to type.")
    });
    for (index, table) in tables.iter().enumerate() {
        ui.label(printable(&format!("{}[{}]", table.name, table.length)));
        ScrollArea::horizontal().id_salt(index).show(ui, |ui| {
            let grid = Grid::new(index).striped(true).min_col_width(0.0).min_row_height(0.0);
            grid.spacing([12.0, 4.0]).show(ui, |ui| show_rows(ui, table));
        });
    }
}

fn show_rows(ui: &mut Ui, table: &StorageTable) {
    let has_named_fields = table.columns != [""];
    if has_named_fields {
        ui.label("");
        for column in &table.columns {
            ui.label(faint(column).small());
        }
        ui.end_row();
    }
    for (element, fields) in (table.first..).zip(&table.rows) {
        ui.label(faint(element.to_string()).small());
        for field in fields {
            let components: Vec<String> = field.iter().copied().map(format_component).collect();
            ui.label(RichText::new(components.join(", ")).small());
        }
        ui.end_row();
    }
}

/// Writes a whole number with all its digits, which a 32-bit float could not hold, and any other as a float.
fn format_component(number: f64) -> String {
    let is_whole = number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
    if is_whole {
        number.to_string()
    } else {
        exact_number(number as f32)
    }
}
