//! The start screen: recent files, a folder's shaders, the gallery, the tutorial and the starters, as thumbnails.
//!
//! Start with [`StartScreen`], which opens and closes the screen and carries out what the user chooses there. While the
//! screen is open, `browser` holds the search and the selection. It takes each `entry` from the `catalog`, places it
//! with `grid`, and draws it with `tile`, between the `bars`. `recent_files`, `folder_listing`, `thumbnails` and
//! `file_dialog` do their work on other threads, and report with a [`StartEvent`].

mod bars;
mod browser;
mod catalog;
mod entry;
mod file_dialog;
mod folder_listing;
mod grid;
mod keys;
mod private_file;
mod recent_files;
mod stored_path;
mod text;
mod thumbnails;
mod tile;
mod welcome;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Pos2, Rect, Ui};

use self::browser::{Browser, Choice};
pub use self::catalog::Page;
use self::entry::{Action, Entry, Template};
use self::file_dialog::{DialogKind, DialogOutcome};
use self::folder_listing::FolderListing;
use self::recent_files::{RecentFiles, absolute_path};
pub use self::thumbnails::{THUMBNAIL_WORKER_ARGUMENT, run_thumbnail_worker};
use self::thumbnails::{ThumbnailEvent, Thumbnails};
use super::Options;
use super::command::{Command, WindowCommand};
use super::event_sender::EventSender;
use super::jobs::{JobId, NewestJob};
use super::open_shader::{OpenShader, ShaderId};
use super::working_folder::WorkingFolder;
use crate::diagnostic::Result;
use crate::formats::gallery_name;
use crate::threads;

/// What one of the start screen's threads reports.
pub struct StartEvent(Event);

enum Event {
    RecentListed(Vec<Arc<Entry>>),
    FolderListed(JobId, FolderListing),
    Thumbnail(ThumbnailEvent),
    /// The file of a new shader has been written, or could not be.
    Created(Result<PathBuf>),
    DialogClosed(DialogOutcome),
}

pub struct StartScreen {
    options: Arc<Options>,
    events: EventSender<Event>,
    working_folder: WorkingFolder,
    recent_files: RecentFiles,
    folder_jobs: NewestJob,
    /// This is None while the screen is closed.
    browser: Option<Browser>,
    /// The shader that was playing at the last update.
    followed_shader: Option<ShaderId>,
    /// The area of the New and Open buttons over the showcase. This is None once they are gone.
    welcome_area: Option<Rect>,
    is_creating_file: bool,
    has_open_dialog: bool,
    needs_redraw: bool,
}

impl StartScreen {
    pub fn new(options: Arc<Options>, events: EventSender<StartEvent>) -> Self {
        Self {
            events: events.wrapping(StartEvent),
            working_folder: WorkingFolder::current(),
            recent_files: RecentFiles::new(options.data_folder.clone()),
            folder_jobs: NewestJob::new("folder listing"),
            browser: None,
            followed_shader: None,
            welcome_area: (options.shows_welcome && !options.show).then_some(Rect::NOTHING),
            is_creating_file: false,
            has_open_dialog: false,
            needs_redraw: false,
            options,
        }
    }

    pub fn is_open(&self) -> bool {
        self.browser.is_some()
    }

    /// Shows `page` with an empty search. If the screen was closed, it lists the folder of `current_shader`.
    pub fn open(&mut self, page: Page, current_shader: &Path) {
        self.needs_redraw = true;
        if let Some(browser) = &mut self.browser {
            return browser.start_over(page);
        }
        let thumbnails = Thumbnails::new(Arc::clone(&self.options), self.events.wrapping(Event::Thumbnail));
        self.browser = Some(Browser::new(page, thumbnails));

        let events = self.events.clone();
        self.recent_files.list(move |files| {
            let entries = files.iter().map(|file| Entry::recent_file(file));
            events.send(Event::RecentListed(entries.collect()));
        });
        let folder = match gallery_name(current_shader) {
            Some(_) => self.new_files_folder(),
            None => folder_listing::folder_of(&self.working_folder.resolve(current_shader)),
        };
        self.list_folder(folder);
    }

    /// Closes the screen, which ends its threads and its worker processes.
    pub fn close(&mut self) {
        self.needs_redraw |= self.browser.take().is_some();
        self.folder_jobs.cancel();
    }

    /// Takes note of the shader that is playing. A new one becomes the most recent file, unless a playlist has only
    /// stepped to it.
    pub fn follow(&mut self, shader: &OpenShader) {
        let previous = self.followed_shader.replace(shader.id());
        if previous == Some(shader.id()) {
            return;
        }
        if previous.is_some() {
            self.dismiss_welcome();
        }
        let path = shader.path();
        let playlist = &self.options.shaders;
        let is_step = previous.is_some() && playlist.len() > 1 && playlist.iter().any(|entry| entry == path);
        if !is_step && gallery_name(path).is_none() {
            self.recent_files.add(self.working_folder.resolve(path));
        }
    }

