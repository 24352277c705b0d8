//! A shader's time. It follows the wall clock while it plays, and moves by exactly one frame at a time while it
//! records.

use std::time::{Duration, Instant};

use crate::viewer::command::LoopRange;

/// The value of `iTimeDelta` where there is no last frame to measure from, as on Shadertoy.
const DEFAULT_DELTA: f64 = 1.0 / 60.0;
/// How often the measured frame rate is updated.
const RATE_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// The time does not run during the first build, and starts with its first scene.
    WaitingToPlay,
    Playing {
        since: Instant,
    },
    Paused,
}

/// `iTime` and `iTimeDelta`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameTime {
    pub time: f64,
    pub delta: f64,
}

pub struct Transport {
    /// The frame rate of recordings, and of the grid of times that a pause or a seek stops on.
    pub fps: f64,
    pub loop_range: Option<LoopRange>,
    state: State,
    /// The time when playing began or, if the wall clock does not move it, the current time.
    base_time: f64,
    /// What to add to the time to get the total of seconds played.
    played_offset: f64,
    /// The time of the last frame, unless the time has jumped or paused since.
    last_frame_time: Option<f64>,
    speed: f64,
    is_recording: bool,
}

impl Transport {
    pub fn new(time: f64, fps: f64, is_paused: bool) -> Self {
        Self {
            fps,
            loop_range: None,
            state: if is_paused { State::Paused } else { State::WaitingToPlay },
            base_time: time,
            played_offset: -time,
            last_frame_time: None,
            speed: 1.0,
            is_recording: false,
        }
    }

    /// Returns whether the user has paused.
    pub fn is_paused(&self) -> bool {
        self.state == State::Paused
    }

    /// Returns whether the time is running.
    pub fn is_playing(&self) -> bool {
        matches!(self.state, State::Playing { .. })
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn time(&self, now: Instant) -> f64 {
        match self.state {
            State::Playing { since } if !self.is_recording => {
                self.base_time + self.speed * now.saturating_duration_since(since).as_secs_f64()
            }
            _ => self.base_time,
        }
    }

    /// Returns how many seconds have been played in all. Restarts, seeks and loops do not change that.
    pub fn seconds_played(&self, now: Instant) -> f64 {
        self.time(now) + self.played_offset
    }

    /// Starts the time if it was only waiting for a scene.
    pub fn scene_is_ready(&mut self, now: Instant) {
        if self.state == State::WaitingToPlay {
            self.state = State::Playing { since: now };
        }
    }

    /// Pauses at the next time on the grid.
    pub fn pause(&mut self, now: Instant) {
        if self.is_playing() {
            self.base_time = self.next_grid_time(now);
        }
        self.state = State::Paused;
        self.last_frame_time = None;
    }

    /// Ends a pause. Without a scene, the time starts when there is one.
    pub fn play(&mut self, has_scene: bool, now: Instant) {
        if self.is_paused() {
            self.state = State::WaitingToPlay;
            self.last_frame_time = None;
        }
        if has_scene {
            self.scene_is_ready(now);
        }
    }

    pub fn jump_to(&mut self, time: f64, now: Instant) {
        self.played_offset += self.time(now) - time;
        self.base_time = time;
        self.last_frame_time = None;
        if let State::Playing { since } = &mut self.state {
            *since = now;
        }
    }

    pub fn set_speed(&mut self, speed: f64, now: Instant) {
        self.jump_to(self.time(now), now);
        self.speed = speed;
    }

    /// A recording starts at a time on the grid.
    pub fn set_recording(&mut self, is_recording: bool, now: Instant) {
        let time = if is_recording {
            self.next_grid_time(now)
        } else {
            self.time(now)
        };
        self.jump_to(time, now);
        self.is_recording = is_recording;
    }

    /// Moves a recording's time on after the frame at `time` has been recorded.
    pub fn frame_was_recorded(&mut self, time: f64) {
        // The time may have jumped while the frame was drawn, and then the frame at the new time comes next.
        if self.is_recording && (time - self.base_time).abs() < 1e-9 {
            self.base_time += self.speed / self.fps;
        }
    }

    /// Returns the time of a new frame. With `is_on_grid`, it is a time that `render --time` can draw again.
    pub fn next_frame_time(&mut self, now: Instant, is_on_grid: bool) -> FrameTime {
        if self.is_recording {
            return FrameTime {
                time: self.base_time,
                delta: self.speed / self.fps,
            };
        }
        let mut time = if is_on_grid && self.is_playing() {
            self.next_grid_time(now)
        } else {
            self.time(now)
        };
        let mut delta = DEFAULT_DELTA;
        match self.last_frame_time {
            Some(last) if time > last => delta = time - last,
            // The last frame was moved ahead to the grid, and the time must not go back.
            Some(last) => time = last,
            None => {}
        }
        self.last_frame_time = Some(time);
        FrameTime { time, delta }
    }

    /// Returns the first multiple of the frame period that is not before the current time.
    fn next_grid_time(&self, now: Instant) -> f64 {
        (self.time(now) * self.fps - 1e-6).ceil().max(0.0) / self.fps
    }
}

/// Measures the frame rate.
#[derive(Default)]
pub struct RateMeter {
    /// The frames a second in the last period. It is None until one period has passed.
    pub rate: Option<f64>,
    period_start: Option<Instant>,
    frames: u32,
}

impl RateMeter {
    pub fn count_frame(&mut self, now: Instant) {
        let Some(start) = self.period_start else {
            self.period_start = Some(now);
            self.frames = 0;
            return;
        };
        self.frames += 1;
        if now - start > RATE_PERIOD {
            self.rate = Some(f64::from(self.frames) / (now - start).as_secs_f64());
            self.period_start = Some(now);
            self.frames = 0;
        }
    }

