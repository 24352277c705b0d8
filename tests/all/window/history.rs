//! The history and comparisons in a real window.

use super::harness::*;
use super::widgets::open;
use crate::history::versions;
use crate::support::{Folder, assert_flat, glsl};

/// Waits until `a.glsl` has this many versions and the newest has a thumbnail. Returns their paths.
#[track_caller]
fn wait_for_versions(viewer: &Viewer, count: usize) -> Vec<String> {
    let listed = viewer.wait(&format!("{count} versions"), || {
        let listed = versions(viewer.folder, "a.glsl");
        (listed.len() == count && listed[0]["thumbnail"].is_string()).then_some(listed)
    });
    let paths = listed
        .iter()
        .map(|version| version["path"].as_str().unwrap().to_owned());
    paths.collect()
}

#[test]
fn each_kept_version_renders_as_it_was_without_the_options_of_its_window() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!("#include <tint.glsl>\n{}", glsl("O = vec4(TINT, 1);")),
    );
    folder.write("lib/tint.glsl", "#define TINT 1, 0, 0\n");
    let viewer = Viewer::open_small(&folder, "-I lib");
    wait_for_versions(&viewer, 1);
    folder.write("lib/tint.glsl", "#define TINT 0, 1, 0\n");
    let paths = wait_for_versions(&viewer, 2);
    viewer.signal("KILL");
    std::fs::remove_dir_all(folder.path("lib")).unwrap();
    assert_flat(&folder.render(&paths[0]), GREEN, "the newest version");
    assert_flat(&folder.render(&paths[1]), RED, "the version that was opened");
}

#[test]
fn no_history_keeps_nothing() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED));
    let viewer = Viewer::open_small(&folder, "--no-history");
    viewer.wait_for_color(RED);
    viewer.press("ctrl+q");
    viewer.wait_for_exit().succeeded();
    assert!(!folder.data_path("history").exists());
}

#[test]
fn the_strip_previews_a_version_with_its_diff_and_offers_to_restore_it() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader([200, 0, 100]));
    let viewer = open(&folder, "");
    wait_for_versions(&viewer, 1);
    viewer.click("History");
    folder.write("a.glsl", flat_shader([202, 0, 100]));
    // The strip makes the picture smaller, and this point stays inside it.
    let wait_for_color = |color: [u8; 3]| {
        viewer.wait_for_pixels(&format!("a picture of {color:?}"), |pixels| {
            pixels[(100, 110)].0 == color
        });
    };
    wait_for_color([202, 0, 100]);

    viewer.click("Version 2,");
    wait_for_color([200, 0, 100]);
    viewer.find(&format!("- {}", flat_shader([200, 0, 100]).trim_end()));
    viewer.click("Difference");
    wait_for_color([32, 0, 0]);
    viewer.click("Close preview");
    wait_for_color([202, 0, 100]);

    viewer.click("Version 2,");
    viewer.click("Restore");
    viewer.click("Undo restore");
    viewer.wait_until("the Undo button to go", || !viewer.has("Undo restore"));
    wait_for_color([202, 0, 100]);
}

#[test]
fn compare_wipes_and_shows_a_difference_that_is_black_while_equal_shaders_play() {
    let folder = Folder::new();
    let shader = |red: u8| glsl(&format!("O = vec4({red}. / 255., fract(iTime * 50.), 1, 1);"));
    folder.write("a.glsl", shader(100));
    folder.write("b.glsl", shader(104));
    let viewer = Viewer::open_with(&folder, "a.glsl --compare b.glsl --size 480x270 --fps 10", |command| {
        command.env("RUST_LOG", "halfshade::widgets=trace")
    });
    viewer.point_at(240, 135);
    let wipe = viewer.wait_for_pixels("a wipe", |pixels| {
        pixels[(60, 135)].0[0] == 104 && pixels[(420, 135)].0[0] == 100
    });
    assert_eq!(
        wipe[(60, 135)].0[1],
        wipe[(420, 135)].0[1],
        "the two sides have different times"
    );
    let [left, ..] = viewer.find("b.glsl");
    let [right, ..] = viewer.find("a.glsl");
    assert!(left < 240 && right > 240, "the labels are at {left} and {right}");

    viewer.press("F4");
    viewer.wait_for_title("difference ×16 from b.glsl");
    viewer.wait_for_color([64, 0, 0]);
    folder.write("b.glsl", "broken");
    viewer.wait_for_error("b.glsl");
    folder.write("b.glsl", shader(100));
    viewer.wait_for_no_error();
    viewer.wait_for_color(BLACK);
}
