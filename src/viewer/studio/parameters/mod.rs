//! The Tweak tab, which has widgets for a shader's parameters and constants, and shows its saved looks.
//!
//! This file lists the parameters. `editor` chooses the widgets for one of them, out of those in `numbers`, `color` and
//! `choices`, and `looks` shows the screenshots.

mod choices;
pub mod color;
mod editor;
mod looks;
mod numbers;

use std::sync::{Arc, Weak};

use egui::{Rect, RichText, ScrollArea, Ui, UiBuilder};

use self::editor::ParameterEditor;
use self::looks::Looks;
use super::tool::{PanelContext, Tool};
use super::{parameter_actions, widgets};
use crate::Project;
use crate::formats::parameters::undeclared::split_location_name;
use crate::project::parameters::Parameter;
use crate::viewer::command::{MidiLearnTarget, ShaderCommand};
use crate::viewer::theme::ACCENT;

const NO_PARAMETERS_HELP: &str = "Drag any number in the Source tab, or put a range after one to get a slider here:\n\n\
    #define FOG 0.3 // [0, 2]\n\nA vec3 takes // [color].";

#[derive(Default)]
pub struct ParametersTool {
    /// The constants that have no range. Finding them reads all of the source, so they are kept.
    constants: Vec<Parameter>,
    /// The project that `constants` were found in.
    constants_project: Weak<Project>,
    looks: Looks,
}

/// Parameters that are listed together.
struct Group<'a> {
    heading: Option<&'static str>,
    parameters: Vec<&'a Parameter>,
}

impl Tool for ParametersTool {
    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        let scene = context.scene;
        let overrides = context.shader.parameters();
        self.update_constants(&scene.project);
        let mut learn_target = overrides.learn_target.clone();
        if ui.input(|input| input.pointer.any_pressed()) {
            learn_target = None;
        }

        widgets::footer(ui, "actions", |ui| parameter_actions::show(ui, context));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let groups = self.groups(&scene.project);
            if groups.is_empty() {
                widgets::note(ui, NO_PARAMETERS_HELP);
            }
            for group in groups {
                if let Some(text) = group.heading {
                    widgets::heading(ui, text);
                }
                for parameter in group.parameters {
                    show_parameter(ui, context, parameter, &mut learn_target);
                    ui.add_space(2.0);
                }
            }
            self.looks.show(ui, context);
        });

        if learn_target != overrides.learn_target {
            context.send(ShaderCommand::LearnMidiBinding(learn_target));
        }
    }
}

impl ParametersTool {
    fn update_constants(&mut self, project: &Arc<Project>) {
        if self.constants_project.as_ptr() != Arc::as_ptr(project) {
            self.constants = project.undeclared_constants();
            self.constants_project = Arc::downgrade(project);
        }
    }

    /// Returns the groups that have any parameters, in the order that they are listed.
    fn groups<'a>(&'a self, project: &'a Project) -> Vec<Group<'a>> {
        let declared = project.parameters.iter().filter(|parameter| parameter.is_declared());
        let is_literal = |parameter: &&Parameter| split_location_name(&parameter.name).is_some();
        let mut groups = vec![
            Group {
                heading: None,
                parameters: declared.collect(),
            },
            Group {
                heading: Some("Numbers in the code"),
                parameters: project.parameters.iter().filter(is_literal).collect(),
            },
            Group {
                heading: Some("Constants, with guessed ranges"),
                parameters: self.constants.iter().collect(),
            },
        ];
        groups.retain(|group| !group.parameters.is_empty());
        groups
    }
}

/// Shows one parameter's widgets. With MIDI, a click on its name or on a slider makes it the `learn_target`.
fn show_parameter(
    ui: &mut Ui,
    context: &mut PanelContext<'_>,
    parameter: &Parameter,
    learn_target: &mut Option<MidiLearnTarget>,
) {
    let scene = context.scene;
    let mut built_parameters = scene.project.parameters.iter();
    let index = built_parameters.position(|built| built.name == parameter.name);
    let editor = ParameterEditor {
        parameter,
        is_live: index.is_none_or(|index| scene.is_live(index)),
        canvas: context.canvas,
        midi_label: midi_label(context, parameter, learn_target.as_ref()),
    };
    let mut value = context.shader.parameters().value(parameter).clone();
    // With an id of its own, a drag or a popup goes on while other parameters come and go above this one.
    let scope = UiBuilder::new().scope_id(egui::Id::unique(("parameter", &parameter.name)));
    let mut editor_ui = ui.new_child(scope);
    let clicked_component = editor.show(&mut editor_ui, &mut value);
    // A long number that is being typed may stick out, which must not widen the rest of the panel.
    ui.advance_cursor_after_rect(Rect::from_x_y_ranges(
        ui.max_rect().x_range(),
        editor_ui.min_rect().y_range(),
    ));

    let can_learn_binding = context.has_midi && parameter.is_declared();
    if can_learn_binding && let Some(component) = clicked_component {
        *learn_target = Some(MidiLearnTarget {
            parameter: parameter.name.clone(),
            component,
        });
    }
    // A typed number may not fit the parameter's type.
    if let Some(valid_value) = value.with_numbers(&value.numbers) {
        context.set_parameter(parameter, valid_value);
    }
}

/// Returns the text that describes a parameter's MIDI binding, or that asks for a controller to be moved.
fn midi_label(
    context: &PanelContext<'_>,
    parameter: &Parameter,
    learn_target: Option<&MidiLearnTarget>,
) -> Option<RichText> {
    if learn_target.is_some_and(|target| target.parameter == parameter.name) {
        return Some(RichText::new("turn a knob").color(ACCENT));
    }
    if !context.has_midi {
        return None;
    }
    let binding = context.shader.parameters().midi_binding(parameter)?;
    Some(widgets::faint(binding.to_string().replace("channel", "ch")))
}
