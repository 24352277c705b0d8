//! The interface that the APNG and the WebP decoder share.

use std::io::Cursor;
use std::sync::Arc;

use crate::media::bitmap::Bitmap;

/// The contents of a file, which all of its decoders share.
pub type SharedFile = Cursor<Arc<[u8]>>;

/// Decodes the frames of an animation once, from first to last.
pub trait FrameDecoder: Send {
    /// Returns the whole canvas after the next frame has been drawn on it.
    fn next_frame(&mut self) -> Result<Bitmap, String>;
}

/// Returns the message that reports a decoder's `error` as a damaged file.
pub fn damaged_file_error(error: impl std::fmt::Display) -> String {
    format!("it is damaged: {error}")
}
