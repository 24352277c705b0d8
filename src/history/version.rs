//! Reads and writes the folder of one version.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::layout::{Layout, MediaCopy};
use super::manifest::{self, FileEntry, Manifest, MediaEntry};
use super::private_files::write_read_only;
use super::snapshot::{Digest, Snapshot};
use crate::diagnostic::Result;
use crate::{disk, limits, user_folders};

pub(super) const THUMBNAIL_NAME: &str = "thumbnail.jpg";
/// The subfolder with the copies that load as a shader.
const MIRROR_FOLDER: &str = "files";
/// The subfolder with the exact bytes of the files whose copies have rewritten paths.
const EXACT_FOLDER: &str = "exact";
/// The unit in which file systems commonly allocate space.
const BLOCK_BYTES: u64 = 4096;
/// The space that is counted for a version's own folder, its manifest and its thumbnail.
pub(super) const OVERHEAD_BYTES: u64 = 8 * BLOCK_BYTES;

/// One kept version of a shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    /// When a window first saw this version.
    pub saved: Timestamp,
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
}

/// A source file as it was in a version.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptFile {
    /// The path of the user's own file.
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

/// The folder of a version that has not been read, and may be damaged.
pub(super) struct VersionFolder {
    pub saved: Timestamp,
    pub path: PathBuf,
}

impl VersionFolder {
    /// Names the folder for a version of the shader whose versions are in `shader_folder`.
    pub fn new(shader_folder: &Path, saved: Timestamp) -> Self {
        let path = shader_folder.join(saved.as_microsecond().to_string());
        Self { saved, path }
    }

    /// Lists the versions in a shader's folder, the newest first. A missing folder has none.
    pub fn list(shader_folder: &Path) -> io::Result<Vec<Self>> {
        let entries = match fs::read_dir(shader_folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut folders = Vec::new();
        for entry in entries {
            let entry = entry?;
            if let Ok(microseconds) = entry.file_name().to_string_lossy().parse()
                && let Ok(saved) = Timestamp::from_microsecond(microseconds)
            {
                let path = entry.path();
                folders.push(Self { saved, path });
            }
        }
        folders.sort_by_key(|folder| Reverse(folder.saved));
        Ok(folders)
    }

    /// Reads the version. Returns None if it is damaged, or has been deleted since it was listed.
    pub fn read(&self) -> Option<Version> {
        let version = Version {
            saved: self.saved,
            manifest: Manifest::read(&self.path)?,
            folder: self.path.clone(),
        };
        version.entry_path().is_file().then_some(version)
    }
}

impl Version {
    /// Returns the read-only copy of the entry file, which loads as a shader.
    pub fn entry_path(&self) -> PathBuf {
        self.folder.join(self.manifest.files[0].copy.path())
    }

    /// Returns the path of the thumbnail, if the version has one.
    pub fn thumbnail_path(&self) -> Option<PathBuf> {
        let path = self.folder.join(THUMBNAIL_NAME);
        path.is_file().then_some(path)
    }

    pub fn has_digest(&self, digest: Digest) -> bool {
        self.manifest.digest == digest.to_string()
    }

    /// Lists the paths of the user's own source files, starting with the entry file.
    pub fn original_paths(&self) -> impl Iterator<Item = &Path> {
        self.manifest.files.iter().map(|file| file.original.path())
    }

    /// Reads the exact bytes that the source files had, starting with the entry file.
    pub fn read_files(&self) -> Result<Vec<KeptFile>> {
        let mut files = Vec::new();
        for file in &self.manifest.files {
            let copy = file.exact.as_ref().unwrap_or(&file.copy);
            files.push(KeptFile {
                path: file.original.path().to_owned(),
                contents: disk::read(&self.folder.join(copy.path()), limits::HISTORY_VERSION_BYTES)?,
            });
        }
        Ok(files)
    }
}

/// Writes a snapshot into the new folder `folder`, and returns its manifest. Media files that `previous` has too are
/// linked to instead of copied.
pub(super) fn write(folder: &Path, snapshot: &Snapshot, previous: Option<&Version>) -> io::Result<Manifest> {
    let layout = Layout::of(snapshot);
    let mut manifest = Manifest {
        digest: snapshot.digest().to_string(),
        bytes: OVERHEAD_BYTES,
        files: Vec::new(),
        media: Vec::new(),
    };
    let mut write_source = |place: &Path, contents: &[u8]| {
        let folder_bytes = BLOCK_BYTES * (place.components().count() as u64 - 1);
        manifest.bytes += folder_bytes + (contents.len() as u64).next_multiple_of(BLOCK_BYTES);
        write_read_only(&folder.join(place), contents)
    };
    for (index, (file, copy)) in snapshot.files.iter().zip(&layout.sources).enumerate() {
        let place = Path::new(MIRROR_FOLDER).join(&copy.place);
        write_source(&place, copy.rewritten.as_ref().unwrap_or(&file.contents))?;
        let mut exact = None;
        if copy.rewritten.is_some() {
            let exact_place = Path::new(EXACT_FOLDER).join(index.to_string());
            write_source(&exact_place, &file.contents)?;
            exact = Some(exact_place.into());
        }
        manifest.files.push(FileEntry {
            original: file.real_path.clone().into(),
            copy: place.into(),
            exact,
        });
    }
    for media in layout.media {
        let place = Path::new(MIRROR_FOLDER).join(&media.place);
        if !link_or_copy(&media, &folder.join(&place), previous)? {
            continue;
        }
        manifest.media.push(MediaEntry {
            copy: place.into(),
            identity: media.identity,
            bytes: media.bytes,
        });
    }
    let json = serde_json::to_vec_pretty(&manifest)?;
    write_read_only(&folder.join(manifest::FILE_NAME), json.as_slice())?;
    Ok(manifest)
}

/// Puts a media file at `destination`. Returns false if it cannot be read, and the version then goes without it.
fn link_or_copy(media: &MediaCopy, destination: &Path, previous: Option<&Version>) -> io::Result<bool> {
    if let Some(previous) = previous
        && let Some(kept) = previous.manifest.media_with_identity(&media.identity)
    {
        user_folders::create_private(disk::parent_folder(destination))?;
        if fs::hard_link(previous.folder.join(kept.copy.path()), destination).is_ok() {
            return Ok(true);
        }
    }
    let Ok(original) = File::open(&media.original) else {
        return Ok(false);
    };
    write_read_only(destination, original)?;
    Ok(true)
}
