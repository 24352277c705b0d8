//! Finds where an ISF header spells the names of its inputs and buffers, so that an editor can rename them.

use super::header::named;
use super::json::Node;
use crate::syntax::source::{SourceSpan, Sources};

/// The place of each name in the header `root`, without quotes or `$`.
pub fn spellings(root: Node, sources: &Sources) -> Vec<SourceSpan> {
    let mut places = Vec::new();
    let mut buffers = root.objects("PASSES").unwrap_or_default();
    for input in root.objects("INPUTS").unwrap_or_default() {
        places.extend(input.get("NAME").and_then(|name| unquoted(name, sources)));
    }
    for pass in &buffers {
        places.extend(pass.get("TARGET").and_then(|name| unquoted(name, sources)));
    }
    for list in ["IMPORTED", "PERSISTENT_BUFFERS"] {
        let is_object = root.get(list).and_then(Node::fields).is_some();
        for (name, entry) in named(root, list).unwrap_or_default() {
            places.extend(if is_object {
                key_before(entry, &name, sources)
            } else {
                unquoted(entry.get("NAME").unwrap_or(entry), sources)
            });
            buffers.push(entry);
        }
    }
    for buffer in buffers {
        for formula in ["WIDTH", "HEIGHT"].into_iter().filter_map(|side| buffer.get(side)) {
            places.extend(variables(formula.place, sources));
        }
    }
    places
}

fn part(whole: SourceSpan, start: usize, length: usize) -> SourceSpan {
    let start = whole.start + start as u32;
    SourceSpan {
        start,
        end: start + length as u32,
        ..whole
    }
}

/// The contents of a string. None for any other value.
fn unquoted(string: Node, sources: &Sources) -> Option<SourceSpan> {
    let inside = sources.text(string.place).strip_prefix('"')?.strip_suffix('"')?;
    Some(part(string.place, 1, inside.len()))
}

/// The key of an object's `value`.
fn key_before(value: Node, key: &str, sources: &Sources) -> Option<SourceSpan> {
    let before = &sources[value.place.file].text[..value.place.start as usize];
    let quote = before.rfind(&format!("\"{key}\""))?;
    Some(part(SourceSpan::start_of(value.place.file), quote + 1, key.len()))
}

/// Each `$name` in a formula.
fn variables(formula: SourceSpan, sources: &Sources) -> impl Iterator<Item = SourceSpan> {
    let text = sources.text(formula);
    text.match_indices('$').map(move |(dollar, _)| {
        let rest = &text[dollar + 1..];
        let after = rest.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
        part(formula, dollar + 1, rest.len() - after.len())
    })
}
