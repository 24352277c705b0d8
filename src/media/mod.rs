//! Decodes what channels read, and generates stand-ins for the site's stock media. Nothing here knows wgpu or shaders.

mod still;
pub mod stock;
mod texture;
mod volume;

use std::path::Path;

pub use self::still::decode;
use self::stock::Kind;
pub use self::texture::{Shape, Texels, Texture};

/// The cause to give for a download that turned out to be HTML.
pub const WEB_PAGE: &str =
    "it is a web page, probably the site's refusal to serve a download tool; save the file from a browser";

/// What a file holds, going by its extension.
pub fn kind_of(path: &Path) -> Kind {
    match crate::project::extension(path).as_str() {
        "bin" => Kind::Volume,
        "mp3" | "wav" | "ogg" | "oga" | "flac" | "m4a" | "aac" => Kind::Music,
        "mp4" | "webm" | "mov" | "mkv" | "ogv" | "avi" | "m4v" | "gif" => Kind::Video,
        _ => Kind::Texture,
    }
}
