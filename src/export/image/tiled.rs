//! Renders one image of any size.
//!
//! The image is rendered in tiles that fit the GPU. Each row of tiles is joined into a band, which a second thread
//! encodes while the next row is rendered.

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use super::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::export::offline_renderer::{FrameSource, OfflineRenderer, Report};
use crate::export::output::Output;
use crate::project::{Input, Project, Role};
use crate::render::{Picture, Pixels, ReadbackPool, Region};

/// The most pixels in one band. With floats and anti-aliasing, all the copies of such a band take about 600 MB.
const MAX_BAND_PIXELS: u32 = 1 << 22;
/// An image with more pixels than this gets quick compression, because the default would take minutes.
const QUICK_COMPRESSION_PIXELS: u64 = 1 << 27;

/// One image to render. Its size is that of the renderer that is passed to [`TiledImage::write`].
pub struct TiledImage<'a> {
    /// The frame to render. A PNG also stores it as metadata.
    pub snapshot: &'a FrameSnapshot,
    /// Returns the inputs of each frame up to the snapshot's. A scene that keeps state runs all of those frames.
    pub play: FrameSource<'a>,
    pub encoding: Encoding,
    /// The most pixels along a tile's side. With `None`, tiles are as large as the GPU and memory allow.
    pub max_tile_side: Option<u32>,
}

impl TiledImage<'_> {
    /// Renders the image and encodes it into `output`, which the caller then renames.
    pub fn write(&self, renderer: &mut OfflineRenderer, output: &mut Output, report: Report) -> Result<()> {
        let size = renderer.size();
        let tile_size = tile_size(renderer, self.max_tile_side)?;
        let mut encoding = self.encoding.clone();
        if u64::from(size[0]) * u64::from(size[1]) > QUICK_COMPRESSION_PIXELS {
            encoding.quick = true;
        }

        thread::scope(|scope| {
            // The channel has no capacity, so at most one row of tiles is rendered ahead of the encoder.
            let (sender, tile_rows) = mpsc::sync_channel(0);
            let bands = tile_rows.into_iter().map(join_tiles);
            let encoder = scope.spawn(|| output.write(|file| encoding.write(size, Some(self.snapshot), bands, file)));
            self.render_tile_rows(renderer, tile_size, sender, report)?;
            encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Renders the rows of tiles from top to bottom, and sends each row to the encoder's thread.
    fn render_tile_rows(
        &self,
        renderer: &mut OfflineRenderer,
        [tile_width, tile_height]: [u32; 2],
        sender: SyncSender<Vec<Picture>>,
        report: Report,
    ) -> Result<()> {
        let [width, height] = renderer.size();
        let tile_count = f64::from(width.div_ceil(tile_width)) * f64::from(height.div_ceil(tile_height));
        let mut tiles_done = 0.0;
        let pool = ReadbackPool::new(1);

        // A region's origin is the bottom left, so the top row has the highest y.
        for y in (0..height).step_by(tile_height as usize).rev() {
            let mut tiles = Vec::new();
            for x in (0..width).step_by(tile_width as usize) {
                let region = Region {
                    corner: [x, y],
                    size: [tile_width.min(width - x), tile_height.min(height - y)],
                };
                let report_tile = |share| report((tiles_done + share) / tile_count);
                let readback =
                    renderer.render_region(self.play, self.snapshot.frame.number, region, &pool, &report_tile)?;
                tiles.push(readback.into_picture()?);
                tiles_done += 1.0;
            }
            if sender.send(tiles).is_err() {
                // The encoder has failed, and its thread returns the error.
                break;
            }
        }
        Ok(())
    }
}

/// Chooses the size of the tiles. A scene with a canvas-sized buffer has to be rendered as a single tile, and this
/// function fails if that is not possible.
fn tile_size(renderer: &OfflineRenderer, max_tile_side: Option<u32>) -> Result<[u32; 2]> {
    let scene = renderer.scene();
    let size = renderer.size();
    let [width, height] = size;
    let requested_side = max_tile_side.unwrap_or(u32::MAX);

    let Some(buffer) = canvas_sized_buffer(scene.project()) else {
        let tile_width = requested_side.min(scene.gpu().device.limits().max_texture_dimension_2d);
        let tile_height = tile_width.min(MAX_BAND_PIXELS / width);
        // With even sides, derivatives come from the same 2x2 quads as in an image that is not tiled.
        let round_down_to_even = |side: u32| side.max(2) & !1;
        return Ok([round_down_to_even(tile_width), round_down_to_even(tile_height)]);
    };

    let largest = scene.largest_canvas(size);
    let hint = if largest != size {
        format!("the largest size of this shape is {}x{}", largest[0], largest[1])
    } else if requested_side < width.max(height) {
        "leave out --tile".to_owned()
    } else {
        return Ok(size);
    };
    let message = format!("cannot draw {width}x{height} in tiles: \"{buffer}\" has to hold the whole picture");
    Err(Diagnostic::error(message).hint(hint).into())
}

/// Returns the name of a buffer that has to cover the whole canvas, if the project has one: a buffer pass, a buffer
/// that a channel reads, or a storage buffer.
fn canvas_sized_buffer(project: &Project) -> Option<&str> {
    if let Some(pass) = project.passes.iter().find(|pass| pass.role == Role::Buffer) {
        return Some(&pass.name);
    }
    for channel in project.channels() {
        if let Input::Buffer(target) = &channel.input {
            return Some(target);
        }
    }
    let storage = project.passes.iter().flat_map(|pass| &pass.storages).next()?;
    Some(&storage.name)
}

/// Joins `tiles` from left to right. They all have the same height and the same kind of pixels.
fn join_tiles(mut tiles: Vec<Picture>) -> Picture {
    if tiles.len() == 1 {
        return tiles.remove(0);
    }
    let width = tiles.iter().map(|tile| tile.size[0]).sum();
    let height = tiles[0].size[1];
    let mut byte_tiles = Vec::new();
    let mut float_tiles = Vec::new();
    for tile in tiles {
        match tile.pixels {
            Pixels::Bytes(values) => byte_tiles.push(values),
            Pixels::Floats(values) => float_tiles.push(values),
        }
    }
    let pixels = if float_tiles.is_empty() {
        Pixels::Bytes(interleave_rows(&byte_tiles, height as usize))
    } else {
        Pixels::Floats(interleave_rows(&float_tiles, height as usize))
    };
    Picture {
        size: [width, height],
        pixels,
    }
}

/// Returns the first row of every tile, then the second row of every tile, and so on.
fn interleave_rows<T: Copy>(tiles: &[Vec<T>], row_count: usize) -> Vec<T> {
    let mut joined = Vec::with_capacity(tiles.iter().map(Vec::len).sum());
    for row in 0..row_count {
        for tile in tiles {
            let row_length = tile.len() / row_count;
            joined.extend_from_slice(&tile[row * row_length..(row + 1) * row_length]);
        }
    }
    joined
}
