//! The interface that each system's MIDI API implements, and the queue that it delivers messages to.

use std::sync::mpsc::SyncSender;
use std::time::Instant;

use super::messages::Message;

/// A message with the time of its arrival, which the tempo is computed from.
pub struct TimedMessage {
    pub message: Message,
    pub received_at: Instant,
}

/// The queue into which the ports put their messages.
#[derive(Clone)]
pub struct Sink(pub SyncSender<TimedMessage>);

impl Sink {
    /// Parses and queues one complete MIDI message. This never blocks, because it may run on a real-time thread.
    pub fn send(&self, bytes: &[u8]) {
        if let Some(message) = Message::parse(bytes) {
            let received_at = Instant::now();
            let _ = self.0.try_send(TimedMessage { message, received_at });
        }
    }
}

/// A system API through which MIDI ports can be reached.
pub trait Backend: Send {
    /// Connects to each new port whose name `is_wanted` accepts, and returns the names of all connected ports.
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String>;
}
