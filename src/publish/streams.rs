//! Encodes a shader's audio and video channels for a web page, in formats that every browser plays.

use std::fmt::Display;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use tempfile::TempDir;

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::interrupt::{self, CleanupGuard};
use crate::media::audio::{SAMPLE_RATE, Track};
use crate::media::ffmpeg::{FileWriter, OnInterrupt};
use crate::media::stock::GeneratedVideo;
use crate::media::video::Timing;
use crate::media::{Cue, SampleType, Stream, StreamFormat};
use crate::project::Channel;
use crate::{disk, plan};

/// The extensions of lossless audio files, which stay lossless in a page.
const LOSSLESS_EXTENSIONS: [&str; 2] = ["wav", "flac"];

/// An audio or video channel as the page's player receives it. `file` is the encoded file in Base64.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum EmbeddedStream {
    Sound {
        file: String,
        is_heard: bool,
        shows_spectra: bool,
        mipmapped: bool,
    },
    Video {
        file: String,
        size: [u32; 2],
        rate: f64,
        frames: u64,
        flip: bool,
        premultiplies: bool,
        mipmapped: bool,
    },
}

impl EmbeddedStream {
    /// Encodes an audio or video stream. If `has_contents` is false, the result is silent or black, and keeps only the
    /// stream's size and length.
    pub fn encode(channel: &Channel, stream: &Stream, planned: &plan::Stream, has_contents: bool) -> Result<Self> {
        let timing = match stream {
            Stream::Audio(track) | Stream::MicrophonePlaceholder(track) => {
                return Ok(Self::Sound {
                    file: BASE64_STANDARD.encode(encode_audio(channel, &**track, has_contents)?),
                    is_heard: has_contents && matches!(stream, Stream::Audio(_)),
                    shows_spectra: planned.shows_spectra,
                    mipmapped: planned.mipmapped,
                });
            }
            Stream::Video(file) => file.times.timing,
            Stream::Animation(animation) => animation.times.constant_timing(),
            Stream::GeneratedVideo(_) => GeneratedVideo::TIMING,
            Stream::Footage(cue) => timing_of_cue(cue),
            Stream::Microphone(_) | Stream::Camera(_) => unreachable!("a page replaces each device with a placeholder"),
        };
        Ok(Self::Video {
            file: BASE64_STANDARD.encode(encode_video(stream, timing, has_contents)?),
            size: stream.size(),
            rate: timing.rate,
            frames: timing.frames,
            flip: planned.flip,
            premultiplies: planned.premultiplies,
            mipmapped: planned.mipmapped,
        })
    }
}

/// Returns the rate and length of the video to encode for an `--input`. In a transition, the video covers the whole
/// period, including the time during which the input holds its first or last frame.
fn timing_of_cue(cue: &Cue) -> Timing {
    let (Some(rate), Some(duration)) = (cue.footage.constant_rate(), cue.footage.duration()) else {
        unreachable!("a photo is planned as a static image");
    };
    let seconds = cue.period.unwrap_or(duration);
    Timing {
        rate,
        frames: ((seconds * rate).round() as u64).max(1),
    }
}

/// Encodes `track` as FLAC if it came from a lossless file or is silenced, and otherwise as MP3. The input is the
/// decoded samples, so the file's tags and cover art are not copied.
fn encode_audio(channel: &Channel, track: &dyn Track, has_contents: bool) -> Result<Vec<u8>> {
    let gain = if has_contents { f32::from(i16::MAX) } else { 0.0 };
    let wav = encode_wav(track, gain).map_err(|cause| Error::new(format!("cannot encode this audio: {cause}")))?;
    let file = channel.input.media().and_then(|media| media.files.first());
    let is_lossless = file.is_some_and(|(path, _)| LOSSLESS_EXTENSIONS.contains(&disk::extension(path).as_str()));
    let codec = if is_lossless || !has_contents {
        "-c:a flac -f flac"
    } else {
        "-c:a libmp3lame -q:a 2 -f mp3"
    };
    // Audio works without ffmpeg everywhere else, so if ffmpeg fails the page gets the larger WAV.
    Ok(compress(&wav, codec).unwrap_or(wav))
}

