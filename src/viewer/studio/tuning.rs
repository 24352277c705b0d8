//! The values that the user has given to parameters. Each lasts until an edit changes its parameter's default.

use std::collections::BTreeMap;

use crate::diagnostic::Result;
use crate::export::in_place;
use crate::project::parameters::{Lapse, Parameter, Value, write_back};
use crate::{Project, Scene, Setting};

#[derive(Default)]
pub struct Tuning {
    /// The command line's, until a project has shown what they are for.
    given: Vec<Setting>,
    /// By name, the default that was turned away from and the value.
    values: BTreeMap<String, (Value, Value)>,
}

impl Tuning {
    pub fn new(given: Vec<Setting>) -> Self {
        Self { given, values: BTreeMap::new() }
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

    /// For each parameter that has changed since `scene` was built, whether it is live.
    pub fn changes_since(&self, scene: &Scene) -> Vec<bool> {
        let parameters = scene.project.parameters.iter().zip(&scene.live);
        parameters.filter(|(one, _)| *self.value(one) != one.value).map(|(_, &is_live)| is_live).collect()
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
