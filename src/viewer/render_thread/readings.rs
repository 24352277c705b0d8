//! What the studio reads off the last frame.

use super::DrawnFrame;
use crate::diagnostic::Result;
use crate::plan::measurements::Measurements;
use crate::project::inspection::Inspection;
use crate::render::{Region, StorageTable};
use crate::{Picture, Pixels, Renderer};

/// What a tool of the studio wants to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The pixel of the canvas to magnify.
    pub pixel: Option<[u32; 2]>,
    pub wants_measurements: bool,
    /// Whether to draw a thumbnail of each pass and channel, and to read a table of each storage buffer.
    pub wants_thumbnails: bool,
    /// The element that the tables start at.
    pub first_row: u64,
}

/// The answer to a [`Query`].
#[derive(Default)]
pub struct Readings {
    /// The pixel that was asked for.
    pub pixel: [u32; 2],
    /// The square of pixels around it, top row first. One that is off the canvas is None.
    pub patch: Vec<Option<[f32; 4]>>,
    /// The time of the frame that was read, in seconds.
    pub time: f64,
    /// The inspection that the frame was drawn with.
    pub inspection: Inspection,
    pub measured: Measurements,
    /// A thumbnail for each pass and channel, with its name.
    pub thumbnails: Vec<(String, Picture)>,
    pub tables: Vec<StorageTable>,
}

impl Readings {
    pub const PATCH_SIDE: u32 = 11;
    const TABLE_ROWS: u64 = 8;

    /// Reads `drawn`, which must be exact and the renderer's last frame.
    pub(super) fn take(renderer: &mut Renderer, query: &Query, drawn: &DrawnFrame) -> Result<Self> {
        let mut readings = Self {
            time: drawn.frame.time,
            ..Self::default()
        };
        let Some(inspected) = &drawn.scene.project.inspected else {
            return Ok(readings);
        };
        readings.inspection = inspected.inspection.clone();
        if let Some(pixel) = query.pixel {
            readings.pixel = pixel;
            readings.patch = read_patch(renderer, pixel)?;
        }
        if query.wants_measurements {
            readings.measured = renderer.measurements()?;
        }
        if query.wants_thumbnails {
            readings.tables = renderer.storage_tables(query.first_row, Self::TABLE_ROWS)?;
            let pictures = renderer.thumbnails(inspected.subjects.iter().map(|subject| &subject.input))?;
            for (subject, picture) in inspected.subjects.iter().zip(pictures) {
                if let Some(picture) = picture {
                    readings.thumbnails.push((subject.name.clone(), picture));
                }
            }
        }
        Ok(readings)
    }
}

/// Reads the square of pixels around `center`, top row first.
fn read_patch(renderer: &mut Renderer, center: [u32; 2]) -> Result<Vec<Option<[f32; 4]>>> {
    let radius = Readings::PATCH_SIDE / 2;
    let canvas = renderer.size();
    let corner = [0, 1].map(|axis| center[axis].saturating_sub(radius).min(canvas[axis] - 1));
    let size = [0, 1].map(|axis| Readings::PATCH_SIDE.min(canvas[axis] - corner[axis]));
    let Pixels::Floats(values) = renderer.numbers(Region { corner, size })?.pixels else {
        return Ok(Vec::new());
    };
    let region_pixels = values.as_chunks::<4>().0;
    // Maps a coordinate of the patch to one of the region that was read.
    let in_region = |axis: usize, in_patch: u32| {
        let position = (center[axis] + in_patch).checked_sub(radius + corner[axis])?;
        (position < size[axis]).then_some(position)
    };
    let mut patch = Vec::new();
    for patch_y in (0..Readings::PATCH_SIDE).rev() {
        for patch_x in 0..Readings::PATCH_SIDE {
            let position = in_region(0, patch_x).zip(in_region(1, patch_y));
            patch.push(position.map(|(x, y)| region_pixels[((size[1] - 1 - y) * size[0] + x) as usize]));
        }
    }
    Ok(patch)
}
