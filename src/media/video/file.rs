//! A video file: its size and timing, and its frames from any point on.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::format::Format;
use super::frame_times::ROUNDING;
use super::{FrameTimes, Source};
use crate::diagnostic::{Error, Result};
use crate::media::ffmpeg::{AudioTracks, NO_ANSWER, NO_STREAM, Process};
use crate::media::packets::Packet;
use crate::media::{
    ColorSpace, PixelFormat, StreamFormat, TRUNCATED_ERROR, Texels, Texture, open_plain_file, truncation,
};

/// Some containers seek a little past the time that is asked for.
const SEEK_MARGIN: f64 = 0.5;

pub struct VideoFile {
    pub source: Source,
    pub size: [u32; 2],
    pub times: Arc<FrameTimes>,
    pub format: Format,
    /// The audio tracks of a filter's input. A video on a channel is silent, so none are looked for.
    pub audio: AudioTracks,
    /// The first frame's timestamp, in seconds.
    pub start: f64,
    /// The timestamps at which decoding can begin, in seconds. Only for a container that cannot find them itself.
    key_frames: Option<Vec<f64>>,
    /// Whether a decoding error from the start of the file on means that frames are damaged. It does not in a recording
    /// that begins between two key frames, or in a broadcast whose parts were joined.
    errors_mean_damage: bool,
}

/// The frames that one run of ffmpeg decodes, a bounded number ahead.
pub struct Frames {
    queue: Receiver<Result<Texture, String>>,
    _process: Process,
}

impl VideoFile {
    /// Lists the file's frames, since headers often lack or misstate the length, and decodes the first.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_in_color_space(path, ColorSpace::Srgb)
    }

    /// Opens the video so that its frames are in `color_space`.
    pub fn open_in_color_space(path: &Path, color_space: ColorSpace) -> Result<Self> {
        Self::open_as(path, color_space, false)
    }

    /// Opens a filter's input: in sRGB, with each frame at its own time, and with square pixels.
    pub fn open_for_filter(path: &Path) -> Result<Self> {
        Self::open_as(path, ColorSpace::Srgb, true)
    }

    fn open_as(path: &Path, color_space: ColorSpace, is_exact: bool) -> Result<Self> {
        let file = open_plain_file(path)?;
        if truncation::is_cut_short(&file) {
            return Err(Error::file("decode", path, TRUNCATED_ERROR));
        }
        Self::examine(path, color_space, is_exact).map_err(|cause| Error::file("decode", path, cause))
    }

    fn examine(path: &Path, color_space: ColorSpace, is_exact: bool) -> Result<Self, String> {
        let (source, stream) = Source::open(path)?;
        let (format, audio) = thread::scope(|scope| {
            let format = scope.spawn(|| Format::probe(&source, &stream, color_space));
            let audio = if is_exact {
                source.audio_tracks()
            } else {
                AudioTracks::default()
            };
            (format.join().expect("probing does not panic"), audio)
        });
        let mut format = format?;
        if is_exact && (format.pixel_aspect - 1.0).abs() > 0.005 {
            format.size[0] = 2 * (f64::from(format.size[0]) * format.pixel_aspect / 2.0).round().max(1.0) as u32;
        }
        let tick = stream.time_base.value();
        let seconds = |ticks: i64| ticks as f64 * tick;

        let mut list = stream.packets;
        let first_key = list.iter().position(|packet| packet.is_key).unwrap_or(0);
        let has_splices = source.is_mpeg_stream() && list.iter().any(|packet| packet.is_corrupt);
        let errors_mean_damage = first_key == 0 && !has_splices && source.has_stored_timestamps();
        list.drain(..first_key);
        list.retain(|packet| !packet.is_discarded);

        let frames = shown_frames(&list, format.first_timestamp);
        let (first, last) = frames.first().zip(frames.last()).ok_or(NO_STREAM)?;
        let times: Vec<_> = frames
            .iter()
            .map(|frame| seconds(frame.time.saturating_sub(first.time)))
            .collect();
        let key_frames = list
            .iter()
            .filter(|packet| packet.is_key)
            .filter_map(|packet| packet.decoded_at)
            .map(seconds);
        let times = if is_exact {
            FrameTimes::exact(times, seconds(last.duration), tick)
        } else {
            FrameTimes::on_grid(&times, seconds(last.duration), tick)
        };
        Ok(Self {
            size: format.size,
            times: Arc::new(times),
            start: seconds(first.time),
            key_frames: source.is_mpeg_stream().then(|| key_frames.collect()),
            errors_mean_damage,
            source,
            audio,
            format,
        })
    }

    pub fn frame_bytes(&self) -> u64 {
        let [width, height] = self.size.map(u64::from);
        width * height * PixelFormat::rgba(self.format.sample_type).bytes_per_pixel() as u64
    }

    /// The frames from `index` on. The last one repeats without end.
    pub fn frames_from(&self, index: u64, form: StreamFormat, ahead: usize) -> Result<Frames, String> {
        let (start, rate) = (self.start, self.times.timing.rate);
        let time = self.times.time_of(index);
        let seek = self.seek_for(start + time).map(|seek| format!("{seek:.6}"));
        let mut options = Vec::new();
        if let Some(seek) = &seek {
            options.extend(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", seek]);
        }
        // Left to itself, ffmpeg would hide a frame that it cannot decode by repeating the one before it. A seek in an
        // MPEG stream lands before the key frame, so errors are normal there.
        let starts_at_key_frame = seek.is_none() || !self.source.is_mpeg_stream();
        if self.errors_mean_damage && starts_at_key_frame {
            options.push("-xerror");
        }
        if let Some(decoder) = self.format.decoder {
            options.extend(["-c:v", decoder]);
        }
        // `fps` picks frames by the file's own timestamps, so where the seek landed makes no difference.
        // From ffmpeg 7 on, `setpts` forgets the rate, and a `tpad` right behind it would repeat one timestamp for ever.
        let (shift, pad) = (format!("setpts=PTS-round({start}/TB)"), "tpad=stop=-1:stop_mode=clone");
        let pick = if self.times.is_uneven() {
            format!(
                "{shift},select=gte(t\\,{})*not(eq(t\\,prev_t)),settb=1/{rate},setpts=N,fps={rate}:eof_action=pass,{pad}",
                time - ROUNDING
            )
        } else {
            format!("{pad},{shift},fps={rate}:start_time={time:.6},setpts=N")
        };
        let (planes, [width, height]) = (
            self.format.plain_planes().filter(|_| form == StreamFormat::YuvPlanes),
            self.size,
        );
        let conversion = if planes.is_some() {
            format!("scale={width}:{height}")
        } else {
            self.format.filters_to_rgb()
        };
        let mut command = self.source.video_command(&options);
        command.args(["-vf", &format!("{pick},{conversion}"), "-r", &rate.to_string()]);
        let (sender, queue) = mpsc::sync_channel(ahead);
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
        let process = match planes {
            Some(matrix) => Process::planes(&mut command, self.size, matrix, deliver),
            None => Process::pictures(&mut command, self.format.sample_type, deliver),
        };
        Ok(Frames {
            queue,
            _process: process?,
        })
    }

    /// Where to seek so that the frame at `timestamp` can be decoded. None for the file's start.
    fn seek_for(&self, timestamp: f64) -> Option<f64> {
        if !self.source.has_stored_timestamps() {
            return None;
        }
        let mut seek = timestamp - SEEK_MARGIN;
        if let Some(key_frames) = &self.key_frames {
            seek = key_frames.iter().rfind(|&&key_frame| key_frame <= seek)? - SEEK_MARGIN;
        }
        (seek > self.start).then_some(seek)
    }

    pub fn error(&self, cause: String) -> Error {
        Error::file("decode", self.source.path(), cause)
    }
}

