//! A shader that cannot be published is rejected with a location and a reason, and no file is written.

use crate::support::{Folder, glsl, wgsl};

#[test]
fn features_that_webgl2_lacks_are_rejected() {
    let folder = Folder::new();
    let channel = |body: &str| "#iChannel0 \"stock:bayer\"\n".to_owned() + &wgsl(body);
    for (text, message) in [
        (
            "#iStorage u32 counts[4]\n".to_owned() + &wgsl("return vec4f(f32(counts[0]));"),
            "a.wgsl:1:15: error: `counts` is a storage buffer, and WebGL2 has none",
        ),
        (
            channel("return textureGather(0, iChannel0, iChannel0Sampler, P);"),
            "a.wgsl:2:42: error: WebGL2 has no `textureGather`",
        ),
        (
            wgsl("var grid: array<array<f32, 2>, 2>; return vec4f(grid[iFrame][0]);"),
            "WebGL2 has no arrays of arrays",
        ),
        (
            channel(
                "return textureSample(iChannel0, iChannel0Sampler, P) + textureSample(iChannel0, iChannel1Sampler, P);",
            ),
            "WebGL2 cannot read one channel through two samplers",
        ),
        (wgsl("return missing;"), "a.wgsl:1:42: error:"),
    ] {
        folder
            .write("a.wgsl", text)
            .run("bundle a.wgsl -o page.html")
            .failed(1, message);
    }
    assert_eq!(folder.list(""), ["a.wgsl"]);
}

#[test]
fn a_warning_names_parameters_that_must_be_constant() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#define N 2 // [1, 4]\n#define A 1. // [0, 1]\n".to_owned() + &glsl("float list[N]; O.r = A;"),
    );
    let run = folder.run("bundle a.glsl -o page.html").succeeded();
    assert!(
        run.stderr
            .contains("no slider for parameters that must be compile-time constants: N\n"),
        "{}",
        run.stderr
    );
}

#[test]
fn each_output_format_reports_what_it_does_not_support() {
    let folder = Folder::new();
    folder
        .run("bundle gallery:feedback --standalone -o a.hlsl")
        .failed(1, "one pass, and this one also has the buffer `waves`");
    folder
        .run("bundle gallery:feedback.wgsl -o a.wgsl")
        .failed(1, "the pass `waves` needs a file of its own");
    folder.run("bundle gallery:fog -o a.wgsl").failed(1, "add --standalone");
    folder
        .run("bundle gallery:fog -o a.metal")
        .failed(2, "add --standalone");
    folder
        .run("bundle gallery:fog --standalone -o a.html")
        .failed(2, ".hlsl, .metal or .spv");
    folder
        .run("bundle gallery:fog -o a.png")
        .failed(2, ".html, .glsl, .wgsl or .json");
    assert!(folder.list("").is_empty());
}

#[test]
fn no_output_format_overwrites_an_input_file() {
    let folder = Folder::new();
    folder
        .write("part.html", "const float ONE = 1.;\n")
        .write("a.glsl", "#include \"part.html\"\n".to_owned() + &glsl(""));
    folder.run("bundle a.glsl -o part.html").failed(1, "part of the shader");
    folder
        .run("bundle a.glsl --standalone -o a.glsl")
        .failed(1, "part of the shader");
}
