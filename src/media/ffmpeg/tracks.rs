//! Finds the audio tracks of a file that ffmpeg can decode.

use std::path::Path;

use super::{CONTAINERS, command_with_input, list_streams};

/// The search ends after this many tracks that cannot be decoded, because an unreadable file seems to have any number.
const MAX_UNDECODABLE_TRACKS: usize = 8;

/// The audio of a file.
#[derive(Clone, Debug, Default)]
pub struct AudioTracks {
    /// The tracks that ffmpeg can decode, in the file's order.
    pub decodable: Vec<AudioTrack>,
    /// The indices of the others, such as the spatial audio that an iPhone records beside its AAC.
    pub undecodable: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct AudioTrack {
    /// The track's position among the file's audio tracks, from 0.
    pub index: usize,
    /// ffmpeg's name for the codec, such as `aac`.
    pub codec: String,
}

impl AudioTracks {
    /// Lists the audio tracks of the file at `path`, and finds out which of them ffmpeg can decode. Each track is tried
    /// separately, because one run of ffmpeg for them all would fail at the first bad one.
    pub fn find(path: &Path) -> Self {
        let mut tracks = Self::default();
        let mut index = 0;
        while tracks.undecodable.len() < MAX_UNDECODABLE_TRACKS {
            match try_to_decode(path, index) {
                Ok(Some(codec)) => tracks.decodable.push(AudioTrack { index, codec }),
                Ok(None) => break,
                Err(_) => tracks.undecodable.push(index),
            }
            index += 1;
        }
        tracks
    }
}

impl AudioTrack {
    /// Returns the value of a `-map` option that selects this track from ffmpeg's first input.
    pub fn specifier(&self) -> String {
        format!("0:a:{}", self.index)
    }
}

/// Decodes the start of an audio track and returns its codec, or `None` if the file has no track with that index.
fn try_to_decode(path: &Path, index: usize) -> Result<Option<String>, String> {
    let track = format!("0:a:{index}?");
    let mut command = command_with_input(path, CONTAINERS, &[]);
    // Stream 0 is mapped so that ffmpeg has something to list even if there is no such track.
    command.args(["-map", "0:0", "-map", &track, "-map", &track]);
    command.args(["-c", "copy", "-c:2", "pcm_s16le", "-t", "0.2"]);
    let streams = list_streams(&mut command)?;
    Ok(streams.into_iter().nth(1).map(|copied| copied.codec))
}
