//! Gathers the parameters that a shader declares, gives them their settings, and writes values back.

mod anchors;
mod declare;
pub mod undeclared;
pub mod write_back;

pub use self::declare::declare_in_code;
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, closest_match};
use crate::limits;
use crate::project::parameters::{Control, DiscardRule, Parameter, ParameterDeclaration, Setting, Value};

/// The parameters of all passes, gathered while they are read.
#[derive(Default)]
pub struct ParameterCollector {
    pub found: Vec<Parameter>,
    settings: Vec<Setting>,
    /// The names of settings that were for something other than a parameter.
    claimed: Vec<String>,
}

impl ParameterCollector {
    /// `undeclared` are those that the settings make.
    pub fn new(settings: &[Setting], undeclared: Vec<Parameter>) -> Self {
        let mut parameters = Self {
            found: Vec::new(),
            settings: settings.to_vec(),
            claimed: Vec::new(),
        };
        let with_value = |one: Parameter| Parameter {
            value: parameters.value_of(&one.name, &one.default),
            ..one
        };
        parameters.found = undeclared.into_iter().map(with_value).collect();
        parameters
    }

    fn value_of(&self, name: &str, default: &Value) -> Value {
        let applies = |setting: &&Setting| {
            setting.name == name
                && !matches!(&setting.discard_rule, DiscardRule::IfDefaultDiffersFrom(old) if old != default)
        };
        let set = self
            .settings
            .iter()
            .rev()
            .filter(applies)
            .find_map(|setting| default.parse_same_type(&setting.value));
        set.unwrap_or_else(|| default.clone())
    }

    /// The value that the user has given for `name`.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings
            .iter()
            .rfind(|setting| setting.name == name)
            .map(|setting| setting.value.as_str())
    }

    /// The same for a uniform that cannot be a parameter, whose setting is then no error.
    pub fn claim_setting(&mut self, name: &str) -> Option<String> {
        let value = self.setting(name)?.to_owned();
        self.claimed.push(name.to_owned());
        Some(value)
    }

    /// Returns the parameter's number, or None if there are too many. Declarations that agree are one parameter; a namesake becomes `NAME.2`.
    fn add(&mut self, name: &str, default: Value, control: Control, site: ParameterDeclaration) -> Option<usize> {
        let is_namesake = |other: &Parameter| {
            other.is_declared()
                && other
                    .name
                    .strip_prefix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if let Some(index) = self
            .found
            .iter()
            .position(|other| is_namesake(other) && other.default == default)
        {
            let sites = &mut self.found[index].declarations;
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
        let value = self.value_of(&name, &default);
        self.found.push(Parameter {
            name,
            default,
            value,
            control,
            requires_reload: false,
            declarations: vec![site],
            anchor: None,
        });
        Some(self.found.len() - 1)
    }

    /// Fails if a setting that may not lapse has found no parameter, or does not fit its type.
    pub fn check_settings(&self) -> Result<()> {
        let must_fit =
            |setting: &&Setting| setting.discard_rule == DiscardRule::Never && !self.claimed.contains(&setting.name);
        for Setting { name, value, .. } in self.settings.iter().filter(must_fit) {
            let fault = match self.found.iter().find(|parameter| parameter.name == *name) {
                Some(parameter) if parameter.default.parse_same_type(value).is_some() => continue,
                Some(parameter) => format!("{name} takes {}, not `{value}`", parameter.default.describe_type()),
                None => match closest_match(name, self.found.iter().map(|parameter| parameter.name.as_str())) {
                    Some(near) => format!("unknown parameter `{name}`; did you mean `{near}`?"),
                    None => format!("unknown parameter `{name}`"),
                },
            };
            return Err(
                Error::from(Diagnostic::error(fault).hint(self.listing())).with_default_kind(ErrorKind::Parameter)
            );
        }
        Ok(())
    }

    fn listing(&self) -> String {
        if self.found.is_empty() {
            return "this shader has no parameters; declare one as `#define FOG 0.3 // [0, 2]`".into();
        }
        let all: Vec<_> = self
            .found
            .iter()
            .map(|one| format!("{}={}", one.name, one.default))
            .collect();
        format!("the parameters and their defaults are: {}", all.join(" "))
    }
}
