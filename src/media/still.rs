//! Decodes pictures and cubemaps. As on the site, the stored numbers are used as they are, with no colour conversion.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader};

use super::{Shape, Texels, Texture, WEB_PAGE, volume};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::project::files::read;

/// Decodes one file, or the six faces of a cubemap. With `gray`, only the red channel is kept.
pub fn decode(paths: &[&Path], shape: Shape, gray: bool) -> Result<Texture> {
    if shape == Shape::Volume {
        return volume::decode(&read(paths[0], limits::DATA_BYTES)?)
            .map_err(|cause| Error::file("decode", paths[0], cause));
    }
    let images = paths.iter().map(|path| picture(path)).collect::<Result<Vec<_>>>()?;
    let (width, height) = (images[0].width(), images[0].height());
    for (image, path) in images.iter().zip(paths).filter(|_| shape == Shape::Cube) {
        if (image.width(), image.height()) != (width, width) {
            let (w, h) = (image.width(), image.height());
            let cause = format!("it is {w}x{h}, but a cubemap's faces must be equal squares, here {width}x{width}");
            return Err(Error::file("use", path, cause));
        }
    }
    let size = [width, height, images.len() as u32];
    let is_deep = |image: &DynamicImage| image.color().bytes_per_pixel() > image.color().channel_count();
    let texels = if gray {
        Texels::Gray8(
            images.into_iter().flat_map(|image| image.into_rgba8().into_raw().into_iter().step_by(4)).collect(),
        )
    } else if images.iter().any(is_deep) {
        Texels::Rgba32F(images.into_iter().flat_map(|image| image.into_rgba32f().into_raw()).collect())
    } else {
        Texels::Rgba8(images.into_iter().flat_map(|image| image.into_rgba8().into_raw()).collect())
    };
    Ok(Texture { shape, size, texels })
}

fn picture(path: &Path) -> Result<DynamicImage> {
    let bytes = read(path, limits::DATA_BYTES)?;
    let fail = |cause: &dyn std::fmt::Display| Error::file("decode", path, cause);
    let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format().map_err(|cause| fail(&cause))?;
    if reader.format().is_none() {
        let is_html = bytes.trim_ascii_start().starts_with(b"<");
        return Err(fail(&if is_html { WEB_PAGE } else { "it is not a PNG, JPEG, WebP, HDR or EXR image" }));
    }
    let mut decoder = reader.into_decoder().map_err(|cause| fail(&cause))?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::IMAGE_SIDE || width.min(height) == 0 {
        return Err(fail(&format!(
            "it is {width}x{height}, and the image size limit is {} a side",
            limits::IMAGE_SIDE
        )));
    }
    // Cameras store a photo on its side and say so in a tag.
    let orientation = decoder.orientation().map_err(|cause| fail(&cause))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|cause| fail(&cause))?;
    image.apply_orientation(orientation);
    Ok(image)
}
