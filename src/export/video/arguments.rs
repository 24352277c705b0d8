//! Builds ffmpeg's arguments for encoding and remuxing each container.

use std::ffi::OsString;

use super::command_line::split_words;
use super::metadata::mark_options;
use super::settings::PRORES_4444_QUALITY;
use super::{Codecs, Container, FfmpegOption, VideoMetadata, VideoSettings};
use crate::diagnostic::{Diagnostic, Result};
use crate::render::PixelLayout;

/// The filter that converts RGB to YUV with BT.709, which players assume. By default, ffmpeg would use BT.601.
const RGB_TO_YUV_FILTER: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd";
/// The filter that tags frames as BT.709 with the sRGB transfer curve. The window shows sRGB, and Apple's players would
/// lighten a video that is tagged with BT.709's own curve.
const COLOR_TAG_FILTER: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
/// The options that give the encoded stream the same tags as [`COLOR_TAG_FILTER`] gives its frames.
const COLOR_TAG_OPTIONS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
/// The filter that converts audio to the nearest speaker layout that AAC, Opus and Vorbis all have. Opus rejects any
/// other, such as the `5.1(side)` of AC-3, and few players understand one in AAC.
pub(super) const STANDARD_LAYOUT_FILTER: &str = "aformat=channel_layouts=mono|stereo|3.0|5.0|5.1|7.1";

/// Builds the arguments for each run of ffmpeg on one video. They never include the output's path.
pub struct FfmpegArguments {
    container: Container,
    settings: VideoSettings,
    codecs: Codecs,
}

impl FfmpegArguments {
    /// Picks the encoders for a video. Fails if ffmpeg lacks them, or if they cannot encode a video of this size.
    pub fn new(container: Container, settings: VideoSettings) -> Result<Self> {
        check_size(container, &settings)?;
        let codecs = Codecs::detect(container, &settings)?;
        Ok(Self {
            container,
            settings,
            codecs,
        })
    }

    /// Returns the arguments that encode an export with no audio from frames in `layout` on stdin. The frames are raw
    /// at a constant frame rate, and wrapped in Matroska at a variable one.
    pub fn encode_export(&self, layout: PixelLayout) -> Vec<OsString> {
        let input = if self.settings.frame_times.is_some() {
            "-f matroska -i pipe:0 -fps_mode passthrough -enc_time_base 1/90000".to_owned()
        } else {
            let pixel_format = pixel_format_name(layout);
            let [width, height] = self.settings.size;
            let fps = self.settings.fps;
            format!("-f rawvideo -pix_fmt {pixel_format} -video_size {width}x{height} -framerate {fps} -i pipe:0")
        };
        let muxer = if self.moves_index_in_remux() {
            "-f mp4 -movflags +write_colr"
        } else {
            self.muxer_options()
        };
        self.encode(&input, layout, muxer)
    }

    /// Returns the arguments that encode a recording from Matroska on stdin, which has frames in `layout` and audio.
    /// The file is written in fragments of half a second, so it can be played wherever it is cut off.
    pub fn encode_recording(&self, layout: PixelLayout) -> Vec<OsString> {
        // The Matroska header describes both streams, so ffmpeg need not wait to probe them. `-r` keeps the rate exact.
        let input = format!("-f matroska -probesize 32 -r {} -i pipe:0", self.settings.fps);
        // With `delay_moov`, the header is written late enough to hold the encoders' delays, which keeps audio in sync.
        let fragmented = "-movflags +empty_moov+delay_moov+default_base_moof+write_colr -frag_duration 500000";
        let muxer = match self.container {
            Container::Mp4 => format!("-f mp4 {fragmented}"),
            Container::WebM => "-f webm -cluster_time_limit 500".to_owned(),
            Container::Mov | Container::CompactMov => format!("-f mov {fragmented}"),
        };
        let output = format!("{} {muxer} -flush_packets 1", self.audio_codec_options());
        self.encode(&input, layout, &output)
    }

