//! Finds a shader's screenshots. The studio shows each as a look that the user can go back to.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::names::CaptureNames;
use crate::export::FrameSnapshot;

const MAX_LOOKS: usize = 24;
const THUMBNAIL_WIDTH: u32 = 192;
const THUMBNAIL_HEIGHT: u32 = 108;

pub struct Look {
    pub path: PathBuf,
    pub thumbnail: image::RgbImage,
}

/// Returns the screenshots of `shader` in `folder`, the newest first. It decodes them, so call it off the event thread.
pub fn find_looks(folder: &Path, shader: &str) -> Vec<Look> {
    let prefix = CaptureNames::prefix_for(shader);
    let is_screenshot = |name: &str| name.starts_with(&prefix) && name.ends_with(".png");
    let Ok(entries) = std::fs::read_dir(Path::new(".").join(folder)) else {
        return Vec::new();
    };
    let mut entries: Vec<_> = entries.flatten().collect();
    entries.retain(|entry| entry.file_name().to_str().is_some_and(is_screenshot) && entry.path().is_file());
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|metadata| metadata.modified()).ok()));
    let looks = entries.iter().filter_map(|entry| read_look(entry.path(), shader));
    looks.take(MAX_LOOKS).collect()
}

fn read_look(path: PathBuf, shader: &str) -> Option<Look> {
    if FrameSnapshot::read_shader_name(&path)? != shader {
        return None;
    }
    let picture = image::open(&path).ok()?;
    let thumbnail = picture.thumbnail(THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT).into_rgb8();
    Some(Look { path, thumbnail })
}
