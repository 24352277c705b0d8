//! Saves the picture as it is shown, or renders the same frame again much larger.

use std::path::{Path, PathBuf};

use super::names::CaptureNames;
use crate::Scene;
use crate::diagnostic::Result;
use crate::export::exposure::Exposure;
use crate::export::image::{Encoding, TiledImage};
use crate::export::offline_renderer::OfflineRenderer;
use crate::export::{FrameSnapshot, write_png};
use crate::render::{DisplaySettings, ReadbackPool};
use crate::viewer::command::ScreenshotSize;
use crate::viewer::render_thread::Image;

/// How many times wider and higher than the canvas a large screenshot is.
const LARGE_SCALE: u32 = 4;
const LARGE_SAMPLES: u32 = 4;

/// A frame that is to be saved.
pub struct Screenshot {
    pub size: ScreenshotSize,
    pub snapshot: FrameSnapshot,
    pub image: Image,
    pub scene: Scene,
    pub display: DisplaySettings,
}

impl Screenshot {
    /// Writes the PNG into `folder`, and returns its path. This waits for the GPU.
    pub fn save(self, folder: &Path) -> Result<PathBuf> {
        if self.size == ScreenshotSize::Large {
            return self.save_large(folder);
        }
        let snapshot = &self.snapshot;
        let picture = self.image.read(&ReadbackPool::new(1))?;
        let names = CaptureNames::new(folder, &snapshot.shader, snapshot.frame.time, "", "png");
        let mut output = names.create()?;
        output.write(|file| write_png(&picture, Some(snapshot), file))?;
        output.keep_as_new(names.all())
    }

    fn save_large(self, folder: &Path) -> Result<PathBuf> {
        let size = self.snapshot.size.map(|side| side * LARGE_SCALE);
        let snapshot = self.snapshot.resized(size);
        // A shader with buffers is supersampled by drawing them larger, and they are large already.
        let samples = if self.scene.plan().has_buffers() {
            1
        } else {
            LARGE_SAMPLES
        };
        let exposure = Exposure {
            samples,
            ..Exposure::default()
        };
        let mut renderer = OfflineRenderer::new(self.scene, size, exposure)?;
        renderer.display = self.display;

        let names = CaptureNames::new(folder, &snapshot.shader, snapshot.frame.time, "-large", "png");
        let mut output = names.create()?;
        let image = TiledImage {
            snapshot: &snapshot,
            play: &|number| snapshot.preroll(number),
            encoding: Encoding::default(),
            max_tile_side: None,
        };
        image.write(&mut renderer, &mut output, &|_| ())?;
        output.keep_as_new(names.all())
    }
}
