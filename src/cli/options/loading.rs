//! The options that control how a shader and its media are loaded.

use std::path::{Path, PathBuf};

use clap::Args;

use super::frame::DEFAULT_FPS;
use super::values::parse_setting;
use crate::cli::help::heading;
use crate::diagnostic::{Error, Result};
use crate::export::inputs::Inputs;
use crate::formats::default_media_folder;
use crate::syntax::files::Dependencies;
use crate::{Filtering, Fit, Footage, LoadOptions, Project, Setting, Viewer, terminal};

#[derive(Args)]
pub struct LoadArguments {
    /// Set a shader parameter, such as FOG=0.3, SUN=1,0.5,0 or SUN=#ff8800. May be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_setting)]
    #[arg(help_heading = heading::SHADER_INPUTS)]
    pub settings: Vec<Setting>,
    /// Bind an image, video or audio file, or stock:NAME, to iChannel0 or u_tex0. Repeat it for the next channels
    #[arg(long = "texture", value_name = "FILE", help_heading = heading::SHADER_INPUTS)]
    textures: Vec<PathBuf>,
    /// A folder with your own copies of Shadertoy's stock media, matched by file name without the extension
    #[arg(long, value_name = "DIR", help_heading = heading::SHADER_INPUTS)]
    media: Vec<PathBuf>,
    /// The image, video or image sequence to apply the shader to. `render` also accepts a folder, for batch processing.
    /// Give the option twice for a transition
    #[arg(long = "input", value_name = "FILE", help_heading = heading::FILTERING)]
    pub inputs: Vec<PathBuf>,
    /// Pass the result through another shader. Repeat it to chain several filters
    #[arg(long, value_name = "SHADER", help_heading = heading::FILTERING)]
    then: Vec<PathBuf>,
    /// How to scale an input whose aspect ratio differs from the output's
    #[arg(long, value_enum, default_value_t, help_heading = heading::FILTERING)]
    fit: Fit,
    /// Also search this folder for #include files. May be repeated
    #[arg(short = 'I', long = "include", value_name = "DIR", help_heading = heading::LOADING)]
    include: Vec<PathBuf>,
    /// The ID or name of the shader to load from a Shadertoy JSON file that contains several
    #[arg(long, value_name = "ID|NAME", help_heading = heading::LOADING)]
    pick: Option<String>,
    /// The program that the shader was written for, if that cannot be detected from its code
    #[arg(long, value_enum, value_name = "NAME", help_heading = heading::LOADING)]
    dialect: Option<Viewer>,
}

impl LoadArguments {
    /// Opens the `--input` files, and returns the options for loading a shader.
    pub fn load_options(&self) -> Result<LoadOptions> {
        self.load_options_with_inputs(&self.inputs, None)
    }

    /// Opens `input_paths` as a filter's inputs, instead of the `--input` files, and returns the options for loading a
    /// shader.
    ///
    /// The frame rate is `requested_fps` if the user gave one. Otherwise it is the rate of the first input that has a
    /// constant rate, or else the default. Fails if a `--media` or `--include` folder does not exist.
    pub fn load_options_with_inputs(&self, input_paths: &[PathBuf], requested_fps: Option<f64>) -> Result<LoadOptions> {
        for folder in self.media.iter().chain(&self.include) {
            if !folder.is_dir() {
                return Err(Error::file("search", folder, "there is no such folder"));
            }
        }
        let mut media_folders = self.media.clone();
        if let Some(folder) = default_media_folder() {
            media_folders.push(folder);
        }

        let inputs = input_paths
            .iter()
            .map(|path| Footage::open(path, requested_fps.unwrap_or(DEFAULT_FPS)))
            .collect::<Result<Vec<_>>>()?;
        let fps = requested_fps
            .or_else(|| inputs.iter().find_map(Footage::constant_rate))
            .unwrap_or(DEFAULT_FPS);

        Ok(LoadOptions {
            dialect: self.dialect,
            filtering: Filtering {
                inputs,
                then: self.then.clone(),
                fit: self.fit,
                fps,
                ..Filtering::default()
            },
            media_folders,
            include_folders: self.include.clone(),
            pick: self.pick.clone(),
            settings: self.settings.clone(),
            textures: self.textures.clone(),
            ..LoadOptions::default()
        })
    }

    /// Loads `shader` and prints its warnings. Fails if stdout is redirected to one of the files that were read.
    pub fn load_and_print_warnings(&self, shader: &Path) -> Result<Project> {
        let (project, _) = self.load(shader, &self.load_options()?)?;
        for warning in project.warnings() {
            terminal::print_notice(warning);
        }
        Ok(project)
    }

    /// Loads `shader`, and returns it with the set of input files, which no output may overwrite. Fails if stdout is
    /// redirected to one of those files.
    pub fn load(&self, shader: &Path, options: &LoadOptions) -> Result<(Project, Inputs)> {
        let (project, dependencies) = Project::load_watched(shader, options);

        let footage_files = options.filtering.inputs.iter().flat_map(Footage::files);
        let mut inputs = Inputs::default();
        inputs.add(footage_files.map(|(path, _)| path), "given as --input");
        inputs.append(self.shader_inputs(&dependencies));
        inputs.protect_from_stdout()?;

        Ok((project?, inputs))
    }

    /// Fails if stdout is redirected to a `--texture` or to any file that `shader` reads. The shader is loaded only to
    /// find those files, so errors in it are ignored.
    pub fn protect_shader_from_stdout(&self, shader: &Path, options: &LoadOptions) -> Result<()> {
        let (_, dependencies) = Project::load_watched(shader, options);
        self.shader_inputs(&dependencies).protect_from_stdout()
    }

    /// Returns the files that no output may overwrite: a shader's `dependencies`, and every `--texture`, even one that
    /// no channel uses.
    pub fn shader_inputs(&self, dependencies: &Dependencies) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.add(&self.textures, "given as --texture");
        inputs.add(dependencies.keys(), "part of the shader");
        inputs
    }
}
