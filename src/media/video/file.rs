//! Opens a video file, finds its size and frame times, and decodes its frames from any position.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::format::Format;
use super::frame_times::TIME_TOLERANCE;
use super::{FrameTimes, Source};
use crate::diagnostic::{Error, Result};
use crate::media::errors::TRUNCATED_ERROR;
use crate::media::ffmpeg::{AudioTracks, NO_STREAM_ERROR, Packet, Process, TIMEOUT_ERROR};
use crate::media::file::open_regular_file;
use crate::media::{ColorSpace, PixelFormat, StreamFormat, Texels, Texture, truncation};

/// How many seconds before the wanted frame a seek aims, because some containers land a little late.
const SEEK_MARGIN: f64 = 0.5;
/// Pixels whose aspect ratio is this close to 1 count as square.
const PIXEL_ASPECT_TOLERANCE: f64 = 0.005;

/// A video file that has been probed. It has no decoder state, so any number of readers can share it.
pub struct VideoFile {
    pub source: Source,
    pub size: [u32; 2],
    pub times: Arc<FrameTimes>,
    pub format: Format,
    /// The audio tracks of a filter's input. For a video on a channel, which is silent, this is empty.
    pub audio: AudioTracks,
    /// The first frame's timestamp, in seconds.
    pub start: f64,
    /// The timestamps of the key frames in seconds, for a container that cannot seek to a key frame by itself.
    key_frames: Option<Vec<f64>>,
    /// Whether a decoding error means that frames are damaged, provided that decoding began at a key frame. Errors are
    /// normal in a recording that begins between two key frames, and in a broadcast whose parts were joined.
    errors_mean_damage: bool,
}

/// What a video is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// A shader's channel. The frames are resampled to a constant rate, and the audio is ignored.
    Channel,
    /// A filter's input. Each frame keeps its own time, pixels are made square, and the audio tracks are listed.
    FilterInput,
}

/// A running ffmpeg that decodes consecutive frames into a bounded queue. Dropping this kills ffmpeg.
pub struct FrameDecoder {
    queue: Receiver<Result<Texture, String>>,
    _process: Process,
}

