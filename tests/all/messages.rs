//! Compile errors are part of the product, so their whole text is pinned.

use halfshade::Project;

use crate::support::{glsl, wgsl};

#[track_caller]
fn assert_error(file: &str, text: &str, expected: &[&str]) {
    let error = Project::from_source(file, text).and_then(|project| project.check()).unwrap_err();
    assert_eq!(error.to_string(), expected.join("\n"));
}

#[test]
fn an_undeclared_name_is_shown_in_the_users_spelling() {
    assert_error(
        "a.glsl",
        &glsl("\n  float sample = 1.;\n  O.r = sampel;"),
        &[
            "a.glsl:3:9: error: `sampel`: undeclared identifier",
            " 3 |   O.r = sampel; }",
            "   |         ^^^^^^",
            "  hint: did you mean `sample`?",
        ],
    );
}

#[test]
fn a_missing_semicolon_names_the_line_before() {
    assert_error(
        "a.glsl",
        &glsl("\n  float a = 1.\n  O.r = a;"),
        &[
            "a.glsl:3:3: error: syntax error: unexpected `O`; expected `,` or `;`",
            " 3 |   O.r = a; }",
            "   |   ^",
            "  hint: is a `;` missing at the end of line 2?",
        ],
    );
}

#[test]
fn a_fault_in_a_macro_names_both_places() {
    assert_error(
        "a.glsl",
        &format!("#define TINT mix(P)\n{}", glsl("\nO.xy = TINT;")),
        &[
            "a.glsl:1:14: error: `mix`: no function of this name takes these arguments",
            " 1 | #define TINT mix(P)",
            "   |              ^^^",
            "  hint: in the macro used at a.glsl:3:8",
        ],
    );
}

#[test]
fn wgsl_errors_have_the_users_line_and_column() {
    assert_error(
        "a.wgsl",
        &wgsl("\n  return vec4f(itime);"),
        &[
            "a.wgsl:2:16: error: no definition in scope for identifier: `itime`",
            " 2 |   return vec4f(itime); }",
            "   |                ^^^^^",
            "  hint: did you mean `iTime`?",
        ],
    );
}

#[test]
fn other_faults_are_placed_where_they_are() {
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
        ("a.glsl", glsl("\niTime *= 2.;"), "a.glsl:2:7: error: `iTime` is read-only"),
        ("a.glsl", format!("float f();\n{}", glsl("O += f();")), "a.glsl:2:46: error: `f` is declared and called, but"),
        ("a.glsl", format!("float f() {{ return f(); }}\n{}", glsl("O += f();")), "error: `f` calls itself"),
        ("a.wgsl", wgsl("\nreturn 1.0;"), "a.wgsl:2:8: error: "),
        ("a.wgsl", format!("{}@group(0) @binding(0) var<uniform> u: f32;", wgsl("return vec4f(u);")), "a.wgsl:2:"),
    ] {
        let error = Project::from_source(file, &text).and_then(|project| project.check()).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("hs_"), "{error}");
    }
}
