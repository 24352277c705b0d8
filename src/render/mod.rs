//! Runs plans on the GPU, offscreen. Time, input and parameters are arguments.

mod accumulator;
mod adapters;
mod bindings;
mod blit;
mod download;
mod executor;
mod feeds;
mod flip;
mod frame;
mod gpu;
mod handover;
mod kernel;
mod loaded_plan;
mod machine;
mod pace;
mod packer;
mod picture;
mod pipeline;
mod pretence;
mod readback;
mod readings;
mod receipts;
mod sound;
mod stopwatch;
mod stores;
mod submission;
mod targets;
mod texture;
mod thumbnail;
mod unpacker;
mod viewing;
mod zeros;

pub(crate) use self::accumulator::{Accumulator, Averaging};
pub(crate) use self::blit::Presenter;
pub(crate) use self::executor::{Executor, Progress, View};
pub(crate) use self::frame::date_uniform;
pub use self::frame::{Frame, Keyboard, ParameterValues, Timeline, Viewpoint};
pub use self::gpu::Gpu;
pub(crate) use self::handover::Handover;
pub(crate) use self::loaded_plan::LoadedPlan;
pub(crate) use self::packer::{Packed, Packer, Packing};
pub use self::picture::{Picture, Pixels};
pub(crate) use self::pipeline::Pipeline;
pub(crate) use self::pretence::Pretence;
pub(crate) use self::readback::{Readback, ReadbackPool, Region};
pub(crate) use self::readings::Table;
pub(crate) use self::sound::Synthesiser;
pub(crate) use self::texture::GpuTexture;
pub(crate) use self::viewing::Viewing;

/// A picture that is still on the GPU, with its bottom row first.
pub(crate) type GpuPicture = wgpu::Texture;
