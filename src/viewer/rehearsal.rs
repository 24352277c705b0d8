//! Draws a scene once, small and unseen, so that neither its faults nor the software driver's compile meet an audience.

use std::time::Duration;

use super::painter::surviving;
use crate::diagnostic::Result;
use crate::{Renderer, Scene, Timeline};

/// Like most canvases, it has no side that is a power of two: the software driver compiles other code for those.
const SIZE: [u32; 2] = [120, 68];
/// The longest that the picture on show waits behind it.
const SLICE: Duration = Duration::from_millis(5);

pub fn rehearse(scene: &Scene) -> Result<()> {
    surviving(|| {
        let (mut renderer, frame) = (Renderer::new(scene.clone(), SIZE)?, Timeline::default().frame(0));
        renderer.executor.limit_slice(SLICE);
        renderer.draw(&frame)?;
        // Once a parameter has moved, other code draws.
        if let Some(live) = renderer.scene().live.clone() {
            renderer.executor.change(&live, SIZE)?;
            renderer.executor.draw(&frame, &|| true)?;
        }
        renderer.finish()
    })
}
