//! Implements the directives whose arguments are expressions: `#iStorage`, `#iCompute` and `#iSize`.
//!
//! Each directive has a file: `storage.rs`, `dispatch.rs` and `size.rs`. They evaluate their counts with `counts.rs`,
//! which builds on the constant evaluator in `evaluate.rs`. `entry_points.rs` turns a function into a compute pass.

pub mod counts;
mod dispatch;
pub mod entry_points;
mod evaluate;
mod number;
mod size;
mod storage;

pub use self::dispatch::split_compute_passes;
pub use self::size::parse_size;
pub use self::storage::{declare_storage, wgsl_storage_declaration};
