//! Files as people save and paste them.

use std::ffi::OsStr;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl};

const CLEAN: &str = "// 雾的浓度, é\n#define G 1. // [0, 1]\n#include \"part.glsl\"\n\
    void mainImage(out vec4 O, vec2 P) {\n    O = vec4(0, G * ONE, 0, 1); // 颜色\n}\n";

fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    vec![
        ("a BOM", marked.clone().into()),
        ("UTF-16 LE", marked.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16 BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("GBK", encoding_rs::GBK.encode(text).0.into()),
        ("Latin-1", encoding_rs::WINDOWS_1252.encode(text).0.into()),
        ("no last newline", text.trim_end().into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("zero-width spaces", text.replace('\n', "\u{200b}\n\u{200b}").replace('(', "(\u{2060}").into()),
    ]
}

#[test]
fn every_saved_form_gives_the_clean_picture_and_the_same_lines() {
    let broken = forms(&CLEAN.replace("ONE", "TWO"));
    for (((form, bytes), (_, part)), (_, broken)) in forms(CLEAN).into_iter().zip(forms("#define ONE 1.\n")).zip(broken)
    {
        let folder = Folder::new();
        folder.write("a.glsl", bytes).write("part.glsl", part).write("broken.glsl", broken);
        assert_flat(&folder.render("a.glsl"), GREEN, form);
        assert_flat(&folder.render("a.glsl --set G=0.2"), [0, 51, 0], form);
        folder.run("check broken.glsl").failed(1, "broken.glsl:5:");
    }
}

#[test]
fn any_name_and_folder_will_do() {
    let wgsl = "fn mainImage(P: vec2f) -> vec4f { return vec4f(0, 1, 0, 1); }".to_owned();
    let names = ["A.GLSL", "a.frag", "a.fs", "a.txt", "a.glsl.txt", "my shaders/雾 (1).Frag", "-dash.glsl"];
    for (name, text) in names.map(|name| (name, glsl("O.g = 1.;"))).into_iter().chain([("Ω/A.WGSL", wgsl)]) {
        let folder = Folder::new();
        let arguments = ["render", "--size", "2x2", "-o", "出 力/A.PNG", "--", name].map(OsStr::new);
        Run::of(folder.write(name, text).command().args(arguments)).succeeded();
        assert_flat(&folder.image("出 力/A.PNG"), GREEN, name);
    }
}

#[test]
fn a_look_alike_character_is_named_at_its_column() {
    for (character, cause) in [('；', "(U+FF1B) is a full-width `;`"), ('−', "(U+2212) is a typographic `-`")] {
        let folder = Folder::new();
        folder.write("a.glsl", glsl(&format!("\n/*雾*/ O.g = 1.{character}")));
        folder.run("check a.glsl").failed(1, &format!("a.glsl:2:15: error: `{character}` {cause}"));
    }
}
