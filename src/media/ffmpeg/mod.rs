//! Runs the user's ffmpeg. Every part of halfshade that needs ffmpeg goes through this module.
//!
//! [`command`] and [`reading`] build a command line, and `process.rs` starts it and collects its log. On top of that,
//! `reader.rs` reads what ffmpeg decodes from its stdout, and `writer.rs` feeds its stdin while it encodes a file.
//!
//! Facts about a file come only from output formats that are meant for programs, as in `tags.rs` and `tracks.rs`. The
//! log quotes a file's name and tags, which can imitate any line of it, so it serves only for error messages.

mod process;
mod reader;
mod tags;
mod tracks;
#[cfg(feature = "app")]
mod writer;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

pub use self::process::Process;
pub use self::reader::{Piped, line, log_of, output_of};
pub use self::tags::{Chapter, FileTags, Tags};
pub use self::tracks::{AudioTrack, AudioTracks};
#[cfg(feature = "app")]
pub use self::writer::{FileWriter, OnInterrupt, WriteError};

/// How long to wait for output from ffmpeg. After a seek, it may have minutes of video to decode first.
pub const OUTPUT_TIMEOUT: Duration = Duration::from_secs(120);
/// The error when ffmpeg gives no output within [`PATIENCE`].
pub const NO_ANSWER: &str = "ffmpeg has stopped answering";
/// The error when ffmpeg is not installed.
pub const MISSING: &str = "ffmpeg is needed and was not found; install it (apt install ffmpeg, brew install ffmpeg or \
    winget install ffmpeg) and put it on the PATH";
/// The error when a file lacks the stream that a command maps.
pub const NO_STREAM: &str = "it has no picture in it";
/// The error when a file is in none of the formats that a command allows.
pub const UNKNOWN_CONTAINER: &str = "it is not in a known container; playlists are not followed";
/// The error when ffmpeg ends too soon and logs no reason.
const ENDED_EARLY: &str = "ffmpeg ended early";
/// The input formats that ffmpeg may use for video and audio. ffmpeg detects a format from a file's contents, and some
/// formats are playlists that make it open other files or URLs. None of these is. `image2` is left out too,
/// because it reads a name such as `a%d.gif` as a pattern.
pub const CONTAINERS: &str = "mov,matroska,ogg,avi,gif,apng,mpeg,mpegts,mpegvideo,flv,asf,mxf,dv,nut,ivf,yuv4mpegpipe,\
    png_pipe,jpeg_pipe,webp_pipe,mp3,aac,wav,w64,flac,aiff,caf,au,ac3,eac3,dts,amr,ape,wv";

/// Returns an ffmpeg command with no input or output yet, which logs only errors.
pub fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+error"])
        .stdin(Stdio::null());
    // In a process group of its own, ffmpeg does not receive the terminal's Ctrl+C, so halfshade decides how it ends.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    }
    command
}

/// Returns a command whose only input is the file at `path`. See [`input_arguments`].
pub fn command_with_input(path: &Path, formats: &str, options: &[&str]) -> Command {
    let mut command = command();
    command.args(input_arguments(path, formats, options));
    command
}

/// Returns the arguments that add one of the user's files as an input, with `options` for that input. ffmpeg refuses
/// the file unless it is in one of the comma-separated `formats`, and opens no URL for it.
pub fn input_arguments(path: &Path, formats: &str, options: &[&str]) -> Vec<OsString> {
    let restrictions = ["-protocol_whitelist", "file", "-format_whitelist", formats];
    let mut arguments: Vec<OsString> = restrictions.iter().chain(options).map(OsString::from).collect();
    arguments.push("-i".into());
    arguments.push(file_url(path));
    arguments
}

/// Returns `path` with `file:` in front, so that ffmpeg cannot take it for an option or for another protocol.
pub fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// Returns what ffmpeg prints for an option such as `-version`, or `None` if ffmpeg does not run.
pub fn query_info(option: &str) -> Option<String> {
    let output = output_of(command().arg(option)).ok()?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// Enlarges a pipe's buffer, so that passing one frame does not take hundreds of switches between two processes.
#[cfg(target_os = "linux")]
pub fn enlarge_pipe(pipe: &impl std::os::fd::AsRawFd) {
    // SAFETY: the call takes only integers. If the descriptor is not a pipe, or the size is above the system's limit,
    // it fails and changes nothing.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20) };
}

/// Does nothing, because only Linux can enlarge the buffer of an existing pipe.
#[cfg(not(target_os = "linux"))]
pub fn widen<T>(_: &T) {}
