//! A beginner's first session, with the keyboard and the mouse alone.

use crate::support::Folder;
use crate::window::harness::*;
use crate::window::widgets::open_logged;

/// Waits until the history of `shader.glsl` has this many versions.
fn wait_for_versions(viewer: &Viewer, count: usize) {
    viewer.wait_until("the version to be kept", || {
        let listing = viewer.folder.run("history shader.glsl --json").stdout;
        listing.matches("\"saved\"").count() == count
    });
}

#[test]
fn a_shader_is_started_fixed_saved_captured_restored_and_found_again() {
    let folder = Folder::new();
    let viewer = open_logged(&folder, "--paused");
    viewer.click("New shader");
    viewer.click("New: Plain GLSL");
    viewer.find("Code");
    viewer.wait_for_title("shader.glsl");
    let starter = folder.read("shader.glsl");
    wait_for_versions(&viewer, 1);

    viewer.press("ctrl+End Up Up End");
    viewer.type_text("\nfragColor = vec4(0, 1, 0, 1)");
    viewer.click("Fix: Add `;`");
    viewer.wait_for_viewport_color(GREEN);
    viewer.press("ctrl+s");
    let edited = starter.replace("\n}\n", "\n    fragColor = vec4(0, 1, 0, 1);\n}\n");
    viewer.wait_for_file("shader.glsl", &edited);
    let (_, screenshot) = viewer.capture("F12");
    assert_eq!(center(&screenshot), GREEN);
    wait_for_versions(&viewer, 2);

    viewer.click("History");
    viewer.click("Version 2,");
    viewer.click("Restore");
    viewer.wait_for_file("shader.glsl", &starter);
    viewer.click("Undo restore");
    viewer.wait_for_file("shader.glsl", &edited);
    viewer.wait_until("the list of recent files", || folder.data_path("recent.json").exists());
    viewer.press("ctrl+q");
    viewer.wait_for_exit().succeeded();

    let viewer = open_logged(&folder, "--paused");
    viewer.click("Open");
    viewer.click("Recent: shader.glsl");
    viewer.wait_for_title("shader.glsl");
    viewer.wait_for_color(GREEN);
}
