//! `halfshade render --input FOLDER -o FOLDER`

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::format::Format;
use super::progress::Progress;
use super::{Render, SceneCache};
use crate::cli::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, printable};
use crate::disk::extension;
use crate::export::inputs::Inputs;
use crate::media::{self, stock::Kind};
use crate::terminal;

/// Those of pictures, and then those of films.
pub const EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "exr", "mp4", "webm", "mov", "gif"];

impl Render {
    /// The input of number `slot` is the folder.
    pub(super) fn write_folder(&self, slot: usize, output: &Path, progress: &Progress) -> Outcome {
        let folder = &self.loading.inputs[slot];
        if self.loading.inputs.iter().filter(|input| input.is_dir()).count() > 1 {
            return Err(Failure::Usage("only one --input can be a folder".into()));
        } else if output.is_file() || !output.is_dir() && (output == "-" || Format::of(output).is_ok()) {
            return Err(Failure::Usage("with a folder as --input, -o names a folder too".into()));
        }
        let files = footage_in(folder)?;
        fs::create_dir_all(output).map_err(|cause| crate::export::output::unwritable_error(output, &cause))?;
        if same_file::is_same_file(folder, output).unwrap_or(false) {
            return Err(Error::file(
                "write into",
                output,
                "it is the folder given as --input; choose another",
            )
            .into());
        }
        let mut originals = Inputs::default();
        originals.add(&files, "in the folder given as --input");

        let (mut cache, mut inputs) = (SceneCache::default(), self.loading.inputs.clone());
        let (mut told, mut failures) = (HashSet::new(), 0);
        for (done, (file, name)) in files.iter().zip(output_names(&files, &self.format)).enumerate() {
            inputs[slot] = file.clone();
            let (path, report) = (output.join(name), |share| {
                progress.report((done as f64 + share) / files.len() as f64)
            });
            let outcome = originals.protect_from(&path).map_err(Failure::Error).and_then(|()| {
                // A `%d` in a photo's name is no pattern.
                let format = match Format::of(&path).map_err(Failure::Usage)? {
                    Format::Sequence(image, _) => Format::Image(image),
                    other => other,
                };
                self.draw(
                    &mut cache,
                    self.prepare(&inputs, Some(&format))?,
                    &path,
                    &format,
                    &report,
                )
            });
            let error = match outcome {
                Ok(notes) => {
                    progress.aside(|| {
                        notes
                            .into_iter()
                            .filter(|note| told.insert(note.clone()))
                            .for_each(terminal::notice);
                        terminal::written(&path);
                    });
                    continue;
                }
                Err(Failure::Error(error)) if !is_the_shaders(&error) => error,
                Err(Failure::Usage(message)) => Error::new(message),
                Err(failure) => return Err(failure),
            };
            failures += 1;
            progress.aside(|| terminal::notice(naming(error, file)));
        }
        progress.clear();
        match failures {
            0 => Ok(()),
            _ => Err(Error::new(format!("{failures} of {} files could not be done", files.len())).into()),
        }
    }
}

/// Whether every other file would meet it too.
fn is_the_shaders(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Shader | ErrorKind::Parameter | ErrorKind::EndlessLoop
    )
}

fn naming(error: Error, file: &Path) -> Error {
    let name = file.display().to_string();
    if error.to_string().contains(&printable(&name)) {
        return error;
    }
    [Diagnostic::error(format!("cannot work on {name}"))]
        .into_iter()
        .chain(error.diagnostics().iter().cloned())
        .collect()
}

/// In the order of their names, without hidden files and without those of its folders.
fn footage_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder)
        .map_err(|cause| Error::file("read", folder, cause))?
        .flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = shown
        .map(|entry| entry.path())
        .filter(|path| media::is_footage(path) && !path.is_dir())
        .collect();
    files.sort();
    if files.is_empty() {
        Err(Error::file("read", folder, "there is no picture or film in it"))
    } else {
        Ok(files)
    }
}

/// Each keeps its name if halfshade writes that format. Where `a.tif` would become the name of `a.png`, it is `a.tif.png`.
fn output_names(files: &[PathBuf], wanted: &[String]) -> Vec<PathBuf> {
    let renamed = |file: &PathBuf| {
        let (own, name) = (extension(file), Path::new(file.file_name().unwrap_or_default()));
        let (pictures, films) = EXTENSIONS.split_at(4);
        let known = if media::kind_of(file) == Kind::Video {
            films
        } else {
            pictures
        };
        let chosen = wanted.iter().map(String::as_str).rfind(|one| known.contains(one));
        match chosen.or((!known.contains(&own.as_str())).then_some(known[0])) {
            Some(new) if new != own => (name.with_extension(new), Some(new.to_owned())),
            _ => (name.to_owned(), None),
        }
    };
    // Many file systems ignore case.
    let key = |name: &Path| name.to_string_lossy().to_lowercase();
    let mut taken: HashSet<_> = files
        .iter()
        .map(renamed)
        .filter(|(_, new)| new.is_none())
        .map(|(name, _)| key(&name))
        .collect();
    let unique = |file: &PathBuf| {
        let (mut name, Some(new)) = renamed(file) else {
            return renamed(file).0;
        };
        let mut longer = file.file_name().unwrap_or_default().to_owned();
        while !taken.insert(key(&name)) {
            longer.push(format!(".{new}"));
            name = longer.clone().into();
        }
        name
    };
    files.iter().map(unique).collect()
}
