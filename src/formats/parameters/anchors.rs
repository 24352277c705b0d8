//! Finds a literal again after its file has been edited.
//!
//! A literal is named by its location, such as `fog.glsl:12:20`, and an edit can put another number there. So whatever
//! stores such a name also stores an [`Anchor`]: several hashes of the tokens around the literal, each of which
//! survives a different kind of edit. The literal is found if all hashes that still match exactly one literal match the
//! same one.
//!
//! Screenshots store the hashes, so the way that each is computed must not change.

use std::collections::{BTreeMap, HashMap, HashSet};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::undeclared::split_location_name;
use crate::project::Project;
use crate::project::parameters::{Anchor, AnchorMatch, Parameter, Setting};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{FileId, SourceSpan};

/// A number token, with the hashes of its surroundings.
struct Literal {
    /// The offset of the token's end, which a sign before it does not move.
    end: u32,
    keys: Vec<u64>,
}

impl Project {
    /// Creates an anchor for the literal at `span`, from those of its hashes that no other literal in the file has.
    pub(super) fn anchor_at(&self, span: SourceSpan) -> Anchor {
        let literals = self.literals_in(span.file);
        let unique = unique_keys(&literals);
        let Some(literal) = literals.into_iter().find(|literal| literal.end == span.end) else {
            return Anchor(Vec::new());
        };
        Anchor(
            literal
                .keys
                .into_iter()
                .filter(|key| unique.contains_key(key))
                .collect(),
        )
    }

    /// Returns the anchor of each literal that is a parameter, keyed by the parameter's name.
    pub(crate) fn anchors(&self) -> BTreeMap<String, Anchor> {
        let mut anchors = BTreeMap::new();
        for parameter in &self.parameters {
            if let Some(anchor) = &parameter.anchor {
                anchors.insert(parameter.name.clone(), anchor.clone());
            }
        }
        anchors
    }

    /// Finds the literal that had this name and this anchor in an earlier version of the project.
    pub(crate) fn find_literal(&self, name: &str, anchor: &Anchor) -> AnchorMatch {
        // The search is slow, and most builds change no code.
        let is_unmoved = |known: &Parameter| known.name == name && known.anchor.as_ref() == Some(anchor);
        if self.parameters.iter().any(is_unmoved) {
            return AnchorMatch::Found(name.to_owned());
        }
        let Some((file_name, ..)) = split_location_name(name) else {
            return AnchorMatch::InAnotherShader;
        };
        let Some(file) = self.find_source_file(file_name) else {
            return AnchorMatch::InAnotherShader;
        };
        let owners = unique_keys(&self.literals_in(file));
        let ends: HashSet<u32> = anchor.0.iter().filter_map(|key| owners.get(key).copied()).collect();
        if ends.len() != 1 {
            return AnchorMatch::Lost;
        }
        let numbers = self.editable_numbers(file);
        let Some(number) = numbers.iter().find(|number| ends.contains(&number.span.end)) else {
            return AnchorMatch::Lost;
        };
        // The literal may since have become a named parameter. One number's value cannot be set on a whole vector.
        match split_location_name(&number.parameter.name) {
            Some((_, line, column)) => AnchorMatch::Found(format!("{file_name}:{line}:{column}")),
            None if number.component.is_none() => AnchorMatch::Found(number.parameter.name.clone()),
            None => AnchorMatch::Lost,
        }
    }

    /// Returns `settings` with each anchored setting renamed to its literal's current name. A setting whose literal
    /// cannot be found is dropped.
    pub(crate) fn resolve_anchored_settings(&self, settings: &[Setting]) -> Vec<Setting> {
        let mut resolved = Vec::new();
        for setting in settings {
            let Some(anchor) = &setting.anchor else {
                resolved.push(setting.clone());
                continue;
            };
            if let AnchorMatch::Found(name) = self.find_literal(&setting.name, anchor) {
                resolved.push(Setting {
                    name,
                    ..setting.clone()
                });
            }
        }
        resolved
    }

    /// Returns every number token in `file`, with its hashes.
    fn literals_in(&self, file: FileId) -> Vec<Literal> {
        let Some(reader) = self.passes.iter().find(|pass| pass.reads_file(file)) else {
            return Vec::new();
        };
        let tokens = tokenize(&self.sources[file].text, reader.language(), file);
        let mut literals = Vec::new();
        for item in split_into_items(&tokens) {
            add_literals(&item, &mut literals);
        }
        // If only numbers in the file have changed, this hash finds a literal even in one of two identical functions.
        let file_structure = StructureHash::from_tokens(&tokens).hash;
        for (index, literal) in (0..).zip(&mut literals) {
            literal.keys.push(combine(&[6, file_structure, index]));
        }
        literals
    }
}

