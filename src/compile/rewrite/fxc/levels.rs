//! naga writes a lookup of level 0 as `SampleLevelZero`, which HLSL lacks. So the level is spelt out as a number.
//!
//! An expression can use only those before it, and there may be no zero among them. Each lookup moves into a function.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Expression, Function, FunctionArgument, FunctionResult, Handle, Literal, Module, SampleLevel, Span,
    Statement, Type, UniqueArena,
};

use crate::compile::glue::redirect_calls;
use crate::compile::ir;

pub fn apply(module: &mut Module, info: &ModuleInfo) {
    let mut moved = Vec::new();
    for (old, mut function, span) in std::mem::take(&mut module.functions).drain() {
        redirect_calls(&mut function, &moved);
        let mut calls = Vec::new();
        for (at, _) in function.expressions.iter() {
            if let Some((lookup, arguments)) = as_function(at, &function.expressions, &info[old], &mut module.types) {
                calls.push((at, module.functions.append(lookup, Span::UNDEFINED), arguments));
            }
        }
        ir::turn_into_calls(&mut function, calls);
        moved.push(module.functions.append(function, span));
    }
    module
        .entry_points
        .iter_mut()
        .for_each(|entry| redirect_calls(&mut entry.function, &moved));
}

/// The function for a lookup of level 0, and the arguments to call it with.
fn as_function(
    at: Handle<Expression>,
    expressions: &Arena<Expression>,
    info: &FunctionInfo,
    types: &mut UniqueArena<Type>,
) -> Option<(Function, Vec<Handle<Expression>>)> {
    let mut lookup = expressions[at].clone();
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
    let result = Some(FunctionResult {
        ty: type_of(at),
        binding: None,
    });
    let (mut function, mut arguments) = (
        Function {
            result,
            ..Function::default()
        },
        Vec::new(),
    );
    for (index, operand) in (0..).zip([image, sampler, coordinate].into_iter().chain(array_index)) {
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
    *level = SampleLevel::Exact(ir::Builder(&mut function.expressions).literal(Literal::F32(0.0)));
    *offset = offset.map(|offset| copy_constant(offset, expressions, &mut function));
    let value = ir::Builder(&mut function.expressions).emit(&mut function.body, lookup);
    function
        .body
        .push(Statement::Return { value: Some(value) }, Span::UNDEFINED);
    Some((function, arguments))
}

fn copy_constant(constant: Handle<Expression>, from: &Arena<Expression>, to: &mut Function) -> Handle<Expression> {
    let mut copy = from[constant].clone();
    let parts = match &mut copy {
        Expression::Compose { components, .. } => &mut components[..],
        Expression::Splat { value, .. } => std::slice::from_mut(value),
        _ => return to.expressions.append(copy, Span::UNDEFINED),
    };
    parts.iter_mut().for_each(|part| *part = copy_constant(*part, from, to));
    ir::Builder(&mut to.expressions).emit(&mut to.body, copy)
}
