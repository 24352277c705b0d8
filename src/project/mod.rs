//! The model that every kind of file ends as: passes, channels and parameters. It reads nothing.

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

/// A shader as it was read: its passes, preprocessed, and their channels.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) name: String,
    /// Who made it, where its file says so outside its code.
    pub(crate) credit: Option<Credit>,
    /// In drawing order: sound, buffers, cubemaps and then the image. A file's compute passes come before it.
    pub(crate) passes: Vec<Pass>,
    pub(crate) sources: Sources,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) filter_state: FilterState,
    /// Set if this project shows the insides of another.
    pub(crate) inspected: Option<Inspected>,
    pub(crate) warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) struct Credit {
    pub title: String,
    /// Lines that name the title, the author and the licence.
    pub text: String,
}

impl Credit {
    /// Returns what is shown as the credit, which is the title if the shader says nothing more.
    pub fn text_or_title(&self) -> &str {
        if self.text.is_empty() { &self.title } else { &self.text }
    }
}

impl Project {
    /// The shader's name, with no folder and no extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the user should know although the shader runs.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings.clone()
    }

    /// The numbers that can be changed without editing the shader, in the order of their declarations.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        self.parameters.iter().map(Parameter::info).collect()
    }

    /// The value that a parameter has at `time` if no frame sets it.
    pub(crate) fn parameter_value_at(&self, parameter: &Parameter, time: f64) -> parameters::Value {
        let transition = self
            .filter_state
            .transition
            .filter(|_| parameter.name == Transition::PARAMETER);
        transition
            .and_then(|transition| parameter.value.with_numbers(&[transition.progress(time)]))
            .unwrap_or(parameter.value.clone())
    }

    /// The texts that the passes were read from, the entry first.
    pub(crate) fn source_files(&self) -> Vec<FileId> {
        let read = self.passes.iter().rev().flat_map(|pass| {
            pass.roots
                .iter()
                .rev()
                .copied()
                .chain(pass.includes.iter().filter_map(|one| one.file))
        });
        read.fold(Vec::new(), |mut files, file| {
            if !files.contains(&file) && self.sources[file].origin != Origin::Generated {
                files.push(file);
            }
            files
        })
    }

    /// The text that has this name or, failing that, the shortest path that ends in it.
    pub(crate) fn find_source_file(&self, name: &str) -> Option<FileId> {
        let named = self
            .source_files()
            .into_iter()
            .filter(|&file| self.sources[file].origin.matches_name(name));
        named.min_by_key(|&file| self.sources[file].origin.name().len())
    }

    pub(crate) fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.passes.iter().flat_map(|pass| pass.channels.iter().flatten())
    }
}
