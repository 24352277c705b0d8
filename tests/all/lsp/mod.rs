//! Tests of the language server, through its protocol.

pub mod client;
mod rename;
mod scheduling;
mod workspace;

use serde_json::{Value, json};

use self::client::Editor;
use crate::support::{Folder, glsl, wgsl};

/// Returns an LSP range between two columns of one line.
fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

/// Returns the string under `key` in each object of a JSON array.
fn strings_at<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap())
        .collect()
}

#[test]
fn diagnostics_are_published_after_every_change_with_utf_16_columns() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    let errors = editor.edit("雾 a.glsl", &glsl("\n/*雾😀*/ O.r = iTmie$;"));
    assert_eq!(
        (errors.len(), &errors[0]["range"], &errors[0]["code"]),
        (1, &range(1, 14, 19), &json!("undeclared"))
    );

    let actions = editor.at_cursor("codeAction", json!({ "range": range(1, 14, 14), "context": {} }));
    let edits = &actions[0]["edit"]["changes"][editor.uri("雾 a.glsl")];
    assert_eq!(edits, &json!([{ "range": range(1, 14, 19), "newText": "iTime" }]));
    for _ in 0..2 {
        assert_eq!(editor.edit("雾 a.glsl", &glsl("O.r = iTime;")), [] as [Value; 0]);
    }
    assert_eq!(folder.list(""), [] as [&str; 0]);
}

#[test]
fn an_include_or_pass_is_checked_in_its_shader_even_if_that_is_not_open() {
    let folder = Folder::new();
    let entry = format!(
        "#iChannel0 \"parts/blur.glsl\"\nconst float K = 1.;\n#include \"parts/fog.glsl\"\n{}",
        glsl("")
    );
    folder
        .write("a.glsl", entry)
        .write("parts/fog.glsl", "")
        .write("parts/blur.glsl", glsl(""));
    let mut editor = Editor::start(&folder);
    assert!(editor.edit("parts/fog.glsl", "float fog() { return K$; }").is_empty());
    assert_eq!(
        editor.at_cursor("definition", json!({})),
        json!({ "uri": editor.uri("a.glsl"), "range": range(1, 12, 13) })
    );
    assert_eq!(editor.edit("parts/blur.glsl", &glsl("O.r = K;")).len(), 1);
}

#[test]
fn completion_works_in_broken_code() {
    let folder = Folder::new();
    folder.write("parts/fog.glsl", "");
    let mut editor = Editor::start(&folder);
    let hit = "struct Hit { float depth; vec2 uv; };\n";
    for (file, text, offered, left_out) in [
        (
            "a.glsl",
            glsl("float near; { float gone; } O = vec4($\n float later;"),
            "near P iTime mix",
            "gone later",
        ),
        (
            "a.glsl",
            hit.to_owned() + &glsl("Hit hit; O.r = 2. * hit.$"),
            "depth uv",
            "x iTime",
        ),
        (
            "a.glsl",
            hit.to_owned() + &glsl("Hit hits[2]; if (hits[1].uv.$"),
            "x xy g",
            "z",
        ),
        (
            "a.wgsl",
            wgsl("let n = normalize(vec3f(P, 1)); let a = n.x$"),
            "x xz xyz",
            "w",
        ),
        ("a.wgsl", wgsl("let near = 1; let a = $"), "near dpdx hsSphere", "dFdx"),
        ("a.glsl", glsl("/* a */ O = $"), "iTime", "include"),
        ("a.glsl", "#$".into(), "include iChannel0", "float"),
        ("a.glsl", "#include \"parts/$".into(), "fog.glsl", "parts/"),
        ("a.glsl", "#include <$".into(), "halfshade/shapes", "parts/"),
        ("a.glsl", "#iChannel0 \"$".into(), "self parts/ stock:font", "iTime"),
    ] {
        editor.edit(file, &text);
        let items = editor.at_cursor("completion", json!({}));
        let labels = strings_at(&items, "label");
        assert!(
            offered.split(' ').all(|name| labels.contains(&name)),
            "{text}: {labels:?}"
        );
        assert!(
            !left_out.split(' ').any(|name| labels.contains(&name)),
            "{text}: {labels:?}"
        );
    }
}

