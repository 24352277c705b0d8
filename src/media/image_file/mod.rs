//! Decodes pictures, cubemaps and animated images.

mod animation;
mod color;
mod common;
mod exif;
mod foreign;
mod heif;
mod jpeg;
mod metadata;
mod png;
mod tiff;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use image::ImageFormat;
use image::metadata::Orientation;
use moxcms::ColorProfile;

pub use self::animation::{Animation, AnimationReader, is_animation};
pub use self::exif::BLOCK_PREFIX as EXIF_PREFIX;
pub use self::jpeg::header_segments as jpeg_header_segments;
pub use self::metadata::{Density, EXIF_DATE_FORMAT, ImageMetadata};
pub use self::tiff::extra_page_count;
use super::bitmap::{Bitmap, reserve};
use super::{ColorSpace, PixelFormat, SampleType, Shape, TRUNCATED_ERROR, Texels, Texture, WEB_PAGE_ERROR, volume};
use crate::diagnostic::{Error, Result};
use crate::disk::extension;
use crate::disk::read;
use crate::limits;

/// A file's pixels, and what it says about them.
struct Stored {
    bitmap: Bitmap,
    /// The four channels are amounts of cyan, magenta, yellow and black ink.
    is_cmyk: bool,
    /// The colour space of the pixels. With `None`, it is sRGB.
    profile: Option<ColorProfile>,
    orientation: Orientation,
    exif: Option<Vec<u8>>,
}

impl Stored {
    /// Reads the metadata of the `file` that these pixels come from.
    fn metadata(&self, file: &[u8]) -> ImageMetadata {
        let is_transposed = matches!(
            self.orientation,
            Orientation::Rotate90 | Orientation::Rotate270 | Orientation::Rotate90FlipH | Orientation::Rotate270FlipH
        );
        ImageMetadata::read(file, self.exif.as_deref(), is_transposed)
    }

    /// Returns the pixels upright, and converted as `color_space` asks.
    fn into_bitmap(self, color_space: ColorSpace) -> Result<Bitmap, String> {
        let profile = match color_space {
            ColorSpace::Srgb => self.profile.as_ref(),
            ColorSpace::Raw | ColorSpace::Linear => None,
        };
        let mut bitmap = self.bitmap;
        color::convert(&mut bitmap, self.is_cmyk, profile)?;
        bitmap.upright(self.orientation)
    }
}

/// An upright image with the metadata of its file.
struct Decoded {
    bitmap: Bitmap,
    metadata: ImageMetadata,
}

pub struct Photo {
    pub texture: Texture,
    pub metadata: ImageMetadata,
}

enum Fault {
    /// No decoder of ours knows this kind of file, though ffmpeg may.
    Unsupported(String),
    CutShort,
    Refused(String),
}

