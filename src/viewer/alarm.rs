//! Wakes the event thread with an event, for when its own timer cannot.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Instant;

use super::{Event, EventSender};

/// Its thread ends when it is dropped.
pub struct WakeTimer(Sender<Option<Instant>>);

impl WakeTimer {
    pub fn start(mailbox: EventSender) -> Self {
        let (setter, settings) = mpsc::channel::<Option<Instant>>();
        std::thread::spawn(move || {
            let mut due: Option<Instant> = None;
            loop {
                let setting = match due {
                    Some(due) => settings.recv_timeout(due.saturating_duration_since(Instant::now())),
                    None => settings.recv().map_err(RecvTimeoutError::from),
                };
                due = match setting {
                    Ok(due) => due,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => {
                        mailbox.post(Event::Called);
                        None
                    }
                };
            }
        });
        Self(setter)
    }

    /// It takes the place of the last setting.
    pub fn set(&self, due: Option<Instant>) {
        let _ = self.0.send(due);
    }
}
