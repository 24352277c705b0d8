//! Finds where the names of inputs and buffers appear in an ISF header, so that an editor can rename them.

use super::json::{NamedNode, Node};
use crate::syntax::source::{SourceSpan, Sources};

/// Returns the location of every name of an input or a buffer in the ISF header `root`, including the names in size
/// formulas. The locations exclude quotes and `$` signs.
pub fn find_name_spans(root: Node, sources: &Sources) -> Vec<SourceSpan> {
    let passes = root.object_list("PASSES").unwrap_or_default();
    let inputs = root.object_list("INPUTS").unwrap_or_default();
    let input_names = inputs.iter().filter_map(|input| input.get("NAME"));
    let target_names = passes.iter().filter_map(|pass| pass.get("TARGET"));
    let mut spans: Vec<_> = input_names
        .chain(target_names)
        .filter_map(|name| string_contents_span(name, sources))
        .collect();

    // These are the objects that may have a `WIDTH` and a `HEIGHT`.
    let mut sized_objects = passes;
    for list in ["IMPORTED", "PERSISTENT_BUFFERS"] {
        let names_are_keys = root.get(list).and_then(Node::fields).is_some();
        for NamedNode { name, node } in root.named_entries(list).unwrap_or_default() {
            let span = if names_are_keys {
                key_span(node, &name, sources)
            } else {
                string_contents_span(node.get("NAME").unwrap_or(node), sources)
            };
            if let Some(span) = span {
                spans.push(span);
            }
            sized_objects.push(node);
        }
    }

    for object in sized_objects {
        for formula in ["WIDTH", "HEIGHT"].into_iter().filter_map(|side| object.get(side)) {
            spans.extend(formula_variable_spans(formula.span, sources));
        }
    }
    spans
}

/// Returns the span of `length` bytes that starts `offset` bytes after the start of `outer`.
fn subspan(outer: SourceSpan, offset: usize, length: usize) -> SourceSpan {
    let start = outer.start + offset as u32;
    SourceSpan {
        start,
        end: start + length as u32,
        ..outer
    }
}

/// Returns the location of the text between the quotes of a JSON string, or None if `string` is another kind of value.
fn string_contents_span(string: Node, sources: &Sources) -> Option<SourceSpan> {
    let contents = sources.text(string.span).strip_prefix('"')?.strip_suffix('"')?;
    Some(subspan(string.span, 1, contents.len()))
}

/// Returns the location of `key`, without its quotes, in the JSON object field whose value is `value`. The key is found
/// by searching backwards from the value.
fn key_span(value: Node, key: &str, sources: &Sources) -> Option<SourceSpan> {
    let before_value = &sources[value.span.file].text[..value.span.start as usize];
    let opening_quote = before_value.rfind(&format!("\"{key}\""))?;
    Some(subspan(
        SourceSpan::start_of(value.span.file),
        opening_quote + 1,
        key.len(),
    ))
}

/// Returns the location of the name in each `$name` of the size formula at `formula`.
fn formula_variable_spans(formula: SourceSpan, sources: &Sources) -> impl Iterator<Item = SourceSpan> {
    let text = sources.text(formula);
    text.match_indices('$').map(move |(dollar, _)| {
        let rest = &text[dollar + 1..];
        let after_name =
            rest.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || character == '_');
        subspan(formula, dollar + 1, rest.len() - after_name.len())
    })
}