impl Fault {
    fn cause(self) -> String {
        match self {
            Self::CutShort => TRUNCATED_ERROR.into(),
            Self::Unsupported(cause) | Self::Refused(cause) => cause,
        }
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

/// Decodes one file, or the six faces of a cubemap. With `gray`, only the red channel is kept.
pub fn decode_texture(paths: &[&Path], shape: Shape, color_space: ColorSpace, gray: bool) -> Result<Texture> {
    if shape == Shape::Volume {
        return volume::decode(&read(paths[0], limits::DATA_BYTES)?)
            .map_err(|cause| Error::file("decode", paths[0], cause));
    }
    let faces = paths
        .iter()
        .map(|path| picture(path, color_space).map(|decoded| decoded.bitmap))
        .collect::<Result<Vec<_>>>()?;
    let [width, height] = faces[0].size;
    for (face, path) in faces.iter().zip(paths) {
        if shape == Shape::Cube && face.size != [width, width] {
            let [w, h] = face.size;
            let cause = format!("it is {w}x{h}, but a cubemap's faces must be equal squares, here {width}x{width}");
            return Err(Error::file("use", path, cause));
        }
    }
    let size = [width, height, faces.len() as u32];
    let texels = if gray { red_channel(&faces) } else { join(faces) };
    Ok(Texture {
        shape,
        size,
        texels: texels.map_err(|cause| Error::file("decode", paths[0], cause))?,
    })
}

/// Decodes a photo to sRGB.
pub fn photo(path: &Path) -> Result<Photo> {
    let Decoded { bitmap, metadata } = picture(path, ColorSpace::Srgb)?;
    Ok(Photo {
        texture: bitmap.into(),
        metadata,
    })
}

fn picture(path: &Path, color_space: ColorSpace) -> Result<Decoded> {
    let bytes = read(path, limits::DATA_BYTES)?;
    let decode = move || {
        let stored = match read_stored(&bytes, &extension(path)) {
            Ok(stored) => stored,
            Err(Fault::Unsupported(cause)) => foreign::read(path, &bytes, &cause)?,
            Err(fault) => return Err(fault.cause()),
        };
        let metadata = stored.metadata(&bytes);
        drop(bytes);
        let bitmap = stored.into_bitmap(color_space)?;
        Ok(Decoded { bitmap, metadata })
    };
    catching_panics(decode).map_err(|cause| Error::file("decode", path, cause))
}

/// Runs `decode`, and turns a panic into an error. The decoders are not ours, and some headers that make no sense get
/// past their checks. A decoder that has panicked must not be used again.
fn catching_panics<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("it is damaged".into()))
}

/// Goes by the contents, since files are often misnamed. Only TGA has no signature.
fn read_stored(bytes: &[u8], extension: &str) -> Result<Stored, Fault> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => jpeg::read(bytes),
        Ok(ImageFormat::Png) => png::read(bytes),
        Ok(ImageFormat::Tiff) => tiff::read(bytes),
        Ok(format) => common::read(bytes, format),
        Err(_) if bytes.is_empty() => Err(Fault::Refused("it is empty".into())),
        Err(_) if bytes.trim_ascii_start().starts_with(b"<") && extension != "svg" => {
            Err(Fault::Refused(WEB_PAGE_ERROR.into()))
        }
        Err(_) if extension == "tga" => common::read(bytes, ImageFormat::Tga),
        Err(_) => Err(Fault::Unsupported(
            "it is not a picture of a kind that halfshade decodes itself".into(),
        )),
    }
}

/// Puts the faces one after another, in a format that holds them all.
fn join(mut faces: Vec<Bitmap>) -> Result<Texels, String> {
    let first = faces[0].format;
    if faces.len() == 1 {
        return Ok(Texels::Packed {
            format: first,
            bytes: faces.remove(0).bytes,
        });
    }
    let deepest = faces
        .iter()
        .map(|face| face.format.sample_type)
        .fold(first.sample_type, SampleType::max);
    let format = if faces.iter().all(|face| face.format == first) {
        first
    } else {
        PixelFormat::rgba(deepest)
    };
    let mut bytes = reserve(pixel_count(&faces) * format.bytes_per_pixel())?;
    for face in faces {
        if face.format == format {
            bytes.extend_from_slice(&face.bytes);
        } else {
            for row in face.bytes.chunks_exact(face.row_bytes()) {
                face.format.append_as_rgba(row, deepest, &mut bytes);
            }
        }
    }
    Ok(Texels::Packed { format, bytes })
}

fn red_channel(faces: &[Bitmap]) -> Result<Texels, String> {
    let (mut red, mut rgba) = (reserve(pixel_count(faces))?, Vec::new());
    for face in faces {
        for row in face.bytes.chunks_exact(face.row_bytes()) {
            rgba.clear();
            face.format.append_as_rgba(row, SampleType::U8, &mut rgba);
            red.extend(rgba.iter().step_by(4));
        }
    }
    Ok(Texels::Gray8(red))
}

fn pixel_count(faces: &[Bitmap]) -> usize {
    faces
        .iter()
        .map(|face| face.bytes.len() / face.format.bytes_per_pixel())
        .sum()
}
