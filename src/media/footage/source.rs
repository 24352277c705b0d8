//! Opens a filter's input, whatever its kind, and reads its frames.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::audio::VideoAudio;
use crate::diagnostic::{Error, ErrorKind, Result, options};
use crate::disk::{self, FileStamp};
use crate::media::file::{MediaKind, kind_from_extension};
use crate::media::image_file::{self, Animation, AnimationReader};
use crate::media::video::{FrameTimes, Timing, VideoFile, VideoReader};
use crate::media::{ColorSpace, FramePattern, ImageMetadata, SampleType, StreamFormat, Texture, TextureReader};

/// A photo, a video or a sequence of numbered images for a shader to work on. Clones share the opened source.
#[derive(Clone)]
pub struct Footage(Arc<OpenFootage>);

/// What is known about footage once its first frame has been decoded.
struct OpenFootage {
    /// The path that the user gave, which is a pattern for an image sequence.
    path: PathBuf,
    /// Every file of the footage, with its stamp at the time of opening.
    files: Vec<(PathBuf, FileStamp)>,
    size: [u32; 2],
    sample_type: SampleType,
    has_alpha: bool,
    metadata: ImageMetadata,
    source: Source,
    /// The audio track, if the footage is a video that has one.
    audio: Option<VideoAudio>,
}

/// Where the frames come from.
enum Source {
    /// A photo's decoded pixels. The first upload takes them, so that no copy stays in memory beside the GPU's.
    Photo(Mutex<Option<Texture>>),
    Video(Arc<VideoFile>),
    Animation(Arc<Animation>),
    /// An image sequence, whose frames are the footage's files in their order.
    Sequence(Timing),
}

impl Footage {
    /// Opens a photo or a video. `path` may also be a pattern such as `frames/%04d.png`, whose images then play at
    /// `fps` frames a second.
    pub fn open(path: impl AsRef<Path>, fps: f64) -> Result<Self> {
        let opened =
            OpenFootage::open(path.as_ref(), fps).map_err(|error| error.with_default_kind(ErrorKind::Media))?;
        Ok(Self(Arc::new(opened)))
    }

    /// Returns the width and height, after the frames are rotated upright and scaled to square pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// Returns the duration in seconds, or `None` for a photo.
    pub fn duration(&self) -> Option<f64> {
        let timing = self.timing()?;
        Some(timing.frames as f64 / timing.rate)
    }

    /// Returns the frame count and the frame rate, or `None` for a photo. A video with a variable frame rate gives its
    /// mean rate.
    pub(crate) fn timing(&self) -> Option<Timing> {
        match &self.0.source {
            Source::Photo(_) => None,
            Source::Video(video) => Some(video.times.timing),
            Source::Animation(animation) => Some(animation.times.timing),
            Source::Sequence(timing) => Some(*timing),
        }
    }

    /// Returns the frame rate for an output that needs a constant one, or `None` for a photo.
    pub(crate) fn constant_rate(&self) -> Option<f64> {
        match self.frame_times() {
            Some(times) => Some(times.constant_timing().rate),
            None => Some(self.timing()?.rate),
        }
    }

    /// Returns when each frame of a video or an animated image is shown, or `None` for a photo or an image sequence.
    pub(crate) fn frame_times(&self) -> Option<&Arc<FrameTimes>> {
        match &self.0.source {
            Source::Video(video) => Some(&video.times),
            Source::Animation(animation) => Some(&animation.times),
            Source::Photo(_) | Source::Sequence(_) => None,
        }
    }

    /// Returns the video file, or `None` for footage that ffmpeg does not decode as a video.
    pub(crate) fn video_file(&self) -> Option<&Arc<VideoFile>> {
        match &self.0.source {
            Source::Video(video) => Some(video),
            Source::Photo(_) | Source::Animation(_) | Source::Sequence(_) => None,
        }
    }

    /// Returns the path or the pattern that the footage was opened with.
    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    /// Returns every file of the footage, with its stamp at the time of opening.
    pub(crate) fn files(&self) -> &[(PathBuf, FileStamp)] {
        &self.0.files
    }

    /// Returns the type that holds one colour component without loss.
    pub(crate) fn sample_type(&self) -> SampleType {
        self.0.sample_type
    }

    /// Whether any pixel may be transparent.
    pub(crate) fn has_alpha(&self) -> bool {
        self.0.has_alpha
    }

    /// Returns the metadata of a photo or an animated image, or of the first image of a sequence. It is empty for a
    /// video.
    pub(crate) fn metadata(&self) -> &ImageMetadata {
        &self.0.metadata
    }

    /// Returns the audio track, or `None` unless the footage is a video that has one.
    pub(super) fn audio(&self) -> Option<&VideoAudio> {
        self.0.audio.as_ref()
    }

    /// Returns a photo's pixels. The first call takes those that `open` decoded, and later calls decode the file again.
    pub(super) fn take_texture(&self) -> Result<Texture> {
        if let Source::Photo(decoded) = &self.0.source
            && let Some(texture) = decoded.lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            return Ok(texture);
        }
        Ok(image_file::decode_photo(&self.0.path)?.texture)
    }

    /// Returns a function that decodes the frame at a given number of seconds since the first frame, looping.
    pub(super) fn texture_reader(&self, format: StreamFormat) -> TextureReader {
        if let Some(video) = self.video_file() {
            let mut reader = VideoReader::new(Arc::clone(video), format);
            return Box::new(move |time, timeout| reader.frame(time, timeout));
        }
        if let Source::Animation(animation) = &self.0.source {
            return AnimationReader::texture_reader(Arc::clone(animation));
        }
        let mut reader = SequenceReader {
            footage: self.clone(),
            last: None,
        };
        Box::new(move |time, _| reader.frame(time))
    }
}

