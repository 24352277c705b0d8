//! Saved looks, input replay for stateful shaders, the fly camera, and buffers that restart.

use super::harness::*;
use super::widgets::open;
use crate::support::{Folder, glsl};

/// Returns a folder whose `a.glsl` accumulates the mouse's trail in red, the frames with A held in green, and a
/// slider's values in blue.
fn accumulating_shader() -> Folder {
    let folder = Folder::new();
    let body = "O = texelFetch(iChannel0, ivec2(P), 0);
        O += vec4(iMouse.z > 0. && distance(P, iMouse.xy) < iResolution.y / 8., texelFetch(iChannel1, ivec2(65, 0), 0).x / 64., X / 256., 0);";
    folder.write(
        "a.glsl",
        format!(
            "#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n#define X 1. // [0, 2]\n{}",
            glsl(body)
        ),
    );
    folder
}

/// Holds the A key down until the shader of [`accumulating_shader`] has counted it.
fn hold_a_until_it_is_seen(viewer: &Viewer) {
    viewer.xdotool("keydown a");
    viewer.wait_for_pixels("the key", |pixels| pixels[(140, 164)][1] > 0);
    viewer.xdotool("keyup a");
}

/// Takes a screenshot of the newest frame. While the driver is compiling, a screenshot shows an earlier one.
fn capture_at_rest(viewer: &Viewer) -> (String, image::RgbImage) {
    viewer.wait("a picture at rest", || {
        let (_, first) = viewer.capture("F12");
        let is_compiling = viewer.title().contains("compil");
        let (path, second) = viewer.capture("F12");
        (first == second && !is_compiling).then_some((path, second))
    })
}

#[test]
fn a_screenshot_and_the_timeline_replay_the_input() {
    let folder = accumulating_shader();
    let viewer = open(&folder, "");
    viewer.drag_from(100, 164, 100, || {
        viewer.wait_for_pixels("the mouse's trail", |pixels| pixels[(200, 164)][0] == 255);
    });
    hold_a_until_it_is_seen(&viewer);
    viewer.drag("X slider", -60);
    viewer.pause();
    let (path, screenshot) = capture_at_rest(&viewer);
    assert!(
        screenshot.pixels().any(|pixel| pixel[0] == 255) && screenshot[(0, 0)][0] == 0 && screenshot[(0, 0)][1] > 0
    );
    assert!(folder.render(&format!("a.glsl --like {path} --size 640x360")) == screenshot);
    let half = folder.render(&format!("a.glsl --like {path} --size 320x180"));
    assert_eq!(
        [half[(0, 0)], half[(97, 90)]],
        [screenshot[(0, 0)], screenshot[(194, 180)]]
    );

    viewer.click("One frame back");
    viewer.click("One frame on");
    assert!(capture_at_rest(&viewer).1 == screenshot);
    drop(viewer);
    let viewer = open(&folder, &format!("--like {path}"));
    viewer.wait_for_pixels("the same moment", |pixels| pixels[(300, 240)] == screenshot[(0, 0)]);
    assert!(viewer.capture("F12").1 == screenshot);
}

#[test]
fn like_rejects_a_screenshot_taken_after_a_code_change_until_a_restart() {
    let folder = accumulating_shader();
    let viewer = open(&folder, "");
    folder.write("a.glsl", folder.read("a.glsl").replace("O +=", "O.r = 1.; O +="));
    viewer.wait_for_pixels("the new code", |pixels| pixels[(140, 164)][0] == 255);
    let (path, _) = viewer.capture("F12");
    folder
        .run(&format!("render a.glsl --like {path} -o b.png"))
        .failed(1, "its code changed on the way");
    viewer.press("ctrl+r");
    let (path, screenshot) = viewer.capture("F12");
    assert!(folder.render(&format!("a.glsl --like {path} --size 640x360")) == screenshot);
}

#[test]
fn a_thumbnail_and_a_dropped_png_restore_their_look() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!("#define X 0. // [0, 1]\n{}", glsl("O = vec4(iTime / 5., X, 1, 1);")),
    );
    folder
        .run("render a.glsl --size 64x36 --time 1 --set X=1 -o a-one.png")
        .succeeded();
    folder
        .run("render a.glsl --size 64x36 --time 2 -o other.png")
        .succeeded();
    let viewer = open(&folder, "");
    viewer.click("a-one.png");
    viewer.wait_for_viewport_color([51, 255, 255]);
    viewer.display.drop_file(viewer.window, &folder.path("other.png"));
    viewer.wait_for_viewport_color([102, 0, 255]);
}

