//! Splits arrays of samplers, which glsl-canvas supports, into separate samplers.
//!
//! A channel cannot be an element of an array. So `u_texture[1]` becomes `u_texture1`, and `u_textureResolution[1]`
//! becomes `u_texture1Resolution`.

use super::adapter::Adapter;
use super::declarations::{Declarations, InputVariable};
use crate::limits;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;

/// The number of tokens in `name[1]`.
const INDEXED_NAME_TOKENS: usize = 4;

/// Replaces each array of samplers in the pass, and the array of their resolutions, with one variable for each element.
///
/// An array that is indexed by anything but an integer literal is left alone, and is rejected later if it is used.
pub(super) fn split_sampler_arrays(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let declarations = Declarations::collect(code, adapter.dialect.has_main);
    // glslViewer's `u_tex0Prev` contains the earlier frames of a video, rather than separate files.
    let arrays = declarations
        .inputs
        .iter()
        .filter(|input| input.is_sampler() && input.is_array() && !input.name.text.ends_with("Prev"));

    let mut edits = code.edits();
    for array in arrays.take(limits::CHANNELS) {
        let name = &array.name.text;
        if !split_array(code, array, |index| format!("{name}{index}"), &mut edits) {
            continue;
        }
        let resolutions_name = format!("{name}Resolution");
        if let Some(resolutions) = declarations
            .inputs
            .iter()
            .find(|input| input.name.is(&resolutions_name))
        {
            split_array(
                code,
                resolutions,
                |index| format!("{name}{index}Resolution"),
                &mut edits,
            );
        }
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
}

/// Replaces `array`, in its declaration and in all its uses, with one variable for each element. `element_name` gives
/// the name of the variable for an index.
///
/// Returns false, and edits nothing, unless the array's length and all its indices are integer literals within range.
fn split_array(code: &Code, array: &InputVariable, element_name: impl Fn(usize) -> String, edits: &mut Edits) -> bool {
    let declared_at = array.variable.name;
    let length = match literal_subscript(code, declared_at) {
        Some(length) if (1..=limits::CHANNELS).contains(&length) => length,
        _ => return false,
    };
    let mut uses = Vec::new();
    for at in code.uses_of(declared_at) {
        match literal_subscript(code, at) {
            Some(index) if index < length => uses.push((at, index)),
            _ => return false,
        }
    }

    // Each new name keeps the source location of the name that it replaces.
    let element_token = |at: usize, index: usize| Token {
        text: element_name(index).into(),
        ..code[at].clone()
    };
    edits.remove(declared_at..declared_at + INDEXED_NAME_TOKENS);
    for index in 0..length {
        if index > 0 {
            edits.insert(declared_at, ",");
        }
        edits.insert_tokens(declared_at, vec![element_token(declared_at, index)]);
    }
    for (at, index) in uses {
        edits.remove(at..at + INDEXED_NAME_TOKENS);
        edits.insert_tokens(at, vec![element_token(at, index)]);
    }
    true
}

/// Returns N if the token at index `name` is followed by `[N]`, where N is an integer literal.
fn literal_subscript(code: &Code, name: usize) -> Option<usize> {
    match code.get(name + 1..name + INDEXED_NAME_TOKENS) {
        Some([open, number, close]) if open.is("[") && close.is("]") => number.text.parse().ok(),
        _ => None,
    }
}
