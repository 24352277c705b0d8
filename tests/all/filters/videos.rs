//! Filtered videos keep their frames, their timestamps and their audio.

use std::process::Command;

use super::{BLUE, RED, folder};
use crate::export::{decode, probe};
use crate::support::{Folder, Run, assert_flat, repository};

/// ffmpeg's inputs for a two-second clip with a sine tone. Each of its 20 frames encodes its number as a grey level.
pub(super) const NUMBERED_CLIP: &str =
    "-f lavfi -i color=s=32x16:r=10:d=2,format=gray,geq=lum=N*10+20 -f lavfi -i sine=d=2";
/// ffmpeg's options that give a clip a variable frame rate.
const VARIABLE_FRAME_RATE: &str =
    "-vf settb=1/1000,setpts=N*100+mod(N*N*37\\,89) -fps_mode passthrough -enc_time_base 1/1000";

/// Runs ffmpeg in `folder` with the space-separated `arguments`, and asserts that it succeeds.
pub(super) fn ffmpeg(folder: &Folder, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder.path("")).args(["-v", "error", "-y"]);
    Run::of(command.args(arguments.split_whitespace())).succeeded();
}

/// Decodes a video that was made from [`NUMBERED_CLIP`], and returns the frame number that each frame's grey level
/// encodes.
pub(super) fn frame_numbers(folder: &Folder, name: &str) -> Vec<u8> {
    let grays = decode(
        folder,
        name,
        "",
        "-fps_mode passthrough -vf scale=1:1 -f rawvideo -pix_fmt gray",
    );
    grays.into_iter().map(|gray| (gray - 15) / 10).collect()
}

/// Returns the timestamp of each video frame, in milliseconds.
fn timestamps(folder: &Folder, name: &str) -> Vec<i64> {
    let lines = probe(folder, name, "frame=media_type,best_effort_timestamp_time");
    let mut timestamps = Vec::new();
    for pair in lines.windows(2).filter(|pair| pair[0] == "media_type=video") {
        let (_, seconds) = pair[1].split_once('=').unwrap();
        timestamps.push((seconds.parse::<f64>().unwrap() * 1e3).round() as i64);
    }
    timestamps
}

/// Returns the audio's amplitude in each tenth of a second, as a percentage of the amplitude of ffmpeg's sine tone.
pub(super) fn loudness(folder: &Folder, name: &str) -> Vec<u32> {
    const SAMPLES_PER_TENTH: usize = 800;
    const TONE_AMPLITUDE: f32 = 0.125;

    let bytes = decode(folder, name, "", "-vn -ac 1 -ar 8000 -f f32le");
    let (words, _) = bytes.as_chunks();
    let samples: Vec<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
    let mut levels = Vec::new();
    for tenth in samples.chunks_exact(SAMPLES_PER_TENTH) {
        let mean_square = tenth.iter().map(|sample| sample * sample).sum::<f32>() / SAMPLES_PER_TENTH as f32;
        let amplitude = (2.0 * mean_square).sqrt();
        levels.push((100.0 * amplitude / TONE_AMPLITUDE) as u32);
    }
    levels
}

#[test]
fn every_frame_keeps_its_timestamp_and_the_audio_is_copied() {
    let folder = folder();
    for (timing, output) in [
        ("", "out.mp4"),
        (VARIABLE_FRAME_RATE, "out.mp4"),
        (VARIABLE_FRAME_RATE, "out.mov"),
    ] {
        ffmpeg(
            &folder,
            &format!("{NUMBERED_CLIP} {timing} -pix_fmt yuv420p -g 4 in.mp4"),
        );
        folder
            .run(&format!("render same.glsl --input in.mp4 -o {output}"))
            .succeeded();
        assert_eq!(frame_numbers(&folder, output), (0..20).collect::<Vec<_>>(), "{timing}");
        assert_eq!(timestamps(&folder, output), timestamps(&folder, "in.mp4"), "{timing}");
        let [copied, original] = [output, "in.mp4"].map(|name| decode(&folder, name, "", "-vn -c:a copy -f adts"));
        assert!(copied == original, "{timing}");

        folder
            .run("render same.glsl --input in.mp4 --frames 13..99 -o part.webm")
            .succeeded();
        assert_eq!(
            frame_numbers(&folder, "part.webm"),
            (13..20).collect::<Vec<_>>(),
            "{timing}"
        );
        assert!(
            loudness(&folder, "part.webm")[..5]
                .iter()
                .all(|level| (90..110).contains(level)),
            "{timing}"
        );
    }
    folder
        .run("render same.glsl --input in.mp4 --frames 20..30 -o %d.png")
        .failed(2, "which has 20 frames");
    folder
        .run("render same.glsl --input in.mp4 -o in.mp4")
        .failed(1, "given as --input");
}

