//! The thread that reads thumbnails from the cache, and has the missing ones rendered by a pool of workers.

use std::collections::{HashSet, VecDeque};
use std::io::Cursor;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use egui::ColorImage;
use image::codecs::jpeg::JpegDecoder;
use image::{ColorType, ImageDecoder};

use super::cache::{Cache, Outcome};
use super::request::{Reply, Request, SearchFolders, Subject, THUMBNAIL_SIZE};
use super::{Thumbnail, ThumbnailEvent, worker};
use crate::diagnostic::printable;
use crate::viewer::Options;
use crate::viewer::event_sender::EventSender;
use crate::workers::{Failure, FailureCause, Pool, PoolOptions};
use crate::{threads, user_folders};

/// How long a worker may take to load, compile and render one shader.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// How long a failure is remembered. Its cause may lie outside the shader's files, such as a missing ffmpeg.
const FAILURE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a timeout is remembered. On a busy machine, a worker's low priority can make any shader time out.
const TIMEOUT_LIFETIME: Duration = Duration::from_secs(10 * 60);
/// How long a worker with nothing to do is kept, in case the user scrolls on.
const IDLE_TIME: Duration = Duration::from_secs(5);
/// The fewest workers. With one, a shader that hangs would hold up the others until its time limit.
const MIN_WORKERS: usize = 2;
/// The most workers. Each has a device of its own on the GPU.
const MAX_WORKERS: usize = 4;
/// The most characters of a failure's reason that are kept. A message can quote any amount of a shader's text.
const MAX_REASON_LENGTH: usize = 300;

enum Message {
    Load(Vec<Subject>),
    Rendered(Request, Result<Reply, Failure<Reply>>),
    Stop,
}

/// The event thread's handle on the loader. Dropping it ends the thread and kills the workers.
pub struct Loader {
    messages: Sender<Message>,
}

impl Loader {
    pub fn start(options: Arc<Options>, events: EventSender<ThumbnailEvent>) -> Self {
        let (messages, inbox) = mpsc::channel();
        let results = messages.clone();
        threads::spawn("start thumbnails", move || {
            let thread = LoaderThread {
                folders: SearchFolders::from_options(&options.load),
                cache: user_folders::cache().map(|cache| Cache::new(cache.join("thumbnails"))),
                pool: new_pool(options.adapter.clone(), results),
                waiting: VecDeque::new(),
                rendering: HashSet::new(),
                events,
            };
            thread.run(&inbox);
        });
        Self { messages }
    }

    /// Loads the thumbnails of `subjects` in this order, instead of those that were requested before.
    pub fn load(&self, subjects: Vec<Subject>) {
        let _ = self.messages.send(Message::Load(subjects));
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
    }
}

fn new_pool(adapter: Option<String>, results: Sender<Message>) -> Pool<Request, Reply> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let options = PoolOptions {
        command: Box::new(move || worker::command(adapter.as_deref())),
        max_workers: (cores / 2).clamp(MIN_WORKERS, MAX_WORKERS),
        idle_time: IDLE_TIME,
    };
    Pool::new(options, move |request, result| {
        let _ = results.send(Message::Rendered(request, result));
    })
}

struct LoaderThread {
    folders: SearchFolders,
    /// This is None if the user has no cache folder.
    cache: Option<Cache>,
    pool: Pool<Request, Reply>,
    /// The subjects that have not been looked up in the cache yet.
    waiting: VecDeque<Subject>,
    /// The subjects that are in the pool.
    rendering: HashSet<Subject>,
    events: EventSender<ThumbnailEvent>,
}

