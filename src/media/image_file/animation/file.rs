//! Opens an animated image, and reads its frame times, its metadata and its first frame.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::metadata::Orientation;
use moxcms::ColorProfile;

use super::frame_decoder::FrameDecoder;
use super::{apng, webp};
use crate::diagnostic::{Error, Result};
use crate::disk;
use crate::limits;
use crate::media::bitmap::Bitmap;
use crate::media::image_file::ImageMetadata;
use crate::media::image_file::decoders::decode_with_builtin_decoder;
use crate::media::image_file::error::{DecodeError, catch_decoder_panic};
use crate::media::image_file::stored_image::StoredImage;
use crate::media::video::FrameTimes;
use crate::media::{ColorSpace, Texture};

/// Browsers show a frame whose stated duration is at most this many seconds for [`DEFAULT_DURATION`], as in a GIF.
const UNSET_DURATION: f64 = 0.01;
const DEFAULT_DURATION: f64 = 0.1;
/// The seconds to which encoders round the durations.
const TICK: f64 = 0.001;

/// Returns whether `path` contains a PNG or a WebP with more than one frame, whatever its name.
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
    pub(super) path: PathBuf,
    pub(super) file: Arc<[u8]>,
    /// When each frame is shown.
    pub times: Arc<FrameTimes>,
    pub metadata: ImageMetadata,
    pub first_frame: Arc<Texture>,
    pub(super) conversion: FrameConversion,
}

/// What is done to each frame after it has been decoded. A file states it once for all frames.
pub(super) struct FrameConversion {
    profile: Option<ColorProfile>,
    color_space: ColorSpace,
    orientation: Orientation,
}

impl FrameConversion {
    /// Converts a decoded frame to the requested colour space, and rotates it upright.
    pub(super) fn apply(&self, bitmap: Bitmap) -> Result<Texture, String> {
        let stored = StoredImage {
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
    /// Opens an animated PNG or WebP, and decodes its first frame.
    pub fn open(path: &Path, color_space: ColorSpace) -> Result<Self> {
        let file = Arc::from(disk::read(path, limits::DATA_BYTES)?);
        catch_decoder_panic(|| Self::parse(path, file, color_space)).map_err(|cause| Error::file("decode", path, cause))
    }

    /// Reads the frame times, the metadata and the first frame from the contents of an animated PNG or WebP `file`.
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

        // Decoding the file as a single image gives the tags, which apply to all frames.
        let image = decode_with_builtin_decoder(&file, "").map_err(DecodeError::into_message)?;
        let metadata = ImageMetadata::read(&file, image.exif.as_deref(), image.is_transposed());
        let conversion = FrameConversion {
            profile: image.profile,
            color_space,
            orientation: image.orientation,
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

/// Returns a WebP or an APNG decoder for `file`, whichever it needs, positioned at the first frame.
pub(super) fn start_decoder(file: &Arc<[u8]>) -> Result<Box<dyn FrameDecoder>, String> {
    let shared = Cursor::new(Arc::clone(file));
    if is_webp(file) {
        Ok(Box::new(webp::Decoder::new(shared)?))
    } else {
        Ok(Box::new(apng::Decoder::new(shared)?))
    }
}
