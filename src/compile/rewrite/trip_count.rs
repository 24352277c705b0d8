//! Proves how often a counting loop goes round, by running its counter. Anything doubtful has no count.

use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Statement, TypeInner,
};

use crate::compile::ir::{children, for_each_statement};

type Local = Handle<LocalVariable>;

pub struct Counter<'a> {
    pub module: &'a Module,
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
        let (counter, bound) = (self.loaded_in(body, left)?, self.constant(right)?);
        let step = continuing.iter().find_map(|one| self.stored(one, counter))?;
        let Expression::Binary { op, left: stepped, right: amount } = self.function.expressions[step] else {
            return None;
        };
        let amount = self.constant(amount)?;
        if !matches!(reject[..], [Statement::Break])
            || self.loaded_in(continuing, stepped) != Some(counter)
            || self.writes(statement, counter) != 1
        {
            return None;
        }
        let mut value = self.start(before, counter, runs_once)?;
        for trips in 0..=limit {
            if !compare(comparison, value, bound)? {
                return Some(trips);
            }
            value = advance(op, value, amount)?;
        }
        None
    }

    fn start(&self, before: &[Statement], counter: Local, runs_once: bool) -> Option<Literal> {
        if let Some(last) = before.iter().rev().find(|statement| self.writes(statement, counter) > 0) {
            return self.constant(self.stored(last, counter)?);
        }
        let only_the_step_writes = self.function.body.iter().map(|one| self.writes(one, counter)).sum::<usize>() == 1;
        let LocalVariable { init, ty, .. } = self.function.local_variables[counter];
        (runs_once && only_the_step_writes).then(|| init.map_or_else(|| self.zero(ty), |init| self.constant(init)))?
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

    fn constant(&self, value: Handle<Expression>) -> Option<Literal> {
        let mut expression = &self.function.expressions[value];
        loop {
            match *expression {
                Expression::Literal(literal) => return Some(literal),
                Expression::ZeroValue(ty) => return self.zero(ty),
                Expression::Constant(named) => {
                    expression = &self.module.global_expressions[self.module.constants[named].init]
                }
                _ => return None,
            }
        }
    }

    fn zero(&self, ty: Handle<naga::Type>) -> Option<Literal> {
        match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => Literal::zero(scalar),
            _ => None,
        }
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
    let whole = |a: i64, b: i64| match op {
        Op::Add => Some(a + b),
        Op::Subtract => Some(a - b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide => a.checked_div(b),
        _ => None,
    };
    match (value, amount) {
        (Literal::I32(a), Literal::I32(b)) => whole(a.into(), b.into())?.try_into().ok().map(Literal::I32),
        (Literal::U32(a), Literal::U32(b)) => whole(a.into(), b.into())?.try_into().ok().map(Literal::U32),
        (Literal::F32(a), Literal::F32(b)) => {
            let next = match op {
                Op::Add => a + b,
                Op::Subtract => a - b,
                Op::Multiply => a * b,
                Op::Divide => a / b,
                _ => return None,
            };
            // A step that is nearly lost to rounding here, or is subnormal, may be lost altogether on a GPU.
            let is_clear = (next - a).abs() > a.abs() * 1e-5 && next.is_finite();
            (is_clear && !a.is_subnormal() && !b.is_subnormal()).then_some(Literal::F32(next))
        }
        _ => None,
    }
}
