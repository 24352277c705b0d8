//! Shadertoy's JSON format.
//!
//! `document` has the JSON's data types, and reads them from a `.json` or `.zip` file. `convert` turns a document into
//! passes; start reading there. `import` builds on both, and unpacks a document into ordinary shader files. `bundle`,
//! in the parent folder, writes JSON with the same data types.

mod convert;
pub(super) mod document;
pub mod import;

use std::path::Path;

pub(super) use self::convert::{BUFFERS, load};
use crate::disk::extension;

/// Whether `path` has the extension of a Shadertoy export: `.json` or `.zip`.
pub fn is_json_or_zip(path: &Path) -> bool {
    matches!(extension(path).as_str(), "json" | "zip")
}
