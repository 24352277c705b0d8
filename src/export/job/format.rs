//! Chooses an output's format from its name.

use std::io::IsTerminal;
use std::path::Path;

use super::error::{JobResult, usage_error};
use crate::disk::extension;
use crate::export::image::ImageFormat;
use crate::export::video::{Container, VideoFormat};
use crate::media::FramePattern;

pub enum OutputFormat {
    /// A single image.
    Image(ImageFormat),
    /// One numbered image file per frame.
    Sequence {
        format: ImageFormat,
        pattern: FramePattern,
    },
    Video(VideoFormat),
    /// The shader's audio alone.
    Wav,
    /// Raw RGBA frames on stdout.
    Raw,
}

impl OutputFormat {
    /// Returns the format that `output` names: by its extension, by a frame number such as `%04d`, or by being `-`.
    pub fn from_path(output: &Path) -> JobResult<Self> {
        if output == "-" {
            if std::io::stdout().is_terminal() {
                return usage_error("-o - writes raw frames; pipe them into a program");
            }
            return Ok(Self::Raw);
        }
        let image_or_sequence = |format| match FramePattern::parse(output) {
            Some(pattern) => Self::Sequence { format, pattern },
            None => Self::Image(format),
        };
        match extension(output).as_str() {
            "png" => Ok(image_or_sequence(ImageFormat::Png)),
            "jpg" | "jpeg" => Ok(image_or_sequence(ImageFormat::Jpeg)),
            "exr" => Ok(image_or_sequence(ImageFormat::Exr)),
            "gif" => Ok(Self::Video(VideoFormat::Gif)),
            "mp4" => Ok(Self::Video(VideoFormat::Ffmpeg(Container::Mp4))),
            "webm" => Ok(Self::Video(VideoFormat::Ffmpeg(Container::WebM))),
            "mov" => Ok(Self::Video(VideoFormat::Ffmpeg(Container::Mov))),
            "wav" => Ok(Self::Wav),
            _ => usage_error(format!(
                "cannot tell the format of {}; end its name in .png, .jpg, .exr, .gif, .mp4, .webm, .mov or .wav",
                output.display()
            )),
        }
    }

    /// Returns the file format of an image or an image sequence, and `None` for any other output.
    pub fn image_format(&self) -> Option<ImageFormat> {
        match self {
            Self::Image(format) | Self::Sequence { format, .. } => Some(*format),
            Self::Video(_) | Self::Wav | Self::Raw => None,
        }
    }

    pub fn supports_alpha(&self) -> bool {
        match self {
            Self::Image(format) | Self::Sequence { format, .. } => *format != ImageFormat::Jpeg,
            Self::Video(format) => *format != VideoFormat::Ffmpeg(Container::Mp4),
            Self::Wav => false,
            Self::Raw => true,
        }
    }

    /// Returns whether the user can choose between 8 and 16 bits per channel.
    pub fn supports_depth_option(&self) -> bool {
        self.image_format() == Some(ImageFormat::Png) || matches!(self, Self::Raw)
    }
}
