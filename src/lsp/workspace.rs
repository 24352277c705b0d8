//! The editor's workspace: its folders, its open documents, and the shader that each file belongs to.
//!
//! A clone of a [`Workspace`] is a cheap snapshot that another thread can work on. All clones share one cache of loaded
//! shaders, and each clone uses a cached shader only if it matches that clone's own texts.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::documents::OpenDocuments;
use super::features::{is_source_file, vertex};
use super::library_copy;
use super::positions::path_to_uri;
use super::shader::Shader;
use crate::formats::{entry, shadertoy};
use crate::syntax::source::Origin;
use crate::{LoadOptions, disk};

#[derive(Clone)]
pub struct Workspace {
    pub folders: Vec<PathBuf>,
    pub documents: OpenDocuments,
    /// Counts the changes on disk after which a file may belong to a different shader.
    disk_revision: u64,
    cache: Arc<Mutex<Cache>>,
}

#[derive(Default)]
struct Cache {
    /// Maps a file to the entry (main) file of its shader. Finding an entry reads the whole workspace, so the result is
    /// kept while the user types.
    entries: HashMap<PathBuf, CachedEntry>,
    /// Maps an entry file to its loaded shader.
    shaders: HashMap<PathBuf, Arc<Shader>>,
}

struct CachedEntry {
    entry: PathBuf,
    /// The workspace's `disk_revision` when the entry was found.
    disk_revision: u64,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>, options: LoadOptions) -> Self {
        Self {
            folders,
            documents: OpenDocuments::new(options),
            disk_revision: 0,
            cache: Arc::default(),
        }
    }

    /// Locks the shared cache. The lock must never be held while a shader is loaded or compiled.
    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens a document or replaces its text. `identifier` is LSP's `textDocument` object, with the URI and version.
    ///
    /// For a newly opened file, the shader that it belongs to will be searched for again.
    pub fn set_text(&mut self, path: &Path, identifier: &Value, text: String) {
        let was_open = self.documents.get(path).is_some();
        self.documents.set_text(path, identifier, text);
        if !was_open {
            self.cache().entries.remove(path);
        }
    }

    /// Records that the file or folder at `path` was created, changed or deleted.
    ///
    /// A loaded shader detects changes to its own files by itself. But only a new search can find that another shader
    /// now includes a file, so a change to a source file or a folder invalidates the cached entry files.
    pub fn record_disk_change(&mut self, path: &Path) {
        if is_source_file(path) || path.is_dir() {
            self.disk_revision += 1;
        }
        self.documents.refresh_canonical_path(path);
    }

    /// Returns the entry (main) file of the shader that `path` is part of, from the cache if that is still valid.
    fn entry_for(&self, path: &Path) -> PathBuf {
        if let Some(cached) = self.cache().entries.get(path)
            && cached.disk_revision >= self.disk_revision
        {
            return cached.entry.clone();
        }
        let entry = self.find_entry(path);
        self.cache_entry(path, &entry);
        entry
    }

    /// Records that `entry` is the entry file of the shader that `path` is part of.
    fn cache_entry(&self, path: &Path, entry: &Path) {
        let cached = CachedEntry {
            entry: entry.to_owned(),
            disk_revision: self.disk_revision,
        };
        self.cache().entries.insert(path.to_owned(), cached);
    }

    /// Searches for the entry (main) file of the shader that `path` is part of, in the file's own folder and in the
    /// workspace folders that contain it. A Shadertoy export is its own entry, and the entry of an ISF vertex shader
    /// is the effect next to it.
    fn find_entry(&self, path: &Path) -> PathBuf {
        if shadertoy::is_json_or_zip(path) {
            return path.to_owned();
        }
        let options = self.documents.load_options();
        if let Some(effect) = vertex::find_isf_effect(path, &options) {
            return effect;
        }
        let mut folders = Vec::new();
        if let Some(parent) = path.parent() {
            folders.push(parent.to_owned());
        }
        folders.extend(self.folders.iter().filter(|folder| path.starts_with(folder)).cloned());
        entry::find(path, &folders, &options)
    }

    /// Returns the shader that the file at `path` is part of. If no other shader reads the file, it is loaded as a
    /// shader of its own. A cached shader is reloaded only if one of its files has changed.
    pub fn shader_containing(&self, path: &Path) -> Arc<Shader> {
        let canonical_path = match self.documents.get(path) {
            Some(document) => document.canonical_path.clone(),
            None => disk::canonical_path(path),
        };
        // The cached entry may no longer read the file. In that case the second attempt searches again.
        for _ in 0..2 {
            let entry = self.entry_for(path);
            let shader = self.shader_with_entry(&entry);
            if entry == path || shader.reads(&canonical_path) {
                return shader;
            }
            self.cache().entries.remove(path);
        }
        self.cache_entry(path, path);
        self.shader_with_entry(path)
    }

    /// Returns the shader with this entry file. It comes from the cache if it is up to date, and otherwise it is
    /// loaded, and cached unless another thread has cached a newer version.
    fn shader_with_entry(&self, entry: &Path) -> Arc<Shader> {
        let previous = self.cache().shaders.get(entry).cloned();
        if let Some(previous) = &previous
            && previous.is_current(&self.documents)
        {
            return Arc::clone(previous);
        }
        let shader = Arc::new(Shader::load(entry, &self.documents, previous.as_deref()));

        let mut cache = self.cache();
        // An open file that was treated as a shader of its own may have become part of this shader.
        for (path, document) in self.documents.iter() {
            let was_read = previous.as_ref().is_some_and(|old| old.reads(&document.canonical_path));
            let was_own_entry = cache.entries.get(path).is_some_and(|cached| cached.entry == *path);
            if was_own_entry && path != entry && !was_read && shader.reads(&document.canonical_path) {
                cache.entries.remove(path);
            }
        }

        match cache.shaders.get(entry) {
            // Another thread has loaded the same texts in the meantime. Sharing its shader saves a compile.
            Some(other) if other.has_same_dependencies(&shader) => Arc::clone(other),
            Some(other) if other.revision > shader.revision => shader,
            _ => {
                cache.shaders.insert(entry.to_owned(), Arc::clone(&shader));
                shader
            }
        }
    }

    /// Removes from the cache the shaders that no open document is part of. Shaders that were loaded from a newer
    /// snapshot of the workspace are kept.
    pub fn drop_unused_shaders(&self) {
        let mut cache = self.cache();
        let cached_entries = self.documents.paths().filter_map(|path| cache.entries.get(path));
        let used: HashSet<_> = cached_entries.map(|cached| cached.entry.clone()).collect();
        let revision = self.documents.revision();
        cache
            .shaders
            .retain(|entry, shader| used.contains(entry) || shader.revision > revision);
    }

    /// Returns the URI of a file. If the file is open, this is the URI that the editor opened it with.
    pub fn file_uri(&self, path: &Path) -> Option<String> {
        let canonical_path = disk::canonical_path(path);
        match self.documents.find_canonical(&canonical_path) {
            Some(document) => Some(document.uri.clone()),
            None => path_to_uri(&canonical_path),
        }
    }

    /// Returns a URI under which the editor can open a source text, or `None` if the text has no file.
    ///
    /// A module of the built-in library is first written to a read-only file.
    pub fn source_uri(&self, origin: &Origin, text: &str) -> Option<String> {
        match origin {
            Origin::Disk(path) => self.file_uri(path),
            Origin::BuiltIn(name) => path_to_uri(&library_copy::write(name, text).ok()?),
            _ => None,
        }
    }
}
