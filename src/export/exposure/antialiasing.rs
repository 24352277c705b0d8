//! Chooses how a scene gets several samples in each pixel.

use crate::plan::{Dispatch, Extent, Formula, Plan, Step, StepKind, Storage};

/// The smallest size of a pixel in a storage buffer.
const PIXEL_BYTES: u64 = 4;

#[derive(Clone, Copy)]
pub(super) enum Antialiasing<'a> {
    /// The frame is rendered once for each sample, and the image pass is offset by a fraction of a pixel.
    Offsets,
    /// Every pass is rendered larger, and the result is filtered down. This is for passes that read each other's
    /// pixels, which an offset would misalign.
    Supersampling,
    /// Neither method keeps the picture as it is, so a pixel has one sample.
    Unavailable { scattering_pass: &'a Step },
}

impl<'a> Antialiasing<'a> {
    /// Chooses the method for a canvas of `size`.
    ///
    /// A compute pass that scatters a fixed number of particles would spread them over more pixels in a larger canvas,
    /// which dims the picture. Such a scene keeps its size.
    pub fn of(plan: &'a Plan, size: [u32; 2]) -> Self {
        if !plan.has_buffers() {
            return Self::Offsets;
        }
        let mut steps = plan.steps.iter();
        let scattering_pass = steps.find(|step| scatters(plan, step, size));
        let dispatches: Vec<_> = plan.steps.iter().filter_map(|step| step.dispatch.as_ref()).collect();
        let has_only_fixed_grids = !dispatches.is_empty() && dispatches.into_iter().all(has_fixed_grid);
        if allows_offsets(plan) && (scattering_pass.is_some() || has_only_fixed_grids) {
            return Self::Offsets;
        }
        match scattering_pass {
            Some(scattering_pass) => Self::Unavailable { scattering_pass },
            None => Self::Supersampling,
        }
    }
}

/// Returns whether the image gets data only through storage buffers, and each frame can be rolled back.
fn allows_offsets(plan: &Plan) -> bool {
    let draws_buffer = |step: &Step| step.kind == StepKind::Buffer && step.dispatch.is_none();
    let is_texture = |storage: &Storage| matches!(storage.extent, Extent::Textures { .. });
    !plan.steps.iter().any(draws_buffer)
        && !plan.storages.iter().any(is_texture)
        && !plan.any_step_has(|traits| traits.discards)
}

fn has_fixed_grid(dispatch: &Dispatch) -> bool {
    !dispatch.invocations.iter().any(Formula::depends_on_canvas)
}

/// Returns whether `step` has a grid that does not grow with the canvas, and writes storage that holds pixels.
fn scatters(plan: &Plan, step: &Step, size: [u32; 2]) -> bool {
    let Some(dispatch) = &step.dispatch else {
        return false;
    };
    let holds_pixels = |storage: &Storage| match &storage.extent {
        Extent::Elements(count) => count.depends_on_canvas(),
        Extent::Textures { .. } => true,
        // A buffer of compute.toys does not say what it is for. A single invocation typically updates a camera in it.
        Extent::MaxBytes(_) => {
            let picture_bytes = u64::from(size[0]) * u64::from(size[1]) * PIXEL_BYTES;
            storage.bytes(size) >= picture_bytes && dispatch.invocations(size) != [1; 3]
        }
    };
    has_fixed_grid(dispatch) && step.storages_written().any(|id| holds_pixels(&plan[id]))
}
