//! Makes `discard` clear the pixel.
//!
//! Most viewers clear their render target before each frame, so a discarded pixel is transparent black. On Shadertoy,
//! and therefore in halfshade's renderer, a discarded pixel keeps its previous value.

use super::adapter::Adapter;
use crate::syntax::tree::StatementKind;

/// Replaces each `discard` in the pass with code that sets the flag `hs_is_discarded` and returns from its function.
///
/// Returns a statement for the end of the entry point, which sets the variable `color` to zero if the flag is set.
/// Returns None if the pass has no `discard`.
pub(super) fn replace_with_flag(adapter: &mut Adapter, color: &str) -> Option<String> {
    let code = &adapter.pass.code;
    let tree = code.tree();
    let discards: Vec<_> = tree
        .statements
        .iter()
        .filter(|statement| matches!(statement.kind, StatementKind::Discard))
        .collect();
    if discards.is_empty() {
        return None;
    }

    let mut edits = code.edits();
    edits.insert(0, "bool hs_is_discarded = false;");
    for statement in discards {
        // A missing semicolon is left for the compiler to report.
        if code.text(statement.tokens.end - 1) != ";" {
            continue;
        }
        let at = statement.tokens.start;
        let Some(function) = tree.enclosing_function(at) else {
            continue;
        };
        edits.remove(statement.tokens.clone());
        edits.insert(at, "{ hs_is_discarded = true;");
        if code.text(function.result.start) == "void" {
            edits.insert(at, "return; }");
        } else {
            // Declare a dummy variable of the function's return type, and return that.
            edits.insert_copy(at, function.result.clone());
            edits.insert(at, "hs_nothing; return hs_nothing; }");
        }
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
    Some(format!("if (hs_is_discarded) {color} = vec4(0);"))
}
