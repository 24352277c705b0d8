//! Event parameters, which are true for exactly one frame.

use super::rig::Rig;
use crate::viewer::Options;
use crate::viewer::command::ShaderCommand;
use crate::viewer::open_shader::{FrameConditions, FrameOutcome};
use crate::viewer::timers::Timers;

/// An ISF shader. Its red channel counts the frames that saw the event `bang`, and its green channel is `level`.
const EVENT_COUNTER: &str = r#"/*{
    "INPUTS": [{"NAME": "bang", "TYPE": "event"}, {"NAME": "level", "TYPE": "float", "DEFAULT": 0}],
    "PASSES": [{"TARGET": "sum", "PERSISTENT": true}]
}*/
void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + float(bang) / 255., level, 0, 1); }"#;

/// Opens a paused session whose parameters can change without a build, as they can with MIDI.
fn paused_event_counter() -> Rig {
    let options = Options {
        paused: true,
        midi: Some(String::new()),
        ..Options::default()
    };
    Rig::open(EVENT_COUNTER, options)
}

/// Takes the next job from the scheduler, and answers it as the render thread answers a cancelled one.
fn cancel_next_frame(rig: &mut Rig) {
    let conditions = FrameConditions {
        is_measured: false,
        canvas: rig.session.canvas(),
        screen_rate: None,
        is_visible: true,
        is_output_busy: false,
        wants_screenshot: false,
        tempo: None,
    };
    let shader = &mut rig.session.current.shader;
    let job = shader.next_frame_job(conditions, &mut Timers::default(), rig.now);
    shader.finish_frame(job.unwrap().id, FrameOutcome::Cancelled, rig.now);
}

#[test]
fn an_event_is_seen_by_one_frame() {
    let mut rig = paused_event_counter();
    rig.set("bang", "true");
    assert_eq!(rig.red(), 1);
    rig.execute(ShaderCommand::TogglePause);
    rig.play(0.2);
    assert_eq!(rig.red(), 1);
}

#[test]
fn a_frame_that_is_drawn_again_keeps_its_event() {
    let mut rig = paused_event_counter();
    rig.set("bang", "true");
    rig.set("level", "1");
    assert_eq!(rig.color(), [1, 255, 0]);
}

#[test]
fn the_event_of_a_cancelled_frame_goes_to_the_next_frame() {
    let mut rig = paused_event_counter();
    rig.play(1.0);
    let trigger = ShaderCommand::SetParameterText {
        name: "bang".into(),
        text: "true".into(),
    };
    rig.session.execute(trigger.into(), rig.now);
    cancel_next_frame(&mut rig);
    rig.play(0.1);
    assert_eq!(rig.red(), 1);
}
