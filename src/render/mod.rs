//! Runs plans on the GPU, offscreen. Time, input and parameters are arguments.
//!
//! Start with `executor`, which draws frames. Each module uses only those that come after it in this list:
//!
//! - `executor` lowers frames to commands and runs them.
//! - `resources` holds the pipelines, targets and buffers of a plan, and `builtin` has the renderer's own shaders.
//! - `adaptive` chooses the pixels and the samples that adaptive shading spends its time on.
//! - `batch` gathers draws into submissions, and `adapters` chooses the GPU.
//! - `transfer` uploads and reads back pixels.
//! - `texture` creates textures, and `averaging` has the rules for averaging samples.
//! - `device` opens the GPU and submits work to it.
//! - `blit` copies textures by drawing them.

mod adapters;
mod adaptive;
mod averaging;
mod batch;
mod blit;
mod builtin;
mod device;
mod display_settings;
mod executor;
mod frame;
mod fullscreen_triangle;
mod picture;
mod resources;
mod texture;
mod transfer;
mod wgpu_helpers;

pub(crate) use self::adapters::speed_rank;
pub(crate) use self::adaptive::Tolerance;
pub(crate) use self::averaging::Averaging;
pub(crate) use self::blit::resample::SurfaceBlit;
pub(crate) use self::builtin::accumulator::Accumulator;
pub(crate) use self::builtin::guarded_blit::GuardedBlit;
pub(crate) use self::device::fault_injection::injected_faults;
pub use self::device::gpu::Gpu;
pub(crate) use self::device::gpu::{WeakGpu, catch_gpu_panic};
pub(crate) use self::display_settings::DisplaySettings;
pub(crate) use self::executor::pacing::golden_stride;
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
pub(crate) use self::texture::GpuTexture;
pub(crate) use self::transfer::packer::{PackedFormat, Packer, PixelLayout};
pub(crate) use self::transfer::readback::{Readback, ReadbackPool, Region};

/// A picture that is still on the GPU, with its bottom row first.
pub(crate) type GpuPicture = wgpu::Texture;
