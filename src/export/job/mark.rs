//! Recognises the files that halfshade wrote, which are the only ones that a folder job replaces unasked.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::format::OutputFormat;
use crate::export::SOFTWARE_MARK;
use crate::export::video::{self, VideoFormat};

/// A GIF's mark is in front of its first frame, and so within this many bytes: a header, a palette and a few extensions.
const GIF_HEADER_BYTES: u64 = 1024;
const GIF_COMMENT_INTRODUCER: [u8; 2] = [0x21, 0xfe];

/// Returns whether `path` is a file of `format` that carries halfshade's mark.
pub fn has_mark(path: &Path, format: &OutputFormat) -> bool {
    // Opening a pipe could block for ever.
    if !path.is_file() {
        return false;
    }
    match format {
        OutputFormat::Image(format) | OutputFormat::Sequence { format, .. } => format.has_software_mark(path),
        OutputFormat::Video(VideoFormat::Gif) => gif_has_mark(path),
        OutputFormat::Video(VideoFormat::Ffmpeg(_)) => video::has_mark(path),
        OutputFormat::Wav | OutputFormat::Raw => false,
    }
}

/// Returns whether the GIF at `path` starts with a comment that holds the mark and nothing else.
fn gif_has_mark(path: &Path) -> bool {
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(GIF_HEADER_BYTES).read_to_end(&mut header));
    if read.is_err() {
        return false;
    }
    let length = [SOFTWARE_MARK.len() as u8];
    let comment = [&GIF_COMMENT_INTRODUCER[..], &length, SOFTWARE_MARK.as_bytes(), &[0]].concat();
    header.windows(comment.len()).any(|bytes| bytes == comment)
}
