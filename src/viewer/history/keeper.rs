//! The thread that writes versions and their thumbnails into the store, in the order in which they come.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage};

use crate::diagnostic::Result;
use crate::history::{Digest, Snapshot, Store};
use crate::render::{ReadbackPool, catch_gpu_panic};
use crate::viewer::event_sender::EventSender;
use crate::viewer::render_thread::Image;
use crate::{Pixels, threads};

/// The largest width and height of a thumbnail. That is its size in the strip on a screen of twice the usual scale.
const THUMBNAIL_SIZE: [u32; 2] = [256, 144];
const THUMBNAIL_QUALITY: u8 = 90;
/// How long a window that closes waits for the thread, which another process or a stalled driver may hold up.
const MAX_FINISH_WAIT: Duration = Duration::from_secs(3);

enum Request {
    Version {
        snapshot: Box<Snapshot>,
        is_compiled: bool,
    },
    Thumbnail {
        shader: PathBuf,
        digest: Digest,
        jpeg: Vec<u8>,
    },
}

/// A handle to the thread. The thread ends once this is dropped and all requests are done.
pub struct Keeper {
    requests: Sender<Request>,
    /// A channel that carries nothing, and disconnects when the thread ends.
    end: Receiver<()>,
}

impl Keeper {
    /// Starts the thread, which reports the outcome of each request to `outcomes`.
    pub fn start(store: Store, outcomes: EventSender<Result<()>>) -> Self {
        let (requests, inbox) = mpsc::channel();
        let (is_running, end) = mpsc::channel();
        threads::spawn("history", move || {
            for request in inbox {
                match request {
                    Request::Version { snapshot, is_compiled } => {
                        if is_compiled || snapshot.compiles() {
                            outcomes.send(store.add(&snapshot));
                        }
                    }
                    Request::Thumbnail { shader, digest, jpeg } => {
                        // Whatever keeps a thumbnail from being written is reported for a version too.
                        if store.add_thumbnail(&shader, digest, &jpeg).is_ok() {
                            outcomes.send(Ok(()));
                        }
                    }
                }
            }
            drop(is_running);
        });
        Self { requests, end }
    }

    pub fn keep(&self, snapshot: Box<Snapshot>, is_compiled: bool) {
        let _ = self.requests.send(Request::Version { snapshot, is_compiled });
    }

    /// Makes a thumbnail of `image` for a version that has been sent already. That waits for the GPU, so it has a
    /// thread of its own, and cannot hold up the next version.
    pub fn add_thumbnail(&self, shader: PathBuf, digest: Digest, image: Image) {
        let requests = self.requests.clone();
        threads::spawn("history picture", move || {
            if let Some(jpeg) = encode_thumbnail(image) {
                let _ = requests.send(Request::Thumbnail { shader, digest, jpeg });
            }
        });
    }

    /// Waits until all requests are done, or for [`MAX_FINISH_WAIT`].
    pub fn finish(self) {
        drop(self.requests);
        let _ = self.end.recv_timeout(MAX_FINISH_WAIT);
    }
}

/// Reads an image back and returns a small JPEG of it. Returns None if the GPU has been lost.
fn encode_thumbnail(image: Image) -> Option<Vec<u8>> {
    let picture = catch_gpu_panic(|| image.read(&ReadbackPool::new(1))).ok()?;
    drop(image);
    let Pixels::Bytes(bytes) = picture.pixels else {
        return None;
    };
    let [width, height] = picture.size;
    let picture = DynamicImage::ImageRgba8(RgbaImage::from_raw(width, height, bytes)?);
    let [max_width, max_height] = THUMBNAIL_SIZE;
    let thumbnail = picture.thumbnail(width.min(max_width), height.min(max_height));
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, THUMBNAIL_QUALITY);
    encoder.encode_image(&thumbnail.into_rgb8()).ok()?;
    Some(jpeg)
}
