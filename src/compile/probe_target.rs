//! Decides which value is shown when the user probes a source line. All positions are indices into the pass's tokens.

use std::ops::Range;

use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{ExpressionKind, Function, Statement, StatementKind};
use crate::syntax::types::{BaseType, Type};
use crate::syntax::{Code, Language, is_assignment};

/// The construct on a source line whose value a probe shows.
#[derive(Clone, Debug)]
pub struct ProbeTarget {
    pub kind: ProbeKind,
    /// The type of the probed value. It is unknown for [`ProbeKind::Variables`], unless that is an assignment.
    pub ty: Type,
    /// The token that locates the construct: the operator of an assignment, and otherwise its first token.
    pub position: usize,
}

#[derive(Clone, Debug)]
pub enum ProbeKind {
    /// `target = value`, `target += value`, `target++` or `++target`. `end` is the first token after it.
    Assignment {
        target: Range<usize>,
        operator: usize,
        end: usize,
    },
    /// The value of a `return` statement.
    Return(Range<usize>),
    /// The condition of a branch or a loop.
    Condition(Range<usize>),
    /// The values of variables after the statement with the tokens `after`, or at that position if the range is empty.
    Variables {
        after: Range<usize>,
        values: Vec<ProbedValue>,
    },
    /// The variable of a `for` loop at the start of each iteration. `body` is the first token of the loop's body.
    LoopCounter {
        variable: usize,
        condition: Range<usize>,
        body: usize,
    },
}

/// A variable, or a field of one, that a probe shows.
#[derive(Clone, Debug)]
pub struct ProbedValue {
    pub tokens: Range<usize>,
    pub ty: Type,
}

impl ProbeTarget {
    /// Chooses what to probe on the source line `line`, or returns `None` if it has nothing suitable inside a function.
    ///
    /// The first assignment, `return` or loop counter on the line is preferred. Next comes its first condition, and
    /// last the arguments of a call or the parameters of a function that is defined there.
    pub fn find(code: &Code, line: SourceSpan) -> Option<Self> {
        let tree = code.tree();
        let is_on_line = |at: usize| {
            let span = code[at].expanded_at.unwrap_or(code[at].span);
            !code[at].generated && span.file == line.file && line.range().contains(&(span.start as usize))
        };
        let starts_on_line = |tokens: &Range<usize>| !tokens.is_empty() && is_on_line(tokens.start);
        let all_statements = tree.statements.iter();
        let statements: Vec<_> = all_statements
            .filter(|statement| starts_on_line(&statement.tokens))
            .collect();

        let assignments = all_assignments(code);
        let statement_values = statements
            .iter()
            .filter_map(|statement| statement_target(code, statement, &assignments));
        let assigned_values = assignments.iter().filter(|assignment| is_on_line(assignment.position));
        if let Some(target) = first_inside_function(code, statement_values.chain(assigned_values.cloned())) {
            return Some(target);
        }

        let conditions = tree
            .conditions
            .iter()
            .map(|&condition| &tree[condition])
            .filter(|condition| starts_on_line(&condition.tokens))
            .map(|condition| Self {
                kind: ProbeKind::Condition(condition.tokens.clone()),
                ty: condition.ty,
                position: condition.tokens.start,
            });
        if let Some(target) = first_inside_function(code, conditions) {
            return Some(target);
        }

        let arguments = statements
            .iter()
            .filter_map(|statement| call_arguments_target(code, statement));
        let parameters = tree
            .functions
            .iter()
            .filter(|function| is_on_line(function.name))
            .filter_map(|function| parameters_target(code, function));
        first_inside_function(code, arguments.chain(parameters))
    }

    /// Returns a label for each probed value: the variable's name, or an empty string if the value is an expression.
    pub fn value_names(&self, code: &Code) -> Vec<String> {
        match &self.kind {
            ProbeKind::Variables { values, .. } => values
                .iter()
                .map(|value| code.joined_text(value.tokens.clone()))
                .collect(),
            _ => vec![String::new()],
        }
    }
}

/// Returns the candidate that comes first in `code`, ignoring those outside any function.
fn first_inside_function(code: &Code, candidates: impl Iterator<Item = ProbeTarget>) -> Option<ProbeTarget> {
    candidates
        .filter(|target| code.tree().enclosing_function(target.position).is_some())
        .min_by_key(|target| target.position)
}

/// Returns a target that shows `values` after the tokens `after`. Values that contain no numbers, such as samplers, are
/// left out, and the result is `None` if none remains.
fn variables_target(after: Range<usize>, mut values: Vec<ProbedValue>) -> Option<ProbeTarget> {
    values.retain(|value| {
        matches!(
            value.ty.base,
            BaseType::Vector { .. } | BaseType::Matrix { .. } | BaseType::Struct(_)
        )
    });
    if values.is_empty() {
        return None;
    }
    Some(ProbeTarget {
        position: after.start,
        kind: ProbeKind::Variables { after, values },
        ty: Type::UNKNOWN,
    })
}

