//! The options and the parameters in a page's address.

use super::{CANVAS, COUNTER, Engine, Visit, with_parameters};
use crate::support::{GREEN, assert_flat, glsl};

in_both_browsers!(
    the_address_sets_options_and_parameters,
    the_address_carries_the_parameters_and_back_and_forward_work,
    going_back_to_other_values_does_not_restart_the_shader,
    a_wrong_option_gets_the_command_lines_message_and_correcting_it_recovers,
);

fn the_address_sets_options_and_parameters(engine: Engine) {
    let head = "const vec3 TINT = vec3(0); // [color]\n#define N 1 // [1, 4]\nconst float size = 1.; // [0, 2]\n";
    let text = head.to_owned() + &glsl("for (int i = 0; i < N; i++) O.rgb += TINT * size; O.b = iMouse.x / 255.;");
    let mut page = Visit::start(engine, &text, "size=780x460&time=0&TINT=#201000&N=3&mouse=7,9");
    assert_eq!(page.paused_frame(), 0);
    let picture = page.picture();
    assert_eq!(picture.dimensions(), (780, 460));
    assert_flat(&picture, [96, 48, 7], "untouched");

    page.set_hash("size=780x460&fps=4&time=2&TINT=0,.5,0&set=size=2");
    page.wait_for(&format!("{CANVAS}.dataset.frame == 8"));
    assert_flat(&page.picture(), GREEN, "with another address");
    page.drag_slider("size", 0.9, -0.2);
    page.wait_for("location.hash == '#size=780x460&fps=4&time=2&TINT=0,0.5,0&set=size=0'");
}

fn the_address_carries_the_parameters_and_back_and_forward_work(engine: Engine) {
    let mut page = Visit::start(engine, &with_parameters(), "fps=30&RINGS=9");
    page.drag_slider("GAIN", 0.2, 1.05);
    page.click("[type=checkbox]");
    assert_eq!(page.eval("location.hash"), "#fps=30&GAIN=1&RINGS=9&INVERT=true");
    page.wait_for_color([255, 9, 255]);

    page.traverse_history(-1);
    page.wait_for_color([255, 9, 0]);
    page.traverse_history(-1);
    page.wait_for_color([51, 9, 0]);
    assert_eq!(page.readout("GAIN"), "0.2");
    page.traverse_history(2);
    page.wait_for_color([255, 9, 255]);

    let other_page = format!(
        "file://{}",
        page.folder.write("other.html", "<p>Other").path("other.html").display()
    );
    page.navigate(&other_page);
    page.traverse_history(-1);
    page.wait_for_color([255, 9, 255]);
    let controls =
        "[...document.querySelectorAll('input')].map(one => one.type == 'checkbox' ? one.checked : one.value)";
    assert_eq!(page.eval(controls), serde_json::json!(["1", "9", "#ff8033", true]));

    page.click("#reset");
    assert_eq!(page.eval("location.hash"), "#fps=30");
    page.wait_for_color([51, 6, 0]);
}

fn going_back_to_other_values_does_not_restart_the_shader(engine: Engine) {
    let head = "const float BLUE = 0.; // [0, 1]\n";
    let shader = head.to_owned() + &COUNTER.replace("O.r =", "O.b = BLUE; O.r =");
    let mut page = Visit::start(engine, &shader, "size=64x36&fps=5");
    page.wait_for("draws > 6");
    page.click("#pause");
    let green = (page.paused_frame() + 1).min(255) as u8;
    page.drag_slider("BLUE", 0.1, 1.05);
    page.wait_for_color([0, green, 255]);
    page.traverse_history(-1);
    page.wait_for_color([0, green, 0]);
}

fn a_wrong_option_gets_the_command_lines_message_and_correcting_it_recovers(engine: Engine) {
    let mut page = Visit::start(engine, &with_parameters(), "");
    let error = "document.querySelector('#fault')";
    for (hash, arguments) in [
        ("gain=2", "--set gain=2"),
        ("zzzz=1", "--set zzzz=1"),
        ("TINT=red", "--set TINT=red"),
        ("RINGS=2.5", "--set RINGS=2.5"),
        ("INVERT=2", "--set INVERT=2"),
        ("GAIN=<b>", "--set GAIN=<b>"),
        ("tme=2", "--tme 2"),
        ("size=0x0", "--size 0x0"),
        ("time=-1", "--time=-1"),
        ("fps=no", "--fps no"),
        ("mouse=1", "--mouse 1"),
    ] {
        page.set_hash(hash);
        page.wait_for(&format!("!{error}.hidden"));
        // The command line writes an option with its dashes, and with a placeholder for its value.
        let mut expected = page.folder.run(&format!("render a.glsl {arguments} -o a.png")).stderr;
        for decoration in ["--", " <WxH>", " <T>", " <N>", " <X,Y>"] {
            expected = expected.replace(decoration, "");
        }
        let shown = page.eval(&format!("{error}.textContent"));
        assert!(
            expected.replace("\n\n", "\n").starts_with(shown.as_str().unwrap()),
            "{shown} against {expected}"
        );

        page.set_hash("GAIN=1");
        page.wait_for(&format!("{error}.hidden"));
    }
    page.wait_for_color([255, 6, 0]);

    for hash in ["RINGS=x", "size=99999x1"] {
        page.reopen(hash);
        page.wait_for(&format!("!{error}.hidden"));
        page.set_hash("RINGS=3");
        page.wait_for_color([51, 3, 0]);
        assert_flat(&page.picture(), [51, 3, 0], hash);
    }
}
