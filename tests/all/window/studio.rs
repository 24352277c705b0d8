//! The studio's sliders, timeline and passes.

use std::time::Instant;

use super::harness::*;
use super::widgets::open;
use crate::support::{Folder, glsl};

/// Returns a blue shader whose green component is `X`, which `declaration` must define.
fn tinted_shader(declaration: &str) -> String {
    format!("{declaration}\n{}", glsl("O = vec4(0, X, 1, 1);"))
}

#[test]
fn a_slider_needs_no_compile_and_its_input_does_not_reach_the_shader() {
    let folder = Folder::with_own_compiler();
    let body = "O = vec4(iMouse.x + texelFetch(iChannel0, ivec2(53, 2), 0).x, X, 1, 1);";
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"keyboard\"\n#define X 0. // [0, 1]\n{}", glsl(body)),
    );
    let viewer = open(&folder, "");
    viewer.wait_for_viewport_color(BLUE);
    viewer.signal_compilers("STOP");
    viewer.drag("X slider", 300);
    viewer.wait_for_viewport_color([0, 255, 255]);
    viewer.type_into("X value", "0.25");
    viewer.wait_for_viewport_color([0, 64, 255]);
    viewer.click("Copy");
    assert_eq!(viewer.display.clipboard(), "--set X=0.25");
    viewer.click("Reset");
    viewer.wait_for_viewport_color(BLUE);
    viewer.signal_compilers("CONT");
}

#[test]
fn a_slider_for_a_compile_time_constant_recompiles_the_shader() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        tinted_shader("#define N 1 // [1, 5]\n#if N == 5\n#define X 1.\n#else\n#define X 0.\n#endif"),
    );
    let viewer = open(&folder, "");
    viewer.drag("N slider", 300);
    viewer.wait_for_viewport_color([0, 255, 255]);
}

#[test]
fn a_value_lasts_until_its_default_is_edited_and_is_written_back() {
    let folder = Folder::new();
    folder.write("a.glsl", tinted_shader("#define X 0. // [0, 1]"));
    let viewer = open(&folder, "--set X=0.2");
    viewer.wait_for_viewport_color([0, 51, 255]);
    folder.write(
        "a.glsl",
        tinted_shader("#define X 0. // [0, 1]").replace("vec4(0,", "vec4(1,"),
    );
    viewer.wait_for_viewport_color([255, 51, 255]);
    viewer.press("F2");
    viewer.wait_for_pixels("the picture alone", |pixels| pixels[(636, 350)].0 == [255, 51, 255]);
    folder.write("a.glsl", tinted_shader("#define X .4 // [0, 1]"));
    viewer.wait_for_viewport_color([0, 102, 255]);
    viewer.press("ctrl+i");
    viewer.wait_for_pixels("the studio", |pixels| pixels[(636, 350)].0 != [0, 102, 255]);
    viewer.drag("X slider", 300);
    viewer.wait_for_viewport_color([0, 255, 255]);
    std::fs::hard_link(folder.path("a.glsl"), folder.path("link.glsl")).unwrap();
    viewer.click("Write");
    viewer.wait_until("the new text", || {
        folder.read("a.glsl") == tinted_shader("#define X 1.0 // [0, 1]")
    });
    assert_eq!(folder.read("link.glsl"), folder.read("a.glsl"));
    let (path, _) = viewer.capture("F12");
    folder.write("a.glsl", tinted_shader("#define X 0. // [0, 1]"));
    assert_eq!(folder.render(&format!("a.glsl --like {path}"))[(0, 0)].0, [0, 255, 255]);
}

/// Returns a folder whose `a.glsl` shows its buffer's frame count in red, and the time in tenths of a second in green.
fn counter_shader() -> Folder {
    let folder = Folder::new();
    folder.write(
        "b.glsl",
        "#iChannel0 \"self\"\n".to_owned() + &glsl("O = texelFetch(iChannel0, ivec2(P), 0) + 1. / 255.;"),
    );
    let body = "\nO = vec4(texelFetch(iChannel0, ivec2(P), 0).r, iTime * 10. / 255., X, 1);";
    folder.write(
        "a.glsl",
        "#iChannel0 \"b.glsl\"\n#define X 1. // [0, 1]\n".to_owned() + &glsl(body),
    );
    folder
}

