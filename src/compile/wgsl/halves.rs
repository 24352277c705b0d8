//! Implements `bitcast` between vectors of `f16` and 32-bit types. naga casts each component separately, and so cannot
//! change the number of components.

use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::ExpressionKind;
use crate::syntax::types::Scalar;

/// The functions that the rewritten code calls. Each name ends with the number of `f16` components.
///
/// The two halves of a word are unpacked separately, because Mesa 22 folds the upper half of a constant to zero.
pub const FUNCTIONS: &str = "
fn hs_pack_halves_2(v: vec2h) -> u32 { return pack2x16float(vec2f(v)); }
fn hs_pack_halves_4(v: vec4h) -> vec2u { return vec2u(hs_pack_halves_2(v.xy), hs_pack_halves_2(v.zw)); }
fn hs_unpack_halves_2(bits: u32) -> vec2h {
    return vec2h(vec2f(unpack2x16float(bits).x, unpack2x16float(bits >> 16u).x));
}
fn hs_unpack_halves_4(bits: vec2u) -> vec4h { return vec4h(hs_unpack_halves_2(bits.x), hs_unpack_halves_2(bits.y)); }
";

/// Rewrites each `bitcast` to or from a vector of `f16` so that helper functions pack or unpack the `f16` components,
/// two to a 32-bit word. The `bitcast` that remains only converts between 32-bit types.
pub fn rewrite_bitcasts(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    // Outer calls come first, because an outer and an inner one may insert at the same position.
    for call in tree.expressions.iter().rev() {
        let ExpressionKind::Call { callee, ref arguments } = call.kind else {
            continue;
        };
        let name = call.tokens.start;
        if !code[name].is("bitcast") || code.symbol_at(name).is_some() || arguments.len() != 1 {
            continue;
        }
        let argument = &tree[arguments[0]];
        match (argument.ty.as_vector(), call.ty.as_vector()) {
            (Some((Scalar::Half, halves)), Some((target, words))) if target != Scalar::Half && halves == 2 * words => {
                edits.insert(argument.tokens.start, &format!("hs_pack_halves_{halves}("));
                edits.insert(argument.tokens.end, ")");
            }
            (Some((Scalar::Half, _)), _) => {}
            (_, Some((Scalar::Half, halves @ (2 | 4)))) => {
                let words = if halves == 2 { "u32" } else { "vec2u" };
                edits.remove(tree[callee].tokens.clone());
                edits.insert(name, &format!("hs_unpack_halves_{halves}(bitcast<{words}>"));
                edits.insert(call.tokens.end, ")");
            }
            _ => {}
        }
    }
}
