//! Moving pictures, which the user's ffmpeg decodes: video files and the camera.

mod camera;
mod file;
mod format;
mod reader;
mod timing;

pub use self::camera::Camera;
pub use self::file::VideoFile;
pub use self::reader::Reader;
pub use self::timing::Timing;
