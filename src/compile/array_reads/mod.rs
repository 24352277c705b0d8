//! Replaces dynamically indexed reads of long arrays by calls of small lookup functions, which drivers compile quickly.
//!
//! An array that is indexed dynamically stays in memory, where it is filled again for every pixel. The time that Mesa's
//! software driver takes to compile that grows with the square of the array's length.
//!
//! Start at [`replace_with_calls`]. `search` finds the reads, and `lookup` generates the functions that replace them.

mod lookup;
mod search;

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{Block, Expression, Function, Handle, LocalVariable, Span, Statement};

use self::lookup::{Lookup, LookupGenerator};
use self::search::ArrayRead;
use super::frontend::ParsedPass;
use super::glue::redirect_calls;
use super::ir;

/// Replaces slow reads of long arrays in `parsed` by calls of lookup functions, and returns whether it changed
/// anything.
///
/// Constant arrays move into `parsed.tables`. For the software driver, other arrays are read through a chain of
/// `select`s.
pub fn replace_with_calls(parsed: &mut ParsedPass, info: &ModuleInfo, is_software_driver: bool) -> bool {
    let ParsedPass {
        module, main, tables, ..
    } = parsed;
    let reads_by_function = search::find_reads(module, info, tables, is_software_driver);
    if reads_by_function.iter().all(Vec::is_empty) {
        return false;
    }

    // A function may only call those before it in the arena, so the lookup functions go first.
    let mut user_functions = std::mem::take(&mut module.functions);
    let mut generator = LookupGenerator::default();
    let mut lookup_functions = HashMap::new();
    for read in reads_by_function.iter().flatten() {
        lookup_functions
            .entry(read.lookup)
            .or_insert_with(|| generator.add_function(module, read.lookup));
    }

    let mut new_handles = Vec::new();
    for ((_, mut function, span), reads) in user_functions.drain().zip(reads_by_function) {
        redirect_calls(&mut function, &new_handles);
        replace_reads(&mut function, &reads, &lookup_functions);
        new_handles.push(module.functions.append(function, span));
    }
    *main = new_handles[main.index()];
    true
}

/// Replaces each of `reads` in `function` by a call of its lookup function, at the point where the read was evaluated.
fn replace_reads(function: &mut Function, reads: &[ArrayRead], lookup_functions: &HashMap<Lookup, Handle<Function>>) {
    let mut replacements = HashMap::new();
    for read in reads {
        let callee = lookup_functions[&read.lookup];
        let statements = if read.is_pointer {
            replace_pointer_read(function, read, callee)
        } else {
            replace_value_read(function, read, callee)
        };
        replacements.insert(read.access, statements);
    }

    ir::rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
        Statement::Emit(range) if range.clone().any(|handle| replacements.contains_key(&handle)) => {
            for handle in range {
                match replacements.remove(&handle) {
                    Some(statements) => block.extend_block(statements),
                    None => block.push(ir::emit_one(handle), Span::UNDEFINED),
                }
            }
        }
        other => block.push(other, span),
    });
}

/// Turns the expression `array[index]` of `read` into the result of a call of `callee`, and returns that call.
fn replace_value_read(function: &mut Function, read: &ArrayRead, callee: Handle<Function>) -> Block {
    function.expressions[read.access] = Expression::CallResult(callee);
    let mut arguments = vec![read.index];
    if read.lookup.table_start.is_none() {
        arguments.push(read.array);
    }
    Block::from_vec(vec![Statement::Call {
        function: callee,
        arguments,
        result: Some(read.access),
    }])
}

/// Turns the pointer `&array[index]` of `read` into a pointer to a new local variable. Returns the statements that load
/// the array, call `callee` to select the element, and store the element in that variable. Some drivers
/// compile a dynamically indexed array very slowly, which `callee` avoids.
fn replace_pointer_read(function: &mut Function, read: &ArrayRead, callee: Handle<Function>) -> Block {
    let expressions = &mut function.expressions;
    let array = expressions.append(Expression::Load { pointer: read.array }, Span::UNDEFINED);
    let element = expressions.append(Expression::CallResult(callee), Span::UNDEFINED);
    let copy = LocalVariable {
        name: None,
        ty: read.lookup.element_type,
        init: None,
    };
    expressions[read.access] = Expression::LocalVariable(function.local_variables.append(copy, Span::UNDEFINED));

    Block::from_vec(vec![
        ir::emit_one(array),
        Statement::Call {
            function: callee,
            arguments: vec![read.index, array],
            result: Some(element),
        },
        Statement::Store {
            pointer: read.access,
            value: element,
        },
    ])
}
