//! Finds the declarations of parameters, and marks the tokens of their values.

use std::collections::HashSet;
use std::ops::Range;

use super::ParameterCollector;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::SHADERTOY_UNIFORMS;
use crate::project::parameters::{Control, DeclarationKind, ParameterDeclaration, Value};
use crate::syntax::edits::Edits;
use crate::syntax::files::Files;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::preprocess::ParameterMarker;
use crate::syntax::source::SourceSpan;
use crate::syntax::{Code, Language, tree};

impl ParameterMarker for ParameterCollector {
    /// `#define NAME BODY // [0, 2]` declares a parameter.
    fn mark_macro_body(
        &mut self,
        files: &mut Files,
        name: &Token,
        body: &[Token],
        language: Language,
    ) -> Option<Vec<Token>> {
        let end = body.last().filter(|last| !last.generated)?.span;
        comment_after(files, end)?;
        let (default, literals) = Value::from_tokens(body)?;
        let control = control_after(files, end, &default)?;
        let site = ParameterDeclaration {
            literals,
            kind: DeclarationKind::Constant,
        };
        Some(
            Declaration {
                name,
                written: body,
                default,
                control,
                site,
            }
            .add(self, language),
        )
    }

    /// Marks the numbers that are parameters only because a setting names them.
    fn mark_file(&mut self, tokens: &mut Vec<Token>, language: Language) {
        for (index, parameter) in (0..).zip(&self.found) {
            for site in &parameter.declarations {
                let DeclarationKind::Undeclared { whole, .. } = site.kind else {
                    continue;
                };
                let first = tokens
                    .iter()
                    .position(|token| (token.span.file, token.span.start) == (whole.file, whole.start));
                let Some((first, last)) = first.zip(tokens.iter().position(|token| token.span.end == whole.end)) else {
                    continue;
                };
                let mut marked = tokens[first..=last.max(first)].to_vec();
                if parameter.value != parameter.default {
                    marked = tokenize_generated(&parameter.value.to_code(language), language, whole);
                    (marked[0].starts_line, marked[0].after_space) =
                        (tokens[first].starts_line, tokens[first].after_space);
                }
                let marked = marked.into_iter().map(|token| Token {
                    parameter: Some(index),
                    generated: false,
                    ..token
                });
                tokens.splice(first..=last.max(first), marked);
            }
        }
    }

    fn require_constant(&mut self, mark: u16) {
        self.found[usize::from(mark)].requires_reload = true;
    }
}

/// Declares a pass's `#iUniform` lines, its own uniforms, and its constants and variables that have a range.
pub fn declare_in_code(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    code: &Code,
    directives: &[Vec<Token>],
) -> Result<Code> {
    let (language, mut edits) = (code.language(), code.edits());
    for line in directives {
        let (name, ty, value) = directive(files, parameters, line, language)?;
        let (before, after) = match language {
            Language::Glsl => (format!("const {ty}"), "=".into()),
            Language::Wgsl => ("const".into(), format!(": {ty} =")),
        };
        let around = |code: &str| tokenize_generated(code, language, name.span);
        edits.insert_tokens(
            0,
            [around(&before), vec![name.clone()], around(&after), value, around(";")].concat(),
        );
    }
    if language == Language::Glsl {
        uniforms(files, parameters, code, directives, &mut edits);
    }
    let mut constants: Vec<_> = code
        .tree()
        .declarations()
        .filter(|one| !one.has_qualifier(code, "uniform"))
        .collect();
    constants.sort_by_key(|declaration| declaration.end);
    for declaration in constants {
        // Nothing sets a pipeline's constants.
        if is_override(declaration, code) {
            edits
                .remove(declaration.qualifiers.clone())
                .insert(declaration.qualifiers.start, "const");
        }
        if let Some((value, marked)) = constant(files, parameters, code, declaration) {
            edits
                .remove(value.clone())
                .insert(value.start, "=")
                .insert_tokens(value.start, marked);
        }
    }
    Ok(edits
        .apply()
        .map_or_else(|| code.clone(), |tokens| Code::new(tokens, language)))
}

fn is_override(declaration: &tree::Declaration, code: &Code) -> bool {
    code.language() == Language::Wgsl && declaration.has_qualifier(code, "override")
}

impl ParameterCollector {
    /// Declares one of GLSL that the code does not, and returns the tokens of its value. `literals` are the numbers of its default.
    pub fn declare(&mut self, name: &Token, default: Value, control: Control, literals: Vec<SourceSpan>) -> Vec<Token> {
        let site = ParameterDeclaration {
            literals,
            kind: DeclarationKind::Constant,
        };
        Declaration {
            name,
            written: &[],
            default,
            control,
            site,
        }
        .add(self, Language::Glsl)
    }
}

