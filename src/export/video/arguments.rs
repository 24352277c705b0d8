//! What ffmpeg is told for each kind of video.

use super::{Codecs, VideoSettings};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::BitDepth;
use crate::export::raw::rgba_layout;
use crate::render::PixelLayout;

/// Left alone, ffmpeg converts as BT.601 and tags nothing, and players guess BT.709. The transfer curve is tagged as
/// sRGB, which is what the window shows; Apple's players would lighten BT.709's.
const CONVERSION: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd";
const COLOR_FILTER: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOR_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// H.264 and AAC.
    Mp4,
    /// VP9 and Opus.
    WebM,
    /// ProRes and PCM.
    Mov,
}

impl Container {
    /// Of the pictures that the encoder can make use of.
    pub fn depth(self) -> BitDepth {
        if self == Self::Mov {
            BitDepth::Sixteen
        } else {
            BitDepth::Eight
        }
    }

    pub(super) fn check(self, settings: &VideoSettings) -> Result<()> {
        let [width, height] = settings.size;
        let may_reshape = |(name, _): &(String, String)| is_filter(name) || ["pix_fmt", "c:v", "s"].contains(&&**name);
        if self == Self::Mp4 && (width | height) % 2 == 1 && !settings.encoder.iter().any(may_reshape) {
            let message = format!("H.264 needs an even width and height, and {width}x{height} has an odd one");
            let hint = format!(
                "use --size {}x{}, or write .webm or .mov",
                width + width % 2,
                height + height % 2
            );
            return Err(Diagnostic::error(message).hint(hint).into());
        }
        Ok(())
    }

    /// The encoder's own planes, unless the user's options may want others, or Matroska has to carry them and cannot.
    pub(super) fn packing(self, settings: &VideoSettings) -> PixelLayout {
        let subsampling = match self {
            Self::Mp4 | Self::WebM => [2, 2],
            Self::Mov if settings.alpha || settings.quality >= 95 => [1, 1],
            Self::Mov => [2, 1],
        };
        let is_open =
            |(name, _): &(String, String)| is_filter(name) || ["pix_fmt", "s", "profile:v"].contains(&&**name);
        let is_exotic = settings.times.is_some() && (self == Self::Mov || settings.alpha);
        let subsampling = Some(subsampling).filter(|_| !is_exotic && !settings.encoder.iter().any(is_open));
        PixelLayout {
            subsampling,
            ..rgba_layout(self.depth(), settings.alpha)
        }
    }

    /// The options that read raw frames from stdin and encode them.
    pub(super) fn picture_options(
        self,
        settings: &VideoSettings,
        encoders: &Codecs,
        packing: PixelLayout,
    ) -> Vec<String> {
        let (
            VideoSettings {
                size: [width, height],
                fps,
                ..
            },
            pixels,
        ) = (settings, pixel_format(packing));
        let input = match settings.times {
            Some(_) => "-f matroska -i pipe:0 -fps_mode passthrough -enc_time_base 1/90000".into(),
            None => format!("-f rawvideo -pix_fmt {pixels} -video_size {width}x{height} -framerate {fps} -i pipe:0"),
        };
        let muxer = if self.indexes_later(settings) {
            "-f mp4 -movflags +write_colr"
        } else {
            self.muxer()
        };
        self.encoding_options(settings, encoders, &input, packing.subsampling.is_none(), muxer)
    }

    /// Whether a second run moves the index to the front. If that fails in the run that encodes, the whole film is
    /// lost; but the user's own options could ask for a file that a second run would spoil.
    pub(super) fn indexes_later(self, settings: &VideoSettings) -> bool {
        self == Self::Mp4 && settings.encoder.is_empty()
    }

