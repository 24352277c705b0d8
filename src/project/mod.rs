//! Reads what is on disk into passes and channels, and lists every file that it read or sought.
//! Nothing here knows naga or wgpu.

pub(crate) mod builtin;
pub(crate) mod bundle;
mod channel;
mod directives;
pub(crate) mod edits;
pub(crate) mod files;
pub(crate) mod lexer;
pub(crate) mod outline;
mod plain;
mod preprocess;
pub(crate) mod shadertoy;
mod site_media;
pub(crate) mod source;

use std::path::{Path, PathBuf};

pub(crate) use self::channel::{Channel, Filter, Input, Media, Sampling, Still, Wrap};
use self::files::Files;
pub(crate) use self::files::{Dependencies, Stamp};
use self::lexer::Token;
use self::preprocess::Include;
use self::source::{FileId, Origin, Sources};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::limits;
use crate::media::Shape;

/// Where to look for what a shader names.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Folders that hold the user's copies of the site's media.
    pub media_folders: Vec<PathBuf>,
    /// Folders that `#include` searches after the including file's own.
    pub include_folders: Vec<PathBuf>,
    /// The id or name of the shader to take from a JSON file that holds several.
    pub pick: Option<String>,
}

/// A shader as it was read: its passes, preprocessed, and their channels.
#[derive(Clone, Debug)]
pub struct Project {
    name: String,
    /// In drawing order: sound, buffers, cubemaps and then the image.
    pub(crate) passes: Vec<Pass>,
    pub(crate) sources: Sources,
}

#[derive(Clone, Debug)]
pub(crate) struct Pass {
    /// What the user calls it: "Buffer A", or its file's stem.
    pub name: String,
    pub role: Role,
    /// The name of the texture that it draws. A target keeps its contents over a reload if it keeps its name.
    pub target: String,
    pub language: Language,
    pub file: FileId,
    /// The texts that were read one after the other, ending in `file`.
    pub roots: Vec<FileId>,
    pub tokens: Vec<Token>,
    pub includes: Vec<Include>,
    pub channels: [Option<Channel>; limits::CHANNELS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Image,
    Buffer,
    Cube,
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Glsl,
    Wgsl,
}

impl Project {
    /// Reads a GLSL or WGSL file, Shadertoy JSON or its ZIP, or a built-in scene named as `gallery:NAME`.
    pub fn load(shader: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Self::load_watched(shader.as_ref(), options).0
    }

    /// Takes a shader's text. The extension of `file_name` gives the language. It can include the built-in library,
    /// and no file.
    pub fn from_source(file_name: &str, text: &str) -> Result<Self> {
        let mut files = Files::default();
        let entry = files.sources.add(Origin::Memory(file_name.to_owned()), text.to_owned());
        let passes = plain::load(&mut files, entry, &LoadOptions::default())?;
        Ok(Self { name: short_name(Path::new(file_name)), passes, sources: files.sources })
    }

    /// The shader's name, with no folder and no extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Also returns the files whose change could alter the outcome, be it a project or an error.
    pub(crate) fn load_watched(shader: &Path, options: &LoadOptions) -> (Result<Self>, Dependencies) {
        let mut files = Files::default();
        let passes = match gallery_name(shader) {
            None if shadertoy::is_document(shader) => shadertoy::load(&mut files, shader, options),
            scene => scene
                .map_or(Ok(Origin::Disk(shader.to_owned())), |name| Ok(Origin::BuiltIn(builtin::scene(name)?.entry)))
                .and_then(|origin| files.open(origin))
                .and_then(|entry| plain::load(&mut files, entry, options)),
        };
        let project = passes.map(|passes| Self { name: short_name(shader), passes, sources: files.sources });
        (project, files.dependencies)
    }

    pub(crate) fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.passes.iter().flat_map(|pass| pass.channels.iter().flatten())
    }

