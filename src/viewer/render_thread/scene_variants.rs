//! The render thread's scene in its two variants, with full and with adaptive shading.

use std::sync::{Arc, Weak};

use crate::render::LoadedPlan;
use crate::{Frame, Scene, Shading};

#[derive(Default)]
pub struct SceneVariants {
    full: Option<Scene>,
    adaptive: Option<Scene>,
    /// The variant that the renderer has. It is None until the renderer has accepted one of the newest scene.
    loaded: Option<Shading>,
    /// The plans that have been drawn, and that the driver has therefore compiled.
    drawn_plans: Vec<Weak<LoadedPlan>>,
}

impl SceneVariants {
    /// Takes the scenes that a job brings. A new full scene replaces both variants.
    pub fn receive(&mut self, full: Option<Scene>, adaptive: Option<Scene>) {
        if full.is_some() {
            self.full = full;
            self.adaptive = None;
            self.loaded = None;
        }
        if self.adaptive.is_none() {
            self.adaptive = adaptive;
        }
    }

    pub fn get(&self, shading: Shading) -> Option<&Scene> {
        match shading {
            Shading::Full => self.full.as_ref(),
            Shading::Adaptive => self.adaptive.as_ref(),
        }
    }

    pub fn is_loaded(&self, shading: Shading) -> bool {
        self.loaded == Some(shading)
    }

    pub fn set_loaded(&mut self, shading: Shading) {
        self.loaded = Some(shading);
    }

    /// Stores the renderer's copy of the loaded variant, which it may have compiled again for its canvas or for live
    /// parameters. Returning to the variant then needs no compile.
    pub fn store_loaded(&mut self, scene: &Scene) {
        match self.loaded {
            Some(Shading::Full) => self.full = Some(scene.clone()),
            Some(Shading::Adaptive) => self.adaptive = Some(scene.clone()),
            None => {}
        }
    }

    /// Notes that `scene` is about to draw `frame`. Returns whether that is the first draw of its plan.
    pub fn note_draw(&mut self, scene: &Scene, frame: &Frame) -> bool {
        let Ok(plan) = scene.plan_for(&frame.parameters) else {
            return true;
        };
        let plan = Arc::downgrade(plan);
        self.drawn_plans.retain(|drawn| drawn.strong_count() > 0);
        let is_first = !self.drawn_plans.iter().any(|drawn| drawn.ptr_eq(&plan));
        if is_first {
            self.drawn_plans.push(plan);
        }
        is_first
    }
}