/// Maps each hash that belongs to exactly one of `literals` to the end offset of that literal.
fn unique_keys(literals: &[Literal]) -> HashMap<u64, u32> {
    let mut owners = HashMap::new();
    let mut shared = HashSet::new();
    for literal in literals {
        for &key in &literal.keys {
            if owners.insert(key, literal.end).is_some() {
                shared.insert(key);
            }
        }
    }
    owners.retain(|key, _| !shared.contains(key));
    owners
}

/// Splits a file's tokens into top-level items (functions, global declarations and directives), and each item into
/// statements. The tokens are not preprocessed, so a literal in a macro appears once, and a parameter that controls an
/// `#if` does not change the result.
fn split_into_items(tokens: &[Token]) -> Vec<Vec<&[Token]>> {
    let is_directive = |token: &Token| token.starts_line && token.is("#");
    let mut items = Vec::new();
    let mut statements = Vec::new();
    let mut start = 0;
    let mut depth: usize = 0;
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        let is_last = if is_directive(&tokens[start]) {
            next.is_none_or(|next| next.starts_line)
        } else {
            match token.text.as_str() {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            matches!(token.text.as_str(), ";" | "{" | "}") || next.is_none_or(is_directive)
        };
        if is_last {
            statements.push(&tokens[start..=index]);
            start = index + 1;
            if depth == 0 || next.is_none() {
                items.push(std::mem::take(&mut statements));
            }
        }
    }
    items
}

/// Appends each number token of a top-level `item`, which is a list of statements, to `literals`. Each gets six hashes
/// of its surroundings, and each of those survives a different kind of edit.
fn add_literals(item: &[&[Token]], literals: &mut Vec<Literal>) {
    let function = xxh3_64(function_name(item[0]).as_bytes());
    let structures: Vec<u64> = item
        .iter()
        .map(|statement| StructureHash::from_tokens(statement).hash)
        .collect();
    let item_structure = combine(&structures);
    let mut index_in_item = 0;
    for (position, statement) in item.iter().enumerate() {
        let text = statement.iter().fold(0, |hash, token| extend_hash(hash, &token.text));
        let count = statement.iter().filter(|token| token.kind == TokenKind::Number).count() as u64;
        let previous_structure = position.checked_sub(1).map_or(0, |previous| structures[previous]);
        let mut start = StructureHash::default();
        let mut index = 0;
        for token in *statement {
            start.add(token);
            if token.kind != TokenKind::Number {
                continue;
            }
            let keys = vec![
                // The statement is unchanged: anywhere in the file, in the same function, or after the same statement.
                combine(&[0, text, index]),
                combine(&[1, function, text, index]),
                combine(&[2, function, previous_structure, text, index]),
                // Only numbers have changed, in the statement or in the whole function.
                combine(&[3, function, structures[position], index]),
                combine(&[4, item_structure, index_in_item]),
                // The statement has changed after the literal, and has as many numbers as before.
                combine(&[5, function, extend_hash(start.hash, &token.text), count]),
            ];
            literals.push(Literal {
                end: token.span.end,
                keys,
            });
            index += 1;
            index_in_item += 1;
        }
    }
}

/// Returns the function's name if `head` is the signature and opening brace of a function, and otherwise an empty
/// string.
fn function_name(head: &[Token]) -> &str {
    if !head.last().is_some_and(|token| token.is("{")) {
        return "";
    }
    for (index, token) in head.iter().enumerate().skip(1) {
        let is_attribute = index >= 2 && head[index - 2].is("@");
        if token.is("(") && !is_attribute {
            return &head[index - 1].text;
        }
    }
    ""
}

/// A running hash of tokens that ignores the values of numbers and the minus signs before them.
#[derive(Default)]
struct StructureHash {
    hash: u64,
    /// The hash without any trailing minus signs.
    hash_before_signs: u64,
}

impl StructureHash {
    fn from_tokens(tokens: &[Token]) -> Self {
        let mut shape = Self::default();
        for token in tokens {
            shape.add(token);
        }
        shape
    }

    /// Adds `token` to the hash. Every number is hashed as `0`, and cancels the minus signs directly before it.
    fn add(&mut self, token: &Token) {
        self.hash = if token.kind == TokenKind::Number {
            extend_hash(self.hash_before_signs, "0")
        } else {
            extend_hash(self.hash, &token.text)
        };
        if !token.is("-") {
            self.hash_before_signs = self.hash;
        }
    }
}

/// Returns the hash of `text`, seeded with the `hash` of what came before it.
fn extend_hash(hash: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), hash)
}

/// Hashes a sequence of numbers into one.
fn combine(parts: &[u64]) -> u64 {
    let add = |hash, part: &u64| xxh3_64_with_seed(&part.to_le_bytes(), hash);
    parts.iter().fold(0, add)
}
