//! Tests shader files in the forms in which people save and paste them: with other encodings, line endings, spaces and
//! names.

use std::ffi::OsStr;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl};

const CLEAN: &str = "// 雾的浓度, é\n#define G 1. // [0, 1]\n#include \"part.glsl\"\n\
    void mainImage(out vec4 O, vec2 P) {\n    O = vec4(0, G * ONE, 0, 1); // 颜色\n}\n";

/// Returns `text` saved in various encodings and with various line endings and spaces, each with a description.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let with_bom = format!("\u{feff}{text}");
    vec![
        ("a BOM", with_bom.clone().into()),
        (
            "UTF-16 LE",
            with_bom
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        ),
        (
            "UTF-16 BE",
            with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("GBK", encoding_rs::GBK.encode(text).0.into()),
        ("Latin-1", encoding_rs::WINDOWS_1252.encode(text).0.into()),
        ("no last newline", text.trim_end().into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        (
            "zero-width spaces",
            text.replace('\n', "\u{200b}\n\u{200b}")
                .replace('(', "(\u{2060}")
                .into(),
        ),
    ]
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_image_and_line_numbers() {
    let broken = saved_forms(&CLEAN.replace("ONE", "TWO"));
    for (((form, bytes), (_, part)), (_, broken)) in saved_forms(CLEAN)
        .into_iter()
        .zip(saved_forms("#define ONE 1.\n"))
        .zip(broken)
    {
        let folder = Folder::new();
        folder
            .write("a.glsl", bytes)
            .write("part.glsl", part)
            .write("broken.glsl", broken);
        assert_flat(&folder.render("a.glsl"), GREEN, form);
        assert_flat(&folder.render("a.glsl --set G=0.2"), [0, 51, 0], form);
        folder.run("check broken.glsl").failed(1, "broken.glsl:5:");
    }
}

#[test]
fn unusual_file_and_folder_names_work() {
    let wgsl = "fn mainImage(P: vec2f) -> vec4f { return vec4f(0, 1, 0, 1); }".to_owned();
    let names = [
        "A.GLSL",
        "a.frag",
        "a.fs",
        "a.txt",
        "a.glsl.txt",
        "my shaders/雾 (1).Frag",
        "-dash.glsl",
    ];
    for (name, text) in names
        .map(|name| (name, glsl("O.g = 1.;")))
        .into_iter()
        .chain([("Ω/A.WGSL", wgsl)])
    {
        let folder = Folder::new();
        let arguments = ["render", "--size", "2x2", "-o", "出 力/A.PNG", "--", name].map(OsStr::new);
        Run::of(folder.write(name, text).command().args(arguments)).succeeded();
        assert_flat(&folder.image("出 力/A.PNG"), GREEN, name);
    }
}

#[test]
fn a_look_alike_character_is_named_at_its_column() {
    for (character, cause) in [
        ('；', "(U+FF1B) is a full-width `;`"),
        ('−', "(U+2212) is a typographic `-`"),
    ] {
        let folder = Folder::new();
        folder.write("a.glsl", glsl(&format!("\n/*雾*/ O.g = 1.{character}")));
        folder
            .run("check a.glsl")
            .failed(1, &format!("a.glsl:2:15: error: `{character}` {cause}"));
    }
}

/// Returns comments in East Asian encodings whose last character has 0x5c, the byte of a backslash, as its second byte.
fn comments_that_end_in_0x5c() -> Vec<Vec<u8>> {
    let words = [
        (encoding_rs::GBK, "作者 淺"),
        (encoding_rs::BIG5, "成功"),
        (encoding_rs::SHIFT_JIS, "色の表"),
        // The half-width letter is one byte.
        (encoding_rs::SHIFT_JIS, "ｱ表"),
    ];
    let mut comments: Vec<_> = words
        .iter()
        .map(|(encoding, word)| encoding.encode(word).0.into_owned())
        .collect();
    // Two more in GBK, in which the last lead byte is valid UTF-8 together with the one or two bytes before it.
    comments.extend([b"\xba\xdc\x9c\\".to_vec(), b"\xb0\xa1 \xe4\xb8\xad\\".to_vec()]);
    assert!(comments.iter().all(|comment| comment.ends_with(b"\\")));
    comments
}

/// Returns a shader with a `//` comment that ends in `comment` and `line_end`. It renders green if the next line is
/// compiled, and white if a line continuation makes that line part of the comment.
fn shader_with_comment(comment: &[u8], line_end: &str) -> Vec<u8> {
    let before = "void mainImage(out vec4 O, vec2 P) { O = vec4(1); // ";
    [before.as_bytes(), comment, line_end.as_bytes(), b"O.rb *= 0.;\n}\n"].concat()
}

#[test]
fn the_second_byte_of_a_character_is_not_a_line_continuation() {
    for (comment, line_end) in comments_that_end_in_0x5c()
        .iter()
        .zip(["\n", "\r\n", "\r"].iter().cycle())
    {
        let folder = Folder::new();
        folder.write("a.glsl", shader_with_comment(comment, line_end));
        assert_flat(&folder.render("a.glsl"), GREEN, &format!("{comment:x?}"));
    }
}

#[test]
fn a_real_backslash_continues_a_comment_in_any_encoding() {
    for comment in ["中\\".as_bytes(), "\u{fffd}\\".as_bytes(), b"\xb0\xa1\\", b"caf\xe9 \\"] {
        let folder = Folder::new();
        folder.write("a.glsl", shader_with_comment(comment, "\n"));
        assert_flat(&folder.render("a.glsl"), [255; 3], &format!("{comment:x?}"));
    }
}

#[test]
fn a_bundled_glsl_file_keeps_the_bytes_of_its_comments() {
    let credits = comments_that_end_in_0x5c()
        .into_iter()
        .map(|comment| [b"// ", &comment[..], b"\n"].concat());
    let credits = [
        credits.collect::<Vec<_>>().concat(),
        b"/* Ren\xe9 \xf0\x9f \xef\xbf\xbd */\n".to_vec(),
    ]
    .concat();
    let file = |head: &str, tail: &str| [&credits, head.as_bytes(), &credits, tail.as_bytes()].concat();
    let part = file("#define ONE 1.\n", "");
    let entry = glsl("O.g = G * ONE;");
    let folder = Folder::new();
    folder.write("part.glsl", &part);
    folder.write(
        "a.glsl",
        file(
            "#StrictCompatibility\n#define G 0. // [0, 1]\n",
            &format!("#include \"part.glsl\"\n{entry}"),
        ),
    );
    folder.run("bundle a.glsl --set G=1 -o site.glsl").succeeded();
    let expected = [file("#define G 1.0 // [0, 1]\n", ""), part, format!("\n{entry}").into()].concat();
    assert_eq!(std::fs::read(folder.path("site.glsl")).unwrap(), expected);
    assert_flat(&folder.render("site.glsl"), GREEN, "the bundle");
}

#[test]
fn a_json_bundle_warns_about_non_utf8_comments_and_keeps_the_code() {
    let folder = Folder::new();
    folder.write("a.glsl", shader_with_comment(b"\xba\xdc\x9c\\", "\n"));
    let run = folder.run("bundle a.glsl -o site.json").succeeded();
    assert!(
        run.stderr
            .contains("a.glsl:1:54: warning: this file's comments are not UTF-8"),
        "{}",
        run.stderr
    );
    assert_flat(&folder.render("site.json"), GREEN, "the bundle");
}
