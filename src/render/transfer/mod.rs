//! Moves pixels and buffers between the CPU and the GPU, and converts them on the way. Start with `readback`.

pub mod download;
pub mod packer;
pub mod readback;
pub mod unpacker;
