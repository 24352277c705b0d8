//! Finds the textures of hosted shaders: the user's `--texture` files, copies in the media folders, and placeholders.
//!
//! Bonzomatic and compute.toys read their textures in linear colour, with the top row first. The functions here that
//! have `linear` in their names return inputs that are decoded in that way.

use std::path::Path;

use crate::diagnostic::{Diagnostic, options};
use crate::formats::plain::media_input;
use crate::formats::{LoadContext, LoadOptions, site_media};
use crate::media::stock::{self, MediaKind};
use crate::media::{ColorSpace, Shape};
use crate::project::{ImageInput, Input, Media};
use crate::syntax::source::SourceSpan;

/// The inputs that the user gave with `--texture`, each list in the order of the options.
#[derive(Default)]
pub struct TextureOptions {
    pub audio: Vec<Input>,
    /// The images and the videos.
    pub images: Vec<Input>,
}

/// Converts the `--texture` options into inputs. An option that cannot be used is recorded as an error, and is skipped.
pub fn load_texture_options(loading: &mut LoadContext, options: &LoadOptions) -> TextureOptions {
    let mut textures = TextureOptions::default();
    for path in &options.textures {
        let kind = match site_media::media_kind(path) {
            MediaKind::Volume => MediaKind::Texture,
            other => other,
        };
        let media = site_media::flat_texture(loading, path);
        let Some(media) = loading.record_error(media) else {
            continue;
        };
        match media_input(kind, media, None) {
            audio @ Input::Audio(_) => textures.audio.push(audio),
            image => textures.images.push(image),
        }
    }
    textures
}

/// Searches the media folders for an image whose file name is one of `stems` with any extension. Returns the first one
/// found, as a texture in linear colour.
pub fn find_linear_texture(loading: &mut LoadContext, options: &LoadOptions, stems: &[&str]) -> Option<Input> {
    for folder in &options.media_folders {
        loading.files.depend_on(folder);
    }
    for folder in &options.media_folders {
        if let Some(path) = stems
            .iter()
            .find_map(|stem| site_media::find_file_with_stem(folder, stem))
        {
            return Some(linear_texture_from_path(loading, &path));
        }
    }
    None
}

/// Returns a texture in linear colour for `path`, which is a file or a `stock:NAME`. If `path` cannot be used, the
/// error is recorded and the texture has no media.
pub fn linear_texture_from_path(loading: &mut LoadContext, path: &Path) -> Input {
    let media = site_media::flat_texture(loading, path);
    let media = loading.record_error(media);
    linear_texture(media.unwrap_or_else(|| Media::from_files(Vec::new())))
}

/// Returns the generated placeholder for the Shadertoy texture called `stock_name`, as a texture in linear colour.
pub fn linear_placeholder(stock_name: &str) -> Input {
    let stem = stock::by_name(stock_name).map(|stock| stock.stem);
    linear_texture(Media::from_shadertoy(Vec::new(), stem))
}

/// Returns a 2D texture input that decodes `media` to linear colour, and does not flip it.
fn linear_texture(media: Media) -> Input {
    Input::Image(ImageInput {
        shape: Shape::Flat,
        media: Media {
            color_space: ColorSpace::Linear,
            ..media
        },
        flip: false,
    })
}

/// Warns at `span` that a placeholder replaces the texture with the file name `stem`, and explains where to save the
/// original.
pub fn warn_about_placeholder(loading: &mut LoadContext, stem: &str, span: SourceSpan) {
    let warning = Diagnostic::warning(format!("using a generated placeholder for the texture \"{stem}\""));
    let hint = format!(
        "for the original, save it as {stem} with any extension, in a folder that {} names",
        options::MEDIA
    );
    loading.files.warn(warning.hint(hint), span);
}
