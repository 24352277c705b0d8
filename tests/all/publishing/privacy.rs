//! A bundle contains only what the shader needs, and `bundle` lists what it embedded.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl, wgsl};

fn write_image(folder: &Folder, name: &str) {
    folder.write(name, "");
    let image = image::RgbImage::from_pixel(5, 3, image::Rgb(GREEN));
    image.save(folder.path(name)).unwrap();
}

fn write_audio(folder: &Folder, name: &str) {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args("-v error -f lavfi -i sine=d=0.2 -metadata title=SECRET".split(' '));
    Run::of(ffmpeg.arg(folder.path(name))).succeeded();
}

/// Returns the JSON that describes the shader and its media in `page.html`.
fn manifest(folder: &Folder) -> Value {
    let page = folder.read("page.html");
    let json = &page[page.find("{\"targets\":").unwrap()..];
    serde_json::Deserializer::from_str(json)
        .into_iter()
        .next()
        .unwrap()
        .unwrap()
}

fn decode(base64: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(base64.as_str().unwrap()).unwrap()
}

#[test]
fn included_text_that_the_compiler_does_not_use_is_left_out() {
    let cases = [
        (
            "#define DROP(x)\nDROP(\n#include \"part\"\n)",
            "my SECRET is (SECRET) // SECRET",
            "1.",
        ),
        (
            "#define FIRST(a, b) a\nconst float G = FIRST(\n#include \"part\"\n);",
            "1., SECRET\n// SECRET",
            "G",
        ),
        ("#include \"part\"", "// SECRET\n/* SECRET */", "1."),
        (
            "#include \"part\"",
            "// SECRET\n#ifndef PART\n#define PART\nvoid SECRET() {}\n#endif",
            "1.",
        ),
        (
            "#include \"part\"",
            "#if 0\nSECRET\n#elif 0\nSECRET\n#else\n#define G 1.\n#endif",
            "G",
        ),
        (
            "#include \"part\"\n#define JOIN(a, b) a##b",
            "#define GAIN 1.\n\n#define KEY SECRET\nconst int SECRET = 1;\nstruct SECRETS { int a; };",
            "JOIN(GA, IN)",
        ),
        (
            "#include \"part\"",
            "struct Light { float gain; } sun;\nstruct Ray { float t; } unused;",
            "sun.gain + Ray(1.).t",
        ),
    ];
    for (head, part, green) in cases {
        let folder = Folder::new();
        folder.write("part", format!("{part}\n"));
        folder.write(
            "a.glsl",
            format!("{head}\n{}", glsl(&format!("O = vec4(0, {green}, 0, 1);"))),
        );
        for output in ["flat.glsl", "site.json", "whole.glsl --standalone", "page.html"] {
            folder.run(&format!("bundle a.glsl -o {output}")).succeeded();
            let text = folder.read(output.split(' ').next().unwrap());
            assert!(!text.contains("SECRET"), "{output}:\n{text}");
        }
        assert_flat(&folder.render("flat.glsl"), GREEN, part);
    }
}

#[test]
fn comments_of_used_included_code_are_kept() {
    let folder = Folder::new();
    let part = "// Under the MIT licence.\n\n// Whether to shine.\n#define SHINES\n\n\
        // The brightness.\nfloat gain() {\n    return 1.; // At most.\n}\n";
    folder.write("part.glsl", part);
    let entry = glsl("\n#ifdef SHINES\nO.g = gain();\n#endif\n");
    folder.write("a.glsl", format!("#include \"part.glsl\"\n{entry}"));
    folder.run("bundle a.glsl -o flat.glsl").succeeded();
    assert_eq!(folder.read("flat.glsl"), format!("{part}\n{entry}"));
}

