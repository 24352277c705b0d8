//! Receives OSC messages over UDP, and puts them into the window's inbox. It never sends a packet.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use rosc::{OscColor, OscMessage, OscPacket, OscType};

use super::inbox::{Inbox, Trigger};
use crate::diagnostic::{Error, Result};
use crate::viewer::tempo::BPM_RANGE;
use crate::{limits, terminal};

/// Larger packets are ignored.
const MAX_PACKET_BYTES: usize = 16 << 10;
/// The stack size of the OSC thread. The decoder is recursive, and one packet can nest 800 bundles or 8,000 arrays.
const STACK_BYTES: usize = 64 << 20;
/// The longest parameter name, and the longest value as text, that `/set/NAME` accepts.
const MAX_TEXT_LENGTH: usize = 128;
/// How many arguments of `/set/NAME` are read. A parameter has at most four components, and a fifth is passed on so
/// that the window rejects the value.
const MAX_SET_ARGUMENTS: usize = 5;
/// Triggers are limited, because each can start a compile or write a file.
const MAX_TRIGGERS_PER_SECOND: usize = 10;
/// The addresses that are understood, as the notice about an unknown one lists them.
const KNOWN_ADDRESSES: &str = "/set/NAME VALUE, /tempo BPM, /tap, /next, /previous, /pause, /restart or /screenshot";

/// Binds `address`, and starts the "osc" thread, which runs until the process ends.
pub fn listen(address: SocketAddr, inbox: Inbox) -> Result<()> {
    let listen_error = |cause| Error::new(format!("cannot listen for OSC on {address}: {cause}"));
    let socket = UdpSocket::bind(address).map_err(listen_error)?;
    let bound_address = socket.local_addr().map_err(listen_error)?;
    terminal::print_notice(format!("listening for OSC on {bound_address}"));
    thread::Builder::new()
        .name("osc".into())
        .stack_size(STACK_BYTES)
        .spawn(move || receive_packets(&socket, Listener::new(inbox)))
        .map_err(listen_error)?;
    Ok(())
}

/// Runs the "osc" thread.
fn receive_packets(socket: &UdpSocket, mut listener: Listener) {
    // The extra byte shows that a packet was too large.
    let mut buffer = vec![0; MAX_PACKET_BYTES + 1];
    let mut throttle = Throttle::default();
    loop {
        // A packet that does not fit is an error on Windows, and is truncated elsewhere.
        let length = socket.recv(&mut buffer).unwrap_or(buffer.len());
        let received_at = Instant::now();
        listener.handle_packet(&buffer[..length], received_at);
        throttle.after_packet(received_at.elapsed());
    }
}

/// Limits the OSC thread to about 10% of a core. While the thread sleeps, the system drops the excess of a flood.
#[derive(Default)]
struct Throttle {
    /// The time spent on packets since the last sleep.
    busy_time: Duration,
}

impl Throttle {
    /// The thread sleeps once it has been busy for this long.
    const BUSY_LIMIT: Duration = Duration::from_millis(1);
    /// The thread sleeps this many times as long as it was busy.
    const SLEEP_FACTOR: u32 = 9;
    /// No sleep is longer than this, even if the system suspended the thread while it was being timed.
    const MAX_SLEEP: Duration = Duration::from_millis(36);
    /// An estimate for the system call that receives a packet, which cannot be timed because it also waits.
    const RECEIVE_COST: Duration = Duration::from_micros(2);

    /// Accounts for a packet whose handling took `handling_time`, and sleeps if the thread has used up its share.
    fn after_packet(&mut self, handling_time: Duration) {
        self.busy_time += handling_time + Self::RECEIVE_COST;
        if self.busy_time >= Self::BUSY_LIMIT {
            thread::sleep((Self::SLEEP_FACTOR * self.busy_time).min(Self::MAX_SLEEP));
            self.busy_time = Duration::ZERO;
        }
    }
}

/// Decodes packets, and turns their messages into parameter values, a tempo and triggers.
struct Listener {
    inbox: Inbox,
    /// The triggers that were accepted within the last second, for rate limiting.
    recent_triggers: VecDeque<AcceptedTrigger>,
    /// Whether the user has been told about a packet that could not be decoded. Only the first one is reported.
    has_reported_bad_packet: bool,
    /// Whether the user has been told about a message that was not understood. Only the first one is reported.
    has_reported_bad_message: bool,
}

struct AcceptedTrigger {
    trigger: Trigger,
    received_at: Instant,
}

