//! The inputs of a frame, and the uniforms that are derived from them.

use super::commands::DrawCall;
use crate::media::Shape;
use crate::plan::uniforms::Uniforms;
use crate::plan::{Plan, StepKind};
use crate::render::{DisplaySettings, Frame};

/// Where the canvas is in a picture that may be larger than it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The size of the whole picture, which is what `iResolution` reports.
    pub picture_size: [u32; 2],
    /// The position of the canvas's first pixel in the picture.
    pub corner: [u32; 2],
    /// A fraction of a pixel that is added to each pixel's position in the image pass.
    pub sample_offset: [f32; 2],
}

impl Viewport {
    /// Returns whether both cover the same pixels of the same picture.
    pub fn has_same_region(self, other: Self) -> bool {
        self.picture_size == other.picture_size && self.corner == other.corner
    }
}

/// Everything that it takes to draw a frame again.
#[derive(Clone, Debug, Default)]
pub struct FrameInputs {
    pub frame: Frame,
    pub display: DisplaySettings,
    pub viewport: Option<Viewport>,
    /// Whether an adaptive step only shades the current work list into the pixel buffer, and leaves the canvas as it
    /// is.
    pub keeps_work_list: bool,
}

impl FrameInputs {
    /// Returns the uniforms of a draw call, except for those that depend on its tiles and its channels.
    pub fn uniforms(&self, plan: &Plan, call: DrawCall, canvas: [u32; 2]) -> Uniforms {
        let frame = &self.frame;
        let step = &plan.steps[call.step];
        let target = &plan[step.target];
        let [width, height, _] = target.extent(canvas);
        let size = if step.dispatch.is_some() {
            canvas
        } else {
            [width, height]
        };
        let viewport = match self.viewport {
            Some(viewport) if step.kind == StepKind::Image => viewport,
            _ => Viewport {
                picture_size: size,
                corner: [0; 2],
                sample_offset: [0.0; 2],
            },
        };
        let mut display = self.display;
        display.pinned = match display.pinned {
            Some(_) if target.shape == Shape::Cube => None,
            Some(pixel) if size != canvas => pixel_in_target(pixel, canvas, size),
            pinned => pinned,
        };
        Uniforms {
            resolution: [viewport.picture_size[0] as f32, viewport.picture_size[1] as f32, 1.0],
            time: frame.time as f32,
            mouse: frame.mouse,
            date: frame.date,
            time_delta: frame.delta,
            rate: frame.rate,
            number: call.frame_number.cast_signed(),
            view: frame.viewpoint.matrix(),
            view_change: [frame.viewpoint.has_moved.into(), 0, 0],
            beat_lead: frame.beat_lead,
            part: call.part,
            offset: [0, 1].map(|axis| viewport.corner[axis] as f32 + viewport.sample_offset[axis]),
            pointer: frame.pointer,
            ..display.uniforms()
        }
    }
}

/// Maps a pixel of the canvas to a target of another size, which is shown centred and as large as fits. Returns None
/// for a pixel to the left of the target or below it.
fn pixel_in_target(pixel: [u32; 2], canvas: [u32; 2], target: [u32; 2]) -> Option<[u32; 2]> {
    let canvas = canvas.map(f64::from);
    let target = target.map(f64::from);
    let scale = (canvas[0] / target[0]).min(canvas[1] / target[1]);
    let map_axis = |axis: usize| {
        let from_centre = f64::from(pixel[axis]) + 0.5 - canvas[axis] / 2.0;
        let position = from_centre / scale + target[axis] / 2.0;
        (position >= 0.0).then_some(position as u32)
    };
    Some([map_axis(0)?, map_axis(1)?])
}
