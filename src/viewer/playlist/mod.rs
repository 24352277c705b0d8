//! Several shaders in turn: which they are, which comes next, and how the picture changes from one to another.
//!
//! [`Playlist`] is the list and its position. `prefetcher` builds the next shader ahead of time, and `transition` holds
//! the outgoing shader while it blends into the next. Without a list from the user, the gallery is the playlist.

mod blender;
mod entries;
mod event;
mod prefetcher;
mod transition;

use std::path::{Path, PathBuf};
use std::time::Instant;

pub use self::blender::{Blender, BlenderEvent, load_built_in_transition, load_transition};
pub use self::entries::{SHADER_EXTENSIONS, shaders_in};
pub use self::event::{PlaylistEvent, Prefetched};
pub use self::prefetcher::{Candidate, Prefetcher, Search};
pub use self::transition::Transition;
use super::command::Direction;
use crate::formats::gallery_name;

pub struct Entry {
    pub path: PathBuf,
    /// What a scene of the gallery shows. It is empty for a file.
    pub description: String,
}

/// A list of shaders, in which the first follows the last.
pub struct Playlist {
    entries: Vec<Entry>,
    current: usize,
    search: Search,
    /// When the user or the clock asked for the next shader, if that has not come yet.
    step_requested_at: Option<Instant>,
    /// Whether this is the gallery. Its shaders open at once, broken or not, and never by the clock.
    is_gallery: bool,
}

impl Playlist {
    /// Returns the playlist of the files that the user has given, at its first.
    pub fn of_files(paths: &[PathBuf]) -> Self {
        Self::new(paths.iter().map(|path| Entry::of_file(path)).collect(), false)
    }

    /// Returns the gallery, at `shader`. If that is the user's own file, it is one of the entries, so that a stray key
    /// does not lose it.
    pub fn gallery(shader: &Path) -> Self {
        let mut entries = Vec::new();
        if gallery_name(shader).is_none() {
            entries.push(Entry::of_file(shader));
        }
        entries.extend(crate::gallery().into_iter().map(|scene| Entry {
            path: format!("gallery:{}", scene.name).into(),
            description: scene.description,
        }));
        let is_shader = |entry: &Entry| entry.path == shader || entry.path == shader.with_extension("");
        let current = entries.iter().position(is_shader).unwrap_or(0);
        let mut gallery = Self::new(entries, true);
        gallery.arrive(current);
        gallery
    }

    fn new(entries: Vec<Entry>, is_gallery: bool) -> Self {
        let search = Search {
            start: 1 % entries.len(),
            direction: Direction::Forwards,
        };
        Self {
            entries,
            current: 0,
            search,
            step_requested_at: None,
            is_gallery,
        }
    }

    pub fn is_gallery(&self) -> bool {
        self.is_gallery
    }

    /// Returns whether the user has given several shaders.
    pub fn has_several_files(&self) -> bool {
        !self.is_gallery && self.entries.len() > 1
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn current(&self) -> usize {
        self.current
    }

    pub fn search(&self) -> Search {
        self.search
    }

    pub fn step_requested_at(&self) -> Option<Instant> {
        self.step_requested_at
    }

    /// Asks for the next or the previous shader. Steps that come faster than shaders compile add up.
    pub fn step(&mut self, direction: Direction, now: Instant) {
        let from = match self.step_requested_at {
            Some(_) => self.search.start,
            None => self.current,
        };
        self.search = Search {
            start: self.neighbour(from, direction),
            direction,
        };
        self.step_requested_at = Some(now);
        if self.search.start == self.current {
            self.arrive(self.current);
        }
    }

    /// Makes an entry the current one, which ends the step that was asked for.
    pub fn arrive(&mut self, index: usize) {
        self.current = index;
        self.search = Search {
            start: self.neighbour(index, Direction::Forwards),
            direction: Direction::Forwards,
        };
        self.step_requested_at = None;
    }

    /// Returns the indices of all other entries, in the order in which to try them.
    pub fn candidates(&self) -> impl Iterator<Item = usize> {
        let Search { start, direction } = self.search;
        let round = std::iter::successors(Some(start), move |&index| Some(self.neighbour(index, direction)));
        round.take(self.entries.len()).filter(|&index| index != self.current)
    }

    fn neighbour(&self, index: usize, direction: Direction) -> usize {
        let count = self.entries.len();
        match direction {
            Direction::Forwards => (index + 1) % count,
            Direction::Backwards => (index + count - 1) % count,
        }
    }
}

impl Entry {
    fn of_file(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            description: String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::*;
    use super::*;

    /// Returns the candidates after these steps, and whether a step is still wanted.
    fn after(steps: &[Direction]) -> (Vec<usize>, bool) {
        let mut playlist = Playlist::of_files(&["a", "b", "c", "d"].map(PathBuf::from));
        for &direction in steps {
            playlist.step(direction, Instant::now());
        }
        (playlist.candidates().collect(), playlist.step_requested_at.is_some())
    }

    #[test]
    fn steps_add_up_and_the_search_goes_on_in_the_direction_of_the_last() {
        assert_eq!(after(&[]), (vec![1, 2, 3], false));
        assert_eq!(after(&[Forwards, Forwards]), (vec![2, 3, 1], true));
        assert_eq!(after(&[Backwards]), (vec![3, 2, 1], true));
        assert_eq!(after(&[Backwards, Forwards]), (vec![1, 2, 3], false));
    }
}
