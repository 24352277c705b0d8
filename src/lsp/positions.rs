//! Converts between halfshade's paths and byte offsets, and LSP's URIs and positions.
//!
//! LSP counts lines from 0, and columns in UTF-16 code units.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use url::Url;

use crate::Location;

/// Returns the path for a document's URI. A document that has no file, such as `untitled:1`, gets a made-up path in
/// the working directory.
pub fn uri_to_path(uri: &Value) -> Option<PathBuf> {
    let uri = Url::parse(uri.as_str()?).ok()?;
    if uri.scheme() == "file" {
        return uri.to_file_path().ok();
    }
    let name = format!("{}-{}", uri.scheme(), uri.path().replace(['/', '\\'], "-"));
    std::path::absolute(name).ok()
}

pub fn path_to_uri(path: &Path) -> Option<String> {
    let absolute = std::path::absolute(path).ok()?;
    Url::from_file_path(absolute).ok().map(String::from)
}

/// Converts a diagnostic's location, which counts lines and characters from 1, to an LSP range on one line.
pub fn location_to_range(location: &Location) -> Value {
    let position = |character_count: usize| {
        let utf16_column: usize = location.text.chars().take(character_count).map(char::len_utf16).sum();
        json!({ "line": location.line.saturating_sub(1), "character": utf16_column })
    };
    let start = location.column.saturating_sub(1);
    json!({ "start": position(start), "end": position(start + location.length) })
}

/// Converts between byte offsets in a text and LSP positions.
pub struct LineIndex<'a> {
    text: &'a str,
    /// The byte offset at which each line starts.
    line_starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    /// Finds the lines of `text`. As in LSP, a line ends with `\n`, `\r\n` or `\r`.
    pub fn new(text: &'a str) -> Self {
        let mut line_starts = vec![0];
        for (offset, _) in text.match_indices(['\n', '\r']) {
            if !text[offset..].starts_with("\r\n") {
                line_starts.push(offset + 1);
            }
        }
        Self { text, line_starts }
    }

    /// Converts an LSP position to a byte offset, or returns `None` if it is malformed. A position past the end of its
    /// line, or of the text, is clamped to that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let line = position["line"].as_u64()?;
        let mut remaining_units = position["character"].as_u64()?;
        let line_start = self.line_starts.get(line as usize).copied().unwrap_or(self.text.len());
        let mut offset = line_start;
        for character in self.text[line_start..].chars() {
            if remaining_units == 0 || matches!(character, '\n' | '\r') {
                break;
            }
            remaining_units = remaining_units.saturating_sub(character.len_utf16() as u64);
            offset += character.len_utf8();
        }
        Some(offset)
    }

    /// Converts an LSP range to byte offsets, or returns `None` if it is malformed. A reversed range becomes empty.
    pub fn offsets(&self, range: &Value) -> Option<Range<usize>> {
        let start = self.offset(&range["start"])?;
        let end = self.offset(&range["end"])?;
        Some(start..end.max(start))
    }

    /// Converts byte offsets to an LSP range.
    pub fn range(&self, offsets: Range<usize>) -> Value {
        json!({ "start": self.position(offsets.start), "end": self.position(offsets.end) })
    }

    /// Converts a byte offset to an LSP position.
    fn position(&self, offset: usize) -> Value {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let utf16_column = self.text[self.line_starts[line]..offset].encode_utf16().count();
        json!({ "line": line, "character": utf16_column })
    }
}
