//! The renderer that callers see: an executor, and the scene whose plans it runs.

use std::sync::Arc;

use super::{Scene, SceneOptions};
use crate::diagnostic::{Error, Result};
use crate::media::Shape;
use crate::plan::measurements::Measurements;
use crate::plan::{Resource, TargetKey};
use crate::project::Input;
use crate::render::{DisplaySettings, Executor, Frame, Picture, Progress, ReadbackPool, Region, Timeline};

/// A scene with its canvas and the state in its buffers.
pub struct Renderer {
    scene: Scene,
    pub(crate) executor: Executor,
}

impl Renderer {
    /// A renderer for a canvas of `size` pixels.
    pub fn new(scene: Scene, size: [u32; 2]) -> Result<Self> {
        let scene = scene.for_canvas(size)?;
        Ok(Self {
            executor: Executor::new(&scene.exact, size)?,
            scene,
        })
    }

    /// What it draws.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The canvas's width and height.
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

    /// Puts a texture of yours on the channel of that number, in every pass that has nothing there, or a picture or a
    /// video. It is read anew for each frame, with its top row at v = 1 and its numbers as they are stored. It needs
    /// the usage `TEXTURE_BINDING`.
    pub fn set_channel(&mut self, channel: usize, texture: Option<&wgpu::Texture>) -> Result<()> {
        self.executor.host(channel, texture)
    }

    /// Draws one frame. It may still be waiting to run on return; a fault in it is then reported by a later call.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        self.draw_while(frame, &|| true).map(drop)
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
        (self.executor.first_frame_to_draw(number)..=number).try_for_each(|number| self.draw(&timeline.frame(number)))
    }

    /// Waits until all frames are drawn.
    pub fn finish(&mut self) -> Result<()> {
        self.executor.finish()
    }

    /// The last frame's picture.
    pub fn picture(&mut self) -> Result<Picture> {
        self.executor
            .read(&self.executor.canvas().clone(), &ReadbackPool::new(1))?
            .into_picture()
    }

    /// Like `draw`, but asks `keep_going` between the parts of a slow frame.
    pub(crate) fn draw_while(&mut self, frame: &Frame, keep_going: &dyn Fn() -> bool) -> Result<Progress> {
        let scene = &self.scene;
        if !scene.options.live_parameters && !scene.changed(&frame.parameters)?.is_empty() {
            let options = SceneOptions {
                live_parameters: true,
                ..SceneOptions::clone(&scene.options)
            };
            self.scene = Scene::rebuild(scene.gpu(), scene.project().clone(), &options, Some(scene))?;
        }
        let loaded = self.scene.plan_for(&frame.parameters)?;
        if !Arc::ptr_eq(loaded, self.executor.loaded()) {
            self.executor.change(loaded, self.executor.size())?;
        }
        self.executor.draw(frame, keep_going)
    }

    /// Returns the frame to draw next on the way to `goal`. For a scene without state, that is `goal` itself.
    pub(crate) fn first_frame_to_draw(&self, goal: &Frame) -> u32 {
        self.executor.first_frame_to_draw(goal.number)
    }

    /// Sets how an inspected scene is displayed in the following frames.
    pub(crate) fn set_display_settings(&mut self, settings: DisplaySettings) {
        self.executor.viewing = settings;
    }

    /// Returns what the instrumented passes measured in the last frame.
    pub(crate) fn measurements(&mut self) -> Result<Measurements> {
        self.executor.measurements()
    }

    /// The numbers behind a part of an inspected project's picture. The part must lie within the canvas.
    pub(crate) fn numbers(&mut self, region: Region) -> Result<Picture> {
        let key = self
            .scene
            .project
            .inspected
            .as_ref()
            .map(|inspected| TargetKey::Named(inspected.numbers.clone()));
        let target = key.and_then(|key| self.executor.loaded().plan.target(&key));
        self.executor
            .part_of(target.ok_or_else(|| Error::new("nothing is being inspected"))?, region)
    }

    /// None for an input that has no texture yet.
    pub(crate) fn thumbnails<'a>(&mut self, inputs: impl Iterator<Item = &'a Input>) -> Result<Vec<Option<Picture>>> {
        let resource = |input: &Input| match *input {
            Input::Buffer(ref name) | Input::Cube(ref name) => self
                .executor
                .loaded()
                .plan
                .target(&TargetKey::Named(name.clone()))
                .map(Resource::Target),
            Input::Keyboard { tells_releases } => Some(Resource::Keyboard { tells_releases }),
            _ => self
                .scene
                .media
                .find(self.scene.project.channels().find(|channel| channel.input == *input)?),
        };
        let resources: Vec<(Resource, Shape)> = inputs
            .map(|input| (resource(input).unwrap_or(Resource::Nothing), input.shape()))
            .collect();
        self.executor.thumbnails(&resources)
    }
}
