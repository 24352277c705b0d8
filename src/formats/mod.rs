//! One importer for each kind of file, and writing back to the site's form. Every importer ends in a [`Project`].

pub(crate) mod bundle;
mod compute;
pub(crate) mod credit;
mod dialects;
mod directives;
pub(crate) mod entry;
mod filtering;
mod foreign_settings;
mod formula;
pub(crate) mod gallery;
mod hosted;
#[cfg(feature = "app")]
mod library_file;
mod misidentified;
pub(crate) mod parameters;
mod plain;
pub(crate) mod shadertoy;
mod site_media;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::filtering::ChainStage;
pub use self::filtering::{Filtering, Fit};
pub(crate) use self::gallery::gallery_name;
pub use self::hosted::Viewer;
use self::parameters::ParameterCollector;
#[cfg(feature = "app")]
pub(crate) use self::site_media::is_stock_name;
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result};
use crate::project::parameters::Parameter;
use crate::project::{Credit, FilterState, Pass, Project, Setting};
use crate::syntax::file_system::UnsavedTexts;
use crate::syntax::files::{Dependencies, Files};
use crate::syntax::source::{FileId, Origin};

/// The uniforms that the site supplies or once did. A shader may declare them again, and they are no parameters.
const SHADERTOY_UNIFORMS: [&str; 13] = [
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
    /// Media files for `iChannel0` or `u_tex0` and the channels after it, where the shader names none. In the place
    /// of a file, `stock:NAME` is one of Shadertoy's media.
    pub textures: Vec<PathBuf>,
    /// The picture is to keep its alpha. Otherwise a shader for glslViewer or GLSL Sandbox is blended over black.
    pub keeps_alpha: bool,
    /// Texts to read in place of the files of these names, which need not exist.
    pub unsaved: BTreeMap<PathBuf, String>,
    /// The viewer that a file was written for, where its text does not show it.
    pub dialect: Option<Viewer>,
    /// The pictures to work on, and further shaders to put the result through.
    pub filtering: Filtering,
}

/// What could be read of a shader, and what was wrong with it.
pub(crate) struct LoadResult {
    /// With errors, it may lack passes or channels, and its code may not compile.
    pub project: Project,
    pub errors: Vec<Diagnostic>,
    /// The files whose change could alter either.
    pub dependencies: Dependencies,
}

/// What an importer gathers on its way through a shader's files.
#[derive(Default)]
struct LoadContext {
    files: Files,
    parameters: ParameterCollector,
    errors: Vec<Diagnostic>,
    /// Folders that hold the user's copies of the site's media.
    media_folders: Vec<PathBuf>,
    /// How many pictures the shader that is being read will be given.
    input_count: usize,
    credit: Option<Credit>,
    filter_state: FilterState,
}

impl LoadContext {
    fn new(options: &LoadOptions, undeclared: Vec<Parameter>) -> Self {
        let files = Files::with_file_system(Box::new(UnsavedTexts::new(&options.unsaved)));
        Self {
            files,
            parameters: ParameterCollector::new(&options.settings, undeclared),
            media_folders: options.media_folders.clone(),
            ..Self::default()
        }
    }

    /// Notes a fault, so that the rest can still be read.
    fn record_error<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let note = |error: Error| {
            self.errors
                .extend_from_slice(error.with_default_kind(ErrorKind::Shader).diagnostics())
        };
        outcome.map_err(note).ok()
    }

    fn finish(mut self, shader: &Path, passes: Result<Vec<Pass>>) -> LoadResult {
        let passes = self.record_error(passes).unwrap_or_default();
        // A setting may be for a parameter in the part that could not be read.
        if self.errors.is_empty() {
            let settings = self.parameters.check_settings();
            self.record_error(settings);
        }
        let Files {
            sources,
            warnings,
            dependencies,
            ..
        } = self.files;
        let parameters = self.parameters.found;
        let (name, credit, filtered) = (short_name(shader), self.credit, self.filter_state);
        let mut project = Project {
            name,
            credit,
            passes,
            sources,
            parameters,
            filter_state: filtered,
            inspected: None,
            warnings,
        };
        project.warnings.extend(site_media::placeholder_warnings(&project));
        LoadResult {
            project,
            errors: self.errors,
            dependencies,
        }
    }
}

