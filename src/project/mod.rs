//! Reads what is on disk into passes and channels, and lists every file that it read or sought.
//! Nothing here knows naga or wgpu.

pub(crate) mod builtin;
pub(crate) mod bundle;
mod channel;
mod dialects;
mod directives;
pub(crate) mod edits;
mod encoding;
pub(crate) mod files;
pub(crate) mod inspect;
pub(crate) mod lexer;
mod mistaken;
pub(crate) mod outline;
pub(crate) mod parameters;
mod pass;
mod plain;
mod preprocess;
pub(crate) mod shadertoy;
mod site_media;
pub(crate) mod source;

use std::path::{Path, PathBuf};

pub(crate) use self::channel::{Channel, Filter, Input, Media, Sampling, Still, Wrap};
use self::files::Files;
pub(crate) use self::files::{Dependencies, Stamp};
use self::inspect::Inspected;
pub use self::parameters::Setting;
use self::parameters::{Parameter, Parameters};
pub(crate) use self::pass::{Pass, Role, Size, Version};
use self::source::{Origin, Sources};
use crate::diagnostic::{Diagnostic, Result};

/// The uniforms that the site supplies or once did. A shader may declare them again, and they are no parameters.
const SITE_UNIFORMS: [&str; 13] = [
    "iResolution",
    "iTime",
    "iTimeDelta",
    "iFrame",
    "iFrameRate",
    "iMouse",
    "iDate",
    "iSampleRate",
    "iChannelTime",
    "iChannelResolution",
    "iGlobalTime",
    "iGlobalDelta",
    "iGlobalFrame",
];

/// Where to look for what a shader names, and what to change in it.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Folders that hold the user's copies of the site's media.
    pub media_folders: Vec<PathBuf>,
    /// Folders that `#include` searches after the including file's own.
    pub include_folders: Vec<PathBuf>,
    /// The id or name of the shader to take from a JSON file that holds several.
    pub pick: Option<String>,
    /// Values for its parameters. Of two for one name, the later counts.
    pub settings: Vec<Setting>,
    /// Media files for `iChannel0` or `u_tex0` and the channels after it, where the shader names none.
    pub textures: Vec<PathBuf>,
    /// The picture is to keep its alpha. Otherwise a shader for glslViewer or GLSL Sandbox is blended over black.
    pub keeps_alpha: bool,
}

/// A shader as it was read: its passes, preprocessed, and their channels.
#[derive(Clone, Debug)]
pub struct Project {
    name: String,
    /// In drawing order: sound, buffers, cubemaps and then the image.
    pub(crate) passes: Vec<Pass>,
    pub(crate) sources: Sources,
    pub(crate) parameters: Vec<Parameter>,
    /// Set if this project shows the insides of another.
    pub(crate) inspected: Option<Inspected>,
    warnings: Vec<Diagnostic>,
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
        Self::new(Path::new(file_name), passes, files)
    }

    fn new(shader: &Path, passes: Vec<Pass>, Files { sources, parameters, warnings, .. }: Files) -> Result<Self> {
        Ok(Self {
            name: short_name(shader),
            passes,
            sources,
            parameters: parameters.finish()?,
            inspected: None,
            warnings,
        })
    }

    /// The shader's name, with no folder and no extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Also returns the files whose change could alter the outcome, be it a project or an error.
    pub(crate) fn load_watched(shader: &Path, options: &LoadOptions) -> (Result<Self>, Dependencies) {
        let mut files = Files::default();
        files.parameters = Parameters::new(&options.settings);
        let passes = check_name(shader).and_then(|()| match gallery_name(shader) {
            None if shadertoy::is_document(shader) => shadertoy::load(&mut files, shader, options),
            scene => scene
                .map_or(Ok(Origin::Disk(shader.to_owned())), |name| Ok(Origin::BuiltIn(builtin::scene(name)?.entry)))
                .and_then(|origin| files.open(origin))
                .and_then(|entry| plain::load(&mut files, entry, options)),
        });
        let dependencies = std::mem::take(&mut files.dependencies);
        (passes.and_then(|passes| Self::new(shader, passes, files)), dependencies)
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
        self.warnings.iter().cloned().chain(stock.iter().map(warn)).collect()
    }
}

/// The folder in the user's data directory that is always searched for the site's media.
pub(crate) fn default_media_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "halfshade")?.data_dir().join("media"))
}

/// Refuses a name that is no file and was plainly meant as something else.
pub(crate) fn check_name(shader: &Path) -> Result<()> {
    let name = shader.to_string_lossy();
    let (cause, hint) = if name.starts_with("http://") || name.starts_with("https://") {
        ("halfshade never downloads", "paste the shader's code into a .glsl file, or export it as JSON".into())
    } else if shader.extension().is_none() && !shader.exists() && builtin::scene(&name).is_ok() {
        ("there is no such file", format!("the built-in scene is gallery:{name}"))
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("cannot read {name}: {cause}")).hint(hint).into())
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
