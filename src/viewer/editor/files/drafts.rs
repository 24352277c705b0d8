//! Stores unsaved text in the user's data folder, so that it survives quitting and a crash.
//!
//! A draft is a file of JSON lines. The first line is a [`Header`] with the whole text, and each further line is one
//! [`Edit`]. So a keystroke costs one small write, which is made before the keystroke is drawn. A window locks the
//! drafts that it uses, and recovers only those that nobody has locked.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostic::{Error, Result};
use crate::viewer::editor::text::Difference;
use crate::{disk, user_folders};

/// The version of the stored format. A draft of any other version is left alone.
const FORMAT_VERSION: u32 = 1;
const EXTENSION: &str = "jsonl";

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// The file that the text belongs in.
    path: PathBuf,
    /// The entry file of the shader that was open.
    shader: PathBuf,
    /// The XXH3 hash of the file's bytes when the editing began.
    base: u64,
    text: String,
}

/// The replacement of the bytes from `start` to `end` with `text`.
#[derive(Serialize, Deserialize)]
struct Edit {
    start: usize,
    end: usize,
    text: String,
}

/// The folder of drafts.
pub struct Drafts {
    /// With None, the user has no data folder, and nothing can be stored.
    folder: Option<PathBuf>,
}

/// One draft, which is locked for as long as this value lives.
pub struct Draft {
    location: PathBuf,
    file: File,
    /// The header, with all edits applied to its text.
    state: Header,
    /// Whether the file is known to end with a complete line.
    is_appendable: bool,
}

impl Drafts {
    pub fn new(data_folder: Option<&Path>) -> Self {
        Self {
            folder: data_folder.map(|folder| folder.join("unsaved")),
        }
    }

    /// Returns the drafts that no window is using, the newest first.
    pub fn abandoned(&self) -> Vec<Draft> {
        let Some(Ok(entries)) = self.folder.as_ref().map(fs::read_dir) else {
            return Vec::new();
        };
        let locations = entries.flatten().map(|entry| entry.path());
        let mut drafts: Vec<_> = locations.filter_map(Draft::open).collect();
        drafts.sort_by_cached_key(|draft| draft.file.metadata().and_then(|metadata| metadata.modified()).ok());
        drafts.reverse();
        drafts
    }

    /// Starts a draft of `text` for the file at `path`, which is part of `shader`. One that
    /// `replaces_older_draft` is flushed to the disk, since a power cut could otherwise lose both.
    pub fn create(
        &self,
        path: &Path,
        shader: &Path,
        base: u64,
        text: &str,
        replaces_older_draft: bool,
    ) -> io::Result<Draft> {
        let folder = self.private_folder("")?;
        let suffix = format!(".{EXTENSION}");
        let temporary = tempfile::Builder::new()
            .prefix("")
            .suffix(&suffix)
            .tempfile_in(folder)?;
        let state = Header {
            version: FORMAT_VERSION,
            path: path.to_owned(),
            shader: shader.to_owned(),
            base,
            text: text.to_owned(),
        };
        temporary.as_file().lock()?;
        append_line(temporary.as_file(), &state)?;
        if replaces_older_draft {
            temporary.as_file().sync_all()?;
        }
        let (file, location) = temporary.keep()?;
        Ok(Draft {
            location,
            file,
            state,
            is_appendable: true,
        })
    }

    /// Keeps a version of the file at `path` that the user is about to replace. Returns the path of the copy.
    pub fn keep_replaced(&self, path: &Path, contents: &[u8]) -> Result<PathBuf> {
        let error = |cause| Error::file("keep a copy of", path, cause);
        let name = path.file_name().unwrap_or_default().display();
        let folder = self.private_folder("replaced").map_err(error)?;
        let copy = folder.join(format!("{:016x}-{name}", xxh3_64(contents)));
        fs::write(&copy, contents).map_err(error)?;
        Ok(copy)
    }

    fn private_folder(&self, subfolder: &str) -> io::Result<PathBuf> {
        let Some(folder) = &self.folder else {
            return Err(io::Error::other("there is no folder for the user's data"));
        };
        let folder = folder.join(subfolder);
        user_folders::create_private(&folder)?;
        Ok(folder)
    }
}

impl Draft {
    /// Locks and reads a draft. Returns None if another window has it, or if it is not a draft of this version.
    fn open(location: PathBuf) -> Option<Self> {
        if disk::extension(&location) != EXTENSION {
            return None;
        }
        let mut file = File::open(&location).ok()?;
        file.try_lock().ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let mut state: Header = serde_json::from_slice(lines.next()?).ok()?;
        if state.version != FORMAT_VERSION {
            return None;
        }
        // A crash may have cut the last line short.
        for edit in lines.map_while(|line| serde_json::from_slice::<Edit>(line).ok()) {
            if state.text.get(edit.start..edit.end).is_none() {
                break;
            }
            state.text.replace_range(edit.start..edit.end, &edit.text);
        }
        Some(Self {
            location,
            file,
            state,
            is_appendable: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.state.path
    }

    pub fn shader(&self) -> &Path {
        &self.state.shader
    }

    pub fn base(&self) -> u64 {
        self.state.base
    }

    pub fn text(&self) -> &str {
        &self.state.text
    }

    /// Appends the edit that turns the draft's text into `text`. Returns false if a new draft is needed instead.
    pub fn try_append(&mut self, text: &str) -> bool {
        if !self.is_appendable {
            return false;
        }
        let difference = Difference::between(&self.state.text, text);
        let edit = Edit {
            start: difference.replaced.start,
            end: difference.replaced.end,
            text: difference.inserted.to_owned(),
        };
        self.is_appendable = append_line(&self.file, &edit).is_ok();
        if self.is_appendable {
            self.state.text.replace_range(difference.replaced, difference.inserted);
        }
        self.is_appendable
    }

    /// Deletes the draft, because its text has been saved, discarded or stored in a newer draft.
    pub fn delete(self) {
        let _ = fs::remove_file(&self.location);
    }
}

impl Drop for Draft {
    /// Unlocks the file. Closing it would not, while a child process that is just starting has a copy of the handle.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

fn append_line(mut file: &File, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    file.write_all(&line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_draft_of_version_1_opens_up_to_its_last_complete_edit() {
        let data = tempfile::tempdir().unwrap();
        fs::create_dir(data.path().join("unsaved")).unwrap();
        let stored = r#"{"version":1,"path":"/a/b.glsl","shader":"/a/a.glsl","base":7,"text":"one\ntwo"}
{"start":0,"end":3,"text":"é"}
{"start":0,"end":2,"te"#;
        fs::write(data.path().join("unsaved/old.jsonl"), stored).unwrap();
        let newer = data.path().join("unsaved/newer.jsonl");
        fs::write(&newer, stored.replace(r#""version":1"#, r#""version":2"#)).unwrap();

        let drafts = Drafts::new(Some(data.path())).abandoned();
        let found: Vec<_> = drafts
            .iter()
            .map(|draft| (draft.path(), draft.base(), draft.text()))
            .collect();
        assert_eq!(found, [(Path::new("/a/b.glsl"), 7, "é\ntwo")]);
        assert!(newer.exists());
    }
}
