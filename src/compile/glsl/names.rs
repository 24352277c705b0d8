//! glslang reads a later GLSL than the browser's, with more keywords and built-in functions. So every name that
//! GLSL ES 3.00 does not own gets a prefix, and can clash with none of them.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::compile::front::USER_PREFIX;
use crate::compile::interface::VARIABLES;
use crate::project::lexer::Token;
use crate::project::outline::Outlined;
use crate::project::{Pass, Version};

const VALUE_TYPES: &str = "float int uint bool vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 \
    mat2 mat3 mat4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4";
const KEYWORDS: &str = "void true false const uniform layout centroid flat smooth invariant in out inout struct break \
    continue do for while switch case default if else discard return sampler2D sampler3D samplerCube std140";
const FUNCTIONS: &str = "radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt inversesqrt abs \
    sign floor ceil fract mod min max clamp mix step smoothstep length distance dot cross normalize faceforward \
    reflect refract matrixCompMult lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not \
    dFdx dFdy fwidth \
    sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf floatBitsToInt \
    floatBitsToUint intBitsToFloat uintBitsToFloat packSnorm2x16 unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 \
    packHalf2x16 unpackHalf2x16 outerProduct transpose determinant inverse textureSize texture textureProj \
    textureLod textureOffset texelFetch texelFetchOffset textureProjOffset textureLodOffset textureProjLod \
    textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset st_assert";

fn words(list: &'static str) -> HashSet<&'static str> {
    list.split_whitespace().collect()
}

pub fn is_value_type(word: &str) -> bool {
    static TYPES: LazyLock<HashSet<&str>> = LazyLock::new(|| words(VALUE_TYPES));
    TYPES.contains(word)
}

/// Browsers allow it for some names, and shaders older than GLSL ES 3.00 define `round` or `inverse` for themselves.
pub fn overloads_built_in(Outlined { tokens, outline }: &Outlined) -> bool {
    let built_in = words(FUNCTIONS);
    outline.functions.iter().any(|function| built_in.contains(tokens[function.name].text.as_str()))
}

/// Of a function that is no built-in one to glslang: the user's own, or one that we replace.
pub fn calls_in_global_initialiser(Outlined { tokens, outline }: &Outlined) -> bool {
    let own: HashSet<_> = outline.functions.iter().map(|function| &tokens[function.name].text).collect();
    let mut values =
        outline.globals.iter().flat_map(|global| &global.variables).filter_map(|one| one.value.clone()).flatten();
    let is_call = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is("("));
    values.any(|at| is_call(at) && (own.contains(&tokens[at].text) || super::prelude::replaces(&tokens[at].text)))
}

pub fn rename(Outlined { mut tokens, outline }: Outlined, pass: &Pass) -> Vec<Token> {
    let variables = outline.globals.iter().flat_map(|global| &global.variables).map(|variable| variable.name);
    let callables = outline.functions.iter().map(|function| function.name).chain(outline.structs.iter().copied());
    let name_at = |at: usize| tokens[at].text.clone();
    let own_callables: HashSet<_> = callables.map(name_at).collect();
    let own_globals: HashSet<_> = variables.map(name_at).chain(own_callables.iter().cloned()).collect();

    let channels: Vec<_> = pass.channel_shapes().map(|(index, _)| format!("iChannel{index}")).collect();
    let uniforms = VARIABLES.iter().map(|variable| variable.name).chain(channels.iter().map(String::as_str));
    // A sound pass lacks most uniforms on the site, so it may have an `iTime` of its own.
    let mut kept: HashSet<_> = uniforms.filter(|name| name.starts_with('i') && !own_globals.contains(*name)).collect();
    kept.insert(pass.role.entry_point());
    kept.extend(words(KEYWORDS).into_iter().chain(words(VALUE_TYPES)));
    let functions = words(FUNCTIONS);

    for at in 0..tokens.len() {
        let is_call = tokens.get(at + 1).is_some_and(|next| next.is("("));
        let is_field = at > 0 && tokens[at - 1].is(".");
        let token = &mut tokens[at];
        let name = token.text.as_str();
        if !token.is_word() {
            continue;
        } else if is_call && functions.contains(name) {
            // Only in a call, so that a variable may be named `length` or `step`.
            if !is_field && super::prelude::replaces(name) && !own_callables.contains(name) {
                token.text = format!("hs_{name}").into();
            }
        } else if is_call && pass.version == Some(Version::Desktop) && !own_callables.contains(name) {
            // It may be one of the desktop's further functions.
        } else if !(token.generated || kept.contains(name) || is_swizzle(name) || name.starts_with("gl_")) {
            token.text = smol_str::format_smolstr!("{USER_PREFIX}{name}");
        }
    }
    tokens
}

/// A struct's field may look like a swizzle, so such names are left alone everywhere. No keyword looks like one.
fn is_swizzle(name: &str) -> bool {
    name.len() <= 4 && ["xyzw", "rgba", "stpq"].iter().any(|set| name.chars().all(|letter| set.contains(letter)))
}
