//! Opens the audio and video on a project's channels. The microphone and the camera open only if the user allows them.

use std::sync::Arc;

use super::{Scene, SceneOptions, Sensor};
use crate::compile::planning;
use crate::diagnostic::{Diagnostic, Result, options};
use crate::media::video::{Camera, VideoFile};
use crate::media::{self, Animation, Stream, stock};
use crate::project::{Channel, Input};

/// Opens one stream for each channel in `media.streams`. A source that an earlier channel or the `previous` scene has
/// already opened is shared, and not opened again.
pub fn open_all(media: &planning::PlanMedia, options: &SceneOptions, previous: Option<&Scene>) -> Result<Vec<Stream>> {
    let mut streams = Vec::new();
    for channel in &media.streams {
        let mut stream = find_open(channel, &media.streams, &streams);
        if stream.is_none()
            && let Some(scene) = previous
        {
            stream = find_open(channel, &scene.media.streams, &scene.exact.streams);
        }
        if stream.is_none() {
            stream = open(channel, options)?;
        }
        streams.extend(stream);
    }
    Ok(streams)
}

/// Finds a stream with the same source as `wanted`. Each of `streams` was opened for the channel at the same index.
fn find_open(wanted: &Channel, channels: &[Channel], streams: &[Stream]) -> Option<Stream> {
    for (channel, stream) in channels.iter().zip(streams) {
        if is_same_source(&channel.input, &wanted.input) {
            return Some(stream.clone());
        }
    }
    None
}

/// Whether two inputs can share a stream. A video's vertical flip does not count, since it is applied at upload.
fn is_same_source(first: &Input, second: &Input) -> bool {
    match (first, second) {
        (Input::Video { media: first, .. }, Input::Video { media: second, .. }) => first == second,
        (Input::Webcam { .. }, Input::Webcam { .. }) => true,
        _ => first == second,
    }
}

/// Returns a warning for each device that the shader reads without permission, which a placeholder replaces.
pub fn warnings(media: &planning::PlanMedia, options: &SceneOptions) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for sensor in [Sensor::Microphone, Sensor::Camera] {
        if options.allowed.contains(&sensor) {
            continue;
        }
        let reads_sensor = |channel: &&Channel| Sensor::read_by(channel) == Some(sensor);
        if let Some(channel) = media.streams.iter().find(reads_sensor) {
            let name = sensor.name();
            let allow = options::ALLOW;
            let message =
                format!("using a generated placeholder for the {name}; to open the real one, add {allow} {name}");
            warnings.push(Diagnostic::warning(message).at(channel.location.clone()));
        }
    }
    warnings
}

/// Checks that a channel's audio or video file can be opened, if it has one. This never opens a device.
pub fn check(channel: &Channel) -> Result<()> {
    if channel.input.media().is_some() {
        open(channel, &SceneOptions::default())?;
    }
    Ok(())
}

/// Opens the stream that `channel` reads. Returns `None` if the channel's input is not audio or video.
pub fn open(channel: &Channel, options: &SceneOptions) -> Result<Option<Stream>> {
    open_input(channel.input.source(), options).map_err(|error| error.with_default_location(channel.location.clone()))
}

fn open_input(input: &Input, options: &SceneOptions) -> Result<Option<Stream>> {
    let stream = match input {
        Input::Audio(media) | Input::Video { media, .. } if media.files.is_empty() => {
            stock::placeholder_stream(media.stock())?
        }
        Input::Audio(media) => {
            let (path, _) = &media.files[0];
            Stream::open_audio(path)?
        }
        Input::Video { media, .. } => {
            let (path, _) = &media.files[0];
            if media::is_animation(path) {
                Stream::Animation(Arc::new(Animation::open(path, media.color_space)?))
            } else {
                Stream::Video(Arc::new(VideoFile::open_in_color_space(path, media.color_space)?))
            }
        }
        Input::Microphone if options.allowed.contains(&Sensor::Microphone) => {
            Stream::open_microphone(options.sound_input.as_deref())?
        }
        Input::Microphone => stock::microphone_placeholder()?,
        Input::Webcam { .. } if options.allowed.contains(&Sensor::Camera) => Stream::Camera(Arc::new(Camera::open()?)),
        Input::Webcam { .. } => stock::camera_placeholder()?,
        Input::Footage(cue) => Stream::Footage(Arc::new(cue.clone())),
        Input::Buffer(_)
        | Input::Cube(_)
        | Input::Keyboard { .. }
        | Input::Image(_)
        | Input::FilterInput { .. }
        | Input::Spectra(_)
        | Input::Blank => return Ok(None),
    };
    Ok(Some(stream))
}
