//! Proves how often a counting loop goes round, by running its counter. Anything doubtful has no count.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Statement};

use super::values::{Values, arithmetic};
use crate::compile::ir::{children, for_each_statement};

type Local = Handle<LocalVariable>;

pub struct Counter<'a> {
    pub values: &'a Values<'a>,
    pub handle: Handle<Function>,
    pub function: &'a Function,
}

impl Counter<'_> {
    /// The most rounds of `statement`, a loop that follows `before` in its block, if that is at most `limit`.
    /// `runs_once` says that no other loop of the function is around it.
    pub fn trips(&self, before: &[Statement], statement: &Statement, runs_once: bool, limit: u64) -> Option<u64> {
        let Statement::Loop { body, continuing, .. } = statement else { return None };
        let Statement::If { condition, reject, .. } = body.iter().find(|one| !matches!(one, Statement::Emit(_)))?
        else {
            return None;
        };
        let Expression::Binary { op: comparison, left, right } = self.function.expressions[*condition] else {
            return None;
        };
        let (counter, bounds) = (self.loaded_in(body, left)?, self.possible(right)?);
        let step = continuing.iter().find_map(|one| self.stored(one, counter))?;
        let Expression::Binary { op, left: stepped, right: amount } = self.function.expressions[step] else {
            return None;
        };
        let [amount] = self.possible(amount)?[..] else { return None };
        if !matches!(reject[..], [Statement::Break])
            || self.loaded_in(continuing, stepped) != Some(counter)
            || self.writes(statement, counter) != 1
        {
            return None;
        }
        let trips_from = |mut value| {
            for trips in 0..=limit {
                let goes_on =
                    bounds.iter().map(|&bound| compare(comparison, value, bound)).collect::<Option<Vec<_>>>()?;
                if !goes_on.contains(&true) {
                    return Some(trips);
                }
                value = advance(op, value, amount)?;
            }
            None
        };
        self.starts(before, counter, runs_once)?
            .into_iter()
            .try_fold(0, |most, start| Some(most.max(trips_from(start)?)))
    }

    fn starts(&self, before: &[Statement], counter: Local, runs_once: bool) -> Option<Vec<Literal>> {
        if let Some(last) = before.iter().rev().find(|statement| self.writes(statement, counter) > 0) {
            return self.possible(self.stored(last, counter)?);
        }
        let only_the_step_writes = self.function.body.iter().map(|one| self.writes(one, counter)).sum::<usize>() == 1;
        self.values.initial(self.handle, counter).filter(|_| runs_once && only_the_step_writes)
    }

    fn possible(&self, value: Handle<Expression>) -> Option<Vec<Literal>> {
        self.values.possible((self.handle, value))
    }

    fn local(&self, pointer: Handle<Expression>) -> Option<Local> {
        match self.function.expressions[pointer] {
            Expression::LocalVariable(local) => Some(local),
            _ => None,
        }
    }

    /// The variable that `value` reads, if it is read afresh in `block` and not once before the loop.
    fn loaded_in(&self, block: &Block, value: Handle<Expression>) -> Option<Local> {
        let emits =
            |one: &Statement| matches!(one, Statement::Emit(range) if range.clone().any(|other| other == value));
        match self.function.expressions[value] {
            Expression::Load { pointer } if block.iter().any(emits) => self.local(pointer),
            _ => None,
        }
    }

    fn stored(&self, statement: &Statement, local: Local) -> Option<Handle<Expression>> {
        match *statement {
            Statement::Store { pointer, value } if self.local(pointer) == Some(local) => Some(value),
            _ => None,
        }
    }

    /// Counts the stores to `local`, and the calls that are handed a pointer to it.
    fn writes(&self, statement: &Statement, local: Local) -> usize {
        let is_write = |statement: &Statement| match statement {
            Statement::Call { arguments, .. } => arguments.iter().any(|&argument| self.local(argument) == Some(local)),
            other => self.stored(other, local).is_some(),
        };
        let mut count = usize::from(is_write(statement));
        for block in children(statement) {
            for_each_statement(block, &mut |inner, _| count += usize::from(is_write(inner)));
        }
        count
    }
}

/// Floats are never tested for equality, which one GPU's rounding could miss for ever.
fn compare(op: Op, left: Literal, right: Literal) -> Option<bool> {
    let order = match (left, right) {
        (Literal::I32(a), Literal::I32(b)) => a.cmp(&b),
        (Literal::U32(a), Literal::U32(b)) => a.cmp(&b),
        (Literal::F32(a), Literal::F32(b)) if op != Op::NotEqual => a.partial_cmp(&b)?,
        _ => return None,
    };
    match op {
        Op::Less => Some(order.is_lt()),
        Op::LessEqual => Some(order.is_le()),
        Op::Greater => Some(order.is_gt()),
        Op::GreaterEqual => Some(order.is_ge()),
        Op::NotEqual => Some(order.is_ne()),
        _ => None,
    }
}

fn advance(op: Op, value: Literal, amount: Literal) -> Option<Literal> {
    match (value, arithmetic(op, value, amount)?) {
        // A step that is nearly lost to rounding here may be lost altogether on a GPU.
        (Literal::F32(old), Literal::F32(new)) if (new - old).abs() <= old.abs() * 1e-5 => None,
        (_, next) => Some(next),
    }
}
