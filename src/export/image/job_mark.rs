//! What a numbered picture carries to tell which job drew it, so that `--resume` keeps no frame of another.

use std::fmt;

use jiff::civil::DateTime;

/// The name of the PNG chunk and the EXR attribute, and the start of the JPEG comment.
pub const KEY: &str = "halfshade:job";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobMark {
    /// Of all that decides the pixels.
    pub fingerprint: u128,
    /// `iDate` at frame 0, if the shader reads it and it came from the clock. A resumed job goes on with it.
    pub date: Option<DateTime>,
}

impl JobMark {
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let fingerprint = u128::from_str_radix(words.next()?, 16).ok()?;
        let date = words.next().map(str::parse).transpose().ok()?;
        Some(Self { fingerprint, date })
    }
}

impl fmt::Display for JobMark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.fingerprint)?;
        self.date.map_or(Ok(()), |date| write!(out, " {date}"))
    }
}
