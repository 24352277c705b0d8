//! Stand-ins for the site's music: drums, bass, chords and an arpeggio, which between them fill the spectrum.
//!
//! A sample is a function of its index, so nothing is made ahead.

use std::f32::consts::TAU;

use super::field::{hash, random};
use crate::media::audio::{SAMPLE_RATE, Stereo, Track};

const STEPS_IN_BAR: u64 = 16;
const BARS: u64 = 32;
/// Four chords of A minor, in semitones from A.
const CHORDS: [[i32; 3]; 4] = [[0, 3, 7], [-4, 0, 3], [3, 7, 10], [-2, 2, 5]];

#[derive(Clone, Copy, Debug)]
pub struct Tune {
    /// Samples in a sixteenth note.
    step: u64,
    /// Semitones up from A minor. It also seeds the melody.
    key: i32,
}

impl Tune {
    pub const fn new(beats_per_minute: u64, key: i32) -> Self {
        Self {
            step: SAMPLE_RATE as u64 * 15 / beats_per_minute,
            key,
        }
    }

    fn hertz(&self, semitones: i32) -> f32 {
        220.0 * ((self.key + semitones) as f32 / 12.0).exp2()
    }

    /// Seconds into a note that starts every `steps`, and a gain that takes the clicks off its ends.
    fn note(&self, index: u64, steps: u64) -> (f32, f32) {
        let length = self.step * steps;
        let age = index % length;
        (
            age as f32 / SAMPLE_RATE as f32,
            (age.min(length - age) as f32 / 128.0).min(1.0),
        )
    }

    fn drums(&self, index: u64) -> f32 {
        let noise = |index: u64| random(index as i32, 0, 1) * 2.0 - 1.0;
        let (beat, gate) = self.note(index, 4);
        let kick = (TAU * (48.0 * beat + 3.0 * (1.0 - (-35.0 * beat).exp()))).sin() * (-9.0 * beat).exp();
        let is_backbeat = index / (4 * self.step) % 2 == 1;
        let snare = if is_backbeat {
            noise(index) * (-18.0 * beat).exp()
        } else {
            0.0
        };
        let hat = (noise(index) - noise(index + 1)) * (-55.0 * self.note(index, 2).0).exp();
        (0.3 * kick + 0.14 * snare) * gate + 0.04 * hat
    }
}

/// A sine that modulates its own phase, which adds harmonics as `brightness` grows.
fn voice(hertz: f32, seconds: f32, brightness: f32) -> f32 {
    let angle = TAU * (hertz * seconds).fract();
    (angle + brightness * angle.sin()).sin()
}

impl Track for Tune {
    fn length(&self) -> u64 {
        self.step * STEPS_IN_BAR * BARS
    }

    fn sample(&self, index: u64) -> Stereo {
        let step = index / self.step;
        let bar = step / STEPS_IN_BAR;
        let chord = CHORDS[bar as usize % CHORDS.len()];

        let (age, gate) = self.note(index, 2);
        let bass = 0.14 * gate * (-4.0 * age).exp() * voice(self.hertz(chord[0] - 12), age, 1.5);
        let (age, gate) = self.note(index, STEPS_IN_BAR);
        let pad = 0.03 * gate * chord.iter().map(|&note| voice(self.hertz(note), age, 0.8)).sum::<f32>();
        let (age, gate) = self.note(index, 1);
        let choice = hash(
            (step % (2 * STEPS_IN_BAR)) as i32,
            (bar / 8) as i32,
            self.key.cast_unsigned(),
        ) as usize;
        let pitch = self.hertz(chord[choice % 3] + [12, 24][choice / 3 % 2]);
        let pluck = (-14.0 * age).exp();
        let lead = 0.09 * gate * pluck * voice(pitch, age, 3.0 * pluck);
        // The drums rest in every eighth bar, so that a visualiser has a change to show.
        let middle = bass + pad + if bar % 8 == 7 { 0.0 } else { self.drums(index) };
        let pan = [0.3, 0.7][step as usize % 2];
        [middle + lead * (1.0 - pan), middle + lead * pan]
    }
}
