//! Keeps a command from overwriting the files that it reads.

use std::path::{Path, PathBuf};
use std::{fs, io};

use same_file::Handle;

use crate::diagnostic::{Error, Result};

/// The files that a command reads. Each output is checked against them before it is written.
#[derive(Default)]
pub struct Inputs {
    files: Vec<InputFile>,
}

struct InputFile {
    path: PathBuf,
    /// Why the command reads the file, in words that can follow "it is", such as "given as --texture".
    role: &'static str,
    /// The file's size in bytes. Comparing sizes tells most files apart without opening them.
    size: u64,
}

impl Inputs {
    /// Adds `paths`, with a `role` such as "given as --texture" for error messages.
    ///
    /// Anything but a regular file is skipped: an output cannot replace it, and opening a pipe could block for ever.
    pub fn add(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>, role: &'static str) {
        for path in paths {
            if let Some(size) = regular_file_size(fs::metadata(&path)) {
                let path = path.as_ref().to_owned();
                self.files.push(InputFile { path, role, size });
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        self.files.extend(other.files);
    }

    /// Fails if `output` is one of the inputs, through any path or link.
    ///
    /// Create the output's folders first, because a path such as `new/../a.png` does not resolve until `new` exists.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        let size = regular_file_size(fs::metadata(output));
        let Some(input) = self.with_size(size).find(|input| input.is_same_file(output)) else {
            return Ok(());
        };
        let cause = if input.path.file_name() == output.file_name() {
            format!("it is {}", input.role)
        } else {
            format!(
                "it is the same file as {}, which is {}",
                input.path.display(),
                input.role
            )
        };
        Err(Error::file("write", output, format!("{cause}; choose another name")))
    }

    /// Fails if the shell has redirected stdout to one of the inputs, as `>> a.glsl` does.
    pub fn protect_from_stdout(&self) -> Result<()> {
        let Ok(stdout) = Handle::stdout() else {
            return Ok(());
        };
        let size = regular_file_size(stdout.as_file().metadata());
        let is_stdout = |input: &&InputFile| Handle::from_path(&input.path).is_ok_and(|file| file == stdout);
        let Some(input) = self.with_size(size).find(is_stdout) else {
            return Ok(());
        };
        let cause = format!(
            "it goes to {}, which is {}; redirect it elsewhere",
            input.path.display(),
            input.role
        );
        Err(Error::file("write to", Path::new("stdout"), cause))
    }

    /// Returns the inputs that have `size` bytes. No input matches a size of `None`.
    fn with_size(&self, size: Option<u64>) -> impl Iterator<Item = &InputFile> {
        self.files.iter().filter(move |input| Some(input.size) == size)
    }
}

impl InputFile {
    fn is_same_file(&self, other: &Path) -> bool {
        match same_file::is_same_file(&self.path, other) {
            Ok(is_same) => is_same,
            // A file that cannot be opened can still be replaced, so its canonical path is compared instead.
            Err(_) => fs::canonicalize(&self.path).ok() == fs::canonicalize(other).ok(),
        }
    }
}

/// Returns a file's size, or `None` if the file is missing or is not a regular file.
fn regular_file_size(metadata: io::Result<fs::Metadata>) -> Option<u64> {
    match metadata {
        Ok(metadata) if metadata.is_file() => Some(metadata.len()),
        _ => None,
    }
}
