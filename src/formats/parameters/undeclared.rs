//! Finds the numbers that a shader does not declare as parameters: constants without a range, and literals in the code.
//!
//! Such a number becomes a parameter only when a setting names it, so the others cost nothing. A literal is named by
//! its location, as in `fog.glsl:12:20`.

use std::collections::{HashMap, HashSet};
use std::f64::consts::{E, FRAC_PI_2, PI, TAU};
use std::path::Path;

use crate::limits;
use crate::project::parameters::{Control, DeclarationKind, Parameter, ParameterDeclaration, Scalar, Value};
use crate::project::{Pass, Project};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::tree::{ExpressionId, ExpressionKind};
use crate::syntax::{Code, Language, types};

/// The values of named constants that get no slider.
const MATHEMATICAL_CONSTANTS: [f64; 4] = [PI, TAU, FRAC_PI_2, E];
/// How far a value may be from a mathematical constant and still count as it, so that 3.14 is pi.
const CONSTANT_TOLERANCE: f64 = 2e-3;
/// The length of the longest constant's value that is worth parsing.
const MAX_VALUE_BYTES: u32 = 400;

/// A number in the source, and the parameter that changes it.
#[derive(Clone, Debug)]
pub struct EditableNumber {
    /// The span of the number, including its sign.
    pub span: SourceSpan,
    pub parameter: Parameter,
    /// The component of the parameter that this number is. None means that it gives all components.
    pub component: Option<usize>,
}

/// A macro or a `const`, whose value may turn out to be a number.
struct NamedConstant<'a> {
    name: &'a Token,
    /// The source text of the value. For a macro, it runs to the end of the line.
    value: SourceSpan,
    /// The zero of the declared type, if the declaration names a scalar or a vector.
    zero: Option<Value>,
}

/// The number literals of one file that reach the compiler, each identified by the offset of its end.
#[derive(Default)]
struct CompiledLiterals {
    all: HashSet<u32>,
    /// The literals for which a float would be as valid as an integer.
    used_as_floats: HashSet<u32>,
}

/// Splits a parameter name of the form `FILE:LINE:COLUMN` into those parts. Returns None for any other name.
pub fn split_location_name(name: &str) -> Option<(&str, usize, &str)> {
    let (rest, column) = name.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column))
}

impl Project {
    /// Returns the parameter for an undeclared number, where `name` is a constant's name or a literal's
    /// `FILE:LINE:COLUMN`. A literal's parameter gets an anchor. Returns None if there is no such number.
    pub(crate) fn undeclared_parameter(&self, name: &str) -> Option<Parameter> {
        let Some((file_name, line, column)) = split_location_name(name) else {
            return self
                .undeclared_constants()
                .into_iter()
                .find(|constant| constant.name == name);
        };
        let numbers = self.editable_numbers(self.find_source_file(file_name)?);
        let number = numbers.into_iter().find(|number| {
            split_location_name(&number.parameter.name)
                .is_some_and(|(_, found_line, found_column)| found_line == line && found_column == column)
        })?;
        Some(Parameter {
            name: name.to_owned(),
            anchor: Some(self.anchor_at(number.span)),
            ..number.parameter
        })
    }

