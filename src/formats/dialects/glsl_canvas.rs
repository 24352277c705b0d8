//! The dialect of glsl-canvas, and of the Book of Shaders editor that it grew from: texture files that are named in
//! comments, and the rules for how textures are sampled.

use std::path::Path;

use super::dialect::number_after;
use crate::formats::directives::{ChannelDirective, Quoted};
use crate::media::{self, stock::MediaKind};
use crate::project::{Filter, Sampling, Wrap};
use crate::syntax::files::Files;
use crate::syntax::source::{Origin, SourceSpan};

/// The prefix of the numbered samplers that glsl-canvas's VS Code extension fills from its settings.
pub const EDITOR_TEXTURE_PREFIX: &str = "u_texture_";
/// The prefix of the numbered samplers that glsl-canvas fills on a web page.
pub const PAGE_TEXTURE_PREFIX: &str = "u_texture";
/// The uniform array of the pointer's recent positions.
pub const TRAILS: &str = "u_trails";
/// The number of positions in [`TRAILS`].
pub const TRAIL_LENGTH: usize = 10;
pub const BUFFER_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);

// The values of OpenGL's wrap mode constants, as they are written in a query.
const GL_REPEAT: &str = "10497";
const GL_CLAMP_TO_EDGE: &str = "33071";
const GL_MIRRORED_REPEAT: &str = "33648";

/// Whether a uniform called `name` suggests that a shader was written for glsl-canvas.
pub fn is_distinctive_name(name: &str) -> bool {
    name == TRAILS
        || number_after(EDITOR_TEXTURE_PREFIX, name).is_some()
        || number_after(PAGE_TEXTURE_PREFIX, name).is_some()
}

/// Parses `word`, the first word of a sampler's comment, as a file name with an optional query, such as
/// `wall.png?filtering=nearest&repeat=true`. Returns the channel that it describes, or None if the file name does not
/// have the extension of an image or a video.
pub fn parse_file_comment(files: &Files, word: &str, span: SourceSpan) -> Option<ChannelDirective> {
    let (name, query) = word.split_once('?').unwrap_or((word, ""));
    let is_image = image::ImageFormat::from_path(name).is_ok();
    if !is_image && media::kind_from_extension(Path::new(name)) != MediaKind::Video {
        return None;
    }

    let mut channel = ChannelDirective::new(Quoted {
        text: name.into(),
        span,
    });
    channel.sampling = default_sampling(files, &channel.source, Wrap::Clamp);
    for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        apply_query_option(&mut channel, key, value);
    }
    Some(channel)
}

/// Applies one `key=value` option from the query of a texture's file name to `channel`. Unknown options are ignored.
fn apply_query_option(channel: &mut ChannelDirective, key: &str, value: &str) {
    let wrap = channel.sampling.wrap;
    match (key, value) {
        ("filtering", "nearest") => channel.sampling = Sampling::without_mipmaps(Filter::Nearest, wrap),
        ("filtering", "linear") => channel.sampling = Sampling::without_mipmaps(Filter::Linear, wrap),
        ("filtering", "mipmap") => channel.sampling = trilinear(wrap),
        // glsl-canvas treats any non-empty value as true, even "false".
        ("repeat", _) if !value.is_empty() => channel.sampling.wrap = Wrap::Repeat,
        ("UNPACK_FLIP_Y_WEBGL", _) => channel.flip = Some(!value.is_empty()),
        ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", GL_REPEAT) => channel.sampling.wrap = Wrap::Repeat,
        ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", GL_CLAMP_TO_EDGE) => channel.sampling.wrap = Wrap::Clamp,
        ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", GL_MIRRORED_REPEAT) => channel.sampling.wrap = Wrap::Mirror,
        _ => {}
    }
}

/// Returns how glsl-canvas samples the file `source` by default. An image whose sides are powers of two gets mipmaps
/// and the mode `wrap`. Any other file is clamped and has no mipmaps, because WebGL 1 allows nothing else for it.
pub fn default_sampling(files: &Files, source: &Quoted, wrap: Wrap) -> Sampling {
    let candidates = files.candidates(source.span.file, &source.text).unwrap_or_default();
    let size = candidates.iter().find_map(|candidate| match candidate {
        Origin::Disk(path) if path.is_file() => image_size(path),
        _ => None,
    });
    match size {
        Some((width, height)) if width.is_power_of_two() && height.is_power_of_two() => trilinear(wrap),
        _ => Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp),
    }
}

/// Returns sampling that filters linearly both within and between mip levels.
fn trilinear(wrap: Wrap) -> Sampling {
    Sampling {
        mipmap: Some(Filter::Linear),
        ..Sampling::without_mipmaps(Filter::Linear, wrap)
    }
}

/// Returns the width and height in an image file's header. Returns None for a file that is not an image, which is
/// reported later, when the file is decoded.
fn image_size(path: &Path) -> Option<(u32, u32)> {
    let reader = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?;
    reader.into_dimensions().ok()
}
