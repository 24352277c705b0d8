//! Reads the exact bytes of a loaded shader's files, if what was loaded is what is saved.

use std::fmt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use xxhash_rust::xxh3::Xxh3;

use crate::disk::{self, FileStamp};
use crate::formats::{LoadOptions, gallery_name, shadertoy};
use crate::limits;
use crate::project::Project;
use crate::syntax::encoding;
use crate::syntax::files::Dependencies;
use crate::syntax::source::{FileId, Origin};

/// A hash of the paths and the contents of a version's source files. Two snapshots with one digest are one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(u128);

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

/// The saved files of a shader at one moment.
pub struct Snapshot {
    pub(super) taken_at: Timestamp,
    pub(super) project: Project,
    /// The source files, of which the first is the entry file.
    pub(super) files: Vec<SourceFile>,
    /// The real paths of the files that `--texture` names. They belong to the command line, and not to the shader.
    pub(super) textures: Vec<PathBuf>,
    digest: Digest,
}

/// A file of code, or a JSON or ZIP document.
pub(super) struct SourceFile {
    /// The absolute path by which the shader reached the file.
    pub path: PathBuf,
    pub real_path: PathBuf,
    /// The file's text in the project's sources. A document has none.
    pub source: Option<FileId>,
    pub contents: Vec<u8>,
}

impl Snapshot {
    /// Reads the files of `project`, which has just been loaded from `shader` with `options`.
    ///
    /// Returns None for a gallery scene, for files over [`limits::HISTORY_VERSION_BYTES`], and if any text that was
    /// loaded differs from its file, as an editor's unsaved text does.
    pub fn take(shader: &Path, options: &LoadOptions, project: &Project, dependencies: &Dependencies) -> Option<Self> {
        if gallery_name(shader).is_some() {
            return None;
        }
        let taken_at = Timestamp::now();
        let mut files = Vec::new();
        if shadertoy::is_json_or_zip(shader) {
            files.push(read_document(shader, options, dependencies)?);
        } else {
            files.extend(read_sources(options, project)?);
            // A shader from compute.toys has its settings in a document beside it.
            let settings = std::path::absolute(shader.with_extension("json")).ok()?;
            if dependencies
                .get(&settings)
                .is_some_and(|stamp| stamp.real_path().is_some())
            {
                files.push(read_document(&settings, options, dependencies)?);
            }
        }
        let total_bytes: u64 = files.iter().map(|file| file.contents.len() as u64).sum();
        if files.is_empty() || total_bytes > limits::HISTORY_VERSION_BYTES {
            return None;
        }
        Some(Self {
            taken_at,
            project: project.clone(),
            textures: options.textures.iter().map(|path| disk::canonical_path(path)).collect(),
            digest: digest_of(&files),
            files,
        })
    }

    /// Returns the real path of the entry file, which identifies the shader.
    pub fn shader(&self) -> &Path {
        &self.files[0].real_path
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Compiles the snapshot without a GPU, and returns whether that succeeds.
    pub fn compiles(&self) -> bool {
        self.project.check().is_ok()
    }
}

impl SourceFile {
    fn read(path: &Path, source: Option<FileId>) -> Option<Self> {
        Some(Self {
            contents: disk::read(path, limits::HISTORY_VERSION_BYTES).ok()?,
            path: std::path::absolute(path).ok()?,
            real_path: disk::canonical_path(path),
            source,
        })
    }

    fn has_text(&self, text: &str) -> bool {
        let (saved_text, _) = encoding::decode(&self.contents);
        saved_text == text
    }
}

/// Reads the files that the project's code came from, without those of the `--then` shaders. Returns None if a file no
/// longer has the text that was loaded, or never had it.
fn read_sources(options: &LoadOptions, project: &Project) -> Option<Vec<SourceFile>> {
    let mut files = Vec::new();
    for (id, source) in project.sources.iter() {
        let Origin::Disk(path) = &source.origin else { continue };
        // The shaders of a chain are loaded one after another.
        if !files.is_empty() && options.filtering.then.contains(path) {
            break;
        }
        let file = SourceFile::read(path, Some(id))?;
        if !file.has_text(&source.text) {
            return None;
        }
        files.push(file);
    }
    Some(files)
}

/// Reads a JSON or ZIP file. A project does not hold such a file's text, so its stamp shows whether it has changed.
fn read_document(path: &Path, options: &LoadOptions, dependencies: &Dependencies) -> Option<SourceFile> {
    let file = SourceFile::read(path, None)?;
    let mut unsaved_texts = options.unsaved.iter();
    let is_saved = match unsaved_texts.find(|(unsaved, _)| disk::canonical_path(unsaved) == file.real_path) {
        Some((_, text)) => file.has_text(text),
        None => dependencies.get(&file.path) == Some(&FileStamp::for_path(path)),
    };
    is_saved.then_some(file)
}

fn digest_of(files: &[SourceFile]) -> Digest {
    let mut hasher = Xxh3::new();
    for file in files {
        for part in [file.real_path.as_os_str().as_encoded_bytes(), &file.contents] {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
    }
    Digest(hasher.digest128())
}
