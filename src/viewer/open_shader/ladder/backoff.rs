//! Keeps the ladder from climbing again and again to a rung that has proved too slow.

use std::time::{Duration, Instant};

/// A climb has failed if the ladder has to descend within this time.
const PROBATION: Duration = Duration::from_secs(15);
/// How long a rung is barred after one failed climb, which may have been bad luck.
const FIRST_DELAY: Duration = Duration::from_secs(10);
/// How long a rung is barred after each further one.
const LATER_DELAY: Duration = Duration::from_secs(300);
/// A bar is lifted early once the load has fallen to this share of what it was before the failed climb.
const RELIEF: f64 = 0.6;

/// Costs here are relative to that of an exact frame, and a load is the estimated cost of an exact frame in seconds.
#[derive(Default)]
pub struct Backoff {
    last_climb: Option<Climb>,
    bar: Option<Bar>,
}

#[derive(Clone, Copy)]
struct Climb {
    at: Instant,
    load: f64,
    /// How long its rung is barred if the climb fails.
    delay: Duration,
}

struct Bar {
    /// The relative cost of the lowest rung that is barred.
    relative_cost: f64,
    load: f64,
    until: Instant,
}

impl Backoff {
    /// Returns whether the ladder may climb to a rung. When a bar ends, its own rung is tried before any higher one.
    pub fn allows_climb(&self, relative_cost: f64, load: f64, now: Instant) -> bool {
        let Some(bar) = &self.bar else { return true };
        let mut open_at = bar.until;
        if relative_cost > bar.relative_cost {
            open_at += PROBATION;
        }
        relative_cost < bar.relative_cost || load < bar.load * RELIEF || now >= open_at
    }

    pub fn note_climb(&mut self, load: f64, now: Instant) {
        let has_failed_lately = self.bar.as_ref().is_some_and(|bar| now < bar.until + LATER_DELAY);
        let delay = if has_failed_lately { LATER_DELAY } else { FIRST_DELAY };
        self.last_climb = Some(Climb { at: now, load, delay });
    }

    /// Notes that the rung with this relative cost is too slow, and bars it if the ladder has only just climbed.
    pub fn note_descent(&mut self, relative_cost: f64, now: Instant) {
        if let Some(climb) = self.last_climb
            && now - climb.at < PROBATION
        {
            self.bar = Some(Bar {
                relative_cost,
                load: climb.load,
                until: now + climb.delay,
            });
        }
    }

    /// Ends the last climb's probation, so that the next descent does not count against it.
    pub fn end_probation(&mut self) {
        self.last_climb = None;
    }
}
