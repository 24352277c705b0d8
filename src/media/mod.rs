//! Decodes what channels read, and generates stand-ins for the site's stock media. Nothing here knows wgpu or shaders.

pub mod audio;
mod bitmap;
pub mod ffmpeg;
mod footage;
mod image_file;
mod packets;
mod pattern;
pub mod stock;
mod stream;
mod texture;
mod truncation;
pub mod video;
mod volume;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

pub use self::bitmap::{PixelFormat, SampleType};
pub use self::footage::{Cue, Footage};
pub use self::image_file::{
    Animation, Density, EXIF_DATE_FORMAT, EXIF_PREFIX, ImageMetadata, decode_texture, extra_page_count, is_animation,
    jpeg_header_segments,
};
pub use self::pattern::FramePattern;
use self::stock::MediaKind;
pub use self::stream::{Stream, StreamFormat, TextureReader};
pub use self::texture::{ColorSpace, Shape, Texels, Texture, YuvMatrix};
use crate::diagnostic::{Error, Result};

/// The cause to give for a download that turned out to be HTML.
pub const WEB_PAGE_ERROR: &str =
    "it is a web page, probably the site's refusal to serve a download tool; save the file from a browser";
const TRUNCATED_ERROR: &str = "it is cut short; download or copy it again";

/// What a file holds, going by its extension.
pub fn kind_from_extension(path: &Path) -> MediaKind {
    match crate::disk::extension(path).as_str() {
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

/// Whether its extension is that of a picture or a film.
pub fn is_image_or_video(path: &Path) -> bool {
    const PICTURES: &str = "png apng jpg jpeg jpe jfif webp tif tiff bmp tga exr hdr qoi dds ico pbm pgm ppm pnm pam \
        pfm avif heic heif jxl jp2 j2k psd dpx pcx sgi";
    let extension = crate::disk::extension(path);
    kind_from_extension(path) == MediaKind::Video || PICTURES.split(' ').any(|known| known == extension)
}

#[cfg(not(all(feature = "sound", feature = "stock")))]
fn lacks_feature(feature: &str, what: &str) -> Error {
    Error::of(
        crate::diagnostic::ErrorKind::Media,
        format!("{what} needs halfshade's Cargo feature `{feature}`"),
    )
}

/// Opens a file that is too large to read whole. It refuses a pipe or a device, which might never end, and a web page.
fn open_plain_file(path: &Path) -> Result<File> {
    let fail = |cause: std::io::Error| Error::file("read", path, cause);
    if !path.metadata().map_err(fail)?.is_file() {
        return Err(Error::file("read", path, "it is not a plain file"));
    }
    let (mut file, mut start) = (File::open(path).map_err(fail)?, Vec::new());
    file.by_ref()
        .take(64)
        .read_to_end(&mut start)
        .and_then(|_| file.rewind())
        .map_err(fail)?;
    if start.trim_ascii_start().starts_with(b"<") {
        Err(Error::file("decode", path, WEB_PAGE_ERROR))
    } else {
        Ok(file)
    }
}
