//! Plays animated PNG and WebP files. They are decoded here, because ffmpeg cannot read an animated WebP.
//!
//! Start with [`Animation`] in `file.rs`. An [`AnimationReader`] follows the shader's clock, and gets its frames from
//! the decoder in `apng.rs` or `webp.rs`.

mod apng;
mod file;
mod frame_decoder;
mod reader;
mod webp;

pub use self::file::{Animation, is_animation};
pub use self::reader::AnimationReader;
