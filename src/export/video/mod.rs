//! Encodes video: GIF with an encoder of our own, and MP4, WebM and MOV through ffmpeg.
//!
//! Start at [`VideoEncoder`], which both exports and the window's recordings use. They differ in how their file is
//! handled. An export goes into a hidden [`Output`](super::output::Output), and [`finish_export`] adds its audio
//! and its metadata afterwards.
//!
//! A [`VideoRecording`] cannot be rendered again, so it is written under its final name, in fragments that stay
//! playable after a crash. `arguments.rs` holds everything that ffmpeg is told about each format.

mod arguments;
mod codecs;
mod command_line;
mod destination;
mod encoder;
mod export_audio;
mod gif;
mod matroska;
mod metadata;
mod recording;
mod remux;
mod settings;
mod source_audio;

pub use self::codecs::Codecs;
pub use self::encoder::VideoEncoder;
pub use self::export_audio::ExportAudio;
pub use self::gif::MAX_GIF_FPS;
pub use self::metadata::{VideoMetadata, has_mark};
pub use self::recording::VideoRecording;
pub use self::remux::finish_export;
pub use self::settings::{Container, FfmpegOption, VideoFormat, VideoSettings};
pub use self::source_audio::SourceAudio;
