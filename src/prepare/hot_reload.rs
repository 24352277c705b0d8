//! Rebuilds a shader when one of its files has changed.

use std::path::PathBuf;

use super::{Scene, SceneOptions};
use crate::diagnostic::Result;
use crate::disk::FileStamp;
use crate::formats::LoadOptions;
use crate::project::Project;
use crate::render::Gpu;
use crate::syntax::files::Dependencies;

/// Rebuilds a shader when it, its includes, its passes or its media change. The files are checked only when
/// [`Self::poll`] is called.
pub struct HotReload {
    gpu: Gpu,
    shader: PathBuf,
    load_options: LoadOptions,
    scene_options: SceneOptions,
    /// The files that the last load read or looked for. `None` before the first poll.
    dependencies: Option<Dependencies>,
    /// The last scene that was built without errors. The next build reuses its unchanged passes and media.
    last_good_scene: Option<Scene>,
}

impl HotReload {
    /// Creates a reloader for `shader`. No file is read until the first [`Self::poll`].
    pub fn new(gpu: &Gpu, shader: impl Into<PathBuf>, load: LoadOptions, options: SceneOptions) -> Self {
        Self {
            gpu: gpu.clone(),
            shader: shader.into(),
            load_options: load,
            scene_options: options,
            dependencies: None,
            last_good_scene: None,
        }
    }

    /// Returns the new scene or its errors on the first call and after each change, and `None` otherwise.
    ///
    /// The call blocks while the changed passes compile. When nothing has changed, it is cheap enough for every frame.
    pub fn poll(&mut self) -> Option<Result<Scene>> {
        if self.is_up_to_date() {
            return None;
        }
        Some(self.rebuild())
    }

    /// Whether the shader has been loaded, and none of its files has changed since.
    fn is_up_to_date(&self) -> bool {
        match &self.dependencies {
            Some(files) => files.iter().all(|(path, stamp)| FileStamp::for_path(path) == *stamp),
            None => false,
        }
    }

    fn rebuild(&mut self) -> Result<Scene> {
        let (project, dependencies) = Project::load_watched(&self.shader, &self.load_options);
        // A load that fails has dependencies too, and the fix will be in one of them.
        self.dependencies = Some(dependencies);
        let scene = Scene::rebuild(&self.gpu, project?, &self.scene_options, self.last_good_scene.as_ref())?;
        self.last_good_scene = Some(scene.clone());
        Ok(scene)
    }
}
