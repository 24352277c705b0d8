//! The files that a command reads, on which none of its outputs may land.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::diagnostic::{Error, Result};

#[derive(Default)]
pub struct Inputs(Vec<Input>);

struct Input {
    path: PathBuf,
    /// What it is to the command, in words that follow "it is".
    role: &'static str,
    /// Tells most files apart without opening them.
    bytes: u64,
}

impl Inputs {
    /// Only plain files count: nothing else can be replaced, and opening a pipe could wait for ever.
    pub fn add(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>, role: &'static str) {
        for path in paths {
            if let Some(bytes) = plain_size(fs::metadata(&path)) {
                self.0.push(Input {
                    path: path.as_ref().to_owned(),
                    role,
                    bytes,
                });
            }
        }
    }

    pub fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Fails if `output` is an input, by any path or link. Make its folders first: `new/../a.png` leads nowhere
    /// until `new` exists.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        let bytes = plain_size(fs::metadata(output));
        let Some(input) = self
            .0
            .iter()
            .find(|input| Some(input.bytes) == bytes && input.is_at(output))
        else {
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

    /// Fails if the shell has pointed stdout at an input, as `>> a.glsl` does.
    pub fn protect_from_stdout(&self) -> Result<()> {
        let Ok(stdout) = Handle::stdout() else { return Ok(()) };
        let bytes = plain_size(stdout.as_file().metadata());
        let is_stdout = |input: &Input| Handle::from_path(&input.path).is_ok_and(|file| file == stdout);
        let Some(input) = self
            .0
            .iter()
            .find(|input| Some(input.bytes) == bytes && is_stdout(input))
        else {
            return Ok(());
        };
        let cause = format!(
            "it goes to {}, which is {}; redirect it elsewhere",
            input.path.display(),
            input.role
        );
        Err(Error::file("write to", Path::new("stdout"), cause))
    }
}

impl Input {
    fn is_at(&self, path: &Path) -> bool {
        // A file that cannot be opened can still be replaced, and then only its real path tells.
        same_file::is_same_file(&self.path, path)
            .unwrap_or_else(|_| fs::canonicalize(&self.path).ok() == fs::canonicalize(path).ok())
    }
}

fn plain_size(metadata: std::io::Result<fs::Metadata>) -> Option<u64> {
    metadata
        .ok()
        .filter(fs::Metadata::is_file)
        .map(|metadata| metadata.len())
}
