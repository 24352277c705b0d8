//! Turns a file's bytes into text, and back.
//!
//! No encoding is guessed. Code is ASCII in all of them, so a file in GBK or Latin-1 differs from UTF-8 only in its
//! comments. Bytes that are not UTF-8 read as U+FFFD, and are remembered so that they can be written out again.

use std::ops::Range;

const STAND_IN: &str = "\u{fffd}";

/// The bytes of a file that its text does not hold, in order.
#[derive(Clone, Debug, Default)]
pub struct Undecoded(Vec<UndecodedByte>);

#[derive(Clone, Copy, Debug)]
struct UndecodedByte {
    /// Where the U+FFFD that stands for it starts in the text. One may stand for up to three bytes.
    at: u32,
    byte: u8,
}

/// Reads UTF-8, or what a byte order mark says.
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
        let (content, line_end) = line.split_at(length);
        // Read as a backslash, the second half of a character would join the next line to a comment.
        let hidden = content.strip_suffix(b"\\").is_some_and(ends_in_lead_byte);
        let (content, second_half) = content.split_at(length - usize::from(hidden));
        for chunk in content.utf8_chunks() {
            text.push_str(chunk.valid());
            undecoded.set_aside(chunk.invalid(), &mut text);
        }
        undecoded.set_aside(second_half, &mut text);
        text.extend(line_end.iter().map(|&byte| char::from(byte)));
    }
    (text, undecoded)
}

/// Whether the last byte would start a character of two bytes in GBK, Big5 or Shift JIS.
fn ends_in_lead_byte(bytes: &[u8]) -> bool {
    // A byte below 0x80 ends a character in each of them, so counting can start after the last such byte.
    let run = bytes.rsplit(u8::is_ascii).next().unwrap_or_default();
    let ends_halfway =
        |is_lead: fn(u8) -> bool| run.iter().fold(false, |is_halfway, &byte| !is_halfway && is_lead(byte));
    let in_gbk_or_big5 = ends_halfway(|byte| matches!(byte, 0x81..=0xfe));
    let in_shift_jis = ends_halfway(|byte| matches!(byte, 0x81..=0x9f | 0xe0..=0xfc));
    in_gbk_or_big5 || in_shift_jis
}

impl Undecoded {
    /// Adds one U+FFFD to `text` in the place of `bytes`, if there are any.
    fn set_aside(&mut self, bytes: &[u8], text: &mut String) {
        if !bytes.is_empty() {
            self.0.extend(bytes.iter().map(|&byte| UndecodedByte {
                at: text.len() as u32,
                byte,
            }));
            text.push_str(STAND_IN);
        }
    }

    /// Where the first of them stands in the text.
    pub fn first(&self) -> Option<Range<u32>> {
        self.0.first().map(|first| first.at..first.at + STAND_IN.len() as u32)
    }

    /// A part of `text` in UTF-8, with the file's own bytes back in their places.
    pub fn restore(&self, text: &str, part: Range<usize>) -> Vec<u8> {
        let [first, end] =
            [part.start, part.end].map(|offset| self.0.partition_point(|one| (one.at as usize) < offset));
        let mut restored = Vec::with_capacity(part.len());
        let mut copied = part.start;
        for run in self.0[first..end].chunk_by(|one, next| one.at == next.at) {
            let at = run[0].at as usize;
            restored.extend_from_slice(&text.as_bytes()[copied..at]);
            restored.extend(run.iter().map(|one| one.byte));
            copied = at + STAND_IN.len();
        }
        restored.extend_from_slice(&text.as_bytes()[copied..part.end]);
        restored
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_as_they_were() {
        let alphabet = [b'a', b'\\', b'\n', b'\r', 0x81, 0xbd, 0xbf, 0xdc, 0xef, 0xf0];
        for number in 0..100_000 {
            let bytes = [1, 10, 100, 1000, 10_000].map(|digit| alphabet[number / digit % 10]);
            let (text, undecoded) = decode(&bytes);
            assert_eq!(undecoded.restore(&text, 0..text.len()), bytes);
            // Writing a parameter back finds its place by counting characters.
            assert_eq!(text.chars().count(), String::from_utf8_lossy(&bytes).chars().count());
        }
    }
}
