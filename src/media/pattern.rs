//! File names with a placeholder for the frame number, such as `frames/%04d.png`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::disk::parent_folder;

/// The path of an image sequence, split at the placeholder for the frame number.
#[derive(Clone, Debug)]
pub struct FramePattern {
    folder: PathBuf,
    /// The part of the file name before the number.
    prefix: String,
    /// The width to which the number is padded with zeros.
    min_digits: usize,
    /// The part of the file name after the number.
    suffix: String,
}

impl FramePattern {
    /// Parses a path whose file name contains `%d` or `%0Nd`, or returns `None` if it contains neither. If there are
    /// several, the last one is the placeholder. Every other `%` is an ordinary character.
    pub fn parse(path: &Path) -> Option<Self> {
        let folder = path.parent()?;
        let name = path.file_name()?.to_str()?;
        for (percent_index, _) in name.rmatch_indices('%') {
            if let Some((width, suffix)) = name[percent_index + 1..].split_once('d')
                && let Some(min_digits) = parse_width(width)
            {
                return Some(Self {
                    folder: folder.to_owned(),
                    prefix: name[..percent_index].to_owned(),
                    min_digits,
                    suffix: suffix.to_owned(),
                });
            }
        }
        None
    }

    /// Returns the path of the file for frame `number`.
    pub fn path(&self, number: u32) -> PathBuf {
        let width = self.min_digits;
        let name = format!("{}{number:0width$}{}", self.prefix, self.suffix);
        self.folder.join(name)
    }

    /// Returns the sorted numbers within `frames` for which a file seems to exist. The folder is listed only once, so
    /// the range may be huge. Case and zero padding are ignored, so a file may be spelled differently from
    /// [`Self::path`].
    pub fn existing_frames(&self, frames: Range<u32>) -> Vec<u32> {
        let Ok(entries) = fs::read_dir(parent_folder(&self.path(0))) else {
            // A folder can be writable and yet not listable.
            return frames.filter(|&number| self.path(number).exists()).collect();
        };
        // Many file systems ignore case.
        let prefix = self.prefix.to_lowercase();
        let suffix = self.suffix.to_lowercase();
        let frame_number = |entry: fs::DirEntry| {
            let name = entry.file_name().to_str()?.to_lowercase();
            name.strip_prefix(&prefix)?.strip_suffix(&suffix)?.parse().ok()
        };
        let mut numbers: Vec<u32> = entries
            .flatten()
            .filter_map(frame_number)
            .filter(|number| frames.contains(number))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

/// Parses the text between the `%` and the `d` of a frame number placeholder, and returns the width to pad to. The
/// text must be empty, or a zero followed by the width, as in `04`.
fn parse_width(text: &str) -> Option<usize> {
    if text.is_empty() {
        return Some(0);
    }
    let digits = text.strip_prefix('0')?;
    // `parse` alone would accept a sign.
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse::<u8>().ok().map(usize::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_or_zero_padded_d_is_a_placeholder() {
        let path_of_frame_7 = |name: &str| FramePattern::parse(Path::new(name)).map(|pattern| pattern.path(7));
        for (name, expected) in [
            ("%d.png", "7.png"),
            ("a/%04d.png", "a/0007.png"),
            ("%010d.png", "0000000007.png"),
            ("my%20dog-%02d.png", "my%20dog-07.png"),
            ("%02d-my%20dog.png", "07-my%20dog.png"),
            ("%d at 50%.png", "7 at 50%.png"),
        ] {
            assert_eq!(path_of_frame_7(name), Some(expected.into()), "{name}");
        }
        for name in [
            "my%20dog.png",
            "%4d.png",
            "%+4d.png",
            "%0+4d.png",
            "%0d.png",
            "100%.png",
            "%s.png",
            "%d/a.png",
        ] {
            assert_eq!(path_of_frame_7(name), None, "{name}");
        }
    }
}
