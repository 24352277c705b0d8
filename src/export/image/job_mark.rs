//! The mark that each frame of an image sequence carries to identify the job that rendered it. `--resume` keeps only
//! the frames that have the current job's mark.

use std::fmt;

use jiff::civil::DateTime;

/// The name under which the mark is stored: a PNG text chunk's keyword, an EXR attribute's name, or the start of a JPEG
/// comment.
pub const KEY: &str = "halfshade:job";

/// Identifies a job. As text, it is the fingerprint in 32 hex digits, followed by a space and the date if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobMark {
    /// A hash of everything that affects the job's pixels.
    pub fingerprint: u128,
    /// `iDate` at frame 0, if the shader reads it and it came from the system clock. A resumed job continues from it.
    pub date: Option<DateTime>,
}

impl JobMark {
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let fingerprint = u128::from_str_radix(words.next()?, 16).ok()?;
        let date = match words.next() {
            Some(word) => Some(word.parse().ok()?),
            None => None,
        };
        Some(Self { fingerprint, date })
    }
}

impl fmt::Display for JobMark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.fingerprint)?;
        if let Some(date) = self.date {
            write!(out, " {date}")?;
        }
        Ok(())
    }
}
