//! The picture on a GPU that lacks a feature, and that of a slow shader.

use super::{Browser, CANVAS, Engine, Visit};
use crate::support::{GREEN, assert_flat, glsl};

in_both_browsers!(
    buffers_keep_32_bits_on_a_gpu_that_cannot_filter_them,
    a_slow_shader_lowers_its_resolution_unless_it_has_state_or_rests,
);

const HIDE_FLOAT_FILTERING: &str = "const { getExtension } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getExtension = function (name) {
        return name == 'OES_texture_float_linear' ? null : getExtension.call(this, name);
    };";

/// Makes the GPU seem to take `window.cost` milliseconds for each 100,000 pixels that it draws.
const SLOW_GPU: &str = "window.cost = 2000; let busyUntil = 0; const ends = new WeakMap();
    const gl = WebGL2RenderingContext.prototype, { viewport, fenceSync, getSyncParameter } = gl;
    let clock = 0; performance.now = () => clock;
    gl.viewport = function (x, y, width, height) {
        busyUntil = Math.max(busyUntil, clock) + cost * width * height / 1e5;
        viewport.call(this, x, y, width, height);
    };
    gl.fenceSync = function (...all) { const fence = fenceSync.apply(this, all); ends.set(fence, busyUntil); return fence; };
    gl.getSyncParameter = function (fence, name) {
        const status = getSyncParameter.call(this, fence, name);
        if (status == this.SIGNALED) clock = Math.max(clock, ends.get(fence));
        return status;
    };";

fn buffers_keep_32_bits_on_a_gpu_that_cannot_filter_them(engine: Engine) {
    let mut page = Visit::new(Browser::start(engine));
    page.inject(HIDE_FLOAT_FILTERING);
    // Half floats cannot count past 2048.
    let count =
        "O.x = iFrame == 0 ? 2048. : texelFetch(iChannel0, ivec2(P), 0).x + 1.; O.y = floor(P.x); O.z = O.x - 2048.;";
    page.folder
        .write("buffer.glsl", format!("#iChannel0 \"self\"\n{}", glsl(count)));
    for is_right in [
        "texelFetch(iChannel0, ivec2(0), 0).x == 2053.",
        "distance(texture(iChannel0, vec2(3) / iResolution.xy).yz, vec2(2.5, 5)) < .01",
    ] {
        let shader = format!(
            "#iChannel0 \"buffer.glsl\"\n{}",
            glsl(&format!("O.g = float({is_right});"))
        );
        page.load(&shader, "size=16x16&fps=1&time=5");
        assert_eq!(page.paused_frame(), 5);
        assert_flat(&page.picture(), GREEN, is_right);
    }
}

fn a_slow_shader_lowers_its_resolution_unless_it_has_state_or_rests(engine: Engine) {
    let mut page = Visit::new(Browser::start(engine));
    page.inject(SLOW_GPU);
    page.resize([400, 250]);
    page.load(
        &glsl("O = vec4(iMouse.x / iResolution.x > .49, 0, iTime < 0., 1);"),
        "mouse=200,9",
    );
    assert_eq!(
        page.eval(&format!("[{CANVAS}.width, {CANVAS}.clientWidth]")),
        serde_json::json!([50, 400])
    );
    page.wait_for_color([255, 0, 0]);
    page.press(&[' ']);
    page.paused_frame();
    assert_eq!(page.eval(&format!("{CANVAS}.width")), 400);
    page.press(&[' ']);
    page.wait_for(&format!("{CANVAS}.width == 50"));
    page.eval("cost = 5");
    page.wait_for(&format!("{CANVAS}.width == 400"));

    page.load(super::COUNTER, "");
    page.wait_for("draws > 20");
    assert_eq!(page.eval(&format!("{CANVAS}.width")), 400);
}
