//! Parses the type, the default value and the range of one input in an ISF header.

use super::json::Node;
use crate::diagnostic::{Result, unknown_name_message};
use crate::limits;
use crate::project::parameters::{Control, Scalar, Value, Widget};
use crate::syntax::source::SourceSpan;

pub const CUBEMAP_FACES: usize = 6;
const TYPE_NAMES: [&str; 9] = [
    "float", "bool", "long", "point2D", "color", "event", "image", "audio", "audioFFT",
];
/// The number of samples or frequency bands in an audio input that has no `MAX`.
const DEFAULT_AUDIO_WIDTH: u32 = 512;

/// What an input of an ISF header provides to the shader.
pub enum InputType {
    /// A value that the user can change.
    Parameter {
        default: Value,
        control: Control,
        /// The location of each component of the default in the header, so that a new value can be written back.
        literals: Vec<SourceSpan>,
    },
    /// An image that the user supplies.
    Image,
    /// An image that is `width` pixels wide, and contains the spectrum or the waveform of the audio.
    Audio { is_spectrum: bool, width: u32 },
    /// An image that comes with the shader: one file, or the six faces of a cubemap.
    Imported(Vec<ImportedFile>),
}

/// An image file that an ISF header names.
pub struct ImportedFile {
    /// The path as it is written, relative to the shader.
    pub path: String,
    pub span: SourceSpan,
}

/// Parses the `TYPE` of an entry in an ISF header's `INPUTS` list, together with the other keys that apply to that
/// type.
pub fn parse_input_type(input: Node) -> Result<InputType> {
    let type_node = input.get("TYPE").ok_or_else(|| input.error("this input has no TYPE"))?;
    let type_name = type_node.to_text();
    let (scalar, component_count) = match type_name.as_str() {
        "image" => return Ok(InputType::Image),
        "audio" | "audioFFT" => {
            let width = match input.get("MAX") {
                Some(max) => max.to_number()? as u32,
                None => DEFAULT_AUDIO_WIDTH,
            };
            return Ok(InputType::Audio {
                is_spectrum: type_name == "audioFFT",
                width: width.clamp(1, limits::IMAGE_SIDE),
            });
        }
        "float" => (Scalar::Float, 1),
        "point2D" => (Scalar::Float, 2),
        "color" => (Scalar::Float, 4),
        "long" => (Scalar::Int, 1),
        "bool" | "event" => (Scalar::Bool, 1),
        other => return Err(type_node.error(unknown_name_message("TYPE", other, TYPE_NAMES))),
    };
    let zero = Value {
        scalar,
        numbers: vec![0.0; component_count],
    };
    parse_parameter(input, &type_name, &zero)
}

/// Parses the default value and the control of an ISF `input` that is a parameter. `type_name` is the input's `TYPE`,
/// and `zero` is the zero value of that type.
fn parse_parameter(input: Node, type_name: &str, zero: &Value) -> Result<InputType> {
    let min = input.number_list("MIN")?;
    let max = input.number_list("MAX")?;
    let mut control = Control::default();
    // The range of a `float`, which limits its default.
    let mut float_min = 0.0;
    let mut float_max = 1.0;
    if let (Some(min), Some(max)) = (&min, &max) {
        control = Control::from_range(zero, min, max, None).unwrap_or_default();
        if let (Some(&min), Some(&max)) = (min.first(), max.first()) {
            float_min = min;
            float_max = max;
        }
    }
    let default = parse_default(input, type_name, zero, float_min, float_max)?;

    match type_name {
        "color" => control = Control::COLOR,
        "point2D" => control.widget = Some(Widget::Point),
        "event" => control.widget = Some(Widget::Event),
        "long" if input.get("VALUES").is_some() => control.widget = Some(parse_menu(input)?),
        "long" if control.range.is_none() => control = Control::guess("", &default, ""),
        "float" if control.range.is_none() => control = Control::guess("", &default, "[0, 1]"),
        _ => {}
    }

    // A new value can be written back only if the header lists every component.
    let components = input.get("DEFAULT").map(Node::items_or_self).unwrap_or_default();
    let literals = if components.len() == zero.numbers.len() {
        components.iter().map(|component| component.span).collect()
    } else {
        Vec::new()
    };
    Ok(InputType::Parameter {
        default,
        control,
        literals,
    })
}

/// Returns the initial value of an ISF parameter, whose `TYPE` is `type_name` and whose type has the zero value `zero`.
///
/// A `float` is clamped between `min` and `max`, and is halfway between them if it has no `DEFAULT`. A `bool` without a
/// `DEFAULT` is true, an `event` always starts as false, and a `color` with three components is opaque.
fn parse_default(input: Node, type_name: &str, zero: &Value, min: f64, max: f64) -> Result<Value> {
    let written = input.number_list("DEFAULT")?;
    let numbers = match (type_name, written.as_deref()) {
        ("float", Some(&[value])) => vec![value.max(min).min(max)],
        ("float", None) => vec![min.midpoint(max)],
        ("long", Some(&[value])) => vec![value.trunc()],
        ("bool", Some(&[value])) => vec![f64::from(value != 0.0)],
        ("bool", None) => vec![1.0],
        ("color", Some(&[red, green, blue])) => vec![red, green, blue, 1.0],
        ("event", _) | (_, None) => return Ok(zero.clone()),
        (_, Some(numbers)) => numbers.to_vec(),
    };
    zero.with_numbers(&numbers).ok_or_else(|| {
        let node = input.get("DEFAULT").unwrap_or(input);
        node.error(format!("this DEFAULT must be {}", zero.describe_type()))
    })
}

/// Returns the drop-down menu for a `long` input of an ISF header, from its `VALUES` and `LABELS`. A value that has no
/// label is shown as a number.
fn parse_menu(input: Node) -> Result<Widget> {
    let labels = input.get("LABELS").map(Node::items_or_self).unwrap_or_default();
    let values = input.number_list("VALUES")?.unwrap_or_default();
    let entries = values.into_iter().map(f64::trunc).enumerate().map(|(index, value)| {
        let label = labels.get(index).map_or(value.to_string(), |label| label.to_text());
        (value, label)
    });
    Ok(Widget::Menu(entries.collect()))
}
