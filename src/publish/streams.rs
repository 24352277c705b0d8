//! Sound and video as a page holds them: in files that every browser plays.

use std::io::{Cursor, Write};
use std::process::{ChildStdin, Stdio};

use serde::Serialize;

use super::base64;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::media::audio::{SAMPLE_RATE, Track};
use crate::media::stock::Clip;
use crate::media::video::Timing;
use crate::media::{Form, Sample, Stream, ffmpeg};
use crate::project::Channel;
use crate::{disk, limits, plan};

/// Any browser decodes them, so they go into the page as they are.
const COMMON_SOUND_FILES: [&str; 3] = ["mp3", "wav", "flac"];

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Recording {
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

impl Recording {
    /// None if it is neither seen nor heard.
    pub fn of(channel: &Channel, stream: &Stream, planned: &plan::Stream, is_seen: bool) -> Result<Option<Self>> {
        let &plan::Stream {
            flip,
            premultiplies,
            mipmapped,
            shows_spectra,
            ..
        } = planned;
        let is_heard = matches!(stream, Stream::Music(_));
        let timing = match stream {
            _ if !is_seen && !is_heard => return Ok(None),
            Stream::Music(track) | Stream::Simulated(track) => {
                let file = base64(&sound_file(channel, &**track)?);
                return Ok(Some(Self::Sound {
                    file,
                    is_heard,
                    shows_spectra,
                    mipmapped,
                }));
            }
            Stream::Video(file) => file.timing,
            Stream::Clip(_) => Clip::TIMING,
            Stream::Footage(cue) => {
                let own = cue.footage.timing().expect("a photo is listed as a still");
                // In a transition, a film waits for its turn.
                cue.period.map_or(own, |period| Timing {
                    frames: ((period * own.rate).round() as u64).max(1),
                    ..own
                })
            }
            Stream::Microphone(_) | Stream::Camera(_) => unreachable!("a device has its stand-in"),
        };
        let (file, Timing { rate, frames }) = (base64(&video_file(stream, timing)?), timing);
        Ok(Some(Self::Video {
            file,
            size: stream.size(),
            rate,
            frames,
            flip,
            premultiplies,
            mipmapped,
        }))
    }
}

fn sound_file(channel: &Channel, track: &dyn Track) -> Result<Vec<u8>> {
    let path = channel
        .input
        .media()
        .and_then(|media| media.files.first())
        .map(|(path, _)| path);
    if let Some(path) = path.filter(|path| COMMON_SOUND_FILES.contains(&disk::extension(path).as_str())) {
        return disk::read(path, limits::DATA_BYTES);
    }
    let wav = wav(track).map_err(|cause| Error::new(format!("cannot write this sound: {cause}")))?;
    let options = "-f wav -i pipe:0 -c:a libmp3lame -q:a 2 -f mp3";
    // Sound needs no ffmpeg anywhere else, so without one the page is only larger.
    Ok(encode(options, |input| input.write_all(&wav).or(Ok(()))).unwrap_or(wav))
}

fn wav(track: &dyn Track) -> hound::Result<Vec<u8>> {
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, format)?;
    for sample in (0..track.length()).flat_map(|index| track.sample(index)) {
        writer.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
    }
    writer.finalize()?;
    Ok(file.into_inner())
}

/// The frames that the renderer would see, as VP9, which takes any size and keeps alpha.
fn video_file(stream: &Stream, Timing { rate, frames }: Timing) -> Result<Vec<u8>> {
    let ([width, height], mut cursor) = (stream.size(), stream.cursor(Form::Plain));
    let first = cursor(0.0, None)?;
    let pixels = if first.is_opaque() { "yuv420p" } else { "yuva420p" };
    let options = format!(
        "-f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i pipe:0 \
         -vf scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_inp -pix_fmt {pixels} \
         -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
         -c:v libvpx-vp9 -crf 24 -b:v 0 -g 60 -deadline realtime -cpu-used 6 -row-mt 1 -f webm"
    );
    encode(&options, |input| {
        let mut rgba = Vec::new();
        for number in 0..frames {
            let texture = cursor(number as f64 / rate, None)?;
            rgba.clear();
            texture
                .texels
                .format()
                .widen(texture.texels.bytes(), Sample::U8, &mut rgba);
            // ffmpeg has ended, and its log says why.
            if input.write_all(&rgba).is_err() {
                break;
            }
        }
        Ok(())
    })
}

/// What ffmpeg makes, with these options, of what `feed` writes.
fn encode(options: &str, feed: impl FnOnce(&mut ChildStdin) -> Result<()>) -> Result<Vec<u8>> {
    let failure = |cause: String| Error::of(ErrorKind::Media, format!("cannot encode this for the page: {cause}"));
    let io_failure = |cause: std::io::Error| failure(cause.to_string());
    // A file and not a pipe, since ffmpeg goes back to write the index that seeking needs.
    let folder = tempfile::tempdir().map_err(io_failure)?;
    let (output, log) = (folder.path().join("encoded"), folder.path().join("log"));
    let mut command = ffmpeg::command();
    command
        .args(options.split_whitespace())
        .args(["-fflags", "+bitexact"])
        .arg(&output);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(std::fs::File::create(&log).map_err(io_failure)?);
    let mut process = command.spawn().map_err(|_| failure(ffmpeg::MISSING.into()))?;
    let fed = process.stdin.take().map_or(Ok(()), |mut input| feed(&mut input));
    let status = process.wait().map_err(io_failure)?;
    fed?;
    if !status.success() {
        return Err(failure(ffmpeg::first_complaint(
            &std::fs::read_to_string(log).unwrap_or_default(),
        )));
    }
    std::fs::read(output).map_err(io_failure)
}
