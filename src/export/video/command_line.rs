//! Builds pieces of ffmpeg's command line, and runs ffmpeg from one file to another.

use std::ffi::OsString;
use std::path::Path;

use super::destination::Destination;
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::media::ffmpeg;

/// Splits `options` at each space into separate arguments.
pub fn split_words(options: &str) -> Vec<OsString> {
    options.split(' ').map(OsString::from).collect()
}

/// Returns the arguments that add a file which halfshade wrote itself as an input.
pub fn own_file_as_input(path: &Path) -> Vec<OsString> {
    vec!["-i".into(), ffmpeg::file_url(path)]
}

/// Runs ffmpeg to its end, writing into `output`, and returns that output for the caller to rename.
pub fn run_ffmpeg(command_line: Vec<OsString>, output: Output) -> Result<Output> {
    run_ffmpeg_with_input(command_line, &[], output)
}

/// Does what [`run_ffmpeg`] does, with `stdin` as ffmpeg's standard input.
pub fn run_ffmpeg_with_input(command_line: Vec<OsString>, stdin: &[u8], output: Output) -> Result<Output> {
    let destination = Destination::for_output(&output);
    let mut ffmpeg = destination.start_ffmpeg(command_line)?;
    ffmpeg.write(stdin).map_err(|error| destination.describe(error))?;
    ffmpeg.finish().map_err(|error| destination.describe(error))?;
    Ok(output)
}
