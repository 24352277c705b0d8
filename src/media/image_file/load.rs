//! Reads image files from disk, and turns them into textures.

use std::path::Path;

use super::decoders::decode_with_builtin_decoder;
use super::error::{DecodeError, catch_decoder_panic};
use super::{ImageMetadata, ffmpeg_fallback};
use crate::diagnostic::{Error, Result};
use crate::media::bitmap::{Bitmap, try_allocate};
use crate::media::{ColorSpace, PixelFormat, SampleType, Shape, Texels, Texture, volume};
use crate::{disk, limits};

/// An upright sRGB image, with the metadata of its file.
pub struct Photo {
    pub texture: Texture,
    pub metadata: ImageMetadata,
}

/// An upright image in the requested colour space, with the metadata of its file.
struct DecodedImage {
    bitmap: Bitmap,
    metadata: ImageMetadata,
}

/// Decodes a texture of the given `shape` from one file, or from six files for the faces of a cubemap. If `is_gray` is
/// set, only the red channel of an image is kept.
pub fn decode_texture(paths: &[&Path], shape: Shape, color_space: ColorSpace, is_gray: bool) -> Result<Texture> {
    let decode_error = |cause| Error::file("decode", paths[0], cause);
    if shape == Shape::Volume {
        let file = disk::read(paths[0], limits::DATA_BYTES)?;
        return volume::decode(&file).map_err(decode_error);
    }

    let mut faces = Vec::new();
    for path in paths {
        faces.push(decode_image(path, color_space)?.bitmap);
    }
    if shape == Shape::Cube {
        check_cube_faces(&faces, paths)?;
    }

    let [width, height] = faces[0].size;
    let size = [width, height, faces.len() as u32];
    let texels = if is_gray {
        extract_red_channel(&faces)
    } else {
        concatenate_faces(faces)
    };
    Ok(Texture {
        shape,
        size,
        texels: texels.map_err(decode_error)?,
    })
}

/// Decodes the image at `path` to upright sRGB pixels, and reads its metadata.
pub fn decode_photo(path: &Path) -> Result<Photo> {
    let DecodedImage { bitmap, metadata } = decode_image(path, ColorSpace::Srgb)?;
    Ok(Photo {
        texture: bitmap.into(),
        metadata,
    })
}

/// Decodes the image at `path`, rotates it upright and converts it to `color_space`. A format that no built-in decoder
/// supports is passed to ffmpeg.
fn decode_image(path: &Path, color_space: ColorSpace) -> Result<DecodedImage> {
    let file = disk::read(path, limits::DATA_BYTES)?;
    let decode = move || {
        let stored = match decode_with_builtin_decoder(&file, &disk::extension(path)) {
            Ok(stored) => stored,
            Err(DecodeError::Unsupported(reason)) => ffmpeg_fallback::decode(path, &file, &reason)?,
            Err(error) => return Err(error.into_message()),
        };
        let metadata = ImageMetadata::read(&file, stored.exif.as_deref(), stored.is_transposed());
        // The conversion may need memory for a second copy of the pixels.
        drop(file);
        let bitmap = stored.into_bitmap(color_space)?;
        Ok(DecodedImage { bitmap, metadata })
    };
    catch_decoder_panic(decode).map_err(|cause| Error::file("decode", path, cause))
}

/// Fails unless all `faces` of a cubemap are squares as wide as the first. `paths` names their files, for the error.
fn check_cube_faces(faces: &[Bitmap], paths: &[&Path]) -> Result<()> {
    let side = faces[0].size[0];
    for (face, path) in faces.iter().zip(paths) {
        if face.size != [side, side] {
            let [width, height] = face.size;
            let cause =
                format!("it is {width}x{height}, but a cubemap's faces must be equal squares, here {side}x{side}");
            return Err(Error::file("use", path, cause));
        }
    }
    Ok(())
}

/// Concatenates the pixels of `faces` into one buffer. If their pixel formats differ, all are converted to RGBA with
/// the deepest sample type among them.
fn concatenate_faces(mut faces: Vec<Bitmap>) -> Result<Texels, String> {
    let first_format = faces[0].format;
    if faces.len() == 1 {
        return Ok(Texels::Packed {
            format: first_format,
            bytes: faces.remove(0).bytes,
        });
    }
    let format = if faces.iter().all(|face| face.format == first_format) {
        first_format
    } else {
        let sample_types = faces.iter().map(|face| face.format.sample_type);
        PixelFormat::rgba(sample_types.fold(first_format.sample_type, SampleType::max))
    };

    let mut bytes = try_allocate(total_pixel_count(&faces) * format.bytes_per_pixel())?;
    for face in faces {
        if face.format == format {
            bytes.extend_from_slice(&face.bytes);
        } else {
            for row in face.bytes.chunks_exact(face.bytes_per_row()) {
                face.format.append_as_rgba(row, format.sample_type, &mut bytes);
            }
        }
    }
    Ok(Texels::Packed { format, bytes })
}

/// Returns the red channel of all `faces`, one face after another, with 8 bits for each pixel.
fn extract_red_channel(faces: &[Bitmap]) -> Result<Texels, String> {
    let mut red = try_allocate(total_pixel_count(faces))?;
    let mut rgba_row = Vec::new();
    for face in faces {
        for row in face.bytes.chunks_exact(face.bytes_per_row()) {
            rgba_row.clear();
            face.format.append_as_rgba(row, SampleType::U8, &mut rgba_row);
            red.extend(rgba_row.iter().step_by(4));
        }
    }
    Ok(Texels::Gray8(red))
}

fn total_pixel_count(faces: &[Bitmap]) -> usize {
    faces.iter().map(Bitmap::pixel_count).sum()
}
