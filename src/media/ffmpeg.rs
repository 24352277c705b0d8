//! Runs ffmpeg, and reads what it writes to a pipe.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::bitmap::Bitmap;
use super::{PixelFormat, Sample, Shape, Texels, Texture, YuvMatrix};

/// How long ffmpeg may go without an answer. A seek may have minutes of video to decode.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const NO_ANSWER: &str = "ffmpeg has stopped answering";
pub const MISSING: &str = "ffmpeg is needed and was not found; install it (apt install ffmpeg, brew install ffmpeg or \
    winget install ffmpeg) and put it on the PATH";
/// The cause when a file lacks the stream that a command maps.
pub const NO_STREAM: &str = "it has no picture in it";
const ENDED_EARLY: &str = "ffmpeg ended early";
/// The first complaint names the cause. A damaged file can bring any number more.
const LOG_BYTES: u64 = 1 << 20;
/// ffmpeg goes by a file's contents, and some formats are lists of other files or URLs. None of these is.
pub const CONTAINERS: &str = "mov,matroska,ogg,avi,gif,apng,mpeg,mpegts,mpegvideo,flv,asf,mxf,dv,nut,ivf,yuv4mpegpipe,\
    image2,png_pipe,jpeg_pipe,webp_pipe,mp3,aac,wav,w64,flac,aiff,caf,au,ac3,eac3,dts,amr,ape,wv";

pub fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+error"])
        .stdin(Stdio::null());
    // Ctrl+C is for us to answer. ffmpeg ends when its pipe closes.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    }
    command
}

