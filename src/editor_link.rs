//! The messages that the language server writes to the standard input of its preview window, as one line of JSON each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditorMessage {
    pub text: EditorText,
    /// A file and the number of a line in it, which the window is to probe from now on.
    pub probe: Option<(PathBuf, usize)>,
}

/// The shader that is being edited, as it stands in the editor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditorText {
    pub shader: PathBuf,
    /// The texts to read instead of the files of these names.
    pub unsaved: BTreeMap<PathBuf, String>,
    pub include_folders: Vec<PathBuf>,
}
