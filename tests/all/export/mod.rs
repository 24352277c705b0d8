//! Tests `halfshade render` by decoding the files that it writes.
//!
//! Each file covers one format or one group of options. `fixtures.rs` creates the shaders that they share, and
//! `outputs.rs` reads the results.

mod audio;
#[cfg(unix)]
mod errors;
mod farm;
mod fixtures;
mod gifs;
mod gpu_conversion;
mod images;
mod inputs;
#[cfg(unix)]
mod leftovers;
mod like;
mod limits;
mod outputs;
#[cfg(unix)]
mod recovery;
mod resuming;
mod sampling;
mod snapshots;
mod tiles;
mod videos;

pub use self::outputs::{decode, probe};
