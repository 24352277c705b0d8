//! Moving pictures in one file: GIF by ourselves, and video through ffmpeg.

mod arguments;
mod codecs;
mod encoder;
mod ffmpeg;
mod gif;
mod live_video;
mod matroska;
mod recording;
mod source_audio;

use std::ops::Range;

pub use self::arguments::Container;
pub use self::codecs::Codecs;
use self::encoder::Video;
use self::gif::GifEncoder;
pub use self::gif::MAX_GIF_FPS;
pub use self::recording::VideoRecording;
pub use self::source_audio::SourceAudio;
use super::output::Output;
use crate::diagnostic::{Error, Result};
use crate::media::audio::SAMPLE_RATE;
use crate::render::{PixelLayout, Readback};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VideoFormat {
    Gif,
    Ffmpeg(Container),
}

#[derive(Clone, Debug)]
pub struct VideoSettings {
    pub format: VideoFormat,
    pub size: [u32; 2],
    pub fps: f64,
    /// When each frame begins, if they are uneven.
    pub times: Option<Vec<f64>>,
    /// It takes the place of any that is pushed.
    pub sound: Option<SourceAudio>,
    pub alpha: bool,
    /// From 1 to 100.
    pub quality: u8,
    /// Names of ffmpeg's options, with no dash, and their values. They override ours.
    pub encoder: Vec<(String, String)>,
}

impl VideoSettings {
    /// The bytes that its encoder would best be given, unless it wants whole pictures.
    pub fn packing(&self) -> Option<PixelLayout> {
        if let VideoFormat::Ffmpeg(container) = self.format {
            Some(container.packing(self))
        } else {
            None
        }
    }
    /// The samples of the sound track that play during a frame.
    pub fn audio_samples_of(&self, frame: u64) -> Range<usize> {
        let start_of = |frame: u64| (frame as f64 / self.fps * f64::from(SAMPLE_RATE)).round() as usize;
        start_of(frame)..start_of(frame + 1)
    }
}

/// A film in the making, in which each picture lasts one frame. It can move to another thread, and dropping it
/// leaves nothing behind.
pub struct Film {
    is_empty: bool,
    sink: Sink,
}

enum Sink {
    Gif(Box<GifEncoder>, Output),
    Video(Box<Video>),
}

impl Film {
    /// With `is_packed`, its frames will come as the settings' packing has them.
    pub fn start(output: Output, settings: VideoSettings, is_packed: bool) -> Result<Self> {
        let sink = match settings.format {
            VideoFormat::Gif => Sink::Gif(
                GifEncoder::start(output.open()?, output.path(), settings)?.into(),
                output,
            ),
            VideoFormat::Ffmpeg(container) => Sink::Video(Video::start(output, container, settings, is_packed)?.into()),
        };
        Ok(Self { is_empty: true, sink })
    }

    /// Waits while the encoder is behind.
    pub fn push(&mut self, frame: Readback) -> Result<()> {
        self.is_empty = false;
        match &mut self.sink {
            Sink::Gif(gif, _) => gif.push(frame.into_picture()?),
            Sink::Video(video) => video.push(frame),
        }
    }

    /// Lengthens the sound track, which starts with the first picture. A GIF has none.
    pub fn push_sound(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        match &mut self.sink {
            Sink::Gif(..) => Ok(()),
            Sink::Video(video) => video.push_sound(samples),
        }
    }

    /// The finished file, which is yet to be given its name.
    pub fn finish(self) -> Result<Output> {
        match self.sink {
            _ if self.is_empty => Err(Error::new("the film has no frames")),
            Sink::Gif(mut gif, output) => gif.finish().map(|()| output),
            Sink::Video(video) => video.finish(),
        }
    }
}
