//! Reads any part of a video's audio track, in bounded memory.
//!
//! ffmpeg decodes the track in chunks of about six seconds when they are first read, and the last few chunks are
//! cached. A running ffmpeg is kept for the chunk that follows, because a seek is not exact to the sample in every
//! container, and would click.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::media::ffmpeg::{self, AudioTrack, Process};
use crate::media::video::VideoFile;

/// The number of stereo samples in a chunk, which takes 2 MiB.
const CHUNK_SAMPLES: usize = 1 << 18;
/// Playback needs the chunks under three blocks, and each block may span two chunks. A recording reads the same.
const MAX_CACHED_CHUNKS: usize = 8;
/// Playback reads at the clock's position, and also at the start so that a restart is heard at once.
const MAX_DECODERS: usize = 2;
/// A seek goes this many seconds before the wanted sample. Some containers land late, and a codec needs some packets
/// before its output is right.
const SEEK_MARGIN: f64 = 1.0;

/// An audio track of a video file, as stereo at [`SAMPLE_RATE`]. Sample 0 plays with the video's first frame.
pub struct VideoAudio {
    video: Arc<VideoFile>,
    track: AudioTrack,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// The decoded chunks, with the most recently used one last.
    chunks: VecDeque<Arc<Chunk>>,
    /// The running decoders, with the most recently used one last.
    decoders: VecDeque<Decoder>,
}

/// The [`CHUNK_SAMPLES`] samples that start at sample `number * CHUNK_SAMPLES`.
struct Chunk {
    number: u64,
    samples: Vec<Stereo>,
}

impl VideoAudio {
    /// Prepares to read one `track` of `video`. Nothing is decoded yet.
    pub fn new(video: Arc<VideoFile>, track: AudioTrack) -> Self {
        Self {
            video,
            track,
            cache: Mutex::default(),
        }
    }

    /// Fills `output` with the samples from `first_sample` on, and blocks while they are decoded.
    ///
    /// There is silence wherever the track has no samples or cannot be decoded, since the video should still play.
    pub fn read(&self, first_sample: u64, output: &mut [Stereo]) {
        let mut filled = 0;
        while filled < output.len() {
            let position = first_sample + filled as u64;
            let chunk = self.chunk(position / CHUNK_SAMPLES as u64);
            let available = &chunk.samples[(position % CHUNK_SAMPLES as u64) as usize..];
            let count = available.len().min(output.len() - filled);
            output[filled..filled + count].copy_from_slice(&available[..count]);
            filled += count;
        }
    }

    /// Returns a chunk from the cache, or decodes it.
    fn chunk(&self, number: u64) -> Arc<Chunk> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let chunk = match take_first(&mut cache.chunks, |chunk| chunk.number == number) {
            Some(cached) => cached,
            None => {
                let samples = self.decode(&mut cache.decoders, number).unwrap_or_else(|cause| {
                    log::warn!(
                        "cannot decode the audio of {}: {cause}",
                        self.video.source.path().display()
                    );
                    vec![[0.0; 2]; CHUNK_SAMPLES]
                });
                Arc::new(Chunk { number, samples })
            }
        };
        push_bounded(&mut cache.chunks, Arc::clone(&chunk), MAX_CACHED_CHUNKS);
        chunk
    }

    /// Decodes the chunk of audio with this `number`. If one of the running `decoders` is about to deliver that chunk,
    /// it is used. Otherwise a new ffmpeg is started. The decoder is then kept for the following chunk.
    fn decode(&self, decoders: &mut VecDeque<Decoder>, number: u64) -> Result<Vec<Stereo>, String> {
        let mut decoder = match take_first(decoders, |decoder| decoder.next_chunk == number) {
            Some(running) => running,
            None => Decoder::start(&self.video, &self.track, number)?,
        };
        let samples = decoder.receive_chunk()?;
        push_bounded(decoders, decoder, MAX_DECODERS);
        Ok(samples)
    }
}

/// Removes and returns the first of `items` that `is_wanted` accepts.
fn take_first<T>(items: &mut VecDeque<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    let index = items.iter().position(is_wanted)?;
    items.remove(index)
}

/// Appends `item`, and drops the oldest item if there are then more than `limit`.
fn push_bounded<T>(items: &mut VecDeque<T>, item: T, limit: usize) {
    items.push_back(item);
    if items.len() > limit {
        items.pop_front();
    }
}

/// A running ffmpeg that decodes consecutive chunks, and stays one chunk ahead of its reader. Dropping it kills ffmpeg.
struct Decoder {
    /// The number of the chunk that `chunks` delivers next.
    next_chunk: u64,
    chunks: Receiver<Result<Vec<Stereo>, String>>,
    _process: Process,
}