    /// What the user should know although the shader runs.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let stand_ins =
            self.channels().filter_map(|channel| channel.input.media()).filter(|media| media.files.is_empty());
        let mut stock: Vec<_> = stand_ins.filter_map(Media::stock).collect();
        stock.sort_by_key(|stock| stock.name);
        stock.dedup_by_key(|stock| stock.name);
        let home = default_media_folder().map(|folder| format!(", or in {}", folder.display())).unwrap_or_default();
        let warn = |stock: &&crate::media::stock::Stock| {
            Diagnostic::warning(format!("using a generated stand-in for Shadertoy's \"{}\"", stock.name)).hint(format!(
                "for the original, save shadertoy.com/media/a/{}.{} in a folder that --media names{home}",
                stock.stem, stock.extension
            ))
        };
        stock.iter().map(warn).collect()
    }
}

/// The folder in the user's data directory that is always searched for the site's media.
pub(crate) fn default_media_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "halfshade")?.data_dir().join("media"))
}

pub(crate) fn gallery_name(shader: &Path) -> Option<&str> {
    shader.to_str()?.strip_prefix("gallery:")
}

/// A name for captures. An imported shader's entry is always `image`, so its folder says more.
pub(crate) fn short_name(shader: &Path) -> String {
    let stem = shader.file_stem().unwrap_or_default();
    let folder = shader.parent().and_then(Path::file_name).filter(|_| stem == "image");
    gallery_name(shader).map_or_else(|| folder.unwrap_or(stem).to_string_lossy().into_owned(), str::to_owned)
}

/// A path's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Pass {
    /// Whether the code has a function of this name, with a body.
    pub fn defines(&self, name: &str) -> bool {
        let tokens = &self.tokens;
        (1..tokens.len()).filter(|&at| tokens[at].is(name)).any(|at| match self.language {
            Language::Glsl => tokens.get(outline::skip(tokens, at + 1)).is_some_and(|next| next.is("{")),
            Language::Wgsl => tokens[at - 1].is("fn"),
        })
    }

    /// The channels that the code may name. The site's four always exist, and are black if nothing is on them.
    pub fn channel_shapes(&self) -> impl Iterator<Item = (usize, Shape)> {
        self.channels.iter().enumerate().filter_map(|(index, channel)| match channel {
            Some(channel) => Some((index, channel.input.shape())),
            None => (index < 4).then_some((index, Shape::Flat)),
        })
    }

    fn require_entry_point(&self, sources: &Sources) -> Result<()> {
        if self.defines(self.role.entry_point()) {
            return Ok(());
        }
        let signature = self.role.signature(self.language);
        let cause =
            if sources[self.file].text.trim().is_empty() { "the file is empty" } else { "there is no entry point" };
        Err(Error::new(format!("{cause}; write a function `{signature}`")).or_at(sources.start_of(self.file)))
    }
}

impl Role {
    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Image | Self::Buffer => "mainImage",
            Self::Cube => "mainCubemap",
            Self::Sound => "mainSound",
        }
    }

    pub fn signature(self, language: Language) -> &'static str {
        match (self, language) {
            (Self::Image | Self::Buffer, Language::Glsl) => "void mainImage(out vec4 fragColor, in vec2 fragCoord)",
            (Self::Image | Self::Buffer, Language::Wgsl) => "fn mainImage(fragCoord: vec2f) -> vec4f",
            (Self::Cube, Language::Glsl) => {
                "void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 origin, in vec3 direction)"
            }
            (Self::Cube, Language::Wgsl) => {
                "fn mainCubemap(fragCoord: vec2f, origin: vec3f, direction: vec3f) -> vec4f"
            }
            (Self::Sound, Language::Glsl) => "vec2 mainSound(int samp, float time)",
            (Self::Sound, Language::Wgsl) => "fn mainSound(samp: i32, time: f32) -> vec2f",
        }
    }

    /// Passes are drawn in the order of this number.
    fn stage(self) -> u8 {
        match self {
            Self::Sound => 0,
            Self::Buffer => 1,
            Self::Cube => 2,
            Self::Image => 3,
        }
    }
}

impl Language {
    /// Anything that is not `.wgsl` is GLSL, which goes by many extensions.
    pub fn of(path: &Path) -> Self {
        if extension(path) == "wgsl" { Self::Wgsl } else { Self::Glsl }
    }

    pub fn is_shader(path: &Path) -> bool {
        ["glsl", "wgsl", "frag", "fs", "fsh", "txt"].contains(&extension(path).as_str())
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            Self::Wgsl => "wgsl",
        }
    }
}
