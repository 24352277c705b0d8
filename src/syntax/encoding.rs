//! Decodes a file's bytes into text, in a way that lets the original bytes be restored.
//!
//! No encoding is guessed. Shader code is ASCII in every encoding, so a file in GBK or Latin-1 differs from UTF-8 only
//! in its comments. Bytes that are not valid UTF-8 are decoded as U+FFFD, and are saved so that they can be written out
//! again.

use std::ops::Range;

const REPLACEMENT_CHARACTER: &str = "\u{fffd}";

/// The bytes of a file that were replaced by U+FFFD in its decoded text, in order.
#[derive(Clone, Debug, Default)]
pub struct Undecoded(Vec<UndecodedByte>);

#[derive(Clone, Copy, Debug)]
struct UndecodedByte {
    /// The offset in the text of the U+FFFD that replaces this byte. One U+FFFD may replace up to three bytes.
    offset: u32,
    byte: u8,
}

/// Decodes `bytes` as UTF-8, or in the encoding that their byte order mark names. Returns the text, in which invalid
/// UTF-8 has become U+FFFD, and the bytes that were replaced.
pub fn decode(bytes: &[u8]) -> (String, Undecoded) {
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if !has_errors || encoding != encoding_rs::UTF_8 {
        return (text.into_owned(), Undecoded::default());
    }

    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut text = String::with_capacity(bytes.len());
    let mut undecoded = Undecoded::default();
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let length = line.len() - usize::from(line.ends_with(b"\r") || line.ends_with(b"\n"));
        let (content, line_break) = line.split_at(length);
        // The second byte of a double-byte character can have the value of a backslash. At the end of a line it would
        // act as a line continuation and join the next line to a comment, so it is replaced too.
        let has_false_backslash = content.strip_suffix(b"\\").is_some_and(ends_in_lead_byte);
        let (content, false_backslash) = content.split_at(length - usize::from(has_false_backslash));
        for chunk in content.utf8_chunks() {
            text.push_str(chunk.valid());
            undecoded.push_replacement(chunk.invalid(), &mut text);
        }
        undecoded.push_replacement(false_backslash, &mut text);
        text.extend(line_break.iter().map(|&byte| char::from(byte)));
    }
    (text, undecoded)
}

/// Whether the last of `bytes` would be the first half of a double-byte character in GBK, Big5 or Shift JIS.
fn ends_in_lead_byte(bytes: &[u8]) -> bool {
    // A byte below 0x80 ends a character in all three encodings, so only the bytes after the last such byte matter.
    let tail = bytes.rsplit(u8::is_ascii).next().unwrap_or_default();
    let ends_inside_character = |is_lead_byte: fn(u8) -> bool| {
        let mut expects_second_byte = false;
        for &byte in tail {
            expects_second_byte = !expects_second_byte && is_lead_byte(byte);
        }
        expects_second_byte
    };
    let in_gbk_or_big5 = ends_inside_character(|byte| matches!(byte, 0x81..=0xfe));
    let in_shift_jis = ends_inside_character(|byte| matches!(byte, 0x81..=0x9f | 0xe0..=0xfc));
    in_gbk_or_big5 || in_shift_jis
}

impl Undecoded {
    /// Appends one U+FFFD to `text` in place of `bytes`, and saves those bytes. Does nothing if `bytes` is empty.
    fn push_replacement(&mut self, bytes: &[u8], text: &mut String) {
        if bytes.is_empty() {
            return;
        }
        let offset = text.len() as u32;
        self.0.extend(bytes.iter().map(|&byte| UndecodedByte { offset, byte }));
        text.push_str(REPLACEMENT_CHARACTER);
    }

    /// Returns the byte range in the decoded text of the first U+FFFD that replaces invalid bytes.
    pub fn first_range(&self) -> Option<Range<u32>> {
        let start = self.0.first()?.offset;
        Some(start..start + REPLACEMENT_CHARACTER.len() as u32)
    }

    /// Returns the bytes of `text[range]`, with the file's original bytes in place of each U+FFFD that decoding
    /// inserted.
    pub fn restore(&self, text: &str, range: Range<usize>) -> Vec<u8> {
        let first = self.0.partition_point(|saved| (saved.offset as usize) < range.start);
        let end = self.0.partition_point(|saved| (saved.offset as usize) < range.end);

        let mut restored = Vec::with_capacity(range.len());
        let mut copied_up_to = range.start;
        for replaced in self.0[first..end].chunk_by(|a, b| a.offset == b.offset) {
            let offset = replaced[0].offset as usize;
            restored.extend_from_slice(&text.as_bytes()[copied_up_to..offset]);
            restored.extend(replaced.iter().map(|saved| saved.byte));
            copied_up_to = offset + REPLACEMENT_CHARACTER.len();
        }
        restored.extend_from_slice(&text.as_bytes()[copied_up_to..range.end]);
        restored
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_and_restoring_gives_back_any_bytes() {
        let alphabet = [b'a', b'\\', b'\n', b'\r', 0x81, 0xbd, 0xbf, 0xdc, 0xef, 0xf0];
        for number in 0..100_000 {
            let bytes = [1, 10, 100, 1000, 10_000].map(|digit| alphabet[number / digit % 10]);
            let (text, undecoded) = decode(&bytes);
            assert_eq!(undecoded.restore(&text, 0..text.len()), bytes);
            // Writing a parameter back to its file finds the position by counting characters.
            assert_eq!(text.chars().count(), String::from_utf8_lossy(&bytes).chars().count());
        }
    }
}
