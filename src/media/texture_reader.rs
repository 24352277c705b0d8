//! The interface through which the renderer reads audio and video as textures.

use std::sync::Arc;
use std::time::Duration;

use super::Texture;
use crate::diagnostic::Result;

/// A function that returns a stream's texture at a time in seconds. It returns the same `Arc` for as long as the
/// texture is unchanged, so the caller can skip the upload.
///
/// The second argument is a timeout. A video that takes longer than that to decode returns an older frame.
pub type TextureReader = Box<dyn FnMut(f64, Option<Duration>) -> Result<Arc<Texture>> + Send>;

/// The kind of texture that the caller wants from a [`TextureReader`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamFormat {
    /// RGBA for video, and Shadertoy's spectrum and waveform for audio.
    Standard,
    /// Like `Standard`, except that ordinary 8-bit 4:2:0 video stays in YUV planes, for the GPU to convert.
    YuvPlanes,
    /// Bonzomatic's three spectra for audio.
    Spectra,
}