impl LoaderThread {
    fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            // Messages come before lookups, because they change which thumbnails are the most urgent.
            let message = if self.waiting.is_empty() {
                Some(inbox.recv().unwrap_or(Message::Stop))
            } else {
                inbox.try_recv().ok()
            };
            match message {
                Some(Message::Load(subjects)) => self.replace_waiting(subjects),
                Some(Message::Rendered(request, result)) => self.finish(request, result),
                Some(Message::Stop) => return,
                None => self.look_up_next(),
            }
        }
    }

    fn replace_waiting(&mut self, subjects: Vec<Subject>) {
        for request in self.pool.withdraw_queued() {
            self.rendering.remove(&request.subject);
        }
        self.waiting = subjects.into();
    }

    /// Sends the next thumbnail from the cache, or else has it rendered.
    fn look_up_next(&mut self) {
        let Some(subject) = self.waiting.pop_front() else {
            return;
        };
        if self.rendering.contains(&subject) {
            return;
        }
        let request = Request {
            subject,
            folders: self.folders.clone(),
        };
        let now = SystemTime::now();
        let cached = self.cache.as_ref().and_then(|cache| cache.get(&request, now));
        if let Some(thumbnail) = cached.and_then(decode) {
            self.send(request.subject, thumbnail);
        } else {
            self.rendering.insert(request.subject.clone());
            self.pool.submit(request, TIME_LIMIT);
        }
    }

    /// Stores and sends what a worker has made of `request`.
    fn finish(&mut self, request: Request, result: Result<Reply, Failure<Reply>>) {
        self.rendering.remove(&request.subject);
        self.waiting.retain(|subject| *subject != request.subject);
        let failure_lifetime = match &result {
            Err(failure) if failure.cause == FailureCause::TimedOut => TIMEOUT_LIFETIME,
            _ => FAILURE_LIFETIME,
        };
        let (outcome, dependencies) = match result {
            Ok(reply) => (unpack(reply.outcome), Some(reply.dependencies)),
            Err(failure) => {
                let dependencies = failure.partial_reply.map(|reply| reply.dependencies);
                (Err(describe(failure.cause)), dependencies)
            }
        };
        let expires_at = outcome.is_err().then(|| SystemTime::now() + failure_lifetime);
        // Without dependencies, the worker failed before it read the shader, so the failure is not the shader's.
        if let Some(dependencies) = dependencies
            && let Some(cache) = &mut self.cache
            && let Err(cause) = cache.put(&request, &outcome, dependencies, expires_at)
        {
            log::warn!("cannot store a thumbnail: {cause}");
        }
        let thumbnail = decode(outcome).unwrap_or_else(|| Thumbnail::Failed("the thumbnail is damaged".into()));
        self.send(request.subject, thumbnail);
    }

    fn send(&self, subject: Subject, thumbnail: Thumbnail) {
        self.events.send(ThumbnailEvent { subject, thumbnail });
    }
}

/// Converts the outcome in a worker's reply to the form in which it is stored.
fn unpack(outcome: Option<Result<String, String>>) -> Outcome {
    match outcome {
        Some(Ok(base64)) => BASE64_STANDARD.decode(base64).map_err(|cause| cause.to_string()),
        Some(Err(reason)) => Err(reason.chars().take(MAX_REASON_LENGTH).collect()),
        None => Err("the reply is incomplete".into()),
    }
}

fn describe(cause: FailureCause) -> String {
    match cause {
        FailureCause::NotStarted(message) => {
            let first_line = message.lines().next().unwrap_or_default();
            first_line.trim_start_matches("error: ").to_owned()
        }
        FailureCause::TimedOut => format!("it took longer than {} s to render", TIME_LIMIT.as_secs()),
        FailureCause::Crashed => "the process that rendered it crashed".into(),
    }
}

/// Makes a stored outcome ready to be shown. Returns None if its JPEG is damaged.
fn decode(outcome: Outcome) -> Option<Thumbnail> {
    let jpeg = match outcome {
        Ok(jpeg) => jpeg,
        Err(reason) => return Some(Thumbnail::Failed(printable(&reason))),
    };
    let decoder = JpegDecoder::new(Cursor::new(jpeg)).ok()?;
    if decoder.dimensions() != THUMBNAIL_SIZE.into() || decoder.color_type() != ColorType::Rgb8 {
        return None;
    }
    let mut rgb = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut rgb).ok()?;
    let image = ColorImage::from_rgb(THUMBNAIL_SIZE.map(|side| side as usize), &rgb);
    Some(Thumbnail::Image(Arc::new(image)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_jpeg_is_not_a_thumbnail() {
        let [width, height] = THUMBNAIL_SIZE;
        let jpeg = worker::encode(&vec![128; (width * height * 3) as usize]).unwrap();
        let Some(Thumbnail::Image(image)) = decode(Ok(jpeg.clone())) else {
            panic!("a complete JPEG was not decoded")
        };
        assert_eq!(image.pixels()[0], egui::Color32::from_gray(128));
        assert!(decode(Ok(jpeg[..40].to_vec())).is_none());
        assert!(decode(Ok(Vec::new())).is_none());
    }
}
