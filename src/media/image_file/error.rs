//! The ways in which decoding an image can fail.

use std::panic::{self, AssertUnwindSafe};

use crate::media::errors::TRUNCATED_ERROR;

/// Why a built-in decoder did not decode an image. The strings are messages for the user.
pub enum DecodeError {
    /// No built-in decoder supports this kind of file, but ffmpeg might.
    Unsupported(String),
    Truncated,
    /// The file is damaged or exceeds a limit, so ffmpeg is not tried.
    Rejected(String),
}

impl DecodeError {
    /// Returns the message for the user.
    pub fn into_message(self) -> String {
        match self {
            Self::Truncated => TRUNCATED_ERROR.into(),
            Self::Unsupported(message) | Self::Rejected(message) => message,
        }
    }
}

impl From<String> for DecodeError {
    fn from(message: String) -> Self {
        Self::Rejected(message)
    }
}

/// Runs `decode`, and turns a panic into an error, because some malformed headers get past the checks of third-party
/// decoders. A decoder that has panicked must not be used again.
pub fn catch_decoder_panic<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("it is damaged".into()))
}
