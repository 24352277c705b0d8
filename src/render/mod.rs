//! Runs plans on the GPU, offscreen. Time, input and parameters are arguments.
//!
//! Start with `executor`, which draws frames. It uses the `device`, the `resources` of a plan, `transfer` for uploads and
//! readbacks, and a few `builtin` shaders.

mod builtin;
mod device;
mod display_settings;
mod executor;
mod frame;
mod fullscreen_triangle;
mod picture;
mod resources;
mod transfer;

pub(crate) use self::builtin::accumulator::{Accumulator, Averaging};
pub(crate) use self::builtin::blit::SurfaceBlit;
pub(crate) use self::builtin::guarded_blit::GuardedBlit;
pub(crate) use self::device::adapters::speed_rank;
pub(crate) use self::device::fault_injection::injected_faults;
pub use self::device::gpu::Gpu;
pub(crate) use self::device::gpu::{WeakGpu, catch_gpu_panic};
pub(crate) use self::display_settings::DisplaySettings;
pub(crate) use self::executor::readings::{PassTimes, StorageTable};
pub(crate) use self::executor::sequencer::Rollback;
pub(crate) use self::executor::synthesizer::Synthesizer;
pub(crate) use self::executor::uniforms::Viewport;
pub(crate) use self::executor::{DrawOptions, Executor, Progress};
pub(crate) use self::frame::date_uniform;
pub use self::frame::{Frame, Keyboard, ParameterValues, Timeline, Viewpoint};
pub use self::picture::{Picture, Pixels};
pub(crate) use self::resources::loaded_plan::LoadedPlan;
pub(crate) use self::resources::pipeline::Pipeline;
pub(crate) use self::resources::texture::GpuTexture;
pub(crate) use self::transfer::packer::{PackedFormat, Packer, PixelLayout};
pub(crate) use self::transfer::readback::{Readback, ReadbackPool, Region};

/// A picture that is still on the GPU, with its bottom row first.
pub(crate) type GpuPicture = wgpu::Texture;
