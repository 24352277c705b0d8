//! The window that the language server opens.

use serde_json::json;

use super::display::Display;
use super::harness::{BLUE, GREEN, RED, center, flat_shader, poll};
use crate::lsp::client::Editor;
use crate::support::{Folder, glsl};

#[test]
fn the_preview_follows_unsaved_text_and_probes_the_line_at_the_cursor() {
    let folder = Folder::new();
    let logs = Folder::new();
    let display = Display::start(&logs.path(""));
    let mut editor = Editor::start_with(
        &folder,
        folder
            .command()
            .env("DISPLAY", &display.name)
            .env("WINIT_X11_SCALE_FACTOR", "0.5"),
    );
    let wait_for_color = |color| {
        poll(|| {
            display
                .pixels(*display.windows().first()?)
                .filter(|pixels| center(pixels) == color)
        })
    };
    let run = |editor: &mut Editor, command: &str| {
        let arguments = [&editor.cursor["textDocument"]["uri"], &editor.cursor["position"]];
        editor.call(
            "workspace/executeCommand",
            json!({ "command": command, "arguments": arguments }),
        );
    };

    editor.edit("a.glsl", &flat_shader(RED));
    run(&mut editor, "halfshade.preview");
    assert!(wait_for_color(RED).is_some());
    editor.edit("a.glsl", &flat_shader(GREEN));
    assert!(wait_for_color(GREEN).is_some());
    editor.edit("a.glsl", &glsl("\nvec3 sky = $vec3(0, 0, 1);\nO = sky.bbbb;"));
    run(&mut editor, "halfshade.probe");
    assert!(wait_for_color(BLUE).is_some());
    drop(editor);
    assert!(poll(|| display.windows().is_empty().then_some(())).is_some());
}