    /// Returns whether an export's index is moved to the front of the file by a separate remux.
    ///
    /// The run that encodes can move the index too, but if that fails, the whole video is lost. That risk is taken only
    /// when the user has given extra options, because a remux could undo what they ask for.
    pub fn moves_index_in_remux(&self) -> bool {
        self.container == Container::Mp4 && self.settings.ffmpeg_options.is_empty()
    }

    /// Returns the output arguments that copy a video's streams into an ordinary, seekable file.
    pub fn remux(&self, keeps_audio: bool) -> Vec<OsString> {
        // Without `-copyts`, the file would start with the audio encoder's priming samples and no picture.
        let mut arguments = split_words(&format!("-copyts -c copy {}", self.muxer_options()));
        if !keeps_audio {
            arguments.push("-an".into());
            if self.container == Container::WebM {
                // The Opus encoder's delay has shifted the video's timestamps, so they are moved back to zero.
                arguments.extend(split_words("-avoid_negative_ts make_zero"));
            }
        }
        arguments
    }

    /// Returns the output arguments that copy a finished video stream and its audio into a file with `metadata`. If
    /// `encodes_audio` is set, the audio is encoded instead.
    pub fn assemble(&self, encodes_audio: bool, metadata: &VideoMetadata) -> Vec<OsString> {
        // Without `-copyts`, the audio encoder's priming samples would delay the audio.
        let mut arguments = split_words(&format!("-copyts -c:v copy {}", self.muxer_options()));
        if metadata.has_custom_tags() && self.container != Container::WebM {
            arguments.extend(split_words("-movflags +use_metadata_tags"));
        }
        if encodes_audio {
            arguments.extend(split_words(&self.audio_codec_options()));
            arguments.extend(self.extra_options(FfmpegOption::is_for_audio));
        } else {
            arguments.extend(split_words("-c:a copy"));
        }
        arguments.extend(self.extra_options(|option| option.name == "movflags" || option.is_metadata()));
        arguments
    }

    /// Returns the output arguments that pass audio through `filters`, and encode it alone into this container.
    /// `filter_option` is the option of ffmpeg that takes the filters.
    pub fn encode_audio(&self, filter_option: &str, filters: &str) -> Vec<OsString> {
        // ffmpeg uses only the last chain of filters, so ours and the user's are joined.
        let mut chain = vec![filters];
        if self.container != Container::Mov {
            chain.push(STANDARD_LAYOUT_FILTER);
        }
        for option in &self.settings.ffmpeg_options {
            if option.is_audio_filter() {
                chain.push(&option.value);
            }
        }
        let mut arguments = vec![filter_option.into(), chain.join(",").into()];
        let codec = self.audio_codec_options();
        let muxer = self.muxer();
        arguments.extend(split_words(&format!(
            "{codec} -map_metadata -1 -map_chapters -1 -f {muxer}"
        )));
        arguments.extend(self.extra_options(|option| option.is_for_audio() && !option.is_audio_filter()));
        arguments
    }

    /// Returns whether audio in `codec` can be copied without encoding it again. Players must accept that codec in this
    /// container, and the user must have given no audio options.
    pub fn can_copy_audio(&self, codec: &str) -> bool {
        const PCM_PREFIXES: [&str; 4] = ["pcm_s16", "pcm_s24", "pcm_s32", "pcm_f32"];
        let suits_mp4_and_mov = matches!(codec, "aac" | "mp3" | "ac3" | "eac3" | "alac");
        let suits_container = match self.container {
            Container::Mp4 => suits_mp4_and_mov || codec == "opus",
            Container::WebM => matches!(codec, "opus" | "vorbis"),
            Container::Mov | Container::CompactMov => {
                suits_mp4_and_mov || PCM_PREFIXES.iter().any(|prefix| codec.starts_with(prefix))
            }
        };
        suits_container && !self.settings.ffmpeg_options.iter().any(FfmpegOption::is_for_audio)
    }

