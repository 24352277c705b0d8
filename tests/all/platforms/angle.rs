//! Tests of the form of the loops in GLSL for WebGL2. On Windows, ANGLE zeroes derivatives in a loop that has an exit.

use crate::support::{Folder, floats};

/// The body of a function, and what the function returns. `s` starts at 0 and is the result, and `x` is the pixel's x.
type Case = (&'static str, f32);

const GLSL_HELPERS: &str = "
    struct Ray { float t[2]; };
    float calls = 0.;
    float counted(float value) { calls++; return value; }
    float width(float value) { return fwidth(value); }
    Ray advance(Ray ray) { ray.t[0]++; return ray; }
    void bump(inout float value) { value++; }
";

const WGSL_HELPERS: &str = "
    var<private> calls = 0.;
    fn counted(value: f32) -> f32 { calls += 1.; return value; }
";

const GLSL_WITHOUT_EXITS: &[Case] = &[
    ("for (int i = 0; i < 4; i++) s += fwidth(x);", 4.),
    ("for (int i = 0; i < 0; i++) s++;", 0.),
    (
        "for (int i = 0; i < 3; i++) for (int j = 0; j <= i; j++) s += width(x);",
        6.,
    ),
    ("while (s < 5.) s += 2.;", 6.),
    ("do s += 2.; while (s < 5.);", 6.),
    ("do { s++; } while (false);", 1.),
    (
        "do s += 2.; while (s++ < 5. && counted(s) > 0.); s += 100. * calls;",
        106.,
    ),
    ("float i = 0.; for (; i++ < 9.; s += i); s += 100. * i;", 1045.),
    (
        "float v[2]; int i = 0; while (v[i & 1]++ < 2.) i++; s = v[0] + 10. * v[1];",
        23.,
    ),
    ("while (counted(s) < 3.) s++; s += 100. * calls;", 403.),
    (
        "for (int i = 0; i < 3 && counted(s) < 9.; i++) s++; s += 100. * calls;",
        303.,
    ),
    (
        "for (int i = 0; i < 2 || counted(s) < 4.; i++) s++; s += 100. * calls;",
        304.,
    ),
    (
        "for (int i = 0; i > 1 ? counted(s) < 4. : true; s += i++ > 0 ? counted(2.) : 1.);",
        5.,
    ),
    ("while (s += float(s < 2.) + 1., s < 5.);", 5.),
    ("while (bool more = s < 3.) s += float(more);", 3.),
    ("Ray ray; while ((ray = advance(ray)).t[0] < 4.) s++;", 3.),
    ("while (bump(s), s < 3.);", 3.),
    ("for (int i = 0; i < 4; i++) if (i < 1) s++; else s += 10.;", 31.),
    (
        "for (int i = 0; i < 4; i++) switch (i) { case 0: s++; case 1: s += 10.; break; default: s += 100.; }",
        221.,
    ),
    (
        "for (int i = 0; i < 4; i++) switch (i) { default: if (i > 1) break; s += dFdx(x); }",
        2.,
    ),
    (
        "bool loop_init = true, hs_repeat1 = false; float _e1 = 2., whiled = 0., continued = 1.;
        /* while(true) {\n continue;\n } */ do if (loop_init) s += continued; while (!hs_repeat1 && ++whiled < _e1);",
        2.,
    ),
];

/// GLSL cases that each have one loop with a `break`, `continue` or `return`.
const GLSL_WITH_AN_EXIT: &[Case] = &[
    ("for (int i = 0; i < 9; i++) { if (i == 3) break; s++; }", 3.),
    ("for (int i = 0; i < 9; i++) { s++; break; }", 1.),
    ("for (int i = 0; i < 9; i++) { if (i < 3) continue; s++; }", 6.),
    ("for (int i = 0; i < 9; i++) { s++; if (i < 3) continue; }", 9.),
    ("for (int i = 0; i < 9; i++) if (++s > 4.) return s;", 5.),
    ("for (;; s++) if (s < 3.) {} else break;", 3.),
    (
        "for (float i = 0.; i++ < 4.; s += 10.) { if (i < 3.) continue; s++; }",
        42.,
    ),
    (
        "for (int i = 0; i < 4 && counted(s) < 9.; i++) { if (i < 3) continue; s++; } s += 100. * calls;",
        401.,
    ),
    ("int i = 0; do { if (i == 1) continue; s++; } while (++i < 4);", 3.),
    (
        "for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) { if (j == i) continue; s++; }",
        6.,
    ),
    (
        "for (int i = 0; i < 3; i++) { if (i == 1) continue; for (int j = 0; j < 3; j++) s++; }",
        6.,
    ),
    (
        "for (int i = 0; i < 4; i++) { switch (i) { case 1: continue; case 2: s += 10.; } s++; }",
        13.,
    ),
    (
        "for (int i = 0; i < 4; i++) { switch (i) { default: if (i == 1) continue; } s++; }",
        3.,
    ),
];

const WGSL_WITHOUT_EXITS: &[Case] = &[
    ("for (var i = 0; i < 4; i++) { s += fwidth(x); }", 4.),
    (
        "for (var i = 0; i < 3; i++) { for (var j = 0; j <= i; j++) { s += 1.; } }",
        6.,
    ),
    ("while s < 5. { s += 2.; }", 6.),
    ("while counted(s) < 3. { s += 1.; } s += 100. * calls;", 403.),
    (
        "for (var i = 0; i < 3 && counted(s) < 9.; i++) { s += 1.; } s += 100. * calls;",
        303.,
    ),
    ("loop { s += 2.; continuing { break if s > 5.; } }", 6.),
    (
        "loop { let next = s + 1.; s = next; continuing { s += next; break if next > 2.; } }",
        6.,
    ),
    (
        "loop { let old = counted(s); s += 1.; continuing { break if old > 2.; } }",
        4.,
    ),
    (
        "loop { continuing { for (var i = 0; i < 2; i++) { s += 1.; } break if s > 3.; } }",
        4.,
    ),
    (
        "for (var i = 0; i < 3; i++) { switch i { case 1, default: { s += dpdx(x); } } }",
        3.,
    ),
    (
        "switch i32(x) { default: { s = dpdx(x); if s > 0. { break; } s = 9.; } }",
        1.,
    ),
];

/// WGSL cases that each have one loop with a `break` or `continue`.
const WGSL_WITH_AN_EXIT: &[Case] = &[
    ("loop { if s > 2. { break; } s += 1.; }", 3.),
    (
        "loop { let next = s + 1.; if next < 4. {} else { break; } { s = next; } }",
        3.,
    ),
    ("for (var i = 0; i < 9; i++) { if i < 3 { continue; } s += 1.; }", 6.),
    (
        "loop { let old = s; s += 1.; if old < 2. { continue; } s += 10.; continuing { break if old > 1.; } }",
        13.,
    ),
    (
        "loop { if s < 1. { continue; } s += 10.; continuing { for (var i = 0; i < 2; i++) { s += 1.; } break if s > 9.; } }",
        14.,
    ),
];

/// Returns a GLSL shader whose red, in column N, is the result of case N. `--standalone` has to translate it, because
/// WebGL has no `?:` on structs.
fn glsl_shader(cases: &[Case]) -> String {
    let mut functions = GLSL_HELPERS.to_owned();
    let mut calls = String::new();
    for (index, (body, _)) in cases.iter().enumerate() {
        functions += &format!("float case{index}(float x) {{ float s = 0.; calls = 0.; {body} return s; }}\n");
        calls += &format!("O.r += case{index}(P.x) * float(int(P.x) == {index});\n");
    }
    format!("{functions}void mainImage(out vec4 O, vec2 P) {{ Ray a, b; a = P.x < 0. ? a : b; {calls} }}")
}

/// Returns a WGSL shader whose red, in column N, is the result of case N.
fn wgsl_shader(cases: &[Case]) -> String {
    let mut functions = WGSL_HELPERS.to_owned();
    let mut calls = String::new();
    for (index, (body, _)) in cases.iter().enumerate() {
        functions += &format!("fn case{index}(x: f32) -> f32 {{ var s = 0.; calls = 0.; {body} return s; }}\n");
        calls += &format!("red += case{index}(P.x) * f32(i32(P.x) == {index});\n");
    }
    format!("{functions}fn mainImage(P: vec2f) -> vec4f {{ var red = 0.; {calls} return vec4f(red, 0, 0, 1); }}")
}

/// Returns the GLSL that `--standalone` translates a shader to.
fn translated(name: &str, source: &str) -> String {
    let folder = Folder::new();
    folder
        .write(name, source)
        .run(&format!("bundle {name} --standalone -o whole.glsl"))
        .succeeded();
    let code = folder.read("whole.glsl");
    assert!(code.contains("hs_main"), "the text was not translated: {code}");
    code
}

/// Bundles a single-pass shader as a web page, and returns the GLSL that the page contains.
fn page_code(source: &str) -> String {
    let folder = Folder::new();
    folder
        .write("a.glsl", source)
        .run("bundle a.glsl -o a.html")
        .succeeded();
    let page = folder.read("a.html");
    let start = page.find("\"#version 300 es").unwrap();
    let mut values = serde_json::Deserializer::from_str(&page[start..]).into_iter();
    values.next().unwrap().unwrap()
}

/// Returns the indices of the lines that open the blocks around line `index`, innermost first, judging by indentation.
fn enclosing_lines(lines: &[&str], index: usize) -> Vec<usize> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut depth = indentation(lines[index]);
    let mut found = Vec::new();
    for outer in (0..index).rev() {
        if indentation(lines[outer]) < depth {
            depth = indentation(lines[outer]);
            found.push(outer);
        }
    }
    found
}