#[test]
fn uneven_frames_get_a_standard_rate_where_the_output_needs_a_constant_one() {
    let folder = folder();
    // The first clip's frames all lie on a grid of 60 a second. The second wavers around 30 a second.
    for (milliseconds, rate) in [("if(lt(N\\,9)\\,N*100/3\\,N*50-150)", 60), ("N*100/3+mod(N*N\\,7)", 30)] {
        let timing = format!("-vf settb=1/1000,setpts={milliseconds} -fps_mode passthrough -enc_time_base 1/1000");
        ffmpeg(
            &folder,
            &format!("{NUMBERED_CLIP} {timing} -an -pix_fmt yuv420p in.mp4"),
        );
        folder
            .run("render fade.glsl --input in.mp4 --input in.mp4 --duration 0.2 -o out.mp4")
            .succeeded();
        assert_eq!(
            probe(&folder, "out.mp4", "stream=r_frame_rate"),
            [format!("r_frame_rate={rate}/1")]
        );
    }
}

#[test]
fn a_video_that_keeps_uneven_times_has_their_mean_rate() {
    let folder = folder();
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} {VARIABLE_FRAME_RATE} -an -pix_fmt yuv420p in.mp4"),
    );
    folder.write(
        "rate.glsl",
        crate::support::glsl("O = vec4(iFrameRate / 255.) * texture(iChannel0, P).a;"),
    );
    assert_flat(&super::filter(&folder, "rate.glsl --input in.mp4"), [10; 3], "the rate");
}

#[test]
fn only_the_first_frame_with_a_duplicate_timestamp_is_kept() {
    let folder = folder();
    let timing =
        "-vf settb=1/1000,setpts=N*100+mod(N\\,3)*20-eq(N\\,4)*120 -fps_mode passthrough -enc_time_base 1/1000";
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} {timing} -an -c:v ffv1 in.mkv"));
    folder.run("render same.glsl --input in.mkv -o out.mp4").succeeded();
    assert_eq!(
        frame_numbers(&folder, "out.mp4"),
        (0..4).chain(5..20).collect::<Vec<_>>()
    );
}

#[test]
fn a_frame_that_cannot_be_decoded_is_an_error() {
    let folder = folder();
    let source = "-f lavfi -i testsrc2=s=64x48:r=10:d=4 -pix_fmt yuv420p -g 10 -bf 0";
    for (name, codec) in [("in.mp4", "libx264"), ("in.mkv", "libx264"), ("in.ts", "mpeg2video")] {
        // This overwrites a share of the bytes of five packets, and leaves the container whole.
        let damage = "-bsf:v noise=amount=between(n\\,12\\,16)*5";
        ffmpeg(&folder, &format!("{source} -c:v {codec} {damage} {name}"));
        folder
            .run(&format!("render same.glsl --input {name} -o out.mp4"))
            .failed(1, &format!("cannot decode {name}"));
        assert!(!folder.path("out.mp4").exists());
        folder
            .run(&format!("render same.glsl --input {name} --time 3.5 -o after.png"))
            .succeeded();
    }
}

#[test]
fn a_recording_that_starts_between_key_frames_is_not_damaged() {
    let folder = folder();
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} -an -pix_fmt yuv420p -g 5 -sc_threshold 0 -bf 0 whole.mkv"),
    );
    ffmpeg(&folder, "-i whole.mkv -ss 0.2 -c copy -copyinkf late.ts");
    folder.run("render same.glsl --input late.ts -o out.mp4").succeeded();
    assert_eq!(frame_numbers(&folder, "out.mp4"), (5..20).collect::<Vec<_>>());
}