impl VideoFile {
    /// Opens a video for a channel, with its colours converted to sRGB.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_in_color_space(path, ColorSpace::Srgb)
    }

    /// Opens a video for a channel, so that its frames are decoded to `color_space`.
    pub fn open_in_color_space(path: &Path, color_space: ColorSpace) -> Result<Self> {
        Self::open_with(path, color_space, Usage::Channel)
    }

    /// Opens a video as a filter's input: in sRGB, with each frame at its own time, and with square pixels.
    pub fn open_for_filter(path: &Path) -> Result<Self> {
        Self::open_with(path, ColorSpace::Srgb, Usage::FilterInput)
    }

    /// Checks that the video at `path` is a regular file and is not truncated, and then probes it with ffmpeg.
    fn open_with(path: &Path, color_space: ColorSpace, usage: Usage) -> Result<Self> {
        let file = open_regular_file(path)?;
        if truncation::is_truncated(&file) {
            return Err(Error::file("decode", path, TRUNCATED_ERROR));
        }
        Self::probe(path, color_space, usage).map_err(|cause| Error::file("decode", path, cause))
    }

    /// Runs ffmpeg to find the video's format, frame times, key frames and, for a filter's input, audio tracks.
    ///
    /// The times come from a list of all packets, because headers often omit or misstate the length.
    fn probe(path: &Path, color_space: ColorSpace, usage: Usage) -> Result<Self, String> {
        let (source, stream) = Source::open(path)?;
        let (format, audio) = thread::scope(|scope| {
            let format_probe = scope.spawn(|| Format::probe(&source, &stream, color_space));
            let audio = match usage {
                Usage::FilterInput => source.audio_tracks(),
                Usage::Channel => AudioTracks::default(),
            };
            (format_probe.join().expect("probing does not panic"), audio)
        });
        let mut format = format?;
        if usage == Usage::FilterInput {
            format.size[0] = width_with_square_pixels(format.size[0], format.pixel_aspect);
        }

        // Packets before the first key frame cannot be decoded, and discarded packets are never shown.
        let mut packets = stream.packets;
        let first_key_frame = packets.iter().position(|packet| packet.is_key).unwrap_or(0);
        let has_splices = source.is_mpeg_stream() && packets.iter().any(|packet| packet.is_corrupt);
        let errors_mean_damage = first_key_frame == 0 && !has_splices && source.has_stored_timestamps();
        packets.drain(..first_key_frame);
        packets.retain(|packet| !packet.is_discarded);

        let frames = displayed_frames(&packets, format.first_timestamp);
        let (Some(first_frame), Some(last_frame)) = (frames.first(), frames.last()) else {
            return Err(NO_STREAM_ERROR.into());
        };
        let tick = stream.time_base.value();
        let to_seconds = |ticks: i64| ticks as f64 * tick;
        let start_times: Vec<_> = frames
            .iter()
            .map(|frame| to_seconds(frame.start.saturating_sub(first_frame.start)))
            .collect();
        let times = match usage {
            Usage::FilterInput => FrameTimes::exact(start_times, to_seconds(last_frame.duration), tick),
            Usage::Channel => FrameTimes::on_grid(&start_times, to_seconds(last_frame.duration), tick),
        };

        let mut key_frames = None;
        if source.is_mpeg_stream() {
            let key_packets = packets.iter().filter(|packet| packet.is_key);
            key_frames = Some(key_packets.filter_map(|packet| packet.dts).map(to_seconds).collect());
        }
        Ok(Self {
            size: format.size,
            times: Arc::new(times),
            start: to_seconds(first_frame.start),
            key_frames,
            errors_mean_damage,
            source,
            audio,
            format,
        })
    }

    /// Returns the size in bytes of one decoded RGBA frame.
    pub fn bytes_per_frame(&self) -> u64 {
        let [width, height] = self.size.map(u64::from);
        width * height * PixelFormat::rgba(self.format.sample_type).bytes_per_pixel() as u64
    }

    /// Starts an ffmpeg that decodes the frames from `first_index` on, and stays at most `queue_length` frames ahead of
    /// its reader. After the end of the video, it repeats the last frame for ever.
    ///
    /// The frames are YUV planes if `stream_format` asks for that and the video allows it, and otherwise RGBA.
    pub fn start_decoder(
        &self,
        first_index: u64,
        stream_format: StreamFormat,
        queue_length: usize,
    ) -> Result<FrameDecoder, String> {
        let first_time = self.times.time_of(first_index);
        let yuv_matrix = match stream_format {
            StreamFormat::YuvPlanes => self.format.direct_yuv_matrix(),
            StreamFormat::Standard | StreamFormat::Spectra => None,
        };
        let [width, height] = self.size;
        let conversion = match yuv_matrix {
            Some(_) => format!("scale={width}:{height}"),
            None => self.format.filters_to_rgb(),
        };
        let filters = format!("{},{conversion}", self.frame_selection_filters(first_time));
        let mut command = self.command_seeking_to(self.start + first_time);
        command.args(["-vf", &filters, "-r", &self.times.timing.rate.to_string()]);

        let (sender, queue) = mpsc::sync_channel(queue_length);
        let tone_mapper = self.format.tone_mapper.clone();
        let deliver = move |mut frame: Result<Texture, String>| {
            if let Some(tone_mapper) = &tone_mapper
                && let Ok(texture) = &mut frame
                && let Texels::Packed { bytes, .. } = &mut texture.texels
            {
                tone_mapper.apply(bytes);
            }
            sender.send(frame).is_ok()
        };
        let process = match yuv_matrix {
            Some(matrix) => Process::start_yuv_frames(&mut command, self.size, matrix, deliver)?,
            None => Process::start_rgba_frames(&mut command, self.format.sample_type, deliver)?,
        };
        Ok(FrameDecoder {
            queue,
            _process: process,
        })
    }

    /// Returns an ffmpeg command that reads this video from somewhere before `timestamp`, which is in seconds. The
    /// command has no filters or output yet.
    fn command_seeking_to(&self, timestamp: f64) -> Command {
        let seek_time = self.seek_target(timestamp).map(|seconds| format!("{seconds:.6}"));
        let mut options = Vec::new();
        if let Some(seek_time) = &seek_time {
            options.extend(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", seek_time]);
        }
        // Without `-xerror`, ffmpeg hides a frame that it cannot decode by repeating the previous one. A seek in an
        // MPEG stream lands before the key frame, so errors are normal there.
        let starts_at_key_frame = seek_time.is_none() || !self.source.is_mpeg_stream();
        if self.errors_mean_damage && starts_at_key_frame {
            options.push("-xerror");
        }
        if let Some(decoder) = self.format.decoder {
            options.extend(["-c:v", decoder]);
        }
        self.source.video_command(&options)
    }

    /// Returns the ffmpeg filters that output one frame for each frame number, beginning `first_time` seconds into the
    /// video, and then repeat the last frame for ever.
    ///
    /// The filters choose frames by the file's own timestamps, so it does not matter where a seek landed.
    fn frame_selection_filters(&self, first_time: f64) -> String {
        let rate = self.times.timing.rate;
        let start_at_zero = format!("setpts=PTS-round({}/TB)", self.start);
        let repeat_last = "tpad=stop=-1:stop_mode=clone";
        // From ffmpeg 7 on, `setpts` forgets the rate, and a `tpad` directly after it would repeat one timestamp for
        // ever.
        if self.times.is_uneven() {
            let earliest = first_time - TIME_TOLERANCE;
            let drop_early_and_duplicate = format!("select=gte(t\\,{earliest})*not(eq(t\\,prev_t))");
            let renumber = format!("settb=1/{rate},setpts=N,fps={rate}:eof_action=pass");
            format!("{start_at_zero},{drop_early_and_duplicate},{renumber},{repeat_last}")
        } else {
            format!("{repeat_last},{start_at_zero},fps={rate}:start_time={first_time:.6},setpts=N")
        }
    }

    /// Returns the timestamp to seek to so that the frame at `timestamp` can be decoded, or `None` if decoding has to
    /// begin at the start of the file. Both are in seconds.
    fn seek_target(&self, timestamp: f64) -> Option<f64> {
        if !self.source.has_stored_timestamps() {
            return None;
        }
        let mut target = timestamp - SEEK_MARGIN;
        if let Some(key_frames) = &self.key_frames {
            let previous_key_frame = key_frames.iter().rfind(|&&key_frame| key_frame <= target)?;
            target = previous_key_frame - SEEK_MARGIN;
        }
        (target > self.start).then_some(target)
    }

    /// Returns a "cannot decode" error that names this file and gives `cause`.
    pub fn error(&self, cause: String) -> Error {
        Error::file("decode", self.source.path(), cause)
    }
}

