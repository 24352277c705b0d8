//! Pausing, resting, sound and a lost context.

use serde_json::json;

use super::{Browser, CANVAS, COUNTER, Engine, Visit};
use crate::support::{assert_flat, glsl};

in_both_browsers!(
    it_pauses_plays_and_restarts,
    it_rests_off_screen,
    it_survives_a_lost_context_and_reports_one_that_stays_lost,
);

fn it_pauses_plays_and_restarts(engine: Engine) {
    let shader = format!(
        "const float BLUE = 0.; // [0, 1]\n{}",
        COUNTER.replace("O.r =", "O.b = BLUE; O.r =")
    );
    let mut page = Visit::start(engine, &shader, "size=64x36&fps=10&time=2");
    assert_eq!(page.paused_frame(), 20);
    page.drag_slider("BLUE", 0.05, 1.05);
    // The frame is drawn again, from the buffer as it was before.
    page.wait_for_color([0, 21, 255]);
    page.paused_frame();
    assert_eq!(page.draws_in_a_while(), 0);

    page.eval("draws = 0");
    page.click("#pause");
    page.wait_for(&format!("draws > 6 && !{CANVAS}.dataset.frame"));
    page.click("#pause");
    let frame = page.paused_frame();
    assert!(frame > 20);
    page.wait_for_color([0, (frame + 1).min(255) as u8, 255]);
    page.click("#restart");
    page.wait_for_color([0, 1, 255]);
}

fn it_rests_off_screen(engine: Engine) {
    let mut page = Visit::start(engine, &glsl("O = vec4(sin(iTime));"), "");
    page.wait_for("draws > 3");
    let move_away = "new Promise(done => { const canvas = document.querySelector('canvas');
        canvas.style.marginTop = '900vh';
        new IntersectionObserver(entries => entries.at(-1).isIntersecting || done()).observe(canvas); })";
    page.eval(move_away);
    assert_eq!(page.draws_in_a_while(), 0);
    page.eval(&format!("(draws = 0, {CANVAS}.scrollIntoView())"));
    page.wait_for("draws > 3");
}

fn it_survives_a_lost_context_and_reports_one_that_stays_lost(engine: Engine) {
    let mut page = Visit::start(engine, COUNTER, "size=64x36&fps=10&time=4");
    page.eval(&format!(
        "window.loser = {CANVAS}.getContext('webgl2').getExtension('WEBGL_lose_context')"
    ));
    let change_context = |method: &str, event: &str| {
        format!(
            "new Promise(done => {{ {CANVAS}.addEventListener('{event}', () => setTimeout(done));
            draws = 0; loser.{method}(); }})"
        )
    };
    let lose = change_context("loseContext", "webglcontextlost");
    let restore = change_context("restoreContext", "webglcontextrestored");
    page.paused_frame();
    page.eval(&lose);
    page.wait_for("document.querySelector('#fault').textContent.includes('has taken the GPU away')");
    page.eval(&restore);
    assert_eq!(page.paused_frame(), 40);
    assert_flat(&page.picture(), [0, 41, 0], "the moment in the address");

    page.click("#pause");
    page.eval(&lose);
    page.eval(&restore);
    page.wait_for("draws > 6");
    page.click("#pause");
    let frames = (page.paused_frame() + 1).min(255) as u8;
    assert_flat(
        &page.picture(),
        [0, frames, 0],
        "a shader that plays starts again from frame 0",
    );
}

/// Firefox starts no audio on a machine that has no sound server.
#[test]
fn sound_starts_with_a_click_and_stops_with_the_picture() {
    let mut page = Visit::new(Browser::start(Engine::Chromium));
    page.inject(
        "window.heard = new Set(); const { start, stop } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function (...all) { heard.add(this); start.apply(this, all); };
        AudioBufferSourceNode.prototype.stop = function () { heard.delete(this); stop.call(this); };",
    );
    let sound = "vec2 mainSound(int samp, float time) { return vec2(float(samp % 1024) / 1024., -9.); }\n";
    page.load(&(sound.to_owned() + &glsl("O = vec4(sin(iTime));")), "size=64x36");
    page.wait_for("draws > 3");
    assert_eq!(page.eval("heard.size"), 0);
    page.click("canvas");
    page.wait_for("heard.size > 0");
    let samples = "[0, 1].map(side => [...heard][0].buffer.getChannelData(side)[5 * 1024 + 768])";
    assert_eq!(page.eval(samples), json!([0.75, -1]));
    page.click("#pause");
    page.wait_for("heard.size == 0");
    page.click("#pause");
    page.wait_for("heard.size > 0");
    page.click("#sound");
    page.wait_for("heard.size == 0");
}
