//! Tests of compile errors. They are part of the product, so messages.txt pins their whole text.

mod warnings;

use halfshade::{Error, Project};
use serde_json::{Value, json};

use crate::support::{Folder, Run, glsl, wgsl};

/// Compiles `text` as a shader called `file`, and returns its error if it has one.
fn compile_error(file: &str, text: &str) -> Option<Error> {
    Project::from_source(file, text)
        .and_then(|project| project.check())
        .err()
}

/// A shader with errors, and the exact output that it must produce.
struct Case {
    file: &'static str,
    text: &'static str,
    expected: &'static str,
}

/// Parses messages.txt. Each case is a line `==== FILE`, the shader, a line `----`, and the expected output.
fn cases() -> impl Iterator<Item = Case> {
    include_str!("messages.txt").split("==== ").skip(1).map(|case| {
        let (file, rest) = case.split_once('\n').unwrap();
        let (text, output) = rest.split_once("----\n").unwrap();
        Case {
            file,
            text,
            expected: output.trim_end(),
        }
    })
}

#[test]
fn each_error_has_the_pinned_text() {
    for Case { file, text, expected } in cases() {
        let output = compile_error(file, text)
            .map(|error| error.to_string())
            .unwrap_or_default();
        assert!(output == expected, "{text}\nexpected:\n{expected}\nfound:\n{output}");
    }
}

#[test]
fn each_suggested_fix_makes_the_shader_compile() {
    let mut fixed_count = 0;
    for Case { file, text, .. } in cases() {
        let error = compile_error(file, text).unwrap();
        let [halfshade::Diagnostic { fix: Some(fix), .. }] = error.diagnostics() else {
            continue;
        };
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        for (location, replacement) in &fix.edits {
            let start = location.column - 1;
            lines[location.line - 1].replace_range(start..start + location.length, replacement);
        }
        assert_eq!(compile_error(file, &lines.join("\n")), None, "{text}");
        fixed_count += 1;
    }
    assert!(fixed_count >= 20, "{fixed_count}");
}

#[test]
fn compiler_errors_point_at_their_cause() {
    for (file, text, expected) in [
        (
            "a.glsl",
            "\nvoid mainImage(vec2 P) {}".into(),
            "a.glsl:2:6: error: the entry point must be declared as `void",
        ),
        (
            "a.wgsl",
            "\nfn mainImage() -> vec4f { return vec4f(); }".into(),
            "a.wgsl:2:4: error: the entry point must be",
        ),
        (
            "a.wgsl",
            "\nfn mainImage(p: vec2f) -> vec3f { return vec3f(); }".into(),
            "a.wgsl:2:4: error: the entry point",
        ),
        (
            "a.glsl",
            glsl("\niTime *= 2.;"),
            "a.glsl:2:7: error: `iTime` is read-only",
        ),
        (
            "a.glsl",
            format!("float f();\n{}", glsl("O += f();")),
            "a.glsl:2:46: error: `f` is declared and called, but",
        ),
        (
            "a.glsl",
            format!("float f() {{ return f(); }}\n{}", glsl("O += f();")),
            "error: `f` calls itself",
        ),
        ("a.wgsl", wgsl("\nreturn 1.0;"), "a.wgsl:2:8: error: "),
        (
            "a.wgsl",
            format!("{}@group(0) @binding(0) var<uniform> u: f32;", wgsl("return vec4f(u);")),
            "a.wgsl:2:",
        ),
    ] {
        let error = compile_error(file, &text).unwrap().to_string();
        assert!(error.contains(expected) && !error.contains("hs_"), "{error}");
    }
}

#[test]
fn an_include_is_checked_in_the_shader_that_uses_it() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "const float DENSITY = 1.;\n#include \"parts/fog.glsl\"\n{}",
            glsl("O += fog();")
        ),
    );
    folder
        .write("parts/fog.glsl", "float fog() { return DENSITY; }")
        .run("check parts/fog.glsl")
        .succeeded();

    folder.write("parts/fog.glsl", "float fog() { return DENSTIY; }");
    let report: Value = serde_json::from_str(&folder.run("check parts/fog.glsl --json").stdout).unwrap();
    let error = &report["diagnostics"][0];
    assert_eq!(
        (&error["kind"], &error["column"], &error["length"]),
        (&json!("undeclared"), &json!(22), &json!(7))
    );
    assert_eq!(
        (&error["notes"][0]["at"]["file"], &error["notes"][0]["at"]["line"]),
        (&json!("a.glsl"), &json!(2))
    );
    assert_eq!(error["fix"]["edits"][0]["text"], "DENSITY");
}

#[test]
fn check_reads_standard_input_in_either_language() {
    let folder = Folder::new();
    let check = |text: String| {
        let input = std::fs::File::open(folder.write("input", text).path("input")).unwrap();
        Run::of(folder.command().args(["check", "-"]).stdin(input))
    };
    check(glsl("O = vec4(1);")).succeeded();
    check(wgsl("return vec4f(1);")).succeeded();
    check(wgsl("return vec4f(fog);")).failed(1, "stdin.wgsl:1:48: error: there is no variable `fog`");
}

#[test]
fn a_typo_is_reported_with_its_fix_at_each_use() {
    let folder = Folder::new();
    let report = |body: &str| -> Vec<Value> {
        let run = folder.write("a.glsl", glsl(body)).run("check a.glsl --json");
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let errors = report["diagnostics"].as_array().unwrap().iter();
        errors
            .map(|error| json!([error["line"], error["fix"]["edits"][0]["text"]]))
            .collect()
    };
    assert_eq!(
        report("float a = lenth(P);\nfloat b = lenth(P.yx);\nO = vec4(a, b, smoothstp(0., 1., a), 1);"),
        [json!([1, "length"]), json!([2, "length"]), json!([3, "smoothstep"])]
    );
    // One definition fixes all of these.
    assert_eq!(
        report("float a = terrain(P);\nfloat b = terrain(P.yx);\nO = vec4(terrain(P));"),
        [json!([1, null])]
    );
}

#[test]
fn a_library_that_nothing_includes_gets_only_its_own_errors() {
    let folder = Folder::new();
    for (file, text) in [
        (
            "good.glsl",
            "float map(vec3 p);\nfloat fog(vec3 p) { return map(p) * iTime; }",
        ),
        ("good.wgsl", "enable f16;\nfn fog() -> f32 { return iTime; }"),
    ] {
        assert_eq!(
            folder
                .write(file, text)
                .run(&format!("check {file}"))
                .succeeded()
                .stderr,
            ""
        );
    }
    for (file, text, error) in [
        (
            "a.glsl",
            "float fog(vec2 p) {\nreturn lenth(p); }",
            "a.glsl:2:8: error: there is no function `lenth`",
        ),
        (
            "a.wgsl",
            "fn fog() -> f32 {\nreturn mist; }",
            "a.wgsl:2:8: error: there is no variable `mist`",
        ),
        (
            "a.glsl",
            "void mainimage(out vec4 O, vec2 P) {}",
            "there is no entry point",
        ),
        (
            "a.glsl",
            "#if 0\nvoid mainImage(out vec4 O, vec2 P) {}\n#endif",
            "there is no entry point",
        ),
        ("a.glsl", "", "the file is empty"),
    ] {
        let run = folder.write(file, text).run(&format!("check {file}")).failed(1, error);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
    }
}
