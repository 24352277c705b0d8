//! Works out which constants an expression can hold, through variables and calls. Drivers unroll a loop whose bound
//! arrives as an argument, so the guard must see that bound too.

use std::collections::HashMap;

use naga::{
    BinaryOperator as Op, Expression, Function, Handle, Literal, MathFunction, Module, ScalarKind, Statement,
    TypeInner, UnaryOperator,
};

use crate::compile::ir::for_each_statement;

/// More possibilities than this count as unknown.
const MOST_VALUES: usize = 8;
/// Expressions that one question may visit, which also ends the search in a cycle.
const MOST_STEPS: u32 = 200;

/// An expression, with the function that holds it.
pub type ExpressionRef = (Handle<Function>, Handle<Expression>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(Handle<Function>, Handle<naga::LocalVariable>),
    Global(Handle<naga::GlobalVariable>),
    /// What a pointer parameter points to.
    Pointee(Handle<Function>, u32),
}

pub struct PossibleValues<'a> {
    module: &'a Module,
    /// What is stored in each variable. None where a callee may write it.
    stores: HashMap<Variable, Vec<Option<ExpressionRef>>>,
    arguments: HashMap<(Handle<Function>, u32), Vec<ExpressionRef>>,
}

impl<'a> PossibleValues<'a> {
    /// `functions` has callees first.
    pub fn analyze(module: &'a Module, functions: &[Handle<Function>]) -> Self {
        let mut values = Self {
            module,
            stores: HashMap::new(),
            arguments: HashMap::new(),
        };
        for &function in functions {
            for_each_statement(&module.functions[function].body, &mut |statement, _| match statement {
                Statement::Store { pointer, value } => {
                    values.note_store((function, *pointer), Some((function, *value)))
                }
                Statement::Call {
                    function: callee,
                    arguments,
                    ..
                } => {
                    for (index, &argument) in (0..).zip(arguments) {
                        values
                            .arguments
                            .entry((*callee, index))
                            .or_default()
                            .push((function, argument));
                        if values.stores.contains_key(&Variable::Pointee(*callee, index)) {
                            values.note_store((function, argument), None);
                        }
                    }
                }
                _ => {}
            });
        }
        values
    }

    fn note_store(&mut self, pointer: ExpressionRef, value: Option<ExpressionRef>) {
        if let Some(variable) = self.variable(pointer) {
            self.stores.entry(variable).or_default().push(value);
        }
    }

    /// Only whole variables are followed, which is enough for scalars.
    fn variable(&self, (function, pointer): ExpressionRef) -> Option<Variable> {
        match self.module.functions[function].expressions[pointer] {
            Expression::LocalVariable(local) => Some(Variable::Local(function, local)),
            Expression::GlobalVariable(global) => Some(Variable::Global(global)),
            Expression::FunctionArgument(index) => Some(Variable::Pointee(function, index)),
            _ => None,
        }
    }

    /// Every value that a scalar expression can have, and perhaps more.
    pub fn possible(&self, site: ExpressionRef) -> Option<Vec<Literal>> {
        self.evaluate(site, &mut { MOST_STEPS })
    }

    /// What a local variable holds before any store.
    pub fn initial(&self, function: Handle<Function>, local: Handle<naga::LocalVariable>) -> Option<Vec<Literal>> {
        let local = &self.module.functions[function].local_variables[local];
        local
            .init
            .map_or_else(|| self.zero(local.ty), |init| self.possible((function, init)))
    }

    fn evaluate(&self, (function, value): ExpressionRef, steps: &mut u32) -> Option<Vec<Literal>> {
        *steps = steps.checked_sub(1)?;
        let mut of = |value| self.evaluate((function, value), steps);
        match self.module.functions[function].expressions[value] {
            Expression::FunctionArgument(index) => union(
                self.arguments
                    .get(&(function, index))?
                    .iter()
                    .map(|&site| self.evaluate(site, steps)),
            ),
            Expression::Load { pointer } => self.contents((function, pointer), steps),
            Expression::Unary {
                op: UnaryOperator::Negate,
                expr,
            } => each(of(expr)?, negate),
            Expression::As {
                expr,
                kind,
                convert: Some(4),
            } => each(of(expr)?, |value| convert(value, kind)),
            Expression::Binary { op, left, right } => {
                let (lefts, rights) = (of(left)?, of(right)?);
                union(
                    lefts
                        .iter()
                        .map(|&left| each(rights.clone(), |right| fold_arithmetic(op, left, right))),
                )
            }
            // `min(iFrame, 0)` is the usual way to write a zero that a compiler cannot see.
            Expression::Math {
                fun: MathFunction::Min,
                arg,
                arg1: Some(other),
                ..
            } => {
                let other = [(arg, other), (other, arg)]
                    .into_iter()
                    .find(|pair| self.is_frame((function, pair.0)))?
                    .1;
                of(other).filter(|values| values[..] == [Literal::I32(0)])
            }
            ref constant => self.constant(constant),
        }
    }

