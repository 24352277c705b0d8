//! The values that the user has given to a shader's parameters. Each lasts until an edit changes its parameter's
//! default.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::formats::parameters::undeclared::split_location_name;
use crate::formats::parameters::write_back;
use crate::project::parameters::{Anchor, AnchorMatch, DiscardRule, MidiBinding, Parameter, Value, Widget};
use crate::viewer::builder::NumberEdit;
use crate::viewer::command::MidiLearnTarget;
use crate::{ParameterValues, Project, Scene, Setting};

#[derive(Clone)]
struct Override {
    /// The default that the value replaces. The override no longer counts once the source has another default.
    default: Value,
    value: Value,
    /// For a literal that a build has made a parameter, what finds it again after an edit.
    anchor: Option<Anchor>,
}

/// A binding that the user has made with MIDI learn.
#[derive(Clone)]
struct LearnedBinding {
    /// The binding that the source declared at the time. The learned one is ignored once the source declares another.
    replaces: Option<MidiBinding>,
    binding: MidiBinding,
}

/// The one owner of a shader's parameter values. All maps are keyed by the parameter's name.
#[derive(Clone, Default)]
pub struct ParameterOverrides {
    /// The component that the next MIDI controller to move will be bound to.
    pub learn_target: Option<MidiLearnTarget>,
    learned_bindings: BTreeMap<String, LearnedBinding>,
    /// Settings from the command line or a screenshot. They wait here until a project shows which parameters they set.
    unresolved: Vec<Setting>,
    overrides: BTreeMap<String, Override>,
    /// The defaults that edits to the text have changed since the scene was built.
    edited_defaults: BTreeMap<String, Value>,
    /// The last number that was set although it is no parameter yet. Only a build can make it one.
    undeclared: Option<String>,
}

impl ParameterOverrides {
    pub fn new(settings: Vec<Setting>) -> Self {
        Self {
            unresolved: settings,
            ..Self::default()
        }
    }

    /// Returns what is kept when the shader is closed and opened again: the values and the MIDI bindings.
    pub fn reopened(&self) -> Self {
        Self {
            learned_bindings: self.learned_bindings.clone(),
            unresolved: self.unresolved.clone(),
            overrides: self.overrides.clone(),
            ..Self::default()
        }
    }

    /// Returns the value that a parameter has now.
    pub fn value<'a>(&'a self, parameter: &'a Parameter) -> &'a Value {
        if let Some(edited) = self.edited_defaults.get(&parameter.name) {
            return edited;
        }
        match self.overrides.get(&parameter.name) {
            Some(entry) if entry.default == parameter.default => &entry.value,
            _ => &parameter.default,
        }
    }

    pub fn set(&mut self, parameter: &Parameter, value: Value) {
        let name = &parameter.name;
        self.edited_defaults.remove(name);
        if value == parameter.default {
            self.overrides.remove(name);
            return;
        }
        let entry = Override {
            default: parameter.default.clone(),
            value,
            anchor: parameter.anchor.clone(),
        };
        self.overrides.insert(name.clone(), entry);
        if !parameter.is_declared() {
            self.undeclared = Some(name.clone());
        }
    }

    /// Goes back to the values and the MIDI bindings in the source.
    pub fn reset(&mut self) {
        self.overrides.clear();
        self.learned_bindings.clear();
    }

    /// Forgets all values. The next project that is built brings those of `settings`.
    pub fn replace(&mut self, settings: Vec<Setting>) {
        self.unresolved = settings;
        self.overrides.clear();
    }

