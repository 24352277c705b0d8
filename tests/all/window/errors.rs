//! Shader errors in the window, and recovery once they are fixed.

use super::harness::*;
use crate::support::{Folder, glsl, wgsl};

#[test]
fn the_last_good_shader_keeps_running_until_the_error_is_fixed() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iTime * 20.", "1"]));
    let viewer = Viewer::open_small(&folder, "--time 1000");
    viewer.numbers::<2>();
    folder.write(
        "a.glsl",
        "void mainImage(out vec4 O, vec2 P) {\n    O = vec4(oops);\n}\n",
    );
    viewer.wait_for_error("a.glsl:2:14");
    assert!(viewer.stderr().contains("O = vec4(oops);"));
    let [broken_at, _] = viewer.numbers();
    viewer.wait_for_numbers(|[ticks, version]| ticks > broken_at + 5 && version == 1);
    folder.write("a.glsl", numbers_shader(&["iTime * 20.", "2"]));
    assert!(viewer.wait_for_numbers(|[_, version]| version == 2)[0] > broken_at + 5);
    viewer.wait_for_no_error();
    assert!(viewer.stderr().ends_with("a.glsl: ok\n"));
}

#[test]
fn a_file_that_is_broken_at_startup_opens_and_recovers() {
    let folder = Folder::new();
    folder.write("a.glsl", format!("#include \"b.glsl\"\n{}", glsl("O = f();")));
    folder.write("b.glsl", "\n\nvec4 f() { return oops; }");
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_error("b.glsl:3:19");
    viewer.press("F12");
    viewer.wait_for_error("no picture to save");
    folder.write("b.glsl", "vec4 f() { return vec4(0, 1, 0, 1); }");
    viewer.wait_for_color(GREEN);
    viewer.wait_for_no_error();
}

#[test]
fn an_infinite_loop_is_reported_with_its_line_and_the_next_save_recovers() {
    let million_iterations = |name| format!("for (int {name} = 0; {name} < 1000000; {name}++)");
    let nested = format!(
        "{} {} {} O += sin(O + P.x);",
        million_iterations("i"),
        million_iterations("j"),
        million_iterations("k")
    );
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::open_small(&folder, "");
    for (index, infinite_loop) in [
        "for (float d = 0.; d < 9.; d + 1.) O += .1;",
        "while (true) O += .1;",
        &nested,
    ]
    .iter()
    .enumerate()
    {
        let good = [0, 200, index as u8];
        folder.write("a.glsl", flat_shader(good));
        viewer.wait_for_color(good);
        viewer.wait_for_no_error();
        folder.write("a.glsl", "\n".repeat(index + 1) + &glsl(infinite_loop));
        viewer.wait_for_error(&format!("a.glsl:{}:", index + 2));
        viewer.wait_for_color(good);
    }
    assert_eq!(viewer.stderr().matches("this loop did not end").count(), 3);
    folder.write("a.glsl", flat_shader(BLUE));
    viewer.wait_for_color(BLUE);
    viewer.wait_for_no_error();
}

#[test]
fn an_infinite_loop_at_startup_is_reported_and_the_next_save_recovers() {
    let folder = Folder::new();
    folder.write("a.wgsl", format!("\n{}", wgsl("loop {} return vec4f(1);")));
    let viewer = Viewer::open_at_scale(&folder, "a.wgsl --loop-budget 1000", 0.25);
    viewer.wait_for_error("a.wgsl:2:");
    assert!(viewer.stderr().contains("budget of 1000"));
    folder.write("a.wgsl", wgsl("return vec4f(0, 1, 0, 1);"));
    viewer.wait_for_color(GREEN);
    viewer.wait_for_no_error();
}

#[test]
fn a_shader_that_needs_too_much_gpu_memory_is_an_error_and_the_next_save_recovers() {
    let folder = Folder::new();
    let mut channels = String::new();
    for index in 0..4 {
        let outer = format!("b{index}.glsl");
        let inner = format!("c{index}.glsl");
        // A buffer that reads its last frame takes twice the memory.
        folder.write(
            &inner,
            format!(
                "#iChannel0 \"self\"\n{}",
                glsl("O = texelFetch(iChannel0, ivec2(P), 0);")
            ),
        );
        folder.write(
            &outer,
            format!(
                "#iChannel0 \"self\"\n#iChannel1 \"{inner}\"\n{}",
                glsl("O = texelFetch(iChannel0, ivec2(P), 0);")
            ),
        );
        channels += &format!("#iChannel{index} \"{outer}\"\n");
    }
    folder.write("a.glsl", channels + &flat_shader(RED));
    let viewer = Viewer::open(&folder, "a.glsl --size 8192x4100");
    viewer.wait_for_error("GPU memory limit");
    folder.write("a.glsl", flat_shader(GREEN));
    viewer.wait_for_color(GREEN);
    viewer.wait_for_no_error();
}

/// Missing glyphs all look alike, so without the font, these two errors would give the same image.
#[test]
fn the_error_strip_shows_chinese_in_a_system_font() {
    let folder = Folder::new();
    let broken = |comment| format!("float x = oops; // {comment}\n{}", flat_shader(RED));
    folder.write("a.glsl", broken("光线步进"));
    let viewer = Viewer::open(&folder, "a.glsl --size 480x200");
    viewer.wait_for_error("光线步进");
    let strip = |pixels: &image::RgbImage| pixels.as_raw()[pixels.len() / 2..].to_vec();
    let first = strip(&viewer.wait_for_pixels("the strip", |_| true));
    folder.write("a.glsl", broken("柔和阴影"));
    viewer.wait_for_error("柔和阴影");
    viewer.wait_for_pixels("other characters", |pixels| strip(pixels) != first);
}
