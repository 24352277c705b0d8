//! A page under a visitor's hands.

use serde_json::json;

use super::browser::Browser;
use crate::support::{Folder, GREEN, assert_flat, glsl};

const COUNT_DRAWS: &str = "window.draws = 0; const draw = WebGL2RenderingContext.prototype.drawArrays;
    WebGL2RenderingContext.prototype.drawArrays = function (...all) { window.draws++; draw.apply(this, all); };";
const CANVAS: &str = "document.querySelector('canvas')";
/// Green counts the frames since the buffer was empty, and red is 1 unless that began with frame 0.
const COUNTER: &str = "#iChannel0 \"self\"
    void mainImage(out vec4 O, vec2 P) {
        O = texelFetch(iChannel0, ivec2(P), 0) + vec4(0, 1. / 255., 0, 0);
        O.a = iFrame == 0 ? 1. : O.a;
        O.r = 1. - O.a;
    }";

fn open(browser: &mut Browser, name: &str, text: &str, hash: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write(name, text)
        .run(&format!("bundle {name} -o page.html"))
        .succeeded();
    browser.inject(COUNT_DRAWS);
    browser.open(&folder.path("page.html"), hash);
    folder
}

/// Waits until the canvas's bottom left pixel has this colour.
#[track_caller]
fn wait_for_color(browser: &mut Browser, [red, green, blue]: [u8; 3]) {
    let read = "canvas => { const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, 0, 1 - canvas.height); return copy.getImageData(0, 0, 1, 1).data.join(); }";
    browser.wait_for(&format!("({read})({CANVAS}) == '{red},{green},{blue},255'"));
}

/// How often the page draws in ten frames of the screen's, after three in which it can learn of a change.
fn draws_in_a_while(browser: &mut Browser) -> u64 {
    let count = "(async () => {
        const frames = async count => { while (count--) await new Promise(requestAnimationFrame); };
        await frames(3); const before = draws; await frames(10); return draws - before; })()";
    browser.eval(count).as_u64().unwrap()
}

fn key(browser: &mut Browser, kind: &str, key: &str, code: u32) {
    browser.call(
        "Input.dispatchKeyEvent",
        json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code }),
    );
}

#[test]
fn a_slider_and_the_mouse_are_dragged() {
    let mut browser = Browser::start();
    let body =
        "O = vec4(iMouse.xy / 255., GAIN, 1); if (P.x > 100.) O = vec4(iMouse.z > 0., abs(iMouse.zw) / 255., 1);";
    let text = format!("const float GAIN = 0.2; // [0, 1]\n{}", glsl(body));
    let _folder = open(&mut browser, "a.glsl", &text, "size=200x100&time=1");
    assert_eq!(browser.paused_frame(), 60);
    assert_eq!(browser.picture().get_pixel(0, 0).0, [0, 0, 51]);

    browser.mouse("Moved", [400.0, 300.0]);
    let [x, y, width, height] = browser.place_of("input[aria-label=GAIN]");
    browser.drag(
        [x + 0.2 * width, y + height / 2.0],
        [x + width + 20.0, y + height / 2.0],
    );
    wait_for_color(&mut browser, [0, 0, 255]);
    assert_eq!(browser.eval("document.querySelector('output').value"), "1");

    browser.mouse("Moved", [30.0, 80.0]);
    browser.mouse("Pressed", [30.0, 80.0]);
    browser.mouse("Dragged", [150.0, 10.0]);
    wait_for_color(&mut browser, [150, 90, 255]);
    assert_eq!(browser.picture().get_pixel(199, 0).0, [255, 30, 20]);
    browser.mouse("Released", [150.0, 10.0]);
    browser.mouse("Moved", [10.0, 10.0]);
    assert_eq!(browser.paused_frame(), 60);
    let picture = browser.picture();
    assert_eq!(
        [picture.get_pixel(0, 0).0, picture.get_pixel(199, 0).0],
        [[150, 90, 255], [0, 30, 20]]
    );
}

