//! Follows the source files of the open shader, and opens their documents.

use std::ops::Range;
use std::sync::Arc;

use super::analyzer::Analysis;
use super::files::SourceFile;
use super::text::{Buffer, EditKind, Selection};
use super::{Document, Editor, FileTab};
use crate::diagnostic::{Error, Location, Result};
use crate::formats::{gallery_name, shadertoy};
use crate::lsp::features::FileView;
use crate::syntax::Language;
use crate::syntax::source::{FileId, Origin};
use crate::viewer::builder::ShaderSource;
use crate::viewer::command::Command;
use crate::viewer::new_files;
use crate::{Project, disk};

impl Editor {
    /// Returns a tab for each pass and include of the shader, starting with its entry file. Any other document, such as
    /// a module of the shader library, has a tab only while it is shown or has unsaved text.
    pub fn tabs(&self) -> Vec<FileTab> {
        let mut tabs = self.tabs.clone();
        for (index, document) in self.documents.iter().enumerate() {
            let is_listed = tabs.iter().any(|tab| tab.key == document.tab.key);
            if !is_listed && (self.current == Some(index) || document.is_modified()) {
                tabs.push(document.tab.clone());
            }
        }
        tabs
    }

    /// Returns the document that is shown.
    pub fn document(&self) -> Option<&Document> {
        self.documents.get(self.current?)
    }

    pub fn document_mut(&mut self) -> Option<&mut Document> {
        self.documents.get_mut(self.current?)
    }

    pub fn is_modified(&self, tab: &FileTab) -> bool {
        let index = self.index_of(tab);
        index.is_some_and(|index| self.documents[index].is_modified())
    }

    /// Returns the shader as it was last loaded for the language features. Each load has a new `Arc`.
    pub fn analysis(&self) -> Option<&Arc<Project>> {
        self.analysis.as_ref()
    }

