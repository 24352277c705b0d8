//! Tests of which shader a file is checked in, as files are created and deleted.

use serde_json::{Value, json};

use super::client::Editor;
use crate::support::{Folder, glsl};

/// The values of LSP's `FileChangeType`.
const CREATED: u8 = 1;
const DELETED: u8 = 3;

/// Notifies the server that a file or folder was created or deleted.
fn notify_file_change(editor: &mut Editor, name: &str, kind: u8) {
    let changes = json!({ "changes": [{ "uri": editor.uri(name), "type": kind }] });
    editor.notify("workspace/didChangeWatchedFiles", changes);
}

#[test]
fn files_that_are_created_or_deleted_change_the_diagnostics() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    let user = format!("#include \"parts/k.h\"\n{}", glsl("O.r = K;"));
    assert_eq!(editor.edit("a.glsl", &user).len(), 1);
    folder.write("parts/k.h", "const float K = 1.;");
    notify_file_change(&mut editor, "parts/k.h", CREATED);
    assert!(editor.next_diagnostics("a.glsl").is_empty());
    std::fs::remove_dir_all(folder.path("parts")).unwrap();
    notify_file_change(&mut editor, "parts", DELETED);
    assert!(editor.next_diagnostics("a.glsl")[0].contains("there is no such file"));

    // A new shader gives an open include the declaration that it lacked.
    assert!(!editor.edit("fog.glsl", "float fog() { return L; }").is_empty());
    folder.write(
        "b.glsl",
        format!("const float L = 1.;\n#include \"fog.glsl\"\n{}", glsl("")),
    );
    notify_file_change(&mut editor, "b.glsl", CREATED);
    assert!(editor.next_diagnostics("fog.glsl").is_empty());
    std::fs::remove_file(folder.path("b.glsl")).unwrap();
    notify_file_change(&mut editor, "b.glsl", DELETED);
    assert!(!editor.next_diagnostics("fog.glsl").is_empty());
}

#[test]
fn a_newly_typed_include_is_read_from_its_open_text() {
    let folder = Folder::new();
    folder.write("fog.glsl", "");
    let mut editor = Editor::start(&folder);
    assert!(!editor.edit("fog.glsl", "float fog() { return K; }").is_empty());
    editor.edit("a.glsl", &glsl(""));
    let user = format!("const float K = 1.;\n#include \"fog.glsl\"\n{}", glsl("O.r = fog();"));
    assert_eq!(editor.edit("a.glsl", &user), [] as [Value; 0]);
    assert!(editor.next_diagnostics("fog.glsl").is_empty());
}

#[test]
fn a_library_that_no_shader_includes_has_only_its_own_errors() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    assert_eq!(editor.edit("fog.glsl", "float fog() { return 1.; }"), [] as [Value; 0]);
    let errors = editor.edit("fog.glsl", "float fog() { return lost; }");
    assert_eq!(errors.len(), 1);
    assert_eq!(errors[0]["code"], "undeclared");
}

#[test]
fn a_vertex_shader_gets_no_false_errors() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    let old = "attribute vec3 position;\nuniform mat4 view;\nvoid main() { gl_Position = view * vec4(position, 1); }";
    let geometry = "#version 330\nlayout(points) in;\nlayout(points) out;\nvoid main() { EmitVertex(); }";
    let wgsl = "@group(0) @binding(0) var<uniform> view: mat4x4f;
        @vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f { return view * at; }";
    for (name, text) in [
        ("a.vert", old),
        ("b.vs", old),
        ("mesh.glsl", old),
        ("c.geom", geometry),
        ("d.wgsl", wgsl),
    ] {
        assert_eq!(editor.edit(name, text), [] as [Value; 0], "{name}");
    }
    assert_eq!(editor.edit("e.glsl", &glsl("O = gl_Position;")).len(), 1);
    assert_eq!(
        editor
            .edit("f.frag", "void main() { gl_FragColor = gl_Position; }")
            .len(),
        1
    );
}

#[test]
fn an_isf_vertex_shader_is_checked_with_its_effect() {
    let folder = Folder::new();
    let header = r#"/*{ "INPUTS": [{ "NAME": "gain", "TYPE": "float" }] }*/"#;
    let fragment = "varying vec2 left;\nvoid main() { gl_FragColor = left.xyxy; }";
    folder.write("a.fs", format!("{header}\n{fragment}"));
    let vertex = |value| format!("varying vec2 left;\nvoid main() {{ isf_vertShaderInit(); left = vec2({value}); }}");
    let mut editor = Editor::start(&folder);
    assert_eq!(editor.edit("a.vs", &vertex("ga$in")), [] as [Value; 0]);
    let hover = editor.at_cursor("hover", json!({}));
    assert_eq!(hover["contents"]["value"], "```glsl\nfloat gain\n```\n");
    assert_eq!(editor.edit("a.vs", &vertex("gian"))[0]["code"], "undeclared");
}
