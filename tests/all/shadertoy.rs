//! Tests of Shadertoy JSON: the forms that open, the errors in bad files, and the `import` command.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Folder, GREEN, assert_flat, glsl};

/// Returns the JSON of a pass that renders to the buffer with the id `output`.
fn pass(kind: &str, output: u32, code: &str, inputs: Value) -> Value {
    json!({"type": kind, "code": code, "inputs": inputs, "outputs": [{"id": output, "channel": 0}]})
}

/// Returns the JSON of an unfiltered channel, in the API's form.
fn input(channel: u32, kind: &str, id: u32, src: &str, wrap: &str) -> Value {
    json!({"id": id, "channel": channel, "ctype": kind, "src": src, "sampler": {"filter": "nearest", "wrap": wrap}})
}

/// Returns the JSON of a shader with these `passes`.
fn shader(id: &str, name: &str, passes: &[Value]) -> Value {
    json!({"ver": "0.1", "info": {"id": id, "name": name, "username": "the author"}, "renderpass": passes})
}

/// Returns the JSON of a shader that fills the canvas with `color`, which is three GLSL numbers.
fn solid_color_shader(id: &str, name: &str, color: &str) -> Value {
    shader(
        id,
        name,
        &[pass("image", 37, &glsl(&format!("O = vec4({color}, 1);")), json!([]))],
    )
}

#[test]
fn every_form_of_the_json_opens() {
    let folder = Folder::new();
    let green = solid_color_shader("aaa", "Green", "0, 1, 0");
    let mut plugin = green.clone();
    plugin["flags"] = json!({"mFlagVR": false});
    for form in [
        json!({"Shader": green}),
        json!([green]),
        plugin,
        json!({"numShaders": 1, "shaders": [green]}),
    ] {
        assert_flat(
            &folder.write("a.json", form.to_string()).render("a.json"),
            GREEN,
            &form.to_string(),
        );
    }
    let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.path("a.zip")).unwrap());
    for (name, text) in [("readme.txt", "hello".into()), ("aaa/aaa.json", green.to_string())] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    assert_flat(&folder.render("a.zip"), GREEN, "ZIP");
}

#[test]
fn one_of_several_shaders_is_picked_by_id_or_name_and_listed_otherwise() {
    let folder = Folder::new();
    folder.write(
        "all.json",
        json!({"shaders": [solid_color_shader("aaa", "Red", "1, 0, 0"), solid_color_shader("bbb", "Green", "0, 1, 0")]}).to_string(),
    );
    assert_flat(&folder.render("all.json --pick bbb"), GREEN, "by id");
    assert_flat(&folder.render("all.json --pick green"), GREEN, "by name");
    folder
        .run("check all.json")
        .failed(1, "holds 2 shaders")
        .failed(1, "--pick aaa  Red")
        .failed(1, "--pick bbb  Green");
    folder
        .run("check all.json --pick ccc")
        .failed(1, "has no shader \"ccc\"")
        .failed(1, "--pick aaa  Red");
}

#[test]
fn shadertoy_buffer_quirks_apply_in_json_and_after_import() {
    let buffer = |channel, id, wrap| input(channel, "buffer", id, "/media/previz/buffer00.png", wrap);
    // Two passes render Buffer A, and its last reader decides its wrap mode. Buffer D is read, but has no pass.
    let test = "O.g = float(texture(iChannel0, vec2(1.01)).x == 1. && texture(iChannel1, P) == vec4(0));";
    let passes = [
        pass(
            "image",
            37,
            &glsl(test),
            json!([buffer(0, 257, "clamp"), buffer(1, 260, "clamp")]),
        ),
        pass("buffer", 257, &glsl("O += P.x;"), json!([])),
        pass(
            "buffer",
            257,
            &glsl("O = 2. * texelFetch(iChannel0, ivec2(P), 0);"),
            json!([buffer(0, 257, "repeat")]),
        ),
    ];
    let folder = Folder::new();
    assert_flat(
        &folder
            .write("a.json", shader("aaa", "", &passes).to_string())
            .render("a.json"),
        GREEN,
        "JSON",
    );
    folder.run("import a.json -o out").succeeded();
    assert_flat(&folder.render("out/image.glsl"), GREEN, "imported");
}

