//! The controls fit every size of page.

use serde_json::json;

use super::{Engine, Visit};
use crate::support::glsl;

in_both_browsers!(the_controls_are_in_reach_from_a_small_frame_to_a_4k_screen);

/// Returns what is wrong with the layout, as a list of texts.
const FIND_PROBLEMS: &str = "(() => {
    const problems = [];
    const boxOf = selector => document.querySelector(selector).getBoundingClientRect();
    for (const selector of ['#pause', '#restart', '#credit', '#fullscreen', '#parameters']) {
        const box = boxOf(selector);
        if (box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight) {
            problems.push(selector + ' is out of view');
        }
    }
    const [panel, footer] = [boxOf('#parameters'), boxOf('footer')];
    if (panel.bottom > footer.top) problems.push('the parameters cover the buttons');
    const covered = panel.width * panel.height + footer.width * footer.height;
    if (covered > 0.7 * innerWidth * innerHeight) problems.push('the controls cover the picture');
    if (footer.height < Math.max(36, innerHeight / 40)) problems.push('the buttons are too small');
    if (document.documentElement.scrollWidth > innerWidth) problems.push('the page is too wide');
    for (const element of document.querySelectorAll('#widgets, label, label span')) {
        if (element.scrollWidth > element.clientWidth + 1) problems.push(element.textContent + ' is cut');
    }
    return problems;
})()";

fn the_controls_are_in_reach_from_a_small_frame_to_a_4k_screen(engine: Engine) {
    let mut shader = format!("// {}\n", "A long credit. ".repeat(40));
    let mut sum = "0.".to_owned();
    for number in 0..20 {
        let name = format!("VOLUMETRIC_CLOUD_LAYER_SCATTERING_COEFFICIENT_{number}");
        shader += &format!("const float {name} = 0.012345; // [0, 1]\n");
        sum += &format!(" + {name}");
    }
    shader += &glsl(&format!("O = vec4({sum});"));
    let mut page = Visit::start(engine, &shader, "size=800x450&time=0");
    page.eval("document.querySelector('details').open = true");
    for size in [[320, 180], [390, 844], [844, 390], [1280, 720], [3840, 2160]] {
        page.resize(size);
        page.wait_for(&format!("innerWidth == {}", size[0]));
        assert_eq!(page.eval(FIND_PROBLEMS), json!([]), "{size:?}");
    }
}