#[test]
fn scrubbing_and_stepping_replay_a_shader_with_state() {
    let folder = counter_shader();
    let viewer = open(&folder, "--paused");
    viewer.wait_for_viewport_color([1, 0, 255]);
    for seconds in [6, 2] {
        viewer.scrub_to(seconds);
        viewer.wait_for_viewport_color([10 * seconds as u8 + 1, 10 * seconds as u8, 255]);
    }
    viewer.click("One frame on");
    viewer.wait_for_viewport_color([22, 21, 255]);
    viewer.click("One frame back");
    viewer.click("One frame back");
    viewer.wait_for_viewport_color([20, 19, 255]);
}

/// The session's tests check the exact times, on a fake clock.
#[test]
fn speed_scales_the_clock_and_a_loop_range_keeps_it_inside() {
    let folder = counter_shader();
    let viewer = open(&folder, "--paused");
    viewer.type_into("Speed", "100");
    let start = Instant::now();
    viewer.press("ctrl+p");
    viewer.wait_for_pixels("25 seconds to pass", |pixels| pixels[(140, 164)][1] == 255);
    assert!(viewer.pause() > start.elapsed().as_secs_f64());

    viewer.click("Restart");
    viewer.wait_for_viewport_color([1, 0, 255]);
    viewer.click("loop");
    viewer.click("Play");
    wait_grace_period();
    viewer.click("Pause");
    viewer.wait_for_title("paused at ");
    viewer.wait_for_pixels("a time in the loop", |pixels| pixels[(140, 164)][1] <= 50);
}

#[test]
fn inspecting_never_advances_a_paused_shader() {
    let folder = counter_shader();
    let viewer = open(&folder, "--paused");
    viewer.scrub_to(2);
    viewer.wait_for_viewport_color([21, 20, 255]);
    viewer.type_into("X value", "0.2");
    viewer.wait_for_viewport_color([21, 20, 51]);
    viewer.click("Passes");
    let thumbnail = viewer.middle_of("pass b");
    viewer.wait_for_pixels("the buffer's thumbnail", |pixels| pixels[thumbnail].0 == [21; 3]);
    viewer.click("pass b");
    viewer.wait_for_viewport_color([21; 3]);
    viewer.click("pass a");
    viewer.wait_for_viewport_color([21, 20, 51]);
    viewer.press("F2");
    viewer.wait_for_pixels("the same frame", |pixels| pixels[(636, 350)].0 == [21, 20, 51]);
}

#[test]
fn storage_is_a_table_and_neither_a_save_nor_measuring_advances_it_while_paused() {
    let folder = Folder::new();
    let source = |blue: u8| {
        let lines = "struct Cell { int age; vec2 place; };\n#iStorage Cell cells[20]\n#iCompute grow 20";
        let grow = "void grow(int id) { cells[id] = Cell(cells[id].age + 1, vec2(id, 77)); }";
        format!(
            "{lines}\n{grow}\n{}",
            glsl(&format!("O = vec4(cells[0].age, iFrame, {blue}, 255) / 255.;"))
        )
    };
    folder.write("a.glsl", source(255));
    let viewer = open(&folder, "--paused");
    viewer.scrub_to(2);
    viewer.wait_for_viewport_color([21, 20, 255]);
    viewer.click("Work");
    folder.write("a.glsl", source(51) + "\nvoid other() {}");
    viewer.wait_for_viewport_color([21, 20, 51]);
    viewer.click("Passes");
    viewer.find("place");
    viewer.find("3, 77");
    viewer.type_into("first element", "19");
    viewer.find("19, 77");
    viewer.wait_for_viewport_color([21, 20, 51]);
}

