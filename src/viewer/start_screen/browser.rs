//! The open start screen: its page, its search, its selection and its scroll position.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use egui::scroll_area::ScrollBarVisibility;
use egui::{CentralPanel, Context, Id, Rangef, Rect, RichText, ScrollArea, Ui};

use super::bars::{self, Status};
use super::catalog::{Catalog, Page, Section};
use super::entry::{Action, Entry};
use super::file_dialog::DialogKind;
use super::folder_listing::FolderListing;
use super::grid::Grid;
use super::keys::{self, Navigation};
use super::thumbnails::Thumbnails;
use super::tile;
use crate::diagnostic::printable;
use crate::viewer::theme::SECONDARY_TEXT;

/// What the user has asked for on the start screen.
pub enum Choice {
    Entry(Action),
    Dialog(DialogKind),
    Close,
}

pub struct Browser {
    pub thumbnails: Thumbnails,
    catalog: Catalog,
    page: Page,
    search: String,
    /// The sections of the page, with the entries that match the search.
    sections: Arc<[Section]>,
    /// The index of the selected tile, in reading order.
    selected: usize,
    /// The keys that have not taken effect yet. They wait while the page is being read, so that a fast typist opens the
    /// same shader as a slow one.
    pending_keys: VecDeque<Navigation>,
    /// The width of the screen in the last frame, or 0 before the first.
    width: f32,
    /// The part of the scrolled content that was visible in the last frame.
    viewport: Rect,
    /// The scroll offset that the next frame jumps to.
    scroll_target: Option<f32>,
    /// The tiles that were visible when thumbnails were last requested for these sections.
    requested_tiles: Option<Range<usize>>,
    error: Option<String>,
    borrowed_focus: Option<BorrowedFocus>,
}

/// The keyboard focus that the search field has taken in a window. Dropping this gives it back.
struct BorrowedFocus {
    context: Context,
    previous_owner: Option<Id>,
}

impl Drop for BorrowedFocus {
    fn drop(&mut self) {
        self.context.memory_mut(|memory| match self.previous_owner {
            Some(owner) => memory.request_focus(owner),
            None => memory.surrender_focus(bars::search_id()),
        });
    }
}

impl Browser {
    pub fn new(page: Page, thumbnails: Thumbnails) -> Self {
        let catalog = Catalog::new();
        Self {
            thumbnails,
            sections: catalog.sections(page, "").into(),
            catalog,
            page,
            search: String::new(),
            selected: 0,
            pending_keys: VecDeque::new(),
            width: 0.0,
            viewport: Rect::ZERO,
            scroll_target: Some(0.0),
            requested_tiles: None,
            error: None,
            borrowed_focus: None,
        }
    }

    /// Goes to `page`, with an empty search.
    pub fn start_over(&mut self, page: Page) {
        self.page = page;
        self.search.clear();
        self.pending_keys.clear();
        self.update_sections();
    }

    pub fn set_recent_files(&mut self, entries: Vec<Arc<Entry>>) {
        self.change_catalog(|catalog| catalog.recent_files = Some(entries));
    }

    /// Goes to the Folder page, which stays empty until [`Self::set_folder`] is called.
    pub fn wait_for_folder(&mut self) {
        self.catalog.folder = None;
        self.page = Page::Folder;
        self.search.clear();
        self.update_sections();
    }

    pub fn set_folder(&mut self, listing: FolderListing) {
        self.change_catalog(|catalog| catalog.folder = Some(listing));
    }

    /// Returns the folder that is listed, if it exists.
    pub fn existing_folder(&self) -> Option<&Path> {
        let folder = self.catalog.folder.as_ref()?;
        folder.exists.then_some(&folder.path)
    }

    /// Shows `message` in the bottom bar, until the user goes on to something else.
    pub fn set_error(&mut self, message: &str) {
        self.error = Some(printable(message));
    }

    fn change_catalog(&mut self, change: impl FnOnce(&mut Catalog)) {
        let was_complete = self.catalog.is_complete(self.page);
        change(&mut self.catalog);
        // A page that was complete does not show what has arrived, and keeps its selection.
        if was_complete {
            return;
        }
        self.update_sections();
        // The next frame may have to wait for the screen, and the thumbnails can be loaded meanwhile.
        if self.width > 0.0 {
            let sections = Arc::clone(&self.sections);
            let grid = Grid::new(&sections, self.width);
            self.request_thumbnails(&grid, grid.cells_within(Rangef::new(0.0, self.viewport.height())));
        }
    }

    /// Applies a change of the page, the search or the catalog, and selects the first tile.
    fn update_sections(&mut self) {
        self.sections = self.catalog.sections(self.page, &self.search).into();
        self.selected = 0;
        self.scroll_target = Some(0.0);
        self.requested_tiles = None;
        self.error = None;
    }

    /// Draws the screen over all of `ui`, and returns what the user has chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Choice> {
        self.borrow_focus(ui.ctx());
        self.pending_keys.extend(keys::take_navigation(ui.ctx()));

        let old_page = self.page;
        let old_search = self.search.clone();
        let clicked_button = bars::show_top_bar(ui, &mut self.search, &mut self.page);
        if self.page != old_page {
            self.pending_keys.clear();
        }
        if self.page != old_page || self.search != old_search {
            self.update_sections();
        }
        self.width = ui.available_width();
        let chosen_by_key = self.apply_pending_keys();
        if self.page != old_page {
            // The tabs have been drawn already.
            ui.ctx().request_repaint();
        }

