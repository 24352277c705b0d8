//! A source text that is open in the editor, and the tab that leads to it.

use super::files::SourceFile;
use super::text::Buffer;
use crate::diagnostic::Location;
use crate::disk;
use crate::syntax::Language;
use crate::syntax::source::Origin;

/// One source text of the open shader.
#[derive(Clone, Debug, PartialEq)]
pub struct FileTab {
    /// The source as the shader names it, which is also how diagnostics name it.
    pub origin: Origin,
    /// The source with a canonical path, which identifies its document.
    pub key: Origin,
    pub language: Language,
}

impl FileTab {
    pub fn new(origin: Origin, language: Language) -> Self {
        let key = match &origin {
            Origin::Disk(path) => Origin::Disk(disk::canonical_path(path)),
            other => other.clone(),
        };
        Self { origin, key, language }
    }

    /// Returns whether a diagnostic's location is in this source.
    pub fn contains(&self, location: &Location) -> bool {
        self.origin.name() == *location.pass.as_ref().unwrap_or(&location.file)
    }
}

pub struct Document {
    pub tab: FileTab,
    pub buffer: Buffer,
    /// The file that the text is saved in. With None, the text is read-only.
    pub file: Option<SourceFile>,
    /// The buffer's revision when the editor last reacted to its edits.
    pub(super) seen_revision: u64,
}

impl Document {
    pub fn is_modified(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.is_modified(&self.buffer))
    }

    pub fn has_conflict(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.has_conflict(&self.buffer))
    }
}
