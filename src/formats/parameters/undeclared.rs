//! The numbers that a shader does not declare as parameters: constants with no range, and every literal in its code.
//! Each becomes a parameter when a setting names it, so a shader pays nothing for the rest.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use smol_str::SmolStr;

use crate::project::Project;
use crate::project::parameters::{Control, DeclarationKind, Parameter, ParameterDeclaration, Scalar, Value};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::tree::{ExpressionId, ExpressionKind};
use crate::syntax::{Code, Language, types};

/// Nobody wants a slider for these.
const FIXED: [f64; 4] = [
    std::f64::consts::PI,
    std::f64::consts::TAU,
    std::f64::consts::FRAC_PI_2,
    std::f64::consts::E,
];

/// A number in the text, and the parameter that changes it.
#[derive(Clone, Debug)]
pub struct EditableNumber {
    pub place: SourceSpan,
    pub parameter: Parameter,
    /// None if it stands for all.
    pub component: Option<usize>,
}

fn plain(
    name: String,
    default: Value,
    control: Control,
    literals: Vec<SourceSpan>,
    form: DeclarationKind,
) -> Parameter {
    Parameter {
        name,
        value: default.clone(),
        default,
        control,
        requires_reload: false,
        declarations: vec![ParameterDeclaration { literals, kind: form }],
        anchor: None,
    }
}

/// The parts of a name such as `fog.glsl:12:20`.
pub fn split_location_name(name: &str) -> Option<(&str, usize, &str)> {
    let (rest, column) = name.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column))
}

impl Project {
    /// The parameter that a setting of this name makes.
    pub(crate) fn undeclared_parameter(&self, name: &str) -> Option<Parameter> {
        let Some((file, line, column)) = split_location_name(name) else {
            return self
                .undeclared_constants()
                .into_iter()
                .find(|constant| constant.name == name);
        };
        let is_it = |number: &EditableNumber| {
            split_location_name(&number.parameter.name).is_some_and(|own| (own.1, own.2) == (line, column))
        };
        let found = self
            .editable_numbers(self.find_source_file(file)?)
            .into_iter()
            .find(is_it)?;
        Some(Parameter {
            name: name.to_owned(),
            anchor: Some(self.anchor_at(found.place)),
            ..found.parameter
        })
    }

    /// The user's macros and constants that are numbers and have no range, each with a guessed one.
    pub(crate) fn undeclared_constants(&self) -> Vec<Parameter> {
        let mut constants: Vec<Parameter> = Vec::new();
        for pass in &self.passes {
            let (code, sources) = (&pass.original_code, &self.sources);
            let macros = pass.survey.macro_definitions.iter().map(|name| {
                (
                    name,
                    SourceSpan {
                        start: name.span.end,
                        ..sources.line_containing(name.span)
                    },
                    None,
                )
            });
            let declarations = code
                .tree()
                .declarations()
                .filter(|one| one.has_qualifier(code, "const"));
            let declared = declarations
                .flat_map(|one| one.variables.iter().map(move |variable| (one, variable)))
                .filter_map(|(one, variable)| {
                    let value = &code[variable.initializer.clone()?];
                    let (name, first, last) = (&code[variable.name], value.first()?, value.last()?);
                    let is_written_out = [name, first, last]
                        .iter()
                        .all(|token| token.expanded_at.is_none() && token.span.file == name.span.file);
                    is_written_out.then(|| {
                        (
                            name,
                            SourceSpan {
                                end: last.span.end,
                                ..first.span
                            },
                            Value::zero_of_type(&code[one.ty.clone()]),
                        )
                    })
                });
            for (name, text, zero) in macros.chain(declared).filter(|(name, ..)| {
                !name.generated
                    && !sources.is_library(name.span.file)
                    && sources[name.span.file].origin != Origin::Generated
            }) {
                let Some(new) = self.plain_constant(name, text, zero, pass.language()) else {
                    continue;
                };
                let is_namesake = |other: &Parameter| other.name.split('.').next() == Some(&new.name);
                let count = 1 + constants.iter().filter(|other| is_namesake(other)).count();
                match constants
                    .iter_mut()
                    .find(|other| is_namesake(other) && other.default == new.default)
                {
                    Some(same) if same.declarations.contains(&new.declarations[0]) => {}
                    Some(same) => same.declarations.extend(new.declarations),
                    None if count == 1 => constants.push(new),
                    None => constants.push(Parameter {
                        name: format!("{}.{count}", new.name),
                        ..new
                    }),
                }
            }
        }
        constants.truncate(crate::limits::PARAMETERS);
        constants
    }

