//! Opens an adapter's device, submits work to it, and turns what goes wrong there into errors. Start with `gpu`.

pub mod capabilities;
pub mod fault_injection;
pub mod gpu;
pub mod kernel;
pub mod queue;
mod zeros;
