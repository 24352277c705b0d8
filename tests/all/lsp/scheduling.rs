//! Tests of which requests wait for which, and of what a keystroke reloads. No test here measures time.

use std::fs::File;

use serde_json::json;

use super::client::Editor;
use crate::support::{Folder, glsl};

/// Keeps a server's compiler processes stopped until it is dropped, so that the server's next compile cannot finish.
#[cfg(target_os = "linux")]
struct StoppedCompiler {
    server: String,
}

#[cfg(target_os = "linux")]
impl StoppedCompiler {
    fn new(editor: &Editor) -> Self {
        let stopped = Self {
            server: editor.process_id().to_string(),
        };
        stopped.signal("-STOP").succeeded();
        stopped
    }

    /// Sends a signal, such as `-STOP`, to the server's child processes.
    fn signal(&self, signal: &str) -> crate::support::Run {
        crate::support::Run::of(std::process::Command::new("pkill").args([signal, "-P", &self.server]))
    }
}

#[cfg(target_os = "linux")]
impl Drop for StoppedCompiler {
    fn drop(&mut self) {
        self.signal("-CONT");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn slow_requests_do_not_block_others_and_can_be_cancelled() {
    const HOVER: u64 = 100;
    let folder = Folder::with_own_compiler();
    let mut editor = Editor::start(&folder);
    editor.edit("a.glsl", &glsl("float d$ = 1.; O.r = d;"));
    let mut params = editor.cursor.clone();
    params["range"] = super::range(0, 0, 0);
    params["newName"] = "depth".into();
    let next_response = |editor: &Editor| editor.wait_for(|message| message["id"].is_u64());
    let change = |text: &str| json!({ "textDocument": params["textDocument"], "contentChanges": [{ "text": text }] });

    // A rename blocks in the one compiler process, and the other searches queue behind it.
    let stopped = StoppedCompiler::new(&editor);
    for (id, method) in [(2, "rename"), (3, "references"), (4, "rename")] {
        editor.request(id, &format!("textDocument/{method}"), params.clone());
    }
    editor.request(HOVER, "textDocument/hover", params.clone());
    assert_eq!(next_response(&editor)["id"], HOVER);
    for id in [3, 4] {
        editor.notify("$/cancelRequest", json!({ "id": id }));
        let response = next_response(&editor);
        assert_eq!(
            [&response["id"], &response["error"]["code"]],
            [&json!(id), &json!(-32800)]
        );
    }
    drop(stopped);
    let renamed = next_response(&editor);
    assert!(
        renamed["id"] == 2 && renamed["result"]["changes"].is_object(),
        "{renamed}"
    );

    // Code actions wait for the compile of a changed text.
    let stopped = StoppedCompiler::new(&editor);
    editor.notify("textDocument/didChange", change(&glsl("float d = 2.; O.r = d;")));
    for id in 5..10 {
        editor.request(id, "textDocument/codeAction", params.clone());
        editor.notify("$/cancelRequest", json!({ "id": id }));
        let response = next_response(&editor);
        assert_eq!(
            [&response["id"], &response["error"]["code"]],
            [&json!(id), &json!(-32800)]
        );
    }
    editor.request(10, "textDocument/codeAction", params.clone());
    editor.request(HOVER, "textDocument/hover", params.clone());
    assert_eq!(next_response(&editor)["id"], HOVER);
    drop(stopped);
    let actions = next_response(&editor);
    assert!(actions["id"] == 10 && actions["result"].is_array(), "{actions}");

    // The edits of a rename would not fit a text that has changed since.
    let _stopped = StoppedCompiler::new(&editor);
    editor.request(11, "textDocument/rename", params.clone());
    editor.notify("textDocument/didChange", change(&glsl("\nfloat d = 2.; O.r = d;")));
    assert_eq!(next_response(&editor)["error"]["code"], -32801);
}

#[test]
fn a_keystroke_loads_only_the_shaders_that_read_its_file() {
    let folder = Folder::with_own_compiler();
    let log = File::create(folder.path("log")).unwrap();
    let mut editor = Editor::start_with(
        &folder,
        folder.command().env("RUST_LOG", "halfshade::lsp=debug").stderr(log),
    );
    let user = format!("#include \"common.glsl\"\n{}", glsl("O.r = K;"));
    editor.edit("common.glsl", "const float K = 1.;");
    editor.edit("a.glsl", &user);
    editor.edit("b.glsl", &glsl(""));
    editor.edit("z.glsl", &user);
    editor.edit("c.glsl", &glsl(""));
    let change = |editor: &mut Editor, name: &str, text: &str| {
        let document = json!({ "uri": editor.uri(name) });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        editor.notify("textDocument/didChange", params);
    };
    // z.glsl is published only after every open document has been checked.
    change(&mut editor, "common.glsl", "const float L = 1.;");
    assert_eq!(editor.next_diagnostics("z.glsl").len(), 1);
    let settled = folder.read("log").len();

    change(&mut editor, "c.glsl", &glsl("O.r = 1.;"));
    assert!(editor.next_diagnostics("c.glsl").is_empty());
    change(&mut editor, "common.glsl", "const float K = 2.;");
    assert!(editor.next_diagnostics("z.glsl").is_empty());
    let log = folder.read("log");
    let loaded = log[settled..]
        .lines()
        .filter_map(|line| line.rsplit(['/', '\\']).next());
    assert_eq!(loaded.collect::<Vec<_>>(), ["c.glsl", "a.glsl", "z.glsl"]);
}
