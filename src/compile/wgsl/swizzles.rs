//! Assignment to several components at once, which browsers allow and naga does not.

use std::fmt::Write;

use crate::syntax::edits::Edits;
use crate::syntax::tree::{ExpressionId, ExpressionKind, StatementKind};
use crate::syntax::types::parse_swizzle;
use crate::syntax::{Code, is_assignment};

/// `v.xy += w;` becomes a block that assigns to a copy of `v.xy`, and then stores that one component at a time.
pub fn spell_out(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    for statement in &tree.statements {
        let StatementKind::Expression(whole) = statement.kind else {
            continue;
        };
        let ExpressionKind::Binary { operator, left, .. } = tree[whole].kind else {
            continue;
        };
        let Some((vector, picks)) = swizzled(code, left).filter(|_| is_assignment(code.text(operator))) else {
            continue;
        };
        let (start, letters) = (statement.tokens.start, picks.iter().map(|&pick| &"xyzw"[pick..=pick]));
        let address = if tree[vector].ty.is_pointer { "" } else { "&" };
        let copy = format!(
            "); var hs_part = (*hs_whole).{}; hs_part",
            letters.clone().collect::<String>()
        );
        edits.insert(start, &format!("{{ let hs_whole = {address}("));
        edits.remove(tree[vector].tokens.end..operator).insert(operator, &copy);
        let mut stores = String::new();
        for (index, letter) in letters.enumerate() {
            let part = if picks.len() == 1 {
                String::new()
            } else {
                format!("[{index}]")
            };
            let _ = write!(stores, "(*hs_whole).{letter} = hs_part{part};");
        }
        edits.insert(statement.tokens.end, &(stores + "}"));
    }
}

/// The vector under one swizzle or more, and the components that they pick of it. None where naga needs no help, and
/// where a component is picked twice, which is an error.
fn swizzled(code: &Code, mut target: ExpressionId) -> Option<(ExpressionId, Vec<usize>)> {
    let (tree, mut picks, mut is_wide) = (code.tree(), None::<Vec<usize>>, false);
    while let ExpressionKind::Member { base, name } = tree[target].kind
        && tree[base].ty.as_vector().is_some()
    {
        let own = parse_swizzle(code.text(name))?;
        is_wide |= own.len() > 1;
        picks = Some(match picks {
            Some(outer) => outer
                .iter()
                .map(|&pick| own.get(pick).copied())
                .collect::<Option<_>>()?,
            None => own,
        });
        target = base;
    }
    let is_distinct = |picks: &Vec<usize>| (1..picks.len()).all(|at| !picks[..at].contains(&picks[at]));
    picks
        .filter(|picks| is_wide && is_distinct(picks))
        .map(|picks| (target, picks))
}
