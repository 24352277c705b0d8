//! How a video stores its pictures, and how to get RGBA from that.

use std::process::Command;

use crate::media::{Sample, YuvMatrix, bitmap, ffmpeg};

const BT_601: YuvMatrix = YuvMatrix {
    red_share: 0.299,
    blue_share: 0.114,
};
const BT_709: YuvMatrix = YuvMatrix {
    red_share: 0.2126,
    blue_share: 0.0722,
};
/// The planes of a larger frame may be more than a GPU can bind.
const MOST_PLANE_PIXELS: u32 = 1 << 26;

#[derive(Debug, PartialEq)]
pub struct Format {
    /// Once it is turned upright.
    pub size: [u32; 2],
    /// What holds all of its bits.
    pub sample: Sample,
    pub has_alpha: bool,
    /// A pixel's width over its height.
    pub pixel_shape: f64,
    /// The codec of each sound track.
    pub sounds: Vec<String>,
    /// The earliest timestamp of any track, in seconds.
    pub file_start: f64,
    /// The timestamp of the first frame that can be decoded, in seconds.
    pub first_time: Option<f64>,
    /// Where ffmpeg's own choice will not do.
    pub decoder: Option<&'static str>,
    /// A seek in the container lands on any packet, and not on a key frame.
    pub lacks_index: bool,
    /// From YUV to RGB, in the words of ffmpeg's `scale`.
    matrix: &'static str,
    /// YUV whose white is below the largest number, as in nearly all video.
    is_limited_yuv: bool,
    /// Set if it is 4:2:0 in 8 bits, with a common matrix.
    planes: Option<YuvMatrix>,
}

impl Format {
    /// Decodes the first frame of a command that has its input.
    pub fn probe(command: &mut Command) -> Result<Self, String> {
        let log = ffmpeg::log(command.args(["-vf", "showinfo", "-frames:v", "1"]))?;
        let format = Self::from_log(&log).ok_or_else(|| ffmpeg::first_complaint(&log))?;
        bitmap::check_size(format.size)?;
        Ok(format)
    }

    /// ffprobe would give the same as JSON, but some installations have only ffmpeg. The lines that matter are:
    ///
    /// ```text
    /// Input #0, matroska,webm, from 'a.webm':
    ///       alpha_mode      : 1
    ///   Stream #0:0 -> #0:0 (vp9 (native) -> wrapped_avframe (native))
    /// [Parsed_showinfo_0 @ 0x1] config in time_base: 1/1000, frame_rate: 10/1
    /// [Parsed_showinfo_0 @ 0x1] n:   0 pts:      0 pts_time:0 fmt:yuv420p sar:1/1 s:32x32
    /// [Parsed_showinfo_0 @ 0x1] color_range:tv color_space:unknown
    /// ```
    fn from_log(log: &str) -> Option<Self> {
        let frame: String = log
            .lines()
            .filter(|line| line.contains("[Parsed_showinfo"))
            .flat_map(|line| [line, " "])
            .collect();
        let (width, height) = word_after(&frame, " s:")?.split_once('x')?;
        let size: [u32; 2] = [width.parse().ok()?, height.parse().ok()?];
        let pixels = word_after(&frame, " fmt:")?;
        let codec = word_after(log, "-> #0:0 (").unwrap_or_default();

        // WebM keeps alpha beside the picture, where only libvpx looks for it.
        let has_side_alpha = word_after(&log.to_lowercase().replace(':', " "), " alpha_mode ") == Some("1");
        let decoder = match codec {
            "vp8" if has_side_alpha => Some("libvpx"),
            "vp9" if has_side_alpha => Some("libvpx-vp9"),
            _ => None,
        };
        // Players take video that is larger than PAL for BT.709, and ffmpeg takes all for BT.601. Theora has no other.
        let is_untagged = matches!(word_after(&frame, "color_space:"), None | Some("unknown" | "reserved"));
        let is_hd = size[0].max(size[1]) >= 1280 || size[0].min(size[1]) > 576;
        let is_taken_for_709 = is_untagged && is_hd && codec != "theora";
        let planes = match word_after(&frame, "color_space:") {
            _ if pixels != "yuv420p" => None,
            space if space == Some("bt709") || is_taken_for_709 => Some(BT_709),
            space => (is_untagged || matches!(space, Some("bt470bg" | "smpte170m"))).then_some(BT_601),
        };
        Some(Self {
            planes,
            size,
            sample: if has_high_bit_depth(pixels) {
                Sample::U16
            } else {
                Sample::U8
            },
            has_alpha: decoder.is_some()
                || ["yuva", "gbrap", "ya", "rgba", "bgra", "argb", "abgr"]
                    .iter()
                    .any(|name| pixels.starts_with(name)),
            pixel_shape: fraction_after(&frame, " sar:")
                .filter(|shape| (0.1..10.0).contains(shape))
                .unwrap_or(1.0),
            sounds: log
                .lines()
                .filter(|line| line.trim_start_matches("[info]").trim_start().starts_with("Stream #0:"))
                .filter_map(|line| word_after(line, ": Audio: ").map(str::to_owned))
                .collect(),
            file_start: word_after(log, ", start: ")
                .and_then(|start| start.parse().ok())
                .unwrap_or(0.0),
            first_time: first_time(&frame),
            decoder,
            lacks_index: matches!(word_after(log, "Input #0,"), Some("mpeg" | "mpegts" | "mpegvideo")),
            matrix: if is_taken_for_709 { "bt709" } else { "auto" },
            is_limited_yuv: pixels.starts_with("yuv") && word_after(&frame, "color_range:") != Some("pc"),
        })
    }