    /// The options that read Matroska from stdin, and write it in pieces of half a second as it comes.
    pub(super) fn live_options(self, settings: &VideoSettings, encoders: &Codecs) -> Vec<String> {
        // The header tells all, so there is nothing to probe. `-r` keeps the rate exact.
        let input = format!("-f matroska -probesize 32 -r {} -i pipe:0", settings.fps);
        // An index that waits for the first piece can tell the encoders' delays, which keeps the sound in step.
        let pieces = "-movflags +empty_moov+delay_moov+default_base_moof+write_colr -frag_duration 500000";
        let muxer = match self {
            Self::Mp4 => format!("-f mp4 {pieces}"),
            Self::WebM => "-f webm -cluster_time_limit 500".into(),
            Self::Mov => format!("-f mov {pieces}"),
        };
        let output = format!("{} {muxer} -flush_packets 1", sound_codec(encoders));
        self.encoding_options(settings, encoders, &input, true, &output)
    }

    /// The options that copy a film's streams into an ordinary file.
    pub(super) fn repack_options(self, keeps_sound: bool) -> Vec<String> {
        let sound = match self {
            _ if keeps_sound => "",
            // Opus has put the pictures back by its own delay.
            Self::WebM => " -an -avoid_negative_ts make_zero",
            Self::Mp4 | Self::Mov => " -an",
        };
        // Without `-copyts`, the film would begin with the sound encoder's run-up and no picture.
        words(&format!("-copyts -c copy {}{sound}", self.muxer()))
    }

    /// The options that join a finished video and its sound.
    pub(super) fn sound_options(self, settings: &VideoSettings, encoders: &Codecs) -> Vec<String> {
        let mut options = words(&format!("-c:v copy {} {}", sound_codec(encoders), self.muxer()));
        options.extend(chosen(settings, |name| is_for_sound(name) || name == "movflags"));
        options
    }

    fn encoding_options(
        self,
        settings: &VideoSettings,
        encoders: &Codecs,
        input: &str,
        is_rgba: bool,
        output: &str,
    ) -> Vec<String> {
        let own_filters = settings
            .encoder
            .iter()
            .filter(|(name, _)| is_filter(name))
            .map(|(_, filter)| &**filter);
        let filters = own_filters
            .chain(is_rgba.then_some(CONVERSION))
            .chain([COLOR_FILTER])
            .collect::<Vec<_>>()
            .join(",");
        let mut options = words(&format!(
            "{input} {} {COLOR_TAGS} {output}",
            self.video_codec(settings, &encoders.video)
        ));
        options.extend(["-vf".into(), filters]);
        options.extend(chosen(settings, |name| !is_filter(name) && !is_for_sound(name)));
        options
    }

    /// Whether players take sound of this codec in it, and the user has asked for no other.
    pub(super) fn takes_sound(self, codec: &str, settings: &VideoSettings) -> bool {
        let is_common = ["aac", "mp3", "ac3", "eac3", "alac"].contains(&codec);
        let fits = match self {
            Self::Mp4 => is_common || codec == "opus",
            Self::WebM => ["opus", "vorbis"].contains(&codec),
            Self::Mov => {
                is_common
                    || ["pcm_s16", "pcm_s24", "pcm_s32", "pcm_f32"]
                        .iter()
                        .any(|start| codec.starts_with(start))
            }
        };
        fits && chosen(settings, is_for_sound).next().is_none()
    }

    fn video_codec(self, settings: &VideoSettings, encoder: &str) -> String {
        let loss = 100 - u32::from(settings.quality.min(100));
        if let Some(options) = other_quality(encoder, loss, settings).filter(|_| self != Self::Mov) {
            return format!("-c:v {encoder} {options}");
        }
        match self {
            // This mode of adaptive quantisation spends more bits on dark areas, where bands show first. At its usual
            // strength it would take them from fine detail.
            Self::Mp4 => {
                format!(
                    "-c:v libx264 -pix_fmt yuv420p -crf {} -aq-mode 3 -aq-strength 0.3",
                    10 + loss * 2 / 5
                )
            }
            Self::WebM => {
                let pixels = if settings.alpha { "yuva420p" } else { "yuv420p" };
                format!(
                    "-c:v libvpx-vp9 -pix_fmt {pixels} -crf {} -b:v 0 -row-mt 1 -cpu-used 3",
                    8 + loss * 5 / 9
                )
            }
            Self::Mov => {
                let (profile, pixels) = match settings.quality {
                    _ if settings.alpha => ("4444", "yuva444p10le"),
                    95.. => ("4444", "yuv444p10le"),
                    75.. => ("hq", "yuv422p10le"),
                    50.. => ("standard", "yuv422p10le"),
                    25.. => ("lt", "yuv422p10le"),
                    _ => ("proxy", "yuv422p10le"),
                };
                format!("-c:v prores_ks -pix_fmt {pixels} -profile:v {profile} -vendor apl0")
            }
        }
    }

