//! Parameters: the numbers in a shader that the user can change without editing it.
//!
//! A parameter's value stays where it was written, as tokens that are tagged with the parameter's index. By default
//! those tokens compile to the same constant as on Shadertoy. The compiler can also replace them with a uniform.
//!
//! Start with [`Parameter`]. A [`Setting`] overrides its [`Value`], and its [`Control`] describes its slider.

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
    /// Finds the literal that a stored setting applies to. It takes priority over the line and column in `name`.
    pub(crate) anchor: Option<Anchor>,
}

/// When a setting is silently ignored.
#[derive(Clone, Debug, PartialEq)]
pub enum DiscardRule {
    /// The setting is never ignored, so an unknown name or a value of the wrong type is an error.
    Never,
    /// The setting is ignored if its name is unknown or its value has the wrong type.
    IfInvalid,
    /// The setting is ignored if it is invalid, or if the parameter's default is no longer this value.
    IfDefaultDiffersFrom(Value),
}

impl Setting {
    /// Creates a setting. `name` is a parameter, a constant without a range, or the location of any number as
    /// `FILE:LINE:COLUMN`. `value` is a number, `true` or `false`, comma-separated numbers, or a colour such as
    /// `#ff8800`.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            discard_rule: DiscardRule::Never,
            anchor: None,
        }
    }

    /// Creates a setting that turns the undeclared number `name` into a parameter, without changing its value.
    pub(crate) fn expose(name: &str) -> Self {
        Self::optional(name, "")
    }

    /// Creates a setting that is ignored if the shader has no such parameter or `value` has the wrong type.
    pub(crate) fn optional(name: &str, value: &str) -> Self {
        Self {
            discard_rule: DiscardRule::IfInvalid,
            ..Self::new(name, value)
        }
    }
}

/// One of a shader's parameters. [`Frame::set_parameter`](crate::Frame::set_parameter) gives it a value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// The name that the shader declares.
    pub name: String,
    /// The value that the parameter was loaded with, as one number for each component. A bool is 0 or 1.
    pub value: Vec<f32>,
    /// The minimum and maximum of each component, for a slider. Values outside the range are allowed.
    pub range: Option<Vec<[f32; 2]>>,
    /// The increment of a slider.
    pub step: Option<f32>,
    /// Whether the parameter is a colour.
    pub is_color: bool,
    /// Whether the parameter takes only whole numbers.
    pub is_whole: bool,
}

/// A scalar or vector in a shader whose value the user can change.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// The value that is written in the source.
    pub default: Value,
    /// The value after the settings have been applied.
    pub value: Value,
    pub control: Control,
    /// Whether the value is used during loading, as in an `#if`, so that changing it means loading the source again.
    pub requires_reload: bool,
    /// Where the parameter is declared. There is at least one declaration, and several passes may each have their own.
    pub declarations: Vec<ParameterDeclaration>,
    /// If the parameter is a literal that a setting names by its location, the anchor that finds it after an edit.
    pub anchor: Option<Anchor>,
}

impl Parameter {
    /// Returns whether the shader declares this as a parameter. Otherwise it is an ordinary constant or literal, which
    /// is a parameter only while a setting names it.
    pub fn is_declared(&self) -> bool {
        !matches!(self.declarations[0].kind, DeclarationKind::Undeclared { .. })
    }

    /// Returns the public description of the parameter, with its numbers as `f32`.
    pub(super) fn info(&self) -> ParameterInfo {
        let to_f32 = |bounds: &[f64; 2]| bounds.map(|bound| bound as f32);
        let range = self.control.range.as_ref();
        ParameterInfo {
            name: self.name.clone(),
            value: self.value.numbers.iter().map(|&number| number as f32).collect(),
            range: range.map(|range| range.iter().map(to_f32).collect()),
            step: self.control.step.map(|step| step as f32),
            is_color: self.control.is_color,
            is_whole: self.value.scalar != Scalar::Float,
        }
    }
}

/// One declaration of a parameter in the source, with what is needed to write a new value there.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterDeclaration {
    /// The span of each number in the default value, including its sign. A `uniform` may have no default.
    pub literals: Vec<SourceSpan>,
    pub kind: DeclarationKind,
}

/// The syntax that declares a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclarationKind {
    /// A macro, constant or variable, which Shadertoy accepts unchanged.
    Constant,
    /// An `#iUniform` directive.
    Directive {
        /// The whole directive.
        line: SourceSpan,
        /// Whether the default has no constructor, as in `#iUniform vec2 size = 1`.
        is_bare: bool,
    },
    /// A GLSL `uniform`. It has the span of the whole statement, if that declares nothing else.
    Uniform(Option<SourceSpan>),
    /// A constant without a range, or a literal in the code.
    Undeclared {
        /// The whole value, including any constructor.
        whole: SourceSpan,
        /// Whether a `-` comes directly before the value, so that writing a negative value would form `--`.
        follows_minus: bool,
    },
}
