//! The built-in editor, without its user interface, which is the studio's Source tab.
//!
//! [`Editor`] owns a document for each source file that has been opened. It is a client of the session, just as the
//! language server is: after a pause in typing it sends its unsaved text, and the shader is built from that.
//!
//! `tabs` follows the files of the open shader, and `actions` saves, restores and resolves conflicts. `text` has the
//! editing operations, `files` keeps text safe on disk, and `analyzer` loads the text for the language features.

mod actions;
mod analyzer;
mod document;
mod files;
mod tabs;
#[cfg(test)]
mod tests;
pub mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::actions::ReplacedFile;
pub use self::actions::Version;
use self::analyzer::{AnalysisRequest, Analyzer};
pub use self::document::{Document, FileTab};
use self::files::Drafts;
pub use self::files::normalize_line_breaks;
pub use self::tabs::file_of;
use super::Options;
use super::builder::ShaderSource;
use super::command::{Command, ShaderCommand};
use super::event_sender::EventSender;
use super::timers::{Timer, Timers};
use super::watcher::Watcher;
use crate::diagnostic::Error;
use crate::editor_link::EditorText;
use crate::project::parameters::Parameter;
use crate::{Project, terminal};

/// How long after the last keystroke the picture follows the text.
const TYPING_PAUSE: Duration = Duration::from_millis(200);

/// What the editor's threads report.
#[derive(Clone, Copy, Debug)]
pub enum EditorEvent {
    AnalysisReady,
    FilesChanged,
}

/// When the session gets the text that has been edited.
#[derive(Clone, Copy, PartialEq)]
enum Preview {
    UpToDate,
    DueAt(Instant),
    /// A number is being dragged. The picture follows its parameter meanwhile, which needs no build.
    Held,
}

pub struct Editor {
    options: Arc<Options>,
    events: EventSender<EditorEvent>,
    /// Where the open shader is read from. This is None until the first update.
    source: Option<ShaderSource>,
    /// The canonical path of the open shader.
    shader_key: PathBuf,
    tabs: Vec<FileTab>,
    documents: Vec<Document>,
    /// The index of the document that is shown.
    current: Option<usize>,
    /// The open shader as it was last loaded for the language features.
    analysis: Option<Arc<Project>>,
    needs_analysis: bool,
    had_pending_build: bool,
    /// The threads start when they are first needed, so an editor that is never shown costs nothing.
    analyzer: Option<Analyzer>,
    watcher: Option<Watcher>,
    drafts: Drafts,
    preview: Preview,
    /// The unsaved texts that the session was last given.
    previewed: BTreeMap<PathBuf, String>,
    /// The parameter of a number that was dragged. It keeps its value until the text with that value has been built.
    dragged_parameter: Option<Parameter>,
    /// What the last restore from the history has replaced.
    replaced: Vec<ReplacedFile>,
    /// Whether something has happened that the user has to see in the editor.
    needs_attention: bool,
    has_warned_of_quitting: bool,
    /// The commands for the session that have not been taken yet.
    commands: Vec<Command>,
}

impl Editor {
    pub fn new(options: Arc<Options>, events: EventSender<EditorEvent>) -> Self {
        Self {
            drafts: Drafts::new(options.data_folder.as_deref()),
            options,
            events,
            source: None,
            shader_key: PathBuf::new(),
            tabs: Vec::new(),
            documents: Vec::new(),
            current: None,
            analysis: None,
            needs_analysis: true,
            had_pending_build: false,
            analyzer: None,
            watcher: None,
            preview: Preview::UpToDate,
            previewed: BTreeMap::new(),
            dragged_parameter: None,
            replaced: Vec::new(),
            needs_attention: false,
            has_warned_of_quitting: false,
            commands: Vec::new(),
        }
    }

    /// Makes the editor be about the open shader, which is read from `source`. Its files are opened only if `is_shown`.
    pub fn follow_shader(&mut self, source: &ShaderSource, is_shown: bool) {
        if self.shader_path() != Some(&source.path) {
            self.switch_shader(source.clone());
        } else if self.options.follows_editor && self.unsaved_elsewhere() != Some(&source.load.unsaved) {
            self.source = Some(source.clone());
            self.needs_analysis = true;
        }
        if is_shown && self.current.is_none() {
            self.open_first_tab();
        }
    }

    /// Has the edited text analysed, and sends it to the session when that is due.
    pub fn update(&mut self, is_shown: bool, timers: &mut Timers, now: Instant) {
        self.notice_edits(now);
        if is_shown && std::mem::take(&mut self.needs_analysis) {
            self.request_analysis();
        }
        match self.preview {
            Preview::DueAt(due) if due > now => timers.set(Timer::TypingPause, due),
            Preview::DueAt(_) => self.send_preview(),
            Preview::UpToDate | Preview::Held => {}
        }
    }

