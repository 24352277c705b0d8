//! Saves the picture as it is shown, or draws the same moment again much larger.

use std::path::{Path, PathBuf};

use super::easel::Shown;
use super::names::Names;
use crate::diagnostic::Result;
use crate::export::exposure::Exposure;
use crate::export::image::{Encoding, TiledImage};
use crate::export::offline_renderer::OfflineRenderer;
use crate::export::{FrameSnapshot, write_png};
use crate::render::ReadbackPool;

const LARGE_SCALE: u32 = 4;
const LARGE_SAMPLES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScreenshotSize {
    AsShown,
    Large,
}

pub struct Screenshot {
    pub size: ScreenshotSize,
    pub moment: FrameSnapshot,
}

type Work = Box<dyn FnOnce() -> Result<PathBuf> + Send>;

impl Screenshot {
    /// Takes what it needs of the shown frame, and returns the rest of the work for another thread.
    /// It waits for nothing.
    pub fn prepare(self, shown: &Shown, folder: &Path) -> Result<Work> {
        let moment = self.moment;
        if self.size == ScreenshotSize::Large {
            return draw_large(shown, moment, folder);
        }
        let gpu = shown.gpu.clone();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let readback = ReadbackPool::new(1).copy(&gpu, &mut encoder, &shown.picture);
        let submission = gpu.submit([encoder.finish()]);
        let names = Names::new(folder, &moment.shader, moment.frame.time, "", "png");
        Ok(Box::new(move || {
            gpu.wait(submission)?;
            let (picture, mut output) = (readback?.into_picture()?, names.create()?);
            output.write(|file| write_png(&picture, Some(&moment), file))?;
            output.keep_as_new(names.all())
        }))
    }
}

fn draw_large(Shown { scene, viewing, .. }: &Shown, moment: FrameSnapshot, folder: &Path) -> Result<Work> {
    moment.check_past()?;
    let size = moment.size.map(|side| side * LARGE_SCALE);
    // Samples would make its buffers larger yet.
    let samples = if scene.plan().has_buffers() { 1 } else { LARGE_SAMPLES };
    let (moment, exposure) = (
        moment.resized(size),
        Exposure {
            samples,
            ..Exposure::default()
        },
    );
    let (scene, viewing) = (scene.clone(), *viewing);
    let names = Names::new(folder, &moment.shader, moment.frame.time, "-large", "png");
    Ok(Box::new(move || {
        let (mut camera, mut output) = (OfflineRenderer::new(scene, size, exposure)?, names.create()?);
        camera.viewing = viewing;
        let still = TiledImage {
            snapshot: &moment,
            play: &|number| moment.preroll(number),
            encoding: Encoding::default(),
            max_tile_side: None,
        };
        still.write(&mut camera, &mut output, &|_| ())?;
        output.keep_as_new(names.all())
    }))
}
