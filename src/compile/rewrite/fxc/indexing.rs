//! X3500: FXC cannot assign to a part of a vector or a matrix that is picked at run time. It gets a branch for each part.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, ScalarKind, Span, Statement,
    Type, TypeInner, UniqueArena,
};

use crate::compile::ir;

/// One step from a variable to a part of it.
#[derive(Clone, Copy)]
enum Step {
    Fixed(u32),
    /// By a constant, or into an array. FXC can do both.
    Element(Handle<Expression>),
    Picked {
        index: Handle<Expression>,
        is_signed: bool,
        parts: u32,
    },
}

pub fn apply(function: &mut Function, info: &FunctionInfo, types: &UniqueArena<Type>) {
    let Function { expressions, body, .. } = function;
    ir::rewrite_statements(body, &mut |statement, span, block| {
        if let Statement::Store { pointer, value } = statement {
            let (variable, steps) = path(pointer, expressions, info, types);
            if steps.iter().any(|step| matches!(step, Step::Picked { .. })) {
                return store(block, expressions, variable, &steps, value);
            }
        }
        block.push(statement, span);
    });
}

fn path(
    pointer: Handle<Expression>,
    expressions: &Arena<Expression>,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
) -> (Handle<Expression>, Vec<Step>) {
    let type_of = |value: Handle<Expression>| info[value].ty.inner_with(types);
    let (base, step) = match expressions[pointer] {
        Expression::AccessIndex { base, index } => (base, Step::Fixed(index)),
        Expression::Access { base, index } => {
            let is_signed = type_of(index).scalar_kind() == Some(ScalarKind::Sint);
            let is_known = matches!(expressions[index], Expression::Literal(_) | Expression::Constant(_));
            let picked = parts(type_of(base), types)
                .filter(|_| !is_known)
                .map(|parts| Step::Picked {
                    index,
                    is_signed,
                    parts,
                });
            (base, picked.unwrap_or(Step::Element(index)))
        }
        _ => return (pointer, Vec::new()),
    };
    let (variable, mut steps) = path(base, expressions, info, types);
    steps.push(step);
    (variable, steps)
}

/// Of a vector or a matrix in the invocation's own memory.
fn parts(pointer: &TypeInner, types: &UniqueArena<Type>) -> Option<u32> {
    let size = match *pointer {
        _ if !matches!(pointer.pointer_space()?, AddressSpace::Function | AddressSpace::Private) => return None,
        TypeInner::ValuePointer { size, .. } => size?,
        TypeInner::Pointer { base, .. } => match types[base].inner {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size,
            _ => return None,
        },
        _ => return None,
    };
    Some(size as u32)
}

fn store(
    block: &mut Block,
    expressions: &mut Arena<Expression>,
    base: Handle<Expression>,
    steps: &[Step],
    value: Handle<Expression>,
) {
    let Some((&step, rest)) = steps.split_first() else {
        return block.push(Statement::Store { pointer: base, value }, Span::UNDEFINED);
    };
    let store_through = |block: &mut Block, expressions: &mut Arena<Expression>, part| {
        let pointer = ir::Builder(expressions).emit(block, part);
        store(block, expressions, pointer, rest, value);
    };
    match step {
        Step::Fixed(index) => store_through(block, expressions, Expression::AccessIndex { base, index }),
        Step::Element(index) => store_through(block, expressions, Expression::Access { base, index }),
        Step::Picked {
            index: left,
            is_signed,
            parts,
        } => {
            for index in 0..parts {
                let literal = if is_signed {
                    Literal::I32(index.cast_signed())
                } else {
                    Literal::U32(index)
                };
                let right = ir::Builder(expressions).literal(literal);
                let condition = ir::Builder(expressions).emit(
                    block,
                    Expression::Binary {
                        op: BinaryOperator::Equal,
                        left,
                        right,
                    },
                );
                let mut accept = Block::new();
                store_through(&mut accept, expressions, Expression::AccessIndex { base, index });
                block.push(
                    Statement::If {
                        condition,
                        accept,
                        reject: Block::new(),
                    },
                    Span::UNDEFINED,
                );
            }
        }
    }
}
