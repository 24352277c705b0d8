//! A JSON reader whose values know their source locations, for error messages and for editing an ISF header in place.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::diagnostic::{Error, Result};
use crate::syntax::source::{SourceSpan, Sources};

/// A JSON value in a source file. It is kept as text, and is parsed each time that it is accessed.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    sources: &'a Sources,
    /// The text at `span`, after [`without_trailing_commas`] has cleaned it.
    text: &'a str,
    pub span: SourceSpan,
}

/// A JSON value together with the name under which it is listed.
pub struct NamedNode<'a> {
    pub name: String,
    pub node: Node<'a>,
}

/// Returns `json` with each trailing comma in a list or an object replaced by a space, so that all offsets stay the
/// same.
pub fn without_trailing_commas(json: &str) -> String {
    let mut cleaned = json.to_owned();
    let mut is_in_string = false;
    let mut is_escaped = false;
    // The last character outside strings that is not white space.
    let mut previous = ',';
    // The offset of `previous`, if that is a comma after an item.
    let mut comma = None;
    for (offset, character) in json.char_indices() {
        if is_in_string {
            is_in_string = is_escaped || character != '"';
            is_escaped = !is_escaped && character == '\\';
        } else if !character.is_whitespace() {
            if let (']' | '}', Some(comma)) = (character, comma) {
                cleaned.replace_range(comma..=comma, " ");
            }
            let follows_item = !matches!(previous, '[' | '{' | ',' | ':');
            comma = (character == ',' && follows_item).then_some(offset);
            is_in_string = character == '"';
            previous = character;
        }
    }
    cleaned
}

impl<'a> Node<'a> {
    /// Parses the JSON `text`, whose location in its file is `span`. A syntax error is reported at its position in that
    /// file.
    pub fn parse(sources: &'a Sources, text: &'a str, span: SourceSpan) -> Result<Self> {
        let whole = Self { sources, text, span };
        match serde_json::from_str(text) {
            Ok(raw) => Ok(whole.child(raw)),
            Err(cause) => Err(whole.syntax_error(&cause)),
        }
    }

    /// Converts serde's error for this node's text into an error at the corresponding position in the source file.
    fn syntax_error(self, cause: &serde_json::Error) -> Error {
        let earlier_lines = self.text.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let line_start: usize = earlier_lines.map(str::len).sum();
        let mut offset = (line_start + cause.column().saturating_sub(1)).min(self.text.len());
        while !self.text.is_char_boundary(offset) {
            offset -= 1;
        }
        let start = self.span.start + offset as u32;
        let span = SourceSpan {
            start,
            end: start,
            ..self.span
        };

        let message = cause.to_string();
        let without_position = message.split(" at line ").next().unwrap_or_default();
        self.sources
            .error(span, format!("the header is not JSON: {without_position}"))
    }

    /// Returns the node for `raw`, which must borrow from this node's text. Its location is computed from its address.
    fn child(self, raw: &'a RawValue) -> Self {
        let text = raw.get();
        let offset = text.as_ptr().addr() - self.text.as_ptr().addr();
        let start = self.span.start + offset as u32;
        let span = SourceSpan {
            start,
            end: start + text.len() as u32,
            ..self.span
        };
        Self { text, span, ..self }
    }

    /// Returns an error that points at this JSON value.
    pub fn error(self, message: impl Into<String>) -> Error {
        self.sources.error(self.span, message)
    }

    /// Returns the fields of a JSON object, or None if this value is not an object. If a key is repeated, the last one
    /// wins.
    pub fn fields(self) -> Option<BTreeMap<String, Self>> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.text).ok()?;
        Some(fields.into_iter().map(|(key, raw)| (key, self.child(raw))).collect())
    }

    /// Returns the field `key` of a JSON object. A field that is null counts as missing.
    pub fn get(self, key: &str) -> Option<Self> {
        self.fields()?.remove(key).filter(|value| value.text != "null")
    }

    /// Returns the items of a JSON list, or None if this value is not a list.
    fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).ok()?;
        Some(items.into_iter().map(|raw| self.child(raw)).collect())
    }

    /// Returns the items of a JSON list. Any other value is treated as a list of one item.
    pub fn items_or_self(self) -> Vec<Self> {
        self.items().unwrap_or(vec![self])
    }

    /// Returns the items of the field `key`, which must be a list of objects. A missing field gives an empty list.
    pub fn object_list(self, key: &str) -> Result<Vec<Self>> {
        let Some(list) = self.get(key) else {
            return Ok(Vec::new());
        };
        let Some(items) = list.items() else {
            return Err(list.error(format!("{key} must be a list, in square brackets")));
        };
        match items.iter().find(|item| item.fields().is_none()) {
            Some(other) => Err(other.error(format!("each of {key} must be an object, in braces"))),
            None => Ok(items),
        }
    }

    /// Returns the entries of the field `key` with their names, in source order. A missing field gives an empty list.
    ///
    /// ISF allows three forms: an object whose keys are the names, a list of objects that each have a `NAME`, and a
    /// list of names.
    pub fn named_entries(self, key: &str) -> Result<Vec<NamedNode<'a>>> {
        let Some(container) = self.get(key) else {
            return Ok(Vec::new());
        };
        let mut entries = Vec::new();
        if let Some(fields) = container.fields() {
            entries.extend(fields.into_iter().map(|(name, node)| NamedNode { name, node }));
        } else if let Some(items) = container.items() {
            for node in items {
                let name = node.get("NAME").unwrap_or(node).to_text();
                entries.push(NamedNode { name, node });
            }
        } else {
            return Err(container.error(format!("{key} must be an object or a list")));
        }
        entries.sort_by_key(|entry| entry.node.span.start);
        Ok(entries)
    }

    /// Returns the numbers in the field `key`, which is one number or a list of numbers. Returns None if the field is
    /// missing.
    pub fn number_list(self, key: &str) -> Result<Option<Vec<f64>>> {
        let Some(field) = self.get(key) else { return Ok(None) };
        let numbers = field.items_or_self().into_iter().map(Self::to_number);
        Ok(Some(numbers.collect::<Result<_>>()?))
    }

    /// Returns the contents of a JSON string. Any other value is returned as it is written.
    pub fn to_text(self) -> String {
        serde_json::from_str(self.text).unwrap_or_else(|_| self.text.to_owned())
    }

    /// Returns this JSON value as a finite number. `true` and `false` count as 1 and 0, and quotes are ignored, because
    /// ISF authors use all these forms interchangeably.
    pub fn to_number(self) -> Result<f64> {
        let text = self.to_text().trim().to_ascii_lowercase();
        let number = text.parse::<bool>().map(f64::from).or_else(|_| text.parse());
        match number {
            Ok(number) if number.is_finite() => Ok(number),
            _ => Err(self.error("this must be a number")),
        }
    }

    /// Whether the field `key` is present, and is true or a number other than zero.
    pub fn flag(self, key: &str) -> Result<bool> {
        match self.get(key) {
            Some(field) => Ok(field.to_number()? != 0.0),
            None => Ok(false),
        }
    }
}
