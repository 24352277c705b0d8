//! Keeps a step that is drawn after a pause from overrunning the time slice.
//!
//! The executor estimates the cost of a frame from the frames before it. If those skipped an expensive step, it would
//! put hundreds of frames that draw the step into one submission, and trip the driver's watchdog.

use std::time::Duration;

use crate::render::executor::commands::RenderCommand;

/// The time that each step of a plan took when it was last drawn in tiles.
#[derive(Default)]
pub struct StepCosts {
    steps: Vec<StepCost>,
}

#[derive(Clone, Copy, Default)]
struct StepCost {
    /// The time of one part of the step, or None if it has not been measured.
    part_time: Option<Duration>,
    has_been_skipped: bool,
}

impl StepCosts {
    pub fn new(step_count: usize) -> Self {
        Self {
            steps: vec![StepCost::default(); step_count],
        }
    }

    /// Records the time that one part of `step` took.
    pub fn record(&mut self, step: usize, took: Duration) {
        self.steps[step].part_time = Some(took);
    }

    /// Records that a frame has skipped `step`, so that the cost of frames no longer accounts for the step.
    pub fn record_skip(&mut self, step: usize) {
        self.steps[step].has_been_skipped = true;
    }

    /// Returns how many frames with these `commands` fit into `slice`, counting only the steps that are sometimes
    /// skipped. The result is 0 if the frame has to be cut into tiles.
    pub fn frames_per_slice(&self, commands: &[RenderCommand], slice: Duration) -> u32 {
        let mut total = Duration::ZERO;
        for command in commands {
            if let RenderCommand::Draw(call) = command
                && self.steps[call.step].has_been_skipped
            {
                let Some(part_time) = self.steps[call.step].part_time else {
                    return 0;
                };
                total += part_time;
            }
        }
        if total.is_zero() {
            return u32::MAX;
        }
        slice.div_duration_f64(total) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::executor::commands::DrawCall;

    const SLICE: Duration = Duration::from_millis(40);

    fn draw(step: usize, part: u32) -> RenderCommand {
        RenderCommand::Draw(DrawCall {
            step,
            part,
            frame_number: 0,
        })
    }

    #[test]
    fn only_a_step_that_has_been_skipped_limits_the_frames_in_a_slice() {
        let mut costs = StepCosts::new(2);
        costs.record(0, Duration::from_millis(9));
        costs.record(1, Duration::from_secs(1));
        let both = [draw(0, 0), draw(1, 0)];
        assert_eq!(costs.frames_per_slice(&both, SLICE), u32::MAX);

        costs.record_skip(0);
        assert_eq!(costs.frames_per_slice(&both, SLICE), 4);
        assert_eq!(costs.frames_per_slice(&[draw(1, 0)], SLICE), u32::MAX);
        let cubemap: Vec<_> = (0..6).map(|face| draw(0, face)).collect();
        assert_eq!(costs.frames_per_slice(&cubemap, SLICE), 0);
    }

    #[test]
    fn a_skipped_step_of_unknown_cost_is_drawn_in_tiles() {
        let mut costs = StepCosts::new(1);
        costs.record_skip(0);
        assert_eq!(costs.frames_per_slice(&[draw(0, 0)], SLICE), 0);
    }
}
