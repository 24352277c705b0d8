//! Names the window's captures.

use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::export::output::Output;

/// The shader's name is cut to this many characters, which keeps the file's name within the usual limit of 255 bytes.
const MAX_NAME_LENGTH: usize = 50;

/// The names to try for one capture: `NAME-TIMEs.png`, and then the same with a number added.
pub struct CaptureNames {
    folder: PathBuf,
    stem: String,
    extension: &'static str,
}

impl CaptureNames {
    pub fn new(folder: &Path, shader: &str, time: f64, suffix: &str, extension: &'static str) -> Self {
        Self {
            folder: folder.to_owned(),
            stem: format!("{}{time:.3}s{suffix}", Self::prefix_for(shader)),
            extension,
        }
    }

    /// Returns what the names of all of a shader's captures start with.
    pub fn prefix_for(shader: &str) -> String {
        let mut prefix = String::new();
        for character in shader.trim_start_matches('-').chars().take(MAX_NAME_LENGTH) {
            let is_safe = character.is_alphanumeric() || "-_".contains(character);
            prefix.push(if is_safe { character } else { '_' });
        }
        prefix + "-"
    }

    /// Returns the endless list of names, in the order in which to try them.
    pub fn all(&self) -> impl Iterator<Item = PathBuf> {
        (1..).map(|copy| {
            let number = if copy == 1 { String::new() } else { format!("-{copy}") };
            self.folder.join(format!("{}{number}.{}", self.stem, self.extension))
        })
    }

    /// Starts a file for the first free name. Another program may take that name meanwhile, so finish the file with
    /// `keep_as_new(names.all())`.
    pub fn create(&self) -> Result<Output> {
        let is_free = |name: &PathBuf| name.symlink_metadata().is_err();
        Output::create(&self.all().find(is_free).unwrap_or_default())
    }
}