    pub fn on_event(&mut self, event: EditorEvent, now: Instant) {
        match event {
            EditorEvent::AnalysisReady => {
                if let Some(analysis) = self.analyzer.as_ref().and_then(Analyzer::take_result) {
                    self.use_analysis(analysis);
                }
            }
            EditorEvent::FilesChanged => self.reload_files(now),
        }
    }

    /// Stores each edited text as a draft, and starts the pause after which the picture follows. Call it after editing
    /// a buffer and before drawing the result, so that no text is ever seen that a crash could lose.
    pub fn notice_edits(&mut self, now: Instant) {
        for document in &mut self.documents {
            if document.seen_revision == document.buffer.revision() {
                continue;
            }
            document.seen_revision = document.buffer.revision();
            let Some(file) = &mut document.file else { continue };
            file.update_draft(&document.buffer, &self.drafts, &self.shader_key);
            self.needs_analysis = true;
            self.has_warned_of_quitting = false;
            if self.preview != Preview::Held {
                self.preview = Preview::DueAt(now + TYPING_PAUSE);
            }
        }
    }

    /// Makes the picture follow the text without waiting for a pause.
    pub fn preview_now(&mut self, now: Instant) {
        self.notice_edits(now);
        self.preview = Preview::DueAt(now);
    }

    /// Keeps the picture from following the text until [`Self::preview_now`] is called.
    pub fn hold_preview(&mut self) {
        self.preview = Preview::Held;
    }

    /// Ends the hold of a drag that has set `parameter` and has written the same value into the text.
    pub fn end_number_drag(&mut self, parameter: Parameter, now: Instant) {
        if let Some(document) = self.document_mut() {
            document.buffer.end_undo_step();
        }
        self.dragged_parameter = Some(parameter);
        self.preview_now(now);
    }

    /// Takes whether a build is running or requested. A build may have read files that the editor does not watch, and
    /// after one, a dragged number's value is in the scene's own text.
    pub fn follow_builds(&mut self, has_pending_build: bool) {
        self.needs_analysis |= self.had_pending_build && !has_pending_build;
        self.had_pending_build = has_pending_build;
        if !has_pending_build
            && self.preview == Preview::UpToDate
            && let Some(parameter) = self.dragged_parameter.take()
        {
            let default = parameter.default.clone();
            self.send(ShaderCommand::SetParameter(Box::new(parameter), default));
        }
    }

    pub fn has_unsaved_text(&self) -> bool {
        self.documents.iter().any(Document::is_modified)
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    /// Returns whether the editor should be shown because of recovered text, a conflict or an error, and clears that.
    pub fn take_needs_attention(&mut self) -> bool {
        std::mem::take(&mut self.needs_attention)
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    /// Shows a message over the picture.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.send(Command::Notify(text.into()));
    }

    fn report(&mut self, error: &Error) {
        terminal::print_notice(error);
        self.notify(&error.diagnostics()[0].message);
    }

    fn shader_path(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    /// Returns the unsaved texts of the external editor that the window follows.
    fn unsaved_elsewhere(&self) -> Option<&BTreeMap<PathBuf, String>> {
        self.source.as_ref().map(|source| &source.load.unsaved)
    }

    fn send_preview(&mut self) {
        self.preview = Preview::UpToDate;
        let Some(source) = &self.source else { return };
        let mut unsaved = BTreeMap::new();
        for document in self.documents.iter().filter(|document| document.is_modified()) {
            if let Some(file) = &document.file {
                unsaved.insert(file.path.clone(), file.text_after_save(&document.buffer));
            }
        }
        if unsaved == self.previewed {
            return;
        }
        self.previewed.clone_from(&unsaved);
        self.commands.push(Command::FollowEditor(EditorText {
            shader: source.path.clone(),
            unsaved,
            include_folders: source.load.include_folders.clone(),
        }));
    }

    fn request_analysis(&mut self) {
        let Some(source) = &self.source else { return };
        let ShaderSource { path, mut load, .. } = source.resolved();
        load.settings.clear();
        if !self.options.follows_editor {
            load.unsaved.clear();
        }
        // Saved documents are passed too, because only then do the offsets ignore the file's line breaks.
        for document in &self.documents {
            if let Some(file) = &document.file {
                load.unsaved
                    .insert(file.path.clone(), document.buffer.text().to_owned());
            }
        }
        let wake = self.events.wrapping(|()| EditorEvent::AnalysisReady);
        let analyzer = self.analyzer.get_or_insert_with(|| Analyzer::start(wake));
        analyzer.request(AnalysisRequest {
            shader: path,
            options: load,
        });
    }

    /// Has the files of the open documents watched, from their current stamps on.
    fn watch_files(&mut self) {
        let files = self.documents.iter().filter_map(|document| document.file.as_ref());
        let stamps = files.map(|file| (file.path.clone(), file.stamp.clone())).collect();
        let events = self.events.clone();
        let start = || Watcher::start(move |_| events.send(EditorEvent::FilesChanged));
        self.watcher.get_or_insert_with(start).watch(stamps);
    }
}
