//! Decides whether a frame is needed. A picture that cannot change is drawn once.

use std::sync::Arc;
use std::time::Instant;

use super::history::reads_keyboard;
use super::pilot::FlyCamera;
use super::{PendingWork, Player};
use crate::viewer::keys::MODIFIERS;
use crate::{Frame, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameReason {
    NewFrame,
    /// The last frame again: sharp, at another size, or with other code or values. Nothing advances.
    SameFrame,
    /// The frames on the way to another time.
    Replay,
}

impl Player {
    pub fn need(&self, size: [u32; 2]) -> Option<FrameReason> {
        let scene = self.scene.as_ref().filter(|_| !self.is_halted || size != self.size)?;
        let PendingWork {
            next_frame,
            same_frame,
            empty_buffers,
            goal,
            ..
        } = self.wishes;
        let last = self.last_frame();
        if goal.is_some() {
            Some(FrameReason::Replay)
        } else if next_frame
            || empty_buffers
            || self.is_running()
            || last
                .and(self.input.as_ref())
                .is_none_or(|input| self.input_differs(scene, input))
        {
            Some(FrameReason::NewFrame)
        } else {
            let has_presses = last.is_some_and(|last| !self.presses_while_paused(last).is_empty());
            (same_frame || has_presses || size != self.size || self.scale < 1.0).then_some(FrameReason::SameFrame)
        }
    }

    /// The one that the next comes after.
    pub(super) fn last_frame(&self) -> Option<&Frame> {
        self.in_flight
            .back()
            .and_then(|flight| flight.frames.last())
            .or(self.drawn.as_ref())
    }

    /// When a second frame may join the one in flight. That is only for playing on, with nothing else changed.
    pub fn follow_at(&self, size: [u32; 2]) -> Option<Instant> {
        let only_plays_on = self.is_running()
            && !self.clock.is_stepping()
            && !self.scene_is_new
            && size == self.size
            && self.need(size) == Some(FrameReason::NewFrame);
        let only = self
            .in_flight
            .front()
            .filter(|_| self.in_flight.len() == 1 && only_plays_on)?;
        Some(only.follow_at?.max(self.next_due))
    }

    /// While paused, only what the user does counts, and not that a press has stopped being new.
    fn input_differs(&self, scene: &Scene, last: &Frame) -> bool {
        let (mut mouse, mut keyboard) = (last.mouse, last.keyboard.clone());
        if self.clock.is_paused() {
            mouse[3] = -mouse[3].abs();
            keyboard.end_frame();
            // These start the viewer's own chords, which are none of the shader's business.
            for (old, new) in Arc::make_mut(&mut keyboard.0).iter_mut().zip(&*self.keyboard.0) {
                MODIFIERS
                    .map(usize::from)
                    .into_iter()
                    .for_each(|key| old[key] = new[key]);
            }
        }
        let follows_pointer = !self.clock.is_paused() && scene.plan().any(|traits| traits.follows_pointer);
        (self.flies() && (FlyCamera::is_flying(&self.keyboard) || last.viewpoint != self.pilot.viewpoint))
            || (mouse != self.mouse.uniform() && scene.plan().any(|traits| traits.follows_mouse))
            || (last.pointer != self.mouse.pointer && follows_pointer)
            || (keyboard != self.keyboard && reads_keyboard(scene) && !(self.clock.is_paused() && scene.keeps_state()))
    }

    /// No key steps a paused simulation. These have gone down since its last frame, which is drawn again with them.
    fn presses_while_paused(&self, last: &Frame) -> Vec<u8> {
        let applies = |scene: &Scene| self.clock.is_paused() && scene.keeps_state() && reads_keyboard(scene);
        if !self.scene.as_ref().is_some_and(applies) {
            return Vec::new();
        }
        let is_new = |key: &u8| last.keyboard.is_toggled(*key) != self.keyboard.is_toggled(*key);
        (0..=u8::MAX)
            .filter(|key| !MODIFIERS.contains(key))
            .filter(is_new)
            .collect()
    }

    pub(super) fn with_presses(&mut self, mut last: Frame) -> Frame {
        let presses = self.presses_while_paused(&last);
        for &key in &presses {
            last.keyboard.set(key, false);
            last.keyboard.set(key, true);
        }
        if !presses.is_empty() {
            self.keyboard.end_frame();
        }
        last
    }
}
