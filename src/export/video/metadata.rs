//! What an exported video keeps of its input's tags and chapters, and the mark that halfshade gives every video.

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use jiff::tz::Offset;

use super::command_line::split_words;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{MetadataPolicy, SOFTWARE_MARK};
use crate::media::ImageMetadata;
use crate::media::ffmpeg::{self, Chapter, FileTags, Tags};
use crate::media::video::VideoFile;
use crate::project::FilterState;

/// The tag of the video stream that holds the mark. It goes when another program encodes the video again.
const MARK_TAG: &str = "encoder";
/// The tags of a file or an audio track that [`MetadataPolicy::Safe`] keeps.
const SAFE_TAGS: [&str; 4] = ["creation_time", "date", "copyright", "language"];
/// The beginnings of the names of tags that describe how the input is stored, and would be untrue of the output.
const TECHNICAL_TAG_PREFIXES: [&str; 9] = [
    "major_brand",
    "minor_version",
    "compatible_brands",
    "encoder",
    "vendor_id",
    "duration",
    "bps",
    "number_of_",
    "_statistics_",
];
/// The tags for which both MP4 and MOV have a field.
const STANDARD_MP4_TAGS: [&str; 11] = [
    "album",
    "artist",
    "comment",
    "copyright",
    "creation_time",
    "date",
    "description",
    "genre",
    "location",
    "location-eng",
    "title",
];

/// The metadata to write into an exported video.
#[derive(Default)]
pub struct VideoMetadata {
    /// The global tags, the chapters, and the tags of each audio track.
    tags: FileTags,
    /// Tells the user what the output lacks of the input.
    pub warnings: Vec<Diagnostic>,
}

impl VideoMetadata {
    /// Returns what `policy` keeps of the first input's metadata, for an export of `seconds`.
    pub fn of_inputs(filtered: &FilterState, seconds: &Range<f64>, policy: MetadataPolicy) -> Result<Self> {
        let mut metadata = Self::default();
        let Some(first_input) = filtered.cues.first() else {
            return Ok(metadata);
        };
        let Some(video) = first_input.footage.video_file() else {
            metadata.tags.global = tags_of_photo(&policy.select(first_input.footage.metadata()));
            return Ok(metadata);
        };
        let mut input_tags = read_tags(video)?;
        let audio_streams = 1..1 + video.audio.decodable.len();
        if input_tags.streams.len() > audio_streams.end {
            let message = format!("left out the subtitles of {}", video.source.path().display());
            metadata.warnings.push(Diagnostic::warning(message));
        }

        metadata.tags.global = select_tags(&input_tags.global, policy);
        // A transition mixes two videos, so the tracks and chapters of one do not describe it.
        if filtered.transition.is_some() || policy == MetadataPolicy::None {
            return Ok(metadata);
        }
        for stream in input_tags.streams.get(audio_streams).unwrap_or_default() {
            metadata.tags.streams.push(select_tags(stream, policy));
        }
        let exported = video.start + seconds.start..video.start + seconds.end;
        for chapter in input_tags.chapters.drain(..) {
            metadata.tags.chapters.extend(cut_chapter(chapter, &exported));
        }
        Ok(metadata)
    }

    /// Returns whether a video with no audio has nothing to gain from this.
    pub(super) fn is_empty(&self) -> bool {
        self.tags.global.0.is_empty() && self.tags.chapters.is_empty()
    }

    /// Returns the global tags and the chapters in ffmpeg's `ffmetadata` format.
    pub(super) fn to_ffmetadata(&self) -> String {
        self.tags.to_string()
    }

    /// Returns the output arguments that give a video this metadata and no other. ffmpeg's input 0 must be the encoded
    /// video, and its input number `input` the result of [`VideoMetadata::to_ffmetadata`].
    pub(super) fn output_arguments(&self, input: usize) -> Vec<OsString> {
        // Mapping the video stream's tags also stops ffmpeg from copying those of the audio tracks.
        let mapping = format!("-map_metadata {input} -map_chapters {input} -map_metadata:s:v 0:s:v");
        let mut arguments = split_words(&mapping);
        for (index, track) in self.tags.streams.iter().enumerate() {
            for tag in &track.0 {
                arguments.push(format!("-metadata:s:a:{index}").into());
                arguments.push(format!("{}={}", tag.name, tag.value).into());
            }
        }
        arguments
    }

    /// Returns whether there is a global tag for which MP4 and MOV have no field, such as a phone's own.
    pub(super) fn has_custom_tags(&self) -> bool {
        let is_standard = |name: &str| STANDARD_MP4_TAGS.contains(&name.to_lowercase().as_str());
        self.tags.global.0.iter().any(|tag| !is_standard(&tag.name))
    }
}

/// Reads the tags of `video`. The streams are the video, each audio track that can be decoded, and the subtitles.
fn read_tags(video: &VideoFile) -> Result<FileTags> {
    let mut command = video.source.video_command(&[]);
    for track in &video.audio.decodable {
        command.args(["-map", &track.specifier()]);
    }
    FileTags::read(command.args(["-map", "0:s?"])).map_err(|cause| video.error(cause))
}

/// Returns the date and the copyright of a photo as the tags of a video.
fn tags_of_photo(photo: &ImageMetadata) -> Tags {
    let mut tags = Tags::default();
    // A video's date is in UTC. A photo that states no time zone is taken to be in UTC, so that its digits stay.
    if let Some(date) = photo.date()
        && let Ok(timestamp) = date.offset.unwrap_or(Offset::UTC).to_timestamp(date.local)
    {
        tags.push("creation_time", &timestamp.to_string());
    }
    if let Some(copyright) = photo.copyright() {
        tags.push("copyright", &copyright);
    }
    tags
}

fn select_tags(tags: &Tags, policy: MetadataPolicy) -> Tags {
    let mut kept = Tags::default();
    for tag in &tags.0 {
        let name = tag.name.to_lowercase();
        let is_kept = match policy {
            MetadataPolicy::Safe => SAFE_TAGS.contains(&name.as_str()),
            MetadataPolicy::All => !TECHNICAL_TAG_PREFIXES.iter().any(|prefix| name.starts_with(prefix)),
            MetadataPolicy::None => false,
        };
        if is_kept {
            kept.push(&tag.name, &tag.value);
        }
    }
    kept
}

/// Returns the part of `chapter` that lies in `exported`, with its times counted from the start of that range.
fn cut_chapter(chapter: Chapter, exported: &Range<f64>) -> Option<Chapter> {
    /// A remainder that is shorter than this many seconds comes from rounding.
    const SHORTEST_CHAPTER: f64 = 0.01;
    let start = chapter.start.max(exported.start) - exported.start;
    let end = chapter.end.min(exported.end) - exported.start;
    (end - start >= SHORTEST_CHAPTER).then_some(Chapter { start, end, ..chapter })
}

/// Returns the options with which ffmpeg marks the video that it encodes as halfshade's.
pub(super) fn mark_options() -> String {
    format!("-metadata:s:v:0 {MARK_TAG}={SOFTWARE_MARK}")
}

/// Returns whether `path` is an MP4, WebM or MOV that halfshade wrote.
pub fn has_mark(path: &Path) -> bool {
    let mut command = ffmpeg::command_with_input(path, "mov,matroska", &[]);
    let Ok(tags) = FileTags::read(command.args(["-map", "0:V:0"])) else {
        return false;
    };
    tags.streams
        .iter()
        .any(|stream| stream.get(MARK_TAG) == Some(SOFTWARE_MARK))
}
