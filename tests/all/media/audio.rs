//! Sound files on a channel.

use halfshade::{LoadOptions, Project, Renderer, Scene, SceneOptions, Timeline};

use super::{SHOW, ffmpeg, reading, write_tone};
use crate::support::{Folder, GPU, shader_floats};

#[test]
fn a_tone_peaks_in_its_bin_from_any_format_and_rate() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 44_100);
    write_tone(&folder, "fast.wav", 440.0, 48_000);
    ffmpeg(&folder, "-i fast.wav tone.mp3 tone.flac tone.ogg tone.m4a");
    for name in ["tone.wav", "fast.wav", "tone.mp3", "tone.flac", "tone.ogg", "tone.m4a"] {
        folder.write("a.glsl", reading(name, SHOW));
        let texels = shader_floats(folder.path("a.glsl"), [512, 2], 1.0);
        let bytes: Vec<_> = texels.iter().map(|texel| (texel[0] * 255.0).round() as u8).collect();
        let (spectrum, wave) = bytes.split_at(512);
        // 440 Hz is 20.4 bins of 44100/2048 Hz.
        assert_eq!((0..512).max_by_key(|&bin| spectrum[bin]), Some(20), "{name}");
        assert!((233..=240).contains(&spectrum[20]) && spectrum[200] == 0, "{name}: {spectrum:?}");
        let (low, high) = (*wave.iter().min().unwrap(), *wave.iter().max().unwrap());
        assert!(low.abs_diff(116) <= 1 && high.abs_diff(139) <= 1, "{name}: {low} to {high}");
    }
}

#[test]
fn music_loops_and_tells_its_size_and_time_even_if_it_is_not_read() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 48_000);
    folder.write("a.glsl", reading("tone.wav", "O = vec4(iChannelResolution[0], iChannelTime[0]);"));
    assert_eq!(shader_floats(folder.path("a.glsl"), [1, 1], 4.5), [[512.0, 2.0, 1.0, 0.5]]);
}

#[test]
fn a_frame_alone_equals_that_frame_of_a_whole_run() {
    let folder = Folder::new();
    folder.write("a.glsl", reading("stock:music-2", SHOW));
    let project = Project::load(folder.path("a.glsl"), &LoadOptions::default()).unwrap();
    let scene = Scene::build(&GPU, project, &SceneOptions::default()).unwrap();
    let timeline = Timeline { fps: 24.0, ..Timeline::default() };
    let picture = |frames: std::ops::RangeInclusive<u32>| {
        let mut renderer = Renderer::new(scene.clone(), [512, 2]).unwrap();
        frames.for_each(|number| renderer.draw(&timeline.frame(number)).unwrap());
        renderer.picture().unwrap()
    };
    assert!(picture(0..=37) == picture(37..=37) && picture(36..=36) != picture(37..=37));
}

#[test]
fn a_bad_sound_file_is_an_error_with_its_place_and_cause() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 8000);
    let mut no_rate = std::fs::read(folder.path("tone.wav")).unwrap();
    folder.write("header.wav", &no_rate[..44]);
    no_rate[24..28].fill(0);
    folder.write("rate.wav", no_rate).write("junk.mp3", [7; 5000]).write("empty.ogg", "");
    folder.write("page.mp3", "<!DOCTYPE html>").write("folder.wav/file", "");
    for (name, cause) in [
        ("junk.mp3", "cannot decode junk.mp3: it is not MP3"),
        ("empty.ogg", "cannot decode empty.ogg: it is not MP3"),
        ("header.wav", "it has no sound in it"),
        ("rate.wav", "cannot decode rate.wav"),
        ("page.mp3", "it is a web page"),
        ("folder.wav", "it is not a plain file"),
        ("gone.mp3", "there is no such file"),
    ] {
        folder.write("a.glsl", reading(name, SHOW));
        let run = folder.run("check a.glsl").failed(1, cause);
        assert!(run.stderr.starts_with("a.glsl:1:12: error"), "{}", run.stderr);
    }
    folder.write("a.glsl", reading("junk.mp3", SHOW)).run("render a.glsl -o a.png").failed(1, "junk.mp3");
}
