//! WAV output, and the audio track of a video.

use std::f64::consts::TAU;

use super::fixtures::shader;
use super::outputs::{decode, probe, video_pixels};
use crate::support::{Folder, glsl};

/// Returns a folder with `a.glsl`, whose `mainImage` has `image_body` and whose `mainSound` returns `sample`.
fn shader_with_audio(image_body: &str, sample: &str) -> Folder {
    let sound_pass = format!("vec2 mainSound(int samp, float time) {{ return {sample}; }}\n");
    let folder = Folder::new();
    folder.write("a.glsl", glsl(image_body) + &sound_pass);
    folder
}

/// Returns the samples of the left audio channel of the file `name`, at 44.1 kHz.
fn left_channel(folder: &Folder, name: &str) -> Vec<f32> {
    let bytes = decode(folder, name, "", "-af pan=mono|c0=c0 -ar 44100 -f f32le");
    let (samples, _) = bytes.as_chunks();
    samples.iter().map(|&sample| f32::from_le_bytes(sample)).collect()
}

/// Returns the magnitude of the Fourier transform of `samples`, which are at 44.1 kHz, at the frequency `hertz`.
fn magnitude_at(samples: &[f32], hertz: u32) -> f64 {
    let mut sine_sum = 0.0;
    let mut cosine_sum = 0.0;
    for (index, &sample) in samples.iter().enumerate() {
        let phase = index as f64 * f64::from(hertz) * TAU / 44100.0;
        sine_sum += phase.sin() * f64::from(sample);
        cosine_sum += phase.cos() * f64::from(sample);
    }
    sine_sum.hypot(cosine_sum)
}

#[test]
fn a_440_hz_tone_peaks_at_440_hz() {
    let folder = shader_with_audio("O = vec4(1);", "vec2(.5 * sin(6.2831853 * 440. * time), 0)");
    folder.run("render a.glsl --duration 0.5 -o a.wav").succeeded();
    assert_eq!(
        probe(&folder, "a.wav", "stream=sample_rate,channels"),
        ["sample_rate=44100", "channels=2"]
    );
    let samples = left_channel(&folder, "a.wav");
    assert_eq!(samples.len(), 22050);
    let frequencies = (200..900).step_by(4);
    let peak = frequencies.max_by_key(|&hertz| magnitude_at(&samples, hertz) as u64);
    assert_eq!(peak, Some(440));
}

#[test]
fn a_long_wav_starts_at_its_time_and_misses_no_sample() {
    let folder = shader_with_audio("O = vec4(1);", "vec2(samp % 30011) / 32767.");
    folder.run("render a.glsl --time 1 --duration 7 -o a.wav").succeeded();
    let wav = hound::WavReader::open(folder.path("a.wav")).unwrap();
    let left_samples = wav.into_samples::<i32>().step_by(2).map(Result::unwrap);
    let expected = (44100..8 * 44100).map(|index| index % 30011);
    assert!(left_samples.eq(expected));
}

#[test]
fn audio_and_video_are_in_sync() {
    // The image turns white and a tone starts at 1.5 s, which is half-way through the export.
    let folder = shader_with_audio(
        "O = vec4(iTime > 1.49);",
        "vec2(time >= 1.5 ? .8 * sin(6283.2 * time) : 0.)",
    );
    for name in ["a.mp4", "a.webm", "a.mov"] {
        folder
            .run(&format!(
                "render a.glsl --size 16x16 --fps 10 --time 1 --duration 1 -o {name}"
            ))
            .succeeded();
        let is_white: Vec<_> = video_pixels(&folder, name)
            .chunks(16 * 16)
            .map(|frame| frame[0][0] > 128)
            .collect();
        assert_eq!(is_white, [[false; 5], [true; 5]].concat(), "{name}");
        let samples = left_channel(&folder, name);
        let onset = samples.iter().position(|value| value.abs() > 0.4).unwrap();
        assert!(
            onset.abs_diff(22050) < 200 && samples.len().abs_diff(44100) < 1100,
            "{name}: {onset}, {}",
            samples.len()
        );
        let properties = probe(&folder, name, "stream=start_time,color_space");
        let mut starts = properties.iter().filter_map(|line| line.strip_prefix("start_time="));
        assert!(
            starts.all(|start| start.parse::<f64>().unwrap().abs() < 0.01),
            "{name}: {properties:?}"
        );
        assert!(
            properties.contains(&"color_space=bt709".into()),
            "{name}: {properties:?}"
        );
    }
    assert_eq!(folder.list("."), ["a.glsl", "a.mov", "a.mp4", "a.webm"]);
}

#[test]
fn encoder_options_apply_to_the_audio() {
    let folder = shader_with_audio("O = vec4(1);", "vec2(0)");
    folder
        .run("render a.glsl --size 16x16 --frames 0..3 --encoder ar=48000 -o a.mp4")
        .succeeded();
    assert_eq!(probe(&folder, "a.mp4", "stream=sample_rate"), ["sample_rate=48000"]);
}

#[test]
fn a_wav_of_a_shader_without_audio_is_an_error() {
    shader("O = vec4(1);")
        .run("render a.glsl --duration 1 -o a.wav")
        .failed(1, "mainSound");
}
