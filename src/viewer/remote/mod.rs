//! Turns OSC and MIDI into commands. Their threads merge what arrives into one [`Inbox`] of bounded size, which the
//! window empties when it has time, so that a flood cannot queue up.

mod inbox;
mod midi;
mod osc;

use std::time::{Duration, Instant};

use self::inbox::Inbox;
use super::Options;
use super::command::Command;
use super::event_sender::EventSender;
use super::timers::{Timer, Timers};
use crate::diagnostic::Result;

/// The window takes messages at most this often.
const TAKE_INTERVAL: Duration = Duration::from_millis(8);

pub struct Remote {
    inbox: Inbox,
    next_take: Instant,
}

impl Remote {
    /// Starts to listen. Returns None if the user has asked for neither OSC nor MIDI. `wake` is signalled when a
    /// message arrives in an empty inbox.
    pub fn start(options: &Options, wake: EventSender<()>) -> Result<Option<Self>> {
        if !options.has_remote() {
            return Ok(None);
        }
        let inbox = Inbox::new(move || wake.send(()));
        if let Some(address) = options.osc {
            osc::listen(address, inbox.clone())?;
        }
        if let Some(ports) = &options.midi {
            midi::listen(ports.clone(), inbox.clone());
        }
        let next_take = Instant::now();
        Ok(Some(Self { inbox, next_take }))
    }

    /// Returns the commands for the messages that are waiting. If it is too soon for that, it sets a timer instead.
    pub fn take_commands(&mut self, timers: &mut Timers, now: Instant) -> Vec<Command> {
        let mut waiting = self.inbox.lock();
        if waiting.is_some() && now < self.next_take {
            timers.set(Timer::Remote, self.next_take);
            return Vec::new();
        }
        let Some(messages) = waiting.take() else {
            return Vec::new();
        };
        self.next_take = now + TAKE_INTERVAL;
        messages.into_commands()
    }
}
