//! Parameters: the ways to declare them and `--set`.

use halfshade::Project;

use crate::support::{Folder, GREEN, assert_flat, glsl, wgsl};

/// Returns a file name and a shader for each way to declare a parameter. Every shader declares `X` with the default
/// 0.2, and outputs it in the green channel.
pub fn declarations() -> Vec<(&'static str, String)> {
    let in_glsl = |head: &str| ("a.glsl", format!("{head}\n{}", glsl("O = vec4(0, X, 0, 1);")));
    let in_wgsl = |head: &str| ("a.wgsl", format!("{head}\n{}", wgsl("return vec4f(0, X, 0, 1);")));
    vec![
        in_glsl("#define X 0.2 // [0, 2]"),
        in_glsl("#define X (.2)//[0,2,0.1] how much"),
        in_glsl("const highp float X = 2e-1; // [0.001, 10]"),
        in_glsl("uniform float X = 0.2;"),
        in_glsl("#iUniform float X = 0.2 in { 0.0, 2.0 } step 0.1"),
        in_glsl("#iUniform float X = 0.2\nuniform float X;"),
        (
            "a.glsl",
            glsl("\nconst float X = .2; // [0, 1]\nconst float Y = X; O = vec4(0, Y, 0, 1);"),
        ),
        in_wgsl("#define X 0.2 // [0, 2]"),
        in_wgsl("const X = 0.2; // [0, 2]"),
        in_wgsl("const X: f32 = 0.2f; // [0, 2]"),
        in_wgsl("override X = 0.2;"),
        in_wgsl("@id(3) override ZERO: f32; override X: f32 = 0.2; override TWICE = 2 * X;"),
        in_wgsl("#iUniform float X = 0.2 in { 0.0, 2.0 }"),
        (
            "a.wgsl",
            wgsl("\nconst X = .2; // [0, 1]\nconst Y = X; return vec4f(0, Y, 0, 1);"),
        ),
    ]
}

#[test]
fn every_kind_of_declaration_has_its_default_and_can_be_set() {
    for (file, text) in declarations() {
        let folder = Folder::new();
        folder.write(file, &text);
        assert_flat(&folder.render(file), [0, 51, 0], &text);
        assert_flat(&folder.render(&format!("{file} --set X=0.4 --set X=1")), GREEN, &text);
    }
}

#[test]
fn vectors_colors_integers_and_bools_can_be_set() {
    let head = "#iUniform color3 sun = color3(1.0)\n#iUniform vec2 at = vec2(0.5) in { vec2(0, -1), vec2(1, 1) }
        #define TINT vec3(1, 0, 0) // [color]\n#define N 1 // [0, 8]\nconst bool ON = false; // [false, true]
        uniform ivec2 cell; uniform uint seed, other;\n";
    let body = "O = vec4(sun * TINT, 1) * float(ON && N == -3 && cell == ivec2(4, 5) && seed == 7u && at == vec2(2));";
    let folder = Folder::new();
    folder.write("a.glsl", head.to_owned() + &glsl(body));
    let values = "sun=1,0.4,0 TINT=0,1,1 N=-3 ON=true cell=4,5 seed=7 at=2".replace(' ', " --set ");
    assert_flat(&folder.render(&format!("a.glsl --set {values}")), [0, 102, 0], "all");
}

#[test]
fn a_value_reaches_conditions_array_sizes_and_every_pass() {
    let folder = Folder::new();
    folder.write("common.glsl", "#define N 1 // [1, 4]\n");
    folder.write(
        "b.glsl",
        "#include \"common.glsl\"\n".to_owned() + &glsl("float a[N]; O = vec4(a.length() == 3);"),
    );
    let body = "\n#if N == 3\nO.g = texelFetch(iChannel0, ivec2(P), 0).g;\n#endif\n";
    folder.write(
        "a.glsl",
        "#iChannel0 \"b.glsl\"\n#include \"common.glsl\"\n".to_owned() + &glsl(body),
    );
    assert_flat(&folder.render("a.glsl --set N=3"), GREEN, "N=3");
}

#[test]
fn parameters_with_one_name_and_different_defaults_get_a_suffix() {
    let folder = Folder::new();
    let text = "float f() {\nconst float K = .2; // [0, 1]\nreturn K; }\n".to_owned();
    folder.write(
        "a.glsl",
        text + &glsl("\nconst float K = .4; // [0, 1]\nO = vec4(f(), K, 0, 1);"),
    );
    assert_flat(&folder.render("a.glsl --set K.2=1"), [51, 255, 0], "K.2");
}

#[test]
fn an_invalid_setting_lists_the_parameters() {
    let folder = Folder::new();
    let head = "#define FOG 0.3 // [0, 2]\n#define N 2 // [1, 9]\n#if 0\n#define DEAD 1. // [0, 2]\n#endif\n";
    folder
        .write("a.glsl", head.to_owned() + &glsl("O += FOG;"))
        .write("none.glsl", glsl(""));
    for (setting, cause) in [
        ("FGO=1", "unknown parameter `FGO`"),
        ("DEAD=1", "unknown parameter `DEAD`"),
        ("FOG=thick", "FOG takes a number, not `thick`"),
        ("FOG=1,2", "FOG takes a number"),
        ("FOG=nan", "FOG takes a number"),
        ("FOG=1);discard;(", "FOG takes a number"),
        ("N=1.5", "N takes a whole number"),
    ] {
        for command in [
            "check a.glsl",
            "render a.glsl -o a.png",
            "bench a.glsl",
            "bundle a.glsl -o b.glsl",
            "a.glsl",
        ] {
            folder
                .run(&format!("{command} --set {setting}"))
                .failed(1, cause)
                .failed(1, "defaults are: FOG=0.3 N=2\n");
        }
    }
    folder
        .run("check none.glsl --set A=1")
        .failed(1, "this shader has no parameters");
    folder
        .run("check a.glsl --set FOG")
        .failed(2, "give a name and a value");
}

