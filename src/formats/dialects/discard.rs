//! The other viewers clear their target before each frame, so a discarded pixel is empty. On the site, and so in the
//! renderer, it keeps what it held.

use super::Adapter;
use crate::syntax::tree::StatementKind;

/// Turns each `discard` into a note and a return. If there was one, returns code that then empties `color`.
pub(super) fn turn_into_clearing(adapter: &mut Adapter, color: &str) -> Option<String> {
    let code = &adapter.pass.code;
    let (tree, mut edits) = (code.tree(), code.edits());
    let mut discards = tree
        .statements
        .iter()
        .filter(|statement| matches!(statement.kind, StatementKind::Discard))
        .peekable();
    discards.peek()?;
    edits.insert(0, "bool hs_is_discarded = false;");
    for statement in discards.filter(|statement| code.text(statement.tokens.end - 1) == ";") {
        let at = statement.tokens.start;
        let Some(function) = tree.enclosing_function(at) else {
            continue;
        };
        edits
            .remove(statement.tokens.clone())
            .insert(at, "{ hs_is_discarded = true;");
        if code.text(function.result.start) == "void" {
            edits.insert(at, "return; }");
        } else {
            edits
                .insert_copy(at, function.result.clone())
                .insert(at, "hs_nothing; return hs_nothing; }");
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
    Some(format!("if (hs_is_discarded) {color} = vec4(0);"))
}