    fn contents(&self, pointer: ExpressionRef, steps: &mut u32) -> Option<Vec<Literal>> {
        *steps = steps.checked_sub(1)?;
        let variable = self.variable(pointer)?;
        let first = match variable {
            Variable::Local(function, local) => self.initial(function, local),
            Variable::Pointee(function, index) => union(
                self.arguments
                    .get(&(function, index))?
                    .iter()
                    .map(|&site| self.contents(site, steps)),
            ),
            Variable::Global(global) => match &self.module.global_variables[global] {
                // The entry point, which is not linked yet, fills some of these.
                global if crate::compile::builtins::is_shared_with_glue(global) => None,
                naga::GlobalVariable { init: Some(init), .. } => self.constant(&self.module.global_expressions[*init]),
                global => self
                    .zero(global.ty)
                    .filter(|_| global.space == naga::AddressSpace::Private),
            },
        };
        let stored = self
            .stores
            .get(&variable)
            .into_iter()
            .flatten()
            .map(|&site| self.evaluate(site?, steps));
        union([first].into_iter().chain(stored))
    }

    fn is_frame(&self, (function, value): ExpressionRef) -> bool {
        let Expression::Load { pointer } = self.module.functions[function].expressions[value] else {
            return false;
        };
        let name = |global: Handle<naga::GlobalVariable>| self.module.global_variables[global].name.as_deref();
        matches!(self.variable((function, pointer)), Some(Variable::Global(global)) if name(global) == Some("iFrame"))
    }

    fn constant(&self, expression: &Expression) -> Option<Vec<Literal>> {
        match *expression {
            Expression::Literal(literal) => Some(vec![literal]),
            Expression::ZeroValue(ty) => self.zero(ty),
            Expression::Constant(named) => {
                self.constant(&self.module.global_expressions[self.module.constants[named].init])
            }
            _ => None,
        }
    }

    fn zero(&self, ty: Handle<naga::Type>) -> Option<Vec<Literal>> {
        let TypeInner::Scalar(scalar) = self.module.types[ty].inner else {
            return None;
        };
        Some(vec![Literal::zero(scalar)?])
    }
}

fn each(values: Vec<Literal>, change: impl Fn(Literal) -> Option<Literal>) -> Option<Vec<Literal>> {
    values.into_iter().map(change).collect()
}

fn union(sets: impl Iterator<Item = Option<Vec<Literal>>>) -> Option<Vec<Literal>> {
    let mut all = Vec::new();
    for set in sets {
        for value in set? {
            if !all.contains(&value) {
                all.push(value);
            }
        }
    }
    (all.len() <= MOST_VALUES).then_some(all)
}

fn negate(value: Literal) -> Option<Literal> {
    match value {
        Literal::I32(value) => value.checked_neg().map(Literal::I32),
        Literal::F32(value) => Some(Literal::F32(-value)),
        _ => None,
    }
}

/// Not from floats, where a GPU's rounding could give another whole number.
fn convert(value: Literal, to: ScalarKind) -> Option<Literal> {
    match (value, to) {
        (Literal::I32(value), ScalarKind::Float) => Some(Literal::F32(value as f32)),
        (Literal::U32(value), ScalarKind::Float) => Some(Literal::F32(value as f32)),
        _ => None,
    }
}

/// None on overflow, and for floats that a GPU may flush to zero.
pub fn fold_arithmetic(op: Op, left: Literal, right: Literal) -> Option<Literal> {
    let whole = |a: i64, b: i64| match op {
        Op::Add => Some(a + b),
        Op::Subtract => Some(a - b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide => a.checked_div(b),
        _ => None,
    };
    match (left, right) {
        (Literal::I32(a), Literal::I32(b)) => whole(a.into(), b.into())?.try_into().ok().map(Literal::I32),
        (Literal::U32(a), Literal::U32(b)) => whole(a.into(), b.into())?.try_into().ok().map(Literal::U32),
        (Literal::F32(a), Literal::F32(b)) => {
            let result = match op {
                Op::Add => a + b,
                Op::Subtract => a - b,
                Op::Multiply => a * b,
                Op::Divide => a / b,
                _ => return None,
            };
            [a, b, result]
                .iter()
                .all(|value| value.is_normal() || *value == 0.0)
                .then_some(Literal::F32(result))
        }
        _ => None,
    }
}
