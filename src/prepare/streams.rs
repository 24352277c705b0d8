//! Opens the sound and video on a project's channels. The microphone and the camera open only with the user's leave.

use std::collections::HashMap;
use std::sync::{Arc, Once};

use super::SceneOptions;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::media::Stream;
use crate::media::audio::{self, Microphone};
use crate::media::stock::{Clip, Stock, Tune};
use crate::media::video::{Camera, VideoFile};
use crate::project::{Channel, Input, Media, Project};
use crate::terminal;

/// A device that shows a shader the user's surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sensor {
    /// The system's default sound input
    Microphone,
    /// The system's first camera, through ffmpeg
    Camera,
}

/// Takes from `previous` the streams that are the same.
pub fn open_all(
    project: &Project,
    options: &SceneOptions,
    previous: Option<&HashMap<Input, Stream>>,
) -> Result<HashMap<Input, Stream>> {
    let mut streams = HashMap::new();
    for channel in project.channels() {
        let mut known = streams.iter().chain(previous.into_iter().flatten());
        let stream = match known.find(|(input, _)| is_same_source(input, &channel.input)) {
            Some((_, stream)) => Some(Stream::clone(stream)),
            None => open(channel, &options.allowed)?,
        };
        streams.extend(stream.map(|stream| (channel.input.clone(), stream)));
    }
    Ok(streams)
}

/// Opens a channel's sound or video file, if it has one, and no device.
pub fn check(channel: &Channel) -> Result<()> {
    if channel.input.media().is_some() { open(channel, &[]).map(drop) } else { Ok(()) }
}

fn is_same_source(one: &Input, other: &Input) -> bool {
    match (one, other) {
        (Input::Video { media: one, .. }, Input::Video { media: other, .. }) => one == other,
        (Input::Webcam { .. }, Input::Webcam { .. }) => true,
        _ => one == other,
    }
}

/// None for a channel that does not change with time.
fn open(channel: &Channel, allowed: &[Sensor]) -> Result<Option<Stream>> {
    let stream = match &channel.input {
        Input::Audio(media) => match media.files.first() {
            Some((path, _)) => audio::decode(path).map(|recording| Stream::Music(Arc::new(recording))),
            None => stand_in(media),
        },
        Input::Video { media, .. } => match media.files.first() {
            Some((path, _)) => VideoFile::open(path).map(|file| Stream::Video(Arc::new(file))),
            None => stand_in(media),
        },
        Input::Microphone if allowed.contains(&Sensor::Microphone) => {
            Microphone::open().map(|microphone| Stream::Microphone(Arc::new(microphone)))
        }
        Input::Webcam { .. } if allowed.contains(&Sensor::Camera) => {
            Camera::open().map(|camera| Stream::Camera(Arc::new(camera)))
        }
        Input::Microphone => Ok(withhold(Sensor::Microphone, channel)),
        Input::Webcam { .. } => Ok(withhold(Sensor::Camera, channel)),
        Input::Buffer(_) | Input::Cube(_) | Input::Keyboard { .. } | Input::Still(_) => return Ok(None),
    };
    stream.map(Some).map_err(|error| error.or_at(channel.location.clone()))
}

fn stand_in(media: &Media) -> Result<Stream> {
    media.stock().and_then(Stock::moving_stand_in).ok_or_else(|| Error::new("this stock file is not music or a video"))
}

/// Gives the stand-in for a device, and says so the first time.
fn withhold(sensor: Sensor, channel: &Channel) -> Stream {
    static SAID: [Once; 2] = [const { Once::new() }; 2];
    let (name, stream) = match sensor {
        Sensor::Microphone => ("microphone", Stream::Simulated(Arc::new(Tune::new(112, 0)))),
        Sensor::Camera => ("camera", Stream::Clip(Clip::SITTER)),
    };
    let notice = format!("using a generated stand-in for the {name}; to open the real one, add --allow {name}");
    SAID[sensor as usize].call_once(|| terminal::notice(Diagnostic::warning(notice).at(channel.location.clone())));
    stream
}
