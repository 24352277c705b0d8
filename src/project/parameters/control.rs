//! How a parameter is offered: the range in a trailing comment, or in an `#iUniform` line.

use super::{MidiBinding, Scalar, Value};
use crate::diagnostic::closest_match;
use crate::syntax::lexer::Token;

/// What may stand around the range of an `#iUniform`.
const BRACKETS: [(&str, &str); 2] = [("{", "}"), ("[", "]")];

/// What authors put between the ends of a range.
const MARKS: [&str; 9] = [",", "...", "..", "…", ";", " to ", "~", " - ", "-"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Control {
    /// The least and the most of each component. They guide a slider, and do not bind.
    pub range: Option<Vec<[f64; 2]>>,
    pub step: Option<f64>,
    pub is_color: bool,
    /// What to offer in place of sliders.
    pub widget: Option<Widget>,
    pub midi_binding: Option<MidiBinding>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// Values with their labels.
    Menu(Vec<(f64, String)>),
    /// A place on a pad, which is the canvas in pixels if there is no range.
    Point,
    /// A button, which makes a bool true for one frame.
    Event,
}

impl Control {
    pub const COLOR: Self = Self {
        range: None,
        step: None,
        is_color: true,
        widget: None,
        midi_binding: None,
    };

    /// Whether a range's ends are so far apart that its slider and its knob go by factors.
    pub fn is_logarithmic([least, most]: [f64; 2]) -> bool {
        least > 0.0 && most / least >= 100.0
    }

    /// What a component is with its knob at `share` of the way, from 0 to 1.
    pub fn value_at_position(&self, share: f64, component: usize, scalar: Scalar) -> f64 {
        if let Some(Widget::Menu(entries)) = &self.widget
            && let Some((number, _)) = entries.get((share * (entries.len() as f64 - 1.0)).round() as usize)
        {
            return *number;
        }
        let [least, most] = self.range.as_ref().map_or([0.0, 1.0], |range| range[component]);
        let number = match self.step {
            Some(step) => (least + (share * (most - least) / step).round() * step).min(most),
            None if Self::is_logarithmic([least, most]) => least * (most / least).powf(share),
            None => least + share * (most - least),
        };
        // It may be written into the source.
        if scalar == Scalar::Float {
            format!("{number:.6e}").parse().unwrap_or(number)
        } else {
            number.round()
        }
    }

    /// For a value whose author gave no range: the one that `comment` mentions, if the value is within it, or else one
    /// with the value near its middle.
    pub fn guess(name: &str, value: &Value, comment: &str) -> Self {
        let numbers = value.numbers.iter().copied();
        let (least, most) = (
            numbers.clone().fold(0.0, f64::min),
            numbers.clone().map(f64::abs).fold(0.0, f64::max),
        );
        let holds_it = |control: &Self| {
            control
                .range
                .iter()
                .flatten()
                .zip(numbers.clone())
                .all(|(&[least, most], number)| (least..=most).contains(&number))
        };
        let mentioned = comment
            .find('[')
            .and_then(|open| Self::from_comment(&comment[open..], value)?.ok());
        let sounds_like_color = ["col", "tint", "rgb", "albedo"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        if let Some(control) = mentioned.filter(holds_it) {
            return control;
        } else if sounds_like_color && value.scalar == Scalar::Float && value.numbers.len() >= 3 && least == 0.0 {
            return Self::COLOR;
        }
        let power = if most > 0.0 {
            format!("1e{}", most.log10().floor()).parse().unwrap_or(1.0)
        } else {
            1.0
        };
        let round = [1.0, 2.0, 5.0, 10.0, 20.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|&end| end >= 2.0 * most)
            .unwrap_or(1.0);
        let end = match value.scalar {
            Scalar::Bool => 1.0,
            Scalar::Float => round,
            Scalar::Int | Scalar::Uint => round.max(4.0),
        };
        let is_signed = least < 0.0 || most == 0.0 && value.scalar == Scalar::Float;
        Self::from_range(value, &[if is_signed { -end } else { 0.0 }], &[end], None).unwrap_or_default()
    }

    /// Reads `[0, 2]`, `[0..2]`, `[0, 2, 0.1]` or `[color]` from the start of a comment. None if the comment is about something
    /// else, and an error if it seems meant as a range and is not one.
    /// A knob may follow.
    pub fn from_comment(comment: &str, value: &Value) -> Option<Result<Self, String>> {
        let knob = MidiBinding::parse(comment.split_once(']').map_or("", |(_, after)| after));
        let with_knob = |control| {
            Ok(Self {
                midi_binding: knob?.map(|(knob, _)| knob),
                ..control
            })
        };
        Some(Self::from_brackets(comment, value)?.and_then(with_knob))
    }

    fn from_brackets(comment: &str, value: &Value) -> Option<Result<Self, String>> {
        let inside = comment.trim_start().strip_prefix('[')?;
        let (inside, is_closed) = inside
            .split_once(']')
            .map_or((inside, false), |(inside, _)| (inside, true));
        let word = inside.trim().to_ascii_lowercase();
        if ["color", "colour"].contains(&word.as_str()) && is_closed {
            let fits = value.scalar == Scalar::Float && value.numbers.len() >= 3;
            return Some(if fits {
                Ok(Self::COLOR)
            } else {
                Err("[color] is for a vec3 or a vec4".into())
            });
        }
        let number = |part: &str| {
            part.trim()
                .parse::<bool>()
                .map(f64::from)
                .ok()
                .or_else(|| part.trim().parse().ok())
        };
        let split = |mark: &&str| {
            inside
                .split(mark)
                .map(number)
                .collect::<Option<Vec<f64>>>()
                .filter(|ends| ends.len() > 1)
        };
        let numbers = MARKS
            .iter()
            .find_map(split)
            .or_else(|| number(inside).map(|one| vec![one]));
        match numbers.as_deref().filter(|_| is_closed) {
            // A footnote.
            Some([_]) => None,
            Some(&[least, most]) => Some(Self::from_range(value, &[least], &[most], None)),
            Some(&[least, most, step]) => Some(Self::from_range(value, &[least], &[most], Some(step))),
            _ => {
                let starts_as_number = word.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
                let seems_meant = starts_as_number || word.contains(',') || closest_match(&word, ["color"]).is_some();
                seems_meant.then(|| Err("write a range as [0, 2] or [0, 2, 0.1], or [color]".into()))
            }
        }
    }

    /// Reads `in { 0.0, 2.0 } step 0.1`, of which either part may be missing.
    pub fn from_directive(tokens: &[Token], value: &Value) -> Result<Self, String> {
        let wrong = || "write a range as `in { 0.0, 2.0 }`, and a step after it as `step 0.1`".to_owned();
        let numbers = |tokens: &[Token]| Value::from_tokens(tokens).map(|(value, _)| value.numbers);
        let (range, step) = match tokens.iter().position(|token| token.is("step")) {
            Some(at) => (&tokens[..at], Some(numbers(&tokens[at + 1..]).ok_or_else(wrong)?[0])),
            None => (tokens, None),
        };
        match range {
            [] => Ok(Self {
                step: step.filter(|&step| step > 0.0),
                ..Self::default()
            }),
            [word, open, ends @ .., close]
                if word.is("in") && BRACKETS.contains(&(open.text.as_str(), close.text.as_str())) =>
            {
                let commas = (0..ends.len()).filter(|&at| ends[at].is(","));
                let mut pairs = commas.filter_map(|at| numbers(&ends[..at]).zip(numbers(&ends[at + 1..])));
                pairs
                    .next()
                    .ok_or_else(wrong)
                    .and_then(|(least, most)| Self::from_range(value, &least, &most, step))
            }
            _ => Err(wrong()),
        }
    }

    pub fn from_range(value: &Value, least: &[f64], most: &[f64], step: Option<f64>) -> Result<Self, String> {
        let floats = Value {
            scalar: Scalar::Float,
            ..value.clone()
        };
        let (least, most) = floats
            .with_numbers(least)
            .zip(floats.with_numbers(most))
            .ok_or("the range's ends do not fit the value")?;
        let range: Vec<_> = least
            .numbers
            .into_iter()
            .zip(most.numbers)
            .map(|(least, most)| [least, most])
            .collect();
        if range.iter().any(|[least, most]| least >= most) {
            return Err("a range goes from a smaller number to a larger one".into());
        } else if step.is_some_and(|step| !step.is_normal() || step < 0.0) {
            return Err("a range's step must be above 0".into());
        }
        Ok(Self {
            range: Some(range),
            step,
            ..Self::default()
        })
    }
}
