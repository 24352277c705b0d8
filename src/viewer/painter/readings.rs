//! What the studio reads off the last frame.

use crate::diagnostic::Result;
use crate::plan::measurements::Measurements;
use crate::project::inspection::Inspection;
use crate::render::{Region, Table};
use crate::{Picture, Pixels, Renderer};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The canvas's pixel to magnify.
    pub pixel: Option<[u32; 2]>,
    pub wants_measurements: bool,
    pub wants_thumbnails: bool,
    /// The element that the tables of storage buffers start at, which come with the thumbnails.
    pub first_row: u64,
}

#[derive(Default)]
pub struct Readings {
    /// The pixel that was asked for.
    pub pixel: [u32; 2],
    /// The square around it, top row first. None is off the canvas.
    pub patch: Vec<Option<[f32; 4]>>,
    /// The frame's, in seconds.
    pub time: f64,
    /// What they are of.
    pub inspection: Inspection,
    pub measured: Measurements,
    /// By the names of the scene's subjects.
    pub thumbnails: Vec<(String, Picture)>,
    pub tables: Vec<Table>,
}

impl Readings {
    pub const PATCH_SIDE: u32 = 11;
    const TABLE_ROWS: u64 = 8;

    /// `scale` is the drawn picture's share of the canvas.
    pub(super) fn take(renderer: &mut Renderer, query: &Query, scale: f64) -> Result<Self> {
        let mut readings = Self::default();
        let project = renderer.scene().project.clone();
        let Some(inspected) = &project.inspected else {
            return Ok(readings);
        };
        if let Some(pixel) = query.pixel {
            (readings.pixel, readings.patch) =
                (pixel, patch(renderer, pixel.map(|at| (f64::from(at) * scale) as u32))?);
        }
        readings.inspection = inspected.inspection.clone();
        if query.wants_measurements {
            readings.measured = renderer.executor.measurements()?;
            for origin in &mut readings.measured.origins {
                origin.pixel = origin.pixel.map(|at| (f64::from(at) / scale).ceil() as u32);
                origin.pixels = (f64::from(origin.pixels) / (scale * scale)) as u32;
            }
        }
        if query.wants_thumbnails {
            readings.tables = renderer.executor.tables(query.first_row, Self::TABLE_ROWS)?;
            let pictures = renderer.thumbnails(inspected.subjects.iter().map(|subject| &subject.input))?;
            let named = inspected.subjects.iter().zip(pictures);
            readings.thumbnails = named
                .filter_map(|(subject, picture)| Some((subject.name.clone(), picture?)))
                .collect();
        }
        Ok(readings)
    }
}

fn patch(renderer: &mut Renderer, center: [u32; 2]) -> Result<Vec<Option<[f32; 4]>>> {
    let (reach, canvas) = (Readings::PATCH_SIDE / 2, renderer.size());
    let corner = [0, 1].map(|axis| center[axis].saturating_sub(reach).min(canvas[axis] - 1));
    let size = [0, 1].map(|axis| Readings::PATCH_SIDE.min(canvas[axis] - corner[axis]));
    let Pixels::Floats(values) = renderer.numbers(Region { corner, size })?.pixels else {
        return Ok(Vec::new());
    };
    let value = |step: [u32; 2]| {
        let inside = |axis: usize| {
            (center[axis] + step[axis])
                .checked_sub(reach + corner[axis])
                .filter(|&at| at < size[axis])
        };
        Some(values.as_chunks().0[((size[1] - 1 - inside(1)?) * size[0] + inside(0)?) as usize])
    };
    Ok((0..Readings::PATCH_SIDE)
        .rev()
        .flat_map(|y| (0..Readings::PATCH_SIDE).map(move |x| [x, y]))
        .map(value)
        .collect())
}
