//! Keeps edited text safe on disk.
//!
//! Start with [`SourceFile`], which tracks one file: what it holds, whether another program has changed it, and how to
//! save it. `format` converts between bytes and text, `saving` replaces a file atomically, and `drafts` stores unsaved
//! text so that it survives a crash.

mod drafts;
mod format;
mod saving;
mod source_file;

pub use self::drafts::Drafts;
pub use self::format::normalize_line_breaks;
pub use self::saving::{create, replace};
pub use self::source_file::SourceFile;