/// The error for a message with an unknown address, or with arguments that do not suit its address.
struct BadMessage;

impl Listener {
    fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            recent_triggers: VecDeque::new(),
            has_reported_bad_packet: false,
            has_reported_bad_message: false,
        }
    }

    /// Handles every message in one UDP packet, in order. The time tags of bundles are ignored.
    fn handle_packet(&mut self, bytes: &[u8], now: Instant) {
        let Some(packet) = decode_packet(bytes) else {
            self.report_bad_packet();
            return;
        };
        let mut stack = vec![packet];
        while let Some(packet) = stack.pop() {
            match packet {
                OscPacket::Bundle(bundle) => stack.extend(bundle.content.into_iter().rev()),
                OscPacket::Message(message) => {
                    if self.handle_message(&message, now).is_err() {
                        self.report_bad_message(&message.addr);
                    }
                }
            }
        }
    }

    fn report_bad_packet(&mut self) {
        if self.has_reported_bad_packet {
            return;
        }
        self.has_reported_bad_packet = true;
        self.inbox
            .notify("ignoring packets that are not OSC, or are over 16 KiB".into());
    }

    fn report_bad_message(&mut self, address: &str) {
        if self.has_reported_bad_message {
            return;
        }
        self.has_reported_bad_message = true;
        let address: String = address.chars().take(MAX_TEXT_LENGTH).collect();
        let notice = format!("ignoring {address}, and from now on in silence all OSC that is not {KNOWN_ADDRESSES}");
        self.inbox.notify(notice);
    }

    fn handle_message(&mut self, message: &OscMessage, now: Instant) -> Result<(), BadMessage> {
        if let Some(name) = message.addr.strip_prefix("/set/") {
            return self.set_parameter(name, &message.args);
        }
        let number = message.args.first().and_then(argument_as_number);
        let trigger = match message.addr.as_str() {
            "/tempo" => return self.set_tempo(number.ok_or(BadMessage)?),
            "/pause" => Trigger::Pause(number.map(|number| number != 0.0)),
            "/next" => Trigger::Next,
            "/previous" => Trigger::Previous,
            "/restart" => Trigger::Restart,
            "/screenshot" => Trigger::Screenshot,
            "/tap" => Trigger::Tap(now),
            _ => return Err(BadMessage),
        };
        // A button sends 1 when it is pressed, and 0 when it is released. Only `/pause` has a meaning for the 0.
        let is_button_release = number == Some(0.0) && !matches!(trigger, Trigger::Pause(_));
        if !is_button_release {
            self.send_trigger(trigger, now);
        }
        Ok(())
    }

    /// Puts a parameter's value into the inbox, as the text that `--set` would take.
    fn set_parameter(&self, name: &str, arguments: &[OscType]) -> Result<(), BadMessage> {
        let mut components = Vec::new();
        for argument in arguments.iter().take(MAX_SET_ARGUMENTS) {
            components.push(argument_as_text(argument).ok_or(BadMessage)?);
        }
        let value = components.join(",");
        if name.len() > MAX_TEXT_LENGTH || value.len() > MAX_TEXT_LENGTH {
            return Err(BadMessage);
        }
        self.inbox.add(|messages| {
            // A flood of different names must not grow the inbox without bound.
            let has_room = messages.values.len() < limits::PARAMETERS;
            if has_room || messages.values.contains_key(name) {
                messages.values.insert(name.to_owned(), value);
            }
        });
        Ok(())
    }

    fn set_tempo(&self, beats_per_minute: f64) -> Result<(), BadMessage> {
        if !BPM_RANGE.contains(&beats_per_minute) {
            return Err(BadMessage);
        }
        self.inbox
            .add(|messages| messages.beats_per_minute = Some(beats_per_minute));
        Ok(())
    }

    /// Puts `trigger` into the inbox, unless the last second has already had the most triggers that are allowed, or the
    /// one screenshot.
    fn send_trigger(&mut self, trigger: Trigger, now: Instant) {
        self.recent_triggers
            .retain(|recent| now - recent.received_at < Duration::from_secs(1));
        if self.recent_triggers.len() >= MAX_TRIGGERS_PER_SECOND {
            return;
        }
        if trigger == Trigger::Screenshot && self.recent_triggers.iter().any(|recent| recent.trigger == trigger) {
            return;
        }
        self.recent_triggers.push_back(AcceptedTrigger {
            trigger,
            received_at: now,
        });
        self.inbox.add(|messages| messages.triggers.push(trigger));
    }
}