    /// Returns the settings with which a build compiles the current values in.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = self.unresolved.clone();
        for (name, entry) in &self.overrides {
            settings.push(Setting {
                discard_rule: DiscardRule::IfDefaultDiffersFrom(entry.default.clone()),
                anchor: entry.anchor.clone(),
                ..Setting::new(name, entry.value.to_string())
            });
        }
        settings
    }

    /// Shows numbers that were edited in the text until their scene is built. Returns whether that changes anything.
    pub fn set_edits(&mut self, edits: Vec<NumberEdit>) -> bool {
        let edited = edits.into_iter().map(|edit| (edit.parameter, edit.value)).collect();
        let has_changed = edited != self.edited_defaults;
        self.edited_defaults = edited;
        has_changed
    }

    pub fn shows_edit_of(&self, parameter: &Parameter) -> bool {
        self.edited_defaults.contains_key(&parameter.name)
    }

    /// Renames the overrides of literals, which are named by their source locations, for a project that has just been
    /// built. The override of a literal that is not found there is dropped. `old` is the project that was shown until
    /// now.
    pub fn follow_literals(&mut self, old: Option<&Project>, new: &Project) {
        for (name, mut entry) in std::mem::take(&mut self.overrides) {
            if entry.anchor.is_none() && split_location_name(&name).is_some() {
                entry.anchor = old.and_then(|old| old.undeclared_parameter(&name)?.anchor);
            }
            let Some(anchor) = &entry.anchor else {
                self.overrides.insert(name, entry);
                continue;
            };
            if let AnchorMatch::Found(new_name) = new.find_literal(&name, anchor) {
                if new_name != name {
                    self.undeclared = Some(new_name.clone());
                }
                self.overrides.insert(new_name, entry);
            }
        }
    }

    /// Brings the overrides up to date with a project that has just been built.
    pub fn adopt(&mut self, project: &Project) {
        let resolves_settings = !self.unresolved.is_empty();
        self.unresolved.clear();
        self.edited_defaults.clear();
        let undeclared = self.undeclared.take();
        for parameter in &project.parameters {
            let value = if resolves_settings {
                &parameter.value
            } else {
                self.value(parameter)
            };
            self.set(parameter, value.clone());
        }
        self.undeclared = undeclared.filter(|name| project.undeclared_parameter(name).is_some());
    }

    /// Returns a parameter's MIDI binding, whether learned or declared in the source.
    pub fn midi_binding(&self, parameter: &Parameter) -> Option<MidiBinding> {
        match self.learned_bindings.get(&parameter.name) {
            Some(learned) if learned.replaces == parameter.control.midi_binding => Some(learned.binding),
            _ => parameter.control.midi_binding,
        }
    }

    /// Sets the parameters that are bound to a MIDI controller, after it has moved to a `position` from 0 to 1.
    pub fn move_controller(&mut self, project: &Project, moved: MidiBinding, position: f64) {
        if let Some(target) = self.learn_target.take() {
            self.learn_binding(project, target, moved);
        }
        for parameter in &project.parameters {
            let mut value = self.value(parameter).clone();
            let Some(component) = self
                .midi_binding(parameter)
                .and_then(|first| first.component_for(moved))
            else {
                continue;
            };
            let Some(number) = value.numbers.get_mut(component) else {
                continue;
            };
            *number = parameter.control.value_at_position(position, component, value.scalar);
            if let Some(value) = value.with_numbers(&value.numbers) {
                self.set(parameter, value);
            }
        }
    }

    /// Binds `target` to the controller that has `moved`, and drops any other learned binding to that controller.
    fn learn_binding(&mut self, project: &Project, target: MidiLearnTarget, moved: MidiBinding) {
        let Some(parameter) = project.parameters.iter().find(|known| known.name == target.parameter) else {
            return;
        };
        // The components of a vector are on consecutive controller numbers, and its binding is that of the first.
        let binding = MidiBinding {
            number: moved.number.saturating_sub(target.component as u8),
            ..moved
        };
        self.learned_bindings.retain(|_, learned| learned.binding != binding);
        let replaces = parameter.control.midi_binding;
        self.learned_bindings
            .insert(target.parameter, LearnedBinding { replaces, binding });
    }

    /// Lists the event parameters that have been triggered and not yet reset.
    pub fn triggered_events<'a>(&self, project: &'a Project) -> Vec<&'a Parameter> {
        let is_event = |parameter: &&Parameter| parameter.control.widget == Some(Widget::Event);
        let events = project.parameters.iter().filter(is_event);
        events.filter(|event| *self.value(event) != event.default).collect()
    }

    /// Returns the values that frames of `scene` show now, for the parameters that are not at their defaults.
    pub fn shown_values(&self, scene: &Scene) -> ParameterValues {
        let mut values = BTreeMap::new();
        for (index, parameter) in scene.project.parameters.iter().enumerate() {
            let value = if scene.is_live(index) {
                self.value(parameter)
            } else {
                &parameter.value
            };
            if *value != parameter.default {
                values.insert(parameter.name.clone(), value.to_floats());
            }
        }
        ParameterValues(Arc::new(values))
    }

    /// Returns whether a value has changed that only a new build can show.
    pub fn needs_build(&self, scene: &Scene) -> bool {
        let parameters = &scene.project.parameters;
        let is_missing = |name: &String| parameters.iter().all(|parameter| parameter.name != *name);
        let mut constants = parameters
            .iter()
            .enumerate()
            .filter(|(index, _)| !scene.is_live(*index));
        self.undeclared.as_ref().is_some_and(is_missing)
            || constants.any(|(_, parameter)| *self.value(parameter) != parameter.value)
    }

    /// Returns the `--set` options that give the current values.
    pub fn as_options(&self, project: &Project) -> String {
        let mut options = Vec::new();
        for parameter in &project.parameters {
            let value = self.value(parameter);
            if parameter.is_declared() || *value != parameter.default {
                options.push(format!("--set {}={value}", parameter.name));
            }
        }
        options.join(" ")
    }

    /// Returns whether a value or a MIDI binding differs from the one in the source.
    pub fn differs_from_source(&self, project: &Project) -> bool {
        self.overridden(project).any(|parameter| {
            parameter.value != parameter.default
                || !write_back::midi_binding_edits(&parameter, &project.sources).is_empty()
        })
    }

    /// Returns the project's parameters with their current values and MIDI bindings.
    pub fn overridden(&self, project: &Project) -> impl Iterator<Item = Parameter> {
        project.parameters.iter().map(|parameter| {
            let mut overridden = parameter.clone();
            overridden.value = self.value(parameter).clone();
            overridden.control.midi_binding = self.midi_binding(parameter);
            overridden
        })
    }
}

/// Converts values that differ from the defaults, which stay meaningful from one build to the next, into the values
/// that a frame of `scene` has to set: those that differ from what is compiled in.
pub fn live_values(shown: &ParameterValues, scene: &Scene) -> ParameterValues {
    let mut values = BTreeMap::new();
    for (index, parameter) in scene.project.parameters.iter().enumerate() {
        let value = shown.0.get(&parameter.name).copied();
        let value = value.unwrap_or(parameter.default.to_floats());
        if scene.is_live(index) && value != parameter.value.to_floats() {
            values.insert(parameter.name.clone(), value);
        }
    }
    ParameterValues(Arc::new(values))
}
