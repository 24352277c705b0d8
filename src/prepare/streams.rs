//! Opens the sound and video on a project's channels. The microphone and the camera open only with the user's leave.

use std::sync::Arc;

use super::{Scene, SceneOptions};
use crate::compile::planning;
use crate::diagnostic::{Diagnostic, Result, options};
use crate::media::video::{Camera, VideoFile};
use crate::media::{Stream, audio, stock};
use crate::project::{Channel, Input};

/// A device that shows a shader the user's surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Sensor {
    /// The system's default sound input
    Microphone,
    /// The system's first camera, through ffmpeg
    Camera,
}

/// Takes from `previous` the streams that are the same.
pub fn open_all(media: &planning::Media, options: &SceneOptions, previous: Option<&Scene>) -> Result<Vec<Stream>> {
    let mut streams: Vec<Stream> = Vec::new();
    for channel in &media.streams {
        let earlier = previous
            .iter()
            .flat_map(|scene| scene.media.streams.iter().zip(&scene.exact.streams));
        let mut known = media.streams.iter().zip(&streams).chain(earlier);
        let same = known
            .find(|(other, _)| is_same_source(&other.input, &channel.input))
            .map(|(_, stream)| stream.clone());
        streams.extend(if same.is_some() { same } else { open(channel, options)? });
    }
    Ok(streams)
}

/// One for each device that a stand-in takes the place of.
pub fn warnings(media: &planning::Media, options: &SceneOptions) -> Vec<Diagnostic> {
    let withheld = [Sensor::Microphone, Sensor::Camera]
        .into_iter()
        .filter(|sensor| !options.allowed.contains(sensor));
    let warn = |sensor| {
        let channel = media.streams.iter().find(|channel| match channel.input.source() {
            Input::Microphone => sensor == Sensor::Microphone,
            Input::Webcam { .. } => sensor == Sensor::Camera,
            _ => false,
        })?;
        let (name, allow) = (
            if sensor == Sensor::Microphone {
                "microphone"
            } else {
                "camera"
            },
            options::ALLOW,
        );
        let message = format!("using a generated stand-in for the {name}; to open the real one, add {allow} {name}");
        Some(Diagnostic::warning(message).at(channel.location.clone()))
    };
    withheld.filter_map(warn).collect()
}

/// Opens a channel's sound or video file, if it has one, and no device.
pub fn check(channel: &Channel) -> Result<()> {
    if channel.input.media().is_some() {
        open(channel, &SceneOptions::default()).map(drop)
    } else {
        Ok(())
    }
}

fn is_same_source(one: &Input, other: &Input) -> bool {
    match (one, other) {
        (Input::Video { media: one, .. }, Input::Video { media: other, .. }) => one == other,
        (Input::Webcam { .. }, Input::Webcam { .. }) => true,
        _ => one == other,
    }
}

/// None for a channel that does not change with time.
pub fn open(
    channel: &Channel,
    SceneOptions {
        allowed, sound_input, ..
    }: &SceneOptions,
) -> Result<Option<Stream>> {
    let stream = match channel.input.source() {
        Input::Audio(media) | Input::Video { media, .. } if media.files.is_empty() => {
            stock::moving_stand_in(media.stock())
        }
        Input::Audio(media) => audio::open(&media.files[0].0),
        Input::Video { media, .. } => VideoFile::open(&media.files[0].0).map(|file| Stream::Video(Arc::new(file))),
        Input::Microphone if allowed.contains(&Sensor::Microphone) => audio::open_microphone(sound_input.as_deref()),
        Input::Webcam { .. } if allowed.contains(&Sensor::Camera) => {
            Camera::open().map(|camera| Stream::Camera(Arc::new(camera)))
        }
        Input::Microphone => stock::microphone_stand_in(),
        Input::Webcam { .. } => stock::camera_stand_in(),
        Input::Footage(cue) => Ok(Stream::Footage(Arc::new(cue.clone()))),
        Input::Buffer(_)
        | Input::Cube(_)
        | Input::Keyboard { .. }
        | Input::Still(_)
        | Input::Given { .. }
        | Input::Spectra(_)
        | Input::Blank => return Ok(None),
    };
    stream.map(Some).map_err(|error| error.or_at(channel.location.clone()))
}
