//! Pasting a shader with Ctrl+V.

use std::io::Write;
use std::process::{Command, Stdio};

use super::display::Process;
use super::harness::*;
use crate::support::{Folder, wgsl};

/// Copies `text` to the clipboard, where it stays until the returned process is dropped.
pub fn copy(viewer: &Viewer, text: &str) -> Process {
    let mut xclip = Command::new("xclip");
    xclip
        .args(["-quiet", "-selection", "clipboard"])
        .env("DISPLAY", &viewer.display.name);
    let mut owner = Process(
        xclip
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("this test needs xclip"),
    );
    owner.0.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    viewer.wait_until("the clipboard to fill", || viewer.display.clipboard() == text);
    owner
}

#[test]
fn pasted_code_and_json_open_as_new_files_and_other_text_is_not_saved() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED)).write("pasted.glsl", "mine");
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    let json =
        serde_json::json!({"renderpass": [{"type": "image", "code": flat_shader(RED), "inputs": [], "outputs": []}]});
    for (text, name, color) in [
        (flat_shader(GREEN), "pasted-2.glsl", GREEN),
        (wgsl("return vec4f(0, 0, 1, 1);"), "pasted.wgsl", BLUE),
        (json.to_string(), "pasted.json", RED),
    ] {
        let _owner = copy(&viewer, &text);
        assert_eq!(
            (viewer.capture_path("ctrl+v"), folder.read(name)),
            (name.to_owned(), text)
        );
        viewer.wait_for_color(color);
    }
    let _owner = copy(&viewer, "a password");
    viewer.press("ctrl+v");
    viewer.wait_for_notice("the clipboard holds no shader");
    assert_eq!(
        folder.list(""),
        ["a.glsl", "pasted-2.glsl", "pasted.glsl", "pasted.json", "pasted.wgsl"]
    );
    assert_eq!(folder.read("pasted.glsl"), "mine");
}
