//! An image that has been read back from the GPU.

/// An RGBA image in main memory, with its top row first. Its alpha is what the shader wrote, which the window ignores.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The width and the height in pixels.
    pub size: [u32; 2],
    /// The pixels, row by row, with four components each.
    pub pixels: Pixels,
}

/// The components of a [`Picture`]'s pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Components of 8 bits, as the window shows them.
    Bytes(Vec<u8>),
    /// Components as the shader wrote them, without clamping.
    Floats(Vec<f32>),
}
