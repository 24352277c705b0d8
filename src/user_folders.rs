//! The folders in which halfshade keeps files for the user. Each function returns None if the user has no home folder.

use std::path::PathBuf;

use directories::ProjectDirs;

fn project_folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "halfshade")
}

/// Returns the folder for files that cannot be made again, such as the history and unsaved text.
pub fn data() -> Option<PathBuf> {
    Some(project_folders()?.data_dir().to_owned())
}

/// Returns the folder for files that can be deleted at any time.
#[cfg(feature = "app")]
pub fn cache() -> Option<PathBuf> {
    Some(project_folders()?.cache_dir().to_owned())
}

/// Returns the folder for screenshots and recordings of a window that was started from the desktop. It may not exist.
#[cfg(feature = "app")]
pub fn pictures() -> Option<PathBuf> {
    visible_folder(directories::UserDirs::picture_dir, "Pictures")
}

/// Returns the folder for new shaders of a window that was started from the desktop. It may not exist.
#[cfg(feature = "app")]
pub fn documents() -> Option<PathBuf> {
    visible_folder(directories::UserDirs::document_dir, "Documents")
}

/// Returns halfshade's subfolder in the folder that `configured` finds, or else in `usual_name` in the home folder.
#[cfg(feature = "app")]
fn visible_folder(
    configured: fn(&directories::UserDirs) -> Option<&std::path::Path>,
    usual_name: &str,
) -> Option<PathBuf> {
    let folders = directories::UserDirs::new()?;
    let parent = match configured(&folders) {
        Some(folder) => folder.to_owned(),
        None => folders.home_dir().join(usual_name),
    };
    Some(parent.join("halfshade"))
}

/// Creates a folder and its missing parents, so that only the user can read them. On Windows, everything in the user's
/// profile is private already.
#[cfg(feature = "app")]
pub fn create_private(folder: &std::path::Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
