//! The frame snapshot in a PNG: the keys and literals that it records, and the limits that `--like` puts on it.

use std::fs::File;
use std::io::BufReader;

use crate::support::{Folder, Run, glsl, wgsl};

/// Writes `like.png` with a snapshot whose chunks are replaced or extended by `changes`.
fn write_snapshot(folder: &Folder, changes: &[(&str, &str)]) {
    let defaults = [
        ("time", "1"),
        ("frame", "0"),
        ("delta,rate", "0.1,10"),
        ("date", "2025,0,1,0"),
        ("mouse", "0,0,0,0"),
        ("pointer", "0,0"),
        ("size", "4,4"),
    ];
    let mut encoder = png::Encoder::new(File::create(folder.path("like.png")).unwrap(), 1, 1);
    encoder.add_text_chunk("Title".into(), "a".into()).unwrap();
    for &(name, text) in changes.iter().chain(&defaults) {
        let keyword = format!("halfshade:{name}");
        match name {
            "past" => encoder.add_ztxt_chunk(keyword, text.into()).unwrap(),
            _ => encoder.add_text_chunk(keyword, text.into()).unwrap(),
        }
    }
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
}

/// Renders `source` with every key held, and returns the keys that the new PNG records as held. Also asserts that those
/// keys are enough to render the same pixels again.
fn recorded_keys(file_name: &str, source: &str) -> Vec<u8> {
    let folder = Folder::new();
    let all_keys: Vec<u8> = (1..=255).collect();
    write_snapshot(&folder, &[("keys", &format!("[{all_keys:?},[],[],[]]"))]);
    folder.write(
        file_name,
        format!("#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n{source}"),
    );
    let with_all_keys = folder.render(&format!("{file_name} --like like.png"));

    let decoder = png::Decoder::new(BufReader::new(File::open(folder.path("rendered.png")).unwrap()));
    let reader = decoder.read_info().unwrap();
    let mut chunks = reader.info().uncompressed_latin1_text.iter();
    let keys = chunks.find(|chunk| chunk.keyword == "halfshade:keys");
    // The chunk lists the keys in each row of the keyboard texture. The first row has the keys that are held.
    let [held, ..]: [Vec<u8>; 4] = match keys {
        Some(chunk) => serde_json::from_str(&chunk.text).unwrap(),
        None => Default::default(),
    };

    std::fs::rename(folder.path("rendered.png"), folder.path("like.png")).unwrap();
    assert!(
        folder.render(&format!("{file_name} --like like.png")) == with_all_keys,
        "{source}"
    );
    held
}

#[test]
fn a_png_records_only_the_keys_that_the_shader_can_read() {
    let fetch_key = "float key(int code) { return texelFetch(iChannel1, ivec2(code, 0), 0).x; }";
    let sample_key = "float key(sampler2D keys, float code) { return texture(keys, vec2((code + .5) / 256., .1)).x; }";
    let cases: [(&str, &str, &[u8]); 7] = [
        ("", "O = texture(iChannel0, P);", &[]),
        (
            "",
            "O = texelFetch(iChannel1, ivec2(32, 0), 0) + texelFetch(iChannel0, ivec2(P), 0);",
            &[32],
        ),
        (
            sample_key,
            "O = vec4(key(iChannel1, 65.), key(iChannel1, P.x > 2. ? 66. : 67.), 0, 1);",
            &[65, 66, 67],
        ),
        (
            "const vec2 A = vec2(65.5, .5) / vec2(256, 3);",
            "O = texture(iChannel1, A);",
            &[65],
        ),
        (
            fetch_key,
            "int codes[2] = int[](37, 39); O = vec4(key(codes[int(P.x) % 2]));",
            &[37, 39],
        ),
        (
            fetch_key,
            "for (int i = 49; i < 52; i++) O[i - 49] = key(i);",
            &[49, 50, 51, 52],
        ),
        (
            fetch_key,
            "int code = 70; while (code++ < 72) O += key(code) / 4.;",
            &[70, 71, 72, 73],
        ),
    ];
    for (functions, body, keys) in cases {
        assert_eq!(
            recorded_keys("a.glsl", &format!("{functions}\n{}", glsl(body))),
            keys,
            "{body}"
        );
    }
    let wgsl_source = "fn key(code: u32) -> f32 { return textureLoad(iChannel1, vec2u(code, 0), 0).x; }
        fn mainImage(P: vec2f) -> vec4f { return vec4f(key(13), key(27), 0, 1); }";
    assert_eq!(recorded_keys("a.wgsl", wgsl_source), [13, 27]);
}

#[test]
fn a_png_records_every_key_if_the_shader_may_read_any() {
    for body in [
        "O = texelFetch(iChannel1, ivec2(P.x, 0), 0);",
        "int code = 1; for (int i = 0; i < iFrame + 3; i++) code *= 2; O = texelFetch(iChannel1, ivec2(code, 0), 0);",
        "vec2 at = vec2(.5, .1); at.x = P.x / 16.; O = texture(iChannel1, at);",
    ] {
        assert_eq!(recorded_keys("a.glsl", &glsl(body)).len(), 255, "{body}");
    }
}

