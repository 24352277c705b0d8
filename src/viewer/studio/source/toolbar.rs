//! The row above the code: a tab for each file, and the editor's buttons.

use std::time::Instant;

use egui::scroll_area::ScrollBarVisibility;
use egui::{Align, Button, Layout, Popup, Role, ScrollArea, Ui};

use super::SourceTool;
use super::keyboard::PanelAction;
use crate::diagnostic::printable;
use crate::viewer::editor::{Editor, Version};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::studio::widgets::{self, file_name, named};
use crate::viewer::window::COMMAND_KEY;

/// An entry of the menu.
struct MenuItem {
    label: &'static str,
    /// The keys that are pressed with Ctrl.
    keys: &'static str,
    tooltip: &'static str,
    action: PanelAction,
}

const MENU: [MenuItem; 5] = [
    MenuItem {
        label: "Save as",
        keys: "Shift+S",
        tooltip: "Save this text in a new file",
        action: PanelAction::SaveAs,
    },
    MenuItem {
        label: "Find",
        keys: "F",
        tooltip: "Search this file",
        action: PanelAction::Find,
    },
    MenuItem {
        label: "Find and replace",
        keys: "H",
        tooltip: "Replace text in this file",
        action: PanelAction::Replace,
    },
    MenuItem {
        label: "Larger text",
        keys: "+",
        tooltip: "Make the code's font larger",
        action: PanelAction::ChangeTextSize(1.0),
    },
    MenuItem {
        label: "Smaller text",
        keys: "-",
        tooltip: "Make the code's font smaller",
        action: PanelAction::ChangeTextSize(-1.0),
    },
];

impl SourceTool {
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui, editor: &mut Editor, shader: &OpenShader, now: Instant) {
        widgets::right_to_left(ui, |ui| {
            let menu_button = named(ui.button("···"), Role::Button, "Editor menu").on_hover_text("More commands");
            Popup::menu(&menu_button).show(|ui| self.show_menu(ui, editor, shader, now));
            toggle(
                ui,
                &mut self.is_over_picture,
                "over",
                "Show the code over the picture, instead of beside it",
            );
            toggle(
                ui,
                &mut self.shows_heat,
                "heat",
                "Show each line's share of the work in the margin",
            );
            let save_button = ui.add_enabled(editor.has_unsaved_text(), Button::new("Save"));
            let save_button = save_button.on_hover_text(format!("Save every changed file ({COMMAND_KEY}+S)"));
            if save_button.on_disabled_hover_text("Everything is saved").clicked() {
                editor.save_all(now);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                self.show_file_tabs(ui, editor)
            });
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, editor: &mut Editor, shader: &OpenShader, now: Instant) {
        for item in &MENU {
            let button = Button::new(item.label).shortcut_text(format!("{COMMAND_KEY}+{}", item.keys));
            if ui.add(button).on_hover_text(item.tooltip).clicked() {
                self.has_focus = true;
                self.run_panel_action(item.action, editor, shader, now);
            }
        }
        let is_modified = editor.document().is_some_and(|document| document.is_modified());
        let discard_button = ui.add_enabled(is_modified, Button::new("Discard changes"));
        let discard_button = discard_button.on_hover_text("Go back to the saved file. Undo takes that back");
        if discard_button
            .on_disabled_hover_text("This file has no changes")
            .clicked()
        {
            editor.choose_version(Version::OnDisk, now);
        }
    }

    /// Shows the tabs, which scroll sideways if there are too many. A file with unsaved text has a star.
    fn show_file_tabs(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let shown_key = editor.document().map(|document| document.tab.key.clone());
        let has_changed_file = self.tab_in_view != shown_key;
        self.tab_in_view.clone_from(&shown_key);
        ui.style_mut().always_scroll_the_only_direction = true;
        let scroll_area = ScrollArea::horizontal().id_salt("file tabs");
        scroll_area
            .scroll_bar_visibility(ScrollBarVisibility::VisibleWhenNeeded)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for tab in editor.tabs() {
                    let name = tab.origin.name();
                    let star = if editor.is_modified(&tab) { "*" } else { "" };
                    let is_shown = shown_key.as_ref() == Some(&tab.key);
                    let label = format!("{}{star}", printable(file_name(&name)));
                    let response = ui
                        .add(Button::selectable(is_shown, label))
                        .on_hover_text(printable(&name));
                    if is_shown && has_changed_file {
                        response.scroll_to_me(None);
                    }
                    if response.clicked() {
                        editor.show(&tab);
                        self.assist.close();
                        ui.ctx().request_repaint();
                    }
                }
            });
    }
}

fn toggle(ui: &mut Ui, is_on: &mut bool, label: &str, tooltip: &str) {
    if ui
        .add(Button::new(label).selected(*is_on))
        .on_hover_text(tooltip)
        .clicked()
    {
        *is_on = !*is_on;
        ui.ctx().request_repaint();
    }
}
