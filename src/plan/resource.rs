//! The things that a channel can read.

use super::target::TargetId;
use crate::diagnostic::Location;

/// The index of an image that never changes. The code that runs the plan supplies the images, in index order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticImageId(pub usize);

/// The index of an audio or video stream. The code that runs the plan supplies the streams, in index order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId(pub usize);

/// The texture that a channel reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Target(TargetId),
    StaticImage(StaticImageId),
    Stream(StreamId),
    /// The keyboard texture. Shadertoy's has three rows. The VS Code extension's has a fourth, for keys that were just
    /// released.
    Keyboard {
        has_release_row: bool,
    },
    /// A black texture.
    Blank,
}

/// How an audio or video stream is turned into a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    /// Whether a video's top row is at v = 1.
    pub flip: bool,
    /// Whether the colour is multiplied by alpha.
    pub premultiplies: bool,
    pub mipmapped: bool,
    /// Whether audio is presented as Bonzomatic's three spectra.
    pub shows_spectra: bool,
    /// Where the stream is declared, for errors that only occur during playback.
    pub location: Option<Location>,
}
