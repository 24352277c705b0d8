//! OSC and MIDI. Their threads fold what arrives into one small set of [`Messages`], which the window takes when it has
//! time, so that no flood queues up.

mod midi;
mod osc;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::tempo::Tempo;
use super::{Event, EventSender, Options};
use crate::diagnostic::Result;
use crate::project::parameters::Knob;

/// The window takes messages no more often than this.
const PERIOD: Duration = Duration::from_millis(8);
/// Names that are refused are told once each, and only so many.
const MOST_REFUSALS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Next,
    Previous,
    /// With None, it toggles.
    Pause(Option<bool>),
    Restart,
    Screenshot,
    Tap(Instant),
}

/// Of each value and each knob, only the last counts.
#[derive(Debug, Default, PartialEq)]
pub struct Messages {
    /// By name, as `--set` takes them.
    pub values: BTreeMap<String, String>,
    /// Each with its share of the way, from 0 to 1.
    pub knobs: Vec<(Knob, f64)>,
    pub triggers: Vec<Trigger>,
    /// That of a MIDI clock.
    pub tempo: Option<Tempo>,
    pub beats_a_minute: Option<f64>,
    pub notices: Vec<String>,
}

#[derive(Clone)]
struct Inbox {
    waiting: Arc<Mutex<Option<Messages>>>,
    /// Called for the first message since the last were taken.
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
    refused: BTreeSet<String>,
}

impl Remote {
    /// None if the user has asked for neither.
    pub fn start(options: &Options, mailbox: &EventSender) -> Result<Option<Self>> {
        let mailbox = Mutex::new(mailbox.clone());
        let inbox = Inbox::new(move || {
            mailbox
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .post(Event::Called)
        });
        if let Some(address) = options.osc {
            osc::listen(address, inbox.clone())?;
        }
        if let Some(ports) = &options.midi {
            midi::listen(ports.clone(), inbox.clone());
        }
        let is_wanted = options.osc.is_some() || options.midi.is_some();
        Ok(is_wanted.then(|| Self {
            inbox,
            next_take: Instant::now(),
            refused: BTreeSet::new(),
        }))
    }

    pub fn take(&mut self, now: Instant) -> Option<Messages> {
        let messages = self.inbox.lock().take_if(|_| now >= self.next_take)?;
        self.next_take = now + PERIOD;
        Some(messages)
    }

    /// When those that wait can be taken.
    pub fn due(&self) -> Option<Instant> {
        self.inbox.lock().is_some().then_some(self.next_take)
    }

    pub fn is_first_refusal(&mut self, name: &str) -> bool {
        self.refused.len() < MOST_REFUSALS && self.refused.insert(name.to_owned())
    }
}
