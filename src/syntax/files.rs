//! Reads from a file system and the built-in folder, and lists all that was read or sought so that it can be watched.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::builtin;
use super::encoding::{self, Undecoded};
use super::file_system::{DiskFileSystem, FileSystem};
use super::source::{FileId, Origin, SourceSpan, Sources};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::{self, FileStamp};
use crate::limits;

const MOST_WARNINGS: usize = 20;

/// The absolute paths that a load depended on, as they were just before it looked at them.
pub type Dependencies = BTreeMap<PathBuf, FileStamp>;

pub struct Files {
    system: Box<dyn FileSystem>,
    pub sources: Sources,
    pub dependencies: Dependencies,
    pub warnings: Vec<Diagnostic>,
    warned_of: HashSet<SourceSpan>,
    opened: HashMap<Origin, FileId>,
}

impl Default for Files {
    fn default() -> Self {
        Self::with_file_system(Box::new(DiskFileSystem))
    }
}

impl Files {
    pub fn with_file_system(system: Box<dyn FileSystem>) -> Self {
        Self {
            system,
            sources: Sources::default(),
            dependencies: Dependencies::new(),
            warnings: Vec::new(),
            warned_of: HashSet::new(),
            opened: HashMap::new(),
        }
    }
    /// A file that several passes include is warned of once.
    pub fn warn(&mut self, warning: Diagnostic, place: SourceSpan) {
        if self.warnings.len() < MOST_WARNINGS && self.warned_of.insert(place) {
            self.warnings.push(warning.at(self.sources.locate(place)));
        }
    }

    /// Notes that the outcome depends on `path`, whether or not it exists.
    pub fn depend_on(&mut self, path: &Path) -> FileStamp {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.dependencies
            .entry(absolute)
            .or_insert_with(|| self.system.stamp(path))
            .clone()
    }

    pub fn exists(&mut self, origin: &Origin) -> bool {
        match origin {
            Origin::Disk(path) => self.depend_on(path).real_path().is_some(),
            Origin::BuiltIn(path) => builtin::read(path).is_some(),
            Origin::Tab { .. } | Origin::Memory(_) | Origin::Generated => false,
        }
    }

    pub fn read_bytes(&mut self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        self.depend_on(path);
        self.system.read(path, limit)
    }

    /// Opens a shader's text. Two paths to one file give one id.
    pub fn open(&mut self, origin: Origin) -> Result<FileId> {
        let identity = match &origin {
            Origin::Disk(path) => Origin::Disk(self.depend_on(path).real_path().unwrap_or(path).to_owned()),
            other => other.clone(),
        };
        if let Some(&file) = self.opened.get(&identity) {
            return Ok(file);
        }
        let (text, undecoded) = match &origin {
            Origin::Disk(path) => decode_text(&self.system.read(path, limits::SOURCE_BYTES)?, path)?,
            Origin::BuiltIn(path) => {
                if let Some(working_copy) = builtin::override_folder() {
                    self.depend_on(&working_copy.join(path));
                }
                let text = builtin::read(path).ok_or_else(|| Error::new(format!("there is no {}", origin.label())))?;
                (text, Undecoded::default())
            }
            Origin::Tab { .. } | Origin::Memory(_) | Origin::Generated => {
                return Err(Error::new("this text is not a file"));
            }
        };
        let file = self.sources.add_decoded(origin, text, undecoded);
        self.opened.insert(identity, file);
        Ok(file)
    }

    /// Returns the first of [`Self::candidates`] that exists or, if none does, the first of all.
    pub fn find(&mut self, file: FileId, name: &str) -> Result<Origin> {
        let candidates = self.candidates(file, name)?;
        let found = candidates.iter().find(|candidate| self.exists(candidate));
        Ok(found.unwrap_or(&candidates[0]).clone())
    }

    /// Returns the places that `name` may mean when `file` mentions it, in the order in which the VS Code extension
    /// tries them: the path as it stands, then below the file's folder, and then below the workspace's root. A leading
    /// slash counts only in the first.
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

    /// What `name` means relative to `file`.
    pub fn resolve_relative(&self, file: FileId, name: &str) -> Result<Origin> {
        // Files written on Windows use backslashes.
        let name = name.replace('\\', "/");
        let name = name.trim_start_matches("./");
        match &self.sources[file].origin {
            Origin::Disk(path) => Ok(Origin::Disk(path.parent().unwrap_or(Path::new("")).join(name))),
            Origin::BuiltIn(path) => Ok(Origin::BuiltIn(format!(
                "{}/{name}",
                path.rsplit_once('/').unwrap_or_default().0
            ))),
            Origin::Tab { .. } => Err(Error::new(format!(
                "Shadertoy JSON may not read the file \"{name}\"; put its code in the Common tab"
            ))),
            Origin::Memory(_) | Origin::Generated => Err(Error::new(format!(
                "a shader given as text has no folder to find \"{name}\" in"
            ))),
        }
    }
}

/// The working folder stands for the editor's workspace, if the file at `path` lies in it. The result is absolute only
/// if `path` is.
fn workspace_root(path: &Path) -> Option<PathBuf> {
    let working = std::env::current_dir().ok()?;
    if !disk::canonical_path(path).starts_with(disk::canonical_path(&working)) {
        return None;
    }
    Some(if path.is_absolute() { working } else { PathBuf::new() })
}

/// UTF-8, or what a byte order mark says. Other encodings differ only in comments, which may be garbled.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    decode_text(bytes, path).map(|(text, _)| text)
}

fn decode_text(bytes: &[u8], path: &Path) -> Result<(String, Undecoded)> {
    let (text, undecoded) = encoding::decode(bytes);
    if text.contains('\0') {
        return Err(Error::file(
            "read",
            path,
            "it is a binary file, not text; name a .glsl, .wgsl or .json file",
        ));
    }
    Ok((text, undecoded))
}
