//! Rewrites of a shader on naga's IR. They do not depend on syntax, so they serve both languages and every back end.
//!
//! Most rewrites have two phases. `analyze` examines the user's module, and `apply` changes it after it has been linked
//! to the glue, which is the WGSL that halfshade puts around the user's code. `linker.rs` calls them in order.
//!
//! - [`guard`] stops endless loops. It uses [`trip_count`] and [`possible_values`] to leave short loops alone.
//! - [`compute`], [`derivative_prepass`] and [`discard`] let a fragment shader run as a compute shader.
//! - [`fast_math`] and [`fxc`] work around the compilers of Metal and DirectX.
//! - [`exact_sampling`] keeps 16-bit inputs of a filter exact.

pub mod compute;
pub mod derivative_prepass;
pub mod discard;
pub mod exact_sampling;
pub mod fast_math;
pub mod fxc;
pub mod guard;
pub mod possible_values;
pub mod trip_count;