#[test]
fn a_malformed_range_is_a_warning_and_other_comments_are_ignored() {
    let warnings = |line: &str| {
        let project = Project::from_source("a.glsl", &format!("\n{line}\n{}", glsl("O += float(X);"))).unwrap();
        project.check().unwrap();
        project
            .warnings()
            .iter()
            .map(|warning| warning.location.as_ref().unwrap().line)
            .collect::<Vec<_>>()
    };
    for range in [
        "[2, 0]",
        "[0 2]",
        "[0, 2",
        "[0, x]",
        "[0, 2, -1]",
        "[color]",
        "[colr]",
        "[0, inf]",
        "[1,2,3,4]",
    ] {
        assert_eq!(warnings(&format!("#define X 0.3 // {range}")), [2], "{range}");
    }
    assert_eq!(warnings("#iUniform float X = 0.3 in { 2.0 }"), [2]);
    for line in [
        "#define X 0.3 // [1] is the source",
        "#define X 0.3 // [metres]",
        "#define X 0.3 // in [0, 2]",
        "#define X (1. + 2.) // [0, 5]",
        "#define X 010 // [0, 20]",
        "const float Y = 1., X = 2.; // [0, 5]",
        "const int X = int[](1, 2)[0]; // [0, 1]",
    ] {
        assert!(warnings(line).is_empty(), "{line}");
    }
}

#[test]
fn an_invalid_iuniform_is_reported_at_its_line() {
    for (line, cause) in [
        ("#iUniform", "write #iUniform float NAME"),
        ("#iUniform mat3 m", "an #iUniform is a float"),
        ("#iUniform int n = 0.5", "the default of `n` must be a whole number"),
    ] {
        let error = Project::from_source("a.glsl", &format!("\n{line}\n{}", glsl("")))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("a.glsl:2:") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_png_carries_its_parameters_and_bundle_and_import_write_them() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#iUniform float X in { 0, 2 }\n#define Y 0. // [0, 1]\n".to_owned() + &glsl("O.g = X * Y;"),
    );
    folder
        .run("render a.glsl --size 8x8 --set X=1 --set Y=1 -o shot.png")
        .succeeded();
    assert_flat(&folder.render("a.glsl --like shot.png"), GREEN, "like");
    assert_flat(
        &folder.render("a.glsl --like shot.png --set Y=0.2"),
        [0, 51, 0],
        "like, overridden",
    );

    folder
        .run("bundle a.glsl --set X=0.5 --set Y=2 -o site.glsl")
        .succeeded();
    assert!(
        folder
            .read("site.glsl")
            .starts_with("const float X = 0.5; // [0, 2]\n#define Y 2.0 // [0, 1]\n")
    );
    folder.write(
        "b.glsl",
        "uniform float A = .5; uniform int B; uniform bool C;\n".to_owned() + &glsl(""),
    );
    folder.run("bundle b.glsl --set B=2 -o site.glsl").succeeded();
    assert!(
        folder
            .read("site.glsl")
            .starts_with("const float A = 0.5; const int B = 2; uniform bool C;\n")
    );
    folder.run("bundle a.glsl --set X=1 -o site.json").succeeded();
    assert_flat(&folder.render("site.json --set Y=1"), GREEN, "JSON");
    folder.run("import site.json --set Y=1 -o imported").succeeded();
    assert_flat(&folder.render("imported/image.glsl"), GREEN, "imported");
}

#[test]
fn any_number_can_be_set_by_its_name_or_its_location() {
    let folder = Folder::new();
    let head =
        "#define STEPS 1\nconst vec3 TINT = vec3(0);\n#if STEPS > 1\n#define RED 1.\n#else\n#define RED 0.\n#endif\n";
    folder.write(
        "a.glsl",
        head.to_owned() + &glsl("\nfloat gain = 0.; // [0..0.5]\nO = vec4(RED, gain, 0.-0., 1); O.rgb += TINT;"),
    );
    folder.write(
        "a.wgsl",
        wgsl("\nlet gain = 0.; // [0 - 1]\nreturn vec4f(0, gain, 0, 1);"),
    );
    for (arguments, color) in [
        ("a.glsl --set STEPS=2", [255, 0, 0]),
        ("a.glsl --set TINT=#ff8800", [255, 136, 0]),
        ("a.glsl --set gain=0.2 --set a.glsl:10:24=-0.4", [0, 51, 102]),
        ("a.wgsl --set gain=1 --set a.wgsl:3:14=0.2", [51, 255, 0]),
    ] {
        assert_flat(&folder.render(arguments), color, arguments);
    }
    folder
        .run("bundle a.glsl --set a.glsl:10:24=-0.4 -o b.glsl")
        .succeeded();
    assert_flat(&folder.render("b.glsl"), [0, 0, 102], "a minus after a minus");
    folder
        .run("check a.glsl --set a.glsl:10:1=1")
        .failed(1, "unknown parameter");
    folder
        .run("check a.glsl --set gain=#fff")
        .failed(1, "gain takes a number");
}
