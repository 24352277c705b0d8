//! Finds the input options with which ffmpeg must read one video file, and lists the file's video packets.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::disk;
use crate::media::ffmpeg::{
    self, AudioTrack, AudioTracks, CONTAINERS, ListedStream, NO_STREAM_ERROR, UNKNOWN_CONTAINER_ERROR, list_streams,
};

/// ffmpeg's names for MPEG transport streams, program streams and bare video streams.
const MPEG_STREAMS: [&str; 3] = ["mpeg", "mpegts", "mpegvideo"];
/// The longest gap in seconds between two packets of one MPEG recording. A longer gap is where two recordings were
/// joined. ffmpeg has the same limit.
const MAX_TIMESTAMP_GAP: f64 = 10.0;

/// A video file as an input of ffmpeg.
pub struct Source {
    path: PathBuf,
    demuxer: Demuxer,
    timestamps: Timestamps,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Demuxer {
    /// A container that can seek to a key frame by itself.
    Indexed,
    /// One of [`MPEG_STREAMS`], in which a seek lands on any packet.
    MpegStream,
    /// A GIF with a name such as `my%20dog.gif`, which ffmpeg would take for a pattern unless it is told the format.
    Gif,
}

enum Timestamps {
    /// The file's own timestamps are used.
    Stored,
    /// The timestamps jump where recordings were joined, so ffmpeg renumbers them as it reads from the start. Its
    /// numbers depend on which streams it reads, so every run reads the video and all of these `audio` tracks.
    Renumbered { audio: Vec<AudioTrack> },
}

impl Source {
    /// Finds out how to read the file at `path`. Also returns its video stream, which has at least one packet.
    pub fn open(path: &Path) -> Result<(Self, ListedStream), String> {
        let mut source = Self {
            path: path.to_owned(),
            demuxer: Demuxer::Indexed,
            timestamps: Timestamps::Stored,
        };
        // ffmpeg names the container only in its log, but it rejects any that is not on the list it is given.
        let mut listed = source.list_video();
        if listed.as_ref().is_err_and(|cause| cause == UNKNOWN_CONTAINER_ERROR) {
            let is_gif = disk::extension(path) == "gif";
            source.demuxer = if is_gif { Demuxer::Gif } else { Demuxer::MpegStream };
            listed = source.list_video();
        }
        let mut video = listed?;
        if source.is_mpeg_stream() && has_timestamp_jump(&video) {
            let audio = AudioTracks::find(path).decodable;
            source.timestamps = Timestamps::Renumbered { audio };
            video = source.list_video()?;
        }
        Ok((source, video))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lists the file's audio tracks by running ffmpeg. A GIF has none.
    pub fn audio_tracks(&self) -> AudioTracks {
        match self.demuxer {
            Demuxer::Gif => AudioTracks::default(),
            Demuxer::Indexed | Demuxer::MpegStream => AudioTracks::find(&self.path),
        }
    }

    pub fn is_mpeg_stream(&self) -> bool {
        self.demuxer == Demuxer::MpegStream
    }

    /// Returns whether the timestamps are the file's own. If not, the file can only be read from its start.
    pub fn has_stored_timestamps(&self) -> bool {
        matches!(self.timestamps, Timestamps::Stored)
    }

    /// Returns the arguments that make this file ffmpeg's first input, with `options` for it. Every run that starts
    /// with them sees the same timestamps.
    pub fn input_arguments(&self, options: &[&str]) -> Vec<OsString> {
        let mut options = options.to_vec();
        let formats = match self.demuxer {
            Demuxer::Indexed => {
                let indexed: Vec<&str> = CONTAINERS
                    .split(',')
                    .filter(|name| !MPEG_STREAMS.contains(name))
                    .collect();
                indexed.join(",")
            }
            Demuxer::MpegStream => MPEG_STREAMS.join(","),
            Demuxer::Gif => {
                options.extend(["-f", "gif"]);
                "gif".to_owned()
            }
        };
        let mut arguments = ffmpeg::input_arguments(&self.path, &formats, &options);
        match &self.timestamps {
            Timestamps::Stored => arguments.push("-copyts".into()),
            Timestamps::Renumbered { audio } => {
                arguments.extend(["-map", "0:V:0"].map(OsString::from));
                for track in audio {
                    arguments.extend(["-map".into(), track.specifier().into()]);
                }
                arguments.extend(["-c", "copy", "-f", "null", "-"].map(OsString::from));
            }
        }
        arguments
    }

    /// Returns a command that reads the file's first video stream, with `options` for the input.
    pub fn video_command(&self, options: &[&str]) -> Command {
        let mut command = ffmpeg::command();
        command.args(self.input_arguments(&[&["-reinit_filter", "0"], options].concat()));
        command.args(["-map", "0:V:0"]);
        command
    }

    /// Lists all packets of the file's first video stream, without decoding them. Fails if there are none.
    fn list_video(&self) -> Result<ListedStream, String> {
        // `-copyinkf` also lists the packets before the first key frame.
        let video = list_streams(self.video_command(&[]).args(["-c", "copy", "-copyinkf"]))?.remove(0);
        if video.packets.is_empty() || !video.time_base.value().is_normal() {
            return Err(NO_STREAM_ERROR.into());
        }
        Ok(video)
    }
}

/// Returns whether the decoding times of `video` repeat, go backwards or jump far ahead anywhere, as they do where
/// two recordings were joined.
fn has_timestamp_jump(video: &ListedStream) -> bool {
    let times: Vec<i64> = video.packets.iter().filter_map(|packet| packet.dts).collect();
    times.windows(2).any(|pair| {
        let step = pair[1].saturating_sub(pair[0]) as f64 * video.time_base.value();
        step <= 0.0 || step > MAX_TIMESTAMP_GAP
    })
}
