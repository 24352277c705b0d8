//! A picture in main memory.

/// RGBA, with the top row first. Alpha is the shader's own, which the window ignores.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Four values a pixel.
    pub pixels: Pixels,
}

/// The values of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// As the window shows them.
    Bytes(Vec<u8>),
    /// As the shader gave them, unclamped.
    Floats(Vec<f32>),
}
