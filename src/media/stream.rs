//! Media that change with time, and the texture that each gives at a moment.

use std::sync::Arc;
use std::time::Duration;

use super::Texture;
use super::audio::{self, Analyser, Microphone, SAMPLE_RATE, Track};
use super::stock::Clip;
use super::video::{Camera, Reader, VideoFile};
use crate::diagnostic::Result;

/// An open source. It has no position of its own, so scenes and renderers share it.
#[derive(Clone)]
pub enum Stream {
    Music(Arc<dyn Track>),
    /// What stands in for the microphone: it is seen and not heard.
    Simulated(Arc<dyn Track>),
    Microphone(Arc<Microphone>),
    Video(Arc<VideoFile>),
    Clip(Clip),
    Camera(Arc<Camera>),
}

/// Gives the texture at a time, and the same `Arc` for as long as that has not changed. With a duration, a video that
/// needs longer gives an older frame.
pub type Cursor = Box<dyn FnMut(f64, Option<Duration>) -> Result<Arc<Texture>> + Send>;

impl Stream {
    /// `iChannelResolution`.
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Music(_) | Self::Simulated(_) | Self::Microphone(_) => audio::TEXTURE_SIZE,
            Self::Video(file) => file.size,
            Self::Clip(clip) => clip.size,
            Self::Camera(camera) => camera.size,
        }
    }

    /// `iChannelTime`, as the site gives it.
    pub fn position(&self, time: f64) -> f64 {
        match self {
            Self::Music(track) => time.max(0.0) % (track.length() as f64 / f64::from(SAMPLE_RATE)),
            Self::Simulated(_) => 10.0 + time,
            Self::Video(file) => file.timing.position(time),
            Self::Clip(_) => Clip::TIMING.position(time),
            Self::Microphone(_) | Self::Camera(_) => 0.0,
        }
    }

    pub fn cursor(&self) -> Cursor {
        match self.clone() {
            Self::Music(track) | Self::Simulated(track) => {
                let mono = move |index| track.looped(index).iter().sum::<f32>() / 2.0;
                let mut analyser = Analyser::new();
                by_number(audio::sample_at, move |end| analyser.texture(end, &mono))
            }
            Self::Microphone(microphone) => {
                let mut analyser = Analyser::new();
                Box::new(move |_, _| Ok(Arc::new(microphone.texture(&mut analyser))))
            }
            Self::Video(file) => {
                let mut reader = Reader::new(file);
                Box::new(move |time, hurry| reader.frame(time, hurry))
            }
            Self::Clip(clip) => by_number(|time| Clip::TIMING.number_at(time), move |number| clip.frame(number)),
            Self::Camera(camera) => Box::new(move |_, _| camera.picture()),
        }
    }
}

/// A cursor that makes a texture only when the time's sample or frame number has changed.
fn by_number<N: Copy + PartialEq + Send + 'static>(
    number_at: fn(f64) -> N,
    mut make: impl FnMut(N) -> Texture + Send + 'static,
) -> Cursor {
    let mut last: Option<(N, Arc<Texture>)> = None;
    Box::new(move |time, _| {
        let number = number_at(time);
        last.take_if(|(last, _)| *last != number);
        Ok(Arc::clone(&last.get_or_insert_with(|| (number, Arc::new(make(number)))).1))
    })
}
