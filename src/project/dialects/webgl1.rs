//! Where GLSL ES 1.00 differs from the site's GLSL, other than in the old names that every shader may use.

use super::Adapter;
use crate::project::lexer::Token;
use crate::project::parameters::Value;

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
    let tokens = &adapter.pass.tokens;
    let is_a_name = |word: &&str| tokens.windows(3).any(|three| three[1].is(word) && stands_as_a_name(three));
    let mut taken: Vec<_> = LATER_KEYWORDS.into_iter().chain(LATER_TYPES).filter(is_a_name).collect();
    if tokens.iter().any(|token| token.text.starts_with("texture2D") || token.text.starts_with("textureCube")) {
        taken.extend(LATER_LOOKUPS.into_iter().filter(|name| adapter.pass.defines(name)));
    }
    for token in adapter.pass.tokens.iter_mut().filter(|token| taken.contains(&token.text.as_str())) {
        token.text = format!("{}_", token.text).into();
    }
}

/// Whether the middle one of three tokens stands where no keyword could.
fn stands_as_a_name(three: &[Token]) -> bool {
    let [before, word, after] = three else { return false };
    let follows_type = Value::zero_of(&three[..1]).is_some()
        || ["void", "struct", "mat2", "mat3", "mat4", "sampler2D", "samplerCube"].contains(&before.text.as_str());
    // A prototype may list bare types.
    let is_in_list = after.is(",") && LATER_KEYWORDS.contains(&word.text.as_str());
    follows_type || is_in_list || ["=", ";", "."].contains(&after.text.as_str())
}
