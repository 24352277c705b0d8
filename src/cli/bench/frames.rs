//! The frames that `bench` draws.
//!
//! The renderer skips a pass whose inputs have not changed, so every input that changes in playback has to change here
//! too. Yet a fast shader draws thousands of frames and a slow one only a few, and both should show the same scene. The
//! clock therefore advances by about the smallest step that a shader can see.

use crate::plan::{Plan, Resource, StepKind};
use crate::{Frame, Timeline};

/// The smallest step of a clock, in seconds. It keeps a clock that starts at 0 out of the subnormal numbers.
const MIN_TIME_STEP: f32 = 1e-7;

/// An endless sequence of frames that are numbered from 0 and start at a given time.
pub struct BenchFrames {
    timeline: Timeline,
    /// The number that the first frame has in `timeline`.
    start: u32,
    /// Whether the clock advances by whole frames. Only then does the texture of an audio or video channel change.
    plays_at_full_speed: bool,
    next: Frame,
}

impl BenchFrames {
    /// Returns the frames for measuring `plan` at `time`, in seconds.
    pub fn new(plan: &Plan, timeline: Timeline, time: f64) -> Self {
        let start = timeline.number_at(time);
        let buffer_steps = plan.steps.iter().filter(|step| step.kind == StepKind::Buffer);
        let mut buffer_inputs = buffer_steps.flat_map(|step| step.resources_read());
        Self {
            next: Frame {
                number: 0,
                ..timeline.frame(start)
            },
            plays_at_full_speed: buffer_inputs.any(|resource| matches!(resource, Resource::Stream(_))),
            timeline,
            start,
        }
    }

    pub fn next_frame(&mut self) -> Frame {
        let frame = self.next.clone();
        let next = &mut self.next;
        next.number += 1;
        if self.plays_at_full_speed {
            let played = self.timeline.frame(self.start.saturating_add(next.number));
            next.time = played.time;
            next.date = played.date;
        } else {
            next.time = tick(next.time as f32).into();
            next.date[3] = tick(next.date[3]);
        }
        frame
    }
}

/// Returns a time just after `seconds` that is a different 32-bit float.
fn tick(seconds: f32) -> f32 {
    seconds.next_up().max(seconds + MIN_TIME_STEP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_frame_has_a_later_time_and_date_but_the_scene_stays() {
        for time in [0.0, 2.5] {
            let mut frames = BenchFrames::new(&Plan::default(), Timeline::default(), time);
            let mut previous = frames.next_frame();
            assert_eq!(previous.time, time);
            for number in 1..50_000 {
                let frame = frames.next_frame();
                assert_eq!(frame.number, number);
                assert!(frame.time as f32 > previous.time as f32);
                assert!(frame.date[3] > previous.date[3]);
                previous = frame;
            }
            assert!(previous.time - time < 1.0 / 60.0, "{}", previous.time);
        }
    }
}
