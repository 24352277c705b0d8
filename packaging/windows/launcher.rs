//! `halfshade-window.exe`, which opens halfshade's window with no console. `scripts/package.py` compiles it with rustc.
//!
//! `halfshade.exe` is a console program, so that its commands work in a terminal. This launcher gives it a console that
//! has no window. Its child processes, such as the GLSL compiler and ffmpeg, inherit that console, so they open none.

#![windows_subsystem = "windows"]

use std::ffi::c_void;
use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitCode, ExitStatus, Stdio};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const MB_ICONERROR: u32 = 0x10;

#[link(name = "user32")]
unsafe extern "system" {
    fn MessageBoxW(owner: *mut c_void, text: *const u16, title: *const u16, style: u32) -> i32;
}

fn main() -> ExitCode {
    let message = match run_halfshade() {
        Ok(status) if status.success() => return ExitCode::SUCCESS,
        // With this status, halfshade has shown its error itself.
        Ok(status) if status.code() == Some(1) => return ExitCode::FAILURE,
        Ok(status) => format!("halfshade has crashed ({status}). Please report it."),
        Err(cause) => format!(
            "Cannot start halfshade.exe: {cause}\n\nExtract the whole archive, and keep both programs in one folder."
        ),
    };
    show_error(&message);
    ExitCode::FAILURE
}

/// Runs the `halfshade.exe` beside this program on this program's arguments, all of which it takes for files.
fn run_halfshade() -> io::Result<ExitStatus> {
    Command::new(std::env::current_exe()?.with_file_name("halfshade.exe"))
        .arg("--desktop")
        .args(std::env::args_os().skip(1))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .creation_flags(CREATE_NO_WINDOW)
        .status()
}

fn show_error(message: &str) {
    let to_wide = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<u16>>();
    let text = to_wide(message);
    let title = to_wide("halfshade");
    // SAFETY: both strings end in NUL and outlive the call, and a message box needs no owner.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR) };
}
