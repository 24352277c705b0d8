//! Saves the window's captures.

use std::path::{Path, PathBuf};

use crate::Picture;
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::export::write_png;

/// Leaves room for the rest of the name within the 255 bytes that file systems allow.
const MOST_NAME_CHARACTERS: usize = 50;

/// Writes `NAME-TIMEs.png` into `folder`, with a number added if that exists.
pub fn save(picture: &Picture, folder: &Path, shader: &str, time: f64) -> Result<PathBuf> {
    let safe = |character: char| if character.is_alphanumeric() || "-_".contains(character) { character } else { '_' };
    let shader: String = shader.trim_start_matches('-').chars().take(MOST_NAME_CHARACTERS).map(safe).collect();
    let stem = format!("{shader}-{time:.3}s");
    let mut names =
        (1..).map(|copy| folder.join(if copy == 1 { format!("{stem}.png") } else { format!("{stem}-{copy}.png") }));
    let free = names.clone().find(|name| name.symlink_metadata().is_err()).or_else(|| names.next()).unwrap_or_default();
    let mut output = Output::create(&free)?;
    output.write(|file| write_png(picture, None, file))?;
    output.keep_as_new(names)
}