/// What it prints for an option such as `-version`. None if it does not run.
pub fn ask(option: &str) -> Option<String> {
    let output = command().arg(option).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Lets a pipe hold more, so that a frame does not take hundreds of turns between two processes.
#[cfg(target_os = "linux")]
pub fn widen(pipe: &impl std::os::fd::AsRawFd) {
    // SAFETY: the call takes only numbers. On what is no pipe, or past the system's limit, it fails and changes nothing.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20) };
}

#[cfg(not(target_os = "linux"))]
pub fn widen<T>(_: &T) {}

/// A command that reads this file, if it is in one of `formats`, and nothing else. `options` are the input's.
pub fn reading(path: &Path, formats: &str, options: &[&str]) -> Command {
    // With a protocol in front, no name can be taken for an option or for another protocol.
    let mut url = OsString::from("file:");
    url.push(path);
    let mut command = command();
    command
        .args(["-protocol_whitelist", "file", "-format_whitelist", formats])
        .args(options)
        .arg("-i")
        .arg(url);
    command
}

/// Runs a command that has no output yet, and returns all that ffmpeg tells of its work.
pub fn log(command: &mut Command) -> Result<String, String> {
    let (mut process, _, errors) = Process::spawn(command.args(["-f", "null", "-", "-loglevel", "level+info"]))?;
    let (sender, logs) = mpsc::channel();
    thread::spawn(move || sender.send(read_log(errors)));
    let log = logs.recv_timeout(PATIENCE).map_err(|_| NO_ANSWER)?;
    if process.succeeds() {
        Ok(log)
    } else {
        Err(first_complaint(&log))
    }
}

/// An ffmpeg whose output is read at the caller's own pace.
pub struct Piped {
    pub output: ChildStdout,
    pub ending: Ending,
}

/// Tells how a piped ffmpeg ends, and kills it when dropped.
pub struct Ending {
    process: Process,
    log: JoinHandle<String>,
}

impl Piped {
    pub fn start(command: &mut Command) -> Result<Self, String> {
        let (process, output, errors) = Process::spawn(command)?;
        Ok(Self {
            output,
            ending: Ending {
                process,
                log: thread::spawn(move || read_log(errors)),
            },
        })
    }
}

impl Ending {
    /// Call it once the output is read to its end or dropped.
    pub fn wait(mut self) -> Result<(), String> {
        if self.process.succeeds() {
            Ok(())
        } else {
            Err(first_complaint(&self.log.join().unwrap_or_default()))
        }
    }
}

/// A running ffmpeg, which is killed when this is dropped.
pub struct Process(Child);

impl Process {
    fn spawn(command: &mut Command) -> Result<(Self, ChildStdout, ChildStderr), String> {
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = Self(spawned.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => MISSING.to_owned(),
            _ => format!("ffmpeg does not start: {cause}"),
        })?);
        let (output, errors) = process.0.stdout.take().zip(process.0.stderr.take()).ok_or(NO_ANSWER)?;
        widen(&output);
        Ok((process, output, errors))
    }

    fn succeeds(&mut self) -> bool {
        self.0.wait().is_ok_and(|status| status.success())
    }

    /// Hands `deliver` each item that `read` finds in the output, on another thread, for as long as it returns true.
    /// The last thing delivered is an error: why there is no more.
    pub fn start<T>(
        command: &mut Command,
        read: impl Fn(&mut BufReader<ChildStdout>) -> io::Result<T> + Send + 'static,
        mut deliver: impl FnMut(Result<T, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let Piped {
            output,
            ending: Ending { process, log },
        } = Piped::start(command)?;
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            let fault = loop {
                match read(&mut output).map(|item| deliver(Ok(item))) {
                    Ok(true) => {}
                    Ok(false) => return,
                    Err(fault) => break fault,
                }
            };
            deliver(Err(match fault.kind() {
                ErrorKind::UnexpectedEof => first_complaint(&log.join().unwrap_or_default()),
                _ => fault.to_string(),
            }));
        });
        Ok(process)
    }

    /// Like `start`, for the frames of a command that has its input and filters. They are RGBA, of 8 bits or 16.
    pub fn pictures(
        command: &mut Command,
        sample: Sample,
        deliver: impl FnMut(Result<Texture, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let pixels = if sample == Sample::U8 { "rgba" } else { "rgba64be" };
        // PAM is raw pixels after a header with their size.
        command.args(["-pix_fmt", pixels, "-c:v", "pam", "-f", "image2pipe", "pipe:1"]);
        Self::start(command, move |output| picture(output, sample), deliver)
    }

    /// The same for 4:2:0 video of that size, which is not converted.
    pub fn planes(
        command: &mut Command,
        [width, height]: [u32; 2],
        matrix: YuvMatrix,
        deliver: impl FnMut(Result<Texture, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let bytes = width as usize * height as usize * 3 / 2;
        let read = move |output: &mut BufReader<ChildStdout>| {
            let mut planes = vec![0; bytes.next_multiple_of(4)];
            output.read_exact(&mut planes[..bytes])?;
            Ok(Texture {
                shape: Shape::Flat,
                size: [width, height, 1],
                texels: Texels::Yuv420 { planes, matrix },
            })
        };
        // Without `-avioflags`, ffmpeg would write a frame in pieces of 32 KiB.
        let output = [
            "-pix_fmt",
            "yuv420p",
            "-f",
            "rawvideo",
            "-avioflags",
            "direct",
            "pipe:1",
        ];
        Self::start(command.args(output), read, deliver)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads to the end, so that ffmpeg never waits to be heard, and keeps the start.
fn read_log(mut errors: impl Read) -> String {
    let mut start = Vec::new();
    let _ = errors.by_ref().take(LOG_BYTES).read_to_end(&mut start);
    let _ = io::copy(&mut errors, &mut io::sink());
    String::from_utf8_lossy(&start).into_owned()
}

/// The first line like "[mov @ 0x55d0c8] [error] moov atom not found".
pub fn first_complaint(log: &str) -> String {
    let mut complaints = log
        .lines()
        .filter_map(|line| line.split_once("[error] ").or(line.split_once("[fatal] ")));
    match complaints.next().map(|(_, complaint)| complaint.trim()) {
        None => ENDED_EARLY.into(),
        Some(line) if line.contains("not on whitelist") => {
            "it is not in a known container; playlists are not followed".into()
        }
        Some(line) if line.contains("matches no streams") => NO_STREAM.into(),
        Some(line) => format!("ffmpeg says: {line}"),
    }
}

/// Fails at the end of the output.
pub fn line(output: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    if output.read_line(&mut line)? == 0 {
        Err(ErrorKind::UnexpectedEof.into())
    } else {
        Ok(line)
    }
}

fn picture(output: &mut impl BufRead, sample: Sample) -> io::Result<Texture> {
    let [mut width, mut height] = [0_u32; 2];
    loop {
        match line(output)?.split_whitespace().collect::<Vec<_>>()[..] {
            ["WIDTH", value] => width = value.parse().map_err(io::Error::other)?,
            ["HEIGHT", value] => height = value.parse().map_err(io::Error::other)?,
            ["ENDHDR"] => break,
            _ => {}
        }
    }
    let Bitmap { format, mut bytes, .. } =
        Bitmap::new([width, height], PixelFormat::rgba(sample)).map_err(io::Error::other)?;
    output.read_exact(&mut bytes)?;
    if sample == Sample::U16 {
        for pair in bytes.as_chunks_mut().0 {
            *pair = u16::from_be_bytes(*pair).to_ne_bytes();
        }
    }
    Ok(Texture {
        shape: Shape::Flat,
        size: [width, height, 1],
        texels: Texels::Packed { format, bytes },
    })
}
