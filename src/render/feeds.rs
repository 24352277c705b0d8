//! Keeps the textures of sound and video channels at the frame's time.

use std::sync::Arc;
use std::time::Duration;

use super::{Gpu, GpuTexture, LoadedPlan};
use crate::diagnostic::Result;
use crate::media::{Cursor, Stream, Texture};
use crate::plan::{self, Resource, StreamId};

#[derive(Default)]
pub struct Feeds {
    /// The time of the textures.
    pub time: f64,
    /// How long to wait for a video's frame before showing an older one. With None, every frame is exact.
    pub hurry: Option<Duration>,
    /// By their ids. None is one that no step reads, and that is not decoded.
    feeds: Vec<Option<Feed>>,
}

struct Feed {
    stream: Stream,
    is_flipped: bool,
    shows_spectra: bool,
    cursor: Cursor,
    shown: Option<(Arc<Texture>, GpuTexture)>,
}

impl Feeds {
    /// A stream that outlives a reload keeps its place.
    pub fn fit(&mut self, LoadedPlan { plan, streams, .. }: &LoadedPlan) {
        let mut old = std::mem::take(&mut self.feeds);
        for (index, (stream, planned)) in streams.iter().zip(&plan.streams).enumerate() {
            let (is_flipped, shows_spectra) = (planned.flip, planned.shows_spectra);
            let is_same = |feed: &mut Feed| {
                feed.stream.is_same(stream) && (feed.is_flipped, feed.shows_spectra) == (is_flipped, shows_spectra)
            };
            let cursor = || if shows_spectra { stream.spectra() } else { stream.cursor() };
            let new = || Feed { stream: stream.clone(), is_flipped, shows_spectra, cursor: cursor(), shown: None };
            let is_read = plan.reads(|read| read == Resource::Stream(StreamId(index)));
            self.feeds.push(is_read.then(|| old.iter_mut().find_map(|feed| feed.take_if(is_same)).unwrap_or_else(new)));
        }
    }

    pub fn update(&mut self, loaded: &LoadedPlan, time: f64) -> Result<()> {
        self.time = time;
        for (feed, planned) in self.feeds.iter_mut().zip(&loaded.plan.streams) {
            if let Some(feed) = feed {
                feed.update(&loaded.gpu, planned, time, self.hurry)
                    .map_err(|error| error.or_at(planned.location.clone()))?;
            }
        }
        Ok(())
    }

    pub fn texture(&self, id: StreamId) -> Option<&GpuTexture> {
        self.feeds.get(id.0)?.as_ref()?.shown.as_ref().map(|(_, texture)| texture)
    }
}

impl Feed {
    fn update(&mut self, gpu: &Gpu, planned: &plan::Stream, time: f64, hurry: Option<Duration>) -> Result<()> {
        let source = (self.cursor)(time, hurry)?;
        let oriented = || {
            let mut texture = Arc::clone(&source);
            if planned.flip {
                Arc::make_mut(&mut texture).flip();
            }
            if planned.premultiplies {
                Arc::make_mut(&mut texture).premultiply();
            }
            texture
        };
        // A picture of one pixel has no levels to make.
        let lacks_levels =
            |texture: &GpuTexture| planned.mipmapped && texture.texture.mip_level_count() == 1 && source.size != [1; 3];
        match &mut self.shown {
            Some((shown, texture)) if shown.size == source.size && !lacks_levels(texture) => {
                if !Arc::ptr_eq(shown, &source) {
                    texture.fill(gpu, &oriented())?;
                    *shown = source;
                }
            }
            shown => *shown = Some((Arc::clone(&source), GpuTexture::upload(gpu, &oriented(), planned.mipmapped)?)),
        }
        Ok(())
    }
}
