//! What the Shader Toy extension for VS Code adds to the site: keys by name, two uniforms and three macros.

use crate::syntax::Code;
use crate::syntax::tree::ExpressionKind;
use std::collections::BTreeMap;

use super::uniforms::Supply;
use super::{Adapter, Dialect, Host, VsCodeMatch, discard};
use crate::diagnostic::Result;
use crate::project::{Filter, Input, Sampling, Wrap};
use crate::syntax::Language;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;

pub const MACRO: &str = "SHADER_TOY";
pub const MACRO_DEFINITION: &str = "SHADER_TOY 1";
/// What it puts after the file's text.
pub const MAIN: &str = "void main() { vec2 fragCoord = gl_FragCoord.xy; mainImage(gl_FragColor, fragCoord); }";

pub const VIEW_MATRIX: &str = "iViewMatrix";
const MOUSE_BUTTONS: &str = "vec4(iMouse.z > 0.0, 0, 0, 0)";

/// Runs of keys with consecutive codes, by the code of the first.
const KEYS: [(u8, &str); 16] = [
    (8, "Backspace Tab"),
    (13, "Enter"),
    (16, "Shift Ctrl Alt Pause Caps"),
    (27, "Escape"),
    (
        32,
        "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow",
    ),
    (45, "Insert Delete"),
    (48, "0 1 2 3 4 5 6 7 8 9"),
    (65, "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z"),
    (91, "LeftWindow RightWindows Select"),
    (
        96,
        "Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadMultiply NumpadAdd",
    ),
    (109, "NumpadSubtract NumpadPeriod NumpadDivide"),
    (112, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12"),
    (144, "NumLock ScrollLock"),
    (186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"),
    (219, "OpenBracket BackSlash CloseBraket SingleQuote"),
    (221, "CloseBracket"),
];
/// Each function, and the row of the keyboard's texture that it reads.
const KEY_TESTS: [(&str, u8); 4] = [
    ("isKeyDown", 0),
    ("isKeyPressed", 1),
    ("isKeyToggled", 2),
    ("isKeyReleased", 3),
];

/// What a directive's line says of its file.
pub fn shown_by(line: &[Token]) -> VsCodeMatch {
    match line[0].text.as_str() {
        "iPass" | "iRestart" | "iStorage" | "iCompute" | "iSize" => VsCodeMatch::No,
        "iKeyboard" | "iFirstPersonControls" | "StrictCompatibility" => VsCodeMatch::Certain,
        _ if line.iter().any(|token| token.text.contains("file://")) => VsCodeMatch::Certain,
        _ => VsCodeMatch::Possible,
    }
}

/// For a file that declares the extension's uniforms itself.
pub fn supply(name: &str, dialect: Dialect) -> Option<Supply> {
    match name {
        _ if dialect.vscode == VsCodeMatch::No && !dialect.has_main => None,
        "iMouseButton" => Some(Supply::Live(MOUSE_BUTTONS.into())),
        VIEW_MATRIX => Some(Supply::Matrix("hs_view")),
        _ => None,
    }
}

pub(super) fn adapt(adapter: &mut Adapter) -> Result<()> {
    let mut given = BTreeMap::new();
    if let Some(place) = adapter.directives.keyboard {
        add_keyboard(adapter, place, &mut given)?;
    }
    let is_glsl = adapter.pass.language() == Language::Glsl;
    // A bundle gives the site a camera at rest, so this does not count as adapting.
    let code = &adapter.pass.code;
    adapter.pass.code = code.edited(|edits| {
        code.free_names()
            .filter(|&at| code[at].is(VIEW_MATRIX))
            .for_each(|at| _ = edits.replace(at, "hs_view"));
    });
    let names: &[_] = if is_glsl {
        &[("iMouseButton", MOUSE_BUTTONS), ("GLSL_FRAGCOLOR", "gl_FragColor")]
    } else {
        &[]
    };
    given.extend(names.iter().map(|&(name, code)| (name.to_owned(), code.to_owned())));

    let dialect = adapter.dialect;
    let may_be_its = dialect.vscode != VsCodeMatch::No || dialect.has_main && dialect.host == Host::None;
    // A name that the user declares means what the user says.
    let code = &adapter.pass.code;
    let mut edits = code.edits();
    for at in code.free_names().filter(|&at| !code[at].generated) {
        if let Some(new) = given.get(code.text(at)) {
            edits.replace(at, new);
        }
    }
    if may_be_its && is_glsl {
        expand_saturate(code, &mut edits);
    }
    let edited = edits.apply();
    adapter.apply(edited);
    Ok(())
}

pub(super) fn clear_discarded_pixels(adapter: &mut Adapter) {
    let Some(place) = adapter.first_mention("mainImage") else {
        return;
    };
    if let Some(clear) = discard::turn_into_clearing(adapter, "hs_result") {
        adapter.rename("mainImage", "hs_own_mainImage");
        let body = format!("hs_own_mainImage(hs_result, hs_pixel); {clear}");
        adapter.append(
            &format!("void mainImage(out vec4 hs_result, vec2 hs_pixel) {{ {body} }}"),
            place,
        );
    }
}

/// There it is a macro of three.js. Here a shader may well have a function of that name, which a macro would break.
fn expand_saturate(code: &Code, edits: &mut Edits) {
    for expression in code
        .tree()
        .expressions
        .iter()
        .filter(|one| matches!(one.kind, ExpressionKind::Call { .. }))
    {
        let name = expression.tokens.start;
        if code[name].is("saturate") && code.symbol_at(name).is_none() {
            edits
                .replace(name, "clamp")
                .insert(expression.tokens.end - 1, ", 0.0, 1.0");
        }
    }
}

/// Adds the functions that test keys, and lists in `given` what each of the keyboard's names stands for.
fn add_keyboard(adapter: &mut Adapter, place: SourceSpan, given: &mut BTreeMap<String, String>) -> Result<()> {
    let sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
    let channel = format!(
        "iChannel{}",
        adapter.connect(Input::Keyboard { has_release_row: true }, sampling, place)?
    );
    let mut functions = String::new();
    for (name, row) in KEY_TESTS {
        given.insert(name.into(), format!("hs_{name}"));
        functions += &match adapter.pass.language() {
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
    let keys = KEYS.iter().flat_map(|(first, names)| (*first..).zip(names.split(' ')));
    given.extend(keys.map(|(code, name)| (format!("Key_{name}"), code.to_string())));
    // Also where the file declares the sampler itself.
    adapter.rename("iKeyboard", &channel);
    adapter.apply(Some(
        [&adapter.code(&functions, place), &adapter.pass.code[..]].concat(),
    ));
    Ok(())
}
