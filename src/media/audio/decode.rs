//! Decodes a sound file into memory: with symphonia where it is exact, and with ffmpeg otherwise.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use symphonia::core::io::ReadOnlySource;

use super::decoder::{Decoder, Fault, Sound};
use super::recording::Recording;
use crate::diagnostic::{Error, Result};
use crate::disk::extension;
use crate::media::ffmpeg::{self, AudioTracks, CONTAINERS, Piped};
use crate::media::packets::list_streams;
use crate::media::{TRUNCATED_ERROR, open_plain_file, truncation};

const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
const UNKNOWN_FORMAT: &str = "it is not MP3, WAV, FLAC, Ogg Vorbis or stereo AAC sound, or it is damaged";
const NO_SOUND: &str = "it has no sound in it";
/// Enough of a file's start to hold a WAV's format.
const HEADER_BYTES: u64 = 4096;
/// AAC is padded to a whole packet, which has at most this many samples.
const MOST_PADDING: usize = 2048;

pub fn decode(path: &Path) -> Result<Recording> {
    let is_cut_short = truncation::is_cut_short(&open_plain_file(path)?);
    let fail = |cause: &str| Error::file("decode", path, cause);
    let Sound { mut samples, rate } = match choose_and_decode(path) {
        Ok(sound) if sound.samples.is_empty() => return Err(fail(NO_SOUND)),
        _ if is_cut_short => return Err(fail(TRUNCATED_ERROR)),
        Ok(sound) => sound,
        Err(cause) => return Err(fail(&cause)),
    };
    if !RATES.contains(&rate) {
        return Err(fail(&format!(
            "its sample rate of {rate} Hz is outside {} to {}",
            RATES.start(),
            RATES.end()
        )));
    }
    samples.shrink_to_fit();
    Ok(Recording::new(samples, rate))
}

fn choose_and_decode(path: &Path) -> Result<Sound, String> {
    let open = || File::open(path).map_err(|cause| cause.to_string());
    let start = header(&mut open()?);
    // An inexact decoder is kept for when there is no ffmpeg.
    let spare = match Decoder::open(Box::new(open()?), &start) {
        Ok(decoder) if decoder.is_exact(&extension(path)) => match decoder.run() {
            Ok(sound) => return Ok(sound),
            Err(Fault::Refused(cause)) => return Err(cause),
            Err(Fault::Unsupported) => None,
        },
        opened => opened.ok(),
    };
    let is_mp4 = start.get(4..8) == Some(b"ftyp");
    let outcome = match first_decodable_track(path, is_mp4) {
        Err(cause) if cause == ffmpeg::MISSING => spare.map_or(Err(Fault::Unsupported), Decoder::run),
        outcome => return outcome,
    };
    outcome.map_err(|fault| match fault {
        Fault::Unsupported => format!("{UNKNOWN_FORMAT}; for other kinds, {}", ffmpeg::MISSING),
        Fault::Refused(cause) => cause,
    })
}

/// Decodes the first audio track with ffmpeg or, if it has no decoder for that one, the first that it can decode.
fn first_decodable_track(path: &Path, is_mp4: bool) -> Result<Sound, String> {
    let cause = match through_ffmpeg(path, "0:a:0", is_mp4) {
        Ok(sound) => return Ok(sound),
        Err(cause) => cause,
    };
    match AudioTracks::find(path).decodable.first() {
        Some(track) if track.index > 0 => through_ffmpeg(path, &track.specifier(), is_mp4),
        _ => Err(cause),
    }
}

/// ffmpeg hands over a WAV, so that speakers are mixed by the same rules as for any other file.
fn through_ffmpeg(path: &Path, track: &str, is_mp4: bool) -> Result<Sound, String> {
    let input = |options: &[&str]| {
        let mut command = ffmpeg::command_with_input(path, CONTAINERS, options);
        command.args(["-map", track]);
        command
    };
    // Its guess for three channels would silence the centre.
    let mut command = input(&["-guess_layout_max", "2"]);
    command.args(["-map_metadata", "-1", "-c:a", "pcm_s16le", "-f", "wav", "pipe:1"]);
    let Piped { mut output, ending } = Piped::start(&mut command)?;
    let start = header(&mut output);
    let wave = ReadOnlySource::new(Cursor::new(start.clone()).chain(output));
    let mut sound = match Decoder::open(Box::new(wave), &start).and_then(Decoder::run) {
        Err(Fault::Refused(cause)) => return Err(cause),
        decoded => {
            ending.wait().map_err(|cause| match cause.as_str() {
                ffmpeg::NO_STREAM => NO_SOUND.to_owned(),
                _ => format!("it is not MP3 or any other sound that can be read; {cause}"),
            })?;
            decoded.map_err(|_| NO_SOUND)?
        }
    };
    // ffmpeg leaves the padding at the end of an MP4 in, which would be a gap in the loop. The packets' times do not.
    if is_mp4
        && let Ok(streams) = list_streams(input(&[]).args(["-c", "copy"]))
        && let Some(last) = streams[0].packets.iter().rfind(|packet| !packet.is_discarded)
        && let Some(end) = last.shown_at.and_then(|start| start.checked_add(last.duration))
    {
        let length = (end as f64 * streams[0].time_base.value() * f64::from(sound.rate)).round() as usize;
        if sound.samples.len().saturating_sub(length) < MOST_PADDING {
            sound.samples.truncate(length);
        }
    }
    Ok(sound)
}

/// A failure to read shows again when the rest is decoded.
fn header(source: &mut impl Read) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = source.take(HEADER_BYTES).read_to_end(&mut start);
    start
}
