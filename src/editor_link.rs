//! The messages that the language server writes to the standard input of its preview window, as one line of JSON each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One update from the language server to its preview window.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditorMessage {
    pub text: EditorText,
    /// The file and the line number that the window should probe from now on.
    pub probe: Option<(PathBuf, usize)>,
}

/// The shader that is being edited, with the editor's unsaved changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditorText {
    pub shader: PathBuf,
    /// The text of each unsaved file, which is used instead of the file on disk.
    pub unsaved: BTreeMap<PathBuf, String>,
    pub include_folders: Vec<PathBuf>,
}
