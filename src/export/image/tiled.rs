//! One picture of any size. It is drawn in tiles, and each band of them is encoded while the next is drawn.

use std::sync::mpsc;

use super::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::export::offline_renderer::{OfflineRenderer, Play, Report};
use crate::export::output::Output;
use crate::project::{Input, Project, Role};
use crate::render::{Picture, Pixels, ReadbackPool, Region};

/// Pixels in one band. In floats and with samples, all the copies of it take some 600 MB.
const BAND_PIXELS: u32 = 1 << 22;
/// Above this, thorough compression would take minutes.
const QUICK_PIXELS: u64 = 1 << 27;

pub struct TiledImage<'a> {
    /// What the picture shows. Its size is the renderer's.
    pub moment: &'a FrameSnapshot,
    /// The frames up to the moment's, for a scene that keeps state.
    pub play: Play<'a>,
    pub encoding: Encoding,
    /// The most pixels along a tile's side, if fewer are wanted than the GPU can take.
    pub tile: Option<u32>,
}

impl TiledImage<'_> {
    pub fn write(&self, renderer: &mut OfflineRenderer, output: &mut Output, report: Report) -> Result<()> {
        let (size @ [width, height], [tile_width, tile_height]) = (renderer.size(), tile_size(renderer, self.tile)?);
        let quick = self.encoding.quick || u64::from(width) * u64::from(height) > QUICK_PIXELS;
        let encoding = Encoding {
            quick,
            ..self.encoding.clone()
        };
        let total = f64::from(width.div_ceil(tile_width)) * f64::from(height.div_ceil(tile_height));
        let (pool, mut done) = (ReadbackPool::new(1), 0.0);
        let mut draw_tile = |x: u32, y: u32| {
            let region = Region {
                corner: [x, y],
                size: [tile_width.min(width - x), tile_height.min(height - y)],
            };
            let report = |share| report((done + share) / total);
            let tile = renderer.shoot(self.play, self.moment.frame.number, region, &pool, &report)?;
            done += 1.0;
            tile.into_picture()
        };
        std::thread::scope(|scope| {
            let (queue, bands) = mpsc::sync_channel::<Vec<Picture>>(0);
            let bands = bands.into_iter().map(side_by_side);
            let encoder = scope.spawn(|| output.write(|file| encoding.write(size, Some(self.moment), bands, file)));
            for y in (0..height).step_by(tile_height as usize).rev() {
                let band = (0..width)
                    .step_by(tile_width as usize)
                    .map(|x| draw_tile(x, y))
                    .collect::<Result<_>>()?;
                if queue.send(band).is_err() {
                    break;
                }
            }
            drop(queue);
            encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// Tiles start at even pixels, so that derivatives come from the same pairs as in one large picture.
fn tile_size(renderer: &OfflineRenderer, most: Option<u32>) -> Result<[u32; 2]> {
    let (scene, size @ [width, height]) = (renderer.scene(), renderer.size());
    let Some(buffer) = canvas_buffer(scene.project()) else {
        let most = most
            .unwrap_or(u32::MAX)
            .min(scene.gpu().device.limits().max_texture_dimension_2d);
        return Ok([most, most.min(BAND_PIXELS / width)].map(|side| side.max(2) & !1));
    };
    let hint = match scene.largest_canvas(size) {
        [width, height] if [width, height] != size => format!("the largest size of this shape is {width}x{height}"),
        _ if most.is_some_and(|most| most < width.max(height)) => "leave out --tile".into(),
        _ => return Ok(size),
    };
    let message = format!("cannot draw {width}x{height} in tiles: \"{buffer}\" has to hold the whole picture");
    Err(Diagnostic::error(message).hint(hint).into())
}

fn side_by_side(mut tiles: Vec<Picture>) -> Picture {
    fn join<T: Clone>(tiles: &[&[T]], rows: usize) -> Vec<T> {
        let row = |y| {
            tiles
                .iter()
                .map(move |tile| &tile[tile.len() / rows * y..][..tile.len() / rows])
        };
        (0..rows).flat_map(row).collect::<Vec<_>>().concat()
    }
    if tiles.len() == 1 {
        return tiles.remove(0);
    }
    let size = [tiles.iter().map(|tile| tile.size[0]).sum(), tiles[0].size[1]];
    let (mut bytes, mut floats) = (Vec::new(), Vec::new());
    for tile in &tiles {
        match &tile.pixels {
            Pixels::Bytes(values) => bytes.push(values.as_slice()),
            Pixels::Floats(values) => floats.push(values.as_slice()),
        }
    }
    let rows = size[1] as usize;
    let pixels = if floats.is_empty() {
        Pixels::Bytes(join(&bytes, rows))
    } else {
        Pixels::Floats(join(&floats, rows))
    };
    Picture { size, pixels }
}

/// The name of a buffer that has the canvas's size.
fn canvas_buffer(project: &Project) -> Option<&str> {
    let drawn = project
        .passes
        .iter()
        .find(|pass| pass.role == Role::Buffer)
        .map(|pass| pass.name.as_str());
    let mut read = project
        .channels()
        .filter(|channel| matches!(channel.input, Input::Buffer(_)));
    let stored = project
        .passes
        .iter()
        .flat_map(|pass| &pass.storages)
        .next()
        .map(|storage| storage.name.as_str());
    drawn.or_else(|| read.next()?.input.target()).or(stored)
}
