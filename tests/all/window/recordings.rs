//! A live recording cannot be repeated, so it must survive crashes, a full disk and a deleted folder.

use std::os::unix::process::CommandExt;
use std::process::Command;

use super::harness::*;
use crate::export::{decode, probe};
use crate::support::{Folder, glsl};

const TONE: &str = "vec2 mainSound(float time) { return vec2(.5 * sin(2764.6 * time)); }\n";
const NOISE: &str = "O = .2 + .8 * fract(sin(dot(P + iTime, vec2(12.9, 78.2))) * vec4(437.5, 931.7, 713.3, 1));";
const FRAME_PIXELS: usize = 64 * 48;

/// Opens `a.glsl` and starts recording. The mock ffmpeg writes its process id to `ffmpeg.pid`, runs the shell command
/// `before`, and then becomes the real ffmpeg.
fn record<'a>(folder: &'a Folder, format: &str, before: &str) -> Viewer<'a> {
    folder.mock_ffmpeg(&format!("echo $$ > ffmpeg.pid; {before}\nexec ffmpeg \"$@\""), "cat");
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let arguments = format!("a.glsl --size 64x48 --fps 20 --mute --shots shots --record-as {format}");
    let viewer = Viewer::open_with(folder, &arguments, |command| {
        command
            .env("PATH", folder.path("."))
            .env("TMPDIR", folder.path("tmp"))
            .process_group(0)
    });
    viewer.wait_for_pixels("the picture", |pixels| pixels[(1, 1)].0 != BLACK);
    viewer.press("F9");
    viewer
}

/// Returns a folder whose `a.glsl` draws noise, and starts with the code in `sound_pass`.
fn noise_shader(sound_pass: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", sound_pass.to_owned() + &glsl(NOISE));
    folder
}

/// Returns as much as ffmpeg can decode from a file that may be truncated anywhere.
fn decode_truncated(folder: &Folder, name: &str, options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "quiet", "-i"])
        .arg(folder.path(name))
        .args(options.split(' '))
        .arg("-");
    command.output().unwrap().stdout
}

fn count_frames(folder: &Folder, name: &str) -> usize {
    decode_truncated(folder, name, "-fps_mode passthrough -f rawvideo -pix_fmt gray").len() / FRAME_PIXELS
}

/// Waits until the only file in `shots` has a second of playable video, and returns its path.
fn wait_for_video(viewer: &Viewer) -> String {
    viewer.wait("a video that plays while it is recorded", || {
        let name = std::fs::read_dir(viewer.folder.path("shots"))
            .ok()?
            .next()?
            .ok()?
            .file_name();
        let path = format!("shots/{}", name.display());
        (count_frames(viewer.folder, &path) >= 20).then_some(path)
    })
}

fn kill_ffmpeg(folder: &Folder) {
    // The exit status is ignored, because ffmpeg may already have exited at the end of its input.
    Command::new("kill")
        .args(["-9", folder.read("ffmpeg.pid").trim()])
        .output()
        .unwrap();
}

#[test]
fn a_recording_is_playable_with_audio_after_all_processes_are_killed() {
    for format in ["mp4", "webm", "mov", "gif"] {
        let folder = noise_shader(TONE);
        let viewer = record(&folder, format, "");
        let name = wait_for_video(&viewer);
        viewer.signal("STOP");
        if format != "gif" {
            kill_ffmpeg(&folder);
            let samples = decode_truncated(&folder, &name, "-f u8 -ac 1 -ar 44100");
            assert!(
                samples.iter().filter(|&&value| value > 160).count() > 5000,
                "{name} has no tone"
            );
        }
        viewer.signal("KILL");
        assert_eq!(viewer.wait_for_exit().status, None);
        assert!(count_frames(&folder, &name) >= 20, "{name}");
        assert_eq!(folder.list("shots").len(), 1);
    }
}