    /// Returns the arguments that encode frames in `layout`, given the options of the `input` and of the `output`.
    fn encode(&self, input: &str, layout: PixelLayout, output: &str) -> Vec<OsString> {
        let codec = self.video_codec_options();
        let mark = mark_options();
        let mut arguments = split_words(&format!("{input} {codec} {COLOR_TAG_OPTIONS} {mark} {output}"));

        // ffmpeg uses only the last `-vf`, so the user's filters and ours are joined into one chain.
        let mut filters = Vec::new();
        for option in &self.settings.ffmpeg_options {
            if option.is_video_filter() {
                filters.push(option.value.as_str());
            }
        }
        if layout.subsampling.is_none() {
            filters.push(RGB_TO_YUV_FILTER);
        }
        filters.push(COLOR_TAG_FILTER);
        arguments.push("-vf".into());
        arguments.push(filters.join(",").into());

        // The user's options come last, so that they override ours.
        arguments.extend(self.extra_options(|option| !option.is_video_filter() && !option.is_for_audio()));
        arguments
    }

    /// Returns the user's extra options for which `is_wanted` is true, as arguments.
    fn extra_options(&self, is_wanted: impl Fn(&FfmpegOption) -> bool) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for option in &self.settings.ffmpeg_options {
            if is_wanted(option) {
                arguments.push(format!("-{}", option.name).into());
                arguments.push(option.value.clone().into());
            }
        }
        arguments
    }

    /// Returns the options that select the video encoder, its pixel format and its quality.
    fn video_codec_options(&self) -> String {
        if self.container != Container::Mov
            && let Some(options) = self.alternative_encoder_options()
        {
            return format!("-c:v {} {options}", self.codecs.video);
        }
        match self.container {
            Container::Mp4 | Container::CompactMov => {
                let crf = 10 + self.quality_loss() * 2 / 5;
                // Adaptive quantisation mode 3 spends more bits on dark areas, where banding shows first. At its
                // default strength, it would take those bits from fine detail.
                format!("-c:v libx264 -pix_fmt yuv420p -crf {crf} -aq-mode 3 -aq-strength 0.3")
            }
            Container::WebM => {
                let pixel_format = if self.settings.alpha { "yuva420p" } else { "yuv420p" };
                let crf = self.webm_crf();
                format!("-c:v libvpx-vp9 -pix_fmt {pixel_format} -crf {crf} -b:v 0 -row-mt 1 -cpu-used 3")
            }
            Container::Mov => {
                let profile = match self.settings.quality {
                    _ if self.settings.alpha => "-pix_fmt yuva444p10le -profile:v 4444",
                    PRORES_4444_QUALITY.. => "-pix_fmt yuv444p10le -profile:v 4444",
                    75.. => "-pix_fmt yuv422p10le -profile:v hq",
                    50.. => "-pix_fmt yuv422p10le -profile:v standard",
                    25.. => "-pix_fmt yuv422p10le -profile:v lt",
                    _ => "-pix_fmt yuv422p10le -profile:v proxy",
                };
                format!("-c:v prores_ks {profile} -vendor apl0")
            }
        }
    }

    /// Returns the pixel format and quality options for a hardware or fallback encoder, or `None` for any other.
    ///
    /// These encoders do not take the default encoder's quality options. With none at all, they would use only a few
    /// megabits a second.
    fn alternative_encoder_options(&self) -> Option<String> {
        let encoder = self.codecs.video.as_str();
        let is_h264_or_hevc = encoder.starts_with('h');
        let quantiser = 14 + self.quality_loss() / 3;
        let bit_rate = self.bit_rate();
        // A hardware encoder's name ends in its API, as `h264_nvenc` does.
        let options = match encoder.rsplit('_').next()? {
            "nvenc" => format!("-pix_fmt yuv420p -rc vbr -cq {quantiser} -b:v 0"),
            "qsv" => format!("-pix_fmt nv12 -global_quality {quantiser}"),
            "amf" => format!("-pix_fmt yuv420p -rc cqp -qp_i {quantiser} -qp_p {quantiser}"),
            // VideoToolbox has a quality setting only on Apple silicon.
            "videotoolbox" if is_h264_or_hevc && cfg!(target_arch = "aarch64") => {
                format!("-pix_fmt yuv420p -q:v {}", 85 - self.quality_loss() * 3 / 4)
            }
            "videotoolbox" | "mf" if is_h264_or_hevc => format!("-pix_fmt nv12 -b:v {bit_rate}"),
            "libopenh264" => format!("-pix_fmt yuv420p -b:v {bit_rate} -qmax {}", quantiser + 6),
            "libsvtav1" => format!("-pix_fmt yuv420p -crf {}", self.webm_crf()),
            _ => return None,
        };
        Some(options)
    }

    /// Returns how far the quality setting is below its maximum of 100.
    fn quality_loss(&self) -> u32 {
        100 - u32::from(self.settings.quality.min(100))
    }

    /// Returns the constant rate factor for VP9 and AV1, which runs from 8 at the best quality to 63 at the worst.
    fn webm_crf(&self) -> u32 {
        8 + self.quality_loss() * 5 / 9
    }

    /// Returns the bits per second for an encoder that has no quality setting. The best quality gets half a bit per
    /// pixel, and every 25 steps below it halve that.
    fn bit_rate(&self) -> u64 {
        let [width, height] = self.settings.size.map(f64::from);
        let pixels_per_second = width * height * self.settings.fps;
        let bits_per_pixel = 0.5 * (-f64::from(self.quality_loss()) / 25.0).exp2();
        (pixels_per_second * bits_per_pixel).clamp(1e6, 2e8) as u64
    }

    fn audio_codec_options(&self) -> String {
        let options = match self.codecs.audio {
            "aac" => " -b:a 256k",
            "libopus" | "libvorbis" => " -b:a 192k",
            // ffmpeg's own Opus encoder is marked as experimental, and needs `-strict -2`.
            "opus" => " -b:a 256k -strict -2",
            _ => "",
        };
        format!("-c:a {}{options}", self.codecs.audio)
    }

    /// Returns ffmpeg's name for the container.
    pub fn muxer(&self) -> &'static str {
        match self.container {
            Container::Mp4 => "mp4",
            Container::WebM => "webm",
            Container::Mov | Container::CompactMov => "mov",
        }
    }

    /// Returns the options that write an ordinary file of this container, with no fragments.
    fn muxer_options(&self) -> &'static str {
        match self.container {
            // `faststart` puts the index first, so that a browser can play the file while it loads.
            Container::Mp4 => "-f mp4 -movflags +faststart+write_colr",
            Container::WebM => "-f webm",
            Container::Mov => "-f mov -movflags +write_colr",
            Container::CompactMov => "-f mov -movflags +faststart+write_colr",
        }
    }
}