#[test]
fn a_finger_and_the_keys_reach_the_shader() {
    let mut browser = Browser::start();
    let body = "O.r = iMouse.x / 255.;
        O.gb = vec2(texelFetch(iChannel0, ivec2(37, 0), 0).r, texelFetch(iChannel0, ivec2(37, 2), 0).r);";
    let _folder = open(
        &mut browser,
        "a.glsl",
        &format!("#iChannel0 \"keyboard\"\n{}", glsl(body)),
        "",
    );
    browser.wait_for("draws > 0");
    key(&mut browser, "keyDown", "ArrowLeft", 37);
    wait_for_color(&mut browser, [0, 255, 255]);
    key(&mut browser, "keyUp", "ArrowLeft", 37);
    wait_for_color(&mut browser, [0, 0, 255]);
    for (kind, x) in [("touchStart", 20), ("touchMove", 120)] {
        browser.call(
            "Input.dispatchTouchEvent",
            json!({ "type": kind, "touchPoints": [{ "x": x, "y": 50 }] }),
        );
    }
    wait_for_color(&mut browser, [120, 0, 255]);
    assert_eq!(draws_in_a_while(&mut browser), 0, "nothing in it moves by itself");
}

#[test]
fn the_address_sets_parameters_and_nothing_covers_the_canvas_until_the_pointer_moves() {
    let mut browser = Browser::start();
    let head = "const vec3 TINT = vec3(0); // [color]\n#define N 1 // [1, 4]\n";
    let text = head.to_owned() + &glsl("for (int i = 0; i < N; i++) O.rgb += TINT; O.b = iMouse.x / 255.;");
    let _folder = open(
        &mut browser,
        "a.glsl",
        &text,
        "size=780x460&time=0&TINT=#201000&N=3&mouse=7,9&fps=no&other=1",
    );
    assert_eq!(browser.paused_frame(), 0);
    let picture = browser.picture();
    assert_eq!(picture.dimensions(), (780, 460));
    assert_flat(&picture, [96, 48, 7], "untouched");

    browser.eval("location.hash = 'size=780x460&fps=4&time=2&TINT=0,1,0'");
    browser.wait_for(&format!("{CANVAS}.dataset.frame == 8"));
    assert_flat(&browser.picture(), GREEN, "with another address");
    browser.mouse("Moved", [5.0, 5.0]);
    browser.wait_for("getComputedStyle(document.querySelector('#parameters')).opacity == 1");
    assert!(browser.picture().pixels().any(|pixel| pixel.0 != GREEN));
}

#[test]
fn it_pauses_plays_and_fills_the_screen() {
    let mut browser = Browser::start();
    let text = format!(
        "const float BLUE = 0.; // [0, 1]\n{}",
        COUNTER.replace("O.r =", "O.b = BLUE; O.r =")
    );
    let _folder = open(&mut browser, "a.glsl", &text, "size=64x36&fps=10&time=2");
    assert_eq!(browser.paused_frame(), 20);
    browser.mouse("Moved", [400.0, 300.0]);
    let [x, y, width, height] = browser.place_of("input");
    browser.drag([x + 4.0, y + height / 2.0], [x + width + 20.0, y + height / 2.0]);
    // The frame is drawn again, from the buffer as it was before.
    wait_for_color(&mut browser, [0, 21, 255]);
    assert_eq!(draws_in_a_while(&mut browser), 0);

    browser.eval("draws = 0");
    browser.click("#pause");
    browser.wait_for(&format!("draws > 6 && !{CANVAS}.dataset.frame"));
    browser.click("#pause");
    let frame = browser.paused_frame();
    assert!(frame > 20);
    wait_for_color(&mut browser, [0, (frame + 1).min(255) as u8, 255]);
    browser.click("#restart");
    wait_for_color(&mut browser, [0, 1, 255]);
    browser.click("#fullscreen");
    browser.wait_for(&format!("document.fullscreenElement && {CANVAS}.clientWidth > 600"));
}