    /// `text` holds its value, and `zero` is of its type if that is written.
    fn plain_constant(
        &self,
        name: &Token,
        text: SourceSpan,
        zero: Option<Value>,
        language: Language,
    ) -> Option<Parameter> {
        let mut declared = self.parameters.iter().filter(|one| one.is_declared());
        if declared.any(|one| one.name == name.text) || text.end - text.start > 400 {
            return None;
        }
        let tokens = self.tokens_in(text, language);
        let (written, literals) = Value::from_tokens(&tokens)?;
        let default = zero.map_or(Some(written.clone()), |zero| zero.with_numbers(&written.numbers))?;
        let whole = SourceSpan {
            end: tokens.last()?.span.end,
            ..tokens[0].span
        };
        let comment = self.sources.text(SourceSpan {
            start: whole.end,
            ..self.sources.line_containing(SourceSpan {
                start: whole.end,
                ..whole
            })
        });
        let control = Control::guess(
            &name.text,
            &default,
            comment.split_once("//").map_or("", |(_, remark)| remark),
        );
        let is_fixed = FIXED.iter().any(|fixed| (default.numbers[0] - fixed).abs() < 2e-3);
        (!is_fixed).then(|| {
            plain(
                name.text.to_string(),
                default,
                control,
                literals,
                DeclarationKind::Undeclared {
                    whole,
                    follows_minus: false,
                },
            )
        })
    }

    fn tokens_in(&self, text: SourceSpan, language: Language) -> Vec<Token> {
        let mut tokens = tokenize(self.sources.text(text), language, text.file);
        for Token { span: place, .. } in &mut tokens {
            (place.start, place.end) = (place.start + text.start, place.end + text.start);
        }
        tokens
    }

