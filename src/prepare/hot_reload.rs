//! Builds a shader again when one of its files has changed.

use std::path::PathBuf;

use super::{Scene, SceneOptions};
use crate::diagnostic::Result;
use crate::disk::Stamp;
use crate::formats::LoadOptions;
use crate::project::Project;
use crate::render::Gpu;
use crate::syntax::files::Dependencies;

/// Watches a shader, its includes, its passes and its media, by looking at them when it is asked to.
pub struct HotReload {
    gpu: Gpu,
    shader: PathBuf,
    load: LoadOptions,
    options: SceneOptions,
    /// None before the first look.
    dependencies: Option<Dependencies>,
    last: Option<Scene>,
}

impl HotReload {
    /// It reads nothing until the first [`Self::poll`].
    pub fn new(gpu: &Gpu, shader: impl Into<PathBuf>, load: LoadOptions, options: SceneOptions) -> Self {
        Self {
            gpu: gpu.clone(),
            shader: shader.into(),
            load,
            options,
            dependencies: None,
            last: None,
        }
    }

    /// The scene or its errors, the first time and after each change, and otherwise None. It compiles on the calling
    /// thread, and only the passes that have changed. With no change it is cheap enough for every frame.
    pub fn poll(&mut self) -> Option<Result<Scene>> {
        let is_current = |files: &Dependencies| files.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        if self.dependencies.as_ref().is_some_and(is_current) {
            return None;
        }
        let (project, dependencies) = Project::load_watched(&self.shader, &self.load);
        self.dependencies = Some(dependencies);
        let scene = project.and_then(|project| Scene::rebuild(&self.gpu, project, &self.options, self.last.as_ref()));
        Some(scene.inspect(|scene| self.last = Some(scene.clone())))
    }
}
