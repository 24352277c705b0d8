//! The "audio" thread, which renders blocks ahead of the clock, and opens and closes the output device.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::queue::AudioQueue;
use crate::diagnostic::{Error, Result};
use crate::prepare::Soundtrack;
use crate::{ParameterValues, Scene};

/// How often the thread checks whether the clock has moved into the next block. A block lasts six seconds.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How long the device stays open after the audio has stopped, so that the fade-out can leave its buffers.
const CLOSE_DELAY: Duration = Duration::from_millis(150);

/// What the window's thread, the audio thread and the device's thread share.
#[derive(Default)]
pub struct Shared {
    state: Mutex<State>,
    /// Wakes the audio thread.
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub queue: AudioQueue,
    /// The scene to play. `None` if the current scene has no audio, or if its sound pass has failed.
    scene: Option<Scene>,
    pub parameters: ParameterValues,
    /// A counter that increases with every change of scene, so that the audio thread can discard its work for an older
    /// one.
    generation: u64,
    is_shut_down: bool,
}

impl State {
    /// Replaces the scene. If audio is playing and will go on, the old blocks play until new ones are rendered.
    pub fn set_scene(&mut self, scene: Option<Scene>) {
        if scene.is_some() && self.queue.is_playing() {
            self.queue.mark_stale();
        } else {
            self.queue.clear();
        }
        self.scene = scene;
        self.generation += 1;
    }

    /// Whether there is something to hear, so that the device should be open.
    fn is_audible(&self) -> bool {
        self.scene.is_some() && self.queue.is_playing() && !self.is_shut_down
    }
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies `change` to the state, and wakes the audio thread if that gives it work.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        let was_audible = state.is_audible();
        let old_generation = state.generation;
        change(&mut state);
        let needs_block = state.is_audible() && state.queue.missing_block(Instant::now()).is_some();
        if needs_block || state.is_audible() != was_audible || state.generation != old_generation {
            self.changed.notify_one();
        }
    }

    /// Asks the audio thread to end.
    pub fn shut_down(&self) {
        self.lock().is_shut_down = true;
        self.changed.notify_one();
    }

    /// Releases the lock, and sleeps until the audio thread is woken.
    fn wait(&self, state: MutexGuard<State>) {
        drop(self.changed.wait(state));
    }

    /// Releases the lock, and sleeps until the audio thread is woken or `timeout` has passed.
    fn wait_timeout(&self, state: MutexGuard<State>, timeout: Duration) {
        drop(self.changed.wait_timeout(state, timeout));
    }
}

/// The state of the output device.
enum Output<Speaker> {
    Closed,
    /// The device plays until its handle is dropped.
    Open {
        _speaker: Speaker,
    },
    /// The device did not open. It is tried again after the audio has stopped and started.
    Unavailable,
}

/// Runs the audio thread until [`Shared::shut_down`] is called. The thread opens the output device while there is
/// something to hear, renders the blocks that the queue lacks, and passes any error in a sound pass to `on_error`.
///
/// Each iteration of the loop does one thing and then looks at the state again. The device's thread takes the lock for
/// every buffer, so the lock is released before anything slow: opening or closing the device, and rendering.
pub fn run<Speaker>(
    shared: &Arc<Shared>,
    mut open_speaker: impl FnMut(Arc<Shared>) -> Option<Speaker>,
    on_error: impl Fn(Error),
) {
    let mut output = Output::Closed;
    let mut soundtrack = None;
    let mut generation = 0;
    loop {
        let state = shared.lock();
        if state.is_shut_down {
            drop(state);
            return;
        }
        if state.generation != generation {
            generation = state.generation;
            drop(state);
            soundtrack = None;
            continue;
        }

        match output {
            Output::Closed if state.is_audible() => {
                drop(state);
                output = match open_speaker(Arc::clone(shared)) {
                    Some(speaker) => Output::Open { _speaker: speaker },
                    None => Output::Unavailable,
                };
            }
            Output::Open { .. } | Output::Unavailable if !state.is_audible() => {
                shared.wait_timeout(state, CLOSE_DELAY);
                let has_resumed = shared.lock().is_audible();
                if !has_resumed {
                    output = Output::Closed;
                }
            }
            Output::Closed | Output::Unavailable => shared.wait(state),
            Output::Open { .. } => {
                if let Some(block) = state.queue.missing_block(Instant::now())
                    && let Some(scene) = state.scene.clone()
                {
                    let parameters = state.parameters.clone();
                    drop(state);
                    let soundtrack = soundtrack.get_or_insert_with(|| Soundtrack::new(scene, parameters));
                    if let Err(error) = render_block(shared, generation, soundtrack, block) {
                        on_error(error);
                    }
                } else {
                    shared.wait_timeout(state, POLL_INTERVAL);
                }
            }
        }
    }
}

/// Renders block number `block` into the queue. The block is abandoned as soon as it is no longer wanted.
///
/// An error silences the scene. If the scene has been replaced in the meantime, its block or its error is discarded.
fn render_block(shared: &Shared, generation: u64, soundtrack: &mut Soundtrack, block: u64) -> Result<()> {
    let is_still_wanted = || {
        let state = shared.lock();
        state.generation == generation
            && state.is_audible()
            && state.queue.wanted_blocks(Instant::now()).contains(&block)
    };
    let rendered = soundtrack.block(block, &is_still_wanted);

    let mut state = shared.lock();
    if state.generation != generation {
        return Ok(());
    }
    match rendered {
        Ok(Some(samples)) => state.queue.insert(block, samples, Instant::now()),
        Ok(None) => {}
        Err(error) => {
            state.set_scene(None);
            return Err(error);
        }
    }
    Ok(())
}
