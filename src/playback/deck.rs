//! Turns blocks of sound and a clock into the samples to play. It has no device, and is told the time.
//!
//! The device's pace rules from sample to sample. Only when that has drifted from the clock, or the clock has jumped,
//! does the deck fade out, move, and fade in again.

use std::time::Instant;

use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::prepare::Soundtrack;

const RATE: f64 = SAMPLE_RATE as f64;
const BLOCK: u64 = Soundtrack::BLOCK;
/// How many seconds playing may be behind the clock, and ahead of it. A device takes its samples early.
const DRIFT: [f64; 2] = [0.08, 0.2];
/// A fade takes 6 ms.
const FADE_STEP: f32 = 1.0 / 256.0;
/// Outside these speeds there is silence.
const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=8.0;

#[derive(Default)]
pub struct Deck {
    pub is_muted: bool,
    /// None while it does not run at a speed that can be heard.
    clock: Option<Clock>,
    blocks: Vec<Block>,
    /// The next sample to play, and how far each one moves it.
    position: f64,
    step: f64,
    gain: f32,
}

struct Clock {
    time: f64,
    at: Instant,
    speed: f64,
}

struct Block {
    number: u64,
    samples: Vec<Stereo>,
    is_outdated: bool,
}

impl Deck {
    pub fn follow(&mut self, time: f64, speed: f64, now: Instant) {
        self.clock = (SPEEDS.contains(&speed) && time.is_finite()).then_some(Clock { time, at: now, speed });
    }

    pub fn is_running(&self) -> bool {
        self.clock.is_some() && !self.is_muted
    }

    /// The sample that the clock is at.
    fn due(&self, now: Instant) -> Option<f64> {
        let clock = self.clock.as_ref().filter(|_| !self.is_muted)?;
        Some((clock.time + clock.speed * now.saturating_duration_since(clock.at).as_secs_f64()) * RATE)
    }

    /// The block that is due, the next, and the first, which lets a restart sound at once.
    pub fn wanted_blocks(&self, now: Instant) -> [u64; 3] {
        let current = self.due(now).unwrap_or(self.position) as u64 / BLOCK;
        [current, current + 1, 0]
    }

    pub fn missing_block(&self, now: Instant) -> Option<u64> {
        let has = |number| {
            self.blocks
                .iter()
                .any(|block| block.number == number && !block.is_outdated)
        };
        self.wanted_blocks(now).into_iter().find(|&number| !has(number))
    }

    /// Also drops the blocks that are neither wanted nor playing.
    pub fn insert(&mut self, number: u64, samples: Vec<Stereo>, now: Instant) {
        let (wanted, playing) = (self.wanted_blocks(now), self.position as u64 / BLOCK);
        self.blocks
            .retain(|block| block.number != number && (wanted.contains(&block.number) || block.number == playing));
        self.blocks.push(Block {
            number,
            samples,
            is_outdated: false,
        });
    }

    /// The blocks play on until each is replaced.
    pub fn outdate(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.is_outdated = true);
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    pub fn play(&mut self, output: &mut [Stereo], now: Instant) {
        self.step = self.clock.as_ref().map_or(self.step, |clock| clock.speed);
        let mut due = self.due(now);
        for sample in output {
            if self.gain == 0.0 {
                self.position = due.unwrap_or(self.position);
            }
            let lead = due.map(|due| (self.position - due) / (RATE * self.step));
            let is_in_step = lead.is_some_and(|lead| (-DRIFT[0]..=DRIFT[1]).contains(&lead));
            let value = self.between_samples();
            let change = if is_in_step { FADE_STEP } else { -FADE_STEP };
            self.gain = if value.is_some() {
                (self.gain + change).clamp(0.0, 1.0)
            } else {
                0.0
            };
            *sample = value.unwrap_or_default().map(|side| side * self.gain);
            self.position += self.step;
            due = due.map(|due| due + self.step);
        }
    }

    /// At normal speed it keeps to whole samples, since blending two would dull the sound.
    fn between_samples(&self) -> Option<Stereo> {
        let index = (self.position >= 0.0).then_some(self.position as u64)?;
        let share = if self.step == 1.0 {
            0.0
        } else {
            self.position.fract() as f32
        };
        let here = self.sample(index)?;
        let next = self.sample(index.saturating_add(1)).unwrap_or(here);
        Some([0, 1].map(|side| here[side] + share * (next[side] - here[side])))
    }

