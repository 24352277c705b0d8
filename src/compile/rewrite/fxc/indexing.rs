//! Replaces a store to a vector component or a matrix column that is chosen at run time, such as `v[i] = x`, with one
//! `if` for each possible index. FXC rejects such a store with error X3500.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, ScalarKind, Span, Statement,
    Type, TypeInner, UniqueArena,
};

use crate::compile::ir::{self, Builder};

/// One indexing operation on the path from a variable to the part of it that is stored to.
#[derive(Clone, Copy)]
enum Index {
    /// A struct member, or an index that is part of the expression.
    Fixed(u32),
    /// An index that FXC can handle, because it is a constant or because it indexes an array.
    Supported(Handle<Expression>),
    /// A run-time index into a vector or a matrix that has `length` components or columns.
    Dynamic {
        index: Handle<Expression>,
        is_signed: bool,
        length: u32,
    },
}

/// Replaces each store in `function` that indexes a vector or a matrix at run time with a branch for each index.
pub fn apply(function: &mut Function, info: &FunctionInfo, types: &UniqueArena<Type>) {
    let Function { expressions, body, .. } = function;
    ir::rewrite_statements(body, &mut |statement, span, block| {
        if let Statement::Store { pointer, value } = statement {
            let (variable, path) = split_pointer(pointer, expressions, info, types);
            if path.iter().any(|index| matches!(index, Index::Dynamic { .. })) {
                return emit_store(block, expressions, variable, &path, value);
            }
        }
        block.push(statement, span);
    });
}

/// Splits a pointer into the variable that it starts from and the indices that are applied to it, in order.
fn split_pointer(
    pointer: Handle<Expression>,
    expressions: &Arena<Expression>,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
) -> (Handle<Expression>, Vec<Index>) {
    let type_of = |value: Handle<Expression>| info[value].ty.inner_with(types);
    let (base, last_index) = match expressions[pointer] {
        Expression::AccessIndex { base, index } => (base, Index::Fixed(index)),
        Expression::Access { base, index } => {
            let is_signed = type_of(index).scalar_kind() == Some(ScalarKind::Sint);
            let is_constant = matches!(expressions[index], Expression::Literal(_) | Expression::Constant(_));
            match vector_or_matrix_length(type_of(base), types) {
                Some(length) if !is_constant => (
                    base,
                    Index::Dynamic {
                        index,
                        is_signed,
                        length,
                    },
                ),
                _ => (base, Index::Supported(index)),
            }
        }
        _ => return (pointer, Vec::new()),
    };
    let (variable, mut path) = split_pointer(base, expressions, info, types);
    path.push(last_index);
    (variable, path)
}

/// Returns the number of components or columns of the vector or matrix that a pointer points to. Returns None for other
/// types, and for variables that are neither local nor private.
fn vector_or_matrix_length(pointer: &TypeInner, types: &UniqueArena<Type>) -> Option<u32> {
    if !matches!(pointer.pointer_space()?, AddressSpace::Function | AddressSpace::Private) {
        return None;
    }
    let size = match *pointer {
        TypeInner::ValuePointer { size, .. } => size?,
        TypeInner::Pointer { base, .. } => match types[base].inner {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size,
            _ => return None,
        },
        _ => return None,
    };
    Some(size as u32)
}

/// Appends code that stores `value` in the part of `base` that `path` leads to. Each dynamic index becomes a series of
/// `if (index == n)` statements, in which the rest of the path is followed from the constant index `n`.
fn emit_store(
    block: &mut Block,
    expressions: &mut Arena<Expression>,
    base: Handle<Expression>,
    path: &[Index],
    value: Handle<Expression>,
) {
    let Some((&first, rest)) = path.split_first() else {
        return block.push(Statement::Store { pointer: base, value }, Span::UNDEFINED);
    };
    let store_through = |block: &mut Block, expressions: &mut Arena<Expression>, access| {
        let pointer = Builder(expressions).emit(block, access);
        emit_store(block, expressions, pointer, rest, value);
    };
    match first {
        Index::Fixed(index) => store_through(block, expressions, Expression::AccessIndex { base, index }),
        Index::Supported(index) => store_through(block, expressions, Expression::Access { base, index }),
        Index::Dynamic {
            index,
            is_signed,
            length,
        } => {
            for candidate in 0..length {
                let literal = if is_signed {
                    Literal::I32(candidate.cast_signed())
                } else {
                    Literal::U32(candidate)
                };
                let is_candidate = Expression::Binary {
                    op: BinaryOperator::Equal,
                    left: index,
                    right: Builder(expressions).literal(literal),
                };
                let condition = Builder(expressions).emit(block, is_candidate);

                let mut accept = Block::new();
                store_through(
                    &mut accept,
                    expressions,
                    Expression::AccessIndex { base, index: candidate },
                );
                let reject = Block::new();
                block.push(
                    Statement::If {
                        condition,
                        accept,
                        reject,
                    },
                    Span::UNDEFINED,
                );
            }
        }
    }
}
