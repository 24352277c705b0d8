//! Placeholders for Shadertoy's music: drums, bass, chords and an arpeggio, which together fill the spectrum.
//!
//! Each sample is a pure function of its index, so nothing is computed in advance.

use std::f32::consts::TAU;

use super::hash::{hash, random};
use crate::media::audio::{SAMPLE_RATE, Stereo, Track};

/// The tune's grid is made of steps, each of which is a sixteenth note.
const STEPS_PER_BEAT: u64 = 4;
const STEPS_PER_BAR: u64 = 16;
const BAR_COUNT: u64 = 32;
/// The number of samples over which a note fades in and out, so that it does not click.
const FADE_SAMPLES: f32 = 128.0;
/// Four chords of A minor, in semitones from A. Each lasts one bar.
const CHORDS: [[i32; 3]; 4] = [[0, 3, 7], [-4, 0, 3], [3, 7, 10], [-2, 2, 5]];

/// A synthesised piece of music of 32 bars.
#[derive(Clone, Copy, Debug)]
pub struct Tune {
    samples_per_step: u64,
    /// The key, in semitones above A minor. It also seeds the melody.
    key: i32,
}

/// A position within a note.
struct Note {
    /// The seconds since the note began.
    age: f32,
    /// A gain that is 1, except that it ramps from and to 0 at the note's ends.
    fade: f32,
}

impl Tune {
    /// Creates a tune with the given tempo. `key` transposes it from A minor, in semitones.
    pub const fn new(beats_per_minute: u64, key: i32) -> Self {
        Self {
            samples_per_step: SAMPLE_RATE as u64 * (60 / STEPS_PER_BEAT) / beats_per_minute,
            key,
        }
    }

    /// Returns the frequency in Hz of the note that is `semitones` above the tune's root. In A minor, the root is 220
    /// Hz.
    fn frequency(&self, semitones: i32) -> f32 {
        220.0 * ((self.key + semitones) as f32 / 12.0).exp2()
    }

    /// Returns how far sample `index` is into its note, for an instrument that starts a note every `steps_per_note`
    /// sixteenth notes.
    fn note_at(&self, index: u64, steps_per_note: u64) -> Note {
        let length = self.samples_per_step * steps_per_note;
        let since_start = index % length;
        let from_nearest_end = since_start.min(length - since_start);
        Note {
            age: since_start as f32 / SAMPLE_RATE as f32,
            fade: (from_nearest_end as f32 / FADE_SAMPLES).min(1.0),
        }
    }

    /// Returns sample `index` of the drums: a kick on every beat, a snare on every second beat, and a hi-hat on every
    /// eighth note.
    fn drums(&self, index: u64) -> f32 {
        let noise = |index: u64| random(index as i32, 0, 1) * 2.0 - 1.0;
        let beat = self.note_at(index, STEPS_PER_BEAT);

        // The kick is a sine whose pitch falls quickly to 48 Hz.
        let kick_cycles = 48.0 * beat.age + 3.0 * (1.0 - (-35.0 * beat.age).exp());
        let kick = (TAU * kick_cycles).sin() * (-9.0 * beat.age).exp();

        let is_backbeat = index / (STEPS_PER_BEAT * self.samples_per_step) % 2 == 1;
        let snare = if is_backbeat {
            noise(index) * (-18.0 * beat.age).exp()
        } else {
            0.0
        };

        // The difference of neighbouring noise samples is high-pass filtered noise.
        let hi_hat = (noise(index) - noise(index + 1)) * (-55.0 * self.note_at(index, 2).age).exp();
        (0.3 * kick + 0.14 * snare) * beat.fade + 0.04 * hi_hat
    }

    /// Returns sample `index` of the bass, which plays the root of `chord` in eighth notes, an octave down.
    fn bass(&self, index: u64, chord: [i32; 3]) -> f32 {
        let note = self.note_at(index, 2);
        0.14 * note.fade * (-4.0 * note.age).exp() * fm_oscillator(self.frequency(chord[0] - 12), note.age, 1.5)
    }

    /// Returns sample `index` of the pad, which holds all three notes of `chord` for a bar.
    fn pad(&self, index: u64, chord: [i32; 3]) -> f32 {
        let note = self.note_at(index, STEPS_PER_BAR);
        let voices = chord.map(|semitones| fm_oscillator(self.frequency(semitones), note.age, 0.8));
        0.03 * note.fade * voices.iter().sum::<f32>()
    }

    /// Returns sample `index` of the arpeggio, which plucks a random note of `chord`, one or two octaves up, on each
    /// sixteenth note. Its pattern repeats every two bars, and changes every eight.
    fn arpeggio(&self, index: u64, chord: [i32; 3]) -> f32 {
        let step = index / self.samples_per_step;
        let step_in_pattern = step % (2 * STEPS_PER_BAR);
        let section = step / STEPS_PER_BAR / 8;
        let choice = hash(step_in_pattern as i32, section as i32, self.key.cast_unsigned()) as usize;
        let frequency = self.frequency(chord[choice % 3] + [12, 24][choice / 3 % 2]);

        let note = self.note_at(index, 1);
        let decay = (-14.0 * note.age).exp();
        0.09 * note.fade * decay * fm_oscillator(frequency, note.age, 3.0 * decay)
    }
}

/// Returns the value after `seconds` of a sine wave whose phase is modulated by a sine of the same `frequency`. A
/// higher `brightness` adds more harmonics.
fn fm_oscillator(frequency: f32, seconds: f32, brightness: f32) -> f32 {
    let angle = TAU * (frequency * seconds).fract();
    (angle + brightness * angle.sin()).sin()
}

impl Track for Tune {
    fn length(&self) -> u64 {
        self.samples_per_step * STEPS_PER_BAR * BAR_COUNT
    }

    /// Synthesises stereo sample `index`. The bass, pad and drums are centred, and the arpeggio alternates between the
    /// sides.
    fn sample(&self, index: u64) -> Stereo {
        let step = index / self.samples_per_step;
        let bar = step / STEPS_PER_BAR;
        let chord = CHORDS[bar as usize % CHORDS.len()];

        // The drums rest in every eighth bar, so that a visualiser has a change to show.
        let drums = if bar % 8 == 7 { 0.0 } else { self.drums(index) };
        let center = self.bass(index, chord) + self.pad(index, chord) + drums;
        let arpeggio = self.arpeggio(index, chord);
        let pan = [0.3, 0.7][step as usize % 2];
        [center + arpeggio * (1.0 - pan), center + arpeggio * pan]
    }
}
