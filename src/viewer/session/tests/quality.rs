//! The quality ladder, previews and refinement. Frames are real, but their costs are simulated.

use std::time::Duration;

use super::rig::{Rig, pixels_of};
use crate::export::FrameSnapshot;
use crate::viewer::command::{Command, Input, ScreenshotSize, ShaderCommand};
use crate::viewer::open_shader::{FrameConditions, FrameOutcome};
use crate::viewer::render_thread::{FrameJob, Quality, Query};
use crate::viewer::timers::Timers;
use crate::viewer::{Options, RecordingFormat};

const LOWEST_TOLERANCE: Quality = Quality {
    scale: 1.0,
    tolerance: Some(1.0),
};

/// Returns a shader that ends with `ending`, and whose loop is long enough for adaptive shading to be compiled in.
fn with_loop(header: &str, ending: &str) -> String {
    format!(
        "{header}
        #define GAIN 1.0 // [0, 4]
        void mainImage(out vec4 O, vec2 P) {{
            float sum = 0.;
            for (int i = 0; i < 200 + int(iMouse.x); i++) sum += sin(P.x * .15 + float(i) * .001 + iTime);
            O = vec4(.5 + GAIN * sum / 4000., iViewMatrix[3].z, 0, 1);
            {ending}
        }}"
    )
}

fn stateless() -> String {
    with_loop("", "")
}

/// Returns a rig whose shader adds its last frame to a buffer, which its image shows in the blue channel.
fn simulation(options: Options, exact_milliseconds: f64) -> Rig {
    let image = with_loop("#iChannel0 \"sum.glsl\"", "O.b = texelFetch(iChannel0, ivec2(P), 0).r;");
    let buffer = "#iChannel0 \"self\"
        void mainImage(out vec4 O, vec2 P) { O = texelFetch(iChannel0, ivec2(P), 0) + sin(P.y * .1) * .004; }";
    Rig::with_costs(
        &[("a.glsl", &image), ("sum.glsl", buffer)],
        options,
        costs(exact_milliseconds),
    )
}

/// Returns the costs of a shader that adaptive shading makes three times as fast.
fn costs(exact_milliseconds: f64) -> impl Fn(Quality) -> Duration {
    move |quality| {
        let speedup = if quality.is_adaptive() { 3.0 } else { 1.0 };
        Duration::from_secs_f64(exact_milliseconds / 1000.0 * quality.scale.powi(2) / speedup)
    }
}

fn open(shader: &str, options: Options, exact_milliseconds: f64) -> Rig {
    Rig::with_costs(&[("a.glsl", shader)], options, costs(exact_milliseconds))
}

fn paused() -> Options {
    Options {
        paused: true,
        ..Options::default()
    }
}

fn play_until_adaptive(shader: &str, options: Options) -> Rig {
    let mut rig = open(shader, options, 90.0);
    rig.play(0.6);
    assert_eq!(rig.shader().quality(), LOWEST_TOLERANCE);
    rig
}

fn move_slider(rig: &Rig, value: f64) -> ShaderCommand {
    let parameter = rig.shader().scene().unwrap().project().parameters[0].clone();
    let value = parameter.default.with_numbers(&[value]).unwrap();
    ShaderCommand::SetParameter(parameter.into(), value)
}

/// Runs an interaction, and checks that it shows previews, and then exact frames only.
#[track_caller]
fn assert_previews_and_refines(rig: &mut Rig, interact: impl FnOnce(&mut Rig)) {
    rig.play(0.1);
    rig.drawn_qualities.clear();
    interact(rig);
    rig.play(1.0);
    let qualities = &rig.drawn_qualities;
    let previews = qualities.iter().take_while(|quality| !quality.is_exact()).count();
    assert!(previews > 0 && previews < qualities.len(), "{qualities:?}");
    assert!(
        qualities[previews..].iter().all(|quality| quality.is_exact()),
        "{qualities:?}"
    );
    assert_eq!(rig.settle(), None);
}