impl Frames {
    /// None if it does not come within `patience`.
    pub fn next(&self, patience: Duration) -> Result<Option<Texture>, String> {
        match self.queue.recv_timeout(patience) {
            Ok(frame) => frame.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(NO_ANSWER.into()),
        }
    }
}

/// When a frame shows and for how long, in ticks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    time: i64,
    duration: i64,
}

/// The frames that the decoder gives, in order. `first` is the time of the first of them.
fn shown_frames(packets: &[Packet], first: Option<i64>) -> Vec<Span> {
    let has_times = packets.iter().all(|packet| packet.shown_at.is_some());
    let span = |packet: &Packet| {
        let time = if has_times {
            packet.shown_at
        } else {
            packet.decoded_at.or(packet.shown_at)
        };
        Some(Span {
            time: time?,
            duration: packet.duration,
        })
    };
    let mut spans: Vec<_> = packets.iter().filter_map(span).collect();
    spans.sort_unstable();
    // Of several frames with one timestamp, only the first is shown.
    spans.dedup_by_key(|span| span.time);
    let (Some(first), Some(&last)) = (first, spans.last()) else {
        return spans;
    };
    let early = spans.partition_point(|span| span.time < first);
    if !has_times {
        // In AVI and MPEG a frame gets the time of the packet that pushes it out of the decoder. With B-frames that is
        // a later packet than its own, and the frames that are still inside at the end follow the last packet.
        let time_after = |count: i64| last.time.saturating_add(last.duration.saturating_mul(count));
        spans.extend((1..=early as i64).map(|count| Span {
            time: time_after(count),
            ..last
        }));
    }
    // A recording that starts in mid-stream has packets that nothing can be decoded from.
    if early < spans.len() {
        spans.drain(..early);
    }
    spans
}
