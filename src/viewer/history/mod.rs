//! The window's use of the history: it has saved versions kept, and holds what the studio's strip shows of them.
//!
//! Start with [`History`], which is plain state on the event thread. All disk work is done on other threads: `keeper`
//! writes versions and their thumbnails, `listing` reads them for the strip, and `changes` compares a version's text
//! with the current text. The store itself is `crate::history`.

mod changes;
mod keeper;
mod listing;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::changes::{Changes, DiffLine, LineKind};
use self::keeper::Keeper;
pub use self::listing::{ListedVersion, Listing};
use super::Options;
use super::builder::ShaderSource;
use super::event_sender::EventSender;
use super::jobs::{JobId, NewestJob};
use super::open_shader::OpenShader;
use super::render_thread::DrawnFrame;
use crate::diagnostic::{Error, Result};
use crate::history::{Digest, Snapshot, Store};

/// How many versions the strip lists at first, and how many more each request for older ones adds.
const PAGE_LENGTH: usize = 100;

#[derive(Clone, Debug)]
pub enum HistoryCommand {
    ToggleStrip,
    /// Adds a page of older versions to the strip.
    ListOlder,
    /// Shows a version in the picture, with the changes that have been made since.
    Preview(Arc<ListedVersion>),
    ClosePreview,
}

/// What the history's threads report.
pub enum HistoryEvent {
    /// A version or a thumbnail has been written, or a version could not be.
    Written(Result<()>),
    Listed(JobId, Result<Listing>),
    Compared(JobId, Result<Changes>),
}

pub struct History {
    /// This is None if the user has no data folder.
    store: Option<Store>,
    /// The path of the current shader.
    shader: PathBuf,
    /// This is None until there is a version to keep.
    keeper: Option<Keeper>,
    /// The version whose thumbnail was made last.
    thumbnail_digest: Option<Digest>,
    /// Why the last version could not be kept. The same error is reported only once.
    write_error: Option<Error>,
    strip: Option<Strip>,
    events: EventSender<HistoryEvent>,
}

/// The contents of the studio's strip of versions while it is open. Each result is None until it has been read.
pub struct Strip {
    pub listing: Option<Result<Listing>>,
    /// The version that is being previewed.
    pub selected: Option<Arc<ListedVersion>>,
    /// The changes from the selected version to the current text.
    pub changes: Option<Result<Changes>>,
    max_length: usize,
    listing_job: NewestJob,
    changes_job: NewestJob,
}

impl Strip {
    fn new() -> Self {
        Self {
            listing: None,
            selected: None,
            changes: None,
            max_length: PAGE_LENGTH,
            listing_job: NewestJob::new("history listing"),
            changes_job: NewestJob::new("history diff"),
        }
    }
}

impl History {
    pub fn new(options: &Options, shader: PathBuf, events: EventSender<HistoryEvent>) -> Self {
        Self {
            store: options.data_folder.as_deref().map(Store::in_data_folder),
            shader,
            keeper: None,
            thumbnail_digest: None,
            write_error: None,
            strip: None,
            events,
        }
    }

    /// Returns the strip's contents, or None while it is closed.
    pub fn strip(&self) -> Option<&Strip> {
        self.strip.as_ref()
    }

    /// Has a snapshot added to the store. Unless it `is_compiled`, it is checked first.
    pub fn keep(&mut self, snapshot: Box<Snapshot>, is_compiled: bool) {
        let Some(store) = &self.store else { return };
        // A return to an earlier text is a new version, which needs its own thumbnail.
        if self.thumbnail_digest != Some(snapshot.digest()) {
            self.thumbnail_digest = None;
        }
        let start_keeper = || Keeper::start(store.clone(), self.events.wrapping(HistoryEvent::Written));
        self.keeper.get_or_insert_with(start_keeper).keep(snapshot, is_compiled);
    }

