//! What an output's name asks for, and the options that say how it is encoded.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use clap::{Args, value_parser};

use crate::disk::extension;
use crate::export::image::{Encoding, ImageFormat};
use crate::export::video::{Container, FfmpegOption, VideoFormat, VideoSettings};
use crate::export::{BitDepth, DEFAULT_QUALITY};
use crate::media::{Footage, Pattern, Sample};

pub enum Format {
    Image(ImageFormat),
    Sequence(ImageFormat, Pattern),
    Video(VideoFormat),
    Wav,
    /// Bare frames on stdout.
    Raw,
}

impl Format {
    pub fn of(output: &Path) -> Result<Self, String> {
        let image =
            |format| Pattern::parse(output).map_or(Self::Image(format), |pattern| Self::Sequence(format, pattern));
        let video = |container| Self::Video(VideoFormat::Ffmpeg(container));
        Ok(match extension(output).as_str() {
            "png" => image(ImageFormat::Png),
            "jpg" | "jpeg" => image(ImageFormat::Jpeg),
            "exr" => image(ImageFormat::Exr),
            "gif" => Self::Video(VideoFormat::Gif),
            "mp4" => video(Container::Mp4),
            "webm" => video(Container::WebM),
            "mov" => video(Container::Mov),
            "wav" => Self::Wav,
            _ if output != "-" => {
                let known = ".png, .jpg, .exr, .gif, .mp4, .webm, .mov or .wav";
                return Err(format!(
                    "cannot tell the format of {}; end its name in {known}",
                    output.display()
                ));
            }
            _ if std::io::stdout().is_terminal() => {
                return Err("-o - writes raw frames; pipe them into a program".into());
            }
            _ => Self::Raw,
        })
    }

    fn holds_alpha(&self) -> bool {
        self.image() != Some(ImageFormat::Jpeg)
            && !matches!(self, Self::Wav | Self::Video(VideoFormat::Ffmpeg(Container::Mp4)))
    }

    pub fn image(&self) -> Option<ImageFormat> {
        match self {
            Self::Image(format) | Self::Sequence(format, _) => Some(*format),
            _ => None,
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Encoding")]
pub struct Encoder {
    /// Keeps the shader's alpha, in PNG, EXR, GIF, WebM, MOV and raw frames [default: if the input has any]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    alpha: Option<bool>,
    /// Bits in each value of a PNG or of raw frames [default: 8, or 16 for a PNG of a deeper input]
    #[arg(long, value_name = "BITS", value_enum)]
    depth: Option<BitDepth>,
    /// From 1 to 100, for JPEG, GIF and video [default: 90]
    #[arg(long, value_name = "Q", value_parser = value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// The dots an inch that a PNG or JPEG is printed at
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    dpi: Option<u16>,
    /// An option for ffmpeg with no dash, such as preset=slow or c:v=libx265; repeat it for more
    #[arg(long = "encoder", value_name = "NAME=VALUE", value_parser = ffmpeg_option)]
    options: Vec<FfmpegOption>,
    #[arg(skip)]
    exif: Option<Arc<[u8]>>,
}

impl Encoder {
    /// With what the user has left open taken from the inputs.
    pub fn following(&self, inputs: &[Footage], format: Option<&Format>) -> Self {
        let holds_alpha = format.is_none_or(Format::holds_alpha);
        let is_png = format.and_then(Format::image) == Some(ImageFormat::Png);
        let is_deep = is_png && inputs.first().is_some_and(|input| input.sample() > Sample::U8);
        Self {
            alpha: Some(holds_alpha && self.alpha.unwrap_or(inputs.iter().take(2).any(Footage::has_alpha))),
            depth: self
                .depth
                .filter(|_| is_png || matches!(format, Some(Format::Raw)))
                .or(is_deep.then_some(BitDepth::Sixteen)),
            exif: inputs.first().and_then(Footage::exif),
            ..self.clone()
        }
    }

    pub fn alpha(&self) -> bool {
        self.alpha == Some(true)
    }
    /// An option that would do nothing is a mistake, and a long render is a bad time to learn of it.
    pub fn check(&self, format: &Format, [width, height]: [u32; 2]) -> Result<(), String> {
        let [png, jpeg] = [ImageFormat::Png, ImageFormat::Jpeg].map(|one| format.image() == Some(one));
        let is_video = matches!(format, Format::Video(VideoFormat::Ffmpeg(_)));
        let is_lossy = jpeg || matches!(format, Format::Video(_));
        let has_depth = png || matches!(format, Format::Raw);
        super::first_mistake([
            (
                self.alpha() && !format.holds_alpha(),
                "--alpha needs a format that has it: PNG, EXR, GIF, WebM, MOV or raw frames",
            ),
            (self.depth.is_some() && !has_depth, "--depth is for PNG and raw frames"),
            (
                self.quality.is_some() && !is_lossy,
                "--quality is for JPEG, GIF and video; the other formats lose nothing",
            ),
            (self.dpi.is_some() && !png && !jpeg, "--dpi is for PNG and JPEG"),
            (
                !self.options.is_empty() && !is_video,
                "--encoder is for MP4, WebM and MOV",
            ),
            (
                jpeg && width.max(height) > u16::MAX.into(),
                "a JPEG has at most 65535 pixels a side; write a PNG",
            ),
        ])
    }

    /// The values for ffmpeg, of which any may name a file that it reads.
    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.options.iter().map(|option| &option.value)
    }

    pub fn depth(&self) -> BitDepth {
        self.depth.unwrap_or_default()
    }

    pub fn needs_floats(&self, format: &Format) -> bool {
        match format {
            Format::Image(image) | Format::Sequence(image, _) => self.for_image(*image).needs_floats(),
            Format::Video(VideoFormat::Ffmpeg(container)) => container.bit_depth() == BitDepth::Sixteen,
            _ => self.depth() == BitDepth::Sixteen,
        }
    }

    pub fn for_image(&self, format: ImageFormat) -> Encoding {
        let quality = self.quality.unwrap_or(DEFAULT_QUALITY);
        Encoding {
            format,
            depth: self.depth(),
            alpha: self.alpha(),
            quality,
            dpi: self.dpi,
            exif: self.exif.clone(),
            ..Encoding::default()
        }
    }

    pub fn for_film(&self, format: VideoFormat, size: [u32; 2], fps: f64) -> VideoSettings {
        let quality = self.quality.unwrap_or(DEFAULT_QUALITY);
        VideoSettings {
            format,
            size,
            fps,
            frame_times: None,
            alpha: self.alpha(),
            quality,
            ffmpeg_options: self.options.clone(),
        }
    }
}

fn ffmpeg_option(text: &str) -> Result<FfmpegOption, &'static str> {
    let pair = text
        .split_once('=')
        .filter(|(name, _)| name.starts_with(|first: char| first.is_ascii_alphabetic()));
    pair.map(|(name, value)| FfmpegOption {
        name: name.into(),
        value: value.into(),
    })
    .ok_or("give a name with no dash and a value, such as preset=slow")
}
