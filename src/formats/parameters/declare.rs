//! Finds the macros, uniforms, constants and variables that declare parameters, and tags the tokens of their values.

use std::collections::HashSet;

use super::collector::{ParameterCollector, ParsedParameter, tag_tokens};
use super::uniform_directive::{self, warn_of_invalid_range};
use crate::diagnostic::Result;
use crate::project::parameters::{Control, DeclarationKind, Parameter, Value};
use crate::syntax::edits::Edits;
use crate::syntax::files::Files;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::preprocess::ParameterMarker;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{Declaration, Variable};
use crate::syntax::{Code, Language};

/// The uniforms that Shadertoy supplies, or once did. A shader may redeclare them, and they do not become parameters.
pub const SHADERTOY_UNIFORMS: [&str; 13] = [
    "iResolution",
    "iTime",
    "iTimeDelta",
    "iFrame",
    "iFrameRate",
    "iMouse",
    "iDate",
    "iSampleRate",
    "iChannelTime",
    "iChannelResolution",
    "iGlobalTime",
    "iGlobalDelta",
    "iGlobalFrame",
];
/// The white space that may surround the `//` of a range comment. Code that is copied from the web has no-break spaces.
const SPACES: [char; 3] = [' ', '\t', '\u{a0}'];

impl ParameterMarker for ParameterCollector {
    /// Registers a parameter if the macro has the form `#define NAME VALUE // [0, 2]`, and returns the tagged tokens of
    /// its current value as the macro's new body.
    fn mark_macro_body(
        &mut self,
        files: &mut Files,
        name: &Token,
        body: &[Token],
        language: Language,
    ) -> Option<Vec<Token>> {
        let last = body.last().filter(|last| !last.generated)?;
        let comment = range_comment_after(files, last.span)?;
        let (default, literals) = Value::from_tokens(body)?;
        let control = parse_control(files, comment, &default)?;
        let parsed = ParsedParameter {
            name,
            default,
            default_tokens: body,
            control,
            literals,
            kind: DeclarationKind::Constant,
        };
        Some(self.register(parsed, language))
    }

    /// Tags the numbers among a file's `tokens` that are parameters only because a setting names them, and gives them
    /// their current values.
    fn mark_file(&mut self, tokens: &mut Vec<Token>, language: Language) {
        for (index, parameter) in self.found.iter().enumerate() {
            for declaration in &parameter.declarations {
                if let DeclarationKind::Undeclared { whole, .. } = declaration.kind {
                    mark_undeclared_value(tokens, whole, parameter, index, language);
                }
            }
        }
    }

    /// Records that loading has used the value of the parameter with this `index`, so that changing it needs a reload.
    fn require_constant(&mut self, index: u16) {
        self.found[usize::from(index)].requires_reload = true;
    }
}

/// Tags the tokens at `span` as the value of `parameter`, whose index is `index`. If the parameter differs from its
/// default, they are replaced by its current value. Does nothing if `span` is not among `tokens`.
fn mark_undeclared_value(
    tokens: &mut Vec<Token>,
    span: SourceSpan,
    parameter: &Parameter,
    index: usize,
    language: Language,
) {
    let is_first = |token: &Token| token.span.file == span.file && token.span.start == span.start;
    let Some(first) = tokens.iter().position(is_first) else {
        return;
    };
    let Some(last) = tokens.iter().position(|token| token.span.end == span.end) else {
        return;
    };
    let range = first..=last.max(first);

    if parameter.value == parameter.default {
        tag_tokens(&mut tokens[range], Some(index));
        return;
    }
    let mut replacement = tokenize_generated(&parameter.value.to_code(language), language, span);
    replacement[0].starts_line = tokens[first].starts_line;
    replacement[0].after_space = tokens[first].after_space;
    tag_tokens(&mut replacement, Some(index));
    tokens.splice(range, replacement);
}

/// Registers the parameters of a pass: its `#iUniform` lines in `directives`, its GLSL uniforms, its WGSL overrides,
/// and its constants and variables with a range comment. Returns `code` with each parameter set to its current value.
pub fn declare_in_code(
    files: &mut Files,
    parameters: &mut ParameterCollector,
    code: &Code,
    directives: &[Vec<Token>],
) -> Result<Code> {
    let language = code.language();
    let mut edits = code.edits();
    for line in directives {
        let constant = uniform_directive::declare(files, parameters, line, language)?;
        edits.insert_tokens(0, constant);
    }

    let mut rewriter = DeclarationRewriter {
        files,
        parameters,
        code,
        edits,
    };
    if language == Language::Glsl {
        rewriter.rewrite_uniforms(directives);
    }
    rewriter.rewrite_constants();

    Ok(match rewriter.edits.apply() {
        Some(tokens) => Code::new(tokens, language),
        None => code.clone(),
    })
}

