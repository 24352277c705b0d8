//! Media that change with time, and the texture that each of them has at a given time.

use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "sound")]
use super::audio::Microphone;
use super::audio::{self, Analyser, SAMPLE_RATE, Spectra, Track};
use super::image_file::{Animation, AnimationReader};
#[cfg(feature = "stock")]
use super::video::GeneratedVideo;
use super::video::{Camera, VideoFile, VideoReader};
use super::{Cue, StreamFormat, Texture, TextureReader};
use crate::diagnostic::Result;

/// The seconds by which `iChannelTime` is ahead of the shader's time when Shadertoy simulates a microphone.
const MICROPHONE_PLACEHOLDER_TIME_OFFSET: f64 = 10.0;

/// An open audio or video source. A stream has no playback position of its own, so scenes and renderers can share it.
#[derive(Clone)]
pub enum Stream {
    /// An audio file or a generated tune, which is both analysed and played.
    Audio(Arc<dyn Track>),
    /// A generated tune that replaces the microphone. It is analysed, but not played.
    MicrophonePlaceholder(Arc<dyn Track>),
    #[cfg(feature = "sound")]
    Microphone(Arc<Microphone>),
    Video(Arc<VideoFile>),
    /// An animated PNG or WebP.
    Animation(Arc<Animation>),
    /// The input of a filter.
    Footage(Arc<Cue>),
    /// A placeholder for a stock video or for the camera.
    #[cfg(feature = "stock")]
    GeneratedVideo(Arc<GeneratedVideo>),
    Camera(Arc<Camera>),
}

impl Stream {
    /// Decodes the audio file at `path` into memory. Fails in a build without the `sound` feature.
    pub fn open_audio(path: &Path) -> Result<Self> {
        #[cfg(feature = "sound")]
        return Ok(Self::Audio(Arc::new(audio::decode_file(path)?)));
        #[cfg(not(feature = "sound"))]
        Err(super::errors::missing_feature_error(
            "sound",
            &path.display().to_string(),
        ))
    }

    /// Starts capturing from the audio input whose name contains `name`, or from the default input. Fails in a build
    /// without the `sound` feature.
    #[cfg_attr(not(feature = "sound"), expect(unused_variables))]
    pub fn open_microphone(name: Option<&str>) -> Result<Self> {
        #[cfg(feature = "sound")]
        return Ok(Self::Microphone(Arc::new(Microphone::open(name)?)));
        #[cfg(not(feature = "sound"))]
        Err(super::errors::missing_feature_error("sound", "the microphone"))
    }

    /// Returns whether `self` and `other` are clones of the same open source.
    pub fn is_same(&self, other: &Self) -> bool {
        self.source_address() == other.source_address()
    }

    /// Returns the address of the shared source, which identifies it.
    fn source_address(&self) -> *const () {
        match self {
            Self::Audio(track) | Self::MicrophonePlaceholder(track) => Arc::as_ptr(track).cast(),
            #[cfg(feature = "sound")]
            Self::Microphone(microphone) => Arc::as_ptr(microphone).cast(),
            Self::Video(file) => Arc::as_ptr(file).cast(),
            Self::Animation(animation) => Arc::as_ptr(animation).cast(),
            Self::Footage(cue) => Arc::as_ptr(cue).cast(),
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(video) => Arc::as_ptr(video).cast(),
            Self::Camera(camera) => Arc::as_ptr(camera).cast(),
        }
    }

    /// Returns the width and height that a shader sees in `iChannelResolution`.
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Audio(_) | Self::MicrophonePlaceholder(_) => audio::TEXTURE_SIZE,
            #[cfg(feature = "sound")]
            Self::Microphone(_) => audio::TEXTURE_SIZE,
            Self::Video(file) => file.size,
            Self::Animation(animation) => animation.size(),
            Self::Footage(cue) => cue.footage.size(),
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(video) => video.size,
            Self::Camera(camera) => camera.size,
        }
    }

    /// Returns `iChannelTime` at shader time `time`, as Shadertoy defines it: the seconds into the current loop of a
    /// file, and 0 for a live device.
    pub fn position(&self, time: f64) -> f64 {
        match self {
            Self::Audio(track) => time.max(0.0) % (track.length() as f64 / f64::from(SAMPLE_RATE)),
            Self::MicrophonePlaceholder(_) => MICROPHONE_PLACEHOLDER_TIME_OFFSET + time,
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

    /// Returns a function that gives this stream's texture at any time, in `format`. Each such reader has its own
    /// decoder state.
    pub fn texture_reader(&self, format: StreamFormat) -> TextureReader {
        match self.clone() {
            Self::Audio(track) | Self::MicrophonePlaceholder(track) => {
                let mut analysis = AudioAnalysis::new(format);
                let mono_sample = move |index| track.looped_sample(index).iter().sum::<f32>() / 2.0;
                caching_reader(audio::sample_index_at, move |end| analysis.texture(end, &mono_sample))
            }
            #[cfg(feature = "sound")]
            Self::Microphone(microphone) => {
                let mut analysis = AudioAnalysis::new(format);
                Box::new(move |_, _| {
                    let history = microphone.history();
                    let texture = analysis.texture(history.end(), |index| history.sample(index));
                    Ok(Arc::new(texture))
                })
            }
            Self::Video(file) => {
                let mut reader = VideoReader::new(file, format);
                Box::new(move |time, timeout| reader.frame(time, timeout))
            }
            #[cfg(feature = "stock")]
            Self::GeneratedVideo(video) => caching_reader(
                |time| GeneratedVideo::TIMING.number_at(time),
                move |number| video.frame(number),
            ),
            Self::Animation(animation) => AnimationReader::texture_reader(animation),
            Self::Footage(cue) => cue.texture_reader(format),
            Self::Camera(camera) => Box::new(move |_, _| camera.latest_frame()),
        }
    }
}

/// One of the two ways to turn audio into a texture.
enum AudioAnalysis {
    Shadertoy(Analyser),
    Bonzomatic(Spectra),
}

impl AudioAnalysis {
    fn new(format: StreamFormat) -> Self {
        match format {
            StreamFormat::Spectra => Self::Bonzomatic(Spectra::new()),
            StreamFormat::Standard | StreamFormat::YuvPlanes => Self::Shadertoy(Analyser::new()),
        }
    }

    /// Returns the audio texture at the moment when all samples before index `end` have played. `signal` returns the
    /// mono sample at an index.
    fn texture(&mut self, end: i64, signal: impl Fn(i64) -> f32) -> Texture {
        match self {
            Self::Shadertoy(analyser) => analyser.texture(end, signal),
            Self::Bonzomatic(spectra) => spectra.texture(end, signal),
        }
    }
}

/// Returns a reader that converts each time to a sample or frame number with `number_at`, and passes that to
/// `generate`. While the number stays the same, the reader returns the previous texture and does not call `generate`.
fn caching_reader<N: Copy + PartialEq + Send + 'static>(
    number_at: fn(f64) -> N,
    mut generate: impl FnMut(N) -> Texture + Send + 'static,
) -> TextureReader {
    let mut cached: Option<(N, Arc<Texture>)> = None;
    Box::new(move |time, _| {
        let number = number_at(time);
        if let Some((cached_number, texture)) = &cached
            && *cached_number == number
        {
            return Ok(Arc::clone(texture));
        }
        let texture = Arc::new(generate(number));
        cached = Some((number, Arc::clone(&texture)));
        Ok(texture)
    })
}
