//! `--samples`, which refines a picture at rest.

use super::rig::{COUNTER, Rig};
use crate::export::FrameSnapshot;
use crate::viewer::Options;
use crate::viewer::active_shader::Supersampling;
use crate::viewer::command::{Command, ScreenshotSize, ShaderCommand};

/// A shader that is red in the right quarter of each pixel, and whose green channel is the time in seconds.
const STRIPES: &str = "void mainImage(out vec4 O, vec2 P) { O = vec4(step(.75, fract(P.x)), iTime / 255., 0, 1); }";
/// A quarter of full intensity in linear light, encoded as sRGB.
const QUARTER: u8 = 137;

fn open_paused(shader: &str, samples: u32) -> Rig {
    let options = Options {
        samples: Some(samples),
        paused: true,
        ..Options::default()
    };
    Rig::open(shader, options)
}

fn status(rig: &Rig) -> Option<Supersampling> {
    rig.session.current().supersampling()
}

fn wait_for_samples(rig: &mut Rig) {
    rig.play(0.2);
    rig.wait_until(|rig| status(rig) == Some(Supersampling::Done));
}

fn samples_of_screenshot(rig: &mut Rig) -> u32 {
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    FrameSnapshot::read(&rig.wait_for_file()).unwrap().samples
}

#[test]
fn a_picture_at_rest_is_supersampled_with_or_without_the_studio() {
    for is_studio_shown in [false, true] {
        let mut rig = open_paused(STRIPES, 16);
        rig.window.studio.is_shown = is_studio_shown;
        rig.execute_and_show(ShaderCommand::Seek(9.0));
        assert_eq!(rig.color(), [0, 9, 0]);
        wait_for_samples(&mut rig);
        assert_eq!(rig.color(), [QUARTER, 9, 0]);
        assert_eq!(rig.settle(), None);
        assert_eq!(samples_of_screenshot(&mut rig), 16);
    }
}

#[test]
fn a_playing_shader_is_not_supersampled() {
    let mut rig = open_paused(STRIPES, 16);
    wait_for_samples(&mut rig);
    rig.execute_and_show(ShaderCommand::SetPaused(false));
    rig.play(0.3);
    assert_eq!(status(&rig), None);
    assert_eq!(rig.red(), 0);
}

#[test]
fn an_interaction_cancels_supersampling_and_a_screenshot_does_not_wait_for_it() {
    let slow = "void mainImage(out vec4 O, vec2 P) {
        for (int i = 0; i < 20000; i++) P = sin(P + iTime);
        O = vec4(iTime, step(9., P), 255) / 255.;
    }";
    let mut rig = open_paused(slow, 65_536);
    rig.play(0.2);
    assert!(matches!(status(&rig), Some(Supersampling::Running { .. })));
    assert_eq!(samples_of_screenshot(&mut rig), 1);

    rig.session.execute(ShaderCommand::Seek(5.0).into(), rig.now);
    rig.update();
    assert_eq!(status(&rig), None);
    rig.settle();
    assert_eq!(rig.red(), 5);
}

#[test]
fn a_simulation_is_replayed_for_its_samples_and_keeps_its_own_state() {
    let mut rig = open_paused(COUNTER, 4);
    rig.execute_and_show(ShaderCommand::Seek(0.5));
    wait_for_samples(&mut rig);
    assert_eq!(rig.red(), 31);
    rig.execute_and_show(ShaderCommand::StepFrames(1));
    assert_eq!(rig.red(), 32);
}

#[test]
fn a_simulation_that_cannot_be_replayed_keeps_one_sample_and_says_why() {
    let mut rig = open_paused(COUNTER, 4);
    rig.execute_and_show(ShaderCommand::Seek(0.5));
    rig.save("a.glsl", &COUNTER.replace("count[0], 0, 0", "count[0], 0, int(7)"));
    rig.wait_for_color([31, 0, 7]);
    rig.play(0.2);
    rig.wait_until(|rig| rig.notice().contains("its code changed on the way"));
    assert_eq!(status(&rig), None);
}
