//! The features that the Shader Toy extension for VS Code adds to Shadertoy: named keys, the uniforms `iMouseButton`
//! and `iViewMatrix`, and the macros `SHADER_TOY`, `GLSL_FRAGCOLOR` and `saturate`.

use std::collections::BTreeMap;

use super::adapter::Adapter;
use super::dialect::{Dialect, Host, VsCodeMatch};
use super::discard;
use super::uniform_value::UniformValue;
use crate::diagnostic::Result;
use crate::project::{Filter, Input, Sampling, Wrap};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::ExpressionKind;
use crate::syntax::{Code, Language};

/// The macro that the extension defines in every shader.
pub const MACRO: &str = "SHADER_TOY";
/// The definition of [`MACRO`], as it would follow `#define`.
pub const MACRO_DEFINITION: &str = "SHADER_TOY 1";
/// The function that the extension appends to a shader's source.
pub const MAIN_FUNCTION: &str = "void main() { vec2 fragCoord = gl_FragCoord.xy; mainImage(gl_FragColor, fragCoord); }";

/// The uniform that contains the extension's first-person camera.
pub const VIEW_MATRIX: &str = "iViewMatrix";
/// The value of `iMouseButton`. Only the left button is reported.
const MOUSE_BUTTONS: &str = "vec4(iMouse.z > 0.0, 0, 0, 0)";

/// The names of the `Key_` constants. Each entry is a key code, and the names of the keys that count up from that code.
const KEY_NAMES: [(u8, &str); 16] = [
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
/// The name of each function that tests a key, and the row of the keyboard texture that it reads.
const KEY_FUNCTIONS: [(&str, u8); 4] = [
    ("isKeyDown", 0),
    ("isKeyPressed", 1),
    ("isKeyToggled", 2),
    ("isKeyReleased", 3),
];

/// Returns how strongly one directive suggests that its file was written for the VS Code extension. `line` contains the
/// directive's tokens, starting with its name.
pub fn match_directive(line: &[Token]) -> VsCodeMatch {
    match line[0].text.as_str() {
        "iPass" | "iRestart" | "iStorage" | "iCompute" | "iSize" => VsCodeMatch::No,
        "iKeyboard" | "iFirstPersonControls" | "StrictCompatibility" => VsCodeMatch::Certain,
        _ if line.iter().any(|token| token.text.contains("file://")) => VsCodeMatch::Certain,
        _ => VsCodeMatch::Possible,
    }
}

/// Returns the value of one of the VS Code extension's uniforms, for a file that declares the uniform itself. Returns
/// None for any other `name`, and in a plain Shadertoy shader.
pub fn uniform_value(name: &str, dialect: Dialect) -> Option<UniformValue> {
    if dialect.vscode == VsCodeMatch::No && !dialect.has_main {
        return None;
    }
    match name {
        "iMouseButton" => Some(UniformValue::Expression(MOUSE_BUTTONS.into())),
        VIEW_MATRIX => Some(UniformValue::Matrix("hs_view")),
        _ => None,
    }
}

/// Replaces the VS Code extension's built-in names, such as `iMouseButton` and `Key_A`, with equivalent code. A name
/// that the shader declares itself is left alone.
pub(super) fn adapt(adapter: &mut Adapter) -> Result<()> {
    let mut replacements = match adapter.directives.keyboard {
        Some(span) => add_keyboard(adapter, span)?,
        None => BTreeMap::new(),
    };
    // This does not mark the pass as adapted, because `bundle` can export it to Shadertoy with a fixed camera.
    adapter.pass.code = replace_view_matrix(&adapter.pass.code);

    let is_glsl = adapter.pass.language() == Language::Glsl;
    if is_glsl {
        replacements.insert("iMouseButton".into(), MOUSE_BUTTONS.into());
        replacements.insert("GLSL_FRAGCOLOR".into(), "gl_FragColor".into());
    }
    let code = &adapter.pass.code;
    let mut edits = code.edits();
    for at in code.free_names().filter(|&at| !code[at].generated) {
        if let Some(replacement) = replacements.get(code.text(at)) {
            edits.replace(at, replacement);
        }
    }

    let dialect = adapter.dialect;
    let may_be_for_vscode = dialect.vscode != VsCodeMatch::No || (dialect.has_main && dialect.host == Host::None);
    if may_be_for_vscode && is_glsl {
        expand_saturate(code, &mut edits);
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
    Ok(())
}

/// Returns `code` with each undeclared `iViewMatrix` replaced by the matrix of halfshade's free camera.
fn replace_view_matrix(code: &Code) -> Code {
    code.edited(|edits| {
        for at in code.free_names().filter(|&at| code[at].is(VIEW_MATRIX)) {
            edits.replace(at, "hs_view");
        }
    })
}

/// Makes `discard` clear the pixel in a `mainImage` shader, as it does in the VS Code extension. The shader's
/// `mainImage` is renamed and called from a new one, which does the clearing.
pub(super) fn clear_discarded_pixels(adapter: &mut Adapter) {
    let Some(span) = adapter.first_occurrence("mainImage") else {
        return;
    };
    if let Some(clear_if_discarded) = discard::replace_with_flag(adapter, "hs_result") {
        adapter.rename("mainImage", "hs_own_mainImage");
        let body = format!("hs_own_mainImage(hs_result, hs_pixel); {clear_if_discarded}");
        adapter.append(
            &format!("void mainImage(out vec4 hs_result, vec2 hs_pixel) {{ {body} }}"),
            span,
        );
    }
}

/// Replaces each call `saturate(x)` with `clamp(x, 0.0, 1.0)`, unless the shader declares its own `saturate`.
///
/// The VS Code extension gets `saturate` as a macro from three.js. Defining the same macro here would break shaders
/// that have a function of that name.
fn expand_saturate(code: &Code, edits: &mut Edits) {
    for expression in &code.tree().expressions {
        if !matches!(expression.kind, ExpressionKind::Call { .. }) {
            continue;
        }
        let name = expression.tokens.start;
        if code[name].is("saturate") && code.symbol_at(name).is_none() {
            edits.replace(name, "clamp");
            edits.insert(expression.tokens.end - 1, ", 0.0, 1.0");
        }
    }
}

/// Implements the `#iKeyboard` directive at `span`: connects the keyboard texture to a channel, and adds functions such
/// as `hs_isKeyDown` to the start of the pass.
///
/// Returns a map from each of the extension's keyboard names, such as `isKeyDown` and `Key_A`, to the code that
/// replaces it.
fn add_keyboard(adapter: &mut Adapter, span: SourceSpan) -> Result<BTreeMap<String, String>> {
    let sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
    let index = adapter.connect_channel(Input::Keyboard { has_release_row: true }, sampling, span)?;
    let channel = format!("iChannel{index}");

    let mut replacements = BTreeMap::new();
    let mut functions = String::new();
    for (name, row) in KEY_FUNCTIONS {
        replacements.insert(name.into(), format!("hs_{name}"));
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
    for (first_code, names) in KEY_NAMES {
        for (key_code, name) in (first_code..).zip(names.split(' ')) {
            replacements.insert(format!("Key_{name}"), key_code.to_string());
        }
    }

    // Unlike the other names, `iKeyboard` is replaced even if the file declares it.
    adapter.rename("iKeyboard", &channel);
    let mut tokens = adapter.tokenize(&functions, span);
    tokens.extend_from_slice(&adapter.pass.code);
    adapter.set_code(tokens);
    Ok(replacements)
}
