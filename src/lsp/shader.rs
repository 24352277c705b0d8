//! A loaded shader, with the versions of the files that it was loaded from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::documents::OpenDocuments;
use super::features::{self, vertex};
use crate::disk::{self, FileStamp};
use crate::formats::LoadResult;
use crate::{Diagnostic, LoadOptions, Project};

pub struct Shader {
    /// The shader's main file.
    pub entry: PathBuf,
    pub loaded: LoadResult,
    /// The revision of the open documents that the shader was loaded from.
    pub revision: u64,
    dependencies: Vec<Dependency>,
    /// The result of compiling the shader, which the checker and code actions share.
    diagnostics: OnceLock<Vec<Diagnostic>>,
}

/// A file that was read, or looked for, while a shader was loaded.
#[derive(PartialEq)]
struct Dependency {
    path: PathBuf,
    canonical_path: PathBuf,
    version: FileVersion,
}

#[derive(PartialEq)]
enum FileVersion {
    /// The file was open in the editor, and its text had this revision.
    Open(u64),
    /// The file was not open, and had this stamp on disk.
    Saved(FileStamp),
}

impl Shader {
    /// Loads the shader whose main file is `entry`. `previous` is the last loaded version of the same shader.
    ///
    /// Each open text that is passed to the loader costs time. So the first attempt passes only the texts that
    /// `previous` depended on, and the shader is loaded again with all texts if it now depends on another open file.
    pub fn load(entry: &Path, documents: &OpenDocuments, previous: Option<&Self>) -> Self {
        log::debug!("loading {}", entry.display());
        if let Some(previous) = previous {
            let options = documents.load_options_with(|document| previous.depends_on(&document.canonical_path));
            let shader = Self::load_with(entry, documents, &options);
            let mut open_files = shader.dependencies.iter().filter(|dependency| dependency.is_open());
            if open_files.all(|dependency| previous.depends_on(&dependency.canonical_path)) {
                return shader;
            }
        }
        Self::load_with(entry, documents, &documents.load_options())
    }

    /// Loads the shader at `entry` with these options, and records the current version of each file that it needed.
    fn load_with(entry: &Path, documents: &OpenDocuments, options: &LoadOptions) -> Self {
        let loaded = features::load(entry, options);
        let mut dependencies = Vec::new();
        for (path, stamp) in &loaded.dependencies {
            let canonical_path = match stamp.real_path() {
                Some(real_path) => real_path.to_owned(),
                None => disk::canonical_path(path),
            };
            let version = match documents.find_canonical(&canonical_path) {
                Some(document) => FileVersion::Open(document.revision),
                None => FileVersion::Saved(stamp.clone()),
            };
            dependencies.push(Dependency {
                path: path.clone(),
                canonical_path,
                version,
            });
        }
        Self {
            entry: entry.to_owned(),
            loaded,
            revision: documents.revision(),
            dependencies,
            diagnostics: OnceLock::new(),
        }
    }

    /// Returns whether loading the shader read, or looked for, the file with this canonical path.
    fn depends_on(&self, canonical_path: &Path) -> bool {
        let mut dependencies = self.dependencies.iter();
        dependencies.any(|dependency| dependency.canonical_path == canonical_path)
    }

    /// Returns whether the file with this canonical path is one of the shader's source files.
    pub fn reads(&self, canonical_path: &Path) -> bool {
        self.depends_on(canonical_path) && self.loaded.file_at(canonical_path).is_some()
    }

    /// Returns whether both shaders were loaded from the same versions of the same files.
    pub fn has_same_dependencies(&self, other: &Self) -> bool {
        self.dependencies == other.dependencies
    }

    /// Returns whether all of the shader's files are unchanged since it was loaded, in the editor and on disk.
    pub fn is_current(&self, documents: &OpenDocuments) -> bool {
        let mut dependencies = self.dependencies.iter();
        dependencies.all(|dependency| dependency.is_current(documents))
    }

    /// Returns the shader's errors and warnings, compiling it on the first call. A vertex shader has none, because
    /// halfshade cannot compile one by itself.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| {
            if vertex::is_vertex_shader(&self.entry, &self.loaded) {
                return Vec::new();
            }
            self.loaded.diagnostics(Project::check_code)
        })
    }
}

impl Dependency {
    fn is_open(&self) -> bool {
        matches!(self.version, FileVersion::Open(_))
    }

    /// Returns whether the file still has the recorded version. A file that has been opened or closed since has not.
    fn is_current(&self, documents: &OpenDocuments) -> bool {
        match (&self.version, documents.find_canonical(&self.canonical_path)) {
            (FileVersion::Open(revision), Some(document)) => document.revision == *revision,
            (FileVersion::Saved(stamp), None) => FileStamp::for_path(&self.path) == *stamp,
            _ => false,
        }
    }
}
