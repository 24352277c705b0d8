//! A project that is ready to draw.

use std::sync::Arc;

use super::SceneOptions;
use super::passes::{BuildTimes, BuiltPass};
use crate::compile::planning::PlanMedia;
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, unknown_name_message};
use crate::plan::Plan;
use crate::project::Project;
use crate::render::{Gpu, LoadedPlan, ParameterValues};

/// A project with its pipelines built and its media on the GPU. A scene holds no state, so clones are cheap and several
/// renderers can draw it.
#[derive(Clone)]
pub struct Scene {
    pub(crate) project: Arc<Project>,
    /// The canvas size that the passes were compiled for. It matters only to code that needs the size as a constant.
    pub(super) canvas: [u32; 2],
    /// The plan in which every parameter is compiled in as a constant.
    pub(crate) exact: Arc<LoadedPlan>,
    /// The plan that reads as many parameters from the uniforms as the code allows. `None` if
    /// [`SceneOptions::live_parameters`] is off, or if no parameter can be live.
    pub(crate) live: Option<Arc<LoadedPlan>>,
    /// The passes of both plans, which the next build reuses where they have not changed.
    pub(super) passes: Vec<BuiltPass>,
    /// The channels that the plans' images and streams were loaded for, in the order of their ids.
    pub(super) media: Arc<PlanMedia>,
    pub(super) options: Arc<SceneOptions>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(crate) build_times: BuildTimes,
    /// Whether the scene's audio includes that of a filter's input videos. See [`Scene::with_input_audio`].
    pub(super) plays_input_audio: bool,
}

impl Scene {
    /// Returns the project that the scene was built from.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Whether a frame depends on the frames before it.
    pub fn keeps_state(&self) -> bool {
        self.plan().first_stateful_step().is_some()
    }

    /// Returns the warnings from building the scene. The warnings from loading are in [`Project::warnings`].
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Returns the plan in which every parameter is a constant.
    pub(crate) fn plan(&self) -> &Plan {
        &self.exact.plan
    }

    /// Returns whether any pass that draws pixels runs as a compute shader.
    pub(crate) fn uses_compute_path(&self) -> bool {
        self.plan().draw_path_name() != "fragment"
    }

    /// Returns whether the image is shaded adaptively. Even if that was requested, it is not where it cannot gain.
    pub(crate) fn is_adaptive(&self) -> bool {
        self.plan().adaptive_step().is_some()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.exact.gpu
    }

    /// Whether the parameter at index `parameter` can change without a recompile.
    pub(crate) fn is_live(&self, parameter: usize) -> bool {
        match &self.live {
            Some(live) => live.plan.parameters[parameter].is_live,
            None => false,
        }
    }

    /// Returns `size` if it is within the GPU's limits, and otherwise the largest size of that aspect ratio that is.
    pub(crate) fn largest_canvas(&self, size: [u32; 2]) -> [u32; 2] {
        let max_side = self.gpu().device.limits().max_texture_dimension_2d;
        self.plan().largest_canvas(size, max_side)
    }

    /// Returns the indices of the parameters whose entry in `values` differs from the value that they were loaded with.
    /// Fails if `values` names a parameter that the project does not have.
    pub(super) fn changed_parameters(&self, values: &ParameterValues) -> Result<Vec<usize>> {
        let parameters = &self.project.parameters;
        let mut changed = Vec::new();
        for (name, value) in values.0.iter() {
            let Some(index) = parameters.iter().position(|parameter| parameter.name == *name) else {
                let known_names = parameters.iter().map(|parameter| parameter.name.as_str());
                return Err(Error::with_kind(
                    ErrorKind::Parameter,
                    unknown_name_message("parameter", name, known_names),
                ));
            };
            let loaded_value = &parameters[index].value;
            let components = loaded_value.numbers.len();
            if loaded_value.to_floats()[..components] != value[..components] {
                changed.push(index);
            }
        }
        Ok(changed)
    }

    /// Returns the plan that can draw with these parameter values. Fails if one of them changes a parameter that has to
    /// be a constant.
    ///
    /// The exact plan is preferred, because a driver computes some expressions, such as `pow(-1., 2.)`, differently
    /// when it cannot fold them.
    pub(crate) fn plan_for(&self, values: &ParameterValues) -> Result<&Arc<LoadedPlan>> {
        let changed = self.changed_parameters(values)?;
        if let Some(&constant) = changed.iter().find(|&&parameter| !self.is_live(parameter)) {
            let name = &self.project.parameters[constant].name;
            let message =
                format!("the code needs `{name}` to be a constant; to change it, load the shader with a setting");
            return Err(Error::with_kind(ErrorKind::Parameter, message));
        }
        match &self.live {
            Some(live) if !changed.is_empty() => Ok(live),
            _ => Ok(&self.exact),
        }
    }
}
