//! The entry points for loading a shader. They pick an importer and assemble the [`Project`].

use std::collections::BTreeSet;
use std::path::Path;

use super::context::LoadContext;
use super::filtering::{self, ChainStage};
use super::gallery::{self, gallery_name};
use super::options::LoadOptions;
use super::{foreign_settings, hosted, plain, shadertoy, site_media};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result};
use crate::limits;
use crate::project::parameters::Parameter;
use crate::project::{Pass, Project, Setting};
use crate::syntax::files::Dependencies;
use crate::syntax::source::{FileId, Origin};

/// As much of a shader as could be loaded, with the errors that were found.
pub(crate) struct LoadResult {
    /// The shader. If there are errors, it may lack passes or channels, and its code may not compile.
    pub project: Project,
    pub errors: Vec<Diagnostic>,
    /// The files to watch, because a change to one could alter the project or the errors.
    pub dependencies: Dependencies,
}

impl LoadResult {
    /// Loads `shader`, and continues past errors where possible.
    ///
    /// A setting may name a constant or a literal that the shader does not declare as a parameter, or one that has
    /// moved since the setting was stored. Finding those needs the loaded code, so in that case the shader is loaded
    /// twice.
    pub fn load(shader: &Path, options: &LoadOptions) -> Self {
        let first = Self::load_once(shader, options, Vec::new());
        let settings = first.project.resolve_anchored_settings(&options.settings);
        let undeclared = find_undeclared_parameters(&first.project, &settings);
        if undeclared.is_empty() && settings == options.settings {
            return first;
        }
        let resolved_options = LoadOptions {
            settings,
            ..options.clone()
        };
        Self::load_once(shader, &resolved_options, undeclared)
    }

    /// Loads `shader` and the shaders chained after it, with the numbers in `undeclared` as extra parameters.
    fn load_once(shader: &Path, options: &LoadOptions, undeclared: Vec<Parameter>) -> Self {
        let mut loading = LoadContext::new(options, undeclared);
        let passes = filtering::load_chain(&mut loading, shader, options, import_path);
        loading.finish(shader, passes)
    }

    /// Returns the project, or all of the errors if there are any.
    pub fn into_result(self) -> Result<Project> {
        Error::fail_if_any(self.errors)?;
        Ok(self.project)
    }
}

impl LoadContext {
    /// Finishes a load: checks the settings, and builds the project from `passes` and what has been collected.
    pub(super) fn finish(mut self, shader: &Path, passes: Result<Vec<Pass>>) -> LoadResult {
        let passes = self.record_error(passes).unwrap_or_default();
        // After an error, an unknown setting may belong to a parameter in the part that could not be read.
        if self.errors.is_empty() {
            let checked = self.parameters.check_settings();
            self.record_error(checked);
        }

        let mut project = Project {
            name: short_name(shader),
            credit: self.credit,
            passes,
            sources: self.files.sources,
            parameters: self.parameters.found,
            filter_state: self.filter_state,
            inspected: None,
            warnings: self.files.warnings,
        };
        project.warnings.extend(site_media::placeholder_warnings(&project));
        LoadResult {
            project,
            errors: self.errors,
            dependencies: self.files.dependencies,
        }
    }
}

/// Returns a parameter for each constant or literal that `settings` name and that `project` does not declare as a
/// parameter. These may use at most half of the parameter limit.
fn find_undeclared_parameters(project: &Project, settings: &[Setting]) -> Vec<Parameter> {
    let mut names: BTreeSet<&str> = settings.iter().map(|setting| setting.name.as_str()).collect();
    for parameter in &project.parameters {
        names.remove(parameter.name.as_str());
    }
    names
        .into_iter()
        .take(limits::PARAMETERS / 2)
        .filter_map(|name| project.undeclared_parameter(name))
        .collect()
}

