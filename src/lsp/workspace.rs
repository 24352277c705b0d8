//! The editor's open texts, and the shader that each belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::checker::Job;
use super::positions::uri_of;
use crate::formats::{Loaded, entry};
use crate::syntax::source::Origin;
use crate::{LoadOptions, disk};

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: Value,
}

pub struct Workspace {
    pub folders: Vec<PathBuf>,
    /// With the open texts.
    pub options: LoadOptions,
    pub documents: BTreeMap<PathBuf, Document>,
    /// By the file. Looking for one reads the workspace, so they are kept while the user types.
    entries: HashMap<PathBuf, PathBuf>,
    /// By the entry.
    loaded: HashMap<PathBuf, Arc<Loaded>>,
}

/// Where the library's modules are written, for an editor to open.
pub fn library_folder() -> PathBuf {
    let cache = directories::ProjectDirs::from("", "", "halfshade").map(|own| own.cache_dir().to_owned());
    cache
        .unwrap_or_else(std::env::temp_dir)
        .join(concat!("library-", env!("CARGO_PKG_VERSION")))
}

/// The URI of a file, as the editor spells it if it has it open.
pub fn uri_among(documents: &BTreeMap<PathBuf, Document>, path: &Path) -> Option<String> {
    let real = disk::identity(path);
    let open = documents.iter().find(|(open, _)| disk::identity(open) == real);
    open.map(|(_, document)| document.uri.clone()).or_else(|| uri_of(&real))
}

impl Workspace {
    pub fn new(options: LoadOptions) -> Self {
        Self {
            folders: Vec::new(),
            options,
            documents: BTreeMap::new(),
            entries: HashMap::new(),
            loaded: HashMap::new(),
        }
    }

    pub fn open(&mut self, path: &Path, document: &Value, text: String) {
        self.change(path, document, text);
        self.entries.remove(path);
    }

    pub fn change(&mut self, path: &Path, document: &Value, text: String) {
        let uri = document["uri"].as_str().unwrap_or_default().to_owned();
        self.documents.insert(
            path.to_owned(),
            Document {
                uri,
                version: document["version"].clone(),
            },
        );
        // The edit may have made it the user of a file that stood alone.
        self.entries.retain(|file, entry| {
            file != entry
                || !file
                    .file_name()
                    .is_some_and(|name| file != path && text.contains(&*name.to_string_lossy()))
        });
        self.options.unsaved.insert(path.to_owned(), text);
        self.loaded.clear();
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.remove(path);
        self.options.unsaved.remove(path);
        self.loaded.clear();
    }

    /// For when the disk has changed.
    pub fn forget(&mut self) {
        self.entries.clear();
        self.loaded.clear();
    }

    pub fn entry_of(&mut self, path: &Path) -> PathBuf {
        let find = || {
            let own = path.parent().map(Path::to_owned);
            let is_inside = |folder: &&PathBuf| path.starts_with(folder);
            let folders: Vec<_> = own
                .into_iter()
                .chain(self.folders.iter().filter(is_inside).cloned())
                .collect();
            if crate::formats::shadertoy::is_document(path) {
                path.to_owned()
            } else {
                entry::find(path, &folders, &self.options)
            }
        };
        self.entries.entry(path.to_owned()).or_insert_with(find).clone()
    }

    /// The shader that `path` is part of.
    pub fn load(&mut self, path: &Path) -> Arc<Loaded> {
        let entry = self.entry_of(path);
        let loaded = Arc::clone(
            self.loaded
                .entry(entry.clone())
                .or_insert_with(|| Arc::new(Loaded::of(&entry, &self.options))),
        );
        if entry == path || loaded.file_at(path).is_some() {
            return loaded;
        }
        self.entries.insert(path.to_owned(), path.to_owned());
        self.load(path)
    }

    /// All that is open is checked, since any text may include the one that has changed.
    pub fn job(&mut self, changed: Option<&Path>) -> Job {
        let mut paths: Vec<_> = self
            .documents
            .keys()
            .filter(|path| !path.starts_with(library_folder()))
            .cloned()
            .collect();
        paths.sort_by_key(|path| Some(path.as_path()) != changed);
        let shaders = paths.into_iter().map(|path| (self.load(&path), path)).collect();
        Job {
            shaders,
            documents: self.documents.clone(),
            changed: changed.into_iter().map(Path::to_owned).collect(),
        }
    }

    /// A module of the library is written out first.
    pub fn uri(&self, origin: &Origin, text: &str) -> Option<String> {
        match origin {
            Origin::Disk(path) => uri_among(&self.documents, path),
            Origin::BuiltIn(name) => {
                let path = library_folder().join(Path::new(name).file_name()?);
                std::fs::create_dir_all(library_folder())
                    .and_then(|()| std::fs::write(&path, text))
                    .ok()?;
                uri_of(&path)
            }
            _ => None,
        }
    }
}
