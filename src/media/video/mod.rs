//! Video files and the camera, which the user's ffmpeg decodes.

mod camera;
mod color_tags;
mod file;
mod format;
mod frame_times;
mod reader;
mod source;
mod timing;
mod tone_map;

pub use self::camera::Camera;
pub use self::file::VideoFile;
pub use self::frame_times::FrameTimes;
pub use self::reader::Reader;
pub use self::source::Source;
pub use self::timing::Timing;
pub use self::tone_map::ToneMapper;
