//! How a video stores its frames, and how to get RGBA from that.

use std::sync::Arc;
use std::thread;

use super::color_tags::{BT_601_MATRICES, BT_709_MATRIX, ColorTags, UNSPECIFIED};
use super::{Source, ToneMapper};
use crate::media::ffmpeg::FileTags;
use crate::media::packets::{Fraction, ListedStream, list_streams};
use crate::media::{ColorSpace, SampleType, YuvMatrix, bitmap};

const BT_601: YuvMatrix = YuvMatrix {
    red_weight: 0.299,
    blue_weight: 0.114,
};
const BT_709: YuvMatrix = YuvMatrix {
    red_weight: 0.2126,
    blue_weight: 0.0722,
};
/// The planes of a larger frame may be more than a GPU can bind.
const MOST_PLANE_PIXELS: u32 = 1 << 26;

pub struct Format {
    /// The width and height once the frames are turned upright.
    pub size: [u32; 2],
    /// The type that holds one channel of a decoded frame without loss.
    pub sample_type: SampleType,
    pub has_alpha: bool,
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    /// ffmpeg's name for the codec, such as `hevc`.
    pub codec: String,
    /// The timestamp of the first frame that can be decoded, in the stream's time base.
    pub first_timestamp: Option<i64>,
    /// The decoder to ask for, where ffmpeg's own choice will not do.
    pub decoder: Option<&'static str>,
    /// The conversion that follows [`Format::filters_to_rgb`], if the video is HDR or has a wide gamut.
    pub tone_mapper: Option<Arc<ToneMapper>>,
    /// The matrix from YUV to RGB, as ffmpeg's `scale` names it.
    matrix: &'static str,
    /// Whether the frames are YUV whose white is below the largest number, as in nearly all video.
    is_limited_yuv: bool,
    /// The matrix of frames that are 4:2:0 in 8 bits, if it is a common one.
    planes: Option<YuvMatrix>,
}

impl Format {
    /// Decodes the first frame of `source`, whose video stream is `stream`.
    pub fn probe(source: &Source, stream: &ListedStream, color_space: ColorSpace) -> Result<Self, String> {
        let (frame, tags) = thread::scope(|scope| {
            let tags = scope.spawn(|| ColorTags::probe(source));
            let frame = FirstFrame::probe(source, stream.time_base);
            (frame, tags.join().expect("probing does not panic"))
        });
        let frame = frame?;
        bitmap::check_size(frame.size)?;
        let tags = tags?;

        let mut tone_mapper = None;
        if color_space == ColorSpace::Srgb {
            tone_mapper = ToneMapper::for_code_points(tags.primaries, tags.transfer);
        }
        let needs_16_bits = matches!(frame.layout, Layout::Deep | Layout::DeepWithAlpha) || tone_mapper.is_some();
        let has_alpha_channel = matches!(frame.layout, Layout::WithAlpha | Layout::DeepWithAlpha);
        let decoder = side_alpha_decoder(source, &stream.codec)?;

        // Players take video that is larger than PAL for BT.709, and ffmpeg takes all for BT.601. Theora has no other.
        let [width, height] = frame.size;
        let is_hd = width.max(height) >= 1280 || width.min(height) > 576;
        let is_untagged = tags.matrix == UNSPECIFIED;
        let (matrix, planes) = if is_untagged && tags.implies_bt_2020() {
            ("bt2020", None)
        } else if tags.matrix == BT_709_MATRIX || is_untagged && is_hd && stream.codec != "theora" {
            ("bt709", Some(BT_709))
        } else if is_untagged || BT_601_MATRICES.contains(&tags.matrix) {
            ("bt601", Some(BT_601))
        } else {
            ("auto", None)
        };
        let has_plain_planes = frame.layout == Layout::Yuv420 && tone_mapper.is_none();

        Ok(Self {
            size: frame.size,
            sample_type: if needs_16_bits { SampleType::U16 } else { SampleType::U8 },
            has_alpha: decoder.is_some() || has_alpha_channel && frame.model != Model::Palette,
            pixel_aspect: frame.pixel_aspect,
            codec: stream.codec.clone(),
            first_timestamp: frame.timestamp,
            decoder,
            tone_mapper: tone_mapper.map(Arc::new),
            matrix,
            is_limited_yuv: frame.model == Model::Yuv && !tags.is_full_range,
            planes: if has_plain_planes { planes } else { None },
        })
    }

    /// Returns the matrix, if the frames can be [`Texels::Yuv420`](crate::media::Texels::Yuv420) as they are.
    pub fn plain_planes(&self) -> Option<YuvMatrix> {
        let [width, height] = self.size;
        let has_plain_size = (width | height).is_multiple_of(2) && width * height <= MOST_PLANE_PIXELS;
        if self.is_limited_yuv && !self.has_alpha && has_plain_size {
            self.planes
        } else {
            None
        }
    }

