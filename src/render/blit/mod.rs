//! Copies one texture into another by drawing it: `resample` scales textures and generates mipmaps, and `flip` turns
//! them upside down. Both need only a `wgpu::Device`, so each `Gpu` can own their pipeline caches.

pub mod flip;
pub mod resample;