    fn sample(&self, index: u64) -> Option<Stereo> {
        let block = self.blocks.iter().find(|block| block.number == index / BLOCK)?;
        block.samples.get((index % BLOCK) as usize).copied()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// A deck whose left side is the sample's index and whose right side shows the gain, with a pretended time.
    struct Rig(Deck, Instant);

    impl Rig {
        fn playing(time: f64, speed: f64) -> Self {
            let mut rig = Self(Deck::default(), Instant::now());
            rig.follow(time, speed);
            rig
        }

        fn follow(&mut self, time: f64, speed: f64) {
            self.0.follow(time, speed, self.1);
            while let Some(number) = self.0.missing_block(self.1) {
                let samples = (number * BLOCK..(number + 1) * BLOCK).map(|index| [index as f32, 1.0]);
                self.0.insert(number, samples.collect(), self.1);
            }
        }

        /// Plays a hundredth of a second, during which the clock moves by `milliseconds`.
        fn play(&mut self, milliseconds: u64) -> [Stereo; 441] {
            let mut output = [[f32::NAN; 2]; 441];
            self.0.play(&mut output, self.1);
            self.1 += Duration::from_millis(milliseconds);
            output
        }
    }

    #[test]
    fn no_sample_is_lost_to_jitter_or_between_blocks() {
        let mut rig = Rig::playing(5.5, 1.0);
        rig.play(10);
        let played: Vec<_> = [0, 0, 30, 5, 15]
            .repeat(20)
            .into_iter()
            .flat_map(|late| rig.play(late))
            .collect();
        assert!(
            played
                .into_iter()
                .eq((242_991..287_091).map(|index| [index as f32, 1.0]))
        );
    }

    #[test]
    fn a_jump_and_a_pause_fade_and_do_not_click() {
        let mut rig = Rig::playing(100.0, 1.0);
        let mut played = rig.play(10).to_vec();
        rig.follow(0.0, 1.0);
        played.extend([rig.play(10), rig.play(10)].concat());
        assert_eq!(played.last(), Some(&[881.0, 1.0]));
        rig.follow(0.02, 0.0);
        played.extend(rig.play(10));
        assert_eq!(played.last(), Some(&[0.0; 2]));
        assert!(
            played
                .windows(2)
                .all(|pair| (pair[0][1] - pair[1][1]).abs() <= FADE_STEP)
        );
    }

    #[test]
    fn a_slow_device_is_brought_back_to_the_clock() {
        let mut rig = Rig::playing(0.0, 1.0);
        let heard = (0..400)
            .map(|round| (round, rig.play(11)[0]))
            .filter(|(_, sample)| sample[1] == 1.0);
        let lags: Vec<_> = heard
            .map(|(round, sample)| f64::from(round) * 0.011 - f64::from(sample[0]) / RATE)
            .collect();
        assert!(
            lags.len() > 380 && lags.iter().all(|lag| (0.0..0.09).contains(lag)),
            "{lags:?}"
        );
    }

    #[test]
    fn speed_changes_the_pace_and_muting_silences() {
        let mut rig = Rig::playing(0.0, 0.5);
        assert_eq!(rig.play(10)[439], [219.5, 1.0]);
        rig.0.is_muted = true;
        assert_eq!(rig.play(10)[440], [0.0; 2]);
    }

    #[test]
    fn a_late_block_joins_in_where_the_clock_is() {
        let mut rig = Rig(Deck::default(), Instant::now());
        rig.0.follow(0.0, 1.0, rig.1);
        assert_eq!(rig.play(1000), [[0.0; 2]; 441]);
        rig.follow(1.0, 1.0);
        assert_eq!(rig.play(10)[440], [44_540.0, 1.0]);
    }

    #[test]
    fn memory_is_bounded() {
        let mut rig = Rig::playing(0.0, 1.0);
        for jump in 0..12 {
            rig.follow(f64::from(jump) * 7.0, 1.0);
            rig.play(10);
            assert!(rig.0.blocks.len() <= 4);
        }
    }
}
