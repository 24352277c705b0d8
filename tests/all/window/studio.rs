//! The studio, in a window of 640x360. Places are in that window's pixels.

use super::harness::*;
use crate::support::{Folder, glsl};

const FIRST_SLIDER: [[i32; 2]; 2] = [[378, 72], [630, 72]];
const FIRST_FIELD: [i32; 2] = [610, 48];
const COPY: [i32; 2] = [420, 308];
const RESET: [i32; 2] = [504, 308];
const WRITE: [i32; 2] = [590, 308];
const PASSES_TAB: [i32; 2] = [454, 20];
const SOURCE_TAB: [i32; 2] = [555, 20];
const FIRST_THUMBNAIL: [i32; 2] = [440, 145];
const STEP_BACK: [i32; 2] = [49, 344];
const STEP_ON: [i32; 2] = [109, 344];
/// It spans ten seconds.
const TRACK: [i32; 2] = [210, 526];

fn open<'a>(folder: &'a Folder, options: &str) -> Viewer<'a> {
    let viewer = Viewer::open(folder, &format!("a.glsl --size 640x360 --fps 10 --studio {options}"));
    viewer
        .wait_for_pixels("the studio", |pixels| pixels[(636, 200)].0 == [22, 24, 29] && pixels[(180, 164)].0 != BLACK);
    linger();
    viewer
}

impl Viewer<'_> {
    fn click(&self, [x, y]: [i32; 2]) {
        self.point_at(x, y);
        self.xdotool("sleep 0.2 mousedown 1 sleep 0.2 mouseup 1 sleep 0.2");
    }

    fn drag(&self, [from, to]: [[i32; 2]; 2]) {
        self.point_at(from[0], from[1]);
        self.xdotool("sleep 0.2 mousedown 1 sleep 0.2");
        self.point_at(to[0], to[1]);
        self.xdotool("sleep 0.2 mouseup 1");
    }

    fn type_into(&self, field: [i32; 2], text: &str) {
        self.click(field);
        self.xdotool(&format!("type {text}"));
        self.press("Return");
    }

    fn scrub_to(&self, seconds: i32) {
        self.click([TRACK[0] + (TRACK[1] - TRACK[0]) * seconds / 10, 344]);
    }

    #[track_caller]
    fn wait_for_picture(&self, color: [u8; 3]) {
        self.wait_for_pixels(&format!("a picture of {color:?}"), |pixels| pixels[(140, 164)].0 == color);
    }
}

fn tinted(declaration: &str) -> String {
    format!("{declaration}\n{}", glsl("O = vec4(0, X, 1, 1);"))
}

#[test]
fn a_slider_changes_the_picture_with_no_compile_and_its_clicks_stay_its_own() {
    let folder = Folder::new();
    let body = "O = vec4(iMouse.x + texelFetch(iChannel0, ivec2(53, 2), 0).x, X, 1, 1);";
    folder.write("a.glsl", format!("#iChannel0 \"keyboard\"\n#define X 0. // [0, 1]\n{}", glsl(body)));
    let viewer = open(&folder, "");
    viewer.wait_for_picture(BLUE);
    viewer.signal_compilers("STOP");
    viewer.drag(FIRST_SLIDER);
    viewer.wait_for_picture([0, 255, 255]);
    viewer.type_into(FIRST_FIELD, "0.25");
    viewer.wait_for_picture([0, 64, 255]);
    viewer.click(COPY);
    assert_eq!(viewer.display.clipboard(), "--set X=0.25");
    viewer.click(RESET);
    viewer.wait_for_picture(BLUE);
    viewer.signal_compilers("CONT");
}

#[test]
fn a_value_that_must_be_constant_compiles() {
    let folder = Folder::new();
    folder.write("a.glsl", tinted("#define N 1 // [1, 5]\n#if N == 5\n#define X 1.\n#else\n#define X 0.\n#endif"));
    let viewer = open(&folder, "");
    viewer.drag(FIRST_SLIDER);
    viewer.wait_for_picture([0, 255, 255]);
}

