//! glsl-canvas, and the editor of The Book of Shaders that it grew from: files named in comments, and how they are sampled.

use std::path::Path;

use super::number_after;
use crate::formats::directives::{ChannelDirective, Quoted};
use crate::media::{self, stock::MediaKind};
use crate::project::{Filter, Sampling, Wrap};
use crate::syntax::files::Files;
use crate::syntax::source::{Origin, SourceSpan};

/// The samplers that its extension for VS Code fills from its settings, and those that a page's canvas fills.
pub const EDITOR_TEXTURE: &str = "u_texture_";
pub const PAGE_TEXTURE: &str = "u_texture";
/// The pointer's last positions.
pub const TRAILS: &str = "u_trails";
pub const BUFFER_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);

pub fn is_hallmark(name: &str) -> bool {
    name == TRAILS
        || [EDITOR_TEXTURE, PAGE_TEXTURE]
            .iter()
            .any(|stem| number_after(stem, name).is_some())
}

/// The channel that a comment such as `// wall.png?filtering=nearest&repeat=true` asks for. `word` is its first.
pub fn attachment(files: &Files, word: &str, place: SourceSpan) -> Option<ChannelDirective> {
    let (name, query) = word.split_once('?').unwrap_or((word, ""));
    let is_media =
        image::ImageFormat::from_path(name).is_ok() || media::kind_from_extension(Path::new(name)) == MediaKind::Video;
    if !is_media {
        return None;
    }
    let mut channel = ChannelDirective::new(Quoted {
        text: name.into(),
        place,
    });
    channel.sampling = sampling(files, &channel.source, Wrap::Clamp);
    for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        let plain = |filter| Sampling::without_mipmaps(filter, channel.sampling.wrap);
        match (key, value) {
            ("filtering", "nearest") => channel.sampling = plain(Filter::Nearest),
            ("filtering", "linear") => channel.sampling = plain(Filter::Linear),
            ("filtering", "mipmap") => {
                channel.sampling = Sampling {
                    mipmap: Some(Filter::Linear),
                    ..plain(Filter::Linear)
                }
            }
            // It takes any text as true, "false" too.
            ("repeat", _) if !value.is_empty() => channel.sampling.wrap = Wrap::Repeat,
            ("UNPACK_FLIP_Y_WEBGL", _) => channel.flip = Some(!value.is_empty()),
            // OpenGL's numbers for the modes.
            ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", "10497") => channel.sampling.wrap = Wrap::Repeat,
            ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", "33071") => channel.sampling.wrap = Wrap::Clamp,
            ("TEXTURE_WRAP_S" | "TEXTURE_WRAP_T", "33648") => channel.sampling.wrap = Wrap::Mirror,
            _ => {}
        }
    }
    Some(channel)
}

/// How a file is sampled when nothing says otherwise. In WebGL 1, only a picture whose sides are powers of two can
/// have mipmaps or repeat.
pub fn sampling(files: &Files, source: &Quoted, wrap: Wrap) -> Sampling {
    let candidates = files.candidates(source.place.file, &source.text).unwrap_or_default();
    let size = candidates.iter().find_map(|candidate| match candidate {
        Origin::Disk(path) if path.is_file() => picture_size(path),
        _ => None,
    });
    match size {
        Some((width, height)) if width.is_power_of_two() && height.is_power_of_two() => Sampling {
            mipmap: Some(Filter::Linear),
            ..Sampling::without_mipmaps(Filter::Linear, wrap)
        },
        _ => Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp),
    }
}

/// From the header alone. A file that is no picture is reported when it is decoded.
fn picture_size(path: &Path) -> Option<(u32, u32)> {
    image::ImageReader::open(path)
        .ok()?
        .with_guessed_format()
        .ok()?
        .into_dimensions()
        .ok()
}
