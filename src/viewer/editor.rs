//! Lets the window follow an editor: the language server writes a line of JSON for each change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Event, EventSender};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EditorState {
    pub shader: PathBuf,
    pub unsaved: BTreeMap<PathBuf, String>,
    pub include_folders: Vec<PathBuf>,
    /// A file and a line in it, to probe from now on.
    pub probe: Option<(PathBuf, usize)>,
}

/// The window ends with its input.
pub(super) fn follow(mailbox: EventSender) {
    std::thread::spawn(move || {
        for state in std::io::stdin()
            .lines()
            .map_while(Result::ok)
            .flat_map(|line| serde_json::from_str(&line))
        {
            mailbox.post(Event::Edited(state));
        }
        mailbox.post(Event::Interrupted);
    });
}