#[test]
fn nothing_completes_inside_a_block_comment() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    editor.edit("a.glsl", &glsl("/* one\nmi$ */"));
    assert_eq!(editor.at_cursor("completion", json!({})), json!([]));
}

#[test]
fn a_library_function_completes_with_its_include_and_is_defined_in_a_read_only_copy() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    editor.edit("a.glsl", &format!("#define A 1\n{}", glsl("O.r = hsSph$")));
    let items = editor.at_cursor("completion", json!({}));
    let sphere = items
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["label"] == "hsSphere")
        .unwrap();
    assert_eq!(
        sphere["additionalTextEdits"],
        json!([{ "range": range(1, 0, 0), "newText": "#include <halfshade/shapes>\n" }])
    );

    editor.edit(
        "a.glsl",
        &format!("#include <halfshade/shapes>\n{}", glsl("O.r = hsSph$ere(O.xyz, 1.);")),
    );
    let found = editor.at_cursor("definition", json!({}));
    let path = url::Url::parse(found["uri"].as_str().unwrap())
        .unwrap()
        .to_file_path()
        .unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    let line = found["range"]["start"]["line"].as_u64().unwrap();
    assert!(text.lines().nth(line as usize).unwrap().contains("hsSphere("));
    assert!(std::fs::metadata(&path).unwrap().permissions().readonly());
    let in_copy = json!({ "textDocument": found, "position": found["range"]["start"], "newName": "ball" });
    for method in ["textDocument/prepareRename", "textDocument/rename"] {
        let error = &editor.call(method, in_copy.clone())["error"];
        assert_eq!(error["message"], "this file is a read-only copy of the library");
    }
    // A copy that someone has changed anyway is written again.
    std::fs::remove_file(&path).unwrap();
    std::fs::write(&path, "changed").unwrap();
    editor.at_cursor("definition", json!({}));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    assert_eq!(
        editor.at_cursor("rename", json!({ "newName": "ball" }))["message"],
        "`hsSphere` belongs to the shader library"
    );
}

#[test]
fn hover_and_signature_help_describe_built_in_and_declared_names() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    for (file, text, expected) in [
        (
            "a.glsl",
            glsl("O.r = iTi$me;"),
            "```glsl\nfloat iTime\n```\nSeconds since the start.",
        ),
        (
            "a.glsl",
            format!("// Thick.\nfloat fog;\n{}", glsl("O.r = fo$g;")),
            "```glsl\nfloat fog\n```\nThick.",
        ),
        (
            "a.wgsl",
            wgsl("let n$ = normalize(P); return vec4f();"),
            "```wgsl\nn: vec2f\n```\n",
        ),
    ] {
        editor.edit(file, &text);
        assert_eq!(editor.at_cursor("hover", json!({}))["contents"]["value"], expected);
    }
    editor.edit("a.glsl", &glsl("O.xy = pow(vec2(1, 2), $"));
    let help = editor.at_cursor("signatureHelp", json!({}));
    let active = &help["signatures"][help["activeSignature"].as_u64().unwrap() as usize];
    assert_eq!(
        (&active["label"], &help["activeParameter"]),
        (&json!("vec2 pow(vec2 base, vec2 exponent)"), &json!(1))
    );
}

#[test]
fn a_rename_follows_scopes_and_rejects_a_name_conflict() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    editor.edit(
        "a.glsl",
        &format!(
            "float d$;\nfloat f(float d) {{ return d; }}\n{}",
            glsl("\nO.r = d + f(d);")
        ),
    );
    let edits = &editor.at_cursor("rename", json!({ "newName": "depth" }))["changes"][editor.uri("a.glsl")];
    let ranges: Vec<_> = edits
        .as_array()
        .unwrap()
        .iter()
        .map(|edit| edit["range"].clone())
        .collect();
    assert_eq!(ranges, [range(0, 6, 7), range(3, 6, 7), range(3, 12, 13)]);
    assert_eq!(editor.at_cursor("references", json!({})).as_array().unwrap().len(), 3);
    assert_eq!(
        editor.at_cursor("rename", json!({ "newName": "P" }))["message"],
        "`P` is already in use in this scope"
    );
    assert_eq!(
        strings_at(&editor.at_cursor("documentSymbol", json!({})), "name"),
        ["d", "f", "mainImage"]
    );
}

