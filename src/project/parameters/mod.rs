//! Numbers in a shader that the user may change without editing it.
//!
//! A parameter's value stays where it was written, as tokens that carry the parameter's number. Left alone they are
//! the constant that the site would see. The compiler can put a read of a uniform in their place.

mod anchor;
mod knob;
mod range;
mod value;

pub use self::anchor::{Anchor, Whereabouts};
pub use self::knob::Knob;
pub use self::range::{Control, Widget};
pub use self::value::{Scalar, Value};
use crate::syntax::source::Place;

/// A value for one of a shader's parameters, as `--set NAME=VALUE` gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) lapse: Lapse,
    /// For a stored setting of a literal, what finds that literal. It counts for more than the place in the name.
    pub(crate) anchor: Option<Anchor>,
}

/// When a setting is dropped in silence, where it would otherwise be an error.
#[derive(Clone, Debug, PartialEq)]
pub enum Lapse {
    Never,
    IfItDoesNotFit,
    /// Also once the source no longer has this default.
    UnlessDefaultIs(Value),
}

impl Setting {
    /// `name` may also be a constant with no range, or the place of any number as `FILE:LINE:COLUMN`. `value` is a
    /// number, `true` or `false`, numbers between commas, or a colour such as `#ff8800`.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            lapse: Lapse::Never,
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
    pub(crate) fn opening(name: &str) -> Self {
        Self::if_it_fits(name, "")
    }

    pub(crate) fn if_it_fits(name: &str, value: &str) -> Self {
        Self {
            lapse: Lapse::IfItDoesNotFit,
            ..Self::new(name, value)
        }
    }
}

impl Parameter {
    /// Any other is a parameter only while a setting names it.
    pub fn is_declared(&self) -> bool {
        !matches!(self.sites[0].form, Form::Plain { .. })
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
    pub shapes_code: bool,
    /// Where it is declared; several passes may each do that.
    pub sites: Vec<Site>,
    /// For a literal that a setting has named, what finds it again after an edit.
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// The numbers of its default, with their signs. A `uniform` may have none.
    pub literals: Vec<Place>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// One that the site takes as it is.
    Constant,
    /// With its whole line. Its default may be one bare number that stands for a vector.
    Directive { line: Place, is_bare: bool },
    /// With its whole declaration, if that declares nothing else.
    Uniform(Option<Place>),
    /// A constant with no range, or a number in the code, with its whole value.
    Plain { whole: Place, follows_minus: bool },
}
