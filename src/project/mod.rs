//! The data model that every supported kind of file is loaded into: passes, channels and parameters.
//!
//! Start with [`Project`], which is a list of [`Pass`]es. Each pass has preprocessed code, and [`Channel`]s that say
//! which textures it reads. This folder does no I/O: `formats` builds a project, and `compile` turns it into a plan.

mod channel;
mod filter_state;
pub(crate) mod inspection;
pub(crate) mod parameters;
mod pass;

pub(crate) use self::channel::{Channel, ImageInput, Input, Media};
pub(crate) use self::filter_state::{FilterState, Transition};
use self::inspection::Inspected;
use self::parameters::Parameter;
pub use self::parameters::{ParameterInfo, Setting};
pub(crate) use self::pass::{Pass, Role};
use crate::diagnostic::Diagnostic;
pub(crate) use crate::plan::{Filter, Sampling, Size, Wrap};
use crate::syntax::source::{FileId, Origin, Sources};

/// A loaded shader: its preprocessed passes, their channels and its parameters.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) name: String,
    /// The title and author, if the file gives them outside its code.
    pub(crate) credit: Option<Credit>,
    /// The passes in the order in which they run: sound, buffers, cubemaps and then the image. A file's compute passes
    /// come before its own pass.
    pub(crate) passes: Vec<Pass>,
    pub(crate) sources: Sources,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) filter_state: FilterState,
    /// Set if this project renders a debug view of another project.
    pub(crate) inspected: Option<Inspected>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// The attribution of a shader.
#[derive(Clone, Debug)]
pub(crate) struct Credit {
    pub title: String,
    /// Lines that name the title, the author and the licence.
    pub text: String,
}

impl Credit {
    /// Returns the credit's full text, or the title if there is no text.
    pub fn text_or_title(&self) -> &str {
        if self.text.is_empty() { &self.title } else { &self.text }
    }
}

impl Project {
    /// Returns the shader's name, without a folder or an extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the warnings from loading the shader. None of them stops it from running.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings.clone()
    }

    /// Returns the numbers that can be changed without editing the shader, in the order of their declarations.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        self.parameters.iter().map(Parameter::info).collect()
    }

    /// Returns the value that `parameter` has at `time`, unless a frame overrides it. Only the `progress` of a
    /// transition changes with time.
    pub(crate) fn parameter_value_at(&self, parameter: &Parameter, time: f64) -> parameters::Value {
        if parameter.name == Transition::PARAMETER
            && let Some(transition) = self.filter_state.transition
            && let Some(progress) = parameter.value.with_numbers(&[transition.progress(time)])
        {
            return progress;
        }
        parameter.value.clone()
    }

    /// Returns each source file that a pass was read from, starting with the entry file. Generated code is left out.
    pub(crate) fn source_files(&self) -> Vec<FileId> {
        let mut files = Vec::new();
        for pass in self.passes.iter().rev() {
            let included = pass.includes.iter().filter_map(|include| include.file);
            for file in pass.roots.iter().rev().copied().chain(included) {
                if !files.contains(&file) && self.sources[file].origin != Origin::Generated {
                    files.push(file);
                }
            }
        }
        files
    }

    /// Finds the source file that the user means by `name`, which may be just the end of a path. If several files
    /// match, the one with the shortest path wins.
    pub(crate) fn find_source_file(&self, name: &str) -> Option<FileId> {
        self.source_files()
            .into_iter()
            .filter(|&file| self.sources[file].origin.matches_name(name))
            .min_by_key(|&file| self.sources[file].origin.name().len())
    }

    /// Returns the bound channels of all passes.
    pub(crate) fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.passes.iter().flat_map(|pass| pass.channels.iter().flatten())
    }
}