    fn muxer(self) -> &'static str {
        match self {
            // With the index first, a browser can play the file while it loads.
            Self::Mp4 => "-f mp4 -movflags +faststart+write_colr",
            Self::WebM => "-f webm",
            Self::Mov => "-f mov -movflags +write_colr",
        }
    }
}

fn sound_codec(encoders: &Codecs) -> String {
    let options = match encoders.sound {
        "aac" => " -b:a 256k",
        "libopus" | "libvorbis" => " -b:a 192k",
        // ffmpeg calls its own encoder experimental.
        "opus" => " -b:a 256k -strict -2",
        _ => "",
    };
    format!("-c:a {}{options}", encoders.sound)
}

/// These encoders take none of the usual one's options, and left alone give a few megabits a second.
fn other_quality(codec: &str, loss: u32, settings: &VideoSettings) -> Option<String> {
    let pixels_a_second = f64::from(settings.size[0]) * f64::from(settings.size[1]) * settings.fps;
    let bits_a_pixel = 0.5 * (-f64::from(loss) / 25.0).exp2();
    let bits_a_second = (pixels_a_second * bits_a_pixel).clamp(1e6, 2e8) as u64;
    let quantiser = 14 + loss / 3;
    Some(match codec.rsplit('_').next()? {
        "nvenc" => format!("-pix_fmt yuv420p -rc vbr -cq {quantiser} -b:v 0"),
        "qsv" => format!("-pix_fmt nv12 -global_quality {quantiser}"),
        "amf" => format!("-pix_fmt yuv420p -rc cqp -qp_i {quantiser} -qp_p {quantiser}"),
        // Only Apple's own chips take a quality.
        "videotoolbox" if codec.starts_with('h') && cfg!(target_arch = "aarch64") => {
            format!("-pix_fmt yuv420p -q:v {}", 85 - loss * 3 / 4)
        }
        "videotoolbox" | "mf" if codec.starts_with('h') => format!("-pix_fmt nv12 -b:v {bits_a_second}"),
        "libopenh264" => format!("-pix_fmt yuv420p -b:v {bits_a_second} -qmax {}", quantiser + 6),
        "libsvtav1" => format!("-pix_fmt yuv420p -crf {}", 8 + loss * 5 / 9),
        _ => return None,
    })
}

/// ffmpeg's name for it.
fn pixel_format(
    PixelLayout {
        subsampling,
        is_deep,
        keeps_alpha,
    }: PixelLayout,
) -> String {
    let sharing = match subsampling {
        None => return if is_deep { "rgba64be" } else { "rgba" }.into(),
        Some([1, 1]) => 444,
        Some([2, 1]) => 422,
        Some(_) => 420,
    };
    format!(
        "yuv{}{sharing}p{}",
        if keeps_alpha { "a" } else { "" },
        if is_deep { "10le" } else { "" }
    )
}

fn words(options: &str) -> Vec<String> {
    options.split(' ').map(str::to_owned).collect()
}

/// The user's options whose names are `wanted`.
fn chosen(settings: &VideoSettings, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    let options = settings.encoder.iter().filter(move |(name, _)| wanted(name));
    options.flat_map(|(name, value)| [format!("-{name}"), value.clone()])
}

fn is_filter(name: &str) -> bool {
    ["vf", "filter:v"].contains(&name)
}

fn is_for_sound(name: &str) -> bool {
    name.ends_with(":a") || ["acodec", "ac", "af", "ar"].contains(&name)
}
