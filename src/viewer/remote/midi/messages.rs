//! Parses MIDI messages, and turns them into controller positions and a tempo.

use std::time::Instant;

use crate::project::parameters::MidiBinding;
use crate::viewer::remote::inbox::Inbox;
use crate::viewer::tempo::{TapTempo, Tempo};

/// A MIDI clock sends this many ticks for each quarter note.
const TICKS_PER_BEAT: u32 = 24;
/// The tempo is fitted to this many clock ticks. Two beats are enough to even out jitter, and few enough to follow a
/// change of tempo.
const TEMPO_WINDOW_TICKS: usize = 48;

// The status bytes of channel messages, whose low four bits are the channel.
const NOTE_OFF: u8 = 0x80;
const NOTE_ON: u8 = 0x90;
const CONTROL_CHANGE: u8 = 0xb0;

// The status bytes of system messages.
const SONG_POSITION: u8 = 0xf2;
const CLOCK: u8 = 0xf8;
const START: u8 = 0xfa;
const CONTINUE: u8 = 0xfb;
const STOP: u8 = 0xfc;

/// The largest value of a data byte.
const MAX_DATA: u8 = 127;
/// Controller numbers from this one up are channel mode commands, such as "all notes off", and not controllers.
const FIRST_CHANNEL_MODE: u8 = 120;

/// The MIDI messages that the viewer responds to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// A controller or a note has a new value from 0 to 1. A note is 1 while it is held.
    Control { binding: MidiBinding, value: f64 },
    /// One tick of the MIDI clock.
    Clock,
    /// The song starts from its beginning.
    Start,
    /// The song resumes from where it stopped, or from the last song position.
    Continue,
    /// The song stops.
    Stop,
    /// The song moves, so that the next clock tick has this number.
    SongPosition { tick: u32 },
}

impl Message {
    /// Parses one complete MIDI message. Returns `None` if it is malformed, or of a kind that the viewer ignores.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [CLOCK] => Some(Self::Clock),
            [START] => Some(Self::Start),
            [CONTINUE] => Some(Self::Continue),
            [STOP] => Some(Self::Stop),
            [SONG_POSITION, low, high] => {
                let sixteenth_notes = (u32::from(high) << 7) | u32::from(low);
                let tick = sixteenth_notes * TICKS_PER_BEAT / 4;
                Some(Self::SongPosition { tick })
            }
            [status, number, data] => Self::parse_channel_message(status, number, data),
            _ => None,
        }
    }

    /// Parses a note or a control change. `data` is the note's velocity, or the controller's value.
    fn parse_channel_message(status: u8, number: u8, data: u8) -> Option<Self> {
        let kind = status & 0xf0;
        let value = match kind {
            CONTROL_CHANGE if number < FIRST_CHANNEL_MODE && data <= MAX_DATA => f64::from(data) / f64::from(MAX_DATA),
            NOTE_ON if number <= MAX_DATA && data > 0 => 1.0,
            // A Note On with a velocity of 0 is a Note Off.
            NOTE_ON | NOTE_OFF if number <= MAX_DATA => 0.0,
            _ => return None,
        };
        let binding = MidiBinding {
            is_note: kind != CONTROL_CHANGE,
            number,
            channel: Some((status & 0x0f) + 1),
        };
        Some(Self::Control { binding, value })
    }
}

/// Tracks the MIDI clock, and puts controller positions and the tempo into the window's inbox.
pub struct Interpreter {
    inbox: Inbox,
    /// Fits a tempo to the recent clock ticks.
    tempo_estimator: TapTempo,
    /// The number of the next clock tick, counted from the start of the song.
    next_tick: u32,
    /// The tick that Continue resumes from. It differs from `next_tick`, because many clocks keep ticking while their
    /// song is stopped.
    resume_tick: u32,
    tempo: Option<Tempo>,
}

impl Interpreter {
    pub fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            tempo_estimator: TapTempo::default(),
            next_tick: 0,
            resume_tick: 0,
            tempo: None,
        }
    }

    /// Applies a message that arrived at `received_at`.
    pub fn handle(&mut self, message: Message, received_at: Instant) {
        match message {
            Message::Control { binding, value } => self.set_controller(binding, value),
            Message::Clock => self.count_tick(received_at),
            Message::Start => self.jump_to(0),
            Message::Continue => self.jump_to(self.resume_tick),
            Message::Stop => self.resume_tick = self.next_tick,
            Message::SongPosition { tick } => self.jump_to(tick),
        }
    }

    /// Puts a controller's value into the inbox, replacing any earlier value that the window has not taken yet.
    fn set_controller(&self, binding: MidiBinding, value: f64) {
        self.inbox.add(|messages| {
            let waiting = messages.controllers.iter_mut().find(|(other, _)| *other == binding);
            match waiting {
                Some((_, waiting_value)) => *waiting_value = value,
                None => messages.controllers.push((binding, value)),
            }
        });
    }

    fn count_tick(&mut self, received_at: Instant) {
        let beat = f64::from(self.next_tick) / f64::from(TICKS_PER_BEAT);
        let tempo = self
            .tempo_estimator
            .add(received_at, beat, TEMPO_WINDOW_TICKS, self.tempo);
        self.tempo = Some(tempo);
        self.next_tick = self.next_tick.wrapping_add(1);
        self.inbox.add(|messages| messages.tempo = Some(tempo));
    }

    /// Moves the song to `tick`. The earlier ticks are forgotten, because a fit across the jump would be wrong.
    fn jump_to(&mut self, tick: u32) {
        self.next_tick = tick;
        self.resume_tick = tick;
        self.tempo_estimator = TapTempo::default();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_clock_with_jitter_gives_its_tempo_and_the_songs_beat() {
        let inbox = Inbox::new(|| ());
        let start = Instant::now();
        let mut interpreter = Interpreter::new(inbox.clone());
        let mut receive = |bytes: &[u8], milliseconds| {
            let message = Message::parse(bytes).unwrap();
            interpreter.handle(message, start + Duration::from_millis(milliseconds));
        };
        for tick in 0..5 {
            receive(&[0xf8], 25 * tick);
        }
        // The song continues from its 16th sixteenth note, which is beat 4.
        receive(&[0xf2, 16, 0], 990);
        receive(&[0xfb], 990);
        for tick in 0..96 {
            receive(&[0xf8], 999 + 25 * tick + tick % 3);
        }
        let tempo = inbox.lock().take().unwrap().tempo.unwrap();
        assert!((tempo.beats_per_minute - 100.0).abs() < 0.1, "{tempo:?}");
        assert!(
            (tempo.beat_at(start + Duration::from_secs(4)) - 9.0).abs() < 0.01,
            "{tempo:?}"
        );
    }
}
