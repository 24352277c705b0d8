//! Playlists of shaders, and the transitions between them.

use super::harness::*;
use crate::support::{Folder, glsl};

fn open<'a>(folder: &'a Folder, arguments: &str) -> Viewer<'a> {
    Viewer::open(folder, &format!("{arguments} --show --sharp --size 160x90 --fps 10"))
}

#[test]
fn keys_step_through_a_folder_and_skip_broken_shaders() {
    let folder = Folder::new();
    folder
        .write("set/0.glsl", "broken")
        .write("set/1.glsl", flat_shader(RED))
        .write("set/2.glsl", [0xff, 0, 0, 1]);
    folder
        .write("set/3.glsl", glsl("while (iTime >= 0.) O += 1.;"))
        .write("set/4/image.glsl", flat_shader(GREEN));
    folder
        .write("set/4/pass.glsl", flat_shader(BLACK))
        .write("set/5.glsl", flat_shader(BLUE))
        .write("set/notes.txt", "");
    let viewer = open(&folder, "set --fade 0.2");
    viewer.wait_for_color(RED);
    for (key, color, position) in [
        ("Right", GREEN, 5),
        ("Right", BLUE, 6),
        ("Right", RED, 2),
        ("Left", BLUE, 6),
    ] {
        viewer.press(&format!("ctrl+{key}"));
        viewer.wait_for_pixels("the next shader", |pixels| {
            assert_ne!(center(pixels), BLACK);
            center(pixels) == color
        });
        viewer.wait_for_title(&format!("({position}/6)"));
    }
    for name in ["0", "2", "3"] {
        viewer.wait_for_notice(&format!("skipping set/{name}.glsl"));
    }
    folder.write("set/5.glsl", flat_shader(GREEN));
    viewer.wait_for_color(GREEN);
}

#[test]
fn a_playlist_advances_and_loops_automatically() {
    let folder = Folder::new();
    folder
        .write("a.glsl", flat_shader(RED))
        .write("b.glsl", flat_shader(BLUE));
    let viewer = open(&folder, "a.glsl b.glsl --every 1 --fade 0");
    for color in [RED, BLUE, RED, BLUE] {
        viewer.wait_for_color(color);
    }
}

#[test]
fn each_shader_starts_from_time_zero_with_empty_buffers_and_the_settings_that_fit_it() {
    let folder = Folder::new();
    let count = "texelFetch(iChannel0, ivec2(0), 0).x";
    let image = |first| numbers_shader(&[first, "iTime < 900.", &format!("{count} - float(iFrame)")]);
    folder.write(
        "count.glsl",
        format!("#iChannel0 \"self\"\n{}", glsl(&format!("O = vec4({count} + 1.);"))),
    );
    folder.write("a.glsl", format!("#iChannel0 \"count.glsl\"\n{}", image("1")));
    folder.write(
        "b.glsl",
        format!("#iChannel0 \"count.glsl\"\n#define A 2 // [0, 9]\n{}", image("A")),
    );
    let viewer = open(&folder, "a.glsl b.glsl --time 1000 --set A=7 --fade 0");
    viewer.expect_numbers([1, 0, 1]);
    viewer.press("ctrl+Right");
    viewer.expect_numbers([7, 1, 1]);
    viewer.press("ctrl+Right");
    viewer.expect_numbers([1, 1, 1]);
}

#[test]
fn a_crossfade_mixes_both_shaders_regardless_of_alpha() {
    let folder = Folder::new();
    folder
        .write("a.glsl", glsl("O = vec4(1, 0, 0, 0);"))
        .write("b.glsl", flat_shader(BLUE));
    let viewer = open(&folder, "a.glsl b.glsl --fade 300");
    viewer.wait_for_color(RED);
    viewer.press("ctrl+Right");
    let [red, green, blue] = center(&viewer.wait_for_pixels("some blue", |pixels| center(pixels)[2] > 1));
    assert!(
        green == 0 && red > blue && (255 - red).abs_diff(blue) <= 1,
        "{red} {green} {blue}"
    );
}

#[test]
fn a_transition_gets_both_shaders_upright_and_playing() {
    let folder = Folder::new();
    // Only the upper halves show their numbers.
    let upper = |number| numbers_shader(&[number, number]).replace("255.; }", "255. * step(45., P.y); }");
    folder
        .write("a.glsl", upper("iFrame + 1"))
        .write("b.glsl", upper("-iFrame - 1"));
    let split = "vec4 transition(vec2 uv) { return uv.x < .5 && uv.y > .5 ? getFromColor(uv) : getToColor(uv); }";
    folder.write("split.glsl", split);
    let viewer = open(&folder, "a.glsl b.glsl --fade 1000 --transition split.glsl");
    viewer.numbers::<2>();
    viewer.press("ctrl+Right");
    let [outgoing, incoming] = viewer.wait_for_numbers(|[outgoing, incoming]| outgoing > 0 && incoming < 0);
    viewer.wait_for_numbers(|[later_outgoing, later_incoming]| {
        later_outgoing > outgoing + 3 && later_incoming < incoming - 3
    });
}

#[test]
fn invalid_playlist_arguments_are_reported_immediately() {
    let folder = Folder::new();
    let mixed = glsl("O = texture(iChannel0, P) + texture(iChannel1, P);");
    folder
        .write("a.glsl", flat_shader(RED))
        .write("mixed.glsl", mixed)
        .write("empty/notes.txt", "");
    folder.write("typo.glsl", "vec4 transition(vec2 uv) { return getFromColour(uv); }");
    for (arguments, status, cause) in [
        ("a.glsl gone.glsl", 1, "cannot read gone.glsl"),
        ("empty", 1, "a folder with no shader in it"),
        ("a.glsl a.glsl --set FOG=1", 1, "FOG"),
        ("a.glsl a.glsl --transition a.glsl", 1, "reads no image"),
        ("a.glsl a.glsl --transition mixed.glsl", 1, "it has no `progress`"),
        ("a.glsl a.glsl --transition typo.glsl", 1, "getFromColour"),
        ("a.glsl --every 0", 2, "give seconds, above 0"),
        ("a.glsl --osc localhost", 2, "give a port"),
        (
            "a.glsl --sound-input nothing-is-named-so",
            1,
            "no sound input is named like",
        ),
        ("chekc a.glsl", 2, "did you mean `check`"),
    ] {
        folder.run(arguments).failed(status, cause);
    }
}