#[test]
fn in_a_folder_a_compact_mov_stays_compact() {
    let folder = folder();
    std::fs::create_dir(folder.path("in")).unwrap();
    let source = "-f lavfi -i testsrc2=s=128x72:r=30:d=1 -f lavfi -i sine=d=1";
    ffmpeg(
        &folder,
        &format!("{source} -c:v libx265 in/phone.MOV -c:v prores_ks in/master.mov"),
    );
    let codecs = |name| probe(&folder, name, "stream=codec_name");
    let size = |name| folder.path(name).metadata().unwrap().len();

    folder.run("render same.glsl --input in -o out").succeeded();
    assert_eq!(codecs("out/phone.MOV"), ["codec_name=h264", "codec_name=aac"]);
    assert!(size("out/phone.MOV") < 2 * size("in/phone.MOV"));
    assert_eq!(codecs("out/master.mov")[0], "codec_name=prores");

    folder
        .run("render same.glsl --input in -o out --format mov")
        .succeeded();
    assert_eq!(codecs("out/phone.MOV")[0], "codec_name=prores");
}

#[test]
fn wide_pixels_become_square() {
    let folder = folder();
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} -vf setsar=2 -pix_fmt yuv420p wide.mp4"),
    );
    assert_eq!(
        super::filter(&folder, "same.glsl --input wide.mp4").dimensions(),
        (64, 16)
    );
}

#[test]
fn an_image_sequence_plays_in_order_whatever_its_numbers() {
    let folder = folder();
    for (from, to) in [("red.png", "f1001.png"), ("blue.png", "f1003.png")] {
        std::fs::copy(folder.path(from), folder.path(to)).unwrap();
    }
    folder
        .run("render same.glsl --input f%04d.png --fps 24 -o out/%d.png")
        .succeeded();
    assert_eq!(folder.list("out"), ["0.png", "1.png"]);
    assert_flat(&folder.image("out/0.png"), RED, "the first");
    assert_flat(&folder.image("out/1.png"), BLUE, "the second");
    folder
        .run("render same.glsl --input f%04d.png --frames 0..2000 -o f1%03d.png")
        .failed(1, "given as --input");
}

#[test]
fn two_videos_overlap_and_their_audio_is_crossfaded() {
    let folder = folder();
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} -pix_fmt yuv420p a.mp4"));
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} -af volume=0 -pix_fmt yuv420p quiet.mp4"),
    );
    folder.write(
        "cut.glsl",
        "vec4 transition(vec2 uv) { return progress < 0.45 ? getFromColor(uv) : getToColor(uv); }",
    );
    for (inputs, levels) in [
        ("a.mp4 --input quiet.mp4", [100, 75, 25, 0]),
        ("quiet.mp4 --input a.mp4", [0, 25, 75, 100]),
    ] {
        folder
            .run(&format!("render cut.glsl --input {inputs} --duration 1 -o out.mp4"))
            .succeeded();
        assert_eq!(
            frame_numbers(&folder, "out.mp4"),
            (0..15).chain(5..20).collect::<Vec<_>>()
        );
        let found = loudness(&folder, "out.mp4");
        assert!(
            [5, 12, 17, 28]
                .iter()
                .zip(levels)
                .all(|(&at, level)| found[at].abs_diff(level) < 8),
            "{found:?}"
        );
    }
    folder
        .run("render cut.glsl --input a.mp4 --input a.mp4 --duration 3 -o out.mp4")
        .failed(1, "it lasts 2.00 s");
}

#[test]
fn the_job_template_takes_an_input() {
    let folder = folder();
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} -pix_fmt yuv420p in.mp4"));
    let mut command = Command::new("openjd");
    command
        .current_dir(folder.path("."))
        .arg("run")
        .arg(repository("examples/film-job.yaml"));
    let program = concat!("Halfshade=", env!("CARGO_BIN_EXE_halfshade"));
    for parameter in [
        program,
        "Project=.",
        "Shader=same.glsl",
        "Input=in.mp4",
        "Output=out",
        "LastFrame=19",
        "FramesPerTask=12",
    ] {
        command.args(["-p", parameter]);
    }
    Run::of(&mut command).succeeded();
    assert_eq!(frame_numbers(&folder, "out/film.mp4"), (0..20).collect::<Vec<_>>());
    assert_eq!(timestamps(&folder, "out/film.mp4"), timestamps(&folder, "in.mp4"));
    assert!(loudness(&folder, "out/film.mp4")[18] > 90);
}
