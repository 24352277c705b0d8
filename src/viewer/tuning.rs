//! The values that the user has given to parameters. Each lasts until an edit changes its parameter's default.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::export::in_place;
use crate::formats::parameters::write_back;
use crate::project::parameters::{Lapse, Parameter, Value};
use crate::{ParameterValues, Project, Scene, Setting};

#[derive(Default)]
pub struct Tuning {
    /// The command line's, until a project has shown what they are for.
    given: Vec<Setting>,
    /// By name, the default that was turned away from and the value.
    values: BTreeMap<String, (Value, Value)>,
    /// Those of other shaders, which wait for them to come back.
    set_aside: BTreeMap<PathBuf, BTreeMap<String, (Value, Value)>>,
}

impl Tuning {
    pub fn new(given: Vec<Setting>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn switch_shader(&mut self, from: &Path, to: &Path) {
        self.set_aside.insert(from.to_owned(), std::mem::take(&mut self.values));
        self.values = self.set_aside.remove(to).unwrap_or_default();
        self.given.clear();
    }

    pub fn value<'a>(&'a self, parameter: &'a Parameter) -> &'a Value {
        let tuned = self.values.get(&parameter.name).filter(|(default, _)| *default == parameter.default);
        tuned.map_or(&parameter.default, |(_, value)| value)
    }

    pub fn set(&mut self, parameter: &Parameter, value: Value) {
        self.values.insert(parameter.name.clone(), (parameter.default.clone(), value));
        self.values.retain(|_, (default, value)| default != value);
    }

    pub fn reset(&mut self) {
        self.values.clear();
    }

    /// Call it for each project that is built.
    pub fn adopt(&mut self, project: &Project) {
        let is_first = !std::mem::take(&mut self.given).is_empty();
        for parameter in &project.parameters {
            self.set(parameter, if is_first { &parameter.value } else { self.value(parameter) }.clone());
        }
    }

    pub fn settings(&self) -> Vec<Setting> {
        let setting = |(name, (default, value)): (&String, &(Value, Value))| Setting {
            lapse: Lapse::UnlessDefaultIs(default.clone()),
            ..Setting::new(name, value.to_string())
        };
        self.given.iter().cloned().chain(self.values.iter().map(setting)).collect()
    }

    /// The parameters that have changed since `scene` was built, with their numbers.
    fn changed<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (usize, &'a Parameter)> {
        scene.project.parameters.iter().enumerate().filter(|(_, parameter)| *self.value(parameter) != parameter.value)
    }

    /// The changes that a frame of `scene` can carry.
    pub fn live_values(&self, scene: &Scene) -> ParameterValues {
        let live = self.changed(scene).filter(|(index, _)| scene.is_live(*index));
        ParameterValues(live.map(|(_, parameter)| (parameter.name.clone(), self.value(parameter).floats())).collect())
    }

    /// Whether there is a change that only a new build can show.
    pub fn outdates(&self, scene: &Scene) -> bool {
        self.changed(scene).any(|(index, _)| !scene.is_live(index))
    }

    /// Each parameter's name and value, as `--set` takes them.
    pub fn pairs(&self, project: &Project) -> Vec<(String, String)> {
        project.parameters.iter().map(|parameter| (parameter.name.clone(), self.value(parameter).to_string())).collect()
    }

    /// Returns the names of the files that were written.
    pub fn write_into_source(&self, project: &Project) -> Result<Vec<String>> {
        let tuned = |parameter: &Parameter| Parameter { value: self.value(parameter).clone(), ..parameter.clone() };
        let changed =
            write_back::changed_files(&project.parameters.iter().map(tuned).collect::<Vec<_>>(), &project.sources)?;
        in_place::overwrite_all(&changed)?;
        Ok(changed.iter().map(|(path, _)| path.display().to_string()).collect())
    }
}
