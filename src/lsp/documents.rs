//! The documents that are open in the editor, with their unsaved text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::{LoadOptions, disk};

/// A file that is open in the editor.
#[derive(Clone)]
pub struct Document {
    /// The URI, exactly as the editor sent it.
    pub uri: String,
    /// The editor's version number of the text.
    pub version: Value,
    pub text: String,
    pub canonical_path: PathBuf,
    /// The value of [`OpenDocuments::revision`] when the text last changed.
    pub revision: u64,
}

/// All open documents. A clone is cheap, because it shares the texts.
#[derive(Clone)]
pub struct OpenDocuments {
    /// The options for loading shaders, without the unsaved texts.
    base_options: Arc<LoadOptions>,
    by_path: BTreeMap<PathBuf, Arc<Document>>,
    revision: u64,
}

impl OpenDocuments {
    pub fn new(base_options: LoadOptions) -> Self {
        Self {
            base_options: Arc::new(base_options),
            by_path: BTreeMap::new(),
            revision: 0,
        }
    }

    /// Returns a counter that increases whenever a document is opened, changed or closed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PathBuf, &Document)> {
        self.by_path.iter().map(|(path, document)| (path, document.as_ref()))
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_path.keys()
    }

    /// Returns the document that the editor opened under exactly this path.
    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.by_path.get(path).map(Arc::as_ref)
    }

    /// Returns the open document of the file with this canonical path, whichever path the editor opened it under.
    pub fn find_canonical(&self, canonical_path: &Path) -> Option<&Document> {
        let mut documents = self.by_path.values().map(Arc::as_ref);
        documents.find(|document| document.canonical_path == canonical_path)
    }

    /// Returns options for loading a shader, in which the text of every open document replaces its file.
    pub fn load_options(&self) -> LoadOptions {
        self.load_options_with(|_| true)
    }

    /// Returns options for loading a shader, in which the text of each document that `is_wanted` accepts replaces its
    /// file.
    pub fn load_options_with(&self, is_wanted: impl Fn(&Document) -> bool) -> LoadOptions {
        let mut options = LoadOptions::clone(&self.base_options);
        for (path, document) in self.iter() {
            if is_wanted(document) {
                options.unsaved.insert(path.clone(), document.text.clone());
            }
        }
        options
    }

    /// Opens a document or replaces its text. `identifier` is LSP's `textDocument` object, with the URI and version.
    pub fn set_text(&mut self, path: &Path, identifier: &Value, text: String) {
        self.revision += 1;
        let document = Document {
            uri: identifier["uri"].as_str().unwrap_or_default().to_owned(),
            version: identifier["version"].clone(),
            text,
            canonical_path: disk::canonical_path(path),
            revision: self.revision,
        };
        self.by_path.insert(path.to_owned(), Arc::new(document));
    }

    pub fn close(&mut self, path: &Path) {
        self.revision += 1;
        self.by_path.remove(path);
    }

    /// Resolves the canonical path of the document at `path` again, since it is known only once the file exists.
    pub fn refresh_canonical_path(&mut self, path: &Path) {
        if let Some(document) = self.by_path.get_mut(path) {
            Arc::make_mut(document).canonical_path = disk::canonical_path(path);
        }
    }
}
