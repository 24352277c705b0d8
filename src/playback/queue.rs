//! Turns rendered blocks of audio and the window's clock into the samples that the device plays.
//!
//! The playback position normally advances at the device's own pace. Only when it has drifted from the clock, or the
//! clock has jumped, does the queue fade out, seek, and fade in again. The queue owns no device and takes the current
//! time as an argument, so tests can drive it.

use std::ops::RangeInclusive;
use std::time::Instant;

use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::prepare::Soundtrack;

const RATE: f64 = SAMPLE_RATE as f64;
const BLOCK: u64 = Soundtrack::BLOCK;
/// How many seconds playback may fall behind the clock before it seeks.
const MAX_LAG: f64 = 0.08;
/// How many seconds playback may run ahead of the clock before it seeks. This is the larger limit, because a device
/// asks for its samples early.
const MAX_LEAD: f64 = 0.2;
/// The change of gain from one sample to the next during a fade, which makes a fade last 6 ms.
const FADE_STEP: f32 = 1.0 / 256.0;
/// The clock speeds at which audio plays. At other speeds there is silence.
const AUDIBLE_SPEEDS: RangeInclusive<f64> = 0.1..=8.0;

/// The few blocks of audio around the playback position, and the state of playing them.
#[derive(Default)]
pub struct AudioQueue {
    pub is_muted: bool,
    /// The last report of the window's clock. `None` while the clock is paused or runs at an inaudible speed.
    clock: Option<Clock>,
    blocks: Vec<Block>,
    /// The index of the next sample to play. It has a fraction at speeds other than 1.
    position: f64,
    /// How far `position` advances for each output sample. It outlasts `clock`, so that a fade-out keeps its pitch.
    speed: f64,
    /// The volume of the fade, from 0 to 1.
    gain: f32,
}

/// A reading of the window's clock, from which later times are extrapolated.
struct Clock {
    /// The shader time in seconds at the instant `read_at`.
    time: f64,
    read_at: Instant,
    speed: f64,
}

/// The [`BLOCK`] samples that start at sample `number * BLOCK`.
struct Block {
    number: u64,
    samples: Vec<Stereo>,
    /// Whether the block belongs to a scene that has been replaced.
    is_stale: bool,
}

impl AudioQueue {
    /// Records that the shader time is `time` at the instant `now`, and advances at `speed` from then on.
    pub fn set_clock(&mut self, time: f64, speed: f64, now: Instant) {
        self.clock = if AUDIBLE_SPEEDS.contains(&speed) && time.is_finite() {
            Some(Clock {
                time,
                read_at: now,
                speed,
            })
        } else {
            None
        };
    }

    /// Whether the clock runs at an audible speed and the queue is not muted.
    pub fn is_playing(&self) -> bool {
        self.clock.is_some() && !self.is_muted
    }

    /// Returns the sample index that the clock has reached at `now`, or `None` if nothing should be playing.
    fn clock_position(&self, now: Instant) -> Option<f64> {
        if self.is_muted {
            return None;
        }
        let clock = self.clock.as_ref()?;
        let elapsed = now.saturating_duration_since(clock.read_at).as_secs_f64();
        Some((clock.time + clock.speed * elapsed) * RATE)
    }

    /// Returns the numbers of the blocks to have ready, the most urgent first: the current one, the next one, and block
    /// 0, so that a restart is heard at once.
    pub fn wanted_blocks(&self, now: Instant) -> [u64; 3] {
        let position = self.clock_position(now).unwrap_or(self.position);
        let current = position as u64 / BLOCK;
        [current, current + 1, 0]
    }

    /// Returns the number of the most urgent block that is missing or stale.
    pub fn missing_block(&self, now: Instant) -> Option<u64> {
        let is_ready = |number| {
            self.blocks
                .iter()
                .any(|block| block.number == number && !block.is_stale)
        };
        self.wanted_blocks(now).into_iter().find(|&number| !is_ready(number))
    }

    /// Adds or replaces a block, and drops the blocks that are neither wanted nor playing.
    pub fn insert(&mut self, number: u64, samples: Vec<Stereo>, now: Instant) {
        let wanted = self.wanted_blocks(now);
        let playing = self.position as u64 / BLOCK;
        self.blocks.retain(|block| {
            let is_needed = wanted.contains(&block.number) || block.number == playing;
            is_needed && block.number != number
        });
        self.blocks.push(Block {
            number,
            samples,
            is_stale: false,
        });
    }

    /// Marks every block as needing to be rendered again. Each keeps playing until it is replaced.
    pub fn mark_stale(&mut self) {
        for block in &mut self.blocks {
            block.is_stale = true;
        }
    }

    /// Drops every block, which silences the output at once.
    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// Fills `output` with the next samples. The audio device's thread calls this.
    pub fn play(&mut self, output: &mut [Stereo], now: Instant) {
        if let Some(clock) = &self.clock {
            self.speed = clock.speed;
        }
        let mut clock_position = self.clock_position(now);
        for sample in output {
            *sample = self.next_sample(clock_position);
            if let Some(position) = &mut clock_position {
                *position += self.speed;
            }
        }
    }