    /// Returns the language features for the shown document, or None until its newest text has been loaded.
    pub fn features(&self) -> Option<FileView<'_>> {
        let document = self.document()?;
        let project = self.analysis.as_deref()?;
        let view = FileView::of_file(project, file_of(project, &document.tab)?)?;
        (view.text == document.buffer.text()).then_some(view)
    }

    /// Shows the document of `tab`. Returns whether it could be opened, and reports the error otherwise.
    pub fn show(&mut self, tab: &FileTab) -> bool {
        match self.open(tab) {
            Ok(index) => self.current = Some(index),
            Err(ref error) => self.report(error),
        }
        self.document().is_some_and(|document| document.tab.key == tab.key)
    }

    /// Shows the source that the user means by `name`, with the caret at the start of a line that counts from 1.
    /// Returns false if the shader has not been loaded yet.
    pub fn show_line(&mut self, name: &str, line_number: usize) -> bool {
        let Some(project) = self.analysis.clone() else {
            return false;
        };
        if let Some(file) = project.find_source_file(name) {
            self.show_range(&tab_of(&project, file), |buffer| {
                let start = buffer.line_range(line_number.saturating_sub(1)).start;
                start..start
            });
        }
        true
    }

    /// Shows the source of `location`, with the marked text selected.
    pub fn show_location(&mut self, location: &Location) {
        let Some(tab) = self.tab_containing(location) else {
            return;
        };
        self.show_range(&tab, |buffer| {
            let line_start = buffer.line_range(location.line.saturating_sub(1)).start;
            buffer.range_of(location).unwrap_or(line_start..line_start)
        });
    }

    /// Shows the declaration of the name at `offset` of the shown document.
    pub fn go_to_definition(&mut self, offset: usize) {
        let definition = self
            .features()
            .and_then(|view| Some(view.sources().locate(view.definition(offset)?)));
        match definition {
            Some(location) => self.show_location(&location),
            None => self.notify("there is no definition to go to here"),
        }
    }

    /// Returns whether the shown text is read-only, and [`Self::edit_copy`] would give one that can be edited.
    pub fn can_edit_copy(&self) -> bool {
        let is_own_tab = |document: &Document| self.tabs.contains(&document.tab);
        let is_in_container = |document: &Document| !matches!(document.tab.origin, Origin::Disk(_));
        let document = self.document();
        !self.options.follows_editor && document.is_some_and(|shown| is_own_tab(shown) && is_in_container(shown))
    }

    /// Returns the buffer of the shown document for an edit. A gallery scene is copied first. Any other read-only text
    /// gives None, and the user is told why.
    pub fn buffer_to_edit(&mut self) -> Option<&mut Buffer> {
        if self.can_edit_copy() && self.shader_path().and_then(gallery_name).is_some() {
            self.edit_copy();
        } else if let Some(reason) = self.read_only_reason() {
            self.notify(reason);
        }
        let document = self.document_mut()?;
        document.file.is_some().then_some(&mut document.buffer)
    }

    /// Returns a sentence that says why the shown document cannot be edited where it is.
    pub fn read_only_reason(&self) -> Option<&'static str> {
        let document = self.document().filter(|document| document.file.is_none())?;
        Some(match document.tab.origin {
            _ if self.options.follows_editor => "This window shows the text of your own editor.",
            Origin::BuiltIn(_) if self.can_edit_copy() => "This scene is built in. Typing makes a copy.",
            Origin::Tab { .. } => "Shadertoy JSON is never changed.",
            _ => "The library is built in, and cannot be edited.",
        })
    }

    /// Copies the open gallery scene or Shadertoy JSON into files, and opens those at the same place.
    pub fn edit_copy(&mut self) {
        if let Err(error) = self.try_edit_copy() {
            self.report(&error);
        }
    }

    fn try_edit_copy(&mut self) -> Result<()> {
        let (Some(source), Some(document)) = (self.source.clone(), self.document()) else {
            return Ok(());
        };
        let tab_index = self.tabs.iter().position(|tab| *tab == document.tab);
        let original = &document.buffer;
        let Selection { anchor, caret } = original.selection();
        let [anchor, caret] = [anchor, caret].map(|offset| (original.line_at(offset), original.column_at(offset)));

        let folder = source.folder.resolve(&self.options.new_files);
        let path = new_files::copy_shader(&source.resolved().path, &source.load, &folder)?;
        let copy = Project::load(&path, &source.load)?;
        self.switch_shader(ShaderSource {
            path: path.clone(),
            ..source
        });
        self.tabs = own_tabs(&copy);
        if let Some(tab) = self.tabs.get(tab_index.unwrap_or(0)).cloned() {
            self.show_range(&tab, |buffer| {
                let [anchor, caret] = [anchor, caret].map(|(line, column)| buffer.offset_at(line, column));
                Selection { anchor, caret }.range()
            });
        }
        self.send(Command::OpenFile(path.clone()));
        self.notify(format!("editing a copy, {}", path.display()));
        Ok(())
    }

    /// Forgets the last shader's tabs, but none of its unsaved text, and recovers the new shader's unsaved text.
    pub(super) fn switch_shader(&mut self, source: ShaderSource) {
        let is_first_shader = self.source.is_none();
        self.shader_key = disk::canonical_path(&source.resolved().path);
        self.source = Some(source);
        self.tabs.clear();
        self.documents.retain(Document::is_modified);
        self.current = None;
        self.analysis = None;
        self.dragged_parameter = None;
        self.needs_analysis = true;
        // A show plays the files as they were saved, until the user opens the editor.
        if !self.options.show && !self.options.follows_editor {
            self.recover_drafts(is_first_shader);
        }
    }

    /// Opens each file of this shader for which an earlier window left unsaved text. With `mentions_others`, the user
    /// is told if another shader has such text.
    fn recover_drafts(&mut self, mentions_others: bool) {
        let mut own_paths = Vec::new();
        let mut other_shader = None;
        for draft in self.drafts.abandoned() {
            if draft.shader() == self.shader_key || draft.path() == self.shader_key {
                own_paths.push(draft.path().to_owned());
            } else {
                other_shader.get_or_insert(draft.shader().to_owned());
            }
        }
        for path in own_paths {
            let language = Language::from_path(&path);
            if self.show(&FileTab::new(Origin::Disk(path), language)) && self.has_unsaved_text() {
                self.needs_attention = true;
                self.notify("your unsaved text is back");
            }
        }
        let is_gallery = self.shader_path().and_then(gallery_name).is_some();
        if let Some(shader) = other_shader
            && mentions_others
            && is_gallery
        {
            self.notify(format!(
                "{} has unsaved text, which comes back when you open it",
                shader.display()
            ));
        }
    }

    /// Shows the entry file. A file on disk is opened at once, and any other when the shader has been loaded.
    pub(super) fn open_first_tab(&mut self) {
        if self.options.show {
            self.recover_drafts(false);
        }
        let Some(path) = self.source.as_ref().map(|source| source.resolved().path) else {
            return;
        };
        let is_source_file = gallery_name(&path).is_none() && !shadertoy::is_json_or_zip(&path);
        let language = Language::from_path(&path);
        let first_tab = match self.tabs.first() {
            Some(tab) => tab.clone(),
            None if is_source_file => FileTab::new(Origin::Disk(path), language),
            None => return,
        };
        // The build reports why a file cannot be read.
        self.current = self.open(&first_tab).ok();
    }

    pub(super) fn use_analysis(&mut self, analysis: Analysis) {
        let is_of_open_shader = |source: &ShaderSource| source.resolved().path == analysis.shader;
        if !self.source.as_ref().is_some_and(is_of_open_shader) {
            return;
        }
        let project = analysis.project;
        let tabs = own_tabs(&project);
        // An error in a directive can leave no passes at all, which should not close the tabs.
        if !tabs.is_empty() {
            self.tabs = tabs;
        }
        for document in &mut self.documents {
            if let Some(tab) = self.tabs.iter().find(|tab| tab.key == document.tab.key) {
                document.tab = tab.clone();
            }
            if let (None, Some(file)) = (&document.file, file_of(&project, &document.tab)) {
                document.buffer.set_text(&project.sources[file].text, EditKind::Other);
            }
        }
        self.analysis = Some(Arc::new(project));
    }

    pub(super) fn tab_containing(&self, location: &Location) -> Option<FileTab> {
        let project = self.analysis.as_deref()?;
        let mut tabs = project.sources.iter().map(|(file, _)| tab_of(project, file));
        tabs.find(|tab| tab.contains(location))
    }

    /// Returns the index of the document of `tab`, which is opened if necessary.
    pub(super) fn open(&mut self, tab: &FileTab) -> Result<usize> {
        if let Some(index) = self.index_of(tab) {
            return Ok(index);
        }
        let (file, buffer) = match &tab.key {
            Origin::Disk(path) if !self.options.follows_editor => {
                let (file, buffer) = SourceFile::open(path, &self.drafts)?;
                (Some(file), buffer)
            }
            _ => {
                let project = self.analysis.as_deref();
                let text = project.and_then(|project| Some(project.sources[file_of(project, tab)?].text.clone()));
                let missing = || Error::new(format!("{} is not part of this shader", tab.origin.name()));
                (None, Buffer::new(text.ok_or_else(missing)?))
            }
        };
        self.documents.push(Document {
            tab: tab.clone(),
            buffer,
            file,
            seen_revision: 0,
        });
        self.watch_files();
        Ok(self.documents.len() - 1)
    }

    fn index_of(&self, tab: &FileTab) -> Option<usize> {
        self.documents.iter().position(|document| document.tab.key == tab.key)
    }

    /// Shows the document of `tab`, and selects the range that `choose_range` finds in it.
    fn show_range(&mut self, tab: &FileTab, choose_range: impl FnOnce(&Buffer) -> Range<usize>) {
        if self.show(tab)
            && let Some(Document { buffer, .. }) = self.document_mut()
        {
            buffer.select(Selection::of(choose_range(buffer)));
        }
    }
}

/// Returns the tabs of a project's own sources, without the library.
fn own_tabs(project: &Project) -> Vec<FileTab> {
    let mut files = project.source_files();
    files.retain(|&file| !project.sources.is_library(file));
    files.into_iter().map(|file| tab_of(project, file)).collect()
}

fn tab_of(project: &Project, file: FileId) -> FileTab {
    let first_reader = project.passes.iter().find(|pass| pass.reads_file(file));
    let language = first_reader.map_or(Language::Glsl, |pass| pass.language());
    FileTab::new(project.sources[file].origin.clone(), language)
}

/// Returns the source of `project` that `tab` shows.
pub fn file_of(project: &Project, tab: &FileTab) -> Option<FileId> {
    let mut sources = project.sources.iter();
    let (file, _) = sources.find(|(_, source)| source.origin == tab.origin)?;
    Some(file)
}
