//! Sorts the entries of a folder into the files that a folder job filters and those that it skips.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::media;

/// The most names that the report gives for each reason to skip an entry.
const MAX_NAMES: usize = 5;

/// The entries of a folder. Each list is sorted by name.
#[derive(Default)]
pub struct FolderListing {
    /// The images and videos. There is at least one.
    pub files: Vec<PathBuf>,
    other_files: Vec<PathBuf>,
    subfolders: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

impl FolderListing {
    /// Lists `folder`, and fails if there is no image or video directly in it.
    pub fn read(folder: &Path) -> Result<Self> {
        let unreadable = |cause| Error::file("read", folder, cause);
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            paths.push(entry.map_err(unreadable)?.path());
        }
        paths.sort();

        let mut listing = Self::default();
        for path in paths {
            let list = if file_name(&path).starts_with('.') {
                &mut listing.hidden
            } else if path.is_dir() {
                &mut listing.subfolders
            } else if media::is_image_or_video(&path) {
                &mut listing.files
            } else {
                &mut listing.other_files
            };
            list.push(path);
        }
        if listing.files.is_empty() {
            let mut cause = String::from("there is no image or video in it");
            if let Some(skipped) = listing.describe_skipped() {
                cause += &format!(", only {skipped}");
            }
            return Err(Error::file("read", folder, cause));
        }
        Ok(listing)
    }

    /// Returns a warning that counts and names the entries of `folder` that are skipped, if there are any.
    pub fn skipped_warning(&self, folder: &Path) -> Option<Diagnostic> {
        let skipped = self.describe_skipped()?;
        Some(Diagnostic::warning(format!(
            "skipped in {}: {skipped}",
            folder.display()
        )))
    }

    /// Returns a text such as "2 files of other kinds (a.dng, b.txt), 1 subfolder (old)".
    fn describe_skipped(&self) -> Option<String> {
        let groups = [
            describe_group(&self.other_files, "file of another kind", "files of other kinds"),
            describe_group(&self.subfolders, "subfolder", "subfolders"),
            describe_group(&self.hidden, "hidden file", "hidden files"),
        ];
        let groups: Vec<String> = groups.into_iter().flatten().collect();
        (!groups.is_empty()).then(|| groups.join(", "))
    }
}

fn describe_group(paths: &[PathBuf], singular: &str, plural: &str) -> Option<String> {
    let noun = match paths.len() {
        0 => return None,
        1 => singular,
        _ => plural,
    };
    let mut names: Vec<String> = paths.iter().take(MAX_NAMES).map(|path| file_name(path)).collect();
    if paths.len() > MAX_NAMES {
        names.push("...".into());
    }
    Some(format!("{} {noun} ({})", paths.len(), names.join(", ")))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
