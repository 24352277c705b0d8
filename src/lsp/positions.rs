//! The protocol counts lines from 0 and columns in UTF-16, and names files by URIs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use url::Url;

use crate::Location;

/// A buffer that has no file gets a name in the working folder.
pub fn path_of(uri: &Value) -> Option<PathBuf> {
    let uri = Url::parse(uri.as_str()?).ok()?;
    let unnamed = || std::path::absolute(format!("{}-{}", uri.scheme(), uri.path().replace(['/', '\\'], "-"))).ok();
    if uri.scheme() == "file" {
        uri.to_file_path().ok()
    } else {
        unnamed()
    }
}

pub fn uri_of(path: &Path) -> Option<String> {
    Url::from_file_path(std::path::absolute(path).ok()?)
        .ok()
        .map(String::from)
}

pub fn range_of(location: &Location) -> Value {
    let position = |characters: usize| {
        let character: usize = location.text.chars().take(characters).map(char::len_utf16).sum();
        json!({ "line": location.line.saturating_sub(1), "character": character })
    };
    let start = location.column.saturating_sub(1);
    json!({ "start": position(start), "end": position(start + location.length) })
}

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let ends = text
            .match_indices(['\n', '\r'])
            .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self {
            text,
            starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect(),
        }
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut left) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let start = self.starts.get(line as usize).copied().unwrap_or(self.text.len());
        let before = self.text[start..].chars().take_while(|letter| {
            let is_before = left > 0 && !matches!(letter, '\n' | '\r');
            left = left.saturating_sub(letter.len_utf16() as u64);
            is_before
        });
        Some(start + before.map(char::len_utf8).sum::<usize>())
    }

    pub fn offsets(&self, range: &Value) -> Option<Range<usize>> {
        let (start, end) = (self.offset(&range["start"])?, self.offset(&range["end"])?);
        Some(start..end.max(start))
    }

    pub fn range(&self, offsets: Range<usize>) -> Value {
        let position = |offset: usize| {
            let line = self.starts.partition_point(|&start| start <= offset) - 1;
            json!({ "line": line, "character": self.text[self.starts[line]..offset].encode_utf16().count() })
        };
        json!({ "start": position(offsets.start), "end": position(offsets.end) })
    }
}
