//! Decodes image files: single images, the faces of cubemaps, and animations.
//!
//! Start with `load.rs`, which turns files into textures. It has `decoders.rs` choose a decoder for each file:
//! `jpeg.rs`, `png.rs`, `tiff.rs`, `generic.rs` for the other formats of the `image` crate, or `ffmpeg_fallback.rs`.
//! Each decoder returns a `StoredImage`, which `color.rs` converts to sRGB. `metadata.rs` and `exif.rs` read a photo's
//! metadata.

mod animation;
mod color;
mod decoders;
mod density;
mod error;
mod exif;
mod ffmpeg_fallback;
mod generic;
mod heif;
mod jpeg;
mod load;
mod metadata;
mod png;
mod stored_image;
mod tiff;

pub use self::animation::{Animation, AnimationReader, is_animation};
pub use self::density::Density;
pub use self::exif::BLOCK_PREFIX as EXIF_PREFIX;
pub use self::jpeg::header_segments as jpeg_header_segments;
pub use self::load::{Photo, decode_photo, decode_texture};
pub use self::metadata::{EXIF_DATE_FORMAT, ImageMetadata};
pub use self::tiff::extra_page_count;
