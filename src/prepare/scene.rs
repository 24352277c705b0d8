//! A project that is ready to draw.

use std::sync::Arc;
use std::time::Duration;

use super::SceneOptions;
use super::passes::BuiltPass;
use crate::compile::planning::Media;
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, unknown};
use crate::plan::Plan;
use crate::project::Project;
use crate::render::{Gpu, LoadedPlan, ParameterValues};

/// A project with its pipelines built and its media on the GPU. It holds no state, so clones are cheap and can be
/// drawn by several renderers.
#[derive(Clone)]
pub struct Scene {
    pub(crate) project: Arc<Project>,
    /// What it is compiled for, if its code has the canvas's size as a constant.
    pub(super) canvas: [u32; 2],
    /// With every parameter compiled in.
    pub(crate) exact: Arc<LoadedPlan>,
    /// With as many parameters as the code allows read from the uniforms, if it was asked for and any can be.
    pub(crate) live: Option<Arc<LoadedPlan>>,
    /// Those of both plans, for the next build to take.
    pub(super) passes: Vec<BuiltPass>,
    pub(super) media: Arc<Media>,
    pub(super) options: Arc<SceneOptions>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(crate) build_times: BuildTimes,
}

/// Summed over the passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct BuildTimes {
    /// In our compiler.
    pub compile: Duration,
    /// In wgpu and the driver.
    pub pipeline: Duration,
}

impl Scene {
    /// What it was built from.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Whether a frame depends on the frames before it.
    pub fn keeps_state(&self) -> bool {
        self.plan().state_holder().is_some()
    }

    /// What the user should know besides the project's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.exact.plan
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.exact.gpu
    }

    /// Whether the parameter of this number can change with no compile.
    pub(crate) fn is_live(&self, parameter: usize) -> bool {
        self.live
            .as_ref()
            .is_some_and(|live| live.plan.parameters[parameter].is_live)
    }

    /// `size` if the GPU can hold a canvas that large, and otherwise the largest of that shape that it can.
    pub(crate) fn largest_canvas(&self, size: [u32; 2]) -> [u32; 2] {
        self.plan()
            .largest_canvas(size, self.gpu().device.limits().max_texture_dimension_2d)
    }

    /// The numbers of the parameters to which `values` give another value than they were loaded with.
    pub(super) fn changed(&self, values: &ParameterValues) -> Result<Vec<usize>> {
        let (parameters, mut changed) = (&self.project.parameters, Vec::new());
        for (name, value) in values.0.iter() {
            let names = parameters.iter().map(|parameter| parameter.name.as_str());
            let index = names.clone().position(|known| known == name);
            let index = index.ok_or_else(|| Error::of(ErrorKind::Parameter, unknown("parameter", name, names)))?;
            let (loaded, width) = (&parameters[index].value, parameters[index].value.numbers.len());
            if loaded.floats()[..width] != value[..width] {
                changed.push(index);
            }
        }
        Ok(changed)
    }

    /// The plan that draws these values. A driver works some things out differently when it does not know a number,
    /// such as `pow(-1., 2.)`, so the exact one is taken wherever it will do.
    pub(crate) fn plan_for(&self, values: &ParameterValues) -> Result<&Arc<LoadedPlan>> {
        let changed = self.changed(values)?;
        if let Some(&fixed) = changed.iter().find(|&&parameter| !self.is_live(parameter)) {
            let name = &self.project.parameters[fixed].name;
            let message =
                format!("the code needs `{name}` to be a constant; to change it, load the shader with a setting");
            return Err(Error::of(ErrorKind::Parameter, message));
        }
        Ok(self
            .live
            .as_ref()
            .filter(|_| !changed.is_empty())
            .unwrap_or(&self.exact))
    }
}
