//! Audio files on a channel.

use halfshade::{LoadOptions, Project, Renderer, Scene, SceneOptions, Timeline};

use super::{
    COPY_CHANNEL, assert_decode_error, assert_near, ffmpeg, run_with_local_path, shader_reading, truncate_file,
    write_tone,
};
use crate::support::{Folder, GPU, shader_floats};

#[test]
fn a_tone_peaks_in_its_bin_from_any_format_and_rate() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 44_100);
    write_tone(&folder, "fast.wav", 440.0, 48_000);
    let encoded = "tone.mp3 tone.flac tone.ogg tone.m4a tone.opus tone.aiff tone.wma tone.caf tone.ac3";
    ffmpeg(
        &folder,
        &format!("-i fast.wav {encoded} -c:a libopus opus.ogg -c:a alac alac.m4a"),
    );
    for name in encoded
        .split(' ')
        .chain(["tone.wav", "fast.wav", "opus.ogg", "alac.m4a"])
    {
        folder.write("a.glsl", shader_reading(name, COPY_CHANNEL));
        let texels = shader_floats(folder.path("a.glsl"), [512, 2], 1.0);
        let bytes: Vec<_> = texels.iter().map(|texel| (texel[0] * 255.0).round() as u8).collect();
        let (spectrum, wave) = bytes.split_at(512);
        // 440 Hz is 20.4 bins of 44100/2048 Hz.
        assert_eq!((0..512).max_by_key(|&bin| spectrum[bin]), Some(20), "{name}");
        assert!(
            (233..=240).contains(&spectrum[20]) && spectrum[200] == 0,
            "{name}: {spectrum:?}"
        );
        let low = *wave.iter().min().unwrap();
        let high = *wave.iter().max().unwrap();
        assert!(
            low.abs_diff(116) <= 1 && high.abs_diff(139) <= 1,
            "{name}: {low} to {high}"
        );
    }
}

#[test]
fn music_loops_and_reports_its_size_and_time_even_if_it_is_not_read() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 48_000);
    folder.write(
        "a.glsl",
        shader_reading("tone.wav", "O = vec4(iChannelResolution[0], iChannelTime[0]);"),
    );
    assert_eq!(
        shader_floats(folder.path("a.glsl"), [1, 1], 4.5),
        [[512.0, 2.0, 1.0, 0.5]]
    );
}

#[test]
fn a_frame_rendered_alone_equals_the_same_frame_of_a_whole_run() {
    let folder = Folder::new();
    folder.write("a.glsl", shader_reading("stock:music-2", COPY_CHANNEL));
    let project = Project::load(folder.path("a.glsl"), &LoadOptions::default()).unwrap();
    let scene = Scene::build(&GPU, project, &SceneOptions::default()).unwrap();
    let timeline = Timeline {
        fps: 24.0,
        ..Timeline::default()
    };
    let last_image_of = |frames: std::ops::RangeInclusive<u32>| {
        let mut renderer = Renderer::new(scene.clone(), [512, 2]).unwrap();
        for number in frames {
            renderer.draw(&timeline.frame(number)).unwrap();
        }
        renderer.picture().unwrap()
    };
    assert!(last_image_of(0..=37) == last_image_of(37..=37) && last_image_of(36..=36) != last_image_of(37..=37));
}

#[test]
fn a_bad_audio_file_is_an_error_with_its_source_location_and_cause() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 8000);
    let mut no_rate = std::fs::read(folder.path("tone.wav")).unwrap();
    folder.write("header.wav", &no_rate[..44]);
    // These bytes are the sample rate.
    no_rate[24..28].fill(0);
    folder
        .write("rate.wav", no_rate)
        .write("junk.mp3", [7; 5000])
        .write("empty.ogg", "");
    folder.write("page.mp3", "<!DOCTYPE html>").write("folder.wav/file", "");
    for (name, cause) in [
        ("junk.mp3", "cannot decode junk.mp3: it is not MP3"),
        ("empty.ogg", "cannot decode empty.ogg: it is not MP3"),
        ("header.wav", "it contains no audio"),
        ("rate.wav", "cannot decode rate.wav"),
        ("page.mp3", "it is a web page"),
        ("folder.wav", "it is not a plain file"),
        ("gone.mp3", "there is no such file"),
    ] {
        folder.write("a.glsl", shader_reading(name, COPY_CHANNEL));
        let run = folder.run("check a.glsl").failed(1, cause);
        assert!(run.stderr.starts_with("a.glsl:1:12: error"), "{}", run.stderr);
    }
    folder
        .write("a.glsl", shader_reading("junk.mp3", COPY_CHANNEL))
        .run("render a.glsl -o a.png")
        .failed(1, "junk.mp3");
}

/// Plays the audio file `name` on a channel, and returns the first `seconds` of the exported audio.
fn exported_samples(folder: &Folder, name: &str, seconds: f32) -> Vec<[f32; 2]> {
    folder.write("a.glsl", shader_reading(name, COPY_CHANNEL));
    folder
        .run(&format!("render a.glsl --duration {seconds} -o heard.wav"))
        .succeeded();
    let samples = hound::WavReader::open(folder.path("heard.wav"))
        .unwrap()
        .into_samples::<i16>();
    samples
        .map(|sample| f32::from(sample.unwrap()) / 32768.0)
        .collect::<Vec<_>>()
        .as_chunks()
        .0
        .to_vec()
}

