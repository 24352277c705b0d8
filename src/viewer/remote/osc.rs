//! Listens for OSC over UDP. It never answers.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use rosc::{OscColor, OscMessage, OscPacket, OscType};

use super::{Inbox, Trigger};
use crate::diagnostic::{Error, Result};
use crate::viewer::tempo::RATES;
use crate::{limits, terminal};

const LARGEST_PACKET: usize = 16 << 10;
/// The decoder recurses, and the largest packet can nest 800 bundles or 8,000 arrays.
const STACK: usize = 64 << 20;
/// For a name, and for a value as text.
const LONGEST_TEXT: usize = 128;
/// After this much work the thread rests nine times as long. The system drops what a flood sends meanwhile.
const WORK: Duration = Duration::from_millis(1);
const SECOND: Duration = Duration::from_secs(1);
/// A trigger can start a compile or write a file.
const TRIGGERS_A_SECOND: usize = 10;
const ADDRESSES: &str = "/set/NAME VALUE, /tempo BPM, /tap, /next, /previous, /pause, /restart or /screenshot";

pub fn listen(address: SocketAddr, inbox: Inbox) -> Result<()> {
    let fail = |cause| Error::new(format!("cannot listen for OSC on {address}: {cause}"));
    let socket = UdpSocket::bind(address).map_err(fail)?;
    terminal::notice(format!("listening for OSC on {}", socket.local_addr().map_err(fail)?));
    let serve = move || {
        let (mut listener, mut packet, mut worked) =
            (Listener::new(inbox), vec![0; LARGEST_PACKET + 1], Duration::ZERO);
        loop {
            // Windows fails on a packet that is too large, where others cut it short.
            let length = socket.recv(&mut packet).unwrap_or(packet.len());
            let start = Instant::now();
            listener.hear(&packet[..length], start);
            // Receiving costs too, even if there is nothing to decode.
            worked += start.elapsed() + WORK / 500;
            if worked >= WORK {
                std::thread::sleep(9 * std::mem::take(&mut worked).min(4 * WORK));
            }
        }
    };
    std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(serve)
        .map(drop)
        .map_err(fail)
}

struct Listener {
    inbox: Inbox,
    /// Those of the last second.
    triggers: VecDeque<(Instant, Trigger)>,
    has_complained: [bool; 2],
}

#[derive(Clone, Copy)]
enum Fault {
    Packet,
    Message,
}

impl Listener {
    fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            triggers: VecDeque::new(),
            has_complained: [false; 2],
        }
    }

    fn hear(&mut self, packet: &[u8], now: Instant) {
        let decoded = (packet.len() <= LARGEST_PACKET)
            .then(|| rosc::decoder::decode_udp(packet).ok())
            .flatten();
        let Some((_, packet)) = decoded else {
            return self.complain(Fault::Packet, || {
                "ignoring packets that are not OSC, or are over 16 KiB".into()
            });
        };
        // A bundle's time is not waited for.
        let mut packets = vec![packet];
        while let Some(packet) = packets.pop() {
            match packet {
                OscPacket::Bundle(bundle) => packets.extend(bundle.content.into_iter().rev()),
                OscPacket::Message(message) if self.take(&message, now).is_some() => {}
                OscPacket::Message(OscMessage { addr, .. }) => self.complain(Fault::Message, || {
                    let address: String = addr.chars().take(LONGEST_TEXT).collect();
                    format!("ignoring {address}, and from now on in silence all OSC that is not {ADDRESSES}")
                }),
            }
        }
    }

    fn complain(&mut self, fault: Fault, notice: impl FnOnce() -> String) {
        if !std::mem::replace(&mut self.has_complained[fault as usize], true) {
            self.inbox.notify(notice());
        }
    }

    /// None if it means nothing.
    fn take(&mut self, OscMessage { addr, args }: &OscMessage, now: Instant) -> Option<()> {
        if let Some(name) = addr.strip_prefix("/set/") {
            let parts = args.iter().take(5).map(text).collect::<Option<Vec<_>>>()?;
            let value = Some(parts.join(",")).filter(|value| value.len().max(name.len()) <= LONGEST_TEXT)?;
            self.inbox.add(|messages| {
                if messages.values.len() < limits::PARAMETERS || messages.values.contains_key(name) {
                    messages.values.insert(name.to_owned(), value);
                }
            });
            return Some(());
        }
        let number = args.first().and_then(text).and_then(|text| text.parse::<f64>().ok());
        let trigger = match addr.as_str() {
            "/tempo" => {
                let rate = number.filter(|rate| RATES.contains(rate))?;
                self.inbox.add(|messages| messages.beats_a_minute = Some(rate));
                return Some(());
            }
            "/pause" => Trigger::Pause(number.map(|number| number != 0.0)),
            "/next" => Trigger::Next,
            "/previous" => Trigger::Previous,
            "/restart" => Trigger::Restart,
            "/screenshot" => Trigger::Screenshot,
            "/tap" => Trigger::Tap(now),
            _ => return None,
        };
        // A button sends 1 when it is pressed, and 0 when it is let go.
        if number != Some(0.0) || matches!(trigger, Trigger::Pause(_)) {
            self.pass_on(trigger, now);
        }
        Some(())
    }

    fn pass_on(&mut self, trigger: Trigger, now: Instant) {
        self.triggers.retain(|(then, _)| now - *then < SECOND);
        let is_further_screenshot =
            trigger == Trigger::Screenshot && self.triggers.iter().any(|(_, old)| *old == trigger);
        if self.triggers.len() < TRIGGERS_A_SECOND && !is_further_screenshot {
            self.triggers.push_back((now, trigger));
            self.inbox.add(|messages| messages.triggers.push(trigger));
        }
    }
}

/// As `--set` takes it.
fn text(argument: &OscType) -> Option<String> {
    Some(match argument {
        OscType::Int(number) => number.to_string(),
        OscType::Long(number) => number.to_string(),
        OscType::Float(number) => number.to_string(),
        OscType::Double(number) => number.to_string(),
        OscType::Bool(is_true) => u8::from(*is_true).to_string(),
        OscType::String(text) => text.clone(),
        OscType::Color(OscColor { red, green, blue, .. }) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::super::Messages;
    use super::*;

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

    /// What waits after these have come at one instant, and how often the window was woken.
    fn after(packets: impl Iterator<Item = Vec<u8>> + Send + 'static) -> (Messages, usize) {
        let wakes = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&wakes);
        let inbox = Inbox::new(move || _ = counter.fetch_add(1, Ordering::SeqCst));
        let (mut listener, now) = (Listener::new(inbox.clone()), Instant::now());
        let hear = move || packets.for_each(|packet| listener.hear(&packet, now));
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn(hear)
            .unwrap()
            .join()
            .unwrap();
        (inbox.lock().take().unwrap_or_default(), wakes.load(Ordering::SeqCst))
    }

    #[test]
    fn a_flood_wakes_the_window_once_and_leaves_little() {
        let (messages, wakes) = after((0..5000).flat_map(|round| {
            let (last, other) = (packet("/set/A", vec![OscType::Int(round)]), format!("/set/B{round}"));
            [
                last,
                packet(&other, vec![1.into()]),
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
        let bundles = (0..(LARGEST_PACKET - 20) / 20).fold(packet("/restart", vec![]), |inner, _| bundled(inner));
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