#[test]
fn it_rests_off_screen_and_starts_paused_for_those_who_ask_for_less_motion() {
    let mut browser = Browser::start();
    let folder = open(&mut browser, "a.glsl", &glsl("O = vec4(sin(iTime));"), "");
    browser.wait_for("draws > 3");
    assert_eq!(
        browser.eval(&format!(
            "{CANVAS}.width == innerWidth && {CANVAS}.height == innerHeight"
        )),
        true
    );
    let move_away =
        "new Promise(done => { const canvas = document.querySelector('canvas'); canvas.style.marginTop = '900vh';
        new IntersectionObserver(entries => entries.at(-1).isIntersecting || done()).observe(canvas); })";
    browser.eval(move_away);
    assert_eq!(draws_in_a_while(&mut browser), 0);
    browser.eval(&format!("draws = 0; {CANVAS}.scrollIntoView()"));
    browser.wait_for("draws > 3");

    let features = json!({ "features": [{ "name": "prefers-reduced-motion", "value": "reduce" }] });
    browser.call("Emulation.setEmulatedMedia", features);
    browser.open(&folder.path("page.html"), "");
    assert_eq!((browser.paused_frame(), draws_in_a_while(&mut browser)), (0, 0));
    key(&mut browser, "keyDown", " ", 32);
    browser.wait_for("draws > 3");
}

#[test]
fn it_survives_a_lost_context() {
    let mut browser = Browser::start();
    let lose_and_restore = "(async () => {
        const canvas = document.querySelector('canvas');
        const loser = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
        const event = name => new Promise(done => canvas.addEventListener(name, () => setTimeout(done)));
        loser.loseContext(); await event('webglcontextlost'); draws = 0;
        loser.restoreContext(); await event('webglcontextrestored'); })()";
    let _folder = open(&mut browser, "a.glsl", COUNTER, "size=64x36&fps=10&time=4");
    browser.paused_frame();
    browser.eval(lose_and_restore);
    assert_eq!(browser.paused_frame(), 40);
    assert_flat(&browser.picture(), [0, 41, 0], "the moment in the address");

    browser.click("#pause");
    browser.eval(lose_and_restore);
    browser.wait_for("draws > 6");
    browser.click("#pause");
    let frames = (browser.paused_frame() + 1).min(255) as u8;
    assert_flat(
        &browser.picture(),
        [0, frames, 0],
        "a shader that plays starts again from frame 0",
    );
}

#[test]
fn sound_starts_with_a_click_and_stops_with_the_picture() {
    let mut browser = Browser::start();
    browser.inject(
        "window.heard = new Set(); const { start, stop } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function (...all) { heard.add(this); start.apply(this, all); };
        AudioBufferSourceNode.prototype.stop = function () { heard.delete(this); stop.call(this); };",
    );
    let sound = "vec2 mainSound(int samp, float time) { return vec2(float(samp % 1024) / 1024., -9.); }\n";
    let _folder = open(
        &mut browser,
        "a.glsl",
        &(sound.to_owned() + &glsl("O = vec4(sin(iTime));")),
        "size=64x36",
    );
    browser.wait_for("draws > 3");
    assert_eq!(browser.eval("heard.size"), 0);
    browser.click("canvas");
    browser.wait_for("heard.size > 0");
    let samples = "[0, 1].map(side => [...heard][0].buffer.getChannelData(side)[5 * 1024 + 768])";
    assert_eq!(browser.eval(samples), json!([0.75, -1]));
    browser.click("#pause");
    browser.wait_for("heard.size == 0");
    browser.click("#pause");
    browser.wait_for("heard.size > 0");
    browser.click("#sound");
    browser.wait_for("heard.size == 0");
}
