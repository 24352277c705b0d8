//! Finds the value that a probe of a line shows. Positions are indices into the pass's tokens.

use std::ops::Range;

use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{ExpressionKind, Function, Statement, StatementKind};
use crate::syntax::types::{BaseType, Type};
use crate::syntax::{Code, Language, is_assignment};

#[derive(Clone, Debug)]
pub struct ProbeTarget {
    pub form: Form,
    /// Of the value.
    pub ty: Type,
    pub at: usize,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// `target = value`, `target += value` or `target++`, which may be written `++target`. It ends before `end`.
    Stores {
        target: Range<usize>,
        operator: usize,
        end: usize,
    },
    Returns(Range<usize>),
    /// The condition of a branch or a loop.
    Tests(Range<usize>),
    /// Variables as they are after a statement, or at the place of an empty range.
    Shows {
        after: Range<usize>,
        values: Vec<(Range<usize>, Type)>,
    },
    /// A `for` loop's variable at the start of each round.
    Counts {
        variable: usize,
        condition: Range<usize>,
        body: usize,
    },
}

impl ProbeTarget {
    /// The first assignment or return on `line`; or else its first condition, or the arguments of its call or its function.
    pub fn find(code: &Code, line: SourceSpan) -> Option<Self> {
        let tree = code.tree();
        let is_on_line = |at: usize| {
            let place = code[at].expanded_at.unwrap_or(code[at].span);
            !code[at].generated && place.file == line.file && line.range().contains(&(place.start as usize))
        };
        let stores = stores(code);
        let statements = tree
            .statements
            .iter()
            .filter(|one| !one.tokens.is_empty() && is_on_line(one.tokens.start));
        let assigning = statements
            .clone()
            .filter_map(|statement| of_statement(code, statement, &stores));
        let assigning = assigning.chain(stores.iter().filter(|store| is_on_line(store.at)).cloned());
        let tests = tree
            .conditions
            .iter()
            .map(|&one| &tree[one])
            .filter(|one| !one.tokens.is_empty() && is_on_line(one.tokens.start));
        let tests = tests.map(|one| Self {
            form: Form::Tests(one.tokens.clone()),
            ty: one.ty,
            at: one.tokens.start,
        });
        let calls = statements.filter_map(|statement| of_call(code, statement));
        let heads = tree
            .functions
            .iter()
            .filter(|function| is_on_line(function.name))
            .filter_map(|function| of_head(code, function));
        let first = |found: Vec<Self>| {
            found
                .into_iter()
                .filter(|one| tree.enclosing_function(one.at).is_some())
                .min_by_key(|one| one.at)
        };
        first(assigning.collect())
            .or_else(|| first(tests.collect()))
            .or_else(|| first(calls.chain(heads).collect()))
    }

    /// One for each value.
    pub fn value_names(&self, code: &Code) -> Vec<String> {
        match &self.form {
            Form::Shows { values, .. } => values
                .iter()
                .map(|(value, _)| code.joined_text(value.clone()))
                .collect(),
            _ => vec![String::new()],
        }
    }
}

/// None unless one of `values` holds numbers.
fn showing(after: Range<usize>, values: impl Iterator<Item = (Range<usize>, Type)>) -> Option<ProbeTarget> {
    let has_numbers = |ty: Type| {
        matches!(
            ty.base,
            BaseType::Vector { .. } | BaseType::Matrix { .. } | BaseType::Struct(_)
        )
    };
    let (values, at): (Vec<_>, _) = (values.filter(|(_, ty)| has_numbers(*ty)).collect(), after.start);
    (!values.is_empty()).then_some(ProbeTarget {
        form: Form::Shows { after, values },
        ty: Type::UNKNOWN,
        at,
    })
}

/// The parameters that a function is given.
fn of_head(code: &Code, function: &Function) -> Option<ProbeTarget> {
    let start = function.body.as_ref()?.start;
    let given = function
        .parameters
        .iter()
        .filter(|parameter| !parameter.has_qualifier(code, "out"))
        .flat_map(|one| &one.variables);
    showing(
        start..start,
        given.map(|one| (one.name..one.name + 1, code.tree()[one.symbol].ty)),
    )
}

