//! The messages for the ways in which ffmpeg can fail. Callers compare an error with these to find its cause.

use std::time::Duration;

/// How long to wait for output from ffmpeg. After a seek, it may have minutes of video to decode first.
pub const OUTPUT_TIMEOUT: Duration = Duration::from_secs(120);
/// The error when ffmpeg gives no output within [`OUTPUT_TIMEOUT`].
pub const TIMEOUT_ERROR: &str = "ffmpeg has stopped responding";
/// The error when ffmpeg is not installed.
pub const NOT_INSTALLED_ERROR: &str = "ffmpeg is needed and was not found; install it (apt install ffmpeg, \
    brew install ffmpeg or winget install ffmpeg) and put it on the PATH";
/// The error when a file lacks the stream that a command maps.
pub const NO_STREAM_ERROR: &str = "it has no video stream";
/// The error when a file is in none of the formats that a command allows.
pub const UNKNOWN_CONTAINER_ERROR: &str = "it is not in a known container; playlists are not followed";
/// The error when ffmpeg ends too soon and logs no reason.
pub const ENDED_EARLY_ERROR: &str = "ffmpeg ended early";
