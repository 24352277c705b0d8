//! The values that the user has given to parameters. Each lasts until an edit changes its parameter's default.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::export::in_place;
use crate::formats::parameters::undeclared::split_place_name;
use crate::formats::parameters::write_back;
use crate::project::inspection::Line;
use crate::project::parameters::{Control, Knob, Lapse, Parameter, Value, Widget};
use crate::{ParameterValues, Project, Scene, Setting};

/// By name, the default that was turned away from and the value.
type Values = BTreeMap<String, (Value, Value)>;
/// By name, the knob that the source named at the time and the one that was learnt.
type Knobs = BTreeMap<String, (Option<Knob>, Knob)>;

#[derive(Clone, Default)]
pub struct ParameterOverrides {
    /// The parameter, and the component of it, that the next knob to turn is for.
    pub learning: Option<(String, usize)>,
    knobs: Knobs,
    /// The command line's, until a project has shown what they are for.
    given: Vec<Setting>,
    values: Values,
    /// The defaults that the text has been given since the scene was built.
    edits: BTreeMap<String, Value>,
    /// The last one that was set, if only a build makes it a parameter.
    undeclared: Option<String>,
    /// Those of other shaders, which wait for them to come back.
    set_aside: BTreeMap<PathBuf, (Values, Knobs)>,
}

impl ParameterOverrides {
    pub fn new(given: Vec<Setting>) -> Self {
        Self {
            given,
            ..Self::default()
        }
    }

    /// `given` counts only for a shader that has not been shown before.
    pub fn switch_shader(&mut self, from: &Path, to: &Path, given: &[Setting]) {
        if self.given.is_empty() {
            self.set_aside.insert(
                from.to_owned(),
                (std::mem::take(&mut self.values), std::mem::take(&mut self.knobs)),
            );
        }
        self.given = if self.set_aside.contains_key(to) {
            Vec::new()
        } else {
            given.to_vec()
        };
        (self.values, self.knobs) = self.set_aside.remove(to).unwrap_or_default();
        self.learning = None;
    }

    /// What `settings` will be after a switch to that shader.
    pub fn settings_of(&self, shader: &Path, given: &[Setting]) -> Vec<Setting> {
        self.set_aside
            .get(shader)
            .map_or_else(|| given.to_vec(), |(values, _)| values.iter().map(setting).collect())
    }

    /// One that was learnt lasts until an edit names another.
    pub fn knob(&self, parameter: &Parameter) -> Option<Knob> {
        let learnt = self
            .knobs
            .get(&parameter.name)
            .filter(|(named, _)| *named == parameter.control.knob);
        learnt.map(|(_, knob)| *knob).or(parameter.control.knob)
    }

    /// A knob has moved to `share` of its way, from 0 to 1.
    pub fn turn(&mut self, project: &Project, turned: Knob, share: f64) {
        if let Some((name, component)) = self.learning.take()
            && let Some(parameter) = project.parameters.iter().find(|parameter| parameter.name == name)
        {
            let first = Knob {
                number: turned.number.saturating_sub(component as u8),
                ..turned
            };
            self.knobs.retain(|_, (_, knob)| *knob != first);
            self.knobs.insert(name, (parameter.control.knob, first));
        }
        for parameter in &project.parameters {
            let mut value = self.value(parameter).clone();
            let component = self.knob(parameter).and_then(|first| first.component_for(turned));
            if let Some(component) = component.filter(|&component| component < value.numbers.len()) {
                value.numbers[component] = parameter.control.number_at(share, component, value.scalar);
                if let Some(value) = value.with(&value.numbers) {
                    self.set(parameter, value);
                }
            }
        }
    }

    /// Whether writing into the source would change it.
    pub fn differs_from_source(&self, project: &Project) -> bool {
        project
            .parameters
            .iter()
            .map(|parameter| self.tuned(parameter))
            .any(|parameter| {
                parameter.value != parameter.default || !write_back::knob_edits(&parameter, &project.sources).is_empty()
            })
    }

    fn tuned(&self, parameter: &Parameter) -> Parameter {
        let control = Control {
            knob: self.knob(parameter),
            ..parameter.control.clone()
        };
        Parameter {
            value: self.value(parameter).clone(),
            control,
            ..parameter.clone()
        }
    }

    /// Forgets all values. The next project that is built with `settings` brings theirs.
    pub fn replace(&mut self, settings: Vec<Setting>) {
        (self.given, self.values) = (settings, BTreeMap::new());
    }

    /// Returns whether they are new.
    pub fn set_edits(&mut self, edits: Vec<(String, Value)>) -> bool {
        let old = std::mem::replace(&mut self.edits, edits.into_iter().collect());
        old != self.edits
    }

    pub fn shows_edit(&self, parameter: &Parameter) -> bool {
        self.edits.contains_key(&parameter.name)
    }