    /// Returns whether the window has to be drawn again, and clears that flag.
    pub fn take_needs_redraw(&mut self) -> bool {
        std::mem::take(&mut self.needs_redraw)
    }

    /// Draws the screen over all of `ui` if it is open. Returns the command for a shader that the user has chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Command> {
        let choice = self.browser.as_mut()?.show(ui)?;
        self.needs_redraw = true;
        match choice {
            Choice::Entry(Action::Open(shader)) => return Some(self.close_with(Command::OpenFile(shader))),
            Choice::Entry(Action::Create(template)) => self.create_file(template),
            Choice::Entry(Action::Browse(folder)) => self.browse(folder),
            Choice::Dialog(kind) => self.open_dialog(kind),
            Choice::Close => self.close(),
        }
        None
    }

    /// Takes what another thread reports. Returns the command for a shader that is now ready to be opened.
    pub fn on_event(&mut self, StartEvent(event): StartEvent) -> Option<Command> {
        match event {
            Event::RecentListed(entries) => self.browser.as_mut()?.set_recent_files(entries),
            Event::FolderListed(job, _) if !self.folder_jobs.is_newest(job) => return None,
            Event::FolderListed(_, listing) => self.browser.as_mut()?.set_folder(listing),
            Event::Thumbnail(event) => {
                self.needs_redraw |= self.browser.as_mut()?.thumbnails.on_event(event);
                return None;
            }
            Event::Created(created) => {
                self.is_creating_file = false;
                return match created {
                    Ok(path) => Some(self.close_with(WindowCommand::OpenInEditor(path).into())),
                    Err(error) => self.report(error.diagnostics().first()?.message.clone()),
                };
            }
            Event::DialogClosed(outcome) => {
                self.has_open_dialog = false;
                match outcome {
                    DialogOutcome::File(path) => return Some(self.close_with(Command::OpenFile(path))),
                    DialogOutcome::Folder(folder) => self.browse(folder),
                    DialogOutcome::Cancelled => {}
                    DialogOutcome::Unavailable => return self.report(file_dialog::UNAVAILABLE_MESSAGE.into()),
                }
            }
        }
        self.needs_redraw = true;
        None
    }

    /// Returns whether the New and Open buttons are over the picture.
    pub fn has_welcome(&self) -> bool {
        self.welcome_area.is_some()
    }

    /// Returns whether `position`, in points, is on the New and Open buttons.
    pub fn is_on_welcome(&self, position: Pos2) -> bool {
        self.welcome_area.is_some_and(|area| area.contains(position))
    }

    /// Removes the New and Open buttons for good.
    pub fn dismiss_welcome(&mut self) {
        self.needs_redraw |= self.welcome_area.take().is_some();
    }

    /// Draws the New and Open buttons unless they are gone. Returns the command of the one that was clicked.
    pub fn show_welcome(&mut self, context: &egui::Context) -> Option<Command> {
        let area = self.welcome_area.as_mut()?;
        let shown = welcome::show(context);
        *area = shown.response.rect;
        Some(WindowCommand::ShowStartScreen(shown.inner?).into())
    }

    fn close_with(&mut self, command: Command) -> Command {
        self.close();
        command
    }

    /// Shows an error on the start screen or, if the start screen is closed, returns the command that announces it.
    fn report(&mut self, message: String) -> Option<Command> {
        let Some(browser) = &mut self.browser else {
            return Some(Command::Announce(message));
        };
        browser.set_error(&message);
        self.needs_redraw = true;
        None
    }

    fn new_files_folder(&self) -> PathBuf {
        self.working_folder.resolve(&self.options.new_files)
    }

    /// Goes to the Folder page, and shows `folder` there.
    fn browse(&mut self, folder: PathBuf) {
        let Some(browser) = &mut self.browser else { return };
        browser.wait_for_folder();
        self.list_folder(folder);
    }

    fn list_folder(&self, folder: PathBuf) {
        let events = self.events.clone();
        self.folder_jobs.start(move |job| {
            let listing = FolderListing::read(absolute_path(&folder));
            events.send(Event::FolderListed(job.id, listing));
        });
    }

    fn create_file(&mut self, template: Template) {
        if self.is_creating_file {
            return;
        }
        self.is_creating_file = true;
        let folder = self.new_files_folder();
        let events = self.events.clone();
        threads::spawn("new file", move || {
            events.send(Event::Created(template.create(&folder)))
        });
    }

    fn open_dialog(&mut self, kind: DialogKind) {
        if self.has_open_dialog {
            return;
        }
        self.has_open_dialog = true;
        let folder = self.browser.as_ref().and_then(Browser::existing_folder);
        file_dialog::open(kind, folder, self.events.wrapping(Event::DialogClosed));
    }
}
