//! The renderer that callers see: a scene, and the executor that runs its plans.
//!
//! This file has the public methods. `pipelining` and `readings` add those that only the window and exports need.

mod pipelining;
mod readings;

use super::Scene;
use crate::diagnostic::Result;
use crate::render::{DrawOptions, Executor, Frame, Picture, ReadbackPool, Rollback, Timeline};

/// A scene with its canvas and the state in its buffers.
pub struct Renderer {
    scene: Scene,
    executor: Executor,
}

impl Renderer {
    /// Creates a renderer for a canvas of `size` pixels.
    pub fn new(scene: Scene, size: [u32; 2]) -> Result<Self> {
        let scene = scene.for_canvas(size)?;
        let executor = Executor::new(&scene.exact, size)?;
        Ok(Self { scene, executor })
    }

    /// Returns the scene that is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Returns the canvas's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.executor.size()
    }

    /// Takes another scene or size. Buffers that keep their names keep their contents. On failure nothing changes.
    pub fn change(&mut self, scene: Scene, size: [u32; 2]) -> Result<()> {
        let scene = scene.for_canvas(size)?;
        self.executor.change(&scene.exact, size)?;
        self.scene = scene;
        Ok(())
    }

    /// Puts a texture of yours on the channel of that number, in every pass that has nothing there, or an image or a
    /// video. It is read anew for each frame, with its top row at v = 1 and its numbers as they are stored. It needs
    /// the usage `TEXTURE_BINDING`.
    pub fn set_channel(&mut self, channel: usize, texture: Option<&wgpu::Texture>) -> Result<()> {
        self.executor.set_external_channel(channel, texture)
    }

    /// Draws one frame. It may still be waiting to run on return; an error in it is then reported by a later call.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        self.draw_with(frame, DrawOptions::uncancellable(Rollback::Never))?;
        Ok(())
    }

    /// Draws one frame into a texture of yours, top row first and with no readback. The canvas takes its size. It
    /// needs the usage `RENDER_ATTACHMENT`, and stores the shader's numbers as they are, also in an sRGB format.
    pub fn draw_into(&mut self, frame: &Frame, texture: &wgpu::Texture) -> Result<()> {
        let size = [texture.width(), texture.height()];
        if size != self.size() {
            self.change(self.scene.clone(), size)?;
        }
        self.draw(frame)?;
        self.executor.copy_to(texture)
    }

    /// Draws frame `number` of `timeline`, after the frames before it if the scene keeps state.
    pub fn play_to(&mut self, timeline: &Timeline, number: u32) -> Result<()> {
        for number in self.first_frame_to_draw(&timeline.frame(number))..=number {
            self.draw(&timeline.frame(number))?;
        }
        Ok(())
    }

    /// Waits until all frames are drawn.
    pub fn finish(&mut self) -> Result<()> {
        self.executor.finish()
    }

    /// Reads the last frame's picture.
    pub fn picture(&mut self) -> Result<Picture> {
        self.read(&self.canvas(), &ReadbackPool::new(1))?.into_picture()
    }
}
