//! Runs ffmpeg, and reads what it writes to a pipe.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::limits;
use crate::media::{Shape, Texels, Texture};

/// How long ffmpeg may go without an answer. A seek may have minutes of video to decode.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const NO_ANSWER: &str = "ffmpeg has stopped answering";
const MISSING: &str = "ffmpeg is needed and was not found; install it (apt install ffmpeg, brew install ffmpeg or \
    winget install ffmpeg) and put it on the PATH";
/// The first complaint names the cause. A damaged file can bring any number more.
const COMPLAINT_BYTES: u64 = 4096;

pub fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-hide_banner", "-loglevel", "error"]).stdin(Stdio::null());
    // Ctrl+C is for us to answer. ffmpeg ends when its pipe closes.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// A running ffmpeg, which is killed when this is dropped.
pub struct Process(Child);

impl Process {
    /// Hands `deliver` each item that `read` finds in the output, on another thread, for as long as it returns true.
    /// The last thing delivered is an error: why there is no more.
    pub fn start<T>(
        command: &mut Command,
        read: impl Fn(&mut BufReader<ChildStdout>) -> io::Result<T> + Send + 'static,
        mut deliver: impl FnMut(Result<T, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = Self(spawned.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => MISSING.to_owned(),
            _ => format!("ffmpeg does not start: {cause}"),
        })?);
        let (output, errors) = process.0.stdout.take().zip(process.0.stderr.take()).ok_or(NO_ANSWER)?;
        let complaint = thread::spawn(move || first_complaint(errors));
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
                ErrorKind::UnexpectedEof => complaint.join().ok().flatten().unwrap_or("ffmpeg ended early".into()),
                _ => fault.to_string(),
            }));
        });
        Ok(process)
    }

    /// Like `start`, for the frames of a command that has its input and filters.
    pub fn pictures(
        command: &mut Command,
        deliver: impl FnMut(Result<Texture, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        // PAM is raw pixels after a header with their size.
        Self::start(command.args(["-pix_fmt", "rgba", "-c:v", "pam", "-f", "image2pipe", "pipe:1"]), picture, deliver)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn first_complaint(mut errors: impl Read) -> Option<String> {
    let mut start = Vec::new();
    errors.by_ref().take(COMPLAINT_BYTES).read_to_end(&mut start).ok()?;
    io::copy(&mut errors, &mut io::sink()).ok()?;
    let text = String::from_utf8_lossy(&start);
    let line = text.lines().find(|line| !line.trim().is_empty())?;
    // Without the "[mov @ 0x55d0c8] " in front.
    let line = line.strip_prefix('[').and_then(|line| line.split_once("] ")).map_or(line, |(_, message)| message);
    Some(if line.contains("not on whitelist") {
        "it is not a video in a known container; playlists are not followed".into()
    } else if line.contains("matches no streams") {
        "it has no picture in it".into()
    } else {
        format!("ffmpeg says: {}", line.trim())
    })
}

/// Fails at the end of the output.
pub fn line(output: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    if output.read_line(&mut line)? == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(line) }
}

fn picture(output: &mut impl BufRead) -> io::Result<Texture> {
    let [mut width, mut height] = [0_u32; 2];
    loop {
        match line(output)?.split_whitespace().collect::<Vec<_>>()[..] {
            ["WIDTH", value] => width = value.parse().map_err(io::Error::other)?,
            ["HEIGHT", value] => height = value.parse().map_err(io::Error::other)?,
            ["ENDHDR"] => break,
            _ => {}
        }
    }
    let most = limits::IMAGE_SIDE;
    if width.min(height) == 0 || width.max(height) > most {
        return Err(io::Error::other(format!("it is {width}x{height}, and the image size limit is {most} a side")));
    }
    let mut bytes = vec![0; width as usize * height as usize * 4];
    output.read_exact(&mut bytes)?;
    Ok(Texture { shape: Shape::Flat, size: [width, height, 1], texels: Texels::Rgba8(bytes) })
}