impl Decoder {
    /// Starts decoding a `track` of `video` at chunk number `first_chunk`.
    fn start(video: &VideoFile, track: &AudioTrack, first_chunk: u64) -> Result<Self, String> {
        let offset = first_chunk as f64 * CHUNK_SAMPLES as f64 / f64::from(SAMPLE_RATE);
        let start_time = video.start + offset;

        // The file's own timestamps are kept, so it makes no difference where exactly the seek lands.
        let mut input_options = Vec::new();
        let seek_time = format!("{:.6}", start_time - SEEK_MARGIN);
        if first_chunk > 0 && video.source.has_stored_timestamps() {
            input_options.extend(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &seek_time]);
        }
        let filters = [
            // Make the first wanted sample time 0.
            &format!("asetpts=PTS-round({start_time}/TB)"),
            // Drop what comes before time 0, and fill a late start and any gaps with silence.
            &format!("aresample={SAMPLE_RATE}:async=1:first_pts=0"),
            // Mix surround down to stereo, and put mono on both sides. `-ac 2` would make mono 3 dB quieter.
            "aformat=sample_fmts=flt:channel_layouts=mono|stereo",
            "pan=stereo|FL=FL+FC|FR=FR+FC",
            // Continue with silence after the track's end, so that every chunk is complete.
            "apad",
        ];
        let mut command = ffmpeg::command();
        command.args(video.source.input_arguments(&input_options));
        command.args(["-map", &track.specifier(), "-af", &filters.join(",")]);
        command.args(["-f", "f32le", "pipe:1"]);

        let (sender, chunks) = mpsc::sync_channel(0);
        let process = Process::start(&mut command, read_chunk, move |chunk| sender.send(chunk).is_ok())?;
        Ok(Self {
            next_chunk: first_chunk,
            chunks,
            _process: process,
        })
    }

    /// Waits for the next chunk.
    fn receive_chunk(&mut self) -> Result<Vec<Stereo>, String> {
        self.next_chunk += 1;
        match self.chunks.recv_timeout(ffmpeg::OUTPUT_TIMEOUT) {
            Ok(chunk) => chunk,
            Err(_) => Err(ffmpeg::TIMEOUT_ERROR.into()),
        }
    }
}

/// Reads one chunk of interleaved little-endian floats from ffmpeg's output.
fn read_chunk(output: &mut impl Read) -> io::Result<Vec<Stereo>> {
    let mut samples = vec![[[0_u8; 4]; 2]; CHUNK_SAMPLES];
    output.read_exact(samples.as_flattened_mut().as_flattened_mut())?;
    Ok(samples
        .into_iter()
        .map(|sample| sample.map(f32::from_le_bytes))
        .collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::media::ffmpeg::AudioTracks;

    /// Writes a video whose only frame is at `first_frame_time`, and opens its audio. That is a minute of mono at
    /// `rate` Hz, whose level is a hundredth of the time in seconds.
    fn ramp(path: &Path, rate: u32, first_frame_time: f64) -> VideoAudio {
        let options = format!(
            "-f lavfi -i aevalsrc=t/100:s={rate}:d=60 -itsoffset {first_frame_time} -f lavfi -i color=s=2x2:r=10:d=0.1 \
             -fps_mode passthrough -c:v ffv1 -c:a pcm_f32le"
        );
        let status = ffmpeg::command().args(options.split(' ')).arg(path).status().unwrap();
        assert!(status.success());
        let video = Arc::new(VideoFile::open_for_filter(path).unwrap());
        VideoAudio::new(video, AudioTracks::find(path).decodable.remove(0))
    }

    /// Returns the time in the file that a sample of the ramp came from.
    fn ramp_time(audio: &VideoAudio, sample: usize) -> f64 {
        let mut output = [[f32::NAN; 2]];
        audio.read(sample as u64, &mut output);
        let [[left, right]] = output;
        assert_eq!(left, right);
        100.0 * f64::from(left)
    }

    #[test]
    fn chunks_join_without_a_gap_in_bounded_memory() {
        // Matroska rounds its timestamps to milliseconds, so a seek for each chunk would show.
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ramp.mkv");
        let audio = ramp(&path, 44_100, 0.0);
        assert!(audio.cache.lock().unwrap().decoders.is_empty());

        for chunk in 1..=10 {
            for sample in [chunk * CHUNK_SAMPLES - 1, chunk * CHUNK_SAMPLES] {
                let error = ramp_time(&audio, sample) - sample as f64 / 44_100.0;
                assert!(error.abs() < 1e-5, "sample {sample} is off by {error} s");
            }
        }
        assert_eq!(audio.cache.lock().unwrap().chunks.len(), MAX_CACHED_CHUNKS);
    }

    #[test]
    fn a_seek_counts_from_the_first_frame_and_finds_silence_after_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ramp.mkv");
        let audio = ramp(&path, 48_000, 2.5);
        for second in [50, 1, 30, 14] {
            let error = ramp_time(&audio, second * 44_100) - (2.5 + second as f64);
            assert!(error.abs() < 0.003, "second {second} is off by {error} s");
        }
        assert_eq!(ramp_time(&audio, 58 * 44_100), 0.0);
        assert_eq!(ramp_time(&audio, 100 * 44_100), 0.0);
        assert_eq!(audio.cache.lock().unwrap().decoders.len(), MAX_DECODERS);
    }
}
