//! The renderer's own shaders that process a finished frame: sample averaging, thumbnails and the window's copy.

pub mod accumulator;
pub mod guarded_blit;
pub mod thumbnail;
