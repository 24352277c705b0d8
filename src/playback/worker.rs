//! The thread that renders sound ahead, and opens and closes the device.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Deck;
use crate::diagnostic::{Error, Result};
use crate::prepare::Soundtrack;
use crate::{ParameterValues, Scene};

/// How often to see whether the clock has moved into the next block, which lasts six seconds.
const POLL: Duration = Duration::from_millis(250);
/// Time for a fade to leave the device's buffers before it closes.
const LINGER: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub deck: Deck,
    /// None if it has no sound.
    scene: Option<Scene>,
    pub parameters: ParameterValues,
    /// Counts the scenes, so that work for an older one is dropped.
    generation: u64,
    is_closed: bool,
}

impl State {
    pub fn set_scene(&mut self, scene: Option<Scene>) {
        if scene.is_some() && self.deck.is_running() {
            self.deck.outdate()
        } else {
            self.deck.clear()
        }
        (self.scene, self.generation) = (scene, self.generation + 1);
    }

    fn is_audible(&self) -> bool {
        self.scene.is_some() && self.deck.is_running() && !self.is_closed
    }
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Wakes the worker unless there was and is nothing for it to do.
    pub fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        let (was_audible, generation) = (state.is_audible(), state.generation);
        change(&mut state);
        let lacks_block = state.is_audible() && state.deck.missing_block(Instant::now()).is_some();
        if lacks_block || was_audible != state.is_audible() || generation != state.generation {
            self.changed.notify_one();
        }
    }

    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_one();
    }

    fn wait(&self, state: MutexGuard<State>, longest: Duration) {
        drop(self.changed.wait_timeout(state, longest));
    }

    fn sleep(&self, state: MutexGuard<State>) {
        drop(self.changed.wait(state));
    }
}

pub fn run<Speaker>(
    shared: &Arc<Shared>,
    mut open_speaker: impl FnMut(Arc<Shared>) -> Option<Speaker>,
    on_fault: impl Fn(Error),
) {
    // A device that does not open is tried again after the next pause.
    let (mut speaker, mut has_tried) = (None, false);
    let (mut soundtrack, mut generation) = (None, 0);
    loop {
        // The device's thread takes this lock too, so it is never held while a device opens or closes.
        let state = shared.lock();
        if state.is_closed {
            drop(state);
            return;
        } else if generation != state.generation {
            generation = state.generation;
            drop(state);
            soundtrack = None;
        } else if !state.is_audible() && has_tried {
            shared.wait(state, LINGER);
            if !shared.lock().is_audible() {
                (speaker, has_tried) = (None, false);
            }
        } else if state.is_audible() && !has_tried {
            drop(state);
            (speaker, has_tried) = (open_speaker(Arc::clone(shared)), true);
        } else if speaker.is_none() {
            shared.sleep(state);
        } else if let Some((block, scene)) = state.deck.missing_block(Instant::now()).zip(state.scene.clone()) {
            let parameters = state.parameters.clone();
            drop(state);
            if let Err(fault) = render(
                shared,
                generation,
                soundtrack.get_or_insert_with(|| Soundtrack::new(scene, parameters)),
                block,
            ) {
                on_fault(fault);
            }
        } else {
            shared.wait(state, POLL);
        }
    }
}

/// Gives up on a block that is no longer wanted, and keeps quiet about the faults of a scene that has been replaced.
fn render(shared: &Shared, generation: u64, soundtrack: &mut Soundtrack, block: u64) -> Result<()> {
    let is_wanted = || {
        let state = shared.lock();
        state.generation == generation
            && state.is_audible()
            && state.deck.wanted_blocks(Instant::now()).contains(&block)
    };
    let rendered = soundtrack.block(block, &is_wanted);
    let mut state = shared.lock();
    match rendered {
        _ if state.generation != generation => {}
        Ok(Some(samples)) => state.deck.insert(block, samples, Instant::now()),
        Ok(None) => {}
        Err(fault) => {
            state.set_scene(None);
            return Err(fault);
        }
    }
    Ok(())
}
