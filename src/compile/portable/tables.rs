//! Turns a local array that only ever holds one constant into a global that is initialised once.
//!
//! glslang copies a constant array into a local variable for each read with a run-time index, and some drivers take
//! minutes to compile those copies.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Arena, Block, Constant, Expression, Function, GlobalVariable, Handle, Module, Span, Statement,
    TypeInner,
};

use crate::compile::instrument::root_pointer;
use crate::compile::ir;

/// A statement that assigns a named constant to a whole local variable.
#[derive(Clone, Copy, PartialEq)]
struct ConstantStore {
    pointer: Handle<Expression>,
    constant: Handle<Constant>,
}

/// Replaces each local array that is only a copy of a constant with a private global that has the constant as its
/// initialiser. All copies of one constant share a global.
pub fn make_global(module: &mut Module) {
    let mut globals = HashMap::new();
    for (_, function) in module.functions.iter_mut() {
        let is_array = |constant: Handle<Constant>| {
            matches!(
                module.types[module.constants[constant].ty].inner,
                TypeInner::Array { .. }
            )
        };
        for ConstantStore { pointer, constant } in remove_array_copies(function, is_array) {
            let Constant { ty, init, .. } = module.constants[constant];
            let global = *globals.entry(constant).or_insert_with(|| {
                let table = GlobalVariable {
                    name: Some("table".into()),
                    space: AddressSpace::Private,
                    binding: None,
                    ty,
                    init: Some(init),
                    memory_decorations: Default::default(),
                };
                module.global_variables.append(table, Span::UNDEFINED)
            });
            // The unused local cannot be removed from its arena, so it is shrunk to one element.
            if let Expression::LocalVariable(local) = function.expressions[pointer]
                && let TypeInner::Array { base, .. } = module.types[ty].inner
            {
                function.local_variables[local].ty = base;
            }
            function.expressions[pointer] = Expression::GlobalVariable(global);
        }
    }
}

/// Removes and returns the stores that copy a constant array into a local variable, where that variable is written
/// nowhere else and is only read after the store.
fn remove_array_copies(function: &mut Function, is_array: impl Fn(Handle<Constant>) -> bool) -> Vec<ConstantStore> {
    let mut copies = Vec::new();
    ir::for_each_statement(&function.body, &mut |statement, _| {
        if let Some(store) = as_constant_store(statement, &function.expressions)
            && is_array(store.constant)
            && is_written_once(function, store.pointer)
            && is_only_read_after_store(function, store.pointer)
        {
            copies.push(store);
        }
    });
    ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
        if !as_constant_store(&statement, &function.expressions).is_some_and(|store| copies.contains(&store)) {
            block.push(statement, span);
        }
    });
    copies
}

/// Returns the variable and the constant, if `statement` assigns a named constant to a whole local variable.
fn as_constant_store(statement: &Statement, expressions: &Arena<Expression>) -> Option<ConstantStore> {
    let Statement::Store { pointer, value } = *statement else {
        return None;
    };
    match (&expressions[pointer], &expressions[value]) {
        (Expression::LocalVariable(_), &Expression::Constant(constant)) => Some(ConstantStore { pointer, constant }),
        _ => None,
    }
}

/// Returns whether `function` writes a local variable exactly once, and has no pointer to it other than `variable`.
/// Passing the variable or a part of it to a function counts as a write.
fn is_written_once(function: &Function, variable: Handle<Expression>) -> bool {
    let points_into_variable = |pointer: Handle<Expression>| root_pointer(function, pointer) == variable;
    let mut writes = 0;
    ir::for_each_statement(&function.body, &mut |statement, _| match statement {
        Statement::Store { pointer, .. } => writes += usize::from(points_into_variable(*pointer)),
        Statement::Call { arguments, .. } => {
            writes += arguments
                .iter()
                .filter(|&&argument| points_into_variable(argument))
                .count();
        }
        _ => {}
    });
    let is_same_pointer = |(_, expression): &(_, &Expression)| **expression == function.expressions[variable];
    writes == 1 && function.expressions.iter().filter(is_same_pointer).count() == 1
}

/// Returns whether every use of `variable` comes after its store, in the store's own block or one nested in it, so that
/// no use can see the variable uninitialised.
fn is_only_read_after_store(function: &Function, variable: Handle<Expression>) -> bool {
    let mut after_store = HashSet::new();
    collect_emitted_after_store(&function.body, variable, false, &mut after_store);
    function
        .expressions
        .iter()
        .filter(|(_, expression)| ir::operands(expression).contains(&variable))
        .all(|(value, _)| after_store.contains(&value))
}

/// Adds to `found` the expressions in `block` that are certain to be evaluated after a store to `variable`.
/// `is_after_store` says that such a store has already happened when the block starts.
fn collect_emitted_after_store(
    block: &Block,
    variable: Handle<Expression>,
    mut is_after_store: bool,
    found: &mut HashSet<Handle<Expression>>,
) {
    for statement in block {
        match statement {
            Statement::Store { pointer, .. } => is_after_store |= *pointer == variable,
            Statement::Emit(range) if is_after_store => found.extend(range.clone()),
            other => {
                for child in ir::child_blocks(other) {
                    collect_emitted_after_store(child, variable, is_after_store, found);
                }
            }
        }
    }
}