/// Returns the job that is due, without giving it to the render thread.
fn take_job(rig: &mut Rig) -> Option<FrameJob> {
    let conditions = FrameConditions {
        canvas: rig.session.canvas(),
        screen_rate: None,
        is_visible: true,
        is_output_busy: false,
        wants_screenshot: false,
        is_measured: false,
        tempo: None,
    };
    let shader = &mut rig.session.current.shader;
    shader.next_frame_job(conditions, &mut Timers::default(), rig.now)
}

#[test]
fn a_slow_shader_plays_adaptively_and_is_exact_when_paused() {
    let mut rig = play_until_adaptive(&stateless(), Options::default());
    assert!(rig.drawn_qualities.iter().all(|quality| !quality.is_scaled()));
    assert!(rig.session.current().drawn().unwrap().scene.is_adaptive());
    assert_previews_and_refines(&mut rig, |rig| rig.execute(ShaderCommand::SetPaused(true)));
    assert!(!rig.session.current().drawn().unwrap().scene.is_adaptive());
}

#[test]
fn sharp_means_every_pixel() {
    let options = Options {
        sharp: true,
        ..Options::default()
    };
    let mut rig = open(&stateless(), options, 900.0);
    rig.play(0.3);
    rig.execute(ShaderCommand::SetPaused(true));
    rig.execute_and_show(ShaderCommand::Seek(3.0));
    assert!(rig.drawn_qualities.iter().all(|quality| quality.is_exact()));
}

#[test]
fn an_image_pass_that_discards_is_never_approximated() {
    let mut rig = open(&with_loop("", "if (P.x < iTime) discard;"), Options::default(), 900.0);
    rig.play(0.5);
    assert!(rig.drawn_qualities.iter().all(|quality| quality.is_exact()));
}

#[test]
fn a_simulation_that_played_adaptively_refines_to_the_picture_of_one_that_never_did() {
    let [adaptive, exact] = [90.0, 1.0].map(|milliseconds| {
        let mut rig = simulation(Options::default(), milliseconds);
        rig.play(0.6);
        assert_eq!(rig.shader().quality().is_adaptive(), milliseconds > 1.0);
        rig.execute(ShaderCommand::SetPaused(true));
        rig.play(0.5);
        pixels_of(rig.session.image().unwrap())
    });
    assert!(adaptive == exact);
}

#[test]
fn screenshots_and_recordings_of_a_slow_shader_are_exact() {
    let options = Options {
        record_as: RecordingFormat::Gif,
        ..Options::default()
    };
    let mut rig = play_until_adaptive(&stateless(), options);
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    let snapshot = FrameSnapshot::read(&rig.wait_for_file()).unwrap();
    assert_eq!(snapshot.frame.number, rig.shader().frame_number());
    assert!(rig.shader().quality().is_exact());

    rig.drawn_qualities.clear();
    rig.execute(Command::ToggleRecording);
    rig.play(0.1);
    assert!(rig.drawn_qualities.len() > 3 && rig.drawn_qualities.iter().all(|quality| quality.is_exact()));
}

#[test]
fn an_approximate_picture_that_cannot_be_drawn_again_is_not_saved() {
    let endless = "while (iTime > .7 && sum > -1e9) sum = abs(sin(sum)); O.b = step(1e9, sum);";
    let mut rig = play_until_adaptive(&with_loop("", endless), Options::default());
    rig.window.size = [2, 2];
    rig.play(0.2);
    assert!(rig.shader().has_failed());
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    assert!(rig.notice().contains("it is approximate"), "{}", rig.notice());
}

#[test]
fn the_studio_reads_only_exact_frames() {
    let mut rig = open(&stateless(), Options::default(), 500.0);
    rig.window.studio.is_shown = true;
    rig.play(0.3);
    assert!(rig.shader().quality().is_scaled());

    rig.window.studio.query = Some(Query {
        pixel: Some([9, 9]),
        ..Query::default()
    });
    rig.play(0.1);
    assert!(rig.shader().quality().is_exact());

    let time_read = |rig: &Rig| rig.session.current().studio_data.readings().time;
    rig.execute(ShaderCommand::SetPaused(true));
    rig.execute_and_show(ShaderCommand::Seek(7.0));
    assert!(rig.shader().quality().is_scaled() && time_read(&rig) < 7.0);
    rig.play(0.2);
    rig.wait_until(|rig| time_read(rig) == 7.0);
}

