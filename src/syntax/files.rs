//! Finds and opens the files of a project, on a file system or in the built-in `shaders` folder.
//!
//! Every path that is read or searched for is recorded, so that hot reloading knows which paths to watch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::builtin;
use super::encoding::{self, Undecoded};
use super::file_system::{DiskFileSystem, FileSystem};
use super::source::{FileId, Origin, SourceSpan, Sources};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::{self, FileStamp};
use crate::limits;

const MAX_WARNINGS: usize = 20;

/// The absolute paths that loading a project depended on, each with its state just before it was first accessed.
pub type Dependencies = BTreeMap<PathBuf, FileStamp>;

/// The file access of one project load. It collects the source texts, the dependencies and the warnings.
pub struct Files {
    file_system: Box<dyn FileSystem>,
    pub sources: Sources,
    pub dependencies: Dependencies,
    pub warnings: Vec<Diagnostic>,
    /// The spans that already have a warning.
    warned_spans: HashSet<SourceSpan>,
    /// The id of each open file. Disk paths are canonical here.
    opened: HashMap<Origin, FileId>,
}

impl Default for Files {
    fn default() -> Self {
        Self::with_file_system(Box::new(DiskFileSystem))
    }
}

impl Files {
    /// Returns an empty set of files that reads from `file_system`.
    pub fn with_file_system(file_system: Box<dyn FileSystem>) -> Self {
        Self {
            file_system,
            sources: Sources::default(),
            dependencies: Dependencies::new(),
            warnings: Vec::new(),
            warned_spans: HashSet::new(),
            opened: HashMap::new(),
        }
    }

    /// Records `warning` at `span`, unless there are too many warnings or that span already has one. So a file that
    /// several passes include gets each warning only once.
    pub fn warn(&mut self, warning: Diagnostic, span: SourceSpan) {
        if self.warnings.len() < MAX_WARNINGS && self.warned_spans.insert(span) {
            self.warnings.push(warning.at(self.sources.locate(span)));
        }
    }

    /// Records that the project depends on `path`, whether or not that file exists. Returns the state that the file had
    /// when it was first recorded.
    pub fn depend_on(&mut self, path: &Path) -> FileStamp {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.dependencies
            .entry(absolute)
            .or_insert_with(|| self.file_system.stamp(path))
            .clone()
    }

    /// Whether `origin` is an existing disk file or built-in file. A disk path is recorded as a dependency either way.
    pub fn exists(&mut self, origin: &Origin) -> bool {
        match origin {
            Origin::Disk(path) => self.depend_on(path).real_path().is_some(),
            Origin::BuiltIn(path) => builtin::read(path).is_some(),
            Origin::Tab { .. } | Origin::Memory(_) | Origin::Generated => false,
        }
    }

    /// Reads a file of at most `limit` bytes, and records it as a dependency.
    pub fn read_bytes(&mut self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        self.depend_on(path);
        self.file_system.read(path, limit)
    }

    /// Reads a shader source file into `self.sources`, and returns its id. Opening the same file again, even by another
    /// path, returns the same id.
    pub fn open(&mut self, origin: Origin) -> Result<FileId> {
        let canonical = match &origin {
            Origin::Disk(path) => Origin::Disk(self.depend_on(path).real_path().unwrap_or(path).to_owned()),
            other => other.clone(),
        };
        if let Some(&file) = self.opened.get(&canonical) {
            return Ok(file);
        }

        let (text, undecoded) = match &origin {
            Origin::Disk(path) => decode_text(&self.file_system.read(path, limits::SOURCE_BYTES)?, path)?,
            Origin::BuiltIn(path) => {
                if let Some(folder) = builtin::override_folder() {
                    self.depend_on(&folder.join(path));
                }
                let text = builtin::read(path).ok_or_else(|| Error::new(format!("there is no {}", origin.label())))?;
                (text, Undecoded::default())
            }
            Origin::Tab { .. } | Origin::Memory(_) | Origin::Generated => {
                return Err(Error::new("this text is not a file"));
            }
        };
        let file = self.sources.add_decoded(origin, text, undecoded);
        self.opened.insert(canonical, file);
        Ok(file)
    }