    /// Returns a parameter, with a guessed range, for each of the user's macros and constants that is a number and is
    /// not declared as a parameter.
    pub(crate) fn undeclared_constants(&self) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for pass in &self.passes {
            for constant in self.named_constants(pass) {
                if let Some(parameter) = self.parameter_for_constant(constant, pass.language()) {
                    merge_parameter(&mut parameters, parameter);
                }
            }
        }
        parameters.truncate(limits::PARAMETERS);
        parameters
    }

    /// Returns the macros of `pass` and then its `const` variables, except those in the built-in library or in
    /// generated code.
    fn named_constants<'a>(&self, pass: &'a Pass) -> Vec<NamedConstant<'a>> {
        let mut constants = Vec::new();
        for name in &pass.preprocessing.macro_definitions {
            let value = SourceSpan {
                start: name.span.end,
                ..self.sources.line_containing(name.span)
            };
            constants.push(NamedConstant {
                name,
                value,
                zero: None,
            });
        }
        constants.extend(const_variables(&pass.original_code));
        constants.retain(|NamedConstant { name, .. }| {
            let file = name.span.file;
            !name.generated && !self.sources.is_library(file) && self.sources[file].origin != Origin::Generated
        });
        constants
    }

    /// Creates a parameter for `constant`, with a range that is guessed from its name, its value and its comment.
    /// Returns None if the constant is already a parameter, is not made of literals, or is a mathematical constant such
    /// as pi.
    fn parameter_for_constant(&self, constant: NamedConstant, language: Language) -> Option<Parameter> {
        let name = &constant.name.text;
        let mut declared = self.parameters.iter().filter(|parameter| parameter.is_declared());
        let is_declared = declared.any(|parameter| parameter.name == *name);
        if is_declared || constant.value.end - constant.value.start > MAX_VALUE_BYTES {
            return None;
        }

        let tokens = self.tokenize_span(constant.value, language);
        let (default, literals) = match constant.zero {
            Some(zero) => zero.parse_tokens_as_same_type(&tokens)?,
            None => Value::from_tokens(&tokens)?,
        };
        let is_close_to = |known: &f64| (default.numbers[0] - known).abs() < CONSTANT_TOLERANCE;
        if MATHEMATICAL_CONSTANTS.iter().any(is_close_to) {
            return None;
        }

        let whole = SourceSpan {
            end: tokens.last()?.span.end,
            ..tokens[0].span
        };
        let control = Control::guess(name, &default, self.comment_after(whole));
        let declaration = ParameterDeclaration {
            literals,
            kind: DeclarationKind::Undeclared {
                whole,
                follows_minus: false,
            },
        };
        Some(new_parameter(name.to_string(), default, control, declaration))
    }

    /// Returns the text of the `//` comment on the line where `span` ends, or an empty string if there is none.
    fn comment_after(&self, span: SourceSpan) -> &str {
        let start = span.end;
        let line = self.sources.line_containing(SourceSpan { start, ..span });
        let rest_of_line = self.sources.text(SourceSpan { start, ..line });
        rest_of_line.split_once("//").map_or("", |(_, comment)| comment)
    }

    /// Tokenises the source text at `span`. The spans of the tokens are relative to the whole file.
    fn tokenize_span(&self, span: SourceSpan, language: Language) -> Vec<Token> {
        let mut tokens = tokenize(self.sources.text(span), language, span.file);
        for token in &mut tokens {
            token.span.start += span.start;
            token.span.end += span.start;
        }
        tokens
    }

    /// Returns every number in `file` that the user can change, in source order. A number belongs to a declared
    /// parameter, or else to a named constant, or else it is a parameter of its own.
    pub(crate) fn editable_numbers(&self, file: FileId) -> Vec<EditableNumber> {
        let Some(pass) = self.passes.iter().find(|pass| pass.reads_file(file)) else {
            return Vec::new();
        };
        // A number is identified by its end, which is the same with and without its sign.
        let mut by_end = HashMap::new();
        for number in self.named_numbers(file) {
            by_end.insert(number.span.end, number);
        }
        for number in self.literal_numbers(file, pass.language()) {
            by_end.entry(number.span.end).or_insert(number);
        }
        let mut numbers: Vec<_> = by_end.into_values().collect();
        numbers.sort_by_key(|number| number.span.start);
        numbers
    }

    /// Returns the numbers in `file` that are part of the value of a declared parameter or a named constant.
    fn named_numbers(&self, file: FileId) -> Vec<EditableNumber> {
        let mut numbers = Vec::new();
        let declared = self.parameters.iter().filter(|parameter| parameter.is_declared());
        for parameter in declared.cloned().chain(self.undeclared_constants()) {
            for ParameterDeclaration { literals, .. } in &parameter.declarations {
                for (index, &span) in literals.iter().enumerate().filter(|(_, span)| span.file == file) {
                    numbers.push(EditableNumber {
                        span,
                        parameter: parameter.clone(),
                        component: (literals.len() > 1).then_some(index),
                    });
                }
            }
        }
        numbers
    }

    /// Returns each number literal in `file` that reaches the compiler, as a parameter named `FILE:LINE:COLUMN`.
    fn literal_numbers(&self, file: FileId, language: Language) -> Vec<EditableNumber> {
        let source = &self.sources[file];
        let lines = self.sources.lines(file);
        let compiled = self.compiled_literals(file);
        // These names are stored in screenshots, which get published, so they contain no folder.
        let path = source.origin.name();
        let file_name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();

        let tokens = tokenize(&source.text, language, file);
        let mut numbers = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if !compiled.all.contains(&token.span.end) {
                continue;
            }
            let first = if has_unary_minus(&tokens, index) {
                index - 1
            } else {
                index
            };
            let Some((mut default, literals)) = Value::from_tokens(&tokens[first..=index]) else {
                continue;
            };
            if default.scalar == Scalar::Int && compiled.used_as_floats.contains(&token.span.end) {
                default.scalar = Scalar::Float;
            }

            let span = literals[0];
            let line = lines.partition_point(|line| line.start <= span.start);
            let line_before_literal = &source.text[lines[line - 1].start as usize..span.start as usize];
            let column = 1 + line_before_literal.chars().count();
            let declaration = ParameterDeclaration {
                literals,
                kind: DeclarationKind::Undeclared {
                    whole: span,
                    follows_minus: line_before_literal.ends_with('-'),
                },
            };
            let control = Control::guess("", &default, "");
            numbers.push(EditableNumber {
                span,
                parameter: new_parameter(format!("{file_name}:{line}:{column}"), default, control, declaration),
                component: None,
            });
        }
        numbers
    }

    /// Finds the number literals of `file` that appear in the preprocessed code of any pass.
    fn compiled_literals(&self, file: FileId) -> CompiledLiterals {
        let is_literal = |token: &&Token| token.span.file == file && token.kind == TokenKind::Number;
        let mut literals = CompiledLiterals::default();
        for pass in self.passes.iter().filter(|pass| pass.reads_file(file)) {
            let code = &pass.original_code;
            for token in code.iter().filter(is_literal) {
                literals.all.insert(token.span.end);
            }
            for token in tokens_used_as_floats(code).into_iter().filter(is_literal) {
                literals.used_as_floats.insert(token.span.end);
            }
        }
        literals
    }
}

