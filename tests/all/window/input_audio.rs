//! The audio of a video that is given as `--input`, in the speakers and in a recording.

use std::process::Command;

use image::RgbImage;

use super::harness::*;
use super::speakers::{LEVEL, start_server};
use crate::export::decode;
use crate::support::{Folder, Run, glsl};

/// Writes `clip.mov` from two of ffmpeg's generated sources.
fn write_clip(folder: &Folder, video: &str, audio: &str) {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", video, "-f", "lavfi", "-i", audio]);
    ffmpeg
        .args(["-c:v", "png", "-c:a", "pcm_s16le"])
        .arg(folder.path("clip.mov"));
    Run::of(&mut ffmpeg).succeeded();
}

#[test]
fn a_clips_audio_plays_in_sync_with_the_clock_and_follows_mute_and_restart() {
    let folder = Folder::new();
    let _server = start_server(&folder);
    // The level encodes the time in the clip. The audio is longer than the video, which loops after four seconds.
    write_clip(&folder, "color=s=16x16:r=5:d=4", "aevalsrc=0.1+t/5:s=48000:d=4.5");
    let lag = format!("1000. * (mod(iTime - ({LEVEL} - 0.1) * 5. + 2., 4.) - 2.)");
    let shader = numbers_shader(&[&format!("100. * {LEVEL}"), "1000. * fract(iTime / 4.)", &lag]);
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"microphone\"\n#iChannel1 \"input\"\n{shader}"),
    );
    let arguments = "a.glsl --input clip.mov --size 96x48 --sharp --fps 30 --time 101 --sound-input nowhere";
    let viewer = Viewer::open_with(&folder, arguments, |command| {
        command.env("PULSE_SERVER", folder.path("socket"))
    });

    // A constant level could match the clock once, but not at both ends of the ramp.
    let wait_until_in_sync = || {
        for part in [200..400, 700..900] {
            viewer.wait_for_numbers(|[level, phase, lag]| level > 5 && part.contains(&phase) && lag.abs() < 250);
        }
    };
    wait_until_in_sync();
    viewer.press("ctrl+m");
    viewer.wait_for_numbers(|[level, _, _]| level.abs() < 2);
    viewer.press("ctrl+m ctrl+r");
    wait_until_in_sync();
}

#[test]
fn a_recording_has_the_clips_audio_in_sync_with_its_frames() {
    const FRAME_PIXELS: usize = 64 * 48;
    const SAMPLES_PER_FRAME: usize = 44_100 / 20;

    let folder = Folder::new();
    // The clip is dark and silent for five frames, and then bright and loud for five.
    let video = "color=s=64x48:r=20:d=0.5,format=gray,geq=lum='if(gte(N,5),255,50)'";
    write_clip(&folder, video, "aevalsrc='gte(t,0.25)*0.9*sin(6000*t)':s=44100:d=0.5");
    folder.write("a.glsl", glsl("O = texture(iChannel0, P / iResolution.xy);"));
    let viewer = Viewer::open(&folder, "a.glsl --input clip.mov --fps 20 --mute --shots shots");
    // The opening hint covers the centre of so small a window.
    let brightness = |pixels: &RgbImage| pixels[(1, 1)][0];
    viewer.wait_for_pixels("the clip", |pixels| brightness(pixels) > 128);
    viewer.press("F9");
    viewer.wait_for_title("recording");
    for _ in 0..3 {
        viewer.wait_for_pixels("a dark frame", |pixels| brightness(pixels) < 128);
        viewer.wait_for_pixels("a bright frame", |pixels| brightness(pixels) > 128);
    }
    let name = viewer.capture_path("F9");

    let pixels = decode(&folder, &name, "", "-fps_mode passthrough -f rawvideo -pix_fmt gray");
    let samples = decode(&folder, &name, "", "-f u8 -ac 1 -ar 44100");
    let is_bright: Vec<_> = pixels.chunks(FRAME_PIXELS).map(|frame| frame[0] > 128).collect();
    let first_bright_frame = 1 + is_bright.windows(2).position(|pair| pair == [false, true]).unwrap();
    let expected_onset = first_bright_frame * SAMPLES_PER_FRAME;
    let search_start = expected_onset - 1500;
    let onset = search_start + samples[search_start..].iter().position(|&level| level > 190).unwrap();
    assert!(
        onset.abs_diff(expected_onset) < 200,
        "frame {first_bright_frame}, sample {onset}"
    );
}