#[test]
fn clicking_a_statement_probes_it_until_it_is_deleted() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("\nvec3 hidden = vec3(0, 1, 0);\nO = vec4(0, 0, 1, 1);"));
    let viewer = open(&folder, "--paused");
    viewer.click("Source");
    viewer.click("2: vec3 hidden");
    viewer.wait_for_viewport_color(GREEN);
    folder.write(
        "a.glsl",
        glsl("\nfloat before = 0.;\n\nvec3 hidden = vec3(0, 1, 1);\nO = vec4(0, 0, 1, 1);"),
    );
    viewer.wait_for_viewport_color([0, 255, 255]);
    viewer.point_at(140, 164);
    viewer.find("line 4: (0, 1, 1)");
    folder.write("a.glsl", glsl("\n\n\nO = vec4(1, 0, 0, 1);"));
    viewer.wait_for_viewport_color(RED);
    viewer.find("the probed statement at a.glsl:4 is gone");
    assert!(!viewer.has("line 4:"));
}

#[test]
fn the_inspector_reads_unclamped_values() {
    let folder = Folder::new();
    // All but the pinned pixel is a dim blue, and the exposure brings 40 down to 0.625.
    folder.write(
        "a.glsl",
        glsl("O = ivec2(P) == ivec2(200, 100) ? vec4(40, 0, 0, 1) : vec4(0, 0, 16, 1);"),
    );
    let viewer = open(&folder, "--paused --pixel 200,100 --exposure -6");
    viewer.click("Pixel");
    let middle = viewer.middle_of("Magnifier");
    let beside = (middle.0 + 10, middle.1);
    viewer.wait_for_pixels("the magnifier", |pixels| {
        [pixels[middle].0, pixels[beside].0] == [[159, 0, 0], [0, 0, 64]]
    });
    viewer.click("Magnifier");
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
    viewer.click("One frame on");
    for right_half in [260, 636, 260, 636] {
        let halves = |pixels: &image::RgbImage| [pixels[(100, 164)].0, pixels[(right_half, 164)].0];
        viewer.wait_for_pixels("frames 0 and 1", |pixels| halves(pixels) == [[102; 3], [204; 3]]);
        let had_studio = viewer.has("Tweak");
        viewer.press("F2");
        viewer.wait_until("the studio to open or close", || viewer.has("Tweak") != had_studio);
    }
}

#[test]
fn parameter_values_are_kept_while_the_gallery_is_shown() {
    let folder = Folder::new();
    folder.write("a.glsl", tinted_shader("#define X 0. // [0, 1]"));
    let viewer = Viewer::open_small(&folder, "--paused --set X=1");
    viewer.wait_for_color([0, 255, 255]);
    viewer.press("ctrl+Right");
    viewer.wait_for_pixels("another scene", |pixels| center(pixels) != [0, 255, 255]);
    viewer.press("ctrl+Left");
    viewer.wait_for_color([0, 255, 255]);
}

#[test]
fn an_idle_parameter_gives_the_same_image_as_render() {
    let folder = Folder::new();
    // `pow` is undefined for a negative base, but a driver that sees a constant exponent multiplies instead.
    folder.write(
        "a.glsl",
        "#define E 2. // [0, 4]\n".to_owned() + &glsl("O = vec4(0, pow(-.8 - step(9e9, P.x), E), 1, 1);"),
    );
    let rendered = |options: &str| folder.render(&format!("a.glsl {options}"))[(0, 0)].0;
    let viewer = open(&folder, "");
    viewer.wait_for_viewport_color(rendered(""));
    viewer.drag("E slider", 300);
    viewer.wait_for_viewport_color(rendered("--set E=4"));
    viewer.click("Reset");
    viewer.wait_for_viewport_color(rendered(""));
}

#[test]
fn escape_closes_the_colour_picker() {
    let folder = Folder::new();
    let declaration = "#define TINT vec3(0, 1, 0) // [color]";
    folder.write("a.glsl", format!("{declaration}\n{}", glsl("O = vec4(TINT, 1);")));
    let viewer = open(&folder, "");
    viewer.click("Color");
    viewer.find("U8");
    viewer.press("Escape");
    viewer.wait_until("the picker to close", || !viewer.has("U8"));
    assert!(viewer.has("Write"));
}
