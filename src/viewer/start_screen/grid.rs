//! Places the headings and the tiles of a page, and finds a tile's neighbours. Positions are points from the top left
//! corner of the scrolled content.

use std::ops::Range;

use egui::{Rangef, Rect, pos2, vec2};

use super::catalog::{Section, SectionKind};
use super::entry::Entry;
use super::tile;

/// The space to the left of the tiles, and below the last row.
pub const MARGIN: f32 = 12.0;
const GAP: f32 = 4.0;
const HEADING_HEIGHT: f32 = 32.0;
const PLACEHOLDER_HEIGHT: f32 = 22.0;
/// The least width of a tile, in a small and in a large window.
const MIN_TILE_WIDTHS: Rangef = Rangef { min: 140.0, max: 220.0 };
/// The number of columns in a window whose size is between those two.
const PREFERRED_COLUMNS: f32 = 6.5;

pub struct Grid<'a> {
    pub headings: Vec<Heading<'a>>,
    /// The tiles in reading order.
    pub cells: Vec<Cell<'a>>,
    pub height: f32,
}

pub struct Heading<'a> {
    pub section: &'a Section,
    pub area: Rect,
    /// The area of the section's placeholder, if it has no entries.
    pub placeholder_area: Option<Rect>,
}

pub struct Cell<'a> {
    pub kind: SectionKind,
    pub entry: &'a Entry,
    pub area: Rect,
    /// The number of the tile's row, counted through all sections.
    row: usize,
    column: usize,
}

impl<'a> Grid<'a> {
    /// Lays out `sections` in content that is `width` points wide.
    pub fn new(sections: &'a [Section], width: f32) -> Self {
        let inner_width = (width - 2.0 * MARGIN).max(1.0);
        let min_tile_width = MIN_TILE_WIDTHS.clamp(inner_width / PREFERRED_COLUMNS);
        let columns = (((inner_width + GAP) / (min_tile_width + GAP)) as usize).max(1);
        let tile_width = ((inner_width + GAP) / columns as f32 - GAP).floor();

        let mut grid = Self {
            headings: Vec::new(),
            cells: Vec::new(),
            height: 0.0,
        };
        let mut row = 0;
        for section in sections {
            let area = grid.add_line(inner_width, HEADING_HEIGHT);
            let is_empty = section.entries.is_empty();
            let placeholder_area = is_empty.then(|| grid.add_line(inner_width, PLACEHOLDER_HEIGHT));
            grid.headings.push(Heading {
                section,
                area,
                placeholder_area,
            });

            let size = vec2(tile_width, tile::height(section.kind, tile_width));
            for entries in section.entries.chunks(columns) {
                let line = grid.add_line(inner_width, size.y + GAP);
                for (column, entry) in entries.iter().enumerate() {
                    let corner = line.min + vec2(column as f32 * (tile_width + GAP), 0.0);
                    grid.cells.push(Cell {
                        kind: section.kind,
                        entry,
                        area: Rect::from_min_size(corner, size),
                        row,
                        column,
                    });
                }
                row += 1;
            }
        }
        grid.height += MARGIN;
        grid
    }

    /// Adds a strip to the bottom of the content, and returns its area.
    fn add_line(&mut self, width: f32, height: f32) -> Rect {
        let area = Rect::from_min_size(pos2(MARGIN, self.height), vec2(width, height));
        self.height += height;
        area
    }

    /// Returns the indices of the cells that are at least partly within the vertical range `visible`.
    pub fn cells_within(&self, visible: Rangef) -> Range<usize> {
        let start = self.cells.partition_point(|cell| cell.area.bottom() <= visible.min);
        let end = self.cells.partition_point(|cell| cell.area.top() < visible.max);
        start..end.max(start)
    }

    /// Returns the index of the cell that is `rows` rows below cell `index`, in the nearest column. It stops at the
    /// first and the last row.
    pub fn rows_below(&self, index: usize, rows: isize) -> usize {
        let (Some(from), Some(last)) = (self.cells.get(index), self.cells.last()) else {
            return 0;
        };
        let row = from.row.saturating_add_signed(rows).min(last.row);
        let is_up_to_target = |cell: &Cell| (cell.row, cell.column) <= (row, from.column);
        self.cells.partition_point(is_up_to_target) - 1
    }

    /// Returns the scroll offset nearest to `offset` at which cell `index` is in a view of this height. The heading
    /// above a section's first row is brought into view too.
    pub fn offset_showing(&self, index: usize, offset: f32, view_height: f32) -> f32 {
        let Some(cell) = self.cells.get(index) else {
            return offset;
        };
        let top = if cell.row == 0 {
            0.0
        } else {
            cell.area.top() - HEADING_HEIGHT
        };
        let least_offset = cell.area.bottom() + MARGIN - view_height;
        offset.min(top).max(least_offset).clamp(0.0, cell.area.top())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn sections(sizes: &[usize]) -> Vec<Section> {
        let section = |&size: &usize| Section {
            kind: SectionKind::Folder,
            caption: String::new(),
            entries: vec![Entry::recent_file(Path::new("/a.glsl")); size],
            placeholder: String::new(),
        };
        sizes.iter().map(section).collect()
    }

    #[test]
    fn up_and_down_cross_sections_and_keep_the_nearest_column() {
        // The rows are 0 1 2 3, then 4 5, then 6 7 8.
        let sections = sections(&[6, 0, 3]);
        let grid = Grid::new(&sections, 640.0);
        for (from, rows, to) in [
            (1, 1, 5),
            (3, 1, 5),
            (5, 1, 7),
            (8, -1, 5),
            (2, 9, 8),
            (2, -1, 2),
            (7, -9, 1),
        ] {
            assert_eq!(grid.rows_below(from, rows), to, "{rows} rows from {from}");
        }
        assert_eq!(Grid::new(&[], 640.0).rows_below(0, 1), 0);
    }

    #[test]
    fn tiles_stay_inside_the_width_and_never_overlap() {
        let sections = sections(&[9, 9]);
        for width in [100.0, 320.0, 640.0, 1280.0, 3840.0] {
            let grid = Grid::new(&sections, width);
            for (index, cell) in grid.cells.iter().enumerate() {
                assert!(cell.area.right() <= width - MARGIN);
                assert!(
                    grid.cells[..index]
                        .iter()
                        .all(|other| !other.area.intersects(cell.area))
                );
            }
        }
    }

    #[test]
    fn scrolling_to_a_tile_shows_all_of_it_and_moves_no_further_than_needed() {
        let sections = sections(&[100]);
        let grid = Grid::new(&sections, 640.0);
        for index in [0, 50, 99] {
            for start in [0.0, 1e4] {
                let offset = grid.offset_showing(index, start, 250.0);
                let area = grid.cells[index].area;
                assert!(offset <= area.top() && area.bottom() <= offset + 250.0);
                assert!(grid.cells_within(Rangef::new(offset, offset + 250.0)).contains(&index));
                assert_eq!(grid.offset_showing(index, offset, 250.0), offset);
            }
        }
    }
}
