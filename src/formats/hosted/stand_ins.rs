//! The textures of viewers that read them as linear light, with the top row first.

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, options};
use crate::formats::{LoadContext, LoadOptions, site_media};
use crate::media::{ColorSpace, Shape, stock};
use crate::project::{ImageInput, Input, Media};
use crate::syntax::source::SourceSpan;

/// The user's copy, in a media folder, of a file that has one of these stems.
pub fn find(loading: &mut LoadContext, options: &LoadOptions, stems: &[&str]) -> Option<Input> {
    options
        .media_folders
        .iter()
        .for_each(|folder| _ = loading.files.depend_on(folder));
    let mut folders = options.media_folders.iter();
    let path = folders.find_map(|folder| stems.iter().find_map(|stem| site_media::with_stem(folder, stem)))?;
    Some(from_file(loading, path))
}

/// A file, or a `stock:NAME`. If that names nothing usable, the error is noted and the texture has no media.
pub fn from_file(loading: &mut LoadContext, path: PathBuf) -> Input {
    let media = site_media::flat_texture(loading, &path);
    still(
        loading
            .record_error(media)
            .unwrap_or_else(|| Media::from_files(Vec::new())),
    )
}

/// One of the stand-ins for Shadertoy's media.
pub fn from_stock(name: &str) -> Input {
    still(Media::from_site(
        Vec::new(),
        stock::by_name(name).map(|stock| stock.stem),
    ))
}

fn still(media: Media) -> Input {
    Input::Image(ImageInput {
        shape: Shape::Flat,
        media: Media {
            color_space: ColorSpace::Linear,
            ..media
        },
        flip: false,
    })
}

pub fn warn(loading: &mut LoadContext, stem: &str, place: SourceSpan) {
    let warning = Diagnostic::warning(format!("using a generated stand-in for the texture \"{stem}\""));
    let hint = format!(
        "for the original, save it as {stem} with any extension, in a folder that {} names",
        options::MEDIA
    );
    loading.files.warn(warning.hint(hint), place);
}
