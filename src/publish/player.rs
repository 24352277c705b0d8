//! Joins the JavaScript modules in `player/src` into the one small script that a page carries.

use std::collections::HashMap;

/// Each module comes after those that it imports.
const MODULES: [&str; 19] = [
    include_str!("../../player/src/spelling.js"),
    include_str!("../../player/src/address.js"),
    include_str!("../../player/src/history.js"),
    include_str!("../../player/src/elements.js"),
    include_str!("../../player/src/input.js"),
    include_str!("../../player/src/keyboard.js"),
    include_str!("../../player/src/visibility.js"),
    include_str!("../../player/src/spectrum.js"),
    include_str!("../../player/src/media.js"),
    include_str!("../../player/src/textures.js"),
    include_str!("../../player/src/targets.js"),
    include_str!("../../player/src/renderer.js"),
    include_str!("../../player/src/sound.js"),
    include_str!("../../player/src/resolution.js"),
    include_str!("../../player/src/player.js"),
    include_str!("../../player/src/slider_scale.js"),
    include_str!("../../player/src/widgets.js"),
    include_str!("../../player/src/controls.js"),
    include_str!("../../player/src/main.js"),
];

pub fn minified() -> String {
    let mut joined = String::new();
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if !line.starts_with("import ") {
            joined += line.trim_start_matches("export ");
            joined.push('\n');
        }
    }
    let shortened = shorten_names(&joined);
    let minified = minifier::js::minify(&shortened).expect("the player is valid JavaScript");
    minified.to_string()
}

/// Renames private class members and the modules' constants, which are in capitals. Both are safe to rename without a
/// parser, because no other code can name them and no local name hides them.
fn shorten_names(code: &str) -> String {
    let mut short_names = HashMap::new();
    for line in code.lines() {
        let count = short_names.len();
        if let Some(declaration) = line.strip_prefix("const ") {
            let name = first_word(declaration);
            if !name.is_empty() && !name.contains(char::is_lowercase) {
                short_names.insert(name, format!("_{count}"));
            }
        } else if let Some(member) = line.strip_prefix("  ") {
            let name = first_word(member.trim_start_matches("async "));
            if name.starts_with('#') {
                short_names.entry(name).or_insert(format!("#_{count}"));
            }
        }
    }

    let mut shortened = String::new();
    for piece in code.split_inclusive(|character| !is_in_name(character)) {
        let word = first_word(piece);
        // A selector such as "#sound" only looks like a private name.
        let is_selector = word.starts_with('#') && shortened.ends_with('"');
        match short_names.get(word) {
            Some(short_name) if !is_selector => shortened += short_name,
            _ => shortened += word,
        }
        shortened += &piece[word.len()..];
    }
    shortened
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '#'
}

fn first_word(text: &str) -> &str {
    text.split(|character| !is_in_name(character))
        .next()
        .unwrap_or_default()
}
