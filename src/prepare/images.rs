//! Decodes the images on a project's channels, and uploads them to the GPU.

use std::sync::Arc;

use super::Scene;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::media::{self, SampleType, Texture};
use crate::plan::Resource;
use crate::project::{Channel, ImageInput, Input};
use crate::render::{Gpu, GpuTexture};

/// Returns the GPU texture for a channel's image. If the `previous` scene has the same image, its texture is reused.
pub fn upload(gpu: &Gpu, channel: &Channel, previous: Option<&Scene>) -> Result<Arc<GpuTexture>> {
    if let Some(scene) = previous
        && let Some(Resource::StaticImage(id)) = scene.media.find(channel)
    {
        return Ok(Arc::clone(&scene.exact.images[id.0]));
    }
    match decode_and_upload(gpu, channel) {
        Ok(texture) => Ok(Arc::new(texture)),
        Err(error) => Err(error.with_default_location(channel.location.clone())),
    }
}

fn decode_and_upload(gpu: &Gpu, channel: &Channel) -> Result<GpuTexture> {
    let texture = texture_of(channel)?;
    let is_float = texture.texels.format().sample_type == SampleType::F32;
    require_filtering(gpu, channel, is_float)?;
    let mipmapped = channel.sampling.mipmap.is_some();
    GpuTexture::upload(gpu, &texture, mipmapped)
}

/// Returns the texels of a channel's image, ready to upload. The channel must hold an image, or a filter's input photo.
pub fn texture_of(channel: &Channel) -> Result<Texture> {
    match &channel.input {
        Input::Image(image) => load(image),
        Input::Footage(cue) => {
            let mut texture = cue.image_texture()?;
            texture.flip();
            Ok(texture)
        }
        _ => unreachable!("only images are listed as images"),
    }
}

/// Decodes an image, and applies its colour space, vertical flip and premultiplication. One of Shadertoy's stock
/// textures whose file is missing gets a generated placeholder.
pub fn load(image: &ImageInput) -> Result<Texture> {
    let stock = image.media.stock();
    let paths: Vec<_> = image.media.files.iter().map(|(path, _)| path.as_path()).collect();
    let mut texture = match stock {
        Some(stock) if paths.is_empty() => media::stock::placeholder_texture(stock)?,
        _ => {
            let is_gray = stock.is_some_and(|stock| stock.is_gray);
            media::decode_texture(&paths, image.shape, image.media.color_space, is_gray)?
        }
    };
    if image.media.color_space == media::ColorSpace::Linear {
        texture.decode_srgb();
    }
    if image.flip {
        texture.flip();
    }
    if image.media.premultiplies {
        texture.premultiply();
    }
    Ok(texture)
}

/// Fails if the channel asks to filter a texture of 32-bit floats, and the GPU cannot.
pub fn require_filtering(gpu: &Gpu, channel: &Channel, is_float: bool) -> Result<()> {
    if is_float && channel.sampling.is_filtered() && !gpu.has(wgpu::Features::FLOAT32_FILTERABLE) {
        let message = "this GPU cannot filter 32-bit float textures; give the channel the Nearest filters";
        return Err(Error::with_kind(ErrorKind::Gpu, message).with_default_location(channel.location.clone()));
    }
    Ok(())
}
