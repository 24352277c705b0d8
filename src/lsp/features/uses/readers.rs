//! Finds the shaders of a workspace that may read a file, without loading the others.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Failure, SearchScope};
use crate::disk;
use crate::formats::entry::{self, SearchLimit};
use crate::lsp::features::{is_source_file, vertex};

/// The shader files of a workspace, and the names of the files that each refers to.
#[derive(Default)]
pub struct Index {
    /// In the order in which they were found.
    files: Vec<IndexedFile>,
    searched_folders: Vec<PathBuf>,
    /// The paths in `files`.
    paths: HashSet<PathBuf>,
}

struct IndexedFile {
    path: PathBuf,
    identity: PathBuf,
    references: Vec<Reference>,
}

/// A file name in a directive.
struct Reference {
    key: String,
    is_include: bool,
}

/// The form in which file names are compared. It ignores case, as some file systems do, and the `.wgsl` that
/// compute.toys leaves out.
fn key_of(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    last.to_lowercase().trim_end_matches(".wgsl").to_owned()
}

fn key_of_path(path: &Path) -> String {
    key_of(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// What the directives of a text have in quotes or, in an `#include`, in angle brackets. The library is left out.
fn references_in(text: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    for line in text.split(['\n', '\r']) {
        let Some((_, directive)) = line.split_once('#') else {
            continue;
        };
        let is_include = directive.contains("include");
        let is_delimiter = |letter| matches!(letter, '"' | '\'') || is_include && matches!(letter, '<' | '>');
        for name in directive.split(is_delimiter).skip(1).step_by(2) {
            if !name.starts_with("halfshade/") {
                let key = key_of(name);
                references.push(Reference { key, is_include });
            }
        }
    }
    references
}

impl Index {
    /// Indexes the open texts, the workspace's folders and the include folders.
    pub fn of(scope: &SearchScope) -> Result<Self, Failure> {
        let mut index = Self::default();
        for path in scope.options.unsaved.keys() {
            index.add_file(path.clone(), scope)?;
        }
        for folder in scope.folders.iter().chain(&scope.options.include_folders) {
            index.add_folder(folder, SearchLimit::EVERYTHING, scope)?;
        }
        Ok(index)
    }

    /// Indexes the folder of a file that lies outside the workspace. That may be any folder, so the search is bounded.
    pub fn add_neighbours(&mut self, file: &Path, scope: &SearchScope) -> Result<(), Failure> {
        self.add_folder(disk::parent_folder(file), SearchLimit::NEARBY, scope)
    }

    fn add_folder(&mut self, folder: &Path, reach: SearchLimit, scope: &SearchScope) -> Result<(), Failure> {
        let identity = disk::canonical_path(folder);
        if self.searched_folders.iter().any(|known| identity.starts_with(known)) {
            return Ok(());
        }
        self.searched_folders.push(identity);
        for path in entry::files_under(folder, reach) {
            if is_source_file(&path) {
                self.add_file(path, scope)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, scope: &SearchScope) -> Result<(), Failure> {
        scope.check_cancelled()?;
        if self.paths.insert(path.clone()) {
            self.files.push(IndexedFile {
                identity: disk::canonical_path(&path),
                references: references_in(&entry::read_text(&path, scope.options)),
                path,
            });
        }
        Ok(())
    }

    /// The files that are `target` or may lead to it. Only loading one tells whether it does.
    pub fn possible_readers(&self, target: &Path, scope: &SearchScope) -> Vec<PathBuf> {
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, file) in self.files.iter().enumerate() {
            for reference in &file.references {
                by_key.entry(reference.key.clone()).or_default().push(number);
            }
        }
        // An include that is not indexed, such as a `.h` file, may lead anywhere.
        let indexed: HashSet<_> = self.files.iter().map(|file| key_of_path(&file.path)).collect();
        let references = self.files.iter().flat_map(|file| &file.references);
        let mut pending: Vec<_> = references
            .filter(|reference| reference.is_include && !indexed.contains(&reference.key))
            .map(|reference| reference.key.clone())
            .collect();
        let mut readers = Vec::new();
        pending.push(key_of_path(target));
        for file in self.files.iter().filter(|file| file.identity == target) {
            pending.push(key_of_path(&file.path));
            readers.push(file.path.clone());
        }
        while let Some(key) = pending.pop() {
            for number in by_key.remove(&key).unwrap_or_default() {
                pending.push(key_of_path(&self.files[number].path));
                readers.push(self.files[number].path.clone());
            }
        }
        // An ISF effect reads the vertex shader beside it without naming it.
        let effects = readers.iter().map(PathBuf::as_path).chain([target]);
        let effects: Vec<_> = effects
            .filter_map(|path| vertex::effect_beside(path, scope.options))
            .collect();
        readers.extend(effects);
        readers
    }
}
