//! The loop guard, which stops infinite loops, and rendering a pass as a compute shader.

use crate::support::{Folder, GPU, GREEN, assert_flat, glsl, wgsl};

const PATHS: [&str; 2] = ["--path fragment", "--path compute"];
const OVER_BUDGET: &str = "this loop did not end within the budget of 500 iterations";

/// Returns the file names and sources of shaders that exceed the loop budget. In each, the loop to report is on line 2.
fn endless_loops() -> Vec<(&'static str, String)> {
    let million = |name: char| format!("for (int {name} = 0; {name} < 1000000; {name}++)");
    vec![
        ("a.glsl", glsl("\nfor (float d = 0.; d < 9.; d + 1.) O += .1;")),
        ("a.glsl", glsl("\nwhile (true)\nO = sin(O + P.x);")),
        ("a.glsl", glsl("do { O = sin(O + P.x);\n} while (O.x < 2.);")),
        (
            "a.glsl",
            glsl(&format!(
                "{} {}\n{} O = sin(O + P.x);",
                million('i'),
                million('j'),
                million('k')
            )),
        ),
        (
            "a.glsl",
            glsl("for (int i = 0; i < 2 + iFrame; i++)\nwhile (P.x > 0.) O = sin(O + P.x);"),
        ),
        (
            "a.glsl",
            glsl("\nwhile (P.x > 0.)\nfor (int i = 0; i < 3 + iFrame; i++) O = sin(O + P.x);"),
        ),
        (
            "a.glsl",
            glsl("\nfor (int i = 0; i < 9; i++) { O = sin(O + P.x); i -= int(P.x > 0.); }"),
        ),
        (
            "a.glsl",
            glsl("\nwhile (P.x > 0.) O = sin(O + P.x);\nif (O.x < 5.) discard;"),
        ),
        (
            "a.glsl",
            "float f(float x) {\nfor (;;) { x = sin(x); if (x > 2.) return x; } }".to_owned() + &glsl("O += f(P.x);"),
        ),
        ("a.wgsl", wgsl("\nloop {}\nreturn vec4f();")),
    ]
}

#[test]
fn a_loop_over_the_budget_is_reported_at_its_line_and_writes_no_image() {
    for (file, text) in endless_loops() {
        for path in PATHS {
            let folder = Folder::new();
            let run = folder
                .write(file, &text)
                .run(&format!("render {file} -o a.png --size 40x40 --loop-budget 500 {path}"));
            assert!(
                run.failed(1, OVER_BUDGET).stderr.starts_with(&format!("{file}:2:")),
                "{text}"
            );
            assert_eq!(folder.list(""), [file]);
        }
    }
}

#[test]
fn endless_loops_end_under_the_default_budget_too() {
    for (file, text) in endless_loops() {
        let run = Folder::new()
            .write(file, &text)
            .run(&format!("render {file} -o a.png --size 40x40"));
        assert!(
            run.failed(1, "this loop did not end")
                .stderr
                .starts_with(&format!("{file}:2:")),
            "{text}"
        );
    }
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_never_drawn_as_if_it_were_right() {
    let folder = Folder::new();
    // The hash keeps a compiler from summing the loop in one step.
    let body = "uint n = 0u, h = uint(P.x);\nfor (int i = 0; i < 100000; i++) { h = h * h + 7u; n += 1u + (h & 0u); }
        O.g = float(n == 100000u || h == 1u); O.r = float(h == 2u);";
    folder.write("a.glsl", glsl(body));
    for path in PATHS {
        let run = folder.run(&format!("render a.glsl -o a.png --size 4x4 {path}"));
        // Only the software driver cuts loops, and not every version of it.
        if GPU.is_software() && run.status != Some(0) {
            run.failed(
                1,
                "a.glsl:2:1: error: this loop did not end: the software driver cut it off",
            );
        } else {
            assert_flat(&folder.image("a.png"), GREEN, path);
        }
    }
}

#[test]
fn short_loops_count_once_for_each_call_of_their_function() {
    let inner = "float f(float x, int n) { for (int i = 0; i < n; i++) x = sin(x); return x; }\n";
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        inner.to_owned() + &glsl("for (int i = 0; i < 30; i++) O.r = f(O.r + P.x, 30); O = vec4(0, O.r < 2., 0, 1);"),
    );
    folder
        .run("render a.glsl -o a.png --size 4x4 --loop-budget 500")
        .failed(1, OVER_BUDGET);
    assert_flat(
        &folder.render("a.glsl --loop-budget 1000"),
        GREEN,
        "a budget that is just enough",
    );
}