#[test]
fn errors_name_the_file_the_location_and_the_cause() {
    let image = |code: &str, inputs| shader("a", "", &[pass("image", 37, code, inputs)]).to_string();
    let with_common = |common: &str, buffer: &str| {
        let passes = [
            ("image", 37, &*glsl("")),
            ("common", 0, common),
            ("buffer", 258, buffer),
        ];
        shader("a", "", &passes.map(|(kind, id, code)| pass(kind, id, code, json!([])))).to_string()
    };
    for (text, expected) in [
        (
            "{\n \"Shader\": {,}".into(),
            "a.json:2:13: error: this is not Shadertoy JSON",
        ),
        (
            r#"{"Error": "Shader not found"}"#.into(),
            "the API's error reply \"Shader not found\"",
        ),
        ("<!DOCTYPE html><title>403</title>".into(), "a.json: it is a web page"),
        (r#"{"name": "something else"}"#.into(), "it is not Shadertoy JSON"),
        (
            shader("a", "", &[pass("imgae", 37, "", json!([]))]).to_string(),
            "a.json (pass 1): unknown pass kind `imgae`",
        ),
        (
            image(&glsl(""), json!([input(2, "smell", 1, "", "")])),
            "a.json (Image, iChannel2): unknown channel kind `smell`",
        ),
        (
            image(&glsl(""), json!([input(4, "keyboard", 1, "", "")])),
            "channels are numbered 0 to 3",
        ),
        (
            with_common("\n\n", &glsl("\nO = oops;")),
            "a.json (Buffer B):2:5: error: there is no variable `oops`",
        ),
        (
            with_common("\n\nfloat x = oops;", &glsl("")),
            "a.json (Common):3:11: error: there is no variable `oops`",
        ),
    ] {
        let run = Folder::new()
            .write("a.json", &text)
            .run("check a.json")
            .failed(1, expected);
        assert_eq!(run.stderr.matches("error: ").count(), 1, "{}", run.stderr);
    }
}

#[test]
fn json_reads_nothing_outside_the_folders_that_it_was_given() {
    let folder = Folder::new();
    folder.write("secret.glsl", "float secret;").write("media/x", "");
    image::RgbImage::new(1, 1).save(folder.path("secret.png")).unwrap();
    for (code, inputs, expected) in [
        ("#include \"secret.glsl\"\n", json!([]), "may not read the file"),
        (
            "#include <halfshade/../../secret>\n",
            json!([]),
            "unknown library module",
        ),
        (
            "#iChannel0 \"secret.png\"\n",
            json!([]),
            "is not allowed in Shadertoy JSON",
        ),
        (
            "",
            json!([input(0, "texture", 1, "../secret.png", "")]),
            "never downloads",
        ),
    ] {
        folder.write(
            "a.json",
            shader("a", "", &[pass("image", 37, &(code.to_owned() + &glsl("")), inputs)]).to_string(),
        );
        folder.run("check a.json --media media -I .").failed(1, expected);
        folder.run("import a.json --media media -o out").failed(1, expected);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn import_keeps_the_credit_and_untrusted_text_cannot_become_code() {
    let code = "#if __LINE__ > 1\n#include \"../gone.glsl\"\n#endif\n".to_owned() + &glsl("O.g = 1.;");
    let mut hostile = shader(
        "../../id",
        "../name\n#include \"../gone.glsl\"\r#error \\",
        &[pass("image", 37, &code, json!([]))],
    );
    hostile["renderpass"][0]["name"] = json!("../../pass");
    let folder = Folder::new();
    folder
        .write("a.json", hostile.to_string())
        .run("import a.json -o out")
        .succeeded();
    assert_eq!(
        (folder.list(""), folder.list("out")),
        (vec!["a.json".into(), "out".into()], vec!["image.glsl".into()])
    );
    assert!(folder.read("out/image.glsl").contains("by the author"));
    assert_flat(&folder.render("out/image.glsl"), GREEN, "imported");
}

#[test]
fn import_writes_nothing_if_any_file_exists() {
    let passes = [
        pass("image", 37, &glsl(""), json!([])),
        pass("common", 0, "", json!([])),
    ];
    let folder = Folder::new();
    folder
        .write("a.json", shader("a", "", &passes).to_string())
        .write("out/common.glsl", "mine");
    folder
        .run("import a.json -o out")
        .failed(1, "common.glsl: it already exists");
    assert_eq!(
        (folder.list("out"), folder.read("out/common.glsl")),
        (vec!["common.glsl".into()], "mine".into())
    );
}