    /// Stops measuring until the next frame, so that a time without frames does not count as slow frames.
    pub fn suspend(&mut self) {
        self.period_start = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a transport of ten frames a second that has started at 0, and a function from seconds since to instants.
    fn playing() -> (Transport, impl Fn(f64) -> Instant) {
        let mut transport = Transport::new(0.0, 10.0, false);
        let start = Instant::now();
        transport.scene_is_ready(start);
        (transport, move |seconds| start + Duration::from_secs_f64(seconds))
    }

    fn frame_time(time: f64, delta: f64) -> FrameTime {
        FrameTime { time, delta }
    }

    #[test]
    fn it_follows_the_wall_clock_at_its_speed() {
        let (mut transport, at) = playing();
        assert_eq!(
            transport.next_frame_time(at(0.5), false),
            frame_time(0.5, DEFAULT_DELTA)
        );
        assert_eq!(transport.next_frame_time(at(0.75), false), frame_time(0.75, 0.25));
        transport.set_speed(2.0, at(1.0));
        assert_eq!(transport.time(at(2.0)), 3.0);
    }

    #[test]
    fn a_pause_stops_on_a_frame_and_loses_no_time() {
        let (mut transport, at) = playing();
        transport.pause(at(0.42));
        assert_eq!(transport.time(at(60.0)), 0.5);
        transport.play(true, at(60.0));
        assert_eq!(
            transport.next_frame_time(at(60.25), false),
            frame_time(0.75, DEFAULT_DELTA)
        );
    }

    #[test]
    fn time_never_goes_back_after_a_frame_that_was_put_on_the_grid() {
        let (mut transport, at) = playing();
        assert_eq!(transport.next_frame_time(at(0.41), true).time, 0.5);
        assert_eq!(transport.next_frame_time(at(0.43), false).time, 0.5);
    }

    #[test]
    fn a_recording_moves_one_period_for_each_frame_that_was_recorded() {
        let (mut transport, at) = playing();
        transport.set_recording(true, at(0.0));
        assert_eq!(transport.next_frame_time(at(9.0), false), frame_time(0.0, 0.1));
        transport.frame_was_recorded(0.0);
        transport.frame_was_recorded(0.0);
        assert_eq!(transport.next_frame_time(at(99.0), false), frame_time(0.1, 0.1));
    }

    #[test]
    fn jumps_do_not_count_as_time_played() {
        let (mut transport, at) = playing();
        transport.jump_to(1000.0, at(1.0));
        transport.jump_to(0.0, at(3.0));
        assert_eq!(transport.seconds_played(at(4.0)), 4.0);
    }

    #[test]
    fn a_time_without_frames_does_not_lower_the_rate() {
        let (_, at) = playing();
        let mut meter = RateMeter::default();
        meter.count_frame(at(0.0));
        meter.suspend();
        for frame in 0..4 {
            meter.count_frame(at(10.0 + f64::from(frame) / 4.0));
        }
        assert_eq!(meter.rate, Some(4.0));
    }
}
