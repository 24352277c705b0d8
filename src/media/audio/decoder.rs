//! Reads sound with symphonia, and mixes it to two channels.

use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;

use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_MP3, FORMAT_ID_OGG, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use super::downmix;
use crate::media::TRUNCATED_ERROR;

/// An hour at 48 kHz, which takes 660 MiB.
const MOST_SAMPLES: usize = 48_000 * 3600;
/// Seconds by which a file may fall short of the length that it states.
const LENGTH_SLACK: f64 = 0.1;

pub struct Sound {
    pub samples: Vec<[i16; 2]>,
    pub rate: u32,
}

pub enum Fault {
    /// symphonia cannot decode it, though ffmpeg may.
    Unsupported,
    Refused(String),
}

/// A file that symphonia has opened.
pub struct Decoder {
    format: Box<dyn FormatReader>,
    /// False where the file names no speakers, and symphonia has made them up.
    states_layout: bool,
}

impl Decoder {
    /// `start` is a copy of the source's first bytes.
    pub fn open(source: Box<dyn MediaSource>, start: &[u8]) -> Result<Self, Fault> {
        let source = MediaSourceStream::new(source, Default::default());
        let probe = symphonia::default::get_probe();
        let format = contained(|| {
            probe
                .probe(&Hint::new(), source, Default::default(), Default::default())
                .map_err(|_| Fault::Unsupported)
        })?;
        let states_layout = format.format_info().format != FORMAT_ID_WAVE || has_speaker_mask(start);
        Ok(Self { format, states_layout })
    }

    /// symphonia plays the encoder's delay in MP4 and Matroska, and overlooks the tag that names a FLAC's speakers. It
    /// also finds MP3 frames in the middle of files that are something else.
    pub fn is_exact(&self, extension: &str) -> bool {
        let track = self.format.default_track(TrackType::Audio);
        let channels = track.and_then(|track| track.codec_params.as_ref()?.audio()?.channels.as_ref());
        match self.format.format_info().format {
            FORMAT_ID_WAVE | FORMAT_ID_OGG => true,
            FORMAT_ID_FLAC => channels.is_some_and(|channels| channels.count() <= 2),
            FORMAT_ID_MP3 => extension == "mp3",
            _ => false,
        }
    }

    pub fn run(mut self) -> Result<Sound, Fault> {
        contained(|| self.read_packets())
    }

    fn read_packets(&mut self) -> Result<Sound, Fault> {
        let track = self.format.default_track(TrackType::Audio).ok_or(Fault::Unsupported)?;
        let codec = track
            .codec_params
            .as_ref()
            .and_then(|codec| codec.audio())
            .ok_or(Fault::Unsupported)?;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
        let (mut decoder, track_id) = (decoder.map_err(|_| Fault::Unsupported)?, track.id);
        let stated_length = match self.format.format_info().format {
            FORMAT_ID_FLAC => track.num_frames,
            // Without the encoder's own header, an MP3's length is an estimate.
            FORMAT_ID_MP3 if track.delay.is_some() => track.num_frames,
            _ => None,
        };

        let (mut samples, mut interleaved, mut rate) = (Vec::new(), Vec::<f32>::new(), 0);
        let (mut good_packets, mut bad_packets, mut length) = (0_u64, 0_u64, 0_u64);
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != track_id => continue,
                Ok(Some(packet)) => packet,
                // Players also take the first of several chained streams.
                Ok(None) | Err(SymphoniaError::ResetRequired) => break,
                Err(SymphoniaError::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => break,
                Err(_) => return Err(Fault::Unsupported),
            };
            length = length.max(packet.pts.get().max(0) as u64 + packet.dur.get());
            let Ok(sound) = decoder.decode(&packet) else {
                bad_packets += 1;
                continue;
            };
            good_packets += 1;
            rate = sound.spec().rate();
            if samples.len() + sound.frames() > MOST_SAMPLES {
                return Err(Fault::Refused(
                    "it is longer than the limit, which is an hour at 48 kHz; cut it".into(),
                ));
            }
            if samples.try_reserve(sound.frames()).is_err() {
                return Err(Fault::Refused("out of memory; cut it".into()));
            }
            sound.copy_to_vec_interleaved(&mut interleaved);
            let gains = downmix::gains(sound.spec().channels(), self.states_layout);
            let frames = interleaved.chunks_exact(sound.num_planes().max(1));
            samples.extend(frames.map(|frame| downmix::mix(frame, &gains).map(|side| (side * 32768.0).round() as i16)));
        }
        let missing = stated_length.unwrap_or(0).saturating_sub(length);
        if bad_packets > good_packets {
            Err(Fault::Unsupported)
        } else if missing as f64 > LENGTH_SLACK * f64::from(rate) {
            Err(Fault::Refused(TRUNCATED_ERROR.into()))
        } else {
            Ok(Sound { samples, rate })
        }
    }
}

/// The decoders are not ours, and some headers that make no sense get past their checks.
fn contained<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Fault::Unsupported))
}

/// Only the extensible form of a WAV's format names speakers, and it may leave them out too.
fn has_speaker_mask(start: &[u8]) -> bool {
    let format = start.windows(32).find(|chunk| chunk.starts_with(b"fmt "));
    format.is_some_and(|chunk| chunk[8..10] == [0xfe, 0xff] && chunk[28..32] != [0; 4])
}