/// Decodes the frames of an image sequence on demand. A photo counts as a sequence of one.
struct SequenceReader {
    footage: Footage,
    /// The frame that was decoded last, which is returned again for as long as it is shown.
    last: Option<DecodedFrame>,
}

struct DecodedFrame {
    index: usize,
    texture: Arc<Texture>,
}

impl SequenceReader {
    /// Returns the frame that is shown at `time`. Fails if its size differs from that of the first frame.
    fn frame(&mut self, time: f64) -> Result<Arc<Texture>> {
        let index = match self.footage.timing() {
            Some(timing) => (timing.number_at(time) % timing.frames) as usize,
            None => 0,
        };
        if let Some(last) = &self.last
            && last.index == index
        {
            return Ok(Arc::clone(&last.texture));
        }

        let (path, _) = &self.footage.files()[index];
        let texture = Arc::new(image_file::decode_photo(path)?.texture);
        let [width, height] = self.footage.size();
        if texture.size != [width, height, 1] {
            let [frame_width, frame_height, _] = texture.size;
            let cause = format!("it is {frame_width}x{frame_height}, and the first image is {width}x{height}");
            return Err(Error::file("use", path, cause));
        }
        self.last = Some(DecodedFrame {
            index,
            texture: Arc::clone(&texture),
        });
        Ok(texture)
    }
}

impl OpenFootage {
    /// Opens `path` as the kind of footage that its name suggests.
    fn open(path: &Path, fps: f64) -> Result<Self> {
        // A file whose name only looks like a pattern is opened as that file.
        if !path.exists()
            && let Some(pattern) = FramePattern::parse(path)
        {
            return Self::open_sequence(path, &pattern, fps);
        }
        if path.is_dir() {
            let cause = "it is a folder; name an image or a video in it";
            return Err(Error::file("read", path, cause));
        }
        match kind_from_extension(path) {
            MediaKind::Audio => {
                let cause = format!(
                    "it is an audio file, not an image or a video; give it as {}",
                    options::TEXTURE
                );
                Err(Error::file("use", path, cause))
            }
            MediaKind::Video if path.exists() => Self::open_video(path),
            _ if image_file::is_animation(path) => Self::open_animation(path),
            _ => Self::open_photo(path),
        }
    }

    /// Opens a single image as footage, and keeps its decoded pixels for the first upload.
    fn open_photo(path: &Path) -> Result<Self> {
        let files = vec![(path.to_owned(), FileStamp::for_path(path))];
        let image_file::Photo { texture, metadata } = image_file::decode_photo(path)?;
        Ok(Self {
            path: path.to_owned(),
            files,
            size: [texture.size[0], texture.size[1]],
            sample_type: texture.texels.format().sample_type,
            has_alpha: !texture.is_opaque(),
            metadata,
            source: Source::Photo(Mutex::new(Some(texture))),
            audio: None,
        })
    }

    /// Opens an animated PNG or WebP as footage. Only its first frame is checked for transparency.
    fn open_animation(path: &Path) -> Result<Self> {
        let files = vec![(path.to_owned(), FileStamp::for_path(path))];
        let animation = Animation::open(path, ColorSpace::Srgb)?;
        Ok(Self {
            path: path.to_owned(),
            files,
            size: animation.size(),
            sample_type: animation.first_frame.texels.format().sample_type,
            has_alpha: !animation.first_frame.is_opaque(),
            metadata: animation.metadata.clone(),
            source: Source::Animation(Arc::new(animation)),
            audio: None,
        })
    }

    /// Opens a video as footage, together with its first audio track that ffmpeg can decode.
    fn open_video(path: &Path) -> Result<Self> {
        let files = vec![(path.to_owned(), FileStamp::for_path(path))];
        let video = Arc::new(VideoFile::open_for_filter(path)?);
        let has_alpha = if disk::extension(path) == "gif" {
            // ffmpeg decodes every GIF with an alpha channel, so only the pixels show whether it is used.
            let first_frame = VideoReader::new(Arc::clone(&video), StreamFormat::Standard).frame(0.0, None)?;
            !first_frame.is_opaque()
        } else {
            video.format.has_alpha
        };
        let first_track = video.audio.decodable.first();
        let audio = first_track.map(|track| VideoAudio::new(Arc::clone(&video), track.clone()));
        Ok(Self {
            path: path.to_owned(),
            files,
            size: video.size,
            sample_type: video.format.sample_type,
            has_alpha,
            metadata: ImageMetadata::default(),
            source: Source::Video(video),
            audio,
        })
    }

    /// Opens the images that match `pattern`, in the order of their numbers. Only the first one is decoded.
    fn open_sequence(path: &Path, pattern: &FramePattern, fps: f64) -> Result<Self> {
        let mut files = Vec::new();
        if disk::parent_folder(path).read_dir().is_ok() {
            for number in pattern.existing_frames(0..u32::MAX) {
                let file = pattern.path(number);
                if file.is_file() {
                    let stamp = FileStamp::for_path(&file);
                    files.push((file, stamp));
                }
            }
        }
        let Some((first_file, _)) = files.first() else {
            return Err(Error::file("read", path, "no file has a name of that pattern"));
        };
        let image_file::Photo {
            texture: first_frame,
            metadata,
        } = image_file::decode_photo(first_file)?;
        let timing = Timing {
            rate: fps,
            frames: files.len() as u64,
        };
        Ok(Self {
            path: path.to_owned(),
            files,
            size: [first_frame.size[0], first_frame.size[1]],
            sample_type: first_frame.texels.format().sample_type,
            has_alpha: first_frame.texels.format().has_alpha(),
            metadata,
            source: Source::Sequence(timing),
            audio: None,
        })
    }
}

impl fmt::Debug for Footage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Footage").field(&self.0.path).finish()
    }
}
