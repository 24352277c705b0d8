//! The input of a filter: a photo, a video, an animated image, or a sequence of numbered images.
//!
//! Start with [`Footage`] in `source.rs`, which opens all of these. A [`Cue`] places footage on the shader's timeline,
//! and `audio.rs` decodes a video's audio track.

mod audio;
mod cue;
mod source;

pub use self::cue::Cue;
pub use self::source::Footage;