struct Declaration<'a> {
    name: &'a Token,
    /// The default's tokens, if it has any.
    written: &'a [Token],
    default: Value,
    control: Control,
    site: ParameterDeclaration,
}

impl Declaration<'_> {
    /// Returns the tokens of the value that the parameter has.
    fn add(self, parameters: &mut ParameterCollector, language: Language) -> Vec<Token> {
        let index = parameters.add(&self.name.text, self.default.clone(), self.control, self.site);
        let value = index.map_or(&self.default, |index| &parameters.found[index].value);
        let mut tokens = self.written.to_vec();
        if tokens.is_empty() || *value != self.default {
            tokens = tokenize_generated(&value.to_code(language), language, self.name.span);
        }
        tokens
            .into_iter()
            .map(|token| Token {
                parameter: index.map(|index| index as u16),
                generated: false,
                ..token
            })
            .collect()
    }
}

/// `#iUniform TYPE NAME = VALUE in { LEAST, MOST } step STEP`. Returns the name, the type and the value.
fn directive<'a>(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    line: &'a [Token],
    language: Language,
) -> Result<(&'a Token, String, Vec<Token>)> {
    let rest = &line[1..line.len() - usize::from(line[line.len() - 1].is(";"))];
    let range_at = (2..rest.len())
        .find(|&at| rest[at].is("in") || rest[at].is("step"))
        .unwrap_or(rest.len());
    let (declared, range) = rest.split_at(range_at);
    let (head, written) = match declared.iter().position(|token| token.is("=")) {
        Some(at) => (&declared[..at], Some(&declared[at + 1..])),
        None => (declared, None),
    };
    let fail = |at: &Token, message: &str| files.sources.error(at.span, message);
    let Some((name, ty @ [first, ..])) = head.split_last().filter(|(name, _)| name.is_word()) else {
        return Err(fail(&line[0], "write #iUniform float NAME = 0.3 in { 0.0, 2.0 }"));
    };
    let zero = Value::zero_of_type(ty).ok_or_else(|| {
        fail(
            first,
            "an #iUniform is a float, an int, a bool, a vector of those, or a color3",
        )
    })?;
    let (mut default, literals) = written
        .map_or(Some((zero.clone(), Vec::new())), |written| read_as(&zero, written))
        .ok_or_else(|| {
            fail(
                name,
                &format!("the default of `{}` must be {}", name.text, zero.describe_type()),
            )
        })?;
    let mut control = Control::from_directive(range, &default).unwrap_or_else(|cause| {
        warn(files, range[0].span, cause);
        Control::default()
    });
    if let (None, Some(range)) = (written, &control.range) {
        let least: Vec<_> = range.iter().map(|[least, _]| *least).collect();
        default = zero.with_numbers(&least).unwrap_or(default);
    }
    control.is_color = first.text.starts_with("color") && default.numbers.len() >= 3;
    let hash = files.sources[name.span.file].text[..line[0].span.start as usize]
        .rfind('#')
        .unwrap_or_default();
    let is_bare = !written.is_some_and(|written| written[0].is_word() && written.len() > 1);
    let site = ParameterDeclaration {
        literals,
        kind: DeclarationKind::Directive {
            line: SourceSpan {
                start: hash as u32,
                ..line[line.len() - 1].span
            },
            is_bare,
        },
    };
    let value = Declaration {
        name,
        written: &[],
        default,
        control,
        site,
    }
    .add(parameters, language);
    Ok((name, zero.type_name(language), value))
}

