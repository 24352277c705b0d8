//! The text that a scene was built from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Project;
use crate::formats::shadertoy;
use crate::history::Digest;
use crate::syntax::source::Origin;

/// A version of a shader that has been built successfully, and can be built again without its files.
pub struct LoadedText {
    pub(super) project: Project,
    pub(super) texts: BTreeMap<PathBuf, String>,
    /// The digest of this text's version in the history. It is None for unsaved text, and if no history is kept.
    pub digest: Option<Digest>,
}

impl LoadedText {
    /// Returns the project as it was loaded, without a debug view or a wipe.
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub(super) fn new(project: Project, path: &Path, digest: Option<Digest>) -> Self {
        let mut texts = BTreeMap::new();
        for (_, source) in project.sources.iter() {
            if let Origin::Disk(path) = &source.origin {
                texts.insert(path.clone(), source.text.clone());
            }
        }
        // The sources of Shadertoy JSON are its tabs, which cannot be loaded again without the document.
        if shadertoy::is_json_or_zip(path)
            && let Ok(document) = std::fs::read_to_string(path)
        {
            texts.insert(path.to_owned(), document);
        }
        Self { project, texts, digest }
    }
}
