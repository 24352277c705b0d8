//! What MIDI's messages mean here: knobs, pads and the clock.

use std::time::Instant;

use crate::project::parameters::Knob;
use crate::viewer::remote::Inbox;
use crate::viewer::tempo::{TapTempo, Tempo};

const TICKS_A_BEAT: u32 = 24;
/// Two beats' worth evens out jitter, and still follows a change of tempo.
const TICKS_KEPT: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// With its share of the way, from 0 to 1.
    Turned(Knob, f64),
    Tick,
    Stop,
    Continue,
    Start,
    /// The number of the next tick.
    Position(u32),
}

impl Message {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let knob = |is_note, status: u8, number| Knob {
            is_note,
            number,
            channel: Some(status % 16 + 1),
        };
        Some(match *bytes {
            // From 120 up they are commands, such as "all notes off".
            [status @ 0xb0..=0xbf, number @ 0..120, value @ 0..128] => {
                Self::Turned(knob(false, status, number), f64::from(value) / 127.0)
            }
            [status @ 0x80..=0x9f, number @ 0..128, velocity] => {
                Self::Turned(knob(true, status, number), (status >= 0x90 && velocity > 0).into())
            }
            // It counts sixteenth notes.
            [0xf2, low, high] => Self::Position((u32::from(high) << 7 | u32::from(low)) * TICKS_A_BEAT / 4),
            [0xf8] => Self::Tick,
            [0xfa] => Self::Start,
            [0xfb] => Self::Continue,
            [0xfc] => Self::Stop,
            _ => return None,
        })
    }
}

pub struct Interpreter {
    inbox: Inbox,
    ticks: TapTempo,
    next_tick: u32,
    /// Many clocks tick on while their song stands still. It goes on from this tick.
    song_position: u32,
    tempo: Option<Tempo>,
}

impl Interpreter {
    pub fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            ticks: TapTempo::default(),
            next_tick: 0,
            song_position: 0,
            tempo: None,
        }
    }

    pub fn take(&mut self, message: Message, at: Instant) {
        match message {
            Message::Turned(knob, share) => {
                self.inbox.add(
                    |messages| match messages.knobs.iter_mut().find(|(known, _)| *known == knob) {
                        Some((_, last)) => *last = share,
                        None => messages.knobs.push((knob, share)),
                    },
                )
            }
            Message::Tick => {
                let beat = f64::from(self.next_tick) / f64::from(TICKS_A_BEAT);
                self.tempo = Some(self.ticks.add(at, beat, TICKS_KEPT, self.tempo));
                self.next_tick = self.next_tick.wrapping_add(1);
                self.inbox.add(|messages| messages.tempo = self.tempo);
            }
            Message::Stop => self.song_position = self.next_tick,
            Message::Continue => self.jump_to(self.song_position),
            Message::Start => self.jump_to(0),
            Message::Position(tick) => self.jump_to(tick),
        }
    }

    fn jump_to(&mut self, tick: u32) {
        self.next_tick = tick;
        self.song_position = tick;
        self.ticks = TapTempo::default();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_clock_with_jitter_gives_its_tempo_and_the_songs_beat() {
        let (inbox, start) = (Inbox::new(|| ()), Instant::now());
        let mut interpreter = Interpreter::new(inbox.clone());
        let mut hear = |bytes: &[u8], milliseconds| {
            interpreter.take(
                Message::read(bytes).unwrap(),
                start + Duration::from_millis(milliseconds),
            );
        };
        (0..5).for_each(|tick| hear(&[0xf8], 25 * tick));
        hear(&[0xf2, 16, 0], 990);
        hear(&[0xfb], 990);
        (0..96).for_each(|tick| hear(&[0xf8], 999 + 25 * tick + tick % 3));
        let tempo = inbox.lock().take().unwrap().tempo.unwrap();
        assert!((tempo.beats_a_minute - 100.0).abs() < 0.1, "{tempo:?}");
        assert!(
            (tempo.beat_at(start + Duration::from_secs(4)) - 9.0).abs() < 0.01,
            "{tempo:?}"
        );
    }
}