#[test]
fn ctrl_c_in_the_terminal_finishes_a_recording() {
    let folder = noise_shader(TONE);
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_video(&viewer);
    viewer.signal_group("INT");
    viewer.wait_for_exit().succeeded();
    // Only a finalized video has a frame count.
    assert_eq!(
        probe(&folder, &name, "stream=nb_frames")[0],
        format!("nb_frames={}", count_frames(&folder, &name))
    );
}

#[test]
fn a_recording_is_kept_and_its_path_reported_when_ffmpeg_dies() {
    let folder = noise_shader("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_video(&viewer);
    kill_ffmpeg(&folder);
    viewer.wait_until("the file's name", || {
        viewer.stderr().contains(&format!("kept as {name}"))
    });
    assert!(count_frames(&folder, &name) >= 20);
}

/// A file size limit simulates a full disk, because creating a real one requires root.
#[test]
fn a_recording_is_kept_and_its_path_reported_when_the_disk_fills_up() {
    let folder = noise_shader("");
    let viewer = record(&folder, "mp4", "trap '' XFSZ; ulimit -f 300");
    viewer.wait_until("the file's name", || viewer.stderr().contains("kept as shots/"));
    assert!(viewer.stderr().contains("File too large"), "{}", viewer.stderr());
    assert!(count_frames(&folder, &format!("shots/{}", folder.list("shots")[0])) >= 10);
}

#[test]
fn a_recording_whose_folder_is_removed_is_kept_in_the_temporary_folder() {
    let folder = noise_shader("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_video(&viewer)
        .replace("shots/", "tmp/")
        .replace(".mp4", "-kept.mp4");
    std::fs::remove_dir_all(folder.path("shots")).unwrap();
    viewer.press("F9");
    viewer.wait_until("the file's name", || viewer.stderr().contains(&name));
    assert!(count_frames(&folder, &name) >= 20);
}

#[test]
fn a_finished_recording_is_an_ordinary_file_and_a_silent_one_has_no_audio_track() {
    let folder = noise_shader("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_video(&viewer);
    assert_eq!(viewer.capture_path("F9"), name);
    assert_eq!(folder.list("shots").len(), 1);
    let properties = probe(&folder, &name, "stream=codec_type,color_space,r_frame_rate,start_time");
    assert_eq!(
        properties,
        [
            "codec_type=video",
            "color_space=bt709",
            "r_frame_rate=20/1",
            "start_time=0.000000"
        ]
    );
    // Only a file with a complete index has a frame count.
    assert_eq!(
        probe(&folder, &name, "stream=nb_frames"),
        [format!("nb_frames={}", count_frames(&folder, &name))]
    );
}

#[test]
fn audio_and_video_are_in_sync() {
    for format in ["mp4", "webm", "mov"] {
        let folder = Folder::new();
        // The tone and the brightness are both off for five frames, and then on for five.
        let sound_pass =
            "vec2 mainSound(int samp, float time) { return vec2(samp / 11025 % 2) * sin(float(samp % 44)); }\n";
        folder.write(
            "a.glsl",
            sound_pass.to_owned() + &glsl("O = vec4(.2 + float(int(iTime * 20. + .5) / 5 % 2));"),
        );
        let viewer = record(&folder, format, "");
        let name = wait_for_video(&viewer);
        assert_eq!(viewer.capture_path("F9"), name);
        let pixels = decode(&folder, &name, "", "-fps_mode passthrough -f rawvideo -pix_fmt gray");
        let samples = decode(&folder, &name, "", "-f u8 -ac 1 -ar 44100");
        let is_bright: Vec<_> = pixels.chunks(FRAME_PIXELS).map(|frame| frame[0] > 128).collect();
        let first_bright_frame = 1 + is_bright.windows(2).position(|pair| pair == [false, true]).unwrap();
        let search_start = first_bright_frame * 2205 - 1500;
        let onset = search_start + samples[search_start..].iter().position(|&value| value > 190).unwrap();
        assert!(
            onset.abs_diff(first_bright_frame * 2205) < 200,
            "{name}: frame {first_bright_frame}, sample {onset}"
        );
    }
}
