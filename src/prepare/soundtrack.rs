//! Mixes a scene's audio: the output of its sound passes, the tracks on its channels, and in the window the audio of
//! a filter's input videos.

use std::ops::Range;
use std::sync::Arc;

use super::Scene;
use crate::diagnostic::Result;
use crate::media::audio::{SAMPLE_RATE, Stereo, Track};
use crate::media::{Cue, Stream};
use crate::project::{Channel, Input, Transition};
use crate::render::{ParameterValues, Synthesizer};

impl Scene {
    /// Adds the audio of a filter's input videos to the scene's own. Scenes that are rebuilt from the result keep it.
    ///
    /// The window uses this. An export does not, because it takes the audio tracks from the input files themselves.
    pub(crate) fn with_input_audio(mut self) -> Self {
        self.plays_input_audio = true;
        self
    }

    /// Whether the scene has any audio to play.
    pub(crate) fn has_audio(&self) -> bool {
        let has_sound_pass = self.plan().sound_steps().next().is_some();
        has_sound_pass || !self.audio_tracks().is_empty() || !self.audible_inputs().is_empty()
    }

    /// Renders a range of the scene's audio, as stereo samples from -1 to 1 at 44,100 Hz.
    ///
    /// Each call renders whole blocks of [`Soundtrack::BLOCK`] samples and keeps none, so ask for long ranges.
    pub(crate) fn render_audio(&self, parameters: &ParameterValues, samples: Range<u64>) -> Result<Vec<Stereo>> {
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

    /// Returns the audio tracks on the scene's channels. The order is that of the channels, so that the mix rounds the
    /// same way in every run.
    fn audio_tracks(&self) -> Vec<&Arc<dyn Track>> {
        let inputs = self.audible_inputs();
        let mut tracks = Vec::new();
        for (channel, stream) in self.media.streams.iter().zip(&self.exact.streams) {
            // An ISF effect analyses its input's audio through a channel, which must not play it a second time.
            let is_input_audio = inputs.iter().any(|input| input.is_audio_of(channel));
            if !is_input_audio && let Stream::Audio(track) = stream {
                tracks.push(track);
            }
        }
        tracks
    }

    /// Returns the input videos that are heard. As in an export, these are both inputs of a transition, and otherwise
    /// the first of the first two inputs that has audio.
    fn audible_inputs(&self) -> Vec<AudibleInput<'_>> {
        if !self.plays_input_audio {
            return Vec::new();
        }
        let filtered = &self.project.filter_state;
        let mut inputs = Vec::new();
        for (index, cue) in filtered.cues.iter().take(2).enumerate() {
            let fade = match filtered.transition {
                Some(transition) if index == 0 => Fade::Out(transition),
                Some(transition) => Fade::In(transition),
                None => Fade::None,
            };
            if cue.has_audio() {
                inputs.push(AudibleInput { cue, fade });
            }
        }
        if filtered.transition.is_none() {
            inputs.truncate(1);
        }
        inputs
    }
}

/// A filter's input video whose audio is part of the mix.
struct AudibleInput<'a> {
    cue: &'a Cue,
    fade: Fade,
}

/// How an input's volume depends on the progress of a transition.
enum Fade {
    None,
    Out(Transition),
    In(Transition),
}

