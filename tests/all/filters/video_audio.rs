//! The audio of a filter's input reaches the output, or fails before the first frame.

use super::folder;
use super::videos::{NUMBERED_CLIP, ffmpeg, frame_numbers, loudness};
use crate::export::probe;
use crate::support::{Folder, Run};

const VIDEO: &str = "-f lavfi -i color=s=32x16:r=10:d=2,format=yuv420p";

/// Returns a line such as `channels=2` for each audio track. `property` must be one that only audio has.
fn audio_properties(folder: &Folder, name: &str, property: &str) -> Vec<String> {
    probe(folder, name, &format!("stream={property}"))
}

/// Asserts that the tone is audible in the first `tenths` tenths of a second, apart from the very first.
#[track_caller]
fn assert_loud(folder: &Folder, name: &str, tenths: usize) {
    let levels = loudness(folder, name);
    assert!(levels[1..tenths].iter().all(|&level| level > 60), "{name}: {levels:?}");
}

/// Writes `in.mov` with an AAC track and one in a codec that ffmpeg cannot decode, in the order that `maps` gives.
fn write_spatial_video(folder: &Folder, maps: &str, codecs: &str) {
    ffmpeg(
        folder,
        &format!("{VIDEO} -f lavfi -i sine=d=2 -f lavfi -i anullsrc=d=2 -map 0 {maps} {codecs} in.mov"),
    );
    let mut file = std::fs::read(folder.path("in.mov")).unwrap();
    let pcm_tag = file.windows(4).rposition(|bytes| bytes == b"sowt").unwrap();
    file[pcm_tag..pcm_tag + 4].copy_from_slice(b"apac");
    folder.write("in.mov", file);
}

#[test]
fn a_track_that_cannot_be_decoded_is_left_out_and_reported() {
    let folder = folder();
    for (maps, codecs, number) in [
        ("-map 1 -map 2", "-c:a:0 aac -c:a:1 pcm_s16le", 2),
        ("-map 2 -map 1", "-c:a:0 pcm_s16le -c:a:1 aac", 1),
    ] {
        write_spatial_video(&folder, maps, codecs);
        for output in ["out.mp4", "out.webm"] {
            let run = folder
                .run(&format!("render same.glsl --input in.mov -o {output}"))
                .succeeded();
            let warning = format!("left out audio track {number} of in.mov");
            assert!(run.stderr.contains(&warning), "{}", run.stderr);
            assert_eq!(audio_properties(&folder, output, "channels"), ["channels=1"]);
            assert_loud(&folder, output, 19);
        }
    }
}

#[test]
fn surround_sound_goes_into_a_webm() {
    let folder = folder();
    let surround = "-af pan=5.1(side)|FL=c0|FR=c0|FC=c0|SL=c0|SR=c0 -c:a ac3";
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} {surround} -pix_fmt yuv420p in.mkv"));
    folder.run("render same.glsl --input in.mkv -o out.webm").succeeded();
    assert_eq!(audio_properties(&folder, "out.webm", "channels"), ["channels=6"]);
    assert_loud(&folder, "out.webm", 19);
}

#[test]
fn joined_recordings_play_one_after_the_other() {
    let folder = folder();
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} -pix_fmt yuv420p -g 5 -c:v libx264 -c:a aac part.ts"),
    );
    folder.write("in.ts", std::fs::read(folder.path("part.ts")).unwrap().repeat(2));
    folder.run("render same.glsl --input in.ts -o out.mp4").succeeded();
    let mut frames = frame_numbers(&folder, "out.mp4");
    frames.dedup();
    assert_eq!(frames, (0..20).chain(0..20).collect::<Vec<_>>());
    let levels = loudness(&folder, "out.mp4");
    assert!(levels[10] > 60 && levels[35] > 60, "{levels:?}");

    folder
        .run("render same.glsl --input in.ts --frames 33..36 -o part.mp4")
        .succeeded();
    assert_eq!(
        frame_numbers(&folder, "part.mp4"),
        frame_numbers(&folder, "out.mp4")[33..36]
    );
}

#[test]
fn audio_loops_with_the_video_whatever_its_own_length() {
    let folder = folder();
    for seconds in [1.7, 2.4] {
        let beep = format!("-f lavfi -i sine=d=0.2,apad=whole_dur={seconds}");
        ffmpeg(&folder, &format!("{VIDEO} {beep} in.mp4"));
        folder
            .run("render same.glsl --input in.mp4 --time 3 --duration 8 -o out.mp4")
            .succeeded();
        let levels = loudness(&folder, "out.mp4");
        let loud: Vec<usize> = (0..levels.len()).filter(|&tenth| levels[tenth] > 50).collect();
        assert_eq!(loud, [10, 11, 30, 31, 50, 51, 70, 71], "{seconds} s of audio");
    }
}

#[test]
fn the_sample_rate_is_kept_when_audio_is_encoded_again() {
    let folder = folder();
    ffmpeg(&folder, &format!("{VIDEO} -f lavfi -i sine=d=2:r=48000 in.mp4"));
    for arguments in [
        "same.glsl --input in.mp4 --time 1",
        "same.glsl --input in.mp4 --duration 3",
        "fade.glsl --input in.mp4 --input in.mp4 --duration 1",
    ] {
        folder.run(&format!("render {arguments} -o out.mp4")).succeeded();
        assert_eq!(
            audio_properties(&folder, "out.mp4", "sample_rate"),
            ["sample_rate=48000"]
        );
    }
}

#[test]
fn the_users_audio_filter_follows_the_trim() {
    let folder = folder();
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} -pix_fmt yuv420p in.mp4"));
    folder
        .run("render same.glsl --input in.mp4 --time 1.5 --encoder af=volume=0.5 -o out.mp4")
        .succeeded();
    let levels = loudness(&folder, "out.mp4");
    assert!(levels.len() == 5 && (45..55).contains(&levels[2]), "{levels:?}");
}

#[test]
fn audio_that_cannot_be_encoded_fails_before_the_first_frame() {
    let folder = folder();
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} -pix_fmt yuv420p in.mp4"));
    folder
        .run("render same.glsl --input in.mp4 --encoder c:a=nonsense -o out/a.mp4")
        .failed(1, "cannot encode the audio of in.mp4");
    // After the frames, the silent video would have been kept.
    assert!(folder.list("out").is_empty());
}

#[cfg(unix)]
#[test]
fn a_name_that_imitates_the_log_does_not_move_the_audio_and_ffprobe_is_not_needed() {
    let folder = folder();
    let name = "take, start: 1.5 x.mp4";
    ffmpeg(&folder, &format!("{NUMBERED_CLIP} -pix_fmt yuv420p in.mp4"));
    std::fs::rename(folder.path("in.mp4"), folder.path(name)).unwrap();
    folder.mock_ffmpeg("exec ffmpeg \"$@\"", "cat");
    let mut command = folder.command();
    command.args(["render", "same.glsl", "--input", name, "-o", "out.mp4"]);
    Run::of(command.env("PATH", folder.path("."))).succeeded();
    assert_eq!(
        probe(&folder, "out.mp4", "stream=start_time"),
        ["start_time=0.000000"; 2]
    );
    assert_loud(&folder, "out.mp4", 19);
}
