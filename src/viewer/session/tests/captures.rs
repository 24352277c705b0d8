//! Screenshots and recordings.

use std::fs::File;
use std::path::Path;

use super::rig::{CLOCK, COUNTER, Rig};
use crate::export::FrameSnapshot;
use crate::viewer::command::ScreenshotSize;
use crate::viewer::command::{Command, ShaderCommand};
use crate::viewer::{Options, RecordingFormat};

fn recording_ten_frames_a_second(shader: &str) -> Rig {
    let options = Options {
        fps: Some(10.0),
        record_as: RecordingFormat::Gif,
        ..Options::default()
    };
    let mut rig = Rig::open(shader, options);
    rig.play(0.05);
    rig.execute(Command::ToggleRecording);
    rig
}

/// Returns the red of each frame of a GIF.
fn reds_in(path: &Path) -> Vec<u8> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(File::open(path).unwrap()).unwrap().into_iter();
    frames.map(|frame| frame.unwrap().buffer[0]).collect()
}

#[test]
fn a_recording_has_each_frame_once_and_nothing_of_a_pause() {
    let mut rig = recording_ten_frames_a_second(CLOCK);
    rig.play(0.3);
    rig.execute(ShaderCommand::TogglePause);
    rig.play(5.0);
    rig.execute(ShaderCommand::TogglePause);
    rig.play(0.15);
    rig.execute(Command::ToggleRecording);
    assert_eq!(reds_in(&rig.wait_for_file()), [1, 2, 3, 4, 5]);
}

#[test]
fn a_recording_drops_no_frame_when_drawing_falls_behind() {
    let mut rig = recording_ten_frames_a_second(CLOCK);
    rig.play(0.2);
    rig.window.is_visible = false;
    rig.play(3.0);
    rig.window.is_visible = true;
    rig.play(0.05);
    rig.execute(Command::ToggleRecording);
    let reds = reds_in(&rig.wait_for_file());
    assert!(
        reds.len() > 2 && reds.iter().copied().eq(1..=reds.len() as u8),
        "{reds:?}"
    );
}

#[test]
fn a_lost_gpu_ends_a_recording_and_keeps_its_frames() {
    let mut rig = recording_ten_frames_a_second(CLOCK);
    rig.play(0.3);
    rig.wait_until(|rig| rig.encoded_frames == 3);
    rig.adapter.lose_device();
    rig.update();
    assert!(!rig.session.is_recording());
    rig.session.captures.finish().unwrap();
    let saved = std::fs::read_dir(rig.path("shots")).unwrap().next().unwrap().unwrap();
    assert_eq!(reds_in(&saved.path()), [1, 2, 3]);
}

#[test]
fn a_screenshot_leads_back_to_its_frame() {
    let mut rig = Rig::open(COUNTER, Options::default());
    rig.play(0.5);
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    let count = rig.red();
    let screenshot = rig.wait_for_file();
    let snapshot = FrameSnapshot::read(&screenshot).unwrap();
    assert_eq!(snapshot.frame.number + 1, u32::from(count));

    rig.play(1.0);
    rig.execute_and_show(Command::OpenFile(screenshot));
    assert_eq!(rig.red(), count);
    assert!(rig.shader().transport().is_paused());
}

#[test]
fn a_screenshot_during_a_replay_shows_where_it_ends() {
    let mut rig = Rig::open(COUNTER, Options::default());
    rig.execute(ShaderCommand::SetPaused(true));
    rig.session.execute(ShaderCommand::Seek(20.0).into(), rig.now);
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    let snapshot = FrameSnapshot::read(&rig.wait_for_file()).unwrap();
    assert_eq!(snapshot.frame.number, 1200);
}
