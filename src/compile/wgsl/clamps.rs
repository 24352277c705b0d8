//! Gives a defined result to `clamp` with its arguments in the wrong order, as in `clamp(0.0, 1.0, x)`.
//!
//! If `low` exceeds `high`, WGSL allows the result `min(max(value, low), high)`. naga emits SPIR-V's `FClamp`, which is
//! undefined in that case, and an optimiser folds it to `low` if the value is a constant below that.

use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::{ExpressionKind, NameRole};

/// Rewrites `clamp(value, low, high)` as `min(max(value, low), high)` wherever `value` consists of literals. Does
/// nothing if the shader declares its own `clamp`, `min` or `max`.
pub fn rewrite_literal_clamps(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    let is_declared = |name: &str| tree.symbols.iter().any(|symbol| code[symbol.name].is(name));
    let mut calls = Vec::new();
    for call in &tree.expressions {
        let name = call.tokens.start;
        if let ExpressionKind::Call { arguments, .. } = &call.kind
            && let [value, low, _] = arguments[..]
            && code[name].is("clamp")
            && code
                .identifiers_in(tree[value].tokens.clone())
                .all(|(_, identifier)| identifier.role != NameRole::Value)
        {
            calls.push((name, tree[low].tokens.end));
        }
    }
    if calls.is_empty() || ["clamp", "min", "max"].into_iter().any(is_declared) {
        return;
    }
    for (name, after_low) in calls {
        edits.replace(name, "min(max").insert(after_low, ")");
    }
}
