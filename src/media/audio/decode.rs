//! Decodes a sound file into memory.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

use super::Stereo;
use super::recording::Recording;
use crate::diagnostic::{Error, Result};
use crate::media::open_plain_file;

/// An hour at 48 kHz, which takes 660 MiB.
const MOST_SAMPLES: usize = 48_000 * 3600;
const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
const UNKNOWN_FORMAT: &str = "it is not MP3, WAV, FLAC, Ogg Vorbis or AAC sound, or it is damaged";

pub fn decode(path: &Path) -> Result<Recording> {
    let file = open_plain_file(path)?;
    // The decoders are not ours, and some headers that make no sense get past their checks.
    let decoded = std::panic::catch_unwind(|| read(file)).unwrap_or_else(|_| Err(UNKNOWN_FORMAT.into()));
    decoded.map_err(|cause| Error::file("decode", path, cause))
}

fn read(file: File) -> Result<Recording, String> {
    let source = MediaSourceStream::new(Box::new(file), Default::default());
    let probed = symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default());
    let mut format = probed.map_err(|_| UNKNOWN_FORMAT)?;
    let track = format.default_track(TrackType::Audio).ok_or("it has no sound in it")?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(UNKNOWN_FORMAT)?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
    let (mut decoder, track) = (decoder.map_err(|_| UNKNOWN_FORMAT)?, track.id);

    let (mut samples, mut interleaved, mut rate) = (Vec::new(), Vec::<f32>::new(), 0);
    let (mut good_packets, mut bad_packets) = (0_u64, 0_u64);
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id != track => continue,
            Ok(Some(packet)) => packet,
            // Players also take a file that is cut short, and the first of several chained streams.
            Ok(None) | Err(Fault::ResetRequired) => break,
            Err(Fault::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => break,
            Err(cause) => return Err(cause.to_string()),
        };
        let Ok(sound) = decoder.decode(&packet) else {
            bad_packets += 1;
            continue;
        };
        (rate, good_packets) = (sound.spec().rate(), good_packets + 1);
        sound.copy_to_vec_interleaved(&mut interleaved);
        let frames = interleaved.chunks_exact(sound.num_planes().max(1));
        samples.extend(frames.map(|frame| stereo(frame).map(|side| (side * 32768.0).round() as i16)));
        if samples.len() > MOST_SAMPLES {
            return Err("it is longer than the limit, which is an hour at 48 kHz; cut it".into());
        }
    }
    if bad_packets > good_packets {
        Err("most of it is damaged".into())
    } else if samples.is_empty() {
        Err("it has no sound in it".into())
    } else if !RATES.contains(&rate) {
        Err(format!("its sample rate of {rate} Hz is outside {} to {}", RATES.start(), RATES.end()))
    } else {
        samples.shrink_to_fit();
        Ok(Recording::new(samples, rate))
    }
}

/// Web Audio's rules for mixing speaker layouts.
fn stereo(channels: &[f32]) -> Stereo {
    match *channels {
        [] => [0.0; 2],
        [mono] => [mono; 2],
        [left, right, back_left, back_right] => [0.5 * (left + back_left), 0.5 * (right + back_right)],
        [left, right, centre, _, back_left, back_right] => {
            [left + FRAC_1_SQRT_2 * (centre + back_left), right + FRAC_1_SQRT_2 * (centre + back_right)]
        }
        [left, right, ..] => [left, right],
    }
}