#[test]
fn a_value_lasts_until_its_default_is_edited_and_is_written_back() {
    let folder = Folder::new();
    folder.write("a.glsl", tinted("#define X 0. // [0, 1]"));
    let viewer = open(&folder, "--set X=0.2");
    viewer.wait_for_picture([0, 51, 255]);
    folder.write("a.glsl", tinted("#define X 0. // [0, 1]").replace("vec4(0,", "vec4(1,"));
    viewer.wait_for_picture([255, 51, 255]);
    viewer.press("F2");
    viewer.wait_for_pixels("the picture alone", |pixels| pixels[(636, 350)].0 == [255, 51, 255]);
    folder.write("a.glsl", tinted("#define X .4 // [0, 1]"));
    viewer.wait_for_picture([0, 102, 255]);
    viewer.press("ctrl+i");
    linger();
    viewer.drag(FIRST_SLIDER);
    viewer.wait_for_picture([0, 255, 255]);
    std::fs::hard_link(folder.path("a.glsl"), folder.path("link.glsl")).unwrap();
    viewer.click(WRITE);
    viewer.wait_until("the new text", || folder.read("a.glsl") == tinted("#define X 1.0 // [0, 1]"));
    assert_eq!(folder.read("link.glsl"), folder.read("a.glsl"));
    let (path, _) = viewer.capture("F12");
    folder.write("a.glsl", tinted("#define X 0. // [0, 1]"));
    assert_eq!(folder.render(&format!("a.glsl --like {path}"))[(0, 0)].0, [0, 255, 255]);
}

/// Red counts the frames that its buffer has run, and green the tenths of a second.
fn counter() -> Folder {
    let folder = Folder::new();
    folder.write(
        "b.glsl",
        "#iChannel0 \"self\"\n".to_owned() + &glsl("O = texelFetch(iChannel0, ivec2(P), 0) + 1. / 255.;"),
    );
    let body = "\nO = vec4(texelFetch(iChannel0, ivec2(P), 0).r, iTime * 10. / 255., X, 1);";
    folder.write("a.glsl", "#iChannel0 \"b.glsl\"\n#define X 1. // [0, 1]\n".to_owned() + &glsl(body));
    folder
}

#[test]
fn scrubbing_and_stepping_replay_a_shader_with_state() {
    let folder = counter();
    let viewer = open(&folder, "--paused");
    viewer.wait_for_picture([1, 0, 255]);
    for seconds in [6, 2] {
        viewer.scrub_to(seconds);
        viewer.wait_for_picture([10 * seconds as u8 + 1, 10 * seconds as u8, 255]);
    }
    viewer.click(STEP_ON);
    viewer.wait_for_picture([22, 21, 255]);
    (0..2).for_each(|_| viewer.click(STEP_BACK));
    viewer.wait_for_picture([20, 19, 255]);
}

#[test]
fn a_loop_range_goes_round_and_speed_scales_the_clock() {
    let folder = counter();
    let viewer = open(&folder, "--paused");
    viewer.click([555, 344]);
    viewer.type_into([608, 344], "4");
    viewer.press("ctrl+p");
    let tenths =
        |pixels: &image::RgbImage| Some(pixels[(140, 164)][1]).inspect(|&tenths| assert!(tenths <= 50)).unwrap();
    viewer.wait_for_pixels("the loop's end", |pixels| tenths(pixels) > 25);
    let again = viewer.wait_for_pixels("its start", |pixels| tenths(pixels) < 25)[(140, 164)];
    assert!(again[0] < again[1].max(4), "at four times the speed, a frame is more than a tenth: {again:?}");
}

#[test]
fn inspecting_never_advances_a_paused_shader() {
    let folder = counter();
    let viewer = open(&folder, "--paused");
    viewer.scrub_to(2);
    viewer.wait_for_picture([21, 20, 255]);
    viewer.type_into(FIRST_FIELD, "0.2");
    viewer.wait_for_picture([21, 20, 51]);
    viewer.click(PASSES_TAB);
    viewer.wait_for_pixels("the buffer's thumbnail", |pixels| pixels[(440, 145)].0 == [21; 3]);
    viewer.click(FIRST_THUMBNAIL);
    viewer.wait_for_picture([21; 3]);
    viewer.click([570, 145]);
    viewer.wait_for_picture([21, 20, 51]);
    viewer.press("F2");
    viewer.wait_for_pixels("the same frame", |pixels| pixels[(636, 350)].0 == [21, 20, 51]);
}