/// Returns the gains with which the file `name`, a tone at half of full scale, reaches the left and the right output.
fn measure_gains(folder: &Folder, name: &str) -> [f32; 2] {
    let samples = &exported_samples(folder, name, 0.3)[4410..];
    let power = |side: usize| samples.iter().map(|sample| sample[side].powi(2)).sum::<f32>() / samples.len() as f32;
    [0, 1].map(|side| (2.0 * power(side)).sqrt() / 0.5)
}

#[test]
fn every_speaker_is_heard_on_its_side() {
    let folder = Folder::new();
    for (layout, speaker, names, expected) in [
        ("3.0", "FC", "a.wav a.flac a.ogg a.m4a", [0.707, 0.707]),
        ("4.0", "FC", "a.wav a.flac", [0.707, 0.707]),
        ("5.0", "FC", "a.wav a.flac a.ogg", [0.707, 0.707]),
        ("5.1", "FC", "a.wav a.m4a a.aac a.opus", [0.707, 0.707]),
        ("7.1", "FC", "a.wav a.flac a.ogg", [0.707, 0.707]),
        ("7.1", "SL", "a.wav a.ogg", [0.707, 0.0]),
        ("5.0", "BR", "a.wav", [0.0, 0.707]),
        ("6.1", "BC", "a.wav", [0.5, 0.5]),
        ("quad", "BL", "a.wav", [0.5, 0.0]),
        ("2.1", "LFE", "a.wav", [0.0, 0.0]),
    ] {
        ffmpeg(
            &folder,
            &format!("-f lavfi -i aevalsrc=sin(2*PI*440*t):d=0.5,pan={layout}|{speaker}=0.5*c0 {names}"),
        );
        for name in names.split(' ') {
            assert_near(
                measure_gains(&folder, name),
                expected,
                0.03,
                &format!("{speaker} of {layout} in {name}"),
            );
        }
    }
}

#[test]
fn a_wav_that_names_no_speakers_gets_the_default_layout() {
    let folder = Folder::new();
    for (layout, speaker, expected) in [("quad", "BR", [0.0, 0.5]), ("5.0", "BL", [0.707, 0.0])] {
        ffmpeg(
            &folder,
            &format!("-f lavfi -i aevalsrc=sin(2*PI*440*t):d=0.5,pan={layout}|{speaker}=0.5*c0 a.wav"),
        );
        let mut bytes = std::fs::read(folder.path("a.wav")).unwrap();
        // These bytes are the channel mask.
        bytes[40..44].fill(0);
        assert_near(
            measure_gains(folder.write("a.wav", bytes), "a.wav"),
            expected,
            0.01,
            layout,
        );
    }
}

#[test]
fn a_click_is_on_time_in_any_format_and_again_after_the_loop() {
    let folder = Folder::new();
    let names = "a.m4a a.mp3 a.ogg a.opus a.flac a.aiff";
    ffmpeg(
        &folder,
        &format!("-f lavfi -i aevalsrc=0.9*exp(-abs(n-11025)/4):d=0.5 {names}"),
    );
    for name in names.split(' ') {
        for repetition in exported_samples(&folder, name, 1.0).chunks(22_050) {
            let loudest = (0..repetition.len())
                .max_by(|&a, &b| repetition[a][0].total_cmp(&repetition[b][0]))
                .unwrap();
            assert!(loudest.abs_diff(11_025) <= 2, "{name}: {loudest}");
        }
    }
}

#[test]
fn the_common_formats_need_no_ffmpeg_and_the_others_ask_for_it() {
    let folder = Folder::new();
    write_tone(&folder, "a.wav", 440.0, 48_000);
    ffmpeg(&folder, "-i a.wav a.mp3 a.flac a.ogg a.m4a a.aac a.opus");
    for name in ["a.wav", "a.mp3", "a.flac", "a.ogg", "a.m4a", "a.aac"] {
        run_with_local_path(
            folder.write("a.glsl", shader_reading(name, COPY_CHANNEL)),
            "check a.glsl",
        )
        .succeeded();
    }
    run_with_local_path(
        folder.write("a.glsl", shader_reading("a.opus", COPY_CHANNEL)),
        "check a.glsl",
    )
    .failed(1, "ffmpeg is needed");
}

#[test]
fn a_truncated_download_is_an_error_and_a_streamed_wav_is_not() {
    let folder = Folder::new();
    let names = "a.wav a.mp3 a.flac a.ogg a.opus a.aiff a.wma";
    let outputs = format!("{names} -movflags faststart a.m4a -seekable 0 piped.wav");
    ffmpeg(&folder, &format!("-f lavfi -i anoisesrc=d=3:seed=1 {outputs}"));
    for name in names.split(' ').chain(["a.m4a"]) {
        truncate_file(&folder, name);
        assert_decode_error(&folder, name, "it is truncated");
    }
    folder
        .write("a.glsl", shader_reading("piped.wav", COPY_CHANNEL))
        .run("check a.glsl")
        .succeeded();
}