/// The variables among the arguments of a call that stands alone, once it has returned.
fn of_call(code: &Code, statement: &Statement) -> Option<ProbeTarget> {
    let tree = code.tree();
    let StatementKind::Expression(whole) = statement.kind else {
        return None;
    };
    let ExpressionKind::Call { arguments, .. } = &tree[whole].kind else {
        return None;
    };
    let variables = arguments.iter().filter_map(|&argument| {
        let passed = match tree[argument].kind {
            ExpressionKind::Unary { operator, operand } if code[operator].is("&") => &tree[operand],
            _ => &tree[argument],
        };
        let is_variable = passed.tokens.clone().all(|at| code[at].is_word() || code[at].is("."));
        is_variable.then(|| (passed.tokens.clone(), passed.ty))
    });
    showing(statement.tokens.clone(), variables)
}

/// Every declaration with a value and every assignment, each at its operator.
fn stores(code: &Code) -> Vec<ProbeTarget> {
    let tree = code.tree();
    let store = |target: Range<usize>, operator: usize, end: usize, ty: Type| {
        // No function takes an array of any length.
        let form = if ty.array_depth > 0 && code.language() == Language::Glsl && code.text(end) == ";" {
            let is_declaration = code
                .symbol_at(target.start)
                .is_some_and(|symbol| symbol.name == target.start);
            Form::Shows {
                after: if is_declaration { end + 1 } else { target.start }..end + 1,
                values: vec![(target, ty)],
            }
        } else {
            Form::Stores { target, operator, end }
        };
        ProbeTarget { form, ty, at: operator }
    };
    let locals = tree
        .functions
        .iter()
        .flat_map(|function| &function.locals)
        .flat_map(|local| &local.variables);
    let declared = locals.filter_map(|variable| {
        let value = variable.initializer.as_ref()?;
        Some(store(
            variable.name..variable.name + 1,
            value.start - 1,
            value.end,
            tree[variable.symbol].ty,
        ))
    });
    let assigned = tree.expressions.iter().filter_map(|expression| match expression.kind {
        ExpressionKind::Binary { operator, left, .. }
            if is_assignment(code.text(operator)) && code.text(operator - 1) != "_" =>
        {
            Some(store(
                tree[left].tokens.clone(),
                operator,
                expression.tokens.end,
                expression.ty,
            ))
        }
        _ => None,
    });
    declared.chain(assigned).collect()
}

fn of_statement(code: &Code, statement: &Statement, stores: &[ProbeTarget]) -> Option<ProbeTarget> {
    let (tree, at) = (code.tree(), statement.tokens.start);
    match statement.kind {
        StatementKind::Return(Some(value)) => {
            let declared = tree
                .enclosing_function(tree[value].tokens.start)
                .map(|function| tree[function.symbol].ty);
            Some(ProbeTarget {
                form: Form::Returns(tree[value].tokens.clone()),
                ty: declared.unwrap_or(tree[value].ty),
                at,
            })
        }
        StatementKind::For {
            initializer: ref initialiser,
            ref condition,
            ref body,
        } => {
            let first = stores
                .iter()
                .filter(|store| initialiser.contains(&store.at))
                .min_by_key(|store| store.at);
            let ProbeTarget {
                form: Form::Stores { target, .. },
                ty,
                ..
            } = first?
            else {
                return None;
            };
            Some(ProbeTarget {
                form: Form::Counts {
                    variable: target.start,
                    condition: condition.clone(),
                    body: body.start,
                },
                ty: *ty,
                at,
            })
        }
        StatementKind::Expression(whole) => match tree[whole].kind {
            ExpressionKind::Unary { operator, operand } if matches!(code.text(operator), "++" | "--") => {
                let form = Form::Stores {
                    target: tree[operand].tokens.clone(),
                    operator,
                    end: tree[whole].tokens.end,
                };
                Some(ProbeTarget {
                    form,
                    ty: tree[whole].ty,
                    at,
                })
            }
            _ => None,
        },
        _ => None,
    }
}
