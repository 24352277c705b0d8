//! Where GLSL ES 1.00 differs from the site's GLSL, other than in the old names that every shader may use.

use super::Adapter;
use crate::syntax::tree::SymbolKind;

pub const DERIVATIVES: &str = "GL_OES_standard_derivatives 1";
pub const MACROS: [&str; 2] = ["__VERSION__ 100", DERIVATIVES];

const LATER_KEYWORDS: [&str; 6] = ["layout", "case", "smooth", "flat", "centroid", "noperspective"];
const LATER_TYPES: [&str; 13] = [
    "uint", "uvec2", "uvec3", "uvec4", "mat2x2", "mat2x3", "mat2x4", "mat3x2", "mat3x3", "mat3x4", "mat4x2", "mat4x3",
    "mat4x4",
];
/// What `texture2D` and its like are turned into. A function of the user's with such a name would then call itself.
const LATER_LOOKUPS: [&str; 4] = ["texture", "textureLod", "textureGrad", "textureProj"];

/// Renames what the user has named with a word that a later GLSL took for itself.
pub(super) fn free_later_names(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let has_old_lookups = code.free_names().any(|at| {
        ["texture2D", "textureCube"]
            .iter()
            .any(|old| code.text(at).starts_with(old))
    });
    let mut tokens = code.to_vec();
    for (at, _) in code.identifiers() {
        let (name, Some(symbol)) = (code.text(at), code.symbol_at(at)) else {
            continue;
        };
        let is_own_lookup =
            has_old_lookups && matches!(symbol.kind, SymbolKind::Function(_)) && LATER_LOOKUPS.contains(&name);
        if is_own_lookup || LATER_KEYWORDS.contains(&name) || LATER_TYPES.contains(&name) {
            tokens[at].text = format!("{name}_").into();
        }
    }
    adapter.apply(Some(tokens));
}