    /// Returns one output sample, and advances the position and the fade. `clock_position` is where playback should be.
    fn next_sample(&mut self, clock_position: Option<f64>) -> Stereo {
        let mut is_in_sync = false;
        if let Some(clock_position) = clock_position {
            // A seek makes no click while the gain is zero.
            if self.gain == 0.0 {
                self.position = clock_position;
            }
            let lead_seconds = (self.position - clock_position) / (RATE * self.speed);
            is_in_sync = (-MAX_LAG..=MAX_LEAD).contains(&lead_seconds);
        }

        let sample = self.interpolated_sample();
        self.position += self.speed;
        let Some([left, right]) = sample else {
            self.gain = 0.0;
            return [0.0; 2];
        };
        let gain_change = if is_in_sync { FADE_STEP } else { -FADE_STEP };
        self.gain = (self.gain + gain_change).clamp(0.0, 1.0);
        [left * self.gain, right * self.gain]
    }

    /// Returns the audio at `position`, interpolated linearly, or `None` if its block has not been rendered.
    fn interpolated_sample(&self) -> Option<Stereo> {
        if self.position < 0.0 {
            return None;
        }
        let index = self.position as u64;
        let current = self.sample(index)?;
        // Interpolation dulls high frequencies, so at normal speed the position's fraction is ignored.
        if self.speed == 1.0 {
            return Some(current);
        }
        let next = self.sample(index.saturating_add(1)).unwrap_or(current);
        let fraction = self.position.fract() as f32;
        let interpolate = |channel: usize| current[channel] + fraction * (next[channel] - current[channel]);
        Some([interpolate(0), interpolate(1)])
    }

    /// Returns the sample at `index`, or `None` if its block has not been rendered.
    fn sample(&self, index: u64) -> Option<Stereo> {
        let block = self.blocks.iter().find(|block| block.number == index / BLOCK)?;
        block.samples.get((index % BLOCK) as usize).copied()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// A queue with a simulated clock. Each sample holds its own index on the left, and 1 on the right, so that the
    /// output shows the position and the gain.
    struct SimulatedPlayer {
        queue: AudioQueue,
        now: Instant,
    }

    impl SimulatedPlayer {
        fn new() -> Self {
            Self {
                queue: AudioQueue::default(),
                now: Instant::now(),
            }
        }

        fn playing(time: f64, speed: f64) -> Self {
            let mut player = Self::new();
            player.set_clock(time, speed);
            player
        }

        /// Sets the clock, and renders every block that the queue then wants.
        fn set_clock(&mut self, time: f64, speed: f64) {
            self.queue.set_clock(time, speed, self.now);
            while let Some(number) = self.queue.missing_block(self.now) {
                let samples = (number * BLOCK..(number + 1) * BLOCK).map(|index| [index as f32, 1.0]);
                self.queue.insert(number, samples.collect(), self.now);
            }
        }

        /// Plays a hundredth of a second, during which the clock moves by `milliseconds`.
        fn play(&mut self, milliseconds: u64) -> [Stereo; 441] {
            let mut output = [[f32::NAN; 2]; 441];
            self.queue.play(&mut output, self.now);
            self.now += Duration::from_millis(milliseconds);
            output
        }
    }

    #[test]
    fn no_sample_is_lost_to_jitter_or_between_blocks() {
        let mut player = SimulatedPlayer::playing(5.5, 1.0);
        player.play(10);
        let played: Vec<_> = [0, 0, 30, 5, 15]
            .repeat(20)
            .into_iter()
            .flat_map(|late| player.play(late))
            .collect();
        assert!(
            played
                .into_iter()
                .eq((242_991..287_091).map(|index| [index as f32, 1.0]))
        );
    }

    #[test]
    fn a_jump_and_a_pause_fade_and_do_not_click() {
        let mut player = SimulatedPlayer::playing(100.0, 1.0);
        let mut played = player.play(10).to_vec();
        player.set_clock(0.0, 1.0);
        played.extend([player.play(10), player.play(10)].concat());
        assert_eq!(played.last(), Some(&[881.0, 1.0]));
        player.set_clock(0.02, 0.0);
        played.extend(player.play(10));
        assert_eq!(played.last(), Some(&[0.0; 2]));
        assert!(
            played
                .windows(2)
                .all(|pair| (pair[0][1] - pair[1][1]).abs() <= FADE_STEP)
        );
    }

    #[test]
    fn a_slow_device_is_brought_back_to_the_clock() {
        let mut player = SimulatedPlayer::playing(0.0, 1.0);
        let heard = (0..400)
            .map(|iteration| (iteration, player.play(11)[0]))
            .filter(|(_, sample)| sample[1] == 1.0);
        let lags: Vec<_> = heard
            .map(|(iteration, sample)| f64::from(iteration) * 0.011 - f64::from(sample[0]) / RATE)
            .collect();
        assert!(
            lags.len() > 380 && lags.iter().all(|lag| (0.0..0.09).contains(lag)),
            "{lags:?}"
        );
    }

    #[test]
    fn speed_changes_the_pace_and_muting_silences() {
        let mut player = SimulatedPlayer::playing(0.0, 0.5);
        assert_eq!(player.play(10)[439], [219.5, 1.0]);
        player.queue.is_muted = true;
        assert_eq!(player.play(10)[440], [0.0; 2]);
    }

    #[test]
    fn a_late_block_joins_in_where_the_clock_is() {
        let mut player = SimulatedPlayer::new();
        player.queue.set_clock(0.0, 1.0, player.now);
        assert_eq!(player.play(1000), [[0.0; 2]; 441]);
        player.set_clock(1.0, 1.0);
        assert_eq!(player.play(10)[440], [44_540.0, 1.0]);
    }

    #[test]
    fn memory_is_bounded() {
        let mut player = SimulatedPlayer::playing(0.0, 1.0);
        for jump in 0..12 {
            player.set_clock(f64::from(jump) * 7.0, 1.0);
            player.play(10);
            assert!(player.queue.blocks.len() <= 4);
        }
    }
}
