//! JSON whose values know their places in a file.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::diagnostic::{Error, Result};
use crate::syntax::source::{SourceSpan, Sources};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    sources: &'a Sources,
    /// The text at `place`, as [`without_trailing_commas`] left it.
    text: &'a str,
    pub place: SourceSpan,
}

/// Returns `json` with a space in the place of each comma that follows the last item of a list or an object.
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
    /// Parses `text`, which stands at `place`.
    pub fn parse(sources: &'a Sources, text: &'a str, place: SourceSpan) -> Result<Self> {
        let whole = Self { sources, text, place };
        serde_json::from_str(text).map(|raw| whole.part(raw)).map_err(|fault| {
            let before: usize = text
                .split_inclusive('\n')
                .take(fault.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let near = (before + fault.column().saturating_sub(1)).min(text.len());
            let start = place.start + (0..=near).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0) as u32;
            let cause = fault.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            sources.error(
                SourceSpan {
                    start,
                    end: start,
                    ..place
                },
                format!("the header is not JSON: {cause}"),
            )
        })
    }

    /// `raw` borrows from this one's text.
    fn part(self, raw: &'a RawValue) -> Self {
        let start = self.place.start + (raw.get().as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Self {
            text: raw.get(),
            place: SourceSpan {
                start,
                end: start + raw.get().len() as u32,
                ..self.place
            },
            ..self
        }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        self.sources.error(self.place, message)
    }

    /// None if it is no object. Of a key that is repeated, the last counts.
    pub fn fields(self) -> Option<BTreeMap<String, Self>> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.text).ok()?;
        Some(fields.into_iter().map(|(key, raw)| (key, self.part(raw))).collect())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.fields()?.remove(key).filter(|value| value.text != "null")
    }

    /// None if it is no list.
    pub fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).ok()?;
        Some(items.into_iter().map(|raw| self.part(raw)).collect())
    }

    /// The objects in the list under `key`, which may be missing.
    pub fn objects(self, key: &str) -> Result<Vec<Self>> {
        let Some(list) = self.get(key) else {
            return Ok(Vec::new());
        };
        let items = list
            .items()
            .ok_or_else(|| list.error(format!("{key} must be a list, in square brackets")))?;
        match items.iter().find(|item| item.fields().is_none()) {
            Some(other) => Err(other.error(format!("each of {key} must be an object, in braces"))),
            None => Ok(items),
        }
    }

    /// A string's contents, or any other value as it is written.
    pub fn words(self) -> String {
        serde_json::from_str(self.text).unwrap_or_else(|_| self.text.to_owned())
    }

    /// Authors write numbers and bools for one another, and either in quotes.
    pub fn number(self) -> Result<f64> {
        let words = self.words().trim().to_ascii_lowercase();
        let number = words.parse::<bool>().map(f64::from).or_else(|_| words.parse());
        number
            .ok()
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.error("this must be a number"))
    }

    pub fn is_on(self, key: &str) -> Result<bool> {
        Ok(self
            .get(key)
            .map(Self::number)
            .transpose()?
            .is_some_and(|number| number != 0.0))
    }
}