/// Returns a target that shows the parameters of `function` at the start of its body, except for `out` parameters.
fn parameters_target(code: &Code, function: &Function) -> Option<ProbeTarget> {
    let body_start = function.body.as_ref()?.start;
    let inputs = function
        .parameters
        .iter()
        .filter(|parameter| !parameter.has_qualifier(code, "out"))
        .flat_map(|parameter| &parameter.variables)
        .map(|variable| ProbedValue {
            tokens: variable.name..variable.name + 1,
            ty: code.tree()[variable.symbol].ty,
        });
    variables_target(body_start..body_start, inputs.collect())
}

/// If `statement` consists of one call, returns a target that shows the variables among its arguments after the call
/// has returned.
fn call_arguments_target(code: &Code, statement: &Statement) -> Option<ProbeTarget> {
    let tree = code.tree();
    let StatementKind::Expression(expression) = statement.kind else {
        return None;
    };
    let ExpressionKind::Call { arguments, .. } = &tree[expression].kind else {
        return None;
    };
    let mut variables = Vec::new();
    for &argument in arguments {
        let passed = match tree[argument].kind {
            ExpressionKind::Unary { operator, operand } if code[operator].is("&") => &tree[operand],
            _ => &tree[argument],
        };
        let is_variable_or_field = passed.tokens.clone().all(|at| code[at].is_word() || code[at].is("."));
        if is_variable_or_field {
            variables.push(ProbedValue {
                tokens: passed.tokens.clone(),
                ty: passed.ty,
            });
        }
    }
    variables_target(statement.tokens.clone(), variables)
}

/// Returns a target for every initialised local variable and every assignment expression in `code`.
fn all_assignments(code: &Code) -> Vec<ProbeTarget> {
    let tree = code.tree();
    let mut assignments = Vec::new();
    let locals = tree.functions.iter().flat_map(|function| &function.locals);
    for variable in locals.flat_map(|declaration| &declaration.variables) {
        if let Some(initializer) = &variable.initializer {
            let target = ProbedValue {
                tokens: variable.name..variable.name + 1,
                ty: tree[variable.symbol].ty,
            };
            assignments.push(assignment_target(code, target, initializer.start - 1, initializer.end));
        }
    }
    for expression in &tree.expressions {
        // WGSL's `_ = value` stores nothing.
        if let ExpressionKind::Binary { operator, left, .. } = expression.kind
            && is_assignment(code.text(operator))
            && code.text(operator - 1) != "_"
        {
            let target = ProbedValue {
                tokens: tree[left].tokens.clone(),
                ty: expression.ty,
            };
            assignments.push(assignment_target(code, target, operator, expression.tokens.end));
        }
    }
    assignments
}

/// Returns the probe target for an assignment to `assigned`, whose operator is the token `operator` and which ends
/// before the token `end`.
fn assignment_target(code: &Code, assigned: ProbedValue, operator: usize, end: usize) -> ProbeTarget {
    let ty = assigned.ty;
    let start = assigned.tokens.start;
    // No GLSL function accepts arrays of every length, so an array cannot go through `hs_probe`. It is shown after the
    // statement instead.
    let kind = if ty.array_depth > 0 && code.language() == Language::Glsl && code.text(end) == ";" {
        // A declaration must not be wrapped in braces, which would end its scope.
        let is_declaration = code.symbol_at(start).is_some_and(|symbol| symbol.name == start);
        let wrapped_start = if is_declaration { end + 1 } else { start };
        ProbeKind::Variables {
            after: wrapped_start..end + 1,
            values: vec![assigned],
        }
    } else {
        ProbeKind::Assignment {
            target: assigned.tokens,
            operator,
            end,
        }
    };
    ProbeTarget {
        kind,
        ty,
        position: operator,
    }
}

/// Returns the probe target for a `return` with a value, a `for` loop, or an increment or decrement statement. The
/// counter of a `for` loop is the variable of the first of `assignments` in the loop's initialiser.
fn statement_target(code: &Code, statement: &Statement, assignments: &[ProbeTarget]) -> Option<ProbeTarget> {
    let tree = code.tree();
    let position = statement.tokens.start;
    match statement.kind {
        StatementKind::Return(Some(value)) => {
            let value = &tree[value];
            let function = tree.enclosing_function(value.tokens.start);
            Some(ProbeTarget {
                kind: ProbeKind::Return(value.tokens.clone()),
                ty: function.map_or(value.ty, |function| tree[function.symbol].ty),
                position,
            })
        }
        StatementKind::For {
            ref initializer,
            ref condition,
            ref body,
        } => {
            let first_assignment = assignments
                .iter()
                .filter(|assignment| initializer.contains(&assignment.position))
                .min_by_key(|assignment| assignment.position)?;
            let ProbeKind::Assignment { target, .. } = &first_assignment.kind else {
                return None;
            };
            Some(ProbeTarget {
                kind: ProbeKind::LoopCounter {
                    variable: target.start,
                    condition: condition.clone(),
                    body: body.start,
                },
                ty: first_assignment.ty,
                position,
            })
        }
        StatementKind::Expression(expression) => match tree[expression].kind {
            ExpressionKind::Unary { operator, operand } if matches!(code.text(operator), "++" | "--") => {
                Some(ProbeTarget {
                    kind: ProbeKind::Assignment {
                        target: tree[operand].tokens.clone(),
                        operator,
                        end: tree[expression].tokens.end,
                    },
                    ty: tree[expression].ty,
                    position,
                })
            }
            _ => None,
        },
        _ => None,
    }
}
