//! Replaces `tanh`, `isnan` and `isinf` with versions that work under the fast-math compilation of Metal and DirectX.
//!
//! With fast math, `tanh` returns NaN above about 45, and the compiler assumes that every number is finite, so that
//! `isnan` and `isinf` are always false. A test of the number's bits is not optimised away.

use std::collections::BTreeSet;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Handle, MathFunction, Module, RelationalFunction, Scalar, Statement};

use crate::compile::glue::LinkedModule;
use crate::compile::ir;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Tanh,
    IsNan,
    IsInf,
}

/// A glue function that implements an operation safely, for a scalar or a vector with this many components.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SafeFunction {
    operation: Operation,
    components: u8,
}

/// An expression that becomes a call to a [`SafeFunction`].
struct Replacement {
    replaced: Handle<Expression>,
    callee: SafeFunction,
    argument: Handle<Expression>,
}

/// The replacements in each function that has any.
pub struct FastMathRewrite {
    functions: Vec<(Handle<Function>, Vec<Replacement>)>,
}

impl FastMathRewrite {
    /// Finds every `tanh`, `isnan` and `isinf` of 32-bit floats that `functions` evaluate at run time.
    pub fn analyze(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>]) -> Self {
        let mut rewrite = Self { functions: Vec::new() };
        for &handle in functions {
            let function = &module.functions[handle];
            let mut replacements = Vec::new();
            ir::for_each_statement(&function.body, &mut |statement, _| {
                if let Statement::Emit(range) = statement {
                    let values = range.clone();
                    replacements
                        .extend(values.filter_map(|value| replacement_for(module, function, &info[handle], value)));
                }
            });
            if !replacements.is_empty() {
                rewrite.functions.push((handle, replacements));
            }
        }
        rewrite
    }

    /// Returns the WGSL definition of each safe function that the replacements call, once each.
    pub fn glue(&self) -> String {
        let replacements = self.functions.iter().flat_map(|(_, replacements)| replacements);
        let callees: BTreeSet<_> = replacements.map(|replacement| replacement.callee).collect();
        callees.into_iter().map(SafeFunction::definition).collect()
    }

    /// Turns each `tanh`, `isnan` and `isinf` that was found into a call to its safe version in the linked glue.
    pub fn apply(self, linked: &mut LinkedModule) {
        for (unlinked, replacements) in self.functions {
            let mut calls = Vec::new();
            for Replacement {
                replaced,
                callee,
                argument,
            } in replacements
            {
                calls.push((replaced, linked.glue_function(&callee.name()), vec![argument]));
            }
            let handle = linked.user_functions[unlinked.index()];
            ir::turn_into_calls(&mut linked.module.functions[handle], calls);
        }
    }
}

/// Returns the call that replaces `value`, if that is a `tanh`, `isnan` or `isinf` of 32-bit floats.
fn replacement_for(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    value: Handle<Expression>,
) -> Option<Replacement> {
    let (operation, argument) = match function.expressions[value] {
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
    let (size, scalar) = info[argument].ty.inner_with(&module.types).vector_size_and_scalar()?;
    if scalar != Scalar::F32 {
        return None;
    }
    let components = size.map_or(1, |size| size as u8);
    Some(Replacement {
        replaced: value,
        callee: SafeFunction { operation, components },
        argument,
    })
}

impl SafeFunction {
    /// Returns the function's name in the glue, such as `safe_tanh3` for a `vec3f`.
    fn name(self) -> String {
        let stem = match self.operation {
            Operation::Tanh => "safe_tanh",
            Operation::IsNan => "has_nan_bits",
            Operation::IsInf => "has_infinite_bits",
        };
        format!("{stem}{}", self.components)
    }

    /// Returns the WGSL of a `tanh` that limits its argument, or of an `isnan` or `isinf` that tests the float's bits.
    fn definition(self) -> String {
        let [floats, uints, bools] = ["f32", "u32", "bool"].map(|scalar| match self.components {
            1 => scalar.to_owned(),
            size => format!("vec{size}<{scalar}>"),
        });
        let magnitude = format!("(bitcast<{uints}>(x) & {uints}(0x7fffffffu))");
        let (result_type, value) = match self.operation {
            // From 10 on, `tanh` rounds to 1. `select` keeps a NaN, which a clamp would lose.
            Operation::Tanh => (
                &floats,
                format!("tanh(select(x, 10.0 * sign(x), abs(x) > {floats}(10.0)))"),
            ),
            Operation::IsNan => (&bools, format!("{magnitude} > {uints}(0x7f800000u)")),
            Operation::IsInf => (&bools, format!("{magnitude} == {uints}(0x7f800000u)")),
        };
        format!(
            "fn {}(x: {floats}) -> {result_type} {{ return {value}; }}\n",
            self.name()
        )
    }
}
