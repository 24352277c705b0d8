//! Picks the best encoders that the user's ffmpeg has. Builds differ: LGPL builds and Fedora's, for example, lack
//! libx264.

use super::{Container, VideoSettings};
use crate::diagnostic::{Diagnostic, Result};
use crate::media::ffmpeg;

/// The names of the ffmpeg encoders for a video's two streams, such as `libx264` and `aac`.
#[derive(Clone, Debug)]
pub struct Codecs {
    pub video: String,
    pub audio: &'static str,
}

impl Codecs {
    /// Asks ffmpeg for its encoders and picks the best, unless `settings` name a video encoder themselves.
    pub(super) fn detect(container: Container, settings: &VideoSettings) -> Result<Self> {
        let encoder_list = ffmpeg::query_info("-encoders").filter(|list| list.contains("Encoders:"));
        let pick = |candidates: &[&'static str]| match &encoder_list {
            Some(list) => first_available(candidates, list),
            // An ffmpeg that gives no list is started anyway, so that it fails with its own error.
            None => Ok(candidates[0]),
        };
        let user_choice = settings
            .ffmpeg_options
            .iter()
            .rfind(|option| matches!(option.name.as_str(), "c:v" | "vcodec" | "codec:v"));
        let video = match user_choice {
            Some(option) => option.value.clone(),
            None => pick(video_candidates(container, settings.alpha))?.to_owned(),
        };
        let audio = pick(audio_candidates(container))?;
        Ok(Self { video, audio })
    }

    /// Picks the best encoders for an opaque video from `encoder_list`, which is what `ffmpeg -encoders` prints.
    pub fn from_list(container: Container, encoder_list: &str) -> Result<Self> {
        let video = first_available(video_candidates(container, false), encoder_list)?.to_owned();
        let audio = first_available(audio_candidates(container), encoder_list)?;
        Ok(Self { video, audio })
    }
}

/// Returns the video encoders that suit `container`, best first.
fn video_candidates(container: Container, has_alpha: bool) -> &'static [&'static str] {
    match container {
        Container::Mp4 | Container::CompactMov => &["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"],
        Container::WebM if has_alpha => &["libvpx-vp9"],
        Container::WebM => &["libvpx-vp9", "libsvtav1"],
        Container::Mov => &["prores_ks"],
    }
}

/// Returns the audio encoders that suit `container`, best first.
fn audio_candidates(container: Container) -> &'static [&'static str] {
    match container {
        Container::Mp4 | Container::CompactMov => &["aac"],
        Container::WebM => &["libopus", "libvorbis", "opus"],
        Container::Mov => &["pcm_s16le"],
    }
}

/// Returns the first of `candidates` that is in `encoder_list`. Each line has an encoder's flags and then its name.
fn first_available(candidates: &[&'static str], encoder_list: &str) -> Result<&'static str> {
    for &candidate in candidates {
        let mut names = encoder_list.lines().filter_map(|line| line.split_whitespace().nth(1));
        if names.any(|name| name == candidate) {
            return Ok(candidate);
        }
    }
    let message = format!(
        "this ffmpeg has no encoder for that kind of video; it lacks {}",
        candidates.join(", ")
    );
    let hint = format!(
        "install an ffmpeg that has {}, or write another kind: .mp4, .webm, .mov or .gif",
        candidates[0]
    );
    Err(Diagnostic::error(message).hint(hint).into())
}