/// GLSL's `uniform float NAME = VALUE; // [0, 2]`, in which the value and the range are optional.
fn uniforms(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    tokens: &Code,
    directives: &[Vec<Token>],
    edits: &mut Edits,
) {
    let in_directives: HashSet<_> = directives.iter().flatten().map(|token| &token.text).collect();
    for uniform in tokens
        .tree()
        .globals
        .iter()
        .filter(|one| one.has_qualifier(tokens, "uniform"))
    {
        let Some((zero, end)) = Value::zero_of_type(&tokens[uniform.ty.clone()]).zip(tokens.get(uniform.end)) else {
            continue;
        };
        if uniform
            .variables
            .iter()
            .all(|variable| in_directives.contains(&tokens[variable.name].text))
        {
            edits.remove(uniform.qualifiers.start..uniform.end + 1);
            continue;
        }
        for variable in uniform.variables.iter().filter(|variable| variable.brackets.is_empty()) {
            let name = &tokens[variable.name];
            let value = variable.initializer.clone().unwrap_or(variable.brackets.clone());
            let written = &tokens[value.clone()];
            let read = if written.is_empty() {
                Some((zero.clone(), Vec::new()))
            } else {
                read_as(&zero, written)
            };
            let Some((default, mut literals)) = read.filter(|_| !SHADERTOY_UNIFORMS.contains(&name.text.as_str()))
            else {
                continue;
            };
            // Another viewer's default is written nowhere in the file.
            if written.iter().any(|token| token.generated) {
                literals.clear();
            }
            let control = control_after(files, end.span, &default).unwrap_or_default();
            let first = &tokens[uniform.qualifiers.start];
            let is_plain = [first, name, end]
                .iter()
                .all(|token| token.expanded_at.is_none() && token.span.file == end.span.file);
            let whole = (is_plain && uniform.variables.len() == 1).then_some(SourceSpan {
                start: first.span.start,
                ..end.span
            });
            let site = ParameterDeclaration {
                literals,
                kind: DeclarationKind::Uniform(whole),
            };
            let marked = Declaration {
                name,
                written: &[],
                default,
                control,
                site,
            }
            .add(parameters, Language::Glsl);
            edits
                .remove(variable.brackets.end..value.end)
                .insert(value.end, "=")
                .insert_tokens(value.end, marked);
        }
    }
}

/// A constant or a variable with a range, or WGSL's `override`. Returns where its `=` and its value stand, and the new value.
fn constant(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    code: &Code,
    declaration: &tree::Declaration,
) -> Option<(Range<usize>, Vec<Token>)> {
    let ([variable], Some(semicolon)) = (&declaration.variables[..], code.get(declaration.end)) else {
        return None;
    };
    let (is_override, language, end) = (is_override(declaration, code), code.language(), declaration.end);
    let may_have_range = is_override || comment_after(files, semicolon.span).is_some();
    if !semicolon.is(";") || semicolon.expanded_at.is_some() || !may_have_range || !variable.brackets.is_empty() {
        return None;
    }
    let equals = variable
        .initializer
        .as_ref()
        .map(|value| value.start - 1)
        .or(is_override.then_some(end))?;
    let (name, ty) = (&code[variable.name], &code[declaration.ty.clone()]);
    let written = variable.initializer.clone().map_or(&[][..], |value| &code[value]);
    let (default, literals) = match Value::zero_of_type(ty) {
        Some(zero) if equals == end => (zero, Vec::new()),
        Some(zero) => read_as(&zero, written)?,
        None => Value::from_tokens(written).filter(|_| ty.is_empty())?,
    };
    let control = if is_override || declaration.has_qualifier(code, "const") {
        control_after(files, semicolon.span, &default).or(is_override.then(Control::default))?
    } else {
        // Brackets after a variable often only tell what it will hold, so they earn no warning.
        let comment = comment_after(files, semicolon.span).filter(|comment| !files.sources.is_library(comment.file))?;
        Control::from_comment(files.sources.text(comment), &default)?.ok()?
    };
    let site = ParameterDeclaration {
        literals,
        kind: DeclarationKind::Constant,
    };
    Some((
        equals..end,
        Declaration {
            name,
            written,
            default,
            control,
            site,
        }
        .add(parameters, language),
    ))
}

fn read_as(zero: &Value, written: &[Token]) -> Option<(Value, Vec<SourceSpan>)> {
    let (value, literals) = Value::from_tokens(written)?;
    Some((zero.with_numbers(&value.numbers)?, literals))
}

/// The `//` comment that follows `end` on its line, if it starts with a bracket.
fn comment_after(files: &Files, end: SourceSpan) -> Option<SourceSpan> {
    let text = &files.sources[end.file].text;
    let comment = text[end.end as usize..]
        .trim_start_matches([' ', '\t', '\u{a0}'])
        .strip_prefix("//")?;
    let comment = Some(comment.trim_start_matches([' ', '\t', '\u{a0}'])).filter(|comment| comment.starts_with('['))?;
    let start = text.len() - comment.len();
    Some(SourceSpan {
        start: start as u32,
        end: (start + comment.find(['\r', '\n']).unwrap_or(comment.len())) as u32,
        ..end
    })
}

fn control_after(files: &mut Files, end: SourceSpan, value: &Value) -> Option<Control> {
    let comment = comment_after(files, end)?;
    let control = Control::from_comment(&files.sources[comment.file].text[comment.range()], value)?;
    control.map_err(|cause| warn(files, comment, cause)).ok()
}

fn warn(files: &mut Files, place: SourceSpan, cause: String) {
    files.warn(Diagnostic::warning(format!("this range is ignored: {cause}")), place);
}
