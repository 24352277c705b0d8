//! Named deadlines. Each update sets those that it still needs, and the event loop sleeps until the earliest.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Instant;

use super::event_sender::EventSender;
use crate::threads;

/// The reasons for which the event loop may have to wake without an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// The next frame of a shader or of a transition is due.
    Frame,
    /// A parameter has rested long enough to be compiled in.
    ParameterRest,
    /// The editor's text has rested long enough to be built.
    TypingPause,
    /// The picture has rested long enough to be refined.
    Refine,
    /// The studio may read the frame again.
    Readings,
    /// A build or a frame may have taken long enough to be mentioned.
    SlowWork,
    /// The playlist goes on to its next shader.
    Playlist,
    TransitionEnd,
    /// Messages from OSC or MIDI may be taken again.
    Remote,
    /// The overlay or the studio wants to be drawn again.
    Redraw,
    /// The next check of whether the window can be seen is due.
    Visibility,
    /// The next attempt to open a lost GPU again is due.
    GpuRecovery,
}

#[derive(Debug, Default)]
pub struct Timers {
    earliest: Option<(Instant, Timer)>,
}

impl Timers {
    pub fn set(&mut self, timer: Timer, deadline: Instant) {
        if self.earliest.is_none_or(|(earliest, _)| deadline < earliest) {
            self.earliest = Some((deadline, timer));
        }
    }

    /// Returns the earliest deadline. With None, only an event has to wake the loop.
    pub fn next_deadline(&self) -> Option<Instant> {
        let (deadline, timer) = self.earliest?;
        log::trace!("sleeping until the timer {timer:?}");
        Some(deadline)
    }
}

/// Wakes the event thread at a deadline, for when the event loop's own timer does not run. Its thread ends when it is
/// dropped.
pub struct WakeTimer(Sender<Option<Instant>>);

impl WakeTimer {
    pub fn start(wake: EventSender<()>) -> Self {
        let (sender, deadlines) = mpsc::channel::<Option<Instant>>();
        threads::spawn("wake timer", move || {
            let mut deadline: Option<Instant> = None;
            loop {
                let received = match deadline {
                    Some(deadline) => deadlines.recv_timeout(deadline.saturating_duration_since(Instant::now())),
                    None => deadlines.recv().map_err(RecvTimeoutError::from),
                };
                match received {
                    Ok(new_deadline) => deadline = new_deadline,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => {
                        wake.send(());
                        deadline = None;
                    }
                }
            }
        });
        Self(sender)
    }

    /// Replaces the deadline.
    pub fn set(&self, deadline: Option<Instant>) {
        let _ = self.0.send(deadline);
    }
}
