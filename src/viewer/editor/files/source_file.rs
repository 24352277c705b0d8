//! The file behind a document: what the disk holds, and how the edited text relates to that.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::drafts::{Draft, Drafts};
use super::format::DecodedFile;
use super::saving;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::{self, FileChange, FileStamp};
use crate::limits;
use crate::syntax::files;
use crate::viewer::editor::text::{Buffer, Difference, EditKind, Selection};

pub struct SourceFile {
    /// The file's canonical path.
    pub path: PathBuf,
    /// The file's stamp from just before it was last read.
    pub stamp: FileStamp,
    /// Why the last save failed.
    pub save_error: Option<Error>,
    /// Why the unsaved text could not be stored as a draft.
    pub draft_error: Option<Error>,
    /// The contents of the file when it was last read.
    on_disk: DecodedFile,
    /// The hash of the contents that the edits started from.
    base: u64,
    /// The text that the edits started from, or None if the edits were recovered and the file has changed since.
    base_text: Option<String>,
    draft: Option<Draft>,
}

impl SourceFile {
    /// Reads the file at the canonical `path`, and returns it with a buffer of its text. If an earlier window left
    /// unsaved text for the file, the buffer has that text, as an edit that can be undone.
    pub fn open(path: &Path, drafts: &Drafts) -> Result<(Self, Buffer)> {
        let stamp = FileStamp::for_path(path);
        let draft = drafts.abandoned().into_iter().find(|draft| draft.path() == path);
        let on_disk = match read(path) {
            // The unsaved text is all that is left of a deleted file.
            Err(_) if draft.is_some() && !path.exists() => DecodedFile::new(Vec::new()),
            read => read?,
        };
        let mut buffer = Buffer::new(on_disk.text.clone());
        let mut file = Self {
            path: path.to_owned(),
            stamp,
            save_error: None,
            draft_error: None,
            base: xxh3_64(&on_disk.bytes),
            base_text: Some(on_disk.text.clone()),
            on_disk,
            draft: None,
        };
        if let Some(draft) = draft {
            // The two are equal if the window ended right after a save.
            if draft.text() != buffer.text() {
                let first_change = Difference::between(buffer.text(), draft.text()).replaced.start;
                buffer.set_text(draft.text(), EditKind::Other);
                buffer.select(Selection::at(first_change));
            }
            // The file has changed since the draft's edits began. Keeping the draft's base makes that a conflict.
            if draft.base() != file.base && path.exists() {
                file.base = draft.base();
                file.base_text = None;
            }
            file.draft = Some(draft);
        }
        Ok((file, buffer))
    }

    pub fn is_modified(&self, buffer: &Buffer) -> bool {
        buffer.text() != self.on_disk.text
    }

    /// Returns whether the file has changed on disk while `buffer` had unsaved edits.
    pub fn has_conflict(&self, buffer: &Buffer) -> bool {
        self.base_text.as_ref() != Some(&self.on_disk.text) && self.is_modified(buffer)
    }

    pub fn bytes_on_disk(&self) -> &[u8] {
        &self.on_disk.bytes
    }

    /// Reads the file again. A buffer without unsaved edits takes the new text, as an edit that can be undone. A file
    /// that cannot be read counts as unchanged, because some editors remove a file for a moment while they save it.
    pub fn reload(&mut self, buffer: &mut Buffer) {
        self.stamp = FileStamp::for_path(&self.path);
        let Ok(on_disk) = read(&self.path) else { return };
        let was_modified = self.is_modified(buffer);
        self.on_disk = on_disk;
        if was_modified && self.is_modified(buffer) {
            return;
        }
        self.revert(buffer);
    }

    /// Replaces the text of `buffer` with the file's, as an edit that can be undone.
    pub fn revert(&mut self, buffer: &mut Buffer) {
        buffer.set_text(&self.on_disk.text, EditKind::Other);
        self.accept_disk_as_base();
        self.save_error = None;
    }

    /// Ends a conflict in favour of the buffer, so that the next save overwrites what the file holds now.
    pub fn accept_disk_as_base(&mut self) {
        self.base = xxh3_64(&self.on_disk.bytes);
        self.base_text = Some(self.on_disk.text.clone());
    }

    /// Returns the bytes that a save of `buffer` writes.
    pub fn encode(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        self.on_disk.encode(buffer.text()).map_err(|unencodable| {
            let message = format!(
                "cannot write {}: the file is not UTF-8, and its encoding has no `{}` for line {}",
                self.path.display(),
                unencodable.character,
                unencodable.line
            );
            let hint = "remove that character, or use Save as, which then writes UTF-8";
            Diagnostic::error(message).hint(hint).into()
        })
    }

    /// Returns the bytes for a copy of `buffer` in another file. They are UTF-8 if this file's encoding cannot hold it.
    pub fn encode_copy(&self, buffer: &Buffer) -> Vec<u8> {
        self.encode(buffer).unwrap_or_else(|_| buffer.text().into())
    }

    /// Returns the text that the compiler would read from the file after a save of `buffer`.
    pub fn text_after_save(&self, buffer: &Buffer) -> String {
        files::decode(&self.encode_copy(buffer), &self.path).unwrap_or_else(|_| buffer.text().to_owned())
    }

    /// Writes `buffer` into the file, unless another program has changed the file since the edits began.
    pub fn save(&mut self, buffer: &mut Buffer) -> Result<()> {
        self.reload(buffer);
        if self.has_conflict(buffer) {
            let cause = "another program has changed it; choose in the editor which version to keep";
            return Err(Error::file("write", &self.path, cause));
        }
        let outcome = self.write(buffer);
        self.save_error = outcome.clone().err();
        self.reload(buffer);
        outcome
    }

    fn write(&mut self, buffer: &mut Buffer) -> Result<()> {
        let change = FileChange {
            path: self.path.clone(),
            old_contents: self.on_disk.bytes.clone(),
            new_contents: self.encode(buffer)?,
        };
        if !self.path.exists() {
            saving::create(&self.path, &change.new_contents)?;
        } else if self.is_modified(buffer) {
            saving::replace(&change)?;
        }
        self.on_disk = DecodedFile::new(change.new_contents);
        self.revert(buffer);
        buffer.end_undo_step();
        Ok(())
    }

    /// Stores the unsaved text of `buffer` as a draft, or deletes the draft if there is no unsaved text. `shader` is
    /// the canonical path of the open shader's entry file.
    pub fn update_draft(&mut self, buffer: &Buffer, drafts: &Drafts, shader: &Path) {
        self.draft_error = None;
        if !self.is_modified(buffer) {
            self.accept_disk_as_base();
            return self.replace_draft(None);
        }
        if let Some(draft) = &mut self.draft
            && draft.base() == self.base
            && (draft.text() == buffer.text() || draft.try_append(buffer.text()))
        {
            return;
        }
        match drafts.create(&self.path, shader, self.base, buffer.text(), self.draft.is_some()) {
            Ok(draft) => self.replace_draft(Some(draft)),
            Err(cause) => self.draft_error = Some(Error::file("keep the unsaved text of", &self.path, cause)),
        }
    }

    fn replace_draft(&mut self, draft: Option<Draft>) {
        if let Some(old) = std::mem::replace(&mut self.draft, draft) {
            old.delete();
        }
    }
}

/// Reads a source file. Fails if it is too large, or is not text.
fn read(path: &Path) -> Result<DecodedFile> {
    let bytes = disk::read(path, limits::SOURCE_BYTES)?;
    files::decode(&bytes, path)?;
    Ok(DecodedFile::new(bytes))
}
