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
        Self {
            base: time,
            since: None,
            last: None,
            fps,
            speed: 1.0,
            is_stepping: false,
        }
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
        let time = if on_grid && !self.is_paused() {
            self.on_grid(now)
        } else {
            self.time(now)
        };
        let time = self.last.map_or(time, |last| time.max(last));
        let delta = self
            .last
            .map(|last| time - last)
            .filter(|&delta| delta > 0.0)
            .unwrap_or(ASSUMED_DELTA);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A clock of ten frames a second that has started at 0, and the instant that many seconds later.
    fn playing() -> (Clock, impl Fn(f64) -> Instant) {
        let (mut clock, start) = (Clock::new(0.0, 10.0), Instant::now());
        clock.set_paused(false, start);
        (clock, move |seconds| start + Duration::from_secs_f64(seconds))
    }

    #[test]
    fn it_follows_the_wall_clock_at_its_speed() {
        let (mut clock, at) = playing();
        assert_eq!(
            [clock.tick(at(0.5), false), clock.tick(at(0.75), false)],
            [(0.5, ASSUMED_DELTA), (0.75, 0.25)]
        );
        clock.set_speed(2.0, at(1.0));
        assert_eq!(clock.time(at(2.0)), 3.0);
    }

    #[test]
    fn a_pause_stops_on_a_frame_and_loses_no_time() {
        let (mut clock, at) = playing();
        clock.set_paused(true, at(0.42));
        assert_eq!(clock.time(at(60.0)), 0.5);
        clock.set_paused(false, at(60.0));
        assert_eq!(clock.tick(at(60.25), false), (0.75, ASSUMED_DELTA));
    }

    #[test]
    fn time_never_goes_back_after_a_frame_that_was_put_on_the_grid() {
        let (mut clock, at) = playing();
        assert_eq!(
            [clock.tick(at(0.41), true).0, clock.tick(at(0.43), false).0],
            [0.5, 0.5]
        );
    }

    #[test]
    fn a_recording_moves_one_period_for_each_frame_that_was_played() {
        let (mut clock, at) = playing();
        clock.set_stepping(true, at(0.0));
        assert_eq!(clock.tick(at(9.0), false), (0.0, 0.1));
        clock.count(0.0);
        clock.count(0.0);
        assert_eq!(clock.tick(at(99.0), false), (0.1, 0.1));
    }

    #[test]
    fn a_rest_does_not_lower_the_rate() {
        let (mut meter, (_, at)) = (RateMeter::default(), playing());
        meter.count(at(0.0));
        meter.rest();
        (0..4).for_each(|frame| meter.count(at(10.0 + f64::from(frame) / 4.0)));
        assert_eq!(meter.rate, Some(4.0));
    }
}
