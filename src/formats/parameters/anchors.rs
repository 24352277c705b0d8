//! Finds a literal again after its file has been edited.
//!
//! A literal's name is its place, such as `fog.glsl:12:20`, and an edit can put another number there. So whatever stores
//! such a name also stores an [`Anchor`]: several hashes of the tokens around the literal, each of which outlasts other
//! edits. The literal is found if the hashes that still fit exactly one literal all fit the same one.
//!
//! Screenshots store the hashes, so the way that each is computed must not change.

use std::collections::{BTreeMap, HashMap, HashSet};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::undeclared::split_location_name;
use crate::project::Project;
use crate::project::parameters::{Anchor, AnchorMatch, Parameter, Setting};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{FileId, SourceSpan};

/// A number token, with all of its hashes.
struct Literal {
    /// The offset of the token's end, which a sign before it does not move.
    end: u32,
    keys: Vec<u64>,
}

impl Project {
    /// Returns the anchor of the literal at `place`.
    pub(super) fn anchor_at(&self, place: SourceSpan) -> Anchor {
        let literals = self.literals_in(place.file);
        let owners = sole_owners(&literals);
        let literal = literals.iter().find(|literal| literal.end == place.end);
        let keys = literal.into_iter().flat_map(|literal| literal.keys.iter().copied());
        Anchor(keys.filter(|key| owners.contains_key(key)).collect())
    }

    /// Returns the anchors of the literals that are parameters, by their names.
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
        let owners = sole_owners(&self.literals_in(file));
        let ends: HashSet<u32> = anchor.0.iter().filter_map(|key| owners.get(key).copied()).collect();
        if ends.len() != 1 {
            return AnchorMatch::Lost;
        }
        let numbers = self.editable_numbers(file);
        let Some(number) = numbers.iter().find(|number| ends.contains(&number.place.end)) else {
            return AnchorMatch::Lost;
        };
        // It may have been given a range or a name since. A value for one number does not fit a whole vector.
        match split_location_name(&number.parameter.name) {
            Some((_, line, column)) => AnchorMatch::Found(format!("{file_name}:{line}:{column}")),
            None if number.component.is_none() => AnchorMatch::Found(number.parameter.name.clone()),
            None => AnchorMatch::Lost,
        }
    }

    /// Returns the settings with each anchored one under its literal's present name, or left out if that is not found.
    pub(crate) fn resolve_anchored_settings(&self, settings: &[Setting]) -> Vec<Setting> {
        let mut followed = Vec::new();
        for setting in settings {
            let Some(anchor) = &setting.anchor else {
                followed.push(setting.clone());
                continue;
            };
            if let AnchorMatch::Found(name) = self.find_literal(&setting.name, anchor) {
                followed.push(Setting {
                    name,
                    ..setting.clone()
                });
            }
        }
        followed
    }

    fn literals_in(&self, file: FileId) -> Vec<Literal> {
        let Some(reader) = self.passes.iter().find(|pass| pass.reads_file(file)) else {
            return Vec::new();
        };
        let tokens = tokenize(&self.sources[file].text, reader.language(), file);
        let mut literals = Vec::new();
        for item in split_into_items(&tokens) {
            add_literals(&item, &mut literals);
        }
        // Even a literal in one of two equal functions is found in a file in which only numbers have changed.
        let file_shape = Shape::of(&tokens).hash;
        for (index, literal) in (0..).zip(&mut literals) {
            literal.keys.push(combine(&[6, file_shape, index]));
        }
        literals
    }
}

/// Returns the end of the literal that each key fits, for the keys that fit only one.
fn sole_owners(literals: &[Literal]) -> HashMap<u64, u32> {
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

/// Splits a file into its functions, global declarations and directives, and each of those into statements. It works on
/// the text as written, so that a literal in a macro has one place, and a parameter that steers an `#if` changes nothing.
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

fn add_literals(item: &[&[Token]], literals: &mut Vec<Literal>) {
    let function = xxh3_64(function_name(item[0]).as_bytes());
    let shapes: Vec<u64> = item.iter().map(|statement| Shape::of(statement).hash).collect();
    let item_shape = combine(&shapes);
    let mut index_in_item = 0;
    for (position, statement) in item.iter().enumerate() {
        let text = statement.iter().fold(0, |hash, token| extend(hash, &token.text));
        let count = statement.iter().filter(|token| token.kind == TokenKind::Number).count() as u64;
        let previous_shape = position.checked_sub(1).map_or(0, |previous| shapes[previous]);
        let mut start = Shape::default();
        let mut index = 0;
        for token in *statement {
            start.add(token);
            if token.kind != TokenKind::Number {
                continue;
            }
            let keys = vec![
                // The statement is as it was, anywhere in the file, in its function, or after the same neighbour.
                combine(&[0, text, index]),
                combine(&[1, function, text, index]),
                combine(&[2, function, previous_shape, text, index]),
                // Only numbers have changed, in the statement or in the whole function.
                combine(&[3, function, shapes[position], index]),
                combine(&[4, item_shape, index_in_item]),
                // The statement has changed after the literal, and has as many numbers as before.
                combine(&[5, function, extend(start.hash, &token.text), count]),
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

/// Returns the name in a function's head, or nothing for any other statement.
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

/// A hash of tokens that leaves out the values of numbers, and the minus signs before them.
#[derive(Default)]
struct Shape {
    hash: u64,
    /// The hash before the minus signs at the end.
    hash_before_signs: u64,
}

impl Shape {
    fn of(tokens: &[Token]) -> Self {
        let mut shape = Self::default();
        for token in tokens {
            shape.add(token);
        }
        shape
    }

    fn add(&mut self, token: &Token) {
        self.hash = if token.kind == TokenKind::Number {
            extend(self.hash_before_signs, "0")
        } else {
            extend(self.hash, &token.text)
        };
        if !token.is("-") {
            self.hash_before_signs = self.hash;
        }
    }
}

fn extend(hash: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), hash)
}

fn combine(parts: &[u64]) -> u64 {
    let add = |hash, part: &u64| xxh3_64_with_seed(&part.to_le_bytes(), hash);
    parts.iter().fold(0, add)
}