impl FrameDecoder {
    /// Waits for the next decoded frame. Returns `None` if it does not arrive within `timeout`.
    pub fn next_frame(&self, timeout: Duration) -> Result<Option<Texture>, String> {
        match self.queue.recv_timeout(timeout) {
            Ok(frame) => frame.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(TIMEOUT_ERROR.into()),
        }
    }
}

/// Returns the even width to which a frame must be scaled to make its pixels square. `pixel_aspect` is a stored pixel's
/// width over its height. If the pixels are square already, `width` is returned unchanged.
fn width_with_square_pixels(width: u32, pixel_aspect: f64) -> u32 {
    if (pixel_aspect - 1.0).abs() > PIXEL_ASPECT_TOLERANCE {
        2 * (f64::from(width) * pixel_aspect / 2.0).round().max(1.0) as u32
    } else {
        width
    }
}

/// When a frame is displayed and for how long, in the stream's time base.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FrameInterval {
    start: i64,
    duration: i64,
}

/// Predicts the timestamps of the frames that ffmpeg will decode from a video's `packets`, in display order.
///
/// `first_timestamp` is that of the first frame that ffmpeg really outputs. Packets before it are left out.
fn displayed_frames(packets: &[Packet], first_timestamp: Option<i64>) -> Vec<FrameInterval> {
    let all_have_pts = packets.iter().all(|packet| packet.pts.is_some());
    let mut frames = Vec::new();
    for packet in packets {
        let start = if all_have_pts {
            packet.pts
        } else {
            packet.dts.or(packet.pts)
        };
        if let Some(start) = start {
            let duration = packet.duration;
            frames.push(FrameInterval { start, duration });
        }
    }
    frames.sort_unstable();
    // If several frames have the same timestamp, only the first is displayed.
    frames.dedup_by_key(|frame| frame.start);

    let (Some(first_timestamp), Some(&last)) = (first_timestamp, frames.last()) else {
        return frames;
    };
    let early_count = frames.partition_point(|frame| frame.start < first_timestamp);
    if !all_have_pts {
        // In AVI and MPEG, a frame gets the time of the packet that pushes it out of the decoder. With B-frames that is
        // a later packet than its own, and the frames that are still in the decoder at the end follow the last packet.
        for count in 1..=early_count as i64 {
            let start = last.start.saturating_add(last.duration.saturating_mul(count));
            frames.push(FrameInterval { start, ..last });
        }
    }
    // A recording that starts in mid-stream has packets from which nothing can be decoded.
    if early_count < frames.len() {
        frames.drain(..early_count);
    }
    frames
}
