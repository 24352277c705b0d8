//! Finds the entry file of the shader that an included file or a buffer pass belongs to.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use super::{LoadOptions, LoadResult};
use crate::syntax::source::{FileId, Origin};
use crate::syntax::{Language, encoding};
use crate::{disk, limits};

/// Folders of build products, which are never searched.
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// How much of a folder tree a search visits.
#[derive(Clone, Copy)]
pub struct SearchLimit {
    max_entries: usize,
    max_depth: usize,
}

impl SearchLimit {
    /// A limit that makes the search end quickly in any folder.
    pub const NEARBY: Self = Self {
        max_entries: 20_000,
        max_depth: 8,
    };
    /// No limit.
    pub const EVERYTHING: Self = Self {
        max_entries: usize::MAX,
        max_depth: usize::MAX,
    };
}

impl LoadResult {
    /// Returns the source that was loaded from the file at `path`, even if the shader reached it by another path.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let wanted = disk::canonical_path(path);
        for (file, source) in self.project.sources.iter() {
            if let Origin::Disk(loaded_path) = &source.origin
                && disk::canonical_path(loaded_path) == wanted
            {
                return Some(file);
            }
        }
        None
    }
}

/// Returns the entry file of the shader that `file` is part of. The search looks under `folders` for a shader that
/// reads `file`, then for one that reads that shader, and so on. Returns `file` itself if nothing reads it.
pub fn find(file: &Path, folders: &[PathBuf], options: &LoadOptions) -> PathBuf {
    let mut shaders: Vec<PathBuf> = options.unsaved.keys().cloned().collect();
    for folder in folders {
        shaders.extend(files_under(folder, SearchLimit::NEARBY));
    }
    shaders.retain(|path| Language::is_shader_path(path));
    let texts: Vec<String> = shaders.iter().map(|path| read_text(path, options)).collect();

    let mut visited = vec![disk::canonical_path(file)];
    let mut entry = file.to_owned();
    loop {
        // Loading is slow, so only shaders whose text mentions the file's name are loaded.
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let reader = shaders.iter().zip(&texts).find(|(path, text)| {
            text.contains(&*name)
                && !visited.contains(&disk::canonical_path(path))
                && LoadResult::load(path, options).file_at(&entry).is_some()
        });
        let Some((reader, _)) = reader else {
            return entry;
        };
        visited.push(disk::canonical_path(reader));
        entry = reader.clone();
    }
}

/// Returns a file's unsaved text from `options`, or else its text on disk. An unreadable file gives an empty string.
pub fn read_text(path: &Path, options: &LoadOptions) -> String {
    if let Some(unsaved) = options.unsaved.get(path) {
        return unsaved.clone();
    }
    let bytes = disk::read(path, limits::SOURCE_BYTES).unwrap_or_default();
    let (text, _) = encoding::decode(&bytes);
    text
}

/// Lists the files under `root` breadth first, without hidden entries and build folders.
///
/// At each depth, files named `image` come first. That is the entry file of an imported shader, and it has to be found
/// before the shader's buffers, which may read one another.
pub fn files_under(root: &Path, limit: SearchLimit) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = vec![root.to_owned()];
    let mut remaining_entries = limit.max_entries;
    for _ in 0..limit.max_depth {
        if folders.is_empty() {
            break;
        }
        let mut entries = read_folders(&std::mem::take(&mut folders), remaining_entries);
        remaining_entries -= entries.len();
        entries.sort_by_cached_key(|entry| {
            let path = entry.path();
            let is_image = path.file_stem().is_some_and(|stem| stem == "image");
            (!is_image, path)
        });

        for entry in entries {
            let name = entry.file_name();
            if name.to_string_lossy().starts_with('.') {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if !is_folder {
                files.push(entry.path());
            } else if !SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped) {
                folders.push(entry.path());
            }
        }
    }
    files
}

/// Returns at most `max_count` entries from `folders`. Folders and entries that cannot be read are skipped.
fn read_folders(folders: &[PathBuf], max_count: usize) -> Vec<DirEntry> {
    let listings = folders.iter().filter_map(|folder| fs::read_dir(folder).ok());
    listings.flatten().filter_map(Result::ok).take(max_count).collect()
}
