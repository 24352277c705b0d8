//! The textures that a pass reads through `iChannel0`, `iChannel1` and so on.

use std::path::PathBuf;

use super::{Filter, Sampling, Wrap};
use crate::diagnostic::Location;
use crate::disk::FileStamp;
use crate::media::stock::{self, StockFile};
use crate::media::{ColorSpace, Cue, Shape};

/// One `iChannel` of a pass: what is bound to it, and how that is sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub input: Input,
    pub sampling: Sampling,
    /// Where the channel is declared. Errors that appear only when its file is decoded point here.
    pub location: Option<Location>,
}

/// The source of a channel's texture.
#[derive(Clone, Debug, PartialEq)]
#[allow(
    clippy::enum_variant_names,
    reason = "`FilterInput` is the input of a filter, and `Filter` is a sampling mode"
)]
pub enum Input {
    /// The 2D render target with this name. It contains zeros if no pass renders to it.
    Buffer(String),
    /// The cubemap render target with this name.
    Cube(String),
    /// The keyboard texture, which has three rows on Shadertoy.
    Keyboard {
        /// Whether there is a fourth row for keys that were just released, as in the VS Code extension.
        has_release_row: bool,
    },
    /// A placeholder for a filter's input image, which loading replaces with the actual source.
    FilterInput {
        /// The index of the input, from 0.
        number: usize,
        /// Whether colours are multiplied by alpha before the texture is sampled.
        premultiplies: bool,
    },
    /// An image or a video that was given with `--input`.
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
    /// Bonzomatic's three spectra of the inner input, which is an audio file or the microphone.
    Spectra(Box<Input>),
    Webcam {
        flip: bool,
    },
}

/// A 2D texture, a cubemap or a volume that never changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageInput {
    pub shape: Shape,
    pub media: Media,
    /// Whether the file's top row is put at v = 1.
    pub flip: bool,
}

/// The files that pixels or audio samples come from, and how to interpret them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Media {
    /// One file, or the six faces of a cubemap. The stamps make an edited file compare as a different input. If there
    /// are no files, a generated placeholder for the stock file is used.
    pub files: Vec<(PathBuf, FileStamp)>,
    /// If this is one of Shadertoy's stock files, that file's name without its extension.
    pub stock_stem: Option<&'static str>,
    /// Whether the colours of an image or a video are converted to sRGB or left as they are stored.
    pub color_space: ColorSpace,
    /// Whether colours are multiplied by alpha before the texture is sampled.
    pub premultiplies: bool,
}

impl Media {
    /// Describes media from Shadertoy. Shadertoy ignores colour profiles, so the stored pixel values are not converted.
    pub fn from_shadertoy(files: Vec<(PathBuf, FileStamp)>, stock_stem: Option<&'static str>) -> Self {
        Self {
            files,
            stock_stem,
            color_space: ColorSpace::Raw,
            premultiplies: false,
        }
    }

    /// Describes the user's own media files, whose colours are converted to sRGB.
    pub fn from_files(files: Vec<(PathBuf, FileStamp)>) -> Self {
        Self {
            files,
            stock_stem: None,
            color_space: ColorSpace::Srgb,
            premultiplies: false,
        }
    }

    /// Returns the catalogue entry of this media, if it is one of Shadertoy's stock files.
    pub fn stock(&self) -> Option<&'static StockFile> {
        self.stock_stem.and_then(stock::by_stem)
    }
}

impl Channel {
    /// Creates a channel with linear filtering and clamped edges, which is how a filter samples its input image.
    pub fn clamped(input: Input) -> Self {
        Self {
            input,
            sampling: Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp),
            location: None,
        }
    }
}

impl Input {
    /// Creates the placeholder for a filter's input image `number`, with straight (not premultiplied) alpha.
    pub fn filter_input(number: usize) -> Self {
        Self::FilterInput {
            number,
            premultiplies: false,
        }
    }

    /// Returns the input that has to be opened: the underlying audio for spectra, and otherwise this input itself.
    pub fn source(&self) -> &Self {
        if let Self::Spectra(audio) = self { audio } else { self }
    }

    /// Returns whether the input is a 2D texture, a cubemap or a volume.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Cube(_) => Shape::Cube,
            Self::Image(image) => image.shape,
            _ => Shape::Flat,
        }
    }

    /// Returns the files behind an image, audio or video input.
    pub fn media(&self) -> Option<&Media> {
        match self {
            Self::Image(ImageInput { media, .. }) | Self::Audio(media) | Self::Video { media, .. } => Some(media),
            Self::Spectra(audio) => audio.media(),
            _ => None,
        }
    }

    /// Returns the name of the render target that the input reads, if it is the output of a pass.
    pub fn target(&self) -> Option<&str> {
        match self {
            Self::Buffer(name) | Self::Cube(name) => Some(name),
            _ => None,
        }
    }
}

impl Sampling {
    /// Returns the sampling that takes effect when these settings are requested for `input`. Like Shadertoy, it ignores
    /// the settings for the keyboard, audio and the microphone, and the wrap mode for a cubemap.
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
