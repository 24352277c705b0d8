//! The editor's open texts, and the shader that each belongs to.
//!
//! A clone of a [`Workspace`] is a cheap snapshot that another thread can work on. All clones share one cache, and each
//! takes from it only what is still right for its own texts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::features::{is_source_file, vertex};
use super::library_copy;
use super::positions::uri_of;
use super::shader::Shader;
use crate::formats::{entry, shadertoy};
use crate::syntax::source::Origin;
use crate::{LoadOptions, disk};

/// A text that is open in the editor.
#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: Value,
    pub text: String,
    /// The canonical path of its file.
    pub identity: PathBuf,
    /// The workspace's revision when the text last changed.
    pub revision: u64,
}

#[derive(Clone)]
pub struct Workspace {
    pub folders: Vec<PathBuf>,
    /// Without the open texts.
    options: Arc<LoadOptions>,
    documents: BTreeMap<PathBuf, Arc<Document>>,
    /// Counts the changes to `documents`.
    revision: u64,
    /// Counts the changes on the disk that may have moved a file to another shader.
    disk_revision: u64,
    cache: Arc<Mutex<Cache>>,
}

#[derive(Default)]
struct Cache {
    /// By the file. Looking for an entry reads the whole workspace, so they are kept while the user types.
    entries: HashMap<PathBuf, FoundEntry>,
    /// By the entry.
    shaders: HashMap<PathBuf, Arc<Shader>>,
}