#[test]
fn a_long_loop_that_ends_early_spends_only_the_iterations_it_runs() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("int i; for (; i < 1000000; i++) if (i == 400 + iFrame) break; O.g = float(i == 400);"),
    );
    assert_flat(&folder.render("a.glsl --loop-budget 400"), GREEN, "400 rounds");
    folder
        .run("render a.glsl -o a.png --size 4x4 --loop-budget 399")
        .failed(1, "budget of 399");
}

#[test]
fn an_infinite_loop_in_a_buffer_is_reported_in_that_file() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#iChannel0 \"b.wgsl\"\n".to_owned() + &glsl("O = texture(iChannel0, P);"),
    );
    folder.write(
        "b.wgsl",
        wgsl("var x = 0.0;\n\nwhile P.x > 0.0 { x = sin(x + P.y); } return vec4f(x);"),
    );
    folder
        .run("render a.glsl -o a.png --size 4x4 --loop-budget 500")
        .failed(1, "b.wgsl:3:1: error");
}

#[test]
fn both_paths_agree_on_derivatives_mip_levels_and_discard() {
    let folder = Folder::new();
    folder.write("noise.glsl", glsl("O = vec4(fract(P / 8.), 0, 1);"));
    let channel = "#iChannel0 \"noise.glsl\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\nvec4 tap(sampler2D s, vec2 p) { return texture(s, p, 1.); }\n";
    for body in [
        "O = vec4(dFdx(P.x * P.x) / 80., dFdy(P * P).y / 80., fwidth(P.xyx * .2).z, 1);",
        "O = texture(iChannel0, P / iResolution.xy * 4.);",
        "O = tap(iChannel0, P / iResolution.xy);",
        "for (int i = 0; ; i++) { if (P.x > 9.) discard; if (i > iFrame) break; } O += .6;",
    ] {
        folder.write("a.glsl", channel.to_owned() + &glsl(body));
        let [fragment, compute] = PATHS.map(|path| folder.render(&format!("a.glsl --size 33x31 {path}")));
        assert!(
            fragment.pixels().any(|pixel| *pixel != fragment[(0, 0)]),
            "{body} is flat"
        );
        let worst = fragment.iter().zip(compute.iter()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(3), "{body}: {worst:?}");
    }
}

#[test]
fn an_export_names_its_path_and_a_pass_that_cannot_compute_says_why() {
    let folder = Folder::new();
    let run = folder
        .write("a.glsl", glsl(""))
        .run("render a.glsl -o a.png --size 4x4 --path compute")
        .succeeded();
    assert!(run.stderr.contains("compute path"), "{}", run.stderr);
    let channel = "#iChannel0 \"stock:bayer\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n";
    folder.write(
        "a.glsl",
        channel.to_owned() + &glsl("\nO = textureOffset(iChannel0, P, ivec2(1));"),
    );
    let run = folder
        .run("render a.glsl -o a.png --path compute")
        .failed(1, "cannot take the compute path: it looks up");
    assert!(run.stderr.contains("a.glsl:4:"), "{}", run.stderr);
}

const MIPMAPPED: &str = "#iChannel0 \"stock:rgba-noise-small\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n";

/// `check` does not run the shader, so this test cannot hang a GPU.
#[test]
fn the_compute_path_needs_whole_quads_to_reach_each_derivative() {
    let check = |functions: &str, body: &str| {
        let text = format!("{MIPMAPPED}{functions} {}", glsl(body));
        Folder::new().write("a.glsl", text).run("check a.glsl --path compute")
    };
    let tap = "vec4 tap(vec2 p) { if (p.x > 9.) return vec4(0);\nreturn texture(iChannel0, p); }";
    for (functions, body) in [
        (
            "",
            "for (int i = 0; i < 99; i++) {\nO += texture(iChannel0, P); if (O.r > .9) break; }",
        ),
        // A derivative pre-pass cannot handle these, because they depend on the result of another derivative.
        ("", "if (P.x > 9.) return;\nO.r = fwidth(fwidth(P.x));"),
        ("", "O.r = float(P.x > 9. &&\ndFdx(P.x) > 0. && dFdy(P.y) > 0.);"),
        (tap, "O = tap(tap(P).xy);"),
        ("", "if (P.x > 9.)\nO.r = fwidth(P.x); while (O.r < 1.) O.r += P.x;"),
        // The guard may end this loop in one pixel and not in the next.
        ("", "for (int i = 0; i < iFrame; i++)\nO += texture(iChannel0, P);"),
    ] {
        let run = check(functions, body).failed(1, "cannot take the compute path");
        assert!(run.stderr.starts_with("a.glsl:4:"), "{body}: {}", run.stderr);
    }
    for (functions, body) in [
        ("", "for (int i = 0; i < 9; i++) O += texture(iChannel0, P + float(i));"),
        (
            "",
            "while (O.r < P.x) O += textureLod(iChannel0, P, 0.) + 1.; O += texture(iChannel0, O.xy);",
        ),
        ("", "if (P.x > 9.) discard; O.r = fwidth(P.x);"),
        (tap, "O = tap(iMouse.xy);"),
    ] {
        check(functions, body).succeeded();
    }
}

