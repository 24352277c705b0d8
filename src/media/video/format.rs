//! Finds the pixel format and colour space of a video, and chooses the ffmpeg filters that convert its frames to RGBA.

use std::sync::Arc;
use std::thread;

use super::color_tags::{BT_601_MATRICES, BT_709_MATRIX, ColorTags, UNSPECIFIED};
use super::{Source, ToneMapper};
use crate::media::ffmpeg::{FileTags, Fraction, ListedStream, list_streams};
use crate::media::{ColorSpace, SampleType, YuvMatrix, bitmap};

const BT_601: YuvMatrix = YuvMatrix {
    red_weight: 0.299,
    blue_weight: 0.114,
};
const BT_709: YuvMatrix = YuvMatrix {
    red_weight: 0.2126,
    blue_weight: 0.0722,
};
/// The largest frame that is uploaded as YUV planes. The planes of a larger one may exceed what a GPU can bind.
const MAX_YUV_PIXELS: u32 = 1 << 26;

/// The size, pixel format and colour space of a video's frames.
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
    /// The decoder that ffmpeg must be told to use, if its default would lose the alpha channel.
    pub decoder: Option<&'static str>,
    /// The conversion that follows [`Format::filters_to_rgb`], if the video is HDR or has a wide gamut.
    pub tone_mapper: Option<Arc<ToneMapper>>,
    /// The matrix from YUV to RGB, as ffmpeg's `scale` names it.
    matrix: &'static str,
    /// Whether the frames are limited-range ("TV") YUV, as in nearly all video.
    is_limited_yuv: bool,
    /// The YUV matrix, if the frames are 8-bit 4:2:0 in BT.601 or BT.709, and need no tone mapping.
    yuv420_matrix: Option<YuvMatrix>,
}

impl Format {
    /// Finds a video's format by decoding the first frame of `source`, whose video stream is `stream`. HDR and
    /// wide-gamut video gets a tone mapper only if `color_space` is sRGB.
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

        // Players assume BT.709 for untagged video that is larger than PAL, whereas ffmpeg always assumes BT.601.
        // Theora supports only BT.601.
        let [width, height] = frame.size;
        let is_hd = width.max(height) >= 1280 || width.min(height) > 576;
        let is_untagged = tags.matrix == UNSPECIFIED;
        let (matrix, yuv_matrix) = if is_untagged && tags.implies_bt_2020() {
            ("bt2020", None)
        } else if tags.matrix == BT_709_MATRIX || is_untagged && is_hd && stream.codec != "theora" {
            ("bt709", Some(BT_709))
        } else if is_untagged || BT_601_MATRICES.contains(&tags.matrix) {
            ("bt601", Some(BT_601))
        } else {
            ("auto", None)
        };
        let is_sdr_yuv420 = frame.layout == Layout::Yuv420 && tone_mapper.is_none();

        Ok(Self {
            size: frame.size,
            sample_type: if needs_16_bits { SampleType::U16 } else { SampleType::U8 },
            has_alpha: decoder.is_some() || has_alpha_channel && frame.model != ColorModel::Palette,
            pixel_aspect: frame.pixel_aspect,
            codec: stream.codec.clone(),
            first_timestamp: frame.timestamp,
            decoder,
            tone_mapper: tone_mapper.map(Arc::new),
            matrix,
            is_limited_yuv: frame.model == ColorModel::Yuv && !tags.is_full_range,
            yuv420_matrix: if is_sdr_yuv420 { yuv_matrix } else { None },
        })
    }

    /// Returns the YUV matrix if the video's frames can be uploaded unconverted, as
    /// [`Texels::Yuv420`](crate::media::Texels::Yuv420). They must be opaque, limited-range 8-bit 4:2:0, with even
    /// sides.
    pub fn direct_yuv_matrix(&self) -> Option<YuvMatrix> {
        let [width, height] = self.size;
        let has_suitable_size = (width | height).is_multiple_of(2) && width * height <= MAX_YUV_PIXELS;
        if self.is_limited_yuv && !self.has_alpha && has_suitable_size {
            self.yuv420_matrix
        } else {
            None
        }
    }

    /// Returns the ffmpeg filters that convert the stored frames to RGB. If the video changes its size midway, every
    /// frame is scaled to the first one's size.
    pub fn filters_to_rgb(&self) -> String {
        let [width, height] = self.size;
        // Without these flags, colours come out up to three levels too dark.
        let scale = format!(
            "scale={width}:{height}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int",
            self.matrix
        );
        if self.sample_type == SampleType::U16 && self.is_limited_yuv {
            // `scale` puts limited-range white at 255 * 256, and not at 255 * 257. It also leaves the low bits of
            // alpha empty, so that nothing would be quite opaque.
            format!("{scale},format=rgba64le,lutrgb=r=val*257/256:g=val*257/256:b=val*257/256:a=val*1025/1024")
        } else {
            scale
        }
    }
}

