//! File names with a place for a frame's number, as in `frames/%04d.png`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::disk::parent_folder;

#[derive(Clone, Debug)]
pub struct FramePattern {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl FramePattern {
    /// None if the file's name has no `%d` or `%0Nd`. The last of those counts, and any other `%` is itself.
    pub fn parse(path: &Path) -> Option<Self> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = match width.strip_prefix('0') {
                Some(count) if count.bytes().all(|byte| byte.is_ascii_digit()) => count.parse::<u8>().ok()?.into(),
                _ if width.is_empty() => 0,
                _ => return None,
            };
            Some(Self {
                folder: folder.to_owned(),
                before: name[..at].to_owned(),
                digits,
                after: after.to_owned(),
            })
        })
    }

    pub fn path(&self, number: u32) -> PathBuf {
        self.folder.join(format!(
            "{}{number:0digits$}{}",
            self.before,
            self.after,
            digits = self.digits
        ))
    }

    /// In order, those of `frames` whose names may be taken. One listing finds them, however long the range is.
    pub fn existing_frames(&self, frames: Range<u32>) -> Vec<u32> {
        let Ok(entries) = fs::read_dir(parent_folder(&self.path(0))) else {
            // A folder can be writable and yet not listable.
            return frames.filter(|&number| self.path(number).exists()).collect();
        };
        // Many file systems ignore case.
        let [before, after] = [&self.before, &self.after].map(|part| part.to_lowercase());
        let number_of = |entry: fs::DirEntry| {
            let name = entry.file_name().to_str()?.to_lowercase();
            name.strip_prefix(&before)?.strip_suffix(&after)?.parse().ok()
        };
        let mut numbers: Vec<u32> = entries
            .flatten()
            .filter_map(number_of)
            .filter(|number| frames.contains(number))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_or_zero_padded_d_is_a_place() {
        let seventh = |name: &str| FramePattern::parse(Path::new(name)).map(|pattern| pattern.path(7));
        for (name, expected) in [
            ("%d.png", "7.png"),
            ("a/%04d.png", "a/0007.png"),
            ("%010d.png", "0000000007.png"),
            ("my%20dog-%02d.png", "my%20dog-07.png"),
            ("%02d-my%20dog.png", "07-my%20dog.png"),
            ("%d at 50%.png", "7 at 50%.png"),
        ] {
            assert_eq!(seventh(name), Some(expected.into()), "{name}");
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
            assert_eq!(seventh(name), None, "{name}");
        }
    }
}
