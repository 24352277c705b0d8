//! Writes each GLSL loop with the exits that its author wrote, and no others.
//!
//! naga writes every loop as `while(true)` with a `break`. Browsers on Windows translate GLSL to HLSL with ANGLE, which
//! calls a loop discontinuous if it has a `break`, `continue`, `return` or `discard`. In such a loop, and in the functions
//! that it calls, derivatives are zero and texture lookups read level 0. ANGLE also flattens every `if` that contains a
//! loop with a derivative, so a loop's body must not end up inside an `if` either.
//!
//! naga's IR cannot express a loop with a condition, so the work has two halves. [`split`] sorts the statements of each
//! loop into [`Sections`], naga writes those as plain blocks, and [`assemble`] builds the loop from their text.

mod text;

use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, Span, Statement, Type, TypeInner, UniqueArena};

pub use self::text::assemble;
use super::Whole;
use crate::compile::ir;

/// The parts of a loop, as blocks of IR or of text.
///
/// A test is the statements that compute a condition, and then an empty `if` on that condition. At most one of the three
/// tests is not empty.
#[derive(Default)]
struct Sections<T> {
    /// The test of a `for` or `while` loop, if it can be written as one expression.
    inline_test: T,
    /// The test of any other `for` or `while` loop.
    entry_test: T,
    body: T,
    /// What runs after the body, and after a `continue`.
    step: T,
    /// The test of a `do` loop or a `break if`. It is the only one that ends the loop when it is true.
    exit_test: T,
}

impl<T> Sections<T> {
    fn into_array(self) -> [T; 5] {
        [self.inline_test, self.entry_test, self.body, self.step, self.exit_test]
    }

    fn from_array([inline_test, entry_test, body, step, exit_test]: [T; 5]) -> Self {
        Self {
            inline_test,
            entry_test,
            body,
            step,
            exit_test,
        }
    }
}

/// Replaces the contents of each loop by its [`Sections`]. The module is then good only for naga's GLSL writer, followed
/// by [`assemble`]. No expression changes, so its `info` still holds.
pub fn split(Whole { module, info }: &mut Whole) {
    for (handle, function) in module.functions.iter_mut() {
        split_function(function, &info[handle], &module.types);
    }
    for (index, entry) in module.entry_points.iter_mut().enumerate() {
        split_function(&mut entry.function, info.get_entry_point(index), &module.types);
    }
}

fn split_function(function: &mut Function, info: &FunctionInfo, types: &UniqueArena<Type>) {
    let mut statements = std::mem::take(&mut function.body);
    let splitter = Splitter { function, info, types };
    ir::rewrite_statements(&mut statements, &mut |mut statement, span, block| {
        if let Statement::Loop {
            body,
            continuing,
            break_if,
        } = &mut statement
            && can_copy_step(body, continuing)
        {
            let sections = splitter.sections(std::mem::take(body), std::mem::take(continuing), break_if.take());
            *body = Block::from_vec(sections.into_array().map(Statement::Block).into());
        }
        block.push(statement, span);
    });
    function.body = statements;
}

/// Each `continue` gets a copy of the step. If WGSL's `continuing` blocks nest loops, the copies would multiply at each
/// level. Such a loop has an exit of its own anyway, and keeps naga's form.
fn can_copy_step(body: &Block, step: &Block) -> bool {
    let mut step_has_loop = false;
    ir::for_each_statement(step, &mut |statement, _| {
        step_has_loop |= matches!(statement, Statement::Loop { .. });
    });
    !(step_has_loop && has_continue(body))
}

fn has_continue(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => ir::child_blocks(other).into_iter().any(has_continue),
    })
}

/// A loop's body, divided at the loop's condition.
struct Guarded {
    /// The statements that compute the condition.
    head: Block,
    condition: Handle<Expression>,
    body: Block,
}

struct Splitter<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    types: &'a UniqueArena<Type>,
}

impl Splitter<'_> {
    fn sections(&self, body: Block, step: Block, break_if: Option<Handle<Expression>>) -> Sections<Block> {
        let mut sections = Sections {
            body,
            step,
            ..Default::default()
        };
        if let Some(condition) = break_if {
            sections.exit_test = test(Block::new(), condition);
        } else if let Some(Guarded { head, condition, body }) = self.divide(&sections.body) {
            sections.body = body;
            if head.iter().all(|statement| matches!(statement, Statement::Emit(_))) {
                // naga writes an expression that was never emitted where it is used, which gives a plain `i < 4`.
                sections.inline_test = test(Block::new(), condition);
            } else if head.iter().all(|statement| self.is_comma_operand(statement)) {
                sections.inline_test = test(head, condition);
            } else {
                sections.entry_test = test(head, condition);
            }
        }
        // Every body that comes from SPIR-V ends in a `continue`.
        if let Some(Statement::Continue) = sections.body.last() {
            sections.body.cull(sections.body.len() - 1..);
        }
        sections
    }

    /// Finds the condition of a `for` or `while` loop. From SPIR-V it comes as `if (c) { body } else { break; }`, and from
    /// WGSL as `if (c) {} else { break; } { body }`.
    fn divide(&self, statements: &Block) -> Option<Guarded> {
        let head_length = statements
            .iter()
            .position(|statement| !self.can_be_in_test(statement))?;
        let (head, [guard, rest @ ..]) = statements.split_at(head_length) else {
            return None;
        };
        let Statement::If {
            condition,
            accept,
            reject,
        } = guard
        else {
            return None;
        };
        let body = match (&accept[..], &reject[..], rest) {
            (_, [Statement::Break], []) => accept,
            ([], [Statement::Break], [Statement::Block(body)]) => body,
            _ => return None,
        };
        Some(Guarded {
            head: Block::from_vec(head.to_vec()),
            condition: *condition,
            body: body.clone(),
        })
    }

    /// Whether a statement may be part of a condition: it jumps nowhere, and defines no `let` that the body could read.
    fn can_be_in_test(&self, statement: &Statement) -> bool {
        let is_unnamed = |value: Handle<Expression>| !self.function.named_expressions.contains_key(&value);
        match statement {
            Statement::Emit(range) => range.clone().all(is_unnamed),
            Statement::Call { result, .. } => result.is_none_or(is_unnamed),
            Statement::Store { .. } => true,
            Statement::If { .. } | Statement::Block(_) => {
                let mut inner = ir::child_blocks(statement).into_iter().flatten();
                inner.all(|statement| self.can_be_in_test(statement))
            }
            _ => false,
        }
    }

    /// Whether a statement can be written as operands of the comma operator. WebGL2 refuses those that are void or contain
    /// an array. ANGLE takes apart a condition with `?:`, and then repeats its side effects at an inner loop's `continue`.
    fn is_comma_operand(&self, statement: &Statement) -> bool {
        let is_allowed = |value: Handle<Expression>| {
            let ty = self.info[value].ty.inner_with(self.types);
            let is_aggregate = matches!(ty, TypeInner::Array { .. } | TypeInner::Struct { .. });
            !is_aggregate && !matches!(self.function.expressions[value], Expression::Select { .. })
        };
        match statement {
            Statement::Emit(range) => range.clone().all(is_allowed),
            Statement::Store { value, .. } => is_allowed(*value),
            Statement::Call { result, .. } => result.is_some_and(is_allowed),
            _ => false,
        }
    }
}

/// Makes one of the tests of [`Sections`].
fn test(mut head: Block, condition: Handle<Expression>) -> Block {
    let marker = Statement::If {
        condition,
        accept: Block::new(),
        reject: Block::new(),
    };
    head.push(marker, Span::UNDEFINED);
    head
}
