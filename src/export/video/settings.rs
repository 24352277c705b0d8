//! The formats and settings of a video.

use std::ops::Range;

use crate::export::BitDepth;
use crate::export::raw::rgba_layout;
use crate::media::audio::SAMPLE_RATE;
use crate::render::PixelLayout;

/// From this quality up, ProRes uses its 4444 profile, which has no chroma subsampling.
pub(super) const PRORES_4444_QUALITY: u8 = 95;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VideoFormat {
    Gif,
    Ffmpeg(Container),
}

/// A kind of file that ffmpeg writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// MP4 holds H.264 and AAC.
    Mp4,
    /// WebM holds VP9 and Opus.
    WebM,
    /// MOV holds ProRes and PCM.
    Mov,
    /// A MOV that holds H.264 and AAC, like that of a phone. A folder job writes it for such an input.
    CompactMov,
}

impl Container {
    /// Returns the bit depth at which frames should be rendered for this container's codec.
    pub fn bit_depth(self) -> BitDepth {
        match self {
            Self::Mp4 | Self::WebM | Self::CompactMov => BitDepth::Eight,
            Self::Mov => BitDepth::Sixteen,
        }
    }
}

/// An extra option for ffmpeg, as `--encoder preset=slow` gives one.
#[derive(Clone, Debug)]
pub struct FfmpegOption {
    /// The option's name, with no leading dash.
    pub name: String,
    pub value: String,
}

impl FfmpegOption {
    pub(super) fn is_video_filter(&self) -> bool {
        matches!(self.name.as_str(), "vf" | "filter:v")
    }

    pub(super) fn is_audio_filter(&self) -> bool {
        matches!(self.name.as_str(), "af" | "filter:a")
    }

    pub(super) fn is_metadata(&self) -> bool {
        self.name.starts_with("metadata")
    }

    pub(super) fn is_for_audio(&self) -> bool {
        self.name.ends_with(":a") || matches!(self.name.as_str(), "acodec" | "ac" | "af" | "ar")
    }
}

#[derive(Clone, Debug)]
pub struct VideoSettings {
    pub format: VideoFormat,
    pub size: [u32; 2],
    pub fps: f64,
    /// The start of each frame in seconds, if the frame rate is variable.
    pub frame_times: Option<Vec<f64>>,
    /// Whether the video keeps the shader's alpha.
    pub alpha: bool,
    /// The quality, from 1 to 100.
    pub quality: u8,
    /// Extra options for ffmpeg, which override halfshade's own.
    pub ffmpeg_options: Vec<FfmpegOption>,
}

impl VideoSettings {
    /// Returns the pixel layout that the GPU should pack frames into, or `None` for a GIF, which needs [`Picture`]s.
    ///
    /// The layout is normally the codec's own YUV planes, so that ffmpeg has nothing to convert.
    ///
    /// [`Picture`]: crate::Picture
    pub fn gpu_layout(&self) -> Option<PixelLayout> {
        let VideoFormat::Ffmpeg(container) = self.format else {
            return None;
        };
        let mut layout = rgba_layout(container.bit_depth(), self.alpha);
        let options_may_need_rgba = self.has_filter_or_option(&["pix_fmt", "s", "profile:v"]);
        // Variable-rate frames are sent in Matroska, where the only YUV layout is 8-bit 4:2:0 with no alpha.
        let matroska_needs_rgba = self.frame_times.is_some() && (container == Container::Mov || self.alpha);
        if !options_may_need_rgba && !matroska_needs_rgba {
            layout.subsampling = Some(match container {
                Container::Mp4 | Container::WebM | Container::CompactMov => [2, 2],
                Container::Mov if self.alpha || self.quality >= PRORES_4444_QUALITY => [1, 1],
                Container::Mov => [2, 1],
            });
        }
        Some(layout)
    }

    /// Returns whether the extra options include a video filter, or any option with one of these `names`.
    pub(super) fn has_filter_or_option(&self, names: &[&str]) -> bool {
        self.ffmpeg_options
            .iter()
            .any(|option| option.is_video_filter() || names.contains(&option.name.as_str()))
    }

    /// Returns the time in seconds at which frame `number` starts.
    pub(super) fn frame_time(&self, number: usize) -> f64 {
        match &self.frame_times {
            Some(times) => times[number],
            None => number as f64 / self.fps,
        }
    }

    /// Returns the indices of the audio samples that play during frame `number`, at a constant frame rate.
    pub(super) fn audio_samples_of(&self, number: usize) -> Range<usize> {
        let first_sample_of = |number: usize| (number as f64 / self.fps * f64::from(SAMPLE_RATE)).round() as usize;
        first_sample_of(number)..first_sample_of(number + 1)
    }
}
