//! The differences between GLSL ES 1.00 (WebGL 1) and Shadertoy's GLSL ES 3.00.
//!
//! Old built-in names such as `texture2D` are not handled here, because every shader may use them.

use super::adapter::Adapter;
use crate::syntax::tree::SymbolKind;

/// The macro that tells a WebGL 1 shader that derivatives are available.
pub const DERIVATIVES_DEFINITION: &str = "GL_OES_standard_derivatives 1";
/// The macros that a WebGL 1 shader sees, each as it would follow `#define`.
pub const MACRO_DEFINITIONS: [&str; 2] = ["__VERSION__ 100", DERIVATIVES_DEFINITION];

const LATER_KEYWORDS: [&str; 6] = ["layout", "case", "smooth", "flat", "centroid", "noperspective"];
const LATER_TYPES: [&str; 13] = [
    "uint", "uvec2", "uvec3", "uvec4", "mat2x2", "mat2x3", "mat2x4", "mat3x2", "mat3x3", "mat3x4", "mat4x2", "mat4x3",
    "mat4x4",
];
/// The functions that `texture2D` and the other old lookups are translated to. If the user's own `texture` function
/// called `texture2D`, the translation would make it call itself.
const LATER_LOOKUPS: [&str; 4] = ["texture", "textureLod", "textureGrad", "textureProj"];

/// Appends `_` to each name that the shader declares and that a later version of GLSL reserves, such as `uint` or
/// `flat`.
pub(super) fn rename_reserved_names(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let uses_old_lookups = code
        .free_names()
        .map(|at| code.text(at))
        .any(|name| name.starts_with("texture2D") || name.starts_with("textureCube"));

    let mut tokens = code.to_vec();
    for (at, _) in code.identifiers() {
        let Some(symbol) = code.symbol_at(at) else { continue };
        let name = code.text(at);
        let is_function = matches!(symbol.kind, SymbolKind::Function(_));
        let hides_lookup = uses_old_lookups && is_function && LATER_LOOKUPS.contains(&name);
        if hides_lookup || LATER_KEYWORDS.contains(&name) || LATER_TYPES.contains(&name) {
            tokens[at].text = format!("{name}_").into();
        }
    }
    adapter.set_code(tokens);
}
