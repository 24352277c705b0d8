//! A parameter's slider or other widget, as parsed from a trailing comment such as `// [0, 2]` or from `#iUniform`.

use super::value::parse_number;
use super::{MidiBinding, Scalar, Value};
use crate::diagnostic::closest_match;
use crate::syntax::lexer::Token;

/// The brackets that may enclose the range of an `#iUniform`.
const BRACKETS: [(&str, &str); 2] = [("{", "}"), ("[", "]")];
/// The separators that authors write between the bounds of a range, in the order in which they are tried.
const SEPARATORS: [&str; 9] = [",", "...", "..", "…", ";", " to ", "~", " - ", "-"];
/// Parts of a name which suggest that a vector is a colour.
const COLOR_WORDS: [&str; 4] = ["col", "tint", "rgb", "albedo"];
/// The ratio of maximum to minimum from which a slider is logarithmic.
const LOGARITHMIC_RATIO: f64 = 100.0;

/// How the user interface edits a parameter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Control {
    /// The minimum and maximum of each component's slider. Values outside the range are allowed.
    pub range: Option<Vec<[f64; 2]>>,
    pub step: Option<f64>,
    pub is_color: bool,
    /// The widget to show instead of sliders.
    pub widget: Option<Widget>,
    pub midi_binding: Option<MidiBinding>,
}

/// An alternative to sliders.
#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// A menu of values with their labels.
    Menu(Vec<(f64, String)>),
    /// A 2D pad for choosing a point. Without a range, the pad covers the canvas in pixels.
    Point,
    /// A button that makes a bool true for one frame.
    Event,
}

impl Control {
    /// A colour picker.
    pub const COLOR: Self = Self {
        range: None,
        step: None,
        is_color: true,
        widget: None,
        midi_binding: None,
    };

    /// Returns whether a range is positive and so wide that its slider and MIDI knob use a logarithmic scale.
    pub fn is_logarithmic([min, max]: [f64; 2]) -> bool {
        min > 0.0 && max / min >= LOGARITHMIC_RATIO
    }

    /// Maps the `position` of a MIDI knob, from 0 to 1, to a value for one `component` of the parameter. The position
    /// selects a menu entry, or else a point in the component's range, which is 0 to 1 by default.
    pub fn value_at_position(&self, position: f64, component: usize, scalar: Scalar) -> f64 {
        if let Some(Widget::Menu(entries)) = &self.widget {
            let index = (position * (entries.len() as f64 - 1.0)).round() as usize;
            if let Some((number, _)) = entries.get(index) {
                return *number;
            }
        }

        let [min, max] = self.range.as_ref().map_or([0.0, 1.0], |range| range[component]);
        let number = match self.step {
            Some(step) => (min + (position * (max - min) / step).round() * step).min(max),
            None if Self::is_logarithmic([min, max]) => min * (max / min).powf(position),
            None => min + position * (max - min),
        };
        if scalar == Scalar::Float {
            // The value may be written into the source, so it is rounded to seven significant digits.
            format!("{number:.6e}").parse().unwrap_or(number)
        } else {
            number.round()
        }
    }

    /// Guesses a control for a number whose author declared no range. In order of preference, the result is a range
    /// that `comment` mentions and that contains `value`, a colour picker if `name` suggests a colour, or a range with
    /// round bounds that has `value` near its middle.
    pub fn guess(name: &str, value: &Value, comment: &str) -> Self {
        if let Some(open) = comment.find('[')
            && let Some(Ok(control)) = Self::from_comment(&comment[open..], value)
            && control.contains(value)
        {
            return control;
        }

        let has_negative = value.numbers.iter().any(|&number| number < 0.0);
        let lowercase_name = name.to_lowercase();
        let has_color_name = COLOR_WORDS.iter().any(|word| lowercase_name.contains(word));
        if has_color_name && can_be_color(value) && !has_negative {
            return Self::COLOR;
        }

        let magnitude = value.numbers.iter().map(|number| number.abs()).fold(0.0, f64::max);
        let max = match value.scalar {
            Scalar::Bool => 1.0,
            Scalar::Float => round_upper_bound(magnitude),
            Scalar::Int | Scalar::Uint => round_upper_bound(magnitude).max(4.0),
        };
        let is_signed = has_negative || (magnitude == 0.0 && value.scalar == Scalar::Float);
        let min = if is_signed { -max } else { 0.0 };
        Self::from_range(value, &[min], &[max], None).unwrap_or_default()
    }

    /// Returns whether every component of `value` is within the range. Without a range, every value is.
    fn contains(&self, value: &Value) -> bool {
        let mut components = self.range.iter().flatten().zip(&value.numbers);
        components.all(|(&[min, max], number)| (min..=max).contains(number))
    }

    /// Parses `[0, 2]`, `[0..2]`, `[0, 2, 0.1]` or `[color]` at the start of a comment, and any MIDI binding after it.
    /// Returns None if the comment is about something else, and an error if it looks like a range but is not valid.
    pub fn from_comment(comment: &str, value: &Value) -> Option<Result<Self, String>> {
        let parsed = Self::from_brackets(comment, value)?;
        let after_brackets = comment.split_once(']').map_or("", |(_, after)| after);
        Some(parsed.and_then(|control| control.with_midi_binding(after_brackets)))
    }

    /// Returns this control with the MIDI binding that `text` starts with, or with none.
    fn with_midi_binding(mut self, text: &str) -> Result<Self, String> {
        self.midi_binding = MidiBinding::parse(text)?.map(|(binding, _)| binding);
        Ok(self)
    }

