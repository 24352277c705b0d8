//! Proves how often a counting loop goes round, by running its counter. Anything doubtful has no count.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Statement};

use super::possible_values::{PossibleValues, fold_arithmetic};
use crate::compile::ir::{child_blocks, for_each_statement};

/// Of one test that are looked at.
const MOST_CONDITIONS: usize = 16;

type Local = Handle<LocalVariable>;

pub struct TripCounter<'a> {
    pub values: &'a PossibleValues<'a>,
    pub handle: Handle<Function>,
    pub function: &'a Function,
}

impl TripCounter<'_> {
    /// The most rounds of `statement`, a loop that follows `before` in its block, if that is at most `limit`.
    /// `runs_once` says that no other loop of the function is around it.
    pub fn max_trips(&self, before: &[Statement], statement: &Statement, runs_once: bool, limit: u64) -> Option<u64> {
        Some(self.prove(before, statement, runs_once, limit)?.trips)
    }

    /// Returns the expression that advances a counting loop's counter, and every value that it can have, including
    /// the one that ends the loop. The arguments are those of [`Self::trips`].
    pub fn step_values(
        &self,
        before: &[Statement],
        statement: &Statement,
        runs_once: bool,
        limit: u64,
    ) -> Option<(Handle<Expression>, Vec<Literal>)> {
        let Proof { step, starts, trips } = self.prove(before, statement, runs_once, limit)?;
        let mut values = Vec::new();
        for mut value in starts {
            for _ in 0..trips + u64::from(step.precedes_exit) {
                value = advance(step.op, value, step.amount)?;
                values.push(value);
            }
        }
        Some((step.sum, values))
    }

    fn prove(&self, before: &[Statement], statement: &Statement, runs_once: bool, limit: u64) -> Option<Proof> {
        let Statement::Loop { body, continuing, .. } = statement else {
            return None;
        };
        // What every round runs in this order, unless it leaves the loop. `continuing` runs whatever the body does.
        let mut round = Vec::new();
        add_certain(body, &mut round);
        round.extend(continuing.iter());
        let trips_by = |at: usize, (test, holds): (Handle<Expression>, bool)| {
            let Expression::Binary { op, left, right } = self.function.expressions[test] else {
                return None;
            };
            let op = if holds { op } else { negated(op)? };
            let orders = [(op, left, right), (mirrored(op), right, left)];
            orders.into_iter().find_map(|(op, counted, bound)| {
                let (counter, step) = self
                    .stepping(&round, at, counted)
                    .filter(|(counter, _)| self.writes(statement, *counter) == 1)?;
                let bounds = self.possible(bound)?;
                let starts = self.starts(before, counter, runs_once)?;
                let mut trips = 0;
                for &start in &starts {
                    trips = trips.max(step.trips(start, op, &bounds, limit)?);
                }
                Some(Proof { step, starts, trips })
            })
        };
        (0..round.len()).find_map(|at| self.needs(&round, at).into_iter().find_map(|need| trips_by(at, need)))
    }

    /// If that statement of the round is a way out, the conditions that must be true, or false, to get past it.
    fn needs(&self, round: &[&Statement], at: usize) -> Vec<(Handle<Expression>, bool)> {
        let Statement::If {
            condition,
            accept,
            reject,
        } = round[at]
        else {
            return Vec::new();
        };
        let leaves = |block: &Block| matches!(block[..], [Statement::Break]);
        let (mut needs, mut next) = (
            Vec::from_iter((leaves(accept) || leaves(reject)).then_some((*condition, leaves(reject)))),
            0,
        );
        while let Some(&(condition, holds)) = needs.get(next).filter(|_| next < MOST_CONDITIONS) {
            match (&self.function.expressions[condition], holds) {
                (
                    &Expression::Binary {
                        op: Op::LogicalAnd,
                        left,
                        right,
                    },
                    true,
                )
                | (
                    &Expression::Binary {
                        op: Op::LogicalOr,
                        left,
                        right,
                    },
                    false,
                ) => needs.extend([(left, holds), (right, holds)]),
                (&Expression::Load { pointer }, true) => needs.extend(
                    self.first_of_both(&round[..at], condition, pointer)
                        .map(|first| (first, true)),
                ),
                _ => {}
            }
            next += 1;
        }
        needs
    }

    /// glslang writes `a && b` as `both = a; if (a) both = b;`. Gives `a`, where `both` is read by `load`.
    fn first_of_both(
        &self,
        before: &[&Statement],
        load: Handle<Expression>,
        both: Handle<Expression>,
    ) -> Option<Handle<Expression>> {
        let both = self.local(both)?;
        let mut writers = (0..emitted_at(before, load)?)
            .rev()
            .filter(|&at| self.writes(before[at], both) > 0)
            .map(|at| before[at]);
        let Statement::If { condition, reject, .. } = writers.next()? else {
            return None;
        };
        (reject.is_empty() && self.stored(writers.next()?, both)? == *condition).then_some(*condition)
    }

    /// The variable that `counted` is the value of, in a test at that place of the round, and how each round changes it.
    fn stepping(&self, round: &[&Statement], test: usize, counted: Handle<Expression>) -> Option<(Local, Step)> {
        let loaded = |value| match self.function.expressions[value] {
            Expression::Load { pointer } => self.local(pointer).zip(emitted_at(round, value)),
            _ => None,
        };
        // In `++i < n`, the test reads the sum itself.
        let read = if let Expression::Binary { left, .. } = self.function.expressions[counted] {
            left
        } else {
            counted
        };
        let (counter, read_at) = loaded(read).filter(|&(_, read_at)| read_at < test)?;
        let (stored_at, sum) = round
            .iter()
            .enumerate()
            .find_map(|(at, one)| Some((at, self.stored(one, counter)?)))?;
        let Expression::Binary { op, left, right } = self.function.expressions[sum] else {
            return None;
        };
        let [amount] = self.possible(right)?[..] else {
            return None;
        };
        let is_a_step = loaded(left)?.0 == counter && [read, sum].contains(&counted);
        is_a_step.then_some((
            counter,
            Step {
                op,
                amount,
                sum,
                comes_first: counted == sum || read_at > stored_at,
                precedes_exit: stored_at < test,
            },
        ))
    }

    fn starts(&self, before: &[Statement], counter: Local, runs_once: bool) -> Option<Vec<Literal>> {
        if let Some(last) = before
            .iter()
            .rev()
            .find(|statement| self.writes(statement, counter) > 0)
        {
            return self.possible(self.stored(last, counter)?);
        }
        let only_the_step_writes = self
            .function
            .body
            .iter()
            .map(|one| self.writes(one, counter))
            .sum::<usize>()
            == 1;
        self.values
            .initial(self.handle, counter)
            .filter(|_| runs_once && only_the_step_writes)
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
        for block in child_blocks(statement) {
            for_each_statement(block, &mut |inner, _| count += usize::from(is_write(inner)));
        }
        count
    }
}

