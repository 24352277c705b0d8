//! Lists the shaders and the subfolders of a folder.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use super::text::display_name;
use crate::diagnostic::{Error, printable};
use crate::disk;
use crate::viewer::shaders_in;

const PARENT_FOLDER_TITLE: &str = "Parent folder";

pub struct FolderListing {
    /// The folder's absolute path.
    pub path: PathBuf,
    pub exists: bool,
    pub shaders: Vec<Arc<Entry>>,
    /// The parent folder, and then the subfolders that are not one shader each.
    pub folders: Vec<Arc<Entry>>,
    /// Why the folder cannot be read, if it exists and cannot.
    pub error: Option<String>,
}

impl FolderListing {
    /// Lists the folder at the absolute `path`. Its shaders are those that it has as a playlist.
    pub fn read(path: PathBuf) -> Self {
        let mut listing = Self {
            exists: path.is_dir(),
            shaders: Vec::new(),
            folders: Vec::new(),
            error: None,
            path,
        };
        if let Some(parent) = listing.path.parent() {
            listing.folders.push(Entry::folder(PARENT_FOLDER_TITLE.into(), parent));
        }
        match fs::read_dir(&listing.path) {
            Ok(contents) => listing.add_contents(contents),
            // The folder for new files is created with its first file.
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            Err(cause) => {
                let error = Error::file("read", &listing.path, cause);
                listing.error = error.diagnostics().first().map(|first| printable(&first.message));
            }
        }
        listing
    }

    fn add_contents(&mut self, contents: fs::ReadDir) {
        let shaders = shaders_in(&self.path).unwrap_or_default();
        for shader in &shaders {
            let modified = fs::metadata(shader).and_then(|metadata| metadata.modified());
            self.shaders.push(Entry::listed_file(shader, modified.ok()));
        }

        let shader_folders: HashSet<&Path> = shaders.iter().filter_map(|shader| shader.parent()).collect();
        let mut subfolders = Vec::new();
        for item in contents.flatten() {
            let path = item.path();
            let is_hidden = item.file_name().as_encoded_bytes().starts_with(b".");
            if !is_hidden && !shader_folders.contains(path.as_path()) && path.is_dir() {
                subfolders.push(path);
            }
        }
        subfolders.sort();
        for subfolder in subfolders {
            self.folders.push(Entry::folder(display_name(&subfolder), &subfolder));
        }
    }
}

/// Returns whether `shader` is the entry file of a folder that holds one multi-pass shader.
pub fn is_entry_file_of_folder(shader: &Path) -> bool {
    shader.ends_with("image.glsl") || shader.ends_with("image.wgsl")
}

/// Returns the folder whose listing has `shader`. For a shader that is a folder of its own, that is the one above.
pub fn folder_of(shader: &Path) -> PathBuf {
    let folder = disk::parent_folder(shader);
    if !is_entry_file_of_folder(shader) {
        folder.to_owned()
    } else if folder.file_name().is_some() {
        disk::parent_folder(folder).to_owned()
    } else {
        folder.join("..")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(entries: &[Arc<Entry>]) -> Vec<&str> {
        entries.iter().map(|entry| entry.title.as_str()).collect()
    }

    #[test]
    fn a_subfolder_is_either_one_shader_or_a_place_to_go() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "b.wgsl",
            "notes.md",
            "sea/image.glsl",
            "sea/a.glsl",
            "old/c.glsl",
            ".git/d.glsl",
        ] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let listing = FolderListing::read(folder.path().to_owned());
        assert_eq!(titles(&listing.shaders), ["b.wgsl", "sea/image.glsl"]);
        assert_eq!(titles(&listing.folders), [PARENT_FOLDER_TITLE, "old"]);
        assert_eq!(folder_of(&folder.path().join("sea/image.glsl")), folder.path());
    }

    #[test]
    fn a_missing_folder_is_empty_and_an_unreadable_one_says_why() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let missing = FolderListing::read(file.path().with_extension("missing"));
        assert!(!missing.exists && missing.shaders.is_empty() && missing.error.is_none());
        let unreadable = FolderListing::read(file.path().to_owned());
        assert!(unreadable.error.unwrap().starts_with("cannot read"));
    }
}