/// Fails for an MP4 with an odd width or height, unless the user's options may change its size or its codec.
fn check_size(container: Container, settings: &VideoSettings) -> Result<()> {
    let [width, height] = settings.size;
    let has_odd_side = width % 2 == 1 || height % 2 == 1;
    if container == Container::Mp4 && has_odd_side && !settings.has_filter_or_option(&["pix_fmt", "c:v", "s"]) {
        let message = format!("H.264 needs an even width and height, and {width}x{height} has an odd one");
        let [even_width, even_height] = settings.size.map(|side| side.next_multiple_of(2));
        let hint = format!("use --size {even_width}x{even_height}, or write .webm or .mov");
        return Err(Diagnostic::error(message).hint(hint).into());
    }
    Ok(())
}

/// Returns ffmpeg's name for `layout`, such as `yuv420p`.
fn pixel_format_name(layout: PixelLayout) -> String {
    let chroma = match layout.subsampling {
        None if layout.has_high_bit_depth => return "rgba64be".to_owned(),
        None => return "rgba".to_owned(),
        Some([1, 1]) => "444",
        Some([2, 1]) => "422",
        Some(_) => "420",
    };
    let channels = if layout.keeps_alpha { "yuva" } else { "yuv" };
    let depth = if layout.has_high_bit_depth { "10le" } else { "" };
    format!("{channels}{chroma}p{depth}")
}
