//! Keeps the textures of sound and video channels at the frame's time.

use std::sync::Arc;
use std::time::Duration;

use crate::diagnostic::Result;
use crate::media::{Cursor, Form, Stream, Texels, Texture};
use crate::plan::{self, Resource, StreamId};
use crate::render::transfer::unpacker::Unpacker;
use crate::render::{Gpu, GpuTexture, LoadedPlan};

#[derive(Default)]
pub struct StreamTextures {
    /// The time of the textures.
    pub time: f64,
    /// How long to wait for a video's frame before showing an older one. With None, every frame is exact.
    pub hurry: Option<Duration>,
    /// By their ids. None is one that no step reads, and that is not decoded.
    feeds: Vec<Option<StreamTexture>>,
}

struct StreamTexture {
    stream: Stream,
    is_flipped: bool,
    form: Form,
    unpacker: Option<Unpacker>,
    cursor: Cursor,
    shown: Option<(Arc<Texture>, GpuTexture)>,
}

impl StreamTextures {
    /// A stream that outlives a reload keeps its place.
    pub fn fit(&mut self, loaded @ LoadedPlan { plan, streams, .. }: &LoadedPlan) {
        let mut old = std::mem::take(&mut self.feeds);
        for (index, (stream, planned)) in streams.iter().zip(&plan.streams).enumerate() {
            let form = match planned.shows_spectra {
                true => Form::Spectra,
                false if loaded.converts_on_gpu() => Form::Planes,
                false => Form::Plain,
            };
            let is_flipped = planned.flip;
            let is_same = |feed: &mut StreamTexture| {
                feed.stream.is_same(stream) && (feed.is_flipped, feed.form) == (is_flipped, form)
            };
            let new = || StreamTexture {
                stream: stream.clone(),
                is_flipped,
                form,
                unpacker: None,
                cursor: stream.cursor(form),
                shown: None,
            };
            let is_read = plan.reads(|read| read == Resource::Stream(StreamId(index)));
            self.feeds.push(is_read.then(|| {
                old.iter_mut()
                    .find_map(|feed| feed.take_if(is_same))
                    .unwrap_or_else(new)
            }));
        }
    }

    pub fn update(&mut self, loaded: &LoadedPlan, time: f64, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.time = time;
        for (feed, planned) in self.feeds.iter_mut().zip(&loaded.plan.streams) {
            if let Some(feed) = feed {
                (feed.cursor)(time, self.hurry)
                    .and_then(|source| feed.show(&loaded.gpu, planned, source, encoder))
                    .map_err(|error| error.or_at(planned.location.clone()))?;
            }
        }
        Ok(())
    }

    pub fn texture(&self, id: StreamId) -> Option<&GpuTexture> {
        self.feeds
            .get(id.0)?
            .as_ref()?
            .shown
            .as_ref()
            .map(|(_, texture)| texture)
    }
}

impl StreamTexture {
    fn show(
        &mut self,
        gpu: &Gpu,
        planned: &plan::Stream,
        source: Arc<Texture>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        // A picture of one pixel has no levels to make.
        let lacks_levels =
            |texture: &GpuTexture| planned.mipmapped && texture.texture.mip_level_count() == 1 && source.size != [1; 3];
        self.shown
            .take_if(|(shown, texture)| shown.size != source.size || lacks_levels(texture));
        if self
            .shown
            .as_ref()
            .is_some_and(|(shown, _)| Arc::ptr_eq(shown, &source))
        {
            return Ok(());
        }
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
        let texture = match (&source.texels, self.shown.take()) {
            (Texels::Yuv420 { planes, matrix }, shown) => {
                let kept = self.unpacker.take().zip(shown.map(|(_, texture)| texture));
                let new = || Unpacker::new(gpu, source.size, *matrix, planned.flip, planned.mipmapped);
                let (unpacker, texture) = kept.map_or_else(new, Ok)?;
                self.unpacker.insert(unpacker).fill(gpu, encoder, planes, &texture);
                texture
            }
            (_, Some((_, texture))) => texture.fill(gpu, &oriented()).map(|()| texture)?,
            (_, None) => GpuTexture::upload(gpu, &oriented(), planned.mipmapped)?,
        };
        self.shown = Some((source, texture));
        Ok(())
    }
}
