//! Decodes the images, audio and video that channels read, and generates placeholders for Shadertoy's stock media.
//!
//! Everything ends up as a [`Texture`], so start with `texture.rs`. `image_file` decodes a file to a single texture.
//! A [`Stream`] is a source whose texture changes with time, such as those in `audio` and `video`. `footage` opens the
//! input of a filter, and `ffmpeg` runs the user's ffmpeg. Nothing here depends on wgpu or on shaders.

pub mod audio;
mod bitmap;
mod errors;
pub mod ffmpeg;
mod file;
mod footage;
mod image_file;
mod pattern;
pub mod stock;
mod stream;
mod texture;
mod texture_reader;
mod truncation;
pub mod video;
mod volume;

pub use self::bitmap::{PixelFormat, SampleType};
pub use self::errors::WEB_PAGE_ERROR;
pub use self::file::{is_image_or_video, kind_from_extension};
pub use self::footage::{Cue, Footage};
pub use self::image_file::{
    Animation, Density, EXIF_DATE_FORMAT, EXIF_PREFIX, ImageMetadata, decode_texture, extra_page_count, is_animation,
    jpeg_header_segments,
};
pub use self::pattern::FramePattern;
pub use self::stream::Stream;
pub use self::texture::{ColorSpace, Shape, Texels, Texture, YuvMatrix};
pub use self::texture_reader::{StreamFormat, TextureReader};
