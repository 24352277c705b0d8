//! How frames reach the screen, and on which path they are drawn.

use super::display::{Display, WITHOUT_GLX};
use super::harness::*;
use crate::support::{FAULTS_VARIABLE, Folder, Run, glsl};

const SOFTWARE_NOTE: &str = "presenting them in software";

/// Returns a folder whose `a.glsl` is red in the top left corner, and green elsewhere.
fn red_corner_shader() -> Folder {
    let folder = Folder::new();
    let body = "bool corner = P.x < 20. && P.y > iResolution.y - 20.; O = vec4(corner, !corner, 0, 1);";
    folder.write("a.glsl", glsl(body));
    folder
}

/// Runs the binary to completion on a new display.
fn run_on_display(folder: &Folder, faults: &str, arguments: &str) -> Run {
    let home = Folder::new();
    let display = Display::start(&home.path(""));
    let mut command = folder.command();
    command.env("DISPLAY", &display.name).env(FAULTS_VARIABLE, faults);
    Run::of(command.args(arguments.split_whitespace()))
}

#[test]
fn a_gpu_without_a_working_swapchain_presents_in_software() {
    for faults in ["one-device,cannot-present", "one-device,swapchain-fails"] {
        let folder = red_corner_shader();
        // The rows of this width need padding when they are read back.
        let viewer = Viewer::with_faults(&folder, faults, "a.glsl --size 321x180 --show");
        viewer.wait_for_notice(SOFTWARE_NOTE);
        viewer.wait_for_pixels("the picture", |pixels| {
            pixels[(19, 19)].0 == RED && pixels[(20, 20)].0 == GREEN && pixels[(320, 179)].0 == GREEN
        });
        viewer.resize(642, 360);
        viewer.wait_for_pixels("a larger picture", |pixels| {
            pixels.width() == 642 && pixels[(37, 37)].0 == RED && pixels[(641, 359)].0 == GREEN
        });
        folder.write("a.glsl", flat_shader(BLUE));
        viewer.wait_for_color(BLUE);
        assert_eq!(center(&viewer.capture("F12").1), BLUE);
    }
}

#[test]
fn the_viewer_exits_with_an_error_if_no_presentation_method_works() {
    for swapchain in ["cannot-present", "swapchain-fails"] {
        let faults = format!("{swapchain},software-presentation-fails");
        run_on_display(&red_corner_shader(), &faults, "a.glsl").failed(1, "software presentation failed");
    }
}

#[test]
fn the_window_works_on_a_server_with_glx_and_on_one_without() {
    let folder = red_corner_shader();
    for server_arguments in [&[], WITHOUT_GLX] {
        let viewer = Viewer::open_on_server(&folder, server_arguments, "a.glsl --size 320x180", |command| command);
        viewer.wait_for_color(GREEN);
    }
}

#[test]
fn the_swapchain_uses_vsync() {
    let folder = red_corner_shader();
    let viewer = Viewer::open_with(&folder, "a.glsl --size 320x180", |command| {
        command.env("RUST_LOG", "halfshade::viewer::window=debug")
    });
    viewer.wait_for_color(GREEN);
    assert!(viewer.stderr().contains("swapchain with Fifo\n"), "{}", viewer.stderr());
    assert!(!viewer.stderr().contains(SOFTWARE_NOTE));
}

#[test]
fn doctor_reports_the_adapter_and_the_presentation_method() {
    let folder = Folder::new();
    let adapter = crate::support::GPU.name();
    for (faults, method) in [
        ("", "presents through its own swapchain"),
        ("cannot-present", "its frames are read back and presented in software"),
        ("swapchain-fails", "its frames are read back and presented in software"),
    ] {
        let report = run_on_display(&folder, faults, "doctor").succeeded().stdout;
        assert!(report.contains(&format!("{adapter} draws, and {method}")), "{report}");
    }
    let report = folder.run("doctor").succeeded().stdout;
    assert!(report.contains("no; there is no display"), "{report}");
}

/// Returns the render path, "fragment" or "compute", from a PNG's metadata.
fn recorded_path(folder: &Folder, png: &str) -> String {
    let file = std::io::BufReader::new(std::fs::File::open(folder.path(png)).unwrap());
    let reader = png::Decoder::new(file).read_info().unwrap();
    let mut chunks = reader.info().uncompressed_latin1_text.iter();
    chunks
        .find(|chunk| chunk.keyword == "halfshade:path")
        .unwrap()
        .text
        .clone()
}

#[test]
fn the_window_moves_to_a_faster_compute_path_and_like_follows_its_screenshot() {
    let folder = red_corner_shader();
    let viewer = Viewer::with_faults(&folder, "one-device,prefers-compute", "a.glsl --size 64x48");
    viewer.wait_for_color(GREEN);
    let screenshot = viewer.wait("the compute path", || {
        let png = viewer.capture_path("F12");
        (recorded_path(&folder, &png) == "compute").then_some(png)
    });

    folder.render("a.glsl");
    assert_eq!(recorded_path(&folder, "rendered.png"), "fragment");
    folder.render(&format!("a.glsl --like {screenshot}"));
    assert_eq!(recorded_path(&folder, "rendered.png"), "compute");
    folder.render(&format!("a.glsl --like {screenshot} --path fragment"));
    assert_eq!(recorded_path(&folder, "rendered.png"), "fragment");

    let like_fragment = "render a.glsl --like rendered.png -o again.png";
    folder.run_with_faults("prefers-compute", like_fragment).succeeded();
    assert_eq!(recorded_path(&folder, "again.png"), "fragment");
}
