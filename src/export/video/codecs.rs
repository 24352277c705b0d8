//! Picks the best encoders that the user's ffmpeg has. Builds differ: those under the LGPL, and Fedora's, lack libx264.

use super::{Container, VideoSettings};
use crate::diagnostic::{Diagnostic, Result};
use crate::media::ffmpeg;

#[derive(Clone, Debug)]
pub struct Codecs {
    pub video: String,
    pub sound: &'static str,
}

impl Codecs {
    /// Asks ffmpeg. One that gives no list is left to fail with its own cause.
    pub(super) fn for_film(container: Container, settings: &VideoSettings) -> Result<Self> {
        let chosen = settings
            .encoder
            .iter()
            .rfind(|(name, _)| ["c:v", "vcodec", "codec:v"].contains(&&**name));
        let listed = ffmpeg::ask("-encoders").filter(|listed| listed.contains("Encoders:"));
        let video = match chosen {
            Some((_, video)) => video,
            None => best(video_encoders(container, settings.alpha), listed.as_deref())?,
        };
        Ok(Self {
            video: video.to_owned(),
            sound: best(sound_encoders(container), listed.as_deref())?,
        })
    }

    /// `listed` is what `ffmpeg -encoders` prints.
    pub fn among(container: Container, listed: &str) -> Result<Self> {
        let video = best(video_encoders(container, false), Some(listed))?.to_owned();
        Ok(Self {
            video,
            sound: best(sound_encoders(container), Some(listed))?,
        })
    }
}

/// The best first.
fn video_encoders(container: Container, has_alpha: bool) -> &'static [&'static str] {
    match container {
        Container::Mp4 => &["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"],
        Container::WebM if has_alpha => &["libvpx-vp9"],
        Container::WebM => &["libvpx-vp9", "libsvtav1"],
        Container::Mov => &["prores_ks"],
    }
}

fn sound_encoders(container: Container) -> &'static [&'static str] {
    match container {
        Container::Mp4 => &["aac"],
        Container::WebM => &["libopus", "libvorbis", "opus"],
        Container::Mov => &["pcm_s16le"],
    }
}

fn best(wanted: &[&'static str], listed: Option<&str>) -> Result<&'static str> {
    let Some(listed) = listed else { return Ok(wanted[0]) };
    let has = |name: &&str| listed.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    wanted.iter().copied().find(has).ok_or_else(|| {
        Diagnostic::error(format!(
            "this ffmpeg has no encoder for that kind of film; it lacks {}",
            wanted.join(", ")
        ))
        .hint(format!(
            "install an ffmpeg that has {}, or write another kind: .mp4, .webm, .mov or .gif",
            wanted[0]
        ))
        .into()
    })
}
