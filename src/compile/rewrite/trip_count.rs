//! Proves an upper bound on the iterations of a counting loop, by simulating its counter.
//!
//! The analysis is conservative: a loop has no bound if anything about it is in doubt. A trip is an iteration that
//! passes the loop's test.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Statement};

use super::possible_values::{PossibleValues, fold_arithmetic};
use crate::compile::ir::{child_blocks, for_each_statement};

/// The most conditions in one exit test that are split into their operands.
const MAX_CONDITIONS: usize = 16;
/// A float counter must change by more than this fraction of its value in each step.
const MIN_RELATIVE_STEP: f32 = 1e-5;

type Local = Handle<LocalVariable>;

/// Counts the trips of the loops in one function.
pub struct TripCounter<'a> {
    pub values: &'a PossibleValues<'a>,
    pub handle: Handle<Function>,
    pub function: &'a Function,
}

/// A loop whose trips are being counted.
struct Loop<'a> {
    statement: &'a Statement,
    /// The statements that precede the loop in its block.
    before: &'a [Statement],
    /// Whether the loop is not inside another loop of the function.
    runs_once: bool,
    /// The statements that every iteration runs, in this order, unless it leaves the loop.
    iteration: Vec<&'a Statement>,
}

/// A condition that must have a certain value for a loop to continue.
#[derive(Clone, Copy)]
struct Requirement {
    condition: Handle<Expression>,
    value: bool,
}

/// A test of the form `counted op bound`, which must be true for a loop to continue.
#[derive(Clone, Copy)]
struct Comparison {
    counted: Handle<Expression>,
    op: Op,
    bound: Handle<Expression>,
}

/// How each iteration changes a loop's counter.
#[derive(Clone, Copy)]
struct CounterStep {
    counter: Local,
    op: Op,
    amount: Literal,
    /// Whether the loop's test sees the counter's value after the step, as in `++i < 9`.
    tests_new_value: bool,
    /// Whether the step also runs in the iteration that leaves the loop, as in `i++ < 9`.
    precedes_exit: bool,
    /// The expression for the counter's new value.
    new_value: Handle<Expression>,
}

/// What is known about a loop that has been proved to end.
struct Proof {
    step: CounterStep,
    /// The values that the counter can start with.
    starts: Vec<Literal>,
    trips: u64,
}