/// Wherever a derivative affects the result, whole quads take the same branch, so that the fragment shader is defined
/// too.
#[test]
fn the_derivative_prepass_matches_fragment_shaders_in_branches_and_loops() {
    let functions = "int calls; vec3 tint = vec3(.2);
        float edge(float x) { calls++; if (x < 0.) return 0.; return fwidth(x * x) / 200.; }";
    for body in [
        "if (P.x > 8.) O = texture(iChannel0, P * P / 999.); else O.rg = vec2(dFdx(P.x * P.y), dFdy(P.x * P.y)) / 32.;",
        "if (P.y > 16.) return; tint *= 2.; O.rgb = tint * vec3(edge(P.x - 8.), edge(P.y), calls);",
        // The first call is skipped by every other pixel, and must not shift the second.
        "if (int(P.x) % 2 == 0) O.a = edge(P.y); O.r = edge(3. * P.x);",
        "for (int i = 0; i < 5; i++) { if (i > int(P.x) / 8) break; if (i == int(P.y) / 8) continue;
            for (int j = 0; j < 2; j++) O[(i + j) % 3] += edge(P[j] * float(i) / 2.); } O.b += edge(P.x);",
        "while (O.a < floor(P.x / 8.)) O.a += 1. + iTime; if (P.y < 8.) discard; if (O.a > 1.) O.r = edge(P.x);",
    ] {
        let folder = Folder::new();
        folder.write("a.glsl", format!("{MIPMAPPED}{functions} {}", glsl(body)));
        let [fragments, computed] = PATHS.map(|path| folder.render(&format!("a.glsl --size 32x32 {path}")));
        let differing = fragments
            .iter()
            .zip(computed.iter())
            .filter(|(a, b)| a.abs_diff(**b) > 12)
            .count();
        assert!(
            differing < 30 && fragments.iter().any(|&value| value > 30),
            "{differing} differ: {body}"
        );
    }
    let body = "kept += 1.0; if P.x > 8.0 { return vec4f(0.0, kept * dpdx(P.x) / 3.0, 0.0, 1.0); } return vec4f(0.0, 1.0, 0.0, 1.0);";
    let source = format!("var<private> kept = 2.0; fn mainImage(P: vec2f) -> vec4f {{ {body} }}");
    assert_flat(
        &Folder::new().write("a.wgsl", source).render("a.wgsl --path compute"),
        GREEN,
        "a variable starts afresh",
    );
}

#[test]
fn long_loops_in_divergent_branches_are_correct_or_an_error() {
    let sum = "for (int i = 0; i < 32000; i++) x += sign(P.x);";
    let body = format!(
        "float x = 0.; if (int(P.x) % 2 == 0) {sum} else if (int(P.y) % 2 == 0) {sum} else {sum} O.g = float(x == 32000.);"
    );
    let folder = Folder::new();
    folder.write("a.glsl", glsl(&body));
    for path in PATHS {
        let run = folder.run(&format!("render a.glsl -o a.png --size 8x8 {path}"));
        if GPU.is_software() && run.status != Some(0) {
            run.failed(1, "the software driver cut it off");
        } else {
            assert_flat(&folder.image("a.png"), GREEN, path);
        }
    }
}

#[test]
fn a_loop_that_is_infinite_only_outside_the_canvas_is_not_an_error() {
    let walk = "for (vec2 at = floor(P); at.x != iResolution.x - 1.; at.x++) O.r = sin(O.r + at.x);";
    let folder = Folder::new();
    for color in ["vec4(0, O.r < 2., 0, 1)", "vec4(0, dFdx(P.x), O.r > 2., 1)"] {
        folder.write("a.glsl", glsl(&format!("{walk} O = {color};")));
        for path in PATHS {
            assert_flat(&folder.render(&format!("a.glsl --size 9x7 {path}")), GREEN, color);
        }
    }
}
