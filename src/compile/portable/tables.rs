//! Makes a local array that only ever holds one constant a global that is filled once. glslang makes such a copy for
//! each read of a constant array, and some drivers take minutes to compile them.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, TypeInner,
};

use crate::compile::ir;

pub fn make_global(module: &mut Module) {
    let Module {
        functions,
        constants,
        global_variables,
        types,
        ..
    } = module;
    let mut tables = HashMap::new();
    for (_, function) in functions.iter_mut() {
        let is_array = |&(_, constant): &(_, Handle<naga::Constant>)| {
            matches!(types[constants[constant].ty].inner, TypeInner::Array { .. })
        };
        let mut stores = Vec::new();
        ir::for_each_statement(&function.body, &mut |statement, _| {
            stores.extend(constant_store(statement, &function.expressions).filter(is_array));
        });
        stores.retain(|&(pointer, _)| is_written_once(function, pointer) && is_read_only_after(function, pointer));
        ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
            if !constant_store(&statement, &function.expressions).is_some_and(|store| stores.contains(&store)) {
                block.push(statement, span);
            }
        });
        for (pointer, constant) in stores {
            let naga::Constant { ty, init, .. } = constants[constant];
            let table = *tables.entry(constant).or_insert_with(|| {
                let (name, space) = (Some("table".into()), AddressSpace::Private);
                let table = GlobalVariable {
                    name,
                    space,
                    binding: None,
                    ty,
                    init: Some(init),
                    memory_decorations: Default::default(),
                };
                global_variables.append(table, Span::UNDEFINED)
            });
            // A local cannot be taken out of its arena, but it can be made small.
            if let (&Expression::LocalVariable(local), &TypeInner::Array { base, .. }) =
                (&function.expressions[pointer], &types[ty].inner)
            {
                function.local_variables[local].ty = base;
            }
            function.expressions[pointer] = Expression::GlobalVariable(table);
        }
    }
}

/// The local variable that a statement fills, and the constant that it fills it with.
fn constant_store(
    statement: &Statement,
    expressions: &Arena<Expression>,
) -> Option<(Handle<Expression>, Handle<naga::Constant>)> {
    let Statement::Store { pointer, value } = *statement else {
        return None;
    };
    match (&expressions[pointer], &expressions[value]) {
        (Expression::LocalVariable(_), &Expression::Constant(constant)) => Some((pointer, constant)),
        _ => None,
    }
}

/// A function that is handed it, or a part of it, may write it too.
fn is_written_once(function: &Function, variable: Handle<Expression>) -> bool {
    let leads_into_it = |mut pointer: Handle<Expression>| {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer]
        {
            pointer = base;
        }
        pointer == variable
    };
    let mut writes = 0;
    ir::for_each_statement(&function.body, &mut |statement, _| match statement {
        Statement::Store { pointer, .. } => writes += usize::from(leads_into_it(*pointer)),
        Statement::Call { arguments, .. } => writes += arguments.iter().filter(|&&one| leads_into_it(one)).count(),
        _ => {}
    });
    let names_it = |(_, expression): &(_, &Expression)| **expression == function.expressions[variable];
    writes == 1 && function.expressions.iter().filter(names_it).count() == 1
}

/// Whether every use comes later in the store's own block, so that none can find it empty.
fn is_read_only_after(function: &Function, variable: Handle<Expression>) -> bool {
    let mut later = HashSet::new();
    emitted_after_store(&function.body, variable, false, &mut later);
    let mut uses = function
        .expressions
        .iter()
        .filter(|(_, expression)| ir::operands(expression).contains(&variable));
    uses.all(|(at, _)| later.contains(&at))
}

fn emitted_after_store(
    block: &Block,
    variable: Handle<Expression>,
    mut is_after: bool,
    found: &mut HashSet<Handle<Expression>>,
) {
    for statement in block {
        match statement {
            Statement::Store { pointer, .. } => is_after |= *pointer == variable,
            Statement::Emit(range) if is_after => found.extend(range.clone()),
            other => ir::child_blocks(other)
                .into_iter()
                .for_each(|child| emitted_after_store(child, variable, is_after, found)),
        }
    }
}