/// Returns the name of the libvpx decoder if the video is VP8 or VP9 with alpha, and otherwise `None`. WebM stores
/// alpha as side data beside each frame, which ffmpeg's default decoders ignore.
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

/// The bit depth and the channels of a pixel format. "Deep" means more than 8 bits.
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
enum ColorModel {
    Gray,
    Yuv,
    Rgb,
    Palette,
}

/// A pixel format that represents a whole `class` of formats, such as all deep formats with alpha.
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
const MODELS: [Candidate<ColorModel>; 4] = [
    Candidate::new("gray", 4, ColorModel::Gray),
    Candidate::new("yuv444p", 12, ColorModel::Yuv),
    Candidate::new("rgb0", 16, ColorModel::Rgb),
    Candidate::new("pal8", 1028, ColorModel::Palette),
];

impl<T: Copy> Candidate<T> {
    const fn new(pixel_format: &'static str, bytes_of_2x2: u64, class: T) -> Self {
        Self {
            pixel_format,
            bytes_of_2x2,
            class,
        }
    }

    /// Returns the filters that make ffmpeg scale a frame to 2x2, and convert it to whichever of the `candidates` is
    /// closest to the video's own pixel format.
    fn conversion_filters(candidates: &[Self]) -> String {
        let names: Vec<&str> = candidates.iter().map(|candidate| candidate.pixel_format).collect();
        format!("scale=2:2,format={}", names.join("|"))
    }

    /// Returns the class of the pixel format that ffmpeg chose among `candidates`. The format is recognised by the size
    /// in bytes of the 2x2 frame in `stream`.
    fn chosen_class(candidates: &[Self], stream: &ListedStream) -> Option<T> {
        let bytes = stream.packets.first()?.bytes;
        let chosen = candidates.iter().find(|candidate| candidate.bytes_of_2x2 == bytes)?;
        Some(chosen.class)
    }
}

/// The properties of a video that are found by decoding its first frame.
struct FirstFrame {
    size: [u32; 2],
    pixel_aspect: f64,
    timestamp: Option<i64>,
    layout: Layout,
    model: ColorModel,
}

impl FirstFrame {
    /// Has ffmpeg decode the first frame of `source`, to find its size, the class of its pixel format, and its
    /// timestamp in `time_base`.
    fn probe(source: &Source, time_base: Fraction) -> Result<Self, String> {
        let mut command = source.video_command(&[]);
        // The frame goes out three times: as it is, and in the nearest of each list of candidates.
        command.args(["-map", "0:V:0", "-map", "0:V:0"]);
        command.args(["-c:v", "rawvideo", "-c:v:0", "wrapped_avframe"]);
        command.args(["-filter:v:1", &Candidate::conversion_filters(&LAYOUTS)]);
        command.args(["-filter:v:2", &Candidate::conversion_filters(&MODELS)]);
        command.args(["-frames:v", "1", "-fps_mode", "passthrough", "-enc_time_base"]);
        command.arg(format!("{}/{}", time_base.numerator, time_base.denominator));
        let streams = list_streams(&mut command)?;
        Self::from_streams(&streams).ok_or_else(|| "ffmpeg cannot decode any of its frames".to_owned())
    }

    /// Reads the first frame's properties from the three `streams` that [`Self::probe`] makes ffmpeg output. An
    /// implausible pixel aspect ratio is replaced by 1. Returns `None` if ffmpeg decoded no frame.
    fn from_streams(streams: &[ListedStream]) -> Option<Self> {
        let [unchanged, in_layout, in_model] = streams else {
            return None;
        };
        let stated_aspect = unchanged.pixel_aspect.value();
        let is_plausible = (0.1..10.0).contains(&stated_aspect);
        Some(Self {
            size: unchanged.size,
            pixel_aspect: if is_plausible { stated_aspect } else { 1.0 },
            timestamp: unchanged.packets.first()?.pts,
            layout: Candidate::chosen_class(&LAYOUTS, in_layout)?,
            model: Candidate::chosen_class(&MODELS, in_model)?,
        })
    }
}
