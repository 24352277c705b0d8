//! Remembers the frames of a shader with state, so that they can be played again.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::export::input_log::InputLog;
use crate::project::Input;
use crate::{Frame, ParameterValues, Scene, limits};

/// Consecutive frames, of which the first starts with empty buffers. Each has the values of all parameters that were
/// not at their defaults.
#[derive(Default)]
pub struct InputRecorder {
    frames: Vec<Frame>,
    /// Why playing the frames again would not lead to the buffers that there are now.
    invalid_because: Option<&'static str>,
}

impl InputRecorder {
    pub fn with_frames(frames: Vec<Frame>) -> Self {
        Self {
            frames,
            invalid_because: None,
        }
    }

    /// Returns the number of the frame that a replay starts with.
    pub fn first_number(&self) -> u32 {
        self.frames.first().map_or(0, |frame| frame.number)
    }

    pub fn get(&self, number: u32) -> Option<&Frame> {
        self.frames.get(number.checked_sub(self.first_number())? as usize)
    }

    /// Remembers a frame that was drawn. If it differs from the remembered frame of its number, the later ones are
    /// forgotten. `clears_state` says that the frame started with empty buffers.
    pub fn record(&mut self, frame: &Frame, clears_state: bool) {
        if clears_state {
            self.invalid_because = None;
        }
        if self.get(frame.number) == Some(frame) {
            return;
        }
        if clears_state {
            self.frames = vec![frame.clone()];
            return;
        }
        let index = frame.number.saturating_sub(self.first_number());
        self.frames.truncate(index as usize);
        if index >= limits::INPUT_LOG_FRAMES {
            self.invalidate("it had run for more frames than are remembered");
        } else if index > 0 && self.frames.len() == index as usize {
            self.frames.push(frame.clone());
        }
    }

    /// Notes that the remembered frames no longer lead to the present buffers. The first reason is kept.
    pub fn invalidate(&mut self, reason: &'static str) {
        self.invalid_because.get_or_insert(reason);
    }

    /// Moves the mouse in all frames to the corresponding position on a canvas of another size.
    pub fn resize(&mut self, from: [u32; 2], to: [u32; 2]) {
        for frame in &mut self.frames {
            *frame = frame.clone().resized(from, to);
        }
        self.invalidate("the canvas changed its size on the way");
    }

    /// Returns the number of the frame at `time`. Frames after the remembered ones come at `fps`. If `time` is before
    /// the first remembered frame, all are forgotten.
    pub fn number_at(&mut self, time: f64, fps: f64) -> u32 {
        let reached = self.frames.partition_point(|frame| frame.time < time + 0.5 / fps);
        match (self.frames[..reached].last(), self.frames.first()) {
            (Some(last), _) if reached == self.frames.len() => {
                let frames_after = ((time - last.time) * fps).round() as u32;
                last.number.saturating_add(frames_after)
            }
            (Some(last), _) => last.number,
            // The clock runs a little before the first frame is drawn.
            (None, Some(first)) if first.time < 1.0 => first.number,
            (None, _) => {
                self.frames.clear();
                (time * fps).round() as u32
            }
        }
    }

    /// Returns the frames that led up to `shown`, in the form that a screenshot stores.
    pub fn log_up_to(&self, scene: &Scene, shown: &Frame) -> InputLog {
        if !scene.keeps_state() {
            return InputLog::Even;
        }
        let is_sensor = |input: &Input| matches!(input, Input::Microphone | Input::Webcam { .. });
        if scene.project.channels().any(|channel| is_sensor(&channel.input)) {
            return InputLog::Lost("it reads a microphone or a camera".into());
        }
        if let Some(reason) = self.invalid_because {
            return InputLog::Lost(reason.into());
        }
        if self.get(shown.number).is_none_or(|frame| frame.time != shown.time) {
            return InputLog::Lost("its first frames were not remembered".into());
        }
        let frames = &self.frames[..=(shown.number - self.first_number()) as usize];

        // Values that never changed are stored once, with the screenshot's own frame.
        let value_in = |frame: &Frame, name: &str| frame.parameters.0.get(name).copied();
        let mut varying = Vec::new();
        for parameter in &scene.project.parameters {
            let first_value = value_in(&frames[0], &parameter.name);
            if frames
                .iter()
                .any(|frame| value_in(frame, &parameter.name) != first_value)
            {
                varying.push(parameter);
            }
        }
        let reads_date = scene.plan().any_step_has(|traits| traits.reads_date);
        let to_stored = |frame: &Frame| {
            let mut values = BTreeMap::new();
            for parameter in &varying {
                let value = value_in(frame, &parameter.name).unwrap_or(parameter.default.to_floats());
                values.insert(parameter.name.clone(), value);
            }
            Frame {
                parameters: ParameterValues(Arc::new(values)),
                date: if reads_date { frame.date } else { shown.date },
                ..frame.clone()
            }
        };
        InputLog::Frames(frames.iter().map(to_stored).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(number: u32, time: f64) -> Frame {
        Frame {
            number,
            time,
            ..Frame::default()
        }
    }

    fn recorder(times: &[f64]) -> InputRecorder {
        InputRecorder::with_frames((0..).zip(times).map(|(number, &time)| frame(number, time)).collect())
    }

    #[test]
    fn a_time_is_a_remembered_frame_or_one_at_an_even_rate_after_them() {
        let mut uneven = recorder(&[0.2, 0.3, 1.0, 1.0, 2.0]);
        let numbers = [0.0, 0.9, 1.0, 2.5].map(|time| uneven.number_at(time, 10.0));
        assert_eq!(numbers, [0, 1, 3, 9]);
        let mut late = recorder(&[5.0, 6.0]);
        assert_eq!(late.number_at(2.0, 10.0), 20);
        assert!(late.get(0).is_none());
    }

    #[test]
    fn only_a_different_frame_ends_the_later_ones_and_empty_buffers_make_the_log_valid_again() {
        let mut recorder = recorder(&[0.0, 1.0, 2.0]);
        recorder.invalidate("a test");
        recorder.record(&frame(0, 0.0), true);
        assert!(recorder.get(2).is_some() && recorder.invalid_because.is_none());
        recorder.record(&frame(1, 0.5), false);
        assert!(recorder.get(2).is_none());
    }

    #[test]
    fn a_restart_of_all_state_starts_the_log_at_its_own_frame() {
        let mut recorder = recorder(&[0.0, 1.0, 2.0]);
        recorder.record(&frame(3, 3.0), true);
        recorder.record(&frame(4, 4.0), false);
        assert_eq!(recorder.first_number(), 3);
        assert!(recorder.get(2).is_none());
        assert_eq!(recorder.get(4), Some(&frame(4, 4.0)));
    }
}
