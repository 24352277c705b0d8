//! Numbers in a shader that the user may change without editing it.
//!
//! A parameter's value stays where it was written, as tokens that carry the parameter's number. Left alone they are
//! the constant that the site would see. The compiler can put a read of a uniform in their place.

mod declare;
mod range;
mod value;
pub mod write_back;

pub use self::declare::{declare_in_code, declare_macro};
pub use self::range::Control;
pub use self::value::{Scalar, Value};
use super::source::Place;
use crate::diagnostic::{Diagnostic, Error, Result, nearest};
use crate::limits;

/// A value for one of a shader's parameters, as `--set NAME=VALUE` gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) lapse: Lapse,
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
    /// `value` is a number, `true` or `false`, or numbers between commas.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), lapse: Lapse::Never }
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
}

/// The parameters of all passes, gathered while they are read.
#[derive(Default)]
pub struct Parameters {
    pub found: Vec<Parameter>,
    settings: Vec<Setting>,
    /// The names of settings that were for something other than a parameter.
    claimed: Vec<String>,
}

impl Parameters {
    pub fn new(settings: &[Setting]) -> Self {
        Self { found: Vec::new(), settings: settings.to_vec(), claimed: Vec::new() }
    }

    /// The value that the user has given for `name`.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|setting| setting.name == name).map(|setting| setting.value.as_str())
    }

    /// The same for a uniform that cannot be a parameter, whose setting is then no error.
    pub fn claim_setting(&mut self, name: &str) -> Option<String> {
        let value = self.setting(name)?.to_owned();
        self.claimed.push(name.to_owned());
        Some(value)
    }

    /// Returns the parameter's number, or None if there are too many. Declarations that agree are one parameter; a namesake becomes `NAME.2`.
    fn add(&mut self, name: &str, default: Value, control: Control, site: Site) -> Option<usize> {
        let is_namesake = |other: &Parameter| {
            other.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if let Some(index) = self.found.iter().position(|other| is_namesake(other) && other.default == default) {
            let sites = &mut self.found[index].sites;
            if !sites.contains(&site) && sites.len() < limits::PARAMETERS {
                sites.push(site);
            }
            return Some(index);
        } else if self.found.len() == limits::PARAMETERS {
            return None;
        }
        let name = match self.found.iter().filter(|other| is_namesake(other)).count() {
            0 => name.to_owned(),
            earlier => format!("{name}.{}", earlier + 1),
        };
        let applies = |setting: &&Setting| {
            setting.name == name && !matches!(&setting.lapse, Lapse::UnlessDefaultIs(old) if *old != default)
        };
        let set = self.settings.iter().rev().filter(applies).find_map(|setting| default.parse_like(&setting.value));
        let value = set.unwrap_or_else(|| default.clone());
        self.found.push(Parameter { name, default, value, control, shapes_code: false, sites: vec![site] });
        Some(self.found.len() - 1)
    }

    /// Fails if a setting that may not lapse has found no parameter, or does not fit its type.
    pub fn finish(self) -> Result<Vec<Parameter>> {
        let must_fit = |setting: &&Setting| setting.lapse == Lapse::Never && !self.claimed.contains(&setting.name);
        for Setting { name, value, .. } in self.settings.iter().filter(must_fit) {
            let fault = match self.found.iter().find(|parameter| parameter.name == *name) {
                Some(parameter) if parameter.default.parse_like(value).is_some() => continue,
                Some(parameter) => format!("{name} takes {}, not `{value}`", parameter.default.describe()),
                None => match nearest(name, self.found.iter().map(|parameter| parameter.name.as_str())) {
                    Some(near) => format!("unknown parameter `{name}`; did you mean `{near}`?"),
                    None => format!("unknown parameter `{name}`"),
                },
            };
            return Err(Error::from(Diagnostic::error(fault).hint(self.listing())));
        }
        Ok(self.found)
    }

    fn listing(&self) -> String {
        if self.found.is_empty() {
            return "this shader has no parameters; declare one as `#define FOG 0.3 // [0, 2]`".into();
        }
        let all: Vec<_> = self.found.iter().map(|one| format!("{}={}", one.name, one.default)).collect();
        format!("the parameters and their defaults are: {}", all.join(" "))
    }
}
