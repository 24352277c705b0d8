//! Finds the value that a line of a function assigns. Positions are indices into the pass's tokens.

use std::ops::Range;

use crate::syntax::source::Place;
use crate::syntax::tree::{ExpressionKind, StatementKind};
use crate::syntax::types::Type;
use crate::syntax::{Code, is_assignment};

#[derive(Clone, Debug)]
pub struct Assignment {
    pub form: Form,
    /// Of the value.
    pub ty: Type,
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
    /// A `for` loop's variable at the start of each round.
    Counts {
        variable: usize,
        condition: Range<usize>,
        body: usize,
    },
}

impl Assignment {
    /// The first one on `line`.
    pub fn on(code: &Code, line: Place) -> Option<Self> {
        let tree = code.tree();
        let is_on_line = |at: usize| {
            let place = code[at].expanded_at.unwrap_or(code[at].place);
            !code[at].generated && place.file == line.file && line.range().contains(&(place.start as usize))
        };
        let stores = stores(code);
        let statements = tree.statements.iter().filter(|one| !one.tokens.is_empty() && is_on_line(one.tokens.start));
        let others = statements
            .filter_map(|statement| Some((statement.tokens.start, of_statement(code, &statement.kind, &stores)?)));
        let all = others.chain(stores.iter().filter(|(operator, _)| is_on_line(*operator)).cloned());
        all.filter(|(at, _)| tree.function_around(*at).is_some()).min_by_key(|(at, _)| *at).map(|(_, found)| found)
    }
}

/// Every declaration with a value and every assignment, each with the position of its operator.
fn stores(code: &Code) -> Vec<(usize, Assignment)> {
    let tree = code.tree();
    let store = |target, operator, end, ty| (operator, Assignment { form: Form::Stores { target, operator, end }, ty });
    let locals = tree.functions.iter().flat_map(|function| &function.locals).flat_map(|local| &local.variables);
    let declared = locals.filter_map(|variable| {
        let value = variable.value.as_ref()?;
        Some(store(variable.name..variable.name + 1, value.start - 1, value.end, tree[variable.symbol].ty))
    });
    let assigned = tree.expressions.iter().filter_map(|expression| match expression.kind {
        ExpressionKind::Binary { operator, left, .. }
            if is_assignment(code.text(operator)) && code.text(operator - 1) != "_" =>
        {
            Some(store(tree[left].tokens.clone(), operator, expression.tokens.end, expression.ty))
        }
        _ => None,
    });
    declared.chain(assigned).collect()
}

fn of_statement(code: &Code, statement: &StatementKind, stores: &[(usize, Assignment)]) -> Option<Assignment> {
    let tree = code.tree();
    match *statement {
        StatementKind::Return(Some(value)) => {
            let declared = tree.function_around(tree[value].tokens.start).map(|function| tree[function.symbol].ty);
            Some(Assignment { form: Form::Returns(tree[value].tokens.clone()), ty: declared.unwrap_or(tree[value].ty) })
        }
        StatementKind::For { ref initialiser, ref condition, ref body } => {
            let first = stores
                .iter()
                .filter(|(operator, _)| initialiser.contains(operator))
                .min_by_key(|(operator, _)| *operator);
            let (_, Assignment { form: Form::Stores { target, .. }, ty }) = first? else { return None };
            Some(Assignment {
                form: Form::Counts { variable: target.start, condition: condition.clone(), body: body.start },
                ty: *ty,
            })
        }
        StatementKind::Expression(whole) => match tree[whole].kind {
            ExpressionKind::Unary { operator, operand } if matches!(code.text(operator), "++" | "--") => {
                let form = Form::Stores { target: tree[operand].tokens.clone(), operator, end: tree[whole].tokens.end };
                Some(Assignment { form, ty: tree[whole].ty })
            }
            _ => None,
        },
        _ => None,
    }
}