/// Imports one shader, which may be a gallery scene, Shadertoy JSON or its ZIP, or a source file.
fn import_path(loading: &mut LoadContext, shader: &Path, options: &LoadOptions) -> Result<ChainStage> {
    check_shader_name(shader)?;
    let origin = if let Some(name) = gallery_name(shader) {
        Origin::BuiltIn(gallery::scene(name)?.entry)
    } else if shadertoy::is_json_or_zip(shader) {
        return shadertoy::load(loading, shader, options).map(ChainStage::from_passes);
    } else {
        Origin::Disk(shader.to_owned())
    };
    let entry = loading.files.open(origin)?;
    import_source(loading, entry, options)
}

/// Imports the source file `entry`, in a hosted format such as ISF if one recognises it, and otherwise as a plain
/// GLSL or WGSL shader.
fn import_source(loading: &mut LoadContext, entry: FileId, options: &LoadOptions) -> Result<ChainStage> {
    if let Some(stage) = hosted::load(loading, entry, options) {
        return stage;
    }
    let passes = plain::load(loading, entry, options);
    foreign_settings::warn_about_ignored_settings(&mut loading.files, entry, &passes);
    Ok(ChainStage::from_passes(passes))
}

impl Project {
    /// Loads a GLSL or WGSL file, Shadertoy JSON or its ZIP, or a built-in scene named as `gallery:NAME`.
    pub fn load(shader: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        LoadResult::load(shader.as_ref(), options).into_result()
    }

    /// Loads a shader from `text`. The extension of `file_name` selects the language. The shader can include the
    /// built-in library, but cannot read any file.
    pub fn from_source(file_name: &str, text: &str) -> Result<Self> {
        let mut loading = LoadContext::default();
        let origin = Origin::Memory(file_name.to_owned());
        let entry = loading.files.sources.add(origin, text.to_owned());
        let shader = Path::new(file_name);
        let passes = filtering::load_chain(&mut loading, shader, &LoadOptions::default(), |loading, _, options| {
            import_source(loading, entry, options)
        });
        loading.finish(shader, passes).into_result()
    }

    /// Loads a shader like [`Self::load`], and also returns the files to watch for a reload, even if loading failed.
    pub(crate) fn load_watched(shader: &Path, options: &LoadOptions) -> (Result<Self>, Dependencies) {
        let mut loaded = LoadResult::load(shader, options);
        let dependencies = std::mem::take(&mut loaded.dependencies);
        (loaded.into_result(), dependencies)
    }
}

/// Rejects common mistakes in a shader's name, with a hint for each: a URL, a Shader Studio settings file, or a gallery
/// scene without its `gallery:` prefix.
pub(crate) fn check_shader_name(shader: &Path) -> Result<()> {
    let name = shader.to_string_lossy();
    let reject = |cause: &str, hint: String| {
        let error = Diagnostic::error(format!("cannot read {name}: {cause}")).hint(hint);
        Err(Error::from(error).with_default_kind(ErrorKind::File))
    };
    if name.starts_with("http://") || name.starts_with("https://") {
        let hint = "paste the shader's code into a .glsl file, or export it as JSON";
        return reject("halfshade never downloads", hint.into());
    }
    if foreign_settings::is_shader_studio_file(shader) {
        let hint = format!("open the shader beside it; {}", foreign_settings::SHADER_STUDIO_HINT);
        return reject("it holds Shader Studio's settings, which halfshade does not read", hint);
    }
    if shader.extension().is_none() && !shader.exists() && gallery::scene(&name).is_ok() {
        return reject("there is no such file", format!("the built-in scene is gallery:{name}"));
    }
    Ok(())
}

/// Returns a shader's name without its folder and extension, for naming screenshots and recordings. The entry file of
/// an imported shader is always called `image`, so such a shader is named after its folder.
fn short_name(shader: &Path) -> String {
    let stem = shader.file_stem().unwrap_or_default();
    let name = if let Some(scene) = gallery_name(shader) {
        Path::new(scene).file_stem().unwrap_or_default()
    } else if stem == "image" {
        shader.parent().and_then(Path::file_name).unwrap_or(stem)
    } else {
        stem
    };
    name.to_string_lossy().into_owned()
}
