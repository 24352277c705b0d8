//! The device, targets, pipelines and readback. Time and input are arguments; nothing here knows winit or files.
//!
//! Every target has its bottom row first, as in OpenGL, so that `gl_FragCoord`, `dFdy` and buffer lookups need no
//! rewriting. The picture is flipped once, when it is shown or read.

mod accumulator;
mod bindings;
mod blit;
mod camera;
mod dials;
mod download;
mod exposure;
mod feeds;
mod frame;
mod gpu;
mod pace;
mod picture;
mod pipeline;
mod readback;
mod renderer;
mod scene;
mod sound;
mod soundtrack;
mod stopwatch;
mod submission;
mod targets;
mod texture;
mod thumbnail;

pub(crate) use self::blit::Presenter;
pub(crate) use self::camera::{Camera, Play, Region, Report};
pub(crate) use self::dials::{Dials, Viewing};
pub(crate) use self::exposure::Exposure;
pub(crate) use self::frame::date_uniform;
pub use self::frame::{Frame, Keyboard, Timeline};
pub use self::gpu::Gpu;
pub use self::picture::{Picture, Pixels};
pub(crate) use self::pipeline::Pipeline;
pub(crate) use self::readback::{Readback, ReadbackPool};
pub(crate) use self::renderer::Progress;
pub use self::renderer::Renderer;
pub(crate) use self::scene::Pipelines;
pub use self::scene::Scene;
pub(crate) use self::soundtrack::Soundtrack;
pub(crate) use self::texture::GpuTexture;
