//! The state that all importers share while a shader is loaded.

use std::path::PathBuf;

use super::options::LoadOptions;
use super::parameters::ParameterCollector;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::project::parameters::Parameter;
use crate::project::{Credit, FilterState};
use crate::syntax::file_system::UnsavedTexts;
use crate::syntax::files::Files;

/// Everything except the passes that importers collect as they read a shader's files.
#[derive(Default)]
pub(super) struct LoadContext {
    pub files: Files,
    pub parameters: ParameterCollector,
    pub errors: Vec<Diagnostic>,
    /// Folders that contain the user's copies of Shadertoy's media.
    pub media_folders: Vec<PathBuf>,
    /// The number of input images that the shader which is being read will receive.
    pub input_count: usize,
    pub credit: Option<Credit>,
    pub filter_state: FilterState,
}

impl LoadContext {
    /// Starts a load. `undeclared` are the constants and literals that become parameters because a setting names them.
    pub fn new(options: &LoadOptions, undeclared: Vec<Parameter>) -> Self {
        Self {
            files: Files::with_file_system(Box::new(UnsavedTexts::new(&options.unsaved))),
            parameters: ParameterCollector::new(&options.settings, undeclared),
            media_folders: options.media_folders.clone(),
            ..Self::default()
        }
    }

    /// Returns the value in `result`, or records its error and returns None, so that loading can continue and report
    /// further errors.
    pub fn record_error<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                let error = error.with_default_kind(ErrorKind::Shader);
                self.errors.extend_from_slice(error.diagnostics());
                None
            }
        }
    }
}
