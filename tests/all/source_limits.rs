//! Tests the limits on source files, includes, macros, passes, channels and parameters. Each test checks the largest
//! input that is accepted and the smallest that is rejected.

use halfshade::{LoadOptions, Project, Setting};
use serde_json::json;

use crate::support::{Folder, GREEN, assert_flat, glsl};

const MIB: usize = 1 << 20;

/// Asserts that the shader which `text` generates for the count `limit` loads, and that the one for `limit + 1` fails
/// with an error that contains each of `words`.
#[track_caller]
fn assert_limit(file: &str, limit: usize, words: &[&str], text: impl Fn(&Folder, usize) -> String) {
    let load = |count| {
        let folder = Folder::new();
        folder.write(file, text(&folder, count));
        Project::load(folder.path(file), &LoadOptions::default()).map_err(|error| error.to_string())
    };
    if let Err(error) = load(limit) {
        panic!("{limit} is rejected: {error:.400}");
    }
    let Err(error) = load(limit + 1) else {
        panic!("{} is accepted", limit + 1)
    };
    assert!(
        words.iter().all(|word| error.contains(word)),
        "expected {words:?} in: {error:.400}"
    );
}

/// Returns a valid shader that a comment pads to exactly this many `bytes`.
fn shader_of_size(bytes: usize) -> String {
    let code = glsl("") + "//";
    let padding = "x".repeat(bytes - code.len());
    code + &padding
}

/// Returns a Shadertoy JSON document with these `passes`.
fn shadertoy_json(passes: Vec<serde_json::Value>) -> String {
    json!({ "ver": "0.1", "renderpass": passes }).to_string()
}

#[test]
fn a_file_an_include_and_a_tab_may_have_4_mib() {
    assert_limit("a.glsl", 4 * MIB, &["a.glsl", "limit of 4 MiB"], |_, bytes| {
        shader_of_size(bytes)
    });
    assert_limit(
        "a.glsl",
        4 * MIB,
        &["a.glsl:1:10", "b.glsl", "limit of 4 MiB"],
        |folder, bytes| {
            folder.write("b.glsl", shader_of_size(bytes));
            "#include \"b.glsl\"".into()
        },
    );
    assert_limit("a.json", 4 * MIB, &["a.json (Image)", "limit of 4 MiB"], |_, bytes| {
        shadertoy_json(vec![json!({ "type": "image", "code": shader_of_size(bytes) })])
    });
}

#[test]
fn json_and_zip_files_past_512_mib_are_rejected_unread() {
    for name in ["a.json", "a.zip"] {
        let folder = Folder::new();
        std::fs::File::create(folder.path(name))
            .unwrap()
            .set_len(512 * MIB as u64 + 1)
            .unwrap();
        folder
            .run(&format!("check {name}"))
            .failed(1, name)
            .failed(1, "limit of 512 MiB");
    }
}

#[test]
fn includes_nest_64_deep() {
    assert_limit("0.glsl", 64, &["64.glsl:1:10", "limit of 64"], |folder, depth| {
        for n in 1..depth {
            folder.write(&format!("{n}.glsl"), format!("#include \"{}.glsl\"", n + 1));
        }
        folder.write(&format!("{depth}.glsl"), glsl(""));
        "#include \"1.glsl\"".into()
    });
}

#[test]
fn the_tokens_of_all_includes_count_together() {
    let folder = Folder::new();
    let inactive = format!("#if 0\n{}\n#endif\n", ";".repeat(700_000));
    folder
        .write("1.glsl", &inactive)
        .write("2.glsl", &inactive)
        .write("3.glsl", &inactive);
    let two = "#include \"1.glsl\"\n#include \"2.glsl\"\n".to_owned() + &glsl("");
    folder
        .write("two.glsl", &two)
        .write("three.glsl", two + "#include \"3.glsl\"");
    folder.run("check two.glsl").succeeded();
    folder
        .run("check three.glsl")
        .failed(1, "3.glsl:1:")
        .failed(1, "limit of 2000000 tokens");
}

#[test]
fn a_pass_may_have_400_000_tokens() {
    // `void mainImage(out vec4 O, in vec2 P) { }` has 13 tokens.
    assert_limit(
        "a.glsl",
        400_000,
        &["a.glsl:1:", "limit of 400000 tokens"],
        |_, tokens| glsl(&";".repeat(tokens - 13)),
    );
}

