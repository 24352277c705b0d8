//! Gives each texture lookup at mip level 0 an explicit level of `0.0`. naga would otherwise write `SampleLevelZero`,
//! which HLSL does not have.
//!
//! An expression in naga can only use expressions that come before it, and there may be no zero among those. So each
//! lookup moves into a small function of its own, which starts with the zero.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Expression, Function, FunctionArgument, FunctionResult, Handle, Literal, Module, SampleLevel, Span,
    Statement, Type, UniqueArena,
};

use crate::compile::glue::redirect_calls;
use crate::compile::ir::{self, Builder};

/// Replaces each lookup at mip level 0 with a call to a new function that passes the level explicitly. A callee must
/// precede its callers in naga's arena, so the arena is rebuilt with the new functions in place.
pub fn apply(module: &mut Module, info: &ModuleInfo) {
    let mut new_handles = Vec::new();
    for (old_handle, mut function, span) in std::mem::take(&mut module.functions).drain() {
        redirect_calls(&mut function, &new_handles);
        let mut calls = Vec::new();
        for (value, _) in function.expressions.iter() {
            let extracted = extract_lookup(value, &function.expressions, &info[old_handle], &mut module.types);
            if let Some((callee, arguments)) = extracted {
                calls.push((value, module.functions.append(callee, Span::UNDEFINED), arguments));
            }
        }
        ir::turn_into_calls(&mut function, calls);
        new_handles.push(module.functions.append(function, span));
    }

    for entry in &mut module.entry_points {
        redirect_calls(&mut entry.function, &new_handles);
    }
}

/// If `value` is a texture lookup at mip level 0, builds a function that does the same lookup with an explicit level.
/// Returns that function and the arguments to call it with.
fn extract_lookup(
    value: Handle<Expression>,
    expressions: &Arena<Expression>,
    info: &FunctionInfo,
    types: &mut UniqueArena<Type>,
) -> Option<(Function, Vec<Handle<Expression>>)> {
    let mut lookup = expressions[value].clone();
    let Expression::ImageSample {
        image,
        sampler,
        coordinate,
        array_index,
        offset,
        level: level @ SampleLevel::Zero,
        gather: None,
        depth_ref: None,
        ..
    } = &mut lookup
    else {
        return None;
    };
    let mut type_of = |value: Handle<Expression>| {
        let inner = info[value].ty.inner_with(types).clone();
        types.insert(Type { name: None, inner }, Span::UNDEFINED)
    };
    let mut function = Function {
        result: Some(FunctionResult {
            ty: type_of(value),
            binding: None,
        }),
        ..Function::default()
    };

    // Each operand of the lookup becomes a parameter of the function.
    let mut operands = vec![image, sampler, coordinate];
    if let Some(array_index) = array_index {
        operands.push(array_index);
    }
    let mut arguments = Vec::new();
    for (index, operand) in (0..).zip(operands) {
        arguments.push(*operand);
        function.arguments.push(FunctionArgument {
            name: None,
            ty: type_of(*operand),
            binding: None,
        });
        *operand = function
            .expressions
            .append(Expression::FunctionArgument(index), Span::UNDEFINED);
    }

    *level = SampleLevel::Exact(Builder(&mut function.expressions).literal(Literal::F32(0.0)));
    // A texel offset must be a constant, so it cannot be a parameter.
    if let Some(offset) = offset {
        *offset = copy_constant(*offset, expressions, &mut function);
    }
    let result = Builder(&mut function.expressions).emit(&mut function.body, lookup);
    function
        .body
        .push(Statement::Return { value: Some(result) }, Span::UNDEFINED);
    Some((function, arguments))
}

/// Copies a constant scalar or vector expression, with its components, from the arena `from` into the function `to`.
/// Returns the handle of the copy.
fn copy_constant(constant: Handle<Expression>, from: &Arena<Expression>, to: &mut Function) -> Handle<Expression> {
    let mut copy = from[constant].clone();
    let components = match &mut copy {
        Expression::Compose { components, .. } => &mut components[..],
        Expression::Splat { value, .. } => std::slice::from_mut(value),
        _ => return to.expressions.append(copy, Span::UNDEFINED),
    };
    for component in components {
        *component = copy_constant(*component, from, to);
    }
    Builder(&mut to.expressions).emit(&mut to.body, copy)
}
