//! Numbers in a shader that the user may change without editing it.
//!
//! A parameter's value stays where it was written, as tokens that carry the parameter's number. Left alone they are
//! the constant that the site would see. The compiler can put a read of a uniform in their place.

mod anchor;
mod control;
mod midi_binding;
mod value;

pub use self::anchor::{Anchor, AnchorMatch};
pub use self::control::{Control, Widget};
pub use self::midi_binding::MidiBinding;
pub use self::value::{Scalar, Value};
use crate::syntax::source::SourceSpan;

/// A value for one of a shader's parameters, as `--set NAME=VALUE` gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) discard_rule: DiscardRule,
    /// For a stored setting of a literal, what finds that literal. It counts for more than the place in the name.
    pub(crate) anchor: Option<Anchor>,
}

/// When a setting is dropped in silence, where it would otherwise be an error.
#[derive(Clone, Debug, PartialEq)]
pub enum DiscardRule {
    Never,
    IfInvalid,
    /// Also once the source no longer has this default.
    IfDefaultDiffersFrom(Value),
}

impl Setting {
    /// `name` may also be a constant with no range, or the place of any number as `FILE:LINE:COLUMN`. `value` is a
    /// number, `true` or `false`, numbers between commas, or a colour such as `#ff8800`.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            discard_rule: DiscardRule::Never,
            anchor: None,
        }
    }
}

/// One of a shader's parameters. [`Frame::set_parameter`](crate::Frame::set_parameter) gives it a value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// As the shader declares it.
    pub name: String,
    /// One number for each component, as it was loaded. A bool is 0 or 1.
    pub value: Vec<f32>,
    /// The least and the most of each component, to guide a slider.
    pub range: Option<Vec<[f32; 2]>>,
    /// What a slider should move by.
    pub step: Option<f32>,
    /// Whether it is a colour.
    pub is_color: bool,
    /// Whether it takes only whole numbers.
    pub is_whole: bool,
}

impl Setting {
    /// Makes a parameter of a number that the shader does not declare as one, and leaves it its value.
    pub(crate) fn expose(name: &str) -> Self {
        Self::optional(name, "")
    }

    pub(crate) fn optional(name: &str, value: &str) -> Self {
        Self {
            discard_rule: DiscardRule::IfInvalid,
            ..Self::new(name, value)
        }
    }
}

impl Parameter {
    /// Any other is a parameter only while a setting names it.
    pub fn is_declared(&self) -> bool {
        !matches!(self.declarations[0].kind, DeclarationKind::Undeclared { .. })
    }

    pub(super) fn info(&self) -> ParameterInfo {
        let Control {
            range, step, is_color, ..
        } = &self.control;
        ParameterInfo {
            name: self.name.clone(),
            value: self.value.numbers.iter().map(|&number| number as f32).collect(),
            range: range
                .as_ref()
                .map(|range| range.iter().map(|ends| ends.map(|end| end as f32)).collect()),
            step: step.map(|step| step as f32),
            is_color: *is_color,
            is_whole: self.value.scalar != Scalar::Float,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// What the source says.
    pub default: Value,
    pub value: Value,
    pub control: Control,
    /// The preprocessor looks at it, so a new value means reading the source again.
    pub requires_reload: bool,
    /// Where it is declared; several passes may each do that.
    pub declarations: Vec<ParameterDeclaration>,
    /// For a literal that a setting has named, what finds it again after an edit.
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParameterDeclaration {
    /// The numbers of its default, with their signs. A `uniform` may have none.
    pub literals: Vec<SourceSpan>,
    pub kind: DeclarationKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclarationKind {
    /// One that the site takes as it is.
    Constant,
    /// With its whole line. Its default may be one bare number that stands for a vector.
    Directive { line: SourceSpan, is_bare: bool },
    /// With its whole declaration, if that declares nothing else.
    Uniform(Option<SourceSpan>),
    /// A constant with no range, or a number in the code, with its whole value.
    Undeclared { whole: SourceSpan, follows_minus: bool },
}
