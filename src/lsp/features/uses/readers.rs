//! An index of which files refer to which, to find the shaders that may read a file without loading all the others.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::search_scope::{SearchError, SearchScope};
use crate::disk;
use crate::formats::entry::{self, SearchLimit};
use crate::lsp::features::{loading, vertex};

/// The shader files of a workspace, and the names of the files that each refers to.
#[derive(Default)]
pub struct FileIndex {
    /// The files, in the order in which they were found.
    files: Vec<IndexedFile>,
    searched_folders: Vec<PathBuf>,
    /// The paths of `files`, to avoid indexing a file twice.
    paths: HashSet<PathBuf>,
}

struct IndexedFile {
    path: PathBuf,
    canonical_path: PathBuf,
    references: Vec<Reference>,
}

/// A file name in a directive.
struct Reference {
    key: String,
    is_include: bool,
}

/// Returns the key by which file names are compared: the last path component in lower case, since some file systems
/// ignore case, and without `.wgsl`, which compute.toys omits.
fn name_key(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    last.to_lowercase().trim_end_matches(".wgsl").to_owned()
}

fn path_key(path: &Path) -> String {
    name_key(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Returns the file names that the directives in `text` refer to: anything in quotes or, in an `#include`, in angle
/// brackets. The shader library's modules are left out. The scan is textual, so it may find too much.
fn references_in(text: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    for line in text.split(['\n', '\r']) {
        let Some((_, directive)) = line.split_once('#') else {
            continue;
        };
        let is_include = directive.contains("include");
        let is_delimiter = |character| matches!(character, '"' | '\'') || is_include && matches!(character, '<' | '>');
        for name in directive.split(is_delimiter).skip(1).step_by(2) {
            if !name.starts_with("halfshade/") {
                let key = name_key(name);
                references.push(Reference { key, is_include });
            }
        }
    }
    references
}

impl FileIndex {
    /// Indexes the open documents, and the shader files in the workspace folders and the include folders.
    pub fn build(scope: &SearchScope) -> Result<Self, SearchError> {
        let mut index = Self::default();
        for path in scope.options.unsaved.keys() {
            index.add_file(path.clone(), scope)?;
        }
        for folder in scope.folders.iter().chain(&scope.options.include_folders) {
            index.add_folder(folder, SearchLimit::EVERYTHING, scope)?;
        }
        Ok(index)
    }

    /// Indexes the folder of `file`, in case it is outside the workspace. That can be any folder on the machine, so the
    /// extent of the search is limited.
    pub fn add_neighbours(&mut self, file: &Path, scope: &SearchScope) -> Result<(), SearchError> {
        self.add_folder(disk::parent_folder(file), SearchLimit::NEARBY, scope)
    }

    /// Indexes the shader files under `folder`, unless it is inside a folder that has been searched already.
    fn add_folder(&mut self, folder: &Path, limit: SearchLimit, scope: &SearchScope) -> Result<(), SearchError> {
        let canonical_path = disk::canonical_path(folder);
        if self
            .searched_folders
            .iter()
            .any(|known| canonical_path.starts_with(known))
        {
            return Ok(());
        }
        self.searched_folders.push(canonical_path);
        for path in entry::files_under(folder, limit) {
            if loading::is_source_file(&path) {
                self.add_file(path, scope)?;
            }
        }
        Ok(())
    }

    /// Reads a file and indexes its references, unless it is indexed already. Fails only if the search is cancelled.
    fn add_file(&mut self, path: PathBuf, scope: &SearchScope) -> Result<(), SearchError> {
        scope.check_cancelled()?;
        if self.paths.insert(path.clone()) {
            self.files.push(IndexedFile {
                canonical_path: disk::canonical_path(&path),
                references: references_in(&entry::read_text(&path, scope.options)),
                path,
            });
        }
        Ok(())
    }

    /// Returns the files that may read the file with the canonical path `target`: the file itself, every file that
    /// refers to it directly or through other files, and the ISF effects of any vertex shaders among those.
    ///
    /// Files are matched by name alone, so the caller must load each one to know whether it really reads `target`.
    pub fn possible_readers(&self, target: &Path, scope: &SearchScope) -> Vec<PathBuf> {
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (file_index, file) in self.files.iter().enumerate() {
            for reference in &file.references {
                by_key.entry(reference.key.clone()).or_default().push(file_index);
            }
        }
        // An included file that is not indexed, such as a `.h` file, might itself include the target.
        let indexed: HashSet<_> = self.files.iter().map(|file| path_key(&file.path)).collect();
        let references = self.files.iter().flat_map(|file| &file.references);
        let mut pending: Vec<_> = references
            .filter(|reference| reference.is_include && !indexed.contains(&reference.key))
            .map(|reference| reference.key.clone())
            .collect();

        let mut readers = Vec::new();
        pending.push(path_key(target));
        for file in self.files.iter().filter(|file| file.canonical_path == target) {
            pending.push(path_key(&file.path));
            readers.push(file.path.clone());
        }
        while let Some(key) = pending.pop() {
            for file_index in by_key.remove(&key).unwrap_or_default() {
                pending.push(path_key(&self.files[file_index].path));
                readers.push(self.files[file_index].path.clone());
            }
        }
        // An ISF effect reads the vertex shader next to it without referring to it by name.
        let effects = readers.iter().map(PathBuf::as_path).chain([target]);
        let effects: Vec<_> = effects
            .filter_map(|path| vertex::find_isf_effect(path, scope.options))
            .collect();
        readers.extend(effects);
        readers
    }
}
