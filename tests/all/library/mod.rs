//! Tests the shader library in both languages, against answers that are known independently of it.
//!
//! Start with `cases.txt`, which lists expressions and their values, and `known_answers.rs`, which runs them.
//! `properties.rs` and `text.rs` test what a single value cannot show. `consistency.rs` compares the GLSL, the WGSL and
//! the manual.

mod cases;
mod consistency;
mod files;
mod harness;
mod known_answers;
mod properties;
mod text;

pub use self::files::{list, read};
pub use self::harness::{LANGUAGES, draw};