        let sections = Arc::clone(&self.sections);
        let grid = Grid::new(&sections, self.width);
        bars::show_bottom_bar(ui, self.status(&grid));
        // The tiles stand on the window's black. On a software driver, a background would double the cost of a frame.
        let clicked_tile = CentralPanel::no_frame().show(ui, |ui| self.show_grid(ui, &grid)).inner;
        clicked_button.or(chosen_by_key).or(clicked_tile)
    }

    fn borrow_focus(&mut self, context: &Context) {
        if self.borrowed_focus.as_ref().is_some_and(|old| old.context == *context) {
            return;
        }
        // A window gets a new context when its presenter is restarted.
        self.thumbnails.forget_textures();
        self.borrowed_focus = Some(BorrowedFocus {
            context: context.clone(),
            previous_owner: context.memory(|memory| memory.focused()),
        });
    }

    /// Applies the pending keys in order, up to one that chooses something or has to wait for the page.
    fn apply_pending_keys(&mut self) -> Option<Choice> {
        while let Some(&key) = self.pending_keys.front() {
            if key.needs_tiles() && !self.catalog.is_complete(self.page) {
                // A disk that does not answer must not trap the user on this page.
                let way_out = self.pending_keys.iter().position(|key| !key.needs_tiles())?;
                self.pending_keys.drain(..way_out);
                continue;
            }
            self.pending_keys.pop_front();
            if let Some(choice) = self.apply_key(key) {
                return Some(choice);
            }
        }
        None
    }

    fn apply_key(&mut self, key: Navigation) -> Option<Choice> {
        let sections = Arc::clone(&self.sections);
        let grid = Grid::new(&sections, self.width);
        let selected = grid.cells.get(self.selected);
        self.selected = match key {
            Navigation::Tiles(count) => {
                let last = grid.cells.len().checked_sub(1)?;
                self.selected.saturating_add_signed(count).min(last)
            }
            Navigation::Rows(count) => grid.rows_below(self.selected, count),
            Navigation::Screens(count) => {
                let rows_per_screen = (self.viewport.height() / selected?.area.height()) as isize;
                grid.rows_below(self.selected, count * rows_per_screen.max(1))
            }
            Navigation::Pages(count) => {
                self.page = self.page.stepped(count);
                self.update_sections();
                return None;
            }
            Navigation::Choose => return Some(Choice::Entry(selected?.entry.action.clone())),
            Navigation::Dialog(kind) => return Some(Choice::Dialog(kind)),
            Navigation::Close => return Some(Choice::Close),
        };
        let offset = self.scroll_target.unwrap_or(self.viewport.top());
        self.scroll_target = Some(grid.offset_showing(self.selected, offset, self.viewport.height()));
        self.error = None;
        None
    }

    fn status<'a>(&'a self, grid: &Grid<'a>) -> Status<'a> {
        if let Some(error) = &self.error {
            return Status::Error(error);
        }
        let Some(cell) = grid.cells.get(self.selected) else {
            return Status::Description(" ");
        };
        let subject = cell.entry.subject.as_ref();
        match subject.and_then(|subject| self.thumbnails.failure(subject)) {
            Some(reason) => Status::NoPreview(reason),
            None => Status::Description(&cell.entry.description),
        }
    }

    /// Draws the visible headings and tiles, and returns the choice of a tile that was clicked.
    fn show_grid(&mut self, ui: &mut Ui, grid: &Grid) -> Option<Choice> {
        if grid.headings.is_empty() {
            let message = RichText::new("Nothing on this page matches the search.").color(SECONDARY_TEXT);
            ui.centered_and_justified(|ui| ui.label(message));
            return None;
        }
        ui.spacing_mut().scroll.fade.strength = 0.0;
        let mut scroll_area = ScrollArea::vertical()
            .id_salt("start screen tiles")
            .auto_shrink(false)
            .scroll_bar_visibility(ScrollBarVisibility::VisibleWhenNeeded);
        if let Some(offset) = self.scroll_target.take() {
            scroll_area = scroll_area.vertical_scroll_offset(offset);
        }
        let shown = scroll_area.show_viewport(ui, |ui, viewport| {
            self.viewport = viewport;
            let origin = ui.max_rect().min;
            ui.set_height(grid.height);
            for heading in &grid.headings {
                tile::show_heading(ui, origin, heading);
            }
            let visible = grid.cells_within(viewport.y_range());
            self.request_thumbnails(grid, visible.clone());

            let mut choice = None;
            for index in visible {
                let cell = &grid.cells[index];
                let subject = cell.entry.subject.as_ref();
                let preview = subject.map(|subject| self.thumbnails.preview(ui.ctx(), subject));
                if tile::show(ui, origin, cell, preview, index == self.selected).clicked() {
                    choice = Some(Choice::Entry(cell.entry.action.clone()));
                }
            }
            choice
        });
        shown.inner
    }

    /// Requests the thumbnails of the `visible` tiles, and then those of the others, nearest first.
    fn request_thumbnails(&mut self, grid: &Grid, visible: Range<usize>) {
        // Until the page is complete, it is not known which tiles will be visible.
        if self.requested_tiles.as_ref() == Some(&visible) || !self.catalog.is_complete(self.page) {
            return;
        }
        let subject_of = |index: usize| grid.cells.get(index)?.entry.subject.as_ref();
        let below_and_above = |distance: usize| [Some(visible.end + distance), visible.start.checked_sub(distance + 1)];
        let others = (0..grid.cells.len()).flat_map(below_and_above).flatten();
        let visible_subjects = visible.clone().filter_map(subject_of).collect();
        self.thumbnails.request(visible_subjects, others.filter_map(subject_of));
        self.requested_tiles = Some(visible);
    }
}
