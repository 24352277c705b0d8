//! What the user does with whole files: saving, resolving a conflict, applying a fix, and restoring an older version.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::files::{self, SourceFile};
use super::text::{Buffer, EditKind, Selection};
use super::{Document, Editor};
use crate::diagnostic::{Error, Fix, Result};
use crate::disk::{self, FileChange};
use crate::viewer::command::{Command, RestoredFile, ShaderCommand};
use crate::{limits, terminal};

/// One of the two versions of a file that has changed on disk while it had unsaved text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Edited,
    OnDisk,
}

/// A file as it was before a restore.
pub(super) struct ReplacedFile {
    saved: RestoredFile,
    unsaved_text: Option<String>,
}

impl Editor {
    /// Returns the command to run in place of `command`. The studio's Write button first saves, because it changes the
    /// files on disk. The first attempt to quit is refused if that would lose text.
    pub fn intercept(&mut self, command: Command, now: Instant) -> Option<Command> {
        match command {
            Command::Shader(ShaderCommand::WriteParameters) if self.has_unsaved_text() => {
                self.save_all(now).then_some(command)
            }
            Command::Quit if self.would_lose_text() && !self.has_warned_of_quitting => {
                self.has_warned_of_quitting = true;
                self.needs_attention = true;
                let warning = "the unsaved text could not be stored; save or copy it, or quit again to lose it";
                Some(Command::Announce(warning.into()))
            }
            _ => Some(command),
        }
    }

    /// Saves every document that has unsaved text. Returns whether all were saved. Otherwise one that failed is shown.
    pub fn save_all(&mut self, now: Instant) -> bool {
        let mut saved_names = Vec::new();
        let mut errors = Vec::new();
        for (index, Document { buffer, file, .. }) in self.documents.iter_mut().enumerate() {
            let Some(file) = file else { continue };
            let is_shown_and_deleted = self.current == Some(index) && !file.path.exists();
            if !file.is_modified(buffer) && !is_shown_and_deleted {
                continue;
            }
            match file.save(buffer) {
                Ok(()) => saved_names.push(file.path.file_name().unwrap_or_default().display().to_string()),
                Err(error) => {
                    self.current = Some(index);
                    errors.push(error);
                }
            }
        }
        self.on_files_written(now);
        if !saved_names.is_empty() {
            self.notify(format!("saved {}", saved_names.join(", ")));
        }
        for error in &errors {
            self.needs_attention = true;
            self.report(error);
        }
        errors.is_empty()
    }

    /// Writes the shown text into a new file, whose `name` is relative to the folder of the old one. If the old file is
    /// the shader's entry file, it keeps its saved text, and the window opens the new one.
    pub fn save_as(&mut self, name: &Path, now: Instant) -> Result<()> {
        if name.file_name().is_none() {
            return Err(Error::new("type a name for the new file"));
        }
        let shader_key = self.shader_key.clone();
        let (buffer, file) = self.shown_file()?;
        let mut path = disk::parent_folder(&file.path).join(name);
        if path.extension().is_none() {
            path.set_extension(disk::extension(&file.path));
        }
        files::create(&path, &file.encode_copy(buffer))?;
        terminal::print_written_path(&path);
        if file.path == shader_key {
            file.revert(buffer);
            self.on_files_written(now);
            self.send(Command::OpenFile(path.clone()));
        }
        self.notify(format!("saved {}", path.display()));
        Ok(())
    }

    /// Makes `winner` both the shown text and the file's, and keeps the other version in the user's data folder. This
    /// ends a conflict. Without one, [`Version::OnDisk`] discards the unsaved text.
    pub fn choose_version(&mut self, winner: Version, now: Instant) {
        let outcome = self.try_choose_version(winner);
        self.on_files_written(now);
        match outcome {
            Ok(copy) => self.send(Command::Announce(format!(
                "the other version is kept as {}",
                copy.display()
            ))),
            Err(error) => self.report(&error),
        }
    }

    /// Returns the path of the copy of the version that loses.
    fn try_choose_version(&mut self, winner: Version) -> Result<PathBuf> {
        let shown = self.current.and_then(|index| self.documents.get_mut(index));
        let Some(Document {
            buffer,
            file: Some(file),
            ..
        }) = shown
        else {
            return Err(not_a_file());
        };
        if winner == Version::OnDisk {
            let copy = self.drafts.keep_replaced(&file.path, &file.encode_copy(buffer))?;
            file.revert(buffer);
            return Ok(copy);
        }
        let copy = self.drafts.keep_replaced(&file.path, file.bytes_on_disk())?;
        file.accept_disk_as_base();
        file.save(buffer)?;
        Ok(copy)
    }

