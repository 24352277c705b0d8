//! Computes the set of constant values that a scalar expression can have, following variables and function calls.
//!
//! Drivers unroll a loop whose bound is passed as an argument, so the loop guard has to see that bound too. Throughout
//! this file, None means that the set of values is unknown.

use std::collections::HashMap;

use naga::{
    AddressSpace, BinaryOperator as Op, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable,
    MathFunction, Module, ScalarKind, Statement, TypeInner, UnaryOperator,
};

use crate::compile::builtins::is_shared_with_glue;
use crate::compile::ir::for_each_statement;

/// A set with more values than this counts as unknown.
const MAX_VALUES: usize = 8;
/// The most expressions that one query may visit. This also ends the search when variables depend on each other.
const MAX_STEPS: u32 = 200;

/// An expression, with the function that contains it.
pub type ExpressionRef = (Handle<Function>, Handle<Expression>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(Handle<Function>, Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
    /// The target of a function's pointer parameter, which is given by its index.
    Pointee(Handle<Function>, u32),
}

/// An index of all stores and calls in a shader, which is used to find the possible values of expressions.
pub struct PossibleValues<'a> {
    module: &'a Module,
    /// The values that are stored in each variable. An entry is None where a callee may write the variable.
    stores: HashMap<Variable, Vec<Option<ExpressionRef>>>,
    /// The values that are passed for each parameter of each function.
    arguments: HashMap<(Handle<Function>, u32), Vec<ExpressionRef>>,
}

impl<'a> PossibleValues<'a> {
    /// Indexes every store and call in `functions`, which must list callees before their callers.
    pub fn analyze(module: &'a Module, functions: &[Handle<Function>]) -> Self {
        let mut values = Self {
            module,
            stores: HashMap::new(),
            arguments: HashMap::new(),
        };
        for &function in functions {
            for_each_statement(&module.functions[function].body, &mut |statement, _| match *statement {
                Statement::Store { pointer, value } => {
                    values.record_store((function, pointer), Some((function, value)))
                }
                Statement::Call {
                    function: callee,
                    ref arguments,
                    ..
                } => values.record_call(function, callee, arguments),
                _ => {}
            });
        }
        values
    }

    /// Records that `value`, or with None an unknown value, is stored through `pointer`. Stores to a part of a variable
    /// are ignored, since only scalars are tracked.
    fn record_store(&mut self, pointer: ExpressionRef, value: Option<ExpressionRef>) {
        if let Some(variable) = self.variable_at(pointer) {
            self.stores.entry(variable).or_default().push(value);
        }
    }

    /// Records a call's arguments as possible values of the callee's parameters. If the callee writes through a pointer
    /// parameter, the variable that is passed for it gets an unknown value.
    fn record_call(&mut self, caller: Handle<Function>, callee: Handle<Function>, arguments: &[Handle<Expression>]) {
        for (index, &argument) in (0..).zip(arguments) {
            self.arguments
                .entry((callee, index))
                .or_default()
                .push((caller, argument));
            if self.stores.contains_key(&Variable::Pointee(callee, index)) {
                self.record_store((caller, argument), None);
            }
        }
    }

    /// Returns the variable that a pointer expression points to, or None if it points to only a part of one.
    fn variable_at(&self, (function, pointer): ExpressionRef) -> Option<Variable> {
        match self.module.functions[function].expressions[pointer] {
            Expression::LocalVariable(local) => Some(Variable::Local(function, local)),
            Expression::GlobalVariable(global) => Some(Variable::Global(global)),
            Expression::FunctionArgument(index) => Some(Variable::Pointee(function, index)),
            _ => None,
        }
    }

    /// Returns a set that contains every value which a scalar expression can have, and perhaps others. Returns None if
    /// the values are unknown.
    pub fn possible(&self, expression: ExpressionRef) -> Option<Vec<Literal>> {
        let mut steps_left = MAX_STEPS;
        self.evaluate(expression, &mut steps_left)
    }

    /// Returns the possible values of a local variable before any store: those of its initialiser, or else zero.
    pub fn initial(&self, function: Handle<Function>, local: Handle<LocalVariable>) -> Option<Vec<Literal>> {
        let local = &self.module.functions[function].local_variables[local];
        match local.init {
            Some(init) => self.possible((function, init)),
            None => self.zero_value(local.ty),
        }
    }

    /// Returns the possible values of an expression by evaluating it on all possible values of its operands. Returns
    /// None for an unsupported operation, or when `steps_left` runs out.
    fn evaluate(&self, (function, value): ExpressionRef, steps_left: &mut u32) -> Option<Vec<Literal>> {
        *steps_left = steps_left.checked_sub(1)?;
        match self.module.functions[function].expressions[value] {
            Expression::FunctionArgument(index) => {
                let passed = self.arguments.get(&(function, index))?;
                union(passed.iter().map(|&argument| self.evaluate(argument, steps_left)))
            }
            Expression::Load { pointer } => self.variable_values((function, pointer), steps_left),
            Expression::Unary {
                op: UnaryOperator::Negate,
                expr,
            } => {
                let operands = self.evaluate((function, expr), steps_left)?;
                operands.into_iter().map(negate).collect()
            }
            Expression::As {
                expr,
                kind,
                convert: Some(4),
            } => {
                let operands = self.evaluate((function, expr), steps_left)?;
                operands.into_iter().map(|operand| convert(operand, kind)).collect()
            }
            Expression::Binary { op, left, right } => {
                let lefts = self.evaluate((function, left), steps_left)?;
                let rights = self.evaluate((function, right), steps_left)?;
                let results_for =
                    |&left: &Literal| rights.iter().map(|&right| fold_arithmetic(op, left, right)).collect();
                union(lefts.iter().map(results_for))
            }
            // `min(iFrame, 0)` is the usual way to write a zero that a compiler cannot see.
            Expression::Math {
                fun: MathFunction::Min,
                arg: first,
                arg1: Some(second),
                ..
            } => {
                let other = if self.is_frame_number((function, first)) {
                    second
                } else if self.is_frame_number((function, second)) {
                    first
                } else {
                    return None;
                };
                let values = self.evaluate((function, other), steps_left)?;
                (values == [Literal::I32(0)]).then_some(values)
            }
            ref other => self.constant_value(other),
        }
    }

