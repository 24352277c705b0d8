//! All that a scene lets one hear: its sound passes, and the music on its channels.

use std::ops::Range;
use std::sync::Arc;

use super::Scene;
use crate::diagnostic::Result;
use crate::media::Stream;
use crate::media::audio::{Stereo, Track};
use crate::render::{ParameterValues, Synthesizer};

impl Scene {
    /// Whether there is anything to hear.
    pub(crate) fn has_sound(&self) -> bool {
        self.plan().sound_steps().next().is_some() || !self.music().is_empty()
    }

    /// Left and right at 44100 Hz, from -1 to 1. Each call makes whole blocks of 2^18 samples, so ask for long ranges.
    pub(crate) fn sound(&self, parameters: &ParameterValues, samples: Range<u64>) -> Result<Vec<Stereo>> {
        let (mut soundtrack, mut sound) = (Soundtrack::new(self.clone(), parameters.clone()), Vec::new());
        for number in samples.start / Soundtrack::BLOCK..samples.end.div_ceil(Soundtrack::BLOCK) {
            let first = number * Soundtrack::BLOCK;
            let wanted =
                samples.start.saturating_sub(first) as usize..Soundtrack::BLOCK.min(samples.end - first) as usize;
            sound.extend(
                soundtrack
                    .block(number, &|| true)?
                    .into_iter()
                    .flatten()
                    .take(wanted.end)
                    .skip(wanted.start),
            );
        }
        Ok(sound)
    }

    /// Each piece once, in the order of the channels, so that the sum rounds the same way in every run.
    fn music(&self) -> Vec<&Arc<dyn Track>> {
        self.exact
            .streams
            .iter()
            .filter_map(|stream| {
                if let Stream::Music(track) = stream {
                    Some(track)
                } else {
                    None
                }
            })
            .collect()
    }
}

pub struct Soundtrack {
    scene: Scene,
    parameters: ParameterValues,
    /// Made when a sound pass first needs it.
    synthesizer: Option<Synthesizer>,
}

impl Soundtrack {
    /// Samples in a block.
    pub const BLOCK: u64 = Synthesizer::BLOCK;

    pub fn new(scene: Scene, parameters: ParameterValues) -> Self {
        Self {
            scene,
            parameters,
            synthesizer: None,
        }
    }

    /// None if `keep_going`, which is asked between the parts of a slow pass, says no.
    pub fn block(&mut self, number: u64, keep_going: &dyn Fn() -> bool) -> Result<Option<Vec<Stereo>>> {
        let first = number.wrapping_mul(Self::BLOCK);
        let mut mix = vec![[0.0; 2]; Self::BLOCK as usize];
        for (step, _) in self.scene.plan().sound_steps() {
            let synthesizer = match &mut self.synthesizer {
                Some(synthesizer) => synthesizer,
                none => none.insert(Synthesizer::new(self.scene.plan_for(&self.parameters)?)?),
            };
            let Some(samples) = synthesizer.block(step, first, &self.parameters, keep_going)? else {
                return Ok(None);
            };
            add(&mut mix, samples.into_iter().map(audible));
        }
        for track in self.scene.music() {
            add(
                &mut mix,
                (0..Self::BLOCK).map(|index| track.looped((first + index).cast_signed())),
            );
        }
        Ok(Some(mix.into_iter().map(audible).collect()))
    }
}

fn add(mix: &mut [Stereo], samples: impl Iterator<Item = Stereo>) {
    mix.iter_mut()
        .zip(samples)
        .for_each(|(sum, [left, right])| *sum = [sum[0] + left, sum[1] + right]);
}

fn audible(sample: Stereo) -> Stereo {
    sample.map(|side| if side.is_nan() { 0.0 } else { side.clamp(-1.0, 1.0) })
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
