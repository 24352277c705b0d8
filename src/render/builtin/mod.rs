//! The renderer's own small shaders: copies, mipmaps, thumbnails and the average of samples.

pub mod accumulator;
pub mod blit;
pub mod flip;
pub mod guarded_blit;
pub mod thumbnail;
