//! Captures the microphone, and keeps about the last second of its audio.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::Analyser;
use super::device::{AudioInput, Device};
use crate::diagnostic::{Error, Result};

/// An audio input that is being captured. Dropping it closes the device.
pub struct Microphone {
    history: Arc<Mutex<SampleHistory>>,
    /// The device is never locked. The mutex only makes it `Sync`.
    _device: Mutex<Device>,
}

/// The most recent mono samples from a microphone. Indices count from the start of the capture.
#[derive(Clone, Default)]
pub struct SampleHistory {
    samples: VecDeque<f32>,
    /// The index of the oldest sample that is still kept.
    first_index: i64,
}

impl Microphone {
    /// Starts capturing from the audio input whose name contains `name`, or from the default input.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let input = name.map(AudioInput::find_by_name).transpose()?;
        let history = Arc::new(Mutex::new(SampleHistory::default()));
        let device_history = Arc::clone(&history);
        let device = Device::open_input(input.as_ref(), move |samples| {
            let mut history = device_history.lock().unwrap_or_else(PoisonError::into_inner);
            history.append(samples);
        });
        let Some(device) = device else {
            let message = "cannot open the microphone: there is none, or the system does not let this program use it";
            return Err(Error::new(message));
        };
        Ok(Self {
            history,
            _device: Mutex::new(device),
        })
    }

    /// Returns a copy of the recent samples, so that the device's thread is not blocked while they are analysed.
    pub fn history(&self) -> SampleHistory {
        self.history.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl SampleHistory {
    /// Appends newly captured `samples`, and drops those that are too old to affect the audio texture.
    fn append(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        let excess = self.samples.len().saturating_sub(Analyser::HISTORY_SAMPLES);
        self.samples.drain(..excess);
        self.first_index += excess as i64;
    }

    /// Returns the index after the newest sample, which is the number of samples captured so far.
    pub fn end(&self) -> i64 {
        self.first_index + self.samples.len() as i64
    }

    /// Returns the sample at `index`, or silence if that sample has been dropped or has not been captured.
    pub fn sample(&self, index: i64) -> f32 {
        let Ok(offset) = usize::try_from(index - self.first_index) else {
            return 0.0;
        };
        self.samples.get(offset).copied().unwrap_or(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_history_gives_the_same_texture_as_the_whole_signal() {
        let signal = |index: i64| (index as f32 * 0.3).sin() / (1.0 + index as f32 / 500.0);
        let samples: Vec<_> = (0..100_000).map(signal).collect();
        let mut history = SampleHistory::default();
        for buffer in samples.chunks(441) {
            history.append(buffer);
        }
        assert_eq!(history.samples.len(), Analyser::HISTORY_SAMPLES);
        assert_eq!(
            Analyser::new().texture(history.end(), |index| history.sample(index)),
            Analyser::new().texture(100_000, signal)
        );
    }
}
