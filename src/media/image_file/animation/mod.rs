//! Plays animated PNG and WebP files. They are decoded here, because ffmpeg cannot read an animated WebP.

mod apng;
mod reader;
mod webp;

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::metadata::Orientation;
use moxcms::ColorProfile;

pub use self::reader::AnimationReader;
use super::{ImageMetadata, Stored, catching_panics, read_stored};
use crate::diagnostic::{Error, Result};
use crate::disk;
use crate::limits;
use crate::media::bitmap::Bitmap;
use crate::media::video::FrameTimes;
use crate::media::{ColorSpace, Texture};

/// Browsers show a frame whose stated duration is at most this many seconds for [`DEFAULT_DURATION`], as in a GIF.
const UNSET_DURATION: f64 = 0.01;
const DEFAULT_DURATION: f64 = 0.1;
/// The seconds to which encoders round the durations.
const TICK: f64 = 0.001;

/// The contents of a file, which all of its decoders share.
type SharedFile = Cursor<Arc<[u8]>>;

/// Decodes the frames of one pass through an animation.
trait FrameDecoder: Send {
    /// Returns the whole canvas after the next frame has been drawn on it.
    fn next_frame(&mut self) -> Result<Bitmap, String>;
}

/// Returns whether `path` holds a PNG or a WebP with more than one frame, whatever its name.
pub fn is_animation(path: &Path) -> bool {
    // Opening a pipe could block for ever.
    if !path.is_file() {
        return false;
    }
    let open = || File::open(path).map(BufReader::new);
    open().is_ok_and(apng::is_animated) || open().is_ok_and(webp::is_animated)
}

/// An animated image. It loops for ever, whatever number of plays its file asks for.
pub struct Animation {
    path: PathBuf,
    file: Arc<[u8]>,
    /// When each frame shows.
    pub times: Arc<FrameTimes>,
    pub metadata: ImageMetadata,
    pub first_frame: Arc<Texture>,
    conversion: FrameConversion,
}

/// What is done to each frame after it has been decoded. A file states it once for all frames.
struct FrameConversion {
    profile: Option<ColorProfile>,
    color_space: ColorSpace,
    orientation: Orientation,
}

impl FrameConversion {
    fn apply(&self, bitmap: Bitmap) -> Result<Texture, String> {
        let stored = Stored {
            bitmap,
            is_cmyk: false,
            profile: self.profile.clone(),
            orientation: self.orientation,
            exif: None,
        };
        Ok(stored.into_bitmap(self.color_space)?.into())
    }
}

impl Animation {
    /// Opens a file for which [`is_animation`] holds, and decodes its first frame.
    pub fn open(path: &Path, color_space: ColorSpace) -> Result<Self> {
        let file = Arc::from(disk::read(path, limits::DATA_BYTES)?);
        catching_panics(|| Self::parse(path, file, color_space)).map_err(|cause| Error::file("decode", path, cause))
    }

    fn parse(path: &Path, file: Arc<[u8]>, color_space: ColorSpace) -> Result<Self, String> {
        let durations = if is_webp(&file) {
            webp::durations(&file)?
        } else {
            apng::durations(&file)?
        };
        let mut starts = Vec::new();
        let mut end = 0.0;
        for duration in durations {
            starts.push(end);
            end += if duration > UNSET_DURATION {
                duration
            } else {
                DEFAULT_DURATION
            };
        }
        let last_duration = end - starts.last().ok_or("it has no frames")?;

        // Read as a still image, the file gives the tags that hold for all frames.
        let still = read_stored(&file, "").map_err(|fault| fault.cause())?;
        let metadata = still.metadata(&file);
        let conversion = FrameConversion {
            profile: still.profile,
            color_space,
            orientation: still.orientation,
        };
        let first_frame = conversion.apply(start_decoder(&file)?.next_frame()?)?;
        Ok(Self {
            path: path.to_owned(),
            file,
            times: Arc::new(FrameTimes::exact(starts, last_duration, TICK)),
            metadata,
            first_frame: Arc::new(first_frame),
            conversion,
        })
    }

    /// Returns the width and height of the upright frames.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.first_frame.size;
        [width, height]
    }
}

fn is_webp(file: &[u8]) -> bool {
    file.starts_with(b"RIFF")
}

fn start_decoder(file: &Arc<[u8]>) -> Result<Box<dyn FrameDecoder>, String> {
    let shared = Cursor::new(Arc::clone(file));
    if is_webp(file) {
        Ok(Box::new(webp::Decoder::new(shared)?))
    } else {
        Ok(Box::new(apng::Decoder::new(shared)?))
    }
}

/// Returns the cause to give for a decoder's `error`.
fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged: {error}")
}
