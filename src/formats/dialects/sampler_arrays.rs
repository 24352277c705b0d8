//! glsl-canvas fills arrays of samplers. A channel is no element of an array, so each becomes a sampler of its own:
//! `u_texture[1]` is `u_texture1`, and `u_textureResolution[1]` is `u_texture1Resolution`.

use super::Adapter;
use super::declared::{Declared, Input};
use crate::limits;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;

/// An array that is indexed by anything but a number stays, and is refused if it is read.
pub(super) fn split(adapter: &mut Adapter) {
    let tokens = &adapter.pass.code;
    let declared = Declared::of(tokens, adapter.dialect.has_main);
    let mut edits = tokens.edits();
    // glslViewer's `u_tex0Prev` holds a video's earlier frames, and no files.
    let holds_files = |input: &&Input| input.is_sampler() && input.is_array() && !input.name.text.ends_with("Prev");
    for array in declared.inputs.iter().filter(holds_files).take(limits::CHANNELS) {
        let stem = &array.name.text;
        if !split_one(tokens, array, |index| format!("{stem}{index}"), &mut edits) {
            continue;
        }
        let sizes = declared
            .inputs
            .iter()
            .find(|input| input.name.is(&format!("{stem}Resolution")));
        if let Some(sizes) = sizes {
            split_one(tokens, sizes, |index| format!("{stem}{index}Resolution"), &mut edits);
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
}

/// Returns whether it could.
fn split_one(tokens: &Code, array: &Input, element_name: impl Fn(usize) -> String, edits: &mut Edits) -> bool {
    let number_after = |at: usize| match tokens.get(at + 1..at + 4) {
        Some([open, number, close]) if open.is("[") && close.is("]") => number.text.parse::<usize>().ok(),
        _ => None,
    };
    let declared_at = array.variable.name;
    let Some(length) = number_after(declared_at).filter(|length| (1..=limits::CHANNELS).contains(length)) else {
        return false;
    };
    let uses = tokens.uses_of(declared_at);
    let uses: Option<Vec<_>> = uses
        .map(|at| Some((at, number_after(at).filter(|&index| index < length)?)))
        .collect();
    let Some(uses) = uses else { return false };

    let element = |at: usize, index: usize| {
        vec![Token {
            text: element_name(index).into(),
            ..tokens[at].clone()
        }]
    };
    edits
        .remove(declared_at..declared_at + 4)
        .insert_tokens(declared_at, element(declared_at, 0));
    for index in 1..length {
        edits
            .insert(declared_at, ",")
            .insert_tokens(declared_at, element(declared_at, index));
    }
    for (at, index) in uses {
        edits.remove(at..at + 4).insert_tokens(at, element(at, index));
    }
    true
}
