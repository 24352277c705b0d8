//! Keeps the last second that the microphone heard.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::Analyser;
use super::device::{AudioInput, Device};
use crate::diagnostic::{Error, Result};
use crate::media::Texture;

pub struct Microphone {
    heard: Arc<Mutex<Heard>>,
    /// A device cannot be shared between threads without a lock, even to do nothing with it.
    _device: Mutex<Device>,
}

#[derive(Clone, Default)]
struct Heard {
    recent: VecDeque<f32>,
    /// How many samples came before those.
    forgotten: i64,
}

impl Microphone {
    pub fn open(name: Option<&str>) -> Result<Self> {
        let input = name.map(AudioInput::find_by_name).transpose()?;
        let heard = Arc::new(Mutex::new(Heard::default()));
        let shared = Arc::clone(&heard);
        let device = Device::microphone(input.as_ref(), move |samples| {
            shared.lock().unwrap_or_else(PoisonError::into_inner).add(samples)
        });
        let cause = "cannot open the microphone: there is none, or the system does not let this program use it";
        Ok(Self {
            heard,
            _device: Mutex::new(device.ok_or_else(|| Error::new(cause))?),
        })
    }

    /// `analyse` is given the number of samples so far, and a way to read the recent ones.
    pub fn texture(&self, analyse: impl FnOnce(i64, &dyn Fn(i64) -> f32) -> Texture) -> Texture {
        // A copy, so that the device's thread does not wait for the analysis.
        let heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner).clone();
        heard.texture(analyse)
    }
}

impl Heard {
    fn add(&mut self, samples: &[f32]) {
        self.recent.extend(samples);
        let surplus = self.recent.len().saturating_sub(Analyser::REACH);
        self.recent.drain(..surplus);
        self.forgotten += surplus as i64;
    }

    fn texture(&self, analyse: impl FnOnce(i64, &dyn Fn(i64) -> f32) -> Texture) -> Texture {
        let sample = |index: i64| self.recent.get(usize::try_from(index - self.forgotten).ok()?).copied();
        analyse(self.forgotten + self.recent.len() as i64, &|index| {
            sample(index).unwrap_or(0.0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_gives_the_texture_of_all_that_was_heard() {
        let signal = |index: i64| (index as f32 * 0.3).sin() / (1.0 + index as f32 / 500.0);
        let mut heard = Heard::default();
        (0..100_000)
            .map(signal)
            .collect::<Vec<_>>()
            .chunks(441)
            .for_each(|samples| heard.add(samples));
        assert_eq!(heard.recent.len(), Analyser::REACH);
        assert_eq!(
            heard.texture(|end, kept| Analyser::new().texture(end, kept)),
            Analyser::new().texture(100_000, signal)
        );
    }
}