    /// A number in the code is named by its line, which an edit may have moved.
    pub fn follow(&mut self, old: &Project, new: &Project) {
        let moved = |name: &str| {
            let (file, number, column) = split_place_name(name)?;
            Some(format!(
                "{}:{column}",
                old.follow(
                    &Line {
                        file: file.into(),
                        number
                    },
                    new
                )?
            ))
        };
        for (name, entry) in std::mem::take(&mut self.values) {
            let new_name = moved(&name).filter(|new_name| *new_name != name);
            self.undeclared = new_name.clone().or(self.undeclared.take());
            self.values.insert(new_name.unwrap_or(name), entry);
        }
    }

    pub fn value<'a>(&'a self, parameter: &'a Parameter) -> &'a Value {
        let tuned = self
            .values
            .get(&parameter.name)
            .filter(|(default, _)| *default == parameter.default);
        self.edits
            .get(&parameter.name)
            .or(tuned.map(|(_, value)| value))
            .unwrap_or(&parameter.default)
    }

    pub fn set(&mut self, parameter: &Parameter, value: Value) {
        self.values
            .insert(parameter.name.clone(), (parameter.default.clone(), value));
        self.values.retain(|_, (default, value)| default != value);
        if !parameter.is_declared() && self.values.contains_key(&parameter.name) {
            self.undeclared = Some(parameter.name.clone());
        }
    }

    /// The events of `project` that have been set off, and that no frame has seen yet.
    pub fn events<'a>(&self, project: &'a Project) -> Vec<&'a Parameter> {
        let events = project
            .parameters
            .iter()
            .filter(|one| one.control.widget == Some(Widget::Event));
        events.filter(|event| *self.value(event) != event.default).collect()
    }

    pub fn reset(&mut self) {
        self.values.clear();
        self.knobs.clear();
    }

    /// Call it for each project that is built.
    pub fn adopt(&mut self, project: &Project) {
        let (is_first, undeclared) = (!std::mem::take(&mut self.given).is_empty(), self.undeclared.take());
        self.edits.clear();
        for parameter in &project.parameters {
            self.set(
                parameter,
                if is_first {
                    &parameter.value
                } else {
                    self.value(parameter)
                }
                .clone(),
            );
        }
        self.undeclared = undeclared.filter(|name| project.undeclared(name).is_some());
    }

    pub fn settings(&self) -> Vec<Setting> {
        self.given
            .iter()
            .cloned()
            .chain(self.values.iter().map(setting))
            .collect()
    }

    /// The parameters that have changed since `scene` was built, with their numbers.
    fn changed<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (usize, &'a Parameter)> {
        scene
            .project
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| *self.value(parameter) != parameter.value)
    }

    /// The changes that a frame of `scene` can carry.
    pub fn live_values(&self, scene: &Scene) -> ParameterValues {
        let live = self.changed(scene).filter(|(index, _)| scene.is_live(*index));
        ParameterValues(Arc::new(
            live.map(|(_, parameter)| (parameter.name.clone(), self.value(parameter).floats()))
                .collect(),
        ))
    }

    /// What a frame of `scene` shows, where that is not the default.
    pub fn shown_values(&self, scene: &Scene) -> ParameterValues {
        let values = scene
            .project
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(index, parameter)| {
                let value = if scene.is_live(index) {
                    self.value(parameter)
                } else {
                    &parameter.value
                };
                (*value != parameter.default).then(|| (parameter.name.clone(), value.floats()))
            });
        ParameterValues(Arc::new(values.collect()))
    }

    /// The changes by which a frame of `scene` shows those values.
    pub fn to_live(shown: &ParameterValues, scene: &Scene) -> ParameterValues {
        let changes = scene
            .project
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(index, parameter)| {
                let value = shown
                    .0
                    .get(&parameter.name)
                    .copied()
                    .unwrap_or(parameter.default.floats());
                (scene.is_live(index) && value != parameter.value.floats()).then(|| (parameter.name.clone(), value))
            });
        ParameterValues(Arc::new(changes.collect()))
    }

    /// Whether there is a change that only a new build can show.
    pub fn outdates(&self, scene: &Scene) -> bool {
        let is_lacking = |name: &String| scene.project.parameters.iter().all(|parameter| parameter.name != *name);
        self.undeclared.as_ref().is_some_and(is_lacking) || self.changed(scene).any(|(index, _)| !scene.is_live(index))
    }

    /// Each parameter's name and value, as `--set` takes them.
    pub fn pairs(&self, project: &Project) -> Vec<(String, String)> {
        let told = project
            .parameters
            .iter()
            .filter(|one| one.is_declared() || *self.value(one) != one.default);
        told.map(|parameter| (parameter.name.clone(), self.value(parameter).to_string()))
            .collect()
    }

    /// Returns the names of the files that were written.
    pub fn write_into_source(&self, project: &Project) -> Result<Vec<String>> {
        let tuned: Vec<_> = project
            .parameters
            .iter()
            .map(|parameter| self.tuned(parameter))
            .collect();
        let changed = write_back::changed_files(&tuned, &project.sources)?;
        in_place::overwrite_all(&changed)?;
        Ok(changed.iter().map(|(path, _)| path.display().to_string()).collect())
    }
}

fn setting((name, (default, value)): (&String, &(Value, Value))) -> Setting {
    Setting {
        lapse: Lapse::UnlessDefaultIs(default.clone()),
        ..Setting::new(name, value.to_string())
    }
}
