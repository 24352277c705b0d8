//! Decodes an audio file into memory: with symphonia where that is reliable, and with ffmpeg otherwise.

use std::fs::File;
use std::io::{Cursor, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use symphonia::core::io::ReadOnlySource;

use super::decoded_track::DecodedTrack;
use super::decoder::{DecodeError, Decoder, Pcm};
use crate::diagnostic::{Error, Result};
use crate::disk::extension;
use crate::media::errors::TRUNCATED_ERROR;
use crate::media::ffmpeg::{self, AudioTracks, CONTAINERS, Piped, list_streams};
use crate::media::file::open_regular_file;
use crate::media::truncation;

const SUPPORTED_SAMPLE_RATES: RangeInclusive<u32> = 1000..=768_000;
const UNKNOWN_FORMAT_ERROR: &str = "it is not MP3, WAV, FLAC, Ogg Vorbis or stereo AAC audio, or it is damaged";
const NO_AUDIO_ERROR: &str = "it contains no audio";
/// How much of a file's start is read to find the format chunk of a WAV.
const HEADER_BYTES: u64 = 4096;
/// The largest number of samples in an AAC packet. Encoders pad the audio to a whole packet.
const MAX_AAC_PADDING: usize = 2048;

/// Decodes the whole audio file at `path`. Fails if it is empty or truncated, or has an unsupported sample rate.
pub fn decode(path: &Path) -> Result<DecodedTrack> {
    let is_truncated = truncation::is_truncated(&open_regular_file(path)?);
    let decode_error = |cause: &str| Error::file("decode", path, cause);
    let mut pcm = match decode_with_best_decoder(path) {
        Ok(pcm) if pcm.samples.is_empty() => return Err(decode_error(NO_AUDIO_ERROR)),
        _ if is_truncated => return Err(decode_error(TRUNCATED_ERROR)),
        Ok(pcm) => pcm,
        Err(cause) => return Err(decode_error(&cause)),
    };
    if !SUPPORTED_SAMPLE_RATES.contains(&pcm.sample_rate) {
        return Err(decode_error(&format!(
            "its sample rate of {} Hz is outside {} to {}",
            pcm.sample_rate,
            SUPPORTED_SAMPLE_RATES.start(),
            SUPPORTED_SAMPLE_RATES.end()
        )));
    }
    pcm.samples.shrink_to_fit();
    Ok(DecodedTrack::new(pcm.samples, pcm.sample_rate))
}

/// Decodes an audio file with symphonia if that is reliable for the file's format, and otherwise with ffmpeg. If ffmpeg
/// is not installed, symphonia is used even where it is not reliable.
fn decode_with_best_decoder(path: &Path) -> Result<Pcm, String> {
    let open_file = || File::open(path).map_err(|cause| cause.to_string());
    let header = read_header(&mut open_file()?);
    let mut fallback = None;
    if let Ok(decoder) = Decoder::open(Box::new(open_file()?), &header) {
        if decoder.is_reliable(&extension(path)) {
            match decoder.decode() {
                Ok(pcm) => return Ok(pcm),
                Err(DecodeError::Rejected(cause)) => return Err(cause),
                Err(DecodeError::Unsupported) => {}
            }
        } else {
            fallback = Some(decoder);
        }
    }

    let is_mp4 = header.get(4..8) == Some(b"ftyp");
    let result = decode_first_usable_track(path, is_mp4);
    let is_ffmpeg_missing = result.as_ref().is_err_and(|cause| cause == ffmpeg::NOT_INSTALLED_ERROR);
    if !is_ffmpeg_missing {
        return result;
    }

    match fallback.map(Decoder::decode) {
        Some(Ok(pcm)) => Ok(pcm),
        Some(Err(DecodeError::Rejected(cause))) => Err(cause),
        Some(Err(DecodeError::Unsupported)) | None => Err(format!(
            "{UNKNOWN_FORMAT_ERROR}; for other formats, {}",
            ffmpeg::NOT_INSTALLED_ERROR
        )),
    }
}

/// Decodes a file's first audio track with ffmpeg. If ffmpeg has no decoder for that track, the first track that it can
/// decode is used.
fn decode_first_usable_track(path: &Path, is_mp4: bool) -> Result<Pcm, String> {
    let cause = match decode_with_ffmpeg(path, "0:a:0", is_mp4) {
        Ok(pcm) => return Ok(pcm),
        Err(cause) => cause,
    };
    match AudioTracks::find(path).decodable.first() {
        Some(track) if track.index > 0 => decode_with_ffmpeg(path, &track.specifier(), is_mp4),
        _ => Err(cause),
    }
}

/// Decodes one audio track with ffmpeg. `track` is a stream specifier such as `0:a:0`.
///
/// ffmpeg only converts the track to WAV, which symphonia then reads. That way, surround audio is mixed down by the
/// same rules as in any other file.
fn decode_with_ffmpeg(path: &Path, track: &str, is_mp4: bool) -> Result<Pcm, String> {
    // The layout that ffmpeg guesses for three channels would silence the centre.
    let mut command = ffmpeg::command_with_input(path, CONTAINERS, &["-guess_layout_max", "2"]);
    command.args(["-map", track]);
    command.args(["-map_metadata", "-1", "-c:a", "pcm_s16le", "-f", "wav", "pipe:1"]);
    let Piped { mut output, exit } = Piped::start(&mut command)?;

    let header = read_header(&mut output);
    let wav = ReadOnlySource::new(Cursor::new(header.clone()).chain(output));
    let decoded = Decoder::open(Box::new(wav), &header).and_then(Decoder::decode);
    if let Err(DecodeError::Rejected(cause)) = decoded {
        return Err(cause);
    }
    exit.wait().map_err(|cause| match cause.as_str() {
        ffmpeg::NO_STREAM_ERROR => NO_AUDIO_ERROR.to_owned(),
        _ => format!("it is not MP3 or any other supported audio format; {cause}"),
    })?;

    let mut pcm = decoded.map_err(|_| NO_AUDIO_ERROR)?;
    if is_mp4 {
        trim_mp4_padding(&mut pcm, path, track);
    }
    Ok(pcm)
}

/// Removes the encoder's padding from the end of `pcm`, which was decoded from a `track` of the MP4 file at `path`.
///
/// ffmpeg's output includes the padding, which would be a gap in the loop. The packets' timestamps give the true
/// length.
fn trim_mp4_padding(pcm: &mut Pcm, path: &Path, track: &str) {
    let mut command = ffmpeg::command_with_input(path, CONTAINERS, &[]);
    command.args(["-map", track, "-c", "copy"]);
    if let Ok(streams) = list_streams(&mut command)
        && let Some(last_packet) = streams[0].packets.iter().rfind(|packet| !packet.is_discarded)
        && let Some(end) = last_packet.pts.and_then(|pts| pts.checked_add(last_packet.duration))
    {
        let seconds = end as f64 * streams[0].time_base.value();
        let length = (seconds * f64::from(pcm.sample_rate)).round() as usize;
        if pcm.samples.len().saturating_sub(length) < MAX_AAC_PADDING {
            pcm.samples.truncate(length);
        }
    }
}

/// Reads the first [`HEADER_BYTES`] of `source`. A read error is ignored here, because it recurs during decoding.
fn read_header(source: &mut impl Read) -> Vec<u8> {
    let mut header = Vec::new();
    let _ = source.take(HEADER_BYTES).read_to_end(&mut header);
    header
}
