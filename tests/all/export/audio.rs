//! WAV, and the sound track of a video.

use std::f64::consts::TAU;

use super::{decode, probe, shader, video_pixels};
use crate::support::{Folder, glsl};

fn with_audio(picture: &str, sound: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "{}vec2 mainSound(int samp, float time) {{ return {sound}; }}\n",
            glsl(picture)
        ),
    );
    folder
}

fn left_channel(folder: &Folder, name: &str) -> Vec<f32> {
    let bytes = decode(folder, name, "", "-af pan=mono|c0=c0 -ar 44100 -f f32le");
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect()
}

#[test]
fn a_440_hz_tone_peaks_at_440_hz() {
    let folder = with_audio("O = vec4(1);", "vec2(.5 * sin(6.2831853 * 440. * time), 0)");
    folder.run("render a.glsl --duration 0.5 -o a.wav").succeeded();
    assert_eq!(
        probe(&folder, "a.wav", "stream=sample_rate,channels"),
        ["sample_rate=44100", "channels=2"]
    );
    let samples = left_channel(&folder, "a.wav");
    assert_eq!(samples.len(), 22050);
    let strength = |hertz: &u32| {
        let phases = (0..)
            .map(|index| f64::from(index) * f64::from(*hertz) * TAU / 44100.0)
            .zip(&samples);
        let part = |wave: fn(f64) -> f64| {
            phases
                .clone()
                .map(|(phase, &value)| wave(phase) * f64::from(value))
                .sum::<f64>()
        };
        part(f64::sin).hypot(part(f64::cos)) as u64
    };
    assert_eq!((200..900).step_by(4).max_by_key(strength), Some(440));
}

#[test]
fn a_long_wav_starts_at_its_time_and_misses_no_sample() {
    let folder = with_audio("O = vec4(1);", "vec2(samp % 30011) / 32767.");
    folder.run("render a.glsl --time 1 --duration 7 -o a.wav").succeeded();
    let samples = hound::WavReader::open(folder.path("a.wav"))
        .unwrap()
        .into_samples::<i32>()
        .step_by(2);
    assert!(
        samples
            .map(Result::unwrap)
            .eq((44100..8 * 44100).map(|sample| sample % 30011))
    );
}

#[test]
fn audio_and_picture_start_together() {
    let folder = with_audio(
        "O = vec4(iTime > 1.49);",
        "vec2(time >= 1.5 ? .8 * sin(6283.2 * time) : 0.)",
    );
    for name in ["a.mp4", "a.webm", "a.mov"] {
        folder
            .run(&format!(
                "render a.glsl --size 16x16 --fps 10 --time 1 --duration 1 -o {name}"
            ))
            .succeeded();
        let frames: Vec<_> = video_pixels(&folder, name)
            .chunks(16 * 16)
            .map(|frame| frame[0][0] > 128)
            .collect();
        assert_eq!(frames, [[false; 5], [true; 5]].concat(), "{name}");
        let samples = left_channel(&folder, name);
        let onset = samples.iter().position(|value| value.abs() > 0.4).unwrap();
        assert!(
            onset.abs_diff(22050) < 200 && samples.len().abs_diff(44100) < 1100,
            "{name}: {onset}, {}",
            samples.len()
        );
        let facts = probe(&folder, name, "stream=start_time,color_space");
        let mut starts = facts.iter().filter_map(|fact| fact.strip_prefix("start_time="));
        assert!(
            starts.all(|start| start.parse::<f64>().unwrap().abs() < 0.01),
            "{name}: {facts:?}"
        );
        assert!(facts.contains(&"color_space=bt709".into()), "{name}: {facts:?}");
    }
    assert_eq!(folder.list("."), ["a.glsl", "a.mov", "a.mp4", "a.webm"]);
}

#[test]
fn encoder_options_reach_the_audio() {
    let folder = with_audio("O = vec4(1);", "vec2(0)");
    folder
        .run("render a.glsl --size 16x16 --frames 0..3 --encoder ar=48000 -o a.mp4")
        .succeeded();
    assert_eq!(probe(&folder, "a.mp4", "stream=sample_rate"), ["sample_rate=48000"]);
}

#[test]
fn a_silent_shader_gives_no_wav() {
    shader("O = vec4(1);")
        .run("render a.glsl --duration 1 -o a.wav")
        .failed(1, "mainSound");
}