#[test]
fn a_click_on_a_line_probes_it() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("\nvec3 hidden = vec3(0, 1, 0);\nO = vec4(0, 0, 1, 1);"));
    let viewer = open(&folder, "--paused");
    viewer.click(SOURCE_TAB);
    viewer.click([500, 104]);
    viewer.wait_for_picture(GREEN);
    // The line moves, and the picture comes back.
    folder.write("a.glsl", glsl("\n\nO = vec4(1, 0, 0, 1);"));
    viewer.wait_for_picture(RED);
}

#[test]
fn the_inspector_reads_values_that_the_picture_clamps() {
    let folder = Folder::new();
    // All but the pinned pixel is a dim blue, and the exposure brings 40 down to 0.625.
    folder.write("a.glsl", glsl("O = ivec2(P) == ivec2(200, 100) ? vec4(40, 0, 0, 1) : vec4(0, 0, 16, 1);"));
    let viewer = open(&folder, "--paused --pixel 200,100 --exposure -6");
    viewer.click([504, 20]);
    let (middle, beside) = ((433, 117), (443, 117));
    viewer.wait_for_pixels("the magnifier", |pixels| [pixels[middle].0, pixels[beside].0] == [[159, 0, 0], [0, 0, 64]]);
    viewer.click([433, 117]);
    assert_eq!(viewer.display.clipboard(), "40, 0, 0, 1");
}

#[test]
fn opening_the_studio_keeps_discarded_pixels_and_twice_drawn_buffers() {
    let folder = Folder::new();
    let add = "#iChannel0 \"b.glsl\"\n".to_owned() + &glsl("O = texelFetch(iChannel0, ivec2(P), 0) + .2;");
    let image = glsl("if (iFrame > 0 && P.x < 320.) discard; O = texelFetch(iChannel0, ivec2(P), 0);");
    folder.write("b.glsl", &add).write("c.glsl", &add);
    folder.write(
        "a.glsl",
        format!("#iPass \"b.glsl\"\n#iPass \"c.glsl\" into \"b.glsl\"\n#iChannel0 \"b.glsl\"\n{image}"),
    );
    let viewer = open(&folder, "--paused");
    viewer.click(STEP_ON);
    for right_half in [300, 636, 300, 636] {
        let halves = |pixels: &image::RgbImage| [pixels[(100, 164)].0, pixels[(right_half, 164)].0];
        viewer.wait_for_pixels("frames 0 and 1", |pixels| halves(pixels) == [[102; 3], [204; 3]]);
        viewer.press("F2");
        linger();
    }
}

#[test]
fn values_wait_for_their_shader_while_the_gallery_is_shown() {
    let folder = Folder::new();
    folder.write("a.glsl", tinted("#define X 0. // [0, 1]"));
    let viewer = Viewer::small(&folder, "--paused --set X=1");
    viewer.wait_for_color([0, 255, 255]);
    viewer.press("ctrl+Right");
    viewer.wait_for_pixels("another scene", |pixels| center(pixels) != [0, 255, 255]);
    viewer.press("ctrl+Left");
    viewer.wait_for_color([0, 255, 255]);
}

#[test]
fn a_parameter_at_rest_draws_what_render_draws() {
    let folder = Folder::new();
    // Undefined for a negative base, and yet a driver that knows the exponent multiplies.
    folder.write(
        "a.glsl",
        "#define E 2. // [0, 4]\n".to_owned() + &glsl("O = vec4(0, pow(-.8 - step(9e9, P.x), E), 1, 1);"),
    );
    let rendered = |options: &str| folder.render(&format!("a.glsl {options}"))[(0, 0)].0;
    let viewer = open(&folder, "");
    viewer.wait_for_picture(rendered(""));
    viewer.drag(FIRST_SLIDER);
    viewer.wait_for_picture(rendered("--set E=4"));
    viewer.click(RESET);
    viewer.wait_for_picture(rendered(""));
}
