//! Several shaders in turn: which they are, and which comes next.

mod ahead;
mod entries;

use std::path::PathBuf;
use std::time::Instant;

pub use self::ahead::{Candidate, Prefetcher, Prepared};
pub use self::entries::shaders_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// Where to start looking for the next shader that works, and which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    start: usize,
    direction: Direction,
}

/// It has at least two entries, and goes round.
pub struct Playlist {
    pub entries: Vec<PathBuf>,
    pub current: usize,
    pub search: Search,
    /// When the next one was asked for, if it was. It comes in as soon as it is ready.
    pub wanted_since: Option<Instant>,
}

impl Playlist {
    pub fn of(entries: &[PathBuf]) -> Option<Self> {
        let search = Search {
            start: 1,
            direction: Direction::Forwards,
        };
        (entries.len() > 1).then(|| Self {
            entries: entries.to_vec(),
            current: 0,
            search,
            wanted_since: None,
        })
    }

    fn beside(&self, index: usize, direction: Direction) -> usize {
        let count = self.entries.len();
        (index + if direction == Direction::Forwards { 1 } else { count - 1 }) % count
    }

    /// Steps that come faster than shaders compile add up.
    pub fn step(&mut self, direction: Direction, now: Instant) {
        let from = if self.wanted_since.is_some() {
            self.search.start
        } else {
            self.current
        };
        self.search = Search {
            start: self.beside(from, direction),
            direction,
        };
        self.wanted_since = Some(now);
        if self.search.start == self.current {
            self.arrive(self.current);
        }
    }

    pub fn arrive(&mut self, index: usize) {
        self.current = index;
        self.search = Search {
            start: self.beside(index, Direction::Forwards),
            direction: Direction::Forwards,
        };
        self.wanted_since = None;
    }

    /// All other entries, in the order in which to try them.
    pub fn candidates(&self) -> impl Iterator<Item = usize> {
        let Search { start, direction } = self.search;
        let round = std::iter::successors(Some(start), move |&index| Some(self.beside(index, direction)));
        round.take(self.entries.len()).filter(|&index| index != self.current)
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::*;
    use super::*;

    fn after(steps: &[Direction]) -> (Vec<usize>, bool) {
        let mut playlist = Playlist::of(&["a", "b", "c", "d"].map(PathBuf::from)).unwrap();
        steps
            .iter()
            .for_each(|&direction| playlist.step(direction, Instant::now()));
        (playlist.candidates().collect(), playlist.wanted_since.is_some())
    }

    #[test]
    fn steps_add_up_and_the_search_goes_on_the_way_of_the_last() {
        assert_eq!(after(&[]), (vec![1, 2, 3], false));
        assert_eq!(after(&[Forwards, Forwards]), (vec![2, 3, 1], true));
        assert_eq!(after(&[Backwards]), (vec![3, 2, 1], true));
        assert_eq!(after(&[Backwards, Forwards]), (vec![1, 2, 3], false));
    }
}
