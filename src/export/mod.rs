//! Writes images, video and audio to files, for the `render` command and for the window's captures.
//!
//! Start at [`job`], which plans an export and drives the other modules. [`offline_renderer`] renders frames with exact
//! timing. [`image`], [`video`] and [`wav`] encode them, and [`encode_pipeline`] overlaps the encoding with the
//! rendering. [`output`] keeps a file hidden until it is complete. Nothing here depends on the window or on `cli`.

mod encode_pipeline;
pub(crate) mod exposure;
pub(crate) mod image;
pub(crate) mod in_place;
pub(crate) mod input_log;
pub(crate) mod inputs;
pub(crate) mod job;
mod metadata;
pub(crate) mod offline_renderer;
pub(crate) mod output;
mod part_file;
mod pixels;
mod raw;
mod snapshot;
pub(crate) mod video;
mod wav;

pub(crate) use self::image::write_png;
pub(crate) use self::metadata::{MetadataPolicy, SOFTWARE_MARK};
pub(crate) use self::pixels::BitDepth;
pub(crate) use self::snapshot::FrameSnapshot;

/// The default quality of lossy formats, from 1 to 100. It is high enough to keep fine detail and dark gradients.
pub(crate) const DEFAULT_QUALITY: u8 = 90;