#[test]
fn brackets_and_macro_arguments_nest_200_deep() {
    let nested = |open: &str, depth: usize| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    assert_limit(
        "a.glsl",
        200,
        &["a.glsl:1:", "brackets nest past the limit of 200"],
        |_, depth| format!("int one = {};{}", nested("(", depth), glsl("")),
    );
    assert_limit(
        "a.glsl",
        200,
        &["a.glsl:2:", "macro arguments nest past the limit of 200"],
        |_, depth| format!("#define F(x) x\nint one = {};{}", nested("F(", depth), glsl("")),
    );
}

#[test]
fn an_expression_has_10_000_operators_and_a_chain_1000_branches() {
    assert_limit(
        "a.glsl",
        10_000,
        &["a.glsl:1:", "limit of 10000 operators"],
        |_, count| glsl(&format!("; O{};", " + O".repeat(count))),
    );
    assert_limit(
        "a.glsl",
        1000,
        &["a.glsl:1:", "limit of 1000 branches"],
        |_, branches| glsl(&format!("if (true) {{}} {}", "else if (true) {}".repeat(branches))),
    );
}

#[test]
fn a_shader_has_32_passes_in_any_form() {
    assert_limit("a.glsl", 32, &["a.glsl:32:", "limit of 32"], |folder, passes| {
        let mut directives = String::new();
        for n in 1..passes {
            folder.write(&format!("{n}.glsl"), glsl(""));
            directives += &format!("#iPass \"{n}.glsl\"\n");
        }
        directives + &glsl("")
    });
    assert_limit("a.frag", 32, &["a.frag", "limit of 32"], |_, passes| {
        (1..passes)
            .map(|n| format!("#ifdef BUFFER_{n}\n#endif\n"))
            .collect::<String>()
            + "void main() {}"
    });
    assert_limit("a.json", 32, &["a.json", "limit of 32"], |_, passes| {
        let buffer = json!({ "type": "buffer", "code": glsl(""), "outputs": [{ "id": 257, "channel": 0 }] });
        shadertoy_json(
            [
                vec![buffer; passes - 1],
                vec![json!({ "type": "image", "code": glsl("") })],
            ]
            .concat(),
        )
    });
}

#[test]
fn a_pass_has_10_channels_in_any_form() {
    let directives = |count: usize| {
        (0..count)
            .map(|n| format!("#iChannel{n} \"keyboard\"\n"))
            .collect::<String>()
    };
    assert_limit("a.glsl", 10, &["a.glsl:11:", "iChannel0 to iChannel9"], |_, count| {
        directives(count) + &glsl("")
    });
    assert_limit("a.glsl", 10, &["a.glsl:11:", "limit of 10"], |_, count| {
        directives(count - 1) + "#iKeyboard\n" + &glsl("")
    });
    for (stem, comment) in [("u_doubleBuffer", ""), ("u_tex", "// a.png"), ("own", "// a.png")] {
        assert_limit("a.frag", 10, &["a.frag:11:", "limit of 10"], |folder, count| {
            image::RgbImage::new(1, 1).save(folder.path("a.png")).unwrap();
            let declarations: String = (0..count)
                .map(|n| format!("uniform sampler2D {stem}{n}; {comment}\n"))
                .collect();
            let reads: String = (0..count)
                .map(|n| format!("gl_FragColor += texture2D({stem}{n}, vec2(0));"))
                .collect();
            format!("{declarations}void main() {{ {reads} }}")
        });
    }
}

#[test]
fn the_tenth_texture_is_read_and_an_eleventh_is_rejected() {
    let folder = Folder::new();
    image::RgbImage::new(1, 1).save(folder.path("black.png")).unwrap();
    image::RgbImage::from_pixel(1, 1, image::Rgb(GREEN))
        .save(folder.path("green.png"))
        .unwrap();
    folder.write("a.glsl", glsl("O = texture(iChannel9, P);"));
    let ten = "--texture black.png ".repeat(9) + "--texture green.png";
    assert_flat(&folder.render(&format!("a.glsl {ten}")), GREEN, "the tenth");
    folder
        .run(&format!("check a.glsl {ten} --texture black.png"))
        .failed(1, "limit of 10 channels");
}

#[test]
fn past_256_parameters_a_declaration_keeps_its_value_and_takes_no_setting() {
    let ranges: String = (1..=257).map(|n| format!("#define P{n} .25 // [0, 1]\n")).collect();
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        ranges + "uniform float late = .25;\n" + &glsl("O = vec4(0, P256 + P257 + late, 0, 1);"),
    );
    assert_flat(&folder.render("a.glsl --set P256=.5"), GREEN, "the last parameter");
    let options = LoadOptions {
        settings: vec![Setting::new("late", "1")],
        ..LoadOptions::default()
    };
    let error = Project::load(folder.path("a.glsl"), &options)
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("unknown parameter `late`"), "{error:.400}");
}
