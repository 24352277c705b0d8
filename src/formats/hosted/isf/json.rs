//! JSON whose values know their places in a file.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::diagnostic::{Error, Result};
use crate::syntax::source::{Place, Sources};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    sources: &'a Sources,
    pub place: Place,
}

impl<'a> Node<'a> {
    /// The value that fills `place`.
    pub fn parse(sources: &'a Sources, place: Place) -> Result<Self> {
        let (whole, text) = (Self { sources, place }, sources.text(place));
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
                Place {
                    start,
                    end: start,
                    ..place
                },
                format!("the header is not JSON: {cause}"),
            )
        })
    }

    fn text(self) -> &'a str {
        self.sources.text(self.place)
    }

    /// `raw` borrows from this one's text.
    fn part(self, raw: &RawValue) -> Self {
        let start = self.place.start + (raw.get().as_ptr().addr() - self.text().as_ptr().addr()) as u32;
        Self {
            place: Place {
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
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.text()).ok()?;
        Some(fields.into_iter().map(|(key, raw)| (key, self.part(raw))).collect())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.fields()?.remove(key).filter(|value| value.text() != "null")
    }

    /// None if it is no list.
    pub fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text()).ok()?;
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
        serde_json::from_str(self.text()).unwrap_or_else(|_| self.text().to_owned())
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
