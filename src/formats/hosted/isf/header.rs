//! The JSON in an ISF file's first comment: its inputs, its passes and the pictures that it imports.

use std::ops::Range;

use super::json::{Node, without_trailing_commas};
use crate::diagnostic::{Result, unknown_name_message};
use crate::limits;
use crate::project::parameters::{Control, Scalar, Value, Widget};
use crate::syntax::source::{FileId, SourceSpan, Sources};

const TYPES: [&str; 9] = [
    "float", "bool", "long", "point2D", "color", "event", "image", "audio", "audioFFT",
];
/// The samples or bands that a sound has where the header does not say.
const SOUND_WIDTH: u32 = 512;

#[derive(Default)]
pub struct Header {
    pub inputs: Vec<Declared>,
    /// At least one.
    pub passes: Vec<PassEntry>,
    /// Where it spells the names of its inputs and buffers.
    pub names: Vec<SourceSpan>,
}

pub struct Declared {
    pub name: String,
    pub place: SourceSpan,
    pub label: String,
    pub kind: Kind,
}

pub enum Kind {
    Value {
        default: Value,
        control: Control,
        literals: Vec<SourceSpan>,
    },
    Image,
    Sound {
        is_spectrum: bool,
        width: u32,
    },
    /// With the name of each file, of which a cubemap has six.
    Imported(Vec<(String, SourceSpan)>),
}

#[derive(Clone, Default)]
pub struct PassEntry {
    pub target: Option<String>,
    pub is_persistent: bool,
    pub is_float: bool,
    /// The formulas of its width and its height.
    pub size: [Option<(String, SourceSpan)>; 2],
}

/// Where the JSON is, if the first block comment looks like it. Line comments may come before.
pub fn find(text: &str) -> Option<Range<usize>> {
    let mut rest = text.trim_start();
    while rest.starts_with("//") {
        rest = rest[rest.find(['\n', '\r'])?..].trim_start();
    }
    let inside = rest
        .strip_prefix("/*")
        .filter(|inside| inside.trim_start().starts_with('{'))?;
    let start = text.len() - inside.len();
    Some(start..start + inside.find("*/").unwrap_or(inside.len()))
}

impl Header {
    pub fn read(sources: &Sources, file: FileId) -> Result<Self> {
        let Range { start, end } = find(&sources[file].text).unwrap_or_default();
        let json = without_trailing_commas(&sources[file].text[start..end]);
        let root = Node::parse(
            sources,
            &json,
            SourceSpan {
                file,
                start: start as u32,
                end: end as u32,
            },
        )?;
        let mut header = Self::default();
        for input in root.objects("INPUTS")? {
            let name = input.get("NAME").ok_or_else(|| input.error("this input has no NAME"))?;
            let label = input.get("LABEL").map(Node::words).unwrap_or_default();
            header.declare(name.words(), name, label, kind(input)?)?;
        }
        for (name, entry) in named(root, "IMPORTED")? {
            let path = entry.get("PATH").ok_or_else(|| entry.error("this image has no PATH"))?;
            let paths = path.items().unwrap_or(vec![path]);
            if ![1, 6].contains(&paths.len()) {
                return Err(path.error("a PATH is one file, or the six faces of a cubemap"));
            }
            header.declare(
                name,
                entry,
                String::new(),
                Kind::Imported(paths.iter().map(|path| (path.words(), path.place)).collect()),
            )?;
        }

        let kept = named(root, "PERSISTENT_BUFFERS")?;
        for pass in root.objects("PASSES")? {
            if header.passes.len() == limits::PASSES {
                return Err(pass.error(format!("this is one pass more than the limit of {}", limits::PASSES)));
            }
            let target = pass.get("TARGET").filter(|name| !name.words().is_empty());
            let target = target.map(|name| identifier(name.words(), name)).transpose()?;
            // Version 1 says some of it in the list of buffers.
            let buffer = kept
                .iter()
                .find(|(name, _)| Some(name) == target.as_ref())
                .map(|(_, entry)| *entry);
            let side = |key| {
                pass.get(key)
                    .or_else(|| buffer?.get(key))
                    .map(|formula| (formula.words(), formula.place))
            };
            header.passes.push(PassEntry {
                is_persistent: buffer.is_some() || pass.is_on("PERSISTENT")?,
                is_float: pass.is_on("FLOAT")? || buffer.map_or(Ok(false), |buffer| buffer.is_on("FLOAT"))?,
                size: ["WIDTH", "HEIGHT"].map(side),
                target,
            });
        }
        if header.passes.is_empty() {
            header.passes.push(PassEntry::default());
        }
        header.names = super::names::spellings(root, sources);
        Ok(header)
    }

    fn declare(&mut self, name: String, at: Node, label: String, kind: Kind) -> Result<()> {
        if self.inputs.len() == limits::PARAMETERS {
            return Err(at.error(format!(
                "this is one input more than the limit of {}",
                limits::PARAMETERS
            )));
        } else if self.inputs.iter().any(|input| input.name == name) {
            return Err(at.error(format!("`{name}` is declared twice")));
        }
        self.inputs.push(Declared {
            name: identifier(name, at)?,
            place: at.place,
            label,
            kind,
        });
        Ok(())
    }
}