impl AudibleInput<'_> {
    /// Whether `channel` reads the audio of this input's file.
    fn is_audio_of(&self, channel: &Channel) -> bool {
        match channel.input.source() {
            Input::Audio(media) => media.files == self.cue.footage.files(),
            _ => false,
        }
    }

    /// Returns the block of this input's audio that starts at `first_sample`, with its fade applied.
    fn block(&self, first_sample: u64) -> Vec<Stereo> {
        let mut samples = self.cue.audio(first_sample, Soundtrack::BLOCK as usize);
        for (offset, sample) in samples.iter_mut().enumerate() {
            let time = (first_sample as f64 + offset as f64) / f64::from(SAMPLE_RATE);
            let gain = match &self.fade {
                Fade::None => 1.0,
                Fade::Out(transition) => 1.0 - transition.progress(time),
                Fade::In(transition) => transition.progress(time),
            };
            *sample = sample.map(|value| value * gain as f32);
        }
        samples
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
        for track in self.scene.audio_tracks() {
            let samples = (0..Self::BLOCK).map(|offset| track.looped_sample((first_sample + offset).cast_signed()));
            add_to_mix(&mut mix, samples);
        }
        for input in self.scene.audible_inputs() {
            add_to_mix(&mut mix, input.block(first_sample).into_iter());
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
    use std::fs;
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::media::ffmpeg;
    use crate::{DrawPath, Footage, Gpu, LoadOptions, Project, SceneOptions};

    const FILTER: &str = "#iChannel0 \"input\"
        void mainImage(out vec4 O, vec2 P) { O = texture(iChannel0, P / iResolution.xy); }";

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
                scene(code, path)
                    .render_audio(&Default::default(), samples.clone())
                    .unwrap(),
                expected
            );
        }
    }

    #[test]
    fn an_audio_track_is_mixed_in_once_and_the_microphone_never() {
        let music = "#iChannel0 \"stock:music-1\"\n";
        let alone = scene(music, DrawPath::Auto)
            .render_audio(&Default::default(), 0..2000)
            .unwrap();
        let more = "#iChannel1 \"stock:music-1\"\n#iChannel2 \"microphone\"
            vec2 mainSound(int samp, float time) { return vec2(.25, intBitsToFloat(0x7fc00000 + samp)); }";
        let mixed = scene(&format!("{music}{more}"), DrawPath::Auto)
            .render_audio(&Default::default(), 0..2000)
            .unwrap();
        assert!(alone.iter().any(|sample| sample[0] > 0.1));
        assert!(alone.into_iter().map(|[left, right]| [left + 0.25, right]).eq(mixed));
        assert!(!scene("#iChannel0 \"microphone\"", DrawPath::Auto).has_audio());
    }

    /// Writes a video of `frames` frames at 24 fps. With a `level`, which is an expression in the time `t`, it has a
    /// mono track of four seconds.
    fn write_clip(path: PathBuf, frames: u32, level: Option<&str>) -> PathBuf {
        let mut command = ffmpeg::command();
        command.args([
            "-f",
            "lavfi",
            "-i",
            &format!("color=s=16x16:r=24,trim=end_frame={frames}"),
        ]);
        if let Some(level) = level {
            command.args(["-f", "lavfi", "-i", &format!("aevalsrc={level}:s=44100:d=4")]);
        }
        command.args(["-c:v", "png", "-c:a", "pcm_f32le"]).arg(&path);
        assert!(command.status().unwrap().success());
        path
    }

    /// Builds the shader `code` with `inputs`, as an export does.
    fn filter_scene(shader: PathBuf, code: &str, inputs: &[&Path]) -> Scene {
        fs::write(&shader, code).unwrap();
        let mut options = LoadOptions::default();
        for input in inputs {
            options.filtering.inputs.push(Footage::open(input, 24.0).unwrap());
        }
        let project = Project::load(shader, &options).unwrap();
        Scene::build(&Gpu::new(None).unwrap(), project, &SceneOptions::default()).unwrap()
    }

    #[track_caller]
    fn assert_level(scene: &Scene, time: f64, expected: f32) {
        let index = (time * 44_100.0).round() as u64;
        let [left, right] = scene.render_audio(&Default::default(), index..index + 1).unwrap()[0];
        assert!(
            (left - expected).abs() < 1e-4 && left == right,
            "at {time} s the levels are {left} and {right}, and not {expected}"
        );
    }

    #[test]
    fn an_inputs_audio_loops_with_its_video_and_plays_only_on_request() {
        let folder = tempfile::tempdir().unwrap();
        // The video lasts 45,937.5 samples, and its audio track is longer.
        let video = write_clip(folder.path().join("clip.mov"), 25, Some("t/2"));
        let duration = 25.0 / 24.0;
        let for_export = filter_scene(folder.path().join("a.glsl"), FILTER, &[&video]);
        assert!(!for_export.has_audio());
        assert_level(&for_export, 0.5, 0.0);

        let scene = for_export.with_input_audio();
        assert!(scene.has_audio());
        for loops in [0.0, 1.0, 5.0, 10_001.0] {
            assert_level(&scene, loops * duration + 0.5, 0.25);
            assert_level(&scene, loops * duration + 1.0, 0.5);
        }
        let rebuilt = Scene::rebuild(scene.gpu(), scene.project().clone(), &scene.options, Some(&scene)).unwrap();
        assert_level(&rebuilt, 0.5, 0.25);
    }

    #[test]
    fn an_inputs_audio_is_added_once_to_the_shaders_own() {
        let folder = tempfile::tempdir().unwrap();
        let video = write_clip(folder.path().join("clip.mov"), 24, Some("0.25"));
        let with_tone = format!("{FILTER}\nvec2 mainSound(float time) {{ return vec2(.5); }}");
        let scene = filter_scene(folder.path().join("a.glsl"), &with_tone, &[&video]);
        assert_level(&scene.with_input_audio(), 0.5, 0.75);

        let analyser = r#"/*{ "INPUTS": [
                { "NAME": "inputImage", "TYPE": "image" },
                { "NAME": "wave", "TYPE": "audio" }
            ] }*/
            void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) + IMG_NORM_PIXEL(wave, vec2(.5)); }"#;
        let scene = filter_scene(folder.path().join("a.fs"), analyser, &[&video]);
        assert_eq!(scene.audio_tracks().len(), 1);
        assert_level(&scene.with_input_audio(), 0.5, 0.25);
    }

    #[test]
    fn a_transition_fades_from_one_inputs_audio_to_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let first = write_clip(folder.path().join("first.mov"), 72, Some("0.8"));
        let second = write_clip(folder.path().join("second.mov"), 72, Some("t/10"));
        let code = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";
        let scene = filter_scene(folder.path().join("a.glsl"), code, &[&first, &second]).with_input_audio();
        // Both last three seconds, and overlap from second 1 to second 3. All repeats after four.
        for start in [0.0, 8.0] {
            assert_level(&scene, start + 0.5, 0.8);
            assert_level(&scene, start + 2.0, 0.5 * 0.8 + 0.5 * 0.1);
            assert_level(&scene, start + 3.5, 0.25);
        }
    }

    #[test]
    fn an_input_with_no_audio_or_with_an_unknown_codec_is_silent() {
        let folder = tempfile::tempdir().unwrap();
        let silent = write_clip(folder.path().join("silent.mov"), 24, None);
        let scene = filter_scene(folder.path().join("a.glsl"), FILTER, &[&silent]).with_input_audio();
        assert!(!scene.has_audio());

        let unknown = write_clip(folder.path().join("unknown.mkv"), 24, Some("0.5"));
        let mut bytes = fs::read(&unknown).unwrap();
        let codec_id = bytes.windows(5).position(|window| window == b"A_PCM").unwrap();
        bytes[codec_id..codec_id + 5].copy_from_slice(b"A_XYZ");
        fs::write(&unknown, bytes).unwrap();
        let scene = filter_scene(folder.path().join("a.glsl"), FILTER, &[&unknown]).with_input_audio();
        assert!(!scene.has_audio());
    }
}