    /// Makes the edits of a fix, as one undo step. Nothing changes if one of its lines has been edited since the build.
    pub fn apply_fix(&mut self, fix: &Fix, now: Instant) {
        let Some((first_location, _)) = fix.edits.first() else {
            return;
        };
        self.show_location(first_location);
        let Some(tab) = self.document().map(|document| document.tab.clone()) else {
            return;
        };
        let Some(buffer) = self.buffer_to_edit() else { return };
        let mut edits = Vec::new();
        for (location, text) in &fix.edits {
            match buffer.range_of(location) {
                Some(range) if tab.contains(location) => edits.push((range, text.clone())),
                _ => return self.notify("the code has changed since this fix was found"),
            }
        }
        buffer.select(Selection::at(buffer.caret()));
        buffer.apply(&edits);
        self.preview_now(now);
    }

    /// Writes an earlier version of the shader over its files. What they held is kept for [`Self::undo_restore`].
    pub fn restore(&mut self, version: &[RestoredFile], now: Instant) {
        self.replaced.clear();
        let mut outcome = Ok(());
        for restored in version {
            outcome = outcome.and_then(|()| self.restore_file(restored));
        }
        self.on_files_written(now);
        match outcome {
            Ok(()) => self.notify("restored that version"),
            Err(error) => self.report(&error),
        }
    }

    /// Gives the files what they held before the last restore, and the editor the unsaved text that it had then.
    pub fn undo_restore(&mut self, now: Instant) {
        let replaced = std::mem::take(&mut self.replaced);
        for ReplacedFile { saved, unsaved_text } in &replaced {
            if let Err(error) = self.restore_file(saved) {
                self.report(&error);
            }
            if let (Some(text), Some(document)) = (unsaved_text, self.document_at(&saved.path)) {
                document.buffer.set_text(text, EditKind::Other);
            }
        }
        // `restore_file` has recorded what the undo replaced, which is not to be undone in turn.
        self.replaced.clear();
        self.on_files_written(now);
    }

    /// Overwrites one file, after copying its saved and its unsaved text into the user's data folder.
    fn restore_file(&mut self, restored: &RestoredFile) -> Result<()> {
        let path = disk::canonical_path(&restored.path);
        let mut unsaved = None;
        if let Some(Document {
            buffer,
            file: Some(file),
            ..
        }) = self.document_at(&path)
            && file.is_modified(buffer)
        {
            unsaved = Some((buffer.text().to_owned(), file.encode_copy(buffer)));
        }
        if let Some((_, contents)) = &unsaved {
            self.drafts.keep_replaced(&path, contents)?;
        }

        if path.exists() {
            let change = FileChange {
                path: path.clone(),
                old_contents: disk::read(&path, limits::DATA_BYTES)?,
                new_contents: restored.contents.clone(),
            };
            if change.old_contents != change.new_contents {
                self.drafts.keep_replaced(&path, &change.old_contents)?;
                files::replace(&change)?;
            }
            self.replaced.push(ReplacedFile {
                saved: RestoredFile {
                    path: change.path,
                    contents: change.old_contents,
                },
                unsaved_text: unsaved.map(|(text, _)| text),
            });
        } else {
            files::create(&path, &restored.contents)?;
        }
        if let Some(Document {
            buffer,
            file: Some(file),
            ..
        }) = self.document_at(&path)
        {
            file.reload(buffer);
            file.revert(buffer);
        }
        Ok(())
    }

    /// Reads the files of the open documents again, because one has changed on disk.
    pub(super) fn reload_files(&mut self, now: Instant) {
        for (index, document) in self.documents.iter_mut().enumerate() {
            let had_conflict = document.has_conflict();
            let Some(file) = &mut document.file else { continue };
            file.reload(&mut document.buffer);
            if document.has_conflict() && !had_conflict {
                self.needs_attention = true;
                self.current.get_or_insert(index);
                let notice = format!(
                    "{} has changed on disk under your unsaved text",
                    document.tab.origin.name()
                );
                self.commands.push(Command::Notify(notice));
            }
        }
        self.on_files_written(now);
    }

    /// Brings the drafts, the watcher and the picture up to date with the files on disk.
    fn on_files_written(&mut self, now: Instant) {
        for document in &mut self.documents {
            if let Some(file) = &mut document.file {
                file.update_draft(&document.buffer, &self.drafts, &self.shader_key);
            }
        }
        self.needs_analysis = true;
        self.watch_files();
        self.preview_now(now);
    }

    /// Returns whether there is unsaved text that is not safe in a draft.
    fn would_lose_text(&self) -> bool {
        let mut files = self.documents.iter().filter_map(|document| document.file.as_ref());
        files.any(|file| file.draft_error.is_some())
    }

    fn shown_file(&mut self) -> Result<(&mut Buffer, &mut SourceFile)> {
        let Document { buffer, file, .. } = self.document_mut().ok_or_else(not_a_file)?;
        Ok((buffer, file.as_mut().ok_or_else(not_a_file)?))
    }

    /// Returns the open document of the file with this canonical path.
    fn document_at(&mut self, path: &Path) -> Option<&mut Document> {
        let is_at_path = |document: &&mut Document| document.file.as_ref().is_some_and(|file| file.path == path);
        self.documents.iter_mut().find(is_at_path)
    }
}

fn not_a_file() -> Error {
    Error::new("this text is not a file")
}
