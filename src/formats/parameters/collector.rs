//! Collects the parameters of all passes, and gives each the value that the user has set.

use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, closest_match};
use crate::limits;
use crate::project::parameters::{
    Control, DeclarationKind, DiscardRule, Parameter, ParameterDeclaration, Setting, Value,
};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::SourceSpan;

/// The parameters that have been found while a shader is loaded, and the settings for them.
#[derive(Default)]
pub struct ParameterCollector {
    /// The parameters so far. Tokens refer to them by their index.
    pub found: Vec<Parameter>,
    settings: Vec<Setting>,
    /// The names of the settings that an importer has used for something other than a parameter.
    claimed: Vec<String>,
}

/// A declaration of a parameter that has been parsed from the source.
pub(super) struct ParsedParameter<'a> {
    pub name: &'a Token,
    pub default: Value,
    /// The tokens to keep if the parameter has its default value. If there are none, the value is always generated.
    pub default_tokens: &'a [Token],
    pub control: Control,
    /// The span of each number of the default.
    pub literals: Vec<SourceSpan>,
    pub kind: DeclarationKind,
}

impl ParameterCollector {
    /// Creates a collector for `settings`. It starts with `undeclared`, the constants and literals that are parameters
    /// only because a setting names them.
    pub fn new(settings: &[Setting], undeclared: Vec<Parameter>) -> Self {
        let mut collector = Self {
            settings: settings.to_vec(),
            ..Self::default()
        };
        for mut parameter in undeclared {
            parameter.value = collector.initial_value(&parameter.name, &parameter.default);
            collector.found.push(parameter);
        }
        collector
    }

    /// Returns the value of the last valid setting for the parameter `name`, or `default` if there is none. A setting
    /// that was stored for another default is skipped.
    fn initial_value(&self, name: &str, default: &Value) -> Value {
        for setting in self.settings.iter().rev().filter(|setting| setting.name == name) {
            let is_outdated = matches!(&setting.discard_rule, DiscardRule::IfDefaultDiffersFrom(old) if old != default);
            if !is_outdated && let Some(value) = default.parse_same_type(&setting.value) {
                return value;
            }
        }
        default.clone()
    }

    /// Returns the text of the last setting for `name`, if the user has given one.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let setting = self.settings.iter().rfind(|setting| setting.name == name)?;
        Some(&setting.value)
    }

    /// Returns the text of the setting for a uniform that cannot be a parameter, and marks the setting as used, so that
    /// it is not reported as unknown.
    pub fn claim_setting(&mut self, name: &str) -> Option<String> {
        let value = self.setting(name)?.to_owned();
        self.claimed.push(name.to_owned());
        Some(value)
    }

    /// Registers a parameter that the code does not declare, such as an input in an ISF header. Returns GLSL tokens for
    /// its current value. `literals` are the spans of the default's numbers, where a new value can be written.
    pub fn declare(&mut self, name: &Token, default: Value, control: Control, literals: Vec<SourceSpan>) -> Vec<Token> {
        let parsed = ParsedParameter {
            name,
            default,
            default_tokens: &[],
            control,
            literals,
            kind: DeclarationKind::Constant,
        };
        self.register(parsed, Language::Glsl)
    }

    /// Registers a parsed parameter, and returns the tokens of its current value, tagged with its index. Once the limit
    /// on parameters has been reached, it returns the default value without a tag.
    pub(super) fn register(&mut self, parsed: ParsedParameter, language: Language) -> Vec<Token> {
        let declaration = ParameterDeclaration {
            literals: parsed.literals,
            kind: parsed.kind,
        };
        let index = self.find_or_add(&parsed.name.text, parsed.default.clone(), parsed.control, declaration);
        let value = index.map_or(&parsed.default, |index| &self.found[index].value);

        let mut tokens = if *value == parsed.default && !parsed.default_tokens.is_empty() {
            parsed.default_tokens.to_vec()
        } else {
            tokenize_generated(&value.to_code(language), language, parsed.name.span)
        };
        tag_tokens(&mut tokens, index);
        tokens
    }

    /// Records a declaration, and returns the index of its parameter, or None if there are too many parameters.
    ///
    /// Declarations with the same name and default are one parameter. Another default under the same name makes a new
    /// parameter, which is called `NAME.2`, `NAME.3` and so on.
    fn find_or_add(
        &mut self,
        name: &str,
        default: Value,
        control: Control,
        declaration: ParameterDeclaration,
    ) -> Option<usize> {
        let mut same_name_count = 0;
        for (index, known) in self.found.iter_mut().enumerate() {
            let suffix = known.name.strip_prefix(name);
            let has_same_name = suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'));
            if !has_same_name || !known.is_declared() {
                continue;
            }
            if known.default == default {
                if !known.declarations.contains(&declaration) && known.declarations.len() < limits::PARAMETERS {
                    known.declarations.push(declaration);
                }
                return Some(index);
            }
            same_name_count += 1;
        }
        if self.found.len() == limits::PARAMETERS {
            return None;
        }

        let name = match same_name_count {
            0 => name.to_owned(),
            _ => format!("{name}.{}", same_name_count + 1),
        };
        let value = self.initial_value(&name, &default);
        self.found.push(Parameter {
            name,
            default,
            value,
            control,
            requires_reload: false,
            declarations: vec![declaration],
            anchor: None,
        });
        Some(self.found.len() - 1)
    }

    /// Fails if a setting names no parameter, or has a value of the wrong type. Optional and claimed settings are not
    /// checked.
    pub fn check_settings(&self) -> Result<()> {
        for setting in &self.settings {
            let is_required = setting.discard_rule == DiscardRule::Never && !self.claimed.contains(&setting.name);
            if is_required && let Some(message) = self.describe_problem(setting) {
                let error = Diagnostic::error(message).hint(self.list_parameters());
                return Err(Error::from(error).with_default_kind(ErrorKind::Parameter));
            }
        }
        Ok(())
    }

    /// Returns the error message for a setting with an unknown name or an invalid value, or None if it is valid.
    fn describe_problem(&self, setting: &Setting) -> Option<String> {
        let Setting { name, value, .. } = setting;
        let Some(parameter) = self.found.iter().find(|parameter| parameter.name == *name) else {
            let known_names = self.found.iter().map(|parameter| parameter.name.as_str());
            return Some(match closest_match(name, known_names) {
                Some(similar) => format!("unknown parameter `{name}`; did you mean `{similar}`?"),
                None => format!("unknown parameter `{name}`"),
            });
        };
        match parameter.default.parse_same_type(value) {
            Some(_) => None,
            None => Some(format!(
                "{name} takes {}, not `{value}`",
                parameter.default.describe_type()
            )),
        }
    }

    /// Returns a hint that lists the parameters with their defaults, or shows how to declare one if there are none.
    fn list_parameters(&self) -> String {
        if self.found.is_empty() {
            return "this shader has no parameters; declare one as `#define FOG 0.3 // [0, 2]`".into();
        }
        let entries: Vec<_> = self
            .found
            .iter()
            .map(|parameter| format!("{}={}", parameter.name, parameter.default))
            .collect();
        format!("the parameters and their defaults are: {}", entries.join(" "))
    }
}

/// Tags `tokens` as the value of the parameter with this `index`, and lets them count as the user's own code.
pub(super) fn tag_tokens(tokens: &mut [Token], index: Option<usize>) {
    for token in tokens {
        token.parameter = index.map(|index| index as u16);
        token.generated = false;
    }
}
