//! The other viewers clear their target before each frame, so a discarded pixel is empty. On the site, and so in the
//! renderer, it keeps what it held.

use super::Adapter;
use crate::project::Language;
use crate::project::edits::Edits;
use crate::project::outline::Outline;

/// Turns each `discard` into a note and a return. If there was one, returns code that then empties `color`.
pub(super) fn turn_into_clearing(adapter: &mut Adapter, color: &str) -> Option<String> {
    adapter.first_mention("discard")?;
    let tokens = &adapter.pass.tokens;
    let mut edits = Edits::new(tokens, Language::Glsl);
    edits.insert(0, "bool hs_is_discarded = false;");
    for function in Outline::of(tokens).functions {
        for at in function.body.into_iter().flatten().filter(|&at| tokens[at].is("discard") && tokens[at + 1].is(";")) {
            edits.remove(at..at + 2).insert(at, "{ hs_is_discarded = true;");
            if tokens[function.name - 1].is("void") {
                edits.insert(at, "return; }");
            } else {
                edits.copy(at, function.start..function.name).insert(at, "hs_nothing; return hs_nothing; }");
            }
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
    Some(format!("if (hs_is_discarded) {color} = vec4(0);"))
}