    /// Makes a frame of the current shader the thumbnail of its version, if it is the first that shows just that.
    pub fn offer_thumbnail(&mut self, shader: &OpenShader, drawn: &DrawnFrame) {
        let Some(digest) = shader.loaded_text().and_then(|text| text.digest) else {
            return;
        };
        if self.thumbnail_digest == Some(digest) {
            return;
        }
        let is_of_newest_scene = shader
            .scene()
            .is_some_and(|scene| Arc::ptr_eq(&scene.project, &drawn.scene.project));
        // During a build, a frame may already show the numbers of the next version.
        let is_plain = !shader.is_inspected() && drawn.display.wipe == 0.0 && shader.building_since().is_none();
        if let (Some(keeper), Some(image)) = (&self.keeper, &drawn.image)
            && is_of_newest_scene
            && is_plain
        {
            keeper.add_thumbnail(self.shader.clone(), digest, image.clone());
            self.thumbnail_digest = Some(digest);
        }
    }

    /// Waits for the versions that are being written.
    pub fn finish(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            keeper.finish();
        }
    }

    /// Goes on to the versions of another shader. An open strip stays open.
    pub fn show_shader(&mut self, shader: PathBuf) {
        self.shader = shader;
        if self.strip.is_some() {
            self.strip = Some(Strip::new());
            self.list();
        }
    }

    pub fn toggle_strip(&mut self) {
        if self.strip.take().is_none() {
            self.strip = Some(Strip::new());
            self.list();
        }
    }

    pub fn list_older(&mut self) {
        if let Some(strip) = &mut self.strip {
            strip.max_length += PAGE_LENGTH;
            self.list();
        }
    }

    /// Reads the versions again, if the strip is open.
    fn list(&mut self) {
        let Some(strip) = &mut self.strip else { return };
        let Some(store) = self.store.clone() else {
            strip.listing = Some(Err(Error::new(
                "there is no history, because this user has no home folder",
            )));
            return;
        };
        let known = match &strip.listing {
            Some(Ok(listing)) => listing.versions.clone(),
            _ => Vec::new(),
        };
        let shader = self.shader.clone();
        let max_length = strip.max_length;
        let events = self.events.clone();
        strip.listing_job.start(move |job| {
            events.send(HistoryEvent::Listed(
                job.id,
                Listing::read(&store, &shader, max_length, &known),
            ));
        });
    }

    /// Selects a version in the strip. Returns false if the strip is closed.
    pub fn select(&mut self, version: Arc<ListedVersion>) -> bool {
        let Some(strip) = &mut self.strip else { return false };
        strip.selected = Some(version);
        strip.changes = None;
        true
    }

    /// Ends the selection. Returns whether there was one.
    pub fn deselect(&mut self) -> bool {
        let Some(strip) = &mut self.strip else { return false };
        strip.changes_job.cancel();
        strip.changes = None;
        strip.selected.take().is_some()
    }

    /// Starts to find the changes from the selected version to the text of `current`.
    pub fn compare_text_with(&self, current: ShaderSource) {
        let Some(strip) = &self.strip else { return };
        let Some(selected) = strip.selected.clone() else { return };
        let events = self.events.clone();
        strip.changes_job.start(move |job| {
            events.send(HistoryEvent::Compared(
                job.id,
                Changes::since(&selected.version, &current),
            ));
        });
    }

    /// Takes a thread's report. Returns an error that the user has not been told of yet, if a version was not kept.
    pub fn on_event(&mut self, event: HistoryEvent) -> Option<Error> {
        match (event, &mut self.strip) {
            (HistoryEvent::Written(Ok(())), _) => self.list(),
            (HistoryEvent::Written(Err(error)), _) if self.write_error.as_ref() != Some(&error) => {
                self.write_error = Some(error.clone());
                return Some(error);
            }
            (HistoryEvent::Listed(job, listing), Some(strip)) if strip.listing_job.is_newest(job) => {
                strip.listing = Some(listing);
            }
            (HistoryEvent::Compared(job, changes), Some(strip)) if strip.changes_job.is_newest(job) => {
                strip.changes = Some(changes);
            }
            _ => {}
        }
        None
    }
}