/// Encodes `track` as a 16-bit stereo WAV file, multiplying each sample by `gain`.
fn encode_wav(track: &dyn Track, gain: f32) -> hound::Result<Vec<u8>> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec)?;
    for value in (0..track.length()).flat_map(|index| track.sample(index)) {
        writer.write_sample((value * gain).round() as i16)?;
    }
    writer.finalize()?;
    Ok(file.into_inner())
}

/// Converts a WAV file with ffmpeg. `codec` is ffmpeg's output options, separated by spaces.
fn compress(wav: &[u8], codec: &str) -> Result<Vec<u8>> {
    let mut file = TemporaryMediaFile::start(&format!("-f wav -i pipe:0 {codec}"))?;
    file.write(wav)?;
    file.finish()
}

/// Encodes the frames that the renderer would read from `stream`, or black frames if `has_contents` is false. The codec
/// is VP9, which accepts any size and keeps alpha.
fn encode_video(stream: &Stream, Timing { rate, frames }: Timing, has_contents: bool) -> Result<Vec<u8>> {
    let [width, height] = stream.size();
    let mut frame_at = stream.texture_reader(StreamFormat::Standard);
    let first_frame = frame_at(0.0, None)?;
    let pixel_format = if first_frame.is_opaque() { "yuv420p" } else { "yuva420p" };
    let mut file = TemporaryMediaFile::start(&format!(
        "-f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i pipe:0 \
         -vf scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_inp -pix_fmt {pixel_format} \
         -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
         -c:v libvpx-vp9 -crf 24 -b:v 0 -g 60 -deadline realtime -cpu-used 6 -row-mt 1 -f webm"
    ))?;
    let mut rgba = vec![0; width as usize * height as usize * 4];
    for number in 0..frames {
        if has_contents {
            let frame = frame_at(number as f64 / rate, None)?;
            rgba.clear();
            frame
                .texels
                .format()
                .append_as_rgba(frame.texels.bytes(), SampleType::U8, &mut rgba);
        }
        file.write(&rgba)?;
    }
    file.finish()
}

/// A file that ffmpeg encodes in the system's temporary folder. A pipe cannot work, as ffmpeg seeks back to write
/// the index that browsers need for seeking.
///
/// The file is removed when this is dropped, or when Ctrl+C ends the process.
struct TemporaryMediaFile {
    /// This field comes first, so that ffmpeg is killed before its folder is removed.
    ffmpeg: FileWriter,
    path: PathBuf,
    _folder: TempDir,
    _cleanup: CleanupGuard,
}

impl TemporaryMediaFile {
    /// Starts ffmpeg with the space-separated `options`, which must read from stdin and name the output's format.
    fn start(options: &str) -> Result<Self> {
        let create_folder = || {
            let folder = tempfile::tempdir()?;
            let path = folder.path().to_owned();
            let remove_folder = move || {
                let _ = fs::remove_dir_all(path);
            };
            Ok((folder, remove_folder))
        };
        let (folder, cleanup) = interrupt::create_with_cleanup(create_folder).map_err(encoding_error)?;
        let path = folder.path().join("encoded");
        let arguments = options.split_whitespace().chain(["-fflags", "+bitexact"]);
        let ffmpeg = FileWriter::start(arguments, &path, OnInterrupt::Kill).map_err(encoding_error)?;
        Ok(Self {
            ffmpeg,
            path,
            _folder: folder,
            _cleanup: cleanup,
        })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.ffmpeg.write(bytes).map_err(encoding_error)
    }

    /// Waits for ffmpeg, and returns the file's contents.
    fn finish(mut self) -> Result<Vec<u8>> {
        self.ffmpeg.finish().map_err(encoding_error)?;
        fs::read(&self.path).map_err(encoding_error)
    }
}

fn encoding_error(cause: impl Display) -> Error {
    Error::with_kind(
        ErrorKind::Media,
        format!("cannot encode this media for the page: {cause}"),
    )
}
