//! A loaded shader, with a record of the texts that it was loaded from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::features::{self, vertex};
use super::workspace::{Document, Workspace};
use crate::disk::{self, FileStamp};
use crate::formats::LoadResult;
use crate::{Diagnostic, LoadOptions, Project};

pub struct Shader {
    pub entry: PathBuf,
    pub loaded: LoadResult,
    /// The revision of the workspace that it was loaded from.
    pub revision: u64,
    inputs: Vec<Input>,
    /// The checker and code actions share one compile.
    diagnostics: OnceLock<Vec<Diagnostic>>,
}

/// A file that a load read or looked for.
#[derive(PartialEq)]
struct Input {
    path: PathBuf,
    /// The canonical form of `path`.
    identity: PathBuf,
    state: InputState,
}

#[derive(PartialEq)]
enum InputState {
    /// It was open, with the text of this revision.
    Open(u64),
    Saved(FileStamp),
}

impl Shader {
    /// Loads the shader at `entry`. `previous` is its last version.
    ///
    /// A load costs time for each open text that it is given, so it first gets only those that `previous` read.
    pub fn load(entry: &Path, workspace: &Workspace, previous: Option<&Self>) -> Self {
        log::debug!("loading {}", entry.display());
        if let Some(previous) = previous {
            let was_input = |document: &Document| previous.has_input(&document.identity);
            let shader = Self::load_with(entry, workspace, &workspace.options_with(was_input));
            let mut open = shader.inputs.iter().filter(|input| input.is_open());
            if open.all(|input| previous.has_input(&input.identity)) {
                return shader;
            }
        }
        Self::load_with(entry, workspace, &workspace.options())
    }

    fn load_with(entry: &Path, workspace: &Workspace, options: &LoadOptions) -> Self {
        let loaded = features::load(entry, options);
        let mut inputs = Vec::new();
        for (path, stamp) in &loaded.dependencies {
            let identity = stamp
                .real_path()
                .map_or_else(|| disk::canonical_path(path), Path::to_owned);
            let state = match workspace.document_of(&identity) {
                Some(document) => InputState::Open(document.revision),
                None => InputState::Saved(stamp.clone()),
            };
            inputs.push(Input {
                path: path.clone(),
                identity,
                state,
            });
        }
        Self {
            entry: entry.to_owned(),
            loaded,
            revision: workspace.revision(),
            inputs,
            diagnostics: OnceLock::new(),
        }
    }

    fn has_input(&self, identity: &Path) -> bool {
        self.inputs.iter().any(|input| input.identity == identity)
    }

    /// Whether the shader has the file with this canonical path among its texts.
    pub fn reads(&self, identity: &Path) -> bool {
        self.has_input(identity) && self.loaded.file_at(identity).is_some()
    }

    pub fn has_same_inputs(&self, other: &Self) -> bool {
        self.inputs == other.inputs
    }

    /// Whether loading it again from `workspace` would give the same.
    pub fn is_current(&self, workspace: &Workspace) -> bool {
        self.inputs
            .iter()
            .all(|input| match (&input.state, workspace.document_of(&input.identity)) {
                (InputState::Open(revision), Some(document)) => document.revision == *revision,
                (InputState::Saved(stamp), None) => FileStamp::for_path(&input.path) == *stamp,
                _ => false,
            })
    }

    /// Compiles the shader on the first call.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| {
            if vertex::is_vertex_shader(&self.entry, &self.loaded) {
                return Vec::new();
            }
            self.loaded.diagnostics(Project::check_code)
        })
    }
}

impl Input {
    fn is_open(&self) -> bool {
        matches!(self.state, InputState::Open(_))
    }
}
