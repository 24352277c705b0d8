//! Listens to MIDI ports, including those that are plugged in later.
//!
//! The "midi scan" thread looks for ports twice a second. Each connected port calls a [`Sink`] on a thread of its own,
//! or of the system's. The "midi" thread takes the messages from there, and updates the window's inbox.

mod backend;
#[cfg(any(test, not(target_os = "linux")))]
mod connections;
#[cfg(target_os = "linux")]
mod devices;
#[cfg(target_os = "linux")]
mod jack;
mod messages;
#[cfg(not(target_os = "linux"))]
mod system;

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use self::backend::{Backend, Sink, TimedMessage};
use self::messages::Interpreter;
use super::inbox::Inbox;

const SCAN_INTERVAL: Duration = Duration::from_millis(500);
/// How many messages can wait for the "midi" thread. Further ones are dropped.
const MAX_QUEUED_MESSAGES: usize = 4096;

#[cfg(target_os = "linux")]
fn create_backends(name_filter: &str, sink: Sink) -> Vec<Box<dyn Backend>> {
    vec![
        Box::new(devices::RawDevices::new(name_filter, sink.clone())),
        Box::new(jack::Jack::new(sink)),
    ]
}

#[cfg(not(target_os = "linux"))]
fn create_backends(_name_filter: &str, sink: Sink) -> Vec<Box<dyn Backend>> {
    vec![Box::new(system::SystemPorts::new(sink))]
}

/// Starts listening to every port whose name contains `name_filter`, ignoring case. The threads run until the process
/// ends.
///
/// Call this on the event thread. macOS reports new ports through the run loop of the thread that first uses CoreMIDI.
pub fn listen(name_filter: String, inbox: Inbox) {
    let (sender, messages) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
    let backends = create_backends(&name_filter, Sink(sender));
    let interpreter = Interpreter::new(inbox.clone());
    thread::Builder::new()
        .name("midi".into())
        .spawn(move || interpret_messages(messages, interpreter))
        .expect("failed to spawn thread");
    thread::Builder::new()
        .name("midi scan".into())
        .spawn(move || scan_for_ports(backends, &name_filter, &inbox))
        .expect("failed to spawn thread");
}

/// Runs the "midi" thread.
fn interpret_messages(messages: Receiver<TimedMessage>, mut interpreter: Interpreter) {
    for timed in messages {
        interpreter.handle(timed.message, timed.received_at);
    }
}

/// Runs the "midi scan" thread, which tells the user whenever the set of connected ports changes.
fn scan_for_ports(mut backends: Vec<Box<dyn Backend>>, name_filter: &str, inbox: &Inbox) {
    let lowercase_filter = name_filter.to_lowercase();
    let is_wanted = |name: &str| name.to_lowercase().contains(&lowercase_filter);
    let mut reported_ports = None;
    loop {
        let mut ports = Vec::new();
        for backend in &mut backends {
            ports.extend(backend.scan(&is_wanted));
        }
        ports.sort();
        if reported_ports.as_ref() != Some(&ports) {
            inbox.notify(describe_ports(&ports, name_filter));
            reported_ports = Some(ports);
        }
        thread::sleep(SCAN_INTERVAL);
    }
}

/// Returns the notice that tells the user which ports are connected.
fn describe_ports(ports: &[String], name_filter: &str) -> String {
    if !ports.is_empty() {
        format!("listening to MIDI from {}", ports.join(", "))
    } else if name_filter.is_empty() {
        "waiting for a MIDI controller".into()
    } else {
        format!("waiting for a MIDI port named like \"{name_filter}\"")
    }
}
