//! A recording cannot be made again, so it outlives every mishap.

use std::os::unix::process::CommandExt;
use std::process::Command;

use super::harness::*;
use crate::export::{decode, probe};
use crate::support::{Folder, glsl};

const TONE: &str = "vec2 mainSound(float time) { return vec2(.5 * sin(2764.6 * time)); }\n";
const NOISE: &str = "O = .2 + .8 * fract(sin(dot(P + iTime, vec2(12.9, 78.2))) * vec4(437.5, 931.7, 713.3, 1));";
const SIZE: usize = 64 * 48;

/// Opens `a.glsl` and starts to record. Before ffmpeg, the shell runs `before` and writes its id into `ffmpeg.pid`.
fn record<'a>(folder: &'a Folder, format: &str, before: &str) -> Viewer<'a> {
    folder.stand_in_for_ffmpeg(&format!("echo $$ > ffmpeg.pid; {before}\nexec ffmpeg \"$@\""), "cat");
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

fn noisy(sound: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", sound.to_owned() + &glsl(NOISE));
    folder
}

/// What a player gets from a file that may be cut off anywhere.
fn salvage(folder: &Folder, name: &str, options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "quiet", "-i"])
        .arg(folder.path(name))
        .args(options.split(' '))
        .arg("-");
    command.output().unwrap().stdout
}

fn frames_in(folder: &Folder, name: &str) -> usize {
    salvage(folder, name, "-fps_mode passthrough -f rawvideo -pix_fmt gray").len() / SIZE
}

/// The name of the one file in `shots`, once it plays for a second.
fn wait_for_film(viewer: &Viewer) -> String {
    viewer.wait("a film that plays while it is recorded", || {
        let name = std::fs::read_dir(viewer.folder.path("shots"))
            .ok()?
            .next()?
            .ok()?
            .file_name();
        Some(format!("shots/{}", name.display())).filter(|name| frames_in(viewer.folder, name) >= 20)
    })
}

fn kill_ffmpeg(folder: &Folder) {
    // It may have ended by itself, with its input.
    Command::new("kill")
        .args(["-9", folder.read("ffmpeg.pid").trim()])
        .output()
        .unwrap();
}

#[test]
fn a_recording_plays_with_its_sound_after_everything_is_killed() {
    for format in ["mp4", "webm", "mov", "gif"] {
        let folder = noisy(TONE);
        let viewer = record(&folder, format, "");
        let name = wait_for_film(&viewer);
        viewer.signal("STOP");
        if format != "gif" {
            kill_ffmpeg(&folder);
            let sound = salvage(&folder, &name, "-f u8 -ac 1 -ar 44100");
            assert!(
                sound.iter().filter(|&&value| value > 160).count() > 5000,
                "{name} has no tone"
            );
        }
        viewer.signal("KILL");
        assert_eq!(viewer.wait_for_exit().status, None);
        assert!(frames_in(&folder, &name) >= 20, "{name}");
        assert_eq!(folder.list("shots").len(), 1);
    }
}

#[test]
fn ctrl_c_in_the_terminal_finishes_a_recording() {
    let folder = noisy(TONE);
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_film(&viewer);
    viewer.signal_group("INT");
    viewer.wait_for_exit().succeeded();
    // Only a film that was finished has a count of its frames.
    assert_eq!(
        probe(&folder, &name, "stream=nb_frames")[0],
        format!("nb_frames={}", frames_in(&folder, &name))
    );
}

#[test]
fn a_recording_is_kept_and_named_when_ffmpeg_dies() {
    let folder = noisy("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_film(&viewer);
    kill_ffmpeg(&folder);
    viewer.wait_until("the file's name", || {
        viewer.stderr().contains(&format!("kept as {name}"))
    });
    assert!(frames_in(&folder, &name) >= 20);
}

/// A limit on the size of files stands in for a full disk, which takes root to make.
#[test]
fn a_recording_is_kept_and_named_when_the_disk_fills_up() {
    let folder = noisy("");
    let viewer = record(&folder, "mp4", "trap '' XFSZ; ulimit -f 300");
    viewer.wait_until("the file's name", || viewer.stderr().contains("kept as shots/"));
    assert!(viewer.stderr().contains("File too large"), "{}", viewer.stderr());
    assert!(frames_in(&folder, &format!("shots/{}", folder.list("shots")[0])) >= 10);
}

#[test]
fn a_recording_whose_folder_is_removed_is_kept_in_the_temporary_folder() {
    let folder = noisy("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_film(&viewer)
        .replace("shots/", "tmp/")
        .replace(".mp4", "-kept.mp4");
    std::fs::remove_dir_all(folder.path("shots")).unwrap();
    viewer.press("F9");
    viewer.wait_until("the file's name", || viewer.stderr().contains(&name));
    assert!(frames_in(&folder, &name) >= 20);
}

#[test]
fn a_finished_recording_is_an_ordinary_file_and_a_silent_one_has_no_sound_track() {
    let folder = noisy("");
    let viewer = record(&folder, "mp4", "");
    let name = wait_for_film(&viewer);
    assert_eq!(viewer.capture_path("F9"), name);
    assert_eq!(folder.list("shots").len(), 1);
    let facts = probe(&folder, &name, "stream=codec_type,color_space,r_frame_rate,start_time");
    assert_eq!(
        facts,
        [
            "codec_type=video",
            "color_space=bt709",
            "r_frame_rate=20/1",
            "start_time=0.000000"
        ]
    );
    // Only a file with a whole index tells its number of frames.
    assert_eq!(
        probe(&folder, &name, "stream=nb_frames"),
        [format!("nb_frames={}", frames_in(&folder, &name))]
    );
}

#[test]
fn sound_and_picture_are_in_step() {
    for format in ["mp4", "webm", "mov"] {
        let folder = Folder::new();
        // Both are on for five frames, and then off for five.
        let sound = "vec2 mainSound(int samp, float time) { return vec2(samp / 11025 % 2) * sin(float(samp % 44)); }\n";
        folder.write(
            "a.glsl",
            sound.to_owned() + &glsl("O = vec4(.2 + float(int(iTime * 20. + .5) / 5 % 2));"),
        );
        let viewer = record(&folder, format, "");
        let name = wait_for_film(&viewer);
        assert_eq!(viewer.capture_path("F9"), name);
        let pixels = decode(&folder, &name, "", "-fps_mode passthrough -f rawvideo -pix_fmt gray");
        let sound = decode(&folder, &name, "", "-f u8 -ac 1 -ar 44100");
        let is_bright: Vec<_> = pixels.chunks(SIZE).map(|frame| frame[0] > 128).collect();
        let flash = 1 + is_bright.windows(2).position(|pair| pair == [false, true]).unwrap();
        let quiet = flash * 2205 - 1500;
        let onset = quiet + sound[quiet..].iter().position(|&value| value > 190).unwrap();
        assert!(
            onset.abs_diff(flash * 2205) < 200,
            "{name}: frame {flash}, sample {onset}"
        );
    }
}
