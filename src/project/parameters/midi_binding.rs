//! The MIDI knob or pad that controls a parameter, as written after its range: `// [0, 2] cc 21`.

use std::fmt;

const MAX_NUMBER: u8 = 127;
const CHANNEL_COUNT: u8 = 16;

/// A MIDI controller (a knob or a fader) or note (a pad or a key).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MidiBinding {
    pub is_note: bool,
    /// The number of the controller or note. For a vector, the following numbers control the further components.
    pub number: u8,
    /// The MIDI channel, from 1. None means any channel.
    pub channel: Option<u8>,
}

impl MidiBinding {
    /// Parses `cc 21`, `note 36` or `cc 21 channel 2` at the start of `text`. Returns the binding and the number of
    /// bytes that it takes up, or None if `text` starts with something else. Numbers out of range are an error.
    pub fn parse(text: &str) -> Result<Option<(Self, usize)>, String> {
        let controller = parse_labeled_number("cc", text);
        let Some((number, mut rest)) = controller.or_else(|| parse_labeled_number("note", text)) else {
            return Ok(None);
        };
        let mut binding = Self {
            is_note: controller.is_none(),
            number,
            channel: None,
        };
        if let Some((channel, after_channel)) = parse_labeled_number("channel", rest) {
            binding.channel = Some(channel);
            rest = after_channel;
        }

        let is_channel_valid = binding
            .channel
            .is_none_or(|channel| (1..=CHANNEL_COUNT).contains(&channel));
        if number > MAX_NUMBER || !is_channel_valid {
            return Err("MIDI controllers and notes go from 0 to 127, and channels from 1 to 16".into());
        }
        Ok(Some((binding, text.len() - rest.len())))
    }

    /// Returns which component of the bound parameter a MIDI message from `received` controls: 0 for this binding's
    /// own number, 1 for the next number, and so on. The caller checks that the parameter has that many components.
    /// Returns None for a lower number, another channel or another kind of message.
    pub fn component_for(self, received: Self) -> Option<usize> {
        let is_same_channel = self.channel.is_none() || self.channel == received.channel;
        if self.is_note != received.is_note || !is_same_channel {
            return None;
        }
        received.number.checked_sub(self.number).map(usize::from)
    }
}

/// Parses `label`, in any case, and a number at the start of `text`, as in `cc 21`. Returns the number, which saturates
/// at 255, and the rest of `text`.
fn parse_labeled_number<'a>(label: &str, text: &'a str) -> Option<(u8, &'a str)> {
    let (word, rest) = text.trim_start().split_at_checked(label.len())?;
    let rest = rest.trim_start();
    let digit_count = rest.bytes().take_while(u8::is_ascii_digit).count();
    if !word.eq_ignore_ascii_case(label) || digit_count == 0 {
        return None;
    }
    let (digits, rest) = rest.split_at(digit_count);
    Some((digits.parse().unwrap_or(u8::MAX), rest))
}

/// Writes the binding in the form that [`MidiBinding::parse`] reads.
impl fmt::Display for MidiBinding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.is_note { "note" } else { "cc" };
        write!(out, "{label} {}", self.number)?;
        if let Some(channel) = self.channel {
            write!(out, " channel {channel}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bindings_are_parsed_and_other_comments_are_ignored() {
        let parse =
            |text| MidiBinding::parse(text).map(|found| found.map(|(binding, length)| (binding.to_string(), length)));
        assert_eq!(parse(" CC21, the fog"), Ok(Some(("cc 21".into(), 5))));
        assert_eq!(
            parse(" note 36 channel 10 kick"),
            Ok(Some(("note 36 channel 10".into(), 19)))
        );
        for comment in [" note that 1 is a lot", "雾", ""] {
            assert_eq!(parse(comment), Ok(None), "{comment}");
        }
        for out_of_range in ["cc 128", "cc 1 channel 0", "cc 99999999999"] {
            assert!(parse(out_of_range).is_err(), "{out_of_range}");
        }
    }
}
