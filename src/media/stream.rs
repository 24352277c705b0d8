//! Media that change with time, and the texture that each gives at a moment.

use std::sync::Arc;
use std::time::Duration;

use super::Texture;
#[cfg(feature = "sound")]
use super::audio::Microphone;
use super::audio::{self, Analyser, SAMPLE_RATE, Track};
use super::image_file::{Animation, AnimationReader};
#[cfg(feature = "stock")]
use super::stock::GeneratedVideo;
use super::video::{Camera, Reader, VideoFile};
use crate::diagnostic::Result;

/// An open source. It has no position of its own, so scenes and renderers share it.
#[derive(Clone)]
pub enum Stream {
    Audio(Arc<dyn Track>),
    /// What stands in for the microphone: it is seen and not heard.
    MicrophonePlaceholder(Arc<dyn Track>),
    #[cfg(feature = "sound")]
    Microphone(Arc<Microphone>),
    Video(Arc<VideoFile>),
    Animation(Arc<Animation>),
    Footage(Arc<super::Cue>),
    #[cfg(feature = "stock")]
    GeneratedVideo(Arc<GeneratedVideo>),
    Camera(Arc<Camera>),
}

/// Gives the texture at a time, and the same `Arc` for as long as that has not changed. With a duration, a video that
/// needs longer gives an older frame.
pub type TextureReader = Box<dyn FnMut(f64, Option<Duration>) -> Result<Arc<Texture>> + Send>;

/// What a cursor gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamFormat {
    Standard,
    /// The commonest video stays as its decoder has it.
    YuvPlanes,
    /// A sound as Bonzomatic shows it.
    Spectra,
}

impl Stream {
    /// Whether both are clones of one that was opened once.
    pub fn is_same(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    fn address(&self) -> *const () {
        match self {
            Self::Audio(track) | Self::MicrophonePlaceholder(track) => Arc::as_ptr(track).cast(),
            #[cfg(feature = "sound")]
            Self::Microphone(microphone) => Arc::as_ptr(microphone).cast(),
            Self::Video(file) => Arc::as_ptr(file).cast(),
            Self::Animation(animation) => Arc::as_ptr(animation).cast(),
            Self::Footage(cue) => Arc::as_ptr(cue).cast(),
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(clip) => Arc::as_ptr(clip).cast(),
            Self::Camera(camera) => Arc::as_ptr(camera).cast(),
        }
    }

    /// `iChannelResolution`.
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Audio(_) | Self::MicrophonePlaceholder(_) => audio::TEXTURE_SIZE,
            #[cfg(feature = "sound")]
            Self::Microphone(_) => audio::TEXTURE_SIZE,
            Self::Video(file) => file.size,
            Self::Animation(animation) => animation.size(),
            Self::Footage(cue) => cue.footage.size(),
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(clip) => clip.size,
            Self::Camera(camera) => camera.size,
        }
    }

    /// `iChannelTime`, as the site gives it.
    pub fn position(&self, time: f64) -> f64 {
        match self {
            Self::Audio(track) => time.max(0.0) % (track.length() as f64 / f64::from(SAMPLE_RATE)),
            Self::MicrophonePlaceholder(_) => 10.0 + time,
            Self::Video(file) => file.times.timing.position(time),
            Self::Animation(animation) => animation.times.timing.position(time),
            Self::Footage(cue) => cue.position(time),
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(_) => GeneratedVideo::TIMING.position(time),
            #[cfg(feature = "sound")]
            Self::Microphone(_) => 0.0,
            Self::Camera(_) => 0.0,
        }
    }

    pub fn texture_reader(&self, form: StreamFormat) -> TextureReader {
        let (mut analyser, mut spectra) = (None, None);
        let mut analyse = move |end: i64, signal: &dyn Fn(i64) -> f32| match form {
            StreamFormat::Spectra => spectra.get_or_insert_with(audio::Spectra::new).texture(end, signal),
            StreamFormat::Standard | StreamFormat::YuvPlanes => {
                analyser.get_or_insert_with(Analyser::new).texture(end, signal)
            }
        };
        match self.clone() {
            Self::Audio(track) | Self::MicrophonePlaceholder(track) => {
                let mono = move |index| track.looped_sample(index).iter().sum::<f32>() / 2.0;
                by_number(audio::sample_at, move |end| analyse(end, &mono))
            }
            #[cfg(feature = "sound")]
            Self::Microphone(microphone) => Box::new(move |_, _| Ok(Arc::new(microphone.texture(&mut analyse)))),
            Self::Video(file) => {
                let mut reader = Reader::new(file, form);
                Box::new(move |time, max_wait| reader.frame(time, max_wait))
            }
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(clip) => by_number(
                |time| GeneratedVideo::TIMING.number_at(time),
                move |number| clip.frame(number),
            ),
            Self::Animation(animation) => AnimationReader::cursor(animation),
            Self::Footage(cue) => cue.cursor(form),
            Self::Camera(camera) => Box::new(move |_, _| camera.picture()),
        }
    }
}

/// A cursor that makes a texture only when the time's sample or frame number has changed.
fn by_number<N: Copy + PartialEq + Send + 'static>(
    number_at: fn(f64) -> N,
    mut make: impl FnMut(N) -> Texture + Send + 'static,
) -> TextureReader {
    let mut last: Option<(N, Arc<Texture>)> = None;
    Box::new(move |time, _| {
        let number = number_at(time);
        last.take_if(|(last, _)| *last != number);
        Ok(Arc::clone(
            &last.get_or_insert_with(|| (number, Arc::new(make(number)))).1,
        ))
    })
}
