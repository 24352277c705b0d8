//! Decodes audio with the symphonia crate, and mixes it down to stereo.

use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;

use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_MP3, FORMAT_ID_OGG, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use super::{Stereo, downmix};
use crate::media::errors::TRUNCATED_ERROR;

/// The length limit for an audio file. It is an hour at 48 kHz, which takes 660 MiB.
const MAX_SAMPLES: usize = 48_000 * 3600;
/// The seconds by which a file may be shorter than its stated length before it counts as truncated.
const LENGTH_TOLERANCE: f64 = 0.1;

/// Decoded 16-bit stereo audio at the file's own sample rate.
pub struct Pcm {
    pub samples: Vec<[i16; 2]>,
    pub sample_rate: u32,
}

pub enum DecodeError {
    /// symphonia cannot decode the file, but ffmpeg might.
    Unsupported,
    /// The file is truncated or too long, so no other decoder should be tried. The string is the message for the user.
    Rejected(String),
}

/// An audio file that symphonia has opened.
pub struct Decoder {
    demuxer: Box<dyn FormatReader>,
    /// Whether the file says which speaker each channel belongs to. If it does not, symphonia makes a layout up.
    has_stated_layout: bool,
}

impl Decoder {
    /// Detects the format of `source`, and opens it. `header` is a copy of the source's first bytes.
    pub fn open(source: Box<dyn MediaSource>, header: &[u8]) -> Result<Self, DecodeError> {
        let source = MediaSourceStream::new(source, Default::default());
        let probe = symphonia::default::get_probe();
        let demuxer = catch_decoder_panic(|| {
            probe
                .probe(&Hint::new(), source, Default::default(), Default::default())
                .map_err(|_| DecodeError::Unsupported)
        })?;
        let has_stated_layout = demuxer.format_info().format != FORMAT_ID_WAVE || has_speaker_mask(header);
        Ok(Self {
            demuxer,
            has_stated_layout,
        })
    }

    /// Returns whether symphonia can be trusted to decode this file exactly. `extension` is that of the file's name.
    ///
    /// symphonia does not trim the encoder's delay in MP4 and Matroska, and ignores the tag that gives the speaker
    /// layout of a surround FLAC. It also finds MP3 frames in the middle of files that are not MP3.
    pub fn is_reliable(&self, extension: &str) -> bool {
        let track = self.demuxer.default_track(TrackType::Audio);
        let channels = track.and_then(|track| track.codec_params.as_ref()?.audio()?.channels.as_ref());
        match self.demuxer.format_info().format {
            FORMAT_ID_WAVE | FORMAT_ID_OGG => true,
            FORMAT_ID_FLAC => channels.is_some_and(|channels| channels.count() <= 2),
            FORMAT_ID_MP3 => extension == "mp3",
            _ => false,
        }
    }

    /// Decodes the whole of the file's default audio track.
    pub fn decode(mut self) -> Result<Pcm, DecodeError> {
        catch_decoder_panic(|| self.decode_packets())
    }

    /// Decodes every packet of the default audio track to 16-bit stereo, and skips packets that fail to decode.
    ///
    /// The file is unsupported if most packets fail. It is rejected if it is too long, or shorter than it states.
    fn decode_packets(&mut self) -> Result<Pcm, DecodeError> {
        let track = self.demuxer.default_track(TrackType::Audio);
        let track = track.ok_or(DecodeError::Unsupported)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or(DecodeError::Unsupported)?;
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &Default::default())
            .map_err(|_| DecodeError::Unsupported)?;
        let track_id = track.id;
        let stated_length = match self.demuxer.format_info().format {
            FORMAT_ID_FLAC => track.num_frames,
            // Without the encoder's own header, which also gives the delay, an MP3's length is only an estimate.
            FORMAT_ID_MP3 if track.delay.is_some() => track.num_frames,
            _ => None,
        };

        let mut pcm = Pcm {
            samples: Vec::new(),
            sample_rate: 0,
        };
        let mut interleaved = Vec::<f32>::new();
        let mut decoded_packets = 0_u64;
        let mut failed_packets = 0_u64;
        let mut actual_length = 0_u64;
        loop {
            let packet = match self.demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id != track_id => continue,
                Ok(Some(packet)) => packet,
                // Like other players, we play only the first of several chained streams.
                Ok(None) | Err(SymphoniaError::ResetRequired) => break,
                Err(SymphoniaError::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => break,
                Err(_) => return Err(DecodeError::Unsupported),
            };
            let packet_end = packet.pts.get().max(0) as u64 + packet.dur.get();
            actual_length = actual_length.max(packet_end);
            let Ok(buffer) = decoder.decode(&packet) else {
                failed_packets += 1;
                continue;
            };
            decoded_packets += 1;

            pcm.sample_rate = buffer.spec().rate();
            pcm.reserve(buffer.frames())?;
            buffer.copy_to_vec_interleaved(&mut interleaved);
            let gains = downmix::channel_gains(buffer.spec().channels(), self.has_stated_layout);
            pcm.append_downmixed(&interleaved, buffer.num_planes().max(1), &gains);
        }

        if failed_packets > decoded_packets {
            return Err(DecodeError::Unsupported);
        }
        let missing_samples = stated_length.unwrap_or(0).saturating_sub(actual_length);
        if missing_samples as f64 > LENGTH_TOLERANCE * f64::from(pcm.sample_rate) {
            return Err(DecodeError::Rejected(TRUNCATED_ERROR.into()));
        }
        Ok(pcm)
    }
}

impl Pcm {
    /// Makes room for `count` more samples. Fails if the audio would exceed the length limit, or if memory runs out.
    fn reserve(&mut self, count: usize) -> Result<(), DecodeError> {
        if self.samples.len() + count > MAX_SAMPLES {
            let message = "it is longer than the limit, which is an hour at 48 kHz; trim it";
            return Err(DecodeError::Rejected(message.into()));
        }
        if self.samples.try_reserve(count).is_err() {
            return Err(DecodeError::Rejected("out of memory; trim it".into()));
        }
        Ok(())
    }

    /// Mixes `interleaved` float samples of `channel_count` channels down to 16-bit stereo, and appends them.
    fn append_downmixed(&mut self, interleaved: &[f32], channel_count: usize, gains: &[Stereo]) {
        let stereo = interleaved
            .chunks_exact(channel_count)
            .map(|frame| downmix::mix_to_stereo(frame, gains).map(|value| (value * 32768.0).round() as i16));
        self.samples.extend(stereo);
    }
}

/// Runs `decode`, and reports a panic as an unsupported file. Some malformed headers get past symphonia's own checks.
fn catch_decoder_panic<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, DecodeError> {
    std::panic::catch_unwind(AssertUnwindSafe(decode)).unwrap_or(Err(DecodeError::Unsupported))
}

/// Returns whether the `header` of a WAV file assigns its channels to speakers. Only the extensible format has a field
/// for that, the channel mask, and it may be zero.
fn has_speaker_mask(header: &[u8]) -> bool {
    const WAVE_FORMAT_EXTENSIBLE: [u8; 2] = [0xfe, 0xff];
    let Some(format_chunk) = header.windows(32).find(|chunk| chunk.starts_with(b"fmt ")) else {
        return false;
    };
    let format_tag = &format_chunk[8..10];
    let channel_mask = &format_chunk[28..32];
    format_tag == WAVE_FORMAT_EXTENSIBLE && channel_mask != [0; 4]
}
