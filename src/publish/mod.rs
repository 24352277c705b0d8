//! Exports a shader for use outside halfshade: as a web page that plays it, or as a complete shader for another engine.
//!
//! Start with `page`, which puts three things into one HTML file: the render plan as JSON (`manifest`), the encoded
//! media (`media`), and the JavaScript player from the repository's `player` folder (`player`). `standalone` writes the
//! shader for another engine.

mod images;
mod manifest;
mod media;
mod outside_files;
mod page;
mod player;
mod standalone;
mod streams;

pub use self::outside_files::reject_outside_files;
pub use self::page::{Bundled, build_page};
pub use self::standalone::build_standalone;
pub use crate::compile::portable::standalone::Format;
