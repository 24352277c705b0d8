//! What ffmpeg is told for each kind of video.

use super::FilmSettings;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::Depth;

/// Left alone, ffmpeg converts as BT.601 and tags nothing, and players guess BT.709. The transfer curve is tagged as
/// sRGB, which is what the window shows; Apple's players would lighten BT.709's.
const COLOR_FILTER: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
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
    pub fn depth(self) -> Depth {
        if self == Self::Mov { Depth::Sixteen } else { Depth::Eight }
    }

    pub(super) fn check(self, settings: &FilmSettings) -> Result<()> {
        let [width, height] = settings.size;
        let may_reshape = |(name, _): &(String, String)| is_filter(name) || ["pix_fmt", "c:v", "s"].contains(&&**name);
        if self == Self::Mp4 && (width | height) % 2 == 1 && !settings.encoder.iter().any(may_reshape) {
            let message = format!("H.264 needs an even width and height, and {width}x{height} has an odd one");
            let hint = format!("use --size {}x{}, or write .webm or .mov", width + width % 2, height + height % 2);
            return Err(Diagnostic::error(message).hint(hint).into());
        }
        Ok(())
    }

    /// The options that read raw frames from stdin and encode them.
    pub(super) fn picture_options(self, settings: &FilmSettings) -> Vec<String> {
        let FilmSettings { size: [width, height], fps, .. } = settings;
        let pixels = if self.depth() == Depth::Eight { "rgba" } else { "rgba64be" };
        let own_filters = settings.encoder.iter().filter(|(name, _)| is_filter(name)).map(|(_, filter)| &**filter);
        let filters = own_filters.chain([COLOR_FILTER]).collect::<Vec<_>>().join(",");
        let input = format!("-f rawvideo -pix_fmt {pixels} -video_size {width}x{height} -framerate {fps} -i pipe:0");
        let mut options = words(&format!("{input} {} {COLOR_TAGS} {}", self.video_codec(settings), self.muxer()));
        options.extend(["-vf".into(), filters]);
        options.extend(chosen(settings, |name| !is_filter(name) && !is_for_sound(name)));
        options
    }

    /// The options that join a finished video and a WAV file.
    pub(super) fn sound_options(self, settings: &FilmSettings) -> Vec<String> {
        let codec = match self {
            Self::Mp4 => "aac -b:a 256k",
            Self::WebM => "libopus -b:a 192k",
            Self::Mov => "pcm_s16le",
        };
        let mut options = words(&format!("-c:v copy -c:a {codec} {}", self.muxer()));
        options.extend(chosen(settings, |name| is_for_sound(name) || name == "movflags"));
        options
    }

    fn video_codec(self, settings: &FilmSettings) -> String {
        let loss = 100 - u32::from(settings.quality.min(100));
        match self {
            // This mode of adaptive quantisation spends more bits on dark areas, where bands show first. At its usual
            // strength it would take them from fine detail.
            Self::Mp4 => {
                format!("-c:v libx264 -pix_fmt yuv420p -crf {} -aq-mode 3 -aq-strength 0.3", 10 + loss * 2 / 5)
            }
            Self::WebM => {
                let pixels = if settings.alpha { "yuva420p" } else { "yuv420p" };
                format!("-c:v libvpx-vp9 -pix_fmt {pixels} -crf {} -b:v 0 -row-mt 1 -cpu-used 3", 8 + loss * 5 / 9)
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

fn words(options: &str) -> Vec<String> {
    options.split(' ').map(str::to_owned).collect()
}

/// The user's options whose names are `wanted`.
fn chosen(settings: &FilmSettings, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    let options = settings.encoder.iter().filter(move |(name, _)| wanted(name));
    options.flat_map(|(name, value)| [format!("-{name}"), value.clone()])
}

fn is_filter(name: &str) -> bool {
    ["vf", "filter:v"].contains(&name)
}

fn is_for_sound(name: &str) -> bool {
    name.ends_with(":a") || ["acodec", "ac", "af", "ar"].contains(&name)
}