    /// The matrix, if its frames can be [`Texels::Yuv420`](crate::media::Texels::Yuv420) as they are.
    pub fn plain_planes(&self) -> Option<YuvMatrix> {
        let [width, height] = self.size;
        let has_plain_size = (width | height).is_multiple_of(2) && width * height <= MOST_PLANE_PIXELS;
        self.planes
            .filter(|_| self.is_limited_yuv && !self.has_alpha && has_plain_size)
    }

    /// A stream may change its size on the way, and is then scaled to its first.
    pub fn filters_to_rgb(&self) -> String {
        let [width, height] = self.size;
        // Without these flags, colours come out up to three steps too dark.
        let scale = format!(
            "scale={width}:{height}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int",
            self.matrix
        );
        if self.sample == Sample::U16 && self.is_limited_yuv {
            // `scale` puts this kind of white at 255 * 256, and not at 255 * 257. It also leaves the low bits of
            // alpha empty, so that nothing would be quite opaque.
            format!("{scale},format=rgba64le,lutrgb=r=val*257/256:g=val*257/256:b=val*257/256:a=val*1025/1024")
        } else {
            scale
        }
    }
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    Some(
        text.split_once(label)?
            .1
            .split_whitespace()
            .next()?
            .trim_end_matches(','),
    )
}

/// From the ticks, since `pts_time` has only six digits.
fn first_time(frame: &str) -> Option<f64> {
    Some(word_after(frame, " pts:")?.parse::<f64>().ok()? * fraction_after(frame, "config in time_base:")?)
}

fn fraction_after(text: &str, label: &str) -> Option<f64> {
    let (above, below) = word_after(text, label)?.split_once('/')?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
}

/// ffmpeg's names end in a byte order when a channel has more than 8 bits, or a packed pixel has 16.
fn has_high_bit_depth(pixels: &str) -> bool {
    let is_packed =
        ["444", "555", "565"].iter().any(|bits| pixels.get(3..6) == Some(bits)) && !pixels.starts_with("yuv");
    (pixels.ends_with("le") || pixels.ends_with("be")) && !is_packed
}
