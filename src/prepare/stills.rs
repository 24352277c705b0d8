//! Decodes the pictures on a project's channels, and puts them on the GPU.

use std::sync::Arc;

use super::Scene;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::media::{self, Sample, Texture};
use crate::plan::Resource;
use crate::project::{Channel, Input, Still};
use crate::render::{Gpu, GpuTexture};

/// Takes it from `previous` if that has the same.
pub fn upload(gpu: &Gpu, channel: &Channel, previous: Option<&Scene>) -> Result<Arc<GpuTexture>> {
    if let Some((scene, Resource::Still(id))) = previous.and_then(|scene| Some((scene, scene.media.find(channel)?))) {
        return Ok(Arc::clone(&scene.exact.stills[id.0]));
    }
    let upload = |texture: Texture| {
        require_filtering(gpu, channel, texture.texels.format().sample == Sample::F32)?;
        GpuTexture::upload(gpu, &texture, channel.sampling.mipmap.is_some())
    };
    texture_of(channel)
        .and_then(upload)
        .map(Arc::new)
        .map_err(|error| error.or_at(channel.location.clone()))
}

pub fn texture_of(channel: &Channel) -> Result<Texture> {
    match &channel.input {
        Input::Still(still) => load(still),
        Input::Footage(cue) => cue.footage.take_texture().map(|mut texture| {
            texture.flip();
            texture
        }),
        _ => unreachable!("only stills are listed as stills"),
    }
}

pub fn load(still: &Still) -> Result<Texture> {
    let stock = still.media.stock();
    let paths: Vec<_> = still.media.files.iter().map(|(path, _)| path.as_path()).collect();
    let mut texture = match stock.filter(|_| paths.is_empty()) {
        Some(stock) => media::stock::stand_in(stock)?,
        None => media::decode(
            &paths,
            still.shape,
            still.media.color_space,
            stock.is_some_and(|stock| stock.gray),
        )?,
    };
    if still.media.color_space == media::ColorSpace::Linear {
        texture.decode_srgb();
    }
    if still.flip {
        texture.flip();
    }
    if still.media.premultiplies {
        texture.premultiply();
    }
    Ok(texture)
}

pub fn require_filtering(gpu: &Gpu, channel: &Channel, is_float: bool) -> Result<()> {
    if is_float && channel.sampling.filters() && !gpu.has(wgpu::Features::FLOAT32_FILTERABLE) {
        let message = "this GPU cannot filter 32-bit float textures; give the channel the Nearest filters";
        return Err(Error::of(ErrorKind::Gpu, message).or_at(channel.location.clone()));
    }
    Ok(())
}