    /// Every number in a file that can be changed, in order.
    pub(crate) fn editable_numbers(&self, file: FileId) -> Vec<EditableNumber> {
        let passes = self.passes.iter().filter(|pass| pass.reads_file(file));
        let Some(language) = passes.clone().next().map(|pass| pass.language()) else {
            return Vec::new();
        };
        // Each is known by its end, which a sign before it does not move.
        let mut numbers = HashMap::new();
        let declared = self.parameters.iter().filter(|one| one.is_declared()).cloned();
        for parameter in declared.chain(self.undeclared_constants()) {
            for site in &parameter.declarations {
                for (index, &place) in site.literals.iter().enumerate().filter(|(_, place)| place.file == file) {
                    let component = (site.literals.len() > 1).then_some(index);
                    numbers.insert(
                        place.end,
                        EditableNumber {
                            place,
                            parameter: parameter.clone(),
                            component,
                        },
                    );
                }
            }
        }
        let (mut live, mut floats) = (HashSet::new(), HashSet::new());
        for code in passes.map(|pass| &pass.original_code) {
            let end =
                |token: &Token| (token.span.file == file && token.kind == TokenKind::Number).then_some(token.span.end);
            live.extend(code.iter().filter_map(end));
            floats.extend(used_as_floats(code).filter_map(|at| end(&code[at])));
        }
        let (source, lines) = (&self.sources[file], self.sources.lines(file));
        // Pictures carry these names, and get published, so there is no folder in them.
        let name = Path::new(&source.origin.name())
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let tokens = tokenize(&source.text, language, file);
        for (at, token) in tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| live.contains(&token.span.end))
        {
            let is_operand = |token: &Token| {
                token.kind != TokenKind::Punctuation && !token.is("return") || token.is(")") || token.is("]")
            };
            let first = if at > 1 && tokens[at - 1].is("-") && !is_operand(&tokens[at - 2]) {
                at - 1
            } else {
                at
            };
            let Some((mut default, literals)) = Value::from_tokens(&tokens[first..=at]) else {
                continue;
            };
            if default.scalar == Scalar::Int && floats.contains(&token.span.end) {
                default.scalar = Scalar::Float;
            }
            let (place, line) = (
                literals[0],
                lines.partition_point(|line| line.start <= literals[0].start),
            );
            numbers.entry(place.end).or_insert_with(|| {
                let column = 1 + self
                    .sources
                    .text(SourceSpan {
                        end: place.start,
                        ..lines[line - 1]
                    })
                    .chars()
                    .count();
                let form = DeclarationKind::Undeclared {
                    whole: place,
                    follows_minus: source.text[..place.start as usize].ends_with('-'),
                };
                let control = Control::guess("", &default, "");
                EditableNumber {
                    place,
                    parameter: plain(format!("{name}:{line}:{column}"), default, control, literals, form),
                    component: None,
                }
            });
        }
        let mut numbers: Vec<_> = numbers.into_values().collect();
        numbers.sort_by_key(|number| number.place.start);
        numbers
    }

    /// The numbers that differ in `newer`, each as it was and as it is. None if anything else in the code differs.
    pub(crate) fn edited_numbers(&self, newer: &Self) -> Option<Vec<(EditableNumber, EditableNumber)>> {
        let files = newer.source_files();
        let has_same_channels = || {
            self.channels()
                .map(|one| &one.input)
                .filter(|one| one.target().is_none())
                .all(|old| newer.channels().any(|new| new.input == *old))
        };
        if files != self.source_files()
            || files
                .iter()
                .any(|&file| self.sources[file].origin != newer.sources[file].origin)
            || !has_same_channels()
        {
            return None;
        }
        let mut edited = Vec::new();
        for file in files
            .into_iter()
            .filter(|&file| self.sources[file].text != newer.sources[file].text)
        {
            let language = newer.passes.iter().find(|pass| pass.reads_file(file))?.language();
            // Finding the numbers is slow, and most edits change a name.
            if names_in(self, file, language) != names_in(newer, file, language) {
                return None;
            }
            let [(old, old_rest), (new, new_rest)] = [self, newer].map(|project| {
                let numbers = project.editable_numbers(file);
                let mut rest = Vec::new();
                for token in tokenize(&project.sources[file].text, language, file) {
                    let next = numbers.get(numbers.partition_point(|number| number.place.end < token.span.end));
                    match next.filter(|number| number.place.start <= token.span.start) {
                        Some(number) if number.place.end > token.span.end => {}
                        Some(number) => rest.push(Err(number.parameter.default.scalar)),
                        None => rest.push(Ok(token.text)),
                    }
                }
                (numbers, rest)
            });
            if old_rest != new_rest {
                return None;
            }
            edited.extend(
                old.into_iter()
                    .zip(new)
                    .filter(|(old, new)| old.parameter.default != new.parameter.default),
            );
        }
        Some(edited)
    }
}

/// Returns the identifiers and keywords of a file in order, without the boolean literals.
fn names_in(project: &Project, file: FileId, language: Language) -> Vec<SmolStr> {
    let mut tokens = tokenize(&project.sources[file].text, language, file);
    tokens.retain(|token| token.is_word() && !token.is("true") && !token.is("false"));
    tokens.into_iter().map(|token| token.text).collect()
}

/// The positions of the literals that may as well be floats, as those in `vec3(1, 0, 0)` may.
fn used_as_floats(code: &Code) -> impl Iterator<Item = usize> {
    let (tree, is_wgsl) = (code.tree(), code.language() == Language::Wgsl);
    let is_float = move |one: ExpressionId| {
        tree[one]
            .ty
            .as_vector()
            .is_some_and(|(scalar, _)| scalar == types::Scalar::Float)
    };
    let operands = tree.expression_ids().flat_map(move |whole| match tree[whole].kind {
        ExpressionKind::Call { callee, ref arguments } => {
            let name = code.text(tree[callee].tokens.start);
            let is_built_in = code.symbol_at(tree[callee].tokens.start).is_none();
            let converts = is_float(callee) || is_wgsl && !name.starts_with("texture") && name != "ldexp";
            if is_built_in && converts && is_float(whole) {
                arguments.clone()
            } else {
                Vec::new()
            }
        }
        ExpressionKind::Binary { left, right, .. } if is_wgsl && (is_float(left) || is_float(right)) => {
            vec![left, right]
        }
        _ => Vec::new(),
    });
    let is_alone =
        move |tokens: &std::ops::Range<usize>| tokens.len() == 1 || tokens.len() == 2 && code[tokens.start].is("-");
    operands
        .map(move |operand| tree[operand].tokens.clone())
        .filter(is_alone)
        .map(|tokens| tokens.end - 1)
}