struct FoundEntry {
    entry: PathBuf,
    disk_revision: u64,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>, options: LoadOptions) -> Self {
        Self {
            folders,
            options: Arc::new(options),
            documents: BTreeMap::new(),
            revision: 0,
            disk_revision: 0,
            cache: Arc::default(),
        }
    }

    /// The lock is never held during a load or a compile.
    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.documents.keys()
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path).map(Arc::as_ref)
    }

    /// The open text of the file that has this canonical path.
    pub fn document_of(&self, identity: &Path) -> Option<&Document> {
        let mut documents = self.documents.values().map(Arc::as_ref);
        documents.find(|document| document.identity == identity)
    }

    /// The load options with every open text.
    pub fn options(&self) -> LoadOptions {
        self.options_with(|_| true)
    }

    /// The load options with some of the open texts.
    pub fn options_with(&self, is_wanted: impl Fn(&Document) -> bool) -> LoadOptions {
        let mut options = LoadOptions::clone(&self.options);
        for (path, document) in self.documents.iter().filter(|(_, document)| is_wanted(document)) {
            options.unsaved.insert(path.clone(), document.text.clone());
        }
        options
    }

    /// Opens a document or replaces its text. `identifier` is the protocol's, with the URI and the version.
    pub fn set_text(&mut self, path: &Path, identifier: &Value, text: String) {
        self.revision += 1;
        let document = Document {
            uri: identifier["uri"].as_str().unwrap_or_default().to_owned(),
            version: identifier["version"].clone(),
            text,
            identity: disk::canonical_path(path),
            revision: self.revision,
        };
        if self.documents.insert(path.to_owned(), Arc::new(document)).is_none() {
            self.cache().entries.remove(path);
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.revision += 1;
        self.documents.remove(path);
    }

    /// Takes note that the file or folder at `path` was created, changed or deleted.
    ///
    /// A shader notices by itself that its files have changed. Only a search notices that a file has a new reader.
    pub fn note_disk_change(&mut self, path: &Path) {
        if is_source_file(path) || path.is_dir() {
            self.disk_revision += 1;
        }
        // A file's canonical path is only known once it exists.
        if let Some(document) = self.documents.get_mut(path) {
            Arc::make_mut(document).identity = disk::canonical_path(path);
        }
    }

    /// The entry file of the shader that `path` is part of.
    pub fn entry_of(&self, path: &Path) -> PathBuf {
        if let Some(found) = self.cache().entries.get(path)
            && found.disk_revision >= self.disk_revision
        {
            return found.entry.clone();
        }
        let entry = self.find_entry(path);
        self.remember_entry(path, &entry);
        entry
    }

    fn remember_entry(&self, path: &Path, entry: &Path) {
        let found = FoundEntry {
            entry: entry.to_owned(),
            disk_revision: self.disk_revision,
        };
        self.cache().entries.insert(path.to_owned(), found);
    }

    fn find_entry(&self, path: &Path) -> PathBuf {
        if shadertoy::is_json_or_zip(path) {
            return path.to_owned();
        }
        let options = self.options();
        let containing = self.folders.iter().filter(|folder| path.starts_with(folder));
        let own_folder = path.parent().map(Path::to_owned);
        let folders: Vec<_> = own_folder.into_iter().chain(containing.cloned()).collect();
        vertex::effect_beside(path, &options).unwrap_or_else(|| entry::find(path, &folders, &options))
    }

    /// The shader that `path` is part of. It is loaded again only if one of its own files has changed.
    pub fn shader_of(&self, path: &Path) -> Arc<Shader> {
        let identity = match self.document(path) {
            Some(document) => document.identity.clone(),
            None => disk::canonical_path(path),
        };
        // A remembered entry may have stopped reading the file, so there is a second try.
        for _ in 0..2 {
            let entry = self.entry_of(path);
            let shader = self.shader_at(&entry);
            if entry == path || shader.reads(&identity) {
                return shader;
            }
            self.cache().entries.remove(path);
        }
        self.remember_entry(path, path);
        self.shader_at(path)
    }

    fn shader_at(&self, entry: &Path) -> Arc<Shader> {
        let previous = self.cache().shaders.get(entry).cloned();
        if let Some(current) = previous.as_ref().filter(|shader| shader.is_current(self)) {
            return Arc::clone(current);
        }
        let shader = Arc::new(Shader::load(entry, self, previous.as_deref()));
        let mut cache = self.cache();
        // An open file that stood alone may be part of this shader now.
        for (path, document) in &self.documents {
            let was_read = previous.as_ref().is_some_and(|old| old.reads(&document.identity));
            let stood_alone = cache.entries.get(path).is_some_and(|found| found.entry == *path);
            if stood_alone && path != entry && !was_read && shader.reads(&document.identity) {
                cache.entries.remove(path);
            }
        }
        match cache.shaders.get(entry) {
            // Another thread has loaded the same texts meanwhile. Sharing its shader spares a compile.
            Some(other) if other.has_same_inputs(&shader) => Arc::clone(other),
            Some(other) if other.revision > shader.revision => shader,
            _ => {
                cache.shaders.insert(entry.to_owned(), Arc::clone(&shader));
                shader
            }
        }
    }

    /// Frees the shaders that no open file is part of.
    pub fn drop_unused_shaders(&self) {
        let mut cache = self.cache();
        let found = self.documents.keys().filter_map(|path| cache.entries.get(path));
        let used: HashSet<_> = found.map(|found| found.entry.clone()).collect();
        let is_newer = |shader: &Shader| shader.revision > self.revision;
        cache
            .shaders
            .retain(|entry, shader| used.contains(entry) || is_newer(shader));
    }

    /// The URI of a file, as the editor spells it if it has it open.
    pub fn uri_of_file(&self, path: &Path) -> Option<String> {
        let identity = disk::canonical_path(path);
        match self.document_of(&identity) {
            Some(document) => Some(document.uri.clone()),
            None => uri_of(&identity),
        }
    }

    /// The URI of a text. A module of the library is written out first.
    pub fn uri(&self, origin: &Origin, text: &str) -> Option<String> {
        match origin {
            Origin::Disk(path) => self.uri_of_file(path),
            Origin::BuiltIn(name) => uri_of(&library_copy::write(name, text).ok()?),
            _ => None,
        }
    }
}
