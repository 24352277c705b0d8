//! A hash of what a project does, in which the names that its code uses play no part.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::SceneOptions;
use crate::compile::planning::{self, PlanMedia};
use crate::compile::{self, Backend};
use crate::diagnostic::{Error, Result};
use crate::plan::{Plan, TargetKey};
use crate::project::Project;

impl Project {
    /// Compiles every pass, and hashes the programs, the plan and the media that they read. Two projects that differ only
    /// in their names and their layout have the same digest. It fails between passes once `is_cancelled` returns true.
    pub(crate) fn digest(&self, is_cancelled: &dyn Fn() -> bool) -> Result<u64> {
        let settings = SceneOptions::default().for_compiler(None);
        let mut hasher = DefaultHasher::new();
        let mut interfaces = Vec::new();
        for pass in &self.passes {
            if is_cancelled() {
                return Err(Error::new("the compile was cancelled"));
            }
            let interface = compile::run_on_compiler_thread(pass, &self.sources, || {
                let compiled = compile::compile(pass, &self.sources, &settings)?;
                // SPIR-V has names only in debug instructions, which are not written.
                let spirv = compiled.translate(&[Backend::Vulkan], &self.sources)?;
                spirv.hash(&mut hasher);
                compiled.program.tables.hash(&mut hasher);
                Ok(compiled.interface)
            })?;
            interfaces.push(interface);
        }
        let media = PlanMedia::from_project(self);
        let mut plan = planning::build_plan(self, &media, &interfaces.iter().collect::<Vec<_>>(), &[], 1)?;
        remove_names(&mut plan);
        let channels = media.images.iter().chain(&media.streams);
        let inputs: Vec<_> = channels.map(|channel| &channel.input).collect();
        // These hold floats, and so do not implement `Hash`.
        format!("{plan:?} {inputs:?} {:?}", self.filter_state.transition).hash(&mut hasher);
        Ok(hasher.finish())
    }
}

/// Clears the names and the source locations. A plan refers to its parts by their indices.
fn remove_names(plan: &mut Plan) {
    for target in &mut plan.targets {
        if let TargetKey::Named(name) = &mut target.key {
            name.clear();
        }
    }
    for stream in &mut plan.streams {
        stream.location = None;
    }
    for storage in &mut plan.storages {
        storage.name.clear();
        storage.location = None;
        for field in &mut storage.element.fields {
            field.path.clear();
        }
    }
    for step in &mut plan.steps {
        step.name.clear();
        step.guarded_loops.fill(None);
        if let Some(dispatch) = &mut step.dispatch {
            dispatch.location = None;
        }
    }
    for parameter in &mut plan.parameters {
        parameter.name.clear();
    }
}
