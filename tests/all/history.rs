//! `halfshade history`, on a store of format 1 that is written out here. These files must stay readable.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl};

const MANIFEST: &str = r#"{
  "digest": "0123456789abcdef0123456789abcdef",
  "bytes": 61440,
  "files": [
    {"original": "/home/ada/work/a.glsl", "copy": "files/work/a.glsl", "exact": "exact/0"},
    {"original": "/home/ada/lib/tint.glsl", "copy": "files/lib/tint.glsl"}
  ],
  "media": []
}"#;

fn write_data(folder: &Folder, name: &str, contents: &str) {
    let path = folder.data_path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

/// Writes the shader `name`, and gives it a green version and an older red one.
fn write_history(folder: &Folder, name: &str) {
    folder.write(name, glsl("O = vec4(1);"));
    let real_path = folder.path(name).canonicalize().unwrap();
    let key = format!("{:032x}", xxh3_128(real_path.as_os_str().as_encoded_bytes()));
    write_data(folder, "history/format", "1\n");
    for (time, tint) in [("1700000000000000", "1, 0, 0"), ("1700000060250000", "0, 1, 0")] {
        let write = |name: &str, text: &str| write_data(folder, &format!("history/{key}/{time}/{name}"), text);
        let code = glsl("O = vec4(TINT, 1);");
        write("version.json", MANIFEST);
        write("exact/0", &format!("#include <tint.glsl>\n{code}"));
        write("files/work/a.glsl", &format!("#include \"../lib/tint.glsl\"\n{code}"));
        write("files/lib/tint.glsl", &format!("#define TINT {tint}\n"));
    }
}

/// Returns the versions that `history --json` lists for `shader`.
pub fn versions(folder: &Folder, shader: &str) -> Vec<Value> {
    let run = folder.run(&format!("history {shader} --json")).succeeded();
    let listing: Value = serde_json::from_str(&run.stdout).unwrap();
    listing["versions"].as_array().unwrap().clone()
}

#[test]
fn versions_are_listed_newest_first_and_their_paths_are_shaders() {
    let folder = Folder::new();
    write_history(&folder, "a.glsl");
    let listed = versions(&folder, "./a.glsl");
    let times: Vec<_> = listed.iter().map(|version| &version["saved"]).collect();
    assert_eq!(times, ["2023-11-14T22:14:20.250000Z", "2023-11-14T22:13:20.000000Z"]);
    assert_eq!(
        listed[0]["files"],
        json!(["/home/ada/work/a.glsl", "/home/ada/lib/tint.glsl"])
    );
    let path = listed[0]["path"].as_str().unwrap();
    assert_flat(&folder.render(path), GREEN, "the newest version");

    std::fs::remove_file(folder.path("a.glsl")).unwrap();
    let table = Run::of(folder.command().args(["history", "a.glsl"]).env("TZ", "UTC0"));
    let table = table.succeeded().stdout;
    assert_eq!(table.lines().next().unwrap(), format!("2023-11-14 22:14:20  {path}"));
}

#[test]
fn clear_deletes_the_versions_of_one_shader_or_of_all() {
    let folder = Folder::new();
    for name in ["a.glsl", "b.glsl", "c.glsl"] {
        write_history(&folder, name);
    }
    assert_eq!(
        folder.run("history a.glsl --clear").succeeded().stdout,
        "deleted 2 versions\n"
    );
    assert_eq!(
        [versions(&folder, "a.glsl").len(), versions(&folder, "b.glsl").len()],
        [0, 2]
    );
    assert_eq!(folder.run("history --clear").succeeded().stdout, "deleted 4 versions\n");
    assert!(versions(&folder, "b.glsl").is_empty());
    assert_eq!(folder.list(""), ["a.glsl", "b.glsl", "c.glsl"]);
}

#[test]
fn a_newer_format_is_neither_listed_nor_deleted() {
    let folder = Folder::new();
    write_history(&folder, "a.glsl");
    write_data(&folder, "history/format", "2\n");
    for arguments in ["history a.glsl --json", "history a.glsl --clear", "history --clear"] {
        let run = folder.run(arguments).failed(1, "has format version 2");
        assert_eq!(run.stdout, "");
    }
    write_data(&folder, "history/format", "1\n");
    assert_eq!(versions(&folder, "a.glsl").len(), 2);
}

#[test]
fn a_shader_without_versions_has_an_empty_history_and_a_wrong_name_is_an_error() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(1);"));
    assert!(versions(&folder, "a.glsl").is_empty());
    assert!(versions(&folder, "gallery:showcase").is_empty());
    assert!(
        folder
            .run("history a.glsl")
            .succeeded()
            .stdout
            .contains("no kept versions")
    );
    folder.run("history typo.glsl").failed(1, "there is no such file");
    folder.run("history").failed(2, "SHADER");
    assert!(!folder.data_path("history").exists());
}