/// Registers the declarations in `code` that are parameters, and collects the edits that set their values.
struct DeclarationRewriter<'a> {
    files: &'a mut Files,
    parameters: &'a mut ParameterCollector,
    code: &'a Code,
    edits: Edits<'a>,
}

impl DeclarationRewriter<'_> {
    /// Makes a parameter of each scalar or vector GLSL uniform. A declaration that only repeats names from the
    /// `#iUniform` lines in `directives` is removed.
    fn rewrite_uniforms(&mut self, directives: &[Vec<Token>]) {
        let code = self.code;
        let directive_words: HashSet<_> = directives.iter().flatten().map(|token| &token.text).collect();
        for uniform in &code.tree().globals {
            if !uniform.has_qualifier(code, "uniform") || uniform.end >= code.len() {
                continue;
            }
            let Some(zero) = Value::zero_of_type(&code[uniform.ty.clone()]) else {
                continue;
            };
            let is_in_directive = |variable: &Variable| directive_words.contains(&code[variable.name].text);
            if uniform.variables.iter().all(is_in_directive) {
                self.edits.remove(uniform.qualifiers.start..uniform.end + 1);
                continue;
            }
            for variable in &uniform.variables {
                self.rewrite_uniform(uniform, variable, &zero);
            }
        }
    }

    /// Registers one `variable` of `uniform float NAME = DEFAULT; // [0, 2]`, and initialises it with the parameter's
    /// current value. The default and the range are optional. `zero` is the zero of the uniform's type. Arrays,
    /// Shadertoy's own uniforms and defaults that are not literals are left alone.
    fn rewrite_uniform(&mut self, uniform: &Declaration, variable: &Variable, zero: &Value) {
        let code = self.code;
        let name = &code[variable.name];
        if !variable.brackets.is_empty() || SHADERTOY_UNIFORMS.contains(&name.text.as_str()) {
            return;
        }
        // Without an initialiser, this is the empty range after the name.
        let initializer = variable.initializer.clone().unwrap_or(variable.brackets.clone());
        let default_tokens = &code[initializer.clone()];
        let parsed_default = if default_tokens.is_empty() {
            Some((zero.clone(), Vec::new()))
        } else {
            zero.parse_tokens_as_same_type(default_tokens)
        };
        let Some((default, mut literals)) = parsed_default else {
            return;
        };
        // A default that the importer supplied for another viewer is not in the file, so it cannot be overwritten.
        if default_tokens.iter().any(|token| token.generated) {
            literals.clear();
        }

        let control = control_after(self.files, code[uniform.end].span, &default).unwrap_or_default();
        let parsed = ParsedParameter {
            name,
            default,
            default_tokens: &[],
            control,
            literals,
            kind: DeclarationKind::Uniform(single_variable_span(code, uniform)),
        };
        let value = self.parameters.register(parsed, Language::Glsl);
        self.edits
            .remove(variable.brackets.end..initializer.end)
            .insert(initializer.end, "=")
            .insert_tokens(initializer.end, value);
    }

    /// Makes a parameter of each constant or variable that has a range comment, and of each WGSL `override`, in source
    /// order.
    fn rewrite_constants(&mut self) {
        let code = self.code;
        let mut declarations: Vec<&Declaration> = code.tree().declarations().collect();
        declarations.retain(|declaration| !declaration.has_qualifier(code, "uniform"));
        declarations.sort_by_key(|declaration| declaration.end);

        for declaration in declarations {
            // halfshade does not set pipeline-overridable constants, so an `override` becomes a `const`.
            if is_override(declaration, code) {
                self.edits
                    .remove(declaration.qualifiers.clone())
                    .insert(declaration.qualifiers.start, "const");
            }
            let Some(parsed) = parse_constant(self.files, code, declaration) else {
                continue;
            };
            let equals_sign = match &declaration.variables[0].initializer {
                Some(initializer) => initializer.start - 1,
                None => declaration.end,
            };
            let value = self.parameters.register(parsed, code.language());
            self.edits
                .remove(equals_sign..declaration.end)
                .insert(equals_sign, "=")
                .insert_tokens(equals_sign, value);
        }
    }
}

