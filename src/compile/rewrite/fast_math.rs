//! Spells out `tanh`, `isnan` and `isinf` so that they survive the fast maths of Metal and of DirectX.
//!
//! There `tanh` is NaN above about 45, and a compiler takes every number for finite. A test of the bits is left alone.

use std::collections::BTreeSet;

use naga::valid::ModuleInfo;
use naga::{Expression, Function, Handle, MathFunction, Module, RelationalFunction, Scalar, Statement};

use crate::compile::glue::LinkedModule;
use crate::compile::ir;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Tanh,
    IsNan,
    IsInf,
}

/// A function of the glue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Helper {
    operation: Operation,
    components: u8,
}

struct Use {
    at: Handle<Expression>,
    helper: Helper,
    argument: Handle<Expression>,
}

pub struct FastMathRewrite {
    functions: Vec<(Handle<Function>, Vec<Use>)>,
}

impl FastMathRewrite {
    pub fn analyze(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>]) -> Self {
        let uses_in = |handle: Handle<Function>| {
            let function = &module.functions[handle];
            let mut emitted = Vec::new();
            ir::for_each_statement(&function.body, &mut |statement, _| {
                if let Statement::Emit(range) = statement {
                    emitted.extend(range.clone());
                }
            });
            let as_use = |at| {
                let (operation, argument) = match function.expressions[at] {
                    Expression::Math {
                        fun: MathFunction::Tanh,
                        arg,
                        ..
                    } => (Operation::Tanh, arg),
                    Expression::Relational {
                        fun: RelationalFunction::IsNan,
                        argument,
                    } => (Operation::IsNan, argument),
                    Expression::Relational {
                        fun: RelationalFunction::IsInf,
                        argument,
                    } => (Operation::IsInf, argument),
                    _ => return None,
                };
                let (size, scalar) = info[handle][argument]
                    .ty
                    .inner_with(&module.types)
                    .vector_size_and_scalar()?;
                let helper = Helper {
                    operation,
                    components: size.map_or(1, |size| size as u8),
                };
                (scalar == Scalar::F32).then_some(Use { at, helper, argument })
            };
            (handle, emitted.into_iter().filter_map(as_use).collect::<Vec<_>>())
        };
        Self {
            functions: functions
                .iter()
                .copied()
                .map(uses_in)
                .filter(|(_, uses)| !uses.is_empty())
                .collect(),
        }
    }

    pub fn glue(&self) -> String {
        let helpers: BTreeSet<_> = self
            .functions
            .iter()
            .flat_map(|(_, uses)| uses)
            .map(|one| one.helper)
            .collect();
        helpers.into_iter().map(Helper::text).collect()
    }

    pub fn apply(self, linked: &mut LinkedModule) {
        for (handle, uses) in self.functions {
            let calls = uses
                .iter()
                .map(|one| (one.at, linked.glue_function(&one.helper.name()), vec![one.argument]))
                .collect();
            ir::turn_into_calls(
                &mut linked.module.functions[linked.user_functions[handle.index()]],
                calls,
            );
        }
    }
}

impl Helper {
    fn name(self) -> String {
        let stem = match self.operation {
            Operation::Tanh => "safe_tanh",
            Operation::IsNan => "has_nan_bits",
            Operation::IsInf => "has_infinite_bits",
        };
        format!("{stem}{}", self.components)
    }

    fn text(self) -> String {
        let [float, bits, truth] = ["f32", "u32", "bool"].map(|scalar| match self.components {
            1 => scalar.to_owned(),
            size => format!("vec{size}<{scalar}>"),
        });
        let size = format!("(bitcast<{bits}>(x) & {bits}(0x7fffffffu))");
        let (result, value) = match self.operation {
            // From 10 on it rounds to 1. A clamp would lose a NaN.
            Operation::Tanh => (
                &float,
                format!("tanh(select(x, 10.0 * sign(x), abs(x) > {float}(10.0)))"),
            ),
            Operation::IsNan => (&truth, format!("{size} > {bits}(0x7f800000u)")),
            Operation::IsInf => (&truth, format!("{size} == {bits}(0x7f800000u)")),
        };
        format!("fn {}(x: {float}) -> {result} {{ return {value}; }}\n", self.name())
    }
}
