//! The frames of a shader with state, from frame 0, so that they can be played again.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::export::input_log::InputLog;
use crate::plan::Resource;
use crate::{Frame, ParameterValues, Scene, limits};

/// Each frame has the values of all parameters that were off their defaults.
#[derive(Default)]
pub struct History {
    frames: Vec<Frame>,
    /// Why playing them would not give the buffers that there are.
    flaw: Option<&'static str>,
}

impl History {
    pub fn of(frames: Vec<Frame>) -> Self {
        Self { frames, flaw: None }
    }

    pub fn get(&self, number: u32) -> Option<&Frame> {
        self.frames.get(number as usize)
    }

    /// A frame that is not as it was ends those that came after it.
    pub fn record(&mut self, frame: &Frame) {
        self.flaw.take_if(|_| frame.number == 0);
        if self.get(frame.number) == Some(frame) {
            return;
        }
        self.frames.truncate(frame.number as usize);
        if frame.number >= limits::REMEMBERED_FRAMES {
            self.spoil("it had run for more frames than are remembered");
        } else if self.frames.len() == frame.number as usize {
            self.frames.push(frame.clone());
        }
    }

    pub fn spoil(&mut self, cause: &'static str) {
        self.flaw = self.flaw.or(Some(cause));
    }

    pub fn resize(&mut self, from: [u32; 2], to: [u32; 2]) {
        self.frames
            .iter_mut()
            .for_each(|frame| *frame = frame.clone().resized(from, to));
        self.spoil("the canvas changed its size on the way");
    }

    /// The number of the frame at `time`, where those that are not remembered come at an even rate. The frames are
    /// forgotten if they started later than that.
    pub fn number_at(&mut self, time: f64, fps: f64) -> u32 {
        let reached = self.frames.partition_point(|frame| frame.time < time + 0.5 / fps);
        match self.frames[..reached].last() {
            Some(last) if reached == self.frames.len() => {
                last.number.saturating_add(((time - last.time) * fps).round() as u32)
            }
            Some(last) => last.number,
            // The clock runs a little before the first frame is drawn.
            None if self.frames.first().is_some_and(|first| first.time < 1.0) => 0,
            None => {
                self.frames.clear();
                (time * fps).round() as u32
            }
        }
    }

    /// What led up to `shown`, as a screenshot carries it.
    pub fn past(&self, scene: &Scene, shown: &Frame) -> InputLog {
        let is_live = |input: &crate::project::Input| {
            matches!(
                input,
                crate::project::Input::Microphone | crate::project::Input::Webcam { .. }
            )
        };
        let frames = self
            .frames
            .get(..=shown.number as usize)
            .filter(|frames| frames[shown.number as usize].time == shown.time);
        let frames = match (self.flaw, frames) {
            _ if !scene.keeps_state() => return InputLog::Even,
            _ if scene.project.channels().any(|channel| is_live(&channel.input)) => {
                return InputLog::Lost("it reads a microphone or a camera".into());
            }
            (None, Some(frames)) => frames,
            (flaw, _) => return InputLog::Lost(flaw.unwrap_or("its first frames were not remembered").into()),
        };
        let varies = |name: &String| {
            frames
                .iter()
                .any(|frame| frame.parameters.0.get(name) != frames[0].parameters.0.get(name))
        };
        let varying: Vec<_> = scene
            .project
            .parameters
            .iter()
            .filter(|parameter| varies(&parameter.name))
            .collect();
        let stored = |frame: &Frame| {
            let value = |name: &String| frame.parameters.0.get(name).copied();
            let values: BTreeMap<_, _> = varying
                .iter()
                .map(|one| (one.name.clone(), value(&one.name).unwrap_or(one.default.floats())))
                .collect();
            let date = if scene.plan().any(|traits| traits.follows_date) {
                frame.date
            } else {
                shown.date
            };
            Frame {
                parameters: ParameterValues(Arc::new(values)),
                date,
                ..without_unread_keys(frame.clone(), scene)
            }
        };
        InputLog::Frames(frames.iter().map(stored).collect())
    }
}

pub fn reads_keyboard(scene: &Scene) -> bool {
    scene
        .plan()
        .reads(|resource| matches!(resource, Resource::Keyboard { .. }))
}

/// Pictures get published, and must not tell what was typed unless that is in them.
pub fn without_unread_keys(frame: Frame, scene: &Scene) -> Frame {
    static NO_KEYS: std::sync::LazyLock<crate::Keyboard> = std::sync::LazyLock::new(Default::default);
    if reads_keyboard(scene) {
        frame
    } else {
        Frame {
            keyboard: NO_KEYS.clone(),
            ..frame
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(times: &[f64]) -> History {
        History::of(
            (0..)
                .zip(times)
                .map(|(number, &time)| Frame {
                    number,
                    time,
                    ..Frame::default()
                })
                .collect(),
        )
    }

    #[test]
    fn a_time_is_a_remembered_frame_or_one_at_an_even_rate_after_them() {
        let mut uneven = history(&[0.2, 0.3, 1.0, 1.0, 2.0]);
        assert_eq!(
            [0.0, 0.9, 1.0, 2.5].map(|time| uneven.number_at(time, 10.0)),
            [0, 1, 3, 9]
        );
        let mut late = history(&[5.0, 6.0]);
        assert!(late.number_at(2.0, 10.0) == 20 && late.get(0).is_none());
    }

    #[test]
    fn only_another_frame_ends_the_later_ones_and_frame_0_mends_a_flaw() {
        let mut history = history(&[0.0, 1.0, 2.0]);
        history.spoil("a test");
        history.record(&Frame::default());
        assert!(history.get(2).is_some() && history.flaw.is_none());
        history.record(&Frame {
            number: 1,
            time: 0.5,
            ..Frame::default()
        });
        assert!(history.get(2).is_none());
    }
}