/// Decodes a UDP packet. Returns `None` if it is too large, or is not OSC.
fn decode_packet(bytes: &[u8]) -> Option<OscPacket> {
    if bytes.len() > MAX_PACKET_BYTES {
        return None;
    }
    let (_remainder, packet) = rosc::decoder::decode_udp(bytes).ok()?;
    Some(packet)
}

/// Formats an argument as `--set` takes it. Returns `None` for a type that no parameter can take, such as a blob.
fn argument_as_text(argument: &OscType) -> Option<String> {
    let text = match argument {
        OscType::Int(number) => number.to_string(),
        OscType::Long(number) => number.to_string(),
        OscType::Float(number) => number.to_string(),
        OscType::Double(number) => number.to_string(),
        OscType::Bool(is_true) => u8::from(*is_true).to_string(),
        OscType::String(text) => text.clone(),
        OscType::Color(OscColor { red, green, blue, .. }) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => return None,
    };
    Some(text)
}

/// Returns the value of an argument that is a number, a bool, or a string that holds a number.
fn argument_as_number(argument: &OscType) -> Option<f64> {
    argument_as_text(argument)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::viewer::remote::inbox::Messages;

    fn packet(address: &str, args: Vec<OscType>) -> Vec<u8> {
        rosc::encoder::encode(&OscPacket::Message(OscMessage {
            addr: address.into(),
            args,
        }))
        .unwrap()
    }

    fn bundled(inner: Vec<u8>) -> Vec<u8> {
        [
            b"#bundle\0".as_slice(),
            &[0; 8],
            &(inner.len() as u32).to_be_bytes(),
            &inner,
        ]
        .concat()
    }

    /// Handles `packets` as if all came at one instant. Returns the inbox's contents, and how often it woke the window.
    fn after(packets: impl Iterator<Item = Vec<u8>> + Send + 'static) -> (Messages, usize) {
        let wakes = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&wakes);
        let inbox = Inbox::new(move || _ = counter.fetch_add(1, Ordering::SeqCst));
        let mut listener = Listener::new(inbox.clone());
        let now = Instant::now();
        let handle_all = move || {
            for packet in packets {
                listener.handle_packet(&packet, now);
            }
        };
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(handle_all)
            .unwrap()
            .join()
            .unwrap();
        (inbox.lock().take().unwrap_or_default(), wakes.load(Ordering::SeqCst))
    }

    #[test]
    fn a_flood_wakes_the_window_once_and_leaves_little() {
        let (messages, wakes) = after((0..5000).flat_map(|round| {
            [
                packet("/set/A", vec![OscType::Int(round)]),
                packet(&format!("/set/B{round}"), vec![1.into()]),
                packet("/screenshot", vec![]),
                packet("/next", vec![]),
                vec![7; 9],
            ]
        }));
        assert_eq!(
            (wakes, messages.values.len(), messages.values["A"].as_str()),
            (1, limits::PARAMETERS, "4999")
        );
        assert_eq!(
            messages.triggers,
            [vec![Trigger::Screenshot], vec![Trigger::Next; 9]].concat()
        );
        assert_eq!(messages.notices.len(), 1);
    }

    #[test]
    fn a_button_counts_when_it_is_pressed() {
        let presses = ["/next", "/pause"]
            .into_iter()
            .flat_map(|address| [1.0, 0.0].map(|number| bundled(packet(address, vec![OscType::Float(number)]))));
        assert_eq!(
            after(presses).0.triggers,
            [Trigger::Next, Trigger::Pause(Some(true)), Trigger::Pause(Some(false))]
        );
    }

    #[test]
    fn the_deepest_packets_and_damaged_ones_do_no_harm() {
        let bundles = (0..(MAX_PACKET_BYTES - 20) / 20).fold(packet("/restart", vec![]), |inner, _| bundled(inner));
        let arrays = format!("/set/A\0\0,{}{}\0\0\0", "[".repeat(8000), "]".repeat(8000)).into_bytes();
        let good = packet("/set/A", vec![1.5f32.into(), "x".into(), OscType::Blob(vec![1; 5])]);
        let damaged = (0..good.len()).flat_map(move |at| {
            let mut changed = good.clone();
            changed[at] = 0xff;
            [good[..at].to_vec(), changed]
        });
        let (messages, _) = after([bundles, arrays].into_iter().chain(damaged));
        assert_eq!(
            (messages.triggers, messages.values.len(), messages.notices.len()),
            (vec![Trigger::Restart], 0, 2)
        );
    }
}