#[test]
fn a_snapshot_that_exceeds_a_limit_is_rejected() {
    let folder = Folder::new();
    let counter = glsl("O = texelFetch(iChannel0, ivec2(P), 0) + .1;");
    folder.write("a.glsl", format!("#iChannel0 \"self\"\n{counter}"));
    let long_name = format!("{{\"time\":0,\"set\":{{\"{}\":[0,0,0,0]}}}}\n", "n".repeat(300_000));
    let many_vectors = format!("{}\n", "[".repeat(5000)).repeat(1000);
    let many_frames = "{}\n".repeat(216_001);
    let many_values = vec![("set", "A=1"); 4097];
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[("size", "1000000,1000000")], "1000000x1000000 pixels, past the limit"),
        (
            &[("frame", "2147483647")],
            "2147483647 frames, past the limit of 1000000",
        ),
        (&[("past", &long_name)], "limit of 256 KiB a frame"),
        (&[("past", &many_vectors)], "limit of 4320000 vectors"),
        (&[("past", &many_frames)], "limit of 216000 frames"),
        (&many_values, "limit of 4096"),
    ];
    for (changes, cause) in cases {
        write_snapshot(&folder, changes);
        folder.run("render a.glsl --like like.png -o out.png").failed(1, cause);
    }
    write_snapshot(&folder, &[("size", "1000000,1000000")]);
    assert_eq!(folder.render("a.glsl --like like.png --size 8x8").width(), 8);
}

/// Renders the source `before` to a PNG, with the literal after its `@` set to 0.9. Then replaces the source by `after`,
/// and prints one pixel of it with `--like` that PNG.
fn render_after_edit(file: &str, before: &str, after: &str) -> Run {
    let folder = Folder::new();
    let (head, _) = before.split_once('@').unwrap();
    let line = head.split('\n').count();
    let column = head.rsplit('\n').next().unwrap().len() + 1;
    folder.write(file, before.replace('@', ""));
    folder.render(&format!("{file} --set {file}:{line}:{column}=0.9"));
    folder.write(file, after);
    folder.run(&format!("render {file} --like rendered.png --pixel 0,0"))
}

#[test]
fn a_stored_literal_is_found_again_after_an_edit() {
    let before = glsl("\nfloat r = 0.1;\nfloat g = @0.2;\nO = vec4(r, g, 0, 1);");
    for edited in [
        "// a new line\n".to_owned() + &before.replace('@', ""),
        glsl("\nfloat g = 0.2;\nfloat r = 0.1;\nO = vec4(r, g, 0, 1);"),
        // The literal has another value, and the file has been reformatted.
        glsl("float r=.1;  float g=-.5;  O=vec4(r,g,0,1);"),
        glsl("float k = 1.;\nfloat r = 0.1;\nfloat g = 0.2 * k;\nO = vec4(r, g, 0, 1);"),
        glsl("\nfloat r = 0.1;\nfloat g = 0.2; // [0, 1]\nO = vec4(r, g, 0, 1);"),
        "float f() { float g = 0.2; return g; }".to_owned() + &glsl("O = vec4(0.1, f(), 0, 1);"),
    ] {
        let run = render_after_edit("a.glsl", &before, &edited).succeeded();
        assert_eq!(run.stdout, "0.1 0.9 0.0 1.0\n", "{edited}");
    }

    // Equal numbers are side by side, and the indentation moves one into the other's column.
    let run = render_after_edit(
        "a.wgsl",
        &wgsl("return vec4f(.5, @.5, .5, 1);"),
        &wgsl("    return vec4f(.5, .5, .5, 1);"),
    );
    assert_eq!(run.succeeded().stdout, "0.5 0.9 0.5 1.0\n");
    let equal_lines = glsl("\nO.r = .25;\nO = O.yxzw;\nO.r = @.25;\nO.a = 1.;");
    let run = render_after_edit(
        "a.glsl",
        &equal_lines,
        &equal_lines.replace('@', "").replacen('\n', "\n\nO.b = 1.;\n", 1),
    );
    assert_eq!(run.succeeded().stdout, "0.9 0.25 1.0 1.0\n");
}

#[test]
fn a_stored_literal_that_is_gone_or_ambiguous_is_rejected() {
    let before = glsl("\nO.r += 0.1;\nO.r += @0.2;\n");
    for edited in ["\nO.r += 0.1;\nO.g += 0.3;\n", "\nO.r += 0.2;\nO.r += 0.3;\n"] {
        render_after_edit("a.glsl", &before, &glsl(edited)).failed(1, "the number that was at a.glsl:3:8");
    }
}

#[test]
fn an_older_png_sets_a_literal_by_line_and_column_with_a_warning() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("\nO.r = 0.1;"));
    write_snapshot(&folder, &[("set", "a.glsl:2:7=0.9")]);
    let run = folder.run("render a.glsl --like like.png --pixel 0,0").succeeded();
    assert!(run.stdout.starts_with("0.9 "), "{run:?}");
    assert!(run.stderr.contains("whichever number is at a.glsl:2:7"), "{run:?}");
}