impl TripCounter<'_> {
    /// Returns the most trips that the loop `statement` can make, or None if no bound up to `limit` can be proved.
    ///
    /// `before` has the statements that precede the loop in its block, which may initialise its counter. `runs_once`
    /// says that the loop is not inside another loop of the function.
    pub fn max_trips(&self, before: &[Statement], statement: &Statement, runs_once: bool, limit: u64) -> Option<u64> {
        Some(self.prove(before, statement, runs_once, limit)?.trips)
    }

    /// Returns the expression that advances a counting loop's counter, and every value that it can have, including
    /// the one that ends the loop. The arguments are those of [`Self::max_trips`].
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
                value = step.advance(value)?;
                values.push(value);
            }
        }
        Some((step.new_value, values))
    }

    /// Tries to prove that the loop `statement` ends within `limit` trips. Each comparison that must hold for the loop
    /// to continue is tried in turn, and the first that bounds a counter gives the proof.
    fn prove(&self, before: &[Statement], statement: &Statement, runs_once: bool, limit: u64) -> Option<Proof> {
        let Statement::Loop { body, continuing, .. } = statement else {
            return None;
        };
        let mut iteration = Vec::new();
        collect_unconditional(body, &mut iteration);
        // The `continuing` block runs even after a `continue`.
        iteration.extend(continuing.iter());
        let counted_loop = Loop {
            statement,
            before,
            runs_once,
            iteration,
        };

        for test_position in 0..counted_loop.iteration.len() {
            for requirement in self.requirements_to_continue(&counted_loop.iteration, test_position) {
                let Some(comparison) = self.as_comparison(requirement) else {
                    continue;
                };
                for comparison in [comparison, comparison.mirrored()] {
                    if let Some(proof) = self.prove_with(&counted_loop, test_position, comparison, limit) {
                        return Some(proof);
                    }
                }
            }
        }
        None
    }

    /// Tries to prove that `comparison`, which is tested at `test_position` in each iteration, ends the loop within
    /// `limit` trips. Its left side must be a counter that the loop writes only in its step.
    fn prove_with(
        &self,
        counted_loop: &Loop,
        test_position: usize,
        comparison: Comparison,
        limit: u64,
    ) -> Option<Proof> {
        let step = self.find_step(&counted_loop.iteration, test_position, comparison.counted)?;
        if self.count_writes(counted_loop.statement, step.counter) != 1 {
            return None;
        }
        let bounds = self.possible_values(comparison.bound)?;
        let starts = self.start_values(counted_loop, step.counter)?;
        let mut trips = 0;
        for &start in &starts {
            trips = trips.max(step.simulate(start, comparison.op, &bounds, limit)?);
        }
        Some(Proof { step, starts, trips })
    }

    /// Converts a requirement on a binary expression to a comparison that must be true.
    fn as_comparison(&self, requirement: Requirement) -> Option<Comparison> {
        let Expression::Binary { op, left, right } = self.function.expressions[requirement.condition] else {
            return None;
        };
        Some(Comparison {
            counted: left,
            op: if requirement.value { op } else { negated(op)? },
            bound: right,
        })
    }

    /// Returns what must hold for a loop to continue past the statement at `position` in its `iteration`. The result is
    /// empty unless that statement is an `if` with a lone `break` as one branch.
    ///
    /// If `a && b` must be true, or `a || b` must be false, then so must both operands, and they are listed too.
    fn requirements_to_continue(&self, iteration: &[&Statement], position: usize) -> Vec<Requirement> {
        let &Statement::If {
            condition,
            ref accept,
            ref reject,
        } = iteration[position]
        else {
            return Vec::new();
        };
        if !is_lone_break(accept) && !is_lone_break(reject) {
            return Vec::new();
        }

        let mut requirements = vec![Requirement {
            condition,
            value: is_lone_break(reject),
        }];
        for next in 0..MAX_CONDITIONS {
            let Some(&Requirement { condition, value }) = requirements.get(next) else {
                break;
            };
            let splitting_op = if value { Op::LogicalAnd } else { Op::LogicalOr };
            match self.function.expressions[condition] {
                Expression::Binary { op, left, right } if op == splitting_op => {
                    requirements.push(Requirement { condition: left, value });
                    requirements.push(Requirement {
                        condition: right,
                        value,
                    });
                }
                Expression::Load { pointer } if value => {
                    if let Some(left) = self.short_circuit_left_operand(&iteration[..position], condition, pointer) {
                        requirements.push(Requirement { condition: left, value });
                    }
                }
                _ => {}
            }
        }
        requirements
    }

    /// Recognises `result = a; if (a) result = b;` in the statements `before`, which is how glslang compiles `a && b`,
    /// and returns `a`. `load` is the expression that reads `result` through `pointer`.
    fn short_circuit_left_operand(
        &self,
        before: &[&Statement],
        load: Handle<Expression>,
        pointer: Handle<Expression>,
    ) -> Option<Handle<Expression>> {
        let result = self.as_local(pointer)?;
        let before_load = &before[..emit_position(before, load)?];
        let mut writers = before_load
            .iter()
            .rev()
            .filter(|statement| self.count_writes(statement, result) > 0);
        let Statement::If { condition, reject, .. } = writers.next()? else {
            return None;
        };
        let first_value = self.stored_value(writers.next()?, result)?;
        (reject.is_empty() && first_value == *condition).then_some(*condition)
    }

    /// Finds the counter that the expression `counted` reads, and the constant step by which each iteration changes it.
    /// `counted` is one side of the test at `test_position` in `iteration`. Returns None if there is no such counter.
    fn find_step(
        &self,
        iteration: &[&Statement],
        test_position: usize,
        counted: Handle<Expression>,
    ) -> Option<CounterStep> {
        // In `++i < n`, the test uses the sum itself, and the counter is read by the sum's left operand.
        let load = match self.function.expressions[counted] {
            Expression::Binary { left, .. } => left,
            _ => counted,
        };
        let counter = self.loaded_local(load)?;
        let load_position = emit_position(iteration, load)?;
        if load_position >= test_position {
            return None;
        }

        let (store_position, new_value) = iteration
            .iter()
            .enumerate()
            .find_map(|(position, statement)| Some((position, self.stored_value(statement, counter)?)))?;
        let Expression::Binary { op, left, right } = self.function.expressions[new_value] else {
            return None;
        };
        let [amount] = self.possible_values(right)?[..] else {
            return None;
        };
        // A value that was loaded before the loop never changes.
        let builds_on_counter = self.loaded_local(left) == Some(counter) && emit_position(iteration, left).is_some();
        if !builds_on_counter || (counted != load && counted != new_value) {
            return None;
        }

        Some(CounterStep {
            counter,
            op,
            amount,
            new_value,
            tests_new_value: counted == new_value || load_position > store_position,
            precedes_exit: store_position < test_position,
        })
    }

    /// Returns the values that `counter` can have when the loop starts. They come from the last write before the loop,
    /// or else from the variable's initialiser, if the loop runs once and its step is the function's only write.
    fn start_values(&self, counted_loop: &Loop, counter: Local) -> Option<Vec<Literal>> {
        let mut before = counted_loop.before.iter();
        if let Some(last_write) = before.rfind(|statement| self.count_writes(statement, counter) > 0) {
            return self.possible_values(self.stored_value(last_write, counter)?);
        }

        let body = self.function.body.iter();
        let write_count: usize = body.map(|statement| self.count_writes(statement, counter)).sum();
        if !counted_loop.runs_once || write_count != 1 {
            return None;
        }
        self.values.initial(self.handle, counter)
    }

    /// Returns every value that a scalar expression of this function can have, or None if that is unknown.
    fn possible_values(&self, value: Handle<Expression>) -> Option<Vec<Literal>> {
        self.values.possible((self.handle, value))
    }

    /// Returns the local variable that `pointer` points to, if it points to a whole one.
    fn as_local(&self, pointer: Handle<Expression>) -> Option<Local> {
        match self.function.expressions[pointer] {
            Expression::LocalVariable(local) => Some(local),
            _ => None,
        }
    }

    /// Returns the local variable that `value` reads, if it is a load of a whole one.
    fn loaded_local(&self, value: Handle<Expression>) -> Option<Local> {
        match self.function.expressions[value] {
            Expression::Load { pointer } => self.as_local(pointer),
            _ => None,
        }
    }

    /// Returns the value that `statement` assigns, if it is a store to `local`.
    fn stored_value(&self, statement: &Statement, local: Local) -> Option<Handle<Expression>> {
        match *statement {
            Statement::Store { pointer, value } if self.as_local(pointer) == Some(local) => Some(value),
            _ => None,
        }
    }

    /// Counts the stores to `local`, and the calls that receive a pointer to it, in `statement` and its nested blocks.
    fn count_writes(&self, statement: &Statement, local: Local) -> usize {
        let is_write = |statement: &Statement| match statement {
            Statement::Call { arguments, .. } => {
                arguments.iter().any(|&argument| self.as_local(argument) == Some(local))
            }
            other => self.stored_value(other, local).is_some(),
        };
        let mut count = usize::from(is_write(statement));
        for block in child_blocks(statement) {
            for_each_statement(block, &mut |inner, _| count += usize::from(is_write(inner)));
        }
        count
    }
}

