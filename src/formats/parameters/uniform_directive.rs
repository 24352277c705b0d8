//! The `#iUniform` directive, with which the VS Code extension declares a parameter.

use super::collector::{ParameterCollector, ParsedParameter};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::parameters::{Control, DeclarationKind, Value};
use crate::syntax::Language;
use crate::syntax::files::Files;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::{SourceSpan, Sources};

/// The parts of the line `#iUniform TYPE NAME = DEFAULT in { MIN, MAX } step STEP`.
struct UniformDirective<'a> {
    /// The type, which has at least one token.
    ty: &'a [Token],
    name: &'a Token,
    /// The tokens after the `=`, if there is one.
    default: Option<&'a [Token]>,
    /// The range and the step, which may both be absent.
    range: &'a [Token],
}

impl<'a> UniformDirective<'a> {
    /// Splits an `#iUniform` line into its parts. Returns None if it lacks a type or a name.
    fn parse(line: &'a [Token]) -> Option<Self> {
        let mut arguments = &line[1..];
        if let [rest @ .., last] = arguments
            && last.is(";")
        {
            arguments = rest;
        }
        // The first two tokens are skipped, because the parameter itself may be named `step`.
        let range_start = (2..arguments.len()).find(|&index| arguments[index].is("in") || arguments[index].is("step"));
        let (declaration, range) = arguments.split_at(range_start.unwrap_or(arguments.len()));

        let mut sides = declaration.splitn(2, |token| token.is("="));
        let (name, ty) = sides.next()?.split_last()?;
        if ty.is_empty() || !name.is_word() {
            return None;
        }
        Some(Self {
            ty,
            name,
            default: sides.next(),
            range,
        })
    }
}

/// Registers the parameter of an `#iUniform` line. Returns the declaration of a constant with the parameter's name and
/// current value, to be added to the shader's code.
pub fn declare(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    line: &[Token],
    language: Language,
) -> Result<Vec<Token>> {
    let parsed = parse_parameter(files, line)?;
    let name = parsed.name;
    let ty = parsed.default.type_name(language);
    let (before_name, after_name) = match language {
        Language::Glsl => (format!("const {ty}"), "=".to_owned()),
        Language::Wgsl => ("const".to_owned(), format!(": {ty} =")),
    };

    let generate = |text: &str| tokenize_generated(text, language, name.span);
    let mut tokens = generate(&before_name);
    tokens.push(name.clone());
    tokens.extend(generate(&after_name));
    tokens.extend(parameters.register(parsed, language));
    tokens.extend(generate(";"));
    Ok(tokens)
}

/// Parses the parameter of an `#iUniform` line. Without a default, it starts at the minimum of its range, or at zero.
/// An invalid range is only a warning.
fn parse_parameter<'a>(files: &mut Files, line: &'a [Token]) -> Result<ParsedParameter<'a>> {
    let sources = &files.sources;
    let Some(directive) = UniformDirective::parse(line) else {
        return Err(sources.error(line[0].span, "write #iUniform float NAME = 0.3 in { 0.0, 2.0 }"));
    };
    let UniformDirective { ty, name, range, .. } = directive;
    let Some(zero) = Value::zero_of_type(ty) else {
        let message = "an #iUniform is a float, an int, a bool, a vector of those, or a color3";
        return Err(sources.error(ty[0].span, message));
    };
    let (mut default, literals) = match directive.default {
        Some(tokens) => zero.parse_tokens_as_same_type(tokens).ok_or_else(|| {
            let message = format!("the default of `{}` must be {}", name.text, zero.describe_type());
            sources.error(name.span, message)
        })?,
        None => (zero.clone(), Vec::new()),
    };

    let mut control = Control::from_directive(range, &default).unwrap_or_else(|cause| {
        warn_of_invalid_range(files, range[0].span, &cause);
        Control::default()
    });
    control.is_color = ty[0].text.starts_with("color") && default.numbers.len() >= 3;
    if directive.default.is_none()
        && let Some(range) = &control.range
    {
        let minimum: Vec<f64> = range.iter().map(|[min, _]| *min).collect();
        default = zero.with_numbers(&minimum).unwrap_or(default);
    }

    let has_constructor = matches!(directive.default, Some([first, _, ..]) if first.is_word());
    Ok(ParsedParameter {
        name,
        default,
        default_tokens: &[],
        control,
        literals,
        kind: DeclarationKind::Directive {
            line: directive_span(&files.sources, line, name),
            is_bare: !has_constructor,
        },
    })
}

/// Returns the span of a whole directive `line`, including the `#` that its tokens lack. `name` is a token of the line,
/// and identifies the file.
fn directive_span(sources: &Sources, line: &[Token], name: &Token) -> SourceSpan {
    let text_before = &sources[name.span.file].text[..line[0].span.start as usize];
    SourceSpan {
        start: text_before.rfind('#').unwrap_or_default() as u32,
        ..line[line.len() - 1].span
    }
}

/// Warns that the range at `span` is ignored because of `cause`.
pub fn warn_of_invalid_range(files: &mut Files, span: SourceSpan, cause: &str) {
    files.warn(Diagnostic::warning(format!("this range is ignored: {cause}")), span);
}