    /// Returns ffmpeg's filters from the stored frames to RGB. A stream that changes its size is scaled to its first.
    pub fn filters_to_rgb(&self) -> String {
        let [width, height] = self.size;
        // Without these flags, colours come out up to three steps too dark.
        let scale = format!(
            "scale={width}:{height}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int",
            self.matrix
        );
        if self.sample_type == SampleType::U16 && self.is_limited_yuv {
            // `scale` puts this kind of white at 255 * 256, and not at 255 * 257. It also leaves the low bits of
            // alpha empty, so that nothing would be quite opaque.
            format!("{scale},format=rgba64le,lutrgb=r=val*257/256:g=val*257/256:b=val*257/256:a=val*1025/1024")
        } else {
            scale
        }
    }
}

/// Returns the libvpx decoder for a WebM that keeps alpha beside its frames, where no other decoder looks for it.
fn side_alpha_decoder(source: &Source, codec: &str) -> Result<Option<&'static str>, String> {
    let decoder = match codec {
        "vp8" => "libvpx",
        "vp9" => "libvpx-vp9",
        _ => return Ok(None),
    };
    let tags = FileTags::read(&mut source.video_command(&[]))?;
    let has_side_alpha = tags.streams.iter().any(|stream| stream.get("alpha_mode") == Some("1"));
    Ok(has_side_alpha.then_some(decoder))
}

/// The depth and the channels of a pixel format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Yuv420,
    Opaque,
    WithAlpha,
    Deep,
    DeepWithAlpha,
}

/// What the channels of a pixel format mean.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    Gray,
    Yuv,
    Rgb,
    Palette,
}

/// One of the pixel formats that stand for the classes `T`.
///
/// ffmpeg names a video's pixel format only in its log. But it converts to the nearest of any formats that it is
/// offered, and the size of the result shows which one that was.
struct Candidate<T> {
    pixel_format: &'static str,
    bytes_of_2x2: u64,
    class: T,
}

const LAYOUTS: [Candidate<Layout>; 5] = [
    Candidate::new("yuv420p", 6, Layout::Yuv420),
    Candidate::new("yuv444p", 12, Layout::Opaque),
    Candidate::new("yuva444p", 16, Layout::WithAlpha),
    Candidate::new("yuv444p16le", 24, Layout::Deep),
    Candidate::new("yuva444p16le", 32, Layout::DeepWithAlpha),
];
const MODELS: [Candidate<Model>; 4] = [
    Candidate::new("gray", 4, Model::Gray),
    Candidate::new("yuv444p", 12, Model::Yuv),
    Candidate::new("rgb0", 16, Model::Rgb),
    Candidate::new("pal8", 1028, Model::Palette),
];

impl<T: Copy> Candidate<T> {
    const fn new(pixel_format: &'static str, bytes_of_2x2: u64, class: T) -> Self {
        Self {
            pixel_format,
            bytes_of_2x2,
            class,
        }
    }

    /// Returns the filters that offer `candidates` to ffmpeg.
    fn offer(candidates: &[Self]) -> String {
        let names: Vec<&str> = candidates.iter().map(|candidate| candidate.pixel_format).collect();
        format!("scale=2:2,format={}", names.join("|"))
    }

    /// Returns the class of the one of `candidates` that ffmpeg chose for `stream`.
    fn chosen(candidates: &[Self], stream: &ListedStream) -> Option<T> {
        let bytes = stream.packets.first()?.bytes;
        let chosen = candidates.iter().find(|candidate| candidate.bytes_of_2x2 == bytes)?;
        Some(chosen.class)
    }
}

/// What decoding a video's first frame shows.
struct FirstFrame {
    size: [u32; 2],
    pixel_aspect: f64,
    timestamp: Option<i64>,
    layout: Layout,
    model: Model,
}

impl FirstFrame {
    /// Decodes the frame, and gives its timestamp in `time_base`.
    fn probe(source: &Source, time_base: Fraction) -> Result<Self, String> {
        let mut command = source.video_command(&[]);
        // The frame goes out three times: as it is, and in the nearest of each list of candidates.
        command.args(["-map", "0:V:0", "-map", "0:V:0"]);
        command.args(["-c:v", "rawvideo", "-c:v:0", "wrapped_avframe"]);
        command.args(["-filter:v:1", &Candidate::offer(&LAYOUTS)]);
        command.args(["-filter:v:2", &Candidate::offer(&MODELS)]);
        command.args(["-frames:v", "1", "-fps_mode", "passthrough", "-enc_time_base"]);
        command.arg(format!("{}/{}", time_base.numerator, time_base.denominator));
        let streams = list_streams(&mut command)?;
        Self::from_streams(&streams).ok_or_else(|| "ffmpeg cannot decode any of its frames".to_owned())
    }

    fn from_streams(streams: &[ListedStream]) -> Option<Self> {
        let [unchanged, in_layout, in_model] = streams else {
            return None;
        };
        let stated_aspect = unchanged.pixel_aspect.value();
        let is_plausible = (0.1..10.0).contains(&stated_aspect);
        Some(Self {
            size: unchanged.size,
            pixel_aspect: if is_plausible { stated_aspect } else { 1.0 },
            timestamp: unchanged.packets.first()?.shown_at,
            layout: Candidate::chosen(&LAYOUTS, in_layout)?,
            model: Candidate::chosen(&MODELS, in_model)?,
        })
    }
}
