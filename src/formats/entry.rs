//! Finds the entry file that an include or a pass belongs to.

use std::path::{Path, PathBuf};

use super::{LoadOptions, LoadResult};
use crate::syntax::Language;
use crate::syntax::source::{FileId, Origin};
use crate::{disk, limits};

/// How much of a folder a search looks at.
#[derive(Clone, Copy)]
pub struct SearchLimit {
    entries: usize,
    depth: usize,
}

impl SearchLimit {
    /// Ends quickly in any folder.
    pub const NEARBY: Self = Self {
        entries: 20_000,
        depth: 8,
    };
    pub const EVERYTHING: Self = Self {
        entries: usize::MAX,
        depth: usize::MAX,
    };
}

impl LoadResult {
    /// The text that was read from the file at `path`.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let wanted = disk::canonical_path(path);
        let is_it = |origin: &Origin| matches!(origin, Origin::Disk(path) if disk::canonical_path(path) == wanted);
        self.project
            .sources
            .iter()
            .find(|(_, source)| is_it(&source.origin))
            .map(|(file, _)| file)
    }
}

/// The outermost shader under `folders` that reads `file`, which is `file` itself if none does.
pub fn find(file: &Path, folders: &[PathBuf], options: &LoadOptions) -> PathBuf {
    let mut shaders: Vec<_> = options
        .unsaved
        .keys()
        .cloned()
        .chain(
            folders
                .iter()
                .flat_map(|folder| files_under(folder, SearchLimit::NEARBY)),
        )
        .collect();
    shaders.retain(|path| Language::is_shader_path(path));
    let texts: Vec<_> = shaders.iter().map(|path| read_text(path, options)).collect();
    let (mut chain, mut entry) = (vec![disk::canonical_path(file)], file.to_owned());
    loop {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let mut naming = shaders
            .iter()
            .zip(&texts)
            .filter(|(path, text)| text.contains(&*name) && !chain.contains(&disk::canonical_path(path)));
        let Some((user, _)) = naming.find(|(path, _)| LoadResult::load(path, options).file_at(&entry).is_some()) else {
            return entry;
        };
        chain.push(disk::canonical_path(user));
        entry = user.clone();
    }
}

/// The unsaved text of a file, or else the saved one. It is empty if the file cannot be read.
pub fn read_text(path: &Path, options: &LoadOptions) -> String {
    if let Some(unsaved) = options.unsaved.get(path) {
        return unsaved.clone();
    }
    let bytes = disk::read(path, limits::SOURCE_BYTES).unwrap_or_default();
    crate::syntax::encoding::decode(&bytes).0
}

/// The files under `root`, the nearest first. An imported shader's `image` comes before its buffers, which may read one another.
pub fn files_under(root: &Path, reach: SearchLimit) -> Vec<PathBuf> {
    let (mut found, mut folders, mut seen) = (Vec::new(), vec![root.to_owned()], 0);
    for _ in 0..reach.depth {
        if folders.is_empty() {
            break;
        }
        let entries = std::mem::take(&mut folders)
            .into_iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        let mut entries: Vec<_> = entries.take(reach.entries.saturating_sub(seen)).collect();
        entries.sort_by_cached_key(|entry| {
            (
                entry.path().file_stem().is_none_or(|stem| stem != "image"),
                entry.path(),
            )
        });
        seen += entries.len();
        for entry in entries
            .iter()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if !is_folder {
                found.push(entry.path());
            } else if !["target", "node_modules"].iter().any(|name| entry.file_name() == *name) {
                folders.push(entry.path());
            }
        }
    }
    found
}
