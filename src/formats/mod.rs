//! Loads every supported kind of shader file into a [`Project`](crate::Project), and writes projects back out as
//! source.
//!
//! Start at `load.rs`, which picks an importer for a file: `shadertoy` for Shadertoy's JSON, `hosted` for formats such
//! as ISF that have their own host program, and `plain` for GLSL and WGSL files. The importers share a `LoadContext`.
//! `filtering` then binds the `--input` images and appends the `--then` shaders. `bundle` goes the other way, and packs
//! a project into one file.

pub(crate) mod bundle;
mod compute;
mod context;
pub(crate) mod credit;
mod dialects;
mod directives;
pub(crate) mod entry;
mod filtering;
mod foreign_settings;
mod formula;
pub(crate) mod gallery;
mod hosted;
#[cfg(feature = "app")]
mod library_file;
mod load;
mod misidentified;
mod options;
pub(crate) mod parameters;
mod plain;
pub(crate) mod shadertoy;
mod site_media;
#[cfg(feature = "app")]
pub(crate) mod starters;

use self::context::LoadContext;
pub(crate) use self::gallery::gallery_name;
pub(crate) use self::load::{LoadResult, check_shader_name};
pub(crate) use self::options::default_media_folder;
pub use self::options::{Filtering, Fit, LoadOptions, Viewer};
use self::parameters::SHADERTOY_UNIFORMS;
#[cfg(feature = "app")]
pub(crate) use self::site_media::is_stock_name;
