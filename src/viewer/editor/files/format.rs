//! Converts between a file's bytes and the editor's text, so that a save changes only what the user has edited.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use similar::{Algorithm, DiffTag};

/// The contents of a file, decoded.
#[derive(Clone)]
pub struct DecodedFile {
    pub bytes: Vec<u8>,
    /// The text with LF as its only line break.
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark_length: usize,
    /// The line break that each line of the file ends with, apart from a last line without one.
    line_breaks: Vec<&'static str>,
}

/// A character that the file's encoding does not have.
#[derive(Debug, PartialEq, Eq)]
pub struct Unencodable {
    pub character: char,
    /// The line's number, from 1.
    pub line: usize,
}

impl DecodedFile {
    /// Decodes `bytes` as UTF-8, or as their byte order mark says. Invalid UTF-8 is read as Windows-1252, which has a
    /// character for every byte. So comments in any other encoding are saved unchanged, even if they look wrong.
    pub fn new(bytes: Vec<u8>) -> Self {
        let (mut encoding, byte_order_mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let content = &bytes[byte_order_mark_length..];
        if encoding == UTF_8 && str::from_utf8(content).is_err() {
            encoding = WINDOWS_1252;
        }
        let (decoded, _) = encoding.decode_without_bom_handling(content);
        let mut line_breaks = Vec::new();
        for (offset, found) in decoded.match_indices(['\r', '\n']) {
            match found {
                "\r" if decoded[offset + 1..].starts_with('\n') => {}
                "\r" => line_breaks.push("\r"),
                _ if decoded[..offset].ends_with('\r') => line_breaks.push("\r\n"),
                _ => line_breaks.push("\n"),
            }
        }
        Self {
            text: normalize_line_breaks(&decoded),
            bytes,
            encoding,
            byte_order_mark_length,
            line_breaks,
        }
    }

    /// Returns the bytes that save `text` in the way of this file: with its encoding, byte order mark and line breaks.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Unencodable> {
        let with_line_breaks = self.restore_line_breaks(text);
        let mut bytes = self.bytes[..self.byte_order_mark_length].to_vec();
        if self.encoding == UTF_16LE {
            bytes.extend(with_line_breaks.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(with_line_breaks.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            let (encoded, _, has_errors) = self.encoding.encode(&with_line_breaks);
            if has_errors && let Some(unencodable) = self.find_unencodable(text) {
                return Err(unencodable);
            }
            bytes.extend_from_slice(&encoded);
        }
        Ok(bytes)
    }

    fn find_unencodable(&self, text: &str) -> Option<Unencodable> {
        let is_unencodable = |character: &char| {
            let (_, _, has_errors) = self.encoding.encode(character.encode_utf8(&mut [0; 4]));
            has_errors
        };
        text.lines().enumerate().find_map(|(index, line)| {
            let character = line.chars().find(is_unencodable)?;
            Some(Unencodable {
                character,
                line: index + 1,
            })
        })
    }

    /// Gives each unchanged line of `text` the line break that it has in the file, and the others the commonest one.
    fn restore_line_breaks(&self, text: &str) -> String {
        let count_of = |kind: &&str| self.line_breaks.iter().filter(|found| *found == kind).count();
        // Of equal counts, `max_by_key` takes the last.
        let commonest = ["\r", "\r\n", "\n"].into_iter().max_by_key(count_of).unwrap_or("\n");
        if count_of(&commonest) == self.line_breaks.len() {
            return text.replace('\n', commonest);
        }

        let old_lines: Vec<_> = self.text.split_inclusive('\n').collect();
        let new_lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut restored = String::with_capacity(text.len());
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            let (tag, old_range, new_range) = operation.as_tag_tuple();
            for (index, line) in new_lines[new_range].iter().enumerate() {
                let mut line_break = match self.line_breaks.get(old_range.start + index) {
                    Some(original) if tag == DiffTag::Equal => *original,
                    _ => commonest,
                };
                // An empty line's LF after a CR would be read as one CRLF.
                if *line == "\n" && line_break == "\n" && restored.ends_with('\r') {
                    line_break = "\r";
                }
                restored += &line.replace('\n', line_break);
            }
        }
        restored
    }
}

/// Replaces each CRLF and each CR with LF.
pub fn normalize_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the bytes of a file after its `old` has been edited into `new`, followed by a new line.
    fn edited(bytes: &[u8]) -> Vec<u8> {
        let file = DecodedFile::new(bytes.to_vec());
        assert_eq!(file.encode(&file.text).unwrap(), bytes);
        file.encode(&file.text.replace("old", "new\n")).unwrap()
    }

    #[test]
    fn a_save_keeps_the_encoding_and_the_line_breaks() {
        assert_eq!(edited(b"old"), b"new\n");
        assert_eq!(edited(b"\xef\xbb\xbfa\r\nold"), b"\xef\xbb\xbfa\r\nnew\r\n");
        assert_eq!(edited(b"a\rold"), b"a\rnew\r");
        assert_eq!(edited(b"a\r\nb\nc\r\nold"), b"a\r\nb\nc\r\nnew\r\n");
        assert_eq!(edited(b"// \xce\xed\x81\x5c\x9d old"), b"// \xce\xed\x81\x5c\x9d new\n");
        assert_eq!(edited(b"\xff\xfeo\0l\0d\0"), b"\xff\xfen\0e\0w\0\n\0");
        assert_eq!(edited(b"\xfe\xff\0o\0l\0d"), b"\xfe\xff\0n\0e\0w\0\n");
    }

    #[test]
    fn a_character_that_the_encoding_lacks_is_named_with_its_line() {
        let file = DecodedFile::new(b"// caf\xe9".to_vec());
        assert_eq!(file.text, "// café");
        let expected = Unencodable {
            character: '雾',
            line: 2,
        };
        assert_eq!(file.encode("// café\n// 雾"), Err(expected));
    }
}
