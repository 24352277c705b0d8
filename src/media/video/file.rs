//! A video file: its size and timing, and its frames from any point on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::Timing;
use super::ffmpeg::{self, NO_ANSWER, PATIENCE, Process};
use crate::diagnostic::{Error, Result};
use crate::media::{Texture, open_plain_file};

/// ffmpeg goes by a file's contents, and some formats are lists of other files or URLs. None of these is.
const CONTAINERS: &str = "mov,matroska,ogg,avi,gif,apng,mpeg,mpegts,flv,asf,mxf,nut,ivf,yuv4mpegpipe,image2,png_pipe,\
    jpeg_pipe,webp_pipe";
/// Some containers seek a little past the time that is asked for.
const SEEK_MARGIN: f64 = 0.5;
/// The flag of a packet that is only there for others to be decoded from.
const DISCARDED: u32 = 4;

pub struct VideoFile {
    path: PathBuf,
    pub size: [u32; 2],
    pub timing: Timing,
    /// The first frame's timestamp, in seconds.
    start: f64,
}

/// The frames that one run of ffmpeg decodes, a bounded number ahead.
pub struct Frames {
    queue: Receiver<Result<Texture, String>>,
    _process: Process,
}

impl VideoFile {
    /// Lists the file's frames, since headers often lack or misstate the length, and decodes the first.
    pub fn open(path: &Path) -> Result<Self> {
        open_plain_file(path)?;
        let probe = || {
            let (start, timing) = list_packets(path)?.timing().ok_or("it has no picture in it")?;
            let first = Frames::start(input(path, None).args(["-frames:v", "1"]), 1)?.next(PATIENCE)?;
            let [width, height, _] = first.ok_or(NO_ANSWER)?.size;
            Ok(Self { path: path.to_owned(), size: [width, height], timing, start })
        };
        probe().map_err(|cause: String| Error::file("decode", path, cause))
    }

    /// The frames from `index` on. The last one repeats without end.
    pub fn frames_from(&self, index: u64, ahead: usize) -> Result<Frames, String> {
        let (Self { size: [width, height], start, .. }, rate) = (self, self.timing.rate);
        let time = index as f64 / rate;
        let seek = (time > SEEK_MARGIN).then_some(start + time - SEEK_MARGIN);
        // `fps` picks frames by the file's own timestamps, so where the seek landed makes no difference.
        let filters = format!(
            "setpts=PTS-round({start}/TB),tpad=stop=-1:stop_mode=clone,fps={rate}:start_time={time:.6},setpts=N,\
            scale={width}:{height}"
        );
        Frames::start(input(&self.path, seek).args(["-vf", &filters, "-r", &rate.to_string()]), ahead)
    }

    pub fn error(&self, cause: String) -> Error {
        Error::file("decode", &self.path, cause)
    }
}

impl Frames {
    fn start(command: &mut Command, ahead: usize) -> Result<Self, String> {
        let (sender, queue) = mpsc::sync_channel(ahead);
        Ok(Self { queue, _process: Process::pictures(command, move |frame| sender.send(frame).is_ok())? })
    }

    /// None if it does not come within `patience`.
    pub fn next(&self, patience: Duration) -> Result<Option<Texture>, String> {
        match self.queue.recv_timeout(patience) {
            Ok(frame) => frame.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(NO_ANSWER.into()),
        }
    }
}

/// A command that reads the first video stream of this file, and nothing else.
fn input(path: &Path, seek: Option<f64>) -> Command {
    let mut command = ffmpeg::command();
    command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-copyts", "-reinit_filter", "0"]);
    if let Some(time) = seek {
        command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
    }
    // With a protocol in front, no name can be taken for an option or for another protocol.
    let mut url = OsString::from("file:");
    url.push(path);
    command.arg("-i").arg(url).args(["-map", "0:V:0"]);
    command
}

fn list_packets(path: &Path) -> Result<Packets, String> {
    let (sender, lines) = mpsc::sync_channel(256);
    let mut command = input(path, None);
    command.args(["-c", "copy", "-f", "framecrc", "pipe:1"]);
    let _process = Process::start(&mut command, ffmpeg::line, move |line| sender.send(line).is_ok())?;
    let mut packets = Packets::default();
    loop {
        match lines.recv_timeout(PATIENCE).map_err(|_| NO_ANSWER)? {
            Ok(line) => drop(packets.read(&line)),
            Err(cause) if packets.spans.is_empty() => return Err(cause),
            Err(_) => return Ok(packets),
        }
    }
}

#[derive(Default)]
struct Packets {
    /// The unit of time, in seconds.
    tick: f64,
    /// When each frame shows, and for how long.
    spans: Vec<(i64, i64)>,
}

impl Packets {
    /// Takes "#tb 0: 1/30000" or "stream, dts, pts, duration, size, checksum, F=0x4", and skips other lines.
    fn read(&mut self, line: &str) -> Option<()> {
        if let Some(fraction) = line.strip_prefix("#tb 0:") {
            let (above, below) = fraction.trim().split_once('/')?;
            self.tick = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
        }
        let fields: Vec<_> = line.split(',').map(str::trim).collect();
        let number = |field: usize| fields.get(field)?.parse().ok().filter(|&number| number != i64::MIN);
        let flags = fields.iter().find_map(|field| u32::from_str_radix(field.strip_prefix("F=0x")?, 16).ok());
        if flags.unwrap_or(0) & DISCARDED == 0 {
            self.spans.push((number(2).or(number(1))?, number(3)?));
        }
        Some(())
    }

    /// Also gives the first frame's timestamp.
    fn timing(mut self) -> Option<(f64, Timing)> {
        self.spans.sort_unstable();
        let seconds = |ticks: i64| ticks as f64 * self.tick;
        let (first, last) = (self.spans.first()?, self.spans.last()?);
        let times: Vec<_> = self.spans.iter().map(|span| seconds(span.0.saturating_sub(first.0))).collect();
        self.tick.is_normal().then(|| (seconds(first.0), Timing::fit(&times, seconds(last.1), self.tick)))
    }
}