fn opens_loop(line: &str) -> bool {
    ["while(", "for(", "do {"]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

/// Counts the loops that ANGLE's ASTMetadataHLSL would mark as discontinuous: those with a `break`, `continue`,
/// `return` or `discard`.
fn discontinuous_loops(code: &str) -> usize {
    let lines: Vec<_> = code.lines().collect();
    let mut marked = std::collections::HashSet::new();
    for (index, line) in lines.iter().enumerate() {
        let mut enclosing = enclosing_lines(&lines, index).into_iter();
        let is_loop = |outer: &usize| opens_loop(lines[*outer]);
        match line.trim_start().split([' ', ';']).next() {
            Some("break") => {
                let target = enclosing.find(|outer| is_loop(outer) || lines[*outer].contains("switch("));
                marked.extend(target.filter(is_loop));
            }
            Some("continue") => marked.extend(enclosing.find(is_loop)),
            Some("return" | "discard") => marked.extend(enclosing.filter(is_loop)),
            _ => {}
        }
    }
    marked.len()
}

/// Checks that the translation of each case has `expected_exits` discontinuous loops, and computes the case's result.
fn check(name: &str, source: &str, cases: &[Case], expected_exits: usize) {
    let code = translated(name, source);
    let pixels = floats("whole.glsl", &code, [cases.len() as u32, 2], 0.0);
    for (index, (body, expected)) in cases.iter().enumerate() {
        let start = code.find(&format!("float case{index}_(")).unwrap();
        let (function, _) = code[start..].split_once("\n}").unwrap();
        assert_eq!(discontinuous_loops(function), expected_exits, "{body}\n{function}");
        assert_eq!(pixels[index][0], *expected, "{body}\n{function}");
    }
}

#[test]
fn a_glsl_loop_without_an_exit_gets_none() {
    check("a.glsl", &glsl_shader(GLSL_WITHOUT_EXITS), GLSL_WITHOUT_EXITS, 0);
}

#[test]
fn a_wgsl_loop_without_an_exit_gets_none() {
    check("a.wgsl", &wgsl_shader(WGSL_WITHOUT_EXITS), WGSL_WITHOUT_EXITS, 0);
}

#[test]
fn a_loop_keeps_its_own_exits() {
    check("a.glsl", &glsl_shader(GLSL_WITH_AN_EXIT), GLSL_WITH_AN_EXIT, 1);
    check("a.wgsl", &wgsl_shader(WGSL_WITH_AN_EXIT), WGSL_WITH_AN_EXIT, 1);
}

#[test]
fn a_page_has_plain_loops_and_adds_no_if_around_an_inner_one() {
    let code = page_code(&glsl_shader(&[(
        "for (int i = 0; i < 2; i++) { for (int j = 0; j < 3; j++) s += fwidth(x); if (s > 9.) break; }",
        6.,
    )]));
    assert_eq!(discontinuous_loops(&code), 1, "{code}");
    let lines: Vec<_> = code.lines().collect();
    let derivative = lines.iter().position(|line| line.contains("fwidth(")).unwrap();
    let enclosing: Vec<_> = enclosing_lines(&lines, derivative)
        .into_iter()
        .map(|outer| lines[outer].trim())
        .collect();
    assert_eq!(
        enclosing,
        ["while((j < 3)) {", "while((i < 2)) {", "float case0_(inout float x) {"]
    );
}

/// WebGL2 rejects a comma expression with a void operand or an array, which our own compiler accepts.
#[test]
fn only_numbers_are_operands_of_a_comma_in_a_condition() {
    let code = page_code(&glsl_shader(GLSL_WITHOUT_EXITS));
    let conditions: Vec<_> = code.lines().filter(|line| opens_loop(line)).collect();
    let has = |text| conditions.iter().any(|line| line.contains(text));
    assert!(
        has("counted(") && !has("advance(") && !has("bump(") && !has("?"),
        "{conditions:#?}"
    );
}
