//! Finds a shader's parameters while it is loaded, applies the user's settings, and writes values back to the source.
//!
//! Start at [`ParameterCollector`] in `collector.rs`. `declare.rs` and `uniform_directive.rs` recognise the ways to
//! declare a parameter. `undeclared.rs` makes any other number a parameter on request, and `anchors.rs` and
//! `comparison.rs` follow such numbers across edits. `write_back.rs` saves values, and `camera.rs` the pose of
//! the free camera.

mod anchors;
pub mod camera;
mod collector;
mod comparison;
mod declare;
pub mod undeclared;
mod uniform_directive;
pub mod write_back;

pub use self::collector::ParameterCollector;
pub use self::declare::{SHADERTOY_UNIFORMS, declare_in_code};
