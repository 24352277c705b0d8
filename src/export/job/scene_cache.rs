//! Keeps the GPU and the compiled scenes from one job to the next, so that filtering a folder compiles its shader once
//! and not once per file.

use std::collections::HashSet;

use super::{Observer, Request};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::{Gpu, Project, Scene, SceneOptions};

pub struct SceneCache<'a> {
    request: &'a Request<'a>,
    observer: &'a dyn Observer,
    /// The GPU, which is opened when the first scene is built.
    gpu: Option<Gpu>,
    /// The last scene that was built with an 8-bit image.
    byte_scene: Option<Scene>,
    /// The last scene that was built with a float image. A folder can hold files that need either kind.
    float_scene: Option<Scene>,
    /// The text of each warning that the observer has been given.
    reported_warnings: HashSet<String>,
}

impl<'a> SceneCache<'a> {
    pub fn new(request: &'a Request, observer: &'a dyn Observer) -> Self {
        Self {
            request,
            observer,
            gpu: None,
            byte_scene: None,
            float_scene: None,
            reported_warnings: HashSet::new(),
        }
    }

    /// Returns whether no job has got as far as opening the GPU.
    pub fn is_unused(&self) -> bool {
        self.gpu.is_none()
    }

    /// Compiles `project`, reusing what it can of the previous scene. With `float_image`, the image is not clamped or
    /// rounded to 8 bits. Under `--path auto`, a `like` snapshot decides the path, so that its pixels come out the same.
    ///
    /// The observer is given each warning only once, because most are the same for every file of a folder.
    pub fn build(&mut self, project: Project, float_image: bool, like: Option<&FrameSnapshot>) -> Result<Scene> {
        self.report_warnings(&project.warnings());
        let mut gpu = self.open_gpu()?;
        if let Some(uses_compute) = like.and_then(|snapshot| snapshot.uses_compute) {
            gpu = gpu.with_compute_preference(uses_compute);
        }
        let options = SceneOptions {
            float_image,
            ..self.request.scene_options.clone()
        };
        let cached = if float_image {
            &mut self.float_scene
        } else {
            &mut self.byte_scene
        };
        let scene = Scene::rebuild(&gpu, project, &options, cached.as_ref())?;
        *cached = Some(scene.clone());
        self.report_warnings(scene.warnings());
        Ok(scene)
    }

    fn open_gpu(&mut self) -> Result<Gpu> {
        if let Some(gpu) = &self.gpu {
            return Ok(gpu.clone());
        }
        let gpu = Gpu::new(self.request.adapter.as_deref())?;
        self.observer.gpu_opened(&gpu);
        self.gpu = Some(gpu.clone());
        Ok(gpu)
    }

    /// Gives the observer those of `warnings` that it has not had yet.
    pub fn report_warnings(&mut self, warnings: &[Diagnostic]) {
        for warning in warnings {
            if self.reported_warnings.insert(warning.to_string()) {
                self.observer.warning(warning);
            }
        }
    }
}
