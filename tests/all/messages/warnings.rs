//! Tests that `check` warns about undefined behaviour that it can prove, and about nothing else.

use serde_json::Value;

use crate::support::{Folder, glsl, wgsl};

/// Runs `check` on all the shader `texts` at once. Returns the warnings of each shader, as "kind: marked source text".
fn collect_warnings(extension: &str, texts: &[String]) -> Vec<Vec<String>> {
    let folder = Folder::new();
    let mut command = "check --json".to_owned();
    for (index, text) in texts.iter().enumerate() {
        folder.write(&format!("{index}.{extension}"), text);
        command += &format!(" {index}.{extension}");
    }
    let run = folder.run(&command);
    assert_eq!(run.status, Some(0), "{}", run.stdout);
    let mut all = Vec::new();
    for (line, text) in run.stdout.lines().zip(texts) {
        let describe = |warning: &Value| {
            let number = |key: &str| warning[key].as_u64().unwrap() as usize;
            let from_column = &text.lines().nth(number("line") - 1).unwrap()[number("column") - 1..];
            assert_eq!(warning["severity"], "warning");
            format!(
                "{}: {}",
                warning["kind"].as_str().unwrap(),
                &from_column[..number("length")]
            )
        };
        let report: Value = serde_json::from_str(line).unwrap();
        all.push(report["diagnostics"].as_array().unwrap().iter().map(describe).collect());
    }
    assert_eq!(all.len(), texts.len());
    all
}

/// Asserts the warnings of each case, which is a shader and its only warning, or "" if it must have none.
#[track_caller]
fn assert_warnings(extension: &str, cases: &[(String, &str)]) {
    let texts: Vec<_> = cases.iter().map(|(text, _)| text.clone()).collect();
    for ((text, expected), found) in cases.iter().zip(collect_warnings(extension, &texts)) {
        assert_eq!(found.join("; "), *expected, "{text}");
    }
}

#[test]
fn warnings_are_printed_and_do_not_change_the_exit_status() {
    let folder = Folder::new();
    let body = "float u; O = vec4(u + f(P.x) + smoothstep(1.0, 0.0, P.y) + pow(-1.0, 2.0) + float(1 / 2));";
    let text = "float f(float x) { if (x > 0.5) return 1.0; }\n".to_owned() + &glsl(body);
    let run = folder.write("a.glsl", text).run("check a.glsl").succeeded();
    let warnings: Vec<_> = run.stderr.lines().filter(|line| line.contains("warning:")).collect();
    assert_eq!(
        warnings,
        [
            "a.glsl:1:7: warning: `f` can reach its end without a `return`, and its result is then undefined",
            "a.glsl:2:59: warning: `u` is read before it is set, so its value is undefined",
            "a.glsl:2:83: warning: `smoothstep` is undefined when its first edge, 1, is above its second, 0",
            "a.glsl:2:104: warning: `pow` is undefined for a negative base, and this is -1",
        ]
    );
    assert_eq!(run.stdout, "a.glsl: ok\n");
}

#[test]
fn constants_outside_a_functions_domain_are_found() {
    let shader = |value: &str| {
        let constants = "const float EDGE = .25; const int N = 1;\n#define S(a, b) smoothstep(a, b, P.x)\n";
        constants.to_owned() + &glsl(&format!("O = vec4({value});"))
    };
    let cases = [
        (
            "smoothstep(EDGE, -EDGE * 2., P.x)",
            "undefined-argument: EDGE, -EDGE * 2.",
        ),
        (
            "smoothstep(vec2(0, 1), vec2(1), P), 0, 0",
            "undefined-argument: vec2(0, 1), vec2(1)",
        ),
        ("S(.5, 0.) + S(0., .5)", "undefined-argument: .5, 0."),
        ("pow(-EDGE, P.x)", "undefined-argument: -EDGE"),
        ("pow(0., 0.)", "undefined-argument: 0., 0."),
        ("clamp(P.x, 1., 0.)", "undefined-argument: 1., 0."),
        ("sqrt(EDGE - 1.)", "undefined-argument: EDGE - 1."),
        ("log(float(1 / 2))", "undefined-argument: float(1 / 2)"),
        ("acos(1.5)", "undefined-argument: 1.5"),
        ("atan(0., 0.)", "undefined-argument: 0., 0."),
        ("normalize(vec4(0))", "undefined-argument: vec4(0)"),
        ("iFrame % (N - 1)", "undefined-argument: (N - 1)"),
        ("iFrame << 32", "undefined-argument: 32"),
        (
            "smoothstep(0., 1., P.x) + smoothstep(P.y, 0., P.x) + pow(P.x, -1.) + clamp(P.x, 1., 1.)",
            "",
        ),
        ("sqrt(0.) + acos(-1.) + 1. / 0. + float(iFrame << 037)", ""),
        ("N > 1 ? iFrame / (N - 1) : 0", ""),
    ];
    assert_warnings("glsl", &cases.map(|(value, warning)| (shader(value), warning)));

    let user_overload = "float pow(float x, int n) { return x; }\n".to_owned() + &glsl("O = vec4(pow(-1., 2));");
    let guarded = glsl("const int N = 0; O = vec4(0); if (P.x > 1. && N == 0) return; O.x = float(iFrame / N);");
    assert_warnings("glsl", &[(user_overload, ""), (guarded, "")]);
}