    /// Resolves the path `name` that is written in `file`. Returns the first of [`Self::candidates`] that exists. If
    /// none exists, it returns the first candidate, so that opening it gives a useful error.
    pub fn find(&mut self, file: FileId, name: &str) -> Result<Origin> {
        let candidates = self.candidates(file, name)?;
        let found = candidates.iter().find(|candidate| self.exists(candidate));
        Ok(found.unwrap_or(&candidates[0]).clone())
    }

    /// Returns the files that the path `name` may refer to when it is written in `file`. They are in the order in which
    /// the Shader Toy extension for VS Code tries them:
    ///
    /// 1. the path as it is written, which is absolute or relative to the folder of `file`;
    /// 2. the path without a leading slash, relative to the folder of `file`;
    /// 3. the path without a leading slash, relative to the workspace root.
    pub fn candidates(&self, file: FileId, name: &str) -> Result<Vec<Origin>> {
        let mut candidates = vec![self.resolve_relative(file, name)?];
        if let Origin::Disk(path) = &self.sources[file].origin {
            let relative = name.replace('\\', "/");
            let relative = relative.trim_start_matches("./").trim_start_matches('/');
            candidates.push(self.resolve_relative(file, relative)?);
            if let Some(root) = workspace_root(path) {
                candidates.push(Origin::Disk(root.join(relative)));
            }
            candidates.dedup();
        }
        Ok(candidates)
    }

    /// Joins the path `name` to the folder of `file`, without checking that the result exists. Fails if `file` has no
    /// folder, which is the case for a tab of Shadertoy JSON and for text that a program passed as a string.
    pub fn resolve_relative(&self, file: FileId, name: &str) -> Result<Origin> {
        // Shaders that were written on Windows use backslashes.
        let name = name.replace('\\', "/");
        let name = name.trim_start_matches("./");
        match &self.sources[file].origin {
            Origin::Disk(path) => Ok(Origin::Disk(path.parent().unwrap_or(Path::new("")).join(name))),
            Origin::BuiltIn(path) => {
                let (folder, _) = path.rsplit_once('/').unwrap_or_default();
                Ok(Origin::BuiltIn(format!("{folder}/{name}")))
            }
            Origin::Tab { .. } => Err(Error::new(format!(
                "Shadertoy JSON may not read the file \"{name}\"; put its code in the Common tab"
            ))),
            Origin::Memory(_) | Origin::Generated => Err(Error::new(format!(
                "a shader given as text has no folder to find \"{name}\" in"
            ))),
        }
    }
}

/// Returns the folder that plays the role of the editor's workspace root for the file at `path`. That is the working
/// directory, provided that the file is inside it. The result is absolute only if `path` is.
fn workspace_root(path: &Path) -> Option<PathBuf> {
    let working_directory = std::env::current_dir().ok()?;
    if !disk::canonical_path(path).starts_with(disk::canonical_path(&working_directory)) {
        return None;
    }
    if path.is_absolute() {
        Some(working_directory)
    } else {
        Some(PathBuf::new())
    }
}

/// Decodes the `bytes` of the text file at `path` as UTF-8, or in the encoding that its byte order mark names. Fails
/// for a binary file. In any other encoding the code is read correctly, but non-ASCII comments may be garbled.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, _) = decode_text(bytes, path)?;
    Ok(text)
}

/// Decodes the `bytes` of the text file at `path`, and returns the text and the bytes that were not valid UTF-8. Fails
/// if the text contains a NUL character, which indicates a binary file.
fn decode_text(bytes: &[u8], path: &Path) -> Result<(String, Undecoded)> {
    let (text, undecoded) = encoding::decode(bytes);
    if text.contains('\0') {
        let cause = "it is a binary file, not text; name a .glsl, .wgsl or .json file";
        return Err(Error::file("read", path, cause));
    }
    Ok((text, undecoded))
}