#[test]
fn a_page_rejects_media_outside_the_shaders_folder() {
    let folder = Folder::new();
    write_image(&folder, "private/photo.png");
    write_audio(&folder, "private/memo.mp3");
    let body = glsl("O = texture(iChannel0, P);");
    folder.write(
        "new/a.glsl",
        format!("#iChannel0 \"../private/photo.png\"\n#iChannel1 \"../private/memo.mp3\"\n{body}"),
    );
    let run = folder.run("bundle new/a.glsl -o page.html");
    run.failed(1, "photo.png, which is outside")
        .failed(1, "memo.mp3, which is outside");
    assert_eq!(folder.list("."), ["new", "private"]);

    folder.write("new/plain.glsl", &body);
    for arguments in [
        "a.glsl --allow outside-files",
        "a.glsl --media private",
        "plain.glsl --texture private/photo.png",
    ] {
        let run = folder.run(&format!("bundle new/{arguments} -o page.html")).succeeded();
        let listed = run.stderr.split_once("embedded files:").unwrap().1;
        assert!(listed.contains("photo.png") && !listed.contains("memo.mp3"), "{listed}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_to_media_outside_the_shaders_folder_is_rejected() {
    let folder = Folder::new();
    write_image(&folder, "private/photo.png");
    folder.write(
        "new/a.glsl",
        format!("#iChannel0 \"art/photo.png\"\n{}", glsl("O = texture(iChannel0, P);")),
    );
    std::os::unix::fs::symlink("../private", folder.path("new/art")).unwrap();
    folder
        .run("bundle new/a.glsl -o page.html")
        .failed(1, "private/photo.png, which is outside");
}

#[test]
fn a_page_omits_unread_media_and_metadata_tags() {
    let folder = Folder::new();
    write_image(&folder, "photo.png");
    for song in ["song.mp3", "song.wav", "song.flac"] {
        write_audio(&folder, song);
        let head = format!("#iChannel0 \"photo.png\"\n#iChannel1 \"{song}\"\n");
        folder.write("a.glsl", head.clone() + &glsl("O = texture(iChannel1, P);"));
        folder.run("bundle a.glsl -o page.html").succeeded();
        let page = manifest(&folder);
        assert!(page["stills"][0].is_null());
        let audio = decode(&page["streams"][0]["file"]);
        assert!(
            audio.len() > 1000 && !String::from_utf8_lossy(&audio).contains("SECRET"),
            "{song}"
        );

        folder.write("a.glsl", head + &glsl("O = texture(iChannel0, P);"));
        let run = folder.run("bundle a.glsl -o page.html").succeeded();
        assert!(manifest(&folder)["streams"][0].is_null() && run.stderr.contains("never reads this audio"));
    }

    folder.write(
        "a.glsl",
        format!("#iChannel0 \"photo.png\"\n{}", glsl("O.rgb = iChannelResolution[0];")),
    );
    folder.run("bundle a.glsl -o page.html").succeeded();
    let image = image::load_from_memory(&decode(&manifest(&folder)["stills"][0]["layers"][0])).unwrap();
    assert_eq!(image.into_rgb8(), image::RgbImage::new(5, 3));
}

#[test]
fn bundle_prints_the_credit_and_the_files() {
    let folder = Folder::new();
    folder.write("used.glsl", "float gain() { return 1.; }\n");
    folder.write("unused.glsl", "float other() { return 1.; }\n");
    let head = "// Waves\n// Not paid yet.\n#include \"used.glsl\"\n#include \"unused.glsl\"\n";
    folder.write("a.glsl", head.to_owned() + &glsl("O.g = gain();"));
    let run = folder.run("bundle a.glsl -o page.html").succeeded();
    assert_eq!(
        run.stderr,
        "credit:\n  Waves\n  Not paid yet.\nembedded files:\n  a.glsl\n  used.glsl\n"
    );
}

#[test]
fn a_bundle_has_no_absolute_path() {
    let folder = Folder::new();
    write_image(&folder, "work/art/inside.png");
    write_image(&folder, "private/outside.png");
    let root = folder.path("").canonicalize().unwrap();
    let root = root.to_str().unwrap();
    let head = format!(
        "#iChannel0 \"{root}/work/art/inside.png\"\n#iChannel1 \"file://{root}/private/outside.png\"\n\
        #if 0\n#include \"C:\\Users\\me\\old.wgsl\"\n#endif\n"
    );
    folder.write(
        "work/a.wgsl",
        head + &wgsl("return textureLoad(iChannel0, vec2i(), 0);"),
    );
    folder.run("bundle work/a.wgsl -o flat.wgsl").succeeded();
    let expected = "#iChannel0 \"art/inside.png\"\n#iChannel1 \"outside.png\"\n#if 0\n#include \"old.wgsl\"\n#endif\n";
    assert!(
        folder.read("flat.wgsl").starts_with(expected),
        "{}",
        folder.read("flat.wgsl")
    );

    folder.write("work/buffer.glsl", glsl("O = vec4(1);"));
    folder.write(
        "work/b.glsl",
        format!(
            "#iChannel0 \"{root}/work/buffer.glsl\"\n{}",
            glsl("O = texture(iChannel0, P);")
        ),
    );
    for (shader, output) in [
        ("a.wgsl", "o.wgsl --standalone"),
        ("b.glsl", "o.html"),
        ("b.glsl", "o.json"),
    ] {
        folder
            .run(&format!("bundle {root}/work/{shader} -o {output}"))
            .succeeded();
        assert!(
            !folder.read(output.split(' ').next().unwrap()).contains(root),
            "{output}"
        );
    }
}