impl LoadResult {
    pub fn load(shader: &Path, options: &LoadOptions) -> Self {
        let read = |options: &LoadOptions, undeclared| {
            let mut loading = LoadContext::new(options, undeclared);
            let passes = filtering::load(&mut loading, shader, options, read_stage);
            loading.finish(shader, passes)
        };
        // Only a first reading tells which settings are for numbers that are not declared as parameters.
        let first = read(options, Vec::new());
        let settings = first.project.resolve_anchored_settings(&options.settings);
        let mut names: BTreeSet<_> = settings.iter().map(|setting| &setting.name).collect();
        names.retain(|name| {
            first
                .project
                .parameters
                .iter()
                .all(|parameter| parameter.name != **name)
        });
        let undeclared: Vec<_> = names
            .iter()
            .take(crate::limits::PARAMETERS / 2)
            .filter_map(|name| first.project.undeclared_parameter(name))
            .collect();
        if undeclared.is_empty() && settings == options.settings {
            return first;
        }
        let followed = LoadOptions {
            settings,
            ..options.clone()
        };
        read(&followed, undeclared)
    }

    pub fn into_result(self) -> Result<Project> {
        Error::fail_if_any(self.errors).map(|()| self.project)
    }
}

fn read_stage(loading: &mut LoadContext, shader: &Path, options: &LoadOptions) -> Result<ChainStage> {
    check_shader_name(shader)?;
    let origin = match gallery_name(shader) {
        Some(name) => Origin::BuiltIn(gallery::scene(name)?.entry),
        None if shadertoy::is_json_or_zip(shader) => {
            return shadertoy::load(loading, shader, options).map(ChainStage::from_passes);
        }
        None => Origin::Disk(shader.to_owned()),
    };
    let entry = loading.files.open(origin)?;
    read_text(loading, entry, options)
}

fn read_text(loading: &mut LoadContext, entry: FileId, options: &LoadOptions) -> Result<ChainStage> {
    if let Some(stage) = hosted::load(loading, entry, options) {
        return stage;
    }
    let passes = plain::load(loading, entry, options);
    foreign_settings::warn_about_ignored_settings(&mut loading.files, entry, &passes);
    Ok(ChainStage::from_passes(passes))
}

impl Project {
    /// Reads a GLSL or WGSL file, Shadertoy JSON or its ZIP, or a built-in scene named as `gallery:NAME`.
    pub fn load(shader: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        LoadResult::load(shader.as_ref(), options).into_result()
    }

    /// Takes a shader's text. The extension of `file_name` gives the language. It can include the built-in library,
    /// and no file.
    pub fn from_source(file_name: &str, text: &str) -> Result<Self> {
        let mut loading = LoadContext::default();
        let entry = loading
            .files
            .sources
            .add(Origin::Memory(file_name.to_owned()), text.to_owned());
        let (name, options) = (Path::new(file_name), LoadOptions::default());
        let passes = filtering::load(&mut loading, name, &options, |loading, _, options| {
            read_text(loading, entry, options)
        });
        loading.finish(name, passes).into_result()
    }

    /// Also returns the files whose change could alter the outcome, be it a project or an error.
    pub(crate) fn load_watched(shader: &Path, options: &LoadOptions) -> (Result<Self>, Dependencies) {
        let mut loaded = LoadResult::load(shader, options);
        let dependencies = std::mem::take(&mut loaded.dependencies);
        (loaded.into_result(), dependencies)
    }
}

/// The folder in the user's data directory that is always searched for the site's media.
pub(crate) fn default_media_folder() -> Option<PathBuf> {
    Some(
        directories::ProjectDirs::from("", "", "halfshade")?
            .data_dir()
            .join("media"),
    )
}

/// Refuses a name that is no file and was plainly meant as something else.
pub(crate) fn check_shader_name(shader: &Path) -> Result<()> {
    let name = shader.to_string_lossy();
    let (cause, hint) = if name.starts_with("http://") || name.starts_with("https://") {
        (
            "halfshade never downloads",
            "paste the shader's code into a .glsl file, or export it as JSON".into(),
        )
    } else if foreign_settings::is_shader_studio_file(shader) {
        (
            "it holds Shader Studio's settings, which halfshade does not read",
            format!("open the shader beside it; {}", foreign_settings::SHADER_STUDIO_HINT),
        )
    } else if shader.extension().is_none() && !shader.exists() && gallery::scene(&name).is_ok() {
        ("there is no such file", format!("the built-in scene is gallery:{name}"))
    } else {
        return Ok(());
    };
    Err(
        Error::from(Diagnostic::error(format!("cannot read {name}: {cause}")).hint(hint))
            .with_default_kind(ErrorKind::File),
    )
}

/// A name for captures. An imported shader's entry is always `image`, so its folder says more.
pub(crate) fn short_name(shader: &Path) -> String {
    let stem = shader.file_stem().unwrap_or_default();
    let folder = shader.parent().and_then(Path::file_name).filter(|_| stem == "image");
    let name = gallery_name(shader).map_or(folder.unwrap_or(stem), |name| {
        Path::new(name).file_stem().unwrap_or_default()
    });
    name.to_string_lossy().into_owned()
}