#[test]
fn inactive_branches_are_dimmed_and_colours_have_pickers() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    let dimmed = editor.edit(
        "a.glsl",
        &format!(
            "#if 0\nold\n#endif\nconst vec3 SKY = vec3(1., .5, 0.); // [color]\n{}",
            glsl("")
        ),
    );
    assert_eq!(
        (dimmed.len(), &dimmed[0]["range"], &dimmed[0]["tags"]),
        (1, &range(1, 0, 3), &json!([1]))
    );
    let colors = editor.at_cursor("documentColor", json!({}));
    assert_eq!(
        (&colors[0]["range"], &colors[0]["color"]["green"]),
        (&range(3, 22, 32), &json!(0.5))
    );
    let picked = json!({ "range": range(3, 22, 32), "color": { "red": 0, "green": 0.25, "blue": 1, "alpha": 1 } });
    assert_eq!(
        editor.at_cursor("colorPresentation", picked)[0]["textEdit"]["newText"],
        "0.0, 0.25, 1.0"
    );
}

#[test]
fn requests_are_rejected_before_initialize_and_after_shutdown() {
    let folder = Folder::new();
    let mut editor = Editor::start_uninitialized(&folder, &mut folder.command());
    for method in ["textDocument/hover", "textDocument/rename", "shutdown"] {
        assert_eq!(editor.call(method, json!({}))["error"]["code"], -32002, "{method}");
    }
    assert!(editor.call("initialize", json!({}))["result"]["capabilities"].is_object());
    assert_eq!(editor.call("initialize", json!({}))["error"]["code"], -32600);

    editor.edit("a.glsl", &glsl("float d$ = 1.; O.r = d;"));
    editor.request(2, "textDocument/references", editor.cursor.clone());
    editor.request(3, "shutdown", Value::Null);
    let first = editor.wait_for(|message| message["id"].is_u64());
    assert_eq!(first["result"].as_array().map(Vec::len), Some(2), "{first}");
    assert_eq!(editor.call("textDocument/hover", json!({}))["error"]["code"], -32600);
}

#[test]
fn bad_input_gets_an_error_and_the_server_keeps_running() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder);
    for (body, code) in [("{ not json", -32700), (r#"{"id": 7}"#, -32600), ("[]", -32600)] {
        editor.send_bytes(body);
        assert_eq!(
            editor.wait_for(|message| message["error"].is_object())["error"]["code"],
            code,
            "{body}"
        );
    }
    assert_eq!(editor.call("textDocument/flying", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.call("textDocument/hover", json!(3))["error"]["code"], -32602);
    let errors = editor.edit("a.glsl", &"float a;\n".repeat(2_000_000));
    assert!(errors[0]["message"].as_str().unwrap().contains("limit"), "{errors:?}");
    assert!(editor.edit("a.glsl", &glsl("")).is_empty());
    assert!(editor.at_cursor("hover", json!({})).is_null());
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_survives_a_crash_of_its_compiler_process() {
    let folder = Folder::with_own_compiler();
    let mut editor = Editor::start(&folder);
    editor.edit("a.glsl", &glsl(""));
    let mut kill = std::process::Command::new("pkill");
    crate::support::Run::of(kill.args(["-SEGV", "-P", &editor.process_id().to_string()])).succeeded();
    editor.edit("a.glsl", &glsl("O.r = 1.;"));
    assert!(editor.edit("a.glsl", &glsl("O.g = 1.;")).is_empty());
}
