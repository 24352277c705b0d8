//! Mixes a scene's audio: the output of its sound passes, and the music on its channels.

use std::ops::Range;
use std::sync::Arc;

use super::Scene;
use crate::diagnostic::Result;
use crate::media::Stream;
use crate::media::audio::{Stereo, Track};
use crate::render::{ParameterValues, Synthesizer};

impl Scene {
    /// Whether the scene has any audio to play.
    pub(crate) fn has_sound(&self) -> bool {
        let has_sound_pass = self.plan().sound_steps().next().is_some();
        has_sound_pass || !self.music_tracks().is_empty()
    }

    /// Renders a range of the scene's audio, as stereo samples from -1 to 1 at 44,100 Hz.
    ///
    /// Each call renders whole blocks of [`Soundtrack::BLOCK`] samples and keeps none, so ask for long ranges.
    pub(crate) fn sound(&self, parameters: &ParameterValues, samples: Range<u64>) -> Result<Vec<Stereo>> {
        let mut soundtrack = Soundtrack::new(self.clone(), parameters.clone());
        let mut output = Vec::new();
        let first_block = samples.start / Soundtrack::BLOCK;
        let end_block = samples.end.div_ceil(Soundtrack::BLOCK);
        for number in first_block..end_block {
            let block = soundtrack.block(number, &|| true)?.unwrap_or_default();
            let block_start = number * Soundtrack::BLOCK;
            let from = samples.start.saturating_sub(block_start) as usize;
            let to = (samples.end - block_start).min(Soundtrack::BLOCK) as usize;
            output.extend(block.into_iter().take(to).skip(from));
        }
        Ok(output)
    }

    /// Returns the music on the scene's channels. The order is that of the channels, so that the mix rounds the same
    /// way in every run.
    fn music_tracks(&self) -> Vec<&Arc<dyn Track>> {
        let mut tracks = Vec::new();
        for stream in &self.exact.streams {
            if let Stream::Music(track) = stream {
                tracks.push(track);
            }
        }
        tracks
    }
}

/// Renders a scene's audio one block at a time, with fixed parameter values.
pub struct Soundtrack {
    scene: Scene,
    parameters: ParameterValues,
    /// Runs the sound passes on the GPU. It is created for the first block of a scene that has such a pass.
    synthesizer: Option<Synthesizer>,
}

impl Soundtrack {
    /// The number of stereo samples in a block, which lasts about six seconds.
    pub const BLOCK: u64 = Synthesizer::BLOCK;

    pub fn new(scene: Scene, parameters: ParameterValues) -> Self {
        Self {
            scene,
            parameters,
            synthesizer: None,
        }
    }

    /// Renders the block that starts at sample `number * BLOCK`.
    ///
    /// `keep_going` is called between the tiles of a slow sound pass. If it returns false, the block is abandoned and
    /// the result is `None`.
    pub fn block(&mut self, number: u64, keep_going: &dyn Fn() -> bool) -> Result<Option<Vec<Stereo>>> {
        let first_sample = number.wrapping_mul(Self::BLOCK);
        let mut mix = vec![[0.0; 2]; Self::BLOCK as usize];
        for (step, _) in self.scene.plan().sound_steps() {
            let synthesizer = match &mut self.synthesizer {
                Some(synthesizer) => synthesizer,
                None => {
                    let plan = self.scene.plan_for(&self.parameters)?;
                    self.synthesizer.insert(Synthesizer::new(plan)?)
                }
            };
            let Some(samples) = synthesizer.block(step, first_sample, &self.parameters, keep_going)? else {
                return Ok(None);
            };
            add_to_mix(&mut mix, samples.into_iter().map(clamp_sample));
        }
        for track in self.scene.music_tracks() {
            let samples = (0..Self::BLOCK).map(|offset| track.looped((first_sample + offset).cast_signed()));
            add_to_mix(&mut mix, samples);
        }
        Ok(Some(mix.into_iter().map(clamp_sample).collect()))
    }
}

fn add_to_mix(mix: &mut [Stereo], samples: impl Iterator<Item = Stereo>) {
    for (sum, [left, right]) in mix.iter_mut().zip(samples) {
        sum[0] += left;
        sum[1] += right;
    }
}

/// Clamps both channels to the range from -1 to 1, and replaces NaN with silence.
fn clamp_sample(sample: Stereo) -> Stereo {
    sample.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DrawPath, Gpu, Project, SceneOptions};

    fn scene(code: &str, path: DrawPath) -> Scene {
        let project = Project::from_source("tune.glsl", &format!("{code}\nvoid mainImage(out vec4 O, vec2 P) {{}}"));
        let options = SceneOptions {
            path,
            ..SceneOptions::default()
        };
        Scene::build(&Gpu::new(None).unwrap(), project.unwrap(), &options).unwrap()
    }

    #[test]
    fn samples_come_in_order_across_a_block_boundary_on_both_paths() {
        let code = "vec2 mainSound(int samp, float time) { return vec2(float(samp % 1024) / 1024., time); }";
        let samples = Soundtrack::BLOCK - 600..Soundtrack::BLOCK + 600;
        let expected: Vec<_> = samples
            .clone()
            .map(|sample| [(sample % 1024) as f32 / 1024.0, 1.0])
            .collect();
        for path in [DrawPath::Fragment, DrawPath::Compute] {
            assert_eq!(
                scene(code, path).sound(&Default::default(), samples.clone()).unwrap(),
                expected
            );
        }
    }

    #[test]
    fn music_is_mixed_in_once_and_the_microphone_never() {
        let music = "#iChannel0 \"stock:music-1\"\n";
        let alone = scene(music, DrawPath::Auto)
            .sound(&Default::default(), 0..2000)
            .unwrap();
        let more = "#iChannel1 \"stock:music-1\"\n#iChannel2 \"microphone\"
            vec2 mainSound(int samp, float time) { return vec2(.25, intBitsToFloat(0x7fc00000 + samp)); }";
        let mixed = scene(&format!("{music}{more}"), DrawPath::Auto)
            .sound(&Default::default(), 0..2000)
            .unwrap();
        assert!(alone.iter().any(|sample| sample[0] > 0.1));
        assert!(alone.into_iter().map(|[left, right]| [left + 0.25, right]).eq(mixed));
        assert!(!scene("#iChannel0 \"microphone\"", DrawPath::Auto).has_sound());
    }
}
