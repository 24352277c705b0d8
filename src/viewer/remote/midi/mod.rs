//! Listens to MIDI ports, and looks twice a second for those that have been plugged in.

#[cfg(target_os = "linux")]
mod devices;
#[cfg(target_os = "linux")]
mod jack;
mod messages;
#[cfg(not(target_os = "linux"))]
mod system;

use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use self::messages::{Interpreter, Message};
use super::Inbox;

const SCAN_PERIOD: Duration = Duration::from_millis(500);
const QUEUE: usize = 4096;

/// Where a port's thread leaves its messages. It never waits, since that may be a real-time thread.
#[derive(Clone)]
struct Sink(SyncSender<(Instant, Message)>);

impl Sink {
    /// Takes one whole message.
    fn send(&self, bytes: &[u8]) {
        if let Some(message) = Message::read(bytes) {
            let _ = self.0.try_send((Instant::now(), message));
        }
    }
}

/// One way to reach ports.
trait Backend: Send {
    /// Connects to those that are wanted and new, and returns the names of all that are connected.
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String>;
}

#[cfg(target_os = "linux")]
fn backends(wanted: &str, sink: Sink) -> Vec<Box<dyn Backend>> {
    vec![
        Box::new(devices::Devices::new(wanted, sink.clone())),
        Box::new(jack::Jack::new(sink)),
    ]
}

#[cfg(not(target_os = "linux"))]
fn backends(_: &str, sink: Sink) -> Vec<Box<dyn Backend>> {
    vec![Box::new(system::System::new(sink))]
}

/// `wanted` is a part of the ports' names.
pub fn listen(wanted: String, inbox: Inbox) {
    let (sender, messages) = mpsc::sync_channel(QUEUE);
    let mut interpreter = Interpreter::new(inbox.clone());
    std::thread::spawn(move || {
        messages
            .into_iter()
            .for_each(|(at, message)| interpreter.take(message, at))
    });
    // A Mac tells of new ports through the run loop of the thread that first asks, so that has to be the event thread.
    let mut backends = backends(&wanted, Sink(sender));
    std::thread::spawn(move || {
        let mut known = None;
        let is_wanted = |name: &str| name.to_lowercase().contains(&wanted.to_lowercase());
        loop {
            let mut ports: Vec<_> = backends
                .iter_mut()
                .flat_map(|backend| backend.scan(&is_wanted))
                .collect();
            ports.sort();
            if known.as_ref() != Some(&ports) {
                inbox.notify(match &ports[..] {
                    [] if wanted.is_empty() => "waiting for a MIDI controller".into(),
                    [] => format!("waiting for a MIDI port named like \"{wanted}\""),
                    _ => format!("listening to MIDI from {}", ports.join(", ")),
                });
            }
            known = Some(ports);
            std::thread::sleep(SCAN_PERIOD);
        }
    });
}
