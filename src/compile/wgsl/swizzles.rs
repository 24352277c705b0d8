//! Implements assignment to a swizzle of several components, as in `v.xy = w`, which browsers allow and naga does not.

use std::fmt::Write;

use crate::syntax::edits::Edits;
use crate::syntax::tree::{ExpressionId, ExpressionKind, StatementKind};
use crate::syntax::types::parse_swizzle;
use crate::syntax::{Code, is_assignment};

/// The target of an assignment that consists of some components of a vector.
struct SwizzledVector {
    vector: ExpressionId,
    /// The indices of the components, in the order of the swizzle.
    components: Vec<usize>,
}

/// Rewrites each assignment to a swizzle, such as `v.xy += w;`, as a block that assigns to a copy of `v.xy` and then
/// stores the copy back one component at a time. The expression `v` is still evaluated only once.
pub fn expand_assignments(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    for statement in &tree.statements {
        if let StatementKind::Expression(expression) = statement.kind
            && let ExpressionKind::Binary { operator, left, .. } = tree[expression].kind
            && is_assignment(code.text(operator))
            && let Some(target) = as_swizzled_vector(code, left)
        {
            let vector = &tree[target.vector];
            let swizzle: String = target.components.iter().map(|&index| &"xyzw"[index..=index]).collect();
            let address_of = if vector.ty.is_pointer { "" } else { "&" };
            edits.insert(statement.tokens.start, &format!("{{ let hs_whole = {address_of}("));
            edits.remove(vector.tokens.end..operator);
            edits.insert(operator, &format!("); var hs_part = (*hs_whole).{swizzle}; hs_part"));
            edits.insert(statement.tokens.end, &(store_components(&swizzle) + "}"));
        }
    }
}

/// Returns WGSL statements that store each component of `hs_part` into the vector that `hs_whole` points to, at the
/// corresponding letter of `swizzle`. With a single letter, `hs_part` is a scalar.
fn store_components(swizzle: &str) -> String {
    if swizzle.len() == 1 {
        return format!("(*hs_whole).{swizzle} = hs_part;");
    }
    let mut stores = String::new();
    for (index, letter) in swizzle.chars().enumerate() {
        let _ = write!(stores, "(*hs_whole).{letter} = hs_part[{index}];");
    }
    stores
}

/// Resolves `target`, a swizzle or a chain of swizzles such as `v.zyx.xy`, to the underlying vector and its components.
///
/// Returns `None` if no swizzle in the chain has more than one component, since naga handles that itself. Also returns
/// `None` if a component appears twice, which is an error for naga to report.
fn as_swizzled_vector(code: &Code, target: ExpressionId) -> Option<SwizzledVector> {
    let tree = code.tree();
    let mut vector = target;
    let mut components: Option<Vec<usize>> = None;
    let mut has_wide_swizzle = false;
    while let ExpressionKind::Member { base, name } = tree[vector].kind
        && tree[base].ty.as_vector().is_some()
    {
        let swizzle = parse_swizzle(code.text(name))?;
        has_wide_swizzle |= swizzle.len() > 1;
        match &mut components {
            Some(outer_swizzle) => {
                for component in outer_swizzle {
                    *component = *swizzle.get(*component)?;
                }
            }
            None => components = Some(swizzle),
        }
        vector = base;
    }

    let components = components?;
    let has_duplicate = (1..components.len()).any(|index| components[..index].contains(&components[index]));
    if !has_wide_swizzle || has_duplicate {
        return None;
    }
    Some(SwizzledVector { vector, components })
}