#[test]
fn wgsl_gets_warnings_only_for_what_wgsl_leaves_undefined() {
    let cases = [
        ("return vec4f(pow(-2.0, P.x));", "undefined-argument: -2.0"),
        ("return vec4f(smoothstep(1, 1, P.x));", "undefined-argument: 1, 1"),
        ("var unset: f32; return vec4f(unset + smoothstep(1.0, 0.0, P.x));", ""),
    ];
    assert_warnings("wgsl", &cases.map(|(body, warning)| (wgsl(body), warning)));
}

#[test]
fn a_missing_return_is_found_unless_the_conditions_may_cover_every_case() {
    let shader = |body: &str| format!("float f(float x) {{ {body} }}\n{}", glsl("O = vec4(f(P.x));"));
    let cases = [
        ("if (x > 0.) { x++; return x; } x--;", "missing-return: f"),
        ("if (x > 0.) x++; else return x;", "missing-return: f"),
        (
            "if (x > 0.) { if (x > 1.) return 1.; else return x; }",
            "missing-return: f",
        ),
        (
            "if (x > 0.) return 1.; else if (x < 0.) discard; else { return 0.; }",
            "",
        ),
        ("if (x > 0.) return 1.; if (x <= 0.) return 0.;", ""),
        ("for (;;) { if (x++ > 9.) return x; }", ""),
        ("switch (int(x) & 1) { case 0: return 1.; case 1: return 0.; }", ""),
        ("const int MODE = 1; if (MODE == 1) return x;", ""),
    ];
    assert_warnings("glsl", &cases.map(|(body, warning)| (shader(body), warning)));
    let ignored = "float f(inout vec4 c) { if (c.x > 0.) return 1.; c++; }\n".to_owned() + &glsl("O = P.xyxy; f(O);");
    assert_warnings("glsl", &[(ignored, "")]);
}

#[test]
fn an_unset_variable_is_found_unless_something_may_have_set_it() {
    let shader =
        |body: &str| "float never, later; void set(out float x) { x = 1.; later = x; }\n".to_owned() + &glsl(body);
    let cases = [
        ("O += 1.;", "unset-variable: O"),
        ("O = vec4(never);", "unset-variable: never"),
        ("float a; O = vec4(a); a = 1.;", "unset-variable: a"),
        (
            "vec2 a; for (int i = 0; i < 4; i++) a = max(a, P); O = a.xyxy;",
            "unset-variable: a",
        ),
        ("O = vec4(0); for (float i; i < 4.; i++) O++;", "unset-variable: i"),
        ("float a; set(a); O = vec4(a + later);", ""),
        ("float a; if (P.x > 0.) a = 1.; O = vec4(a);", ""),
        ("vec2 a; a.x = modf(P.x, a.y); O = a.xyxy;", ""),
        (
            "float a; for (int i = 0; i < 4; i++) { if (i > 0) O = vec4(a); a = P.x; }",
            "",
        ),
        (
            "float a; for (int i = 0; i < 4; i++) a = i == 0 ? P.x : min(a, P.y); O = vec4(a);",
            "",
        ),
        ("float a; for (float t = 0.; t < 4.; t += a) a = 1.; O = vec4(0);", ""),
        ("O += P.x - O;", ""),
        ("vec4 a = O, b; b = O; a = b = P.xyxy; O = a + b;", ""),
        ("O *= 0.; vec2 a; a -= a; O += a.x;", ""),
    ];
    assert_warnings("glsl", &cases.map(|(body, warning)| (shader(body), warning)));
}

#[test]
fn a_warning_in_an_include_is_reported_once() {
    let folder = Folder::new();
    let include = "#include \"common.glsl\"\n";
    folder
        .write("common.glsl", "float f(float x) { return smoothstep(1., 0., x); }")
        .write("buffer.glsl", include.to_owned() + &glsl("O = vec4(f(P.x));"))
        .write(
            "a.glsl",
            format!("#iChannel0 \"buffer.glsl\"\n{include}{}", glsl("O = vec4(0);")),
        );
    let stderr = folder.run("check a.glsl").succeeded().stderr;
    assert_eq!(stderr.matches("warning:").count(), 1, "{stderr}");
}
