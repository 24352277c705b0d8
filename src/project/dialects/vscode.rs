//! What the Shader Toy extension for VS Code adds to the site: keys by name, and two uniforms.

use super::Adapter;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::source::Place;
use crate::project::{Input, Language, Wrap};

/// Runs of keys with consecutive codes, by the code of the first.
const KEYS: [(u8, &str); 14] = [
    (8, "Backspace Tab"),
    (13, "Enter"),
    (16, "Shift Ctrl Alt Pause Caps"),
    (27, "Escape"),
    (32, "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow"),
    (45, "Insert Delete"),
    (48, "0 1 2 3 4 5 6 7 8 9"),
    (65, "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z"),
    (96, "Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadMultiply NumpadAdd"),
    (109, "NumpadSubtract NumpadPeriod NumpadDivide"),
    (112, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12"),
    (186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"),
    (219, "OpenBracket BackSlash CloseBraket SingleQuote"),
    (221, "CloseBracket"),
];
/// Each function, and the row of the keyboard's texture that it reads.
const KEY_TESTS: [(&str, u8); 4] = [("isKeyDown", 0), ("isKeyPressed", 1), ("isKeyToggled", 2), ("isKeyReleased", 3)];

pub fn adapt(adapter: &mut Adapter) -> Result<()> {
    if let Some(place) = adapter.directives.keyboard {
        add_keyboard(adapter, place)?;
    }
    if let Some(place) = adapter.directives.first_person {
        let warning = Diagnostic::warning("halfshade has no first-person controls, so iViewMatrix is the identity");
        adapter.files.warn(warning, place);
        let is_glsl = adapter.pass.language == Language::Glsl;
        adapter.rename("iViewMatrix", if is_glsl { "mat4(1)" } else { "mat4x4f(1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1)" });
        adapter.pass.is_adapted = true;
    }
    let is_declared =
        adapter.pass.tokens.windows(2).any(|pair| pair[1].is("iMouseButton") && pair[0].text.contains("vec"));
    if adapter.pass.language == Language::Glsl && !is_declared && adapter.first_mention("iMouseButton").is_some() {
        adapter.rename("iMouseButton", "vec4(iMouse.z > 0.0, 0, 0, 0)");
        adapter.pass.is_adapted = true;
    }
    Ok(())
}

fn add_keyboard(adapter: &mut Adapter, place: Place) -> Result<()> {
    let channel = adapter.connect(Input::Keyboard { tells_releases: true }, Wrap::Clamp, place)?;
    let mut functions = String::new();
    for (name, row) in KEY_TESTS {
        adapter.rename(name, &format!("hs_{name}"));
        functions += &match adapter.pass.language {
            Language::Glsl => {
                format!("bool hs_{name}(int key) {{ return texelFetch({channel}, ivec2(key, {row}), 0).x > 0.5; }}")
            }
            Language::Wgsl => {
                format!(
                    "fn hs_{name}(key: i32) -> bool {{ return textureLoad({channel}, vec2i(key, {row}), 0).x > 0.5; }}"
                )
            }
        };
    }
    for (code, name) in KEYS.iter().flat_map(|(first, names)| (*first..).zip(names.split(' '))) {
        let name = format!("Key_{name}");
        if adapter.first_mention(&name).is_some() {
            adapter.rename(&name, &code.to_string());
        }
    }
    let functions = adapter.code(&functions, place);
    adapter.pass.tokens.splice(0..0, functions);
    adapter.pass.is_adapted = true;
    Ok(())
}
