//! Finds a shader's screenshots, each of which is a look to go back to.

use std::path::{Path, PathBuf};

use super::painter::Names;
use crate::export::FrameSnapshot;

const MOST_LOOKS: usize = 24;
const THUMBNAIL: [u32; 2] = [192, 108];

pub struct Look {
    pub path: PathBuf,
    pub thumbnail: egui::ColorImage,
}

/// The newest first. It decodes them, so call it off the event thread.
pub fn find(folder: &Path, shader: &str) -> Vec<Look> {
    let start = Names::start_for(shader);
    let entries = std::fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let mut named: Vec<_> = entries
        .filter(|entry| {
            entry
                .file_name()
                .to_str()
                .is_some_and(|name| name.starts_with(&start) && name.ends_with(".png"))
        })
        .collect();
    named.sort_by_cached_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|about| about.modified()).ok()));
    let read = |path: PathBuf| {
        FrameSnapshot::read(&path)
            .ok()
            .filter(|moment| moment.shader == shader)?;
        let small = image::open(&path)
            .ok()?
            .thumbnail(THUMBNAIL[0], THUMBNAIL[1])
            .into_rgb8();
        Some(Look {
            thumbnail: egui::ColorImage::from_rgb([small.width() as usize, small.height() as usize], &small),
            path,
        })
    };
    named
        .into_iter()
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| read(entry.path()))
        .take(MOST_LOOKS)
        .collect()
}
