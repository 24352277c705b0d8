//! What a pass reads through `iChannel0` and the rest.

use std::path::PathBuf;

use super::{Filter, Sampling, Wrap};
use crate::diagnostic::Location;
use crate::disk::FileStamp;
use crate::media::stock::StockFile;
use crate::media::{ColorSpace, Cue, Shape};

#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub input: Input,
    pub sampling: Sampling,
    /// Where it is declared, for errors that show only when its file is decoded.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// The target of that name, which holds zeros if no pass draws it.
    Buffer(String),
    Cube(String),
    /// The site's has three rows. The VS Code extension's has a fourth, for keys that were just released.
    Keyboard {
        has_release_row: bool,
    },
    /// The picture of this number that the shader works on. Loading puts what is given in its place.
    FilterInput {
        number: usize,
        premultiplies: bool,
    },
    Footage(Cue),
    /// One pixel of transparent black.
    Blank,
    Image(ImageInput),
    Audio(Media),
    Video {
        media: Media,
        flip: bool,
    },
    Microphone,
    /// A sound or the microphone, as Bonzomatic's three spectra.
    Spectra(Box<Input>),
    Webcam {
        flip: bool,
    },
}

/// A texture, a cubemap or a volume that never changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageInput {
    pub shape: Shape,
    pub media: Media,
    /// Puts the file's top row at v = 1.
    pub flip: bool,
}

/// Where pixels or samples come from. With no files, it is the stock item's stand-in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Media {
    /// One file, or a cubemap's six. The stamps make an edited file a different input.
    pub files: Vec<(PathBuf, FileStamp)>,
    /// The stem of the site's file that this stands for.
    pub stock_stem: Option<&'static str>,
    /// What becomes of the colours of an image or a video.
    pub color_space: ColorSpace,
    /// Its colours are multiplied by its alpha before they are filtered.
    pub premultiplies: bool,
}

impl Media {
    /// The site gives a shader the stored numbers of its media, whatever their profiles say.
    pub fn from_site(files: Vec<(PathBuf, FileStamp)>, stock_stem: Option<&'static str>) -> Self {
        Self {
            files,
            stock_stem,
            color_space: ColorSpace::Raw,
            premultiplies: false,
        }
    }

    pub fn from_files(files: Vec<(PathBuf, FileStamp)>) -> Self {
        Self {
            files,
            stock_stem: None,
            color_space: ColorSpace::Srgb,
            premultiplies: false,
        }
    }

    pub fn stock(&self) -> Option<&'static StockFile> {
        self.stock_stem.and_then(crate::media::stock::by_stem)
    }
}

impl Channel {
    /// As a filter reads a picture.
    pub fn clamped(input: Input) -> Self {
        Self {
            input,
            sampling: Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp),
            location: None,
        }
    }
}

impl Input {
    pub fn filter_input(number: usize) -> Self {
        Self::FilterInput {
            number,
            premultiplies: false,
        }
    }
    /// What has to be opened for it.
    pub fn source(&self) -> &Self {
        if let Self::Spectra(sound) = self { sound } else { self }
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Cube(_) => Shape::Cube,
            Self::Image(still) => still.shape,
            _ => Shape::Flat,
        }
    }

    pub fn media(&self) -> Option<&Media> {
        match self {
            Self::Image(ImageInput { media, .. }) | Self::Audio(media) | Self::Video { media, .. } => Some(media),
            Self::Spectra(sound) => sound.media(),
            _ => None,
        }
    }

    /// The name of the target that it reads.
    pub fn target(&self) -> Option<&str> {
        match self {
            Self::Buffer(name) | Self::Cube(name) => Some(name),
            _ => None,
        }
    }
}

impl Sampling {
    /// The site ignores the settings for some inputs.
    pub fn as_applied_to(self, input: &Input) -> Self {
        match input {
            Input::Keyboard { .. } => Self::without_mipmaps(Filter::Nearest, Wrap::Clamp),
            Input::Audio(_) => Self::without_mipmaps(Filter::Linear, Wrap::Clamp),
            Input::Microphone => Self::without_mipmaps(Filter::Linear, Wrap::Repeat),
            _ if input.shape() == Shape::Cube => Self {
                wrap: Wrap::Clamp,
                ..self
            },
            _ => self,
        }
    }
}