/// A name becomes code, so it must be nothing but a name.
fn identifier(name: String, at: Node) -> Result<String> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_name {
        Ok(name)
    } else {
        Err(at.error(format!("`{name}` cannot be a name in GLSL; use letters, digits and _")))
    }
}

/// What an object holds by name, or a list of names, or a list of objects that each have a `NAME`.
pub fn named<'a>(root: Node<'a>, key: &str) -> Result<Vec<(String, Node<'a>)>> {
    let Some(all) = root.get(key) else {
        return Ok(Vec::new());
    };
    let listed = || {
        Some(
            all.items()?
                .into_iter()
                .map(|item| (item.get("NAME").unwrap_or(item).words(), item))
                .collect(),
        )
    };
    let entries = all.fields().map(|fields| fields.into_iter().collect()).or_else(listed);
    let mut entries: Vec<_> = entries.ok_or_else(|| all.error(format!("{key} must be an object or a list")))?;
    entries.sort_by_key(|(_, entry)| entry.place.start);
    Ok(entries)
}

fn kind(input: Node) -> Result<Kind> {
    let ty = input.get("TYPE").ok_or_else(|| input.error("this input has no TYPE"))?;
    let (scalar, length) = match ty.words().as_str() {
        "image" => return Ok(Kind::Image),
        name @ ("audio" | "audioFFT") => {
            let width = input
                .get("MAX")
                .map(Node::number)
                .transpose()?
                .map_or(SOUND_WIDTH, |most| most as u32);
            return Ok(Kind::Sound {
                is_spectrum: name == "audioFFT",
                width: width.clamp(1, limits::IMAGE_SIDE),
            });
        }
        "float" => (Scalar::Float, 1),
        "point2D" => (Scalar::Float, 2),
        "color" => (Scalar::Float, 4),
        "long" => (Scalar::Int, 1),
        "bool" | "event" => (Scalar::Bool, 1),
        other => return Err(ty.error(unknown_name_message("TYPE", other, TYPES))),
    };
    let zero = Value {
        scalar,
        numbers: vec![0.0; length],
    };
    let parts = |key| input.get(key).map(|value| value.items().unwrap_or(vec![value]));
    let numbers = |key| {
        parts(key)
            .map(|parts| parts.into_iter().map(Node::number).collect::<Result<Vec<_>>>())
            .transpose()
    };
    let (least, most) = (numbers("MIN")?, numbers("MAX")?);
    let ranged = least
        .as_ref()
        .zip(most.as_ref())
        .and_then(|(least, most)| Control::from_range(&zero, least, most, None).ok());
    let end = |end: &Option<Vec<f64>>| end.as_ref().and_then(|end| end.first().copied());
    let (bottom, top) = end(&least).zip(end(&most)).unwrap_or((0.0, 1.0));

    let mut default = numbers("DEFAULT")?;
    let mut control = ranged.unwrap_or_default();
    match (ty.words().as_str(), default.as_deref_mut()) {
        ("float", Some([value])) => *value = value.max(bottom).min(top),
        ("float", None) => default = Some(vec![bottom.midpoint(top)]),
        ("long", Some([value])) => *value = value.trunc(),
        ("bool", Some([value])) => *value = (*value != 0.0).into(),
        ("bool", None) => default = Some(vec![1.0]),
        ("event", _) => default = None,
        ("color", Some([red, green, blue])) => default = Some(vec![*red, *green, *blue, 1.0]),
        _ => {}
    }
    let unfit = || {
        input
            .get("DEFAULT")
            .unwrap_or(input)
            .error(format!("this DEFAULT must be {}", zero.describe_type()))
    };
    let default = default
        .map_or(Some(zero.clone()), |numbers| zero.with_numbers(&numbers))
        .ok_or_else(unfit)?;
    match ty.words().as_str() {
        "color" => control = Control::COLOR,
        "point2D" => control.widget = Some(Widget::Point),
        "event" => control.widget = Some(Widget::Event),
        "long" if input.get("VALUES").is_some() => {
            let labels = parts("LABELS").unwrap_or_default();
            let label = |index: usize, value: f64| labels.get(index).map_or(value.to_string(), |label| label.words());
            let values = numbers("VALUES")?
                .unwrap_or_default()
                .into_iter()
                .map(f64::trunc)
                .enumerate();
            control.widget = Some(Widget::Menu(
                values.map(|(index, value)| (value, label(index, value))).collect(),
            ));
        }
        "float" | "long" if control.range.is_none() => {
            control = Control::guess("", &default, if scalar == Scalar::Float { "[0, 1]" } else { "" });
        }
        _ => {}
    }
    let literals = parts("DEFAULT")
        .filter(|parts| parts.len() == length)
        .unwrap_or_default();
    Ok(Kind::Value {
        default,
        control,
        literals: literals.into_iter().map(|literal| literal.place).collect(),
    })
}