    /// Returns the possible values of the variable that `pointer` points to: its initial value and every value that is
    /// stored in it anywhere, regardless of order.
    fn variable_values(&self, pointer: ExpressionRef, steps_left: &mut u32) -> Option<Vec<Literal>> {
        *steps_left = steps_left.checked_sub(1)?;
        let variable = self.variable_at(pointer)?;
        let initial = match variable {
            Variable::Local(function, local) => self.initial(function, local),
            Variable::Global(global) => self.initial_global(&self.module.global_variables[global]),
            Variable::Pointee(function, index) => {
                let passed = self.arguments.get(&(function, index))?;
                union(
                    passed
                        .iter()
                        .map(|&argument| self.variable_values(argument, steps_left)),
                )
            }
        };
        let stores = self.stores.get(&variable).map_or(&[][..], Vec::as_slice);
        let stored = stores.iter().map(|&value| self.evaluate(value?, steps_left));
        union(std::iter::once(initial).chain(stored))
    }

    /// Returns the value of a global variable when the shader starts, or None if it is supplied from outside.
    fn initial_global(&self, global: &GlobalVariable) -> Option<Vec<Literal>> {
        // The entry point, which is not linked yet, fills some of the shared variables.
        if is_shared_with_glue(global) {
            return None;
        }
        match global.init {
            Some(init) => self.constant_value(&self.module.global_expressions[init]),
            None if global.space == AddressSpace::Private => self.zero_value(global.ty),
            None => None,
        }
    }

    /// Returns whether the expression is a load of `iFrame`.
    fn is_frame_number(&self, (function, value): ExpressionRef) -> bool {
        let Expression::Load { pointer } = self.module.functions[function].expressions[value] else {
            return false;
        };
        match self.variable_at((function, pointer)) {
            Some(Variable::Global(global)) => self.module.global_variables[global].name.as_deref() == Some("iFrame"),
            _ => false,
        }
    }

    /// Returns the value of a scalar literal or named constant as a set of one, or None for any other expression.
    fn constant_value(&self, expression: &Expression) -> Option<Vec<Literal>> {
        match *expression {
            Expression::Literal(literal) => Some(vec![literal]),
            Expression::ZeroValue(ty) => self.zero_value(ty),
            Expression::Constant(named) => {
                self.constant_value(&self.module.global_expressions[self.module.constants[named].init])
            }
            _ => None,
        }
    }

    /// Returns the zero of a scalar type as a set of one, or None for any other type.
    fn zero_value(&self, ty: Handle<naga::Type>) -> Option<Vec<Literal>> {
        let TypeInner::Scalar(scalar) = self.module.types[ty].inner else {
            return None;
        };
        Some(vec![Literal::zero(scalar)?])
    }
}

/// Merges sets of values. The result is unknown (None) if any set is, or if it has more than [`MAX_VALUES`] values.
fn union(sets: impl Iterator<Item = Option<Vec<Literal>>>) -> Option<Vec<Literal>> {
    let mut all = Vec::new();
    for set in sets {
        for value in set? {
            if !all.contains(&value) {
                all.push(value);
            }
        }
    }
    (all.len() <= MAX_VALUES).then_some(all)
}

/// Negates an `i32` or `f32` constant. Returns None on overflow and for other types.
fn negate(value: Literal) -> Option<Literal> {
    match value {
        Literal::I32(value) => value.checked_neg().map(Literal::I32),
        Literal::F32(value) => Some(Literal::F32(-value)),
        _ => None,
    }
}

/// Converts an integer constant to a float. Other conversions give None: from a float, a GPU's rounding could produce a
/// different integer.
fn convert(value: Literal, to: ScalarKind) -> Option<Literal> {
    match (value, to) {
        (Literal::I32(value), ScalarKind::Float) => Some(Literal::F32(value as f32)),
        (Literal::U32(value), ScalarKind::Float) => Some(Literal::F32(value as f32)),
        _ => None,
    }
}

/// Adds, subtracts, multiplies or divides two constants of the same type. Returns None for any other operator, on
/// overflow or division by zero, and for subnormal floats, which a GPU may flush to zero.
pub fn fold_arithmetic(op: Op, left: Literal, right: Literal) -> Option<Literal> {
    let fold_integers = |a: i64, b: i64| match op {
        Op::Add => Some(a + b),
        Op::Subtract => Some(a - b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide => a.checked_div(b),
        _ => None,
    };
    match (left, right) {
        (Literal::I32(a), Literal::I32(b)) => fold_integers(a.into(), b.into())?.try_into().ok().map(Literal::I32),
        (Literal::U32(a), Literal::U32(b)) => fold_integers(a.into(), b.into())?.try_into().ok().map(Literal::U32),
        (Literal::F32(a), Literal::F32(b)) => {
            let result = match op {
                Op::Add => a + b,
                Op::Subtract => a - b,
                Op::Multiply => a * b,
                Op::Divide => a / b,
                _ => return None,
            };
            let is_portable = [a, b, result].iter().all(|value| value.is_normal() || *value == 0.0);
            is_portable.then_some(Literal::F32(result))
        }
        _ => None,
    }
}
