//! Builds ffmpeg command lines that read only the file they are given.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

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

/// Returns an ffmpeg command whose only input is the file at `path`, with `options` for that input. The file must be in
/// one of the comma-separated `formats`.
pub fn command_with_input(path: &Path, formats: &str, options: &[&str]) -> Command {
    let mut command = command();
    command.args(input_arguments(path, formats, options));
    command
}

/// Returns the arguments that add one of the user's files as an input, with `options` for that input. ffmpeg rejects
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
