//! Writing a flown camera into the source.

use image::RgbImage;

use super::harness::*;
use super::widgets::open;
use crate::support::{Folder, glsl, wgsl};

/// Flies ahead until the picture's blue channel says so, and then turns to the right.
fn fly(viewer: &Viewer) {
    viewer.xdotool("keydown w");
    viewer.wait_for_pixels("a step ahead", |pixels| pixels[(140, 164)][2] > 140);
    viewer.xdotool("keyup w");
    let before = viewer.wait_for_pixels("the picture", |_| true)[(140, 164)][1];
    viewer.drag_from(100, 164, 60, || {});
    viewer.wait_for_pixels("a turn", |pixels| pixels[(140, 164)][1] > before + 10);
}

fn largest_difference(first: &RgbImage, second: &RgbImage) -> u8 {
    assert_eq!(first.dimensions(), second.dimensions());
    let differences = first.iter().zip(second.iter()).map(|(one, other)| one.abs_diff(*other));
    differences.max().unwrap()
}

/// Flies in `a.glsl`, whose camera is in `camera_file`, and checks what Write makes of that.
fn fly_and_write(folder: &Folder, camera_file: &str) {
    let viewer = open(folder, "--sharp --set GAIN=0.5");
    fly(&viewer);
    let (look, flown) = viewer.capture("F12");
    let original = folder.read(camera_file);
    viewer.click("Write");
    // The notice goes away by itself, so any layout in the log counts.
    viewer.wait_for_notice("wrote ");
    let written = folder.read(camera_file);
    assert!(
        written.contains("hsFlyFrom(") && written.contains("GAIN = 0.5"),
        "{written}"
    );

    let rendered = folder.render("a.glsl --size 640x360");
    assert!(largest_difference(&rendered, &flown) <= 1, "{written}");
    // Neither an earlier screenshot nor the window adds the flight to the pose that was written.
    let like = folder.render(&format!("a.glsl --like {look} --size 640x360"));
    assert!(largest_difference(&like, &flown) <= 1);
    folder.write(camera_file, written.replace("GAIN = 0.5", "GAIN = 0.0"));
    viewer.wait_for_pixels("the next build", |pixels| pixels[(140, 164)][0] == 0);
    let (_, reloaded) = viewer.capture("F12");
    assert!(largest_difference(&reloaded, &folder.render("a.glsl --size 640x360")) <= 1);

    folder.write(camera_file, original);
    viewer.wait_for_pixels("the rest camera", |pixels| pixels[(140, 164)][2] < 130);
}

#[test]
fn a_written_glsl_camera_renders_what_the_window_showed() {
    let folder = Folder::new();
    let body = "HsCamera camera = hsFly(hsLookAt(vec3(0), vec3(1, 0.3, 0), vec3(0, 1, 0), 1.));
        vec3 ray = hsCameraRay(camera, P, iResolution.xy).direction;
        O = vec4(GAIN * (.5 + .4 * ray.y), .5 + .4 * ray.z, .5 + atan(camera.eye.x / 4.) / 3.2, 1);";
    let head = "#include <halfshade/fly>\nconst float GAIN = 1.0; // [0, 1]\n";
    folder.write("a.glsl", format!("{head}{}", glsl(body)));
    fly_and_write(&folder, "a.glsl");
}

#[test]
fn a_written_wgsl_camera_in_a_buffer_renders_what_the_window_showed() {
    let folder = Folder::new();
    let body = "let camera = hsFly(hsLookAt(vec3f(0), vec3f(1, 0.3, 0), vec3f(0, 1, 0), 1));
        let ray = hsCameraRay(camera, P, iResolution.xy).direction;
        return vec4f(GAIN * (.5 + .4 * ray.y), .5 + .4 * ray.z, .5 + atan(camera.eye.x / 4) / 3.2, 1);";
    let head = "#include <halfshade/fly>\nconst GAIN = 1.0; // [0, 1]\n";
    folder.write("b.wgsl", format!("{head}{}", wgsl(body)));
    let image = glsl("O = texelFetch(iChannel0, ivec2(P), 0);");
    folder.write("a.glsl", format!("#iChannel0 \"b.wgsl\"\n{image}"));
    fly_and_write(&folder, "b.wgsl");
}

#[test]
fn a_camera_that_cannot_be_written_is_an_error_and_reset_brings_it_back() {
    let folder = Folder::new();
    let body = "O = vec4(GAIN, .5 - .4 * iViewMatrix[2].x, .5 - atan(iViewMatrix[3].z / 4.) / 3.2, 1);";
    let source = |gain: &str| format!("#define GAIN {gain} // [0, 1]\n{}", glsl(body));
    folder.write("a.glsl", source("1.0"));
    let viewer = open(&folder, "--sharp --set GAIN=0.5");
    fly(&viewer);
    viewer.click("Write");
    viewer.wait_for_notice("cannot write the camera: the shader reads it without `hsFly`");
    viewer.wait_for_notice("the values were written to a.glsl");
    assert_eq!(folder.read("a.glsl"), source("0.5"));
    viewer.click("Reset");
    viewer.wait_for_pixels("the rest camera", |pixels| pixels[(140, 164)][2] < 130);
}