#[test]
fn the_fly_camera_moves_and_is_stored_in_a_screenshot() {
    let folder = Folder::new();
    let body = "HsCamera camera = hsFly(hsLookAt(vec3(0), vec3(1, 0, 0), vec3(0, 1, 0), 1.));
        O = vec4(camera.eye.x > .1, camera.forward.z > .1, .5 + camera.eye.x / 50., 1);";
    folder.write("a.glsl", format!("#include <halfshade/fly>\n{}", glsl(body)));
    let viewer = open(&folder, "");
    viewer.xdotool("keydown w");
    viewer.wait_for_pixels("a step ahead", |pixels| pixels[(140, 164)][0] == 255);
    viewer.xdotool("keyup w");
    viewer.drag_from(100, 164, 60, || {});
    viewer.wait_for_pixels("a step ahead and a turn to the right", |pixels| {
        pixels[(140, 164)].0[..2] == [255, 255]
    });
    let (path, screenshot) = viewer.capture("F12");
    assert_eq!(
        folder.render(&format!("a.glsl --like {path}"))[(0, 0)],
        screenshot[(0, 0)]
    );
    viewer.press("Home");
    viewer.wait_for_pixels("the initial camera", |pixels| pixels[(140, 164)].0[..2] == [0, 0]);
}

#[test]
fn only_a_buffer_with_irestart_restarts_after_a_change() {
    let folder = Folder::new();
    let count = |more: &str| {
        format!(
            "#iChannel0 \"self\"\n{more}\n{}",
            glsl("O = vec4(texelFetch(iChannel0, ivec2(P), 0).r + 1., iFrame + 1, 0, 0);")
        )
    };
    folder
        .write("kept.glsl", count(""))
        .write("fresh.glsl", count("#iRestart"));
    let image =
        glsl("O = vec4(texelFetch(iChannel0, ivec2(P), 0).r, texelFetch(iChannel1, ivec2(P), 0).rg, X) / 255.;");
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"kept.glsl\"\n#iChannel1 \"fresh.glsl\"\n#define X 0. // [0, 1]\n{image}"),
    );
    let viewer = open(&folder, "--paused");
    viewer.scrub_to(2);
    viewer.wait_for_viewport_color([21; 3]);
    viewer.type_into("X value", "1");
    viewer.wait_for_viewport_color([21, 1, 1]);
    viewer.click("One frame on");
    viewer.wait_for_viewport_color([22, 2, 2]);
    let screenshot = viewer.capture_path("F12");
    assert_eq!(
        folder.render(&format!("a.glsl --like {screenshot}"))[(0, 0)].0,
        [22, 2, 2]
    );
    folder.write("a.glsl", folder.read("a.glsl").replace("O =", "O +="));
    viewer.wait_for_viewport_color([22, 1, 1]);
}

#[test]
fn a_screenshot_stores_only_the_keys_that_the_shader_reads() {
    let folder = accumulating_shader();
    let viewer = open(&folder, "");
    viewer.press("x y z");
    hold_a_until_it_is_seen(&viewer);
    viewer.pause();
    let (path, screenshot) = viewer.capture("F12");
    assert!(screenshot[(0, 0)][1] > 0, "the shader saw the key");

    let file = std::io::BufReader::new(std::fs::File::open(folder.path(&path)).unwrap());
    let reader = png::Decoder::new(file).read_info().unwrap();
    let input_log = reader.info().compressed_latin1_text[0].get_text().unwrap();
    let mut codes = std::collections::BTreeSet::new();
    for line in input_log.lines() {
        let frame: serde_json::Value = serde_json::from_str(line).unwrap();
        if let Some(rows) = frame.get("keys") {
            codes.extend(serde_json::from_value::<Vec<Vec<u8>>>(rows.clone()).unwrap().concat());
        }
    }
    assert_eq!(Vec::from_iter(codes), *b"A");
}
