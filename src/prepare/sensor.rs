//! The microphone and the camera, which shaders read only if the user allows them.

use crate::project::{Channel, Input};

/// A capture device, which a shader may read only with the user's permission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Sensor {
    /// The system's default audio input
    Microphone,
    /// The system's first camera, through ffmpeg
    Camera,
}

impl Sensor {
    /// Returns the device that `channel` reads, if it reads one.
    pub(super) fn read_by(channel: &Channel) -> Option<Self> {
        match channel.input.source() {
            Input::Microphone => Some(Self::Microphone),
            Input::Webcam { .. } => Some(Self::Camera),
            _ => None,
        }
    }

    /// Returns the name that messages and the command line use for the device.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Microphone => "microphone",
            Self::Camera => "camera",
        }
    }
}
