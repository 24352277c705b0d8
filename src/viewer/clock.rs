//! The window's time, which follows the wall clock while it plays, or the frames while it records.

use std::time::{Duration, Instant};

/// iTimeDelta where there is no last frame to measure from, as on the site.
const ASSUMED_DELTA: f64 = 1.0 / 60.0;
const RATE_PERIOD: Duration = Duration::from_millis(500);

pub struct Clock {
    pub fps: f64,
    /// The time at `since`, or the frozen time.
    base: f64,
    /// None while paused.
    since: Option<Instant>,
    /// The time of the last frame, unless the clock has jumped or rested since.
    last: Option<f64>,
    speed: f64,
    /// Each frame moves the time by exactly one period, however long it takes.
    is_stepping: bool,
}

impl Clock {
    /// Starts paused.
    pub fn new(time: f64, fps: f64) -> Self {
        Self { base: time, since: None, last: None, fps, speed: 1.0, is_stepping: false }
    }

    pub fn is_paused(&self) -> bool {
        self.since.is_none()
    }

    pub fn time(&self, now: Instant) -> f64 {
        let since = self.since.filter(|_| !self.is_stepping);
        self.base + self.speed * since.map_or(0.0, |since| now.saturating_duration_since(since).as_secs_f64())
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64, now: Instant) {
        self.jump_to(self.time(now), now);
        self.speed = speed;
    }

    pub fn is_stepping(&self) -> bool {
        self.is_stepping
    }

    pub fn set_stepping(&mut self, is_stepping: bool, now: Instant) {
        self.jump_to(if is_stepping { self.on_grid(now) } else { self.time(now) }, now);
        self.is_stepping = is_stepping;
    }

    /// Takes note that a frame at `time` was played.
    pub fn count(&mut self, time: f64) {
        // A pause may have come while it was drawn, and it must not be played again after that.
        if self.is_stepping && (time - self.base).abs() < 1e-9 {
            self.base += self.speed / self.fps;
        }
    }

    /// The next time that `render --time` can draw too.
    fn on_grid(&self, now: Instant) -> f64 {
        (self.time(now) * self.fps - 1e-6).ceil().max(0.0) / self.fps
    }

    pub fn set_paused(&mut self, paused: bool, now: Instant) {
        self.base = if paused { self.on_grid(now) } else { self.base };
        (self.since, self.last) = ((!paused).then_some(now), None);
    }

    pub fn jump_to(&mut self, time: f64, now: Instant) {
        (self.base, self.since, self.last) = (time, self.since.map(|_| now), None);
    }

    /// iTime and iTimeDelta for a new frame. With `on_grid` it is one that `render` can draw again.
    pub fn tick(&mut self, now: Instant, on_grid: bool) -> (f64, f64) {
        if self.is_stepping {
            return (self.base, self.speed / self.fps);
        }
        let time = if on_grid && !self.is_paused() { self.on_grid(now) } else { self.time(now) };
        let time = self.last.map_or(time, |last| time.max(last));
        let delta = self.last.map(|last| time - last).filter(|&delta| delta > 0.0).unwrap_or(ASSUMED_DELTA);
        self.last = Some(time);
        (time, delta)
    }
}

/// Frames a second, renewed twice a second.
#[derive(Default)]
pub struct RateMeter {
    /// None until a period has passed.
    pub rate: Option<f64>,
    counting: Option<(Instant, u32)>,
}

impl RateMeter {
    pub fn count(&mut self, now: Instant) {
        self.counting = Some(match self.counting {
            Some((since, frames)) if now - since <= RATE_PERIOD => (since, frames + 1),
            Some((since, frames)) => {
                self.rate = Some(f64::from(frames + 1) / (now - since).as_secs_f64());
                (now, 0)
            }
            None => (now, 0),
        });
    }

    /// Time without frames must not count as slow ones.
    pub fn rest(&mut self) {
        self.counting = None;
    }
}
