//! The user's encoding options, and the settings that follow from them and from the inputs.

use super::error::{JobResult, usage_error};
use super::format::OutputFormat;
use super::frame_range::FrameRange;
use crate::export::image::{Encoding, ImageFormat};
use crate::export::video::{Container, FfmpegOption, VideoFormat, VideoSettings};
use crate::export::{BitDepth, DEFAULT_QUALITY, MetadataPolicy};
use crate::media::{Density, Footage, ImageMetadata, SampleType};

/// The default quality of a [`Container::CompactMov`], which is meant to stay near the size of its input.
const COMPACT_MOV_QUALITY: u8 = 70;

/// The encoding options as the user gave them. `None` leaves the choice to halfshade.
pub struct EncodingOptions {
    pub alpha: Option<bool>,
    pub depth: Option<BitDepth>,
    /// The quality of a lossy format, from 1 to 100.
    pub quality: Option<u8>,
    /// The print resolution, in dots per inch.
    pub dpi: Option<u16>,
    pub metadata: MetadataPolicy,
    pub ffmpeg_options: Vec<FfmpegOption>,
}

impl EncodingOptions {
    /// Fails if an option would have no effect on `format`, or if `format` cannot hold an image of this size. The end
    /// of a long render is a bad time to find that out.
    pub(super) fn check(&self, format: &OutputFormat, [width, height]: [u32; 2]) -> JobResult<()> {
        let is_png = format.image_format() == Some(ImageFormat::Png);
        let is_jpeg = format.image_format() == Some(ImageFormat::Jpeg);
        let is_lossy = is_jpeg || matches!(format, OutputFormat::Video(_));
        let uses_ffmpeg = matches!(format, OutputFormat::Video(VideoFormat::Ffmpeg(_)));

        if self.alpha == Some(true) && !format.supports_alpha() {
            return usage_error("--alpha needs a format that has it: PNG, EXR, GIF, WebM, MOV or raw frames");
        }
        if self.depth.is_some() && !format.supports_depth_option() {
            return usage_error("--depth is for PNG and raw frames");
        }
        if self.quality.is_some() && !is_lossy {
            return usage_error("--quality is for JPEG, GIF and video; the other formats lose nothing");
        }
        if self.dpi.is_some() && !is_png && !is_jpeg {
            return usage_error("--dpi is for PNG and JPEG");
        }
        if !self.ffmpeg_options.is_empty() && !uses_ffmpeg {
            return usage_error("--encoder is for MP4, WebM and MOV");
        }
        if is_jpeg && width.max(height) > u16::MAX.into() {
            return usage_error("a JPEG has at most 65535 pixels a side; write a PNG");
        }
        Ok(())
    }

    /// Returns the settings for `format`, which is `None` if no file is written.
    ///
    /// What the user left open follows the `inputs`, so that a filtered image keeps its alpha, its bit depth and its
    /// metadata. Options that `format` cannot use are ignored, because a folder can hold mixed formats.
    pub(super) fn resolve(&self, inputs: &[Footage], format: Option<&OutputFormat>) -> EncodingSettings {
        let inputs_have_alpha = inputs.iter().take(2).any(Footage::has_alpha);
        let alpha = format.is_none_or(OutputFormat::supports_alpha) && self.alpha.unwrap_or(inputs_have_alpha);

        let is_png = format.and_then(OutputFormat::image_format) == Some(ImageFormat::Png);
        let input_is_deep = inputs.first().is_some_and(|input| input.sample_type() > SampleType::U8);
        let depth = match self.depth {
            Some(depth) if format.is_some_and(OutputFormat::supports_depth_option) => depth,
            _ if is_png && input_is_deep => BitDepth::Sixteen,
            _ => BitDepth::Eight,
        };

        let mut image_metadata = match inputs.first() {
            Some(input) => self.metadata.select(input.metadata()),
            None => ImageMetadata::default(),
        };
        if let Some(dpi) = self.dpi {
            image_metadata.density = Density::per_inch([dpi.into(); 2]);
        }

        EncodingSettings {
            alpha,
            depth,
            quality: self.quality,
            ffmpeg_options: self.ffmpeg_options.clone(),
            image_metadata,
        }
    }
}

/// The encoding of one job, with every choice made.
pub struct EncodingSettings {
    pub alpha: bool,
    pub depth: BitDepth,
    /// The quality that the user asked for. The default depends on the format.
    quality: Option<u8>,
    ffmpeg_options: Vec<FfmpegOption>,
    /// What an image keeps of the first input's metadata, with the resolution that the user asked for.
    image_metadata: ImageMetadata,
}

impl EncodingSettings {
    /// Returns whether `format` stores more than 8 bits per channel, so that the scene must be rendered to floats.
    pub fn needs_floats(&self, format: &OutputFormat) -> bool {
        match format {
            OutputFormat::Image(format) | OutputFormat::Sequence { format, .. } => {
                self.for_image(*format).needs_floats()
            }
            OutputFormat::Video(VideoFormat::Ffmpeg(container)) => container.bit_depth() == BitDepth::Sixteen,
            OutputFormat::Video(VideoFormat::Gif) | OutputFormat::Wav => false,
            OutputFormat::Raw => self.depth == BitDepth::Sixteen,
        }
    }

    pub fn for_image(&self, format: ImageFormat) -> Encoding {
        Encoding {
            format,
            depth: self.depth,
            alpha: self.alpha,
            quality: self.quality.unwrap_or(DEFAULT_QUALITY),
            metadata: self.image_metadata.clone(),
            ..Encoding::default()
        }
    }

    pub fn for_video(&self, format: VideoFormat, range: &FrameRange) -> VideoSettings {
        let default_quality = match format {
            VideoFormat::Ffmpeg(Container::CompactMov) => COMPACT_MOV_QUALITY,
            _ => DEFAULT_QUALITY,
        };
        VideoSettings {
            format,
            size: range.size,
            fps: range.fps,
            frame_times: range.variable_frame_times(),
            alpha: self.alpha,
            quality: self.quality.unwrap_or(default_quality),
            ffmpeg_options: self.ffmpeg_options.clone(),
        }
    }
}