    /// Parses the square brackets at the start of a comment as a range or as `[color]`. Returns None if they contain
    /// something else, such as a unit, and an error if they look like a range but are not valid.
    fn from_brackets(comment: &str, value: &Value) -> Option<Result<Self, String>> {
        let after_open = comment.trim_start().strip_prefix('[')?;
        let inside = after_open.split(']').next().unwrap_or_default();
        let word = inside.trim().to_ascii_lowercase();

        if after_open.contains(']') {
            if word == "color" || word == "colour" {
                if !can_be_color(value) {
                    return Some(Err("[color] is for a vec3 or a vec4".into()));
                }
                return Some(Ok(Self::COLOR));
            }
            match parse_numbers(inside).as_deref() {
                // One number, as in `[1]`, refers to a footnote.
                Some([_]) => return None,
                Some(&[min, max]) => return Some(Self::from_range(value, &[min], &[max], None)),
                Some(&[min, max, step]) => return Some(Self::from_range(value, &[min], &[max], Some(step))),
                _ => {}
            }
        }

        let starts_like_number = word.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
        let is_misspelled_color = closest_match(&word, ["color"]).is_some();
        if starts_like_number || word.contains(',') || is_misspelled_color {
            return Some(Err("write a range as [0, 2] or [0, 2, 0.1], or [color]".into()));
        }
        None
    }

    /// Parses the end of an `#iUniform` line, `in { 0.0, 2.0 } step 0.1`. The range and the step are both optional.
    pub fn from_directive(tokens: &[Token], value: &Value) -> Result<Self, String> {
        const USAGE: &str = "write a range as `in { 0.0, 2.0 }`, and a step after it as `step 0.1`";

        let mut range = tokens;
        let mut step = None;
        if let Some(keyword) = tokens.iter().position(|token| token.is("step")) {
            let (step_value, _) = Value::from_tokens(&tokens[keyword + 1..]).ok_or(USAGE)?;
            step = Some(step_value.numbers[0]);
            range = &tokens[..keyword];
        }

        match range {
            [] => Ok(Self {
                step: step.filter(|&step| step > 0.0),
                ..Self::default()
            }),
            [keyword, open, bounds @ .., close]
                if keyword.is("in") && BRACKETS.contains(&(open.text.as_str(), close.text.as_str())) =>
            {
                let (min, max) = split_bounds(bounds).ok_or(USAGE)?;
                Self::from_range(value, &min.numbers, &max.numbers, step)
            }
            _ => Err(USAGE.into()),
        }
    }

    /// Creates sliders for `value` that go from `min` to `max`. Each bound has one number for each component, or one
    /// number for all of them. Fails if a range is empty or the step is not positive.
    pub fn from_range(value: &Value, min: &[f64], max: &[f64], step: Option<f64>) -> Result<Self, String> {
        let floats = value.to_float_type();
        let (Some(min), Some(max)) = (floats.with_numbers(min), floats.with_numbers(max)) else {
            return Err("the range's bounds do not fit the value".into());
        };
        let bounds = min.numbers.into_iter().zip(max.numbers);
        let range: Vec<_> = bounds.map(|(min, max)| [min, max]).collect();

        if range.iter().any(|[min, max]| min >= max) {
            return Err("a range must go from a smaller number to a larger one".into());
        }
        if step.is_some_and(|step| !step.is_normal() || step < 0.0) {
            return Err("a range's step must be above 0".into());
        }
        Ok(Self {
            range: Some(range),
            step,
            ..Self::default()
        })
    }
}

/// Returns whether `value` is a vector of three or four floats.
fn can_be_color(value: &Value) -> bool {
    value.scalar == Scalar::Float && value.numbers.len() >= 3
}

/// Returns a round upper bound for a slider whose value is `magnitude`: the smallest number of the form 1, 2 or 5 times
/// a power of ten that is at least twice as large. For 0 it returns 1.
fn round_upper_bound(magnitude: f64) -> f64 {
    let power_of_ten: f64 = if magnitude > 0.0 {
        format!("1e{}", magnitude.log10().floor()).parse().unwrap_or(1.0)
    } else {
        1.0
    };
    let candidates = [1.0, 2.0, 5.0, 10.0, 20.0].map(|factor| factor * power_of_ten);
    candidates
        .into_iter()
        .find(|&bound| bound >= 2.0 * magnitude)
        .unwrap_or(1.0)
}

/// Parses `text` as a list of numbers with one of the [`SEPARATORS`] between them, or else as a single number.
fn parse_numbers(text: &str) -> Option<Vec<f64>> {
    for separator in SEPARATORS {
        let numbers: Option<Vec<f64>> = text.split(separator).map(parse_number).collect();
        if let Some(numbers) = numbers
            && numbers.len() > 1
        {
            return Some(numbers);
        }
    }
    Some(vec![parse_number(text)?])
}

/// Parses the tokens `MIN, MAX`. A bound may be a vector with commas of its own, so each comma is tried in turn.
fn split_bounds(tokens: &[Token]) -> Option<(Value, Value)> {
    for (index, token) in tokens.iter().enumerate() {
        if token.is(",")
            && let Some((min, _)) = Value::from_tokens(&tokens[..index])
            && let Some((max, _)) = Value::from_tokens(&tokens[index + 1..])
        {
            return Some((min, max));
        }
    }
    None
}
