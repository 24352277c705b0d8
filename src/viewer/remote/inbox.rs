//! The bounded set of messages into which the OSC and MIDI threads merge what they receive.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::project::parameters::MidiBinding;
use crate::viewer::command::{Command, Direction, ScreenshotSize, ShaderCommand};
use crate::viewer::tempo::Tempo;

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

/// The messages that have arrived since the window last took them. Of each value and each controller, only the last is
/// kept.
#[derive(Debug, Default, PartialEq)]
pub struct Messages {
    /// The values of parameters by name, written as `--set` takes them.
    pub values: BTreeMap<String, String>,
    /// The MIDI controllers that have moved, each with its position from 0 to 1.
    pub controllers: Vec<(MidiBinding, f64)>,
    pub triggers: Vec<Trigger>,
    /// The tempo of a MIDI clock.
    pub tempo: Option<Tempo>,
    pub beats_per_minute: Option<f64>,
    pub notices: Vec<String>,
}

/// The waiting messages, which the OSC and MIDI threads add to and the event thread takes.
#[derive(Clone)]
pub struct Inbox {
    waiting: Arc<Mutex<Option<Messages>>>,
    /// Wakes the event thread. It is called for the first message after the last ones were taken.
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Inbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            waiting: Arc::default(),
            wake: Arc::new(wake),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Option<Messages>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, change: impl FnOnce(&mut Messages)) {
        let mut waiting = self.lock();
        let is_first = waiting.is_none();
        change(waiting.get_or_insert_default());
        drop(waiting);
        if is_first {
            (self.wake)();
        }
    }

    pub fn notify(&self, notice: String) {
        self.add(|messages| messages.notices.push(notice));
    }
}

impl Messages {
    pub fn into_commands(self) -> Vec<Command> {
        let mut commands: Vec<_> = self.notices.into_iter().map(Command::Announce).collect();
        for (name, text) in self.values {
            commands.push(ShaderCommand::SetParameterText { name, text }.into());
        }
        for (binding, position) in self.controllers {
            commands.push(ShaderCommand::MoveController(binding, position).into());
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
