//! Joins the JavaScript modules in `player/src` into the one minified script that is embedded in a page.

use std::collections::HashMap;

/// The player's modules, ordered so that each comes after the modules that it imports.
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

/// Returns the player as one minified script. The modules are concatenated without their `import` lines and `export`
/// keywords, so they share one scope.
pub fn minified_script() -> String {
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

/// Renames private class members and top-level upper-case constants in JavaScript code to short numbered names. Both
/// are safe to rename without a parser, because no other code can refer to them and no local name shadows them.
fn shorten_names(code: &str) -> String {
    let mut short_names = HashMap::new();
    for line in code.lines() {
        let count = short_names.len();
        if let Some(declaration) = line.strip_prefix("const ") {
            let name = leading_name(declaration);
            if !name.is_empty() && !name.contains(char::is_lowercase) {
                short_names.insert(name, format!("_{count}"));
            }
        } else if let Some(member) = line.strip_prefix("  ") {
            let name = leading_name(member.trim_start_matches("async "));
            if name.starts_with('#') {
                short_names.entry(name).or_insert(format!("#_{count}"));
            }
        }
    }

    let mut shortened = String::new();
    for piece in code.split_inclusive(|character| !is_name_character(character)) {
        let word = leading_name(piece);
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

/// Returns whether `character` can be part of a JavaScript identifier or private name.
fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '#'
}

/// Returns the identifier or private name at the start of `text`, which may be empty.
fn leading_name(text: &str) -> &str {
    text.split(|character| !is_name_character(character))
        .next()
        .unwrap_or_default()
}
