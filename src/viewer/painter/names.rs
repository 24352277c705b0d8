//! Names the window's captures.

use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::export::output::Output;

/// Leaves room for the rest of the name within the 255 bytes that file systems allow.
const MOST_NAME_CHARACTERS: usize = 50;

/// `NAME-TIMEs.png` and, for when that exists, the same with a number added.
pub struct Names {
    folder: PathBuf,
    stem: String,
    extension: &'static str,
}

impl Names {
    pub fn new(folder: &Path, shader: &str, time: f64, suffix: &str, extension: &'static str) -> Self {
        Self {
            folder: folder.to_owned(),
            stem: format!("{}{time:.3}s{suffix}", Self::start_for(shader)),
            extension,
        }
    }

    /// What the names of all of a shader's captures start with.
    pub fn start_for(shader: &str) -> String {
        let safe = |character: char| {
            if character.is_alphanumeric() || "-_".contains(character) {
                character
            } else {
                '_'
            }
        };
        shader
            .trim_start_matches('-')
            .chars()
            .take(MOST_NAME_CHARACTERS)
            .map(safe)
            .chain(['-'])
            .collect()
    }

    pub fn all(&self) -> impl Iterator<Item = PathBuf> {
        let number = |copy| if copy == 1 { String::new() } else { format!("-{copy}") };
        (1..).map(move |copy| {
            self.folder
                .join(format!("{}{}.{}", self.stem, number(copy), self.extension))
        })
    }

    /// Another program may take the name meanwhile, so finish it with `keep_as_new(names.all())`.
    pub fn create(&self) -> Result<Output> {
        Output::create(
            &self
                .all()
                .find(|name| name.symlink_metadata().is_err())
                .unwrap_or_default(),
        )
    }
}