/// Returns whether `declaration` is a WGSL `override`.
fn is_override(declaration: &Declaration, code: &Code) -> bool {
    code.language() == Language::Wgsl && declaration.has_qualifier(code, "override")
}

/// Returns the span of a whole `declaration`, if it can be replaced in the source. It must declare one variable, be in
/// one file, and not come from a macro.
fn single_variable_span(code: &Code, declaration: &Declaration) -> Option<SourceSpan> {
    let [variable] = &declaration.variables[..] else {
        return None;
    };
    let first = &code[declaration.qualifiers.start];
    let last = &code[declaration.end];
    for token in [first, &code[variable.name], last] {
        if token.expanded_at.is_some() || token.span.file != last.span.file {
            return None;
        }
    }
    Some(SourceSpan {
        start: first.span.start,
        ..last.span
    })
}

/// Parses `declaration` as a parameter. It must declare one scalar or vector whose value consists of literals, and it
/// must be followed by a range comment or be a WGSL `override`. Only an `override` may lack a value, and is then zero.
fn parse_constant<'a>(files: &mut Files, code: &'a Code, declaration: &Declaration) -> Option<ParsedParameter<'a>> {
    let [variable] = &declaration.variables[..] else {
        return None;
    };
    let semicolon = code.get(declaration.end)?;
    let is_override = is_override(declaration, code);
    if !is_override && range_comment_after(files, semicolon.span).is_none() {
        return None;
    }
    if !semicolon.is(";") || semicolon.expanded_at.is_some() || !variable.brackets.is_empty() {
        return None;
    }

    let ty = &code[declaration.ty.clone()];
    let default_tokens: &[Token] = match &variable.initializer {
        Some(initializer) => &code[initializer.clone()],
        None if is_override => &[],
        None => return None,
    };
    let (default, literals) = match Value::zero_of_type(ty) {
        Some(zero) if variable.initializer.is_none() => (zero, Vec::new()),
        Some(zero) => zero.parse_tokens_as_same_type(default_tokens)?,
        None if ty.is_empty() => Value::from_tokens(default_tokens)?,
        None => return None,
    };

    let control = if is_override {
        control_after(files, semicolon.span, &default).unwrap_or_default()
    } else if declaration.has_qualifier(code, "const") {
        control_after(files, semicolon.span, &default)?
    } else {
        variable_control_after(files, semicolon.span, &default)?
    };
    Some(ParsedParameter {
        name: &code[variable.name],
        default,
        default_tokens,
        control,
        literals,
        kind: DeclarationKind::Constant,
    })
}

/// Finds a comment such as `// [0, 2]` directly after the span `end`, and returns its span from the `[` to the end of
/// the line.
fn range_comment_after(files: &Files, end: SourceSpan) -> Option<SourceSpan> {
    let text = &files.sources[end.file].text;
    let after_slashes = text[end.end as usize..].trim_start_matches(SPACES).strip_prefix("//")?;
    let comment = after_slashes.trim_start_matches(SPACES);
    if !comment.starts_with('[') {
        return None;
    }
    let start = text.len() - comment.len();
    let length = comment.find(['\r', '\n']).unwrap_or(comment.len());
    Some(SourceSpan {
        file: end.file,
        start: start as u32,
        end: (start + length) as u32,
    })
}

/// Returns the control for `value` that a range comment directly after the span `end` describes, if there is one.
fn control_after(files: &mut Files, end: SourceSpan, value: &Value) -> Option<Control> {
    let comment = range_comment_after(files, end)?;
    parse_control(files, comment, value)
}

/// Returns the control for a mutable variable from the range comment after the span `end`. Such a comment often only
/// documents the values that the variable will take. So an invalid range gets no warning, and comments in the built-in
/// library are ignored.
fn variable_control_after(files: &Files, end: SourceSpan, value: &Value) -> Option<Control> {
    let comment = range_comment_after(files, end)?;
    if files.sources.is_library(comment.file) {
        return None;
    }
    Control::from_comment(files.sources.text(comment), value)?.ok()
}

/// Parses the range `comment` as a control for `value`. If the range is invalid, it warns and returns None.
fn parse_control(files: &mut Files, comment: SourceSpan, value: &Value) -> Option<Control> {
    match Control::from_comment(files.sources.text(comment), value)? {
        Ok(control) => Some(control),
        Err(cause) => {
            warn_of_invalid_range(files, comment, &cause);
            None
        }
    }
}
