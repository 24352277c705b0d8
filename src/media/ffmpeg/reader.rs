//! Reads what ffmpeg decodes from its stdout.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::thread;

use super::process::{Log, Process, describe_spawn_error, first_error_message};
use super::{OUTPUT_TIMEOUT, TIMEOUT_ERROR};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, SampleType, Texels, Texture, YuvMatrix};

/// Runs `command` to its end, and returns all that it wrote to stdout.
pub fn capture_output(command: &mut Command) -> Result<Vec<u8>, String> {
    let Piped { mut output, exit } = Piped::start(command)?;
    let mut bytes = Vec::new();
    output.read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
    exit.wait()?;
    Ok(bytes)
}

/// Runs `command` to its end and returns its log, even if it fails. ffmpeg lists capture devices nowhere else.
pub fn capture_log(command: &mut Command) -> Result<String, String> {
    let piped = Piped::start(command)?;
    let log = piped.exit.log.recv_timeout(OUTPUT_TIMEOUT).map_err(|_| TIMEOUT_ERROR)?;
    Ok(log.start)
}

/// An ffmpeg whose output the caller reads on its own thread.
pub struct Piped {
    pub output: ChildStdout,
    pub exit: ExitHandle,
}

/// Reports whether a [`Piped`] ffmpeg succeeded. Dropping this kills ffmpeg.
pub struct ExitHandle {
    process: Process,
    log: Receiver<Log>,
}

impl Piped {
    /// Starts `command` with its stdout connected to a pipe.
    pub fn start(command: &mut Command) -> Result<Self, String> {
        let spawned = Process::spawn(command.stdout(Stdio::piped())).map_err(|cause| describe_spawn_error(&cause))?;
        let output = spawned.stdout.expect("stdout was piped");
        let exit = ExitHandle {
            process: spawned.process,
            log: spawned.log,
        };
        Ok(Self { output, exit })
    }
}

impl ExitHandle {
    /// Waits for ffmpeg to exit. Call this only after its output has been read to the end or dropped.
    pub fn wait(self) -> Result<(), String> {
        match self.process.wait() {
            Ok(status) if status.success() => Ok(()),
            _ => Err(wait_for_first_error(&self.log)),
        }
    }
}

/// Waits until ffmpeg has closed its log, and returns a message for the first error in it.
fn wait_for_first_error(log: &Receiver<Log>) -> String {
    first_error_message(&log.recv().unwrap_or_default().start)
}

impl Process {
    /// Starts `command`, and a thread that parses its output with `read` and passes each item to `deliver`.
    ///
    /// The thread ends when `deliver` returns false. Otherwise, the last thing that it delivers is an error that says
    /// why there are no more items.
    pub fn start<T>(
        command: &mut Command,
        read: impl Fn(&mut BufReader<ChildStdout>) -> io::Result<T> + Send + 'static,
        mut deliver: impl FnMut(Result<T, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let Piped { output, exit } = Piped::start(command)?;
        let ExitHandle { process, log } = exit;
        let deliver_all = move || {
            let mut output = BufReader::new(output);
            let cause = loop {
                let item = match read(&mut output) {
                    Ok(item) => item,
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break wait_for_first_error(&log),
                    Err(error) => break error.to_string(),
                };
                if !deliver(Ok(item)) {
                    return;
                }
            };
            deliver(Err(cause));
        };
        thread::Builder::new()
            .name("ffmpeg output".into())
            .spawn(deliver_all)
            .map_err(|cause| describe_spawn_error(&cause))?;
        Ok(process)
    }

    /// Starts a `command` that has its input and filters, and delivers its frames as [`Process::start`] does. They are
    /// RGBA with 8 or 16 bits per channel.
    pub fn start_rgba_frames(
        command: &mut Command,
        sample_type: SampleType,
        deliver: impl FnMut(Result<Texture, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let pixel_format = if sample_type == SampleType::U8 {
            "rgba"
        } else {
            "rgba64be"
        };
        // A PAM image is raw pixels after a header that gives their size.
        command.args(["-pix_fmt", pixel_format, "-c:v", "pam", "-f", "image2pipe", "pipe:1"]);
        Self::start(command, move |output| read_pam(output, sample_type), deliver)
    }

    /// Starts a `command` that decodes YUV 4:2:0 video of the given size, and delivers its frames as
    /// [`Process::start`] does. They are not converted to RGB.
    pub fn start_yuv_frames(
        command: &mut Command,
        [width, height]: [u32; 2],
        matrix: YuvMatrix,
        deliver: impl FnMut(Result<Texture, String>) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let frame_bytes = width as usize * height as usize * 3 / 2;
        let read_frame = move |output: &mut BufReader<ChildStdout>| {
            let mut planes = vec![0; frame_bytes.next_multiple_of(4)];
            output.read_exact(&mut planes[..frame_bytes])?;
            Ok(Texture::flat([width, height], Texels::Yuv420 { planes, matrix }))
        };
        command.args(["-pix_fmt", "yuv420p", "-f", "rawvideo"]);
        // Without `-avioflags`, ffmpeg would write a frame in pieces of 32 KiB.
        command.args(["-avioflags", "direct", "pipe:1"]);
        Self::start(command, read_frame, deliver)
    }
}

/// Reads one line. At the end of the output, it fails with `UnexpectedEof`.
pub fn read_line(output: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    if output.read_line(&mut line)? == 0 {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(line)
}

/// Reads one RGBA image in the PAM format, whose channels are of type `sample_type`.
fn read_pam(output: &mut impl BufRead, sample_type: SampleType) -> io::Result<Texture> {
    let mut width = 0;
    let mut height = 0;
    loop {
        let header_line = read_line(output)?;
        let words: Vec<&str> = header_line.split_whitespace().collect();
        match words[..] {
            ["WIDTH", value] => width = value.parse().map_err(io::Error::other)?,
            ["HEIGHT", value] => height = value.parse().map_err(io::Error::other)?,
            ["ENDHDR"] => break,
            _ => {}
        }
    }
    let mut bitmap = Bitmap::new([width, height], PixelFormat::rgba(sample_type)).map_err(io::Error::other)?;
    output.read_exact(&mut bitmap.bytes)?;
    if sample_type == SampleType::U16 {
        let (samples, _) = bitmap.bytes.as_chunks_mut();
        for sample in samples {
            *sample = u16::from_be_bytes(*sample).to_ne_bytes();
        }
    }
    Ok(bitmap.into())
}
