//! Keeps the textures of audio and video channels up to date with the frame's time.

use std::sync::Arc;
use std::time::Duration;

use crate::diagnostic::{Error, Result};
use crate::media::{Stream, StreamFormat, Texels, Texture, TextureReader};
use crate::plan::{self, Resource, StreamId};
use crate::render::transfer::unpacker::Unpacker;
use crate::render::{Gpu, GpuTexture, LoadedPlan};

/// The textures of all audio and video streams of a plan.
#[derive(Default)]
pub struct StreamTextures {
    /// The shader time that the textures were last updated for.
    pub time: f64,
    /// How long an update waits for a video frame before it keeps an older one. With `None`, it always waits for the
    /// exact frame.
    pub max_wait: Option<Duration>,
    /// One entry for each [`StreamId`]. It is `None` for a stream that no step reads, which is never decoded.
    streams: Vec<Option<StreamTexture>>,
}

/// One stream's decoder and texture.
struct StreamTexture {
    stream: Stream,
    is_flipped: bool,
    format: StreamFormat,
    /// Decodes the stream's frame for a given time.
    reader: TextureReader,
    /// Converts YUV frames on the GPU. It is created for the first such frame.
    unpacker: Option<Unpacker>,
    /// The frame that is on the GPU. `None` before the first update.
    current: Option<UploadedFrame>,
    /// How many times the texture has changed.
    version: u64,
}

struct UploadedFrame {
    /// The decoded frame. The reader returns the same `Arc` for as long as the frame has not changed.
    source: Arc<Texture>,
    texture: GpuTexture,
}

impl StreamTextures {
    /// Switches to the streams of another plan. A stream that the old plan read in the same way keeps its decoder and
    /// its texture, so that a reload does not interrupt a video.
    pub fn fit(&mut self, loaded: &LoadedPlan) {
        let mut reusable: Vec<StreamTexture> = self.streams.drain(..).flatten().collect();
        for (index, (stream, settings)) in loaded.streams.iter().zip(&loaded.plan.streams).enumerate() {
            let is_read = loaded
                .plan
                .reads_resource(|resource| resource == Resource::Stream(StreamId(index)));
            if !is_read {
                self.streams.push(None);
                continue;
            }
            let format = if settings.shows_spectra {
                StreamFormat::Spectra
            } else if loaded.converts_on_gpu() {
                StreamFormat::YuvPlanes
            } else {
                StreamFormat::Standard
            };
            let is_match = |old: &StreamTexture| {
                old.stream.is_same(stream) && old.is_flipped == settings.flip && old.format == format
            };
            let texture = match reusable.iter().position(is_match) {
                Some(position) => reusable.remove(position),
                None => StreamTexture::new(stream, settings.flip, format),
            };
            self.streams.push(Some(texture));
        }
    }

    /// Decodes each stream's frame for `time`, and uploads those that have changed.
    pub fn update(&mut self, loaded: &LoadedPlan, time: f64, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.time = time;
        for (stream, settings) in self.streams.iter_mut().zip(&loaded.plan.streams) {
            let Some(stream) = stream else {
                continue;
            };
            let locate = |error: Error| error.with_default_location(settings.location.clone());
            let frame = (stream.reader)(time, self.max_wait).map_err(locate)?;
            stream.upload(&loaded.gpu, settings, frame, encoder).map_err(locate)?;
        }
        Ok(())
    }

    /// Returns a stream's texture, or `None` if the stream is not read or has not been updated yet.
    pub fn texture(&self, id: StreamId) -> Option<&GpuTexture> {
        let stream = self.streams.get(id.0)?.as_ref()?;
        let current = stream.current.as_ref()?;
        Some(&current.texture)
    }

    /// Returns how many times a stream's texture has changed, or `None` if the stream is not read.
    pub fn version(&self, id: StreamId) -> Option<u64> {
        Some(self.streams.get(id.0)?.as_ref()?.version)
    }
}

impl StreamTexture {
    fn new(stream: &Stream, is_flipped: bool, format: StreamFormat) -> Self {
        Self {
            stream: stream.clone(),
            is_flipped,
            format,
            reader: stream.texture_reader(format),
            unpacker: None,
            current: None,
            version: 0,
        }
    }

    /// Puts `frame` on the GPU, unless it is already there. The texture of the last frame is reused if it fits.
    fn upload(
        &mut self,
        gpu: &Gpu,
        settings: &plan::Stream,
        frame: Arc<Texture>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let mut old_texture = None;
        if let Some(current) = self.current.take()
            && current.can_hold(&frame, settings.mipmapped)
        {
            if Arc::ptr_eq(&current.source, &frame) {
                self.current = Some(current);
                return Ok(());
            }
            old_texture = Some(current.texture);
        }

        self.version += 1;
        let texture = if let Texels::Yuv420 { planes, matrix } = &frame.texels {
            let (mut unpacker, texture) = match self.unpacker.take().zip(old_texture) {
                Some(existing) => existing,
                None => Unpacker::new(gpu, frame.size, *matrix, settings.flip, settings.mipmapped)?,
            };
            unpacker.fill(gpu, encoder, planes, &texture);
            self.unpacker = Some(unpacker);
            texture
        } else if let Some(texture) = old_texture {
            texture.fill(gpu, &flip_and_premultiply(&frame, settings))?;
            texture
        } else {
            GpuTexture::upload(gpu, &flip_and_premultiply(&frame, settings), settings.mipmapped)?
        };
        self.current = Some(UploadedFrame { source: frame, texture });
        Ok(())
    }
}

impl UploadedFrame {
    /// Whether this frame's texture has the size of `frame`, and has mip levels if they are needed.
    fn can_hold(&self, frame: &Texture, mipmapped: bool) -> bool {
        // A texture of one pixel has only one level even when it is mipmapped.
        let needs_mip_levels = mipmapped && frame.size != [1, 1, 1];
        let has_mip_levels = self.texture.texture.mip_level_count() > 1;
        self.source.size == frame.size && (has_mip_levels || !needs_mip_levels)
    }
}

/// Applies the channel's vertical flip and premultiplication to `frame`. The texels are copied only if either is set.
fn flip_and_premultiply(frame: &Arc<Texture>, settings: &plan::Stream) -> Arc<Texture> {
    let mut frame = Arc::clone(frame);
    if settings.flip {
        Arc::make_mut(&mut frame).flip();
    }
    if settings.premultiplies {
        Arc::make_mut(&mut frame).premultiply();
    }
    frame
}