#[test]
fn a_slider_shows_previews_and_compiling_its_value_in_shows_none() {
    let mut rig = open(&stateless(), paused(), 500.0);
    rig.window.studio.is_shown = true;
    assert_previews_and_refines(&mut rig, |rig| {
        for value in [1.5, 2.0, 2.5] {
            rig.execute_and_show(move_slider(rig, value));
        }
    });
    assert!(rig.shader().live_values().0.is_empty());
}

#[test]
fn the_free_camera_shows_previews() {
    let mut rig = open(&stateless(), paused(), 500.0);
    assert_previews_and_refines(&mut rig, |rig| {
        for is_down in [true, false] {
            rig.execute(ShaderCommand::Input(Input::Key { code: b'W', is_down }));
            rig.play(0.1);
        }
    });
}

#[test]
fn a_scrub_shows_previews() {
    let mut rig = open(&stateless(), paused(), 500.0);
    assert_previews_and_refines(&mut rig, |rig| {
        for time in [1.0, 2.0, 3.0] {
            rig.execute_and_show(ShaderCommand::Seek(time));
        }
    });
}

#[test]
fn a_save_shows_a_preview() {
    let mut rig = open(&stateless(), paused(), 500.0);
    assert_previews_and_refines(&mut rig, |rig| {
        rig.save("a.glsl", &with_loop("", "O = vec4(0, 0, 1, 1);"));
        rig.wait_for_color([0, 0, 255]);
    });
}

#[test]
fn a_paused_simulation_shows_an_adaptive_preview() {
    let mut rig = simulation(paused(), 500.0);
    assert_previews_and_refines(&mut rig, |rig| rig.execute(ShaderCommand::StepFrames(1)));
    assert!(rig.drawn_qualities.iter().all(|quality| !quality.is_scaled()));
}

#[test]
fn a_fast_paused_shader_shows_no_preview() {
    let mut rig = open(&stateless(), paused(), 20.0);
    rig.execute_and_show(ShaderCommand::Seek(1.0));
    assert_eq!(rig.drawn_qualities, [Quality::EXACT; 2]);
}

#[test]
fn an_interaction_cancels_the_refinement() {
    let mut rig = open(&stateless(), paused(), 500.0);
    rig.window.studio.is_shown = true;
    rig.execute(ShaderCommand::Seek(1.0));
    rig.now += Duration::from_secs(1);
    let refinement = take_job(&mut rig).unwrap();
    assert!(refinement.quality.is_exact() && refinement.time_limit.is_none());
    assert!(take_job(&mut rig).is_none() && !refinement.cancel.is_cancelled());

    rig.session.execute(move_slider(&rig, 2.0).into(), rig.now);
    assert!(take_job(&mut rig).is_none() && refinement.cancel.is_cancelled());
    let shader = &mut rig.session.current.shader;
    shader.finish_frame(refinement.id, FrameOutcome::Cancelled, rig.now);
    assert!(take_job(&mut rig).unwrap().quality.is_scaled());
}

#[test]
fn a_frame_that_turns_out_slow_is_given_up_for_a_preview() {
    let mut rig = open(&stateless(), paused(), 1.0);
    rig.play(0.1);
    rig.session.execute(ShaderCommand::Seek(1.0).into(), rig.now);
    let attempt = take_job(&mut rig).unwrap();
    assert!(attempt.quality.is_exact() && attempt.time_limit.is_some());
    let shader = &mut rig.session.current.shader;
    shader.finish_frame(attempt.id, FrameOutcome::TimedOut, rig.now);
    let preview = take_job(&mut rig).unwrap();
    assert!(preview.quality.is_scaled() && preview.frame.time == 1.0);
}
