//! What a filter works on: a photo, a film, or numbered pictures.

mod cue;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use self::cue::Cue;
use super::stock::Kind;
use super::video::{Reader, Timing, VideoFile};
use super::{Cursor, Pattern, Sample, Texture, still};
use crate::diagnostic::{Error, ErrorKind, Result, options};
use crate::disk::Stamp;

/// A photo, a film or numbered pictures for a shader to work on. Clones share it.
#[derive(Clone)]
pub struct Footage(Arc<Opened>);

struct Opened {
    path: PathBuf,
    files: Vec<(PathBuf, Stamp)>,
    size: [u32; 2],
    sample: Sample,
    has_alpha: bool,
    exif: Option<Arc<[u8]>>,
    source: Source,
}

enum Source {
    /// Its pixels wait here for their first user, and are not kept beside the GPU's copy.
    Photo(Mutex<Option<Texture>>),
    Film(Arc<VideoFile>),
    Numbered(Timing),
}

impl Footage {
    /// `path` may be a pattern such as `frames/%04d.png`, whose pictures then play at `fps`.
    pub fn open(path: impl AsRef<Path>, fps: f64) -> Result<Self> {
        let path = path.as_ref();
        let opened = match (Pattern::parse(path).filter(|_| !path.exists()), super::kind_of(path)) {
            (Some(pattern), _) => Opened::numbered(path, &pattern, fps),
            _ if path.is_dir() => Err(Error::file(
                "read",
                path,
                "it is a folder; name a picture or a film in it",
            )),
            (None, Kind::Music) => Err(Error::file(
                "use",
                path,
                format!("it is sound, and no picture; give it as {}", options::TEXTURE),
            )),
            (None, Kind::Video) if path.exists() => Opened::film(path),
            (None, _) => Opened::photo(path),
        };
        opened
            .map(|opened| Self(Arc::new(opened)))
            .map_err(|error| error.or_kind(ErrorKind::Media))
    }

    /// Its width and height, once it is upright and its pixels are square.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// How many seconds it lasts. None for a photo.
    pub fn duration(&self) -> Option<f64> {
        self.timing().map(|timing| timing.frames as f64 / timing.rate)
    }

    /// With the mean rate, if its frames come at uneven times.
    pub(crate) fn timing(&self) -> Option<Timing> {
        match &self.0.source {
            Source::Photo(_) => None,
            Source::Film(film) => Some(film.timing),
            Source::Numbered(timing) => Some(*timing),
        }
    }

    pub(crate) fn film(&self) -> Option<&Arc<VideoFile>> {
        if let Source::Film(film) = &self.0.source {
            Some(film)
        } else {
            None
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    pub(crate) fn files(&self) -> &[(PathBuf, Stamp)] {
        &self.0.files
    }

    pub(crate) fn sample(&self) -> Sample {
        self.0.sample
    }

    /// Whether any of it may be transparent.
    pub(crate) fn has_alpha(&self) -> bool {
        self.0.has_alpha
    }

    pub(crate) fn exif(&self) -> Option<Arc<[u8]>> {
        self.0.exif.clone()
    }

    /// A photo's pixels.
    pub(crate) fn take_texture(&self) -> Result<Texture> {
        let waiting = match &self.0.source {
            Source::Photo(waiting) => waiting.lock().unwrap_or_else(PoisonError::into_inner).take(),
            _ => None,
        };
        waiting.map_or_else(|| still::photo(&self.0.path).map(|photo| photo.texture), Ok)
    }

    fn cursor(&self, form: super::Form) -> Cursor {
        if let Some(film) = self.film() {
            let mut reader = Reader::new(Arc::clone(film), form);
            return Box::new(move |time, hurry| reader.frame(time, hurry));
        }
        let (footage, mut shown) = (self.clone(), None);
        Box::new(move |time, _| {
            let index = footage
                .timing()
                .map_or(0, |timing| timing.number_at(time) % timing.frames) as usize;
            if let Some((_, texture)) = shown.as_ref().filter(|(shown, _)| *shown == index) {
                return Ok(Arc::clone(texture));
            }
            let (path, [width, height]) = (&footage.files()[index].0, footage.size());
            let texture = still::photo(path)?.texture;
            if texture.size != [width, height, 1] {
                let [own_width, own_height, _] = texture.size;
                let cause = format!("it is {own_width}x{own_height}, and the first picture is {width}x{height}");
                return Err(Error::file("use", path, cause));
            }
            Ok(Arc::clone(&shown.insert((index, Arc::new(texture))).1))
        })
    }
}

impl Opened {
    fn photo(path: &Path) -> Result<Self> {
        let files = vec![(path.to_owned(), Stamp::of(path))];
        let still::Photo { texture, exif } = still::photo(path)?;
        Ok(Self {
            path: path.to_owned(),
            files,
            size: [texture.size[0], texture.size[1]],
            sample: texture.texels.format().sample,
            has_alpha: !texture.is_opaque(),
            exif: exif.map(Arc::from),
            source: Source::Photo(Mutex::new(Some(texture))),
        })
    }

    fn film(path: &Path) -> Result<Self> {
        let files = vec![(path.to_owned(), Stamp::of(path))];
        let film = Arc::new(VideoFile::open_exactly(path)?);
        // Every GIF is decoded with an alpha.
        let has_alpha = match crate::disk::extension(path).as_str() {
            "gif" => !Reader::new(Arc::clone(&film), super::Form::Plain)
                .frame(0.0, None)?
                .is_opaque(),
            _ => film.format.has_alpha,
        };
        let (size, sample) = (film.size, film.format.sample);
        Ok(Self {
            path: path.to_owned(),
            files,
            size,
            sample,
            has_alpha,
            exif: None,
            source: Source::Film(film),
        })
    }

    fn numbered(path: &Path, pattern: &Pattern, rate: f64) -> Result<Self> {
        let numbers = if crate::disk::folder_of(path).read_dir().is_ok() {
            pattern.taken(0..u32::MAX)
        } else {
            Vec::new()
        };
        let paths = numbers
            .into_iter()
            .map(|number| pattern.path(number))
            .filter(|path| path.is_file());
        let files: Vec<_> = paths.map(|path| (path.clone(), Stamp::of(&path))).collect();
        let (first, _) = files
            .first()
            .ok_or_else(|| Error::file("read", path, "no file has a name of that pattern"))?;
        let texture = still::photo(first)?.texture;
        Ok(Self {
            path: path.to_owned(),
            size: [texture.size[0], texture.size[1]],
            sample: texture.texels.format().sample,
            has_alpha: texture.texels.format().has_alpha(),
            exif: None,
            source: Source::Numbered(Timing {
                rate,
                frames: files.len() as u64,
            }),
            files,
        })
    }
}

impl fmt::Debug for Footage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Footage").field(&self.0.path).finish()
    }
}
