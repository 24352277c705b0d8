//! What a plan needs on the GPU: pipelines, render targets, storage buffers, channel textures and bind groups.
//! Start with `loaded_plan`.

pub mod bindings;
pub mod loaded_plan;
pub mod pipeline;
pub mod storage;
pub mod streams;
pub mod targets;
