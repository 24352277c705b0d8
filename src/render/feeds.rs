//! Keeps the textures of sound and video channels at the frame's time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::{GpuTexture, Scene};
use crate::diagnostic::Result;
use crate::media::{Cursor, Stream, Texture};
use crate::project::Input;

#[derive(Default)]
pub struct Feeds {
    /// The time of the textures.
    pub time: f64,
    /// How long to wait for a video's frame before showing an older one. With None, every frame is exact.
    pub hurry: Option<Duration>,
    /// Whether `feeds` are those of the scene being drawn.
    fit_scene: bool,
    feeds: HashMap<Input, Feed>,
}

struct Feed {
    cursor: Cursor,
    shown: Option<(Arc<Texture>, GpuTexture)>,
}

impl Feeds {
    pub fn forget_scene(&mut self) {
        self.fit_scene = false;
    }

    pub fn may_be_stale(&self, scene: &Scene) -> bool {
        !self.fit_scene || !scene.streams.is_empty()
    }

    /// A stream that outlives a reload keeps its place. One that no pass reads is not decoded.
    pub fn update(&mut self, scene: &Scene, time: f64) -> Result<()> {
        self.feeds.retain(|input, _| scene.reads(|read| read == input));
        (self.time, self.fit_scene) = (time, true);
        for (input, stream) in scene.streams.iter().filter(|(input, _)| scene.reads(|read| read == *input)) {
            let feed = self.feeds.entry(input.clone()).or_insert_with(|| Feed::new(stream));
            let place = || scene.project.channels().find(|channel| channel.input == *input)?.location.clone();
            feed.update(scene, input, time, self.hurry).map_err(|error| error.or_at(place()))?;
        }
        Ok(())
    }

    pub fn texture(&self, input: &Input) -> Option<&GpuTexture> {
        self.feeds.get(input)?.shown.as_ref().map(|(_, texture)| texture)
    }
}

impl Feed {
    fn new(stream: &Stream) -> Self {
        Self { cursor: stream.cursor(), shown: None }
    }

    fn update(&mut self, scene: &Scene, input: &Input, time: f64, hurry: Option<Duration>) -> Result<()> {
        let source = (self.cursor)(time, hurry)?;
        let mut readers = scene.project.channels().filter(|channel| channel.input == *input);
        let mipmapped = readers.any(|channel| channel.sampling.mipmap.is_some());
        let oriented = || {
            let mut texture = Arc::clone(&source);
            if matches!(input, Input::Video { flip: true, .. } | Input::Webcam { flip: true }) {
                Arc::make_mut(&mut texture).flip();
            }
            texture
        };
        // A picture of one pixel has no levels to make.
        let lacks_levels =
            |texture: &GpuTexture| mipmapped && texture.texture.mip_level_count() == 1 && source.size != [1; 3];
        match &mut self.shown {
            Some((shown, texture)) if shown.size == source.size && !lacks_levels(texture) => {
                if !Arc::ptr_eq(shown, &source) {
                    texture.fill(&scene.gpu, &oriented())?;
                    *shown = source;
                }
            }
            shown => *shown = Some((Arc::clone(&source), GpuTexture::upload(&scene.gpu, &oriented(), mipmapped)?)),
        }
        Ok(())
    }
}
