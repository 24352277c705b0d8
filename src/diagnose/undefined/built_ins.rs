//! Identifies calls of built-in functions.

use crate::syntax::Code;
use crate::syntax::tree::{ExpressionId, NameResolution};

/// Returns the name of `callee` if it is a built-in function or type. Returns None if it is the user's own or is
/// unknown.
pub fn built_in_name(code: &Code, callee: ExpressionId) -> Option<&str> {
    let at = code.tree()[callee].tokens.start;
    let identifier = code.tree().identifiers[at]?;
    (identifier.resolves_to == NameResolution::Predeclared).then_some(code.text(at))
}
