//! The thumbnails of the start screen.
//!
//! Start with [`Thumbnails`], which holds those that are in memory. It tells the `loader` thread which ones are
//! missing. The loader reads them from the `cache`, or sends a `request` to a `worker` process.

mod cache;
mod loader;
mod request;
mod worker;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};

use self::loader::Loader;
pub use self::request::Subject;
pub use self::worker::{THUMBNAIL_WORKER_ARGUMENT, run_thumbnail_worker};
use crate::viewer::Options;
use crate::viewer::event_sender::EventSender;

/// The most thumbnails that are held in memory, where each takes 230 kB.
const MAX_LOADED: usize = 400;
/// The target of a log message that says when all wanted thumbnails are in memory. The benchmark waits for it.
const LOG_TARGET: &str = "halfshade::thumbnails";

pub enum Thumbnail {
    Image(Arc<ColorImage>),
    /// The shader has no thumbnail, for this printable reason.
    Failed(String),
}

/// A thumbnail that the loader has finished.
pub struct ThumbnailEvent {
    subject: Subject,
    thumbnail: Thumbnail,
}

/// What a tile shows in the place of its thumbnail.
pub enum Preview<'a> {
    Loading,
    Texture(TextureId),
    Failed(&'a str),
}

pub struct Thumbnails {
    loader: Loader,
    loaded: HashMap<Subject, Thumbnail>,
    /// The subjects whose thumbnails have been requested and have not arrived.
    missing: HashSet<Subject>,
    visible: HashSet<Subject>,
    /// The textures of the visible thumbnails.
    textures: HashMap<Subject, TextureHandle>,
}

impl Thumbnails {
    pub fn new(options: Arc<Options>, events: EventSender<ThumbnailEvent>) -> Self {
        Self {
            loader: Loader::start(options, events),
            loaded: HashMap::new(),
            missing: HashSet::new(),
            visible: HashSet::new(),
            textures: HashMap::new(),
        }
    }

    /// Requests the thumbnails that are `visible`, and then as many of the `others` as fit into memory.
    pub fn request<'a>(&mut self, visible: Vec<&'a Subject>, others: impl Iterator<Item = &'a Subject>) {
        self.visible = visible.iter().copied().cloned().collect();
        self.textures.retain(|subject, _| self.visible.contains(subject));

        let mut wanted = HashSet::new();
        let mut missing = Vec::new();
        for subject in visible.into_iter().chain(others).take(MAX_LOADED) {
            if wanted.insert(subject) && !self.loaded.contains_key(subject) {
                missing.push(subject.clone());
            }
        }
        if self.loaded.len() + missing.len() > MAX_LOADED {
            self.loaded.retain(|subject, _| wanted.contains(subject));
        }
        self.missing = missing.iter().cloned().collect();
        self.loader.load(missing);
    }

    /// Takes a thumbnail from the loader, and returns whether it is visible.
    pub fn on_event(&mut self, event: ThumbnailEvent) -> bool {
        let is_visible = self.visible.contains(&event.subject);
        let was_missing = self.missing.remove(&event.subject);
        self.loaded.insert(event.subject, event.thumbnail);
        if was_missing && self.missing.is_empty() {
            log::debug!(target: LOG_TARGET, "all {} thumbnails are loaded", self.loaded.len());
        }
        is_visible
    }

    /// Returns what to show for `subject`, and uploads its texture if necessary.
    pub fn preview(&mut self, context: &Context, subject: &Subject) -> Preview<'_> {
        match self.loaded.get(subject) {
            None => Preview::Loading,
            Some(Thumbnail::Failed(reason)) => Preview::Failed(reason),
            Some(Thumbnail::Image(image)) => {
                let upload = || context.load_texture("thumbnail", Arc::clone(image), TextureOptions::LINEAR);
                Preview::Texture(self.textures.entry(subject.clone()).or_insert_with(upload).id())
            }
        }
    }

    /// Returns the reason why `subject` has no thumbnail, if it has failed.
    pub fn failure(&self, subject: &Subject) -> Option<&str> {
        match self.loaded.get(subject)? {
            Thumbnail::Failed(reason) => Some(reason),
            Thumbnail::Image(_) => None,
        }
    }

    /// Forgets all textures. Call this when the window has a new egui context.
    pub fn forget_textures(&mut self) {
        self.textures.clear();
    }
}
