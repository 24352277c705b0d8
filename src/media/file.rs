//! Classifies media files by their extension, and opens them for reading.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use super::errors::WEB_PAGE_ERROR;
use crate::diagnostic::{Error, Result};
use crate::disk;

/// The extensions of image files, separated by spaces.
const IMAGE_EXTENSIONS: &str = "png apng jpg jpeg jpe jfif webp tif tiff bmp tga exr hdr qoi dds ico pbm pgm ppm pnm \
    pam pfm avif heic heif jxl jp2 j2k psd dpx pcx sgi";
/// How many bytes of a file's start are searched for the `<` that begins HTML.
const HTML_SNIFF_BYTES: u64 = 64;

/// What a media file contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    /// A 2D image.
    Texture,
    Cubemap,
    /// A 3D texture.
    Volume,
    Video,
    Audio,
}

/// Returns the kind of media that the extension of `path` indicates. An unknown extension counts as an image.
pub fn kind_from_extension(path: &Path) -> MediaKind {
    match disk::extension(path).as_str() {
        "bin" => MediaKind::Volume,
        "mp3" | "wav" | "ogg" | "oga" | "flac" | "m4a" | "m4b" | "aac" | "opus" | "weba" | "mka" | "aif" | "aiff"
        | "aifc" | "caf" | "au" | "w64" | "wma" | "mp2" | "ac3" | "eac3" | "dts" | "amr" | "ape" | "wv" => {
            MediaKind::Audio
        }
        "mp4" | "webm" | "mov" | "mkv" | "ogv" | "avi" | "m4v" | "gif" | "mpg" | "mpeg" | "m2v" | "vob" | "ts"
        | "mts" | "m2ts" | "wmv" | "asf" | "flv" | "f4v" | "3gp" | "3g2" | "mxf" | "dv" | "ivf" | "y4m" | "nut" => {
            MediaKind::Video
        }
        _ => MediaKind::Texture,
    }
}

/// Returns whether `path` has the extension of a known image or video format.
pub fn is_image_or_video(path: &Path) -> bool {
    let extension = disk::extension(path);
    kind_from_extension(path) == MediaKind::Video || IMAGE_EXTENSIONS.split(' ').any(|known| known == extension)
}

/// Opens an audio or video file, which may be too large to read into memory.
///
/// Rejects a pipe or a device, which might never end, and an HTML page that was saved under the name of a media file.
pub fn open_regular_file(path: &Path) -> Result<File> {
    let read_error = |cause: std::io::Error| Error::file("read", path, cause);
    if !path.metadata().map_err(read_error)?.is_file() {
        return Err(Error::file("read", path, "it is not a plain file"));
    }
    let mut file = File::open(path).map_err(read_error)?;

    let mut first_bytes = Vec::new();
    let mut start_of_file = file.by_ref().take(HTML_SNIFF_BYTES);
    start_of_file.read_to_end(&mut first_bytes).map_err(read_error)?;
    file.rewind().map_err(read_error)?;
    if first_bytes.trim_ascii_start().starts_with(b"<") {
        return Err(Error::file("decode", path, WEB_PAGE_ERROR));
    }
    Ok(file)
}
