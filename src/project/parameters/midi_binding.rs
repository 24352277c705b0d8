//! The knob or pad of a MIDI controller that moves a parameter, as the words after its range name it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MidiBinding {
    pub is_note: bool,
    /// The numbers after it are for a vector's further components.
    pub number: u8,
    /// From 1. None is any.
    pub channel: Option<u8>,
}

impl MidiBinding {
    /// Reads `cc 21`, `note 36` or `cc 21 channel 2` from the start of `text`, and also returns the length of that.
    pub fn parse(text: &str) -> Result<Option<(Self, usize)>, String> {
        let (is_note, number, rest) = match (numbered("cc", text), numbered("note", text)) {
            (Some((number, rest)), _) => (false, number, rest),
            (_, Some((number, rest))) => (true, number, rest),
            _ => return Ok(None),
        };
        let (channel, rest) = numbered("channel", rest).map_or((None, rest), |(channel, rest)| (Some(channel), rest));
        if number > 127 || channel.is_some_and(|channel| !(1..=16).contains(&channel)) {
            return Err("MIDI's controllers and notes go from 0 to 127, and its channels from 1 to 16".into());
        }
        Ok(Some((
            Self {
                is_note,
                number,
                channel,
            },
            text.len() - rest.len(),
        )))
    }

    /// Which component `turned` moves, if there are that many.
    pub fn component_for(self, turned: Self) -> Option<usize> {
        let is_alike = self.is_note == turned.is_note && self.channel.is_none_or(|own| Some(own) == turned.channel);
        turned
            .number
            .checked_sub(self.number)
            .filter(|_| is_alike)
            .map(usize::from)
    }
}

/// The number after `word`, and the rest of `text`.
fn numbered<'a>(word: &str, text: &'a str) -> Option<(u8, &'a str)> {
    let (first, rest) = text.trim_start().split_at_checked(word.len())?;
    let rest = rest.trim_start();
    let (digits, rest) = rest.split_at(rest.find(|next: char| !next.is_ascii_digit()).unwrap_or(rest.len()));
    (first.eq_ignore_ascii_case(word) && !digits.is_empty()).then(|| (digits.parse().unwrap_or(u8::MAX), rest))
}

impl fmt::Display for MidiBinding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", if self.is_note { "note" } else { "cc" }, self.number)?;
        self.channel.map_or(Ok(()), |channel| write!(out, " channel {channel}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_knob_is_told_from_a_remark() {
        let read = |text| MidiBinding::parse(text).map(|found| found.map(|(knob, length)| (knob.to_string(), length)));
        assert_eq!(read(" CC21, the fog"), Ok(Some(("cc 21".into(), 5))));
        assert_eq!(
            read(" note 36 channel 10 kick"),
            Ok(Some(("note 36 channel 10".into(), 19)))
        );
        assert_eq!(
            [read(" note that 1 is a lot"), read("雾"), read("")],
            [Ok(None), Ok(None), Ok(None)]
        );
        assert!(read("cc 128").is_err() && read("cc 1 channel 0").is_err() && read("cc 99999999999").is_err());
    }
}
