//! Video files and the camera, which the user's ffmpeg decodes.
//!
//! Start with [`VideoFile`] in `file.rs`. Opening one lists its packets (`source.rs`), probes its pixel format
//! (`format.rs`), and works out when each frame is shown (`frame_times.rs`). A [`VideoReader`] then follows the
//! shader's clock, and starts ffmpeg again for each seek or loop.

mod camera;
mod color_tags;
mod file;
mod format;
mod frame_times;
#[cfg(feature = "stock")]
mod generated;
mod reader;
mod source;
mod timing;
mod tone_map;

pub use self::camera::Camera;
pub use self::file::VideoFile;
pub use self::frame_times::FrameTimes;
#[cfg(feature = "stock")]
pub use self::generated::GeneratedVideo;
pub use self::reader::VideoReader;
pub use self::source::Source;
pub use self::timing::Timing;
pub use self::tone_map::ToneMapper;
