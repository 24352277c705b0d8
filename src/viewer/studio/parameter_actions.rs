//! The Copy, Reset and Write buttons, which stand below both the Tweak tab and the Source tab.

use egui::{Button, Ui};

use super::tool::PanelContext;
use crate::viewer::command::{Command, ShaderCommand};

pub fn show(ui: &mut Ui, context: &mut PanelContext<'_>) {
    let project = context.scene.project();
    let overrides = context.shader.parameters();
    let has_parameters = !project.parameters.is_empty();
    let has_changes = context.shader.differs_from_source();
    ui.columns_const(|[copy, reset, write]| {
        if button(copy, has_parameters, "Copy", "Copy these values as --set options") {
            let options = overrides.as_options(project);
            context.send(Command::Notify(format!("copied {options}")));
            copy.ctx().copy_text(options);
        }
        if button(
            reset,
            has_changes,
            "Reset",
            "Go back to the values and the camera in the source",
        ) {
            context.send(ShaderCommand::ResetParameters);
        }
        if button(
            write,
            has_changes,
            "Write",
            "Put these values, and the camera if you have flown it, into the source",
        ) {
            context.send(ShaderCommand::WriteParameters);
        }
    });
}

/// Shows a button that fills its column. Returns whether it was clicked.
fn button(ui: &mut Ui, is_enabled: bool, label: &str, tooltip: &str) -> bool {
    let size = [ui.available_width(), ui.spacing().interact_size.y];
    let shown = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, Button::new(label)));
    shown
        .inner
        .on_hover_text(tooltip)
        .on_disabled_hover_text(tooltip)
        .clicked()
}
