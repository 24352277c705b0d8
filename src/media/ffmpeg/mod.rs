//! Runs the user's ffmpeg. Every part of halfshade that needs ffmpeg goes through this module.
//!
//! `command_line.rs` builds a command, and `process.rs` starts it and collects its log. On top of that, `reader.rs`
//! reads what ffmpeg decodes from its stdout, and `writer.rs` feeds its stdin while it encodes a file.
//!
//! Facts about a file come only from output formats that are meant for programs, as in `packets.rs`, `tags.rs` and
//! `tracks.rs`. The log quotes a file's name and tags, which can imitate any line of it, so it serves only for error
//! messages.

mod command_line;
mod errors;
mod packets;
mod process;
mod reader;
mod tags;
mod tracks;
#[cfg(feature = "app")]
mod writer;

pub use self::command_line::{CONTAINERS, command, command_with_input, file_url, input_arguments};
pub use self::errors::{NO_STREAM_ERROR, NOT_INSTALLED_ERROR, OUTPUT_TIMEOUT, TIMEOUT_ERROR, UNKNOWN_CONTAINER_ERROR};
pub use self::packets::{Fraction, ListedStream, Packet, list_streams};
pub use self::process::{Process, enlarge_pipe};
pub use self::reader::{Piped, capture_log, capture_output};
pub use self::tags::{Chapter, FileTags, Tags};
pub use self::tracks::{AudioTrack, AudioTracks};
#[cfg(feature = "app")]
pub use self::writer::{FileWriter, OnInterrupt, WriteError};

/// Returns what ffmpeg prints for an option such as `-version`, or `None` if ffmpeg does not run.
pub fn query_info(option: &str) -> Option<String> {
    let output = capture_output(command().arg(option)).ok()?;
    Some(String::from_utf8_lossy(&output).into_owned())
}
