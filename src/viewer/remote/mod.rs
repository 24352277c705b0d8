//! Turns OSC and MIDI into commands. Their threads fold what arrives into one bounded set of [`Messages`], which the
//! window takes when it has time, so that a flood cannot queue up.

mod midi;
mod osc;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Options;
use super::capture::ScreenshotSize;
use super::command::{Command, ShaderCommand};
use super::event::{Event, EventSender};
use super::playlist::Direction;
use super::tempo::Tempo;
use super::timers::{Timer, Timers};
use crate::diagnostic::Result;
use crate::project::parameters::MidiBinding;

/// The window takes messages at most this often.
const TAKE_INTERVAL: Duration = Duration::from_millis(8);

/// A message that does something once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Next,
    Previous,
    /// Pauses or plays. With None, it toggles.
    Pause(Option<bool>),
    Restart,
    Screenshot,
    Tap(Instant),
}

/// The messages that have arrived since the window last took them. Of each value and each knob, only the last is kept.
#[derive(Debug, Default, PartialEq)]
pub struct Messages {
    /// The values of parameters by name, written as `--set` takes them.
    pub values: BTreeMap<String, String>,
    /// The knobs that have moved, each with its position from 0 to 1.
    pub knobs: Vec<(MidiBinding, f64)>,
    pub triggers: Vec<Trigger>,
    /// The tempo of a MIDI clock.
    pub tempo: Option<Tempo>,
    pub beats_per_minute: Option<f64>,
    pub notices: Vec<String>,
}

#[derive(Clone)]
struct Inbox {
    waiting: Arc<Mutex<Option<Messages>>>,
    /// Wakes the event thread. It is called for the first message after the last ones were taken.
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Inbox {
    fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            waiting: Arc::default(),
            wake: Arc::new(wake),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Messages>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, change: impl FnOnce(&mut Messages)) {
        let mut waiting = self.lock();
        let is_first = waiting.is_none();
        change(waiting.get_or_insert_default());
        drop(waiting);
        if is_first {
            (self.wake)();
        }
    }

    fn notify(&self, notice: String) {
        self.add(|messages| messages.notices.push(notice));
    }
}

pub struct Remote {
    inbox: Inbox,
    next_take: Instant,
}

impl Remote {
    /// Starts to listen. Returns None if the user has asked for neither OSC nor MIDI.
    pub fn start(options: &Options, events: &EventSender) -> Result<Option<Self>> {
        if !options.has_remote() {
            return Ok(None);
        }
        let events = events.clone();
        let inbox = Inbox::new(move || events.send(Event::Wake));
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

impl Messages {
    fn into_commands(self) -> Vec<Command> {
        let mut commands: Vec<_> = self.notices.into_iter().map(Command::Announce).collect();
        for (name, text) in self.values {
            commands.push(ShaderCommand::SetParameterText { name, text }.into());
        }
        for (knob, position) in self.knobs {
            commands.push(ShaderCommand::TurnKnob(knob, position).into());
        }
        commands.extend(self.tempo.map(Command::SetTempo));
        commands.extend(self.beats_per_minute.map(Command::SetBeatsPerMinute));
        commands.extend(self.triggers.into_iter().map(Command::from));
        commands
    }
}

impl From<Trigger> for Command {
    fn from(trigger: Trigger) -> Self {
        match trigger {
            Trigger::Next => Self::Step(Direction::Forwards),
            Trigger::Previous => Self::Step(Direction::Backwards),
            Trigger::Pause(Some(is_paused)) => ShaderCommand::SetPaused(is_paused).into(),
            Trigger::Pause(None) => ShaderCommand::TogglePause.into(),
            Trigger::Restart => ShaderCommand::Restart.into(),
            Trigger::Screenshot => Self::Screenshot(ScreenshotSize::AsShown),
            Trigger::Tap(at) => Self::Tap(at),
        }
    }
}
