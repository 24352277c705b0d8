//! The inputs of a workspace search, and its errors.

use std::path::PathBuf;

use crate::formats::LoadOptions;

/// Where a search looks, and how it is cancelled.
pub struct SearchScope<'a> {
    /// The options for loading shaders, including the editor's unsaved texts.
    pub options: &'a LoadOptions,
    /// The workspace folders.
    pub folders: &'a [PathBuf],
    /// A function that is polled between steps. The search stops once it returns true.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// The reason why a search or a rename has no result.
pub enum SearchError {
    Cancelled,
    /// The request cannot be carried out. The message is shown to the user.
    Rejected(String),
}

impl SearchScope<'_> {
    /// Fails if the editor has cancelled the request.
    pub fn check_cancelled(&self) -> Result<(), SearchError> {
        if (self.is_cancelled)() {
            return Err(SearchError::Cancelled);
        }
        Ok(())
    }
}
