//! Writes each GLSL loop with the exits that its author wrote, and no others.
//!
//! naga writes every loop as `while(true)` with a `break`. Browsers on Windows translate GLSL to HLSL with ANGLE, which
//! calls a loop discontinuous if it has a `break`, `continue`, `return` or `discard`. In such a loop, and in the
//! functions that it calls, derivatives are zero and texture lookups read level 0. ANGLE also flattens every `if` that
//! contains a loop with a derivative, so a loop's body must not end up inside an `if` either.
//!
//! naga's IR cannot express a loop with a condition, so the work has two halves. [`split`] sorts the statements of each
//! loop into [`Sections`], naga writes those as plain blocks, and [`assemble`] builds the loop from their text.

mod sections;
mod text;

use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, Span, Statement, Type, TypeInner, UniqueArena};

use self::sections::Sections;
pub use self::text::assemble;
use super::link::CompleteShader;
use crate::compile::ir;
use crate::compile::rewrite::trip_count::may_continue;

/// Replaces the contents of each loop with its [`Sections`]. Afterwards the module can only be used with naga's GLSL
/// writer, followed by [`assemble`]. No expression changes, so the shader's type information stays valid.
pub fn split(shader: &mut CompleteShader) {
    let CompleteShader { module, info } = shader;
    for (handle, function) in module.functions.iter_mut() {
        split_function(function, &info[handle], &module.types);
    }
    for (index, entry) in module.entry_points.iter_mut().enumerate() {
        split_function(&mut entry.function, info.get_entry_point(index), &module.types);
    }
}

/// Replaces the body of each loop in `function` with five plain blocks, one for each of its [`Sections`].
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

/// Returns whether a loop's `step` can be copied before each `continue` in its `body`, as rebuilding the loop requires.
///
/// It cannot if the step contains a loop, as a WGSL `continuing` block may, because the copies would multiply at each
/// level of nesting. A loop with a `continue` is discontinuous anyway, so it loses nothing by keeping naga's form.
fn can_copy_step(body: &Block, step: &Block) -> bool {
    let mut step_has_loop = false;
    ir::for_each_statement(step, &mut |statement, _| {
        step_has_loop |= matches!(statement, Statement::Loop { .. });
    });
    !(step_has_loop && body.iter().any(may_continue))
}

/// A loop's body, divided at the loop's condition.
struct ConditionalLoop {
    /// The statements that compute the condition.
    head: Block,
    condition: Handle<Expression>,
    body: Block,
}

/// Splits the loops of one function.
struct Splitter<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    types: &'a UniqueArena<Type>,
}

impl Splitter<'_> {
    /// Sorts a loop's statements into [`Sections`]. Its condition becomes an exit test if it is a `break if`, an inline
    /// test if it fits in one GLSL expression, and otherwise an entry test.
    fn sections(&self, body: Block, step: Block, break_if: Option<Handle<Expression>>) -> Sections<Block> {
        let mut sections = Sections {
            body,
            step,
            ..Default::default()
        };
        if let Some(condition) = break_if {
            sections.exit_test = make_test(Block::new(), condition);
        } else if let Some(ConditionalLoop { head, condition, body }) = self.split_at_condition(&sections.body) {
            sections.body = body;
            if head.iter().all(|statement| matches!(statement, Statement::Emit(_))) {
                // naga writes an expression that was never emitted where it is used, which gives a plain `i < 4`.
                sections.inline_test = make_test(Block::new(), condition);
            } else if head.iter().all(|statement| self.is_comma_operand(statement)) {
                sections.inline_test = make_test(head, condition);
            } else {
                sections.entry_test = make_test(head, condition);
            }
        }
        // Every body that comes from SPIR-V ends in a `continue`.
        if let Some(Statement::Continue) = sections.body.last() {
            sections.body.cull(sections.body.len() - 1..);
        }
        sections
    }

    /// Splits the body of a `for` or `while` loop into the statements that compute its condition, the condition and the
    /// rest. Returns None if the body does not start with a condition. From SPIR-V the condition comes as
    /// `if (c) { body } else { break; }`, and from WGSL as `if (c) {} else { break; } { body }`.
    fn split_at_condition(&self, statements: &Block) -> Option<ConditionalLoop> {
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
        Some(ConditionalLoop {
            head: Block::from_vec(head.to_vec()),
            condition: *condition,
            body: body.clone(),
        })
    }

    /// Returns whether a statement may be part of a loop's condition: it does not jump, and defines no `let` that the
    /// body could read.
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

    /// Returns whether a statement can be written as operands of the comma operator in a loop's condition.
    ///
    /// WebGL2 rejects operands that are void or contain an array. `?:` is excluded too, because ANGLE unfolds a
    /// condition that has one, and then repeats its side effects at an inner loop's `continue`.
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

/// Builds a test for [`Sections`]: the statements `head`, followed by an empty `if` that makes naga write `condition`.
fn make_test(mut head: Block, condition: Handle<Expression>) -> Block {
    let marker = Statement::If {
        condition,
        accept: Block::new(),
        reject: Block::new(),
    };
    head.push(marker, Span::UNDEFINED);
    head
}