/// Creates a parameter that has its default value and one declaration.
fn new_parameter(name: String, default: Value, control: Control, declaration: ParameterDeclaration) -> Parameter {
    Parameter {
        name,
        value: default.clone(),
        default,
        control,
        requires_reload: false,
        declarations: vec![declaration],
        anchor: None,
    }
}

/// Adds `new` to `parameters`. If one has the same name and default, it gets the declaration of `new` instead. If the
/// name is taken with another default, `new` is added as `NAME.2`, `NAME.3` and so on.
fn merge_parameter(parameters: &mut Vec<Parameter>, mut new: Parameter) {
    let mut same_name_count = 0;
    for known in parameters.iter_mut() {
        if known.name.split('.').next() != Some(&new.name) {
            continue;
        }
        if known.default == new.default {
            if !known.declarations.contains(&new.declarations[0]) {
                known.declarations.extend(new.declarations);
            }
            return;
        }
        same_name_count += 1;
    }
    if same_name_count > 0 {
        new.name = format!("{}.{}", new.name, same_name_count + 1);
    }
    parameters.push(new);
}

/// Returns the `const` variables of `code` whose name and value are written out in one file, and not produced by a
/// macro.
fn const_variables(code: &Code) -> Vec<NamedConstant<'_>> {
    let mut constants = Vec::new();
    for declaration in code.tree().declarations() {
        if !declaration.has_qualifier(code, "const") {
            continue;
        }
        for variable in &declaration.variables {
            let Some(initializer) = &variable.initializer else {
                continue;
            };
            let value = &code[initializer.clone()];
            let (Some(first), Some(last)) = (value.first(), value.last()) else {
                continue;
            };
            let name = &code[variable.name];
            let is_written_out = |token: &Token| token.expanded_at.is_none() && token.span.file == name.span.file;
            if [name, first, last].into_iter().all(is_written_out) {
                constants.push(NamedConstant {
                    name,
                    value: SourceSpan {
                        end: last.span.end,
                        ..first.span
                    },
                    zero: Value::zero_of_type(&code[declaration.ty.clone()]),
                });
            }
        }
    }
    constants
}

/// Returns whether the token at `index` follows a `-` that is its sign, and not a subtraction.
fn has_unary_minus(tokens: &[Token], index: usize) -> bool {
    let [.., before_minus, minus] = &tokens[..index] else {
        return false;
    };
    let ends_operand = match before_minus.kind {
        TokenKind::Punctuation => before_minus.is(")") || before_minus.is("]"),
        _ => !before_minus.is("return"),
    };
    minus.is("-") && !ends_operand
}

/// Returns the operands in `code` that are one token, apart from a minus sign, and are converted to floats. An integer
/// literal among them, such as the 1 in `vec3(1, 0, 0)`, can be given a fractional value.
fn tokens_used_as_floats(code: &Code) -> Vec<&Token> {
    let tree = code.tree();
    let mut tokens = Vec::new();
    for expression in tree.expression_ids() {
        for operand in operands_converted_to_float(code, expression) {
            match &code[tree[operand].tokens.clone()] {
                [token] => tokens.push(token),
                [sign, token] if sign.is("-") => tokens.push(token),
                _ => {}
            }
        }
    }
    tokens
}

/// Returns the operands that `expression` converts to floats. In both languages, those are the arguments of a float
/// constructor. WGSL also converts the operands of float arithmetic, and the arguments of built-in float functions
/// other than `ldexp` and the texture functions.
fn operands_converted_to_float(code: &Code, expression: ExpressionId) -> Vec<ExpressionId> {
    let tree = code.tree();
    let is_wgsl = code.language() == Language::Wgsl;
    let is_float = |id: ExpressionId| matches!(tree[id].ty.as_vector(), Some((types::Scalar::Float, _)));
    match tree[expression].kind {
        ExpressionKind::Call { callee, ref arguments } => {
            let name_position = tree[callee].tokens.start;
            let name = code.text(name_position);
            let is_built_in = code.symbol_at(name_position).is_none();
            let takes_floats = is_float(callee) || (is_wgsl && !name.starts_with("texture") && name != "ldexp");
            if is_built_in && takes_floats && is_float(expression) {
                arguments.clone()
            } else {
                Vec::new()
            }
        }
        ExpressionKind::Binary { left, right, .. } if is_wgsl && (is_float(left) || is_float(right)) => {
            vec![left, right]
        }
        _ => Vec::new(),
    }
}