impl Comparison {
    /// Returns the equivalent comparison with its sides swapped, such as `n > i` for `i < n`.
    fn mirrored(self) -> Self {
        let op = match self.op {
            Op::Less => Op::Greater,
            Op::LessEqual => Op::GreaterEqual,
            Op::Greater => Op::Less,
            Op::GreaterEqual => Op::LessEqual,
            other => other,
        };
        Self {
            counted: self.bound,
            op,
            bound: self.counted,
        }
    }
}

impl CounterStep {
    /// Steps the counter from `start`, and returns how many times `counter comparison bound` is true for any of the
    /// possible `bounds`. Returns None if that is more than `limit`, or if a GPU might compute it differently.
    fn simulate(self, start: Literal, comparison: Op, bounds: &[Literal], limit: u64) -> Option<u64> {
        let mut value = if self.tests_new_value {
            self.advance(start)?
        } else {
            start
        };
        for trips in 0..=limit {
            let mut continues = false;
            for &bound in bounds {
                continues |= compare(comparison, value, bound)?;
            }
            if !continues {
                return Some(trips);
            }
            value = self.advance(value)?;
        }
        None
    }

    /// Returns the counter's value after one step. Returns None on overflow, and for a float step that is so small
    /// relative to the counter that a GPU might lose it to rounding.
    fn advance(self, value: Literal) -> Option<Literal> {
        let next = fold_arithmetic(self.op, value, self.amount)?;
        match (value, next) {
            (Literal::F32(old), Literal::F32(new)) if (new - old).abs() <= old.abs() * MIN_RELATIVE_STEP => None,
            _ => Some(next),
        }
    }
}

/// Appends the statements of a loop's `block` that run in every iteration, which are those up to and including the
/// first that may `continue`. Returns whether none may.
///
/// If the `else` of an `if` only leaves the loop, then its other branch also runs in every iteration, and is included.
fn collect_unconditional<'a>(block: &'a Block, iteration: &mut Vec<&'a Statement>) -> bool {
    for statement in block {
        let reaches_end = match statement {
            Statement::Block(inner) => collect_unconditional(inner, iteration),
            Statement::If { accept, reject, .. } if is_lone_break(reject) => {
                iteration.push(statement);
                collect_unconditional(accept, iteration)
            }
            _ => {
                iteration.push(statement);
                !may_continue(statement)
            }
        };
        if !reaches_end {
            return false;
        }
    }
    true
}

/// Returns whether a block consists of one `break`. Both front ends write a loop's condition as an `if` with such an
/// `else` block.
pub fn is_lone_break(block: &Block) -> bool {
    matches!(block[..], [Statement::Break])
}

/// Returns whether `statement` is or contains a `continue` of the enclosing loop, as opposed to one of an inner loop.
pub fn may_continue(statement: &Statement) -> bool {
    match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => child_blocks(other).into_iter().flatten().any(may_continue),
    }
}

/// Returns the index of the statement in a loop's `iteration` that evaluates `value`, or None if none of them does.
fn emit_position(iteration: &[&Statement], value: Handle<Expression>) -> Option<usize> {
    iteration.iter().position(|statement| match statement {
        Statement::Emit(range) => range.clone().any(|emitted| emitted == value),
        _ => false,
    })
}

/// Returns the comparison that is true exactly when `op` is false. There is none for `!=`, since a loop that continues
/// on `==` is not a counting loop.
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

/// Evaluates a loop's test on two constants. Returns None for an unsupported operator or type. That includes `!=` on
/// floats, because a GPU's rounding could step over the bound and never end the loop.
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
