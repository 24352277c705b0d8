//! Creates the files of new shaders, under names that are not taken yet.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::export::output::create_all;
use crate::formats::{shadertoy, starters};
use crate::syntax::Language;
use crate::{LoadOptions, Project, disk, terminal};

/// The files of a shader that has just been created.
struct Created {
    /// The path that was free: the shader's entry file, or its folder.
    path: PathBuf,
    files: Vec<PathBuf>,
}

impl Created {
    /// Prints the path of each file, and returns the shader's path.
    fn print(self) -> PathBuf {
        for file in &self.files {
            terminal::print_written_path(file);
        }
        self.path
    }
}

/// Writes `text` into `folder` under a name such as `STEM.glsl`, or `STEM-2.glsl` if that is taken. Prints the path and
/// returns it.
pub fn create(folder: &Path, stem: &str, language: Language, text: &str) -> Result<PathBuf> {
    let path = write(folder, stem, language.extension(), text)?;
    terminal::print_written_path(&path);
    Ok(path)
}

/// Like [`create`], but returns an earlier copy instead if one still has exactly this text.
pub fn find_or_create(folder: &Path, stem: &str, language: Language, text: &str) -> Result<PathBuf> {
    let suffix = format!(".{}", language.extension());
    let has_same_text = |path: &PathBuf| disk::read(path, text.len() as u64).is_ok_and(|old| old == text.as_bytes());
    let mut earlier_copies = names(folder, stem, &suffix).take_while(|path| !is_free(path));
    match earlier_copies.find(has_same_text) {
        Some(copy) => Ok(copy),
        None => create(folder, stem, language, text),
    }
}

/// Like [`create`], but takes any extension and prints nothing.
pub fn write(folder: &Path, stem: &str, extension: &str, text: &str) -> Result<PathBuf> {
    let created = create_under_free_name(folder, stem, &format!(".{extension}"), |path| {
        vec![(path.to_owned(), text.to_owned())]
    })?;
    Ok(created.path)
}

/// Copies a shader that cannot be edited where it is into `folder`, and returns the path of the copy's entry file. A
/// gallery scene becomes a file for each pass, and Shadertoy JSON becomes a folder of them.
pub fn copy_shader(shader: &Path, load: &LoadOptions, folder: &Path) -> Result<PathBuf> {
    if shadertoy::is_json_or_zip(shader) {
        let unpacked = shadertoy::import::unpack(shader, load)?;
        let stem = shader.file_stem().unwrap_or_default().to_string_lossy();
        let copy = create_under_free_name(folder, &stem, "", |copy| {
            let files = unpacked.iter().map(|(name, text)| (copy.join(name), text.clone()));
            files.collect()
        })?;
        return Ok(copy.print().join("image.glsl"));
    }
    let scene = Project::load(shader, &LoadOptions::default())?;
    let language = scene.passes.last().map_or(Language::Glsl, |pass| pass.language());
    let extension = format!(".{}", language.extension());
    let copy = create_under_free_name(folder, scene.name(), &extension, |path| {
        starters::copy_scene_files(&scene, path)
    })?;
    Ok(copy.print())
}

/// Returns the paths in `folder` with the names `STEM`, `STEM-2` and so on, each followed by `suffix`.
fn names(folder: &Path, stem: &str, suffix: &str) -> impl Iterator<Item = PathBuf> {
    (1..u32::MAX).map(move |number| match number {
        1 => folder.join(format!("{stem}{suffix}")),
        _ => folder.join(format!("{stem}-{number}{suffix}")),
    })
}

fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// Tries each of the [`names`] until neither that path nor any of the files that `files_for` lists for it exists, and
/// creates those files.
fn create_under_free_name(
    folder: &Path,
    stem: &str,
    suffix: &str,
    files_for: impl Fn(&Path) -> Vec<(PathBuf, String)>,
) -> Result<Created> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
    for path in names(folder, stem, suffix).filter(|path| is_free(path)) {
        let contents = files_for(&path);
        let files: Vec<_> = contents.iter().map(|(file, _)| file.clone()).collect();
        match create_all(&contents) {
            Ok(()) => return Ok(Created { path, files }),
            // One of the files exists, or another program has just created it.
            Err(_) if !files.iter().all(|file| is_free(file)) => {}
            Err(error) => return Err(error),
        }
    }
    Err(Error::file("write into", folder, "every name is taken"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unchanged_copy_is_reused_and_an_edited_one_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let copy = || find_or_create(folder.path(), "step", Language::Glsl, "text").unwrap();
        let first = folder.path().join("step.glsl");
        let second = folder.path().join("step-2.glsl");
        assert_eq!([copy(), copy()], [first.clone(), first.clone()]);
        std::fs::write(&first, "text, edited").unwrap();
        assert_eq!([copy(), copy()], [second.clone(), second]);
        assert_eq!(std::fs::read_to_string(first).unwrap(), "text, edited");
    }

    #[test]
    fn files_that_are_created_at_the_same_time_get_different_names() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| write(folder.path(), "shader", "glsl", "text").unwrap());
            }
        });
        let files = std::fs::read_dir(folder.path()).unwrap().flatten();
        let shaders = files.filter(|file| disk::extension(&file.path()) == "glsl");
        assert_eq!(shaders.count(), 8);
    }
}