/// How a round changes its counter.
#[derive(Clone, Copy)]
struct Step {
    op: Op,
    amount: Literal,
    /// The test sees the new value.
    comes_first: bool,
    /// Whether the step also runs in the round that leaves the loop, as in `i++ < 9`.
    precedes_exit: bool,
    /// The expression for the counter's new value.
    sum: Handle<Expression>,
}

/// What is known of a loop that has been proved to end.
struct Proof {
    step: Step,
    /// The values that the counter can start with.
    starts: Vec<Literal>,
    trips: u64,
}

impl Step {
    /// How often the test `counter comparison bound` is passed, if that is at most `limit`.
    fn trips(self, start: Literal, comparison: Op, bounds: &[Literal], limit: u64) -> Option<u64> {
        let mut value = if self.comes_first {
            advance(self.op, start, self.amount)?
        } else {
            start
        };
        for trips in 0..=limit {
            if !bounds.iter().try_fold(false, |goes_on, &bound| {
                Some(goes_on | compare(comparison, value, bound)?)
            })? {
                return Some(trips);
            }
            value = advance(self.op, value, self.amount)?;
        }
        None
    }
}

/// Adds the statements of `block` up to the first that may `continue`, and returns whether that is all of them. Where
/// an `if` only leaves the loop otherwise, its branch is as certain as it is.
fn add_certain<'a>(block: &'a Block, round: &mut Vec<&'a Statement>) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Block(inner) => add_certain(inner, round),
        Statement::If { accept, reject, .. } if matches!(reject[..], [Statement::Break]) => {
            round.push(statement);
            add_certain(accept, round)
        }
        _ => {
            round.push(statement);
            !may_continue(statement)
        }
    })
}

fn may_continue(statement: &Statement) -> bool {
    match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => child_blocks(other).into_iter().flatten().any(may_continue),
    }
}

/// Where in the round a value is worked out. None if that is before the loop.
fn emitted_at(round: &[&Statement], value: Handle<Expression>) -> Option<usize> {
    round
        .iter()
        .position(|one| matches!(one, Statement::Emit(range) if range.clone().any(|other| other == value)))
}

fn mirrored(op: Op) -> Op {
    match op {
        Op::Less => Op::Greater,
        Op::LessEqual => Op::GreaterEqual,
        Op::Greater => Op::Less,
        Op::GreaterEqual => Op::LessEqual,
        other => other,
    }
}

fn negated(op: Op) -> Option<Op> {
    match op {
        Op::Less => Some(Op::GreaterEqual),
        Op::LessEqual => Some(Op::Greater),
        Op::Greater => Some(Op::LessEqual),
        Op::GreaterEqual => Some(Op::Less),
        Op::Equal => Some(Op::NotEqual),
        _ => None,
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
    match (value, fold_arithmetic(op, value, amount)?) {
        // A step that is nearly lost to rounding here may be lost altogether on a GPU.
        (Literal::F32(old), Literal::F32(new)) if (new - old).abs() <= old.abs() * 1e-5 => None,
        (_, next) => Some(next),
    }
}
