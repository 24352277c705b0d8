//! Chooses the built-in decoder for an image file.

use image::ImageFormat;

use super::error::DecodeError;
use super::stored_image::StoredImage;
use super::{generic, jpeg, png, tiff};
use crate::media::errors::WEB_PAGE_ERROR;

/// Decodes the contents of an image `file` with the built-in decoder for its format.
///
/// The format is detected from the contents, because files are often misnamed. The `extension` is needed only for TGA,
/// which has no signature, and to tell SVG from HTML.
pub fn decode_with_builtin_decoder(file: &[u8], extension: &str) -> Result<StoredImage, DecodeError> {
    match image::guess_format(file) {
        Ok(ImageFormat::Jpeg) => jpeg::decode(file),
        Ok(ImageFormat::Png) => png::decode(file),
        Ok(ImageFormat::Tiff) => tiff::decode(file),
        Ok(format) => generic::decode(file, format),
        Err(_) if file.is_empty() => Err(DecodeError::Rejected("it is empty".into())),
        Err(_) if file.trim_ascii_start().starts_with(b"<") && extension != "svg" => {
            Err(DecodeError::Rejected(WEB_PAGE_ERROR.into()))
        }
        Err(_) if extension == "tga" => generic::decode(file, ImageFormat::Tga),
        Err(_) => Err(DecodeError::Unsupported(
            "it is not in an image format that halfshade decodes itself".into(),
        )),
    }
}
